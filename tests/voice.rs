//! Voice input, with real Whisper weights and synthesized speech in place of a microphone.

use sha2::{Digest, Sha256};

use crate::harness::*;

fn change(lsp: &mut Lsp, part: &str, action: &str) -> Result<Value, Value> {
    lsp.request("tenon/voice/change", json!({ "part": part, "action": action }))
}

fn status(lsp: &mut Lsp, at: usize) -> Value {
    lsp.ask("tenon/voice", json!({}))[at]["status"].take()
}

fn heard(lsp: &mut Lsp, wanted: impl Fn(&Value) -> bool) -> Value {
    lsp.take(|it| it["method"] == "tenon/dictation" && wanted(&it["params"]))["params"].take()
}

fn ending(lsp: &mut Lsp, params: Value) -> Value {
    lsp.ask("tenon/voice/start", params);
    lsp.ask("tenon/voice/stop", json!({}));
    heard(lsp, |it| it["ended"] == true)
}

#[test]
fn speech_shows_as_it_is_spoken_and_settles_with_the_files_names_on_the_cpu_if_need_be() {
    let world = World::new(&[("money.ts", "export function formatPrice() {}")]).with_voice();
    let broken = "#!/bin/sh\nkill -ILL $$\n";
    world.write("../builds/tenon-voice-vulkan", broken);
    world.write("../builds/tenon-voice-vulkan.sha256", format!("{:x}", Sha256::digest(broken)));
    world.voice_settings(json!({ "acceleration": "vulkan", "language": "auto" }));
    let mut lsp = world.lsp();
    change(&mut lsp, "runtime", "install").unwrap();
    lsp.ask("tenon/voice/start", json!({ "path": world.root.join("money.ts") }));
    let early = heard(&mut lsp, |it| it["tentative"] != "");
    assert_has(early["notice"].as_str().unwrap(), &["Vulkan build did not start"]);
    let text =
        heard(&mut lsp, |it| it["settled"].as_str().unwrap().contains("again"))["settled"].take();
    assert_has(
        &text.as_str().unwrap().to_lowercase(),
        &["formatprice so that it takes a currency", "run the tests again"],
    );
    lsp.ask("tenon/voice/stop", json!({}));
    assert_eq!(heard(&mut lsp, |it| it["ended"] == true)["settled"], text);
}

#[test]
fn a_quiet_room_makes_no_words() {
    let world = World::new(&[]).with_voice();
    let mut wave = std::fs::read(repository().join("tests/speech/sentence.wav")).unwrap();
    let mut rng: rand::rngs::StdRng = rand::SeedableRng::seed_from_u64(1);
    for sample in wave[44..].chunks_mut(2) {
        sample.copy_from_slice(&rand::Rng::random_range(&mut rng, -900..900_i16).to_le_bytes());
    }
    world.write("hiss.wav", wave);
    let world = world.with_env("TENON_VOICE_INPUT", "hiss.wav");
    let mut lsp = world.lsp();
    change(&mut lsp, "runtime", "install").unwrap();
    lsp.ask("tenon/voice/start", json!({ "language": "en-GB" }));
    heard(&mut lsp, |_| true);
    std::thread::sleep(std::time::Duration::from_secs(4));
    lsp.ask("tenon/voice/stop", json!({}));
    assert_eq!(
        heard(&mut lsp, |_| true),
        json!({ "settled": "", "tentative": "", "notice": null, "problem": null, "ended": true })
    );
}

#[test]
fn whatever_is_missing_is_named() {
    let mut world =
        World::new(&[("../home/.asoundrc", "pcm.!default { type hw; card 30 }")]).with_voice();
    let problem =
        |lsp: &mut Lsp, remote| ending(lsp, json!({ "remote": remote }))["problem"]["kind"].take();
    let mut lsp = world.lsp();
    assert_eq!(problem(&mut lsp, false), "runtime");
    change(&mut lsp, "runtime", "install").unwrap();
    for file in [json!(null), json!(world.settings_path())] {
        world.voice_settings(json!({ "modelFile": file }));
        assert_eq!(problem(&mut lsp, false), "model");
    }
    world.voice_settings(json!({ "enabled": false }));
    assert_eq!(problem(&mut lsp, false), "off");

    world.env.clear();
    world.voice_settings(json!({}));
    let mut lsp = world.lsp();
    assert_eq!(problem(&mut lsp, false), "microphone");
    assert_eq!(problem(&mut lsp, true), "remote");
    world.write("../builds/tenon-voice-cpu.sha256", "0");
    assert_eq!(status(&mut lsp, 0), "A newer one is on offer");
    assert_has(
        &change(&mut lsp, "runtime", "update").unwrap_err().to_string(),
        &["checksum is wrong"],
    );
    assert_eq!(problem(&mut lsp, false), "microphone");
}

#[test]
fn a_model_download_resumes_and_is_verified() {
    let world = World::new(&[]);
    let hub = world.model.url();
    let world = world.with_env("HF_ENDPOINT", &hub);
    let pointer = || {
        Step::status(
            200,
            &format!("version 1\noid sha256:{:x}\nsize 10\n", Sha256::digest("0123456789")),
        )
    };
    let bodies = [(200, "01234"), (206, "wrong"), (200, "01234"), (206, "56789")];
    world
        .model
        .script(bodies.into_iter().flat_map(|(code, body)| [pointer(), Step::status(code, body)]));
    let mut lsp = world.lsp();
    for expected in ["Partly downloaded", "Not installed", "Partly downloaded", "Installed"] {
        assert_eq!(change(&mut lsp, "model", "install").is_ok(), expected == "Installed");
        assert_eq!(status(&mut lsp, 1), expected);
    }
    let resumed = world.model.request(7);
    assert_has(&resumed.path, &["resolve/main/ggml-base.bin"]);
    assert_eq!(resumed.headers["range"], "bytes=5-");
    change(&mut lsp, "model", "remove").unwrap();
    assert_eq!(status(&mut lsp, 1), "Not installed");
}
