//! Long sessions and many sessions: in the server, and in the VS Code panel.

use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use tenon_harness::{Lsp, Step, Value, World, call, json, say};

use crate::{Args, median, milliseconds};

const REPLY: &str = "The total now **includes** tax, in `src/cart.ts:12`:\n\n```ts\nexport const due = total(cart, 0.2);\n```\n\n- one\n- two\n\n";

/// Takes a turn, and returns the milliseconds from its first reply to its second request.
fn turn(world: &World, lsp: &mut Lsp, session: &str, number: usize) -> f64 {
    let reply = REPLY.repeat(if number % 100 == 50 { 400 } else { 1 });
    let (sent, began) = channel();
    world.model.respond(move |_| {
        sent.send(Instant::now()).unwrap();
        call("read_file", json!({ "path": "a.txt" }))
    });
    world.model.script([say(&reply)]);
    let opened = lsp.send(session, &format!("Turn {number}"));
    let ended = lsp.event(|it| it["entry"]["turn"] == opened)["seq"].as_u64();
    lsp.event(|it| it["info"]["status"] == "idle" && it["seq"].as_u64() > ended);
    lsp.forget();
    let requests = world.model.take_requests();
    milliseconds(requests[1].at - began.recv().unwrap())
}

fn create(lsp: &mut Lsp) -> String {
    lsp.ask("tenon/session/create", json!({}))["info"]["id"].as_str().unwrap().into()
}

pub fn time(_: &Args) {
    let world = World::new(&[("a.txt", "alpha")]);
    let mut lsp = world.lsp();
    let session = create(&mut lsp);
    let steps: Vec<_> = (0..1005).map(|number| turn(&world, &mut lsp, &session, number)).collect();
    println!("\n| Sessions | ms |\n|---|--:|");
    for at in [10, 100, 1000] {
        println!(
            "| A `read_file` step at turn {at} | {:.1} |",
            median(steps[at - 5..at + 5].to_vec())
        );
    }

    let chunks = REPLY.repeat(400) + "###### End";
    let chunks = chunks
        .as_bytes()
        .chunks(40)
        .map(|it| json!({ "choices": [{ "delta": { "content": str::from_utf8(it).unwrap() } }] }));
    let end = json!({ "choices": [{ "finish_reason": "stop" }] });
    world.model.script([Step::events(chunks.chain([end])).paced(Duration::from_millis(5))]);
    let panel: Value = serde_json::from_str(&world.vscode("bench")).unwrap();
    println!("| The panel opens that session | {:.0} |", panel["opening"].as_f64().unwrap());
    println!("| The panel's tasks over 50 ms while 45 kB streams into it | {} |", panel["tasks"]);
    world.model.take_requests();

    drop(lsp);
    let mut lsp = world.lsp();
    world.model.script(vec![say("Notes."); 50]);
    world.tenon(&["run", "--continue", "/compact"]).exits(0);
    world.model.clear();
    world.model.take_requests();
    let compacted = median((0..10).map(|number| turn(&world, &mut lsp, &session, number)));
    println!("| The same step at turn 1000, after a compaction | {compacted:.1} |");

    for number in 0..5000 {
        let session = create(&mut lsp);
        turn(&world, &mut lsp, &session, number);
    }
    for (name, args) in
        [("Listing", &["sessions"][..]), ("Searching", &["sessions", "search", "tax"])]
    {
        let time = median((0..9).map(|_| {
            let began = Instant::now();
            assert!(world.tenon(args).stdout.lines().count() > 5000);
            milliseconds(began.elapsed())
        }));
        println!("| {name} 5,000 sessions with `tenon sessions` | {time:.0} |");
    }
}
