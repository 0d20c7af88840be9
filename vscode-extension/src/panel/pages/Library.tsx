// Skills, sub-agents, MCP servers and plugins, with their state and ways to change them.
import { useState, type ReactNode } from "react";
import type { ItemKind, LibraryChange, LibraryView, PluginAction } from "../../shared/server.ts";
import { Button, IconButton } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { OneLine } from "../controls/OneLine.tsx";
import { Row } from "../controls/Row.tsx";
import { Tabs } from "../controls/Tabs.tsx";
import { call } from "../state/host.ts";
import { command, openFile, thisSession } from "../state/sessions.ts";
import { attempt, show, useSession } from "../state/store.ts";
import { usePolled } from "../state/useRequest.ts";

const TABS = ["Skills", "Agents", "MCP", "Plugins"];
/** Files change and servers start while the page is open. */
const REFRESH_MS = 1000;

interface Props {
  view: LibraryView;
}

function change(change: LibraryChange): void {
  const changed = call("tenon/session/changeLibrary", { ...thisSession(), change });
  attempt(changed.then((path) => path && openFile({ path })));
}

function Edit({ name, path, removal }: { name: string; path: string; removal: LibraryChange }) {
  const remove = async () => {
    if (await call("confirm", { question: `Delete ${name}?`, yes: "Delete" })) change(removal);
  };
  return (
    <>
      <IconButton icon="edit" label={`Edit ${name}`} onClick={() => openFile({ path })} />
      <IconButton icon="trash" label={`Delete ${name}`} onClick={() => attempt(remove())} />
    </>
  );
}

function Items({ view, kinds }: Props & { kinds: [ItemKind, ...ItemKind[]] }) {
  const [kind] = kinds;
  const create = (global: boolean) => (name: string) =>
    change({ type: "create", kind, name, global });
  return (
    <>
      <OneLine
        label={`A new ${kind}'s name`}
        actions={{ "Create here": create(false), "For all projects": create(true) }}
      />
      {view.items
        .filter((it) => kinds.includes(it.kind))
        .map(({ name, tier, path, problem, description }) => (
          <Row
            key={path ?? name}
            name={name}
            hint={tier}
            detail={problem ?? description}
            isBroken={problem !== null}
          >
            {path && tier !== "plugin" && (
              <Edit name={name} path={path} removal={{ type: "delete", path }} />
            )}
          </Row>
        ))}
    </>
  );
}

function Servers({ view }: Props) {
  const add = (global: boolean) => (line: string) => change({ type: "addServer", line, global });
  const run = (action: string, name: string) => {
    command(`/mcp ${action} ${name}`);
    show("chat");
  };
  return (
    <>
      <OneLine
        label="A name, then a command or a URL"
        actions={{ "Add here": add(false), "For all projects": add(true) }}
      />
      {view.problems.map((it) => (
        <p key={it} className="error prose">
          {it}
        </p>
      ))}
      {view.servers.map(({ name, status, ready, remote, file }) => (
        <Row key={name} name={name} detail={status} isBroken={!ready && status !== "starting"}>
          {remote && (
            <IconButton
              icon="key"
              label={`Sign in to ${name}`}
              onClick={() => run("login", name)}
            />
          )}
          <IconButton
            icon="debug-restart"
            label={`Restart ${name}`}
            onClick={() => run("restart", name)}
          />
          {file && <Edit name={name} path={file} removal={{ type: "deleteServer", name }} />}
        </Row>
      ))}
    </>
  );
}

function Plugins({ view }: Props) {
  const act = (action: PluginAction, name: string) => change({ type: "plugin", action, name });
  const button = (action: PluginAction, label: string, name: string) => (
    <Button kind="link" aria-label={`${label} ${name}`} onClick={() => act(action, name)}>
      {label}
    </Button>
  );
  return (
    <>
      <OneLine
        label="A marketplace's folder or git URL"
        actions={{ Add: (name) => act("add", name) }}
      />
      {view.marketplaces.map((name) => (
        <Row key={name} name={name} hint="marketplace">
          {button("forget", "Remove", name)}
        </Row>
      ))}
      {view.plugins.map(({ name, description, installed, enabled }) => (
        <Row key={name} name={name} detail={description}>
          {!installed && button("install", "Install", name)}
          {installed && (
            <>
              {enabled ? button("disable", "Disable", name) : button("enable", "Enable", name)}
              <IconButton
                icon="sync"
                label={`Update ${name}`}
                onClick={() => act("update", name)}
              />
              <IconButton
                icon="trash"
                label={`Remove ${name}`}
                onClick={() => act("remove", name)}
              />
            </>
          )}
        </Row>
      ))}
    </>
  );
}

export function Library() {
  const session = useSession((it) => it.info.id);
  const [tab, setTab] = useState(0);
  const view = usePolled("tenon/session/library", { session }, REFRESH_MS);
  const pages: ReactNode[] = view
    ? [
        <Items key="skills" view={view} kinds={["skill", "prompt"]} />,
        <Items key="agents" view={view} kinds={["agent"]} />,
        <Servers key="servers" view={view} />,
        <Plugins key="plugins" view={view} />,
      ]
    : [];
  return (
    <Frame title="Plugins">
      <div className="inset">
        <Tabs label="Plugins" tabs={TABS} selected={tab} onSelect={setTab} />
      </div>
      <div className="scroll stack">{pages[tab]}</div>
    </Frame>
  );
}
