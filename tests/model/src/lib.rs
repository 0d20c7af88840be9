//! A model server on loopback for tests and benchmarks. It speaks the four wire formats,
//! answers from a script, and refuses what the real APIs refuse.
//!
//! Dropping it fails the test if it refused a request or if some of the script was never asked for.

mod anthropic;
mod chat;
mod gemini;
mod http;
mod request;
mod responses;
mod step;

use std::collections::VecDeque;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub use request::Request;
pub use step::{Step, call, say};

type Responder = Box<dyn FnOnce(&Request) -> Step + Send>;

#[derive(Default)]
struct State {
    script: VecDeque<Responder>,
    /// Steps for the requests whose system prompt has some words. They go before the script.
    reserved: Vec<(String, Step)>,
    /// Other people's agents send what they like, and much beside their conversation.
    has_guests: bool,
    requests: Vec<Request>,
    refusals: Vec<String>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    arrived: Condvar,
}

pub struct Model {
    port: u16,
    shared: Arc<Shared>,
}

impl Model {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let port = listener.local_addr().expect("a bound address").port();
        let shared = Arc::<Shared>::default();
        let server = Arc::downgrade(&shared);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(shared) = server.upgrade() else { return };
                std::thread::spawn(move || http::serve(stream, |request| shared.answer(request)));
            }
        });
        Self { port, shared }
    }

    /// The `baseUrl` of an endpoint in any format.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        steps.into_iter().for_each(|step| self.respond(move |_| step));
    }

    /// For a conversation that runs beside others, and has `words` in its system prompt.
    pub fn script_for(&self, words: &str, steps: impl IntoIterator<Item = Step>) {
        self.shared.state.lock().reserved.extend(steps.into_iter().map(|it| (words.into(), it)));
    }

    pub fn welcome_guests(&self) {
        self.shared.state.lock().has_guests = true;
    }

    /// Adds a step that is worked out when its request arrives.
    pub fn respond(&self, step: impl FnOnce(&Request) -> Step + Send + 'static) {
        self.shared.state.lock().script.push_back(Box::new(step));
    }

    /// Drops the rest of the script, for a test that ends a turn early.
    pub fn clear(&self) {
        self.shared.state.lock().script.clear();
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.state.lock().requests.clone()
    }

    /// Removes and returns the requests so far, to keep a long run small.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.state.lock().requests)
    }

    /// The request with this index, once it has arrived.
    pub fn request(&self, index: usize) -> Request {
        let mut state = self.shared.state.lock();
        let patience = Duration::from_secs(60);
        self.shared.arrived.wait_while_for(&mut state, |it| it.requests.len() <= index, patience);
        state.requests.get(index).cloned().unwrap_or_else(|| panic!("request {index} never came"))
    }
}

impl Shared {
    fn answer(&self, mut request: Request) -> http::Response {
        let has_guests = self.state.lock().has_guests;
        if has_guests {
            request.path = request.path.replace("?beta=true", "");
            match (request.body["stream"] == true, request.tools().is_empty()) {
                (false, _) => return Step::status(404, "{}").response(&request),
                (true, true) => return say("An aside.").response(&request),
                (true, false) => {}
            }
        }
        let checked = match request.path.as_str() {
            _ if has_guests => Ok(()),
            "/v1/chat/completions" => chat::check(&request),
            "/v1/messages" => anthropic::check(&request),
            "/v1/responses" => responses::check(&request),
            _ if request.is_gemini() => gemini::check(&request),
            // Sign-in, model lists, pages and the like: the step must be a `Step::status`.
            _ => Ok(()),
        };
        let next = {
            let mut state = self.state.lock();
            state.requests.push(request.clone());
            self.arrived.notify_all();
            if let Some(at) = state.reserved.iter().position(|it| request.system().contains(&it.0))
            {
                let step = state.reserved.remove(at).1;
                state.script.push_front(Box::new(|_| step));
            }
            checked
                .and_then(|()| state.script.pop_front().ok_or("the script has run out".to_owned()))
                .inspect_err(|refusal| state.refusals.push(refusal.clone()))
        };
        let step = match next {
            Ok(respond) => respond(&request),
            Err(message) => {
                let error =
                    serde_json::json!({ "type": "invalid_request_error", "message": message });
                Step::status(400, &serde_json::json!({ "error": error }).to_string())
            }
        };
        step.response(&request)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        let state = self.shared.state.lock();
        if std::thread::panicking() {
            state.refusals.iter().for_each(|it| eprintln!("the model refused a request: {it}"));
            return;
        }
        assert!(state.refusals.is_empty(), "the model refused requests: {:#?}", state.refusals);
        assert_eq!(state.script.len() + state.reserved.len(), 0, "scripted steps were not used");
    }
}

fn ensure(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn only_fields(object: &serde_json::Value, known: &[&str]) -> Result<(), String> {
    let mut fields = object.as_object().ok_or("expected an object")?.keys();
    fields
        .find(|it| !known.contains(&it.as_str()))
        .map_or(Ok(()), |it| Err(format!("unknown field {it}")))
}

/// A signature that is valid only after the same `earlier` conversation.
fn sign(earlier: impl std::hash::Hash) -> String {
    let mut hasher = std::hash::DefaultHasher::new();
    earlier.hash(&mut hasher);
    format!("{:x}", std::hash::Hasher::finish(&hasher))
}

fn is_name(value: &serde_json::Value) -> bool {
    let allowed = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
    value.as_str().is_some_and(|it| (1..=64).contains(&it.len()) && it.chars().all(allowed))
}

fn items(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
