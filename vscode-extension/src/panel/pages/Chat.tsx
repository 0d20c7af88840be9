// The main page: a conversation, or a welcome, above the input.

import { MAIN } from "../../shared/server.ts";
import { ApprovalCard } from "../composer/ApprovalCard.tsx";
import { Footer } from "../composer/Choices.tsx";
import { Composer } from "../composer/Composer.tsx";
import { Standing } from "../composer/Standing.tsx";
import { Button, Icon } from "../controls/basics.tsx";
import { Notice } from "../controls/Notice.tsx";
import { call } from "../state/host.ts";
import { newSession } from "../state/sessions.ts";
import { attempt, useSession, useStore } from "../state/store.ts";
import { useRequest } from "../state/useRequest.ts";
import { Transcript } from "../transcript/Transcript.tsx";
import { SessionRow } from "./SessionRow.tsx";

function Welcome() {
  const hasModel = useSession(
    (session) => (session.overview.model ?? session.info.engine) !== null,
  );
  const { root, main } = useSession((session) => session.info);
  const folders = useStore((state) => state.folders);
  const error = useStore((state) => state.settings?.error);
  const recent =
    useRequest(
      "tenon/session/list",
      main ? { root: MAIN } : {},
      useStore((state) => state.sessionsVersion),
    ).result ?? [];
  return (
    <div className="scroll stack grow">
      <div className="welcome">
        <Icon name="comment-discussion" className="large" />
        <h1>
          {error
            ? "The settings have a mistake"
            : hasModel
              ? main
                ? "Main chat"
                : "What should change?"
              : "Connect a model"}
        </h1>
        <p className="dim prose">
          {error ??
            (hasModel
              ? main
                ? "Create projects, recall past sessions, or direct work in several projects at once."
                : "After every edit, the agent learns what it broke, anywhere in the project."
              : "Use a key or a subscription that you have, or a model on your own machine.")}
        </p>
        {error && (
          <Button kind="primary" onClick={() => attempt(call("editSettings", null))}>
            Open settings.json
          </Button>
        )}
        {!error && !hasModel && (
          <>
            <Button kind="primary" onClick={() => attempt(call("connect", {}))}>
              Connect a provider
            </Button>
            <Button onClick={() => attempt(call("addEndpoint", null))}>Add an endpoint</Button>
          </>
        )}
        {folders.length > 1 && !main && (
          <select
            aria-label="Folder"
            value={root}
            onChange={(event) => newSession(event.target.value)}
          >
            {folders.map(({ name, path }) => (
              <option key={path} value={path}>
                {name}
              </option>
            ))}
          </select>
        )}
      </div>
      {recent.length > 0 && (
        <nav aria-label="Recent sessions">
          <h2>Recent</h2>
          {recent.slice(0, 3).map((info) => (
            <SessionRow key={info.id} info={info} />
          ))}
        </nav>
      )}
    </div>
  );
}

export function Chat() {
  const isEmpty = useSession((session) => session.entries.length === 0);
  const title = useSession((session) => session.info.title);
  const approvals = useSession((session) => session.live.approvals);
  return (
    <section className="page" aria-label="Chat">
      {title && <h1 className="clip title">{title}</h1>}
      {isEmpty ? <Welcome /> : <Transcript />}
      <div className="dock stack">
        <Notice />
        {approvals[0] && (
          <ApprovalCard key={approvals[0].id} approval={approvals[0]} waiting={approvals.length} />
        )}
        <Standing />
        <Composer />
        <Footer />
      </div>
    </section>
  );
}
