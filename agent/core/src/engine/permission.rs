//! Puts an engine's request for permission on an approval card, with the engine's own answers.

use serde_json::{Value, json};
use tenon_models::items;

use super::relay::{diffs, title};
use crate::approval::{Approval, Subject};
use crate::session::Due;
use crate::tools::Definition;
use crate::{Error, Session};

/// Returns the response. A call of one of the `bridged` tools is let through, since it still has
/// Tenon's own approvals ahead of it.
pub async fn decide(
    session: &Session,
    call: &Value,
    options: &Value,
    bridged: &[Definition],
) -> Result<Value, Error> {
    let options = items(options);
    let of_kind = |kind: &str| options.iter().find(|it| it["kind"] == kind);
    let (allow, always, reject) =
        (of_kind("allow_once"), of_kind("allow_always"), of_kind("reject_once"));
    let label = |option: &Value| option["name"].as_str().unwrap_or_default().to_owned();
    let is_ours = bridged.iter().any(|it| call["name"] == format!("mcp__tenon__{}", it.spec.name));
    let chosen = if is_ours && allow.is_some() {
        allow
    } else {
        let others = options.iter().filter(|it| ![allow, always, reject].contains(&Some(it)));
        let approval = Approval {
            allow: allow.map(label).unwrap_or_default(),
            always: always.map(label),
            reject: reject.map_or("Cancel".into(), label),
            choices: others.map(label).collect(),
            leaves_sandbox: session.settings()?.sandbox.enabled,
            ..Approval::new(
                call["toolCallId"].as_str(),
                "Allow this, outside Tenon's sandbox?",
                subject(call),
            )
        };
        match session.ask(approval, None).await {
            Ok(answer) if answer.is_empty() => allow,
            Ok(answer) => options.iter().find(|it| it["name"] == answer),
            Err(reason) => {
                // ACP has no place for a reason, so it follows as a message.
                reason.map(|it| session.enqueue(it.into(), Due::NextTurn)).transpose()?;
                reject
            }
        }
    };
    let selected = |it: &Value| json!({ "outcome": "selected", "optionId": it["optionId"] });
    Ok(json!({ "outcome": chosen.map_or(json!({ "outcome": "cancelled" }), selected) }))
}

fn subject(call: &Value) -> Subject {
    let (input, diffs) = (&call["rawInput"], diffs(call));
    match (input["command"].as_str(), input["plan"].as_str()) {
        _ if !diffs.is_empty() => Subject::Edit { diffs },
        (Some(command), _) if call["kind"] == "execute" => {
            Subject::Command { command: command.into(), sandboxed: false }
        }
        (_, Some(plan)) if call["kind"] == "switch_mode" => {
            Subject::Plan { path: "plan".into(), text: plan.into() }
        }
        _ => Subject::Tool { name: title(call), arguments: format!("{input:#}") },
    }
}
