//! The `web_search` tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use tenon_models::{Findings, Model, Source};

use super::{Action, Answer, Call, Definition, Tool, ToolError};
use crate::log::Body;
use crate::settings::Settings;
use crate::turn::aside;

const INSTRUCTIONS: &str = include_str!("prompts/search.md");
const MAX_HITS: usize = 10;

#[derive(Deserialize, JsonSchema)]
struct WebSearch {
    question: String,
}

enum Route {
    Provider(Box<Model>),
    Endpoint(String),
}

/// The conversation's provider comes first, so that it is the one billed, and other providers last.
fn routes(settings: &Settings, model: &Model) -> Vec<Route> {
    let searchers = settings.endpoints().fast_models(model).into_iter().filter(Model::can_search);
    let (own, others): (Vec<_>, Vec<_>) = searchers.partition(|it| it.provider == model.provider);
    let [own, others] = [own, others].map(|it| it.into_iter().map(|it| Route::Provider(it.into())));
    own.chain(settings.web.search_url.clone().map(Route::Endpoint)).chain(others).collect()
}

pub fn definition(settings: &Settings, model: &Model) -> Option<Definition> {
    let definition = || {
        Definition::reading::<WebSearch>("web_search", include_str!("descriptions/web_search.md"))
    };
    (!routes(settings, model).is_empty()).then(definition)
}

#[async_trait]
impl Tool for WebSearch {
    fn title(&self) -> String {
        format!("Search the web: {}", self.question)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let mut failures = Vec::new();
        for route in routes(&call.settings, call.model()?) {
            let found = match route {
                Route::Provider(model) => self.ask_provider(call, &model).await,
                Route::Endpoint(url) => self.ask_endpoint(call, &url).await,
            };
            match found {
                Ok(findings) => return Ok(Action::Answer(answer(findings))),
                Err(why) => failures.push(why),
            }
        }
        Err(format!("The search failed. {}", failures.join(" ")).into())
    }
}

impl WebSearch {
    async fn ask_provider(&self, call: &Call<'_>, model: &Model) -> Result<Findings, String> {
        let findings =
            call.session.services.client.search(model, INSTRUCTIONS, &self.question).await;
        let findings = findings.map_err(|it| it.to_string())?;
        call.session.append(Body::Spent { usage: findings.usage }).map_err(|it| it.to_string())?;
        Ok(findings)
    }

    async fn ask_endpoint(&self, call: &Call<'_>, url: &str) -> Result<Findings, String> {
        let hits = tenon_web::search(url, &self.question).await;
        let hits = hits.map_err(|why| format!("The search endpoint failed: {why}."))?;
        let hits =
            hits.into_iter().filter_map(|it| Some((Source::new(&it.url, &it.title)?, it.content)));
        let (sources, snippets): (Vec<_>, Vec<_>) = hits.take(MAX_HITS).unzip();
        if sources.is_empty() {
            return Err("The search endpoint found nothing.".into());
        }
        let results = sources
            .iter()
            .zip(snippets)
            .zip(1..)
            .map(|((it, text), n)| format!("[{n}] {}\n{text}\n\n", it.title));
        let text = format!("{}Question: {}", results.collect::<String>(), self.question);
        let answer = aside(
            call.session,
            &call.fast_model().map_err(|it| it.to_string())?,
            INSTRUCTIONS,
            &text,
        )
        .await
        .map_err(|it| it.to_string())?;
        Ok(Findings {
            answer,
            queries: vec![self.question.clone()],
            sources,
            ..Findings::default()
        })
    }
}

fn answer(Findings { answer, queries, sources, .. }: Findings) -> Answer {
    let listed = sources
        .iter()
        .zip(1..)
        .map(|(it, n)| format!("\n{n}. {} ({}) {}", it.title, it.domain, it.url));
    let text = format!(
        "{}\n\nQueries: {}\n\nSources:{}",
        answer.trim(),
        queries.join("; "),
        listed.collect::<String>()
    );
    let links = sources.iter().filter_map(|it| tenon_web::parse(&it.url, None));
    Answer {
        text,
        links: links.map(|it| super::web_read::mark(it.as_str())).collect(),
        ..Answer::default()
    }
}
