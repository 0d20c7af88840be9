// Runs inside a project's tsserver. It answers Tenon's questions about whole programs, and takes
// over file watching: tsserver's own notices changes late, and Tenon knows them exactly.

/** tsserver has one thread, so a check hands it back to the editor after this many milliseconds. */
const SLICE = 15;

let installed = false;

module.exports = ({ typescript: ts }) => ({
  create(info) {
    if (!installed) {
      installed = true;
      const service = info.project.projectService;
      const commands = { ...fileCommands(ts, service), ...programCommands(ts, service) };
      for (const [name, run] of Object.entries(commands)) {
        info.session.addProtocolHandler(`tenon/${name}`, (request) => ({
          response: run(request.arguments) ?? true,
          responseRequired: true,
        }));
      }
    }
    return info.languageService;
  },
});

function fileCommands(ts, service) {
  const { host } = service;
  const key = (path) => {
    const normal = ts.server.toNormalizedPath(path).replace(/\/$/, "");
    return host.useCaseSensitiveFileNames ? normal : normal.toLowerCase();
  };
  const fileWatchers = new Map();
  const folderWatchers = new Map();
  const watch = (watchers, path, watcher) => {
    const all = watchers.get(key(path)) ?? new Set();
    watchers.set(key(path), all.add(watcher));
    return { close: () => all.delete(watcher) && !all.size && watchers.delete(key(path)) };
  };
  host.watchFile = (path, callback) => watch(fileWatchers, path, { path, callback });
  host.watchDirectory = (path, callback, recursive) =>
    watch(folderWatchers, path, { callback, recursive });

  const overlays = new Map();
  const readFile = host.readFile.bind(host);
  const fileExists = host.fileExists.bind(host);
  host.readFile = (path, encoding) => overlays.get(key(path)) ?? readFile(path, encoding);
  host.fileExists = (path) => overlays.has(key(path)) || fileExists(path);

  function announce(path, event) {
    // Nothing watches an open file. Once it is closed, it must not pass for what is on disk.
    const script = service.getScriptInfo(path);
    if (script?.isScriptOpen()) script.textStorage.ownFileText = false;
    const each = (watchers, path, call) => {
      const all = watchers.get(key(path));
      for (const watcher of [...(all ?? [])]) if (all.has(watcher)) call(watcher);
    };
    each(fileWatchers, path, (w) => w.callback(w.path, ts.FileWatcherEventKind[event]));
    if (event === "Changed") return;
    // Any folder on the way may have come or gone with the file.
    const below = [ts.server.toNormalizedPath(path)];
    while (below[0].includes("/")) {
      const folder = below[0].slice(0, below[0].lastIndexOf("/"));
      each(folderWatchers, folder, ({ callback, recursive }) => {
        for (const entry of recursive ? below : [below[0]]) callback(entry);
      });
      below.unshift(folder);
    }
  }

  return {
    disk({ changes }) {
      for (const [path, event] of changes) if (!overlays.has(key(path))) announce(path, event);
    },
    overlay({ path, text }) {
      const existed = host.fileExists(path);
      if (text === null) overlays.delete(key(path));
      else overlays.set(key(path), text);
      announce(path, !host.fileExists(path) ? "Deleted" : existed ? "Changed" : "Created");
    },
  };
}

function programCommands(ts, service) {
  const projects = new Map();

  // The protocol keeps a project loaded only for an open file, or if it is named tsconfig.json.
  // These are the steps that tsserver takes for the latter; they changed in 5.5.
  function hold(config) {
    const path = ts.server.toNormalizedPath(config);
    const create = service.createConfiguredProjectWithDelayLoad ?? service.createConfiguredProject;
    const project =
      service.findConfiguredProjectByProjectName(path) ?? create.call(service, path, "Tenon");
    if (project.addExternalProjectReference) project.addExternalProjectReference();
    else service.externalProjectToConfiguredProjectMap.set(config, new Set([project]));
    projects.set(config, project);
  }

  function release(config, project) {
    if (project.deleteExternalProjectReference) project.deleteExternalProjectReference();
    else service.externalProjectToConfiguredProjectMap.delete(config);
    projects.delete(config);
  }

  function programOf(config) {
    const program = projects.get(config).getLanguageService().getProgram();
    if (!projects.get(config).languageServiceEnabled) {
      throw new Error(`${config} has more JavaScript than tsserver loads; set disableSizeLimit`);
    }
    return program;
  }

  // Lets `work` see the program with `texts` in place of some files, and nobody after it.
  let variants = 0;
  function withTexts(config, texts, work) {
    if (!texts) return work(programOf(config));
    const project = projects.get(config);
    const { getScriptVersion, getScriptSnapshot } = project;
    const version = `tenon${++variants}`;
    project.getScriptVersion = (name) =>
      name in texts ? version : getScriptVersion.call(project, name);
    project.getScriptSnapshot = (name) => {
      const real = getScriptSnapshot.call(project, name);
      return name in texts ? ts.ScriptSnapshot.fromString(texts[name]) : real;
    };
    try {
      project.markAsDirty();
      return work(programOf(config));
    } finally {
      Object.assign(project, { getScriptVersion, getScriptSnapshot });
      project.markAsDirty();
    }
  }

  const encode = (diagnostic) => ({
    fileName: diagnostic.file?.fileName,
    pos: diagnostic.start ?? 0,
    end: (diagnostic.start ?? 0) + (diagnostic.length ?? 0),
    code: diagnostic.code,
    category: diagnostic.category,
    text: ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n"),
    reportsUnnecessary: !!diagnostic.reportsUnnecessary,
    reportsDeprecated: !!diagnostic.reportsDeprecated,
    relatedInformation: diagnostic.relatedInformation?.map(encode),
  });

  // The program is asked, not the language service, which other plugins wrap and tsc does not use.
  function check(program, path) {
    const file = program.getSourceFile(path);
    if (!file) return [];
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  }

  return {
    load({ configs }) {
      for (const [config, project] of projects) {
        if (project.isClosed() || !configs.includes(config)) release(config, project);
      }
      for (const config of configs) if (!projects.has(config)) hold(config);
      return configs.map((config) => programOf(config).getCompilerOptions());
    },
    files: ({ config }) =>
      programOf(config)
        .getSourceFiles()
        .map((file) => file.fileName),
    check: ({ config, texts, files }) =>
      withTexts(config, texts, (program) => {
        const end = texts ? Infinity : Date.now() + SLICE;
        const checked = [];
        do checked.push(check(program, files[checked.length]).map(encode));
        while (checked.length < files.length && Date.now() < end);
        return checked;
      }),
    declarations: ({ config, texts, files }) =>
      withTexts(config, texts, (program) =>
        files.map((path) => {
          let output = null;
          const write = (name, text) => void (name.endsWith(".map") || (output = text));
          const emitted = program.emit(
            program.getSourceFile(path),
            write,
            undefined,
            true,
            undefined,
            true,
          );
          return emitted.diagnostics.length ? null : output;
        }),
      ),
    config({ config }) {
      const parsing = projects.get(config).getAllProjectErrors();
      return [...parsing, ...programOf(config).getOptionsDiagnostics()].map(encode);
    },
    global: ({ config }) => programOf(config).getGlobalDiagnostics().map(encode),
    editor({ path }) {
      const project = service.getDefaultProjectForFile(ts.server.toNormalizedPath(path), true);
      const language = project.getLanguageService();
      const errors = check(language.getProgram(), path);
      return [...errors, ...language.getSuggestionDiagnostics(path)].map(encode);
    },
  };
}
