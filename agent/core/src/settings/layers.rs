//! Combines the user's settings with a project's, holding back what the project is not trusted with.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::{Map, Value};

use super::{CommandMode, Settings, SettingsError, foreign};
use crate::files::text;
use crate::secrets::MASK;
use crate::{Home, library};

pub(super) type Object = Map<String, Value>;

const MAX_BYTES: u64 = 1 << 20;

/// Choices made for one process on its command line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub trust: bool,
    pub full_access: bool,
    pub commands: Option<CommandMode>,
}

pub struct Loaded {
    pub settings: Settings,
    /// The project's settings that were left out, in the words that trust is given to.
    pub untrusted: Vec<String>,
    /// Whether the project's skills, sub-agents and prompt files may be used.
    pub trusts_library: bool,
    /// The files of MCP servers and hooks that could not be used, and why.
    pub problems: Vec<String>,
}

/// Later layers win, and lists add up: the user's file, the project's file, then what the
/// user's file says about this project.
pub fn load(home: &Home, root: &Path, overrides: Overrides) -> Result<Loaded, SettingsError> {
    let mut merged = read(&home.settings())?;
    let own = match merged.remove("projects") {
        Some(Value::Object(projects)) => {
            projects.into_iter().find(|(path, _)| Path::new(path) == root).map(|it| it.1)
        }
        _ => None,
    };
    let own = own.unwrap_or_default();
    let trusted = own["trusted"].as_array().cloned().unwrap_or_default();

    let is_trusted = |claim: &str| overrides.trust || trusted.iter().any(|known| known == claim);

    let (mut untrusted, mut problems) = (Vec::new(), Vec::new());
    let named = merged.get("mcpServers").and_then(Value::as_object).into_iter().flatten();
    let mut server_files: BTreeMap<_, _> =
        named.map(|it| (it.0.clone(), home.settings())).collect();
    for (_, layer) in foreign::of_plugins(home, &mut problems) {
        leaves(layer)
            .filter(|it| it.0.1.as_ref().is_none_or(|name| !server_files.contains_key(name)))
            .for_each(|(key, value)| set(&mut merged, key, value));
    }
    let (mut layers, project_file) =
        (foreign::of_project(home, root, &mut problems), root.join(".tenon/settings.json"));
    if project_file != home.settings() {
        layers.push((project_file.clone(), read(&project_file)?));
    }
    for (file, layer) in layers {
        for (key, value) in leaves(layer) {
            if matches!(key.0.as_str(), "projects" | "trusted") {
                let cause = format!("`{}` belongs in your own settings, not a project's", key.0);
                return Err(SettingsError::new(&file, cause));
            }
            let scripts = matches!(&*key.0, "mcpServers" | "hooks")
                .then(|| foreign::scripts_in(&value, root));
            match claim(&key, &value)
                .map(|it| it + &scripts.unwrap_or_default())
                .filter(|it| !is_trusted(it))
            {
                Some(claim) => untrusted.push(claim),
                None => {
                    server_files.extend(
                        key.1
                            .clone()
                            .filter(|_| key.0 == "mcpServers")
                            .map(|it| (it, file.clone())),
                    );
                    set(&mut merged, key, value);
                }
            }
        }
    }
    let trusts_library = is_trusted(library::CLAIM);
    if let Value::Object(own) = own {
        leaves(own).for_each(|(path, value)| set(&mut merged, path, value));
    }

    let mut settings: Settings = serde_json::from_value(merged.into())
        .map_err(|error| SettingsError::new(&home.settings(), error))?;
    (settings.data, settings.server_files) = (home.data.clone(), server_files);
    settings.sandbox.enabled &= !overrides.full_access;
    settings.approvals.commands = overrides.commands.unwrap_or(settings.approvals.commands);
    Ok(Loaded { settings, untrusted, trusts_library, problems })
}

pub(super) fn source(path: &Path) -> Result<String, SettingsError> {
    match text::read_regular(path, MAX_BYTES) {
        Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(error) => Err(SettingsError::new(path, error)),
    }
}

/// What the user's own file says, with keys masked, for a settings view.
pub fn own_values(home: &Home) -> Result<Value, SettingsError> {
    fn mask(value: &mut Value, secret: bool) {
        match value {
            Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| {
                mask(value, secret || matches!(name.as_str(), "apiKey" | "headers" | "env"));
            }),
            Value::String(text) if secret => *text = MASK.into(),
            _ => {}
        }
    }
    let mut values = read(&home.settings())?.into();
    mask(&mut values, false);
    Ok(values)
}

/// Any JSON file that may have comments. One that is missing is null.
pub fn read_json(path: &Path) -> Result<Value, SettingsError> {
    jsonc_parser::parse_to_serde_value(&source(path)?, &Default::default())
        .map_err(|error| SettingsError::new(path, error))
}

fn read(path: &Path) -> Result<Object, SettingsError> {
    parse(path, &source(path)?)
}

pub(super) fn parse(path: &Path, source: &str) -> Result<Object, SettingsError> {
    let options = jsonc_parser::ParseOptions::default();
    let fail = |error| SettingsError::new(path, error);
    // Reading it as settings first gives a mistake its line and column.
    jsonc_parser::parse_to_serde_value::<Option<Settings>>(source, &options).map_err(fail)?;
    let object: Option<Object> =
        jsonc_parser::parse_to_serde_value(source, &options).map_err(fail)?;
    Ok(object.unwrap_or_default())
}

/// A top-level key, and the key inside it if it is a section. Layers replace nothing smaller, so
/// one endpoint never gets another's key.
type Key = (String, Option<String>);

fn leaves(layer: Object) -> impl Iterator<Item = (Key, Value)> {
    layer.into_iter().flat_map(|(section, value)| match value {
        Value::Object(keys) => {
            keys.into_iter().map(|(key, value)| ((section.clone(), Some(key)), value)).collect()
        }
        value => vec![((section, None), value)],
    })
}

fn set(merged: &mut Object, (section, key): Key, value: Value) {
    let mut slot = merged.entry(section).or_insert(Value::Null);
    if let Some(key) = key {
        if !slot.is_object() {
            *slot = Object::new().into();
        }
        slot = &mut slot[key];
    }
    match (slot, value) {
        (Value::Array(list), Value::Array(more)) => list.extend(more),
        (slot, value) => *slot = value,
    }
}

/// How a project's setting is shown when it needs trust. A key not listed here always does.
fn claim((section, key): &Key, value: &Value) -> Option<String> {
    let harmless = match (section.as_str(), key.as_deref()) {
        ("$schema" | "model" | "thinking", None)
        | ("typescript" | "chat" | "codemode", Some(_)) => true,
        ("approvals", Some("deny")) => true,
        ("approvals", Some("commands" | "edits")) => value == "ask",
        ("sandbox", Some("enabled")) => value == true,
        _ => false,
    };
    if harmless {
        return None;
    }
    let mut shown = value.clone();
    if let Some(key) = shown.get_mut("apiKey") {
        *key = "(hidden)".into();
    }
    let key = key.as_ref().map(|key| format!(".{}", key.escape_debug())).unwrap_or_default();
    Some(format!("{section}{key}: {shown}"))
}
