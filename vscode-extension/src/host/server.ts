// Runs `tenon lsp` and gives typed access to its `tenon/*` methods.

import * as vscode from "vscode";
import {
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { messageOf, type ServerState } from "../shared/bridge.ts";
import type { Params, Result, ServerNotifications, ServerRequests } from "../shared/server.ts";

/** Extensions that already answer hovers and completions, and check the open files. */
const OTHER_SERVERS = ["vscode.typescript-language-features", "TypeScriptTeam.native-preview"];

const capabilities: StaticFeature = {
  fillClientCapabilities(all) {
    all.experimental = { tenon: { applyEdit: true, chat: true } };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

export class Server {
  readonly log = vscode.window.createOutputChannel("Tenon", { log: true });
  state: ServerState = { type: "untrusted" };
  private readonly stateChanged = new vscode.EventEmitter<ServerState>();
  readonly onState = this.stateChanged.event;
  private client: LanguageClient | undefined;
  /** Handlers outlive a client: each new one is given them all. */
  private readonly handlers: ((client: LanguageClient) => void)[] = [];
  private readonly notifications = new Map<string, vscode.EventEmitter<never>>();
  private restarting = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.log,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration("tenon.serverPath")) await this.restart();
      }),
    );
  }

  restart(): Promise<void> {
    return (this.restarting = this.restarting.then(() => this.start()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  async request<M extends keyof ServerRequests>(
    method: M,
    params: Params<ServerRequests[M]>,
    cancel = new vscode.CancellationTokenSource().token,
  ): Promise<Result<ServerRequests[M]>> {
    if (!this.client?.isRunning()) throw new Error("Tenon's server is not running.");
    return this.client.sendRequest(method, params, cancel);
  }

  notify(method: string, params: object): void {
    if (this.client?.isRunning()) void this.client.sendNotification(method, params);
  }

  /** Takes effect when the server next starts, as does the first `on` of a method. */
  answer(method: string, handler: (params: never) => Promise<object>): void {
    this.handlers.push((client) => client.onRequest(method, (params) => handler(params as never)));
  }

  on<M extends keyof ServerNotifications>(
    method: M,
    listener: (params: ServerNotifications[M]) => void,
  ): vscode.Disposable {
    const emitter = this.notifications.get(method) ?? new vscode.EventEmitter<never>();
    if (!this.notifications.has(method)) {
      this.notifications.set(method, emitter);
      this.handlers.push((it) =>
        it.onNotification(method, (params) => emitter.fire(params as never)),
      );
    }
    return emitter.event(listener);
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) return;
    this.become({ type: "starting" });
    await this.stop();
    const command =
      vscode.workspace.getConfiguration("tenon").get<string>("serverPath") ||
      this.context.asAbsolutePath(process.platform === "win32" ? "bin/tenon.exe" : "bin/tenon");
    const hasCompany = OTHER_SERVERS.some((id) => vscode.extensions.getExtension(id));
    const client = new LanguageClient(
      "tenon",
      "Tenon",
      { command, args: ["lsp"] },
      {
        // The agent needs the unsaved text of files of every type.
        documentSelector: [{ scheme: "file" }],
        initializationOptions: hasCompany ? { languageFeatures: "diagnostics" } : {},
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    this.client = client;
    client.registerFeature(capabilities);
    for (const register of this.handlers) register(client);
    client.onDidChangeState(({ newState }) => {
      if (this.client !== client) return;
      if (newState === State.Running) this.become({ type: "running" });
      else if (newState === State.Starting) this.become({ type: "starting" });
      else this.become({ type: "stopped", reason: "The server has stopped." });
    });
    await client.start().catch((error: unknown) => {
      this.become({ type: "stopped", reason: `${command} did not start: ${messageOf(error)}` });
    });
  }

  private become(state: ServerState): void {
    this.state = state;
    this.stateChanged.fire(state);
  }
}
