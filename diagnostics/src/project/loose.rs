//! A project for files that no configuration includes. Its own is written for the compiler alone.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Project, Source};
use crate::compiler::Compiler;
use crate::{Error, Install, Result, kind};

#[derive(PartialEq)]
pub struct Loose {
    pub dir: PathBuf,
    pub base: Option<Base>,
    pub files: BTreeSet<PathBuf>,
}

/// The project around the files, whose options and globals they most likely count on.
#[derive(PartialEq)]
pub struct Base {
    config: PathBuf,
    declarations: BTreeSet<PathBuf>,
    has_type_roots: bool,
    lists_types: bool,
}

impl Base {
    pub fn of(project: &Project) -> Option<Self> {
        let Source::Config(config) = &project.source else { return None };
        let files = project.files().iter();
        let declarations = files.filter(|it| kind::is_declaration(it) && !kind::is_library(it));
        let types = project.options["types"].as_array();
        Some(Self {
            config: config.clone(),
            declarations: declarations.cloned().collect(),
            has_type_roots: !project.options["typeRoots"].is_null(),
            lists_types: types.is_some_and(|types| !types.contains(&json!("*"))),
        })
    }
}

impl Loose {
    /// Other contents get another name, so the compiler never has to notice a change.
    pub fn write_config(&self, compiler: &Compiler) -> Result<PathBuf> {
        let contents = self.config(&compiler.install).to_string();
        let mut hasher = DefaultHasher::new();
        contents.hash(&mut hasher);
        let path = compiler.scratch.join(format!("tsconfig.{:x}.json", hasher.finish()));
        if !path.exists() {
            std::fs::write(&path, contents).map_err(|error| match compiler.is_alive() {
                true => Error::Unavailable(format!("could not write {}: {error}", path.display())),
                false => Error::Crashed,
            })?;
        }
        Ok(path)
    }

    fn config(&self, install: &Install) -> Value {
        let mut options = match &self.base {
            Some(_) => json!({
                "composite": false, "incremental": false, "emitDeclarationOnly": false,
            }),
            None => json!({
                "target": "esnext",
                "module": if install.release() < (5, 4) { "esnext" } else { "preserve" },
                "moduleResolution": if install.release() < (5, 0) { "node" } else { "bundler" },
                "moduleDetection": "force", "strict": true, "jsx": "preserve",
                "esModuleInterop": true, "resolveJsonModule": true,
                "allowImportingTsExtensions": true,
            }),
        };
        for on in ["noEmit", "allowJs", "skipLibCheck"] {
            options[on] = true.into();
        }
        options["rootDir"] = json!(self.dir.ancestors().last());
        if self.base.is_none() && install.release() >= (6, 0) {
            options["types"] = json!(["*"]);
        }
        // By default, types are looked for around the configuration, which is somewhere else.
        if self.base.as_ref().is_none_or(|base| !base.has_type_roots) {
            let modules = self.dir.ancestors().map(|dir| dir.join("node_modules"));
            let modules: Vec<_> = modules.filter(|dir| dir.is_dir()).collect();
            let mut roots: Vec<_> = modules.iter().map(|dir| dir.join("@types")).collect();
            if self.base.as_ref().is_some_and(|base| base.lists_types) {
                roots.extend(modules);
            }
            options["typeRoots"] = json!(roots);
        }
        let globals = self.base.iter().flat_map(|base| &base.declarations);
        let files: Vec<_> = globals.chain(&self.files).map(|it| it.to_string_lossy()).collect();
        let mut config = json!({ "compilerOptions": options, "files": files, "include": [] });
        if let Some(base) = &self.base {
            config["extends"] = base.config.to_string_lossy().into();
        }
        config
    }
}
