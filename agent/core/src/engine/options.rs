//! An engine's own choices, such as its model and its mode.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EngineOption {
    pub id: String,
    pub name: String,
    pub current: String,
    pub choices: Vec<OptionChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OptionChoice {
    pub value: String,
    pub name: String,
}

/// What an agent has told of its options.
#[derive(Default)]
pub struct Options {
    pub all: Vec<EngineOption>,
    /// It has modes and models, with a request for each, and no general options.
    is_plain: bool,
}

impl Options {
    /// Reads any message that may tell of them.
    pub fn take_in(&mut self, message: &Value) {
        if let Some(options) = message["configOptions"].as_array().filter(|it| !it.is_empty()) {
            let read = |it: &Value| {
                let groups = it["options"].as_array()?.iter();
                let choices = groups.flat_map(|it| {
                    it["options"].as_array().map_or(std::slice::from_ref(it), Vec::as_slice)
                });
                option(
                    it["id"].as_str()?,
                    it["name"].as_str()?,
                    &it["currentValue"],
                    choices,
                    "value",
                )
            };
            *self = Self { all: options.iter().filter_map(read).collect(), is_plain: false };
        } else if message["modes"].is_object() || message["models"].is_object() {
            let read = |(id, name, key)| {
                let state = &message[format!("{id}s")];
                let choices = state[format!("available{name}s")].as_array()?;
                option(id, name, &state[format!("current{name}Id")], choices.iter(), key)
            };
            let all = [("model", "Model", "modelId"), ("mode", "Mode", "id")]
                .into_iter()
                .filter_map(read);
            *self = Self { all: all.collect(), is_plain: true };
        } else if let Some(mode) = message["currentModeId"].as_str() {
            self.set("mode", mode);
        }
    }

    pub fn set(&mut self, id: &str, value: &str) {
        self.all.iter_mut().filter(|it| it.id == id).for_each(|it| it.current = value.into());
    }

    pub fn request(&self, session: &str, id: &str, value: &str) -> (String, Value) {
        match self.is_plain {
            true => (
                format!("session/set_{id}"),
                json!({ "sessionId": session, format!("{id}Id"): value }),
            ),
            false => (
                "session/set_config_option".into(),
                json!({ "sessionId": session, "configId": id, "value": value }),
            ),
        }
    }
}

fn option<'a>(
    id: &str,
    name: &str,
    current: &Value,
    choices: impl Iterator<Item = &'a Value>,
    key: &str,
) -> Option<EngineOption> {
    let choice = |it: &Value| {
        Some(OptionChoice { value: it[key].as_str()?.into(), name: it["name"].as_str()?.into() })
    };
    let (current, choices) = (current.as_str()?.into(), choices.filter_map(choice).collect());
    Some(EngineOption { id: id.into(), name: name.into(), current, choices })
}
