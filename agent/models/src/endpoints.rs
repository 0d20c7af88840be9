//! Everywhere that models are served: the endpoints in the settings, and the built-in providers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::auth::{Credential, Store};
use crate::route::Route;
use crate::vendor::PROFILES;
use crate::{Endpoint, Error, Model, ModelInfo, ProviderSettings, SignInMethod, Vendor};

#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    #[error("no model is set up")]
    NoModel,
    #[error("the model `{0}` should be written as provider/model, such as local/qwen3")]
    Malformed(String),
    #[error("{name} needs {need}")]
    NotSetUp { name: String, need: String },
    #[error("there is no provider or endpoint named `{name}`; there are: {known}")]
    Unknown { name: String, known: String },
    #[error("the baseUrl of endpoint `{name}` is not an http or https address: {url}")]
    BadUrl { name: String, url: String },
}

/// What a client shows about a provider or an endpoint. It never holds a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProviderInfo {
    pub id: String,
    pub name: String,
    /// Whether its models are on offer.
    pub ready: bool,
    /// One line: where its credentials come from, or what it needs.
    pub status: String,
    /// Whether Tenon has saved credentials for it, which signing out removes.
    pub signed_in: bool,
    /// The ways to sign in, best first.
    pub methods: Vec<SignInMethod>,
}

type Environment = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// A view of the settings, the environment and the credential store. Nothing is read until it is
/// needed, and the store only once: make a new one to see a change.
#[derive(Clone)]
pub struct Endpoints {
    endpoints: BTreeMap<String, Endpoint>,
    providers: BTreeMap<Vendor, ProviderSettings>,
    pub(crate) folder: PathBuf,
    environment: Environment,
    credentials: OnceLock<BTreeMap<String, Credential>>,
}

impl Endpoints {
    /// Credentials and refreshed model lists are kept in `folder`.
    pub fn new(
        endpoints: &BTreeMap<String, Endpoint>,
        providers: &BTreeMap<Vendor, ProviderSettings>,
        folder: &Path,
    ) -> Self {
        Self {
            endpoints: endpoints.clone(),
            providers: providers.clone(),
            folder: folder.to_owned(),
            environment: Arc::new(|name| std::env::var(name).ok()),
            credentials: OnceLock::new(),
        }
    }

    /// Looks for variables in `variables` instead of this process's environment.
    pub fn with_environment(self, variables: BTreeMap<String, String>) -> Self {
        Self { environment: Arc::new(move |name| variables.get(name).cloned()), ..self }
    }

    /// The models on offer, as `provider/model`.
    pub fn models(&self) -> impl Iterator<Item = String> {
        self.ready().flat_map(|it| it.ids().into_iter().map(move |id| format!("{}/{id}", it.id)))
    }

    /// The models on offer, with what is known about each.
    pub fn offers(&self) -> Vec<ModelInfo> {
        self.ready().flat_map(|it| it.offers()).collect()
    }

    /// The model called `provider/model`, or with no name the first on offer.
    pub fn select(&self, wanted: Option<&str>) -> Result<Model, SelectError> {
        let full = wanted.map(str::to_owned).or_else(|| self.models().next());
        let full = full.ok_or(SelectError::NoModel)?;
        let Some((name, id)) = full.split_once('/').filter(|(_, id)| !id.is_empty()) else {
            return Err(SelectError::Malformed(full));
        };
        match self.route(name) {
            Err(_) if self.endpoints.is_empty() && self.ready().next().is_none() => {
                Err(SelectError::NoModel)
            }
            route => route?.model(id),
        }
    }

    /// Each provider's fast model, starting with that of the provider of `near`.
    pub fn fast_models(&self, near: &Model) -> Vec<Model> {
        self.by_role(near, |route| Some(&route.shelf()?.fast))
    }

    /// Each provider's model that makes images, starting with that of the provider of `near`.
    pub fn image_models(&self, near: &Model) -> Vec<Model> {
        self.by_role(near, |route| route.shelf()?.image.as_ref())
    }

    fn by_role(&self, near: &Model, role: fn(&Route) -> Option<&'static String>) -> Vec<Model> {
        let mut models: Vec<_> = self.ready().filter_map(|it| it.model(role(&it)?).ok()).collect();
        models.sort_by_key(|it| it.provider != near.provider);
        models
    }

    /// Every endpoint and built-in provider, whether it is set up or not.
    pub fn providers(&self) -> Vec<ProviderInfo> {
        let info = |route: Arc<Route>| ProviderInfo {
            id: route.id.clone(),
            name: route.name().to_owned(),
            ready: route.missing.is_none(),
            status: match (&route.missing, &route.source) {
                (Some(need), _) => format!("Needs {need}"),
                (None, Some(source)) => format!("Uses {source}"),
                (None, None) => "Uses no key".into(),
            },
            signed_in: self.credentials().contains_key(&route.slot),
            methods: self.methods(&route),
        };
        self.routes().map(info).collect()
    }

    /// Saves the key of a provider or an endpoint.
    pub fn set_key(&self, provider: &str, key: &str) -> Result<(), Error> {
        let route = self.route(provider)?;
        self.require(&route, SignInMethod::Key)?;
        let key = key.trim_start_matches('\u{feff}').trim();
        if key.is_empty() || !key.bytes().all(|it| it.is_ascii_graphic()) {
            let why = "That is not a key: a key is one word of letters, digits and punctuation.";
            return Err(Error::invalid(why.into()));
        }
        Store::new(&self.folder).lock()?.put(&route.slot, Some(Credential::Key { key: key.into() }))
    }

    /// Forgets what Tenon saved for a provider or an endpoint.
    pub fn sign_out(&self, provider: &str) -> Result<(), Error> {
        let route = self.route(provider)?;
        Store::new(&self.folder).lock()?.put(&route.slot, None)
    }

    /// The environment variables that hold keys.
    pub fn key_variables(&self) -> Vec<String> {
        let usual = PROFILES.iter().flat_map(|it| it.key_variables).copied();
        let named = self.endpoints.values().filter_map(|it| it.api_key_env.as_deref());
        usual.chain(named).map(str::to_owned).collect()
    }

    /// Every key and token that this process knows.
    pub fn keys(&self) -> Vec<String> {
        let variables = self.key_variables().into_iter().filter_map(|name| self.variable(&name));
        let written = self.endpoints.values().flat_map(|endpoint| {
            let secret = |name: &str| ["auth", "key", "token"].iter().any(|it| name.contains(it));
            let headers = endpoint.headers.iter().filter(move |it| secret(&it.0.to_lowercase()));
            endpoint.api_key.iter().chain(headers.map(|it| it.1)).cloned()
        });
        let saved = self.credentials().values().flat_map(Credential::secrets);
        variables.chain(written).chain(saved).collect()
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        (self.environment)(name).map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
    }

    pub(crate) fn user_home(&self) -> Option<PathBuf> {
        self.variable("HOME").or_else(|| self.variable("USERPROFILE")).map(PathBuf::from)
    }

    pub(crate) fn settings(&self, vendor: Vendor) -> ProviderSettings {
        self.providers.get(&vendor).cloned().unwrap_or_default()
    }

    pub(crate) fn credentials(&self) -> &BTreeMap<String, Credential> {
        self.credentials.get_or_init(|| Store::new(&self.folder).read().unwrap_or_default())
    }

    pub(crate) fn route(&self, name: &str) -> Result<Arc<Route>, SelectError> {
        self.routes().find(|it| it.id == name).ok_or_else(|| SelectError::Unknown {
            name: name.to_owned(),
            known: self.routes().map(|it| it.id.clone()).collect::<Vec<_>>().join(", "),
        })
    }

    /// An endpoint takes the place of a provider with its name, and gets none of its keys.
    fn routes(&self) -> impl Iterator<Item = Arc<Route>> {
        let own = self.endpoints.iter().map(|(id, it)| Route::endpoint(self, id, it));
        let built_in = PROFILES.iter().filter(|it| !self.endpoints.contains_key(it.id));
        own.chain(built_in.map(|it| Route::built_in(self, it))).map(Arc::new)
    }

    fn ready(&self) -> impl Iterator<Item = Arc<Route>> {
        self.routes().filter(|it| it.missing.is_none())
    }

    fn methods(&self, route: &Route) -> Vec<SignInMethod> {
        let Some(profile) = route.profile else { return vec![SignInMethod::Key] };
        let registered = self.settings(profile.vendor).client_id.is_some();
        let methods = profile.methods.iter().copied();
        methods.filter(|it| *it != SignInMethod::Device || registered).collect()
    }

    pub(crate) fn require(&self, route: &Route, method: SignInMethod) -> Result<(), Error> {
        let methods = self.methods(route);
        if methods.contains(&method) {
            return Ok(());
        }
        let names: Vec<_> = methods.iter().map(ToString::to_string).collect();
        Err(Error::invalid(match route.vendor() {
            Some(Vendor::Vertex) => "Vertex AI uses application default credentials. \
                                     Run `gcloud auth application-default login`."
                .into(),
            Some(Vendor::Copilot) if method == SignInMethod::Device => {
                "Device sign-in needs the client id of a GitHub app, as `clientId` under \
                 `providers.github-copilot`. Without one, use the method `cli` or `key`."
                    .into()
            }
            _ => format!("{} has no {method} sign-in. It has: {}.", route.name(), names.join(", ")),
        }))
    }
}
