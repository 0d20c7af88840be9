//! Ends a command's whole tree by its process group and, on Linux, by adopting its orphans.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::{fs, io, thread};

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::{GRACE, until_released};

pub fn replace(mut command: Command) -> io::Result<i32> {
    Err(command.exec())
}

pub fn start(command: &mut Command) -> io::Result<Child> {
    // With no terminal, a password prompt fails at once.
    process::setsid()?;
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid()))?;
    command.process_group(0).spawn()
}

pub fn supervise(mut child: Child) -> io::Result<i32> {
    let (group, input) = (Pid::from_child(&child), child.stdin.take());
    thread::spawn(move || {
        until_released(input);
        process::kill_process_group(group, Signal::TERM).ok();
        thread::sleep(GRACE);
        process::kill_process_group(group, Signal::KILL).ok();
        process::kill_process(group, Signal::KILL).ok();
    });
    let status = child.wait()?;
    process::kill_process_group(group, Signal::KILL).ok();
    end_orphans();
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

/// On Linux, a process that left the group becomes this one's child when its parent ends.
fn end_orphans() {
    let list = format!("/proc/self/task/{}/children", std::process::id());
    loop {
        let children = fs::read_to_string(&list).unwrap_or_default();
        let children = children.split_whitespace().filter_map(|it| Pid::from_raw(it.parse().ok()?));
        let killed: Vec<_> =
            children.filter(|it| process::kill_process(*it, Signal::KILL).is_ok()).collect();
        if killed.is_empty() {
            return;
        }
        for child in killed {
            process::waitpid(Some(child), WaitOptions::empty()).ok();
        }
    }
}
