//! Runs a model's script in QuickJS, on a thread of its own. It has no files, network or timers.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rquickjs::{Context, Function, Object, Runtime};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::sync::mpsc::{Receiver, Sender, channel};

const MAX_MEMORY: usize = 128 << 20;
const MAX_STACK: usize = 1 << 20;
/// For the script's own work. Waiting for a tool does not count.
const MAX_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// The script waits for [`Script::answer`].
    Call {
        id: u32,
        name: String,
        input: Value,
    },
    Output {
        text: String,
    },
    /// With the values that it has saved.
    End {
        values: Map<String, Value>,
    },
    Failed {
        why: String,
    },
}

type Answer = (u32, Result<String, String>);

/// Dropping it ends the script.
pub struct Script {
    events: Receiver<Event>,
    answers: mpsc::Sender<Answer>,
}

impl Script {
    /// `code` is the body of an async function.
    pub fn start(code: String, values: Map<String, Value>) -> std::io::Result<Self> {
        let ((sender, events), (answers, answered)) = (channel(16), mpsc::channel());
        std::thread::Builder::new().stack_size(4 * MAX_STACK).spawn(move || {
            let why =
                run(code, values, &sender, &answered).unwrap_or_else(|error| error.to_string());
            sender.blocking_send(Event::Failed { why }).ok();
        })?;
        Ok(Self { events, answers })
    }

    /// The first `End` or `Failed` is the last event that counts.
    pub async fn next(&mut self) -> Event {
        self.events
            .recv()
            .await
            .unwrap_or(Event::Failed { why: "the script's engine stopped".into() })
    }

    pub fn answer(&self, id: u32, result: Result<String, String>) {
        self.answers.send((id, result)).ok();
    }
}

/// Runs until the script can do no more, and says why that is.
fn run(
    code: String,
    values: Map<String, Value>,
    events: &Sender<Event>,
    answers: &mpsc::Receiver<Answer>,
) -> rquickjs::Result<String> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MAX_MEMORY);
    runtime.set_max_stack_size(MAX_STACK);
    let (deadline, open) =
        (Rc::new(Cell::new(Instant::now() + MAX_TIME)), Rc::new(Cell::new(0usize)));
    let (limit, listener) = (deadline.clone(), events.clone());
    let must_stop = move || listener.is_closed() || Instant::now() > limit.get();
    runtime.set_interrupt_handler(Some(Box::new(must_stop.clone())));

    let (events, opened) = (events.clone(), open.clone());
    let emit = move |json: String| {
        let event = serde_json::from_str(&json)
            .unwrap_or_else(|error| Event::Failed { why: error.to_string() });
        opened.set(opened.get() + usize::from(matches!(event, Event::Call { .. })));
        events.blocking_send(event).ok();
    };
    Context::full(&runtime)?.with(|context| {
        let prelude: Function = context.eval(include_str!("prelude.js"))?;
        let script: Object = prelude
            .call((Function::new(context.clone(), emit)?, Value::from(values).to_string()))?;
        let mut step = script.get::<_, Function>("run")?.call::<_, ()>((code,));
        loop {
            while !must_stop() && context.drain_jobs().is_err() {}
            if must_stop() {
                return Ok(format!("it computed for more than {} s", MAX_TIME.as_secs()));
            }
            // The prelude catches whatever the script throws, as long as it has the room to.
            if step.is_err() {
                return Ok("it ran out of memory".into());
            }
            let paused = Instant::now();
            let Some((id, result)) = (open.get() > 0).then(|| answers.recv().ok()).flatten() else {
                return Ok("it waits for a promise that nothing will settle".into());
            };
            open.set(open.get() - 1);
            deadline.set(deadline.get() + paused.elapsed());
            let answer = (id, result.is_ok(), result.unwrap_or_else(|why| why));
            step = script.get::<_, Function>("settle")?.call(answer);
        }
    })
}
