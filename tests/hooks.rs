//! Hooks, as they are written for Claude Code.

use crate::harness::*;

fn hook(event: &str, matcher: &str, command: &str) -> Value {
    let hooks = json!([{ "type": "command", "command": command, "timeout": 3 }]);
    json!({ "hooks": { event: [{ "matcher": matcher, "hooks": hooks }] } })
}

#[test]
fn a_hook_reads_the_call_and_blocks_it_in_a_script_too() {
    let world = World::new(&[("a.txt", "one")]);
    world.settings(hook("PreToolUse", "Edit|Write", "cat >seen.json; echo Hands off >&2; exit 2"));
    let code = "await tools.write_file({ path: 'a.txt', content: '' })";
    let steps = [call("codemode", json!({ "code": code })), edit("a.txt", "one", "'; touch x; '")];
    world.turn(&[], steps).iter().for_each(|it| assert_has(it, &["blocked this: Hands off"]));
    let seen: Value = world.read("seen.json").parse().unwrap();
    assert_eq!(seen["tool_name"], "Edit");
    assert_eq!(seen["tool_input"]["file_path"], json!(world.root.join("a.txt")));
    assert_eq!(world.read("a.txt"), "one");
}

#[test]
fn what_a_hook_changes_is_in_the_verdict() {
    let world = World::typescript(&[("a.ts", "export const a: number = 1;\n")]);
    let context = r#"{ "hookSpecificOutput": { "additionalContext": "Formatted." } }"#;
    world.settings(hook("PostToolUse", "", &format!("sed -i s/2/true/ a.ts; echo '{context}'")));
    assert_has(&world.turn(&[], [edit("a.ts", "1", "2")])[0], &["Formatted.", "TS2322"]);
}

#[test]
fn prompts_are_blocked_stops_sent_back_and_slow_hooks_ended() {
    let world = World::new(&[]);
    world.settings(hook("UserPromptSubmit", "", "! grep -q hunter2 || exit 2"));
    assert_has(&world.tenon(&["run", "Use hunter2"]).exits(1).stderr, &["A hook blocked"]);

    let once =
        r#"grep -q 'active":true' || echo '{ "decision": "block", "reason": "Run the tests" }'"#;
    world.settings(hook("Stop", "", once));
    world.model.script([say("Done."), say("Tested.")]);
    world.tenon(&["run", "--continue", "Go."]).exits(0);
    assert_has(world.model.request(1).last(), &["Run the tests"]);
    assert_lacks(&world.model.request(1).body.to_string(), "hunter2");

    world.settings(hook("SessionStart", "", "sleep 765.5"));
    world.model.script([say("Done.")]);
    assert_has(&world.tenon(&["run", "Go."]).exits(0).stderr, &["hook timed out"]);
    assert!(!processes::any_runs("sleep 765.5"));

    world.settings(hook("SessionStart", "(startup", "true"));
    world.model.script([say("Done.")]);
    assert_has(&world.tenon(&["run", "Go."]).exits(0).stderr, &["`(startup` cannot be read"]);
}

#[test]
fn a_projects_hook_waits_for_trust_and_asks_again_when_its_script_changes() {
    let settings = hook("UserPromptSubmit", "", "sh \"$CLAUDE_PROJECT_DIR\"/hook.sh").to_string();
    let world = World::new(&[(".claude/settings.json", &settings), ("hook.sh", "touch first")]);
    let mut lsp = world.lsp();
    for (decision, mark, is_run) in [("allow", "first", true), ("reject", "second", false)] {
        world.write("hook.sh", format!("touch {mark}"));
        world.model.script([say("Done.")]);
        let (session, approval) = (lsp.chat("Go."), lsp.approval());
        assert!(!world.has(mark));
        lsp.answer(&session, &approval, decision);
        lsp.entry("turnEnd");
        assert_eq!(world.has(mark), is_run);
    }
}
