//! Runs a codemode script. Each of its calls goes through the same path as the model's own.

use std::time::Instant;

use futures::FutureExt;
use futures::stream::{FuturesUnordered, StreamExt};
use tenon_codemode::{Event, Script};
use tenon_models::ToolCall;
use tokio::sync::{RwLock, Semaphore};

use super::Turn;
use super::dispatch::Caller;
use crate::Error;
use crate::log::{Body, ToolResult, ToolStatus};
use crate::tools::ToolError;

const MAX_OUTPUT: usize = 40_000;
const MAX_CALLS: u32 = 1000;
const MAX_PARALLEL: usize = 16;
const MAX_VALUES: usize = 64 << 10;

impl Turn {
    pub(super) async fn run_script(
        &self,
        code: String,
        result: &mut ToolResult,
    ) -> Result<(), ToolError> {
        let values = self.session.history().bodies().rev().find_map(|body| match body {
            Body::ToolResult(it) => it.values.clone(),
            _ => None,
        });
        let values = values.unwrap_or_default();
        self.session.trace(result, &format!("{}\n", code.trim()));
        let mut script = Script::start(code, values.clone()).map_err(|it| it.to_string())?;
        let (order, room, outer) =
            (RwLock::new(()), Semaphore::new(MAX_PARALLEL), result.call_id.clone());
        let (mut running, mut ending) = (FuturesUnordered::new(), None);
        // Calls that the script did not wait for still finish, so that none is cut off halfway.
        while ending.is_none() || !running.is_empty() {
            tokio::select! {
                event = script.next(), if ending.is_none() => match event {
                    Event::Call { id, .. } if id > MAX_CALLS => ending = Some(Err(format!("it made over {MAX_CALLS} calls").into())),
                    Event::Call { id, name, input } => {
                        let call = ToolCall { id: format!("{outer}/{id}"), name, arguments: input.to_string(), provider: None };
                        running.push(self.inner_call(id, call, &outer, &order, &room).boxed());
                    }
                    Event::Output { text } if result.output.len() + text.len() > MAX_OUTPUT => {
                        result.say(&text[..text.floor_char_boundary(MAX_OUTPUT.saturating_sub(result.output.len()))]);
                        ending = Some(Err(format!("The script stopped: its output passed {MAX_OUTPUT} bytes.").into()));
                    }
                    Event::Output { text } => result.say(&text),
                    Event::End { values } => ending = Some(Ok(values)),
                    Event::Failed { why } => ending = Some(Err(format!("The script failed: {why:.2000}").into())),
                },
                Some(done) = running.next() => {
                    let (id, milliseconds, inner): (u32, u128, ToolResult) = done?;
                    let is_ok = inner.status == ToolStatus::Ok;
                    self.session.trace(result, &format!("{} {} ({milliseconds} ms)", if is_ok { '✓' } else { '✗' }, inner.title));
                    result.diffs.extend(inner.diffs);
                    result.images.extend(inner.images);
                    result.links.extend(inner.links);
                    result.seen.extend(inner.seen);
                    script.answer(id, if is_ok { Ok(inner.output) } else { Err(inner.output) });
                }
                () = self.cancel.cancelled(), if ending.is_none() => ending = Some(Err(ToolError::Interrupted)),
            }
        }
        let saved = ending.unwrap_or(Err(ToolError::Interrupted))?;
        if serde_json::json!(saved).to_string().len() > MAX_VALUES {
            return Err("The stored values are over 64 KiB, so they were not kept."
                .to_owned()
                .into());
        }
        result.values = Some(saved).filter(|it| *it != values);
        if result.output.is_empty() {
            result.say("(The script output nothing.)");
        }
        Ok(())
    }

    /// Reads run together and writes alone, in the order of their calls.
    async fn inner_call(
        &self,
        id: u32,
        call: ToolCall,
        outer: &str,
        order: &RwLock<()>,
        room: &Semaphore,
    ) -> Result<(u32, u128, ToolResult), Error> {
        let _place = match self.runs_alone(&call) {
            true => (Some(order.write().await), None),
            false => (None, Some(order.read().await)),
        };
        let (_room, began) = (room.acquire().await, Instant::now());
        let (result, _) = self.dispatch(&call, Caller::Script(outer)).await?;
        Ok((id, began.elapsed().as_millis(), result))
    }
}
