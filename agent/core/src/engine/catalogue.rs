//! The engines that Tenon knows, what of each is installed, and how to start it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use crate::packages::Package;
use crate::settings::{CustomEngine, Settings};
use crate::{Error, Home};

pub struct Known {
    id: &'static str,
    name: &'static str,
    program: &'static str,
    minimum: &'static [u32],
    /// Speaks ACP for it, and has a variable that says where the program is.
    connector: Option<(Package, &'static str)>,
    /// Whether the connector brings a copy of the program.
    is_bundled: bool,
    /// The most careful of its modes in which it can still work.
    mode: Option<&'static str>,
    asks: bool,
    login: &'static str,
    /// The provider keys that it gets, by the start of their names.
    keys: &'static [&'static str],
}

const KNOWN: [Known; 4] = [
    Known {
        id: "claude",
        name: "Claude Code",
        program: "claude",
        minimum: &[2, 1, 0],
        connector: Some((
            Package { name: "@agentclientprotocol/claude-agent-acp", version: "0.117.1" },
            "CLAUDE_CODE_EXECUTABLE",
        )),
        is_bundled: true,
        mode: Some("default"),
        asks: true,
        login: "claude auth login",
        keys: &["ANTHROPIC_"],
    },
    Known {
        id: "codex",
        name: "Codex",
        program: "codex",
        minimum: &[0, 144, 0],
        connector: Some((
            Package { name: "@agentclientprotocol/codex-acp", version: "2.14.1" },
            "CODEX_PATH",
        )),
        is_bundled: true,
        mode: Some("read-only"),
        asks: true,
        login: "codex login",
        keys: &["OPENAI_", "CODEX_"],
    },
    Known {
        id: "pi",
        name: "Pi",
        program: "pi",
        minimum: &[],
        connector: Some((Package { name: "pi-acp", version: "0.0.34" }, "TENON_PI")),
        is_bundled: false,
        mode: None,
        asks: false,
        login: "pi",
        keys: &[""],
    },
    Known {
        id: "cursor",
        name: "Cursor Agent",
        program: "cursor-agent",
        minimum: &[2026, 1],
        connector: None,
        is_bundled: false,
        mode: None,
        asks: true,
        login: "cursor-agent login",
        keys: &[],
    },
];

#[derive(Clone)]
pub enum Engine {
    /// With the user's own choice of program.
    Known(&'static Known, Option<PathBuf>),
    Custom(String, CustomEngine),
}

#[derive(Serialize, TS)]
pub struct EngineInfo {
    pub id: String,
    pub name: String,
    pub ready: bool,
    /// Whether `/engine install ID` would make it ready.
    pub installable: bool,
    /// Its version and where it comes from, or what is missing.
    pub status: String,
}

pub struct Start {
    pub line: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    status: String,
}

enum Lack {
    Connector,
    Other(String),
}

pub fn all(settings: &Settings) -> Vec<Engine> {
    let own = &settings.engines;
    let paths = [&own.claude_path, &own.codex_path, &own.pi_path, &own.cursor_path];
    let known = KNOWN.iter().zip(paths).map(|(known, path)| Engine::Known(known, path.clone()));
    known.chain(own.custom.iter().map(|(id, it)| Engine::Custom(id.clone(), it.clone()))).collect()
}

impl Engine {
    pub fn named(settings: &Settings, id: &str) -> Result<Self, Error> {
        let found = all(settings).into_iter().rfind(|it| it.id() == id);
        found.ok_or_else(|| {
            Error::Invalid(format!("There is no engine {id}. `/engine` lists them."))
        })
    }

    pub fn id(&self) -> &str {
        match self {
            Self::Known(known, _) => known.id,
            Self::Custom(id, _) => id,
        }
    }

    pub fn name(&self) -> &str {
        self.known().map_or(self.id(), |it| it.name)
    }

    pub fn mode(&self) -> Option<&str> {
        match self {
            Self::Known(known, _) => known.mode,
            Self::Custom(_, custom) => custom.mode.as_deref(),
        }
    }

    /// Whether it is known to ask before it runs a command.
    pub fn asks(&self) -> bool {
        self.known().map_or(self.mode().is_some(), |it| it.asks)
    }

    pub fn gets_key(&self, variable: &str) -> bool {
        self.known().is_some_and(|it| it.keys.iter().any(|key| variable.starts_with(key)))
    }

    pub fn login(&self) -> Option<&str> {
        self.known().map(|it| it.login)
    }

    pub async fn install(&self, home: &Home) -> Result<(), Error> {
        match self.known().and_then(|it| it.connector) {
            Some((package, _)) => package.install(home).await,
            None => Err(Error::Invalid(format!("Install {} by its own means.", self.name()))),
        }
    }

    pub async fn info(&self, home: &Home) -> EngineInfo {
        let found = self.locate(home).await;
        EngineInfo {
            id: self.id().into(),
            name: self.name().into(),
            ready: found.is_ok(),
            installable: matches!(found, Err(Lack::Connector)),
            status: found.map_or_else(|lack| self.explain(lack), |it| it.status),
        }
    }

    pub async fn start(&self, home: &Home) -> Result<Start, Error> {
        let refusal = |lack| Error::Invalid(format!("{}: {}.", self.name(), self.explain(lack)));
        self.locate(home).await.map_err(refusal)
    }

    fn known(&self) -> Option<&'static Known> {
        if let Self::Known(known, _) = self { Some(known) } else { None }
    }

    fn explain(&self, lack: Lack) -> String {
        match lack {
            Lack::Connector => {
                format!("Not installed: `/engine install {}` gets its connector", self.id())
            }
            Lack::Other(why) => why,
        }
    }

    async fn locate(&self, home: &Home) -> Result<Start, Lack> {
        let (known, chosen) = match self {
            Self::Known(known, chosen) => (known, chosen),
            Self::Custom(_, CustomEngine { command, args, env, .. }) => {
                let program = find(command.as_ref())?;
                let expand = |text: &String| {
                    tenon_mcp::expand(text).map(OsString::from).map_err(Lack::Other)
                };
                let env = env.iter().map(|(name, value)| Ok((name.clone(), expand(value)?)));
                return Ok(Start {
                    status: program.display().to_string(),
                    line: [program.into()].into_iter().chain(args.iter().map(Into::into)).collect(),
                    env: env.collect::<Result<_, _>>()?,
                });
            }
        };
        let own = match known.own_copy(chosen.clone().unwrap_or(known.program.into())).await {
            Err(lack) if chosen.is_some() || !known.is_bundled => return Err(lack),
            own => own.ok(),
        };
        let status = own.as_ref().map_or("Tenon's copy".into(), |it| format!("{}, your own", it.1));
        let program = own.map(|it| it.0.into_os_string());
        let Some((package, variable)) = known.connector else {
            return Ok(Start {
                line: program.into_iter().chain(["acp".into()]).collect(),
                env: Vec::new(),
                status,
            });
        };
        let script =
            package.modules(home).ok_or(Lack::Connector)?.join(package.name).join("dist/index.js");
        Ok(Start {
            line: vec![find("node".as_ref())?.into(), script.into()],
            env: Vec::from_iter(program.map(|it| (variable.into(), it))),
            status: format!("{status}; connector {}", package.version),
        })
    }
}

impl Known {
    /// The user's program and its version, if that is new enough.
    async fn own_copy(&self, program: PathBuf) -> Result<(PathBuf, String), Lack> {
        let program = find(&program)?;
        let mut command = tokio::process::Command::new(&program);
        let asked = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
        let output = tokio::time::timeout(Duration::from_secs(15), asked).await;
        let said = output.ok().and_then(Result::ok).map(|it| it.stdout).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let mut words = said.split(|it: char| !it.is_ascii_digit() && it != '.');
        let version = words.find(|it| it.contains('.')).unwrap_or("an unknown version");
        if Vec::from_iter(version.split('.').map_while(|it| it.parse::<u32>().ok()))[..]
            < *self.minimum
        {
            return Err(Lack::Other(format!("Update required: {version} has no ACP support")));
        }
        Ok((program, version.into()))
    }
}

fn find(program: &std::path::Path) -> Result<PathBuf, Lack> {
    let found = tenon_sandbox::system_program(crate::files::absolute("".as_ref(), program));
    found.ok_or_else(|| Lack::Other(format!("Not installed: there is no {}", program.display())))
}
