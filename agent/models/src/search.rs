//! Web search through a provider's own search tool.

use serde_json::{Value, json};
use url::Url;

use crate::client::Errand;
use crate::wire::{items, text};
use crate::{Api, Client, Error, Model, Request, Usage, Vendor};

const MAX_SEARCHES: u32 = 5;

/// An answer, and where it came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    pub answer: String,
    pub queries: Vec<String>,
    pub sources: Vec<Source>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub title: String,
    pub url: String,
    pub domain: String,
}

impl Source {
    /// Only a web address makes a source. Without a title, its domain stands in.
    pub fn new(url: &str, title: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|it| matches!(it.scheme(), "http" | "https"))?;
        let domain = url.host_str()?.trim_start_matches("www.").to_owned();
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        let title = if title.is_empty() { domain.clone() } else { title };
        Some(Self { title, url: url.into(), domain })
    }
}

impl Model {
    /// Whether its provider has a search tool.
    pub fn can_search(&self) -> bool {
        match self.route.vendor() {
            None | Some(Vendor::Copilot) => false,
            Some(vendor) => vendor == Vendor::OpenRouter || self.api != Api::Chat,
        }
    }
}

impl Client {
    /// Has `model` answer `question` by searching. An answer without a search is an error.
    pub async fn search(
        &self,
        model: &Model,
        instructions: &str,
        question: &str,
    ) -> Result<Findings, Error> {
        let request = Request {
            thinking: model.light_thinking(),
            ..Request::question(instructions, question)
        };
        let mut search = Search::new(model.api);
        let reply = self.exchange(model, &request, &mut search, &mut |_| {}).await?;
        if search.queries.is_empty() && search.cited.is_empty() && search.seen.is_empty() {
            return Err(Error::fatal(format!("{model} answered without searching.")));
        }
        if let Some(why) = search.failure.filter(|_| search.seen.is_empty()) {
            return Err(Error::fatal(format!("The search tool of {model} failed: {why}.")));
        }
        Ok(Findings {
            answer: reply.text(),
            queries: search.queries,
            sources: if search.cited.is_empty() { search.seen } else { search.cited },
            usage: reply.usage,
        })
    }
}

struct Search {
    api: Api,
    queries: Vec<String>,
    /// The pages that the answer cites, and those that the searches found.
    cited: Vec<Source>,
    seen: Vec<Source>,
    failure: Option<String>,
    /// The arguments of the search that Claude is writing.
    arguments: String,
}

impl Search {
    fn new(api: Api) -> Self {
        let (queries, cited, seen) = Default::default();
        Self { api, queries, cited, seen, failure: None, arguments: String::new() }
    }

    fn query(&mut self, query: &Value) {
        if let Some(query) =
            query.as_str().filter(|it| !self.queries.iter().any(|known| known == it))
        {
            self.queries.push(query.to_owned());
        }
    }

    fn anthropic(&mut self, event: &Value) {
        let (block, delta) = (&event["content_block"], &event["delta"]);
        self.arguments += text(&delta["partial_json"]);
        if event["type"] == "content_block_stop" {
            let arguments: Value =
                serde_json::from_str(&std::mem::take(&mut self.arguments)).unwrap_or_default();
            self.query(&arguments["query"]);
        }
        self.query(&block["input"]["query"]);
        items(&block["content"]).iter().for_each(|it| add(&mut self.seen, page(it)));
        add(&mut self.cited, page(&delta["citation"]));
        if let Some(code) = block["content"]["error_code"].as_str() {
            self.failure = Some(code.to_owned());
        }
    }

    fn responses(&mut self, event: &Value) {
        let (item, action) = (&event["item"], &event["item"]["action"]);
        items(&action["queries"]).iter().chain([&action["query"]]).for_each(|it| self.query(it));
        items(&action["sources"]).iter().for_each(|it| add(&mut self.seen, page(it)));
        let citations = items(&item["content"]).iter().flat_map(|it| items(&it["annotations"]));
        citations.for_each(|it| add(&mut self.cited, page(it)));
    }

    fn gemini(&mut self, event: &Value) {
        let grounding = &event["candidates"][0]["groundingMetadata"];
        items(&grounding["webSearchQueries"]).iter().for_each(|it| self.query(it));
        for web in items(&grounding["groundingChunks"]).iter().map(|it| &it["web"]) {
            // The address is Google's redirect. The page's domain comes beside it, or as its title.
            let title = web["title"].as_str().filter(|it| it.contains('.') && !it.contains(' '));
            let source = Source::new(text(&web["uri"]), text(&web["title"])).map(|source| Source {
                domain: web["domain"].as_str().or(title).map_or(source.domain, str::to_owned),
                ..source
            });
            add(&mut self.cited, source);
        }
    }
}

impl Errand for Search {
    fn prepare(&mut self, body: &mut Value) {
        *self = Self::new(self.api);
        match self.api {
            Api::Anthropic => {
                body["tools"] = json!([{ "type": "web_search_20250305", "name": "web_search", "max_uses": MAX_SEARCHES }]);
            }
            Api::Responses => {
                body["tools"] = json!([{ "type": "web_search" }]);
                body["include"] = json!(["web_search_call.action.sources"]);
            }
            Api::Gemini => body["tools"] = json!([{ "googleSearch": {} }]),
            Api::Chat => body["plugins"] = json!([{ "id": "web" }]),
        }
    }

    fn watch(&mut self, event: &Value) {
        match self.api {
            Api::Anthropic => self.anthropic(event),
            Api::Responses => self.responses(event),
            Api::Gemini => self.gemini(event),
            Api::Chat => {
                let citations = items(&event["choices"][0]["delta"]["annotations"]);
                citations.iter().for_each(|it| add(&mut self.cited, page(&it["url_citation"])));
            }
        }
    }
}

fn page(value: &Value) -> Option<Source> {
    Source::new(text(&value["url"]), text(&value["title"]))
}

fn add(sources: &mut Vec<Source>, source: Option<Source>) {
    let fresh = source.filter(|it| sources.iter().all(|known| known.url != it.url));
    sources.extend(fresh);
}
