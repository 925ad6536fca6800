//! The five part types and their limits.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::attachments::Attachment;
use super::components::{complete_component, is_component};
use super::error::{Outcome, invalid};
use super::ids::{Actor, ConversationId};
use super::input::{check_length, check_public_url, check_range};
use super::media::Media;
use super::state::Relay;
use super::text::Text;

pub(super) const INVITE_CARD_TYPE: &str = "group_invite";
const MAX_PARTS: usize = 32;
const MAX_COMPONENTS: usize = 4;
const MAX_DATA_BYTES: usize = 16_384;
const MAX_LINK_TEXT_LENGTH: usize = 512;

#[derive(Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Part {
    Text(Text),
    LinkPreview {
        url: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        title: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        description: Option<String>,
    },
    Data {
        data: Value,
    },
    Media(Media),
    VoiceMemo {
        url: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        attachment_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        duration_ms: Option<u64>,
    },
}

impl Part {
    pub(super) fn plain_text(text: String) -> Self {
        Self::Text(Text::plain(text))
    }

    pub(super) fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn is_media(&self) -> bool {
        matches!(self, Self::Media(_))
    }

    pub(super) fn is_attachment(&self) -> bool {
        matches!(self, Self::Media(_) | Self::VoiceMemo { .. })
    }

    fn is_component(&self) -> bool {
        matches!(self, Self::Data { data } if is_component(data))
    }
}

/// The text of the first part of the best type: text, then a link, then data, then a voice memo.
pub(super) fn fallback_text(parts: &[Part]) -> &str {
    let ranked = parts.iter().filter_map(|part| match part {
        Part::Text(part) => Some((0, part.text.as_str())),
        Part::LinkPreview { url, .. } => Some((1, url.as_str())),
        Part::Data { data } => Some((2, data["fallback"].as_str()?)),
        Part::VoiceMemo { .. } => Some((3, "Voice memo")),
        Part::Media(_) => None,
    });
    ranked
        .min_by_key(|&(rank, _)| rank)
        .map_or("[attachment]", |(_, text)| text)
}

impl Relay {
    /// Refuses the fields that `Part` has for the sake of another revision.
    pub(super) fn check_part_fields(&self, parts: &Value) -> Outcome<()> {
        let unknown = self.revision.unknown_part_fields();
        for part in parts.as_array().into_iter().flatten() {
            if let Some(field) = unknown.iter().find(|&field| part.get(field).is_some()) {
                return Err(invalid(format!("unknown field `{field}`")));
            }
        }
        Ok(())
    }

    /// Checks a sender's parts, and fills in what the server derives.
    pub(super) fn accept_parts(
        &self,
        sender: Actor,
        to: ConversationId,
        mut parts: Vec<Part>,
    ) -> Outcome<Vec<Part>> {
        check_range("the number of parts", parts.len(), 1..=MAX_PARTS)?;
        if self.revision.has_components() {
            let components = parts.iter().filter(|part| part.is_component()).count();
            check_range("the number of components", components, 0..=MAX_COMPONENTS)?;
            invalid("components are valid only in direct conversations")
                .unless(components == 0 || !self.conversations[to].is_group())?;
        }
        for part in &mut parts {
            self.accept_part(sender, to, part)?;
        }
        Ok(parts)
    }

    fn accept_part(&self, sender: Actor, to: ConversationId, part: &mut Part) -> Outcome<()> {
        match part {
            Part::Text(text) => text.check(&self.conversations[to]),
            Part::LinkPreview {
                url,
                title,
                description,
            } => {
                for text in [title, description].into_iter().flatten() {
                    check_length("title and description", text, 0..=MAX_LINK_TEXT_LENGTH)?;
                }
                check_public_url(url)
            }
            Part::Data { data } => self.accept_data(sender, data),
            Part::Media(media) => {
                media.check()?;
                let upload = self.resolve_source(sender, &mut media.url, &media.attachment_id)?;
                media.fill_dimensions(upload);
                if self.revision.describes_media() {
                    media.describe(upload)?;
                }
                Ok(())
            }
            Part::VoiceMemo {
                url, attachment_id, ..
            } => {
                let upload = self.resolve_source(sender, url, attachment_id)?;
                invalid("a voice memo must be audio")
                    .unless(upload.is_none_or(|upload| upload.has_type_prefix("audio/")))
            }
        }
    }

    fn accept_data(&self, sender: Actor, data: &mut Value) -> Outcome<()> {
        check_range(
            "the bytes of data",
            data.to_string().len(),
            1..=MAX_DATA_BYTES,
        )?;
        let markers = self.revision.invite_card_markers();
        invalid("only the invite endpoint commits an invite card")
            .unless(markers.iter().all(|&key| data[key] != INVITE_CARD_TYPE))?;
        if self.revision.has_contact_cards() {
            self.complete_contact_card(data)?;
        }
        if self.revision.has_components() {
            complete_component(data, |media| {
                self.resolve_source(sender, &mut media.url, &media.attachment_id)?;
                Ok(())
            })?;
        }
        Ok(())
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
