//! Media parts, and what the server fills in about their files.
//!
//! A URL is never fetched. Its import counts as failed, so the part keeps it.

use serde::{Deserialize, Serialize};
use url::Url;

use super::attachments::{Attachment, MAX_UPLOAD_BYTES, Upload};
use super::error::{Outcome, invalid};
use super::input::{check_length, check_range, is_alphanumeric_or};

const MAX_PIXELS: usize = 100_000;
const MAX_FILENAME_LENGTH: usize = 180;
const GENERIC_TYPE: &str = "application/octet-stream";
/// An even grey, which stands for every image, as no pixels are decoded here.
const GREY_BLUR_HASH: &str = "00Eyb[";

const TYPES_BY_EXTENSION: [(&str, &str); 13] = [
    ("gif", "image/gif"),
    ("heic", "image/heic"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("png", "image/png"),
    ("webp", "image/webp"),
    ("mov", "video/quicktime"),
    ("mp4", "video/mp4"),
    ("webm", "video/webm"),
    ("m4a", "audio/mp4"),
    ("mp3", "audio/mpeg"),
    ("wav", "audio/wav"),
    ("pdf", "application/pdf"),
];

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Media {
    pub(super) url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) attachment_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    media_kind: Option<MediaKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filename: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size_bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blur_hash: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum MediaKind {
    Image,
    Video,
    Audio,
    File,
}

impl MediaKind {
    /// None for a type that leaves the kind to the sender.
    fn of(content_type: &str) -> Option<Self> {
        match essence(content_type).split_once('/')?.0 {
            "image" => Some(Self::Image),
            "video" => Some(Self::Video),
            "audio" => Some(Self::Audio),
            _ => None,
        }
    }
}

impl Media {
    /// Checks each field that the sender gave.
    pub(super) fn check(&self) -> Outcome<()> {
        invalid("width and height come together")
            .unless(self.width.is_some() == self.height.is_some())?;
        for &pixels in self.width.iter().chain(&self.height) {
            check_range("width and height", pixels, 1..=MAX_PIXELS)?;
        }
        invalid("content_type must be a MIME type")
            .unless(self.content_type.as_deref().is_none_or(is_mime_type))?;
        if let Some(filename) = self.filename.as_deref().map(str::trim) {
            check_length("filename", filename, 1..=MAX_FILENAME_LENGTH)?;
            invalid("filename must have no control characters")
                .unless(!filename.contains(char::is_control))?;
        }
        if let Some(size) = self.size_bytes {
            check_range("size_bytes", size, 0..=MAX_UPLOAD_BYTES)?;
        }
        if let Some(hash) = &self.blur_hash {
            check_length("blur_hash", hash, 6..=96)?;
            invalid("blur_hash must be base83")
                .unless(is_alphanumeric_or(hash, "#$%*+,-.:;=?@[]^_{|}~"))?;
        }
        Ok(())
    }

    pub(super) fn fill_dimensions(&mut self, attachment: Option<&Attachment>) {
        if self.width.is_none()
            && let Some((width, height)) = attachment.and_then(Attachment::dimensions)
        {
            self.width = Some(width);
            self.height = Some(height);
        }
    }

    /// Settles the type, the kind, the name, the size and the placeholder.
    pub(super) fn describe(&mut self, attachment: Option<&Attachment>) -> Outcome<()> {
        if let Some(attachment) = attachment {
            self.copy_upload(&attachment.upload)?;
            if attachment.dimensions().is_some() {
                self.blur_hash.get_or_insert(GREY_BLUR_HASH.to_owned());
            }
        }
        self.filename = self.filename.as_deref().and_then(clean_filename);
        let guess = self.guess_type().unwrap_or(GENERIC_TYPE);
        let content_type = self.content_type.get_or_insert(guess.to_owned());
        invalid("media_kind contradicts content_type")
            .unless(kind_fits_type(self.media_kind, content_type))?;
        self.media_kind
            .get_or_insert(MediaKind::of(content_type).unwrap_or(MediaKind::File));
        Ok(())
    }

    fn copy_upload(&mut self, upload: &Upload) -> Outcome<()> {
        let declared = self.content_type.replace(upload.content_type.clone());
        invalid("content_type contradicts the upload")
            .unless(declared.is_none_or(|it| essence(&it) == essence(&upload.content_type)))?;
        self.filename.clone_from(&upload.filename);
        self.size_bytes = Some(upload.bytes.len());
        Ok(())
    }

    /// Goes by the URL's extension, which counts for less than a kind that the sender gave.
    fn guess_type(&self) -> Option<&'static str> {
        let url = Url::parse(self.url.as_deref()?).ok()?;
        let (_, extension) = url.path().rsplit_once('.')?;
        let (_, guess) = TYPES_BY_EXTENSION
            .into_iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(extension))?;
        kind_fits_type(self.media_kind, guess).then_some(guess)
    }
}

fn kind_fits_type(kind: Option<MediaKind>, content_type: &str) -> bool {
    match (kind, MediaKind::of(content_type)) {
        (Some(given), Some(implied)) => given == implied,
        _ => true,
    }
}

/// A type in lower case, without its parameters.
fn essence(content_type: &str) -> String {
    let name = content_type.split(';').next().unwrap_or_default();
    name.trim().to_ascii_lowercase()
}

fn is_mime_type(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && is_alphanumeric_or(name, "!#$&^_.+-")
    };
    text.split_once('/')
        .is_some_and(|(family, subtype)| is_name(family) && is_name(subtype))
}

/// An upload may have any name, so it is made to fit a part.
fn clean_filename(filename: &str) -> Option<String> {
    let printable = filename.trim().chars().filter(|c| !c.is_control());
    let name: String = printable.take(MAX_FILENAME_LENGTH).collect();
    (!name.is_empty()).then_some(name)
}
