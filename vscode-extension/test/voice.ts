// From no runtime to dictated text in the input, by a click and by holding.
import assert from "node:assert/strict";
import { inVsCode } from "./user.ts";

await inVsCode(async (user) => {
  const { page, panel, input } = user;
  const shows = (text: RegExp) => user.hasInput(text, { timeout: 120_000 });
  await user.toggleChat();
  await user.click("Dictate");
  await user.sees("The voice runtime is not installed");
  await user.shoot("voice-missing");
  await user.click("Open Settings");
  await user.click("Install the runtime");
  await user.button("Remove the runtime").waitFor();
  await panel.getByLabel("Model file").fill("");
  await panel.getByLabel("Model file").press("Enter");
  await user.click("Install the model");
  await panel.locator("progress[value='50']").waitFor();
  await user.shoot("voice-settings");
  await user.click("Cancel the model");
  await user.sees("Partly downloaded");
  await panel.getByLabel("Model file").fill(String(process.env.WHISPER_MODEL));
  await panel.getByLabel("Model file").press("Enter");
  await user.sees("Model (your own)");
  await user.click("Back to the chat");

  await input.fill("Typed:");
  await user.click("Dictate");
  await shows(/^Typed: Please change the function/);
  await user.shoot("voice");
  await shows(/the tests again/);
  await user.click("Stop dictating");
  await user.button("Dictate").waitFor();
  assert.match(
    await input.inputValue(),
    /^Typed: Please change [^.]* takes a currency[^.]* the tests again\.$/,
  );

  await input.fill("");
  await user.button("Dictate").hover();
  await page.mouse.down();
  await shows(/^Please change/);
  await page.mouse.up();
  await user.button("Dictate").waitFor();
});
