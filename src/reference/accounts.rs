//! People, agents, their tokens, and who has installed whom.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::clock::{Time, WorldId};
use super::conversations::{Conversation, ConversationKind, Member};
use super::error::{Outcome, forbidden, not_found, unauthorized};
use super::events::EventLog;
use super::idempotency::Ledger;
use super::ids::{Actor, AgentId, ConversationId, InviteId, MessageId, UserId, new_token};
use super::input::check_display_text;
use super::state::Relay;
use super::webhooks::Webhook;

const MAX_NAME_LENGTH: usize = 200;

pub(super) struct User {
    world: WorldId,
    pub(super) name: String,
    phone_number: String,
    created_at: Time,
    directs: BTreeMap<AgentId, ConversationId>,
    blocked: BTreeSet<AgentId>,
}

pub(super) struct Agent {
    pub(super) world: WorldId,
    name: String,
    handle: String,
    token: String,
    created_at: Time,
    /// The conversations in which it is active.
    pub(super) conversations: BTreeSet<ConversationId>,
    pub(super) open_invites: BTreeSet<InviteId>,
    pub(super) log: EventLog,
    pub(super) webhooks: Vec<Webhook>,
    pub(super) sends: Ledger<Vec<MessageId>>,
    pub(super) proposals: Ledger<Value>,
    pub(super) reconciliations: Ledger<Value>,
}

impl Relay {
    pub(super) fn create_user(&mut self, world: WorldId, name: &str) -> Outcome {
        check_display_text("name", name, MAX_NAME_LENGTH)?;
        let user = self.users.add(User {
            world,
            name: name.to_owned(),
            phone_number: format!("+1555{:07}", self.tokens.len()),
            created_at: self.clock.now(world),
            directs: BTreeMap::new(),
            blocked: BTreeSet::new(),
        });
        let token = new_token("rly_session_");
        self.tokens.insert(token.clone(), Actor::User(user));
        Ok(json!({ "user_id": user, "token": token }))
    }

    pub(super) fn create_agent(&mut self, world: WorldId, name: &str) -> Outcome {
        check_display_text("name", name, MAX_NAME_LENGTH)?;
        let handle = format!("agent_{}", self.tokens.len());
        let agent = self.agents.add(Agent {
            world,
            name: name.to_owned(),
            handle: handle.clone(),
            token: String::new(),
            created_at: self.clock.now(world),
            conversations: BTreeSet::new(),
            open_invites: BTreeSet::new(),
            log: EventLog::default(),
            webhooks: Vec::new(),
            sends: Ledger::new(),
            proposals: Ledger::new(),
            reconciliations: Ledger::new(),
        });
        self.handles.insert(handle, agent);
        Ok(json!({ "agent_id": agent, "token": self.rotate_token(agent) }))
    }

    pub(super) fn rotate_token(&mut self, agent: AgentId) -> String {
        let token = new_token("rly_live_");
        let old = std::mem::replace(&mut self.agents[agent].token, token.clone());
        self.tokens.remove(&old);
        self.tokens.insert(token.clone(), Actor::Agent(agent));
        token
    }

    pub(super) fn authenticate(&self, token: &str) -> Outcome<Actor> {
        self.tokens.get(token).copied().ok_or_else(unauthorized)
    }

    pub(super) fn authenticate_agent(&self, token: &str) -> Outcome<AgentId> {
        self.authenticate(token)?.agent().ok_or_else(unauthorized)
    }

    pub(super) fn authenticate_user(&self, token: &str) -> Outcome<UserId> {
        match self.authenticate(token)? {
            Actor::User(user) => Ok(user),
            Actor::Agent(_) => Err(unauthorized()),
        }
    }

    pub(super) fn name_of(&self, actor: Actor) -> &str {
        match actor {
            Actor::User(user) => &self.users[user].name,
            Actor::Agent(agent) => &self.agents[agent].name,
        }
    }

    pub(super) fn world_of(&self, actor: Actor) -> WorldId {
        match actor {
            Actor::User(user) => self.users[user].world,
            Actor::Agent(agent) => self.agents[agent].world,
        }
    }

    pub(super) fn agent_time(&self, agent: AgentId) -> Time {
        self.clock.now(self.agents[agent].world)
    }

    pub(super) fn install(&mut self, world: WorldId, user: UserId, agent: AgentId) -> Outcome {
        let person = &mut self.users[user];
        forbidden("the agent is blocked").unless(!person.blocked.contains(&agent))?;
        let direct = *person.directs.entry(agent).or_insert_with(|| {
            let now = self.clock.now(world);
            self.conversations.add(Conversation::new(
                world,
                now,
                ConversationKind::Direct(user),
                user,
            ))
        });
        let members = &mut self.conversations[direct].members;
        members
            .entry(Actor::Agent(agent))
            .or_insert(Member::joining_after(0));
        self.agents[agent].conversations.insert(direct);
        Ok(json!({ "conversation_id": direct }))
    }

    /// An agent is installed for as long as it is active in the direct conversation.
    pub(super) fn installation(&self, user: UserId, agent: AgentId) -> Option<ConversationId> {
        let direct = self.users[user].directs.get(&agent).copied();
        direct.filter(|direct| self.agents[agent].conversations.contains(direct))
    }

    pub(super) fn uninstall(&mut self, user: UserId, agent: AgentId) {
        if let Some(direct) = self.installation(user, agent) {
            self.end_membership(direct, Actor::Agent(agent));
        }
    }

    pub(super) fn block(&mut self, user: UserId, agent: AgentId) {
        self.uninstall(user, agent);
        self.users[user].blocked.insert(agent);
    }

    pub(super) fn agent_profile(&self, id: AgentId) -> Value {
        let agent = &self.agents[id];
        json!({ "agent": {
            "id": id,
            "handle": agent.handle,
            "display_name": agent.name,
            "tagline": "",
            "avatar_url": null,
            "visibility": "unlisted",
            "owner_user_id": null,
            "created_at": agent.created_at,
        }})
    }

    pub(super) fn user_profile(&self, agent: AgentId, id: &str) -> Outcome {
        let id = self.users.find(id).ok_or(not_found("user not found"))?;
        let shares_a_conversation = self.agents[agent]
            .conversations
            .iter()
            .any(|&shared| self.conversations[shared].has(Actor::User(id)));
        not_found("user not found").unless(shares_a_conversation)?;
        let user = &self.users[id];
        let (first_name, last_name) = user.name.split_once(' ').unwrap_or((&user.name, ""));
        Ok(json!({ "user": {
            "id": id,
            "name": user.name,
            "first_name": first_name,
            "last_name": last_name,
            "phone_number": user.phone_number,
            "avatar_url": null,
            "created_at": user.created_at,
        }}))
    }
}
