//! `tenon check` and `tenon doctor`.

use std::io::{BufRead, BufReader};

use crate::harness::*;
use crate::verdict::shop;

#[test]
fn check_lists_errors_needs_no_model_and_says_so_in_its_exit_code() {
    let world = shop();
    world.write(world.settings_path(), "{}");
    assert_eq!(
        world.tenon(&["check"]).exits(0).stdout,
        "TypeScript 7.1.2: no errors, 2 files checked.\n"
    );
    world.write("src/bad.ts", "export const a: string = 1;");
    assert_has(
        &world.tenon(&["check"]).exits(1).stdout,
        &["src/bad.ts:1:14 error TS2322 Type 'number'", "1 error"],
    );
    let report = world.tenon(&["check", "--json", "src"]).exits(1).events().remove(0);
    assert_eq!(
        (&report["errors"][0]["code"], &report["errors"][0]["line"], &report["files"]),
        (&json!("TS2322"), &json!(1), &json!(3))
    );
    world.tenon(&["check", "src/cart.ts"]).exits(0);
    assert_has(&world.tenon(&["check", "nowhere"]).exits(2).stderr, &["nowhere"]);
    assert_has(&World::new(&[]).tenon(&["check"]).exits(1).stderr, &["no TypeScript project"]);
}

#[test]
fn watch_reports_again_after_each_change() {
    let world = shop();
    let mut child = world.command(&["check", "--watch", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut errors = || {
        let report: Value = lines.next().unwrap().unwrap().parse().unwrap();
        assert_eq!(report["notes"], json!([]));
        report["errors"].as_array().unwrap().len()
    };
    assert_eq!(errors(), 0);
    for _ in 0..10 {
        std::fs::rename(world.root.join("src/cart.ts"), world.home.join("cart.ts")).unwrap();
        assert_eq!(errors(), 1);
        std::fs::rename(world.home.join("cart.ts"), world.root.join("src/cart.ts")).unwrap();
        assert_eq!(errors(), 0);
    }
    processes::signal("-INT", child.id());
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_example_shows_its_errors_with_no_key() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/shop");
    assert_has(
        &World::new(&[]).tenon(&["check", example]).exits(1).stdout,
        &["checkout.ts", "TS2554", "receipt.ts", "2 errors"],
    );
}

#[test]
fn doctor_says_what_works_and_what_to_mend() {
    let world = shop().with_typescript("5");
    assert_has(
        &world.tenon(&["doctor"]).exits(0).stdout,
        &["local/m", "Sandbox", "tsconfig.json: 5.9.3", "no errors"],
    );
    world.write(world.settings_path(), "{}");
    assert_has(&world.tenon(&["doctor"]).exits(1).stdout, &["fail Model", "ANTHROPIC_API_KEY"]);
}

#[test]
fn a_projects_compiler_can_neither_write_nor_see_keys() {
    let world = shop().with_env("ANTHROPIC_API_KEY", "sk-ant-not-for-compilers");
    let real = tool("node_modules/typescript-5");
    world.write(
        "node_modules/typescript/package.json",
        r#"{ "name": "typescript", "version": "5.9.3" }"#,
    );
    let script = format!(
        "if (process.env.ANTHROPIC_API_KEY) process.exit(1);
         try {{ require('fs').writeFileSync({:?}, ''); }} catch {{}}
         require('./real/tsserver.js');",
        world.root.join("planted")
    );
    world.write("node_modules/typescript/lib/tsserver.js", script);
    assert!(
        world
            .program("cp")
            .arg("-r")
            .arg(real.join("lib"))
            .arg("node_modules/typescript/lib/real")
            .status()
            .unwrap()
            .success()
    );
    assert_has(&world.tenon(&["check"]).exits(0).stdout, &["TypeScript 5.9.3: no errors"]);
    assert!(!world.has("planted"));
}
