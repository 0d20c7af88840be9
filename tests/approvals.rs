//! What asks, what does not, and what an answer means.

use crate::harness::*;

#[test]
fn a_command_asks_and_a_rejection_carries_its_reason() {
    let world = World::new(&[]);
    world.model.script([bash("touch no"), bash("touch yes"), say("Done.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let approval = lsp.approval();
    assert_eq!(
        approval["subject"],
        json!({ "type": "command", "command": "touch no", "sandboxed": true })
    );
    let params = json!({ "session": session, "approval": approval["id"], "decision": "reject", "reason": "Wrong name." });
    lsp.ask("tenon/session/answer", params);
    let approval = lsp.approval();
    lsp.answer(&session, &approval, "allow");
    lsp.entry("turnEnd");
    assert_eq!(world.model.request(1).last(), "The user rejected this. Reason: Wrong name.");
    assert!(!world.has("no") && world.has("yes"));
}

#[test]
fn always_saves_a_prefix_for_this_project_only() {
    let world = World::new(&[("other/a", "")]);
    world
        .model
        .script([bash("ls -a").call("bash", json!({ "command": "ls other" })), say("Done.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let approval = lsp.approval();
    assert_eq!(approval["always"], "Always allow `ls` in this project");
    lsp.answer(&session, &approval, "always");
    lsp.entry("turnEnd");
    assert_eq!(world.turn(&[], [bash("ls other")]), ["a"]);
    assert_has(&world.turn(&["-C", "other"], [bash("ls")])[0], &["rejected"]);
}

#[test]
fn a_rule_never_covers_a_chained_or_destructive_command() {
    let world = World::new(&[("keep/a", "")]);
    world.settings(json!({ "approvals": { "allow": ["ls", "git"] } }));
    let lines = [
        "ls && touch x",
        "ls; touch x",
        "ls\ntouch x",
        "ls $(touch x)",
        "ls > x",
        "git clean -fdx",
    ];
    for result in world.turn(&[], lines.map(bash)) {
        assert_has(&result, &["rejected"]);
    }
    assert!(!world.has("x"));
}

#[test]
fn sandboxed_mode_asks_only_for_what_the_sandbox_does_not_contain() {
    let world = World::new(&[("build/a", ""), (".env", "TOKEN=1")]);
    let outside = call("bash", json!({ "command": "touch ../home/x", "unsandboxed": true }));
    let results =
        world.turn(&["--approve", "sandboxed"], [bash("rm -rf build"), bash("cat .env"), outside]);
    assert!(!world.has("build"));
    assert_has(&results[1], &["rejected"]);
    assert_has(&results[2], &["rejected"]);
    let results = world.turn(&["--approve", "sandboxed", "--full-access"], [bash("true")]);
    assert_has(&results[0], &["rejected"]);
}

#[test]
fn one_mode_asks_before_each_edit_with_its_diff() {
    let world = World::new(&[("a.txt", "one\ntwo\n")]);
    world.settings(json!({ "approvals": { "edits": "ask" } }));
    world.model.script([edit("a.txt", "two", "2"), say("Done.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go");
    let approval = lsp.approval();
    assert_eq!(approval["subject"]["diffs"][0]["patch"], "@@ -1,2 +1,2 @@\n one\n-two\n+2\n");

    world.write("a.txt", "ONE\ntwo\n");
    lsp.answer(&session, &approval, "allow");
    let approval = lsp.approval();
    assert_has(approval["subject"]["diffs"][0]["patch"].as_str().unwrap(), &[" ONE\n"]);
    lsp.answer(&session, &approval, "allow");
    lsp.entry("turnEnd");
    assert_eq!(world.read("a.txt"), "ONE\n2\n");
}

#[test]
fn file_tools_ask_for_secrets_configuration_and_the_outside() {
    let world = World::new(&[(".env", "TOKEN=1"), (".git/config", "")]);
    world.write(world.home.join("diary.txt"), "Dear diary");
    std::os::unix::fs::symlink(&world.home, world.root.join("link")).unwrap();
    let read = |path: &str| call("read_file", json!({ "path": path }));
    let write = |path: &str| call("write_file", json!({ "path": path, "content": "x" }));
    let outside = || {
        [
            read("~/diary.txt"),
            read("link/diary.txt"),
            write("../x"),
            write("link/x"),
            write("new/../../x"),
        ]
    };
    let inside = || {
        [
            read(".env"),
            edit(".env", "TOKEN=2", "x"),
            write(".git/hooks/pre-commit"),
            write(".mcp.json"),
        ]
    };
    for result in world.turn(&[], outside().into_iter().chain(inside())) {
        assert_has(&result, &["rejected"]);
    }
    for result in world.turn(&["--approve", "all"], outside()) {
        assert_has(&result, &["rejected"]);
    }
    assert!(!world.has("../x") && !world.has("link/x") && !world.has(".mcp.json"));

    assert_eq!(world.call("read_file", json!({ "path": ".env" })), "1\tTOKEN=1\n");
    assert_eq!(world.turn(&["--full-access"], [read("~/diary.txt")]), ["1\tDear diary\n"]);
    assert_has(
        &world.call("read_file", json!({ "path": world.settings_path() })),
        &["belongs to Tenon"],
    );
}

#[test]
fn a_terminal_is_asked_and_sees_the_command_as_text() {
    let world = World::new(&[("a.txt", "old\n")]);
    world.model.script([
        bash("touch no #\u{1b}[2K\r"),
        bash("touch yes"),
        edit("a.txt", "old", "new"),
        say("Done\u{1b}]0;x\u{7}."),
    ]);
    let driver = "
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
answers, seen = [b'what\\n', b'n not that\\n', b'y\\n'], b''
try:
    while chunk := os.read(terminal, 4096):
        seen += chunk
        if seen.endswith(b'\\n> '): os.write(terminal, answers.pop(0))
except OSError: pass
sys.stdout.buffer.write(seen)";
    let mut python = world.program("python3");
    python.env_remove("NO_COLOR").env("TERM", "xterm").args([
        "-c",
        driver,
        env!("CARGO_BIN_EXE_tenon"),
        "run",
        "Go",
    ]);
    let screen = Run::from(python.output().unwrap()).exits(0).stdout;
    assert_has(
        &screen,
        &[
            "Run this command?",
            "touch no #\\u{1b}[2K\\r",
            "Reject",
            "\u{1b}[31m-old",
            "\u{1b}[32m+new",
            "Done\\u{1b}]0",
        ],
    );
    assert_has(world.model.request(1).last(), &["Reason: not that"]);
    assert!(!world.has("no") && world.has("yes"));
}
