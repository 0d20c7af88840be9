// What the panel shows of VS Code: the server's state, the folders and where the user is.

import * as vscode from "vscode";
import type { Folder, Place, Workbench } from "../shared/bridge.ts";
import type { Server } from "./server.ts";

/** Dragging a selection sends its text once it rests. */
const SELECTION_MS = 50;

export function workbench(server: Server): Workbench {
  return { server: server.state, folders: folders(), place: place() };
}

export function watchWorkbench(
  server: Server,
  changed: (change: Partial<Workbench>) => void,
): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const moved = () => {
    clearTimeout(timer);
    timer = setTimeout(() => changed({ place: place() }), SELECTION_MS);
  };
  return vscode.Disposable.from(
    server.onState((state) => changed({ server: state })),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed({ folders: folders() })),
    vscode.window.onDidChangeActiveTextEditor(moved),
    vscode.window.onDidChangeTextEditorSelection(moved),
  );
}

function folders(): Folder[] {
  const all = vscode.workspace.workspaceFolders ?? [];
  return all.map(({ name, uri }) => ({ name, path: uri.fsPath }));
}

function place(): Place | null {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return null;
  const { document, selection } = editor;
  const path = document.uri.fsPath;
  if (selection.isEmpty) return { type: "file", path };
  const { start, end } = selection;
  // A selection of whole lines ends at the start of the next one.
  const last = end.character === 0 ? end.line : end.line + 1;
  return {
    type: "selection",
    path,
    first: start.line + 1,
    last,
    text: document.getText(selection),
  };
}
