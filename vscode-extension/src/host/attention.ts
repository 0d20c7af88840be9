// Says that a session waits for an answer, when the user cannot see its card.

import * as vscode from "vscode";
import type { Panel } from "./panel.ts";
import type { Server } from "./server.ts";

export function callAttention(server: Server, panel: Panel): vscode.Disposable {
  const waiting = new Set<string>();

  async function notify(session: string, question: string): Promise<void> {
    // A notification makes links of `[text](command:…)`, and a question may be the model's.
    const text = `Tenon: ${question.replaceAll("](", "] (")}`;
    if (await vscode.window.showInformationMessage(text, "Show")) {
      await panel.reveal({ type: "open", session });
    }
  }

  return vscode.Disposable.from(
    server.onState(() => {
      waiting.clear();
      panel.setWaiting(0);
    }),
    server.on("tenon/event", (event) => {
      if (event.type === "approvalRequested" && !panel.shows(event.session)) {
        void notify(event.session, event.approval.question);
      } else if (event.type === "session") {
        if (event.info.status === "waiting") waiting.add(event.session);
        else waiting.delete(event.session);
        panel.setWaiting(waiting.size);
      }
    }),
  );
}
