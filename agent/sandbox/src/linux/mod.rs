//! Linux's part: Landlock for files, and seccomp for the network.

mod broker;
mod filter;
mod notification;
mod rules;

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

pub use self::broker::{Broker, Listeners};
use crate::helper::{Network, Spec};

/// Confines the calling process, and all that it starts.
pub fn confine(spec: &Spec) -> io::Result<()> {
    let Some(network) = spec.network else { return Ok(()) };
    rustix::thread::set_no_new_privs(true)?;
    if let Some(bounds) = &spec.landlock {
        rules::restrict(bounds)?;
    }
    // The kernel allows one listener. Under another sandbox that has it, the network stays closed.
    let listener = (network == Network::Gated).then(filter::gate).and_then(Result::ok);
    let Some(listener) = listener else { return filter::close() };

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let (mut control, sent) = (SendAncillaryBuffer::new(&mut space), [listener.as_fd()]);
    control.push(SendAncillaryMessage::ScmRights(&sent));
    sendmsg(io::stdin(), &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}
