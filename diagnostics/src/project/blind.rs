//! What plain TypeScript cannot judge in a project, and the phantom errors that come of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::bounds::around;
use super::layout::config_in;
use crate::kind::Kind;
use crate::{Diagnostic, Install, text};

const MODULE_NOT_FOUND: [u32; 3] = [2307, 2792, 2882];
/// Types that a package would bring are missing: a type library, Node's names, a JSX runtime.
const TYPES_NOT_FOUND: [u32; 10] = [2503, 2580, 2582, 2591, 2593, 2688, 2867, 2868, 2875, 7026];
/// What follows when imports have no types: parameters without a context, classes without a base,
/// globals that nothing declares, and errors that were expected in vain.
const CONSEQUENCES: [u32; 12] =
    [2304, 2339, 2347, 2354, 2578, 2584, 2664, 4112, 7006, 7019, 7031, 18046];
/// An option or a value that TypeScript 7 has dropped.
const DROPPED_OPTIONS: [u32; 5] = [5023, 5090, 5102, 5108, 6046];

#[derive(Default)]
pub struct BlindSpots {
    /// Why nothing here can be checked.
    pub refusal: Option<&'static str>,
    /// A `package.json` none of whose dependencies is installed, and their names.
    missing: Option<(PathBuf, HashSet<String>)>,
    /// Some code needs one of them.
    is_missed: bool,
    /// The earlier TypeScript that the package asks for, when the pinned compiler stands in.
    wanted_version: Option<String>,
}

impl BlindSpots {
    pub fn of(dir: &Path) -> Self {
        let has = |dir: &Path, names: &[&str]| names.iter().any(|name| dir.join(name).is_file());
        let deno = around(dir).find(|dir| has(dir, &["deno.json", "deno.jsonc", "package.json"]));
        let is_node = |dir: &Path| has(dir, &["package.json"]) && config_in(dir).is_some();
        let mut spots = Self::default();
        if deno.is_some_and(|dir| has(dir, &["deno.json", "deno.jsonc"]) && !is_node(dir)) {
            spots.refusal = Some("plain TypeScript cannot judge a Deno project; use `deno check`");
        } else if around(dir).any(|dir| has(dir, &[".pnp.cjs", ".pnp.js"])) {
            spots.refusal =
                Some("plain TypeScript cannot read the packages of Yarn PnP; use `yarn tsc`");
        }

        let manifests: Vec<_> =
            around(dir).map(|dir| dir.join("package.json")).filter(|it| it.is_file()).collect();
        let (mut names, mut wanted) = (HashSet::new(), None);
        for manifest in &manifests {
            let manifest = text::read_json(manifest);
            for section in ["dependencies", "devDependencies", "peerDependencies"] {
                for (name, range) in manifest[section].as_object().into_iter().flatten() {
                    if name != "typescript" {
                        names.insert(name.clone());
                    } else if wanted.is_none() {
                        wanted = range.as_str().map(String::from);
                    }
                }
            }
        }
        let modules: Vec<_> =
            dir.ancestors().map(|dir| dir.join("node_modules")).filter(|it| it.is_dir()).collect();
        let is_installed = |name: &String| modules.iter().any(|dir| dir.join(name).exists());
        if !names.is_empty() && !names.iter().any(is_installed) {
            spots.missing = manifests.into_iter().next().map(|manifest| (manifest, names));
        }
        spots.wanted_version = wanted.filter(|range| {
            range.trim_start_matches(['^', '~', '=']).starts_with(['3', '4', '5', '6'])
                && Install::for_dir(dir).package.is_none()
        });
        spots
    }

    /// Looks at all of a project's diagnostics, and says whether other ones are hidden now.
    pub fn observe<'a>(&mut self, mut found: impl Iterator<Item = &'a Diagnostic>) -> bool {
        let is_missed = self.missing.is_some() && found.any(|it| self.is_about_missing(it));
        std::mem::replace(&mut self.is_missed, is_missed) != is_missed
    }

    pub fn hides(&self, diagnostic: &Diagnostic) -> bool {
        let is_component = |name: &str| {
            Kind::of(name.as_ref()) == Some(Kind::Component) || name.starts_with("astro:")
        };
        let code = diagnostic.code;
        missing_module(diagnostic).is_some_and(is_component)
            // A shim gives a component a default export and no other.
            || (matches!(code, 2305 | 2614) && quoted(diagnostic).is_some_and(is_component))
            || (self.is_missed && (self.is_about_missing(diagnostic) || CONSEQUENCES.contains(&code)))
            || (self.wanted_version.is_some() && DROPPED_OPTIONS.contains(&code))
    }

    /// The `package.json` whose dependencies are needed and not installed.
    pub fn uninstalled(&self) -> Option<&Path> {
        self.missing.as_ref().filter(|_| self.is_missed).map(|(manifest, _)| manifest.as_path())
    }

    pub fn version_note(&self) -> Option<String> {
        let (wanted, pinned) = (self.wanted_version.as_ref()?, Install::pinned().version);
        Some(format!(
            "TypeScript {wanted} is not installed, so {pinned} checked the code, and may judge it \
             differently."
        ))
    }

    fn is_about_missing(&self, diagnostic: &Diagnostic) -> bool {
        let Some((_, names)) = &self.missing else { return false };
        let is_declared = |specifier: &str| {
            let parts = if specifier.starts_with('@') { 2 } else { 1 };
            let package = specifier.split('/').take(parts).collect::<Vec<_>>().join("/");
            names.contains(&package)
                || names.contains(&format!("@types/{package}"))
                || (specifier.starts_with("node:") && names.contains("@types/node"))
                || (is_node_module(&package) && names.contains("@types/node"))
        };
        // 6053 is a base configuration that cannot be found.
        let base = quoted(diagnostic).filter(|_| diagnostic.code == 6053);
        TYPES_NOT_FOUND.contains(&diagnostic.code)
            || missing_module(diagnostic).or(base).is_some_and(is_declared)
    }
}

fn is_node_module(name: &str) -> bool {
    "assert buffer child_process crypto dns events fs http https module net os path process \
     readline stream timers tls url util vm worker_threads zlib"
        .split(' ')
        .any(|known| known == name)
}

fn missing_module(diagnostic: &Diagnostic) -> Option<&str> {
    quoted(diagnostic).filter(|_| MODULE_NOT_FOUND.contains(&diagnostic.code))
}

/// The first quoted name in a message.
fn quoted(diagnostic: &Diagnostic) -> Option<&str> {
    Some(diagnostic.headline().split('\'').nth(1)?.trim_matches('"'))
}
