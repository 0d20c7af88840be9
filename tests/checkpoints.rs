//! Reviewing, reverting and undoing what a turn did to files.

use crate::harness::*;

fn worked() -> World {
    let world = World::new(&[("a.txt", "a\n"), ("b.txt", "b\n"), ("gone.txt", "kept\n")]);
    world.git(&["init"]);
    world.turn(
        &["--approve", "all"],
        [edit("a.txt", "a", "A"), bash("echo B > b.txt; echo new > new.txt; rm gone.txt")],
    );
    world
}

fn files(world: &World) -> String {
    ["a.txt", "b.txt", "gone.txt", "new.txt"]
        .map(|it| if world.has(it) { world.read(it).trim().to_owned() } else { "-".into() })
        .join(" ")
}

#[test]
fn a_turn_with_its_commands_is_reviewed_reverted_and_redone_outside_git() {
    let world = worked();
    let say = |text| world.tenon(&["run", "--continue", text]).exits(0);
    let diff = say("/diff");
    assert_has(
        &(diff.stdout + &diff.stderr),
        &["a.txt", "+A", "b.txt", "+B", "gone.txt", "new.txt"],
    );
    say("/revert b.txt");
    assert_eq!(files(&world), "A b - new");
    say("/revert");
    assert_eq!(files(&world), "a b kept -");
    say("/redo");
    say("/redo");
    assert_eq!(files(&world), "A B - new");
    assert_eq!(world.git(&["count-objects"]), "0 objects, 0 kilobytes\n");
}

#[test]
fn a_later_change_of_the_users_is_overwritten_only_when_they_agree() {
    let world = worked();
    world.write("a.txt", "mine\n");
    assert_has(&world.tenon(&["run", "--continue", "/revert"]).stdout, &["a.txt stays"]);
    assert_eq!(files(&world), "mine b kept -");
    world.tenon(&["run", "--continue", "--approve", "all", "/revert"]).exits(0);
    assert_eq!(files(&world), "a b kept -");
    world.tenon(&["run", "--continue", "/redo"]).exits(0);
    assert_eq!(files(&world), "mine b kept -");
}

#[test]
fn an_undo_takes_back_messages_and_files_and_can_itself_be_undone() {
    let world = worked();
    let last_request = || {
        world.model.take_requests();
        world.turn(&["--continue", "--fork"], []);
        world.model.request(0).body.to_string()
    };
    let session = world
        .tenon(&["run", "--json", "--continue", "--approve", "all", "/undo"])
        .exits(0)
        .events()[0]["session"]
        .take();
    assert_eq!(files(&world), "a b kept -");
    assert_lacks(&last_request(), "new.txt");
    world.tenon(&["run", "--session", session.as_str().unwrap(), "/redo"]).exits(0);
    assert_eq!(files(&world), "A B - new");
    assert_has(&last_request(), &["new.txt"]);
}
