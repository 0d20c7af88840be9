//! Skills, prompt files, sub-agents and plugins.

use crate::harness::*;

fn skill(about: &str) -> String {
    format!("---\ndescription: {about}\n---\n\nSteps for {about}.\n")
}

fn role(world: &World, front: &str) {
    let text = format!("---\ndescription: Helps\n{front}\n---\nBe a helper.");
    world.write(world.tenon_home.join("agents/helper.md"), text);
}

fn delegate(agent: &str) -> Step {
    call("agent", json!({ "agent": agent, "prompt": "Your task." }))
}

#[test]
fn with_all_defaults_the_first_request_is_under_15_kb() {
    let world = World::typescript(&[]);
    world.model.script([say("Hello.")]);
    world.tenon(&["run", "Hi"]).exits(0);
    assert!(world.model.request(0).bytes < 15_000, "{}", world.model.request(0).bytes);
}

#[test]
fn skills_come_in_tiers_load_on_demand_and_a_broken_one_costs_nothing_else() {
    let windows =
        "\u{feff}---\r\nname: ship\r\ndescription: Use when: shipping\r\n---\r\nShip it.\r\n";
    let world = World::new(&[
        (".claude/skills/ship/skill.md", windows),
        (".bricks/skills/bad/SKILL.md", "---\nname: bad"),
        (".agents/skills/review-change/SKILL.md", &skill("our review")),
    ]);
    world.write(world.home.join(".claude/skills/mine/SKILL.md"), skill("my habit"));
    let load = |name| call("skill", json!({ "name": name }));
    assert_has(&world.turn(&[], [load("ship")])[0], &["There is no ship", "mine"]);

    world.model.script([load("ship"), load("review-change"), say("Done.")]);
    let run = world.tenon(&["run", "--trust", "/ship now"]).exits(0);
    assert_has(&run.stderr, &["bad/SKILL.md: its front matter has no closing"]);
    let first = world.model.request(2);
    assert_has(&first.body.to_string(), &["/ship now"]);
    assert_has(&first.body.to_string(), &["mine: my habit", "ship: Use when: shipping"]);
    assert_lacks(&first.body.to_string(), "Ship it.");
    assert_has(world.model.request(3).last(), &["Ship it.", ".claude/skills/ship"]);
    assert_has(world.model.request(4).last(), &["Steps for our review."]);
}

#[test]
fn prompt_files_are_commands_and_changes_show_at_once() {
    let world = World::new(&[]);
    let mut lsp = world.lsp();
    let session = lsp.ask("tenon/session/create", json!({}))["info"]["id"].take();
    let mut offers =
        || lsp.ask("tenon/session/commands", json!({ "session": session })).to_string();
    assert_lacks(&offers(), "greet");
    world.write(world.home.join(".claude/commands/greet.md"), "Greet $1, then $ARGUMENTS.");
    assert_has(&offers(), &["refactor-safely", "greet"]);
    world.model.script([say("Hello.")]);
    world.tenon(&["run", "/greet Ada now"]).exits(0);
    assert_has(&world.model.request(0).news().concat(), &["Greet Ada, then Ada now."]);
}

#[test]
fn sub_agents_run_side_by_side_with_their_own_tools() {
    let world = World::new(&[]);
    world
        .model
        .script([delegate("explore").call("agent", json!({ "agent": "explore", "prompt": "B" }))]);
    // Neither is answered until both have asked.
    let both = std::sync::Arc::new(std::sync::Barrier::new(2));
    for both in [both.clone(), both] {
        world.model.respond(move |request| {
            both.wait();
            say(&format!("Did {}", request.last()))
        });
    }
    world.model.script([say("Done.")]);
    world.tenon(&["run", "Go."]).exits(0);
    let tools = world.model.request(1).tools().join(" ");
    assert_eq!(tools, "read_file glob grep definition references web_read");
    assert_eq!(world.model.request(3).news(), ["Did Your task.", "Did B"]);
    assert_eq!(world.tenon(&["sessions"]).stdout.lines().count(), 1);
}

#[test]
fn a_sub_agents_edits_get_one_verdict_and_are_reverted_with_the_turn() {
    let world = World::typescript(&[("a.ts", "export const a: number = 1;\n")]);
    role(&world, "tools: Edit, Bash\nmodel: gpt/gpt");
    let steps = [delegate("helper"), edit("a.ts", "1", "'1'"), say("Edited.")];
    let told = world.turn(&[], steps);
    assert_eq!(world.model.request(1).path, "/v1/responses");
    assert_eq!(world.model.request(1).tools(), ["edit_file", "bash"]);
    assert_lacks(&told[1], "TypeScript");
    assert_has(&told[2], &["Edited.", "1 new error", "TS2322"]);
    world.tenon(&["run", "--continue", "/revert"]).exits(0);
    assert_has(&world.read("a.ts"), &["= 1;"]);
}

#[test]
fn a_sub_agent_asks_through_its_parent_and_stops_with_it() {
    let world = World::new(&[]);
    role(&world, "");
    world.model.script([delegate("helper"), bash("sleep 876.5")]);
    let mut lsp = world.lsp();
    let session = lsp.chat("Go.");
    let approval = lsp.approval();
    lsp.answer(&session, &approval, "allow");
    eventually("it runs", || processes::any_runs("sleep 876.5"));
    assert!(!world.model.request(1).tools().iter().any(|it| ["agent", "ask_user"].contains(it)));
    lsp.ask("tenon/session/abort", json!({ "session": session }));
    assert_has(lsp.entry("toolResult")["trace"].as_str().unwrap(), &["Run sleep"]);
    assert_eq!(lsp.entry("turnEnd")["outcome"], "aborted");
    eventually("it ends", || !processes::any_runs("sleep 876.5"));
    let agents = lsp.ask("tenon/session/messages", json!({ "session": session }));
    assert_eq!(agents[1]["agent"], "helper: Your task.");
}

#[test]
fn a_sub_agent_reaches_only_the_mcp_tools_that_its_file_leaves_it() {
    for front in ["tools: mcp__odd__grow", "disallowedTools: mcp__odd__secret, Bash(rm *)"] {
        let world = crate::mcp::awkward();
        role(&world, front);
        let steps = [
            delegate("helper"),
            call("mcp_search", json!({ "query": "odd" })),
            call("mcp__odd__secret", json!({})),
            call("mcp_call", json!({ "name": "mcp__odd__secret" })),
            call("mcp__odd__grow", json!({})),
            say("Done."),
        ];
        let told = world.turn(&["--approve", "all"], steps);
        assert!(!world.model.request(1).tools().contains(&"bash"));
        assert_has(&told[1], &["mcp__odd__grow"]);
        assert_lacks(&told[1], "mcp__odd__secret");
        told[2..4].iter().for_each(|it| assert_has(it, &["no tool mcp__odd__secret"]));
        assert_eq!(told[4], "ran grow");
    }
}

#[test]
fn in_plan_mode_a_sub_agent_cannot_write_either() {
    let world = World::new(&[("a.txt", "one")]);
    role(&world, "");
    world.model.script([delegate("helper"), edit("a.txt", "one", "two"), say("No."), say("No.")]);
    world.tenon(&["run", "--approve", "all", "/plan it"]).exits(0);
    assert_has(world.model.request(2).last(), &["plan mode"]);
}

/// Makes the marketplace `../shop`.
pub fn marketplace(world: &World) {
    let listing = r#"{ "name": "shop", "plugins": [{ "name": "kit", "description": "Handy things", "source": "./kit" }, { "name": "out", "source": "../" }] }"#;
    let hooks = r#"{ "hooks": { "SessionStart": [{ "hooks": [{ "command": "cat '${CLAUDE_PLUGIN_ROOT}/note'" }] }] } }"#;
    let files = [
        ("../shop/.claude-plugin/marketplace.json", listing),
        ("../shop/kit/hooks/hooks.json", hooks),
        ("../shop/kit/note", "From the plugin."),
    ];
    files.iter().for_each(|(path, text)| world.write(path, text));
    world.write("../shop/kit/skills/tidy/SKILL.md", skill("tidying"));
}

#[test]
fn a_plugin_is_installed_from_git_updated_switched_off_and_removed() {
    let world = World::new(&[]);
    marketplace(&world);
    let publish = |about| {
        world.write("../shop/kit/skills/tidy/SKILL.md", skill(about));
        world.commit("../shop", "Kit");
    };
    let plugin = |words: &str| world.tenon(&["run", &format!("/plugin {words}")]);
    let prompt = || {
        world.model.script([say("Hello.")]);
        world.tenon(&["run", "Hi"]).exits(0);
        world.model.take_requests()[0].body.to_string()
    };
    publish("first");
    let url = format!("add file://{}", world.root.with_file_name("shop").display());
    assert_has(&plugin(&url).exits(0).stdout, &["kit (available)"]);
    assert_has(&plugin("install out").exits(2).stderr, &["outside its repository"]);
    plugin("install kit").exits(0);
    assert_has(&prompt(), &["From the plugin."]);
    publish("second");
    assert_has(&prompt(), &["tidy: first"]);
    plugin("update kit").exits(0);
    assert_has(&prompt(), &["tidy: second"]);
    plugin("disable kit").exits(0);
    assert_lacks(&prompt(), "tidy:");
    assert_has(&plugin("remove kit").exits(0).stdout, &["kit (available)"]);
}
