// Why there is no chat yet, and the way to get one.

import type { Action } from "../../shared/bridge.ts";
import { Button, Icon } from "../controls/basics.tsx";
import { call } from "../state/host.ts";
import { attempt, useStore, type State } from "../state/store.ts";

function explain({
  server,
}: State): [text: string, actions: Partial<Record<Action, string>>] | undefined {
  if (server.type === "untrusted")
    return ["Tenon starts once you trust this workspace.", { trust: "Manage Workspace Trust" }];
  if (server.type === "stopped")
    return [server.reason, { restart: "Restart", showLog: "Show the log" }];
  return undefined;
}

export function Unavailable() {
  const [text, actions] = explain(useStore()) ?? [];
  return (
    <div className="welcome" role="status">
      <Icon name={text ? "plug" : "loading"} className="large" />
      <p className="prose">{text ?? "Starting Tenon"}</p>
      {Object.entries(actions ?? {}).map(([action, label], at) => (
        <Button
          key={action}
          kind={at === 0 ? "primary" : "secondary"}
          onClick={() => attempt(call("run", { action: action as Action }))}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
