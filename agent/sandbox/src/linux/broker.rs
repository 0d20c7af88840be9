//! Makes a command's `connect` and `listen` calls for it, if they are allowed.
//!
//! Commands share the machine's network, so the user's browser reaches a dev server. The call is
//! made here, with a copy of its address: a check followed by the command's own call could be raced.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use socket2::{SockAddr, Socket};

use super::notification::{self, Notification};
use crate::network::{Permits, is_link_local, is_local};
use crate::places::Places;

/// The C library tries these by itself. The user is not asked about them.
const SYSTEM_SOCKETS: &[&str] =
    &["/run/nscd", "/run/systemd", "/run/dbus", "/run/avahi-daemon", "/var/lib/sss"];

/// The inodes of the sockets on which a sandbox's commands have listened.
#[derive(Default)]
pub struct Listeners(Mutex<HashSet<u64>>);

pub struct Broker {
    pub permits: Arc<Permits>,
    pub places: Arc<Places>,
    pub listeners: Arc<Listeners>,
    pub gate: SocketAddr,
}

impl Broker {
    /// Serves the command behind `helper` for as long as it lives.
    pub fn start(self, helper: UnixStream) {
        let (broker, runtime) = (Arc::new(self), tokio::runtime::Handle::current());
        std::thread::spawn(move || {
            for call in notification::receive(helper) {
                let (broker, handle) = (broker.clone(), runtime.clone());
                runtime.spawn_blocking(move || {
                    let ask =
                        |destination| match handle.block_on(broker.permits.allows(destination)) {
                            true => Ok(()),
                            false => Err(Errno::ACCESS.into()),
                        };
                    let result = call.socket().and_then(|socket| match call.backlog() {
                        Some(backlog) => broker.listen(&socket, backlog),
                        None => connect(&broker, &call, &socket, &ask),
                    });
                    call.answer(result);
                });
            }
        });
    }

    fn listen(&self, socket: &Socket, backlog: i32) -> io::Result<()> {
        // Whatever address it is bound to, only this machine reaches it.
        if !socket.local_addr()?.is_unix() && socket.device()?.as_deref() != Some(b"lo") {
            socket.bind_device(Some(b"lo"))?;
        }
        self.listeners.0.lock().insert(rustix::fs::fstat(socket)?.st_ino);
        socket.listen(backlog)
    }

    fn connect_tcp(&self, socket: &Socket, address: SocketAddr, ask: Ask<'_>) -> io::Result<()> {
        if is_link_local(address.ip()) {
            return Err(Errno::ACCESS.into());
        } else if !is_local(address.ip()) {
            ask(address.to_string())?;
        } else if address != self.gate {
            let found = listening_on(address.port());
            if found.is_empty() {
                return Err(Errno::CONNREFUSED.into());
            } else if !found.is_subset(&self.listeners.0.lock()) {
                ask(format!("localhost:{}", address.port()))?;
            }
        }
        socket.connect(&address.into())
    }

    fn connect_unix(&self, socket: &Socket, path: &Path, ask: Ask<'_>) -> io::Result<()> {
        // Held open, so that the socket that is judged is the one that is reached.
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        let held = rustix::fs::open(self.places.as_commands_see(path), flags, Mode::empty())?;
        let handle = format!("/proc/self/fd/{}", held.as_raw_fd());
        let real = fs::read_link(&handle)?;
        if SYSTEM_SOCKETS.iter().any(|it| real.starts_with(it)) {
            return Err(Errno::ACCESS.into());
        } else if !real.starts_with(&self.places.tmp) && !self.is_own_unix_socket(&real) {
            ask(real.display().to_string())?;
        }
        socket.connect(&SockAddr::unix(handle)?)
    }

    /// Whether only the sandbox listens under this name. An abstract name starts with `@`.
    fn is_own_unix_socket(&self, name: &Path) -> bool {
        let table = fs::read_to_string("/proc/net/unix").unwrap_or_default();
        let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
        let rows =
            rows.filter(|row| row.len() == 8 && row[3] == "00010000" && Path::new(row[7]) == name);
        let found: HashSet<u64> = rows.filter_map(|row| row[6].parse().ok()).collect();
        !found.is_empty() && found.is_subset(&self.listeners.0.lock())
    }
}

type Ask<'a> = &'a dyn Fn(String) -> io::Result<()>;

fn connect(broker: &Broker, call: &Notification, socket: &Socket, ask: Ask<'_>) -> io::Result<()> {
    let address = call.address()?;
    let (family, rest) = address.split_first_chunk().ok_or(Errno::INVAL)?;
    let port = || Some(u16::from_be_bytes(*rest.first_chunk()?));
    let tcp = match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => {
            rest.get(2..).and_then(<[u8]>::first_chunk).map(|it| Ipv4Addr::from(*it).into())
        }
        libc::AF_INET6 => {
            rest.get(6..).and_then(<[u8]>::first_chunk).map(|it| Ipv6Addr::from(*it).into())
        }
        libc::AF_UNIX if rest.first() == Some(&0) => {
            let name = String::from_utf8_lossy(rest).replace('\0', "@");
            if !broker.is_own_unix_socket(name.as_ref()) {
                return Err(Errno::CONNREFUSED.into());
            }
            return socket.connect(&SockAddr::unix(OsStr::from_bytes(rest))?);
        }
        libc::AF_UNIX => {
            let path = OsStr::from_bytes(rest.split(|it| *it == 0).next().unwrap_or_default());
            return broker.connect_unix(socket, &call.cwd()?.join(path), ask);
        }
        _ => return Err(Errno::AFNOSUPPORT.into()),
    };
    let (ip, port) = tcp.zip(port()).ok_or(Errno::INVAL)?;
    broker.connect_tcp(socket, SocketAddr::new(ip, port), ask)
}

/// The inodes of the TCP sockets that listen on `port`. The kernel lists listeners first.
fn listening_on(port: u16) -> HashSet<u64> {
    let port = format!(":{port:04X}");
    let tables =
        ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().filter_map(|it| File::open(it).ok());
    let rows = tables.flat_map(|table| {
        let rows = BufReader::new(table).lines().skip(1).map_while(Result::ok);
        rows.take_while(|row| row.split_whitespace().nth(3) == Some("0A"))
    });
    let on_port =
        rows.filter(|row| row.split_whitespace().nth(1).is_some_and(|it| it.ends_with(&port)));
    on_port.filter_map(|row| row.split_whitespace().nth(9)?.parse().ok()).collect()
}
