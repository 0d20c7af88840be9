//! `tenon check`: a project's errors, once or after every change.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use tenon_agent::{Error, Home, shown};
use tenon_diagnostics::{Event, Report, Workspace};

use super::terminal::{BOLD, DIM, GREEN, RED, YELLOW, block, paint, plain};
use super::{FAILED, Interrupts};
use crate::typescript::{TypeScript, problems};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, or one file [default: the current folder]
    dir: Option<PathBuf>,
    /// Print each result as one line of JSON
    #[arg(long)]
    json: bool,
    /// Keep running, and report again after every change
    #[arg(long)]
    watch: bool,
    /// Run the project's own compiler even if this machine has no sandbox
    #[arg(long)]
    trust: bool,
}

pub async fn main(args: Args, home: Home) -> Result<ExitCode> {
    let given = args.dir.as_deref().unwrap_or(Path::new("."));
    let path = dunce::canonicalize(given);
    let path = path
        .map_err(|error| Error::Invalid(format!("Cannot check {}: {error}.", given.display())))?;
    let workspace = TypeScript::new(&home, args.trust).workspace;
    let mut interrupts = Interrupts::new()?;
    let passed = tokio::select! {
        passed = follow(&workspace, &path, &args) => passed,
        () = interrupts.next() => Ok(args.watch),
    };
    workspace.shutdown().await;
    Ok(ExitCode::from(if passed? { 0 } else { FAILED }))
}

async fn follow(workspace: &Workspace, path: &Path, args: &Args) -> Result<bool> {
    let (mut events, mut last) = (workspace.subscribe(), None);
    loop {
        let mut check = std::pin::pin!(workspace.check(path));
        let mut is_outdated = false;
        let report = loop {
            tokio::select! {
                report = &mut check => break report,
                Some(event) = events.recv() => {
                    is_outdated |= matches!(event, Event::Checked { .. });
                    download_progress(&event).iter().for_each(|text| show_progress(text));
                }
            }
        };
        show_progress("");
        if last.as_ref() != Some(&report) {
            print(&report, args.json)?;
        }
        if !args.watch {
            return Ok(report.is_ok_and(|it| it.errors.is_empty() && it.is_complete));
        }
        last = Some(report);
        while !is_outdated {
            is_outdated = matches!(events.recv().await, Some(Event::Checked { .. }) | None);
        }
    }
}

/// A line for the terminal, if the event is about work whose extent is known.
pub fn download_progress(event: &Event) -> Option<String> {
    match event {
        Event::Progress { title, percent: Some(percent), done: false, .. } => {
            Some(format!("{title}: {percent}%"))
        }
        _ => None,
    }
}

fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        eprint!("\r\x1b[K{}", plain(text));
    }
}

fn print(report: &tenon_diagnostics::Result<Report>, as_json: bool) -> Result<()> {
    let mut out = anstream::stdout().lock();
    let report = match report {
        Ok(report) => report,
        Err(error) if as_json => {
            return Ok(writeln!(out, "{}", json!({ "error": error.to_string() }))?);
        }
        Err(error) => {
            return Ok(writeln!(
                anstream::stderr(),
                "{}",
                paint(RED, &format!("Not checked: {error}."))
            )?);
        }
    };
    let errors = problems(report.errors.clone());
    if as_json {
        let mut value = json!(report);
        value["errors"] = json!(errors);
        return Ok(writeln!(out, "{value}")?);
    }
    let here = std::env::current_dir()?;
    let mut text = String::new();
    for error in &errors {
        let place = format!("{}:{}:{}", shown(&error.path, &here), error.line, error.column);
        let (severity, code) = (paint(RED, &error.severity), paint(DIM, &error.code));
        text += &format!("{} {severity} {code} {}\n", paint(BOLD, &place), plain(&error.message));
    }
    text.extend(report.notes.iter().map(|note| block("", YELLOW, note)));
    let summary = format!("TypeScript {}: {}.", report.compilers.join(", "), report.summary());
    text += &block("", if errors.is_empty() && report.is_complete { GREEN } else { RED }, &summary);
    Ok(out.write_all(text.as_bytes())?)
}
