// The Plugins page, a skill's pill, a script's block, a CLI engine, and local devices.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { inVsCode } from "./user.ts";

await inVsCode(async (user) => {
  const { page, panel } = user;
  const tab = (name: string) => panel.getByRole("tab", { name }).click();
  async function enter(label: RegExp, text: string) {
    await panel.getByLabel(label).fill(text);
    await panel.getByLabel(label).press("Enter");
  }
  await user.toggleChat();
  await user.sees("The Shop");
  await user.command("Tenon: Show Plugins");
  await enter(/new skill/, "ship");
  await page.getByRole("tab", { name: /SKILL.md/ }).waitFor();
  await user.button("Delete ship").waitFor();
  await user.shoot("skills");
  await user.click("Delete ship");
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await user.button("Delete ship").waitFor({ state: "detached" });
  assert(!existsSync(".agents/skills/ship"));
  await tab("Agents");
  await user.sees("explore");
  await tab("MCP");
  await panel.getByLabel(/A name, then/).fill(`odd node '${String(process.env.MCP_SERVER)}'`);
  await user.click("For all projects");
  await user.sees("4 tools");
  await user.shoot("servers");
  await tab("Plugins");
  await enter(/marketplace/, "../shop");
  await user.click("Install kit");
  await user.button("Disable kit").waitFor();
  await user.shoot("plugins");
  await user.click("Back to the chat");

  await user.input.pressSequentially("/tid");
  await panel.getByRole("option", { name: /tidy.*skill/ }).click();
  await user.button("Remove /tidy").waitFor();
  await user.send("now");
  await user.click("Run a script");
  await user.sees(/✓ Find .*\(\d+ ms\)/);
  await user.shoot("script");

  await user.command("Tenon: New Session");
  await user.click("Engine: Tenon");
  await panel.getByRole("option", { name: /Cursor Agent/, disabled: true }).waitFor();
  await user.shoot("engines");
  await panel.getByRole("option", { name: /^odd/ }).click();
  await user.click("Mode: careful");
  await panel.getByRole("option", { name: "bold" }).click();
  await user.send("ask");
  await user.button("Forever").waitFor();
  await user.shoot("engine");
  await user.click("Forever");
  await user.send("which");
  await user.sees("In mode bold");
  assert.equal(await user.button(/^Engine/).count(), 0);

  const card = (name: string, checked?: boolean) => panel.getByRole("checkbox", { name, checked });
  await user.click("Local Devices");
  await card("Till").click();
  await card("Studio").click();
  await card("Till", false).waitFor();
  await user.click("Open Devices panel");
  await page.getByRole("treeitem", { name: /Studio/ }).waitFor();
  await user.click(/DevTools of <b>Lobby/);
  const inspector = page.waitForResponse(/10.9.2.2:19852.*inspector.*1234/);
  await user.answer("passcode", "1234");
  await inspector;
  await page.getByRole("tab", { name: /Simple Browser/ }).waitFor();
  await user.shoot("devices");
  await user.click("Ask Agent to integrate");
  await user.hasInput(/^\/bricks-ctor .*\n.*ggml-llm/);
});
