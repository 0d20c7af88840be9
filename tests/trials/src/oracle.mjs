// For each line on stdin, checks the project in the current folder afresh with its own TypeScript,
// and prints one line of JSON: [file, line, column, code] for each error, counted from zero.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const config = resolve("tsconfig.json");
const require = createRequire(config);
const ts = require("typescript");
const KINDS = ["ConfigFileParsing", "Syntactic", "Semantic", "Global"];

function native() {
  const api = new (require("typescript/sync").API)({ cwd: process.cwd() });
  const { program } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);
  const found = [...KINDS, "Program"].flatMap((kind) => program[`get${kind}Diagnostics`]());
  api.close();
  return found.map((it) => [it.fileName, it.pos, it]);
}

// Libraries never change, so they are parsed once.
const libraries = new Map();

function classic() {
  const parsed = ts.getParsedCommandLineOfConfigFile(config, {}, ts.sys);
  const host = ts.createCompilerHost(parsed.options);
  const { getSourceFile } = host;
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  host.getSourceFile = (name, ...rest) => {
    const file = libraries.get(name) ?? getSourceFile(name, ...rest);
    if (name.includes("/node_modules/")) libraries.set(name, file);
    return file;
  };
  const program = ts.createProgram(parsed.fileNames, parsed.options, host);
  const found = [...KINDS, "Options"].flatMap((kind) => program[`get${kind}Diagnostics`]());
  return found.map((it) => [it.file?.fileName, it.start, it]);
}

for await (const _ of createInterface({ input: process.stdin })) {
  const errors = (ts.createProgram ? classic() : native()).filter(([, , it]) => it.category === 1);
  const placed = errors.map(([file, offset, { code }]) => {
    const lines = file ? readFileSync(file, "utf8").slice(0, offset).split("\n") : [""];
    return [file ?? config, lines.length - 1, lines.at(-1).length, code];
  });
  console.log(JSON.stringify(placed));
}
