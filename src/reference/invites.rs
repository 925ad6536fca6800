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
use super::input::{check_distinct, check_range, check_wording, parse};
use super::messages::{Content, Draft};
use super::parts::Part;
use super::state::Relay;

pub(super) const CARD_TYPE: &str = "group_invite";
const MAX_TARGETS: usize = 24;
const MAX_REASON_LENGTH: usize = 200;
const MIN_TTL: i64 = 600;
const DEFAULT_TTL: i64 = 259_200;
const MAX_TTL: i64 = 604_800;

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
    /// Set once somebody has joined.
    live: Option<ConversationId>,
    members: Vec<(UserId, Answer)>,
    created_at: Time,
    expires_at: Time,
}

impl Invite {
    fn targets(&self) -> BTreeSet<UserId> {
        self.members.iter().map(|&(user, _)| user).collect()
    }
}

impl Proposal {
    fn check(&self) -> Outcome<()> {
        check_title(&self.title)?;
        if let Some(reason) = &self.reason {
            check_wording("reason", reason, MAX_REASON_LENGTH)?;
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
        let proposal: Proposal = parse(request)?;
        proposal.check()?;
        let (mut members, mut directs) = (Vec::new(), Vec::new());
        for id in &proposal.user_ids {
            let (user, direct) = (self.users.find(id))
                .and_then(|user| Some((user, self.installation(user, agent)?)))
                .ok_or(forbidden("every target must have this agent installed"))?;
            members.push((user, Answer::Invited));
            directs.push(direct);
        }
        let destination = proposal
            .conversation_id
            .map(|id| self.joined(Actor::Agent(agent), &id));
        let ttl = proposal
            .ttl_seconds
            .unwrap_or(DEFAULT_TTL)
            .clamp(MIN_TTL, MAX_TTL);
        let created_at = self.agent_time(agent);
        let expires_at = created_at.plus(Duration::from_secs(ttl.unsigned_abs()));
        let invite = Invite {
            agent,
            title: proposal.title,
            reason: proposal.reason,
            destination: destination.transpose()?,
            live: None,
            members,
            created_at,
            expires_at,
        };
        let destination = self.check_destination(&invite)?;
        let is_duplicate = self.agents[agent].open_invites.iter().any(|&open| {
            let open = &self.invites[open];
            open.destination == invite.destination && open.targets() == invite.targets()
        });
        conflict("an open invite has the same targets and destination").unless(!is_duplicate)?;

        let id = self.invites.add(invite);
        self.agents[agent].open_invites.insert(id);
        self.clock
            .schedule(self.agents[agent].world, expires_at, Timer::CloseInvite(id));
        for direct in directs {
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
            self.invites[id].live = Some(group);
            let data = json!({ "invite_id": id, "conversation_id": group, "user_id": user });
            self.emit(self.invites[id].agent, EventType::InviteJoined, &data);
            self.record_answer(id, user, Answer::Accepted);
        }
        let mut response = self.invite_view(id);
        response["conversation_id"] = json!(self.invites[id].live);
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
        let Invite { agent, live, .. } = self.invites[id];
        // The deadline also comes for an invite that its last answer has closed.
        if !self.agents[agent].open_invites.remove(&id) {
            return;
        }
        match live {
            Some(group) => {
                let data = json!({ "invite_id": id, "conversation_id": group });
                self.emit(agent, EventType::InviteCompleted, &data);
            }
            None => self.emit(agent, EventType::InviteExpired, &json!({ "invite_id": id })),
        }
    }

    /// Returns the destination as a card names it.
    fn check_destination(&mut self, invite: &Invite) -> Outcome<Option<Value>> {
        let Some(id) = invite.destination else {
            return Ok(None);
        };
        let named = json!({ "id": id, "title": self.group(id)?.title });
        let group = &self.conversations[id];
        invalid("a target is already in the group").unless(
            !invite
                .members
                .iter()
                .any(|&(user, _)| group.has(Actor::User(user))),
        )?;
        invalid("the group has no room for every target")
            .unless(group.members.len() + invite.members.len() <= MAX_PARTICIPANTS)?;
        Ok(Some(named))
    }

    /// Finds the invite, and tells whether the person has given this answer before.
    fn check_answer(&self, user: UserId, id: &str, answer: Answer) -> Outcome<(InviteId, bool)> {
        let found = self.invites.find(id).and_then(|id| {
            let member = self.invites[id]
                .members
                .iter()
                .find(|member| member.0 == user)?;
            Some((id, member.1))
        });
        let (id, earlier) = found.ok_or(not_found("invite not found"))?;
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
        let Some(group) = invite.live.or(invite.destination) else {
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
        for member in members.iter_mut().filter(|member| member.0 == user) {
            member.1 = answer;
        }
        if members.iter().all(|member| member.1 != Answer::Invited) {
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
        data["type"] = json!(CARD_TYPE);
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
        let (state, conversation) = match (self.is_open(id), invite.live) {
            (true, None) => ("pending", invite.destination),
            (true, live) => ("active", live),
            (false, None) => ("expired", None),
            (false, live) => ("completed", live),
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
