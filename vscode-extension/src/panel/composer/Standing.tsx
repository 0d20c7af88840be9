// The rows above the input: the to-do list, the goal, plan mode, the queue and Resume.

import type { Goal, Todo, TodoStatus } from "../../shared/server.ts";
import { Button, Disclosure, Icon, IconButton, useNow } from "../controls/basics.tsx";
import { Row } from "../controls/Row.tsx";
import { duration, plural } from "../format.ts";
import { call } from "../state/host.ts";
import { restoreDraft } from "../state/saved.ts";
import { command, newSession, thisSession } from "../state/sessions.ts";
import { attempt, useSession } from "../state/store.ts";

const MARKS: Record<TodoStatus, string> = {
  pending: "circle-large-outline",
  doing: "arrow-circle-right",
  done: "pass-filled",
};

function Todos({ todos }: { todos: Todo[] }) {
  const next =
    todos.find((it) => it.status === "doing") ?? todos.find((it) => it.status === "pending");
  if (!next) return null;
  const summary = (
    <>
      <Icon name="checklist" />
      <span>{`${todos.filter((it) => it.status === "done").length}/${todos.length}`}</span>
      <span className="clip">{next.text}</span>
    </>
  );
  return (
    <Disclosure className="todos" summary={summary}>
      {todos.map(({ text, status }, at) => (
        <div key={at} className={`line top ${status}`}>
          <Icon name={MARKS[status]} />
          <span className="unseen">{status}</span> {text}
        </div>
      ))}
    </Disclosure>
  );
}

function GoalRow({ goal }: { goal: Goal }) {
  const now = useNow(1000);
  return (
    <div role="group" aria-label="Goal">
      <div className="line">
        <Icon name={goal.paused ? "debug-pause" : "target"} />
        <span className="clip grow" title={goal.objective}>
          {goal.objective}
        </span>
        <Button kind="link" onClick={() => command(goal.paused ? "/goal resume" : "/goal")}>
          {goal.paused ? "Resume" : "Status"}
        </Button>
        <Button kind="link" onClick={() => command("/goal cancel")}>
          Cancel
        </Button>
      </div>
      <div className="dim indented">
        {[duration(now - goal.started), plural(goal.turns, "turn"), goal.reason]
          .filter(Boolean)
          .join(" · ")}
      </div>
    </div>
  );
}

export function Standing() {
  const { todos, goal, planning, queue, schedules, created } = useSession(
    (session) => session.overview,
  );
  const status = useSession((session) => session.info.status);
  const withdraw = (id: number) =>
    attempt(
      call("tenon/session/withdraw", { ...thisSession(), id }).then((it) => restoreDraft(it)),
    );
  return (
    <div className="standing">
      <Todos todos={todos} />
      {goal && <GoalRow goal={goal} />}
      {planning && (
        <div className="line">
          <Icon name="book" />
          <span className="grow">Planning, read-only</span>
          <Button kind="link" onClick={() => command("/plan exit")}>
            Exit plan mode
          </Button>
        </div>
      )}
      {created.length > 0 && (
        <Disclosure className="card" summary="Created projects" startsOpen>
          {created.map(({ path, name, about }) => (
            <Row key={path} name={name} detail={about}>
              <Button
                kind="link"
                aria-label={`Start a session in ${name}`}
                onClick={() => newSession(path)}
              >
                Start session
              </Button>
            </Row>
          ))}
        </Disclosure>
      )}
      {schedules.map(({ id, prompt, when }) => (
        <div key={id} className="line" title={when}>
          <Icon name="calendar" />
          <span className="clip label">{prompt}</span>
          <span className="clip dim grow">{when}</span>
          <IconButton
            icon="close"
            label={`Cancel ${prompt}`}
            onClick={() => command(`/schedule cancel ${id}`)}
          />
        </div>
      ))}
      {queue
        .filter((it) => it.report)
        .map(({ id, text }) => (
          <div key={id} className="line" title={text.split("\n")[0]}>
            <Icon name="mail" />
            <span className="grow">Session report queued</span>
            <Button
              kind="link"
              onClick={() => attempt(call("tenon/session/withdraw", { ...thisSession(), id }))}
            >
              Cancel
            </Button>
          </div>
        ))}
      {queue
        .filter((it) => !it.report)
        .map(({ id, text, followUp }) => (
          <div key={id} className="line">
            <Icon name={followUp ? "list-ordered" : "debug-step-into"} />
            <span className="dim">{followUp ? "Queued" : "Next step"}</span>
            <span className="clip grow">{text}</span>
            <IconButton icon="close" label={`Withdraw ${text}`} onClick={() => withdraw(id)} />
          </div>
        ))}
      {(status === "interrupted" || (status === "idle" && queue.length > 0)) && (
        <div className="line">
          <Icon name="debug-disconnect" />
          <span className="grow">
            {status === "idle" ? "The queue is paused." : "The last turn was cut off."}
          </span>
          <Button
            kind="primary"
            onClick={() => attempt(call("tenon/session/resume", thisSession()))}
          >
            Resume
          </Button>
        </div>
      )}
    </div>
  );
}
