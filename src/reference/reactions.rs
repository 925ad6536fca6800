//! Tapbacks and emoji reactions.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::{Outcome, forbidden, invalid};
use super::events::EventType;
use super::ids::{Actor, MessageId};
use super::input::parse;
use super::parts::Part;
use super::rates::Budget;
use super::revision::Revision;
use super::state::Relay;

#[derive(Deserialize)]
struct ReactionRequest {
    operation: Operation,
    #[serde(rename = "type")]
    kind: ReactionKind,
    emoji: Option<String>,
    part_index: Option<usize>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Add,
    Remove,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum ReactionKind {
    Love,
    Like,
    Dislike,
    Laugh,
    Emphasize,
    Question,
    Emoji,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Reaction {
    part_index: Option<usize>,
    #[serde(rename = "type")]
    kind: ReactionKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    emoji: Option<String>,
    actor: Actor,
}

impl Reaction {
    /// The shape in history, which has no `type` and so shows a tapback as its glyph.
    pub(super) fn view(&self, revision: Revision) -> Value {
        let emoji = match self.kind {
            ReactionKind::Love => "❤️",
            ReactionKind::Like => "👍",
            ReactionKind::Dislike => "👎",
            ReactionKind::Laugh => "😂",
            ReactionKind::Emphasize => "‼️",
            ReactionKind::Question => "❓",
            ReactionKind::Emoji => self.emoji.as_deref().unwrap_or_default(),
        };
        let actor_kind = match self.actor {
            Actor::User(_) => "user",
            Actor::Agent(_) => revision.reacting_agent_kind(),
        };
        json!({
            "part_index": self.part_index,
            "emoji": emoji,
            "actor_kind": actor_kind,
            "actor_id": self.actor.id(),
        })
    }
}

/// Goes by Unicode blocks, so it lets some symbols through that are not emoji.
fn is_single_emoji(text: &str) -> bool {
    const JOINER: char = '\u{200D}';
    const FLAG_LETTERS: std::ops::RangeInclusive<char> = '\u{1F1E6}'..='\u{1F1FF}';
    let is_modifier =
        |c: &char| matches!(c, '\u{FE0F}' | '\u{1F3FB}'..='\u{1F3FF}' | '\u{E0020}'..='\u{E007F}');
    text.split(JOINER).all(|joined| {
        match Vec::from_iter(joined.chars().filter(|c| !is_modifier(c)))[..] {
            ['©' | '®' | '\u{203C}'..='\u{3299}' | '\u{1F000}'..='\u{1FAFF}'] => true,
            ['0'..='9' | '#' | '*', '\u{20E3}'] => true,
            [first, second] => [first, second].iter().all(|c| FLAG_LETTERS.contains(c)),
            _ => false,
        }
    })
}

impl Relay {
    pub(super) fn react(&mut self, actor: Actor, message: &str, request: &Value) -> Outcome {
        let id = self.reaction_target(actor, message)?;
        let ReactionRequest {
            operation,
            kind,
            emoji,
            part_index,
        } = parse(request)?;
        invalid("type must be emoji")
            .unless(kind == ReactionKind::Emoji || self.revision.has_tapbacks())?;
        invalid("emoji is required if and only if type is emoji")
            .unless(emoji.is_some() == (kind == ReactionKind::Emoji))?;
        invalid("emoji must be a single emoji")
            .unless(emoji.as_deref().is_none_or(is_single_emoji))?;
        self.check_reacted_part(id, part_index)?;
        self.spend(actor, &[Budget::Reactions], 1)?;

        let message = &mut self.messages[id];
        let reaction = Reaction {
            part_index,
            kind,
            emoji,
            actor,
        };
        let mut data = json!({ "reaction": reaction });
        data["reaction"]["message_id"] = json!(id);
        data["reaction"]["operation"] = json!(operation);
        let position = message.reactions.iter().position(|it| *it == reaction);
        let event = match (operation, position) {
            (Operation::Add, None) => {
                if self.revision.replaces_reactions() {
                    message
                        .reactions
                        .retain(|it| (it.actor, it.part_index) != (actor, part_index));
                }
                message.reactions.push(reaction);
                EventType::ReactionAdded
            }
            (Operation::Remove, Some(position)) => {
                message.reactions.remove(position);
                EventType::ReactionRemoved
            }
            _ => return Ok(data),
        };
        if let Some(agent) = self.author_to_notify(id)
            && Actor::Agent(agent) != actor
        {
            self.emit(agent, event, &data);
        }
        Ok(data)
    }

    fn reaction_target(&self, actor: Actor, id: &str) -> Outcome<MessageId> {
        if self.revision.forbids_outside_reactions()
            && let Some(id) = self.messages.find(id)
        {
            forbidden("the message is outside this participant's membership")
                .unless(self.is_in_membership_period(actor, id))?;
        }
        self.visible_message(actor, id)
    }

    fn check_reacted_part(&self, id: MessageId, part_index: Option<usize>) -> Outcome<()> {
        let message = &self.messages[id];
        invalid("part_index names a missing part").unless(message.has_part(part_index))?;
        let is_media = message.body.content.parts.iter().all(Part::is_media);
        invalid("part_index is for media messages")
            .unless(part_index.is_none() || is_media || self.revision.reacts_to_any_part())
    }
}
