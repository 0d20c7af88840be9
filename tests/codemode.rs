//! Scripts that call the agent's tools.

use crate::harness::*;

fn script(code: &str) -> Step {
    call("codemode", json!({ "code": code }))
}

#[test]
fn only_the_output_and_one_verdict_reach_the_model() {
    let files = [("a.ts", "export const a: number = 1; // private\n"), ("b.txt", "private")];
    let world = World::typescript(&files);
    let code =
        "const all = await Promise.all(['a.ts', 'b.txt'].map((path) => tools.read_file({ path })));
        await tools.edit_file({ path: 'a.ts', old_text: '1', new_text: 'true' });
        await tools.read_file({ path: 'gone' }).catch((error) => console.log(error.message));
        return { count: all.length };";
    world.model.script([script(code), say("A"), say("B"), say("C")]);
    let run = world.tenon(&["run", "--json", "Go."]).exits(1);
    let told = world.model.request(1);
    assert_has(told.last(), &["gone does not exist", r#"{"count":2}"#, "1 new error"]);
    assert_lacks(told.last(), "private");
    let trace = run.entries("toolResult")[0]["trace"].take();
    assert_has(trace.as_str().unwrap(), &["const all", "✓ Edit a.ts (", " ms)", "✗ Read gone"]);
}

#[test]
fn a_script_has_no_way_around_approvals_and_limits() {
    let cases = [
        ("await tools.bash({ command: 'touch x' })", "rejected"),
        ("await tools.ask_user({ question: '?' })", "There is no tool ask_user"),
        ("await tools.agent({})", "There is no tool agent"),
        (
            "return [typeof fetch, typeof setTimeout, typeof require].join()",
            "undefined,undefined,undefined",
        ),
        ("await import('fs')", "The script failed"),
        ("const all = []; for (;;) all.push(new Uint8Array(1 << 24))", "out of memory"),
        ("const f = () => f(); f()", "stack"),
        ("for (;;) console.log('x'.repeat(999))", "its output passed"),
        ("await new Promise(() => {})", "nothing will settle"),
        ("for (;;) await 0", "more than 10 s"),
        ("return )", "SyntaxError"),
    ];
    let world = World::new(&[]);
    let told = world.turn(&[], cases.map(|it| script(it.0)));
    told.iter().zip(cases).for_each(|(told, case)| assert_has(told, &[case.1]));
    assert!(!world.has("x"));
}

#[test]
fn values_rewind_and_fork_with_the_session() {
    let world = World::new(&[]);
    let count = || [script("store('n', (load('n') ?? 0) + 1); return load('n')")];
    assert_eq!(world.turn(&[], count()), ["1"]);
    assert_eq!(world.turn(&["--continue"], count()), ["2"]);
    world.tenon(&["run", "--continue", "/undo"]).exits(0);
    assert_eq!(world.turn(&["--continue", "--fork"], count()), ["2"]);
}

#[test]
fn a_script_finds_mcp_tools_and_classifies() {
    let world = World::new(&[]);
    let server = json!({ "command": "node", "args": [peer("awkward-mcp.mjs")] });
    world.settings(json!({ "mcpServers": { "odd": server } }));
    let code = "const { name } = JSON.parse((await searchTools('grow')).split('\\n')[0]);
        return classify(await tools[name](), ['good', 'bad']);";
    assert_eq!(
        world.turn(&["--approve", "all"], [script(code), say("Good.")]),
        ["ran grow", "good"]
    );

    world.settings(json!({ "codemode": { "enabled": false } }));
    assert_has(&world.call("codemode", json!({ "code": "" })), &["There is no tool codemode"]);
}
