//! From the end of a spoken sentence to its final text, beside transcribing it afterwards.

use std::time::{Duration, Instant};

use tenon_harness::{Run, World, json, repository, tool};

use crate::{Args, median, milliseconds};

/// How many words must be changed, added or dropped.
fn word_errors(heard: &str, said: &str) -> usize {
    let words = |text: &str| {
        let text = text.to_lowercase().replace("formatprice", "format price");
        Vec::from_iter(
            text.split(|it: char| !it.is_alphanumeric())
                .filter(|it| !it.is_empty())
                .map(String::from),
        )
    };
    strsim::generic_levenshtein(&words(heard), &words(said))
}

pub fn time(args: &Args) {
    let (world, speech) =
        (World::new(&[]).with_voice(), repository().join("tests/speech/sentence.wav"));
    let said = std::fs::read_to_string(speech.with_extension("txt")).unwrap();
    let length = Duration::from_secs_f64(speech.metadata().unwrap().len() as f64 / 2.0 / 22_050.0);
    println!(
        "\n| After a sentence of {length:.1?} | Final text, ms | Wrong words |\n|---|--:|--:|"
    );
    let row = |name: &str, run: &mut dyn FnMut() -> (Instant, String)| {
        let runs = Vec::from_iter(
            (0..5).map(|_| run()).map(|(began, text)| (milliseconds(began.elapsed()), text)),
        );
        let errors = runs.iter().map(|it| word_errors(&it.1, &said)).max().unwrap();
        println!("| {name} | {:.0} | {errors} |", median(runs.iter().map(|it| it.0)));
    };
    let mut lsp = world.lsp();
    lsp.ask("tenon/voice/change", json!({ "part": "runtime", "action": "install" }));
    row("Tenon", &mut || {
        lsp.ask("tenon/voice/start", json!({ "language": "en" }));
        std::thread::sleep(length);
        let began = Instant::now();
        lsp.ask("tenon/voice/stop", json!({}));
        (began, lsp.take(|it| it["params"]["ended"] == true)["params"]["settled"].to_string())
    });
    if let Some(program) = &args.whisper_cli {
        let threads = std::thread::available_parallelism().unwrap().to_string();
        row("`whisper-cli`", &mut || {
            let (mut command, began) = (world.program(program), Instant::now());
            command
                .args(["-nt", "-np", "-t", &threads, "-m"])
                .arg(tool("ggml-tiny.bin"))
                .arg(&speech);
            (began, Run::from(command.output().unwrap()).exits(0).stdout)
        });
    }
}
