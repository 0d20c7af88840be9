//! The ways in which real projects are laid out, each on both engines.

use crate::harness::*;

const OPTIONS: &str = r#""strict": true, "module": "esnext", "moduleResolution": "bundler", "lib": ["es2022"], "types": []"#;
const LIBRARY: &str = "export function greet(name: string) {\n  return name;\n}\n";

fn config(options: &str, rest: &str) -> String {
    format!("{{ \"compilerOptions\": {{ {OPTIONS}, {options} }}, {rest} }}")
}

fn on_each_engine(files: &[(&str, &str)], test: impl Fn(World)) {
    ENGINES.into_iter().for_each(|version| test(World::new(files).with_typescript(version)));
}

fn break_greet(path: &str) -> Step {
    edit(path, "name: string", "name: number")
}

#[test]
fn a_solution_with_only_references_is_checked_through_them() {
    let files = [
        (
            "tsconfig.json",
            r#"{ "files": [], "references": [{ "path": "./tsconfig.app.json" }, { "path": "./tsconfig.node.json" }] }"#,
        ),
        ("tsconfig.app.json", &config("\"noEmit\": true", r#""include": ["src"]"#)),
        ("tsconfig.node.json", &config("\"noEmit\": true", r#""include": ["vite.config.ts"]"#)),
        ("vite.config.ts", "export const port: string = 1;"),
        ("src/greet.ts", LIBRARY),
        ("src/main.ts", "import { greet } from './greet';\ngreet('a');"),
    ];
    on_each_engine(&files, |world| {
        assert_has(
            &world.turn(&[], [break_greet("src/greet.ts")])[0],
            &["1 new error, 1 older.", "src/main.ts L2:7"],
        );
    });
}

#[test]
fn a_referenced_package_is_read_from_its_source_and_not_its_stale_build() {
    let files = [
        ("package.json", r#"{ "workspaces": ["packages/*"] }"#),
        ("packages/lib/package.json", r#"{ "name": "lib", "types": "dist/index.d.ts" }"#),
        (
            "packages/lib/tsconfig.json",
            &config(
                r#""composite": true, "rootDir": "src", "outDir": "dist""#,
                r#""include": ["src"]"#,
            ),
        ),
        ("packages/lib/src/index.ts", LIBRARY),
        ("packages/lib/dist/index.d.ts", "export declare function greet(name: string): string;"),
        ("packages/app/package.json", r#"{ "name": "app", "dependencies": { "lib": "*" } }"#),
        (
            "packages/app/tsconfig.json",
            &config("\"noEmit\": true", r#""references": [{ "path": "../lib" }]"#),
        ),
        ("packages/app/main.ts", "import { greet, wave } from 'lib';\ngreet(wave);"),
    ];
    on_each_engine(&files, |world| {
        world.link("node_modules/lib", "../packages/lib".as_ref());
        let source = "packages/lib/src/index.ts";
        let told = world.turn(
            &[],
            [edit(source, "export", "export const wave = 'hi';\nexport"), break_greet(source)],
        );
        assert_has(&told[0], &["no new errors, 1 fixed."]);
        assert_has(&told[1], &["1 new error.", "packages/app/main.ts L2:7"]);
    });
}

#[test]
fn pnpm_packages_without_references_see_each_others_changes_and_uses() {
    let plain = config("\"noEmit\": true", r#""include": ["."]"#);
    let files = [
        ("pnpm-workspace.yaml", "packages: ['*']"),
        ("lib/package.json", r#"{ "name": "lib", "types": "index.ts" }"#),
        ("lib/tsconfig.json", &plain),
        ("lib/index.ts", LIBRARY),
    ];
    on_each_engine(&files, |world| {
        for n in 0..11 {
            let package = format!("app{}", n % 3);
            world
                .write(format!("{package}/use{n}.ts"), "import { greet } from 'lib';\ngreet('a');");
            if n < 3 {
                world.write(format!("{package}/tsconfig.json"), &plain);
                world.link(&format!("{package}/node_modules/lib"), "../../lib".as_ref());
            }
        }
        let told = world.turn(
            &[],
            [
                call("references", json!({ "path": "lib/index.ts", "name": "greet" })),
                break_greet("lib/index.ts"),
            ],
        );
        (0..11).for_each(|n| assert_has(&told[0], &[&format!("use{n}.ts")]));
        assert_has(&told[1], &["11 new errors"]);
    });
}

#[test]
fn paths_extends_javascript_and_json_all_count() {
    let files = [
        (
            "configs/base.json",
            &*config(
                r#""noEmit": true, "checkJs": true, "resolveJsonModule": true, "paths": { "@/*": ["../src/*"] }"#,
                "\"files\": []",
            ),
        ),
        (
            "tsconfig.json",
            "\u{feff}// comment\r\n{ \"extends\": \"./configs/base.json\", \"include\": [\"src\"], }",
        ),
        ("src/greet.mts", LIBRARY),
        ("src/data.json", r#"{ "name": "a" }"#),
        (
            "src/main.js",
            "import { greet } from '@/greet.mjs';\nimport data from './data.json';\ngreet(data.name);",
        ),
    ];
    on_each_engine(&files, |world| {
        let told = world.turn(
            &[],
            [
                break_greet("src/greet.mts"),
                edit("src/data.json", "\"a\"", "1"),
                edit("configs/base.json", "@/*", "~/*"),
            ],
        );
        assert_has(&told[0], &["1 new error.", "src/main.js L3:7"]);
        assert_has(&told[1], &["no new errors, 1 fixed."]);
        assert_has(&told[2], &["1 new error.", "TS2307"]);
    });
}

#[test]
fn each_folder_is_judged_by_its_own_typescript() {
    let old = r#"{ "compilerOptions": { "baseUrl": ".", "moduleResolution": "node", "target": "es5", "noEmit": true } }"#;
    let world = World::new(&[
        ("web/tsconfig.json", old),
        ("web/a.ts", "export const f = (x) => x;"),
        ("api/tsconfig.json", TSCONFIG),
        ("api/a.ts", LIBRARY),
    ]);
    world.install_typescript("web", "5");
    assert_eq!(
        world.tenon(&["check"]).exits(0).stdout,
        "TypeScript 5.9.3, 7.1.2: no errors, 2 files checked.\n"
    );
}

#[test]
fn files_with_no_configuration_are_checked_together() {
    on_each_engine(
        &[("greet.ts", LIBRARY), ("main.ts", "import { greet } from './greet';\ngreet('a');")],
        |world| {
            assert_has(
                &world.turn(&[], [break_greet("greet.ts")])[0],
                &["1 new error.", "main.ts L2:7"],
            );
        },
    );
}

#[test]
fn missing_packages_are_one_note() {
    let world = World::typescript(&[("package.json", r#"{ "dependencies": { "react": "19" } }"#)]);
    (0..30).for_each(|n| {
        world.write(
            format!("a{n}.ts"),
            "import { useState } from 'react';\nexport const a = useState((x) => x);",
        )
    });
    let run = world.tenon(&["check"]);
    assert_has(&(run.stdout.clone() + &run.stderr), &["node_modules"]);
    assert_lacks(&run.stdout, "TS2307");
}

#[test]
fn what_plain_typescript_cannot_judge_is_named_and_raises_no_error() {
    let vue = World::typescript(&[
        ("App.vue", "<template/>"),
        ("main.ts", "import App from './App.vue';\nexport default App;"),
    ]);
    assert_has(&vue.tenon(&["check"]).exits(0).stdout, &["vue", "no errors"]);
    for (marker, name) in [("deno.json", "Deno"), (".pnp.cjs", "Yarn")] {
        let world =
            World::new(&[(marker, "{}"), ("main.ts", "import x from 'npm:x';\nDeno.exit(x);")]);
        let run = world.tenon(&["check"]).exits(1);
        assert_has(&run.stderr, &["Not checked", name]);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_file_that_a_triple_slash_names_is_missed_and_found_again() {
    let files = [("a.ts", "/// <reference path=\"./b.ts\" />\nexport {};"), ("b.ts", "export {};")];
    on_each_engine(&files, |world| {
        let steps = [bash("mv b.ts c.ts"), bash("mv c.ts b.ts")];
        let told = world.turn(&["--approve", "all"], steps);
        assert_has(&told[0], &["1 new error", "TS6053"]);
        assert_has(&told[1], &["1 fixed"]);
    });
}
