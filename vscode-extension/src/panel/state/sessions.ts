// Opens sessions and keeps the open one current.

import type { Push } from "../../shared/bridge.ts";
import type { Event, SendParams, SetParams, Snapshot } from "../../shared/server.ts";
import { MAIN } from "../../shared/server.ts";
import { isInside } from "../format.ts";
import { hear } from "./dictation.ts";
import { follow } from "./follow.ts";
import { call, listen } from "./host.ts";
import { save, useSaved } from "./saved.ts";
import { attempt, currentSession, getState, setState, show } from "./store.ts";

/** The events that have come since a snapshot was asked for. Some may be later than it. */
let sinceRequest: Event[] | undefined;

export async function start(): Promise<void> {
  listen(receive);
  const { workbench, saved } = await call("ready", null);
  useSaved.setState(saved);
  receive({ type: "workbench", change: workbench });
}

export function openSession(session: string): void {
  attempt(switchTo(call("tenon/session/open", { session })));
}

export function newSession(root = likelyRoot()): void {
  attempt(switchTo(call("tenon/session/create", { root })));
}

export function fork(turn: number): void {
  attempt(switchTo(call("tenon/session/fork", { ...thisSession(), turn })));
}

export function openFile(place: { path: string; line?: number; column?: number }): void {
  attempt(call("openFile", { ...place, root: currentSession().info.root }));
}

export function thisSession(): { session: string } {
  return { session: currentSession().info.id };
}

export async function send(draft: Omit<SendParams, "session">): Promise<void> {
  setState({ notice: null });
  await call("tenon/session/send", { ...thisSession(), ...draft });
}

/** What a button does by a slash command. */
export function command(text: string): void {
  attempt(send({ text }));
}

export function choose(change: Omit<SetParams, "session">): void {
  attempt(call("tenon/session/set", { ...thisSession(), ...change }));
}

export async function loadSettings(): Promise<void> {
  setState({ settings: await call("tenon/settings", { root: currentSession().info.root }) });
}

function receive(push: Push): void {
  switch (push.type) {
    case "workbench": {
      setState(push.change);
      if (push.change.server) setState({ isListening: false });
      if (push.change.server?.type === "running") attempt(comeBack());
      break;
    }
    case "events":
      apply(push.events);
      break;
    case "settingsChanged":
      // A session that is on its way brings the settings, and must not lose to the one that is open.
      if (!sinceRequest) attempt(comeBack());
      break;
    case "devices":
      setState({ devices: push.list });
      break;
    case "dictation":
      hear(push.heard);
      break;
    case "show":
      show(push.page);
      break;
    case "open":
      save("session", push.session);
      if (canOpen()) openSession(push.session);
      break;
    case "newSession":
      save("session", null);
      if (canOpen()) newSession(push.root);
      break;
  }
}

function apply(events: Event[]): void {
  sinceRequest?.push(...events);
  setState(({ session }) => ({ session: session && events.reduce(follow, session) }));
  for (const event of events) {
    const isShown = event.session === getState().session?.info.id;
    if (event.type === "session") {
      setState((state) => ({ sessionsVersion: state.sessionsVersion + 1 }));
    } else if (event.type === "notice" && isShown) {
      setState({ notice: { text: event.text, isError: false } });
    } else if (event.type === "reset" && isShown && !sinceRequest) {
      attempt(comeBack());
    }
  }
}

function canOpen(): boolean {
  return getState().server.type === "running";
}

/** Loads the last session afresh, or starts one if that is gone. */
async function comeBack(): Promise<void> {
  if (!canOpen()) return;
  const session = useSaved.getState().session;
  const create = () => call("tenon/session/create", { root: likelyRoot() });
  const open = () => call("tenon/session/open", { session: String(session) }).catch(create);
  await load(session ? open() : create());
}

async function switchTo(request: Promise<Snapshot>): Promise<void> {
  if (await load(request)) show("chat");
}

/** Says whether the snapshot is shown: a later request wins over it. */
async function load(request: Promise<Snapshot>): Promise<boolean> {
  const events: Event[] = (sinceRequest = []);
  try {
    const snapshot = await request;
    if (sinceRequest !== events) return false;
    setState({ session: events.reduce(follow, snapshot) });
    save("session", snapshot.info.id);
    attempt(loadSettings());
    return true;
  } finally {
    if (sinceRequest === events) sinceRequest = undefined;
  }
}

/** The innermost folder around the file that the user is in. With no folder, the main chat. */
function likelyRoot(): string | undefined {
  const { folders, place } = getState();
  if (folders.length === 0) return MAIN;
  const around = folders.map((it) => it.path).filter((it) => place && isInside(place.path, it));
  return around.sort((a, b) => b.length - a.length)[0];
}
