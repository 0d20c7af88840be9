//! Writes a choice into the user's settings, keeping their comments and layout.

use std::fs::{self, File};
use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

use super::{SettingsError, layers};
use crate::Home;
use crate::files::disk::{self, Mode};
use crate::secrets::MASK;

/// A choice, with the keys that lead to its place.
pub enum Remember<'a> {
    /// `null` removes the setting.
    Set(&'a [&'a str], Value),
    Add(&'a [&'a str], &'a [String]),
}

/// With `root`, the choice is for that project alone. One that would make the file invalid is refused.
pub fn remember(
    home: &Home,
    root: Option<&Path>,
    choice: Remember<'_>,
) -> Result<(), SettingsError> {
    change_file(home, &home.settings(), root, choice)
}

/// The same in any JSON file.
pub fn change_file(
    home: &Home,
    file: &Path,
    root: Option<&Path>,
    choice: Remember<'_>,
) -> Result<(), SettingsError> {
    let path = dunce::canonicalize(file).unwrap_or_else(|_| file.into());
    let fail = |error: std::io::Error| SettingsError::new(&path, error);
    fs::create_dir_all(&home.data).map_err(fail)?;
    let lock = File::create(home.data.join("settings.lock")).map_err(fail)?;
    lock.lock().map_err(fail)?;

    let document = CstRootNode::parse(&layers::source(&path)?, &Default::default())
        .map_err(|error| SettingsError::new(&path, error))?;
    let (Remember::Set(keys, _) | Remember::Add(keys, _)) = choice;
    let Some((key, sections)) = keys.split_last() else { return Ok(()) };
    let mut object = document.object_value_or_set();
    let project = root.map(Path::to_string_lossy);
    for section in
        project.iter().flat_map(|root| ["projects", root]).chain(sections.iter().copied())
    {
        object = object.object_value_or_set(section);
    }
    match choice {
        Remember::Set(_, value) if value.to_string().contains(MASK) => {
            return Err(SettingsError::new(
                &path,
                format!("the value of `{key}` has the mark of a hidden key"),
            ));
        }
        Remember::Set(_, value) => match (object.get(key), value) {
            (property, Value::Null) => property.into_iter().for_each(|it| it.remove()),
            (Some(property), value) => property.set_value(input(value)),
            (None, value) => drop(object.append(key, input(value))),
        },
        Remember::Add(_, items) => {
            let list = object.array_value_or_set(key);
            items.iter().for_each(|item| drop(list.append(item.as_str().into())));
        }
    }
    let text = document.to_string();
    if file == home.settings() {
        layers::parse(&path, &text)?;
    }
    disk::stage(&path, text.as_bytes(), Mode::KeepOr(0o600))
        .and_then(disk::Staged::commit)
        .map_err(fail)
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => it.into(),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => it.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, it)| (key, input(it))).collect())
        }
    }
}
