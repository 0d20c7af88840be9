// Keeps the panel's drafts and its open session on disk, a file for each value.
// VS Code's own state is one value that is written late, and a draft can hold megabytes of images.

import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type * as vscode from "vscode";

export class Saved {
  private readonly folder: string;
  private writing: Promise<unknown>;

  constructor(storage: vscode.Uri) {
    this.folder = join(storage.fsPath, "panel");
    this.writing = mkdir(this.folder, { recursive: true });
  }

  async all(): Promise<Record<string, unknown>> {
    await this.writing;
    const values: Record<string, unknown> = {};
    for (const name of (await readdir(this.folder)).filter((it) => it.endsWith(".json"))) {
      const text = await readFile(join(this.folder, name), "utf8");
      try {
        values[decodeURIComponent(basename(name, ".json"))] = JSON.parse(text);
      } catch {
        // A file that a power cut left empty costs one draft, not the panel.
      }
    }
    return values;
  }

  set(key: string, value: unknown): Promise<void> {
    const path = join(this.folder, `${encodeURIComponent(key)}.json`);
    const written = this.writing.then(async () => {
      if (value === null) return rm(path, { force: true });
      await writeFile(`${path}.new`, JSON.stringify(value));
      await rename(`${path}.new`, path);
    });
    this.writing = Promise.allSettled([written]);
    return written;
  }
}
