// Gets keys and addresses through VS Code's own inputs, so that no key passes through the panel.

import * as vscode from "vscode";
import type { SignInMethod, SignInPrompt } from "../shared/server.ts";
import type { Server } from "./server.ts";

const METHODS: Record<SignInMethod, string> = {
  key: "Enter a key",
  browser: "Sign in with the browser",
  device: "Sign in with a device code",
  cli: "Use the sign-in of the vendor's command-line program",
};

function pick<T extends vscode.QuickPickItem>(title: string, items: T[]) {
  return items.length === 1 ? items[0] : vscode.window.showQuickPick(items, { title });
}

function ask(options: vscode.InputBoxOptions) {
  return vscode.window.showInputBox({ ignoreFocusOut: true, ...options });
}

export async function connect(server: Server, id: string | undefined): Promise<void> {
  const all = await server.request("tenon/providers", {});
  const offered = all.filter((it) => id === undefined || it.id === id);
  const items = offered.map((it) => ({
    ...it,
    label: it.name,
    description: it.ready ? "ready" : "",
  }));
  const provider = await pick("Connect a Provider", items);
  if (!provider) return;
  if (provider.methods.length === 0) throw new Error(`${provider.name}: ${provider.status}.`);

  const title = `Connect ${provider.name}`;
  const way = await pick(
    title,
    provider.methods.map((method) => ({ method, label: METHODS[method] })),
  );
  const key =
    way?.method === "key" ? await ask({ title, prompt: "API key", password: true }) : undefined;
  if (!way || (way.method === "key" && !key)) return;
  const params = { provider: provider.id, method: way.method, key };
  const location = vscode.ProgressLocation.Notification;
  await vscode.window.withProgress({ title, location, cancellable: true }, (_, cancel) =>
    server.request("tenon/providers/signIn", params, cancel).catch((error: unknown) => {
      if (!cancel.isCancellationRequested) throw error;
    }),
  );
}

export async function promptSignIn({ url, userCode }: SignInPrompt): Promise<void> {
  if (userCode) {
    const text = `Enter the code ${userCode} on the page that opens.`;
    if (!(await vscode.window.showInformationMessage(text, { modal: true }, "Copy and Open")))
      return;
    await vscode.env.clipboard.writeText(userCode);
  }
  await vscode.env.openExternal(vscode.Uri.parse(url));
}

export async function addEndpoint(server: Server): Promise<void> {
  const title = "Add an Endpoint";
  const taken = (await server.request("tenon/providers", {})).map((it) => it.id);
  const baseUrl = await ask({
    title,
    prompt: "The address of an OpenAI-compatible server, such as Ollama, LM Studio or vLLM",
    value: "http://127.0.0.1:11434/v1",
    validateInput: (it) => (/^https?:\/\/./.test(it) ? null : "Give an http or https address."),
  });
  if (!baseUrl) return;
  const provider = await ask({
    title,
    prompt: "A name for it",
    value: taken.includes("local") ? "" : "local",
    validateInput: (it) =>
      taken.includes(it)
        ? "That name is in use."
        : /^[\w.-]+$/.test(it)
          ? null
          : "Use letters, digits and dashes.",
  });
  if (!provider) return;
  const key = await ask({ title, prompt: "Its key, if it needs one", password: true });
  if (key === undefined) return;

  await server.request("tenon/settings/set", { key: ["endpoints", provider], value: { baseUrl } });
  if (key) await server.request("tenon/providers/signIn", { provider, method: "key", key });
  try {
    await server.request("tenon/providers/refresh", { provider });
  } catch {
    const model = await ask({ title, prompt: "It did not list its models. Name one" });
    const key = ["endpoints", provider, "models"];
    if (model) await server.request("tenon/settings/set", { key, value: [model] });
  }
}
