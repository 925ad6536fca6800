//! Conversations, their members, and an agent's list of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value, json};

use super::clock::{Time, WorldId};
use super::error::{Outcome, forbidden, invalid, not_found};
use super::ids::{Actor, AgentId, ConversationId, Id, MessageId, UserId};
use super::input::check_range;
use super::rates::RateWindow;
use super::receipts::Watermarks;
use super::state::Relay;

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 100;

pub(super) enum ConversationKind {
    Direct(UserId),
    Group(Group),
}

pub(super) struct Group {
    pub(super) title: String,
    pub(super) avatar_url: Option<String>,
    pub(super) creator: UserId,
    pub(super) membership_version: u64,
}

pub(super) struct Conversation {
    pub(super) world: WorldId,
    pub(super) kind: ConversationKind,
    pub(super) members: BTreeMap<Actor, Member>,
    pub(super) former_members: BTreeSet<Actor>,
    /// In order of sequence, which starts at 1.
    pub(super) messages: Vec<MessageId>,
    created_at: Time,
}

/// One period of membership.
#[derive(Default)]
pub(super) struct Member {
    /// Messages up to this sequence are from before the period.
    pub(super) joined_after: usize,
    pub(super) watermarks: Watermarks,
    pub(super) rate: RateWindow,
}

impl Member {
    pub(super) fn joining_after(joined_after: usize) -> Self {
        Self {
            joined_after,
            ..Self::default()
        }
    }
}

impl Conversation {
    pub(super) fn new(
        world: WorldId,
        created_at: Time,
        kind: ConversationKind,
        founder: UserId,
    ) -> Self {
        Self {
            world,
            kind,
            members: BTreeMap::from([(Actor::User(founder), Member::default())]),
            former_members: BTreeSet::new(),
            messages: Vec::new(),
            created_at,
        }
    }

    pub(super) fn is_group(&self) -> bool {
        matches!(self.kind, ConversationKind::Group(_))
    }

    pub(super) fn has(&self, actor: Actor) -> bool {
        self.members.contains_key(&actor)
    }

    pub(super) fn member_mut(&mut self, actor: Actor) -> &mut Member {
        self.members
            .get_mut(&actor)
            .expect("the caller has checked membership")
    }

    pub(super) fn agents(&self) -> impl Iterator<Item = AgentId> {
        self.members.keys().filter_map(|member| member.agent())
    }
}

/// A place in the list: the latest message first, and conversations with none last.
type Position = (Reverse<Time>, ConversationId);

fn parse_cursor(cursor: &str) -> Option<Position> {
    let (nanos, id) = cursor.split_once('.')?;
    let time = Duration::from_nanos(nanos.parse().ok()?);
    Some((Reverse(Time(time)), ConversationId::parse(id)?))
}

impl Relay {
    pub(super) fn conversation_time(&self, id: ConversationId) -> Time {
        self.clock.now(self.conversations[id].world)
    }

    /// The conversation with this id, if the actor is active in it.
    pub(super) fn joined_conversation(&self, actor: Actor, id: &str) -> Outcome<ConversationId> {
        let found = self
            .conversations
            .find(id)
            .filter(|&id| self.conversations[id].has(actor));
        found.ok_or(forbidden("not an active participant in this conversation"))
    }

    pub(super) fn check_conversation_exists(&self, id: &str) -> Outcome<()> {
        not_found("conversation not found").unless(self.conversations.find(id).is_some())
    }

    pub(super) fn end_membership(&mut self, id: ConversationId, actor: Actor) {
        let conversation = &mut self.conversations[id];
        conversation.members.remove(&actor);
        conversation.former_members.insert(actor);
        if let Actor::Agent(agent) = actor {
            self.agents[agent].conversations.remove(&id);
        }
    }

    pub(super) fn get_conversation(&self, agent: AgentId, id: &str) -> Outcome {
        let id = self
            .joined_conversation(Actor::Agent(agent), id)
            .or(Err(not_found("conversation not found")))?;
        Ok(json!({ "conversation": self.conversation_view(id) }))
    }

    pub(super) fn list_conversations(
        &self,
        agent: AgentId,
        cursor: Option<&str>,
        limit: Option<usize>,
    ) -> Outcome {
        let limit = limit.unwrap_or(DEFAULT_PAGE);
        check_range("limit", limit, 1..=MAX_PAGE)?;
        let mut positions: Vec<Position> = Vec::new();
        for &id in &self.agents[agent].conversations {
            positions.push((Reverse(self.last_message_at(id).unwrap_or_default()), id));
        }
        if let Some(cursor) = cursor {
            let start = parse_cursor(cursor).ok_or(invalid("cursor is invalid"))?;
            positions.retain(|&position| position >= start);
        }
        positions.sort();
        let page = positions
            .iter()
            .take(limit)
            .map(|&(_, id)| self.conversation_view(id));
        let mut list = json!({ "conversations": Value::from_iter(page) });
        if let Some((Reverse(time), id)) = positions.get(limit) {
            list["next_cursor"] = json!(format!("{}.{id}", time.0.as_nanos()));
        }
        Ok(list)
    }

    fn last_message_at(&self, id: ConversationId) -> Option<Time> {
        self.conversations[id]
            .messages
            .last()
            .map(|&last| self.messages[last].created_at)
    }

    fn conversation_view(&self, id: ConversationId) -> Value {
        let conversation = &self.conversations[id];
        let (kind, title, counterpart) = match &conversation.kind {
            ConversationKind::Group(group) => ("group", Some(&group.title), None),
            &ConversationKind::Direct(user) => {
                let name = &self.users[user].name;
                let user = json!({ "id": user, "display_name": name, "avatar_url": null });
                ("direct", None, Some(user))
            }
        };
        json!({
            "id": id,
            "kind": kind,
            "title": title,
            "counterpart_user": counterpart,
            "participant_count": conversation.members.len(),
            "last_sequence": conversation.messages.len(),
            "last_message_at": self.last_message_at(id),
            "created_at": conversation.created_at,
        })
    }
}
