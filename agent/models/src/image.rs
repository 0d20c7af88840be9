//! Images in a conversation, brought once into a form that every provider accepts.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Pixel, RgbImage, Rgba};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

const MAX_INPUT_BYTES: usize = 32 << 20;
const MAX_INPUT_PIXELS: u64 = 64_000_000;
/// Anthropic's limit for a request with many images, and the lowest of any provider.
const MAX_SIDE: u32 = 2000;
/// Far below the limit for one image, since every later request carries it too.
const MAX_BYTES: usize = 1 << 20;
const JPEG_QUALITY: u8 = 85;

/// A PNG or JPEG image that is within every provider's limits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// A short hash of the content, by which text can refer to the image.
    pub id: String,
    pub media_type: String,
    /// In base64.
    pub data: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    #[error("it is not a PNG, JPEG, WebP or GIF image")]
    Format,
    #[error("it is larger than 32 MiB or 64 megapixels")]
    TooLarge,
    #[error("its data is not base64")]
    Base64,
    #[error("the image is damaged ({0})")]
    Damaged(#[from] image::ImageError),
}

impl Image {
    /// Whether `bytes` start as an image in a supported format does.
    pub fn is_image(bytes: &[u8]) -> bool {
        format(bytes).is_some()
    }

    /// Checks an image file's content, and scales it down if it must. It can take a second.
    pub fn new(bytes: &[u8]) -> Result<Self, ImageError> {
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(ImageError::TooLarge);
        }
        let format = format(bytes).ok_or(ImageError::Format)?;
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > MAX_INPUT_PIXELS {
            return Err(ImageError::TooLarge);
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut pixels = DynamicImage::from_decoder(decoder)?;

        // Gemini takes no GIF, llama.cpp no WebP, and few look at a photo's orientation.
        let portable = matches!(format, ImageFormat::Png | ImageFormat::Jpeg)
            && orientation == Orientation::NoTransforms;
        if portable && width.max(height) <= MAX_SIDE && bytes.len() <= MAX_BYTES {
            return Ok(Self::encoded(bytes, format, &pixels));
        }
        if width.max(height) > MAX_SIDE {
            pixels = pixels.thumbnail(MAX_SIDE, MAX_SIDE);
        }
        pixels.apply_orientation(orientation);
        Self::compress(pixels, format != ImageFormat::Jpeg)
    }

    /// Like [`Image::new`], from base64 or a `data:` URL.
    pub fn from_base64(data: &str) -> Result<Self, ImageError> {
        Self::new(&decode(data)?)
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.data)
    }

    /// PNG keeps the text of a screenshot sharp, so it is tried first.
    fn compress(mut pixels: DynamicImage, lossless: bool) -> Result<Self, ImageError> {
        let mut bytes = Vec::new();
        if lossless {
            pixels.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?;
            if bytes.len() <= MAX_BYTES {
                return Ok(Self::encoded(&bytes, ImageFormat::Png, &pixels));
            }
        }
        pixels = on_white(pixels).into();
        loop {
            bytes.clear();
            pixels.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
            if bytes.len() <= MAX_BYTES {
                return Ok(Self::encoded(&bytes, ImageFormat::Jpeg, &pixels));
            }
            let side = pixels.width().max(pixels.height()) * 3 / 4;
            pixels = pixels.thumbnail(side, side);
        }
    }

    fn encoded(bytes: &[u8], format: ImageFormat, pixels: &DynamicImage) -> Self {
        Self {
            id: format!("{:.8x}", Sha256::digest(bytes)),
            media_type: format.to_mime_type().into(),
            data: BASE64_STANDARD.encode(bytes),
            width: pixels.width(),
            height: pixels.height(),
        }
    }
}

pub(crate) fn format(bytes: &[u8]) -> Option<ImageFormat> {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    image::guess_format(bytes).ok().filter(|it| matches!(it, Png | Jpeg | WebP | Gif))
}

pub(crate) fn decode(data: &str) -> Result<Vec<u8>, ImageError> {
    if data.len() > MAX_INPUT_BYTES * 2 {
        return Err(ImageError::TooLarge);
    }
    let data = data.split_once(";base64,").map_or(data, |it| it.1);
    let data: Vec<u8> = data.bytes().filter(|it| !it.is_ascii_whitespace()).collect();
    BASE64_STANDARD.decode(data).map_err(|_| ImageError::Base64)
}

/// JPEG has no transparency, and what lies under a transparent pixel is often black.
fn on_white(pixels: DynamicImage) -> RgbImage {
    if !pixels.has_alpha() {
        return pixels.into_rgb8();
    }
    let pixels = pixels.into_rgba8();
    RgbImage::from_fn(pixels.width(), pixels.height(), |x, y| {
        let mut pixel = Rgba([u8::MAX; 4]);
        pixel.blend(pixels.get_pixel(x, y));
        pixel.to_rgb()
    })
}
