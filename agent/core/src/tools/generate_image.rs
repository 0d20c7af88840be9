//! The `generate_image` tool.

use std::path::Path;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use tenon_models::{Drawing, Model};
use tokio::sync::OnceCell;

use super::{Action, Call, Definition, Edit, Tool, ToolError};
use crate::files::Change;
use crate::settings::Settings;

#[derive(Deserialize, JsonSchema)]
struct GenerateImage {
    prompt: String,
    /// A new file; its extension is set to fit the image
    path: String,
    /// Kept, since an edit may be planned more than once.
    #[serde(skip)]
    made: OnceCell<Drawing>,
}

fn painter(settings: &Settings, model: &Model) -> Option<Model> {
    match &settings.image_model {
        Some(name) => settings.endpoints().select(Some(name)).ok(),
        None => settings.endpoints().image_models(model).into_iter().next(),
    }
}

pub fn definition(settings: &Settings, model: &Model) -> Option<Definition> {
    painter(settings, model).map(|_| {
        Definition::writing::<GenerateImage>(
            "generate_image",
            include_str!("descriptions/generate_image.md"),
        )
    })
}

#[async_trait]
impl Tool for GenerateImage {
    fn title(&self) -> String {
        format!("Generate {}", self.path)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let painter = painter(&call.settings, call.model()?)
            .ok_or("No model that makes images is set up.".to_owned())?;
        let mut path = unused(call, self.path.as_ref()).await?;
        let drawing = self
            .made
            .get_or_try_init(|| call.session.services.client.draw(&painter, &self.prompt))
            .await;
        let Drawing { bytes, extensions } = drawing.map_err(|it| it.to_string())?;
        if !extensions
            .iter()
            .any(|it| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(it)))
        {
            path = unused(call, &path.with_extension(extensions[0])).await?;
        }
        Ok(Action::Edit(Edit {
            changes: vec![Change::new(path, None, Some(bytes.clone()))],
            ..Edit::default()
        }))
    }
}

async fn unused(call: &Call<'_>, path: &Path) -> Result<std::path::PathBuf, ToolError> {
    match call.editable(path).await? {
        (path, None) => Ok(path),
        (path, Some(_)) => Err(call.cannot("write", &path, "it exists already")),
    }
}
