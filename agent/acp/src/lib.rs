//! One end of an ACP connection. Messages are plain JSON, so that a peer's newer fields do no harm
//! and the library's changing types stay in this crate.

use agent_client_protocol::{
    ByteStreams, CONNECTION_TERMINATED_REASON, ConnectionTo, INCOMING_TRANSPORT_CLOSED_REASON,
    UntypedMessage, UntypedRole, on_receive_notification, on_receive_request,
};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

pub const VERSION: u32 = 1;
pub const AUTH_REQUIRED: i32 = -32000;
pub const UNKNOWN_METHOD: i32 = -32601;
pub const INVALID: i32 = -32602;
pub const FAILED: i32 = -32603;

/// Not a peer's answer: the connection has ended.
pub const GONE: i32 = 0;

pub struct Failure {
    pub code: i32,
    pub message: String,
}

impl From<agent_client_protocol::Error> for Failure {
    fn from(error: agent_client_protocol::Error) -> Self {
        let reason = error.data.as_ref().and_then(|it| it["reason"].as_str());
        if matches!(reason, Some(INCOMING_TRANSPORT_CLOSED_REASON | CONNECTION_TERMINATED_REASON)) {
            return Self { code: GONE, message: error.message };
        }
        let detail = error.data.map(|it| format!(": {it}")).unwrap_or_default();
        Self { code: error.code.into(), message: error.message + &detail }
    }
}

/// A request, or without a `responder` a notification.
pub struct Incoming {
    pub method: String,
    pub params: Value,
    pub responder: Option<Responder>,
}

pub struct Responder(agent_client_protocol::Responder<Value>);

impl Responder {
    pub fn answer(self, result: Result<Value, Failure>) {
        let error = |it: Failure| agent_client_protocol::Error::new(it.code, it.message);
        self.0.respond_with_result(result.map_err(error)).ok();
    }

    pub fn refuse(self, method: &str) {
        self.answer(Err(Failure {
            code: UNKNOWN_METHOD,
            message: format!("There is no {method}."),
        }));
    }
}

/// Messages arrive in order, and end when the other side goes away. Dropping it closes both streams.
pub type Inbox = mpsc::UnboundedReceiver<Incoming>;

#[derive(Clone)]
pub struct Peer(ConnectionTo<UntypedRole>);

impl Peer {
    pub async fn connect(
        reader: impl AsyncRead + Send + 'static,
        writer: impl AsyncWrite + Send + 'static,
    ) -> Option<(Self, Inbox)> {
        let ((sender, inbox), (opened, peer)) = (mpsc::unbounded_channel(), oneshot::channel());
        let (requests, notifications) = (sender.clone(), sender.clone());
        let connection = UntypedRole
            .builder()
            .on_receive_request(
                async move |UntypedMessage { method, params }, responder, _| {
                    let responder = Some(Responder(responder));
                    requests.send(Incoming { method, params, responder }).ok();
                    Ok(())
                },
                on_receive_request!(),
            )
            .on_receive_notification(
                async move |UntypedMessage { method, params }, _| {
                    notifications.send(Incoming { method, params, responder: None }).ok();
                    Ok(())
                },
                on_receive_notification!(),
            );
        let streams = ByteStreams::new(writer.compat_write(), reader.compat());
        tokio::spawn(async move {
            let serve = connection.connect_with(streams, async |it: ConnectionTo<UntypedRole>| {
                opened.send(Self(it.clone())).ok();
                it.incoming_closed().await;
                Ok(())
            });
            tokio::select! {
                _ = serve => {}
                () = sender.closed() => {}
            }
        });
        Some((peer.await.ok()?, inbox))
    }

    /// Sends it when it is first awaited.
    pub async fn request(&self, method: &str, params: Value) -> Result<Value, Failure> {
        let request = UntypedMessage { method: method.into(), params };
        Ok(self.0.send_request(request).block_task().await?)
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.0.send_notification(UntypedMessage { method: method.into(), params }).ok();
    }
}
