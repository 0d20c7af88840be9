// What was really exchanged with the model, with a tab for each agent.

import { useState } from "react";
import { Button, Disclosure } from "../controls/basics.tsx";
import { Frame } from "../controls/Frame.tsx";
import { Tabs } from "../controls/Tabs.tsx";
import { words } from "../format.ts";
import { call } from "../state/host.ts";
import { attempt, useSession } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";

function Message({ role, text }: { role: string; text: string }) {
  const summary = (
    <>
      <strong>{role}</strong>
      <span className="clip">{text.slice(0, 200)}</span>
    </>
  );
  return (
    <Disclosure className="tool" summary={summary}>
      <pre className="exact">{text}</pre>
    </Disclosure>
  );
}

export function Messages() {
  const session = useSession((it) => it.info.id);
  const agents =
    useRequest(
      "tenon/session/messages",
      { session },
      useSession((it) => it.entries),
    ).result ?? [];
  const [tab, setTab] = useState(0);
  const agent = agents[tab];
  const actions = (["markdown", "json"] as const).map((format) => (
    <Button
      key={format}
      kind="link"
      aria-label={`Export as ${format}`}
      onClick={() => attempt(call("export", { session, format }))}
    >
      {format === "json" ? "JSON" : "Markdown"}
    </Button>
  ));
  return (
    <Frame title="Messages" actions={actions}>
      <div className="inset">
        <Tabs label="Agents" tabs={agents.map((it) => it.agent)} selected={tab} onSelect={setTab} />
      </div>
      {agent && (
        <div className="scroll" key={tab}>
          <Message role="System" text={agent.system} />
          <Message role="Tools" text={JSON.stringify(agent.tools, null, 2)} />
          {agent.messages.map((it, at) => (
            <Message
              key={at}
              role={words(it.role)}
              text={it.call ? `${it.call}\n${it.text}` : it.text}
            />
          ))}
        </div>
      )}
    </Frame>
  );
}
