//! Keeps tests that broadcast, or run other people's agents, away from every real network.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::{Run, Value, World, peer};

const INSIDE: &str = "TENON_OWN_NETWORK";

/// Runs the calling test again in a network namespace of its own, with only loopback, and `test` there.
pub fn in_own_network(test: impl FnOnce()) {
    if is_in_own_network() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let run = Run::from(own_network().args(["--exact", &name]).output().unwrap());
    assert!(
        run.code == Some(0) && run.stdout.contains(" 1 passed"),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

pub fn is_in_own_network() -> bool {
    std::env::var_os(INSIDE).is_some()
}

/// This program again, in a network namespace of its own.
pub fn own_network() -> Command {
    let mut command = Command::new("unshare");
    command.args(["-rn", "sh", "-c", r#"PATH=$PATH:/sbin; ip link set lo up && exec "$@""#, "sh"]);
    command.arg(std::env::current_exe().unwrap()).env(INSIDE, "1");
    command
}

/// Another machine, at 10.9.`subnet`.2 behind an interface of its own, that acts as a device.
pub struct Host(Child);

impl Host {
    pub fn start(world: &World, subnet: u8, role: &Value) -> Self {
        assert!(is_in_own_network(), "a host needs `in_own_network`");
        let up = |last, name| {
            format!("ip addr add 10.9.{subnet}.{last}/24 brd + dev {name} && ip link set {name} up")
        };
        let script = format!(r#"echo; read _; {} && exec node "$@""#, up(2, "eth0".into()));
        let mut command = world.program("unshare");
        command
            .args(["-n", "sh", "-c", &script, "sh"])
            .arg(peer("device.mjs"))
            .arg(role.to_string());
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next();
        let link = format!(
            "ip link add v{subnet} type veth peer name eth0 netns {} && {}",
            child.id(),
            up(1, format!("v{subnet}"))
        );
        assert!(Command::new("sh").args(["-c", &link]).status().unwrap().success());
        writeln!(child.stdin.as_ref().unwrap()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), "ready");
        Self(child)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}
