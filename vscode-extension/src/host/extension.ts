// Starts the server and wires VS Code's commands and views to it.

import * as vscode from "vscode";
import { messageOf } from "../shared/bridge.ts";
import { MAIN, type DeviceRow } from "../shared/server.ts";
import { callAttention } from "./attention.ts";
import { shareBuffers } from "./buffers.ts";
import { openDevTools, showDevices } from "./devices.ts";
import { Panel } from "./panel.ts";
import { promptSignIn } from "./providers.ts";
import { hostRequests } from "./requests.ts";
import { Review } from "./review.ts";
import { Server } from "./server.ts";
import { showStatus } from "./status.ts";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const review = new Review(server);
  const panel = new Panel(context, server, hostRequests(server, review));

  const commands: Record<string, (argument: DeviceRow) => unknown> = {
    "tenon.focus": () => panel.reveal({ type: "show", page: "chat" }),
    "tenon.newSession": () => panel.reveal({ type: "newSession" }),
    "tenon.sessions": () => panel.reveal({ type: "show", page: "sessions" }),
    "tenon.settings": () => panel.reveal({ type: "show", page: "settings" }),
    "tenon.mainChat": () => panel.reveal({ type: "newSession", root: MAIN }),
    "tenon.library": () => panel.reveal({ type: "show", page: "library" }),
    "tenon.devices": () => panel.reveal({ type: "show", page: "devices" }),
    "tenon.devicesPanel": async () => {
      await vscode.commands.executeCommand("setContext", "tenon.usesDevices", true);
      await vscode.commands.executeCommand("tenon.deviceList.focus");
    },
    "tenon.scan": async () =>
      server.request("tenon/session/scan", { session: await panel.anySession() }),
    "tenon.devTools": async ({ key }) =>
      openDevTools(server, { session: await panel.anySession(), key }),
    "tenon.revertFile": () => review.revertActive(),
    "tenon.restart": () => server.restart(),
    "tenon.showLog": () => server.log.show(),
  };
  context.subscriptions.push(
    review,
    panel,
    shareBuffers(server),
    showStatus(server),
    showDevices(server),
    server.on("tenon/signInPrompt", (prompt) => void promptSignIn(prompt)),
    callAttention(server, panel),
    server.on("tenon/reveal", ({ session }) => void panel.reveal({ type: "open", session })),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(name, async (argument: DeviceRow) => {
        try {
          await run(argument);
        } catch (error) {
          void vscode.window.showErrorMessage(messageOf(error));
        }
      }),
    ),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
