//! Start-up, memory, a sandboxed command and search, on a small tree and on one of 50,000 files.

use std::time::Instant;

use tenon_harness::{Step, World, bash, call, json};

use crate::agent::Turn;
use crate::{Args, median, milliseconds};

pub fn repeat(turn: &mut Turn<'_>, step: &Step, expected: &str) -> f64 {
    let times = (0..21)
        .map(|_| turn.take(step.clone()))
        .inspect(|it| assert!(it.1.contains(expected), "{}", it.1));
    median(times.skip(1).map(|it| it.0))
}

fn ripgrep(world: &World, args: &[&str]) -> f64 {
    median((0..20).map(|_| {
        let began = Instant::now();
        assert!(world.program("rg").args(args).arg(".").output().unwrap().status.success());
        milliseconds(began.elapsed())
    }))
}

pub fn time(_: &Args) {
    println!("\n| Sandbox | Start-up, ms | `cat` step, ms | Memory, MB |\n|---|--:|--:|--:|");
    for (name, world) in
        ["bubblewrap", "Landlock"].iter().zip(World::in_each_sandbox(&[("a.txt", "alpha")]))
    {
        let start_up = median((0..11).map(|_| Turn::tenon(&world).start_up));
        let mut turn = Turn::tenon(&world);
        let step = repeat(&mut turn, &bash("cat a.txt"), "alpha");
        println!("| {name} | {start_up:.0} | {step:.1} | {:.0} |", turn.megabytes().0);
    }

    let world = World::new(&[("a.txt", "alpha"), ("src/needle.md", "a needle")]);
    for n in 0..50_000 {
        world.write(
            format!("src/{}/{}/{n}.txt", n / 1000, n / 25),
            format!("line {n} of a haystack\n").repeat(40),
        );
    }
    let mut turn = Turn::tenon(&world);
    println!("\n| On 50,000 files | Tenon, ms | ripgrep, ms |\n|---|--:|--:|");
    println!("| First command, with its snapshot | {:.0} | |", turn.take(bash("true")).0);
    println!("| `cat` step | {:.1} | |", repeat(&mut turn, &bash("cat a.txt"), "alpha"));
    let grep = repeat(&mut turn, &call("grep", json!({ "pattern": "ne+dle" })), "needle.md");
    println!("| `grep` | {grep:.0} | {:.0} |", ripgrep(&world, &["ne+dle"]));
    let glob = repeat(&mut turn, &call("glob", json!({ "pattern": "**/*.md" })), "needle.md");
    println!("| `glob` | {glob:.0} | {:.0} |", ripgrep(&world, &["--files", "-g", "*.md"]));
}
