//! The HTTP proxy through which a command reaches the hosts that it is allowed.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream, lookup_host};

use super::{Permits, is_link_local, is_local};

const MAX_HEAD: u64 = 64 << 10;

/// The user's own proxy, which the gate goes through in turn.
static UPSTREAM: LazyLock<Matcher> = LazyLock::new(Matcher::from_env);

pub struct Gate {
    pub address: SocketAddr,
}

impl Gate {
    /// Serves until the command has ended.
    pub fn open(permits: Arc<Permits>) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener)?;
        let address = listener.local_addr()?;
        tokio::spawn(permits.ended.clone().run_until_cancelled_owned(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(
                    permits.ended.clone().run_until_cancelled_owned(serve(client, permits.clone())),
                );
            }
        }));
        Ok(Self { address })
    }
}

async fn serve(client: TcpStream, permits: Arc<Permits>) -> io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), Vec::new());
    let mut limited = (&mut client).take(MAX_HEAD);
    while limited.read_until(b'\n', &mut head).await? > "\r\n".len() {}
    match open(&head, &permits).await {
        Ok((mut server, greeting)) => {
            client.write_all(greeting.as_bytes()).await?;
            tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
        }
        Err(error) => {
            let is_refused = error.kind() == io::ErrorKind::PermissionDenied;
            let status = if is_refused { "403 Forbidden" } else { "502 Bad Gateway" };
            let answer =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\nTenon's sandbox: {error}\n");
            client.write_all(answer.as_bytes()).await
        }
    }
}

/// Connects for the request in `head`, and returns what to tell the client first.
async fn open(head: &[u8], permits: &Permits) -> io::Result<(TcpStream, &'static str)> {
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(head).map_err(io::Error::other)?;
    let (method, target) = request.method.zip(request.path).ok_or(io::ErrorKind::InvalidData)?;
    let is_tunnel = method == "CONNECT";
    let uri = if is_tunnel { format!("https://{target}") } else { target.into() };
    let uri: Uri = uri.parse().map_err(io::Error::other)?;
    let (host, port) = endpoint(&uri)?;
    let destination = destination(&host, port);
    if !permits.allows(destination.clone()).await {
        return Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            format!("{destination} was not approved"),
        ));
    }

    let upstream = UPSTREAM.intercept(&uri).filter(|_| !is_local_name(&host));
    let (mut server, target) = match &upstream {
        Some(proxy) => (TcpStream::connect(endpoint(proxy.uri())?).await?, target),
        None => {
            let addresses = reachable(&host, lookup_host((host.as_str(), port)).await?)?;
            let server = TcpStream::connect(&addresses[..]).await?;
            if is_tunnel {
                return Ok((server, "HTTP/1.1 200 OK\r\n\r\n"));
            }
            (server, uri.path_and_query().map_or("/", |it| it.as_str()))
        }
    };
    let mut forwarded = format!("{method} {target} HTTP/1.1\r\n").into_bytes();
    let is_for_gate = |name: &str| {
        name.eq_ignore_ascii_case("connection") || name.to_ascii_lowercase().starts_with("proxy-")
    };
    let kept =
        request.headers.iter().filter(|it| !is_for_gate(it.name)).map(|it| (it.name, it.value));
    let login =
        upstream.as_ref().and_then(|it| Some(("Proxy-Authorization", it.basic_auth()?.as_bytes())));
    // A second request on this connection could be for a host that was not approved.
    let close = (!is_tunnel).then_some(("Connection", &b"close"[..]));
    for (name, value) in kept.chain(login).chain(close) {
        Write::write_all(&mut forwarded, &[name.as_bytes(), b": ", value, b"\r\n"].concat())?;
    }
    forwarded.extend(b"\r\n");
    server.write_all(&forwarded).await?;
    Ok((server, ""))
}

fn endpoint(uri: &Uri) -> io::Result<(String, u16)> {
    let host = uri.host().ok_or_else(|| io::Error::other("the request names no host"))?;
    let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
    Ok((host.trim_matches(['[', ']']).to_ascii_lowercase(), port))
}

fn is_local_name(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(is_local)
}

fn destination(host: &str, port: u16) -> String {
    match port {
        _ if is_local_name(host) => format!("localhost:{port}"),
        80 | 443 => host.into(),
        _ => format!("{host}:{port}"),
    }
}

/// An approved name must not lead back to this machine, or to its cloud's credentials.
fn reachable(
    host: &str,
    resolved: impl Iterator<Item = SocketAddr>,
) -> io::Result<Vec<SocketAddr>> {
    let is_allowed =
        |it: &SocketAddr| !is_link_local(it.ip()) && is_local(it.ip()) == is_local_name(host);
    let addresses: Vec<_> = resolved.filter(is_allowed).collect();
    if addresses.is_empty() {
        let why = format!("{host} leads to a local address");
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
    }
    Ok(addresses)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_reachable(host: &str, resolved: &str) -> bool {
        reachable(host, [SocketAddr::new(resolved.parse().unwrap(), 443)].into_iter()).is_ok()
    }

    #[test]
    fn an_approved_name_cannot_lead_to_a_local_address() {
        for address in ["127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "169.254.0.1", "fe80::1"]
        {
            assert!(!is_reachable("registry.example", address), "{address}");
        }
        assert!(is_reachable("registry.example", "192.0.2.1"));
        assert!(is_reachable("registry.example", "10.0.0.8"));
        assert!(is_reachable("localhost", "127.0.0.1"));
    }

    #[test]
    fn approving_a_host_covers_only_the_web_ports() {
        assert_eq!(destination("registry.example", 443), "registry.example");
        assert_eq!(destination("registry.example", 22), "registry.example:22");
        assert_eq!(destination("127.0.0.1", 80), "localhost:80");
    }
}
