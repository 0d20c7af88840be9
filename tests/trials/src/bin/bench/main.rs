//! Times Tenon beside its peers, in one run, and prints tables in Markdown.
#![allow(clippy::print_stdout, clippy::unwrap_used)]

mod agent;
mod features;
mod peers;
mod requests;
mod sessions;
mod steps;
mod verdict;
mod voice;

use std::time::Duration;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Args {
    /// [default: all]
    parts: Vec<Part>,
    #[arg(long, value_delimiter = ',', default_value = "rxjs,tldraw,effect")]
    projects: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "7,5")]
    typescript: Vec<String>,
    /// How many edits of each kind are timed in each project
    #[arg(long, default_value_t = 8)]
    edits: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Give `tsc --watch` each edit as one write in place, its best case
    #[arg(long)]
    in_place: bool,
    /// The `whisper-cli` to time dictation beside. Build it for this processor
    #[arg(long)]
    whisper_cli: Option<std::path::PathBuf>,
    /// Print every edit's times too
    #[arg(long)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// From an edit to the verdict, beside `tsc --watch`
    Verdict,
    /// Language requests, beside the compiler's own server
    Requests,
    /// Memory over 1,000 edits
    Memory,
    /// Start-up, shell steps and search
    Steps,
    /// Long sessions, many sessions and the VS Code panel
    Sessions,
    /// Start-up, a shell step and memory, beside other agents
    Peers,
    /// Each feature at its usual size and at ten times that
    Features,
    /// From the end of speech to the final text
    Voice,
}

type Run = fn(&Args);

fn main() {
    let args = Args::parse();
    let all: [(Part, Run); 8] = [
        (Part::Verdict, verdict::time),
        (Part::Requests, requests::time),
        (Part::Memory, verdict::weigh),
        (Part::Steps, steps::time),
        (Part::Sessions, sessions::time),
        (Part::Peers, peers::time),
        (Part::Features, features::time),
        (Part::Voice, voice::time),
    ];
    all.iter()
        .filter(|it| args.parts.is_empty() || args.parts.contains(&it.0))
        .for_each(|it| it.1(&args));
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms = Vec::from_iter(values.into_iter().map(f64::ln));
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}
