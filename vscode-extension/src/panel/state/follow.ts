// Applies the server's events to a snapshot, as docs/protocol.md lays down.

import type { Entry, Event, Live, Snapshot } from "../../shared/server.ts";

/** How much of a running tool's output stays on screen. */
const OUTPUT_TAIL = 16_384;

export interface Session extends Snapshot {
  retry?: Extract<Event, { type: "retry" }>;
}

const NO_REPLY = { text: "", thinking: "" };

export function follow(before: Session, event: Event): Session {
  if (event.session !== before.info.id || event.seq <= before.seq) return before;
  const session = { ...before, seq: event.seq, live: liveAfter(before.live, event) };
  switch (event.type) {
    case "session":
      return { ...session, info: event.info };
    case "overview":
      return { ...session, overview: event.overview };
    case "entry": {
      const kept = session.entries.findLastIndex((it) => it.id === event.entry.parent) + 1;
      const entries = [...session.entries.slice(0, kept), event.entry];
      return { ...session, entries, retry: undefined };
    }
    case "retry":
      return { ...session, retry: event };
    case "text":
    case "thinking":
      return { ...session, retry: undefined };
    default:
      return session;
  }
}

function liveAfter(live: Live, event: Event): Live {
  switch (event.type) {
    case "text":
    case "thinking":
      return { ...live, [event.type]: live[event.type] + event.text };
    case "retry":
      return { ...live, ...NO_REPLY };
    case "activity":
      return { ...live, activity: event.text };
    case "toolStarted": {
      const { callId, title } = event;
      const isKnown = live.tools.some((it) => it.callId === callId);
      const retitled = live.tools.map((it) => (it.callId === callId ? { ...it, title } : it));
      return {
        ...live,
        tools: isKnown ? retitled : [...live.tools, { callId, title, output: "" }],
      };
    }
    case "toolOutput": {
      const tools = live.tools.map((tool) =>
        tool.callId === event.callId
          ? { ...tool, output: (tool.output + event.text).slice(-OUTPUT_TAIL) }
          : tool,
      );
      return { ...live, tools };
    }
    case "approvalRequested":
      return { ...live, approvals: [...live.approvals, event.approval] };
    case "approvalResolved":
      return { ...live, approvals: live.approvals.filter((it) => it.id !== event.id) };
    case "entry":
      return liveAfterEntry(live, event.entry);
    default:
      return live;
  }
}

function liveAfterEntry(live: Live, entry: Entry): Live {
  switch (entry.type) {
    case "assistant":
      return { ...live, ...NO_REPLY };
    case "toolResult":
      return { ...live, tools: live.tools.filter((it) => it.callId !== entry.callId) };
    case "turnEnd":
      return { ...live, ...NO_REPLY, activity: null, tools: [] };
    default:
      return live;
  }
}
