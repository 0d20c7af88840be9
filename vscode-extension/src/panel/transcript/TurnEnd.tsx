// The end of a turn: why it failed, what it changed, and what is left broken.

import { useMemo } from "react";
import type { Entry, TurnEnd as End } from "../../shared/server.ts";
import { Button, Icon, IconButton } from "../controls/basics.tsx";
import { plural, relative, splitPath } from "../format.ts";
import { call } from "../state/host.ts";
import { command, fork, thisSession } from "../state/sessions.ts";
import { attempt, useBusy, useSession } from "../state/store.ts";
import { Counts } from "./Diff.tsx";
import { Problems, VerdictChip } from "./Verdict.tsx";

function revertedPaths(entries: Entry[], turn: number): Set<string> {
  const paths = new Set<string>();
  for (const entry of entries) {
    if (entry.type !== "revert" || entry.turn !== turn) continue;
    for (const path of entry.paths) paths[entry.redo ? "delete" : "add"](path);
  }
  return paths;
}

function Changes({ end: { turn, changes, verdict } }: { end: End }) {
  const root = useSession((session) => session.info.root);
  const entries = useSession((session) => session.entries);
  const reverted = useMemo(() => revertedPaths(entries, turn), [entries, turn]);
  const review = (path?: string) => attempt(call("review", { ...thisSession(), turn, path }));
  const toggle = (isReverted: boolean, path: string, name: string) => (
    <IconButton
      icon={isReverted ? "redo" : "discard"}
      label={`${isReverted ? "Redo" : "Revert"} ${name}`}
      onClick={() => command(`/${isReverted ? "redo" : "revert"} #${turn} ${path}`)}
    />
  );
  return (
    <div className="card changes">
      <div className="line">
        <span className="clip">{plural(changes.length, "file")} changed</span>
        {verdict && reverted.size === 0 && <VerdictChip verdict={verdict} />}
        <span className="grow" />
        <Button kind="link" onClick={() => review()}>
          Review
        </Button>
        {toggle(reverted.size >= changes.length, "", "all changes")}
      </div>
      {changes.map((diff) => {
        const { folder, name } = splitPath(relative(diff.path, root));
        return (
          <div key={diff.path} className={`line ${reverted.has(diff.path) ? "reverted" : ""}`}>
            <button
              type="button"
              className="line grow"
              aria-label={`Review ${name}`}
              onClick={() => review(diff.path)}
            >
              <span className="clip label">{name}</span>
              <span className="clip dim grow">{folder}</span>
              <Counts diffs={[diff]} />
            </button>
            {toggle(reverted.has(diff.path), diff.path, name)}
          </div>
        );
      })}
      {verdict && reverted.size === 0 && (verdict.new > 0 || verdict.status !== "checked") && (
        <Problems verdict={{ ...verdict, olderHere: [] }} />
      )}
    </div>
  );
}

export function TurnEnd({ end, isLast }: { end: End; isLast: boolean }) {
  const isBusy = useBusy();
  return (
    <>
      {end.error && (
        <div role="alert" className="notice error-box">
          <Icon name="error" className="error" />
          <span className="prose">{end.error}</span>
        </div>
      )}
      {end.outcome === "aborted" && <div className="dim">Aborted.</div>}
      {end.changes.length > 0 && <Changes end={end} />}
      {isLast && !isBusy && (
        <div>
          <Button kind="quiet" onClick={() => fork(end.turn)}>
            <Icon name="repo-forked" /> Fork
          </Button>
        </div>
      )}
    </>
  );
}
