//! What the model is told about its changes.

use crate::harness::*;

const CART: &str = "export function total(prices: number[]) {\n  return prices.length;\n}\n";
const CHECKOUT: &str =
    "import { total } from \"./cart\";\nexport const due: number = total([1]);\n";
const ALL: &[&str] = &["--approve", "all"];

pub fn shop() -> World {
    World::typescript(&[("src/cart.ts", CART), ("src/checkout.ts", CHECKOUT)])
}

pub fn break_total() -> Step {
    edit("src/cart.ts", "number[])", "number[], tax: number)")
}

fn mend_total() -> Step {
    edit("src/checkout.ts", "[1]", "[1], 0")
}

fn write(path: &str, content: &str) -> Step {
    call("write_file", json!({ "path": path, "content": content }))
}

#[test]
fn an_edit_reports_what_it_broke_elsewhere_and_the_next_what_it_fixed() {
    for world in VERSIONS.map(|version| shop().with_typescript(version)).into_iter().chain([shop()])
    {
        let told = world.turn(&[], [break_total(), mend_total()]);
        assert_eq!(
            told,
            [
                "Edited src/cart.ts (+1 -1).\nTypeScript: 1 new error.\n\
                 src/checkout.ts L2:28 error TS2554 Expected 2 arguments, but got 1.",
                "Edited src/checkout.ts (+1 -1).\nTypeScript: no new errors, 1 fixed.",
            ]
        );
    }
}

#[test]
fn with_the_setting_off_there_is_no_trace_of_typescript() {
    let world = shop();
    world.settings(json!({ "typescript": { "enabled": false } }));
    world.model.script([break_total(), say("Done.")]);
    world.tenon(&["run", "Go."]).exits(0);
    let request = world.model.request(1);
    assert_eq!(request.last(), "Edited src/cart.ts (+1 -1).");
    assert!(
        !request
            .tools()
            .iter()
            .any(|it| ["diagnostics", "definition", "references", "rename"].contains(it))
    );
    assert_lacks(request.system(), "verdict");
}

#[test]
fn edits_in_one_message_share_one_verdict() {
    let both = break_total().call(
        "edit_file",
        json!({ "path": "src/checkout.ts", "old_text": "[1]", "new_text": "[1], 0" }),
    );
    let told = shop().turn(&[], [both]);
    assert_eq!(
        told[0],
        "Edited src/cart.ts (+1 -1).\n---\nEdited src/checkout.ts (+1 -1).\nTypeScript: no new errors."
    );
}

#[test]
fn a_model_that_leaves_errors_is_told_twice_and_the_run_fails() {
    let world = shop();
    world.model.script([break_total(), say("Done."), say("Really."), say("Truly.")]);
    let run = world.tenon(&["run", "Go."]).exits(1);
    for request in [2, 3] {
        assert_has(world.model.request(request).last(), &["remain", "src/checkout.ts L2:28"]);
    }
    assert_has(&run.stderr, &["1 new error"]);
}

#[test]
fn an_old_error_is_not_blamed_when_it_moves_but_a_second_one_is_new() {
    let world = World::typescript(&[("a.ts", "export {};\nNumber.oops;\n")]);
    let told = world.turn(
        &[],
        [
            edit("a.ts", "export {};", "// one\n// two\nexport {};"),
            edit("a.ts", "// one", "Number.oops;"),
        ],
    );
    assert_eq!(told[0], "Edited a.ts (+2 -0).\nTypeScript: no new errors, 1 older.");
    assert_has(&told[1], &["1 new error, 1 older.", "a.ts L1:8"]);
}

#[test]
fn a_missing_brace_fixes_nothing() {
    for version in ENGINES {
        let world = shop().with_typescript(version);
        world.write("src/old.ts", "export const old: string = 1;\n");
        let told = world.turn(&[], [edit("src/cart.ts", "}\n", "")]);
        assert_has(&told[0], &["1 new error, 1 older.", "TS1005"]);
    }
}

#[test]
fn an_unused_name_waits_for_the_end_of_the_turn() {
    let world = shop();
    world.write(
        "tsconfig.json",
        TSCONFIG.replace("\"strict\"", "\"noUnusedLocals\": true, \"strict\""),
    );
    world.write("src/page.ts", "export const a = 1;\n");
    let import = edit("src/page.ts", "export", "import { total } from \"./cart\";\nexport");
    let told = world.turn(
        &[],
        [
            import,
            edit("src/page.ts", "= 1", "= total([])"),
            edit("src/page.ts", "total([])", "2"),
            say("Done."),
        ],
    );
    told[..3].iter().for_each(|it| assert!(it.ends_with("TypeScript: no new errors."), "{it}"));
    assert_has(&told[3], &["remain", "TS6133"]);
}

#[test]
fn commands_that_change_create_move_and_delete_files_get_a_verdict() {
    for version in ENGINES {
        let steps = [
            bash("perl -pi -e 's/prices.length/\"free\"/' src/cart.ts"),
            bash("mv src/cart.ts src/basket.ts"),
            bash("echo 'export const total = (_: unknown) => 1;' > src/cart.ts"),
            bash("echo nothing"),
            bash("rm src/cart.ts"),
        ];
        let told = shop().with_typescript(version).turn(ALL, steps);
        assert_has(&told[0], &["1 new error.", "src/checkout.ts L2:14 error TS2322"]);
        assert_has(&told[1], &["1 new error, 1 fixed.", "TS2307"]);
        assert_has(&told[2], &["no new errors, 1 fixed."]);
        assert_eq!(told[3], "nothing");
        assert_has(&told[4], &["1 new error.", "TS2307"]);
    }
}

#[test]
fn a_change_of_the_configuration_is_judged_and_a_broken_one_is_an_error() {
    for version in ENGINES {
        let world = World::typescript(&[("a.ts", "export const f = (x: number) => 1;\n")])
            .with_typescript(version);
        let steps = [
            edit(
                "tsconfig.json",
                "\"strict\"",
                "\"noUnusedParameters\": false, \"noImplicitAnny\": true, \"strict\"",
            ),
            edit("tsconfig.json", "\"noImplicitAnny\": true, ", ""),
            edit("tsconfig.json", "\"strict\": true,", "\"strict\": true"),
            edit("tsconfig.json", "\"strict\": true", "\"strict\": true,"),
        ];
        let told = world.turn(&[], steps);
        assert_has(&told[0], &["1 new error", "tsconfig.json L3", "noImplicitAnny"]);
        assert_has(&told[1], &["1 fixed"]);
        assert_has(&told[2], &["1 new error", "TS1005"]);
        assert_has(&told[3], &["1 fixed"]);
    }
}

#[test]
fn a_late_compiler_means_still_checking_and_the_verdict_follows() {
    let world = shop();
    world.settings(json!({ "typescript": { "deadlineMs": 0 } }));
    let mut lsp = world.lsp();
    lsp.open("src/cart.ts", CART);
    lsp.ask("textDocument/hover", lsp.at("src/cart.ts", 0, 18));
    lsp.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": lsp.uri("src/cart.ts") } }),
    );
    let compiler = processes::compilers(lsp.pid())[0];
    processes::signal("-STOP", compiler);

    world.model.script([break_total()]);
    world.model.respond(move |_| {
        processes::signal("-CONT", compiler);
        say("Done.")
    });
    world.model.script([mend_total(), say("Done.")]);
    lsp.chat("Go.");
    assert_eq!(lsp.entry("turnEnd")["verdict"]["new"], 0);
    assert_has(world.model.request(1).last(), &["still checking"]);
    assert_has(world.model.request(2).last(), &["1 new error", "TS2554"]);
}

#[test]
fn twenty_thousand_old_errors_leave_the_output_small() {
    let world = shop();
    for file in 0..20 {
        world.write(
            format!("src/old{file}.ts"),
            "export {};\n".to_owned() + &"Number.oops;\n".repeat(1000),
        );
    }
    let edits =
        (0..10).map(|file| edit(&format!("src/old{file}.ts"), "export {};", "// more\nexport {};"));
    let told = world.turn(&[], edits.chain([call("diagnostics", json!({}))]));
    told[..10]
        .iter()
        .for_each(|it| assert!(it.ends_with("TypeScript: no new errors, 20000 older."), "{it}"));
    assert!(told[10].contains("20000 errors") && told[10].len() < 8000, "{}", told[10]);
    let stored: u64 = std::fs::read_dir(world.tenon_home.join("data"))
        .unwrap()
        .map(|it| it.unwrap().metadata().unwrap().len())
        .sum();
    assert!(stored < 4 << 20, "{stored}");
}

#[test]
fn many_errors_of_one_cause_are_grouped() {
    let world = shop();
    (0..60).for_each(|n| world.write(format!("src/user{n}.ts"), CHECKOUT));
    let told = world.turn(&[], [break_total()]);
    assert_has(&told[0], &["61 new errors", "TS2554", "and 59 more like it"]);
    assert!(told[0].len() < 1000, "{}", told[0]);
}

#[test]
fn a_file_that_nothing_includes_or_can_read_is_said_to_be_unchecked() {
    let world = shop();
    world.write("tsconfig.json", TSCONFIG.replacen('{', "{ \"include\": [\"src\"],", 1));
    let told = world.turn(
        &[],
        [
            write("src/App.vue", "<script lang=\"ts\">1</script>"),
            write("notes.md", "x"),
            write("scripts/go.ts", "export const a: string = 1;"),
        ],
    );
    assert_has(&told[0], &["not checked", ".vue"]);
    assert_lacks(&told[1], "TypeScript");
    assert_has(&told[2], &["1 new error", "scripts/go.ts L1:14"]);
}

#[test]
fn columns_and_paths_survive_an_emoji_and_odd_names() {
    for version in ENGINES {
        let world =
            World::typescript(&[("é #1/a b.ts", "export const s = \"😀\"; export const n = 1;\n")])
                .with_typescript(version);
        let told = world.turn(&[], [edit("é #1/a b.ts", "n = 1", "n: string = 1")]);
        assert_has(&told[0], &["é #1/a b.ts L1:37 error TS2322"]);
    }
}

#[test]
fn the_users_typing_is_not_blamed_on_the_agent() {
    let world = shop();
    world.model.script([bash("perl -pi -e 's/length/length + 1/' src/cart.ts"), say("Done.")]);
    let mut lsp = world.lsp();
    lsp.open("src/checkout.ts", CHECKOUT);
    let session = lsp.chat("Go.");
    let approval = lsp.approval();
    lsp.change("src/checkout.ts", 2, json!([{ "text": format!("{CHECKOUT}Number.oops;\n") }]));
    lsp.answer(&session, &approval, "allow");
    assert_eq!(lsp.entry("turnEnd")["verdict"]["new"], 0);
    assert_has(world.model.request(1).last(), &["no new errors, 1 older."]);
}

#[test]
fn a_property_keeps_its_constructor_when_its_static_namesake_is_checked() {
    let filler =
        String::from_iter((0..90).map(|n| format!("  step{n}(): number {{ return {n}; }}\n")));
    let clock = format!(
        "export class Clock {{\n  static now: number = 1;\n  now: number;\n  constructor() {{ this.now = 0; }}\n{filler}}}\n"
    );
    let world = World::typescript(&[("clock.ts", &clock)]);
    assert_has(&world.turn(&[], [edit("clock.ts", "= 1;", "= 2;")])[0], &["no new errors"]);
}
