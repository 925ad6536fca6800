//! The revisions of the docs that the model knows, and each way in which they differ.

use serde_json::{Value, json};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Revision {
    #[default]
    July31,
    August22,
}

impl Revision {
    /// Oldest first.
    pub const ALL: [Self; 2] = [Self::July31, Self::August22];

    pub fn date(self) -> &'static str {
        match self {
            Self::July31 => "2026-07-31",
            Self::August22 => "2026-08-22",
        }
    }

    pub fn with_date(date: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.date() == date)
    }

    /// A text may mention members, and a person's mention of an agent invokes it.
    pub(super) fn has_mentions(self) -> bool {
        self >= Self::August22
    }

    /// Each text part of a send becomes a message, and the answer lists them as `messages`.
    pub(super) fn splits_sends(self) -> bool {
        self >= Self::August22
    }

    /// An invite's reason is a message of its own, before the card.
    pub(super) fn splits_invites(self) -> bool {
        self >= Self::August22
    }

    /// An actor's second reaction to a message replaces their first.
    pub(super) fn has_reaction_slots(self) -> bool {
        self >= Self::August22
    }

    /// A reaction gets 403 from an agent that is out of the group, and 404 if the message is hidden.
    pub(super) fn tells_refused_reactions_apart(self) -> bool {
        self >= Self::August22
    }

    /// A stream that is silent for 30 s gets 408.
    pub(super) fn ends_idle_streams(self) -> bool {
        self >= Self::August22
    }

    pub(super) fn status_of_aborted_stream(self) -> Value {
        match self {
            Self::July31 => json!({ "$not": 202 }),
            Self::August22 => json!(422),
        }
    }

    /// Whether a target may leave this feature unserved.
    pub(super) fn is_optional(self, feature: &str) -> bool {
        self < Self::August22 || !["edits", "unsends", "conversation-lookup"].contains(&feature)
    }
}
