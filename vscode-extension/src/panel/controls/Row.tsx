// One thing in a list: its name, its buttons, and a line about it.
import type { ReactNode } from "react";

export function Row(props: {
  name: string;
  hint?: string;
  detail?: string | null;
  isBroken?: boolean;
  children?: ReactNode;
}) {
  return (
    <div role="group" aria-label={props.name}>
      <div className="line">
        <span className="clip label">{props.name}</span>
        <span className="clip dim detail grow">{props.hint}</span>
        {props.children}
      </div>
      {props.detail && (
        <div className={`detail prose ${props.isBroken ? "error" : "dim"}`}>{props.detail}</div>
      )}
    </div>
  );
}
