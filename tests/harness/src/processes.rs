//! Looks at the processes that a test has caused.

use std::process::Command;

/// The id, parent and command line of every live process.
fn all() -> Vec<(u32, u32, String)> {
    let table =
        Command::new("ps").args(["-Aww", "-o", "pid=,ppid=,stat=,args="]).output().unwrap().stdout;
    let table = String::from_utf8_lossy(&table);
    let rows = table
        .lines()
        .map(|row| row.split_whitespace().collect::<Vec<_>>())
        .filter(|row| !row[2].starts_with('Z'));
    rows.map(|row| (row[0].parse().unwrap(), row[1].parse().unwrap(), row[3..].join(" "))).collect()
}

/// Each process below `top`, with its command line. A parent comes before its children.
pub fn descendants(top: u32) -> Vec<(u32, String)> {
    let (table, mut found, mut at) = (all(), vec![(top, String::new())], 0);
    while let Some(&(parent, _)) = found.get(at) {
        found.extend(table.iter().filter(|it| it.1 == parent).map(|it| (it.0, it.2.clone())));
        at += 1;
    }
    found.split_off(1)
}

pub fn is_alive(pid: u32) -> bool {
    all().iter().any(|it| it.0 == pid)
}

pub fn any_runs(command: &str) -> bool {
    all().iter().any(|it| it.2 == command)
}

pub fn signal(name: &str, pid: u32) {
    assert!(Command::new("kill").args([name, &pid.to_string()]).status().unwrap().success());
}

/// Kills it if it is still there.
pub fn end(pid: u32) {
    Command::new("kill").args(["-KILL", &pid.to_string()]).output().unwrap();
}

/// The compilers below `top`, without the sandboxes and language servers around them.
pub fn compilers(top: u32) -> Vec<u32> {
    let is_compiler = |line: &str| {
        !line.contains("bwrap") && (line.contains("tsc --lsp") || line.contains("tsserver.js"))
    };
    descendants(top).into_iter().filter(|it| is_compiler(&it.1)).map(|it| it.0).collect()
}
