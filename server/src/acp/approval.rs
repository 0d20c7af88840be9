//! Puts an approval to the client as a request for permission.

use std::sync::Arc;

use serde_json::json;
use tenon_acp::Peer;
use tenon_agent::{Answer, Approval, Session, Subject};

use super::updates::{hunks, plain};
use crate::cli::prompt;

pub async fn ask(peer: Peer, session: Arc<Session>, approval: Approval) {
    let answers = approval.answers();
    let options = answers.iter().enumerate().map(|(at, (name, answer))| {
        let kind = match answer {
            Answer::Allow | Answer::Reply { .. } => "allow_once",
            Answer::Always => "allow_always",
            Answer::Reject { .. } => "reject_once",
        };
        json!({ "optionId": at.to_string(), "name": name, "kind": kind })
    });
    let content = match &approval.subject {
        Subject::Edit { diffs } | Subject::Restore { diffs } if approval.warning.is_none() => {
            diffs.iter().flat_map(hunks).collect()
        }
        _ => vec![plain(&prompt::describe_plainly(&approval, session.root()))],
    };
    let mut call =
        json!({ "toolCallId": approval.id, "title": approval.question, "content": content });
    if let Some(id) = approval.call_id.as_ref().filter(|it| !it.contains('/')) {
        call = json!({ "toolCallId": id, "content": content });
    }
    let params =
        json!({ "sessionId": session.id, "toolCall": call, "options": Vec::from_iter(options) });
    let response = peer.request("session/request_permission", params).await.unwrap_or_default();
    let chosen = response["outcome"]["optionId"]
        .as_str()
        .and_then(|it| answers.get(it.parse::<usize>().ok()?));
    session
        .answer(&approval.id, chosen.map_or(Answer::Reject { reason: None }, |it| it.1.clone()))
        .ok();
}
