//! Marketplaces, and the plugins that are installed from them. Both are folders in Tenon's data.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, Home, settings};

const MANIFESTS: [&str; 2] = [".claude-plugin", ".bricks-plugin"];
/// Lies in a marketplace's copy, and says where that came from.
const ORIGIN: &str = ".tenon-origin";
/// Lies in a plugin that is switched off.
const OFF: &str = ".tenon-off";

#[derive(Serialize, TS)]
pub struct Plugin {
    pub name: String,
    pub description: String,
    /// Absent once its marketplace is removed.
    pub marketplace: Option<String>,
    pub installed: bool,
    pub enabled: bool,
    #[serde(skip)]
    source: Value,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum PluginAction {
    /// Adds a marketplace from a folder, a git address or `owner/repo` on GitHub.
    Add,
    /// Removes a marketplace.
    Forget,
    Install,
    Update,
    Enable,
    Disable,
    Remove,
}

fn folders(home: &Home, kind: &str) -> BTreeMap<String, PathBuf> {
    let entries = fs::read_dir(home.data.join(kind)).into_iter().flatten().flatten();
    entries
        .map(|it| (it.file_name().to_string_lossy().into_owned(), it.path()))
        .filter(|it| is_name(&it.0))
        .collect()
}

fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it))
}

pub fn enabled(home: &Home) -> Vec<PathBuf> {
    folders(home, "plugins").into_values().filter(|it| !it.join(OFF).exists()).collect()
}

pub fn marketplaces(home: &Home) -> Vec<String> {
    folders(home, "marketplaces").into_keys().collect()
}

/// A plugin's or a marketplace's own description of itself.
pub fn manifest(folder: &Path, name: &str) -> Result<Value, Error> {
    let path = MANIFESTS.iter().map(|it| folder.join(it).join(name)).find(|it| it.exists());
    Ok(settings::read_json(
        &path.ok_or_else(|| Error::Invalid(format!("There is no .claude-plugin/{name} there.")))?,
    )?)
}

/// Those on offer, and those that are installed.
pub fn all(home: &Home) -> Vec<Plugin> {
    let (installed, mut offers) = (folders(home, "plugins"), BTreeMap::new());
    offers.extend(installed.keys().map(|name| (name.clone(), (None, Value::Null))));
    for (marketplace, folder) in folders(home, "marketplaces") {
        let listed = manifest(&folder, "marketplace.json").unwrap_or_default();
        for entry in listed["plugins"].as_array().into_iter().flatten() {
            let name = entry["name"].as_str().filter(|it| is_name(it));
            offers
                .extend(name.map(|it| (it.to_owned(), (Some(marketplace.clone()), entry.clone()))));
        }
    }
    let plugins = offers.into_iter().map(|(name, (marketplace, entry))| Plugin {
        description: entry["description"].as_str().unwrap_or_default().into(),
        installed: installed.contains_key(&name),
        enabled: installed.get(&name).is_some_and(|it| !it.join(OFF).exists()),
        source: entry["source"].clone(),
        marketplace,
        name,
    });
    plugins.collect()
}

/// It may wait for git. A folder is given from `root`.
pub fn change(home: &Home, root: &Path, action: PluginAction, name: &str) -> Result<(), Error> {
    let found = |kind| {
        folders(home, kind)
            .remove(name)
            .ok_or_else(|| Error::Invalid(format!("{name} is not among the {kind}.")))
    };
    match action {
        PluginAction::Add if root.join(name).is_dir() => {
            add(home, &root.join(name).to_string_lossy())?
        }
        PluginAction::Add => add(home, name)?,
        PluginAction::Forget => fs::remove_dir_all(found("marketplaces")?)?,
        PluginAction::Install => install(home, name)?,
        PluginAction::Update => {
            let was_off = found("plugins")?.join(OFF).exists();
            add(home, &fs::read_to_string(offer(home, name)?.1.join(ORIGIN))?)?;
            install(home, name)?;
            if was_off {
                change(home, root, PluginAction::Disable, name)?;
            }
        }
        PluginAction::Enable => drop(fs::remove_file(found("plugins")?.join(OFF))),
        PluginAction::Disable => fs::write(found("plugins")?.join(OFF), "")?,
        PluginAction::Remove => fs::remove_dir_all(found("plugins")?)?,
    }
    Ok(())
}

fn offer(home: &Home, name: &str) -> Result<(Value, PathBuf), Error> {
    let found = all(home)
        .into_iter()
        .find(|it| it.name == name)
        .and_then(|it| Some((it.source, it.marketplace?)));
    let (source, marketplace) =
        found.ok_or_else(|| Error::Invalid(format!("No marketplace offers {name}.")))?;
    Ok((source, home.data.join("marketplaces").join(marketplace)))
}

fn add(home: &Home, origin: &str) -> Result<(), Error> {
    let fetched = tempfile::tempdir()?;
    let folder = if Path::new(origin).is_dir() {
        Path::new(origin)
    } else {
        clone(origin, None, fetched.path())?
    };
    let listed = manifest(folder, "marketplace.json")?;
    let name = listed["name"].as_str().filter(|it| is_name(it));
    let target = home
        .data
        .join("marketplaces")
        .join(name.ok_or(Error::Invalid("The marketplace has no usable name.".into()))?);
    if fs::read_to_string(target.join(ORIGIN)).is_ok_and(|known| known != origin) {
        return Err(Error::Invalid("A marketplace from another place has that name.".into()));
    }
    replace(folder, &target)?;
    Ok(fs::write(target.join(ORIGIN), origin)?)
}

fn install(home: &Home, name: &str) -> Result<(), Error> {
    let ((source, marketplace), fetched) = (offer(home, name)?, tempfile::tempdir()?);
    let (top, inside) = match (source.as_str(), source["url"].as_str().or(source["repo"].as_str()))
    {
        (Some(inside), _) => (marketplace.as_path(), inside),
        (_, Some(url)) => (
            clone(url, source["ref"].as_str(), fetched.path())?,
            source["path"].as_str().unwrap_or("."),
        ),
        _ => {
            return Err(Error::Invalid(format!(
                "The source of {name} is neither a folder nor a git address."
            )));
        }
    };
    let is_plain = Path::new(inside)
        .components()
        .all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    if !is_plain || !top.join(inside).canonicalize()?.starts_with(top.canonicalize()?) {
        return Err(Error::Invalid(format!("The source of {name} lies outside its repository.")));
    }
    replace(&top.join(inside), &home.data.join("plugins").join(name))
}

fn clone<'a>(url: &str, branch: Option<&str>, into: &'a Path) -> Result<&'a Path, Error> {
    let is_short = url.split('/').count() == 2 && url.split('/').all(is_name);
    let url = if is_short { format!("https://github.com/{url}.git") } else { url.into() };
    let mut git = Command::new("git");
    git.args(["clone", "--quiet", "--depth=1"])
        .args(branch.map(|it| format!("--branch={it}")))
        .arg("--")
        .arg(url)
        .arg(into);
    let output = git.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null()).output()?;
    let failure =
        || Error::Failed(format!("git says: {}", String::from_utf8_lossy(&output.stderr).trim()));
    output.status.success().then_some(into).ok_or_else(failure)
}

/// Copies plain files only, since a link could lead anywhere. A failure leaves `target` as it was.
fn replace(from: &Path, target: &Path) -> Result<(), Error> {
    fs::create_dir_all(target.with_file_name(""))?;
    let copy = tempfile::tempdir_in(target.with_file_name(""))?;
    let mut walk = ignore::WalkBuilder::new(from);
    for entry in
        walk.standard_filters(false).filter_entry(|it| it.file_name() != ".git").build().flatten()
    {
        let to = copy.path().join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs::create_dir_all(to)?,
            Some(kind) if kind.is_file() => drop(fs::copy(entry.path(), to)?),
            _ => {}
        }
    }
    fs::remove_dir_all(target).ok();
    Ok(fs::rename(copy.keep(), target)?)
}
