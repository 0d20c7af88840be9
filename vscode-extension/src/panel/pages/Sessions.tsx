// The list of sessions, with search, rename and archive.

import { useState } from "react";
import type { SessionInfo, SetParams, Status } from "../../shared/server.ts";
import { Button, Icon, IconButton, useNow } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { Tabs } from "../controls/Tabs.tsx";
import { age, splitPath } from "../format.ts";
import { call } from "../state/host.ts";
import { openSession } from "../state/sessions.ts";
import { attempt, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";

const PAGE = 100;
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
    hasFolders && splitPath(info.root).name,
    info.model,
  ];
  return (
    <div className="line session">
      <button type="button" className="line top grow" onClick={() => openSession(info.id)}>
        <Icon name={icon} className={info.status === "waiting" ? "warning" : ""} />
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

export function Sessions() {
  const [query, setQuery] = useState("");
  const [tab, setTab] = useState(0);
  const [count, setCount] = useState(PAGE);
  const version = useStore((state) => state.sessionsVersion);
  const sessions = useRequest("tenon/session/list", { query, archived: tab === 1 }, version).result;
  return (
    <Frame title="Sessions">
      <div className="stack inset">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search titles and messages"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <Tabs label="Sessions" tabs={["Active", "Archived"]} selected={tab} onSelect={setTab} />
      </div>
      <div className="scroll">
        {sessions?.slice(0, count).map((info) => (
          <SessionRow key={info.id} info={info} />
        ))}
        {sessions?.length === 0 && (
          <p className="dim">{query ? "No session matches." : "There are none yet."}</p>
        )}
        {sessions && sessions.length > count && (
          <Button kind="link" onClick={() => setCount(count + PAGE)}>
            Show more
          </Button>
        )}
      </div>
    </Frame>
  );
}
