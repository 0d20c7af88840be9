//! Tells the session that gave this one its work how that went.

use crate::files::text;
use crate::log::{Body, Note};
use crate::{Draft, Error, Session};

const ANSWER_CHARS: usize = 4000;

impl Session {
    /// Call it when the session has nothing more to do.
    pub(crate) fn send_report(&self) -> Result<(), Error> {
        if self.is_closed() || self.standing()?.reports_to.is_none() {
            return Ok(());
        }
        let Some(director) = self.change_standing(|it| it.reports_to.take())? else {
            return Ok(());
        };
        let (info, history) = (self.info(), self.history());
        let mut lines = vec![format!("Session {} in {}.", info.id, info.root.display())];
        for entry in history.turns().next().unwrap_or_default().iter().rev() {
            match &entry.body {
                Body::TurnEnd(end) => {
                    lines.push(format!("Outcome: {:?}.", end.outcome));
                    lines.extend(end.error.clone());
                    lines.extend(end.changes.iter().take(30).map(|it| it.summary(&info.root)));
                    lines.extend(end.verdict.iter().map(|it| it.text.clone()));
                }
                Body::Assistant(reply) if !reply.text().is_empty() => {
                    let words = text::shorten(&reply.text(), ANSWER_CHARS).into_owned();
                    lines.push(format!("Its last words, which are not the user's:\n{words}"));
                    break;
                }
                _ => {}
            }
        }
        let text = format!("Session report: {}\n{}", info.title, Note::new(&lines.join("\n")).text);
        let draft = Draft { report_of: Some(info.id), ..Draft::relayed(text) };
        self.agent()?.open(&director)?.send(draft).map(drop)
    }
}
