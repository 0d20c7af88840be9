// One file's change, as the lines of a unified diff.

import type { FileDiff } from "../../shared/server.ts";
import { Button } from "../controls/basics.tsx";
import { relative } from "../format.ts";
import { openFile } from "../state/sessions.ts";
import { useSession } from "../state/store.ts";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

export function Counts({ diffs }: { diffs: FileDiff[] }) {
  const sum = (key: "added" | "removed") => diffs.reduce((total, diff) => total + diff[key], 0);
  return (
    <span className="counts">
      <span className="plus">+{sum("added")}</span> <span className="minus">−{sum("removed")}</span>
    </span>
  );
}

export function Diff({ diff }: { diff: FileDiff }) {
  const root = useSession((session) => session.info.root);
  const line = Number(/^@@ \S+ \+(\d+)/.exec(diff.patch)?.[1] ?? 1);
  return (
    <div className="diff">
      <div className="line">
        <Button kind="link" onClick={() => openFile({ path: diff.path, line })}>
          <span className="clip">{relative(diff.path, root)}</span>
        </Button>
        {diff.kind !== "edited" && <span className="dim">{diff.kind}</span>}
      </div>
      {diff.patch && (
        <pre tabIndex={0}>
          {diff.patch
            .trimEnd()
            .split("\n")
            .map((row, at) => (
              <span key={at} className={KINDS[row.charAt(0)]}>
                {row}
              </span>
            ))}
        </pre>
      )}
    </div>
  );
}
