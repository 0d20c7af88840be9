// The Devices view in the bottom panel, and opening a device's DevTools in a tab.
import * as vscode from "vscode";
import type { DeviceRow, DevToolsParams } from "../shared/server.ts";
import type { Server } from "./server.ts";

export async function openDevTools(server: Server, params: DevToolsParams): Promise<void> {
  const way = await server.request("tenon/session/devTools", params);
  if (way.type === "advice") {
    void vscode.window.showWarningMessage(way.text);
  } else if (way.type === "open") {
    await vscode.commands.executeCommand("simpleBrowser.show", way.url);
  } else {
    const passcode = await vscode.window.showInputBox({
      prompt: "The device's passcode",
      password: true,
    });
    if (passcode) await openDevTools(server, { ...params, passcode });
  }
}

/** It shows what the last scan found, wherever that was started. */
export function showDevices(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  let devices: DeviceRow[] = [];
  function getTreeItem({
    key,
    kind,
    name,
    address,
    version,
    badges,
    cdp,
  }: DeviceRow): vscode.TreeItem {
    const accent = new vscode.ThemeColor("charts.purple");
    return Object.assign(new vscode.TreeItem(name || address), {
      id: key,
      description: [address, version, ...badges].filter(Boolean).join(" · "),
      iconPath:
        kind === "buttress"
          ? new vscode.ThemeIcon("server", accent)
          : new vscode.ThemeIcon("device-desktop"),
      contextValue: cdp ? "cdp" : undefined,
    });
  }
  return vscode.Disposable.from(
    vscode.window.registerTreeDataProvider("tenon.deviceList", {
      getTreeItem,
      getChildren: () => devices,
      onDidChangeTreeData: changed.event,
    }),
    server.on("tenon/devices", (list) => {
      devices = list.devices;
      changed.fire(undefined);
    }),
  );
}
