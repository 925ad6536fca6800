//! Looking at the state that the acts have led to.

use serde_json::{Value, json};

use super::act::{Check, Label};
use super::actors::{AGENTS, Actor, Agent, Person, id_of, ids_of, is_agent};
use super::patterns::{any_status, inside_text, none_of};
use super::state::{Installation, Message, World, require};
use super::talk::STRAY;

impl World {
    pub fn check(&mut self, check: Check) -> Option<()> {
        let steps = match check {
            Check::History {
                agent,
                group,
                is_paged,
            } => vec![self.history(agent, group, is_paged)?],
            Check::Transcript(group) => vec![self.transcript(group)?],
            Check::Members(group) => vec![self.members(group)?],
            Check::Conversation(agent, group) => vec![self.conversation(agent, group)?],
            Check::Invite(agent, invite) => vec![self.read_invite(agent, invite)?],
            Check::Cards(person, agent) => vec![self.cards(person, agent)?],
            Check::Lookup(agent, person) => vec![self.lookup(agent, person)?],
            Check::NoOtherEvents(agent, events) => self.no_other_events(agent, events),
        };
        require(!steps.is_empty())?;
        self.steps.extend(steps);
        Some(())
    }

    /// Newest first. `None` while a stream is open there, which a target may show as a draft.
    fn messages_in(&self, group: Label) -> Option<impl Iterator<Item = &Message>> {
        for stream in self.open_streams.values() {
            require(self.message(stream.reply.invocation.message)?.group != group)?;
        }
        let newest_first = self.messages.iter().rev();
        Some(newest_first.filter(move |message| message.group == group))
    }

    fn history(&self, agent: Agent, label: Label, is_paged: bool) -> Option<Value> {
        let group = self.groups.get(&label)?;
        if !group.has(agent) {
            let request = format!("GET /v1/conversations/{}/messages", inside_text(&group.id));
            return Some(json!({
                "as": agent,
                "request": request,
                "expect": any_status(&[403, 404]),
                "covers": "boundary.members-only",
            }));
        }
        // What it saw in an earlier membership may be there or not.
        let is_promised = |message: &&Message| {
            message.is_witnessed_by(agent)
                && self.installation(message.sender, agent) != Some(Installation::Blocked)
        };
        let (promised, optional): (Vec<_>, Vec<_>) = self
            .messages_in(label)?
            .filter(|message| message.concerns(agent))
            .partition(is_promised);
        let mut step =
            json!({ "as": agent, "do": "history", "with": { "in": { "id": group.id } } });
        if is_paged {
            step["with"]["limit"] = 2.into();
        }
        if let Some(others) = none_of(optional.iter().map(|message| message.id())) {
            step["where"] = json!({ "id": others });
        }
        step["matches"] = promised
            .iter()
            .map(|message| self.as_seen_by(agent, message))
            .collect();
        let rule = if is_paged {
            "boundary.history-pages"
        } else {
            "boundary.history"
        };
        step["covers"] = rule.into();
        Some(step)
    }

    fn as_seen_by(&self, agent: Agent, message: &Message) -> Value {
        if message.is_unsent {
            return json!({ "id": message.id(), "status": "deleted" });
        }
        let mut pattern = json!({ "id": message.id(), "fallback_text": message.text });
        // The docs do not say what becomes of reactions after an edit or a departure,
        // or whether an agent sees another's.
        let is_shown = |reactor: &Actor| {
            message.is_witnessed_by(reactor)
                && !self.has_uninstalled_or_blocked(reactor, agent)
                && (*reactor == agent || !is_agent(reactor))
        };
        if message.was_reacted_to && message.edits == 0 && message.reactions.keys().all(is_shown) {
            let mut reactions = Vec::new();
            for (reactor, emoji) in &message.reactions {
                let mut reaction = json!({ "actor_id": id_of(reactor) });
                if self.revision.has_reaction_slots() {
                    reaction["emoji"] = json!(emoji);
                }
                reactions.push(reaction);
            }
            pattern["reactions"] = json!({ "$unordered": reactions });
        }
        pattern
    }

    /// What the creator sees, who has been there from the start.
    fn transcript(&self, label: Label) -> Option<Value> {
        let group = self.groups.get(&label)?;
        require(!self.has_a_block_with(group.creator, &AGENTS))?;
        let kept = self
            .messages_in(label)?
            .filter(|message| !message.is_unsent);
        Some(json!({
            "as": group.creator,
            "do": "transcript",
            "with": { "in": { "id": group.id } },
            "where": {
                "status": { "$not": "deleted" },
                "fallback_text": { "$not": { "$mentions": STRAY } },
            },
            "matches": kept.map(|message| json!({ "id": message.id() })).collect::<Vec<_>>(),
            "covers": "group.transcript",
        }))
    }

    fn members(&self, label: Label) -> Option<Value> {
        let group = self.groups.get(&label)?;
        let mut ids = json!(ids_of(&group.members));
        if group.has_crowd {
            ids = json!({ "$concat": [ids, "$guests.*.id"] });
        }
        Some(json!({
            "as": group.creator,
            "do": "members",
            "with": { "in": { "id": group.id } },
            "matches": { "$unordered": ids },
            "covers": "group.members",
        }))
    }

    fn conversation(&mut self, agent: Agent, label: Label) -> Option<Value> {
        let group = self.groups.get(&label)?;
        self.features.insert("conversation-lookup");
        let (rule, expect) = if group.has(agent) {
            let described = json!({ "title": group.title, "participant_count": group.size() });
            (
                "conversation.group",
                json!({ "status": 200, "body": { "conversation": described } }),
            )
        } else {
            ("conversation.not-found", any_status(&[404]))
        };
        let request = format!("GET /v1/conversations/{}", inside_text(&group.id));
        Some(json!({ "as": agent, "request": request, "expect": expect, "covers": rule }))
    }

    fn read_invite(&self, agent: Agent, label: Label) -> Option<Value> {
        let invite = self.invites.get(&label)?;
        let with = json!({ "id": invite.id() });
        if agent != invite.proposal.agent {
            return Some(json!({
                "as": agent,
                "do": "read-invite",
                "with": with,
                "expect": any_status(&[404]),
                "covers": "invite.read-own",
            }));
        }
        require(!invite.is_orphaned)?;
        let mut pattern = self.invite_pattern(label);
        pattern["title"] = invite.name.clone().into();
        pattern["expires_at"] =
            json!({ "$after": { "time": format!("${}.invite.expires_at", invite.name) } });
        Some(json!({
            "as": agent,
            "do": "read-invite",
            "with": with,
            "matches": { "invite": pattern },
            "covers": "invite.read",
        }))
    }

    fn cards(&self, person: Person, agent: Agent) -> Option<Value> {
        require(self.installation(person, agent) == Some(Installation::Installed))?;
        let invites = self.invites.values().rev();
        let sent = invites
            .filter(|invite| invite.proposal.agent == agent && invite.answers.contains_key(person));
        Some(json!({
            "as": person,
            "do": "invite-cards",
            "with": { "in": { "id": format!("${person}_{agent}.conversation_id") } },
            "matches": sent.map(|invite| json!({ "$mentions": invite.id() })).collect::<Vec<_>>(),
            "covers": "invite.card",
        }))
    }

    fn lookup(&self, agent: Agent, person: Person) -> Option<Value> {
        let share_a_group = self
            .groups
            .values()
            .any(|group| group.has(agent) && group.has(person));
        require(!share_a_group || !self.has_uninstalled_or_blocked(person, agent))?;
        let (rule, expect) =
            if share_a_group || self.installation(person, agent) == Some(Installation::Installed) {
                ("group.user-lookup", 200)
            } else {
                ("group.user-lookup-ends", 404)
            };
        Some(json!({
            "as": agent,
            "request": format!("GET /v1/users/${{{person}.id}}"),
            "expect": any_status(&[expect]),
            "covers": rule,
        }))
    }
}
