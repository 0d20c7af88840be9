//! `tenon auth` and `tenon models`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use tenon_agent::settings::{self, Overrides};
use tenon_agent::{Error, Home};
use tenon_models::{Client, Endpoints, SignInMethod, SignInPrompt};

use super::terminal::{BOLD, DIM, GREEN, paint, plain};

#[derive(clap::Args)]
pub struct Args {
    /// Without one, lists the providers and where their credentials come from
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Sign in, or save a key that is typed or piped in
    Login {
        provider: String,
        /// key, browser, device or cli [default: the provider's first]
        #[arg(long, value_parser = super::choice::<SignInMethod>)]
        method: Option<SignInMethod>,
    },
    /// Forget what Tenon has saved for a provider
    Logout { provider: String },
}

#[derive(clap::Args)]
pub struct ModelsArgs {
    /// First ask this provider or endpoint which models it has now
    #[arg(long, value_name = "PROVIDER")]
    refresh: Option<String>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

fn endpoints(home: &Home) -> Result<Endpoints> {
    let root = dunce::canonicalize(".")?;
    Ok(settings::load(home, &root, Overrides::default()).map_err(Error::from)?.settings.endpoints())
}

pub async fn main(args: Args, home: Home) -> Result<ExitCode> {
    let (endpoints, mut out) = (endpoints(&home)?, anstream::stdout());
    match args.action {
        None => {
            for it in endpoints.providers() {
                writeln!(
                    out,
                    "{} {}",
                    paint(if it.ready { GREEN } else { DIM }, &format!("{:<15}", it.id)),
                    plain(&it.status)
                )?;
            }
        }
        Some(Action::Login { provider, method }) => {
            login(&endpoints, &provider, method).await?;
            writeln!(out, "Signed in to {provider}. `tenon models` lists what it offers.")?;
        }
        Some(Action::Logout { provider }) => {
            endpoints.sign_out(&provider).map_err(Error::from)?;
            writeln!(out, "Tenon keeps no credentials for {provider}.")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn login(endpoints: &Endpoints, provider: &str, method: Option<SignInMethod>) -> Result<()> {
    let first = endpoints
        .providers()
        .into_iter()
        .find(|it| it.id == provider)
        .and_then(|it| it.methods.first().copied());
    let Some(method) = method.or(first) else {
        return Ok(endpoints.set_key(provider, "").map_err(Error::from)?);
    };
    if method == SignInMethod::Key {
        let key = match io::stdin().is_terminal() {
            true => rpassword::prompt_password(format!("Key for {provider}: "))?,
            false => io::read_to_string(io::stdin())?,
        };
        return Ok(endpoints.set_key(provider, &key).map_err(Error::from)?);
    }
    let sign_in =
        Client::default().sign_in(endpoints, provider, method).await.map_err(Error::from)?;
    if let Some(SignInPrompt { url, user_code }) = &sign_in.prompt {
        let code = user_code.as_ref().map(|it| format!("\nand enter {}", paint(BOLD, it)));
        anstream::eprintln!("Open {}{}", plain(url), code.unwrap_or_default());
    }
    Ok(sign_in.finish().await?)
}

pub async fn models(args: ModelsArgs, home: Home) -> Result<ExitCode> {
    let (endpoints, mut out) = (endpoints(&home)?, anstream::stdout());
    let models = match &args.refresh {
        Some(provider) => {
            Client::default().refresh_models(&endpoints, provider).await.map_err(Error::from)?
        }
        None => endpoints.offers(),
    };
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&models)?)?;
    } else if models.is_empty() {
        return Err(Error::NoModel(home.settings()).into());
    }
    for it in models.iter().filter(|_| !args.json) {
        let window = it.context_window.map(|it| format!("{}k tokens", it / 1000));
        let price = it.price.map(|it| format!("${} in, ${} out per million", it.input, it.output));
        let facts: Vec<_> = window
            .into_iter()
            .chain(price)
            .chain((it.vision == Some(true)).then(|| "sees images".into()))
            .collect();
        writeln!(out, "{:<44} {}", plain(&it.id), paint(DIM, &facts.join("; ")))?;
    }
    Ok(ExitCode::SUCCESS)
}
