//! Text parts, with their mentions and styles.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::conversations::Conversation;
use super::error::{Outcome, invalid};
use super::ids::{AgentId, Id};
use super::input::check_range;

const MAX_TEXT_BYTES: usize = 8192;
const MAX_MENTIONS: usize = 16;
const MAX_STYLE_RANGES: usize = 200;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    pub(super) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mentions: Option<Vec<Mention>>,
    /// An empty list marks plain text, and no list marks Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    styles: Option<Vec<StyleRange>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Mention {
    start: usize,
    length: usize,
    participant_id: String,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct StyleRange {
    start: usize,
    length: usize,
    styles: BTreeSet<Style>,
}

/// In the order in which they are stored.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Style {
    Bold,
    Italic,
    Underline,
    Strikethrough,
    Monospace,
    Spoiler,
}

impl Text {
    pub(super) fn plain(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub(super) fn mentioned_agents(&self) -> impl Iterator<Item = AgentId> {
        let mentions = self.mentions.iter().flatten();
        mentions.filter_map(|mention| AgentId::parse(&mention.participant_id))
    }

    pub(super) fn check(&self, conversation: &Conversation) -> Outcome<()> {
        check_range("the bytes of text", self.text.len(), 1..=MAX_TEXT_BYTES)?;

        let mentions = self.mentions.as_deref().unwrap_or_default();
        check_range("the number of mentions", mentions.len(), 0..=MAX_MENTIONS)?;
        self.check_ranges(mentions.iter().map(|it| (it.start, it.length)))?;
        let is_member = |id: &str| conversation.members.keys().any(|member| member.id() == id);
        invalid("only a participant can be mentioned")
            .unless(mentions.iter().all(|it| is_member(&it.participant_id)))?;

        let styles = self.styles.as_deref().unwrap_or_default();
        check_range("the number of styles", styles.len(), 0..=MAX_STYLE_RANGES)?;
        self.check_ranges(styles.iter().map(|it| (it.start, it.length)))?;
        invalid("a style range needs a style").unless(styles.iter().all(|it| !it.styles.is_empty()))
    }

    /// Each range is a start and a length, in UTF-16 code units.
    fn check_ranges(&self, ranges: impl Iterator<Item = (usize, usize)>) -> Outcome<()> {
        let mut end = 0;
        for (start, length) in ranges {
            invalid("a range must not be empty").unless(length > 0)?;
            invalid("ranges must be sorted and must not overlap").unless(start >= end)?;
            end = start.saturating_add(length);
        }
        invalid("a range must lie within the text").unless(end <= self.text.encode_utf16().count())
    }
}
