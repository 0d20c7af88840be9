// Shows a turn's changes in VS Code's diff editor, and reverts the file that is shown there.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { ChangesParams, FileVersions } from "../shared/server.ts";
import type { Server } from "./server.ts";

const SCHEME = "tenon-turn";

/** One side of a diff. It is all in the URI, so a diff editor survives a reload. */
interface Side extends ChangesParams {
  path: string;
  side: "before" | "after";
}

export class Review implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  /** The files of one review are loaded together, and share one request. */
  private last: { key: string; files: FileVersions[] } | undefined;
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    const track = () =>
      vscode.commands.executeCommand("setContext", "tenon.reviewing", activeSide() !== undefined);
    void track();
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.window.tabGroups.onDidChangeTabs(track),
      vscode.window.tabGroups.onDidChangeTabGroups(track),
      server.onState(({ type }) => {
        const open = vscode.workspace.textDocuments.filter((it) => it.uri.scheme === SCHEME);
        if (type === "running") for (const { uri } of open) this.changed.fire(uri);
      }),
    );
  }

  /** Opens one file's diff, or without `path` all of them. */
  async open({ path, ...turn }: ChangesParams & { path?: string }): Promise<void> {
    const files = (await this.load(turn)).filter((it) => path === undefined || it.path === path);
    const diffs = await Promise.all(files.map((file) => sides(turn, file)));
    const [only, ...others] = diffs;
    if (!only) throw new Error("That turn has no changes to show.");
    if (others.length > 0) {
      await vscode.commands.executeCommand("vscode.changes", "Tenon's changes", diffs);
    } else {
      const [file, before, after] = only;
      const title = `${basename(file.fsPath)} (Tenon's changes)`;
      await vscode.commands.executeCommand("vscode.diff", before, after, title);
    }
  }

  async revertActive(): Promise<void> {
    const shown = activeSide();
    if (!shown) return;
    const text = `/revert #${shown.turn} ${shown.path}`;
    await this.server.request("tenon/session/send", { session: shown.session, text });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (this.server.state.type !== "running") return "";
    const { path, side, ...turn } = JSON.parse(uri.query) as Side;
    const files = this.last?.key === keyOf(turn) ? this.last.files : await this.load(turn);
    const file = files.find((it) => it.path === path);
    return file?.opaque ? "This file is binary, or no copy of it is left." : (file?.[side] ?? "");
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async load(turn: ChangesParams): Promise<FileVersions[]> {
    const files = await this.server.request("tenon/session/changes", turn);
    this.last = { key: keyOf(turn), files };
    return files;
  }
}

function keyOf({ session, turn }: ChangesParams): string {
  return `${session}#${turn}`;
}

/** While the file is as the turn left it, it is the right side, where single hunks can be undone. */
async function sides(turn: ChangesParams, { path, after }: FileVersions) {
  const file = vscode.Uri.file(path);
  const stored = (side: Side["side"]) =>
    file.with({ scheme: SCHEME, query: JSON.stringify({ ...turn, path, side } satisfies Side) });
  const isCurrent = await vscode.workspace.fs.readFile(file).then(
    (bytes) => new TextDecoder().decode(bytes) === after,
    () => false,
  );
  return [file, stored("before"), isCurrent ? file : stored("after")] as const;
}

function activeSide(): Side | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isOurs = input instanceof vscode.TabInputTextDiff && input.original.scheme === SCHEME;
  return isOurs ? (JSON.parse(input.original.query) as Side) : undefined;
}
