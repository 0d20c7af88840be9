// What `@` and `/` offer at the cursor.

import type { CommandKind } from "../../shared/server.ts";
import type { Choice } from "../controls/Listbox.tsx";
import { splitPath } from "../format.ts";
import { changeDraft } from "../state/saved.ts";
import { useSession } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";

const TAGS: Record<CommandKind, string> = { builtIn: "built-in", skill: "skill", prompt: "prompt" };

/** `replace` puts a text in place of so many characters before the cursor. */
export function useCompletions(
  before: string,
  replace: (length: number, text: string) => void,
): Choice[] {
  const session = useSession((it) => it.info.id);
  const [, mark, query = ""] = /(?:^|\s)([@/])(\S*)$/.exec(before.slice(-500)) ?? [];
  const paths =
    useRequest("tenon/session/mentions", mark === "@" ? { session, query } : null).result ?? [];
  const commands =
    useRequest("tenon/session/commands", mark === "/" ? { session } : null).result ?? [];
  const put = (text: string) => replace(query.length + 1, text);

  const files = paths.map((path): Choice => {
    const [{ folder, name }, isFolder] = [splitPath(path), path.endsWith("/")];
    return {
      key: path,
      label: name,
      hint: folder,
      icon: isFolder ? "folder" : "file",
      pick: () => put(`@${path}${isFolder ? "" : " "}`),
    };
  });
  const isFirst = before.length === query.length + 1;
  const fitting = commands.filter(
    (it) => it.name.startsWith(query.toLowerCase()) && (isFirst || it.kind === "skill"),
  );
  const offers = fitting.map((it): Choice => ({
    key: it.name,
    label: `/${it.name}`,
    hint: it.arguments,
    detail: it.description,
    tag: TAGS[it.kind],
    pick: () => {
      put(it.kind === "skill" ? "" : `/${it.name} `);
      if (it.kind === "skill") changeDraft("skills", (all) => [...new Set([...all, it.name])]);
    },
  }));
  return [...files, ...offers];
}
