//! Brings a provider's list of models up to date: from the provider, or from models.dev.

use serde_json::Value;
use url::Url;

use super::{Facts, LongPrice, Price};
use crate::auth::write_private;
use crate::wire::{items, text};
use crate::{Api, Client, Endpoints, Error, Model, ModelInfo, Thinking, Vendor, http};

const CATALOGUE_URL: &str = "https://models.dev/api.json";
/// Names a mirror of the catalogue.
const CATALOGUE_VARIABLE: &str = "TENON_CATALOGUE_URL";

impl Client {
    /// Finds out which models `provider` has now, remembers them, and returns them.
    pub async fn refresh_models(
        &self,
        endpoints: &Endpoints,
        provider: &str,
    ) -> Result<Vec<ModelInfo>, Error> {
        let route = endpoints.route(provider)?;
        let models = match route.vendor() {
            // Their own lists give neither prices nor limits.
            Some(Vendor::Anthropic | Vendor::OpenAi | Vendor::Google | Vendor::Vertex) => {
                self.ask_catalogue(endpoints, provider).await?
            }
            Some(Vendor::Codex) => return Ok(route.offers()),
            _ => self.ask_server(&route.model("")?).await?,
        };
        if models.is_empty() {
            return Err(Error::fatal(format!("{provider} lists no model that can chat.")));
        }
        let json = serde_json::to_vec(&models).unwrap_or_default();
        write_private(&super::file(&route.folder, &route.slot), &json)?;
        Ok(route.describe(models.iter().map(|it| it.id.as_str())))
    }

    async fn ask_catalogue(&self, endpoints: &Endpoints, id: &str) -> Result<Vec<Facts>, Error> {
        let url = endpoints.variable(CATALOGUE_VARIABLE).unwrap_or(CATALOGUE_URL.into());
        let url = Url::parse(&url)
            .map_err(|_| Error::fatal(format!("{CATALOGUE_VARIABLE} is not an address.")))?;
        let all = http::json(self.http.to(&url)?.get(url)).await?;
        let rows = all[id]["models"].as_object().into_iter().flatten();
        let mut rows: Vec<_> = rows.filter(|(_, row)| is_agentic(row)).collect();
        rows.sort_by_key(|(_, row)| std::cmp::Reverse(text(&row["release_date"])));
        Ok(rows.into_iter().map(|(id, row)| from_catalogue(id, row)).collect())
    }

    async fn ask_server(&self, model: &Model) -> Result<Vec<Facts>, Error> {
        let url = match model.api {
            Api::Chat | Api::Responses => model.url(&["models"]),
            Api::Anthropic => model.versioned_url("v1", &["models"]),
            Api::Gemini => model.versioned_url("v1beta", &["models"]),
        };
        let list = self.call(model, |http| http.get(url)).await?;
        let rows = list["data"].as_array().or(list["models"].as_array()).into_iter().flatten();
        Ok(rows.filter_map(from_server).collect())
    }
}

fn is_agentic(row: &Value) -> bool {
    row["tool_call"] != false
        && row["status"] != "deprecated"
        && items(&row["modalities"]["output"]) == ["text"]
}

fn from_catalogue(id: &str, row: &Value) -> Facts {
    let price = |cost: &Value| {
        Some(Price {
            input: cost["input"].as_f64()?,
            output: cost["output"].as_f64()?,
            cache_read: cost["cache_read"].as_f64(),
            cache_write: cost["cache_write"].as_f64(),
        })
    };
    let tier = &row["cost"]["tiers"][0];
    let options = items(&row["reasoning_options"]);
    let option = |kind: &str| options.iter().find(|it| it["type"] == kind);
    let thinking = option("effort").map(|effort| {
        let off = option("toggle").map(|_| Thinking::Off);
        off.into_iter().chain(levels(&effort["values"])).collect()
    });
    Facts {
        id: id.to_owned(),
        name: row["name"].as_str().map(str::to_owned),
        context_window: count([&row["limit"]["input"], &row["limit"]["context"]]),
        max_output_tokens: count([&row["limit"]["output"]]),
        vision: row["modalities"]["input"].as_array().map(|it| it.contains(&"image".into())),
        thinking: thinking.or((row["reasoning"] == false).then(Vec::new)),
        price: price(&row["cost"]),
        long_price: (tier["tier"]["size"].as_u64().zip(price(tier)))
            .map(|(above, price)| LongPrice { above, price }),
        api: None,
    }
}

/// Each server adds its own fields to the list: vLLM, llama.cpp, OpenRouter, Copilot and Gemini.
fn from_server(row: &Value) -> Option<Facts> {
    let id = row["id"].as_str().or_else(|| row["name"].as_str()?.strip_prefix("models/"))?;
    let (abilities, routes) = (&row["capabilities"], items(&row["supported_endpoints"]));
    let lacks =
        |list: &Value, item: &str| list.as_array().is_some_and(|it| !it.contains(&item.into()));
    let unusable = id.contains("embed")
        || row["model_picker_enabled"] == false && row["policy"]["state"] != "enabled"
        || row["policy"]["state"] == "disabled"
        || abilities["supports"]["tool_calls"] == false
        || lacks(&row["supported_parameters"], "tools")
        || lacks(&row["supportedGenerationMethods"], "generateContent");
    if unusable || id.is_empty() || id.contains(char::is_control) {
        return None;
    }
    let rate = |name: &str| {
        let per_token: f64 = row["pricing"][name].as_str()?.parse().ok()?;
        (per_token >= 0.0).then_some(per_token * 1e6)
    };
    let price = rate("prompt").zip(rate("completion")).map(|(input, output)| Price {
        input,
        output,
        cache_read: rate("input_cache_read"),
        cache_write: rate("input_cache_write"),
    });
    let inputs = row["architecture"]["input_modalities"].as_array();
    let name = [&row["displayName"], &row["display_name"], &row["name"]];
    let apis = [("/v1/messages", Api::Anthropic), ("/responses", Api::Responses)];
    Some(Facts {
        id: id.to_owned(),
        name: name.into_iter().find_map(Value::as_str).map(|it| it.replace(char::is_control, " ")),
        context_window: count([
            &row["max_model_len"],
            &row["meta"]["n_ctx"],
            &row["context_length"],
            &abilities["limits"]["max_prompt_tokens"],
            &row["inputTokenLimit"],
        ]),
        max_output_tokens: count([
            &row["top_provider"]["max_completion_tokens"],
            &abilities["limits"]["max_output_tokens"],
            &row["outputTokenLimit"],
        ]),
        vision: (inputs.map(|it| it.contains(&"image".into())))
            .or(abilities["supports"]["vision"].as_bool()),
        thinking: Some(levels(&abilities["supports"]["reasoning_effort"]))
            .filter(|it| !it.is_empty())
            .or(lacks(&row["supported_parameters"], "reasoning").then(Vec::new)),
        price,
        long_price: None,
        api: apis.into_iter().find(|it| routes.contains(&it.0.into())).map(|it| it.1),
    })
}

fn levels(efforts: &Value) -> Vec<Thinking> {
    let listed = |level: &Thinking| items(efforts).contains(&level.effort().into());
    Thinking::LEVELS.into_iter().filter(listed).collect()
}

/// The first of `candidates` that is a number of tokens.
fn count<const N: usize>(candidates: [&Value; N]) -> Option<u32> {
    candidates.into_iter().find_map(|it| u32::try_from(it.as_u64()?).ok().filter(|it| *it > 0))
}
