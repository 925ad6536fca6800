//! Looking at the state that the acts have led to.

use serde_json::{Value, json};

use super::act::{AGENTS, Actor, Agent, Check, Emoji, Events, Label, Person, is_agent};
use super::state::{Answer, Message, Tie, World, id_of, ids_of, require, status};
use super::talk::STRAY;
use super::yaml::inside_text;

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
        let mut streams = self
            .open_streams
            .values()
            .filter_map(|(.., reply)| self.message(reply.asked.0));
        require(streams.all(|asked| asked.group != group))?;
        Some(
            self.messages
                .iter()
                .rev()
                .filter(move |message| message.group == group),
        )
    }

    fn history(&self, agent: Agent, label: Label, is_paged: bool) -> Option<Value> {
        let group = self.groups.get(&label)?;
        if !group.has(agent) {
            let request = format!("GET /v1/conversations/{}/messages", inside_text(&group.id));
            return Some(
                json!({ "as": agent, "request": request, "expect": status(&[403, 404]), "covers": "boundary.members-only" }),
            );
        }
        // What it saw in an earlier membership may be there or not.
        let is_promised = |message: &&Message| {
            message.is_witnessed_by(agent) && self.tie(message.sender, agent) != Some(Tie::Blocked)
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
        step["covers"] = if is_paged {
            "boundary.history-pages"
        } else {
            "boundary.history"
        }
        .into();
        Some(step)
    }

    fn as_seen_by(&self, agent: Agent, message: &Message) -> Value {
        if message.is_unsent {
            return json!({ "id": message.id(), "status": "deleted" });
        }
        let mut pattern = json!({ "id": message.id(), "fallback_text": message.text });
        // The docs do not say what becomes of reactions after an edit or a departure, or whether an agent sees another's.
        let is_shown = |reactor: &Actor| {
            message.is_witnessed_by(reactor)
                && !self.have_parted(reactor, agent)
                && (*reactor == agent || !is_agent(reactor))
        };
        if message.was_reacted_to && message.edits == 0 && message.reactions.keys().all(is_shown) {
            let shown = |(reactor, emoji): (&Actor, &Emoji)| {
                let mut reaction = json!({ "actor_id": id_of(reactor) });
                if self.revision.has_reaction_slots() {
                    reaction["emoji"] = (*emoji).into();
                }
                reaction
            };
            let reactions: Vec<_> = message.reactions.iter().map(shown).collect();
            pattern["reactions"] = json!({ "$unordered": reactions });
        }
        pattern
    }

    /// What the creator sees, who has been there from the start.
    fn transcript(&self, label: Label) -> Option<Value> {
        let group = self.groups.get(&label)?;
        require(
            !AGENTS
                .iter()
                .any(|agent| self.tie(group.creator, agent) == Some(Tie::Blocked)),
        )?;
        let kept = self
            .messages_in(label)?
            .filter(|message| !message.is_unsent);
        Some(json!({
            "as": group.creator,
            "do": "transcript",
            "with": { "in": { "id": group.id } },
            "where": { "status": { "$not": "deleted" }, "fallback_text": { "$not": { "$mentions": STRAY } } },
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
        Some(
            json!({ "as": group.creator, "do": "members", "with": { "in": { "id": group.id } }, "matches": { "$unordered": ids }, "covers": "group.members" }),
        )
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
            ("conversation.not-found", status(&[404]))
        };
        let request = format!("GET /v1/conversations/{}", inside_text(&group.id));
        Some(json!({ "as": agent, "request": request, "expect": expect, "covers": rule }))
    }

    fn read_invite(&self, agent: Agent, label: Label) -> Option<Value> {
        let invite = self.invites.get(&label)?;
        let with = json!({ "id": invite.id() });
        if agent != invite.proposal.agent {
            return Some(
                json!({ "as": agent, "do": "read-invite", "with": with, "expect": status(&[404]), "covers": "invite.read-own" }),
            );
        }
        require(!invite.is_orphaned)?;
        let mut pattern = self.snapshot(label);
        pattern["title"] = invite.name.clone().into();
        pattern["expires_at"] =
            json!({ "$after": { "time": format!("${}.invite.expires_at", invite.name) } });
        Some(
            json!({ "as": agent, "do": "read-invite", "with": with, "matches": { "invite": pattern }, "covers": "invite.read" }),
        )
    }

    fn cards(&self, person: Person, agent: Agent) -> Option<Value> {
        require(self.tie(person, agent) == Some(Tie::Installed))?;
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
        require(!share_a_group || !self.have_parted(person, agent))?;
        let (rule, expect) = if share_a_group || self.tie(person, agent) == Some(Tie::Installed) {
            ("group.user-lookup", 200)
        } else {
            ("group.user-lookup-ends", 404)
        };
        Some(
            json!({ "as": agent, "request": format!("GET /v1/users/${{{person}.id}}"), "expect": status(&[expect]), "covers": rule }),
        )
    }

    fn no_other_events(&self, agent: Agent, events: Events) -> Vec<Value> {
        let step = |types: Value, filter: Option<Value>, rule: &str| match filter {
            Some(filter) => {
                json!({ "as": agent, "no_event": types, "where": filter, "covers": rule })
            }
            None => json!({ "as": agent, "no_event": types, "covers": rule }),
        };
        // Events about these messages are open points.
        let about_none_of = |is_open_point: &dyn Fn(&Message) -> bool| {
            let messages = self
                .messages
                .iter()
                .filter(|message| message.concerns(agent) && is_open_point(message));
            none_of(messages.map(|message| json!({ "$mentions": message.id() })))
        };
        let is_from_an_earlier_stay = |message: &Message| {
            let mut absences = self.groups[&message.group].absences.iter();
            !message.is_witnessed_by(agent)
                && absences.any(|(who, _, back)| *who == agent && back.is_some())
        };
        let (changed, reacted_to) = (
            |message: &Message| message.edits > 0 || message.is_unsent,
            |message: &Message| message.was_reacted_to,
        );
        match events {
            Events::Messages => {
                let in_a_group = any_of(self.groups.values().map(|group| group.id.clone()));
                let filter = in_a_group
                    .map(|group| json!({ "data": { "message": { "conversation_id": group } } }));
                Vec::from_iter(filter.map(|filter| {
                    step(
                        json!("message.received"),
                        Some(filter),
                        "group.invocations-only",
                    )
                }))
            }
            Events::Changes
                if self.features.contains("edits") || self.features.contains("unsends") =>
            {
                let filter = about_none_of(&|message| {
                    changed(message)
                        && (message.sender == agent || is_from_an_earlier_stay(message))
                });
                [
                    ("edits", "message.edited", "edit.group-scope"),
                    ("unsends", "message.unsent", "unsend.group-scope"),
                ]
                .into_iter()
                .filter(|(feature, ..)| self.features.contains(feature))
                .map(|(_, event, rule)| step(json!(event), filter.clone(), rule))
                .collect()
            }
            Events::Reactions if self.messages.iter().any(reacted_to) => {
                let filter = about_none_of(&|message| {
                    reacted_to(message)
                        && (message.sender != agent
                            || message.had_a_reaction_replaced
                            || is_from_an_earlier_stay(message))
                });
                vec![step(json!("reaction.*"), filter, "reaction.group-scope")]
            }
            Events::Updates if !self.groups.is_empty() => {
                let filter =
                    json!({ "data": { "system_mutation": { "mutation": "metadata.updated" } } });
                vec![step(
                    json!("conversation.updated"),
                    Some(filter),
                    "lifecycle.updated",
                )]
            }
            Events::Membership if !self.groups.is_empty() => {
                let about_it =
                    json!({ "data": { "affected_participant": { "id": id_of(agent) } } });
                let mut unpromised = about_it.clone();
                let welcoming = self
                    .groups
                    .values()
                    .filter(|group| group.maybe_welcomed.contains(agent));
                if let Some(others) = none_of(welcoming.map(|group| group.id.clone())) {
                    unpromised["data"]["conversation_id"] = others;
                }
                vec![
                    step(
                        json!("conversation.added"),
                        Some(unpromised),
                        "lifecycle.added",
                    ),
                    step(
                        json!("conversation.removed"),
                        Some(about_it),
                        "lifecycle.removed",
                    ),
                ]
            }
            Events::OfOtherGroups => {
                let filter = any_of(self.times_away(agent)).map(|away| json!({ "data": away }));
                Vec::from_iter(filter.map(|filter| {
                    step(
                        json!("conversation.*"),
                        Some(filter),
                        "lifecycle.silence-after-removal",
                    )
                }))
            }
            Events::Invites if !self.invites.is_empty() => {
                let unsure = self.invites.values().filter(|invite| {
                    invite.proposal.agent == agent
                        && (invite.is_orphaned || invite.has(Answer::Unsure))
                });
                let filter = none_of(unsure.map(|invite| invite.id()))
                    .map(|others| json!({ "data": { "invite_id": others } }));
                vec![step(json!("group.invite.*"), filter, "invite.events-once")]
            }
            _ => Vec::new(),
        }
    }

    /// Patterns for the lifecycle events of the groups, and the times, in which an agent was no member.
    fn times_away(&self, agent: Agent) -> Vec<Value> {
        let mut patterns = Vec::new();
        for group in self.groups.values() {
            if !group.known_to.contains(agent) {
                patterns.push(json!({ "conversation_id": group.id }));
            }
            for (_, removal, back) in group.absences.iter().filter(|absence| absence.0 == agent) {
                let versions = match back {
                    Some(back) => json!({ "$gt": removal, "$lt": back }),
                    None => json!({ "$gt": removal }),
                };
                patterns
                    .push(json!({ "conversation_id": group.id, "membership_version": versions }));
            }
        }
        patterns
    }
}

/// `None` if there is no pattern.
fn any_of(patterns: impl IntoIterator<Item = impl Into<Value>>) -> Option<Value> {
    let mut patterns: Vec<Value> = patterns.into_iter().map(Into::into).collect();
    if patterns.len() > 1 {
        Some(json!({ "$any_of": patterns }))
    } else {
        patterns.pop()
    }
}

fn none_of(patterns: impl IntoIterator<Item = impl Into<Value>>) -> Option<Value> {
    any_of(patterns).map(|pattern| json!({ "$not": pattern }))
}
