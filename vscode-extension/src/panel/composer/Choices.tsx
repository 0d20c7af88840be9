// The input bar's selectors, and what the session has used.

import type { SandboxMode, ThinkingLevel } from "../../shared/server.ts";
import { IconButton } from "../controls/basics.tsx";
import type { Choice } from "../controls/Listbox.tsx";
import { Picker } from "../controls/Picker.tsx";
import { compact, dollars, words } from "../format.ts";
import { choose } from "../state/sessions.ts";
import { show, useSession, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";
import { EngineOptions, EnginePicker } from "./Engine.tsx";
import { Profile } from "./Profile.tsx";

const SANDBOXES: Record<SandboxMode, { label: string; detail: string }> = {
  ask: { label: "Ask", detail: "Commands ask first, and run in the sandbox." },
  auto: { label: "Auto", detail: "Commands that the sandbox contains run without asking." },
  off: { label: "Full Access", detail: "Commands ask first, and run with all your rights." },
};
const USUAL_LEVELS: ThinkingLevel[] = ["off", "low", "medium", "high"];

export function ModelChoices() {
  const root = useSession((session) => session.info.root);
  const { model, thinking, engine } = useSession((session) => session.overview);
  const settings = useStore((state) => state.settings);
  const models =
    useRequest("tenon/models", settings?.error === null ? { root } : null, settings).result ?? [];
  if (engine) return <EngineOptions options={engine.options.slice(0, 2)} />;
  const current = models.find((it) => it.id === model);
  const offers = models.map((it): Choice => ({
    key: it.id,
    label: it.name,
    group: it.providerName,
    hint: it.contextWindow ? compact(it.contextWindow) : "",
    pick: () => choose({ model: it.id }),
  }));
  const manage = {
    key: "manage",
    label: "Manage providers…",
    icon: "gear",
    group: "",
    pick: () => show("settings"),
  };
  const levels: ThinkingLevel[] = ["auto", ...(current?.thinking ?? USUAL_LEVELS)];
  return (
    <>
      <Picker
        label="Model"
        text={current?.name ?? model ?? "No model"}
        current={model ?? undefined}
        choices={[...offers, manage]}
      />
      {levels.length > 1 && (
        <Picker
          label="Thinking"
          className="fixed"
          icon="lightbulb"
          text={words(thinking)}
          current={thinking}
          choices={levels.map((key) => ({
            key,
            label: words(key),
            pick: () => choose({ thinking: key }),
          }))}
        />
      )}
    </>
  );
}

export function Footer() {
  const { sandbox, contextTokens, contextWindow, spent, engine } = useSession(
    (session) => session.overview,
  );
  const modes = Object.entries(SANDBOXES).map(([key, about]) => ({
    key,
    ...about,
    pick: () => choose({ sandbox: key as SandboxMode }),
  }));
  const used = contextWindow
    ? `${Math.round((100 * contextTokens) / contextWindow)}% of context`
    : `${compact(contextTokens)} tokens`;
  const read = spent.input + spent.cacheRead + spent.cacheWrite;
  return (
    <footer className={engine ? "line wraps" : "line"}>
      <EnginePicker />
      {engine ? (
        <EngineOptions options={engine.options.slice(2)} />
      ) : (
        <Picker
          label="Sandbox"
          className={sandbox === "off" ? "fixed warning" : "fixed"}
          icon={sandbox === "off" ? "unlock" : "shield"}
          text={SANDBOXES[sandbox].label}
          current={sandbox}
          choices={modes}
        />
      )}
      <Profile />
      <span className="grow" />
      {(read > 0 || contextWindow) && contextTokens > 0 && (
        <span
          className="dim clip"
          title={`${compact(read)} tokens in, ${compact(spent.cacheRead)} of them cached; ${compact(spent.output)} out`}
        >
          {spent.cost === undefined ? used : `${used} · ${dollars(spent.cost)}`}
        </span>
      )}
      <IconButton icon="radio-tower" label="Local Devices" onClick={() => show("devices")} />
    </footer>
  );
}
