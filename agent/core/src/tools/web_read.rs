//! The `web_read` tool.

use std::collections::BTreeSet;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use tenon_web::{Page, links_in};
use url::Url;

use super::{Action, Answer, Call, Definition, Tool, ToolError};
use crate::approval::{Approval, Subject};
use crate::files::{self, text};
use crate::log::Body;
use crate::session::BYTES_PER_TOKEN;
use crate::settings::Remember;
use crate::turn::aside;

const MAX_URLS: usize = 20;
const MAX_LINKS: usize = 2000;
/// How many tokens of pages a model gets: half its window, within these.
const TOKENS: (u64, u64) = (16_000, 100_000);

#[derive(Deserialize, JsonSchema)]
struct WebRead {
    urls: Vec<String>,
    question: String,
}

pub fn definition() -> Definition {
    Definition::reading::<WebRead>("web_read", include_str!("descriptions/web_read.md"))
}

/// How the log remembers an address, or an approved host, in little room.
pub fn mark(address: &str) -> String {
    files::hash(address.as_bytes())[..16].into()
}

#[async_trait]
impl Tool for WebRead {
    fn title(&self) -> String {
        format!("Read {}", self.urls.join(", "))
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        if !(1..=MAX_URLS).contains(&self.urls.len()) {
            return Err(format!("Give 1 to {MAX_URLS} urls.").into());
        }
        let (mut links, mut cleared) = (BTreeSet::new(), Vec::new());
        for address in &self.urls {
            cleared.push(match tenon_web::parse(address.trim(), None) {
                Some(url) => clear(call, url, &mut links).await,
                None => Err("it is not an http or https address".into()),
            });
        }
        let reader = &call.session.services.web;
        let results =
            join_all(cleared.into_iter().map(|url| async { reader.read(url?).await })).await;
        let failures = self.urls.iter().zip(&results);
        let failures = failures.filter_map(|(url, it)| {
            Some(format!("\nCould not read {url}: {}.", it.as_ref().err()?))
        });
        let mut remarks: String = failures.collect();
        let pages: Vec<Page> = results.into_iter().flatten().collect();
        if pages.is_empty() {
            return Err(remarks.trim().to_owned().into());
        }

        let model = call.fast_model()?;
        let tokens = model.context_window().map_or(TOKENS.0, |it| (it / 2).min(TOKENS.1));
        let (share, mut material) =
            ((tokens * BYTES_PER_TOKEN) as usize / pages.len(), String::new());
        for Page { url, text } in &pages {
            let shown = text::shorten(text, share);
            if shown.len() < text.len() {
                remarks += &format!(
                    "\nOnly the first {}% of {url} was read.",
                    shown.len() * 100 / text.len()
                );
            }
            material += &format!("<page url=\"{url}\">\n{shown}\n</page>\n\n");
            links.extend(
                links_in(&shown, Some(url)).take(3 * MAX_LINKS).map(|it| mark(it.as_str())),
            );
        }
        material += &format!("Question: {}", self.question);
        let answer =
            aside(call.session, &model, include_str!("prompts/read.md"), &material).await?;
        let text = format!("{}\n{remarks}", answer.trim()).trim_end().into();
        Ok(Action::Answer(Answer { text, links: links.into_iter().collect(), ..Answer::default() }))
    }
}

/// An address that the model composed could carry data out, so the user is asked about its host.
async fn clear(call: &Call<'_>, url: Url, links: &mut BTreeSet<String>) -> Result<Url, String> {
    let host = url.host_str().unwrap_or_default().to_owned();
    let marks = [mark(url.as_str()), mark(&host)];
    let vouches = |body: &Body| match body {
        Body::User(message) => {
            !message.relayed && links_in(&message.text, None).any(|it| it == url)
        }
        Body::ToolResult(result) => marks.iter().any(|it| result.links.contains(it)),
        _ => false,
    };
    let parent = call.session.parent.as_ref().map(|it| &it.session);
    let is_known =
        parent.into_iter().chain([call.session]).any(|it| it.history().bodies().any(vouches));
    if !is_known
        && !links.contains(&marks[1])
        && !call.settings.web.hosts.iter().any(|it| it.eq_ignore_ascii_case(&host))
    {
        let approval = Approval {
            warning: Some(
                "The model wrote this address itself, so it could carry data out.".into(),
            ),
            always: Some(format!("Always allow {host} in this project")),
            ..Approval::new(
                Some(call.id),
                &format!("Read pages from {host}?"),
                Subject::Network { destination: url.to_string() },
            )
        };
        let asked = call.ask(approval, Some(Remember::Add(&["web", "hosts"], &[host]))).await;
        asked.map_err(|_| "the user did not allow it")?;
        links.insert(marks[1].clone());
    }
    Ok(url)
}
