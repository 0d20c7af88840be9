//! Images from the user, from tools and from models.

use base64::prelude::*;
use image::{ImageFormat, RgbImage};

use crate::harness::*;
use crate::providers::MODELS;

fn picture(width: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    RgbImage::new(width, 8).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn images_in(request: &Request) -> usize {
    let body = request.body.to_string();
    body.matches("image/png").count() + body.matches("image/jpeg").count()
}

#[test]
fn each_format_reaches_each_provider_and_a_huge_image_is_scaled_first() {
    let world = World::new(&[("fake.png", "text")]);
    world.write("wide.png", picture(9000, ImageFormat::Png));
    world.write("a.gif", picture(8, ImageFormat::Gif));
    world.write("b.webp", picture(8, ImageFormat::WebP));
    world.write("c.jpg", picture(8, ImageFormat::Jpeg));
    assert_has(
        &world.tenon(&["run", "--image", "fake.png", "See"]).exits(2).stderr,
        &["fake.png", "not a PNG"],
    );
    for model in MODELS {
        world.model.script([
            call("read_file", json!({ "path": "b.webp" }))
                .call("read_file", json!({ "path": "c.jpg" })),
            say("Seen."),
        ]);
        let run = world
            .tenon(&[
                "run", "--json", "--model", model, "--image", "wide.png", "--image", "a.gif", "See",
            ])
            .exits(0);
        assert!(run.entries("user")[0]["images"][0]["width"].as_u64().unwrap() <= 2000);
        assert_eq!(Vec::from_iter(world.model.take_requests().iter().map(images_in)), [2, 4]);
    }
}

#[test]
fn a_model_that_refuses_images_gets_another_models_description_once() {
    let world = World::new(&[]);
    world.write("a.png", picture(8, ImageFormat::Png));
    world.settings(json!({ "visionModel": "gemini/gemini-3" }));
    let refusal =
        Step::status(400, r#"{ "error": { "message": "image input is not supported" } }"#);
    world.model.script([
        refusal,
        say("A black square."),
        call("glob", json!({ "pattern": "*" })),
        say("Done."),
    ]);
    world.tenon(&["run", "--image", "a.png", "See"]).exits(0);
    let requests = world.model.requests();
    assert_eq!(Vec::from_iter(requests.iter().map(images_in)), [1, 1, 0, 0]);
    assert_has(requests[2].last(), &["A black square."]);
}

#[test]
fn a_generated_image_is_saved_under_its_real_extension_and_overwrites_nothing() {
    let (world, bytes) = (World::new(&[("taken.png", "mine")]), picture(8, ImageFormat::Png));
    let generate = |path| call("generate_image", json!({ "prompt": "A logo", "path": path }));
    let made = Step::status(
        200,
        &json!({ "data": [{ "b64_json": BASE64_STANDARD.encode(&bytes) }] }).to_string(),
    );
    world.settings(json!({ "imageModel": "gpt/gpt-image-2" }));
    world.model.script([generate("taken.png"), generate("logo.jpg"), made, say("Done.")]);
    world.tenon(&["run", "Draw"]).exits(0);
    assert_has(world.model.request(1).last(), &["exists already"]);
    assert_has(world.model.request(3).last(), &["logo.png"]);
    assert_eq!(std::fs::read(world.root.join("logo.png")).unwrap(), bytes);
}
