// Reads the settings' JSON Schema into the fields that a form can show.

import type { JsonValue } from "../../shared/server.ts";

export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  oneOf?: Schema[];
  definitions?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  type?: string | string[];
  enum?: string[];
  const?: string;
  description?: string;
  default?: JsonValue;
}

export interface Field {
  key: string[];
  description: string;
  /** A list of names is a choice among them. */
  kind: "boolean" | "number" | "string" | "array" | string[];
  value: JsonValue;
}

/** These are not for a person to set in the user's own file. */
const HIDDEN = ["$schema", "trusted"];

export function at(value: JsonValue | undefined, key: string): JsonValue | undefined {
  return typeof value === "object" && value && !Array.isArray(value) ? value[key] : undefined;
}

function kindOf({ type, oneOf, enum: names }: Schema): Field["kind"] | undefined {
  if (oneOf ?? names) return names ?? oneOf?.flatMap((it) => it.enum ?? it.const ?? []);
  const first = [type].flat()[0]?.replace("integer", "number");
  return (["boolean", "number", "string", "array"] as const).find((it) => it === first);
}

/** Maps, such as `endpoints`, have no field: they have rows of their own, or are edited as JSON. */
export function fieldsOf(
  root: Schema,
  values: JsonValue | undefined,
  schema = root,
  above: string[] = [],
): Field[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, own]): Field[] => {
    const reference = (own.$ref ?? own.allOf?.[0]?.$ref)?.split("/").at(-1) ?? "";
    const full = { ...root.definitions?.[reference], ...own };
    const [key, kind] = [[...above, name], kindOf(full)];
    if (HIDDEN.includes(name)) return [];
    if (!kind) return fieldsOf(root, at(values, name), full, key);
    return [
      {
        key,
        kind,
        description: full.description ?? "",
        value: at(values, name) ?? full.default ?? null,
      },
    ];
  });
}
