//! The packaged extension, in real VS Code. The user's part of each test is in `vscode-extension/test`.

use crate::harness::*;

#[test]
fn an_edit_is_judged_approved_reviewed_and_reverted() {
    let world = World::new(&[]);
    world.copy(&repository().join("examples/shop/src"), "src");
    world.write("tsconfig.json", TSCONFIG);
    let local = json!({ "baseUrl": world.model.url(), "models": [{ "id": "m", "name": "Scripted model", "contextWindow": 2000 }] });
    world.settings(json!({ "endpoints": { "local": local } }));
    let change = |path, old, new| json!({ "path": path, "old_text": old, "new_text": new });
    world.model.script([
        say("I'll remove the default from `format`.").call("edit_file", change("src/money.ts", "currency = \"EUR\"", "currency: string")),
        say("That broke two calls in a file that I have not opened.").call("bash", json!({ "command": "grep -rn format src" })),
        edit("src/receipt.ts", "(charged)", "(charged, \"EUR\")").call("edit_file", change("src/receipt.ts", "line.price", "line.unitPrice, \"EUR\"")),
        say("Both calls in `src/receipt.ts:5` now **name** it:\n\n```ts\nformat(charged, \"EUR\");\n```\n\n<script>alert(1)</script> ![x](https://example.invalid/x.png)"),
        say("It lacks the tax rate."),
    ]);
    world.vscode("work");
    assert_has(&world.model.request(0).news().join("\n"), &["src/money.ts open", "@src/money.ts"]);
    assert_has(world.model.request(4).last(), &["src/checkout.ts:12", "Expected 2 arguments"]);
}

#[test]
fn a_new_user_gets_to_an_answer_without_editing_a_file() {
    let world = World::new(&[]);
    std::fs::remove_file(world.settings_path()).unwrap();
    image::RgbImage::from_pixel(64, 48, image::Rgb([40, 120, 200]))
        .save(world.root.join("picture.png"))
        .unwrap();
    let models = Step::status(
        200,
        r#"{ "data": [{ "id": "small" }, { "id": "large", "max_model_len": 128000 }] }"#,
    );
    world.model.script([
        models,
        say("First answer.").thinking("A greeting."),
        say("Second answer."),
    ]);
    let url = world.model.url();
    let world = world.with_env("MODEL_URL", &url);
    world.vscode("first-run");
    let request = world.model.request(1);
    assert_eq!(request.headers["authorization"], "Bearer sk-typed-into-a-native-box");
    assert_has(&request.body.to_string(), &["\"large\"", "image/png"]);
    assert_lacks(&world.read(world.settings_path()), "sk-typed");
}

#[test]
fn long_work_survives_a_hidden_panel_a_reload_and_a_crash() {
    let workspace = r#"{ "folders": [{ "path": "web" }, { "path": "api" }] }"#;
    let world =
        World::new(&[("both.code-workspace", workspace), ("web/a.txt", ""), ("api/a.txt", "")]);
    let plan = json!({ "path": "plan/health.md", "content": "# Health check\n\n1. Add the route\n2. Test it with `curl`\n" });
    world.model.script([
        call("ask_user", json!({ "question": "Which path?", "choices": ["/health", "/status"] })),
        call("write_file", plan).call(
            "present_plan",
            json!({ "path": "plan/health.md", "steps": ["Add the route", "Test it"] }),
        ),
        bash("echo listen''ing; until [ -e go ]; do sleep 0.1; done"),
        bash("true"),
        bash("true"),
        say("Back again."),
        say("Tried."),
        say("CONTINUE: one test fails"),
        say("Still at it").then_hang(),
        say("As you wish."),
    ]);
    world.vscode("long-work");
    assert!(world.has("api/plan/health.md"));
}

#[test]
fn the_main_chat_runs_two_projects_steers_one_and_stops_the_other() {
    let world = crate::bricks::project();
    world.settings(json!({ "approvals": { "commands": "sandboxed" } }));
    let mut first = Step::default();
    for (path, title) in [("alpha", "Alpha"), ("beta", "Beta")] {
        world.write(format!("../home/tenon-chat/{path}/a.txt"), "");
        first = first.call("open_created_project", json!({ "path": path }));
        first = first
            .call("new_session", json!({ "title": title, "message": "Work.", "project": path }));
    }
    world
        .model
        .script_for("/alpha\n", [bash("until [ -e go ]; do sleep 0.1; done"), say("Steered.")]);
    world.model.script_for("/beta\n", [say("Thinking").then_hang()]);
    world.model.script([first, say("Both have started.")]);
    world.model.respond(|request| {
        let body = request.body.to_string();
        let ids =
            Vec::from_iter(body.match_indices(" has started.").map(|(at, _)| &body[at - 12..at]));
        call(
            "send_session_message",
            json!({ "session": ids[0], "message": "Use tabs.", "steer": true }),
        )
        .call("stop_session", json!({ "session": ids[1] }))
        .call("ask_user", json!({ "question": "Go on?", "choices": ["Yes"] }))
    });
    world.model.script([say("Waiting."), say("Beta has stopped."), say("Alpha is steered.")]);
    world.vscode("main-chat");
    let told =
        Vec::from_iter(world.model.requests().iter().map(|it| it.last().to_owned())).join("\n");
    assert_has(&told, &["Use tabs.", "report: Beta", "Aborted", "report: Alpha", "Steered."]);
}

#[test]
fn plugins_scripts_engines_and_devices_have_their_controls() {
    in_own_network(|| {
        let world = crate::bricks::project()
            .with_env("MCP_SERVER", peer("awkward-mcp.mjs").to_str().unwrap());
        let _hosts = crate::bricks::hosts(&world);
        world.settings(crate::engines::awkward("4"));
        crate::library::marketplace(&world);
        let code = "const found = await tools.glob({ pattern: '*.json' });\nreturn found.length;";
        world.model.script([call("codemode", json!({ "code": code })), say("Tidy.")]);
        world.vscode("extensions");
        assert!(world.model.request(0).news().contains(&"/tidy now"));
    });
}

#[test]
fn dictation_is_set_up_from_the_button_and_lands_in_the_input_unsent() {
    let world = World::new(&[])
        .with_voice()
        .with_env("WHISPER_MODEL", tool("ggml-tiny.bin").to_str().unwrap());
    world.voice_settings(json!({ "runtimeFolder": null }));
    let half = Step::status(200, "0123\n\nrest..").paced(PATIENCE);
    world.model.script([Step::status(200, "oid sha256:0\nsize 12"), half]);
    let hub = world.model.url();
    world.with_env("HF_ENDPOINT", &hub).vscode("voice");
}
