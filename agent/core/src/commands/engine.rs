//! `/engine` and `/option`.

use super::{Invocation, first_word, offer_trust, say};
use crate::Error;
use crate::engine::{Connection, Engine};
use crate::log::Report;
use crate::turn::showing;

pub(super) async fn choose(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let session = invocation.session;
    let (settings, home) = (session.settings()?, &session.services.home);
    match first_word(invocation.arguments) {
        ("", _) => {
            let infos = session.agent()?.engines(Some(session.root())).await?;
            let lines =
                infos.iter().map(|it| format!("\n- {} ({}): {}", it.id, it.name, it.status));
            say(format!("- tenon (the built-in agent){}", String::from_iter(lines)))
        }
        ("install", id) => {
            let engine = Engine::named(&settings, id)?;
            invocation
                .until_aborted(showing(session, "Installing", engine.install(home)))
                .await??;
            say(format!("{}: {}.", engine.name(), engine.info(home).await.status))
        }
        ("tenon", _) => session.set_engine(None).and(say("This session uses the built-in agent.")),
        (id, _) => {
            let engine = Engine::named(&settings, id)?;
            engine.start(home).await?;
            session.set_engine(Some(id))?;
            invocation.until_aborted(offer_trust(session)).await??;
            // Its models and modes are known only once it runs.
            let starting = showing(
                session,
                "Starting the engine",
                Box::pin(Connection::of(session, engine, None)),
            );
            invocation.until_aborted(starting).await??.rest(session);
            Ok(Report::default())
        }
    }
}

pub(super) async fn option(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let (session, (id, value)) = (invocation.session, first_word(invocation.arguments));
    if !id.is_empty() {
        session.set_option(id, value)?;
    }
    let lines = session.standing()?.engine.options.into_iter().map(|it| {
        let choices = Vec::from_iter(it.choices.into_iter().map(|it| it.value)).join(", ");
        format!("- {}: {} (of {choices})\n", it.id, it.current)
    });
    say(Some(String::from_iter(lines))
        .filter(|it| !it.is_empty())
        .unwrap_or("The engine has told of no options.".into()))
}
