// One session in a list, which can be opened, renamed and archived.
import { useState } from "react";
import type { SessionInfo, SetParams, Status } from "../../shared/server.ts";
import { Icon, IconButton, useNow } from "../controls/basics.tsx";
import { age, splitPath } from "../format.ts";
import { call } from "../state/host.ts";
import { openSession } from "../state/sessions.ts";
import { attempt, useStore } from "../state/store.ts";

const STATES: Record<Status, [icon: string, label: string]> = {
  idle: ["comment", ""],
  running: ["loading", "Running"],
  waiting: ["bell-dot", "Waiting for you"],
  elsewhere: ["loading", "Running elsewhere"],
  interrupted: ["debug-disconnect", "Interrupted"],
};

export function SessionRow({ info }: { info: SessionInfo }) {
  const [isRenaming, setRenaming] = useState(false);
  const hasFolders = useStore((state) => state.folders.length > 1);
  const now = useNow(60_000);
  const set = (change: Omit<SetParams, "session">) =>
    attempt(call("tenon/session/set", { session: info.id, ...change }));
  if (isRenaming) {
    return (
      <input
        aria-label="Title"
        autoFocus
        defaultValue={info.title}
        onFocus={(event) => event.target.select()}
        onBlur={() => setRenaming(false)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== "Escape") return;
          event.preventDefault();
          if (event.key === "Enter") set({ title: event.currentTarget.value });
          setRenaming(false);
        }}
      />
    );
  }
  const [icon, state] = STATES[info.status];
  const about = [
    state,
    age(info.updated, now),
    hasFolders && !info.main && splitPath(info.root).name,
    info.engine ?? info.model,
  ];
  return (
    <div className="line session">
      <button type="button" className="line top grow" onClick={() => openSession(info.id)}>
        <Icon
          name={info.engine && !state ? "hubot" : icon}
          className={info.status === "waiting" ? "warning" : ""}
        />
        <span className="grow">
          <span className="clip block">{info.title || "Untitled"}</span>
          <span className="clip block dim">{about.filter(Boolean).join(" · ")}</span>
        </span>
      </button>
      <IconButton
        icon="edit"
        label={`Rename ${info.title}`}
        className="on-hover"
        onClick={() => setRenaming(true)}
      />
      <IconButton
        icon={info.archived ? "inbox" : "archive"}
        label={`${info.archived ? "Restore" : "Archive"} ${info.title}`}
        className="on-hover"
        onClick={() => set({ archived: !info.archived })}
      />
    </div>
  );
}
