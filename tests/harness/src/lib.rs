//! The one fixture: a project, a home folder and a model, with ways to run `tenon` in them.
#![allow(clippy::unwrap_used)]

mod engines;
mod lsp;
mod network;
pub mod processes;
mod typescript;
mod voice;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

pub use lsp::Lsp;
pub use network::{Host, in_own_network, is_in_own_network, own_network};
pub use scripted_model::{Model, Request, Step, call, say};
pub use serde_json::{Value, json};
use tempfile::TempDir;
pub use typescript::{ENGINES, VERSIONS};

/// How long anything may take before a test gives up. It is no measure of speed.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub const TSCONFIG: &str = r#"{
  "compilerOptions": {
    "strict": true, "noEmit": true, "target": "es2022", "module": "esnext",
    "moduleResolution": "bundler", "lib": ["es2022"], "types": [], "skipLibCheck": true
  }
}"#;

/// A path under the folder that `cargo xtask tools` fills.
pub fn tool(path: &str) -> PathBuf {
    let path = Path::new(env!("TENON_TEST_TOOLS")).join(path);
    path.canonicalize().unwrap_or_else(|_| panic!("{path:?} is missing: run `cargo xtask tools`"))
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// One of the scripted programs in `tests/peers`.
pub fn peer(name: &str) -> PathBuf {
    repository().join("tests/peers").join(name)
}

/// The `tenon` that was built with the running test or benchmark.
pub fn binary() -> PathBuf {
    let own = std::env::current_exe().unwrap();
    own.ancestors().map(|it| it.join("tenon")).find(|it| it.is_file()).expect("tenon is built")
}

pub struct World {
    pub model: Model,
    pub root: PathBuf,
    /// The user's home folder.
    pub home: PathBuf,
    pub tenon_home: PathBuf,
    pub env: Vec<(String, String)>,
    _dir: TempDir,
}

impl World {
    /// A project with these files, and settings that offer the scripted model in each wire format.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let base = dir.path().canonicalize().unwrap();
        let [root, home, tenon_home] = ["my project", "home", "tenon"].map(|name| base.join(name));
        let cache = tool("").join("cache");
        [&root, &home, &tenon_home.join("cache"), &cache]
            .iter()
            .for_each(|it| fs::create_dir_all(it).unwrap());
        std::os::unix::fs::symlink(cache, tenon_home.join("cache/compilers")).unwrap();
        let world =
            Self { model: Model::start(), root, home, tenon_home, env: Vec::new(), _dir: dir };
        world.settings(json!({}));
        files.iter().for_each(|(path, content)| world.write(path, content));
        world
    }

    /// The same with a strict `tsconfig.json`.
    pub fn typescript(files: &[(&str, &str)]) -> Self {
        Self::new(&[&[("tsconfig.json", TSCONFIG)], files].concat())
    }

    /// One world with bubblewrap, and one where that is blocked as on stock Ubuntu, so Landlock steps in.
    pub fn in_each_sandbox(files: &[(&str, &str)]) -> [Self; 2] {
        let [usual, blocked] = [(); 2].map(|()| Self::new(files));
        blocked.script("bwrap", "echo 'No permissions to create new namespace' >&2; exit 1");
        for (world, name) in [(&usual, "bubblewrap"), (&blocked, "Landlock")] {
            assert_has(&world.tenon(&["doctor"]).stdout, &[&format!("Sandbox    {name}")]);
        }
        [usual, blocked]
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Run::from(self.program("git").args(args).output().unwrap()).exits(0).stdout
    }

    /// Commits all that is in `folder`, which becomes a repository if it is none.
    pub fn commit(&self, folder: &str, message: &str) {
        let git = |args: &[&str]| self.git(&[&["-C", folder], args].concat());
        git(&["init", "-b", "main"]);
        git(&["add", "."]);
        git(&["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-m", message]);
    }

    /// Replaces the user's settings by the usual ones and `more`.
    pub fn settings(&self, more: Value) {
        let mut settings = json!({
            "model": "local/m",
            "endpoints": {
                "local": { "baseUrl": self.model.url(), "models": ["m"] },
                "claude": { "baseUrl": self.model.url(), "api": "anthropic", "models": ["claude-sonnet-5-6"] },
                "gpt": { "baseUrl": self.model.url(), "api": "responses", "models": ["gpt"] },
                "gemini": { "baseUrl": self.model.url(), "api": "gemini", "models": ["gemini-3"] },
            },
        });
        settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.write(self.settings_path(), format!("{settings:#}"));
    }

    pub fn settings_path(&self) -> PathBuf {
        self.tenon_home.join("settings.json")
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// Any program, in the project and with this world's environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars() {
            if [
                "ANTHROPIC_",
                "OPENAI_",
                "GEMINI_",
                "GOOGLE_",
                "CLOUDSDK_",
                "OPENROUTER_",
                "COPILOT_",
                "CODEX_",
                "CLAUDE",
                "IS_SANDBOX",
                "SSH_CONNECTION",
                "BRICKS_",
                "XDG_",
                "CLICOLOR",
                "GIT_CONFIG",
            ]
            .iter()
            .any(|it| name.starts_with(it))
            {
                command.env_remove(name);
            }
        }
        let inherited = std::env::var_os("PATH").unwrap();
        let path = [self.home.join("bin"), tool("env/bin")]
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        command.env("PATH", std::env::join_paths(path).unwrap()).env("NO_COLOR", "1");
        // The pinned compiler is fetched with the developer's own registry settings.
        command.env("NPM_CONFIG_USERCONFIG", std::env::home_dir().unwrap().join(".npmrc"));
        command.env("HOME", &self.home).env("TENON_HOME", &self.tenon_home).envs(self.env.clone());
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(args);
        command
    }

    pub fn tenon(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    pub fn tenon_with_input(&self, args: &[&str], input: &[u8]) -> Run {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs a turn in which the model takes `steps` and then stops. Returns what it was told after each.
    #[track_caller]
    pub fn turn(&self, flags: &[&str], steps: impl IntoIterator<Item = Step>) -> Vec<String> {
        let (first, steps) = (self.model.requests().len(), Vec::from_iter(steps));
        let count = steps.len();
        // More than one, for the times that it is sent back to errors that it has left.
        self.model.script(steps.into_iter().chain(vec![say("Done."); 3]));
        let run = self.tenon(&[&["run"], flags, &["Go."]].concat());
        self.model.clear();
        let requests = self.model.requests();
        assert!(requests.len() > first + count, "the turn ended early: {run:#?}");
        requests[first + 1..=first + count].iter().map(|it| it.news().join("\n---\n")).collect()
    }

    /// The result of one call, with everything approved.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> String {
        self.turn(&["--approve", "all"], [call(tool, arguments)]).remove(0)
    }

    /// Runs one of the extension's scripts, which drives VS Code on this project. Returns its output.
    #[track_caller]
    pub fn vscode(&self, script: &str) -> String {
        let script = repository().join(format!("vscode-extension/test/{script}.ts"));
        let run = Run::from(self.program("node").arg(script).output().unwrap());
        assert!(run.code == Some(0), "{}", run.stderr);
        run.stdout
    }

    pub fn lsp(&self) -> Lsp {
        Lsp::start(self, &self.root, json!({}))
    }
}

pub fn edit(path: &str, old: &str, new: &str) -> Step {
    call("edit_file", json!({ "path": path, "old_text": old, "new_text": new }))
}

pub fn bash(command: &str) -> Step {
    call("bash", json!({ "command": command }))
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: status.code(), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// The events that `--json` printed.
    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The log entries of this type among them.
    pub fn entries(&self, kind: &str) -> Vec<Value> {
        let entries = self.events().into_iter().map(|mut event| event["entry"].take());
        entries.filter(|entry| entry["type"] == kind).collect()
    }
}

/// Asserts that `text` holds each of `parts`, in that order.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let at =
            rest.find(part).unwrap_or_else(|| panic!("{part:?} is not where expected in:\n{text}"));
        rest = &rest[at + part.len()..];
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} should not be in:\n{text}");
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
