// The status bar item: what the compiler is doing, and the errors of the whole project.

import * as vscode from "vscode";
import type { CompilerStatus } from "../shared/server.ts";
import type { Server } from "./server.ts";

const IDLE: CompilerStatus = { activity: null, errors: 0, notes: [] };

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("tenon.status", vscode.StatusBarAlignment.Right);
  item.name = "Tenon";

  function draw(text: string, tooltip: string, command: string): void {
    Object.assign(item, { text, tooltip, command });
    item.accessibilityInformation = { label: `Tenon: ${tooltip}` };
    item.show();
  }

  function drawCompiler({ activity, errors, notes }: CompilerStatus): void {
    const count = `${errors} ${errors === 1 ? "error" : "errors"}`;
    const rest = errors > 0 ? "error" : notes.length > 0 ? "warning" : "check";
    const text = `$(${activity ? "sync~spin" : rest}) Tenon${errors > 0 ? `: ${count}` : ""}`;
    const summary = activity ?? `${count} in the loaded projects`;
    draw(text, [summary, ...notes].join("\n"), "workbench.actions.view.problems");
  }

  return vscode.Disposable.from(
    item,
    server.on("tenon/status", drawCompiler),
    server.onState((state) => {
      if (state.type === "stopped")
        draw("$(debug-disconnect) Tenon", state.reason, "tenon.restart");
      else drawCompiler(state.type === "running" ? IDLE : { ...IDLE, activity: "Starting" });
    }),
  );
}
