// The main job: an edit, its verdict, an approval, the review and a revert.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { insist, inVsCode } from "./user.ts";

await inVsCode(async (user) => {
  const { page, panel } = user;
  await user.toggleChat();
  await user.sees("What should change?");
  await user.openFile("money.ts");
  await page.locator(".view-line", { hasText: "export type Cents" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("   // mine");
  await user.button("Remove money.ts").waitFor();
  await user.shoot("welcome");

  await user.input.pressSequentially("Make the currency required in @mon");
  await panel.getByRole("option", { name: /money.ts/ }).waitFor();
  await user.shoot("mentions");
  await user.input.press("Enter");
  assert.equal(await user.input.inputValue(), "Make the currency required in @src/money.ts ");
  await user.input.press("Control+Enter");

  await user.click(/Edit src\/money.ts.*2 errors/);
  await panel.getByRole("alertdialog").getByText("grep -rn format src", { exact: true }).waitFor();
  assert.match(readFileSync("src/money.ts", "utf8"), /number; {3}\/\/ mine[^]*currency: string/);
  await user.click(/receipt.ts L6:30 error TS2554/);
  await page.getByText("Ln 6, Col 30").waitFor();
  // Two servers run, and each error is listed once.
  await page.getByRole("button", { name: "Errors: 4" }).waitFor();
  for (const theme of ["Light Modern", "Dark High Contrast", "Dark Modern"].filter(
    () => process.env.TENON_SCREENSHOTS,
  )) {
    await user.command("Preferences: Color Theme");
    await page.getByPlaceholder(/Select Color Theme/).waitFor();
    await user.pick(theme);
    await page.waitForTimeout(1000);
    await user.shoot(theme);
  }

  await user.click("Run");
  await user.sees("2 files changed");
  await user.click("Copy the code");
  let copied = "";
  for (let tries = 0; !copied && tries < 300; tries++) {
    await page.waitForTimeout(100);
    copied = await page.evaluate<string>("navigator.clipboard.readText()");
  }
  assert.equal(copied, 'format(charged, "EUR");\n');
  assert.equal(await panel.locator(".transcript :is(img, script)").count(), 0);
  await user.sees("<script>alert(1)</script>");

  await user.click("Review receipt.ts");
  await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await user.shoot("review");
  await page.getByRole("button", { name: "Revert This File" }).click();
  await user.button("Redo receipt.ts").waitFor();
  assert.doesNotMatch(readFileSync("src/receipt.ts", "utf8"), /EUR/);

  await user.openFile("money.ts");
  await page.locator(".view-line", { hasText: "currency: string" }).click();
  await page.keyboard.press("Control+z");
  await page.locator(".view-line", { hasText: 'currency = "EUR"' }).waitFor();
  await page.locator(".view-line", { hasText: "// mine" }).waitFor();

  await user.openFile("checkout.ts");
  await page.getByRole("tab", { name: /^checkout.ts/, selected: true }).waitFor();
  await insist(async (briefly) => {
    await page.keyboard.press("Escape");
    await page.locator(".view-line", { hasText: "import" }).first().click(briefly);
    await page.locator(".squiggly-error").first().waitFor(briefly);
    await page.keyboard.press("F8");
    await page.locator(".marker-widget").waitFor(briefly);
    await user.command("Quick Fix...");
    await page.locator(".action-widget .focused", { hasText: "Fix with Tenon" }).waitFor(briefly);
  });
  await page.keyboard.press("Enter");
  await user.sees("It lacks the tax rate.");
});
