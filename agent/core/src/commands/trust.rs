//! Asks the user to trust a project with exactly what it asks for.

use super::{Invocation, say};
use crate::approval::{Approval, Subject};
use crate::log::Report;
use crate::session::Session;
use crate::settings::{Loaded, Remember};
use crate::{Error, library};

/// Asks at the start of a turn, unless the user has turned the same claims down.
pub async fn offer(session: &Session) -> Result<(), Error> {
    let claims = claims(session).await?;
    if !claims.is_empty()
        && *session.project.distrusted.lock() != claims
        && !ask(session, claims).await?
    {
        session.notice("This project is not trusted, so some of what it asks for is left out. `/trust` shows what.".into());
    }
    Ok(())
}

pub(super) async fn command(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let claims = claims(invocation.session).await?;
    if claims.is_empty() {
        return say("This project asks for nothing that you have not trusted it with.");
    }
    match invocation.until_aborted(ask(invocation.session, claims)).await?? {
        true => say("The project is trusted with that."),
        false => say("The project is not trusted."),
    }
}

async fn claims(session: &Session) -> Result<Vec<String>, Error> {
    let Loaded { untrusted: mut claims, trusts_library, .. } = session.loaded()?;
    claims.extend(
        (!trusts_library && !session.project.is_main && library::is_in_project(session.root()))
            .then(|| library::CLAIM.into()),
    );
    claims.extend(session.services.language.untrusted(session.root()).await);
    Ok(claims)
}

async fn ask(session: &Session, claims: Vec<String>) -> Result<bool, Error> {
    let subject = Subject::Trust { claims: claims.clone() };
    let trusted = session
        .ask(Approval::new(None, "Trust this project with these?", subject), None)
        .await
        .is_ok();
    if trusted {
        session.remember(Remember::Add(&["trusted"], &claims))?;
        session.services.language.trust_changed();
    } else {
        *session.project.distrusted.lock() = claims;
    }
    Ok(trusted)
}
