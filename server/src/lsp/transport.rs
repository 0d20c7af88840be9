//! Carries messages between stdio and the service.
//!
//! tower-lsp's own transport stops reading after one malformed frame, limits how many handlers may
//! wait at once, and lets a panic end the process. This one starts handlers in the order of their
//! messages, so what a handler does before its first wait is done before the next message is read.

use std::future::poll_fn;
use std::io::ErrorKind;
use std::panic::AssertUnwindSafe;

use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;
use tenon_diagnostics::framing;
use tokio::io::BufReader;
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

enum Incoming {
    Request(Request),
    Response(Response),
}

/// Returns at `exit` or at the end of input, with whether `shutdown` came first.
pub async fn serve(mut service: LspService<impl LanguageServer>, socket: ClientSocket) -> bool {
    let (mut to_client, mut from_client) = socket.split();
    let (responses, mut outbox) = mpsc::unbounded_channel::<Option<Response>>();
    let writer = tokio::spawn(async move {
        let mut stdout = tokio::io::stdout();
        loop {
            // What a handler has told the client goes out before its response.
            let body = tokio::select! {
                biased;
                Some(request) = to_client.next() => serde_json::to_vec(&request),
                response = outbox.recv() => match response.flatten() {
                    Some(response) => serde_json::to_vec(&response),
                    None => break,
                },
            };
            let Ok(body) = body else { break };
            if framing::write(&mut stdout, &body).await.is_err() {
                break;
            }
        }
        // tower-lsp logs an error for each notification that nobody takes.
        tokio::spawn(to_client.count());
    });
    let respond = move |response| drop(responses.send(response));

    let mut stdin = BufReader::with_capacity(64 << 10, tokio::io::stdin());
    let mut shut_down = false;
    loop {
        let incoming = match framing::read(&mut stdin).await {
            Ok(Some(body)) => parse(&body),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Err(refusal(Id::Null, Error::parse_error(), error))
            }
            Ok(None) | Err(_) => break,
        };
        let request = match incoming {
            Ok(Incoming::Request(request)) => request,
            Ok(Incoming::Response(response)) => {
                let _ = from_client.send(response).await;
                continue;
            }
            Err(refusal) => {
                respond(Some(*refusal));
                continue;
            }
        };
        shut_down |= request.method() == "shutdown";
        if request.method() == "exit" || poll_fn(|cx| service.poll_ready(cx)).await.is_err() {
            break;
        }
        let id = request.id().cloned();
        let handled = AssertUnwindSafe(service.call(request)).catch_unwind();
        let respond = respond.clone();
        let mut handler = Box::pin(async move {
            let response = match handled.await {
                Ok(response) => response.ok().flatten(),
                Err(_) => id.map(|id| Response::from_error(id, Error::internal_error())),
            };
            response.into_iter().for_each(|response| respond(Some(response)));
        });
        // Unconstrained, or the runtime could make a handler wait before it has done anything.
        if tokio::task::unconstrained(&mut handler).now_or_never().is_none() {
            tokio::spawn(handler);
        }
    }
    respond(None);
    writer.await.ok();
    shut_down
}

fn parse(body: &[u8]) -> Result<Incoming, Box<Response>> {
    let mut message: Value = serde_json::from_slice(body)
        .map_err(|error| refusal(Id::Null, Error::parse_error(), error))?;
    let id = serde_json::from_value(message["id"].clone()).unwrap_or_default();
    if let Some(Value::String(method)) = message.get_mut("method") {
        *method = super::language::route(method);
    }
    let is_response = message.get("result").or(message.get("error")).is_some();
    let incoming = match is_response {
        true => serde_json::from_value(message).map(Incoming::Response),
        false => serde_json::from_value(message).map(Incoming::Request),
    };
    incoming.map_err(|error| refusal(id, Error::invalid_request(), error))
}

fn refusal(id: Id, kind: Error, cause: impl std::fmt::Display) -> Box<Response> {
    let message = format!("{}: {cause}", kind.message).into();
    Box::new(Response::from_error(id, Error { message, ..kind }))
}
