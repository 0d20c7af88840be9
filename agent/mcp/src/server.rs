//! One server: started in the background, and again when it has died.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use rmcp::model::CallToolRequestParams;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use crate::connect::{Connection, connect};
use crate::{Config, Surroundings, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub input_schema: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Starting,
    Ready(Arc<[Tool]>),
    Failed(String),
}

#[derive(Default)]
pub struct Outcome {
    pub text: String,
    /// Each one's media type, and its bytes in base64.
    pub images: Vec<(String, String)>,
    pub is_error: bool,
}

pub struct Server {
    pub config: Config,
    around: Surroundings,
    state: Mutex<State>,
    connection: tokio::sync::Mutex<Option<Arc<Connection>>>,
}

impl Server {
    pub fn start(config: Config, around: Surroundings) -> Arc<Self> {
        let server = Arc::new(Self {
            config,
            around,
            state: State::Starting.into(),
            connection: Default::default(),
        });
        server.refresh();
        server
    }

    /// Brings [`Server::state`] up to date in the background.
    pub fn refresh(self: &Arc<Self>) {
        let server = self.clone();
        tokio::spawn(async move { server.connected().await.ok() });
    }

    /// As it was last seen. It waits for nothing.
    pub fn state(&self) -> State {
        self.state.lock().clone()
    }

    /// Its state once it has started, with its current tools.
    pub async fn settled(&self) -> State {
        self.connected().await.ok();
        self.state()
    }

    /// A call is never repeated, since it may have had its effect.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Outcome, String> {
        let (connection, limit) = (self.connected().await?, self.config.timeout());
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = timeout(limit, connection.call_tool(request)).await;
        let result = json!(
            result
                .map_err(|_| format!("it gave no answer in {} s", limit.as_secs()))?
                .map_err(words)?
        );
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in result["content"].as_array().into_iter().flatten() {
            match (
                block["type"].as_str(),
                block["text"].as_str().or(block["resource"]["text"].as_str()),
            ) {
                (_, Some(text)) => texts.push(text.to_owned()),
                (Some("image"), _) => images.push(
                    ["mimeType", "data"]
                        .map(|it| block[it].as_str().unwrap_or_default().into())
                        .into(),
                ),
                (kind, _) => texts.push(format!(
                    "[{} {}]",
                    kind.unwrap_or_default(),
                    block["uri"].as_str().unwrap_or("left out")
                )),
            }
        }
        texts.extend(
            result.get("structuredContent").filter(|_| texts.is_empty()).map(Value::to_string),
        );
        Ok(Outcome { text: texts.join("\n"), images, is_error: result["isError"] == true })
    }

    async fn connected(&self) -> Result<Arc<Connection>, String> {
        let mut slot = self.connection.lock().await;
        let alive = slot.take().filter(|it| !it.is_closed() && !it.is_transport_closed());
        let work = async {
            let connection = match alive {
                Some(it) if !it.service().is_outdated.swap(false, Ordering::Relaxed) => {
                    return Ok(it);
                }
                Some(it) => it,
                None => connect(&self.config, &self.around).await?.into(),
            };
            let tools = json!(connection.list_all_tools().await.map_err(words)?);
            *self.state.lock() = State::Ready(serde_json::from_value(tools).map_err(words)?);
            Ok(connection)
        };
        let connected = timeout(self.config.timeout(), work)
            .await
            .unwrap_or(Err("it did not start in time".into()));
        *slot = connected
            .clone()
            .inspect_err(|why: &String| *self.state.lock() = State::Failed(why.clone()))
            .ok();
        connected
    }
}
