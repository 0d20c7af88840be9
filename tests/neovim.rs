//! The Neovim plugin, in real Neovim. The user's part of each test is in `neovim-plugin/tests`.

use crate::harness::*;

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../neovim-plugin");

#[track_caller]
fn neovim(world: &World, script: &str) {
    world.link("../home/bin/tenon", &binary());
    let paths = format!(
        "lua vim.opt.rtp:append([[{PLUGIN}]]); package.path = [[{PLUGIN}/tests/?.lua;]] .. package.path"
    );
    let mut nvim = world.program("nvim");
    nvim.args([
        "--clean",
        "--headless",
        "-n",
        "--cmd",
        &paths,
        "-l",
        &format!("{PLUGIN}/tests/{script}.lua"),
    ]);
    let run = Run::from(nvim.output().unwrap());
    assert!(run.code == Some(0) && !run.stderr.contains("Error"), "{}", run.stderr);
}

#[test]
fn on_rxjs_it_serves_the_language_while_the_agent_changes_a_helper_and_mends_its_callers() {
    let world = World::rxjs().with_typescript("7");
    let mend = |name: &str| json!({ "path": format!("src/internal/observable/{name}.ts"), "old_text": "createObject(keys,", "new_text": "createObject(null, keys," });
    world.model.script([
        edit(
            "src/internal/util/createObject.ts",
            "(keys: string[]",
            "(prototype: object | null, keys: string[]",
        ),
        bash("grep -rl createObject src"),
        call("edit_file", mend("combineLatest")).call("edit_file", mend("forkJoin")),
        say("Done."),
    ]);
    neovim(&world, "rxjs");
    assert_has(
        world.model.request(1).last(),
        &["2 new errors, 1 older.", "combineLatest.ts", "TS2554", "forkJoin.ts", "TS2554"],
    );
    assert_has(world.model.request(3).last(), &["no new errors, 2 fixed, 1 older."]);
}

#[test]
fn edits_land_in_open_buffers_of_any_type_keep_unsaved_work_and_undo() {
    let text = "// one\r\n// 😀 two\r\n";
    let world = World::typescript(&[("a.ts", text), ("notes.md", text)]);
    world.model.script(
        ["a.ts", "notes.md"].into_iter().flat_map(|it| [edit(it, "two", "TWO"), say("Done.")]),
    );
    neovim(&world, "edits");
}

#[test]
fn a_session_from_elsewhere_goes_on_with_pickers_questions_steering_and_forks() {
    let world = World::new(&[("notes.md", "one\nchosen line\n")]);
    world.settings(json!({ "chat": { "showThinking": true } }));
    let question = call("ask_user", json!({ "question": "Which?", "choices": ["Red", "Blue"] }))
        .thinking("Hm.\nHm.");
    world.model.script([
        say("Earlier reply."),
        question,
        say("Streaming").then_hang(),
        say("Second try."),
        say("Back."),
    ]);
    world.tenon(&["run", "Begun elsewhere"]).exits(0);
    neovim(&world, "chat");
    assert_has(&world.model.request(1).news().join("\n"), &["chosen line", "Explain"]);
    assert_has(world.model.request(2).last(), &["Blue"]);
    world.tenon(&["run", "--continue", "And here?"]).exits(0);
    assert_has(
        &world.model.request(4).body.to_string(),
        &["Explain more", "Second try.", "And here?"],
    );
}

#[test]
fn the_documented_snippet_installs_it_and_the_input_completes() {
    let world = World::new(&[("docs/notes.md", "")]);
    world.copy(PLUGIN.as_ref(), "../repository/neovim-plugin");
    world.commit("../repository", "Plugin");
    let help = world.read("../repository/neovim-plugin/doc/tenon.txt");
    let snippet = help.split_once(">lua\n").unwrap().1.split_once("\n<").unwrap().0;
    let url = format!("[[{}]]", world.root.join("../repository").display());
    world.write(
        "../home/.config/nvim/init.lua",
        snippet.replace("URL", &url).replace("{ load", "{ confirm = false, load"),
    );
    neovim(&world, "typing");
}

#[test]
fn after_a_crash_of_the_server_the_turn_can_be_resumed() {
    let world = World::new(&[]);
    world.model.script([bash("true"), say("Resumed.")]);
    neovim(&world, "crash");
}

#[test]
fn plugins_devices_the_main_chat_and_engines_have_their_pickers() {
    in_own_network(|| {
        let world = crate::bricks::project();
        let _hosts = crate::bricks::hosts(&world);
        world.settings(crate::engines::awkward("5"));
        crate::library::marketplace(&world);
        let code = "await tools.glob({ pattern: '*.json' })";
        world.model.script([call("codemode", json!({ "code": code })), say("Tidy.")]);
        neovim(&world, "extensions");
        assert!(world.model.request(0).news().contains(&"/tidy now"));
    });
}

#[test]
fn dictation_lands_in_the_input() {
    neovim(&World::new(&[]).with_voice(), "voice");
}
