// The sessions of each project and of the main chat, with search.
import { useState, type ReactNode } from "react";
import { MAIN, type ListParams } from "../../shared/server.ts";
import { Button, Disclosure, IconButton } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { Tabs } from "../controls/Tabs.tsx";
import { call } from "../state/host.ts";
import { save, useSaved } from "../state/saved.ts";
import { newSession } from "../state/sessions.ts";
import { attempt, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";
import { SessionRow } from "./SessionRow.tsx";

const PAGE = 30;

function List(filter: ListParams) {
  const [count, setCount] = useState(PAGE);
  const version = useStore((state) => state.sessionsVersion);
  const sessions = useRequest("tenon/session/list", filter, version).result;
  return (
    <div>
      {sessions?.slice(0, count).map((info) => (
        <SessionRow key={info.id} info={info} />
      ))}
      {sessions?.length === 0 && (
        <span className="dim detail">
          {filter.query ? "No session matches." : "There are none yet."}
        </span>
      )}
      {sessions && sessions.length > count && (
        <Button kind="link" onClick={() => setCount(count + PAGE)}>
          Show more
        </Button>
      )}
    </div>
  );
}

/** Whether it is folded is kept across launches. */
function Section({
  title,
  action,
  children,
}: {
  title: string;
  action: ReactNode;
  children: ReactNode;
}) {
  const isFolded = useSaved((saved) => saved[`folded.${title}`] === true);
  return (
    <section className="section" aria-label={title}>
      <Disclosure
        summary={<h2>{title}</h2>}
        startsOpen={!isFolded}
        onToggle={(isOpen) => save(`folded.${title}`, !isOpen)}
      >
        {children}
      </Disclosure>
      {action}
    </section>
  );
}

export function Sessions() {
  const [query, setQuery] = useState("");
  const [tab, setTab] = useState(0);
  const [version, setVersion] = useState(0);
  const folders = useStore((state) => state.folders);
  const registered = useRequest("tenon/projects", {}, version).result ?? [];
  const others = registered.filter((it) => !folders.some(({ path }) => path === it.path));
  const filter = { query, archived: tab === 1 };
  const changing = (work: Promise<unknown>) => attempt(work.then(() => setVersion(version + 1)));
  const register = (
    <IconButton
      icon="add"
      label="Register a project"
      onClick={() => changing(call("addProject", null))}
    />
  );
  const start = <IconButton icon="add" label="New main chat" onClick={() => newSession(MAIN)} />;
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
        <Section title="Projects" action={register}>
          {[...folders, ...others].map(({ name, path }) => (
            <div key={path}>
              <div className="line" title={path}>
                <strong className="clip grow">{name}</strong>
                {registered.some((it) => it.path === path) && (
                  <IconButton
                    icon="close"
                    className="on-hover"
                    label={`Take ${name} off the list`}
                    onClick={() =>
                      changing(call("tenon/projects/set", { path, registered: false }))
                    }
                  />
                )}
                <IconButton
                  icon="add"
                  label={`New session in ${name}`}
                  onClick={() => newSession(path)}
                />
              </div>
              <List root={path} {...filter} />
            </div>
          ))}
        </Section>
        <Section title="Chat" action={start}>
          <List root={MAIN} {...filter} />
        </Section>
      </div>
    </Frame>
  );
}
