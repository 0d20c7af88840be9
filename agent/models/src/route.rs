//! One provider or endpoint, with its address, credentials and models worked out.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use crate::auth::{Auth, Credential, google};
use crate::catalogue::{self, Shelf};
use crate::vendor::{ANTHROPIC_TOKEN, Profile};
use crate::{
    Api, Endpoint, Endpoints, Facts, Model, ModelInfo, ProviderSettings, SelectError, Thinking,
    Vendor,
};

/// Where the Codex CLI's sign-in is valid.
const CODEX_BACKEND: &str = "https://chatgpt.com/backend-api/codex";

#[derive(Default)]
pub(crate) struct Route {
    pub id: String,
    pub profile: Option<&'static Profile>,
    /// Its name in the credential store and among saved model lists. An endpoint's includes its
    /// address, so that a key never follows a name to another server.
    pub slot: String,
    pub folder: PathBuf,
    pub api: Api,
    pub base_url: String,
    pub auth: Auth,
    /// Where the credentials come from, in words.
    pub source: Option<String>,
    /// What the user must do before it can be used.
    pub missing: Option<String>,
    pub listed: Vec<Facts>,
    pub headers: BTreeMap<String, String>,
    pub output_limit: Option<u32>,
    pub timeout: Option<Duration>,
    /// The project and location on Vertex AI.
    pub place: Option<(String, String)>,
}

impl Route {
    pub fn endpoint(all: &Endpoints, id: &str, endpoint: &Endpoint) -> Self {
        let mut route = Self {
            id: id.to_owned(),
            slot: format!("{id} {}", endpoint.base_url.trim_end_matches('/')),
            folder: all.folder.clone(),
            api: endpoint.api,
            base_url: endpoint.base_url.clone(),
            listed: endpoint.models.clone(),
            headers: endpoint.headers.clone(),
            output_limit: endpoint.max_output_tokens,
            timeout: endpoint.timeout_seconds.map(|it| Duration::from_secs(it.get().into())),
            ..Self::default()
        };
        let variables = Vec::from_iter(endpoint.api_key_env.as_deref());
        if let Some(key) = &endpoint.api_key {
            route.auth = Auth::Key(key.trim().to_owned());
            route.source = Some("the settings".into());
        } else if !route.find_credentials(all, &variables) {
            let unset = |name| format!("the environment variable {name}, which is not set");
            route.missing = variables.first().map(unset);
        }
        route
    }

    pub fn built_in(all: &Endpoints, profile: &'static Profile) -> Self {
        let settings = all.settings(profile.vendor);
        let mut route = Self {
            id: profile.id.into(),
            profile: Some(profile),
            slot: profile.id.into(),
            folder: all.folder.clone(),
            api: profile.api,
            base_url: profile.base_url.into(),
            listed: settings.models.clone(),
            timeout: settings.timeout_seconds.map(|it| Duration::from_secs(it.get().into())),
            ..Self::default()
        };
        if profile.vendor == Vendor::Vertex {
            route.find_project(all, &settings);
        } else if !route.find_credentials(all, profile.key_variables) {
            let login = format!("`tenon auth login {}`", profile.id);
            route.missing = Some(match profile.key_variables.first() {
                Some(name) => {
                    format!("the environment variable {name}, which is not set, or {login}")
                }
                None => format!("a sign-in: run {login}"),
            });
        }
        let moved = settings.base_url.or_else(|| all.variable(profile.base_url_variable?));
        route.base_url = moved.unwrap_or(route.base_url);
        route
    }

    /// The environment wins over the store.
    fn find_credentials(&mut self, all: &Endpoints, variables: &[&str]) -> bool {
        let set = variables.iter().find_map(|name| Some((*name, all.variable(name)?)));
        let (auth, source) = match (set, all.credentials().get(&self.slot)) {
            (Some((name @ ANTHROPIC_TOKEN, key)), _) => (Auth::Bearer(key), name),
            (Some((name, key)), _) => (Auth::Key(key), name),
            (None, Some(Credential::Key { key })) => (Auth::Key(key.clone()), "a saved key"),
            (None, Some(Credential::OAuth(_))) => (Auth::SignedIn, "your sign-in"),
            (None, Some(Credential::CodexCli { file })) => {
                self.base_url = CODEX_BACKEND.into();
                (Auth::CodexCli(file.clone()), "the Codex CLI")
            }
            (None, Some(Credential::GitHubCli { host })) => {
                (Auth::GitHubCli(host.clone()), "the GitHub CLI")
            }
            (None, None) => return false,
        };
        (self.auth, self.source) = (auth, Some(source.into()));
        true
    }

    fn find_project(&mut self, all: &Endpoints, settings: &ProviderSettings) {
        let file = google::credentials_file(all);
        // Many people set the variable for other tools, so alone it does not turn Vertex AI on.
        let from_environment = || all.variable("GOOGLE_CLOUD_PROJECT").filter(|_| file.is_some());
        let Some(project) = settings.project.clone().or_else(from_environment) else {
            let advice = "a project (GOOGLE_CLOUD_PROJECT, or `project` in the provider's settings) \
                          and `gcloud auth application-default login`";
            self.missing = Some(advice.into());
            return;
        };
        let location = settings.location.clone().or_else(|| all.variable("GOOGLE_CLOUD_LOCATION"));
        let location = location.unwrap_or("global".into());
        // It becomes part of the host's name.
        if !location.chars().all(|it| it.is_ascii_alphanumeric() || it == '-') {
            self.missing = Some(format!("a location such as us-central1, not {location:?}"));
            return;
        }
        match location.as_str() {
            "global" => {}
            "us" | "eu" => {
                self.base_url = format!("https://aiplatform.{location}.rep.googleapis.com")
            }
            _ => self.base_url = format!("https://{location}-aiplatform.googleapis.com"),
        }
        self.auth = Auth::Google(file);
        self.source = Some("application default credentials".into());
        self.place = Some((project, location));
    }

    pub fn vendor(&self) -> Option<Vendor> {
        self.profile.map(|it| it.vendor)
    }

    pub fn name(&self) -> &str {
        self.profile.map_or(&self.id, |it| it.name)
    }

    pub fn shelf(&self) -> Option<&'static Shelf> {
        catalogue::bundled(self.profile?.id)
    }

    fn bundled(&self) -> &'static [Facts] {
        self.shelf().map_or(&[], |it| &it.models)
    }

    /// The ids on offer. An endpoint that lists models offers only those.
    pub fn ids(&self) -> Vec<String> {
        let open = self.profile.is_some() || self.listed.is_empty();
        let saved = if open { catalogue::saved(&self.folder, &self.slot) } else { Vec::new() };
        let mut seen = HashSet::new();
        let all = self.listed.iter().chain(self.bundled()).chain(&saved);
        all.filter(|it| seen.insert(&it.id)).map(|it| it.id.clone()).collect()
    }

    pub fn offers(&self) -> Vec<ModelInfo> {
        self.describe(self.ids().iter().map(String::as_str))
    }

    pub fn describe<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Vec<ModelInfo> {
        let saved = catalogue::saved(&self.folder, &self.slot);
        ids.map(|id| self.info(self.facts(id, &saved))).collect()
    }

    pub fn info(&self, facts: Facts) -> ModelInfo {
        let mut thinking = facts.thinking.unwrap_or(Thinking::USUAL.into());
        thinking.sort();
        thinking.dedup();
        ModelInfo {
            id: format!("{}/{}", self.id, facts.id),
            name: facts.name.unwrap_or(facts.id),
            provider: self.id.clone(),
            provider_name: self.name().to_owned(),
            context_window: facts.context_window,
            max_output_tokens: facts.max_output_tokens.or(self.output_limit),
            vision: facts.vision,
            thinking,
            price: facts.price,
        }
    }

    fn facts(&self, id: &str, saved: &[Facts]) -> Facts {
        let layers = [&self.listed[..], saved, self.bundled()];
        let found = layers.into_iter().filter_map(|it| it.iter().find(|it| it.id == id).cloned());
        let blank = Facts { id: id.to_owned(), ..Facts::default() };
        found.chain(catalogue::from_maker(id)).fold(blank, Facts::over)
    }

    pub fn model(self: &Arc<Self>, id: &str) -> Result<Model, SelectError> {
        if let Some(need) = self.missing.clone() {
            return Err(SelectError::NotSetUp { name: self.id.clone(), need });
        }
        let base_url = Url::parse(&self.base_url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| SelectError::BadUrl {
                name: self.id.clone(),
                url: self.base_url.clone(),
            })?;
        let facts = self.facts(id, &catalogue::saved(&self.folder, &self.slot));
        let moved = self.profile.is_some_and(|it| it.base_url != self.base_url);
        let api = facts.api.unwrap_or(match self.vendor() {
            Some(Vendor::Vertex) if id.starts_with("claude") => Api::Anthropic,
            // OPENAI_BASE_URL often names a server that has other models, and only the older API.
            Some(Vendor::OpenAi) if moved && facts.name.is_none() => Api::Chat,
            _ => self.api,
        });
        let own = self.listed.iter().find(|it| it.id == id).and_then(|it| it.max_output_tokens);
        Ok(Model {
            provider: self.id.clone(),
            id: id.to_owned(),
            base_url,
            api,
            facts,
            output_limit: own.or(self.output_limit),
            route: self.clone(),
        })
    }
}
