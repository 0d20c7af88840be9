//! The `Content-Length` framing of LSP.

use std::io::{self, ErrorKind};

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// The largest body that is accepted.
pub const MAX_BODY: u64 = 256 << 20;
const MAX_HEADER_LINE: u64 = 64 << 10;
const LENGTH: &str = "content-length:";

/// Reads one frame's body, or `None` at the end of the stream.
///
/// A bad header is an error of kind [`ErrorKind::InvalidData`]. Reading may go on after it: what
/// stands before the next `Content-Length` is skipped.
pub async fn read(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let invalid = |message: String| io::Error::new(ErrorKind::InvalidData, message);
    let mut length = None;
    let mut has_header = false;
    let mut line = Vec::new();
    loop {
        line.clear();
        if (&mut *reader).take(MAX_HEADER_LINE).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if header.is_empty() && has_header {
            break;
        }
        has_header |= !header.is_empty();
        // The body of a bad frame has no line ending, so it runs into the next header.
        if let Some((_, value)) = header.rsplit_once(LENGTH) {
            length = Some(value.trim().parse::<u64>());
        }
    }
    let length = match length {
        None => return Err(invalid("a frame has no Content-Length".into())),
        Some(Err(_)) => return Err(invalid("a frame's Content-Length is not a number".into())),
        Some(Ok(length)) if length > MAX_BODY => {
            return Err(invalid(format!("a frame of {length} bytes exceeds {MAX_BODY}")));
        }
        Some(Ok(length)) => length,
    };
    let mut body = vec![0; length as usize];
    reader.read_exact(&mut body).await?;
    Ok(Some(body))
}

/// Writes one frame and flushes it.
pub async fn write(writer: &mut (impl AsyncWrite + Unpin), body: &[u8]) -> io::Result<()> {
    let mut frame = format!("Content-Length: {}\r\n\r\n", body.len()).into_bytes();
    frame.extend_from_slice(body);
    writer.write_all(&frame).await?;
    writer.flush().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reading_goes_on_after_a_bad_frame() {
        for bad in ["Content-Length: x", "Content-Type: a", "Content-Length: 999999999999"] {
            let mut stream = format!("{bad}\r\n\r\n{{\"lost\":1}}").into_bytes();
            write(&mut stream, "é".as_bytes()).await.unwrap();
            let mut stream = stream.as_slice();
            assert_eq!(read(&mut stream).await.unwrap_err().kind(), ErrorKind::InvalidData);
            assert_eq!(read(&mut stream).await.unwrap().unwrap(), "é".as_bytes());
            assert_eq!(read(&mut stream).await.unwrap(), None);
        }
    }
}
