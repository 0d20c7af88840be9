//! `tenon doctor`: says what works here, and how to mend the rest.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use tenon_agent::settings::Overrides;
use tenon_agent::{Agent, Home, shown};
use tenon_diagnostics::Workspace;
use tenon_sandbox::Confinement;

use super::FAILED;
use super::terminal::{GREEN, RED, YELLOW, paint, plain};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the current one]
    dir: Option<PathBuf>,
}

enum Finding {
    Good(String),
    Weak(String),
    Broken(String),
}

pub async fn main(args: Args, home: Home) -> Result<ExitCode> {
    let mut findings = Vec::new();
    let root = dunce::canonicalize(args.dir.unwrap_or(".".into()))?;
    match super::agent(home.clone(), Overrides::default()) {
        Err(error) => findings.push(("Sessions", Finding::Broken(error.to_string()))),
        Ok((agent, typescript)) => {
            findings.push(("Sessions", Finding::Good(home.data.display().to_string())));
            findings.extend(settings(&agent, &home, &root));
            findings.push(("Sandbox", sandbox().await));
            findings.extend(
                compilers(&typescript.workspace, &root)
                    .await
                    .into_iter()
                    .map(|it| ("TypeScript", it)),
            );
            typescript.workspace.shutdown().await;
        }
    }

    let mut out = anstream::stdout().lock();
    for (subject, finding) in &findings {
        let (mark, text) = match finding {
            Finding::Good(text) => (paint(GREEN, "ok  "), text),
            Finding::Weak(text) => (paint(YELLOW, "note"), text),
            Finding::Broken(text) => (paint(RED, "fail"), text),
        };
        writeln!(
            out,
            "{mark} {subject:<11}{}",
            plain(text).replace('\n', &format!("\n{:16}", ""))
        )?;
    }
    let is_broken = findings.iter().any(|it| matches!(it.1, Finding::Broken(_)));
    Ok(ExitCode::from(if is_broken { FAILED } else { 0 }))
}

fn settings(agent: &Agent, home: &Home, root: &Path) -> Vec<(&'static str, Finding)> {
    if let Err(error) = agent.settings(Some(root)) {
        return vec![("Settings", Finding::Broken(error.to_string()))];
    }
    let model = match agent.default_model(root) {
        Ok(model) => {
            Finding::Good(format!("{model} at {}", model.base_url.origin().ascii_serialization()))
        }
        Err(error) => Finding::Broken(error.to_string()),
    };
    vec![("Settings", Finding::Good(home.settings().display().to_string())), ("Model", model)]
}

async fn sandbox() -> Finding {
    match Confinement::detect().await {
        Confinement::None => Finding::Weak(
            "None works here, so every command asks first. On Linux, install bubblewrap, or use a kernel from 6.2 on."
                .into(),
        ),
        Confinement::Landlock => Finding::Weak(
            "Landlock. With bubblewrap installed and allowed, git hooks are locked rather than put back.".into(),
        ),
        found => Finding::Good(found.to_string()),
    }
}

/// Each project's compiler, and then a real check, which is the only proof that they run.
async fn compilers(workspace: &Workspace, root: &Path) -> Vec<Finding> {
    let projects = workspace.facts(root).await.projects;
    if projects.is_empty() {
        return vec![Finding::Weak(format!("{} holds no TypeScript project.", root.display()))];
    }
    let mut findings = Vec::new();
    for project in &projects {
        let name = project
            .config
            .as_ref()
            .map_or("Files with no tsconfig.json".into(), |it| shown(it, root));
        let source = match (&project.compiler.package, project.is_fetched) {
            (Some(package), _) => format!("from {}", shown(package, root)),
            (None, true) => "Tenon's own".into(),
            (None, false) => "Tenon's own, to be downloaded".into(),
        };
        findings.push(match &project.refusal {
            Some(reason) => Finding::Weak(format!("{name} is not checked: {reason}.")),
            None => Finding::Good(format!("{name}: {}, {source}", project.compiler.version)),
        });
    }
    match workspace.check(root).await {
        Ok(report) => {
            findings.push(Finding::Good(report.summary()));
            findings.extend(report.notes.into_iter().map(if report.is_complete {
                Finding::Weak
            } else {
                Finding::Broken
            }));
        }
        Err(error) => findings.push(Finding::Broken(format!("Not checked: {error}."))),
    }
    findings
}
