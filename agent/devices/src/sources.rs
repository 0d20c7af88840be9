//! The ways to hear of a host: UDP broadcasts, DNS-SD, and an address that somebody typed.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use if_addrs::IfAddr;
use mdns_sd::{ServiceDaemon, ServiceEvent};
use serde_json::{Value, json};
use tokio::net::UdpSocket;
use tokio::sync::mpsc::Sender;

use crate::Kind;

/// A query is sent again, since a datagram can get lost.
const REPEAT: Duration = Duration::from_secs(1);

pub struct Lead {
    pub kind: Kind,
    pub address: SocketAddr,
    /// What it announced. Without that, it is listed only if it answers the probe.
    pub info: Option<Value>,
}

impl Kind {
    pub(crate) const ALL: [Self; 2] = [Self::Foundation, Self::Buttress];

    fn usual_port(self) -> u16 {
        if self == Self::Foundation { 19851 } else { 2080 }
    }
}

/// It goes on until it is dropped.
pub async fn broadcast(kind: Kind, leads: Sender<Lead>) -> io::Result<()> {
    let (port, mark, query) = match kind {
        Kind::Foundation => (
            19900,
            "s",
            json!({ "t": "QUERY", "v": "1.0", "s": "bricks-devtools", "d": { "id": "tenon" } }),
        ),
        Kind::Buttress => (8089, "v", json!({ "t": "QUERY", "v": "2.0", "d": { "id": "tenon" } })),
    };
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).await?;
    socket.set_broadcast(true)?;
    let mut targets = vec![Ipv4Addr::BROADCAST, Ipv4Addr::LOCALHOST];
    targets.extend(if_addrs::get_if_addrs()?.into_iter().filter_map(|it| match it.addr {
        IfAddr::V4(it) if !it.is_loopback() => Some(it.ip | !it.netmask),
        _ => None,
    }));
    let (mut again, mut datagram) = (tokio::time::interval(REPEAT), vec![0; 64 << 10]);
    loop {
        tokio::select! {
            _ = again.tick() => {
                let mut sent = Err(io::ErrorKind::NetworkUnreachable.into());
                for &target in &targets {
                    sent = sent.or(socket.send_to(query.to_string().as_bytes(), (target, port)).await);
                }
                sent?;
            }
            Ok((length, from)) = socket.recv_from(&mut datagram) => {
                let reply: Value = serde_json::from_slice(&datagram[..length]).unwrap_or_default();
                let info = &reply["d"]["info"];
                if reply[mark] == query[mark] && (reply["t"] == "RESPONSE" || reply["t"] == "ANNOUNCE") && info.is_object() {
                    let port = info["port"].as_u64().and_then(|it| it.try_into().ok());
                    let address = SocketAddr::new(from.ip(), port.unwrap_or(kind.usual_port()));
                    leads.send(Lead { kind, address, info: Some(info.clone()) }).await.ok();
                }
            }
        }
    }
}

/// It goes on until it is dropped.
pub async fn browse(service: &str, leads: Sender<Lead>) -> io::Result<()> {
    struct Daemon(ServiceDaemon);
    impl Drop for Daemon {
        fn drop(&mut self) {
            self.0.shutdown().ok();
        }
    }
    let daemon = Daemon(ServiceDaemon::new().map_err(io::Error::other)?);
    let service = format!("{}.local.", service.trim_end_matches('.').trim_end_matches(".local"));
    let events = daemon.0.browse(&service).map_err(io::Error::other)?;
    while let Ok(event) = events.recv_async().await {
        if let ServiceEvent::ServiceResolved(found) = event
            && let Some(host) = found.get_addresses_v4().into_iter().min()
        {
            for kind in Kind::ALL {
                leads
                    .send(Lead { kind, address: (host, found.port).into(), info: None })
                    .await
                    .ok();
            }
        }
    }
    Ok(())
}

/// `host` or `host:port`.
pub async fn look_up(typed: &str, leads: Sender<Lead>) -> io::Result<()> {
    for kind in Kind::ALL {
        let name = if typed.contains(':') {
            typed.into()
        } else {
            format!("{typed}:{}", kind.usual_port())
        };
        if let Some(address) = tokio::net::lookup_host(name).await?.min() {
            leads.send(Lead { kind, address, info: None }).await.ok();
        }
    }
    Ok(())
}
