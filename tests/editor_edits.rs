//! Edits to files that are open in the editor.

use crate::harness::*;

fn editor(world: &World) -> Lsp {
    Lsp::start(world, &world.root, json!({ "experimental": { "tenon": { "applyEdit": true } } }))
}

fn replacing_line(line: u32, text: &str) -> Value {
    let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line + 1, "character": 0 } });
    json!([{ "range": range, "newText": text }])
}

#[test]
fn an_edit_goes_through_the_buffer_and_is_worked_out_again_if_the_user_types() {
    let world = World::new(&[("a.txt", "\u{feff}one\ntwo\nthree\n")]);
    let mut lsp = editor(&world);
    lsp.open("a.txt", "ONE\ntwo\nthree\n");
    world.model.script([
        call("grep", json!({ "pattern": "ONE" })),
        edit("a.txt", "three", "3"),
        say("Done."),
    ]);
    lsp.chat("Go");
    assert_eq!(lsp.entry("toolResult")["output"], "a.txt:1:ONE");

    let request = lsp.take(|it| it["method"] == "tenon/applyEdit");
    assert_eq!(
        request["params"],
        json!({ "uri": lsp.uri("a.txt"), "version": 1, "edits": replacing_line(2, "3\n") })
    );
    lsp.respond(&request, json!({}));
    lsp.change("a.txt", 2, json!([{ "text": "zero\nONE\ntwo\nthree\n" }]));

    let request = lsp.take(|it| it["method"] == "tenon/applyEdit");
    assert_eq!(request["params"]["edits"], replacing_line(3, "3\n"));
    world.write("a.txt", "\u{feff}zero\nONE\ntwo\n3\n");
    lsp.respond(&request, json!({ "version": 3 }));
    lsp.change("a.txt", 3, json!([{ "text": "zero\nONE\ntwo\n3\n" }]));
    assert_eq!(lsp.entry("toolResult")["output"], "Edited a.txt (+1 -1).");
    lsp.entry("turnEnd");
}

#[test]
fn an_unmodified_buffer_does_not_hide_the_disk() {
    let world = World::new(&[("a.txt", "old\n")]);
    let mut lsp = editor(&world);
    lsp.open("a.txt", "old\n");
    lsp.ask("tenon/models", json!({}));
    world.write("a.txt", "new\n");
    world.model.script([edit("a.txt", "new", "newer"), say("Done.")]);
    lsp.chat("Go");
    lsp.entry("turnEnd");
    assert_eq!(world.read("a.txt"), "newer\n");
}

#[test]
fn a_client_can_say_that_a_buffer_is_unmodified() {
    let world = World::new(&[("a.txt", "disk\n")]);
    let mut lsp = editor(&world);
    lsp.open("a.txt", "buffer\n");
    let read = || call("read_file", json!({ "path": "a.txt" }));
    world.model.script([read(), say("Done."), read(), say("Done.")]);
    let session = lsp.chat("Go");
    assert_eq!(lsp.entry("toolResult")["output"], "1\tbuffer\n");
    lsp.entry("turnEnd");
    lsp.notify("tenon/didChangeModified", json!({ "uri": lsp.uri("a.txt"), "modified": false }));
    lsp.send(&session, "Again");
    assert_eq!(lsp.entry("toolResult")["output"], "1\tdisk\n");
    lsp.entry("turnEnd");
}

#[test]
fn a_client_that_takes_no_edits_never_loses_unsaved_work() {
    let world = World::new(&[("clean.txt", "a\n"), ("dirty.txt", "a\n")]);
    let mut lsp = world.lsp();
    lsp.open("clean.txt", "a\n");
    lsp.open("dirty.txt", "a\nunsaved\n");
    world.model.script([
        edit("clean.txt", "a\n", "b\n"),
        edit("dirty.txt", "a\n", "b\n"),
        say("Done."),
    ]);
    lsp.chat("Go");
    lsp.entry("turnEnd");
    assert_eq!((world.read("clean.txt"), world.read("dirty.txt")), ("b\n".into(), "a\n".into()));
    assert_has(world.model.request(2).last(), &["unsaved changes"]);
}
