//! `glob` and `grep`.

use crate::harness::*;

fn project() -> World {
    World::new(&[
        (".gitignore", "dist\n"),
        (".github/ci.yml", "needle"),
        (".git/config", "needle"),
        (".env", "needle=secret"),
        ("dist/a.txt", "needle"),
        ("node_modules/x/a.txt", "needle"),
        ("src/a.txt", "hay\r\nNeedle\r\nhay\r\n"),
        ("src/deep/b.txt", "a needle\n"),
        ("src/c.bin", "\0needle"),
    ])
}

#[test]
fn glob_honours_ignore_files() {
    let world = project();
    let glob = |pattern: &str| world.call("glob", json!({ "pattern": pattern }));
    assert_eq!(glob("*.txt"), "src/a.txt\nsrc/deep/b.txt");
    assert_eq!(glob("./src/*.{txt,bin}"), "src/a.txt\nsrc/c.bin");
    assert_eq!(glob("**/*.yml"), ".github/ci.yml");
    assert_has(&glob("[a"), &["not valid"]);
    assert_eq!(
        world.call("glob", json!({ "pattern": "*", "path": "node_modules/x" })),
        "node_modules/x/a.txt"
    );
}

#[test]
fn grep_leaves_out_ignored_binary_and_secret_files() {
    let world = project();
    std::os::unix::fs::symlink(&world.tenon_home, world.root.join("out")).unwrap();
    let grep = |arguments| world.call("grep", arguments);
    assert_eq!(
        grep(json!({ "pattern": "needle|baseUrl" })),
        ".github/ci.yml:1:needle\nsrc/deep/b.txt:1:a needle"
    );
    assert_eq!(
        grep(json!({ "pattern": "^needle$", "ignore_case": true, "glob": "*.txt", "context": 1 })),
        "src/a.txt-1-hay\nsrc/a.txt:2:Needle\nsrc/a.txt-3-hay"
    );
    assert_eq!(grep(json!({ "pattern": "needle", "path": "dist/a.txt" })), "dist/a.txt:1:needle");
    assert_has(&grep(json!({ "pattern": "(" })), &["not valid"]);
    assert_has(&grep(json!({ "pattern": "a", "path": "nope" })), &["nope does not exist"]);
}

#[test]
fn many_matches_are_counted_and_the_first_are_shown() {
    let world = World::new(&[]);
    (0..500).for_each(|n| world.write(format!("f{n:03}.txt"), "hit\nhit\n"));
    let found = world.call("grep", json!({ "pattern": "hit" }));
    assert!(found.starts_with("f000.txt:1:hit\n") && found.lines().count() == 201);
    assert_has(&found, &["f099.txt:2:hit\n(1000 matches in 500 files"]);
    assert_has(&world.call("glob", json!({ "pattern": "*" })), &["f199.txt\n(300 more"]);
}
