//! A JSON-RPC client over LSP framing. Messages leave in the order of the calls that make them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{Error, Result, framing};

type Answer = Result<Option<Box<RawValue>>>;

/// A request or, without an `id`, a notification from the other side.
pub struct Incoming {
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Answer>>>,
    next_id: AtomicU64,
    closed: CancellationToken,
}

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    result: Option<Box<RawValue>>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    code: i64,
    message: String,
}

impl Connection {
    /// Runs until `closed` is cancelled, and cancels it when the other side goes away.
    pub fn new(
        reader: impl AsyncRead + Unpin + Send + 'static,
        mut writer: impl AsyncWrite + Unpin + Send + 'static,
        closed: CancellationToken,
        handle: impl Fn(&Connection, Incoming) + Send + Sync + 'static,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        let (waiting, next_id) = Default::default();
        let connection =
            Self(Arc::new(Shared { outgoing, waiting, next_id, closed: closed.clone() }));

        let write = async move {
            while let Some(body) = queue.recv().await
                && framing::write(&mut writer, &body).await.is_ok()
            {}
        };
        let this = connection.clone();
        let read = async move {
            let mut reader = BufReader::with_capacity(64 << 10, reader);
            while let Ok(Some(body)) = framing::read(&mut reader).await {
                match serde_json::from_slice(&body) {
                    Ok(message) => this.receive(message, &handle),
                    Err(error) => return tracing::warn!("the compiler sent bad JSON: {error}"),
                }
            }
        };
        tokio::spawn(async move {
            let _close = closed.drop_guard_ref();
            tokio::select! {
                () = write => {}
                () = read => {}
                () = closed.cancelled() => {}
            }
        });
        connection
    }

    /// Sends the request at once. Dropping the future cancels it.
    pub fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: &Value,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let id = self.0.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, answer) = oneshot::channel();
        self.0.waiting.lock().insert(id, sender);
        self.send(format!(r#""id":{id},"method":{},"params":{params}"#, json!(method)));
        let pending = Pending { connection: self.clone(), id };
        tracing::trace!("request {id}: {method}");
        async move {
            let closed = &pending.connection.0.closed;
            // An answer that comes after the news of a crash is not to be believed.
            let answer =
                closed.run_until_cancelled(answer).await.filter(|_| !closed.is_cancelled());
            tracing::trace!("answer {id}");
            let result = answer.and_then(Result::ok).ok_or(Error::Crashed)??;
            Ok(serde_json::from_str(result.as_deref().map_or("null", RawValue::get))?)
        }
    }

    pub fn notify(&self, method: &str, params: &Value) {
        self.send(format!(r#""method":{},"params":{params}"#, json!(method)));
    }

    pub fn reply(&self, id: &Value, result: &Value) {
        self.send(format!(r#""id":{id},"result":{result}"#));
    }

    pub fn close(&self) {
        self.0.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.0.closed.is_cancelled()
    }

    fn send(&self, fields: String) {
        self.0.outgoing.send(format!(r#"{{"jsonrpc":"2.0",{fields}}}"#).into_bytes()).ok();
    }

    fn receive(&self, message: Message, handle: &impl Fn(&Self, Incoming)) {
        let Message { id, method, params, result, error } = message;
        if let Some(method) = method {
            return handle(self, Incoming { id, method, params });
        }
        let waiter = id.and_then(|id| self.0.waiting.lock().remove(&id.as_u64()?));
        if let Some(waiter) = waiter {
            let error = error.map(|Failure { code, message }| Error::Compiler { code, message });
            waiter.send(error.map_or(Ok(result), Err)).ok();
        }
    }
}

struct Pending {
    connection: Connection,
    id: u64,
}

impl Drop for Pending {
    fn drop(&mut self) {
        if self.connection.0.waiting.lock().remove(&self.id).is_some() {
            self.connection.notify("$/cancelRequest", &json!({ "id": self.id }));
        }
    }
}
