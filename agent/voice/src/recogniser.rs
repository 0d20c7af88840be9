//! Turns one phrase into text with Whisper.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use whisper_rs::{FullParams, SamplingStrategy, WhisperContext, WhisperState};

use crate::Problem;
use crate::audio::RATE;

const MAX_THREADS: usize = 8;

pub struct Recogniser {
    state: WhisperState,
    language: Option<String>,
    /// What the open phrase seems to be in. Detecting costs more than transcribing.
    detected: Option<&'static str>,
    names: String,
    stopped: Arc<AtomicBool>,
}

impl Recogniser {
    pub fn load(
        model: &Path,
        language: &str,
        names: String,
        stopped: Arc<AtomicBool>,
    ) -> Result<Self, Problem> {
        whisper_rs::install_logging_hooks();
        let unusable =
            |_| ("model", format!("{} is no Whisper model in ggml's format", model.display()));
        let state = WhisperContext::new_with_params(model, Default::default())
            .map_err(unusable)?
            .create_state();
        let language = whisper_rs::get_lang_id(language).map(|_| language.into());
        Ok(Self {
            state: state.map_err(|it| ("runtime", it.to_string()))?,
            language,
            detected: None,
            names,
            stopped,
        })
    }

    /// A pass that is not final gives up when the user stops, to make way for the one that is.
    pub fn hear(&mut self, phrase: &[f32], is_final: bool) -> Result<Option<String>, Problem> {
        let seconds = phrase.len().div_ceil(RATE) as i32;
        let mut params = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        params.set_n_threads(
            std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) as i32,
        );
        params.set_language(self.language.as_deref().or(self.detected));
        params.set_initial_prompt(&self.names);
        params.set_no_timestamps(true);
        params.set_single_segment(true);
        params.set_suppress_nst(true);
        // Whisper reads 30 s at 50 positions a second, whatever it is given. Far fewer make it repeat itself.
        params.set_audio_ctx((50 * seconds + 128).clamp(640, 1500));
        params.set_max_tokens(8 + 10 * seconds);
        if !is_final {
            params.set_temperature_inc(0.0);
            let stopped = self.stopped.clone();
            // whisper-rs calls this rightly only when it is boxed already.
            let give_up: Box<dyn FnMut() -> bool> =
                Box::new(move || stopped.load(Ordering::Relaxed));
            params.set_abort_callback_safe::<_, Box<dyn FnMut() -> bool>>(give_up);
        }
        let mut samples = phrase.to_vec();
        samples.resize(samples.len().max(RATE * 11 / 10), 0.0);
        match self.state.full(params, &samples) {
            Err(_) if !is_final => return Ok(None),
            heard => heard.map_err(|error| ("runtime", error.to_string()))?,
        }
        let is_sure = !is_final && seconds > 2;
        self.detected =
            whisper_rs::get_lang_str(self.state.full_lang_id_from_state()).filter(|_| is_sure);
        let spoken = self.state.as_iter().filter(|it| it.no_speech_probability() < 0.8);
        let text = String::from_iter(spoken.filter_map(|it| it.to_str_lossy().ok()));
        Ok(Some(if text.contains(char::is_alphanumeric) {
            text.trim().into()
        } else {
            String::new()
        }))
    }
}
