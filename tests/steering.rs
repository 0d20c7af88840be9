//! Steering, the queue, forks, editing a message, and surviving a kill.

use rand::prelude::*;

use crate::harness::*;

fn idle(lsp: &mut Lsp) {
    lsp.event(|it| it["info"]["status"] == "running");
    lsp.event(|it| it["info"]["status"] == "idle");
}

#[test]
fn a_message_steers_the_next_step_a_follow_up_waits_and_either_can_be_withdrawn() {
    let world = World::new(&[]);
    world.model.script([bash("true"), say("Steered."), say("Followed.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let approval = lsp.approval();
    let mut send = |text, later| {
        lsp.ask(
            "tenon/session/send",
            json!({ "session": session, "text": text, "followUp": later }),
        )
    };
    let [_, _, mistake] = [send("Later", true), send("Now", false), send("Oops", false)];
    assert_eq!(
        lsp.ask("tenon/session/withdraw", json!({ "session": session, "id": mistake["queued"] }))["text"],
        "Oops"
    );
    assert_eq!(lsp.snapshot(&session)["overview"]["queue"].as_array().unwrap().len(), 2);
    lsp.answer(&session, &approval, "allow");
    idle(&mut lsp);
    assert_eq!(world.model.request(1).news(), ["(Done, with no output.)", "Now"]);
    assert_eq!(world.model.request(2).news(), ["Later"]);
}

#[test]
fn a_fork_has_its_title_and_divider_and_never_half_a_turn() {
    let world = World::new(&[]);
    world.model.script([say("One."), bash("true")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("First");
    idle(&mut lsp);
    lsp.send(&session, "Second");
    lsp.approval();
    let fork = lsp.ask("tenon/session/fork", json!({ "session": session }));
    let kinds = Vec::from_iter(
        fork["entries"].as_array().unwrap().iter().map(|it| it["type"].as_str().unwrap()),
    );
    assert_eq!(
        (kinds, &fork["info"]["title"]),
        (vec!["user", "epoch", "assistant", "turnEnd", "fork"], &json!("First (fork)"))
    );
}

#[test]
fn an_edited_message_replaces_all_after_it_and_offers_the_files_back() {
    let world = World::new(&[("a.txt", "a")]);
    world.model.script([say("One."), edit("a.txt", "a", "b"), say("Two."), say("Other.")]);
    world.tenon(&["run", "First"]).exits(0);
    let second = world.tenon(&["run", "--json", "--continue", "Mistaken"]).entries("user")[0]["id"]
        .to_string();
    world
        .tenon(&["run", "--continue", "--approve", "all", "--replace", &second, "Instead"])
        .exits(0);
    assert_eq!(world.read("a.txt"), "a");
    assert_has(&world.model.request(3).body.to_string(), &["First", "One.", "Instead"]);
    assert_lacks(&world.model.request(3).body.to_string(), "Mistaken");
}

#[test]
fn sessions_are_searched_and_exported() {
    let world = World::new(&[]);
    world.model.script([say("A zebra crossing."), say("Nothing.")]);
    let session = world.tenon(&["run", "--json", "Roads"]).events()[0]["session"].take();
    world.tenon(&["run", "Rivers"]);
    let found = world.tenon(&["sessions", "search", "zebra"]).exits(0).stdout;
    assert!(found.contains("Roads") && !found.contains("Rivers"), "{found}");
    let export = |flags: &[&str]| {
        world
            .tenon(&[&["sessions", "export", session.as_str().unwrap()], flags].concat())
            .exits(0)
            .stdout
    };
    assert_has(&export(&[]), &["Roads", "A zebra crossing."]);
    assert_eq!(
        serde_json::from_str::<Value>(&export(&["--json"])).unwrap()["agents"][0]["messages"][1]["text"],
        "A zebra crossing."
    );
}

/// The scripted model refuses any request that a real one would.
#[test]
fn after_a_kill_at_any_point_no_acknowledged_message_is_lost_and_the_next_request_is_valid() {
    let (world, mut random) = (World::new(&[("a.txt", "a")]), StdRng::seed_from_u64(8));
    world.settings(
        json!({ "model": "claude/claude-sonnet-5-6", "approvals": { "commands": "sandboxed" } }),
    );
    let work = bash("echo x >> log").thinking("Hm.").call("read_file", json!({ "path": "a.txt" }));
    world.model.script((0..2000).map(|at| if at % 3 == 2 { say("Done.") } else { work.clone() }));
    let (mut session, mut sent) = (String::new(), Vec::new());
    for round in 0..25 {
        let mut lsp = world.lsp();
        if round == 0 {
            session = lsp.chat("Start");
        }
        for at in 0..random.random_range(1..4) {
            sent.push(format!("<{round}.{at}>"));
            lsp.ask("tenon/session/send", json!({ "session": session, "text": sent.last(), "followUp": random.random_bool(0.3) }));
            std::thread::sleep(std::time::Duration::from_micros(random.random_range(0..40_000)));
        }
        lsp.kill();
    }
    world.tenon(&["run", "--session", &session, "Last"]).exits(0);
    world.model.clear();
    let last = world.model.requests().pop().unwrap().body.to_string();
    sent.iter().for_each(|text| assert_eq!(last.matches(text).count(), 1, "{text}"));
}
