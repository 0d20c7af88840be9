// From an untrusted workspace and no model to an answer; then settings, images and sessions.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { inVsCode } from "./user.ts";

await inVsCode(
  async (user) => {
    const { page, panel } = user;
    await page.getByRole("button", { name: /No, I don't trust/ }).click();
    await user.toggleChat();
    await user.click("Manage Workspace Trust");
    await page
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await user.sees("Connect a model");
    await page.getByRole("button", { name: /^Close Modal/ }).click();
    await user.shoot("first-run");

    await user.click("Add an endpoint");
    await user.answer("OpenAI-compatible", String(process.env.MODEL_URL));
    await user.answer("A name for it", "local");
    await user.answer("Its key", "sk-typed-into-a-native-box");
    await user.sees("What should change?");
    await user.click("Model: small");
    await user.shoot("models");
    await panel.getByRole("combobox").fill("large");
    await page.keyboard.press("Enter");
    await user.button("Model: large").waitFor();
    await panel.locator("input[type=file]").setInputFiles("picture.png");
    await user.button("Remove Image 1").waitFor();
    await user.send("Hello");
    await user.sees("First answer.");

    await user.command("Tenon: Open Settings");
    await user.sees("Uses a saved key");
    await user.shoot("settings");
    assert.doesNotMatch(await panel.locator("body").innerHTML(), /sk-typed/);
    for (const name of ["Enter sends", "Show thinking", "Show messages"]) {
      await panel.getByLabel(name).click();
      await panel.getByRole("checkbox", { name, checked: true }).waitFor();
    }
    await user.shoot("settings-end");
    await user.click("Back to the chat");
    await user.click("Thinking");
    await user.sees("A greeting.");
    await user.send("Again", "Enter");
    await user.sees("Second answer.");

    await user.click("Messages");
    await user.click(/^Assistant Second/);
    await user.shoot("messages");
    await user.click("Export as json");
    await page.getByRole("button", { name: "OK" }).click();
    await user.click("Back to the chat");

    await user.click("Fork");
    await user.sees("Forked from Hello");
    await user.command("Tenon: Show Sessions");
    await user.click("Rename Hello (fork)");
    await page.keyboard.type("Zebra\n");
    await user.button("Archive Zebra").waitFor();
    await user.shoot("sessions");
    await panel.getByRole("searchbox").fill("zebra");
    await user.button("Archive Hello").waitFor({ state: "detached" });
    await user.click("Archive Zebra");
    await user.sees("No session matches.");
    assert.match(readFileSync("tenon-messages.json", "utf8"), /Second answer/);
  },
  { trust: true },
);
