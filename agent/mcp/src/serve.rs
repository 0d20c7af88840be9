//! The other direction: offers some tools to an MCP client.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};

use crate::{Outcome, Tool};

/// A client's call, which waits for its `answer`.
pub struct Asked {
    pub name: String,
    pub arguments: Value,
    pub answer: oneshot::Sender<Outcome>,
}

#[derive(Clone)]
pub struct Offer {
    pub tools: Vec<Tool>,
    pub calls: mpsc::UnboundedSender<Asked>,
}

impl Offer {
    /// Returns when the client has gone.
    pub async fn serve_on(
        self,
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) {
        if let Ok(service) = self.serve((reader, writer)).await {
            service.waiting().await.ok();
        }
    }
}

impl ServerHandler for Offer {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::default();
        info.capabilities = ServerCapabilities::builder().enable_tools().build();
        info.server_info = Implementation::new("tenon", env!("CARGO_PKG_VERSION"));
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(read(json!(self.tools))?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (answer, outcome) = oneshot::channel();
        let arguments = request.arguments.unwrap_or_default().into();
        self.calls.send(Asked { name: request.name.into(), arguments, answer }).ok();
        let Outcome { text, images, is_error } =
            outcome.await.map_err(|_| ErrorData::internal_error("The turn has ended.", None))?;
        let images = images
            .iter()
            .map(|(kind, data)| json!({ "type": "image", "mimeType": kind, "data": data }));
        let content =
            read([json!({ "type": "text", "text": text })].into_iter().chain(images).collect())?;
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
            .into())
    }
}

fn read<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|it| ErrorData::internal_error(it.to_string(), None))
}
