// The panel's end of the bridge: typed calls to the extension host, and its pushes.

import type { Call, Push, Reply, Requests } from "../../shared/bridge.ts";
import type { Params, Result } from "../../shared/server.ts";

const vscode = acquireVsCodeApi();
const waiting = new Map<number, (reply: Reply) => void>();
// A reloaded panel must not take the replies to its earlier self's calls.
let lastId = Date.now();

export function call<M extends keyof Requests>(
  method: M,
  params: Params<Requests[M]>,
): Promise<Result<Requests[M]>> {
  const id = ++lastId;
  vscode.postMessage({ id, method, params } satisfies Call);
  return new Promise((resolve, reject) => {
    waiting.set(id, (reply) => {
      if ("error" in reply) reject(new Error(reply.error));
      else resolve(reply.result as Result<Requests[M]>);
    });
  });
}

export function listen(onPush: (push: Push) => void): void {
  window.addEventListener("message", ({ data, origin }: MessageEvent<Push | Reply>) => {
    if (origin !== window.origin) return;
    if (data.type === "reply") {
      waiting.get(data.id)?.(data);
      waiting.delete(data.id);
    } else {
      onPush(data);
    }
  });
}
