//! One answer in a script.

use std::time::Duration;

use serde_json::{Value, json};

use crate::http::Response;
use crate::{Request, anthropic, chat, gemini, responses};

#[derive(Clone, Default)]
pub struct Step {
    pub(crate) thinking: String,
    pub(crate) text: String,
    pub(crate) calls: Vec<Call>,
    pub(crate) ending: Ending,
    failure: Option<(u16, String)>,
    headers: Vec<(String, String)>,
    pace: Duration,
    limit: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub id: Option<String>,
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Ending {
    #[default]
    Complete,
    Length,
    Hang,
    Cut,
    Overloaded,
}

pub fn say(text: &str) -> Step {
    Step { text: text.into(), ..Step::default() }
}

pub fn call(name: &str, arguments: Value) -> Step {
    Step::default().call(name, arguments)
}

impl Step {
    /// These events, as a stream.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        Self::status(200, &events.into_iter().map(event).collect::<String>())
    }

    /// Any HTTP response instead of a model's stream.
    pub fn status(status: u16, body: &str) -> Self {
        Self { failure: Some((status, body.into())), ..Self::default() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Pauses after each event.
    pub fn paced(self, pace: Duration) -> Self {
        Self { pace, ..self }
    }

    pub fn thinking(self, text: &str) -> Self {
        Self { thinking: text.into(), ..self }
    }

    pub fn call(self, name: &str, arguments: Value) -> Self {
        self.raw_call(name, &arguments.to_string())
    }

    pub fn raw_call(mut self, name: &str, arguments: &str) -> Self {
        self.calls.push(Call { id: None, name: name.into(), arguments: arguments.into() });
        self
    }

    /// Gives every call so far this id, in place of a unique one.
    pub fn with_ids(mut self, id: &str) -> Self {
        self.calls.iter_mut().for_each(|call| call.id = Some(id.into()));
        self
    }

    /// Stops at the output limit.
    pub fn then_length(self) -> Self {
        Self { ending: Ending::Length, ..self }
    }

    /// Streams the content and then says nothing until the client leaves.
    pub fn then_hang(self) -> Self {
        Self { ending: Ending::Hang, ..self }
    }

    /// Streams the content and ends the response with no stop reason.
    pub fn then_cut(self) -> Self {
        Self { ending: Ending::Cut, ..self }
    }

    /// Ends the response after this many bytes of an ASCII stream.
    pub fn cut_at(self, bytes: usize) -> Self {
        Self { limit: Some(bytes), ..self }
    }

    /// Streams the content and then an error event.
    pub fn then_overloaded(self) -> Self {
        Self { ending: Ending::Overloaded, ..self }
    }

    pub(crate) fn response(mut self, request: &Request) -> Response {
        if let Some((status, body)) = self.failure {
            return Response {
                status,
                headers: self.headers,
                chunks: body.split_inclusive("\n\n").map(String::from).collect(),
                hang: false,
                pace: self.pace,
            };
        }
        let turn = request.messages().len();
        for (at, call) in self.calls.iter_mut().enumerate() {
            call.id.get_or_insert_with(|| format!("call_{turn}_{at}"));
        }
        let (mut chunks, closing) = match request.path.as_str() {
            "/v1/messages" => anthropic::stream(&self, request),
            "/v1/responses" => responses::stream(&self, request),
            _ if request.is_gemini() => gemini::stream(&self, request),
            _ => chat::stream(&self),
        };
        match self.ending {
            Ending::Complete | Ending::Length => chunks.extend(closing),
            Ending::Overloaded => {
                let error = json!({ "type": "overloaded_error", "message": "Overloaded" });
                chunks.push(event(json!({ "type": "error", "error": error })));
            }
            Ending::Hang | Ending::Cut => {}
        }
        if let Some(limit) = self.limit {
            chunks = vec![format!("{:.limit$}", chunks.concat())];
        }
        self.headers.push(("content-type".into(), "text/event-stream".into()));
        Response {
            status: 200,
            headers: self.headers,
            chunks,
            hang: self.ending == Ending::Hang,
            pace: self.pace,
        }
    }
}

pub(crate) fn event(data: Value) -> String {
    let name = data["type"].as_str().map(|it| format!("event: {it}\n")).unwrap_or_default();
    format!("{name}data: {data}\n\n")
}

/// Splits `text` in two, so that every client has to put pieces together.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let (head, tail) = text.split_at(text.floor_char_boundary(text.len() / 2));
    [head, tail].into_iter().filter(|it| !it.is_empty())
}
