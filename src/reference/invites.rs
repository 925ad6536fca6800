//! Group invites: an agent proposes, and each person answers for themselves.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::clock::{Time, Timer};
use super::error::{Outcome, conflict, forbidden, invalid, not_found};
use super::events::EventType;
use super::groups::{MAX_PARTICIPANTS, check_title};
use super::ids::{Actor, AgentId, ConversationId, InviteId, UserId};
use super::input::{check_display_text, check_distinct, check_range, parse};
use super::messages::{Content, Draft};
use super::parts::{INVITE_CARD_TYPE, Part};
use super::state::Relay;

const MAX_TARGETS: usize = 24;
const MAX_REASON_LENGTH: usize = 200;
const MIN_TTL_SECONDS: i64 = 600;
const DEFAULT_TTL_SECONDS: i64 = 259_200;
const MAX_TTL_SECONDS: i64 = 604_800;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Proposal {
    title: String,
    user_ids: Vec<String>,
    reason: Option<String>,
    conversation_id: Option<String>,
    ttl_seconds: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Invited,
    Accepted,
    Declined,
}

pub(super) struct Invite {
    agent: AgentId,
    title: String,
    reason: Option<String>,
    /// The existing group that it leads to. Without one, it proposes a new group.
    destination: Option<ConversationId>,
    /// The group that its targets have joined, once one has.
    joined_group: Option<ConversationId>,
    members: Vec<(UserId, Answer)>,
    created_at: Time,
    expires_at: Time,
}

impl Invite {
    fn targets(&self) -> BTreeSet<UserId> {
        self.members.iter().map(|&(user, _)| user).collect()
    }

    fn answer_of(&self, user: UserId) -> Option<Answer> {
        let &(_, answer) = self.members.iter().find(|&&(member, _)| member == user)?;
        Some(answer)
    }
}

impl Proposal {
    fn check(&self) -> Outcome<()> {
        check_title(&self.title)?;
        if let Some(reason) = &self.reason {
            check_display_text("reason", reason, MAX_REASON_LENGTH)?;
        }
        check_range(
            "the number of user_ids",
            self.user_ids.len(),
            1..=MAX_TARGETS,
        )?;
        check_distinct("user_ids", &self.user_ids)?;
        invalid("user_ids must be user ids")
            .unless(self.user_ids.iter().all(|id| id.starts_with("usr_")))?;
        invalid("conversation_id must be a conversation id")
            .unless(self.conversation_id.iter().all(|id| id.starts_with("cnv_")))
    }
}

impl Relay {
    pub(super) fn propose_group(&mut self, agent: AgentId, key: &str, request: &Value) -> Outcome {
        if let Some(response) = self.agents[agent].proposals.replay(key, request)? {
            return Ok(response.clone());
        }
        let invite = self.draft_invite(agent, parse(request)?)?;
        let destination = self.check_destination(&invite)?;
        let is_duplicate = self.agents[agent].open_invites.iter().any(|&open| {
            let open = &self.invites[open];
            open.destination == invite.destination && open.targets() == invite.targets()
        });
        conflict("an open invite has the same targets and destination").unless(!is_duplicate)?;

        let expires_at = invite.expires_at;
        let id = self.invites.add(invite);
        self.agents[agent].open_invites.insert(id);
        self.clock
            .schedule(self.agents[agent].world, expires_at, Timer::CloseInvite(id));
        for direct in self.directs_with_targets(id) {
            for content in self.invite_messages(id, destination.as_ref()) {
                self.append(direct, Some(Actor::Agent(agent)), Draft::of(content));
            }
        }
        let response = self.invite_view(id);
        self.agents[agent]
            .proposals
            .record(key, request, response.clone());
        Ok(response)
    }

    pub(super) fn get_invite(&self, agent: AgentId, id: &str) -> Outcome {
        let id = self
            .invites
            .find(id)
            .filter(|&id| self.invites[id].agent == agent);
        Ok(self.invite_view(id.ok_or(not_found("invite not found"))?))
    }

    pub(super) fn accept_invite(&mut self, user: UserId, id: &str) -> Outcome {
        let (id, is_repeat) = self.check_answer(user, id, Answer::Accepted)?;
        if !is_repeat {
            let group = self.join_by_invite(id, user)?;
            self.invites[id].joined_group = Some(group);
            let data = json!({ "invite_id": id, "conversation_id": group, "user_id": user });
            self.emit(self.invites[id].agent, EventType::InviteJoined, &data);
            self.record_answer(id, user, Answer::Accepted);
        }
        let mut response = self.invite_view(id);
        response["conversation_id"] = json!(self.invites[id].joined_group);
        Ok(response)
    }

    pub(super) fn decline_invite(&mut self, user: UserId, id: &str) -> Outcome {
        let (id, is_repeat) = self.check_answer(user, id, Answer::Declined)?;
        if !is_repeat {
            let data = json!({ "invite_id": id, "user_id": user });
            self.emit(self.invites[id].agent, EventType::InviteDeclined, &data);
            self.record_answer(id, user, Answer::Declined);
        }
        Ok(self.invite_view(id))
    }

    pub(super) fn close_invite(&mut self, id: InviteId) {
        let Invite {
            agent,
            joined_group,
            ..
        } = self.invites[id];
        // The deadline also comes for an invite that its last answer has closed.
        if !self.agents[agent].open_invites.remove(&id) {
            return;
        }
        match joined_group {
            Some(group) => {
                let data = json!({ "invite_id": id, "conversation_id": group });
                self.emit(agent, EventType::InviteCompleted, &data);
            }
            None => self.emit(agent, EventType::InviteExpired, &json!({ "invite_id": id })),
        }
    }

    /// The invite that a proposal asks for, if the agent may make it. Nothing is stored yet.
    fn draft_invite(&self, agent: AgentId, proposal: Proposal) -> Outcome<Invite> {
        proposal.check()?;
        let mut members = Vec::new();
        for id in &proposal.user_ids {
            let user = self
                .users
                .find(id)
                .filter(|&user| self.installation(user, agent).is_some())
                .ok_or(forbidden("every target must have this agent installed"))?;
            members.push((user, Answer::Invited));
        }
        let destination = match &proposal.conversation_id {
            Some(id) => Some(self.joined_conversation(Actor::Agent(agent), id)?),
            None => None,
        };
        let ttl = proposal
            .ttl_seconds
            .unwrap_or(DEFAULT_TTL_SECONDS)
            .clamp(MIN_TTL_SECONDS, MAX_TTL_SECONDS);
        let created_at = self.agent_time(agent);
        Ok(Invite {
            agent,
            title: proposal.title,
            reason: proposal.reason,
            destination,
            joined_group: None,
            members,
            created_at,
            expires_at: created_at.plus(Duration::from_secs(ttl.unsigned_abs())),
        })
    }

    /// The direct conversations between an invite's agent and its targets.
    fn directs_with_targets(&self, id: InviteId) -> Vec<ConversationId> {
        let invite = &self.invites[id];
        invite
            .members
            .iter()
            .filter_map(|&(user, _)| self.installation(user, invite.agent))
            .collect()
    }

    /// Returns the destination as a card names it.
    fn check_destination(&mut self, invite: &Invite) -> Outcome<Option<Value>> {
        let Some(id) = invite.destination else {
            return Ok(None);
        };
        let named = json!({ "id": id, "title": self.group(id)?.title });
        let group = &self.conversations[id];
        for user in invite.targets() {
            invalid("a target is already in the group").unless(!group.has(Actor::User(user)))?;
        }
        invalid("the group has no room for every target")
            .unless(group.members.len() + invite.members.len() <= MAX_PARTICIPANTS)?;
        Ok(Some(named))
    }

    /// Finds the invite, and tells whether the person has given this answer before.
    fn check_answer(&self, user: UserId, id: &str, answer: Answer) -> Outcome<(InviteId, bool)> {
        let id = self.invites.find(id).ok_or(not_found("invite not found"))?;
        let earlier = self.invites[id]
            .answer_of(user)
            .ok_or(not_found("invite not found"))?;
        let is_repeat = earlier == answer;
        if !is_repeat {
            conflict("the invite was answered already").unless(earlier == Answer::Invited)?;
            conflict("the invite is closed").unless(self.is_open(id))?;
        }
        Ok((id, is_repeat))
    }

    fn join_by_invite(&mut self, id: InviteId, user: UserId) -> Outcome<ConversationId> {
        let invite = &self.invites[id];
        let agent = Actor::Agent(invite.agent);
        conflict("the agent is no longer installed")
            .unless(self.installation(user, invite.agent).is_some())?;
        let Some(group) = invite.joined_group.or(invite.destination) else {
            let (world, title) = (self.agents[invite.agent].world, invite.title.clone());
            return self.create_group(world, user, &title, &[agent]);
        };
        conflict("the agent is no longer in the group")
            .unless(self.conversations[group].has(agent))?;
        self.admit(group, user, Actor::User(user))?;
        Ok(group)
    }

    fn record_answer(&mut self, id: InviteId, user: UserId, answer: Answer) {
        let members = &mut self.invites[id].members;
        for (member, given) in members.iter_mut() {
            if *member == user {
                *given = answer;
            }
        }
        if members.iter().all(|&(_, given)| given != Answer::Invited) {
            self.close_invite(id);
        }
    }

    fn is_open(&self, id: InviteId) -> bool {
        self.agents[self.invites[id].agent]
            .open_invites
            .contains(&id)
    }

    /// The fields that an invite and its card have in common.
    fn invite_terms(&self, invite: &Invite, reason: Option<&str>) -> Value {
        let members = Value::from_iter(invite.members.iter().map(|&(user, state)| {
            let name = &self.users[user].name;
            json!({ "user_id": user, "display_name": name, "avatar_url": null, "state": state })
        }));
        let mut terms =
            json!({ "title": invite.title, "expires_at": invite.expires_at, "members": members });
        if let Some(reason) = reason {
            terms["reason"] = json!(reason);
        }
        terms
    }

    /// What each target gets in their direct conversation.
    fn invite_messages(&self, id: InviteId, destination: Option<&Value>) -> Vec<Content> {
        match self.invites[id].reason.as_deref() {
            Some(reason) if self.revision.sends_invite_reason_apart() => vec![
                Content::of(vec![Part::plain_text(reason.to_owned())]),
                self.card(id, None, destination),
            ],
            reason => vec![self.card(id, reason, destination)],
        }
    }

    fn card(&self, id: InviteId, reason: Option<&str>, destination: Option<&Value>) -> Content {
        let invite = &self.invites[id];
        let mut data = self.invite_terms(invite, reason);
        data["type"] = json!(INVITE_CARD_TYPE);
        data["invite_id"] = json!(id);
        if let Some(destination) = destination {
            data["conversation"] = destination.clone();
        }
        let fallback_text = format!("Group invite: {}", invite.title);
        Content {
            parts: vec![Part::Data { data }],
            fallback_text,
        }
    }

    fn invite_view(&self, id: InviteId) -> Value {
        let invite = &self.invites[id];
        let (state, conversation) = match (self.is_open(id), invite.joined_group) {
            (true, None) => ("pending", invite.destination),
            (true, Some(group)) => ("active", Some(group)),
            (false, None) => ("expired", None),
            (false, Some(group)) => ("completed", Some(group)),
        };
        let mut view = self.invite_terms(invite, invite.reason.as_deref());
        view["id"] = json!(id);
        view["state"] = json!(state);
        view["created_at"] = json!(invite.created_at);
        if let Some(conversation) = conversation {
            view["conversation_id"] = json!(conversation);
        }
        json!({ "invite": view })
    }
}
