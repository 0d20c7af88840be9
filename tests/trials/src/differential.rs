//! After each random edit, Tenon's errors must equal those of a compiler that starts afresh.
//! Nothing here asks for the full check that ends a turn.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use rand::prelude::*;
use tenon_diagnostics::{Config, Launch, Launcher, Symbol, Workspace};
use tenon_harness::{World, tool};
use tokio::process::Command;

use crate::mutate::{Edit, mutate};
use crate::projects;

/// Past this many edits in force, the next step takes some back, so the project stays recognisable.
const MAX_OPEN: usize = 6;

type Errors = BTreeSet<(PathBuf, u32, u32, u32)>;

#[derive(Debug, Default)]
pub struct Tally {
    /// The steps after which the errors were other than before.
    pub eventful: usize,
    /// Each step that disagreed, described.
    pub disagreements: Vec<String>,
}

struct Unconfined;

#[async_trait::async_trait]
impl Launcher for Unconfined {
    async fn command(&self, launch: &Launch) -> Result<Command, String> {
        let mut command = Command::new(&launch.program);
        command.args(&launch.args).envs(launch.env.clone()).current_dir(&launch.cwd);
        Ok(command)
    }
}

#[tokio::main]
pub async fn run(project: &str, version: &str, seed: u64, steps: usize) -> Tally {
    let world = projects::open(project, version);
    let workspace =
        Workspace::new(Config { cache_dir: tool("cache"), launcher: Arc::new(Unconfined) });
    let mut oracle = world.program("node");
    oracle.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/oracle.mjs"));
    let mut oracle = oracle.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
    let (mut ask, mut answers) =
        (oracle.stdin.take().unwrap(), BufReader::new(oracle.stdout.take().unwrap()).lines());

    let (mut random, mut tally) = (StdRng::seed_from_u64(seed), Tally::default());
    let (mut open, mut undone, mut last) = (Vec::new(), Vec::new(), Errors::new());
    let mut wrong = Errors::new();
    for step in 0..=steps {
        if step > 0 {
            undone = take_step(&world, &workspace, &mut open, &mut random).await;
        }
        writeln!(ask).unwrap();
        let report = workspace.check(&world.root).await.unwrap();
        let ours = report
            .errors
            .into_iter()
            .map(|it| (it.path, it.range.start.line, it.range.start.character, it.code));
        let ours: Errors = ours.collect();
        let theirs: Errors = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        let differing: Errors = ours.symmetric_difference(&theirs).cloned().collect();
        if !differing.is_empty() && differing != wrong {
            let [missed, phantom] = [(&theirs, &ours), (&ours, &theirs)]
                .map(|(a, b)| Vec::from_iter(a.difference(b).take(5)));
            let edits: String = undone.iter().map(describe).collect();
            tally
                .disagreements
                .push(format!("step {step}: missed {missed:?}, phantom {phantom:?}\n{edits}"));
        }
        tally.eventful += usize::from(step > 0 && theirs != last);
        (last, wrong) = (theirs, differing);
    }
    workspace.shutdown().await;
    drop(ask);
    assert!(oracle.wait().unwrap().success());
    tally
}

/// Makes new edits or takes some back. Returns the edits that would undo the step.
async fn take_step(
    world: &World,
    workspace: &Workspace,
    open: &mut Vec<Vec<Edit>>,
    random: &mut StdRng,
) -> Vec<Edit> {
    if !open.is_empty() && (open.len() >= MAX_OPEN || random.random_bool(0.3)) {
        let taken_back = open.split_off(random.random_range(0..open.len()));
        return apply(taken_back.into_iter().rev().flatten());
    }
    let (files, mut edits) = (projects::sources(world), Vec::<Edit>::new());
    let count = if random.random_bool(0.2) { 2 } else { 1 };
    while edits.len() < count {
        // Half of the time, large files are the likelier.
        let by_size = random.random_bool(0.5);
        let path = files
            .choose_weighted(random, |it| if by_size { it.metadata().unwrap().len() } else { 1 })
            .unwrap();
        if !edits.iter().any(|it| it.0 == *path) {
            edits.extend(mutate(path, random).unwrap_or_default());
        }
    }
    // Asking about a file leaves it open in the compiler.
    if random.random_bool(0.1) {
        workspace
            .definition(&world.root, Symbol { path: &edits[0].0, name: "value", line: None })
            .await
            .ok();
    }
    open.push(apply(edits));
    open[open.len() - 1].clone()
}

fn apply(edits: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
    let mut undo = Vec::new();
    for (path, text) in edits {
        undo.insert(0, (path.clone(), fs::read_to_string(&path).ok()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
    }
    undo
}

/// The first lines in which a file differs from what it was.
fn describe((path, before): &Edit) -> String {
    let (before, after) =
        (before.clone().unwrap_or_default(), fs::read_to_string(path).unwrap_or_default());
    let same = before.lines().zip(after.lines()).take_while(|(a, b)| a == b).count();
    let [before, after] =
        [&before, &after].map(|text| Vec::from_iter(text.lines().skip(same).take(2)));
    format!("  {}:{}\n  - {before:?}\n  + {after:?}\n", path.display(), same + 1)
}
