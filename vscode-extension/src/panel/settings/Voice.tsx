// The voice runtime and its model, with ways to install and remove them.
import { useState } from "react";
import type { VoiceChangeParams } from "../../shared/server.ts";
import { Button } from "../controls/basics.tsx";
import { Row } from "../controls/Row.tsx";
import { words } from "../format.ts";
import { call } from "../state/host.ts";
import { attempt, useStore } from "../state/store.ts";
import { usePolled } from "../state/useRequest.ts";

export function Voice() {
  const isOn = useStore((state) => state.settings?.voice);
  const [busy, setBusy] = useState(0);
  const parts = usePolled("tenon/voice", isOn ? {} : null, busy > 0 ? 200 : 1000) ?? [];
  function change(params: VoiceChangeParams): void {
    setBusy((it) => it + 1);
    attempt(call("tenon/voice/change", params).finally(() => setBusy((it) => it - 1)));
  }
  return parts.map(({ part, name, status, percent, actions }) => (
    <Row key={part} name={name} detail={status}>
      {percent !== null && <progress aria-label={name} max={100} value={percent} />}
      {actions.map((action) => (
        <Button
          key={action}
          kind="link"
          aria-label={`${words(action)} the ${part}`}
          onClick={() => change({ part, action })}
        >
          {words(action)}
        </Button>
      ))}
    </Row>
  ));
}
