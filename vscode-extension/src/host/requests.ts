// Answers the panel's requests for what only VS Code can do.

import { homedir } from "node:os";
import { resolve } from "node:path";
import * as vscode from "vscode";
import type { Action } from "../shared/bridge.ts";
import type { ExportParams } from "../shared/server.ts";
import { openDevTools } from "./devices.ts";
import type { Actions } from "./panel.ts";
import { addEndpoint, connect } from "./providers.ts";
import type { Review } from "./review.ts";
import type { Server } from "./server.ts";

const COMMANDS: Record<Action, string> = {
  devicesPanel: "tenon.devicesPanel",
  trust: "workbench.trust.manage",
  restart: "tenon.restart",
  showLog: "tenon.showLog",
};

export function hostRequests(server: Server, review: Review): Actions {
  return {
    run: ({ action }) => vscode.commands.executeCommand(COMMANDS[action]),
    openFile: ({ path, root = "", line, column = 1 }) => {
      const at = line ? new vscode.Position(line - 1, Math.max(column - 1, 0)) : undefined;
      const options = { selection: at && new vscode.Range(at, at) };
      return vscode.commands.executeCommand(
        "vscode.open",
        vscode.Uri.file(resolve(root, path)),
        options,
      );
    },
    review: (params) => review.open(params),
    export: (params) => saveExport(server, params),
    confirm: async ({ question, yes }) =>
      (await vscode.window.showWarningMessage(question, { modal: true }, yes)) === yes,
    devTools: (params) => openDevTools(server, params),
    addProject: async () => {
      const options = {
        title: "Register a Project",
        canSelectFiles: false,
        canSelectFolders: true,
      };
      const path = (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
      if (path) await server.request("tenon/projects/set", { path, registered: true });
    },
    dictate: ({ path }) =>
      server.request("tenon/voice/start", {
        path,
        language: vscode.env.language,
        remote: vscode.env.remoteName !== undefined,
      }),
    editSettings: () => editSettings(server),
    addEndpoint: () => addEndpoint(server),
    connect: ({ provider }) => connect(server, provider),
  };
}

async function saveExport(server: Server, params: ExportParams): Promise<void> {
  const [name, extension] = params.format === "json" ? ["JSON", "json"] : ["Markdown", "md"];
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await vscode.window.showSaveDialog({
    title: "Export Messages",
    defaultUri: vscode.Uri.joinPath(folder, `tenon-messages.${extension}`),
    filters: { [name]: [extension] },
  });
  if (!target) return;
  const text = await server.request("tenon/session/export", params);
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
}

async function editSettings(server: Server): Promise<void> {
  const uri = vscode.Uri.file((await server.request("tenon/settings", {})).path);
  const create = new vscode.WorkspaceEdit();
  create.createFile(uri, { ignoreIfExists: true, contents: Buffer.from("{}\n") });
  await vscode.workspace.applyEdit(create);
  await vscode.window.showTextDocument(uri);
}
