// A question that waits for the user, with exactly what it is about.

import { useState } from "react";
import type { AnswerParams, Approval, Subject } from "../../shared/server.ts";
import { Button, Icon } from "../controls/basics.tsx";
import { call } from "../state/host.ts";
import { thisSession } from "../state/sessions.ts";
import { attempt, focusInput } from "../state/store.ts";
import { Diff } from "../transcript/Diff.tsx";
import { Markdown } from "../transcript/Markdown.tsx";

type Answer = AnswerParams extends infer Each
  ? Each extends unknown
    ? Omit<Each, "session" | "approval">
    : never
  : never;

/** Spells out the characters that could hide or reorder what is approved. */
function Exact({ text }: { text: string }) {
  const spell = (it: string) => `\\u{${it.codePointAt(0)?.toString(16) ?? ""}}`;
  return <pre className="exact">{text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, spell)}</pre>;
}

function About({ subject }: { subject: Subject }) {
  switch (subject.type) {
    case "command":
      return <Exact text={subject.command} />;
    case "read":
      return <Exact text={subject.path} />;
    case "network":
      return <Exact text={subject.destination} />;
    case "tool":
      return <Exact text={`${subject.name} ${subject.arguments}`} />;
    case "trust":
      return subject.claims.map((claim) => <Exact key={claim} text={claim} />);
    case "edit":
    case "restore":
      return subject.diffs.map((diff) => <Diff key={diff.path} diff={diff} />);
    case "plan":
      return <Markdown text={subject.text} />;
    case "question":
      return null;
  }
}

export function ApprovalCard({ approval, waiting }: { approval: Approval; waiting: number }) {
  const { id, question, subject, warning, allow, always, reject } = approval;
  const [words, setWords] = useState("");
  function answer(decision: Answer): void {
    attempt(call("tenon/session/answer", { ...thisSession(), approval: id, ...decision }));
    focusInput();
  }
  const isQuestion = subject.type === "question";
  const hint = isQuestion
    ? "Or write your own answer"
    : subject.type === "plan"
      ? "Or say what to change"
      : "Or say what to do instead";
  return (
    <form
      className="card stack approval"
      role="alertdialog"
      aria-label={question}
      onSubmit={(event) => {
        event.preventDefault();
        if (words.trim())
          answer(
            isQuestion ? { decision: "reply", text: words } : { decision: "reject", reason: words },
          );
      }}
    >
      <div className="line top">
        <strong className="grow prose">{question}</strong>
        {waiting > 1 && <span className="dim">1 of {waiting}</span>}
      </div>
      {!isQuestion && (
        <div className="stack subject" tabIndex={0}>
          <About subject={subject} />
        </div>
      )}
      {warning && (
        <div className="line top">
          <Icon name="warning" className="warning" /> {warning}
        </div>
      )}
      <div className="buttons">
        {allow && (
          <Button kind="primary" onClick={() => answer({ decision: "allow" })}>
            {allow}
          </Button>
        )}
        {approval.choices.map((text) => (
          <Button key={text} onClick={() => answer({ decision: "reply", text })}>
            {text}
          </Button>
        ))}
        <Button
          kind={isQuestion ? "quiet" : "secondary"}
          onClick={() => answer({ decision: "reject", reason: words })}
        >
          {reject}
        </Button>
        {always && (
          <Button kind="link" onClick={() => answer({ decision: "always" })}>
            {always.replaceAll("`", "")}
          </Button>
        )}
      </div>
      {subject.type !== "trust" && subject.type !== "restore" && (
        <input
          aria-label={hint}
          placeholder={hint}
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
      )}
    </form>
  );
}
