//! Sessions in the store: between runs, between processes, and after crashes.

use crate::harness::*;

fn sessions(world: &World) -> Value {
    serde_json::from_str(&world.tenon(&["sessions", "--json"]).exits(0).stdout).unwrap()
}

#[test]
fn a_session_keeps_its_title_model_and_history() {
    let world = World::new(&[]);
    world.model.script([say("One."), say("Two."), say("Three.")]);
    let args = ["run", "--model", "claude/claude-sonnet-5-6", "\n  Explain   this log"];
    world.tenon_with_input(&args, b"error 42\n").exits(0);
    world.tenon(&["run", &"long ".repeat(30)]).exits(0);
    let list = sessions(&world);
    assert_eq!(list[0]["title"], "long ".repeat(12) + "…");
    assert_eq!(
        (&list[1]["title"], &list[1]["model"]),
        (&json!("Explain this log"), &json!("claude/claude-sonnet-5-6"))
    );

    let id = list[1]["id"].as_str().unwrap();
    Run::from(
        world.command(&["run", "--session", id, "More"]).current_dir(&world.home).output().unwrap(),
    )
    .exits(0);
    let request = world.model.request(2);
    assert_eq!(request.path, "/v1/messages");
    assert_has(
        &request.body.to_string(),
        &["my project", "this log\\n\\nerror 42", "One.", "More"],
    );
    assert_has(
        &world.tenon(&["run", "--session", "nope", "Hi"]).exits(2).stderr,
        &["no session nope"],
    );
}

#[test]
fn a_crash_during_a_tool_can_be_resumed() {
    let world = World::new(&[("a.txt", "a")]);
    world.model.script([edit("a.txt", "a", "b").call("bash", json!({ "command": "true" }))]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    lsp.approval();
    lsp.kill();

    let mut lsp = world.lsp();
    assert_eq!(lsp.ask("tenon/session/list", json!({}))[0]["status"], "interrupted");
    world.model.script([say("Going on.")]);
    lsp.ask("tenon/session/resume", json!({ "session": session }));
    assert_eq!(lsp.entry("turnEnd")["outcome"], "aborted");
    assert_eq!(lsp.entry("turnEnd")["outcome"], "done");
    assert_has(&world.model.request(1).news().concat(), &["Edited a.txt", "cut off", "restarted"]);
    assert!(lsp.request("tenon/session/resume", json!({ "session": session })).is_err());

    world.tenon(&["run", "--continue", "/revert"]).exits(0);
    assert_eq!(world.read("a.txt"), "a");
}

#[test]
fn a_turn_cut_off_by_a_reload_is_interrupted_not_aborted() {
    let world = World::new(&[]);
    world.model.script([say("Half").then_hang(), say("Whole.")]);
    let mut lsp = world.lsp();
    lsp.chat("Go");
    lsp.event(|it| it["type"] == "text");
    drop(lsp);
    assert_eq!(sessions(&world)[0]["status"], "interrupted");
    assert_eq!(world.tenon(&["run", "--continue", "Again"]).exits(0).stdout, "Whole.\n");
}

#[test]
fn one_process_drives_a_session_and_another_follows() {
    let world = World::new(&[]);
    world.model.script([bash("true"), say("Done."), say("Mine now.")]);
    let (mut driver, mut follower) = (world.lsp(), world.lsp());
    let session = driver.chat("Go");
    let approval = driver.approval();

    assert_eq!(follower.snapshot(&session)["info"]["status"], "elsewhere");
    assert_eq!(follower.send(&session, "Me too"), json!(null));

    driver.answer(&session, &approval, "reject");
    follower.event(|it| it["info"]["status"] == "idle");
    assert_eq!(follower.entry("turnEnd")["outcome"], "done");
    assert_eq!(world.model.request(1).last(), "Me too");
    follower.send(&session, "And now?");
    follower.entry("turnEnd");
    assert_eq!(driver.snapshot(&session)["entries"], follower.snapshot(&session)["entries"]);
}

#[test]
fn several_processes_start_on_a_new_store_at_once() {
    let world = World::new(&[]);
    world.model.script(vec![say("Hi."); 6]);
    let children: Vec<_> = (0..6).map(|_| world.command(&["run", "Hi"]).spawn().unwrap()).collect();
    children.into_iter().for_each(|it| drop(Run::from(it.wait_with_output().unwrap()).exits(0)));
    assert_eq!(sessions(&world).as_array().unwrap().len(), 6);
}

#[test]
fn a_garbage_store_is_set_aside_and_the_user_is_told() {
    let world = World::new(&[]);
    world.write(world.tenon_home.join("data/sessions.db"), "garbage ".repeat(999));
    let mut lsp = world.lsp();
    assert_eq!(lsp.ask("tenon/session/list", json!({})), json!([]));
    let warning = lsp.take(|it| it["method"] == "window/showMessage");
    let (_, path) = warning["params"]["message"].as_str().unwrap().rsplit_once(" at ").unwrap();
    assert!(world.read(path.trim_end_matches('.')).starts_with("garbage"));
}

#[test]
fn ctrl_c_aborts_the_turn_and_keeps_what_was_said() {
    let world = World::new(&[]);
    world.model.script([say("Partly").then_hang(), say("Fully.")]);
    let mut child = world.command(&["run", "Go"]).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; 6]).unwrap();
    world.program("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_has(&Run::from(child.wait_with_output().unwrap()).exits(130).stderr, &["Aborted."]);
    world.tenon(&["run", "--continue", "Go on"]).exits(0);
    assert_has(&world.model.request(1).body.to_string(), &["Partly", "Go on"]);
}
