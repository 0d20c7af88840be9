//! Each feature through the interface that users call, at a usual size and at ten times that.

use std::time::Instant;

use tenon_harness::{Lsp, Value, World, call, edit, json, peer, say};

use crate::agent::Turn;
use crate::steps::repeat;
use crate::{Args, median, milliseconds};

fn timed(mut work: impl FnMut()) -> f64 {
    median((0..7).map(|_| {
        let began = Instant::now();
        work();
        milliseconds(began.elapsed())
    }))
}

fn ask(lsp: &mut Lsp, session: &Value, method: &str, mut params: Value) -> f64 {
    params["session"] = session.clone();
    timed(|| drop(lsp.ask(&format!("tenon/session/{method}"), params.clone())))
}

/// A project of 2,000 files and 20 skills, with a session of 100 turns, each `scale` times over.
fn measure(scale: usize) -> Vec<(&'static str, f64)> {
    let world = World::new(&[]);
    (0..2000 * scale).for_each(|n| world.write(format!("src/{}/file{n}.txt", n / 40), "text\n"));
    (0..20 * scale).for_each(|n| {
        world.write(
            format!("../tenon/skills/s{n}/SKILL.md"),
            "---\ndescription: Does it\n---\nSteps.",
        )
    });
    world.write("long.txt", String::from_iter((0..2000 * scale).map(|n| format!("line {n};\n"))));
    let server = json!({ "command": "node", "args": [peer("awkward-mcp.mjs")] });
    world.settings(
        json!({ "mcpServers": { "odd": server }, "approvals": { "tools": ["mcp__odd"] } }),
    );
    let mut times = vec![(
        "`tenon run`, to the first request",
        median((0..7).map(|_| Turn::tenon(&world).start_up)),
    )];

    let mut turn = Turn::tenon(&world);
    let edits = (0..7).map(|n| turn.take(edit("long.txt", &format!("line {n};"), "edited")).0);
    times.push(("`edit_file` on 2,000 lines", median(edits)));
    let code = format!(
        "for (let n = 0; n < {}; n++) await tools.read_file({{ path: 'src/0/file0.txt' }}); return 'ok'",
        20 * scale
    );
    times.push((
        "A script of 20 calls",
        repeat(&mut turn, &call("codemode", json!({ "code": code })), "ok"),
    ));
    times.push((
        "Loading a skill",
        repeat(&mut turn, &call("skill", json!({ "name": "s1" })), "Steps"),
    ));
    times.push(("An MCP call", repeat(&mut turn, &call("mcp__odd__secret", json!({})), "key")));
    drop(turn);

    let mut lsp = world.lsp();
    let session = lsp.ask("tenon/session/create", json!({}))["info"]["id"].take();
    for _ in 0..100 * scale {
        world.model.script([say(&"Some words. ".repeat(40))]);
        let opened = lsp.ask(
            "tenon/session/send",
            json!({ "session": session, "text": "Go on.", "followUp": true }),
        )["turn"]
            .take();
        lsp.event(|it| it["entry"]["turn"] == opened);
        lsp.forget();
        world.model.take_requests();
    }
    for (name, method, params) in [
        ("Opening the session", "open", json!({})),
        ("`@` completion", "mentions", json!({ "query": "fil77" })),
        ("`/` completion", "commands", json!({})),
        ("The Plugins page", "library", json!({})),
        ("The Messages page", "messages", json!({})),
        ("A fork", "fork", json!({})),
    ] {
        times.push((name, ask(&mut lsp, &session, method, params)));
    }
    times.push((
        "`tenon sessions export`",
        timed(|| drop(world.tenon(&["sessions", "export", session.as_str().unwrap()]).exits(0))),
    ));
    times
}

pub fn time(_: &Args) {
    println!("\n| Feature | Usual size, ms | Ten times that, ms |\n|---|--:|--:|");
    for ((name, usual), (_, large)) in measure(1).into_iter().zip(measure(10)) {
        println!("| {name} | {usual:.1} | {large:.1} |");
    }
}
