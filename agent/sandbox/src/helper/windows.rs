//! Ends a command's whole tree through a job that closes with this process.

use std::io;
use std::process::{Child, Command, exit};

use win32job::{ExtendedLimitInfo, Job};

use super::until_released;

pub fn replace(mut command: Command) -> io::Result<i32> {
    Ok(start(&mut command)?.wait()?.code().unwrap_or(1))
}

pub fn start(command: &mut Command) -> io::Result<Child> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    job.assign_current_process()?;
    job.into_handle();
    command.spawn()
}

pub fn supervise(mut child: Child) -> io::Result<i32> {
    let input = child.stdin.take();
    std::thread::spawn(move || {
        until_released(input);
        exit(1);
    });
    Ok(child.wait()?.code().unwrap_or(1))
}
