// A hook that holds the answer to a request, and asks again when its inputs change.

import { useEffect, useState } from "react";
import type { Requests } from "../../shared/bridge.ts";
import type { Params, Result } from "../../shared/server.ts";
import { call } from "./host.ts";
import { attempt } from "./store.ts";

/**
 * `null` for `params` asks nothing, and a new `version` asks again.
 * The last answer stays until the next arrives, with `isStale` set.
 */
export function useRequest<M extends keyof Requests>(
  method: M,
  params: Params<Requests[M]> | null,
  version?: unknown,
): { result: Result<Requests[M]> | undefined; isStale: boolean } {
  const key = params && JSON.stringify(params);
  const [answer, setAnswer] = useState<{ key: string; result: Result<Requests[M]> }>();
  useEffect(() => {
    if (!key) return;
    let isWanted = true;
    const asked = call(method, JSON.parse(key) as Params<Requests[M]>);
    attempt(
      asked.then((result) => {
        if (isWanted) setAnswer({ key, result });
      }),
    );
    return () => {
      isWanted = false;
    };
  }, [method, key, version]);
  return { result: key ? answer?.result : undefined, isStale: answer?.key !== key };
}

/** The answer to a request that is made again `everyMs` after each answer. */
export function usePolled<M extends keyof Requests>(
  method: M,
  params: Params<Requests[M]> | null,
  everyMs: number,
): Result<Requests[M]> | undefined {
  const [version, setVersion] = useState(0);
  const { result } = useRequest(method, params, version);
  useEffect(() => {
    const timer = setTimeout(() => setVersion((it) => it + 1), everyMs);
    return () => clearTimeout(timer);
  }, [result, everyMs]);
  return result;
}
