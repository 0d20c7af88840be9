// Tells the server which buffers are unsaved, and applies the agent's edits to open ones.

import * as vscode from "vscode";
import type { ApplyEditParams, ApplyEditResult, ModifiedParams } from "../shared/server.ts";
import type { Server } from "./server.ts";

export function shareBuffers(server: Server): vscode.Disposable {
  server.answer("tenon/applyEdit", applyEdit);
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    // An event without changes is how VS Code says that `isDirty` has flipped.
    if (document.uri.scheme !== "file" || contentChanges.length > 0) return;
    const params: ModifiedParams = { uri: document.uri.toString(), modified: document.isDirty };
    server.notify("tenon/didChangeModified", params);
  });
}

async function applyEdit({ uri, version, edits }: ApplyEditParams): Promise<ApplyEditResult> {
  const wanted = vscode.Uri.parse(uri).toString();
  const document = vscode.workspace.textDocuments.find((it) => it.uri.toString() === wanted);
  if (document?.version !== version) return {};

  const edit = new vscode.WorkspaceEdit();
  for (const { range, newText } of edits) {
    const { start, end } = range;
    const target = new vscode.Range(start.line, start.character, end.line, end.character);
    edit.replace(document.uri, target, newText);
  }
  if (!(await vscode.workspace.applyEdit(edit))) return {};

  const saved = await (changesOnSave(document) ? saveInFront(document) : document.save());
  if (!saved && document.isDirty) throw new Error("the edit is in its buffer, but was not saved");
  return { version: document.version };
}

function changesOnSave(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  const switches = [
    "editor.formatOnSave",
    "files.trimTrailingWhitespace",
    "files.insertFinalNewline",
    "files.trimFinalNewlines",
  ];
  const actions = Object.keys(settings.get<object>("editor.codeActionsOnSave") ?? {});
  return actions.length > 0 || switches.some((name) => settings.get(name) === true);
}

/** VS Code can save without formatting only the active editor, so the file is that for a moment. */
async function saveInFront(document: vscode.TextDocument): Promise<boolean> {
  const { tabGroups, activeTextEditor: previous } = vscode.window;
  const tabsBefore = tabGroups.activeTabGroup.tabs;
  const show = (it: vscode.TextDocument, preview?: boolean) =>
    vscode.window.showTextDocument(it, { preserveFocus: true, preview });
  const isBehind = previous?.document !== document;

  if (isBehind) await show(document, false);
  await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  if (isBehind && !document.isDirty) {
    const tab = tabGroups.activeTabGroup.activeTab;
    if (tab && !tabsBefore.includes(tab)) await tabGroups.close(tab, true);
    else if (previous) await show(previous.document);
  }
  return !document.isDirty;
}
