//! `tenon lsp` as a language server.

use crate::harness::*;
use crate::verdict::shop;

fn open(world: &World, path: &str) -> Lsp {
    let mut lsp = world.lsp();
    lsp.open(path, &world.read(path));
    lsp
}

fn published(lsp: &mut Lsp, path: &str, count: usize) -> Value {
    let uri = lsp.uri(path);
    let is_it = |it: &Value| {
        let errors = it["params"]["diagnostics"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["severity"] == 1);
        it["method"] == "textDocument/publishDiagnostics"
            && it["params"]["uri"] == uri
            && errors.count() == count
    };
    lsp.take(is_it)["params"]["diagnostics"].take()
}

fn range(line: u32, from: u32, to: u32) -> Value {
    json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } })
}

#[test]
fn typing_in_one_file_publishes_errors_in_an_unopened_one() {
    for version in ENGINES {
        let world = shop().with_typescript(version);
        let mut lsp = open(&world, "src/cart.ts");
        lsp.change("src/cart.ts", 2, json!([{ "range": range(0, 38, 38), "text": ", tax: 1" }]));
        let errors = published(&mut lsp, "src/checkout.ts", 1);
        assert_eq!((&errors[0]["code"], &errors[0]["range"]), (&json!(2554), &range(1, 27, 32)));
        lsp.notify(
            "textDocument/didClose",
            json!({ "textDocument": { "uri": lsp.uri("src/cart.ts") } }),
        );
        published(&mut lsp, "src/checkout.ts", 0);
    }
}

#[test]
fn pulled_diagnostics_are_for_the_buffer_in_every_kind_of_file() {
    for version in ENGINES {
        let world = World::new(&[(
            "tsconfig.json",
            &TSCONFIG.replace("\"strict\"", "\"checkJs\": true, \"jsx\": \"preserve\", \"strict\""),
        )]);
        let names = ["a.ts", "b.tsx", "c.mts", "d.cts", "e.js"];
        names.iter().for_each(|name| world.write(name, "export {};"));
        let world = world.with_typescript(version);
        let mut lsp = world.lsp();
        for name in names {
            lsp.open(name, "'😀'.oops; export {};");
            let report = lsp.ask(
                "textDocument/diagnostic",
                json!({ "textDocument": { "uri": lsp.uri(name) } }),
            );
            assert_eq!(report["items"][0]["range"], range(0, 5, 9), "{name} {report}");
        }
    }
}

#[test]
fn the_editors_settings_hold_when_the_agent_uses_the_compiler_first() {
    let world = shop();
    let mut lsp = world.lsp();
    let check_after = |lsp: &mut Lsp, enabled: &str, step: Step| {
        let hints = json!({ "inlayHints": { "parameterNames": { "enabled": enabled } } });
        lsp.notify(
            "workspace/didChangeConfiguration",
            json!({ "settings": { "typescript": hints } }),
        );
        world.model.script([step, say("Done.")]);
        lsp.chat("Go.");
        lsp.entry("turnEnd");
    };
    let hints = |lsp: &mut Lsp| {
        let mut params = lsp.at("src/checkout.ts", 0, 0);
        params["range"] = range(1, 0, 38);
        lsp.ask("textDocument/inlayHint", params).to_string()
    };
    check_after(&mut lsp, "all", call("diagnostics", json!({})));
    lsp.open("src/checkout.ts", &world.read("src/checkout.ts"));
    assert_has(&hints(&mut lsp), &["prices"]);
    lsp.notify("textDocument/didClose", lsp.at("src/checkout.ts", 0, 0));
    check_after(&mut lsp, "none", edit("src/cart.ts", "export", "\nexport"));
    lsp.open("src/checkout.ts", &world.read("src/checkout.ts"));
    assert_lacks(&hints(&mut lsp), "prices");
}

#[test]
fn every_language_feature_is_passed_through() {
    for version in ENGINES {
        let world = shop().with_typescript(version);
        world.write("src/more.ts", "import { total } from './cart';\ninterface A { a(): void }\nclass B implements A { a() { total([  ]); due; } }\n");
        let capabilities = json!({ "textDocument": {
            "callHierarchy": {},
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
            "semanticTokens": { "requests": { "full": true }, "tokenTypes": ["class", "function"], "tokenModifiers": [], "formats": ["relative"] },
        } });
        let mut lsp = Lsp::start(&world, &world.root, capabilities);
        let hints = json!({ "inlayHints": { "parameterNames": { "enabled": "all" } } });
        lsp.notify(
            "workspace/didChangeConfiguration",
            json!({ "settings": { "typescript": hints } }),
        );
        lsp.open("src/more.ts", &world.read("src/more.ts"));
        let missing = published(&mut lsp, "src/more.ts", 1)
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["code"] == 2304)
            .unwrap()
            .clone();
        for (method, line, column, more, expected) in [
            ("definition", 2, 30, json!({}), "cart.ts"),
            (
                "references",
                2,
                30,
                json!({ "context": { "includeDeclaration": true } }),
                "checkout.ts",
            ),
            ("hover", 2, 30, json!({}), "prices: number[]"),
            ("completion", 2, 31, json!({}), "\"label\":\"total\""),
            ("signatureHelp", 2, 35, json!({}), "prices: number[]"),
            ("rename", 2, 6, json!({ "newName": "Box" }), "\"newText\":\"Box\""),
            ("implementation", 1, 10, json!({}), "\"line\":2"),
            ("prepareCallHierarchy", 2, 30, json!({}), "\"name\":\"total\""),
            ("documentSymbol", 0, 0, json!({}), "\"name\":\"B\""),
            ("inlayHint", 0, 0, json!({ "range": range(2, 0, 49) }), "prices"),
            ("semanticTokens/full", 0, 0, json!({}), "\"data\":["),
            (
                "formatting",
                0,
                0,
                json!({ "options": { "tabSize": 2, "insertSpaces": true } }),
                "newText",
            ),
            (
                "codeAction",
                0,
                0,
                json!({ "range": missing["range"], "context": { "diagnostics": [missing] } }),
                "./checkout",
            ),
        ] {
            let mut params = lsp.at("src/more.ts", line, column);
            params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            let answer = lsp.ask(&format!("textDocument/{method}"), params).to_string();
            assert!(answer.contains(expected), "{method} on TypeScript {version}: {answer}");
        }
        assert_has(
            &lsp.ask("workspace/symbol", json!({ "query": "total" })).to_string(),
            &["cart.ts"],
        );
    }
}

#[test]
fn a_change_of_the_configuration_on_disk_is_taken_up() {
    let world =
        World::typescript(&[("a.ts", "export const f = (x) => x;"), ("b.ts", "export {};")]);
    let mut lsp = open(&world, "b.ts");
    published(&mut lsp, "a.ts", 1);
    world.write("tsconfig.json", TSCONFIG.replace("\"strict\": true", "\"strict\": false"));
    published(&mut lsp, "a.ts", 0);
}

#[test]
fn a_compiler_that_dies_is_replaced_and_the_answer_is_right() {
    for version in ENGINES {
        let world = shop().with_typescript(version);
        let mut lsp = open(&world, "src/cart.ts");
        let mut params = lsp.at("src/cart.ts", 0, 18);
        params["context"] = json!({ "includeDeclaration": true });
        let before = lsp.ask("textDocument/references", params.clone());
        assert_eq!(before.as_array().unwrap().len(), 3);
        let compiler = processes::compilers(lsp.pid())[0];
        processes::signal("-STOP", compiler);
        let killer = std::thread::spawn(move || processes::signal("-KILL", compiler));
        assert_eq!(lsp.ask("textDocument/references", params), before);
        killer.join().unwrap();
    }
}

#[test]
fn two_first_edits_start_one_compiler_and_sigkill_leaves_no_child() {
    for version in ENGINES {
        let world = shop().with_typescript(version);
        let mut lsp = world.lsp();
        let step = |_: &Request| edit("src/cart.ts", "export", "/**/export");
        (0..2).for_each(|_| world.model.respond(step));
        world.model.script([say("Done."), say("Done.")]);
        for _ in 0..2 {
            lsp.chat("Go.");
        }
        for _ in 0..2 {
            lsp.entry("turnEnd");
        }
        assert_eq!(processes::compilers(lsp.pid()).len(), 1);
        let children = processes::descendants(lsp.pid());
        lsp.kill();
        eventually("all children ended", || !children.iter().any(|it| processes::is_alive(it.0)));
    }
}

#[test]
fn a_waiting_approval_delays_no_language_request() {
    let world = shop();
    world.model.script([bash("true"), say("Done.")]);
    let mut lsp = open(&world, "src/checkout.ts");
    let session = lsp.chat("Go.");
    let approval = lsp.approval();
    assert_has(
        &lsp.ask("textDocument/definition", lsp.at("src/checkout.ts", 1, 28)).to_string(),
        &["cart.ts"],
    );
    lsp.answer(&session, &approval, "allow");
    lsp.entry("turnEnd");
}
