// The user's settings: a form that the schema makes, and rows that show live state.

import { createElement, type ComponentType } from "react";
import { IconButton } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { words } from "../format.ts";
import { Engines } from "../settings/Engines.tsx";
import { FieldRow } from "../settings/FieldRow.tsx";
import { Providers } from "../settings/Providers.tsx";
import { Voice } from "../settings/Voice.tsx";
import { fieldsOf, type Field, type Schema } from "../settings/schema.ts";
import { call } from "../state/host.ts";
import { attempt, useStore } from "../state/store.ts";

/** Rows with live state, which come first in the section of that name. */
const LIVE_ROWS: Record<string, ComponentType> = { Providers, Engines, Voice };

function sectionOf({ key: [first = "", second] }: Field): string {
  return second === undefined ? "Models" : words(first).replace("Typescript", "TypeScript");
}

export function Settings() {
  const settings = useStore((state) => state.settings);
  const fields = settings ? fieldsOf(settings.schema as Schema, settings.values) : [];
  const edit = (
    <IconButton
      icon="go-to-file"
      label="Open settings.json"
      onClick={() => attempt(call("editSettings", null))}
    />
  );
  return (
    <Frame title="Settings" actions={edit}>
      <div className="scroll stack">
        {settings?.error && (
          <div role="alert" className="notice error-box prose">
            {settings.error}
          </div>
        )}
        {["Providers", ...new Set(fields.map(sectionOf))].map((title) => (
          <section key={title} className="stack" aria-label={title}>
            <h2>{title}</h2>
            {LIVE_ROWS[title] && (
              <div className="stack tight">{createElement(LIVE_ROWS[title])}</div>
            )}
            {fields
              .filter((it) => sectionOf(it) === title)
              .map((field) => (
                <FieldRow key={field.key.join()} field={field} />
              ))}
          </section>
        ))}
      </div>
    </Frame>
  );
}
