//! Other people's programs, installed from npm when the user asks for one.

use std::path::PathBuf;
use std::process::Stdio;

use crate::{Error, Home};

#[derive(Clone, Copy)]
pub struct Package {
    pub name: &'static str,
    pub version: &'static str,
}

impl Package {
    /// Its `node_modules`, if it is installed.
    pub fn modules(self, home: &Home) -> Option<PathBuf> {
        Some(self.folder(home).join("node_modules")).filter(|it| it.join(self.name).exists())
    }

    /// It counts as installed only once it is whole.
    pub async fn install(self, home: &Home) -> Result<(), Error> {
        let (target, spec) = (self.folder(home), format!("{}@{}", self.name, self.version));
        std::fs::create_dir_all(target.with_file_name(""))?;
        let staged = tempfile::tempdir_in(target.with_file_name(""))?;
        let mut npm = tokio::process::Command::new(
            tenon_sandbox::system_program("npm").unwrap_or("npm".into()),
        );
        npm.args(["install", "--prefix=.", "--ignore-scripts", "--no-audit", "--no-fund", &spec]);
        let output =
            npm.current_dir(&staged).stdin(Stdio::null()).kill_on_drop(true).output().await;
        let failed = |why: &str| Error::Failed(format!("npm could not install {spec}: {why:.600}"));
        let output = output.map_err(|error| failed(&error.to_string()))?;
        if !output.status.success() {
            return Err(failed(String::from_utf8_lossy(&output.stderr).trim()));
        }
        std::fs::remove_dir_all(&target).ok();
        Ok(std::fs::rename(staged.keep(), target)?)
    }

    fn folder(self, home: &Home) -> PathBuf {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        home.cache.join("packages").join(format!("{name}-{}", self.version))
    }
}
