// An ACP agent with plain modes and no way to resume. Its prompt says how it is to behave.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
const say = (text) =>
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const modes = ["bold", "careful"].map((id) => ({ id, name: id }));
let [mode, asking] = ["bold", undefined];

function prompt(id, text) {
  if (/(crash|hang)$/.test(text)) {
    spawn("sleep", [process.argv[2]], { detached: true });
    say("About to.");
    if (text.endsWith("hang")) return;
    console.error("Error: out of cheese");
    process.exit(1);
  } else if (/^ask$/m.test(text)) {
    const kinds = {
      Yes: "allow_once",
      "Yes, today": "allow_always",
      Forever: "allow_always",
      No: "reject_once",
    };
    const options = Object.entries(kinds).map(([name, kind]) => ({ optionId: name, name, kind }));
    const toolCall = {
      toolCallId: "t",
      title: "Deploy",
      kind: "execute",
      rawInput: { command: "make deploy" },
    };
    update({
      sessionUpdate: "plan",
      entries: [{ content: "Deploy it", priority: "high", status: "in_progress" }],
    });
    send({
      id: "p",
      method: "session/request_permission",
      params: { sessionId: "s", toolCall, options },
    });
    asking = id;
  } else {
    say(`In mode ${mode}, with key ${process.env.OPENAI_API_KEY}: ${text}`);
    send({ id, result: { stopReason: "end_turn" } });
  }
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  if (id === "p") {
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
    say(`You chose ${result.outcome.optionId}.`);
    send({ id: asking, result: { stopReason: "end_turn" } });
  } else if (method === "session/prompt") {
    prompt(id, params.prompt.map((it) => it.text).join("\n"));
  } else if (method === "session/new") {
    send({ id, result: { sessionId: "s", modes: { currentModeId: mode, availableModes: modes } } });
  } else if (id !== undefined) {
    mode = params.modeId ?? mode;
    send({ id, result: { protocolVersion: 1 } });
  }
}
