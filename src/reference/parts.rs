//! The five part types and their limits.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::attachments::Attachment;
use super::components::{complete_component, is_component};
use super::error::{Outcome, invalid};
use super::ids::{Actor, ConversationId};
use super::input::{check_public_url, check_range};
use super::invites::CARD_TYPE;
use super::messages::Content;
use super::state::Relay;

const MAX_PARTS: usize = 32;
const MAX_COMPONENTS: usize = 4;
const MAX_TEXT_BYTES: usize = 8192;
const MAX_DATA_BYTES: usize = 16_384;
const MAX_PIXELS: usize = 100_000;

#[derive(Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Part {
    Text {
        text: String,
    },
    LinkPreview {
        url: String,
    },
    Data {
        data: Value,
    },
    Media {
        url: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        attachment_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        width: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        height: Option<usize>,
    },
    VoiceMemo {
        url: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        attachment_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        duration_ms: Option<u64>,
    },
}

impl Part {
    pub(super) fn is_attachment(&self) -> bool {
        matches!(self, Self::Media { .. } | Self::VoiceMemo { .. })
    }

    fn is_component(&self) -> bool {
        matches!(self, Self::Data { data } if is_component(data))
    }
}

/// The first part of the most telling type speaks for the message.
pub(super) fn fallback_text(parts: &[Part]) -> &str {
    let ranked = parts.iter().filter_map(|part| match part {
        Part::Text { text } => Some((0, text.as_str())),
        Part::LinkPreview { url } => Some((1, url.as_str())),
        Part::Data { data } => Some((2, data["fallback"].as_str()?)),
        Part::VoiceMemo { .. } => Some((3, "Voice memo")),
        Part::Media { .. } => None,
    });
    ranked
        .min_by_key(|&(rank, _)| rank)
        .map_or("[attachment]", |(_, text)| text)
}

impl Relay {
    /// Checks a sender's parts, and fills in what the server derives.
    pub(super) fn accept_parts(
        &self,
        sender: Actor,
        to: ConversationId,
        mut parts: Vec<Part>,
    ) -> Outcome<Content> {
        check_range("the number of parts", parts.len(), 1..=MAX_PARTS)?;
        let components = parts.iter().filter(|part| part.is_component()).count();
        check_range("the number of components", components, 0..=MAX_COMPONENTS)?;
        invalid("components are valid only in direct conversations")
            .unless(components == 0 || !self.conversations[to].is_group())?;
        parts
            .iter_mut()
            .try_for_each(|part| self.accept_part(sender, part))?;
        Ok(Content::of(parts))
    }

    fn accept_part(&self, sender: Actor, part: &mut Part) -> Outcome<()> {
        match part {
            Part::Text { text } => check_range("the bytes of text", text.len(), 1..=MAX_TEXT_BYTES),
            Part::LinkPreview { url } => check_public_url(url),
            Part::Data { data } => {
                check_range(
                    "the bytes of data",
                    data.to_string().len(),
                    1..=MAX_DATA_BYTES,
                )?;
                invalid("only the invite endpoint commits an invite card")
                    .unless(data["type"] != CARD_TYPE && data["kind"] != CARD_TYPE)?;
                complete_component(data, |media| {
                    self.resolve_source(sender, &mut media.url, &media.attachment_id)
                        .map(drop)
                })
            }
            Part::Media {
                url,
                attachment_id,
                width,
                height,
            } => {
                invalid("width and height come together")
                    .unless(width.is_some() == height.is_some())?;
                for &pixels in width.iter().chain(&*height) {
                    check_range("width and height", pixels, 1..=MAX_PIXELS)?;
                }
                let upload = self.resolve_source(sender, url, attachment_id)?;
                if width.is_none() {
                    (*width, *height) = upload.and_then(Attachment::dimensions).unzip();
                }
                Ok(())
            }
            Part::VoiceMemo {
                url, attachment_id, ..
            } => {
                let upload = self.resolve_source(sender, url, attachment_id)?;
                invalid("a voice memo must be audio")
                    .unless(upload.is_none_or(|upload| upload.is_of_family("audio/")))
            }
        }
    }

    /// Returns the upload, if the source is one, and puts its download URL in `url`.
    fn resolve_source(
        &self,
        sender: Actor,
        url: &mut Option<String>,
        attachment_id: &Option<String>,
    ) -> Outcome<Option<&Attachment>> {
        match (&url, attachment_id) {
            (Some(url), None) => check_public_url(url).map(|()| None),
            (None, Some(id)) => {
                let upload = self.own_attachment(sender, id);
                let upload = upload.ok_or(invalid("attachment_id must name your own upload"))?;
                *url = Some(upload.url.clone());
                Ok(Some(upload))
            }
            _ => Err(invalid("give exactly one of url and attachment_id")),
        }
    }
}
