//! The seccomp filter that leaves `connect` and `listen` as the only ways to other programs.
#![expect(unsafe_code, reason = "no safe wrapper offers seccomp's listener")]

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;

#[cfg(target_arch = "x86_64")]
const ARCH: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCH: u32 = 0xC000_00B7;
/// Calls from here up belong to the x32 ABI, which has other numbers for the same things.
const X32: u32 = 0x4000_0000;

const ALLOW: u32 = SECCOMP_RET_ALLOW;
const REFUSE: u32 = SECCOMP_RET_ERRNO | EACCES as u32;
const ABSENT: u32 = SECCOMP_RET_ERRNO | ENOSYS as u32;

type Code = Vec<sock_filter>;

/// Installs a filter that hands `connect` and `listen` to whoever holds the returned descriptor.
pub fn gate() -> io::Result<OwnedFd> {
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    let code = program(ALLOW, SECCOMP_RET_USER_NOTIF, SECCOMP_RET_USER_NOTIF);
    let listener = install(&code, flags)?;
    // SAFETY: with NEW_LISTENER the kernel returns a new descriptor that nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(listener) })
}

/// Installs a filter under which nothing connects. A Unix socket may still listen.
pub fn close() -> io::Result<()> {
    install(&program(REFUSE, REFUSE, ALLOW), 0).map(drop)
}

fn program(tcp: u32, connect: u32, listen: u32) -> Code {
    let kind = [load_argument(1), vec![step(BPF_ALU | BPF_AND | BPF_K, 0xf, 0)]].concat();
    // A datagram names its destination as it is sent, where no filter can read it.
    let unix = [
        kind.clone(),
        when(SOCK_STREAM, give(ALLOW)),
        when(SOCK_SEQPACKET, give(ALLOW)),
        give(REFUSE),
    ]
    .concat();
    let protocol =
        [load_argument(2), when(0, give(tcp)), when(IPPROTO_TCP, give(tcp)), give(REFUSE)].concat();
    let internet = [kind, when(SOCK_STREAM, protocol), give(REFUSE)].concat();
    // Node lists the network interfaces through this.
    let netlink = [load_argument(2), when(NETLINK_ROUTE, give(ALLOW)), give(REFUSE)].concat();
    let socket = [
        load_argument(0),
        when(AF_UNIX, unix),
        when(AF_INET, internet.clone()),
        when(AF_INET6, internet),
        when(AF_NETLINK, netlink),
        give(REFUSE),
    ]
    .concat();
    // TCP Fast Open connects without `connect`.
    let send = |flags| {
        let test = step(BPF_JMP | BPF_JSET | BPF_K, MSG_FASTOPEN as u32, 1);
        [load_argument(flags), vec![test], give(REFUSE), give(ALLOW)].concat()
    };
    let calls = [
        (SYS_socket, socket.clone()),
        (SYS_socketpair, socket),
        (SYS_connect, give(connect)),
        (SYS_listen, give(listen)),
        (SYS_sendto, send(3)),
        (SYS_sendmsg, send(2)),
        (SYS_sendmmsg, send(3)),
        // io_uring makes calls that the filter does not see, and the keyring holds secrets.
        (SYS_io_uring_setup, give(ABSENT)),
        (SYS_keyctl, give(ABSENT)),
        (SYS_request_key, give(ABSENT)),
        (SYS_add_key, give(ABSENT)),
    ];
    let mut native =
        [load(0), vec![step(BPF_JMP | BPF_JGE | BPF_K, X32, 1)], give(ABSENT)].concat();
    native.extend(calls.into_iter().flat_map(|(call, code)| when(call as c_int, code)));
    native.extend(give(ALLOW));
    [load(4), when(ARCH as c_int, native), give(ABSENT)].concat()
}

/// One instruction. A test that fails skips `otherwise` instructions.
fn step(code: u32, k: u32, otherwise: u8) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: otherwise, k }
}

fn load(offset: u32) -> Code {
    vec![step(BPF_LD | BPF_W | BPF_ABS, offset, 0)]
}

fn load_argument(index: u32) -> Code {
    load(16 + 8 * index)
}

fn give(action: u32) -> Code {
    vec![step(BPF_RET | BPF_K, action, 0)]
}

/// Runs `code`, which must end in a verdict, if the loaded word is `value`.
fn when(value: c_int, code: Code) -> Code {
    assert!(code.len() <= u8::MAX.into());
    [vec![step(BPF_JMP | BPF_JEQ | BPF_K, value as u32, code.len() as u8)], code].concat()
}

fn install(code: &[sock_filter], flags: c_ulong) -> io::Result<c_int> {
    let program = sock_fprog { len: code.len() as u16, filter: code.as_ptr().cast_mut() };
    // SAFETY: the kernel only reads `program` and the code behind it, and both outlive the call.
    match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result as c_int),
    }
}
