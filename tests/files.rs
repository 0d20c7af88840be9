//! Reading and editing files as people really save them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::*;

fn write(path: &str, content: &str) -> Step {
    call("write_file", json!({ "path": path, "content": content }))
}

fn read(path: &str) -> Step {
    call("read_file", json!({ "path": path }))
}

#[test]
fn untouched_bytes_never_change() {
    let world = World::new(&[
        ("crlf.txt", "a\r\nb\r\nc\n"),
        ("bom.txt", "\u{feff}old\r\n"),
        ("tabs.txt", "if\n\tone\n"),
    ]);
    world.write("latin.txt", b"caf\xE9\nkey\n");
    let results = world.turn(
        &[],
        [
            edit("crlf.txt", "a\nb", "a\nx\nb"),
            write("bom.txt", "\u{feff}new\n"),
            edit("tabs.txt", "    one", "    one\n        two"),
            edit("latin.txt", "key", "lock"),
            write("deep/er/new.txt", "hi\n"),
        ],
    );
    assert_eq!(results[0], "Edited crlf.txt (+1 -0).");
    assert_eq!(world.read("crlf.txt"), "a\r\nx\r\nb\r\nc\n");
    assert_eq!(world.read("bom.txt"), "\u{feff}new\r\n");
    assert_has(&results[2], &["Edited", "after adjusting whitespace"]);
    assert_eq!(world.read("tabs.txt"), "if\n\tone\n\t\ttwo\n");
    assert_eq!(fs::read(world.root.join("latin.txt")).unwrap(), b"caf\xE9\nlock\n");
    assert_eq!(results[4], "Created deep/er/new.txt (+1).");
}

#[test]
fn links_and_modes_are_kept() {
    let world = World::new(&[("run.sh", "echo a\n"), ("fixed.txt", "a")]);
    let mode = |path: &str, bits| {
        fs::set_permissions(world.root.join(path), Permissions::from_mode(bits)).unwrap()
    };
    mode("run.sh", 0o755);
    mode("fixed.txt", 0o444);
    symlink("run.sh", world.root.join("link.sh")).unwrap();
    let results = world.turn(&[], [edit("link.sh", "a", "b"), edit("fixed.txt", "a", "b")]);
    assert!(world.root.join("link.sh").is_symlink());
    assert_eq!(world.read("run.sh"), "echo b\n");
    assert_eq!(world.root.join("run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert_has(&results[1], &["read-only"]);
}

#[test]
fn two_edits_to_one_file_in_one_message_both_land() {
    let world = World::new(&[("a.txt", "one\ntwo\n")]);
    let second = json!({ "path": "a.txt", "old_text": "two", "new_text": "2" });
    let results = world.turn(
        &[],
        [edit("a.txt", "one", "1")
            .call("edit_file", second)
            .call("read_file", json!({ "path": "a.txt" }))],
    );
    assert!(results[0].ends_with("1\t1\n2\t2\n"), "{results:?}");
}

#[test]
fn stale_or_ambiguous_text_changes_nothing() {
    let text = "let price = 1;\nuse(price);\nother();\nuse(price);\n";
    let world = World::new(&[("a.txt", text)]);
    let results = world.turn(
        &[],
        [
            edit("a.txt", "let price = 2;", "x"),
            edit("a.txt", "use(price);", "x"),
            edit("b.txt", "a", "b"),
        ],
    );
    assert_has(&results[0], &["unchanged", "nearest", "1\tlet price = 1;"]);
    assert_has(&results[1], &["2 times", "2\tuse", "4\tuse"]);
    assert_has(&results[2], &["b.txt does not exist"]);
    assert_eq!(world.read("a.txt"), text);

    let all =
        json!({ "path": "a.txt", "old_text": "price", "new_text": "cost", "replace_all": true });
    assert_has(&world.call("edit_file", all), &["(+3 -3)", "3 occurrences"]);
}

#[test]
fn overwriting_a_file_that_changed_since_it_was_read_is_refused() {
    let world = World::new(&[("a.txt", "one\ntwo\n")]);
    world.turn(&[], [read("a.txt")]);
    world.write("a.txt", "one\ntwo\nthe user's\n");
    let steps = [write("a.txt", "mine"), edit("a.txt", "one", "1"), write("a.txt", "mine")];
    let results = world.turn(&["--continue"], steps);
    assert_has(&results[0], &["changed since you read it"]);
    assert_has(&results[2], &["changed since you read it"]);
    assert_eq!(world.read("a.txt"), "1\ntwo\nthe user's\n");

    world.turn(&["--continue"], [read("a.txt"), edit("a.txt", "two", "2"), write("a.txt", "mine")]);
    assert_eq!(world.read("a.txt"), "mine");
}

#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let world = World::new(&[("small/a.txt", "old\n")]);
    world.model.script([write("small/a.txt", &"x".repeat(200_000)), say("Done.")]);
    let mut bwrap = world.program("bwrap");
    bwrap
        .args(["--dev-bind", "/", "/", "--size", "65536", "--tmpfs"])
        .arg(world.root.join("small"));
    let script = r#"echo old > small/a.txt; "$0" run Go >&2; ls -A small; cat small/a.txt"#;
    let run =
        Run::from(bwrap.args(["sh", "-c", script, env!("CARGO_BIN_EXE_tenon")]).output().unwrap());
    assert_eq!(run.stdout, "a.txt\nold\n", "{run:#?}");
    assert_has(world.model.request(1).last(), &["Cannot write small/a.txt", "No space left"]);
}

#[test]
fn odd_files_get_a_bounded_and_useful_answer() {
    let world = World::new(&[("empty.txt", ""), ("folder/a", "")]);
    world.write("image.bin", b"\x89PNG\0\0\0");
    world.write("wide.txt", "日本".repeat(500_000));
    world.write("utf16.txt", b"\xFF\xFEh\0i\0\r\0\n\0");
    world.write("huge.log", format!("{}last\n", format!("{}\n", "x".repeat(999)).repeat(40_000)));
    assert!(world.program("mkfifo").arg("pipe").status().unwrap().success());
    let results = world.turn(
        &[],
        ["empty.txt", "folder", "image.bin", "wide.txt", "utf16.txt", "pipe", "huge.log"]
            .map(read)
            .into_iter()
            .chain([
                call("read_file", json!({ "path": "huge.log", "offset": 40_001 })),
                edit("huge.log", "last", "end"),
                edit("utf16.txt", "hi", "ho"),
            ]),
    );
    let expected = [
        "0 lines",
        "a folder",
        "binary",
        "本…",
        "1\thi\n",
        "not a regular file",
        "Use offset",
        "40001\tlast",
        "larger than",
        "UTF-16",
    ];
    for (result, expected) in results.iter().zip(expected) {
        assert_has(result, &[expected]);
        assert!(result.len() < 70_000);
    }
}

#[test]
fn a_range_says_where_the_file_goes_on() {
    let world = World::new(&[("a.txt", "\u{feff}a\r\nb\r\nc\r\n")]);
    let range = |offset: u32| {
        world.call("read_file", json!({ "path": "a.txt", "offset": offset, "limit": 2 }))
    };
    assert_eq!(range(1), "1\ta\n2\tb\n(The file goes on. Use offset 3 for more.)");
    assert_eq!(range(2), "2\tb\n3\tc\n");
    assert_eq!(range(9), "The file has 3 lines.");
}
