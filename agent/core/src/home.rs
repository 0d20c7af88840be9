//! Where Tenon keeps its settings, sessions and caches.

use std::path::PathBuf;

use etcetera::BaseStrategy;

#[derive(Clone, Debug)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
    pub cache: PathBuf,
}

impl Home {
    /// Everything under `TENON_HOME` when that is set, and otherwise the platform's usual folders.
    pub fn locate() -> std::io::Result<Self> {
        if let Some(home) = std::env::var_os("TENON_HOME").filter(|it| !it.is_empty()) {
            let home = std::path::absolute(home)?;
            return Ok(Self { data: home.join("data"), cache: home.join("cache"), config: home });
        }
        let base = etcetera::choose_base_strategy().map_err(std::io::Error::other)?;
        Ok(Self {
            config: base.config_dir().join("tenon"),
            data: base.data_dir().join("tenon"),
            cache: base.cache_dir().join("tenon"),
        })
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        vec![self.config.clone(), self.data.clone(), self.cache.clone()]
    }

    /// Where the compilers that Tenon downloads are kept.
    pub fn compilers(&self) -> PathBuf {
        self.cache.join("compilers")
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }
}
