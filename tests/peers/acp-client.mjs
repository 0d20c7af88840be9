// Drives `tenon acp` with the official client library. `tests/acp.rs` scripts the model.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";

const [tenon, modules] = process.argv.slice(2);
const acp = await import(`${modules}/@agentclientprotocol/sdk/dist/v1/stable/acp.js`);
const child = spawn(tenon, ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const cwd = process.cwd();
const buffers = new Map([[`${cwd}/a.ts`, "// unsaved\nexport const a: number = 1;\n"]]);
const [updates, asked] = [[], []];
let onText = () => {};

const client = {
  sessionUpdate({ update }) {
    updates.push(update);
    onText(update.content?.text);
  },
  requestPermission({ options, toolCall }) {
    asked.push(JSON.stringify(toolCall));
    return {
      outcome: {
        outcome: "selected",
        optionId: options.find((it) => it.kind === "allow_once").optionId,
      },
    };
  },
  readTextFile: ({ path }) => ({ content: buffers.get(path) ?? readFileSync(path, "utf8") }),
  writeTextFile({ path, content }) {
    buffers.delete(path);
    writeFileSync(path, content);
    return {};
  },
};
const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
const app = acp
  .client({ name: "test" })
  .onNotification(acp.methods.client.session.update, (it) => client.sessionUpdate(it.params))
  .onRequest(acp.methods.client.session.requestPermission, (it) =>
    client.requestPermission(it.params),
  )
  .onRequest(acp.methods.client.fs.readTextFile, (it) => client.readTextFile(it.params))
  .onRequest(acp.methods.client.fs.writeTextFile, (it) => client.writeTextFile(it.params));
const { agent } = app.connect(stream);
const { initialize, session } = acp.methods.agent;
const told = () => JSON.stringify(updates.splice(0));

await agent.request(initialize, {
  protocolVersion: 1,
  clientCapabilities: { fs: { readTextFile: true, writeTextFile: true } },
});
const args = [`${import.meta.dirname}/awkward-mcp.mjs`];
const mcpServers = [{ name: "odd", command: "node", args, env: [] }];
const { sessionId } = await agent.request(session.new, { cwd, mcpServers });
const prompt = (text, ...more) =>
  agent.request(session.prompt, { sessionId, prompt: [{ type: "text", text }, ...more] });

// Another session in the same folder has its own servers, and takes none away.
const other = await agent.request(session.new, { cwd, mcpServers: [] });
await agent.request(session.prompt, { ...other, prompt: [{ type: "text", text: "/mcp" }] });
assert.match(told(), /available_commands.*available_commands.*No MCP server/);

const chosen = await agent.request(session.setConfigOption, {
  sessionId,
  configId: "model",
  value: "gpt/gpt",
});
assert.equal(chosen.configOptions.find((it) => it.id === "model").currentValue, "gpt/gpt");

assert.equal((await prompt("Change it")).stopReason, "end_turn");
assert.match(told(), /"kind":"edit".*"oldText":"\/\/ unsaved.*TS2322.*ran grow.*Do/);
assert.match(asked.join(), /echo hi.*mcp__odd__grow/);
assert.equal(readFileSync("a.ts", "utf8"), "// unsaved\nexport const a: number = 2;\n");

const streaming = new Promise((resolve) => (onText = (text) => text?.includes("ing") && resolve()));
const hanging = prompt("Go on", {
  type: "resource",
  resource: { uri: "untitled:notes", text: "````\nfenced\n````" },
});
await streaming;
told();
await agent.request(session.load, { sessionId, cwd, mcpServers });
assert.match(told(), /Change it.*user_message_chunk.*tool_call.*Done\..*Go on/);
await agent.notify(session.cancel, { sessionId });
assert.equal((await hanging).stopReason, "cancelled");

await agent.request(session.setMode, { sessionId, modeId: "plan" });
assert.match(told(), /"currentModeId":"plan"/);
await agent.request(session.resume, { sessionId, cwd });
await prompt("/plan exit");
assert.match(told(), /Plan mode is off/);

const { sessions } = await agent.request(session.list, { cwd });
assert.deepEqual(
  sessions.map((it) => it.title),
  ["Change it", "/mcp", "On an engine"],
);
const refused = agent.request(session.load, {
  sessionId: sessions[2].sessionId,
  cwd,
  mcpServers: [],
});
await assert.rejects(refused, /runs on odd/);
child.stdin.end();
