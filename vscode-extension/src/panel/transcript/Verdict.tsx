// What a change did to the project: a chip for a header, and the errors to jump to.

import type { Problem, Verdict } from "../../shared/server.ts";
import { Icon } from "../controls/basics.tsx";
import { plural, relative } from "../format.ts";
import { openFile } from "../state/sessions.ts";
import { useSession } from "../state/store.ts";

export function VerdictChip({ verdict }: { verdict: Verdict }) {
  if (verdict.status !== "checked") {
    return (
      <span className="verdict warning">
        {verdict.status === "notChecked" ? "not checked" : "still checking"}
      </span>
    );
  }
  const older = verdict.olderHere.length;
  return (
    <>
      {verdict.new > 0 ? (
        <span className="verdict error">{plural(verdict.new, "error")}</span>
      ) : (
        <span className="verdict success">
          {verdict.fixed > 0 ? `${verdict.fixed} fixed` : "clean"}
        </span>
      )}
      {older > 0 && <span className="verdict warning">{older} older</span>}
    </>
  );
}

function Row({ problem, isOlder }: { problem: Problem; isOlder: boolean }) {
  const root = useSession((session) => session.info.root);
  const { path, line, column, severity, code, message } = problem;
  return (
    <button type="button" className="problem" onClick={() => openFile({ path, line, column })}>
      <Icon name={isOlder ? "warning" : "error"} className={isOlder ? "warning" : "error"} />
      <span className="prose">
        <span className="place">{`${relative(path, root)} L${line}:${column}`}</span>{" "}
        <span className="dim">{`${isOlder ? "older " : ""}${severity} ${code}`}</span> {message}
      </span>
    </button>
  );
}

export function Problems({ verdict }: { verdict: Verdict }) {
  const [summary, ...rest] = verdict.text.split("\n");
  const notes = rest.filter((it) => !/^\s|^And \d| L\d+:\d+ /.test(it));
  return (
    <div className="problems">
      <div className="dim prose">{[summary, ...notes].join("\n")}</div>
      {verdict.errors.map((it, at) => (
        <Row key={at} problem={it} isOlder={false} />
      ))}
      {verdict.olderHere.map((it, at) => (
        <Row key={at} problem={it} isOlder />
      ))}
    </div>
  );
}
