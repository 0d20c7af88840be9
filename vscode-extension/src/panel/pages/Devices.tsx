// The devices and servers on the local network. Opening it is what starts a scan.
import { useState } from "react";
import type { DeviceAction, DeviceKind, DeviceRow } from "../../shared/server.ts";
import { Button, Icon, IconButton } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { OneLine } from "../controls/OneLine.tsx";
import { Row } from "../controls/Row.tsx";
import { call } from "../state/host.ts";
import { restoreDraft } from "../state/saved.ts";
import { thisSession } from "../state/sessions.ts";
import { attempt, show, useSession, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";

const ACTIONS: Record<DeviceKind, [DeviceAction, string][]> = {
  foundation: [
    ["inspect", "Inspect"],
    ["bind", "Bind"],
  ],
  buttress: [["integrate", "Ask Agent to integrate"]],
};

function DevToolsButton({ id, name }: { id: string; name: string }) {
  const open = () => attempt(call("devTools", { ...thisSession(), key: id }));
  return (
    <Button kind="link" aria-label={`DevTools of ${name}`} onClick={open}>
      DevTools
    </Button>
  );
}

function Card({
  device,
  isChosen,
  toggle,
}: {
  device: DeviceRow;
  isChosen: boolean;
  toggle: () => void;
}) {
  const { key, kind, name, address, version, badges, generators, cdp } = device;
  return (
    <div className={`card device ${kind} ${isChosen ? "chosen" : ""}`}>
      <button
        type="button"
        role="checkbox"
        aria-checked={isChosen}
        aria-label={name || address}
        onClick={toggle}
      >
        <span className="line">
          <Icon
            name={isChosen ? "pass-filled" : kind === "buttress" ? "server" : "device-desktop"}
          />
          <strong className="clip">{name || address}</strong>
        </span>
        <span className="dim block detail prose">
          {[`${address} ${version}`, ...generators].join("\n")}
        </span>
        <span className="chips">
          {badges.map((it) => (
            <span key={it} className="verdict">
              {it}
            </span>
          ))}
        </span>
      </button>
      {cdp && <DevToolsButton id={key} name={name} />}
    </div>
  );
}

export function Devices() {
  const session = useSession((it) => it.info.id);
  const [scan, setScan] = useState({ addresses: [] as string[], round: 0 });
  const [chosen, setChosen] = useState<DeviceRow[]>([]);
  const { result, isStale } = useRequest("tenon/session/scan", { session, ...scan });
  const growing = useStore((state) => state.devices);
  const list = isStale ? growing : result;
  const again = (...more: string[]) =>
    setScan({ addresses: [...scan.addresses, ...more], round: scan.round + 1 });

  function toggle(device: DeviceRow): void {
    const others = chosen.filter((it) => it.kind === device.kind && it.key !== device.key);
    setChosen(chosen.some((it) => it.key === device.key) ? others : [...others, device]);
  }

  async function ask(action: DeviceAction): Promise<void> {
    const text = await call("tenon/session/devicePrompt", {
      session,
      action,
      keys: chosen.map((it) => it.key),
    });
    restoreDraft({ text });
    show("chat");
  }

  const rescan = (
    <IconButton
      icon={isStale ? "loading" : "refresh"}
      label="Scan again"
      disabled={isStale}
      onClick={() => again()}
    />
  );
  return (
    <Frame title="Local Devices" actions={rescan}>
      <div className="scroll stack grow">
        {list?.preview && (
          <Row name="Running preview">
            <DevToolsButton id="preview" name="the preview" />
          </Row>
        )}
        {list?.devices.map((it) => (
          <Card
            key={it.key}
            device={it}
            isChosen={chosen.some(({ key }) => key === it.key)}
            toggle={() => toggle(it)}
          />
        ))}
        {list?.problems.map((it) => (
          <div key={it} className="warning detail prose">
            {it}
          </div>
        ))}
        {!list?.devices.length && (
          <p role="status" className="dim">
            {isStale ? "Scanning the local network" : "No device answered."}
          </p>
        )}
        <OneLine label="A device's address" actions={{ "Look there": again }} />
      </div>
      <div className="buttons inset">
        <Button kind="link" onClick={() => attempt(call("run", { action: "devicesPanel" }))}>
          Open Devices panel
        </Button>
        <span className="grow" />
        {chosen[0] &&
          ACTIONS[chosen[0].kind].map(([action, label]) => (
            <Button key={action} kind="primary" onClick={() => attempt(ask(action))}>
              {label}
            </Button>
          ))}
      </div>
    </Frame>
  );
}
