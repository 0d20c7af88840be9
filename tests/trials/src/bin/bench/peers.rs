//! Tenon beside other agents, each headless on the scripted model, in a network of their own.

use std::process::Command;

use tenon_harness::{Step, World, bash, call, is_in_own_network, json, own_network, tool};

use crate::agent::Turn;
use crate::steps::repeat;
use crate::{Args, median};

const CAT: &str = "cat a.txt";

/// Each agent's name, its command, and its way to run a line of shell.
fn agents(world: &World) -> [(&'static str, Command, Step); 5] {
    let program = |path: &str, args: &str| {
        let mut command = world.program(tool(path));
        command.args(args.split(' '));
        command
    };
    let codex = "node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex";
    let mut pi = world.program("pi");
    pi.args(["-p", "Go."]);
    let mut opencode =
        program("projects/node_modules/opencode-linux-x64/bin/opencode", "run --title=T Go.");
    let provider = json!({ "npm": "@ai-sdk/openai-compatible", "options": { "baseURL": world.model.url() }, "models": { "m": {} } });
    let config = json!({ "model": "m/m", "provider": { "m": provider }, "permission": "allow" });
    opencode.env("OPENCODE_CONFIG_CONTENT", config.to_string()).env("PWD", &world.root);
    [
        ("Tenon, sandboxed", world.command(&["run", "--approve", "sandboxed", "Go."]), bash(CAT)),
        (
            "Claude Code",
            program(
                "node_modules/@anthropic-ai/claude-agent-sdk-linux-x64/claude",
                "-p Go. --permission-mode default --allowedTools Bash",
            ),
            call("Bash", json!({ "command": CAT })),
        ),
        (
            "Codex, sandboxed",
            program(codex, "exec --skip-git-repo-check --sandbox workspace-write Go."),
            call("exec_command", json!({ "cmd": CAT })),
        ),
        ("pi", pi, bash(CAT)),
        ("opencode", opencode, call("bash", json!({ "command": CAT, "description": "Reads" }))),
    ]
}

pub fn time(_: &Args) {
    if !is_in_own_network() {
        return assert!(own_network().arg("peers").status().unwrap().success());
    }
    println!(
        "\n| Agent | To the first request, ms | `cat` step, ms | Memory, MB | First request, kB |\n|---|--:|--:|--:|--:|"
    );
    for at in 0..5 {
        let world = World::new(&[("a.txt", "alpha")]).with_engines();
        let runs = (0..6).map(|_| {
            let (_, command, step) = agents(&world).into_iter().nth(at).unwrap();
            let mut turn = Turn::start(&world, command);
            let bytes = world.model.requests().last().unwrap().bytes;
            let (step, (own, below)) = (repeat(&mut turn, &step, "alpha"), turn.megabytes());
            [turn.start_up, step, own + below, bytes as f64 / 1000.0]
        });
        // The first run sets up the agent's home.
        let runs = Vec::from_iter(runs).split_off(1);
        let [start, step, memory, size] =
            [0, 1, 2, 3].map(|column| median(runs.iter().map(|it| it[column])));
        println!("| {} | {start:.0} | {step:.1} | {memory:.0} | {size:.1} |", agents(&world)[at].0);
    }
}
