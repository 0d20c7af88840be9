//! The `tenon/*` protocol and its event stream.

use tenon_agent::{Event, Snapshot, Update};

use crate::harness::*;

#[test]
fn a_snapshot_and_the_events_after_it_give_every_later_snapshot() {
    let world = World::new(&[("a.txt", "a")]);
    world.model.script([
        say("Lost").then_overloaded(),
        say("First.")
            .thinking("Hm.")
            .call("bash", json!({ "command": "echo one; sleep 0.1; echo two" })),
        edit("a.txt", "a", "b"),
        say("Half").then_hang(),
    ]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let mut snapshots: Vec<Snapshot> = Vec::new();
    loop {
        let snapshot = lsp.snapshot(&session);
        if let Some(approval) = snapshot["live"]["approvals"].get(0) {
            lsp.answer(&session, approval, "allow");
        }
        if snapshot["live"]["text"] == "Half" {
            lsp.ask("tenon/session/abort", json!({ "session": session }));
        }
        snapshots.push(serde_json::from_value(snapshot.clone()).unwrap());
        snapshots.dedup();
        if snapshot["info"]["status"] == "idle" {
            break;
        }
    }
    lsp.event(|it| it["info"]["status"] == "idle");
    assert!(snapshots.len() > 3);

    for pair in snapshots.windows(2) {
        let mut view = pair[0].clone();
        for event in &lsp.events[pair[0].seq as usize..pair[1].seq as usize] {
            let Event { seq, update, .. } = serde_json::from_value(event.clone()).unwrap();
            view.seq = seq;
            view.live.apply(&update);
            match update {
                Update::Entry { entry } => view.entries.push(entry),
                Update::Session { info } => view.info = info,
                Update::Overview { overview } => view.overview = overview,
                _ => {}
            }
        }
        assert_eq!(view, pair[1]);
    }
}

#[test]
fn an_abort_withdraws_the_approval_and_answers_every_call() {
    let world = World::new(&[("a.txt", "a")]);
    let second = json!({ "path": "a.txt", "old_text": "a", "new_text": "b" });
    world.model.script([bash("touch x").call("edit_file", second), say("Fine.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let approval = lsp.approval();
    assert_eq!(lsp.snapshot(&session)["info"]["status"], "waiting");

    lsp.ask("tenon/session/abort", json!({ "session": session }));
    assert_eq!(lsp.entry("turnEnd")["outcome"], "aborted");
    assert_eq!(lsp.snapshot(&session)["live"]["approvals"], json!([]));
    let late = json!({ "session": session, "approval": approval["id"], "decision": "allow" });
    assert!(lsp.request("tenon/session/answer", late).is_err());

    lsp.send(&session, "Never mind");
    assert_eq!(lsp.entry("turnEnd")["outcome"], "done");
    assert!(!world.has("x") && world.read("a.txt") == "a");
}

#[test]
fn sessions_in_several_roots_run_at_once() {
    let world = World::new(&[("other/a.txt", "inner")]);
    world.model.script([say("…").then_hang()]);
    let mut lsp = world.lsp();
    let first = lsp.chat("Wait");
    world.model.request(0);
    world.model.script([call("read_file", json!({ "path": "a.txt" })), say("Done.")]);
    let root = world.root.join("other");
    let second = lsp.ask("tenon/session/create", json!({ "root": root }))["info"]["id"].take();
    lsp.send(second.as_str().unwrap(), "Read");
    assert_eq!(lsp.entry("toolResult")["output"], "1\tinner\n");
    lsp.entry("turnEnd");

    let list = lsp.ask("tenon/session/list", json!({}));
    assert_eq!(
        (&list[0]["id"], &list[0]["status"], &list[1]),
        (&json!(first), &json!("running"), &json!(null))
    );
    assert_eq!(lsp.ask("tenon/session/list", json!({ "root": root }))[0]["title"], "Read");
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let world = World::new(&[]);
    let mut lsp = world.lsp();
    let mut refused = |bytes: &[u8], code: i32| {
        lsp.write_raw(bytes);
        let error = lsp.take(|it| it["error"].is_object())["error"].take();
        assert_eq!(error["code"], code, "{error}");
        assert_eq!(lsp.ask("tenon/session/list", json!({})), json!([]));
    };
    refused(b"Content-Length: 5\r\n\r\n{nope", -32700);
    refused(b"Content-Length: 2\r\n\r\n\xFF\xFE", -32700);
    refused(b"Content-Length: many\r\n\r\n{}", -32700);
    refused(b"Content-Length: 99999999999\r\n\r\n", -32700);
    refused(b"Content-Length: 2\r\n\r\n[]", -32600);

    let error = lsp.request("tenon/session/send", json!({ "session": 1 })).unwrap_err();
    assert_eq!(error["code"], -32602);
    assert_eq!(lsp.request("tenon/nothing", json!({})).unwrap_err()["code"], -32601);
    assert!(lsp.request("tenon/session/open", json!({ "session": "../x" })).is_err());
}
