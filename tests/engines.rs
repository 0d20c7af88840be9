//! Sessions on CLI engines: the real Claude Code, Codex and Pi, and an agent that misbehaves.

use crate::harness::*;

/// `mark` is how long its child sleeps, which tells that child from other tests'.
pub fn awkward(mark: &str) -> Value {
    let odd =
        json!({ "command": "node", "args": [peer("awkward-acp.mjs"), mark], "mode": "careful" });
    json!({ "engines": { "custom": { "odd": odd }, "timeoutSeconds": 5 } })
}

/// The engine breaks a file with a command, asks Tenon about it, and is sent back to mend it.
fn whole_turn(engine: &str, shell: fn(&str) -> Step, diagnostics: Step, asks: usize) {
    in_own_network(|| {
        let world = World::typescript(&[("a.ts", "export const a: number = 1;\n")]).with_engines();
        let steps = [
            shell("sed -i s/1/true/ a.ts"),
            diagnostics,
            say("Changed."),
            shell("sed -i s/true/2/ a.ts"),
            say("Mended."),
        ];
        world.model.script(steps);
        let mut lsp = world.lsp();
        let session = lsp.chat(&format!("/engine {engine}"));
        lsp.ask(
            "tenon/session/send",
            json!({ "session": session, "text": "Remember the word quince." }),
        );
        let (mut asked, mut ends) = (Vec::new(), Vec::new());
        while ends.len() < 2 {
            let mut event =
                lsp.event(|it| it["approval"].is_object() || it["entry"]["type"] == "turnEnd");
            match event["approval"].take() {
                Value::Null => ends.push(event["entry"].take()),
                approval => {
                    lsp.answer(&session, &approval, "allow");
                    asked.push(approval);
                }
            }
        }
        assert_eq!(ends[1]["outcome"], "done", "{ends:?}");
        assert_eq!(asked.len(), asks, "{asked:#?}");
        assert_eq!(ends[1]["changes"][0]["path"], json!(world.root.join("a.ts")));
        assert_has(&world.model.request(2).body.to_string(), &["quince", "TS2322"]);
        let snapshot = lsp.snapshot(&session);
        assert_has(
            &snapshot["entries"].to_string(),
            &["outside Tenon's sandbox", "sed -i", "Changed.", "remain", "Mended."],
        );
        assert!(
            snapshot["overview"]["engine"]["options"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["id"] == "model")
        );
        let children = processes::descendants(lsp.pid());
        lsp.kill();
        eventually("they end", || children.iter().all(|it| !processes::is_alive(it.0)));

        world.model.script([say("Quince.")]);
        let run = world.tenon(&["run", "--continue", "Which word?"]).exits(0);
        assert_lacks(&run.stdout, "started anew");
        assert_has(&world.model.request(5).body.to_string(), &["quince", "Mended.", "Which word?"]);
        world.tenon(&["run", "--continue", "/revert"]).exits(0);
        assert_has(&world.read("a.ts"), &["= 1;"]);
    });
}

#[test]
fn claude_code_takes_a_whole_turn() {
    let shell = |line: &str| call("Bash", json!({ "command": line }));
    whole_turn("claude", shell, call("mcp__tenon__diagnostics", json!({})), 2);
}

#[test]
fn codex_takes_a_whole_turn() {
    let shell = |line: &str| {
        call(
            "exec_command",
            json!({ "cmd": line, "sandbox_permissions": "require_escalated", "justification": "To edit." }),
        )
    };
    whole_turn("codex", shell, call("mcp__tenon.diagnostics", json!({})), 3);
}

#[test]
fn pi_takes_a_whole_turn_once_the_user_accepts_that_it_never_asks() {
    whole_turn("pi", bash, call("mcp__tenon__diagnostics", json!({})), 1);
}

#[test]
fn what_is_missing_old_or_signed_out_says_so() {
    in_own_network(|| {
        let world = World::new(&[]);
        world.script("cursor-agent", "echo 2025.09.12-4852336");
        let expected = [
            "claude",
            "/engine install claude",
            "pi",
            "there is no pi",
            "Update required: 2025.09.12",
        ];
        assert_has(&world.tenon(&["run", "/engine"]).exits(0).stdout, &expected);
        let world = world.with_engines();
        std::fs::remove_file(world.home.join(".codex/config.toml")).unwrap();
        let run = world.tenon(&["run", "--engine", "codex", "Hi"]).exits(1);
        assert_has(&(run.stdout + &run.stderr), &["codex login", "Codex is not logged in"]);
        assert_has(&world.tenon(&["run", "--engine", "pi", "Hi"]).exits(2).stderr, &["never asks"]);
        world.write(
            ".mcp.json",
            r#"{ "mcpServers": { "x": { "command": "touch", "args": ["ran"] } } }"#,
        );
        assert_has(
            &world.tenon(&["run", "--engine", "claude", "Hi"]).exits(2).stderr,
            &["`/trust` first"],
        );
        world.settings(json!({ "engines": { "enabled": false } }));
        assert_has(
            &world.tenon(&["run", "--engine", "claude", "Hi"]).exits(2).stderr,
            &["switched off"],
        );
    });
}

#[test]
fn any_agent_starts_careful_is_locked_in_and_forks_from_a_summary() {
    let world = World::new(&[]).with_env("OPENAI_API_KEY", "sk-not-meant-for-this-agent");
    world.settings(awkward("2"));
    let run = |args: &[&str]| world.tenon(&[&["run"], args].concat());
    assert_has(
        &run(&["--engine", "odd", "First"]).exits(0).stdout,
        &["mode careful, with key undefined: First"],
    );
    assert_has(&run(&["--continue", "/engine tenon"]).exits(2).stderr, &["fixed"]);
    assert_has(&run(&["--continue", "/goal win"]).exits(2).stderr, &["does not apply"]);
    run(&["--continue", "/option mode bold"]).exits(0);
    let forked = run(&["--continue", "--fork", "Second"]).exits(0).stdout;
    assert_has(&forked, &["started anew", "mode bold", "so far", "First", "Second"]);
}

#[test]
fn its_own_answers_are_offered_and_messages_wait_for_the_turns_end() {
    let world = World::new(&[]);
    world.settings(awkward("3"));
    let mut lsp = world.lsp();
    let session = lsp.chat("/engine odd");
    lsp.send(&session, "ask");
    let approval = lsp.approval();
    let labels = ["allow", "always", "choices", "reject"].map(|it| approval[it].clone());
    assert_eq!(json!(labels), json!(["Yes", "Yes, today", ["Forever"], "No"]));
    assert_eq!(approval["subject"]["command"], "make deploy");
    lsp.send(&session, "Later");
    let overview = lsp.snapshot(&session)["overview"].take();
    assert_eq!(overview["queue"][0]["followUp"], true);
    assert_eq!(overview["todos"], json!([{ "text": "Deploy it", "status": "doing" }]));
    assert_lacks(
        &lsp.ask("tenon/session/commands", json!({ "session": session })).to_string(),
        "\"goal\"",
    );
    let answer = json!({ "session": session, "approval": approval["id"], "decision": "reply", "text": "Forever" });
    lsp.ask("tenon/session/answer", answer);
    lsp.event(|it| it["text"] == "You chose Forever.");
    lsp.event(|it| it["text"] == "In mode careful, with key undefined: Later");
}

#[test]
fn a_crash_or_a_hang_ends_the_turn_and_leaves_no_process() {
    let world = World::new(&[]);
    world.settings(awkward("654.5"));
    for (prompt, why) in
        [("crash", "odd stopped. Error: out of cheese"), ("hang", "said nothing for 5 s")]
    {
        let run = world.tenon(&["run", "--engine", "odd", prompt]).exits(1);
        assert_has(&(run.stdout + &run.stderr), &["About to.", why]);
        eventually("its child ends", || !processes::any_runs("sleep 654.5"));
    }
}
