// Installs the packaged extension in real VS Code, and offers what a user can do there.
// `tests/vscode.rs` runs each test in a project's folder, and scripts the model.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, errors, type Page } from "playwright-core";

const data = join(homedir(), "code");
const folders = ["--user-data-dir", data, "--extensions-dir", join(data, "extensions")];
const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
const PATIENCE = Number(process.env.TENON_PATIENCE ?? 60_000);
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.formatOnSave": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "telemetry.telemetryLevel": "off",
  // VS Code's own TypeScript server would run npm.
  "typescript.disableAutomaticTypeAcquisition": true,
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export async function inVsCode(
  test: (user: User) => Promise<void>,
  options: { trust?: boolean; query?: string } = {},
) {
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  execFileSync(
    "code-server",
    [...folders, "--install-extension", join(import.meta.dirname, "../tenon.vsix")],
    { env },
  );
  const flags = [
    "--auth=none",
    "--bind-addr=127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
  ];
  const trust = options.trust ? [] : ["--disable-workspace-trust"];
  const server = spawn("code-server", [...folders, ...flags, ...trust], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const browser = await chromium.launch({ executablePath: process.env.TENON_CHROMIUM });
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const user = userOf(page, Number(server.pid));
  try {
    let address: string | undefined;
    for await (const line of createInterface(server.stdout)) {
      if ((address = /listening on (http\S+)/.exec(line)?.[1])) break;
    }
    server.stdout.resume();
    page.setDefaultTimeout(PATIENCE);
    await page.goto(
      `${String(address)}?${options.query ?? `folder=${encodeURIComponent(process.cwd())}`}`,
    );
    await test(user);
  } catch (error) {
    await user.shoot(`failed-${basename(String(process.argv[1]), ".ts")}`);
    throw error;
  } finally {
    await browser.close();
    process.kill(-Number(server.pid), "SIGKILL");
  }
}

/**
 * Repeats a gesture until it takes. VS Code closes its pickers and menus when the focus moves or
 * new diagnostics arrive, and on a busy machine those come at any time.
 */
export async function insist(gesture: (briefly: { timeout: number }) => Promise<void>) {
  const end = Date.now() + PATIENCE;
  for (let timeout = 2000; ; timeout += 2000) {
    try {
      await gesture({ timeout });
      return;
    } catch (error) {
      if (!(error instanceof errors.TimeoutError) || Date.now() > end) throw error;
    }
  }
}

export type User = ReturnType<typeof userOf>;

function userOf(page: Page, pid: number) {
  const panel = page.frameLocator("iframe.webview.ready[src*=tenon]").frameLocator("#active-frame");
  const input = panel.getByRole("textbox", { name: "Message", exact: true });
  const button = (name: string | RegExp) => panel.getByRole("button", { name, exact: true }).last();
  const search = page.locator(".quick-input-box input");
  async function pick(text: string, wait = {}) {
    await search.fill(text, wait);
    await page
      .locator(".quick-input-list .label-name")
      .getByText(text.replace(">", ""), { exact: true })
      .first()
      .click(wait);
  }
  const quickly = (text: string) =>
    insist(async (briefly) => {
      if (await search.isVisible()) await search.press("Escape", briefly);
      await page.locator(".command-center-center").click(briefly);
      await pick(text, briefly);
    });
  return {
    page,
    pid,
    panel,
    input,
    button,
    pick,
    openFile: quickly,
    command: (name: string) => quickly(`>${name}`),
    click: (name: string | RegExp) => button(name).click(),
    sees: (text: string | RegExp) => panel.getByText(text).last().waitFor(),
    toggleChat: () =>
      page
        .getByRole("tab", { name: /^Tenon/ })
        .locator("a")
        .first()
        .click(),
    async answer(prompt: string, text: string) {
      await page.locator(".quick-input-message", { hasText: prompt }).waitFor();
      await search.fill(text);
      await search.press("Enter");
    },
    /** Returns once the new panel is there: the old one goes on taking clicks for a while. */
    async reload(what: "Webviews" | "Window") {
      await panel.locator("main").evaluate((it: Element) => it.classList.add("old"));
      await quickly(`>Developer: Reload ${what}`);
      await panel.locator("main:not(.old)").waitFor();
    },
    hasInput: (text: string | RegExp, wait = {}) => input.filter({ hasText: text }).waitFor(wait),
    async send(text: string, key = "Control+Enter") {
      await input.fill(text);
      await input.press(key);
    },
    /** Saves a picture for a person to look at, if `TENON_SCREENSHOTS` names a folder. */
    async shoot(name: string) {
      const folder = process.env.TENON_SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
    },
  };
}
