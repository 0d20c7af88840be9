//! Image generation.

use serde_json::{Value, json};

use crate::client::Errand;
use crate::error::excerpt;
use crate::wire::{items, text};
use crate::{Api, Client, Error, Model, Request, Vendor, image};

const INSTRUCTIONS: &str = "Make one image, as the user describes it.";

/// An image as the provider made it, at its full size.
pub struct Drawing {
    pub bytes: Vec<u8>,
    /// The file name extensions of its format, the usual one first.
    pub extensions: &'static [&'static str],
}

impl Client {
    pub async fn draw(&self, model: &Model, prompt: &str) -> Result<Drawing, Error> {
        let (data, said) = if model.api == Api::Gemini || model.is_from(Vendor::OpenRouter) {
            let mut canvas = Canvas { api: model.api, data: String::new() };
            let request = Request::question(INSTRUCTIONS, prompt);
            let reply = self.exchange(model, &request, &mut canvas, &mut |_| {}).await?;
            (canvas.data, reply.text())
        } else {
            let mut body = json!({ "model": model.id, "prompt": prompt });
            // These models always answer in base64, and refuse to be asked to.
            if !model.id.contains("gpt-image") {
                body["response_format"] = "b64_json".into();
            }
            let url = model.url(&["images", "generations"]);
            let answer = self.call(model, |http| http.post(url).json(&body)).await?;
            (text(&answer["data"][0]["b64_json"]).to_owned(), String::new())
        };
        let bytes = image::decode(&data).unwrap_or_default();
        let no_image = || Error::fatal(format!("{model} made no image{}.", excerpt(&said)));
        let extensions = image::format(&bytes).ok_or_else(no_image)?.extensions_str();
        Ok(Drawing { bytes, extensions })
    }
}

/// Catches the last image in a reply. Earlier ones are drafts.
struct Canvas {
    api: Api,
    data: String,
}

impl Errand for Canvas {
    fn prepare(&mut self, body: &mut Value) {
        self.data.clear();
        match self.api {
            Api::Gemini => {
                body["generationConfig"]["responseModalities"] = json!(["TEXT", "IMAGE"])
            }
            _ => body["modalities"] = json!(["image", "text"]),
        }
    }

    fn watch(&mut self, event: &Value) {
        let parts = items(&event["candidates"][0]["content"]["parts"]).iter();
        let images = items(&event["choices"][0]["delta"]["images"]).iter();
        let all = parts
            .map(|it| &it["inlineData"]["data"])
            .chain(images.map(|it| &it["image_url"]["url"]));
        if let Some(data) = all.filter_map(Value::as_str).next_back() {
            data.clone_into(&mut self.data);
        }
    }
}
