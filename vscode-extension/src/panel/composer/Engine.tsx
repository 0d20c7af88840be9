// The choice of an engine, and a CLI engine's own options.
import type { EngineView } from "../../shared/server.ts";
import type { Choice } from "../controls/Listbox.tsx";
import { Picker } from "../controls/Picker.tsx";
import { choose, command } from "../state/sessions.ts";
import { useSession, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";

const BUILT_IN = "Built-in agent";

/** The first message locks the choice. */
export function EnginePicker() {
  const { root, engine } = useSession((session) => session.info);
  const name = useSession((session) => session.overview.engine?.name);
  const isLocked = useSession((session) => session.entries.some((it) => it.type === "user"));
  const count = useSession((session) => session.entries.length);
  const isSound = useStore((state) => state.settings?.error === null);
  const engines =
    useRequest("tenon/engines", isSound && !isLocked ? { root } : null, count).result ?? [];
  if (isLocked) {
    return (
      name && (
        <span className="dim clip" title="It runs outside Tenon's sandbox.">
          {name}
        </span>
      )
    );
  }
  const offers = engines.map((it): Choice => ({
    key: it.id,
    label: it.name,
    group: "CLI agents, outside the sandbox",
    detail: it.installable ? "Not installed. Choose it to install its connector." : it.status,
    disabled: !it.ready && !it.installable,
    pick: () => {
      if (!it.ready) command(`/engine install ${it.id}`);
      command(`/engine ${it.id}`);
    },
  }));
  const own = {
    key: "tenon",
    label: BUILT_IN,
    pick: () => {
      if (engine) command("/engine tenon");
    },
  };
  return (
    <Picker
      label="Engine"
      icon="hubot"
      text={name ?? "Tenon"}
      current={engine ?? "tenon"}
      choices={[own, ...offers]}
    />
  );
}

export function EngineOptions({ options }: Pick<EngineView, "options">) {
  return options.map(({ id, name, current, choices }) => (
    <Picker
      key={id}
      label={name}
      text={choices.find((it) => it.value === current)?.name ?? current}
      current={current}
      choices={choices.map(({ value, name }) => ({
        key: value,
        label: name,
        pick: () => choose({ option: [id, value] }),
      }))}
    />
  ));
}
