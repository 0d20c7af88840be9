//! As much HTTP/1.1 as a scripted stream needs, including ways to end one badly.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Request;

pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub chunks: Vec<String>,
    /// Leave the body unfinished until the client closes the connection.
    pub hang: bool,
    /// The pause after each chunk.
    pub pace: Duration,
}

pub fn serve(mut stream: TcpStream, answer: impl Fn(Request) -> Response) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    loop {
        let response = answer(read(&mut reader)?);
        let mut out =
            format!("HTTP/1.1 {} Scripted\r\ntransfer-encoding: chunked\r\n", response.status);
        response.headers.iter().for_each(|(name, value)| out += &format!("{name}: {value}\r\n"));
        out += "\r\n";
        for chunk in response.chunks.iter().filter(|it| !it.is_empty()) {
            out += &format!("{:x}\r\n{chunk}\r\n", chunk.len());
            if !response.pace.is_zero() {
                stream.write_all(std::mem::take(&mut out).as_bytes())?;
                std::thread::sleep(response.pace);
            }
        }
        if response.hang {
            stream.write_all(out.as_bytes())?;
            return io::copy(&mut reader, &mut io::sink()).map(drop);
        }
        stream.write_all((out + "0\r\n\r\n").as_bytes())?;
    }
}

fn read(reader: &mut BufReader<TcpStream>) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut slots = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).map_err(io::Error::other)?;
    let headers: HashMap<_, _> = parsed
        .headers
        .iter()
        .map(|it| (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into_owned()))
        .collect();
    let bytes = headers.get("content-length").and_then(|it| it.parse().ok()).unwrap_or(0);
    let mut body = vec![0; bytes];
    reader.read_exact(&mut body)?;
    let at = Instant::now();
    let body = Arc::new(
        serde_json::from_slice(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into()),
    );
    Ok(Request { path: parsed.path.unwrap_or_default().into(), headers, body, bytes, at })
}
