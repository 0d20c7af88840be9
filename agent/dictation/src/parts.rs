//! The two things that must be installed: the runtime and a model.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::settings::Build;
use crate::transfer::{self, Source, recorded_hash};
use crate::{Settings, Voice};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "VoicePart")]
pub enum Part {
    Runtime,
    Model,
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PartAction {
    Install,
    Update,
    Cancel,
    Remove,
}

#[derive(Serialize, TS)]
pub struct PartView {
    pub part: Part,
    pub name: String,
    pub status: String,
    /// Present while it is being installed.
    pub percent: Option<u8>,
    pub actions: Vec<PartAction>,
}

impl Voice {
    pub fn parts(&self, settings: &Settings) -> Vec<PartView> {
        let builds = settings.builds();
        let auto = if settings.acceleration == Build::Auto { "Auto: " } else { "" };
        let is_outdated = builds.iter().any(|build| {
            let offered = recorded_hash(&settings.source().join(build.file()));
            offered.is_some() && offered != recorded_hash(&self.folder.join(build.file()))
        });
        let runtime = (
            Part::Runtime,
            format!("Runtime ({auto}{})", builds[0].label()),
            self.folder.join(builds[0].file()),
        );
        let model =
            (Part::Model, format!("Model ({})", settings.model_name()), self.model(settings));
        let views = [runtime, model].map(|(part, name, file)| {
            let percent = self.installing.lock().get(&part).map(|it| it.0);
            let (status, actions) = match part {
                Part::Model if settings.model_file.is_some() => {
                    let status = format!(
                        "{}{}",
                        file.display(),
                        if file.is_file() { "" } else { " is missing" }
                    );
                    return PartView {
                        part,
                        name: "Model (your own)".into(),
                        status,
                        percent,
                        actions: Vec::new(),
                    };
                }
                _ if percent.is_some() => ("Installing", vec![PartAction::Cancel]),
                _ if file.with_added_extension("part").exists() => {
                    ("Partly downloaded", vec![PartAction::Install, PartAction::Remove])
                }
                _ if !file.exists() => ("Not installed", vec![PartAction::Install]),
                Part::Runtime if is_outdated => {
                    ("A newer one is on offer", vec![PartAction::Update, PartAction::Remove])
                }
                Part::Runtime => ("Installed", vec![PartAction::Remove]),
                // Only the hub knows whether a model has changed.
                Part::Model => ("Installed", vec![PartAction::Update, PartAction::Remove]),
            };
            PartView { part, name, status: status.into(), percent, actions }
        });
        views.into()
    }

    /// An install returns when it has ended or been cancelled.
    pub async fn change(
        &self,
        settings: &Settings,
        part: Part,
        action: PartAction,
    ) -> Result<(), String> {
        struct Installing<'a>(&'a Voice, Part);
        impl Drop for Installing<'_> {
            fn drop(&mut self) {
                self.0.installing.lock().remove(&self.1);
            }
        }
        let running = self.installing.lock().get(&part).map(|it| it.1.clone());
        match (action, running, part) {
            (PartAction::Cancel, running, _) => running.iter().for_each(CancellationToken::cancel),
            (_, Some(_), _) => return Err("It is being installed.".into()),
            (PartAction::Remove, _, Part::Model) => {
                transfer::remove(&self.downloaded_model(settings))
            }
            (PartAction::Remove, _, Part::Runtime) => {
                let all = [Build::Cpu, Build::Vulkan, Build::Cuda, Build::Metal];
                all.iter().for_each(|it| transfer::remove(&self.folder.join(it.file())));
            }
            (PartAction::Install | PartAction::Update, ..) => {
                let cancel = CancellationToken::new();
                self.installing.lock().insert(part, (0, cancel.clone()));
                let _installing = Installing(self, part);
                let installed = cancel.run_until_cancelled(self.install(settings, part)).await;
                installed
                    .transpose()
                    .map_err(|error| format!("It could not be installed: {error}."))?;
            }
        }
        Ok(())
    }

    pub(crate) fn model(&self, settings: &Settings) -> PathBuf {
        settings.model_file.clone().unwrap_or_else(|| self.downloaded_model(settings))
    }

    fn downloaded_model(&self, settings: &Settings) -> PathBuf {
        self.folder.join(format!("ggml-{}.bin", settings.model_name()))
    }

    async fn install(&self, settings: &Settings, part: Part) -> io::Result<()> {
        let progress = |percent| {
            self.installing.lock().get_mut(&part).into_iter().for_each(|it| it.0 = percent)
        };
        if part == Part::Runtime {
            for build in settings.builds().into_iter().rev() {
                let (source, target) =
                    (settings.source().join(build.file()), self.folder.join(build.file()));
                let absent =
                    format!("there is no {}. `cargo xtask voice` builds it", source.display());
                let hash = recorded_hash(&source).ok_or(io::Error::other(absent))?;
                transfer::install(Source::File(source), &hash, 0, &target, progress).await?;
                #[cfg(unix)]
                std::fs::set_permissions(
                    target,
                    std::os::unix::fs::PermissionsExt::from_mode(0o755),
                )?;
            }
            return Ok(());
        }
        let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let url = |way| {
            format!("{hub}/ggerganov/whisper.cpp/{way}/main/ggml-{}.bin", settings.model_name())
        };
        // The repository holds a pointer to each file, with its hash and its size.
        let pointer =
            transfer::get(&url("raw"), 0).await?.text().await.map_err(io::Error::other)?;
        let field = |name| pointer.lines().find_map(|it| it.strip_prefix(name));
        let facts = field("oid sha256:").zip(field("size ").and_then(|it| it.parse().ok()));
        let ((hash, size), target) = (
            facts.ok_or(io::Error::other("the hub gave no checksum"))?,
            self.downloaded_model(settings),
        );
        if target.exists() && recorded_hash(&target).as_deref() == Some(hash) {
            return Ok(());
        }
        transfer::install(Source::Url(url("resolve")), hash, size, &target, progress).await
    }
}
