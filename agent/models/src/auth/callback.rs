//! The page on this machine that a browser comes back to after a sign-in.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use futures::stream::{FuturesUnordered, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::Error;

const CALLBACK_PATH: &str = "/auth/callback";
const MAX_HEAD_BYTES: u64 = 64 << 10;

type Query = HashMap<String, String>;

pub struct Callback {
    pub url: String,
    listener: TcpListener,
}

impl Callback {
    /// Listens on `port`, or on any if that is taken.
    pub async fn open(port: u16) -> Result<Self, Error> {
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
            Ok(listener) => listener,
            Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?,
        };
        Ok(Self {
            url: format!("http://{}{CALLBACK_PATH}", listener.local_addr().map_err(cannot_listen)?),
            listener,
        })
    }

    /// The query of the first visit that carries `state`. Browsers also open connections they never use.
    pub async fn wait(&self, state: &str) -> Result<Query, Error> {
        let mut visits = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => visits.push(visit(accepted.map_err(cannot_listen)?.0, state)),
                Some(visited) = visits.next() => if let Some(query) = visited {
                    return Ok(query);
                },
            }
        }
    }
}

fn cannot_listen(error: std::io::Error) -> Error {
    Error::fatal(format!("Cannot listen for the browser: {error}."))
}

async fn visit(mut stream: TcpStream, state: &str) -> Option<Query> {
    let mut lines = BufReader::new((&mut stream).take(MAX_HEAD_BYTES)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let query =
        first.split(' ').nth(1)?.strip_prefix(CALLBACK_PATH).and_then(|it| it.strip_prefix('?'));
    let query: Query =
        url::form_urlencoded::parse(query.unwrap_or("").as_bytes()).into_owned().collect();
    let ours = query.get("state").is_some_and(|it| it == state);
    let (status, page) = if ours {
        ("200 OK", "You can close this page and go back to Tenon.")
    } else {
        ("400 Bad Request", "This is not the sign-in that Tenon is waiting for.")
    };
    let response =
        format!("HTTP/1.1 {status}\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n{page}");
    // The sign-in stands even if the browser has gone.
    stream.write_all(response.as_bytes()).await.ok();
    ours.then_some(query)
}
