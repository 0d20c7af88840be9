//! Gives a project one of the pinned TypeScript versions, or real sources.

use std::fs;
use std::path::Path;

use super::{TSCONFIG, World, tool};

/// `tsserver` in its last two generations, and the native compiler in its first two.
pub const VERSIONS: [&str; 4] = ["5", "6", "7.0", "7"];
/// One version for each engine.
pub const ENGINES: [&str; 2] = ["5", "7"];

impl World {
    /// Installs TypeScript in `folder` by a link, as pnpm does.
    pub fn install_typescript(&self, folder: &str, version: &str) {
        self.link(
            &format!("{folder}/node_modules/typescript"),
            &tool(&format!("node_modules/typescript-{version}")),
        );
    }

    pub fn with_typescript(self, version: &str) -> Self {
        self.install_typescript(".", version);
        self
    }

    pub fn link(&self, path: &str, target: &Path) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// The sources of rxjs, under `src`.
    pub fn rxjs() -> Self {
        let world = Self::new(&[(
            "tsconfig.json",
            &TSCONFIG.replace(r#"["es2022"]"#, r#"["esnext", "dom"]"#),
        )]);
        world.copy(&tool("node_modules/rxjs/src"), "src");
        world
    }

    /// Copies a folder of sources, without its tests and configuration.
    pub fn copy(&self, from: &Path, to: &str) {
        for entry in fs::read_dir(from).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            if name == "test"
                || name.starts_with("tsconfig")
                || name.contains(".test.")
                || name.ends_with(".js")
            {
                continue;
            }
            match entry.path() {
                path if path.is_dir() => self.copy(&path, &format!("{to}/{name}")),
                path => self.write(format!("{to}/{name}"), fs::read(path).unwrap()),
            }
        }
    }
}
