// The conversation. Only its end is drawn at first, and more as the user scrolls back.

import { memo, useCallback, useState } from "react";
import type { Block, Entry } from "../../shared/server.ts";
import { Button, Disclosure, Icon } from "../controls/basics.tsx";
import { openSession } from "../state/sessions.ts";
import { currentSession, useSession, useStore } from "../state/store.ts";
import { Diff } from "./Diff.tsx";
import { Markdown } from "./Markdown.tsx";
import { Running, Tool } from "./Tool.tsx";
import { TurnEnd } from "./TurnEnd.tsx";
import { UserMessage } from "./UserMessage.tsx";
import { Problems } from "./Verdict.tsx";

/** How much is drawn at a time: so many entries, or fewer if they have this much text. */
const PAGE = { entries: 40, characters: 30_000 };

function pageStart(entries: Entry[], end: number): number {
  let characters = 0;
  const last = entries.findLastIndex((entry, at) => {
    if (at >= end) return false;
    const isFull = end - at > PAGE.entries || characters > PAGE.characters;
    if (entry.type === "assistant") characters += JSON.stringify(entry.blocks).length;
    return isFull;
  });
  return last + 1;
}

function Thinking({ text, isLive }: { text: string; isLive: boolean }) {
  const isShown = useStore((state) => state.settings?.chat.showThinking);
  if (!isShown || !text) return null;
  const summary = (
    <>
      <Icon name="lightbulb" /> Thinking
    </>
  );
  return (
    <Disclosure className="tool thinking" summary={summary} startsOpen={isLive}>
      <Markdown text={text} />
    </Disclosure>
  );
}

function argumentsOf(callId: string): string | undefined {
  const blocks = currentSession().entries.flatMap((it) =>
    it.type === "assistant" ? it.blocks : [],
  );
  return blocks.filter((it) => it.type === "toolCall").findLast((it) => it.id === callId)
    ?.arguments;
}

const Item = memo(function Item(props: { entry: Entry; isLast: boolean; echo: string }) {
  const { entry, isLast, echo } = props;
  switch (entry.type) {
    case "user":
      return <UserMessage id={entry.id} message={entry} />;
    case "command":
      return (
        <div className="user">
          <code className="bubble prose">
            {echo && entry.text.endsWith(` ${echo}`)
              ? entry.text.slice(0, -echo.length)
              : entry.text}
          </code>
        </div>
      );
    case "toolResult":
      return <Tool result={entry} findArguments={() => argumentsOf(entry.callId)} />;
    case "note":
      return entry.verdict && <Problems verdict={entry.verdict} />;
    case "report":
      return (
        <div className="report">
          <Markdown text={entry.text} />
          {entry.diffs.map((diff) => (
            <Diff key={diff.path} diff={diff} />
          ))}
        </div>
      );
    case "compaction":
      return (
        <Disclosure className="divider" summary="Compacted">
          <Markdown text={entry.summary.replace(/^<tenon>[^]*?<\/tenon>/, "")} />
        </Disclosure>
      );
    case "fork":
      return (
        <div className="divider">
          <button type="button" className="summary" onClick={() => openSession(entry.session)}>
            <span className="clip">Forked from {entry.title}</span>
          </button>
        </div>
      );
    case "turnEnd":
      return <TurnEnd end={entry} isLast={isLast} />;
    default:
      return null;
  }
});

/** A command such as `/plan` passes its words on as a message, and they are shown only there. */
function echoOf(entry: Entry, afterItsEnd: Entry | undefined): string {
  return entry.type === "command" && afterItsEnd?.type === "user" ? afterItsEnd.text : "";
}

/** Without `blocks`, the reply that is being written. It keeps its elements when it is finished. */
const Reply = memo(function Reply({ blocks }: { blocks?: Block[] }) {
  const joined = (kind: "text" | "thinking") =>
    blocks?.flatMap((it) => (it.type === kind ? [it.text] : [])).join("\n\n");
  const thinking = useSession(({ live }) => joined("thinking") ?? live.thinking);
  const text = useSession(({ live }) => joined("text") ?? live.text);
  return (
    <>
      <Thinking text={thinking} isLive={!blocks && !text} />
      {text && <Markdown text={text} />}
    </>
  );
});

function Live() {
  const live = useSession((session) => session.live);
  const retry = useSession((session) => session.retry);
  const status = useSession((session) => session.info.status);
  const isQuiet = status === "running" && !live.text && live.tools.length === 0;
  const doing = retry
    ? `Trying again (attempt ${retry.attempt}). ${retry.reason}`
    : (live.activity ??
      (status === "elsewhere" ? "Another window is running this session" : isQuiet && "Working"));
  return (
    <>
      {live.tools.map((tool) => (
        <Running
          key={tool.callId}
          tool={tool}
          isWaiting={live.approvals.some((it) => it.callId === tool.callId)}
        />
      ))}
      {doing && (
        <div role="status" className="line dim">
          <Icon name="loading" /> {doing}
        </div>
      )}
    </>
  );
}

export function Transcript() {
  const entries = useSession((session) => session.entries);
  const isRunning = useSession((session) => session.info.status === "running");
  const [wanted, setStart] = useState(() => pageStart(entries, entries.length));
  const start = Math.min(wanted, pageStart(entries, entries.length));
  const showEarlier = useCallback(
    () => setStart(pageStart(currentSession().entries, start)),
    [start],
  );
  const watch = useCallback(
    (element: HTMLElement | null) => {
      const observer = new IntersectionObserver(([it]) => it?.isIntersecting && showEarlier());
      if (element) observer.observe(element);
      return () => observer.disconnect();
    },
    [showEarlier],
  );
  return (
    <div
      className="transcript"
      tabIndex={0}
      role="log"
      aria-label="Conversation"
      aria-busy={isRunning}
    >
      <div className="stack">
        {start > 0 && (
          <Button kind="link" ref={watch} onClick={showEarlier}>
            Show earlier messages
          </Button>
        )}
        {[
          ...entries
            .slice(start)
            .map((entry, at, all) =>
              entry.type === "assistant" ? (
                <Reply key={`after ${String(entry.parent)}`} blocks={entry.blocks} />
              ) : (
                <Item
                  key={entry.id}
                  entry={entry}
                  isLast={at === all.length - 1}
                  echo={echoOf(entry, all[at + 2])}
                />
              ),
            ),
          <Reply key={`after ${String(entries.at(-1)?.id)}`} />,
        ]}
        <Live />
      </div>
    </div>
  );
}
