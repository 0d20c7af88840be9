//! The requests about models, providers and sign-in.

use serde::Deserialize;
use serde_json::json;
use tenon_agent::Error;
use tenon_models::{Endpoints, ModelInfo, SignInMethod};
use ts_rs::TS;

use super::chat::{Context, Routes};
use super::protocol::{RootParams, SettingsChanged, SignInNotification};

#[derive(Deserialize, TS)]
pub struct ProviderParams {
    provider: String,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct SignInParams {
    provider: String,
    method: SignInMethod,
    /// For the method `key`.
    key: Option<String>,
}

pub fn register(routes: Routes) -> Routes {
    routes
        .add("tenon/models", |cx, it: RootParams| {
            Ok(cx.agent.settings(cx.root(it.root).ok().as_deref())?.endpoints().offers())
        })
        .add("tenon/providers", |cx, _: RootParams| Ok(endpoints(cx)?.providers()))
        .add_slow("tenon/providers/signIn", sign_in)
        .add_slow("tenon/providers/signOut", |cx, it: ProviderParams| async move {
            changed(&cx, endpoints(&cx)?.sign_out(&it.provider)?).await
        })
        .add_slow("tenon/providers/refresh", refresh)
}

fn endpoints(cx: &Context) -> Result<Endpoints, Error> {
    Ok(cx.agent.settings(cx.root(None).ok().as_deref())?.endpoints())
}

async fn sign_in(
    cx: Context,
    SignInParams { provider, method, key }: SignInParams,
) -> Result<(), Error> {
    if method == SignInMethod::Key {
        return changed(&cx, endpoints(&cx)?.set_key(&provider, &key.unwrap_or_default())?).await;
    }
    let sign_in = cx.agent.client().sign_in(&endpoints(&cx)?, &provider, method).await?;
    if let Some(prompt) = sign_in.prompt.clone() {
        cx.client.send_notification::<SignInNotification>(prompt).await;
    }
    changed(&cx, sign_in.finish().await?).await
}

async fn refresh(cx: Context, params: ProviderParams) -> Result<Vec<ModelInfo>, Error> {
    changed(&cx, cx.agent.client().refresh_models(&endpoints(&cx)?, &params.provider).await?).await
}

async fn changed<T>(cx: &Context, result: T) -> Result<T, Error> {
    cx.client.send_notification::<SettingsChanged>(json!({})).await;
    Ok(result)
}

/// Names the types of these requests for `schema/protocol.ts`.
#[cfg(test)]
pub fn visit_types(all: &mut impl ts_rs::TypeVisitor) {
    all.visit::<(
        ProviderParams,
        SignInParams,
        ModelInfo,
        tenon_models::ProviderInfo,
        tenon_models::SignInPrompt,
    )>();
}
