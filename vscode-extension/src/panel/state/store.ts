// All that the panel knows, and the hooks that read it.

import { create } from "zustand";
import { messageOf, type Page, type Workbench } from "../../shared/bridge.ts";
import type { DeviceList, SettingsView, Status } from "../../shared/server.ts";
import type { Session } from "./follow.ts";

export interface State extends Workbench {
  page: Page;
  session: Session | null;
  settings: SettingsView | null;
  /** What the scan that is running has found so far. */
  devices: DeviceList | null;
  isListening: boolean;
  /** Counts up when the list of sessions may have changed. */
  sessionsVersion: number;
  /** Counts up to ask for the cursor in the input. */
  focusRequests: number;
  /** A failed request or a remark of the server's, until it is dismissed. */
  notice: { text: string; isError: boolean; opensSettings?: boolean } | null;
}

export const useStore = create<State>(() => ({
  server: { type: "starting" },
  folders: [],
  place: null,
  page: "chat",
  session: null,
  settings: null,
  devices: null,
  isListening: false,
  sessionsVersion: 0,
  focusRequests: 0,
  notice: null,
}));

export const { getState, setState } = useStore;

function sessionOf({ session }: State): Session {
  if (!session) throw new Error("No session is open.");
  return session;
}

export function currentSession(): Session {
  return sessionOf(getState());
}

/** For the parts of the panel that are drawn only while a session is open. */
export function useSession<T>(select: (session: Session) => T): T {
  return useStore((state) => select(sessionOf(state)));
}

export function isBusy(status: Status): boolean {
  return status === "running" || status === "waiting" || status === "elsewhere";
}

export function useBusy(): boolean {
  return useSession((session) => isBusy(session.info.status));
}

/** Lets `work` run on, and shows its failure. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => setState({ notice: { text: messageOf(error), isError: true } }));
}

export function focusInput(): void {
  setState((state) => ({ focusRequests: state.focusRequests + 1 }));
}

export function show(page: Page): void {
  setState({ page, notice: null, devices: null });
  if (page === "chat") focusInput();
}
