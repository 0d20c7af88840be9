//! A system call that the seccomp filter has held up, and what can be learnt of its caller.
#![expect(unsafe_code, reason = "no safe wrapper offers seccomp's listener")]

use std::fs::{self, File};
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use socket2::Socket;

pub struct Notification {
    listener: Arc<OwnedFd>,
    call: libc::seccomp_notif,
}

/// Takes the listener from the helper, and yields its calls until every process under it has ended.
pub fn receive(helper: UnixStream) -> impl Iterator<Item = Notification> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    retry_on_intr(|| {
        recvmsg(&helper, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)
    })
    .ok();
    let listener = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next().map(Arc::new),
        _ => None,
    });
    std::iter::from_fn(move || next(listener.as_ref()?))
}

fn next(listener: &Arc<OwnedFd>) -> Option<Notification> {
    loop {
        let mut watched = [PollFd::new(listener, PollFlags::IN)];
        retry_on_intr(|| poll(&mut watched, None)).ok()?;
        if !watched[0].revents().contains(PollFlags::IN) {
            return None;
        }
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut call = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: this request fills one zeroed `seccomp_notif`.
        if unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call)
        } == 0
        {
            return Some(Notification { listener: listener.clone(), call });
        }
    }
}

impl Notification {
    /// The backlog, if the call is `listen`. Otherwise it is `connect`.
    pub fn backlog(&self) -> Option<i32> {
        (libc::c_long::from(self.call.data.nr) == libc::SYS_listen)
            .then_some(self.call.data.args[1] as i32)
    }

    /// A second descriptor for the caller's socket.
    pub fn socket(&self) -> io::Result<Socket> {
        let status = fs::read_to_string(self.in_proc("status"))?;
        let leader = status.lines().find_map(|it| it.strip_prefix("Tgid:")?.trim().parse().ok());
        let leader = leader.and_then(Pid::from_raw).ok_or(io::ErrorKind::NotFound)?;
        let process = pidfd_open(leader, PidfdFlags::empty())?;
        let socket = pidfd_getfd(process, self.call.data.args[0] as i32, PidfdGetfdFlags::empty())?;
        // Had the caller died, its number could be another process's by now.
        // SAFETY: this request reads one `u64`.
        match unsafe {
            libc::ioctl(
                self.listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_ID_VALID,
                &raw const self.call.id,
            )
        } {
            0 => Ok(socket.into()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// A copy of the `sockaddr` that was given to `connect`.
    pub fn address(&self) -> io::Result<Vec<u8>> {
        let [_, pointer, length, ..] = self.call.data.args;
        let mut bytes = vec![0; (length as u32 as usize).min(size_of::<libc::sockaddr_storage>())];
        File::open(self.in_proc("mem"))?.read_exact_at(&mut bytes, pointer)?;
        Ok(bytes)
    }

    pub fn cwd(&self) -> io::Result<PathBuf> {
        fs::read_link(self.in_proc("cwd"))
    }

    /// Lets the caller go on, as if its call had given `result`.
    pub fn answer(self, result: io::Result<()>) {
        let error = result.err().map_or(0, |it| -it.raw_os_error().unwrap_or(libc::EACCES));
        let answer = libc::seccomp_notif_resp { id: self.call.id, val: 0, error, flags: 0 };
        // SAFETY: this request reads one `seccomp_notif_resp`.
        unsafe {
            libc::ioctl(
                self.listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &raw const answer,
            )
        };
    }

    fn in_proc(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.call.pid)
    }
}
