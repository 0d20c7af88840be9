//! `/compact`, `/goal`, `/plan` and `/init`, and the agent's questions.

use crate::harness::*;
use crate::verdict::{break_total, shop};

const OVERFLOW: &str =
    r#"{ "error": { "code": "context_length_exceeded", "message": "Too long." } }"#;

/// A session of four long turns.
fn long(world: &World) {
    for turn in 0..4 {
        world.model.script([say(&format!("Reply {turn}. {}", "word ".repeat(1000)))]);
        world
            .tenon(
                &[&["run"][..], &["--continue"][..turn.min(1)], &[&format!("Turn {turn}")]]
                    .concat(),
            )
            .exits(0);
    }
    world.model.take_requests();
}

#[test]
fn a_command_is_only_the_first_word_and_compact_is_hidden_while_it_would_do_nothing() {
    let world = World::new(&[]);
    world.model.script([say("It compacts."), say("Drafted.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("what does /compact do?");
    lsp.entry("turnEnd");
    assert_lacks(
        &lsp.ask("tenon/session/commands", json!({ "session": session })).to_string(),
        "compact",
    );
    assert_has(&world.tenon(&["run", "--continue", "/compact"]).exits(0).stdout, &["too short"]);
    world.tenon(&["run", "/init"]).exits(0);
    assert_has(world.model.request(1).last(), &["AGENTS.md"]);
}

#[test]
fn compact_keeps_the_recent_turns_and_the_whole_log_and_then_sends_its_prompt() {
    let world = World::new(&[]);
    long(&world);
    world.model.script([say("The notes."), say("Explained.")]);
    let session =
        world.tenon(&["run", "--json", "--continue", "/compact then explain"]).exits(0).events()[0]
            ["session"]
            .take();
    let next = world.model.request(1).body.to_string();
    assert_has(&next, &["The notes.", "Turn 3", "Reply 3", "then explain"]);
    assert_lacks(&next, "Reply 0");
    assert_has(
        &world.tenon(&["sessions", "export", session.as_str().unwrap()]).stdout,
        &["Reply 0"],
    );
}

#[test]
fn a_history_larger_than_the_window_is_compacted_by_itself_a_piece_at_a_time() {
    let world = World::new(&[]);
    long(&world);
    let small =
        json!({ "baseUrl": world.model.url(), "models": [{ "id": "m", "contextWindow": 1200 }] });
    world.settings(json!({ "endpoints": { "local": small } }));
    world.model.script(vec![say("Notes."); 30]);
    world.tenon(&["run", "--continue", "The latest request", &"!".repeat(3500)]).exits(0);
    world.model.clear();
    let requests = world.model.requests();
    let (last, pieces) = requests.split_last().unwrap();
    assert!(pieces.len() > 5 && pieces.iter().all(|it| it.last().len() < 2000));
    assert_has(&last.news().join(" "), &["Notes.", "The latest request"]);
}

#[test]
fn an_overflow_compacts_and_tries_again_but_not_for_ever() {
    let world = World::new(&[]);
    long(&world);
    world.model.script([Step::status(400, OVERFLOW), say("Notes."), say("Fits.")]);
    assert_eq!(world.tenon(&["run", "--continue", "Go"]).exits(0).stdout, "Fits.\n");
    for _ in 0..10 {
        world.model.respond(|it| {
            if it.tools().is_empty() { say("Notes.") } else { Step::status(400, OVERFLOW) }
        });
    }
    assert_has(
        &world.tenon(&["run", "--continue", "Go"]).exits(1).stderr,
        &["did not free enough"],
    );
    world.model.clear();
}

#[test]
fn a_goal_goes_on_until_it_is_judged_done_and_not_while_its_errors_remain() {
    let world = shop();
    let stop = || say("Finished.");
    let mend = edit("src/checkout.ts", "[1]", "[1], 0");
    world.model.script([
        break_total(),
        stop(),
        stop(),
        stop(),
        mend,
        stop(),
        say("CONTINUE: no docs yet"),
        stop(),
        say("DONE: all there"),
    ]);
    assert_has(&world.tenon(&["run", "/goal Add tax"]).exits(0).stdout, &["all there"]);
    assert_has(world.model.request(4).last(), &["Add tax", "TS2554"]);
    assert_has(world.model.request(7).last(), &["Add tax", "no docs yet"]);
}

#[test]
fn a_goal_that_stalls_pauses_outlives_the_process_and_is_cancelled_at_once() {
    let world = World::new(&[]);
    world.model.script((0..20).map(|at| say(["Thinking.", "CONTINUE: nothing yet"][at % 2])));
    let run = world.tenon(&["run", "--json", "/goal Fly"]).exits(1);
    assert_has(&run.entries("report").pop().unwrap().to_string(), &["paused", "progress"]);
    world.model.clear();

    world.model.script([bash("true"), say("Stopping.")]);
    let (mut lsp, session) = (world.lsp(), run.events()[0]["session"].as_str().unwrap().to_owned());
    assert_eq!(lsp.snapshot(&session)["overview"]["goal"]["objective"], "Fly");
    lsp.send(&session, "/goal resume");
    let approval = lsp.approval();
    lsp.send(&session, "/goal OFF");
    assert_eq!(lsp.snapshot(&session)["overview"]["goal"], json!(null));
    lsp.answer(&session, &approval, "reject");
    lsp.event(|it| it["info"]["status"] == "idle");
}

#[test]
fn plan_mode_is_enforced_until_the_plan_is_approved() {
    for world in World::in_each_sandbox(&[("a.txt", "a")]) {
        world.settings(json!({ "approvals": { "commands": "sandboxed" } }));
        let present =
            || call("present_plan", json!({ "path": "plan/a.md", "steps": ["Change a", "Test"] }));
        let plan = call(
            "write_file",
            json!({ "path": "plan/a.md", "content": "# Plan\n\n1. Change a\n2. Test\n" }),
        );
        let change = || edit("a.txt", "a", "b");
        world.model.script([
            change(),
            bash("cat a.txt; echo b > a.txt"),
            plan,
            present(),
            present(),
            change(),
            say("Done."),
        ]);
        let mut lsp = world.lsp();
        let session = lsp.chat("/plan change a");
        let approval = lsp.approval();
        assert_has(approval["subject"]["text"].as_str().unwrap(), &["# Plan"]);
        assert_eq!(world.read("a.txt"), "a");
        lsp.ask("tenon/session/answer", json!({ "session": session, "approval": approval["id"], "decision": "reject", "reason": "Shorter" }));
        let approval = lsp.approval();
        lsp.answer(&session, &approval, "allow");
        lsp.event(|it| it["info"]["status"] == "idle");
        let overview = lsp.snapshot(&session)["overview"].take();
        assert_eq!(
            (&overview["planning"], &overview["todos"][0]["text"], world.read("a.txt")),
            (&json!(false), &json!("Change a"), "b".into())
        );
        assert_has(world.model.request(1).last(), &["plan mode"]);
        assert_has(world.model.request(2).last(), &["a", "read-only sandbox"]);
        assert_has(world.model.request(4).last(), &["Shorter"]);
    }
}

#[test]
fn a_saved_plan_runs_outside_plan_mode() {
    let world = World::new(&[("plan/a.md", "1. Go"), ("a.txt", "a")]);
    world.model.script([edit("a.txt", "a", "b"), say("Done.")]);
    assert_has(&world.tenon(&["run", "/plan run plan/none.md"]).exits(2).stderr, &["no plan at"]);
    world.tenon(&["run", "/plan execute plan/a.md"]).exits(0);
    assert_eq!(world.read("a.txt"), "b");
}

#[test]
fn the_agent_asks_with_choices_and_keeps_a_to_do_list() {
    let world = World::new(&[]);
    let todo = call("todo", json!({ "items": [{ "text": "Ask", "status": "doing" }] }));
    world.model.script([
        todo.call("ask_user", json!({ "question": "Which?", "choices": ["Red", "Blue"] })),
        say("Blue it is."),
    ]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let question = lsp.approval();
    assert_eq!(question["choices"], json!(["Red", "Blue"]));
    lsp.ask("tenon/session/answer", json!({ "session": session, "approval": question["id"], "decision": "reply", "text": "Blue" }));
    lsp.entry("turnEnd");
    assert_eq!(
        lsp.snapshot(&session)["overview"]["todos"],
        json!([{ "text": "Ask", "status": "doing" }])
    );
    assert_has(world.model.request(1).last(), &["Blue"]);
}
