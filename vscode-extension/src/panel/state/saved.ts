// The values that survive a reload: the open session, and each session's draft.

import { create } from "zustand";
import type { Image } from "../../shared/server.ts";
import { call } from "./host.ts";
import { attempt, currentSession, useSession } from "./store.ts";
import type { Session } from "./follow.ts";

export interface Draft {
  text: string;
  /** The skills that show as pills. */
  skills: string[];
  images: Pick<Image, "mediaType" | "data">[];
}

const EMPTY: Draft = { text: "", skills: [], images: [] };

export const useSaved = create<Record<string, unknown>>(() => ({}));

export function save(key: string, value: unknown): void {
  useSaved.setState({ [key]: value });
  attempt(call("save", { key, value }));
}

/** Sessions without a message are listed nowhere, so they share one draft. */
function keyOf(session: Session, part: keyof Draft): string {
  return `${session.entries.length > 0 ? session.info.id : "new"}.${part}`;
}

export function useDraft<P extends keyof Draft>(part: P): Draft[P] {
  const key = useSession((session) => keyOf(session, part));
  return useSaved((saved) => (saved[key] ?? EMPTY[part]) as Draft[P]);
}

/** Each part is saved alone, so that a keystroke does not write the images again. */
export function changeDraft<P extends keyof Draft>(
  part: P,
  change: (value: Draft[P]) => Draft[P],
  session = currentSession(),
): void {
  const key = keyOf(session, part);
  const value = change((useSaved.getState()[key] ?? EMPTY[part]) as Draft[P]);
  save(key, value.length > 0 ? value : null);
}

/** Puts a message back in front of whatever has been typed since. */
export function restoreDraft(draft: Partial<Draft>, session = currentSession()): void {
  const { text, skills, images } = { ...EMPTY, ...draft };
  changeDraft("text", (typed) => [text, typed].filter(Boolean).join("\n"), session);
  changeDraft("skills", (chosen) => [...new Set([...skills, ...chosen])], session);
  changeDraft("images", (added) => [...images, ...added], session);
}
