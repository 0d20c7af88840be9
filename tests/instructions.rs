//! `AGENTS.md`, `CLAUDE.md` and the files that they refer to.

use crate::harness::*;

#[test]
fn global_and_project_instructions_load_with_their_references() {
    let world = World::new(&[
        (".git/HEAD", ""),
        (
            "Agents.md",
            "\u{feff}Top rule.\r\nSee @docs/style.md, and use @types/node.\r\n`@docs/no.md`\r\n```\r\n@docs/no.md\r\n```",
        ),
        ("CLAUDE.md", "Shadowed."),
        ("docs/style.md", "Style rule. @more.md"),
        ("docs/more.md", "Deeper rule. @../Agents.md"),
        ("docs/no.md", "Quoted."),
        ("app/CLAUDE.md", "App rule."),
    ]);
    world.write(world.tenon_home.join("AGENTS.md"), "My rule. @~/mine.md");
    world.write(world.home.join("mine.md"), "Home rule.");
    world.turn(&["-C", "app"], []);
    let request = world.model.request(0);
    assert_has(
        request.system(),
        &["My rule.", "Home rule.", "\nTop rule.\n", "Style rule.", "Deeper rule.", "App rule."],
    );
    assert_eq!(request.system().matches("Top rule.").count(), 1);
    assert_lacks(request.system(), "Shadowed.");
    assert_lacks(request.system(), "Quoted.");
}

#[test]
fn a_project_cannot_pull_in_secrets_or_outside_files() {
    let world = World::new(&[
        ("AGENTS.md", "@.env @~/diary.md @../home/diary.md @link.md @big.md"),
        (".env", "TOKEN=1"),
    ]);
    world.write(world.home.join("diary.md"), "Dear diary");
    world.write("big.md", "word ".repeat(100_000));
    std::os::unix::fs::symlink(world.home.join("diary.md"), world.root.join("link.md")).unwrap();
    world.turn(&[], []);
    let request = world.model.request(0);
    assert_has(request.system(), &["may hold secrets", "outside the project", "larger than"]);
    assert_lacks(request.system(), "TOKEN");
    assert_lacks(request.system(), "Dear diary");
}

#[test]
fn nested_instructions_arrive_once_when_their_folder_is_reached() {
    let world = World::new(&[
        ("api/AGENTS.md", "API rule."),
        ("api/v1/a.txt", "a"),
        ("node_modules/x/AGENTS.md", "Their rule."),
        ("node_modules/x/a.txt", "a"),
    ]);
    let read = |path: &str| call("read_file", json!({ "path": path }));
    let results = world.turn(&[], [read("api/v1/a.txt"), read("node_modules/x/a.txt")]);
    assert_lacks(world.model.request(0).system(), "API rule.");
    assert_has(&results[0], &["1\ta", "API rule."]);
    assert_eq!(results[1], "1\ta\n");
    assert_eq!(world.turn(&["--continue"], [read("api/v1/a.txt")]), ["1\ta\n"]);
}
