// Hosts the chat's webview, and carries messages between it, VS Code and the server.

import * as vscode from "vscode";
import {
  messageOf,
  type Call,
  type HostRequests,
  type Push,
  type Reply,
} from "../shared/bridge.ts";
import type { Event, Params, Result, ServerRequests } from "../shared/server.ts";
import { MAIN } from "../shared/server.ts";
import { Saved } from "./saved.ts";
import type { Server } from "./server.ts";
import { workbench, watchWorkbench } from "./workbench.ts";

const VIEW = "tenon.chat";
/** A fast model's events go to the panel in one message for each frame. */
const BATCH_MS = 16;

export type Handlers<K extends keyof HostRequests = keyof HostRequests> = {
  [M in K]: (
    params: Params<HostRequests[M]>,
  ) => Result<HostRequests[M]> | PromiseLike<Result<HostRequests[M]>>;
};
export type Actions = Handlers<Exclude<keyof HostRequests, "ready" | "save" | "showing">>;

export class Panel implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private isReady = false;
  /** What to show once the panel has loaded. */
  private wanted: Push | undefined;
  private session: string | null = null;
  private events: Event[] = [];
  private readonly handlers: Handlers;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    actions: Actions,
  ) {
    const saved = new Saved(context.storageUri ?? context.globalStorageUri);
    this.handlers = {
      ...actions,
      ready: async () => {
        const values = await saved.all();
        // A panel that was reloaded has no way to stop what its earlier self started.
        server.request("tenon/voice/stop", {}).catch(() => null);
        this.isReady = true;
        return { saved: values, workbench: workbench(server) };
      },
      save: ({ key, value }) => saved.set(key, value),
      showing: ({ session }) => {
        this.session = session;
      },
    };
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(VIEW, this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
      watchWorkbench(server, (change) => this.push({ type: "workbench", change })),
      server.on("tenon/settingsChanged", () => this.push({ type: "settingsChanged" })),
      server.on("tenon/devices", (list) => this.push({ type: "devices", list })),
      server.on("tenon/dictation", (heard) => this.push({ type: "dictation", heard })),
      server.on("tenon/event", (event) => {
        if (this.events.push(event) === 1) setTimeout(() => this.flush(), BATCH_MS);
      }),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const dist = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    this.view = view;
    view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    view.webview.html = page(view.webview, dist);
    view.webview.onDidReceiveMessage((call: Call) => this.answer(view.webview, call));
    view.onDidDispose(() => {
      this.view = undefined;
      this.isReady = false;
    });
  }

  /** Opens the panel and has it do `push`. */
  async reveal(push: Push): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (this.isReady) this.push(push);
    else this.wanted = push;
  }

  /** The open session, for a request that needs one. */
  async anySession(): Promise<string> {
    const root = vscode.workspace.workspaceFolders ? undefined : MAIN;
    return this.session ?? (await this.server.request("tenon/session/create", { root })).info.id;
  }

  shows(session: string): boolean {
    return this.view?.visible === true && this.session === session;
  }

  setWaiting(value: number): void {
    if (this.view) this.view.badge = { value, tooltip: `${value} waiting for your answer` };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private push(push: Push): void {
    // The events of a server that has died must not land in a snapshot of the next one.
    if (push.type !== "events") this.flush();
    if (this.isReady) void this.view?.webview.postMessage(push);
  }

  private flush(): void {
    if (this.events.length > 0) this.push({ type: "events", events: this.events.splice(0) });
  }

  private async answer(webview: vscode.Webview, { id, method, params }: Call): Promise<void> {
    let reply: Reply;
    try {
      const result = await (method.startsWith("tenon/")
        ? this.server.request(method as keyof ServerRequests, params as never)
        : this.handlers[method as keyof HostRequests](params as never));
      reply = { type: "reply", id, result };
    } catch (error) {
      reply = { type: "reply", id, error: messageOf(error) };
    }
    await webview.postMessage(reply);
    if (method === "ready" && this.wanted) {
      this.push(this.wanted);
      this.wanted = undefined;
    }
  }
}

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const url = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${url("style.css")}">
    <title>Tenon</title>
  </head>
  <body><script nonce="${nonce}" src="${url("panel.js")}"></script></body>
</html>`;
}
