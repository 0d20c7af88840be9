//! A session's mode, model and thinking level, as ACP's options.

use serde_json::{Value, json};
use tenon_agent::{Agent, Error, Overview, SandboxMode, Session};

const MODES: [(&str, &str); 3] =
    [("ask", "Ask before commands"), ("auto", "Run sandboxed commands"), ("plan", "Plan")];

pub fn of(overview: &Overview) -> &'static str {
    match overview.sandbox {
        _ if overview.planning => "plan",
        SandboxMode::Auto => "auto",
        SandboxMode::Ask | SandboxMode::Off => "ask",
    }
}

pub fn describe(agent: &Agent, session: &Session) -> Result<Value, Error> {
    let (overview, offers) =
        (session.snapshot()?.overview, agent.settings(Some(session.root()))?.endpoints().offers());
    let model = offers.iter().find(|it| Some(&it.id) == overview.model.as_ref());
    let levels = model.and_then(|it| json!(it.thinking).as_array().cloned());
    let levels = levels.unwrap_or(["off", "low", "medium", "high"].map(Value::from).into());
    let choice = |value: Value, name: Value| json!({ "value": value, "name": name });
    let option = |id, name, category, current: Value, options: Vec<Value>| json!({ "id": id, "name": name, "category": category, "type": "select", "currentValue": current, "options": options });
    let models = offers.iter().map(|it| choice(json!(it.id), json!(it.name))).collect();
    let levels =
        [json!("auto")].into_iter().chain(levels).map(|it| choice(it.clone(), it)).collect();
    Ok(json!({
        "modes": { "currentModeId": of(&overview), "availableModes": MODES.map(|(id, name)| json!({ "id": id, "name": name })) },
        "configOptions": [
            option("mode", "Mode", "mode", json!(of(&overview)), MODES.map(|it| choice(it.0.into(), it.1.into())).into()),
            option("model", "Model", "model", json!(overview.model.clone().unwrap_or_default()), models),
            option("thinking", "Thinking", "thought_level", json!(overview.thinking), levels),
        ],
    }))
}

pub fn set(session: &Session, option: &str, value: &str) -> Result<(), Error> {
    let unknown = || Error::Invalid(format!("There is no {option} called {value}."));
    match (option, value) {
        ("model", _) => session.set_model(value),
        ("thinking", _) => {
            session.set_thinking(serde_json::from_value(value.into()).map_err(|_| unknown())?)
        }
        ("mode", "plan") => session.set_planning(true),
        ("mode", "ask" | "auto") => {
            session.set_planning(false)?;
            match of(&session.snapshot()?.overview) {
                now if now == value => Ok(()),
                _ => session.set_sandbox(if value == "auto" {
                    SandboxMode::Auto
                } else {
                    SandboxMode::Ask
                }),
            }
        }
        _ => Err(unknown()),
    }
}
