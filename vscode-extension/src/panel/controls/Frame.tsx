// The frame of every page but the chat: a title, and the way back.

import type { ReactNode } from "react";
import { show } from "../state/store.ts";
import { IconButton } from "./basics.tsx";

export function Frame(props: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section
      className="page"
      aria-label={props.title}
      onKeyDown={(event) => {
        if (event.key === "Escape" && !event.defaultPrevented) show("chat");
      }}
    >
      <header className="line">
        <IconButton
          icon="arrow-left"
          label="Back to the chat"
          autoFocus
          onClick={() => show("chat")}
        />
        <h1 className="grow clip">{props.title}</h1>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}
