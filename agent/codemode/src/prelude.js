// Sets up a script's globals. `emit` is its one way out, and takes a message as JSON.
(emit, saved) => {
  const send = (message) => emit(JSON.stringify(message));
  const show = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  const values = new Map(Object.entries(JSON.parse(saved)));
  const waiting = new Map();
  let calls = 0;

  const call = (name, input = {}) =>
    new Promise((resolve, reject) => {
      waiting.set(++calls, { resolve, reject });
      send({ type: "call", id: calls, name, input });
    });
  const log = (...parts) => send({ type: "output", text: parts.map(show).join(" ") });

  Object.assign(globalThis, {
    tools: new Proxy({}, { get: (_, name) => (input) => call(String(name), input) }),
    searchTools: (query) => call("mcp_search", { query }),
    classify: (text, labels) => call("classify", { text, labels }),
    console: { log, error: log, warn: log, info: log },
    store: (key, value) => void values.set(key, value),
    load: (key) => values.get(key),
  });

  return {
    async run(code) {
      try {
        const result = await (async () => {}).constructor(code)();
        if (result !== undefined) log(result);
        send({ type: "end", values: Object.fromEntries(values) });
      } catch (error) {
        send({ type: "failed", why: `${error ?? "out of memory"}` });
      }
    },
    settle(id, isOk, text) {
      const { resolve, reject } = waiting.get(id);
      waiting.delete(id);
      if (isOk) resolve(text);
      else reject(new Error(text));
    },
  };
};
