//! Crowds, kills, a full disk, cut streams and monstrous input. Nothing acknowledged may be lost.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use rand::prelude::*;

use crate::harness::*;

fn ended(lsp: &mut Lsp, session: &str) -> Value {
    lsp.event(|it| it["session"] == session && it["entry"]["type"] == "turnEnd")["entry"].take()
}

#[test]
fn twenty_sessions_in_three_processes_share_one_store() {
    let world = World::new(&[]);
    world.settings(json!({ "approvals": { "commands": "sandboxed" } }));
    for _ in 0..60 {
        world.model.respond(|request| {
            let body = request.body.to_string();
            let job = &body[body.find("job-").unwrap()..][..6];
            match request.last() {
                last if last == job => call("write_file", json!({ "path": job, "content": job })),
                last if last.starts_with("Created") => bash(&format!("echo saw; cat {job}")),
                last => say(&format!("Did {last}")),
            }
        });
    }
    let mut all = [(); 3].map(|()| world.lsp());
    let sessions = Vec::from_iter((0..20).map(|at| all[at % 3].chat(&format!("job-{at:02}"))));
    for (at, session) in sessions.iter().enumerate() {
        assert_eq!(ended(&mut all[at % 3], session)["outcome"], "done");
        assert_has(
            &all[(at + 1) % 3].snapshot(session).to_string(),
            &[&format!("Did saw\\njob-{at:02}")],
        );
    }
    assert_eq!(world.tenon(&["sessions"]).stdout.lines().count(), 20);
}

#[test]
fn a_compiler_a_server_or_an_engine_may_be_killed_at_any_point() {
    let (world, mut random) = (
        World::typescript(&[("a.ts", "export const a: number = 0;\n")]),
        StdRng::seed_from_u64(14),
    );
    let mut settings = crate::engines::awkward("6");
    settings["mcpServers"] =
        json!({ "odd": { "command": "node", "args": [peer("awkward-mcp.mjs")] } });
    settings["approvals"] = json!({ "tools": ["mcp__odd"] });
    world.settings(settings);
    let (mut lsp, mut seen) = (world.lsp(), Vec::new());
    let (own, hosted) = (lsp.chat("/engine tenon"), lsp.chat("/engine odd"));
    [&own, &hosted].iter().for_each(|it| drop(ended(&mut lsp, it)));
    for round in 0..12 {
        let change = edit("a.ts", &format!("= {round};"), &format!("= {};", round + 1));
        world.model.script([change.call("mcp__odd__secret", json!({})), say("Done.")]);
        [&own, &hosted].iter().for_each(|it| drop(lsp.send(it, &format!("Round {round}."))));
        std::thread::sleep(std::time::Duration::from_millis(random.random_range(0..150)));
        let children = processes::descendants(lsp.pid());
        let is_victim = |line: &str| {
            (line.contains("tsc --lsp") || line.contains("awkward"))
                && !line.contains("--sandbox-helper")
        };
        children
            .iter()
            .filter(|it| is_victim(&it.1) && random.random_bool(0.6))
            .for_each(|it| processes::end(it.0));
        seen.extend(children);
        assert_eq!(ended(&mut lsp, &own)["outcome"], "done");
        ended(&mut lsp, &hosted);
    }
    world.model.script([
        edit("a.ts", "12", "true").call("mcp__odd__grow", json!({})),
        say("1"),
        say("2"),
        say("3"),
    ]);
    [&own, &hosted].iter().for_each(|it| drop(lsp.send(it, "Last.")));
    let verdict = ended(&mut lsp, &own)["verdict"].take();
    assert_eq!(verdict["new"], 1, "{verdict}");
    assert_has(&lsp.snapshot(&own).to_string(), &["Round 0.", "Round 11.", "ran grow"]);
    assert_eq!(ended(&mut lsp, &hosted)["outcome"], "done");
    seen.extend(processes::descendants(lsp.pid()));
    lsp.kill();
    eventually("all have ended", || seen.iter().all(|it| !processes::is_alive(it.0)));
}

#[test]
fn a_full_disk_under_the_store_is_named_and_loses_nothing() {
    let world = World::new(&[]);
    world.model.script([say("Kept."), say(&"long ".repeat(400_000)), say("Back.")]);
    let data = world.tenon_home.join("data");
    std::fs::create_dir(&data).unwrap();
    let script = r#""$0" run First; head -c 3500000 /dev/zero >"$1/filler"; "$0" run --continue Second >/dev/null
        echo "exit $?"; rm "$1/filler"; "$0" run --continue Third"#;
    let mut bwrap = world.program("bwrap");
    bwrap.args(["--dev-bind", "/", "/", "--size", "4194304", "--tmpfs"]).arg(&data);
    let run =
        Run::from(bwrap.args(["sh", "-c", script]).arg(binary()).arg(&data).output().unwrap());
    assert_eq!(run.stdout, "Kept.\nexit 1\nBack.\n", "{run:#?}");
    assert_has(&run.stderr, &["disk is full"]);
    assert_has(&world.model.request(2).body.to_string(), &["First", "Kept.", "Second", "Third"]);
}

#[test]
fn a_stream_that_is_cut_at_any_byte_is_asked_for_again_and_never_half_believed() {
    const BATCH: usize = 240;
    for model in ["local/m", "claude/claude-sonnet-5-6", "gpt/gpt", "gemini/gemini-3"] {
        let (world, asked) = (World::new(&[]), Arc::new(Mutex::new(HashSet::new())));
        let mut lsp = world.lsp();
        for first in (0..).step_by(BATCH) {
            for asked in vec![asked.clone(); 2 * BATCH] {
                world.model.respond(move |request| match request.last().parse().unwrap() {
                    at if asked.lock().unwrap().insert(at) => say("Hello.").cut_at(at),
                    _ => say("Hello."),
                });
            }
            let sessions = (first..first + BATCH).map(|at| {
                let session =
                    lsp.ask("tenon/session/create", json!({ "model": model }))["info"]["id"].take();
                lsp.send(session.as_str().unwrap(), &at.to_string());
                session
            });
            for _ in Vec::from_iter(sessions) {
                let reply = lsp.entry("assistant");
                assert_eq!(
                    (&reply["blocks"][0]["text"], &reply["stop"]),
                    (&json!("Hello."), &json!("complete")),
                    "{model}"
                );
            }
            lsp.forget();
            world.model.clear();
            let last = (first + BATCH - 1).to_string();
            if world.model.take_requests().iter().filter(|it| it.last() == last).count() == 1 {
                break;
            }
        }
    }
}

#[test]
fn deep_or_huge_input_is_refused_within_a_memory_cap() {
    let nested = |open: &str, close: &str| open.repeat(40_000) + &close.repeat(40_000);
    let laughs =
        String::from_iter((0..30).map(|n| format!("a{}: &a{} [*a{n}, *a{n}]\n", n + 1, n + 1)));
    let world = World::new(&[
        (".mcp.json", &nested("[", "]")),
        (".claude/settings.json", &" ".repeat(2 << 20)),
        (".claude/skills/deep/SKILL.md", &format!("---\nname: {}\n---", nested("[", "]"))),
        (".claude/skills/laughs/SKILL.md", &format!("---\na0: &a0 x\n{laughs}---")),
        ("application.json", &nested("{\"a\":", "}")),
        ("deep.ts", &format!("export const a = {};", nested("(", ")"))),
    ]);
    world.settings(json!({ "typescript": { "enabled": false } }));
    world.model.script([
        Step::default().raw_call("read_file", &nested("[", "]")),
        bash(&nested("$(", ")")),
        call("read_file", json!({ "path": "deep.ts", "outline": true })),
        call("grep", json!({ "pattern": nested("(", ")") })),
        call("glob", json!({ "pattern": nested("{", "}") })),
        call("codemode", json!({ "code": nested("[", "]") })),
        say("Alive."),
    ]);
    let capped = |args: &str| {
        let mut command = world.program("sh");
        command.args(["-c", &format!("ulimit -d 600000; exec \"$0\" {args}")]).arg(binary());
        command
    };
    let run = Run::from(capped("run --trust Go").output().unwrap()).exits(0);
    assert_has(&run.stderr, &["deep/SKILL.md", "laughs/SKILL.md", ".mcp.json", "settings.json"]);
    assert_eq!(run.stdout, "Alive.\n");

    let mut lsp = Lsp::over(capped("lsp"), &world.root, json!({}));
    lsp.write_frame(&nested("[", "]"));
    lsp.write_raw(b"Content-Length: 99999999999\r\n\r\n");
    (0..2).for_each(|_| drop(lsp.take(|it| it["error"]["code"] == -32700)));
    let session = lsp.ask("tenon/session/create", json!({}))["info"]["id"].take();
    let refusal = lsp
        .request("tenon/session/send", json!({ "session": session, "text": "x".repeat(5 << 20) }));
    assert_has(&refusal.unwrap_err().to_string(), &["4 MiB"]);
    world.write(".tenon/settings.json", nested("{\"projects\":", "}"));
    assert_has(&Run::from(capped("run Go").output().unwrap()).exits(2).stderr, &["settings.json"]);
}

#[test]
fn a_store_of_the_first_format_opens_whole_and_goes_on() {
    let world = World::new(&[]);
    world.copy(&repository().join("tests/stores/1"), "../tenon/data");
    let listed = world.tenon(&["sessions", "--main", "search", "quince"]).exits(0).stdout;
    assert_has(&listed, &["Plant a quince (fork)", "Plant a quince"]);
    let id = &listed.lines().last().unwrap()[..12];
    let export = world.tenon(&["sessions", "export", id]).exits(0).stdout;
    assert_has(
        &export,
        &[
            "Plant a quince",
            "Think.",
            "write_file",
            "Created tree.txt",
            "Planted.",
            "Water it",
            "Watered.",
        ],
    );
    assert_has(&world.tenon(&["run", "--session", id, "/diff"]).exits(0).stdout, &["+quince"]);
    assert_has(&world.tenon(&["run", "/schedule"]).exits(0).stdout, &["Prune it"]);
    let script = call("codemode", json!({ "code": "return load('trees')" }));
    assert_eq!(world.turn(&["--session", id, "--model", "local/m"], [script]), ["1"]);
}
