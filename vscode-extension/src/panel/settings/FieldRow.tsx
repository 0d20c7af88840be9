// One setting, with the control that fits its type.

import { useId } from "react";
import type { JsonValue } from "../../shared/server.ts";
import { words } from "../format.ts";
import { call } from "../state/host.ts";
import { loadSettings } from "../state/sessions.ts";
import { attempt } from "../state/store.ts";
import type { Field } from "./schema.ts";

export function setSetting(key: string[], value: JsonValue): void {
  attempt(call("tenon/settings/set", { key, value }).then(loadSettings));
}

function Control({ field: { key, kind, value }, id }: { field: Field; id: string }) {
  const shown = [value ?? ""]
    .flat()
    .map((it) => (typeof it === "string" ? it : JSON.stringify(it)))
    .join("\n");
  const common = { id, "aria-describedby": `${id}-about` };
  if (kind === "boolean") {
    return (
      <input
        {...common}
        type="checkbox"
        checked={value === true}
        onChange={(it) => setSetting(key, it.target.checked)}
      />
    );
  }
  if (typeof kind !== "string") {
    return (
      <select {...common} value={shown} onChange={(it) => setSetting(key, it.target.value)}>
        {kind.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    );
  }
  function onBlur({ target }: { target: { value: string } }): void {
    const text = target.value.trim();
    const parsed =
      kind === "array" ? text.split("\n").filter(Boolean) : kind === "number" ? Number(text) : text;
    if (text !== shown) setSetting(key, text ? parsed : null);
  }
  if (kind === "array")
    return (
      <textarea
        key={shown}
        {...common}
        defaultValue={shown}
        placeholder="One on each line"
        onBlur={onBlur}
      />
    );
  return (
    <input
      key={shown}
      {...common}
      defaultValue={shown}
      type={kind === "number" ? "number" : "text"}
      onBlur={onBlur}
      onKeyDown={(it) => {
        if (it.key === "Enter") onBlur({ target: it.currentTarget });
      }}
    />
  );
}

export function FieldRow({ field }: { field: Field }) {
  const id = useId();
  return (
    <div className={`field ${field.kind === "boolean" ? "switch" : ""}`}>
      <label htmlFor={id}>{words(field.key.at(-1) ?? "")}</label>
      <div id={`${id}-about`} className="dim about">
        {field.description.replaceAll("`", "")}
      </div>
      <Control field={field} id={id} />
    </div>
  );
}
