//! The MCP servers and hooks that a project or a plugin names in the files of other agents.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Settings, SettingsError, layers};
use crate::library::plugins;
use crate::{Home, files};

/// Each file that may hold something, and the section that is taken from it.
const IN_PROJECT: [(&str, &str); 3] = [
    (".mcp.json", "mcpServers"),
    (".claude/settings.json", "hooks"),
    (".claude/settings.local.json", "hooks"),
];
const IN_PLUGIN: [(&str, &str); 4] = [
    (".mcp.json", "mcpServers"),
    ("hooks/hooks.json", "hooks"),
    (".claude-plugin/plugin.json", "mcpServers"),
    (".claude-plugin/plugin.json", "hooks"),
];

pub type Layer = (PathBuf, layers::Object);

/// A file that cannot be used adds to `problems`, and costs nothing else.
pub fn of_project(home: &Home, root: &Path, problems: &mut Vec<String>) -> Vec<Layer> {
    let layers = IN_PROJECT
        .iter()
        .filter_map(|(file, section)| read(root.join(file), section, None, problems));
    let mut layers = Vec::from_iter(layers);
    if let Some(server) = crate::bricks::server(home, root)
        && !layers.iter().any(|it| json!(it.1).to_string().contains(r#""ctor","mcp""#))
    {
        let servers = ("mcpServers".into(), json!({ "bricks-ctor": server }));
        layers.insert(0, (root.join(".mcp.json"), [servers].into_iter().collect()));
    }
    layers
}

pub fn of_plugins(home: &Home, problems: &mut Vec<String>) -> Vec<Layer> {
    let plugins = plugins::enabled(home);
    let files =
        plugins.iter().flat_map(|plugin| IN_PLUGIN.map(|(file, section)| (plugin, file, section)));
    files
        .filter_map(|(plugin, file, section)| {
            read(plugin.join(file), section, Some(plugin), problems)
        })
        .collect()
}

fn read(
    path: PathBuf,
    section: &str,
    plugin: Option<&Path>,
    problems: &mut Vec<String>,
) -> Option<Layer> {
    let layer = layers::read_json(&path).and_then(|file| {
        // A plugin's `.mcp.json` may list its servers with nothing around them.
        let bare = Some(&file).filter(|_| plugin.is_some() && path.ends_with(".mcp.json"));
        let Some(found) = file.get(section).or(bare).filter(|it| it.is_object()) else {
            return Ok(None);
        };
        let folder = json!(plugin.unwrap_or(Path::new(".")).to_string_lossy()).to_string();
        let text = json!({ section: found })
            .to_string()
            .replace("${CLAUDE_PLUGIN_ROOT}", folder.trim_matches('"'));
        let checked =
            serde_json::from_str::<Settings>(&text).and_then(|_| serde_json::from_str(&text));
        checked.map_err(|error| SettingsError::new(&path, error))
    });
    Some((path, layer.map_err(|error| problems.push(error.to_string())).ok()??))
}

/// A mark of the project's files that a command names, so that trust in it ends when they change.
pub fn scripts_in(value: &Value, root: &Path) -> String {
    let text = value
        .to_string()
        .replace("\\\"", "")
        .replace("${CLAUDE_PROJECT_DIR}", ".")
        .replace("$CLAUDE_PROJECT_DIR", ".");
    let words = text
        .split(|it: char| it.is_whitespace() || "\"',;&|()[]".contains(it))
        .filter(|it| it.contains('.') && !it.starts_with('/'));
    let marks = words.filter_map(|word| {
        let content = files::text::read_regular(&root.join(word), 1 << 20).ok()?;
        Some(format!(" [{word} as of {:.12}]", files::hash(&content)))
    });
    marks.collect()
}
