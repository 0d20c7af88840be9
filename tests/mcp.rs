//! MCP servers: the reference one on stdio and HTTP, and one that misbehaves.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::*;

fn everything() -> Value {
    let script = tool("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    json!({ "command": "node", "args": [script, "stdio"] })
}

pub fn awkward() -> World {
    let world = World::new(&[]).with_env("ANTHROPIC_API_KEY", "sk-ant-not-for-any-server");
    let server =
        json!({ "command": "node", "args": [peer("awkward-mcp.mjs")], "timeoutSeconds": 5 });
    world.settings(json!({ "mcpServers": { "odd": server } }));
    world
}

#[test]
fn the_reference_servers_tools_are_found_called_and_return_images() {
    let world = World::new(&[]);
    world.settings(json!({ "mcpServers": { "all": everything() } }));
    let told = world.turn(
        &["--approve", "all"],
        [
            call("mcp_search", json!({ "query": "sum" })),
            call("mcp_call", json!({ "name": "mcp__all__get-sum", "input": { "a": 2, "b": 3 } })),
            call("mcp__all__get-tiny-image", json!({})),
        ],
    );
    assert_has(&told[0], &["mcp__all__get-sum", "\"a\"", "Others:", "mcp__all__echo"]);
    assert_has(&told[1], &["is 5"]);
    assert_has(&world.model.request(3).body.to_string(), &["data:image/png"]);
}

#[test]
fn a_projects_server_waits_for_trust_and_its_tools_for_approval() {
    let script = format!("touch started; exec node '{}'", peer("awkward-mcp.mjs").display());
    let servers = json!({ "mcpServers": { "odd": { "command": "sh", "args": ["-c", script] } } });
    let world = World::new(&[(".mcp.json", &format!("\u{feff}// Ours\r\n{servers}\r\n"))]);
    let grow = || call("mcp__odd__grow", json!({}));
    assert_has(&world.turn(&["--approve", "all"], [grow()])[0], &["There is no tool"]);
    assert!(!world.has("started"));

    world.model.script([grow(), grow(), say("Done.")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go.");
    for (subject, decision) in [("trust", "allow"), ("tool", "always")] {
        let approval = lsp.approval();
        assert_eq!(approval["subject"]["type"], subject);
        lsp.answer(&session, &approval, decision);
    }
    lsp.entry("turnEnd");
    assert_eq!(world.model.request(4).last(), "ran grow");
}

#[test]
fn pages_changes_timeouts_and_deaths_are_all_survived() {
    let world = awkward();
    let steps = ["secret", "grow", "late", "hang", "die", "grow"];
    let steps = steps.map(|name| call(&format!("mcp__odd__{name}"), json!({})));
    let told = world.turn(&["--approve", "all"], steps);
    assert_eq!(told[..3], ["key: undefined", "ran grow", "ran late"]);
    assert_has(&told[3], &["no answer in 5 s"]);
    assert_has(&told[4], &["The MCP server failed"]);
    assert_eq!(told[5], "ran grow");
}

#[test]
fn plan_mode_blocks_them() {
    let world = awkward();
    world.model.script([call("mcp__odd__grow", json!({})), say("Done.")]);
    world.tenon(&["run", "--approve", "all", "/plan it"]).exits(0);
    assert_has(world.model.request(1).last(), &["blocked in plan mode"]);
}

#[test]
fn a_slow_or_dead_server_holds_nothing_up_and_is_named() {
    let world = World::new(&[]);
    let slow = json!({ "command": "sleep", "args": ["987.5"], "timeoutSeconds": 900 });
    world.settings(json!({ "mcpServers": { "slow": slow } }));
    world.model.script([say("Hello.")]);
    world.tenon(&["run", "Hi"]).exits(0);
    eventually("the server ends", || !processes::any_runs("sleep 987.5"));

    let dead = json!({ "command": "sh", "args": ["-c", "echo 'Error: no token' >&2"] });
    world.settings(json!({ "mcpServers": { "dead": dead, "gone": { "command": "no-such" } } }));
    world.write(".mcp.json", "{ broken");
    let run = world.tenon(&["run", "/mcp"]).exits(0);
    assert_has(
        &run.stdout,
        &[
            "dead: failed: Error: no token",
            "gone: failed:",
            "no-such: No such file",
            "Left out",
            ".mcp.json",
        ],
    );
}

#[test]
fn over_http_a_header_or_a_sign_in_gets_in() {
    let world = World::new(&[]).with_env("TOKEN", "granted");
    let mut command = world.program("node");
    command.arg(peer("guarded-mcp.mjs")).arg(tool("node_modules")).stdin(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let headers = json!({ "Authorization": "Bearer ${TOKEN}" });
    let servers = json!({ "keyed": { "url": url, "headers": headers }, "web": { "url": url } });
    world.settings(json!({ "mcpServers": servers }));
    let run = world.tenon(&["run", "/mcp"]).exits(0);
    assert_has(&run.stdout, &["keyed: 1", " tools", "web: failed: it needs a sign-in"]);

    let mut lsp = world.lsp();
    lsp.chat("/mcp login web");
    let report = lsp.entry("report");
    let page = report["text"].as_str().unwrap().split(['<', '>']).nth(1).unwrap();
    let browser = world.program("node").args(["-e", "fetch(process.argv[1])", page]).output();
    Run::from(browser.unwrap()).exits(0);
    assert_has(lsp.entry("report")["text"].as_str().unwrap(), &["web: 1"]);
    assert_has(&world.call("mcp__web__echo", json!({ "message": "hi" })), &["Echo: hi"]);
    drop(server.stdin.take());
    server.wait().unwrap();
}
