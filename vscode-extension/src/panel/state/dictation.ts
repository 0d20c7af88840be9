// Puts what is heard at the end of the draft. Nothing is sent until the user sends it.
import type { Dictation } from "../../shared/server.ts";
import { call } from "./host.ts";
import { changeDraft } from "./saved.ts";
import { attempt, getState, setState } from "./store.ts";

/** The words in the draft that may still change, and how much of the settled text it has had. */
let shown: { tentative: string; settled: number } | undefined;

export function startDictation(): void {
  shown = { tentative: "", settled: 0 };
  setState({ isListening: true, notice: null });
  const started = call("dictate", { path: getState().place?.path });
  started.catch(() => setState({ isListening: false }));
  attempt(started);
}

export function stopDictation(): void {
  attempt(call("tenon/voice/stop", {}));
}

/** What is still to come belongs to a message that has been sent. */
export function dropDictation(): void {
  if (shown) stopDictation();
  shown = undefined;
}

export function hear({ settled, tentative, notice, problem, ended }: Dictation): void {
  if (shown) {
    const { tentative: old, settled: had } = shown;
    const fresh = [settled.slice(had).trim(), tentative].filter(Boolean).join(" ");
    changeDraft("text", (text) => {
      // The user may have typed on, so the words are looked for.
      const at = old ? text.lastIndexOf(old) : -1;
      if (at >= 0) return text.slice(0, at) + fresh + text.slice(at + old.length);
      return text + (fresh && /\S$/.test(text) ? " " : "") + fresh;
    });
    shown = ended ? undefined : { tentative, settled: settled.length };
  }
  if (ended) setState({ isListening: false });
  if (problem) {
    const opensSettings = ["runtime", "model", "off"].includes(problem.kind);
    setState({ notice: { text: problem.text, isError: true, opensSettings } });
  } else if (notice) {
    setState({ notice: { text: notice, isError: false } });
  }
}
