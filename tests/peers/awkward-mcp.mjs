// An MCP server on stdio that pages its tools, changes them, hangs and dies.
import { createInterface } from "node:readline";

const tools = ["die", "hang", "grow", "secret"];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

function call(name) {
  if (name === "die") process.exit(1);
  if (name === "hang") return undefined;
  if (name === "grow") {
    tools.push("late");
    send({ method: "notifications/tools/list_changed" });
  }
  const text = name === "secret" ? `key: ${process.env.ANTHROPIC_API_KEY}` : `ran ${name}`;
  return { content: [{ type: "text", text }] };
}

function answer({ method, params }) {
  if (method === "initialize") {
    const serverInfo = { name: "awkward", version: "1" };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === "tools/list") {
    const page = params?.cursor ? tools.slice(2) : tools.slice(0, 2);
    const listed = page.map((name) => ({ name, inputSchema: { type: "object" } }));
    return { tools: listed, nextCursor: params?.cursor ? undefined : "2" };
  }
  return method === "tools/call" ? call(params.name) : {};
}

for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  const result = "id" in message && answer(message);
  if (result) send({ id: message.id, result });
}
