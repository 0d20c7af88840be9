//! From the model's call of `edit_file` to its result, beside `tsc --watch` on a second copy.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rand::prelude::*;
use tenon_harness::{Step, World, call, edit, json, processes};
use tenon_trials::projects;
use tenon_trials::syntax::Source;

use crate::agent::Turn;
use crate::{Args, geometric_mean, median, milliseconds};

/// The pause before each timed edit, in which whoever ran last finishes its work.
const QUIET: Duration = Duration::from_millis(400);
const FUNCTIONS: &str = "(export_statement [(function_declaration X) (lexical_declaration (variable_declarator value: (arrow_function X)))])";

/// A name, where the edit goes, and what it puts there.
fn kinds() -> [(&'static str, String, &'static str); 3] {
    [
        (
            "body edit",
            "(_ parameters: (_) body: (statement_block \"{\" . (_) @it))".into(),
            "void 'edited';\n",
        ),
        (
            "new export",
            "(program (export_statement) @it)".into(),
            "export const addedByBench = (n: number): number => n + 1;\n",
        ),
        (
            "signature change",
            FUNCTIONS.replace('X', "parameters: (formal_parameters . (_) @it)"),
            "extra: number, ",
        ),
    ]
}

struct Sample {
    path: PathBuf,
    before: String,
    after: String,
    steps: [Step; 2],
}

/// A random place in a random file, with larger files the likelier, as they are in real work.
fn sample(world: &World, query: &str, insertion: &str, random: &mut StdRng) -> Sample {
    let files = projects::sources(world);
    loop {
        let path = files.choose_weighted(random, |it| it.metadata().unwrap().len()).unwrap();
        let source = Source::read(path);
        let Some(at) = source.pick(query, random).map(|it| it.start_byte()) else { continue };
        let text = &source.text;
        let around = |reach: usize| {
            (
                text.floor_char_boundary(at.saturating_sub(reach)),
                text.ceil_char_boundary(at + reach),
            )
        };
        let unique = (1..)
            .map(|it| around(it * 40))
            .find(|(from, to)| text.matches(&text[*from..*to]).count() == 1);
        let (from, to) = unique.unwrap();
        let (old, new) = (&text[from..to], [&text[from..at], insertion, &text[at..to]].concat());
        let path = path.strip_prefix(&world.root).unwrap().to_owned();
        let steps =
            [edit(path.to_str().unwrap(), old, &new), edit(path.to_str().unwrap(), &new, old)];
        return Sample {
            path,
            after: source.replaced(at..at, insertion),
            before: source.text.clone(),
            steps,
        };
    }
}

struct Watch {
    world: World,
    child: Child,
    /// `true` when it starts to compile, and `false` when it has finished.
    news: Receiver<bool>,
}

impl Watch {
    fn start(world: World) -> Self {
        let mut command = world.program("node");
        command.args([
            "node_modules/typescript/bin/tsc",
            "--watch",
            "--pretty",
            "false",
            "--preserveWatchOutput",
        ]);
        let mut child = command.spawn().unwrap();
        let ((sender, news), output) = (channel(), BufReader::new(child.stdout.take().unwrap()));
        std::thread::spawn(move || {
            let lines = output.lines().map_while(Result::ok);
            let lines = lines
                .filter(|it| it.contains("Starting") || it.contains("Watching for file changes"));
            lines.map(|it| it.contains("Starting")).try_for_each(|it| sender.send(it))
        });
        let watch = Self { world, child, news };
        watch.wait();
        watch
    }

    fn wait(&self) {
        while self.news.recv().unwrap() {}
    }

    /// Saves as Tenon does, by renaming a new file over the old one. With `in_place` it saves by one
    /// `write` call instead, which no editor does, and which spares the watcher its debounce.
    fn take(&self, sample: &Sample, text: &str, in_place: bool) -> f64 {
        while self.news.recv_timeout(QUIET).is_ok() {
            self.wait();
        }
        let path = self.world.root.join(&sample.path);
        let began = Instant::now();
        if in_place {
            File::options().write(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
        } else {
            fs::write(path.with_extension("tmp"), text).unwrap();
            fs::rename(path.with_extension("tmp"), path).unwrap();
        }
        self.wait();
        milliseconds(began.elapsed())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        processes::descendants(self.child.id())
            .iter()
            .for_each(|it| processes::signal("-KILL", it.0));
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn warm_turn(world: &World) -> Turn<'_> {
    world.settings(json!({ "typescript": { "deadlineMs": 600_000 } }));
    let mut turn = Turn::tenon(world);
    turn.take(call("diagnostics", json!({})));
    turn
}

pub fn time(args: &Args) {
    for version in &args.typescript {
        println!(
            "\n| TypeScript {version} | Edit | Tenon, ms | `tsc --watch`, ms | Times faster |\n|---|---|--:|--:|--:|"
        );
        let mut all = Vec::new();
        for project in &args.projects {
            let world = projects::open(project, version);
            let (watch, mut turn) =
                (Watch::start(projects::open(project, version)), warm_turn(&world));
            let mut random = StdRng::seed_from_u64(args.seed);
            for (kind, query, insertion) in kinds() {
                let mut times = Vec::new();
                for _ in 0..args.edits {
                    let sample = sample(&world, &query, insertion, &mut random);
                    std::thread::sleep(QUIET);
                    let (ours, result) = turn.take(sample.steps[0].clone());
                    assert!(result.contains("new error"), "{result}");
                    let theirs = watch.take(&sample, &sample.after, args.in_place);
                    if args.verbose {
                        let verdict = result.lines().nth(1).unwrap();
                        println!(
                            "{ours:8.1} {theirs:8.1} {} ({} kB) {verdict}",
                            sample.path.display(),
                            sample.before.len() >> 10
                        );
                    }
                    times.push((ours, theirs));
                    turn.take(sample.steps[1].clone());
                    watch.take(&sample, &sample.before, false);
                }
                let (ours, theirs) = (
                    geometric_mean(times.iter().map(|it| it.0)),
                    geometric_mean(times.iter().map(|it| it.1)),
                );
                println!("| {project} | {kind} | {ours:.0} | {theirs:.0} | {:.1} |", theirs / ours);
                all.push(theirs / ours);
            }
        }
        println!("| **All** | | | | **{:.1}** |", geometric_mean(all));
    }
}

pub fn weigh(args: &Args) {
    println!("\n| Edits to effect | Tenon, MB | Compiler, MB |\n|--:|--:|--:|");
    let world = projects::open("effect", "7");
    let (mut turn, mut random) = (warm_turn(&world), StdRng::seed_from_u64(args.seed));
    let mut weights = Vec::new();
    for (pair, (_, query, insertion)) in (1..=500).zip(kinds().iter().cycle()) {
        for step in sample(&world, query, insertion, &mut random).steps {
            turn.take(step);
        }
        weights.extend((pair % 10 == 0).then(|| turn.megabytes()));
        if pair % 100 == 0 {
            let (ours, theirs): (Vec<_>, Vec<_>) = weights.drain(..).unzip();
            println!("| {} | {:.0} | {:.0} |", pair * 2, median(ours), median(theirs));
        }
    }
}
