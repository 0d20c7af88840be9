//! A skill, a sub-agent or a prompt file: Markdown with front matter.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ItemKind")]
pub enum Kind {
    Skill,
    Agent,
    Prompt,
}

/// A later tier's item takes the place of an earlier one's of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Tier {
    Bundled,
    Plugin,
    Global,
    Project,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Item {
    pub kind: Kind,
    pub tier: Tier,
    pub name: String,
    pub description: String,
    /// Absent for a bundled one.
    pub path: Option<PathBuf>,
    /// Why it is not in use.
    pub problem: Option<String>,
    /// It is offered nowhere, and still loads when it is asked for by name.
    #[serde(skip)]
    pub(crate) unlisted: bool,
    #[serde(skip)]
    pub(crate) body: String,
    #[serde(skip)]
    fields: Map<String, Value>,
}

impl Item {
    pub(crate) fn parse(
        kind: Kind,
        tier: Tier,
        name: &str,
        path: Option<PathBuf>,
        text: Result<&str, String>,
    ) -> Self {
        let parsed = text.and_then(|text| split(&text.replace("\r\n", "\n").replace('\r', "\n")));
        let problem = parsed.as_ref().err().cloned();
        let (fields, body) = parsed.unwrap_or_default();
        let mut item = Self {
            kind,
            tier,
            name: name.into(),
            description: String::new(),
            path,
            problem,
            unlisted: false,
            body,
            fields,
        };
        let first_line = item.body.lines().next().filter(|_| kind == Kind::Prompt);
        let words = item.field("description").or(first_line).unwrap_or_default().split_whitespace();
        item.description =
            crate::files::text::shorten(&Vec::from_iter(words).join(" "), 1024).into();
        let own_name = item.field("name").filter(|it| {
            kind != Kind::Prompt && !it.is_empty() && !it.contains(char::is_whitespace)
        });
        item.name = own_name.unwrap_or(name).into();
        if item.description.is_empty() {
            item.problem.get_or_insert("it has no description".into());
        }
        item
    }

    pub(crate) fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str().map(str::trim)
    }

    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.fields.get(name).is_some_and(|it| it == true || it == "true")
    }

    /// A list of names, written as one or with commas.
    pub(crate) fn list(&self, name: &str) -> Option<Vec<&str>> {
        match self.fields.get(name)? {
            Value::Array(names) => Some(names.iter().filter_map(Value::as_str).collect()),
            names => Some(names.as_str()?.split(',').map(str::trim).collect()),
        }
    }

    /// The body with `$ARGUMENTS`, and `$1` to `$9`, filled in.
    pub(crate) fn filled(&self, arguments: &str) -> String {
        let mut pieces = self.body.split('$');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| {
            match (piece.strip_prefix("ARGUMENTS"), piece.bytes().next()) {
                (Some(rest), _) => text + arguments + rest,
                (_, Some(digit @ b'1'..=b'9')) => {
                    text + arguments
                        .split_whitespace()
                        .nth(usize::from(digit - b'1'))
                        .unwrap_or_default()
                        + &piece[1..]
                }
                _ => text + "$" + piece,
            }
        })
    }
}

fn split(text: &str) -> Result<(Map<String, Value>, String), String> {
    let Some(rest) = text.strip_prefix("---") else { return Ok((Map::new(), text.trim().into())) };
    let (front, body) = rest.split_once("\n---").ok_or("its front matter has no closing `---`")?;
    // Other agents accept `description: Use when: …`, which is not YAML until the value is quoted.
    let quoted = front.lines().map(|line| match line.split_once(": ") {
        Some((key @ ("description" | "argument-hint"), value))
            if !value.starts_with(['"', '\'', '|', '>']) =>
        {
            format!("{key}: {}\n", Value::from(value))
        }
        _ => format!("{line}\n"),
    });
    let read = serde_saphyr::from_str::<Option<Map<_, _>>>;
    let fields = read(front).or_else(|_| serde_saphyr::from_str(&quoted.collect::<String>()));
    let fail = |error: serde_saphyr::Error| {
        format!(
            "its front matter is not YAML: {}",
            error.to_string().lines().next().unwrap_or_default()
        )
    };
    Ok((fields.map_err(fail)?.unwrap_or_default(), body.trim().into()))
}
