//! The compiler options that bear on what a file can see.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// Read from a project's effective `compilerOptions`, as the compiler reports them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// The folder of the configuration file.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    pub(crate) base_url: Option<PathBuf>,
    pub(crate) paths: BTreeMap<String, Vec<String>>,
    pub(crate) paths_base_path: Option<PathBuf>,
    pub(crate) root_dirs: Vec<PathBuf>,
    pub(crate) module_suffixes: Vec<String>,
    pub(crate) preserve_symlinks: bool,
    no_unused_locals: bool,
    no_unused_parameters: bool,
    module: Option<Module>,
    jsx_factory: Option<String>,
    jsx_fragment_factory: Option<String>,
    jsx_import_source: Option<String>,
    react_namespace: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Module {
    Kind(u32),
    Name(String),
}

impl Options {
    pub fn new(folder: &Path, compiler_options: &serde_json::Value) -> serde_json::Result<Self> {
        Ok(Self { folder: folder.to_owned(), ..Self::deserialize(compiler_options)? })
    }

    pub(crate) fn reports_unused(&self) -> bool {
        self.no_unused_locals || self.no_unused_parameters
    }

    /// Under Node's module kinds, the default import of a CommonJS file is the whole file.
    pub(crate) fn has_node_modules_interop(&self) -> bool {
        match &self.module {
            Some(Module::Kind(kind)) => (100..200).contains(kind),
            Some(Module::Name(name)) => name.to_lowercase().starts_with("node"),
            None => false,
        }
    }

    /// The names that a JSX tag uses without spelling them.
    pub(crate) fn jsx_factories(&self) -> impl Iterator<Item = &str> {
        [&self.jsx_factory, &self.jsx_fragment_factory, &self.react_namespace]
            .into_iter()
            .filter_map(|factory| factory.as_deref()?.split('.').next())
            .chain(["React", "JSX"])
    }

    pub(crate) fn jsx_import_source(&self) -> &str {
        self.jsx_import_source.as_deref().unwrap_or("react")
    }
}

/// The modules that a JSX tag imports without spelling them.
pub(crate) fn jsx_runtimes(source: &str) -> [String; 2] {
    [format!("{source}/jsx-runtime"), format!("{source}/jsx-dev-runtime")]
}
