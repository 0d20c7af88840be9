// The user's settings: a form that the schema makes, after the sections that show live state.

import type { ComponentType } from "react";
import { IconButton } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { words } from "../format.ts";
import { Engines } from "../settings/Engines.tsx";
import { FieldRow } from "../settings/FieldRow.tsx";
import { Providers } from "../settings/Providers.tsx";
import { fieldsOf, type Field, type Schema } from "../settings/schema.ts";
import { call } from "../state/host.ts";
import { attempt, useStore } from "../state/store.ts";

const LIVE_SECTIONS: Record<string, ComponentType> = { Providers, "CLI agents": Engines };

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
        {Object.entries(LIVE_SECTIONS).map(([title, Section]) => (
          <section key={title} className="stack tight" aria-label={title}>
            <h2>{title}</h2>
            <Section />
          </section>
        ))}
        {[...new Set(fields.map(sectionOf))].map((title) => (
          <section key={title} className="stack" aria-label={title}>
            <h2>{title}</h2>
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
