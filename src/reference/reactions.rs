//! Tapbacks and emoji reactions.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::{Outcome, invalid};
use super::events::EventType;
use super::ids::Actor;
use super::input::parse;
use super::state::Relay;

#[derive(Deserialize)]
struct ReactionRequest {
    operation: Operation,
    #[serde(rename = "type")]
    kind: Kind,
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
enum Kind {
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
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    emoji: Option<String>,
    actor: Actor,
}

impl Reaction {
    /// The shape in history, which has no `type` and so shows a tapback as its glyph.
    pub(super) fn view(&self) -> Value {
        let emoji = match self.kind {
            Kind::Love => "❤️",
            Kind::Like => "👍",
            Kind::Dislike => "👎",
            Kind::Laugh => "😂",
            Kind::Emphasize => "‼️",
            Kind::Question => "❓",
            Kind::Emoji => self.emoji.as_deref().unwrap_or_default(),
        };
        json!({
            "part_index": self.part_index,
            "emoji": emoji,
            "actor_kind": self.actor.agent().map_or("user", |_| "contact"),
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
        let id = self.standing_message(actor, message)?;
        let ReactionRequest {
            operation,
            kind,
            emoji,
            part_index,
        } = parse(request)?;
        invalid("emoji is required if and only if type is emoji")
            .unless(emoji.is_some() == (kind == Kind::Emoji))?;
        invalid("emoji must be a single emoji")
            .unless(emoji.as_deref().is_none_or(is_single_emoji))?;
        let message = &mut self.messages[id];
        invalid("part_index names a missing part").unless(message.has_part(part_index))?;

        let reaction = Reaction {
            part_index,
            kind,
            emoji,
            actor,
        };
        let mut data = json!({ "reaction": reaction });
        data["reaction"]["message_id"] = json!(id);
        data["reaction"]["operation"] = json!(operation);
        let event = match (
            operation,
            message.reactions.iter().position(|it| *it == reaction),
        ) {
            (Operation::Add, None) => {
                message.reactions.push(reaction);
                EventType::ReactionAdded
            }
            (Operation::Remove, Some(position)) => {
                message.reactions.remove(position);
                EventType::ReactionRemoved
            }
            _ => return Ok(data),
        };
        let author = message.sender.filter(|&author| author != actor);
        if let Some(agent) = author
            .filter(|&it| self.can_see(it, id))
            .and_then(Actor::agent)
        {
            self.emit(agent, event, &data);
        }
        Ok(data)
    }
}
