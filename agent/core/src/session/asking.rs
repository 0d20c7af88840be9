//! Pending approvals. They are state that any client can see and answer.

use tokio::sync::oneshot;

use super::Session;
use crate::Error;
use crate::approval::{Answer, Approval, Subject};
use crate::event::Update;
use crate::settings::{self, Remember};

impl Session {
    pub fn answer(&self, approval: &str, answer: Answer) -> Result<(), Error> {
        let waiter = self.resolve(approval).ok_or_else(|| {
            Error::Invalid(format!("No approval {approval} is waiting in this session."))
        })?;
        let _ = waiter.send(answer);
        Ok(())
    }

    /// Waits for the user. `Ok` has a reply or the label of `always`, and `Err` the reason of a
    /// rejection. Dropping the future withdraws the question.
    /// An `always` answer, where that was offered, saves `always` in the settings.
    pub(crate) async fn ask(
        &self,
        approval: Approval,
        always: Option<Remember<'_>>,
    ) -> Result<String, Option<String>> {
        struct Withdraw<'a>(&'a Session, String);
        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                self.0.resolve(&self.1);
            }
        }

        if let Some(parent) = &self.parent {
            let approval = Approval { call_id: Some(parent.call_id.clone()), ..approval };
            return Box::pin(parent.session.ask(approval, always)).await;
        }
        if self.is_unlisted {
            return Err(Some(
                "It needs the user's approval, and nobody is there to give it.".into(),
            ));
        }
        let is_question = approval.subject == Subject::Question;
        let (choices, always_label) = (approval.choices.clone(), approval.always.clone());
        let (sender, receiver) = oneshot::channel();
        let _withdraw = Withdraw(self, approval.id.clone());
        let approval = self.services.secrets.read().scrub(approval);
        {
            let mut state = self.state.lock();
            state.waiting.insert(approval.id.clone(), sender);
            self.publish(&mut state, Update::ApprovalRequested { approval });
            self.announce(&mut state);
        }
        match receiver.await.unwrap_or(Answer::Reject { reason: None }) {
            Answer::Reject { reason } => return Err(reason.filter(|it| !it.trim().is_empty())),
            Answer::Reply { text } if is_question || choices.contains(&text) => return Ok(text),
            // Words are never a yes to anything else.
            Answer::Reply { text } => return Err(Some(text)),
            Answer::Allow => {}
            Answer::Always => {
                if let Some(Err(error)) = always.map(|choice| self.remember(choice)) {
                    self.notice(format!("It is allowed this time, and was not saved. {error}"));
                }
                return Ok(always_label.unwrap_or_default());
            }
        }
        Ok(String::new())
    }

    /// Saves a choice for this session's project.
    pub(crate) fn remember(&self, choice: Remember<'_>) -> Result<(), Error> {
        settings::remember(&self.services.home, Some(self.root()), choice)?;
        self.announce(&mut self.state.lock());
        Ok(())
    }

    fn resolve(&self, id: &str) -> Option<oneshot::Sender<Answer>> {
        let mut state = self.state.lock();
        let waiter = state.waiting.remove(id)?;
        self.publish(&mut state, Update::ApprovalResolved { id: id.to_owned() });
        self.announce(&mut state);
        Some(waiter)
    }
}
