//! `/bricks`: says which CLI and profile are in use, or installs the CLI.

use super::{Invocation, say};
use crate::log::Report;
use crate::turn::showing;
use crate::{Error, bricks};

pub(super) async fn command(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let (session, home) = (invocation.session, &invocation.session.services.home);
    if invocation.arguments == "install" {
        invocation
            .until_aborted(showing(session, "Installing", bricks::CLI.install(home)))
            .await??;
    }
    let Some(program) = bricks::program(home) else {
        return say("The BRICKS CLI is not installed. `/bricks install` gets it from npm.");
    };
    let profile =
        session.profile().map_or("none".into(), |it| format!("{} ({})", it.name, it.workspace));
    say(format!("CLI: `{}`. Profile: {profile}.", program.display()))
}
