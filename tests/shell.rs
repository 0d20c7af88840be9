//! Shell commands: their output, their end, and what they leave behind.

use crate::harness::*;

const ALL: &[&str] = &["--approve", "all"];

#[test]
fn output_and_the_exit_code_come_back_and_nothing_waits_for_a_person() {
    for world in World::in_each_sandbox(&[]) {
        let steps = [
            bash("printf '\\033[31mout\\n'; echo err >&2; exit 3"),
            bash("cat; read -r x </dev/tty; $EDITOR a; $PAGER; echo back"),
        ];
        let told = world.turn(ALL, steps);
        assert_eq!(told[0], "out\nerr\n(Exit code 3.)");
        assert_has(&told[1], &["back"]);
    }
}

#[test]
fn a_command_ends_with_its_shell_or_its_timeout_and_takes_all_its_children() {
    for (n, world) in World::in_each_sandbox(&[]).into_iter().chain([World::new(&[])]).enumerate() {
        let flags = if n == 2 { &["--approve", "all", "--full-access"] } else { ALL };
        let sleep = format!("sleep 6{}{n}", std::process::id());
        let stubborn = format!(
            "echo so far; (trap '' TERM; perl -MPOSIX -e 'fork or setsid; exec qw({sleep})') & wait"
        );
        let told = world.turn(
            flags,
            [
                bash(&format!("{sleep} & echo hi")),
                call("bash", json!({ "command": stubborn, "timeout": 2 })),
            ],
        );
        assert_eq!(told[0], "hi");
        assert_has(&told[1], &["so far", "Timed out"]);
        eventually("the children ended", || !processes::any_runs(&sleep));
    }
}

#[test]
fn output_is_live_and_neither_an_abort_nor_sigkill_leaves_a_child() {
    for (world, kill) in World::in_each_sandbox(&[])
        .into_iter()
        .chain(World::in_each_sandbox(&[]))
        .zip([false, true, true, false])
    {
        world.settings(json!({ "approvals": { "commands": "sandboxed" } }));
        world.model.script([bash("sleep 600 & echo started; wait")]);
        let mut lsp = world.lsp();
        let session = lsp.chat("Go.");
        assert_eq!(lsp.event(|it| it["type"] == "toolOutput")["text"], "started\n");
        let children = processes::descendants(lsp.pid());
        if kill {
            lsp.kill();
        } else {
            lsp.ask("tenon/session/abort", json!({ "session": session }));
            assert_eq!(lsp.entry("toolResult")["status"], "interrupted");
        }
        eventually("all children ended", || !children.iter().any(|it| processes::is_alive(it.0)));
    }
}

#[test]
fn huge_output_keeps_its_ends_and_the_rest_is_in_a_file() {
    let world = World::new(&[]);
    world.model.script([bash("echo first; yes 日本語のテキスト | head -n 8000000; echo last")]);
    world.model.respond(|request| {
        let path = request.last().split_once("is in ").unwrap().1.split_once(']').unwrap().0;
        bash(&format!("wc -l < {path}")).call("grep", json!({ "pattern": "^last", "path": path }))
    });
    world.model.script([say("Done.")]);
    world.tenon(&["run", "--approve", "all", "Go."]).exits(0);
    let request = world.model.request(1);
    assert_has(request.last(), &["first\n日本語", "bytes left out", "テキスト\nlast"]);
    assert!(request.last().len() < 30_000 && !request.last().contains('\u{fffd}'));
    assert_has(&world.model.request(2).news().join(" "), &["8000002", "last"]);
}

#[test]
fn a_background_command_can_be_read_and_stopped() {
    let steps = [
        call(
            "bash",
            json!({ "command": "(until [ -e go ]; do sleep 0.05; done; echo later; touch said; sleep 600) &", "background": true }),
        ),
        bash("touch go; until [ -e said ]; do sleep 0.05; done"),
        call("bash_job", json!({ "id": 1, "stop": true })),
        call("bash_job", json!({ "id": 1 })),
    ];
    let told = World::new(&[]).turn(ALL, steps);
    assert_has(&told[0], &["job 1", "Still running"]);
    assert_has(&told[2], &["later", "Stopped"]);
    assert_has(&told[3], &["no job 1"]);
}

#[test]
fn no_command_gets_a_providers_key() {
    let world = World::new(&[]).with_env("OPENAI_API_KEY", "sk-a-key-for-tenon-alone");
    let told =
        world.turn(&["--approve", "all", "--full-access"], [bash("echo \"[$OPENAI_API_KEY]\"")]);
    assert_eq!(told[0], "[]");
}
