//! Keeps the reader away from this machine and its network.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

pub const REFUSAL: &str = "it is a private address";

/// Judges what the address itself shows. Behind a proxy that is all there is to go by.
pub fn looks_public(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => is_public(ip.into()),
        Some(Host::Ipv6(ip)) => is_public(ip.into()),
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, last)| {
                !matches!(
                    last,
                    "localhost" | "local" | "internal" | "lan" | "home" | "corp" | "arpa"
                )
            })
        }
        None => false,
    }
}

fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => !matches!(
            ip.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..128, ..]
                | [169, 254, ..]
                | [172, 16..32, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
        ),
        IpAddr::V6(ip) => match ip.segments() {
            // NAT64 and 6to4 carry an IPv4 address inside.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// Hands the connection only the public addresses of a name, so no second lookup can differ.
pub struct PublicOnly<R>(pub R);

impl<R: Resolve> Resolve for PublicOnly<R> {
    fn resolve(&self, name: Name) -> Resolving {
        let resolving = self.0.resolve(name);
        Box::pin(async move {
            let public: Vec<SocketAddr> =
                resolving.await?.filter(|it| is_public(it.ip())).collect();
            if public.is_empty() {
                Err(REFUSAL.into())
            } else {
                Ok(Box::new(public.into_iter()) as Addrs)
            }
        })
    }
}

pub struct System;

impl Resolve for System {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            Ok(Box::new(tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Fixed(&'static [&'static str]);

    impl Resolve for Fixed {
        fn resolve(&self, _: Name) -> Resolving {
            let addresses = self.0.iter().map(|it| SocketAddr::new(it.parse().unwrap(), 0));
            Box::pin(async move { Ok(Box::new(addresses) as Addrs) })
        }
    }

    #[tokio::test]
    async fn a_name_yields_only_its_public_addresses() {
        const PRIVATE: &[&str] = &[
            "127.0.0.1",
            "10.1.2.3",
            "169.254.0.9",
            "100.64.0.1",
            "::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
        ];
        let resolve = |all| PublicOnly(Fixed(all)).resolve("docs.example".parse().unwrap());
        assert_eq!(resolve(PRIVATE).await.err().unwrap().to_string(), REFUSAL);
        let mixed = resolve(&["192.168.0.1", "203.0.113.5", "2001:db8::1"]).await.unwrap();
        assert_eq!(
            mixed.map(|it| it.ip().to_string()).collect::<Vec<_>>(),
            ["203.0.113.5", "2001:db8::1"]
        );
    }

    #[test]
    fn every_spelling_of_a_private_host_is_refused() {
        for host in [
            "localhost",
            "a.localhost.",
            "printer",
            "db.internal",
            "0x7f.1",
            "2130706433",
            "[::1]",
            "0",
        ] {
            assert!(!looks_public(&format!("http://{host}/").parse().unwrap()), "{host}");
        }
        assert!(looks_public(&"https://docs.example/a".parse().unwrap()));
    }
}
