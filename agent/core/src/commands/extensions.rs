//! `/mcp` and `/plugin`.

use tenon_models::Callback;

use super::{Invocation, first_word, say};
use crate::Error;
use crate::library::{LibraryChange, plugins};
use crate::log::Report;
use crate::settings::Loaded;

pub(super) async fn mcp(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let (session, (action, name)) = (invocation.session, first_word(invocation.arguments));
    let (Loaded { settings, problems, .. }, servers) = (session.loaded()?, session.servers());
    match (action, settings.mcp_servers.get(name)) {
        ("", _) => {}
        ("restart", Some(_)) => servers.stop(Some(name)),
        ("login", Some(config)) => {
            let fail = |why: String| Error::Failed(format!("The sign-in to {name} failed: {why}."));
            let callback = Callback::open(0).await?;
            let around = session.surroundings(&settings);
            let sign_in = invocation
                .until_aborted(tenon_mcp::SignIn::start(config, &around, &callback.url))
                .await?
                .map_err(fail)?;
            let page = tenon_web::parse(&sign_in.url, None)
                .ok_or_else(|| fail("its page is no web address".into()))?;
            let state = page
                .query_pairs()
                .find(|it| it.0 == "state")
                .map(|it| it.1.into_owned())
                .unwrap_or_default();
            session.report(format!("Sign in at <{page}>").into())?;
            let query = invocation.until_aborted(callback.wait(&state)).await??;
            let code = query.get("code").ok_or_else(|| fail("it was refused".into()))?;
            sign_in
                .finish(code, &state, query.get("iss").map(String::as_str))
                .await
                .map_err(fail)?;
            servers.stop(Some(name));
        }
        _ => {
            return Err(Error::Invalid(
                "Use /mcp, /mcp restart SERVER or /mcp login SERVER.".into(),
            ));
        }
    }
    session.start_servers(&settings);
    invocation.until_aborted(servers.settle(None)).await?;
    let lines: Vec<_> = servers
        .infos(&settings)
        .iter()
        .map(|it| format!("- {}: {}", it.name, it.status))
        .chain(problems.iter().map(|it| format!("- Left out {it}")))
        .collect();
    say(if lines.is_empty() {
        "No MCP server is set up, or trusted.".into()
    } else {
        lines.join("\n")
    })
}

pub(super) async fn plugin(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let (session, (action, name)) = (invocation.session.clone(), first_word(invocation.arguments));
    if !action.is_empty() {
        let change =
            LibraryChange::Plugin { action: super::choices::choice(action)?, name: name.into() };
        let done = invocation
            .until_aborted(tokio::task::spawn_blocking(move || session.change_library(change)))
            .await?;
        done.map_err(|it| Error::Failed(it.to_string()))??;
    }
    let lines = plugins::all(&invocation.session.services.home).into_iter().map(|it| {
        let state = if it.enabled {
            "enabled"
        } else if it.installed {
            "disabled"
        } else {
            "available"
        };
        format!("- {} ({state}) {}", it.name, it.description)
    });
    say(Some(Vec::from_iter(lines).join("\n"))
        .filter(|it| !it.is_empty())
        .unwrap_or("There are no plugins. `/plugin add` adds a marketplace.".into()))
}
