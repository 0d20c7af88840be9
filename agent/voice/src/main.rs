//! Listens until its stdin closes, and prints what it has heard so far as lines of JSON.

mod audio;
mod phrases;
mod recogniser;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Parser;
use serde_json::json;

use crate::phrases::Phrases;
use crate::recogniser::Recogniser;

const TICK: Duration = Duration::from_millis(20);

#[derive(Parser)]
#[command(version)]
struct Args {
    /// A Whisper model in ggml's format
    #[arg(long)]
    model: PathBuf,
    /// A language's code. One that Whisper does not know is detected
    #[arg(long, default_value = "auto")]
    language: String,
    /// Names that the speaker is likely to use
    #[arg(long, default_value = "")]
    names: String,
    /// A WAV file to play, at its own pace, in place of the microphone
    #[arg(long, env = "TENON_VOICE_INPUT")]
    input: Option<PathBuf>,
}

/// What is at fault, and the cause in words.
type Problem = (&'static str, String);

fn main() -> ExitCode {
    listen(Args::parse()).map(|()| ExitCode::SUCCESS).unwrap_or_else(|(kind, text)| {
        println!("{}", json!({ "problem": { "kind": kind, "text": text } }));
        ExitCode::FAILURE
    })
}

fn listen(args: Args) -> Result<(), Problem> {
    let stopped = Arc::new(AtomicBool::new(false));
    let stop = stopped.clone();
    std::thread::spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        stop.store(true, Ordering::Relaxed);
    });
    // The microphone opens first, so that words are kept while the model loads.
    let mut audio = audio::open(args.input.as_deref())?;
    let mut recogniser =
        Recogniser::load(&args.model, &args.language, args.names, stopped.clone())?;
    let (mut phrases, mut told) = (Phrases::default(), None);
    loop {
        let is_last = stopped.load(Ordering::Relaxed);
        phrases.add(&audio.take()?);
        phrases.advance(is_last, |samples, is_final| recogniser.hear(samples, is_final))?;
        let now = Some(json!({ "settled": phrases.settled, "tentative": phrases.tentative }));
        if let Some(text) = now.as_ref().filter(|_| now != told) {
            println!("{text}");
        }
        if is_last {
            return Ok(());
        }
        told = now;
        std::thread::sleep(TICK);
    }
}
