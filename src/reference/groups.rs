//! What people do to groups, and the lifecycle events that follow.

use serde_json::{Map, Value, json};

use super::clock::WorldId;
use super::conversations::{Conversation, ConversationKind, Group, Member};
use super::error::{Outcome, conflict, forbidden, invalid, limit_exceeded, not_found};
use super::events::EventType;
use super::ids::{Actor, AgentId, ConversationId, UserId};
use super::input::{check_display_text, check_distinct, check_public_url, check_range};
use super::messages::{Content, Draft};
use super::parts::Part;
use super::state::Relay;

pub(super) const MAX_PARTICIPANTS: usize = 25;
const MAX_HISTORICAL_PARTICIPANTS: usize = 100;
const MAX_TITLE_LENGTH: usize = 100;

/// A change to a group, as its system message and its event tell it.
struct Mutation {
    name: &'static str,
    by: UserId,
    affected: Option<Actor>,
    changes: Value,
    text: String,
}

#[derive(Clone, Copy)]
enum MembershipChange {
    Added,
    Removed,
    Left,
}

pub(super) fn check_title(title: &str) -> Outcome<()> {
    check_display_text("title", title, MAX_TITLE_LENGTH)
}

impl Relay {
    pub(super) fn create_group(
        &mut self,
        world: WorldId,
        creator: UserId,
        title: &str,
        others: &[Actor],
    ) -> Outcome<ConversationId> {
        check_title(title)?;
        let everyone = [others, &[Actor::User(creator)]].concat();
        check_range(
            "the number of participants",
            everyone.len(),
            1..=MAX_PARTICIPANTS,
        )?;
        check_distinct("participants", everyone)?;
        invalid("a group needs an agent").unless(others.iter().any(|it| it.agent().is_some()))?;
        for &other in others {
            self.check_may_add(creator, other)?;
        }

        let title = title.to_owned();
        let kind = ConversationKind::Group(Group {
            title,
            avatar_url: None,
            creator,
            membership_version: 1,
        });
        let now = self.clock.now(world);
        let id = self
            .conversations
            .add(Conversation::new(world, now, kind, creator));
        for &other in others {
            self.admit(id, creator, other)?;
        }
        Ok(id)
    }

    pub(super) fn add_to_group(&mut self, by: UserId, group: &str, newcomer: Actor) -> Outcome<()> {
        let id = self.managed_group(by, group)?;
        self.check_may_add(by, newcomer)?;
        self.admit(id, by, newcomer)
    }

    /// Every way into a group ends here.
    pub(super) fn admit(&mut self, id: ConversationId, by: UserId, newcomer: Actor) -> Outcome<()> {
        let group = &mut self.conversations[id];
        conflict("already a participant").unless(!group.has(newcomer))?;
        limit_exceeded("the group is full").unless(group.members.len() < MAX_PARTICIPANTS)?;
        let is_returning = group.former_members.contains(&newcomer);
        let others_ever =
            group.members.len() + group.former_members.len() - usize::from(is_returning);
        limit_exceeded("the group has had too many participants")
            .unless(others_ever < MAX_HISTORICAL_PARTICIPANTS)?;

        group.former_members.remove(&newcomer);
        group
            .members
            .insert(newcomer, Member::joining_after(group.messages.len()));
        if let Actor::Agent(agent) = newcomer {
            self.agents[agent].conversations.insert(id);
        }
        self.announce_membership_change(id, by, newcomer, MembershipChange::Added)
    }

    pub(super) fn remove_from_group(
        &mut self,
        by: UserId,
        group: &str,
        member: Actor,
    ) -> Outcome<()> {
        let id = self.managed_group(by, group)?;
        let group = &self.conversations[id];
        not_found("not a participant").unless(group.has(member))?;
        conflict("a group keeps at least one agent")
            .unless(group.agents().any(|agent| Actor::Agent(agent) != member))?;
        self.end_membership(id, member);
        self.announce_membership_change(id, by, member, MembershipChange::Removed)
    }

    pub(super) fn leave_group(&mut self, user: UserId, group: &str) -> Outcome<()> {
        let id = self.joined_conversation(Actor::User(user), group)?;
        self.group(id)?;
        self.end_membership(id, Actor::User(user));
        self.announce_membership_change(id, user, Actor::User(user), MembershipChange::Left)
    }

    /// An `avatar_url` of `Some(None)` clears the avatar.
    pub(super) fn update_group(
        &mut self,
        by: UserId,
        group: &str,
        title: Option<&str>,
        avatar_url: Option<Option<&str>>,
    ) -> Outcome<()> {
        let id = self.managed_group(by, group)?;
        if let Some(title) = title {
            check_title(title)?;
        }
        if let Some(Some(url)) = avatar_url {
            check_public_url(url)?;
        }

        let group = self.group(id)?;
        let mut changes = Map::new();
        if let Some(new) = title
            && new != group.title
        {
            let old = std::mem::replace(&mut group.title, new.to_owned());
            changes.insert("title".into(), json!({ "old": old, "new": new }));
        }
        if let Some(new) = avatar_url
            && new != group.avatar_url.as_deref()
        {
            let old = std::mem::replace(&mut group.avatar_url, new.map(str::to_owned));
            changes.insert("avatar_url".into(), json!({ "old": old, "new": new }));
        }
        if changes.is_empty() {
            return Ok(());
        }
        let mutation = Mutation {
            name: "metadata.updated",
            by,
            affected: None,
            changes: changes.into(),
            text: format!("{} updated the group", self.users[by].name),
        };
        let agents = self.conversations[id].agents().collect();
        self.announce(id, mutation, EventType::ConversationUpdated, agents)
    }

    pub(super) fn group(&mut self, id: ConversationId) -> Outcome<&mut Group> {
        match &mut self.conversations[id].kind {
            ConversationKind::Group(group) => Ok(group),
            ConversationKind::Direct(_) => Err(invalid("the conversation is not a group")),
        }
    }

    fn managed_group(&mut self, user: UserId, group: &str) -> Outcome<ConversationId> {
        let id = self.joined_conversation(Actor::User(user), group)?;
        forbidden("only its creator changes a group").unless(self.group(id)?.creator == user)?;
        Ok(id)
    }

    fn check_may_add(&self, user: UserId, newcomer: Actor) -> Outcome<()> {
        if let Actor::Agent(agent) = newcomer {
            forbidden("install the agent before adding it to a group")
                .unless(self.installation(user, agent).is_some())?;
        }
        Ok(())
    }

    fn announce_membership_change(
        &mut self,
        id: ConversationId,
        by: UserId,
        member: Actor,
        change: MembershipChange,
    ) -> Outcome<()> {
        let (name, new, verb) = match change {
            MembershipChange::Added => ("membership.added", "active", "was added"),
            MembershipChange::Removed => ("membership.removed", "removed", "was removed"),
            MembershipChange::Left => ("membership.left", "left", "left"),
        };
        let (old, event) = match change {
            MembershipChange::Added => (None, EventType::ConversationAdded),
            MembershipChange::Removed | MembershipChange::Left => {
                (Some("active"), EventType::ConversationRemoved)
            }
        };
        let version = &mut self.group(id)?.membership_version;
        let old_version = *version;
        *version += 1;
        let changes = json!({
            "state": { "old": old, "new": new },
            "membership_version": { "old": old_version, "new": version },
        });
        let text = format!("{} {verb}", self.name_of(member));
        let mutation = Mutation {
            name,
            by,
            affected: Some(member),
            changes,
            text,
        };
        self.announce(id, mutation, event, Vec::from_iter(member.agent()))
    }

    /// Posts the system message of a change, and sends its event to these agents.
    fn announce(
        &mut self,
        id: ConversationId,
        mutation: Mutation,
        event: EventType,
        agents: Vec<AgentId>,
    ) -> Outcome<()> {
        let mut data = json!({ "actor": Actor::User(mutation.by) });
        if let Some(affected) = mutation.affected {
            data["affected_participant"] = json!(affected);
        }
        let mut record = data.clone();
        record["type"] = json!("group.mutation");
        record["mutation"] = json!(mutation.name);
        record["changes"] = mutation.changes;

        let parts = vec![
            Part::plain_text(mutation.text),
            Part::Data {
                data: record.clone(),
            },
        ];
        let message = self.append(id, None, Draft::of(Content::of(parts)));
        data["conversation_id"] = json!(id);
        data["membership_version"] = json!(self.group(id)?.membership_version);
        data["system_mutation"] = record;
        for agent in agents {
            data["message"] = self.message_view(Actor::Agent(agent), message);
            self.emit(agent, event, &data);
        }
        Ok(())
    }
}
