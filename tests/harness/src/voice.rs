//! Gives a world the voice runtime to install, Whisper Tiny, and a sentence to hear.

use crate::{Value, World, json, repository, tool};

impl World {
    pub fn with_voice(self) -> Self {
        self.copy(&repository().join("target/voice/builds"), "../builds");
        self.voice_settings(json!({}));
        self.with_env(
            "TENON_VOICE_INPUT",
            repository().join("tests/speech/sentence.wav").to_str().unwrap(),
        )
    }

    pub fn voice_settings(&self, more: Value) {
        let mut voice = json!({ "enabled": true, "modelFile": tool("ggml-tiny.bin"), "runtimeFolder": self.root.join("../builds") });
        voice.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.settings(json!({ "voice": voice }));
    }
}
