// A message of the user's, which can be edited and sent again.

import { useState } from "react";
import type { Attachment, UserMessage as Message } from "../../shared/server.ts";
import { Button, Disclosure, Icon, IconButton } from "../controls/basics.tsx";
import { openSession, send } from "../state/sessions.ts";
import { attempt, useBusy } from "../state/store.ts";
import { Output, Picture } from "./Tool.tsx";

export function UserMessage({ id, message }: { id: number; message: Message }) {
  const [edited, setEdited] = useState<string>();
  const isBusy = useBusy();
  const { reportOf } = message;
  if (reportOf) {
    const [title, ...rest] = message.text.replace(/<\/?tenon>\n?/g, "").split("\n");
    const summary = (
      <>
        <Icon name="mail" />
        <span className="clip">{title}</span>
      </>
    );
    return (
      <Disclosure className="tool" summary={summary}>
        <Output text={rest.join("\n")} />
        <Button kind="link" onClick={() => openSession(reportOf)}>
          Open that session
        </Button>
      </Disclosure>
    );
  }
  if (edited !== undefined) {
    const attachments = message.images.map(({ data }): Attachment => ({ type: "image", data }));
    const resend = () =>
      attempt(send({ text: edited, attachments, replace: id }).then(() => setEdited(undefined)));
    return (
      <div className="card stack">
        <textarea
          aria-label="Edited message"
          autoFocus
          value={edited}
          onChange={(event) => setEdited(event.target.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => {
            if (key === "Escape") setEdited(undefined);
            else if (key === "Enter" && (ctrlKey || metaKey)) resend();
          }}
        />
        <div className="buttons">
          <Button kind="primary" onClick={resend}>
            Send again
          </Button>
          <Button onClick={() => setEdited(undefined)}>Cancel</Button>
        </div>
      </div>
    );
  }
  return (
    <div className="user">
      {!isBusy && (
        <IconButton
          icon="edit"
          label="Edit this message"
          className="on-hover"
          onClick={() => setEdited(message.text)}
        />
      )}
      <div className="bubble">
        <span className="unseen">You said:</span>
        <div className="prose">{message.text}</div>
        {message.excerpts.map(({ label }) => (
          <div key={label} className="line dim">
            <Icon name="file" />
            <span className="clip">{label}</span>
          </div>
        ))}
        {message.images.map((image, at) => (
          <Picture key={at} image={image} />
        ))}
      </div>
    </div>
  );
}
