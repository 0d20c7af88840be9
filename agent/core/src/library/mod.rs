//! Skills, sub-agents and prompt files, read afresh from all their tiers whenever they matter.

mod item;
pub mod plugins;
mod view;

use std::path::{Path, PathBuf};

pub use item::{Item, Kind, Tier};
pub use view::{LibraryChange, LibraryView};

use crate::Home;
use crate::files::text;

/// What a project is asked to be trusted with, if it has any of them.
pub const CLAIM: &str = "Use the project's skills, sub-agents and prompt files";
/// Within a tier, a later folder wins.
const FOLDERS: [&str; 4] = [".bricks", ".claude", ".agents", ".tenon"];
const KINDS: [(Kind, &str); 3] =
    [(Kind::Skill, "skills"), (Kind::Agent, "agents"), (Kind::Prompt, "commands")];
const MAX_BYTES: u64 = 256 << 10;

const BUNDLED: &[(Kind, &str, &str)] = &[
    (Kind::Skill, "bricks-cli", include_str!("../../../../skills/bricks-cli/SKILL.md")),
    (Kind::Skill, "bricks-ctor", include_str!("../../../../skills/bricks-ctor/SKILL.md")),
    (Kind::Skill, "make-skill", include_str!("../../../../skills/make-skill/SKILL.md")),
    (Kind::Skill, "refactor-safely", include_str!("../../../../skills/refactor-safely/SKILL.md")),
    (Kind::Skill, "review-change", include_str!("../../../../skills/review-change/SKILL.md")),
    (Kind::Agent, "explore", include_str!("agents/explore.md")),
    (Kind::Agent, "reviewer", include_str!("agents/reviewer.md")),
];

#[derive(Default)]
pub struct Library(pub Vec<Item>);

impl Library {
    pub fn load(home: &Home, root: Option<&Path>, is_trusted: bool, uses_bricks: bool) -> Self {
        let bundled = BUNDLED
            .iter()
            .map(|&(kind, name, text)| Item::parse(kind, Tier::Bundled, name, None, Ok(text)));
        let mut items: Vec<_> = bundled.collect();
        items
            .iter_mut()
            .for_each(|it| it.unlisted = !uses_bricks && it.name.starts_with("bricks-"));
        let project =
            root.into_iter().flat_map(|root| FOLDERS.map(|it| (Tier::Project, root.join(it))));
        for (tier, folder) in own_folders(home).chain(project) {
            for (kind, name, path) in files_in(&folder) {
                // A clone could link to any file of the user's.
                let is_outside = tier == Tier::Project
                    && !path
                        .canonicalize()
                        .is_ok_and(|it| root.is_some_and(|root| it.starts_with(root)));
                let content = match text::read_regular(&path, MAX_BYTES) {
                    _ if tier == Tier::Project && !is_trusted => {
                        Err("the project is not trusted with it; see /trust".into())
                    }
                    _ if is_outside => Err("it links to a file outside the project".into()),
                    bytes => {
                        bytes.map(|it| text::decode(&it).into_owned()).map_err(|it| it.to_string())
                    }
                };
                let item = Item::parse(
                    kind,
                    tier,
                    &name,
                    Some(path),
                    content.as_deref().map_err(String::clone),
                );
                items.retain(|it| {
                    item.problem.is_some() || (it.kind, &it.name) != (kind, &item.name)
                });
                items.push(item);
            }
        }
        items.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        Self(items)
    }

    pub fn usable(&self, kind: Kind) -> impl Iterator<Item = &Item> {
        self.0.iter().filter(move |it| it.kind == kind && it.problem.is_none() && !it.unlisted)
    }

    pub fn find(&self, kind: Kind, name: &str) -> Result<&Item, String> {
        let found = self.0.iter().find(|it| {
            it.kind == kind
                && it.problem.is_none()
                && it.name.eq_ignore_ascii_case(name.trim_start_matches('/'))
        });
        found.ok_or_else(|| {
            format!(
                "There is no {name}. There are: {}.",
                Vec::from_iter(self.usable(kind).map(|it| &*it.name)).join(", ")
            )
        })
    }

    /// A line for each, for the description of the tool that uses them.
    pub fn listing(&self, kind: Kind) -> String {
        let listed = self.usable(kind).filter(|it| !it.is_on("disable-model-invocation"));
        listed.map(|it| format!("\n- {}: {}", it.name, it.description)).collect()
    }
}

pub fn is_in_project(root: &Path) -> bool {
    FOLDERS.iter().any(|it| !files_in(&root.join(it)).is_empty())
}

/// The folders of the user's skills, whose files and scripts the agent must be able to read.
pub fn skill_folders(home: &Home) -> Vec<PathBuf> {
    let folders = own_folders(home)
        .map(|(tier, it)| if tier == Tier::Plugin { it } else { it.join("skills") });
    folders.filter(|it| it.is_dir()).collect()
}

fn own_folders(home: &Home) -> impl Iterator<Item = (Tier, PathBuf)> {
    let global = std::env::home_dir().into_iter().flat_map(|user| FOLDERS.map(|it| user.join(it)));
    let plugins = plugins::enabled(home).into_iter().map(|it| (Tier::Plugin, it));
    plugins.chain(global.chain([home.config.clone()]).map(|it| (Tier::Global, it)))
}

fn files_in(folder: &Path) -> Vec<(Kind, String, PathBuf)> {
    let mut found = Vec::new();
    for (kind, name) in KINDS.into_iter().filter(|it| folder.join(it.1).is_dir()) {
        let mut walk = ignore::WalkBuilder::new(folder.join(name));
        walk.standard_filters(false)
            .follow_links(true)
            .max_depth(Some(2))
            .sort_by_file_name(Ord::cmp);
        for path in walk.build().flatten().map(|it| it.into_path()) {
            let is = |part: Option<&std::ffi::OsStr>, wanted| {
                part.is_some_and(|it| it.eq_ignore_ascii_case(wanted))
            };
            let name = match kind {
                Kind::Skill => path
                    .parent()
                    .and_then(Path::file_name)
                    .filter(|_| is(path.file_name(), "skill.md")),
                _ => path
                    .file_stem()
                    .filter(|it| is(path.extension(), "md") && !is(Some(it), "readme")),
            };
            found.extend(name.map(|it| (kind, it.to_string_lossy().into(), path.clone())));
        }
    }
    found
}
