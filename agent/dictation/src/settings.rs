//! The `voice` section of the settings.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Dictation, on this machine.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Voice")]
pub struct Settings {
    /// Whether the editors offer voice input.
    pub enabled: bool,
    /// A code such as `en` or `ja`, or `auto` to detect it. Without one, the editor's language.
    pub language: Option<String>,
    /// A larger Whisper model is more accurate, and slower.
    pub model: Size,
    /// A Whisper model of your own in ggml's format, in place of that.
    pub model_file: Option<PathBuf>,
    /// Which build of the runtime to use. One that fails to start gives way to the CPU's.
    pub acceleration: Build,
    /// Where the runtime is installed from. Without one, the folder of `tenon`.
    pub runtime_folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Size {
    Tiny,
    #[default]
    Base,
    Small,
    Medium,
    LargeV3Turbo,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Build {
    #[default]
    Auto,
    Cpu,
    Vulkan,
    Cuda,
    Metal,
}

impl Build {
    pub fn label(self) -> &'static str {
        ["Auto", "CPU", "Vulkan", "CUDA", "Metal"][self as usize]
    }

    pub fn file(self) -> String {
        format!("tenon-voice-{}{}", self.label().to_lowercase(), std::env::consts::EXE_SUFFIX)
    }
}

impl Settings {
    pub(crate) fn model_name(&self) -> String {
        serde_json::json!(self.model).as_str().unwrap_or_default().into()
    }

    pub(crate) fn source(&self) -> PathBuf {
        let own = || std::env::current_exe().unwrap_or_default().with_file_name("");
        self.runtime_folder.clone().unwrap_or_else(own)
    }

    /// The build that is wanted, and then the CPU's. Auto takes the fastest that is on offer and
    /// has its hardware.
    pub(crate) fn builds(&self) -> Vec<Build> {
        let signs = [
            (Build::Metal, "/System/Library"),
            (Build::Cuda, "/proc/driver/nvidia"),
            (Build::Cuda, "C:/Windows/System32/nvcuda.dll"),
            (Build::Vulkan, "/dev/dri/renderD128"),
            (Build::Vulkan, "C:/Windows/System32/vulkan-1.dll"),
        ];
        let fits = |(build, sign): &(Build, &str)| {
            PathBuf::from(sign).exists() && self.source().join(build.file()).exists()
        };
        let wanted = match self.acceleration {
            Build::Auto => signs.into_iter().find(fits).map(|it| it.0),
            chosen => Some(chosen).filter(|it| *it != Build::Cpu),
        };
        wanted.into_iter().chain([Build::Cpu]).collect()
    }
}
