// Plans, goals, questions and the queue, through a hidden panel, a reload and a crash.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { inVsCode } from "./user.ts";

const query = `workspace=${encodeURIComponent(resolve("both.code-workspace"))}`;
await inVsCode(
  async (user) => {
    const { page, panel } = user;
    await user.toggleChat();
    await panel.getByLabel("Folder").selectOption("api");
    await panel.getByRole("option", { name: "api", selected: true }).waitFor({ state: "attached" });
    await user.input.pressSequentially("/p");
    await panel.getByRole("option", { name: /\/plan.*built-in/ }).waitFor();
    await user.shoot("commands");
    await user.input.press("Tab");
    await user.input.pressSequentially("add a health check");
    await user.input.press("Control+Enter");
    await user.sees("Which path?");
    await user.shoot("question");
    await user.click("/health");
    await user.button("Approve").waitFor();
    await user.shoot("plan");
    await user.click("Approve");
    await user.click(/0\/2/);

    await user.button("Run").waitFor();
    await user.send("Then write docs", "Alt+Enter");
    await user.button("Withdraw Then write docs").waitFor();
    await user.shoot("queue");
    await user.click("Withdraw Then write docs");
    await user.click("Run");
    await user.sees("listening");
    await user.shoot("output");
    await user.toggleChat();
    execFileSync("touch", ["api/go"]);
    await page.getByRole("button", { name: "Show", exact: true }).click();
    await user.button("Run").waitFor();

    await user.reload("Webviews");
    await user.button("Run").waitFor();
    const servers = execFileSync("pgrep", ["-g", String(user.pid), "-x", "tenon"], {
      encoding: "utf8",
    });
    process.kill(Number(servers), "SIGKILL");
    await user.button("Resume").waitFor();
    await user.shoot("resume");
    await user.click("Resume");
    await user.button("Run").waitFor();
    await user.reload("Window");
    await user.click("Resume");
    await user.sees("Back again.");
    assert.equal(await user.input.inputValue(), "Then write docs");

    await user.send("/goal Make it pass");
    await panel.getByRole("group", { name: "Goal" }).getByText("1 turn · one test fails").waitFor();
    await user.sees("Still at it");
    await user.shoot("goal");
    await user.click("Cancel");
    await user.sees("Goal cancelled");
    await user.click("Abort");
    await user.click("Edit this message");
    await panel.getByLabel("Edited message").fill("Never mind");
    await user.click("Send again");
    await user.sees("As you wish.");
    assert.equal(await panel.getByText("Still at it").count(), 0);
  },
  { query },
);
