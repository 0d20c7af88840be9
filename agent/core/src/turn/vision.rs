//! Has another model describe the images that the conversation's model cannot see.

use tenon_models::{Image, Message, Request};

use super::{Turn, showing};
use crate::Error;
use crate::log::{Body, Note};

const INSTRUCTIONS: &str = "Describe this image for a programmer who cannot see it. Copy out all its text exactly, \
                            and say how it is laid out and what looks wrong in it.";

impl Turn {
    pub(super) async fn describe_images(&self) -> Result<(), Error> {
        let services = &self.session.services;
        if services.client.sees(self.model()?) {
            return Ok(());
        }
        for image in self.undescribed() {
            let text = match &self.settings.vision_model {
                Some(name) => {
                    let model = services.model(&self.settings, Some(name))?;
                    let mut request = Request {
                        thinking: model.light_thinking(),
                        ..Request::question(INSTRUCTIONS, "The image:")
                    };
                    request.messages.push(Message::Image(&image));
                    let reply = showing(
                        &self.session,
                        "Describing an image",
                        services.client.reply(&model, &request, &mut |_| {}),
                    )
                    .await?;
                    self.session.append(Body::Spent { usage: reply.usage })?;
                    format!("{model} describes image {} like this:\n{}", image.id, reply.text())
                }
                None => {
                    self.session.notice(format!(
                        "{} cannot see images. Set `visionModel` to have them described.",
                        self.model()?
                    ));
                    format!("Nobody is there to describe image {}.", image.id)
                }
            };
            self.session.append(Body::Note(Note { image: Some(image.id), ..Note::new(&text) }))?;
        }
        Ok(())
    }

    fn undescribed(&self) -> Vec<Image> {
        let history = self.session.history();
        let mut images = Vec::<Image>::new();
        for message in history.context().messages() {
            if let Message::Image(image) = message
                && !images.contains(image)
                && !history.context().notes().any(|it| it.image.as_ref() == Some(&image.id))
            {
                images.push(image.clone());
            }
        }
        images
    }
}
