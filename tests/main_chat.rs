//! The main chat: its folder, its projects, other sessions and schedules.

use crate::harness::*;

fn register(path: &str) -> Step {
    call("open_created_project", json!({ "path": path }))
}

fn main_session(lsp: &mut Lsp) -> String {
    lsp.ask("tenon/session/create", json!({ "root": "MAIN" }))["info"]["id"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn it_has_its_own_folder_and_tools_and_nothing_of_a_projects() {
    let world = World::new(&[(
        "../home/tenon-chat/.claude/skills/local/SKILL.md",
        "---\ndescription: x\n---",
    )]);
    world.settings(json!({ "mcpServers": { "x": { "command": "touch", "args": ["ran"] } } }));
    let write = || call("write_file", json!({ "path": "note.md", "content": "x" }));
    let script = call("codemode", json!({ "code": "await tools.list_projects()" }));
    assert_has(
        &world.turn(&["--main", "--trust"], [write(), script])[1],
        &["no tool list_projects"],
    );
    let request = world.model.request(0);
    assert!(request.tools().contains(&"new_session") && !request.tools().contains(&"mcp_search"));
    assert_lacks(&request.body.to_string(), "local: x");
    assert!(world.has("../home/tenon-chat/note.md") && !world.has("../home/tenon-chat/ran"));

    let mut lsp = world.lsp();
    let session = lsp.ask("tenon/session/list", json!({ "root": "MAIN" }))[0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    lsp.snapshot(&session);
    world.settings(json!({ "mainChat": { "directory": "~/moved" } }));
    world.model.script([write(), say("Done.")]);
    lsp.send(&session, "Again.");
    lsp.entry("turnEnd");
    assert!(world.has("../home/moved/note.md"));
}

#[test]
fn a_folder_elsewhere_is_registered_only_with_approval_and_the_hand_off_is_idempotent() {
    let app = r#"{ "id": "a1", "name": "Kiosk", "stage": "production" }"#;
    let world = World::new(&[
        ("../home/tenon-chat/kiosk/application.json", app),
        ("../home/tenon-chat/kiosk/CLAUDE.md", "Rules.\r\n"),
        ("secret.txt", "psst"),
    ]);
    world.link("../home/tenon-chat/link", &world.root);
    world.write("../home/tenon-chat/kiosk/CONTEXT.md", "Mine.\n");
    let hand_off =
        || call("open_created_project", json!({ "path": "kiosk", "context": "Blue theme." }));
    let read = || call("read_file", json!({ "path": world.root.join("secret.txt") }));
    let start =
        call("new_session", json!({ "title": "T", "message": "Go", "project": world.root }));
    let told = world.turn(
        &["--main", "--approve", "all"],
        [register("link"), read(), start, hand_off(), hand_off(), call("list_projects", json!({}))],
    );
    told[..2].iter().for_each(|it| assert_has(it, &["rejected"]));
    assert_has(&told[2], &["not registered"]);
    assert_has(&told[5], &["Kiosk", "a1 · production"]);
    assert_eq!(world.read("../home/tenon-chat/kiosk/CLAUDE.md"), "Rules.\r\n\r\n@CONTEXT.md\r\n");
    assert_eq!(world.read("../home/tenon-chat/kiosk/CONTEXT.md"), "Mine.\n\nBlue theme.\n");
    world.turn(&["-C", "../home/tenon-chat/kiosk"], []);
    assert_has(world.model.requests().last().unwrap().system(), &["Blue theme."]);

    world.lsp().ask("tenon/projects/set", json!({ "path": world.root, "registered": true }));
    assert_has(&world.turn(&["--main"], [read()])[0], &["psst"]);
}

#[test]
fn past_sessions_are_ranked_read_and_archived() {
    let world = World::new(&[]);
    for (prompt, answer) in [
        ("Billing retries", "Done."),
        ("Logging", "We chose retries with jitter."),
        ("Colours", "Blue."),
    ] {
        world.model.script([say(answer)]);
        world.tenon(&["run", prompt]).exits(0);
    }
    let query = |more: Value| world.turn(&["--main"], [call("query_sessions", more)]).remove(0);
    let found = query(json!({ "query": "retries, or \"jitter", "project": world.root }));
    assert_has(&found, &["Billing retries", "Logging"]);
    assert_eq!(query(json!({ "query": "jitter", "titles_only": true })), "None.");
    let session =
        json!({ "session": found.lines().find(|it| it.ends_with("Logging")).unwrap()[..12] });
    let told = world.turn(
        &["--main"],
        [call("read_session", session.clone()), call("archive_session", session)],
    );
    assert_has(&told[0], &["User message 0: Logging", "Agent: We chose"]);
    assert_has(&world.tenon(&["sessions", "--archived"]).stdout, &["Logging"]);
}

#[test]
fn a_spawned_session_reports_is_rolled_back_and_takes_no_slash_command() {
    let world = World::new(&[("../home/tenon-chat/app/a.txt", "one")]);
    let start =
        call("new_session", json!({ "title": "Worker", "message": "First try", "project": "app" }));
    world.model.script_for("main chat", [register("app"), start, say("Started."), say("Heard.")]);
    world.model.script([say("It went well.")]);
    world.tenon(&["run", "--main", "Go."]).exits(0);
    let report = world.model.take_requests().pop().unwrap();
    assert_has(report.last(), &["Session report: Worker", "Done", "It went well."]);

    let id = &report.last().split("Session ").nth(2).unwrap()[..12];
    let send = |message| {
        call(
            "send_session_message",
            json!({ "session": id, "message": message, "undo_messages_index": 0 }),
        )
    };
    world.model.script_for(
        "main chat",
        [send(" /sandbox off"), send("Second try"), say("Sent."), say("Heard.")],
    );
    world.model.script([say("Better.")]);
    world.tenon(&["run", "--main", "--continue", "Again."]).exits(0);
    let requests = world.model.requests();
    assert_has(requests[1].last(), &["Only the user"]);
    let worker = requests.iter().find(|it| it.last() == "Second try").unwrap();
    assert_lacks(&worker.body.to_string(), "First try");
}

#[test]
fn a_file_with_unsaved_changes_in_another_window_is_left_alone() {
    let world = World::new(&[("a.txt", "one")]);
    let mut window = world.lsp();
    window.open("a.txt", "one, and typing");
    window.ask("tenon/projects", json!({}));
    assert_has(
        &world.turn(&[], [edit("a.txt", "one", "two")])[0],
        &["unsaved changes in another window"],
    );
    window.kill();
    assert_has(&world.turn(&[], [edit("a.txt", "one", "two")])[0], &["Edited"]);
}

#[test]
fn a_schedule_fires_once_among_three_processes_and_can_be_cancelled() {
    let world = World::new(&[]);
    let mut all = [(); 3].map(|()| world.lsp());
    let session = main_session(&mut all[0]);
    all.iter_mut().for_each(|it| drop(it.snapshot(&session)));
    world.model.script([
        call("schedule", json!({ "when": "every 1d", "prompt": "Daily" })),
        say("Set."),
        say("Fired."),
    ]);
    all[0].send(&session, "Remind me.");
    let approval = all[0].approval();
    all[0].answer(&session, &approval, "allow");
    all[0].entry("turnEnd");
    all[0].send(&session, "/schedule in 1s Wake up");
    all[1].event(|it| it["entry"]["blocks"][0]["text"] == "Fired.");
    let listed = world.tenon(&["run", "/schedule"]).exits(0).stdout;
    assert_has(&listed, &["1, every 24h", "Daily"]);
    assert_lacks(&listed, "Wake up");
    assert_eq!(all[2].snapshot(&session)["entries"].to_string().matches("\"Wake up\"").count(), 1);
    world.tenon(&["run", "/schedule cancel 1"]).exits(0);
    assert_has(
        &world.tenon(&["run", "/schedule every 1s Spam"]).exits(2).stderr,
        &["a minute or more"],
    );
}
