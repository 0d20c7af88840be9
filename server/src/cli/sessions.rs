//! `tenon sessions`: lists, searches and exports sessions.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tenon_agent::settings::Overrides;
use tenon_agent::{Format, Home, Status};

use super::terminal::{BOLD, DIM, YELLOW, paint, plain};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The project's folder
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true)]
    dir: PathBuf,
    /// The main chat's sessions
    #[arg(long, global = true)]
    main: bool,
    /// The sessions of every project
    #[arg(long, global = true)]
    all: bool,
    /// The archived sessions in place of the others
    #[arg(long, global = true)]
    archived: bool,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List sessions, latest first (the default)
    List,
    /// List the sessions with these words in their title or in one message
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Print a whole session as Markdown, or as JSON
    Export { id: String },
}

pub fn main(args: Args, home: Home) -> Result<ExitCode> {
    let (agent, _) = super::agent(home, Overrides::default())?;
    let mut out = io::BufWriter::new(anstream::stdout().lock());
    let query = match &args.action {
        None | Some(Action::List) => String::new(),
        Some(Action::Search { words }) => words.join(" "),
        Some(Action::Export { id }) => {
            let text = agent
                .open(id)?
                .export(if args.json { Format::Json } else { Format::Markdown }, true)?;
            let text = if io::stdout().is_terminal() { plain(&text) } else { text.as_str().into() };
            io::stdout().write_all(text.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    let sessions = agent.list(
        (!args.all).then_some(&super::root(args.main, &args.dir)),
        &query,
        args.archived,
    )?;
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&sessions)?)?;
    } else if sessions.is_empty() {
        eprintln!("No sessions were found{}.", if args.all { "" } else { " in this project" });
    } else {
        for session in sessions {
            let status = match session.status {
                Status::Idle => "",
                Status::Interrupted => " (interrupted)",
                Status::Running | Status::Waiting | Status::Elsewhere => " (running)",
            };
            let root =
                if args.all { format!("  {}", session.root.display()) } else { String::new() };
            let about = format!("{}{root}", session.engine.or(session.model).unwrap_or_default());
            let (id, title) = (paint(BOLD, &session.id), plain(&session.title));
            writeln!(out, "{id}  {title}{}  {}", paint(YELLOW, status), paint(DIM, &about))?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
