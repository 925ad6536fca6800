//! The revisions of Relay's docs that the reference can serve, and every difference between them.
//!
//! No other file compares revisions.

use std::str::FromStr;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Revision {
    #[default]
    July31,
    August22,
}

impl Revision {
    pub const ALL: [Self; 2] = [Self::July31, Self::August22];

    pub fn date(self) -> &'static str {
        match self {
            Self::July31 => "2026-07-31",
            Self::August22 => "2026-08-22",
        }
    }
}

/// Sends and their parts.
impl Revision {
    /// A send commits a batch of messages, and its answer lists them.
    pub(super) fn splits_sends(self) -> bool {
        self >= Self::August22
    }

    /// The fields of a send that mean nothing, whatever they hold.
    pub(super) fn ignored_send_fields(self) -> &'static [&'static str] {
        match self {
            Self::July31 => &["fallback_text"],
            Self::August22 => &["suggestions"],
        }
    }

    /// The fields of `Part` that are refused as unknown.
    pub(super) fn unknown_part_fields(self) -> &'static [&'static str] {
        match self {
            Self::July31 => &[
                "mentions",
                "styles",
                "title",
                "description",
                "content_type",
                "media_kind",
                "filename",
                "size_bytes",
                "blur_hash",
            ],
            Self::August22 => &[],
        }
    }

    /// The keys by which a data part would pass for an invite card.
    pub(super) fn invite_card_markers(self) -> &'static [&'static str] {
        match self {
            Self::July31 => &["type", "kind"],
            Self::August22 => &["type"],
        }
    }

    pub(super) fn has_components(self) -> bool {
        self < Self::August22
    }

    pub(super) fn has_contact_cards(self) -> bool {
        self >= Self::August22
    }

    /// Stored media has a type and a kind, and what is known of its file.
    pub(super) fn describes_media(self) -> bool {
        self >= Self::August22
    }

    pub(super) fn has_replies_to_parts(self) -> bool {
        self < Self::August22
    }

    /// A reply to what an agent wrote in an ended membership period invokes it too.
    pub(super) fn invokes_by_old_messages(self) -> bool {
        self < Self::August22
    }

    /// The control API's `message.send` takes `parts` in place of `text`.
    pub(super) fn lets_people_send_parts(self) -> bool {
        self >= Self::August22
    }

    /// An invite's reason is a message before the card, and no field of it.
    pub(super) fn sends_invite_reason_apart(self) -> bool {
        self >= Self::August22
    }

    pub(super) fn edits_one_text_part(self) -> bool {
        self >= Self::August22
    }
}

/// How messages are shown.
impl Revision {
    /// Otherwise only media and voice memos have a `part_index`.
    pub(super) fn numbers_every_part(self) -> bool {
        self < Self::August22
    }

    pub(super) fn shows_is_from_me(self) -> bool {
        self >= Self::August22
    }

    pub(super) fn shows_unsent_at(self) -> bool {
        self >= Self::August22
    }

    /// The `actor_kind` of an agent's reaction in history.
    pub(super) fn reacting_agent_kind(self) -> &'static str {
        match self {
            Self::July31 => "contact",
            Self::August22 => "agent",
        }
    }
}

/// Reactions, receipts and events.
impl Revision {
    pub(super) fn has_tapbacks(self) -> bool {
        self < Self::August22
    }

    /// An actor's reaction replaces their earlier one on the same message and part.
    pub(super) fn replaces_reactions(self) -> bool {
        self >= Self::August22
    }

    /// Otherwise only a part of a media message takes a reaction of its own.
    pub(super) fn reacts_to_any_part(self) -> bool {
        self < Self::August22
    }

    /// A reaction from outside the message's membership period gets 403, and not 404.
    pub(super) fn forbids_outside_reactions(self) -> bool {
        self >= Self::August22
    }

    /// `/delivered` and `/responding`.
    pub(super) fn has_receipt_routes(self) -> bool {
        self >= Self::August22
    }

    /// A receipt is answered with one watermark and whether it moved, and not with two sequences.
    pub(super) fn has_detailed_receipts(self) -> bool {
        self >= Self::August22
    }

    /// A receipt in an unknown conversation gets 404, and not 403.
    pub(super) fn finds_receipt_conversation_first(self) -> bool {
        self >= Self::August22
    }

    /// A polled message is delivered once a cursor acknowledges it, and not once it is handed out.
    pub(super) fn delivers_on_acknowledgement(self) -> bool {
        self >= Self::August22
    }

    /// `/v1/events/reconcile`, and the detail of a 410 that it takes.
    pub(super) fn reconciles_cursors(self) -> bool {
        self >= Self::August22
    }

    pub(super) fn has_write_budgets(self) -> bool {
        self >= Self::August22
    }
}

/// Streams.
impl Revision {
    pub(super) fn keeps_tool_calls(self) -> bool {
        self < Self::August22
    }

    /// A stream of blank text alone is refused.
    pub(super) fn requires_readable_streams(self) -> bool {
        self >= Self::August22
    }

    /// Bad framing, JSON or UTF-8 gets 400 `malformed_stream`.
    pub(super) fn has_malformed_stream_error(self) -> bool {
        self >= Self::August22
    }

    /// Ceilings on the body, a line and an event, which answer 413.
    pub(super) fn has_stream_ceilings(self) -> bool {
        self >= Self::August22
    }

    pub(super) fn has_stream_deadlines(self) -> bool {
        self >= Self::August22
    }
}

impl FromStr for Revision {
    type Err = String;

    fn from_str(date: &str) -> Result<Self, String> {
        let found = Self::ALL
            .into_iter()
            .find(|revision| revision.date() == date);
        found.ok_or_else(|| {
            format!(
                "the reference serves {}",
                Self::ALL.map(Self::date).join(" and ")
            )
        })
    }
}
