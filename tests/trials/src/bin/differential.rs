//! The long run of the differential test.
#![allow(clippy::print_stdout)]

use std::process::ExitCode;

use clap::Parser;
use tenon_trials::differential;

#[derive(Parser)]
struct Args {
    /// Each as PROJECT:TYPESCRIPT:EDITS
    #[arg(default_values = ["rxjs:7:1400", "tldraw:7:130", "effect:7:130", "rxjs:5:300", "tldraw:5:20", "effect:5:20"])]
    runs: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> ExitCode {
    let Args { runs, seed } = Args::parse();
    let level = std::env::var("TENON_LOG").ok().and_then(|it| it.parse().ok());
    tracing_subscriber::fmt().with_max_level(level.unwrap_or(tracing::Level::ERROR)).init();
    let mut code = ExitCode::SUCCESS;
    for run in runs {
        let [project, version, edits] = run.split(':').collect::<Vec<_>>()[..] else {
            panic!("{run} is malformed")
        };
        let tally =
            differential::run(project, version, seed, edits.parse().expect("a number of edits"));
        for disagreement in &tally.disagreements {
            println!("{disagreement}");
            code = ExitCode::FAILURE;
        }
        let (eventful, wrong) = (tally.eventful, tally.disagreements.len());
        println!(
            "{project} on TypeScript {version}: {edits} edits, {eventful} changed the errors, {wrong} disagreed"
        );
    }
    code
}
