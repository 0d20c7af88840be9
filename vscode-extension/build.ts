// Bundles the extension and its panel into dist/.

import { copyFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const common = { bundle: true, minify: true, logLevel: "warning" } as const;

await rm("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: ["src/host/extension.ts"],
    outfile: "dist/extension.cjs",
    platform: "node",
    external: ["vscode"],
  }),
  build({
    ...common,
    entryPoints: { panel: "src/panel/main.tsx", style: "src/panel/styles/index.css" },
    outdir: "dist",
    loader: { ".ttf": "file" },
  }),
]);
await copyFile("../schema/settings.json", "dist/settings.schema.json");
