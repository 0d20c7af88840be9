//! The two lines between Tenon and a command's helper.

use std::io::{self, PipeReader};
use std::process::Stdio;

use tokio::io::AsyncRead;

/// Tenon's end of the helper's stdin. The helper ends the command when this is cut.
#[cfg(unix)]
pub struct Leash(pub std::os::unix::net::UnixStream);
#[cfg(windows)]
pub struct Leash(io::PipeWriter);

#[cfg(unix)]
impl Leash {
    pub fn new() -> io::Result<(Self, Stdio)> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        Ok((Self(ours), std::os::fd::OwnedFd::from(theirs).into()))
    }

    pub fn cut(self) {
        self.0.shutdown(std::net::Shutdown::Both).ok();
    }
}

#[cfg(windows)]
impl Leash {
    pub fn new() -> io::Result<(Self, Stdio)> {
        io::pipe().map(|(theirs, ours)| (Self(ours), theirs.into()))
    }

    pub fn cut(self) {
        drop(self.0);
    }
}

pub fn output(reader: PipeReader) -> io::Result<impl AsyncRead + Unpin> {
    #[cfg(unix)]
    return tokio::net::unix::pipe::Receiver::from_owned_fd(reader.into());
    #[cfg(windows)]
    Ok(tokio::fs::File::from_std(std::os::windows::io::OwnedHandle::from(reader).into()))
}
