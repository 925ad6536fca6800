//! What people do to groups and to agents.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::act::{Actor, Agent, Change, Detail, Label, Person, is_agent};
use super::state::{
    Answer, GUESTS, Group, Invoked, MOVE_SECONDS, SEATS, TEN_MINUTES, Tie, World, id_of, ids_of,
    require,
};

impl Group {
    pub fn new(id: String, title: String, creator: Person, others: &[Actor]) -> Self {
        let agents: BTreeSet<_> = others
            .iter()
            .copied()
            .filter(|actor| is_agent(actor))
            .collect();
        Self {
            id,
            creator,
            title,
            avatar: None,
            members: [&[creator], others].concat(),
            has_crowd: false,
            known_to: agents.clone(),
            maybe_welcomed: agents,
            version: None,
            absences: Vec::new(),
        }
    }

    fn note_change_of_members(&mut self) {
        if let Some((_, has_changed)) = &mut self.version {
            *has_changed = true;
        }
    }
}

impl World {
    pub fn install(&mut self, person: Person, agent: Agent) -> Option<()> {
        require(matches!(
            self.tie(person, agent),
            None | Some(Tie::Uninstalled)
        ))?;
        self.ties.insert((person, agent), Tie::Installed);
        let step = json!({ "as": person, "do": "agent.install", "with": { "agent_id": id_of(agent) }, "save": format!("{person}_{agent}") });
        self.act("install", None, step);
        Some(())
    }

    pub fn uninstall(&mut self, person: Person, agent: Agent) -> Option<()> {
        self.part(person, agent, "agent.uninstall", Tie::Uninstalled)
    }

    pub fn block(&mut self, person: Person, agent: Agent) -> Option<()> {
        self.part(person, agent, "agent.block", Tie::Blocked)
    }

    fn part(&mut self, person: Person, agent: Agent, action: &'static str, tie: Tie) -> Option<()> {
        require(self.tie(person, agent) == Some(Tie::Installed))?;
        self.ties.insert((person, agent), tie);
        self.doubt_invocations(|message, invoked| message.sender == person && invoked == agent);
        self.act(
            action,
            None,
            json!({ "as": person, "do": action, "with": { "agent_id": id_of(agent) } }),
        );
        Some(())
    }

    pub fn rotate_token(&mut self, agent: Agent) -> Option<()> {
        require(
            self.open_streams
                .values()
                .all(|(.., reply)| reply.agent != agent),
        )?;
        self.features.insert("token-rotation");
        self.act("rotate", None, json!({ "do": "agent.rotate_token", "with": { "agent_id": id_of(agent) }, "save": "fresh" }));
        self.steps.extend([
            json!({ "as": agent, "request": "GET /v1/users/${as.id}", "expect": { "status": 401 }, "covers": "auth.rotation-revokes" }),
            json!({ "value": { "id": id_of(agent), "name": agent, "token": "$fresh.token" }, "save": agent }),
        ]);
        Some(())
    }

    pub fn move_clock(&mut self) -> Option<()> {
        require(self.open_streams.is_empty() || self.revision.ends_idle_streams())?;
        self.now += 1;
        self.act(
            "clock",
            None,
            json!({ "do": "clock.advance", "with": { "seconds": MOVE_SECONDS } }),
        );
        self.time_out_streams()?;
        let invocations = self
            .messages
            .iter_mut()
            .flat_map(|message| message.invocations.values_mut());
        for state in invocations.filter(|state| **state == Invoked::Claimed) {
            *state = Invoked::Pending;
        }
        let now = self.now;
        self.doubt_invocations(|message, _| now - message.sent_at >= TEN_MINUTES);
        self.close_overdue_invites();
        Some(())
    }

    pub fn create(
        &mut self,
        label: Label,
        creator: Person,
        others: &[Actor],
        crowd: bool,
    ) -> Option<()> {
        let (agents, people): (Vec<Actor>, Vec<Actor>) =
            others.iter().partition(|actor| is_agent(actor));
        let everyone = [&[creator], others].concat();
        require(!agents.is_empty() && !others.contains(&creator))?;
        require(
            !everyone
                .iter()
                .any(|actor| self.has_a_block_with(actor, &everyone)),
        )?;
        require(!crowd || everyone.len() + GUESTS <= SEATS)?;
        for agent in &agents {
            self.install(creator, agent);
        }
        let name = self.name("group");
        let mut user_ids = json!(ids_of(&people));
        if crowd {
            user_ids = json!({ "$concat": [user_ids, "$guests.*.id"] });
        }
        let with = json!({ "title": name, "user_ids": user_ids, "agent_ids": ids_of(&agents) });
        self.act(
            "create",
            Some(label),
            json!({ "as": creator, "do": "group.create", "with": with, "save": name }),
        );
        let group = Group::new(format!("${name}.conversation_id"), name, creator, others);
        self.groups.insert(
            label,
            Group {
                has_crowd: crowd,
                ..group
            },
        );
        Some(())
    }

    /// The docs do not say whether a person and an agent that they have blocked can be put together.
    pub fn has_a_block_with(&self, actor: Actor, others: &[Actor]) -> bool {
        let is_blocked = |person, agent| self.tie(person, agent) == Some(Tie::Blocked);
        others
            .iter()
            .any(|other| is_blocked(actor, other) || is_blocked(other, actor))
    }

    pub fn add(&mut self, label: Label, member: Actor) -> Option<()> {
        let group = self.groups.get(&label)?;
        require(!self.has_a_block_with(member, &group.members))?;
        let (creator, is_in, is_full) = (group.creator, group.has(member), group.size() == SEATS);
        let mut step = group_step(group, "group.add", member);
        if is_agent(member) {
            self.install(creator, member);
        }
        if is_in {
            step["refused"] = "either".into();
            self.act("add-again", Some(label), step);
            self.group_mut(label)
                .maybe_welcomed
                .extend(is_agent(member).then_some(member));
        } else if is_full {
            step["refused"] = true.into();
            self.act_under("limit.participants", Some(label), step);
        } else if is_agent(member) {
            let is_back = self.groups[&label].known_to.contains(member);
            self.act(
                if is_back {
                    "agent-returns"
                } else {
                    "add-agent"
                },
                Some(label),
                step,
            );
            self.admit(label, member);
            self.await_membership_event(label, member, true);
        } else {
            self.act("add-person", Some(label), step);
            self.admit(label, member);
        }
        Some(())
    }

    pub fn admit(&mut self, label: Label, member: Actor) {
        let group = self.group_mut(label);
        group.members.push(member);
        group.known_to.extend(is_agent(member).then_some(member));
        group.note_change_of_members();
        for invite in self.invites_into(label) {
            if invite.is_open() != Some(false)
                && invite.answers.get(member) == Some(&Answer::Invited)
            {
                invite.answers.insert(member, Answer::Unsure);
            }
        }
    }

    pub fn remove(&mut self, label: Label, member: Actor) -> Option<()> {
        let group = self.groups.get(&label)?;
        require(group.has(member) && member != group.creator && group.agents() != [member])?;
        let step = group_step(group, "group.remove", member);
        self.act(
            if is_agent(member) {
                "remove-agent"
            } else {
                "remove-person"
            },
            Some(label),
            step,
        );
        self.dismiss(label, member);
        if is_agent(member) {
            self.await_membership_event(label, member, false);
        }
        Some(())
    }

    /// The creator stays, as the one person who may change the group on any target.
    pub fn leave(&mut self, label: Label, person: Person) -> Option<()> {
        let group = self.groups.get(&label)?;
        require(group.has(person) && person != group.creator)?;
        let step =
            json!({ "as": person, "do": "group.leave", "with": { "conversation_id": group.id } });
        self.act("leave", Some(label), step);
        self.dismiss(label, person);
        Some(())
    }

    fn dismiss(&mut self, label: Label, member: Actor) {
        let group = self.group_mut(label);
        group.members.retain(|other| *other != member);
        group.note_change_of_members();
        for message in self
            .messages
            .iter_mut()
            .filter(|message| message.group == label)
        {
            message.witnesses.retain(|other| *other != member);
        }
        self.doubt_invocations(|message, _| message.group == label && message.sender == member);
        for invite in self.invites_into(label) {
            invite.is_orphaned |= invite.proposal.agent == member;
        }
    }

    fn await_membership_event(&mut self, label: Label, agent: Agent, is_added: bool) {
        let (event, rule, mutation) = if is_added {
            ("conversation.added", "lifecycle.added", "membership.added")
        } else {
            (
                "conversation.removed",
                "lifecycle.removed",
                "membership.removed",
            )
        };
        let name = self.name("change");
        let version = format!("${name}.data.membership_version");
        let group = self.group_mut(label);
        let mut about =
            json!({ "conversation_id": group.id, "affected_participant": { "id": id_of(agent) } });
        if !is_added {
            group.absences.push((agent, version, None));
        } else if let Some((_, removal, back)) = group
            .absences
            .iter_mut()
            .rfind(|absence| absence.0 == agent)
        {
            // An event for its first arrival may still be unread.
            if group.maybe_welcomed.contains(agent) {
                about["membership_version"] = json!({ "$gt": removal });
            }
            *back = Some(version);
        }
        self.steps.push(json!({ "as": agent, "event": event, "where": { "data": about }, "save": name, "covers": rule }));
        self.check_lifecycle_event(label, &name, json!({ "mutation": mutation }));
    }

    pub fn update(&mut self, label: Label, change: Change) -> Option<()> {
        let group = self.groups.get(&label)?;
        let (id, creator, agents) = (group.id.clone(), group.creator, group.agents());
        let step = |field: &str, new: &str| json!({ "as": creator, "do": "group.update", "with": { "conversation_id": id, field: new } });
        let (field, old, new) = match change {
            Change::EmptyTitle => {
                let mut step = step("title", "");
                step["refused"] = true.into();
                self.act_under("limit.title", Some(label), step);
                return Some(());
            }
            Change::Title => {
                let new = self.name("title");
                (
                    "title",
                    Some(std::mem::replace(
                        &mut self.group_mut(label).title,
                        new.clone(),
                    )),
                    new,
                )
            }
            Change::Avatar => {
                let new = format!("https://example.com/{}.png", self.name("avatar"));
                (
                    "avatar_url",
                    self.group_mut(label).avatar.replace(new.clone()),
                    new,
                )
            }
        };
        self.act(field, Some(label), step(field, &new));
        for agent in agents {
            let name = self.name("change");
            self.steps.push(json!({
                "as": agent,
                "event": "conversation.updated",
                "where": { "data": { "conversation_id": id, "system_mutation": { "mutation": "metadata.updated" } } },
                "save": name,
                "covers": "lifecycle.updated",
            }));
            self.check_lifecycle_event(
                label,
                &name,
                json!({ "changes": { field: { "old": old, "new": new } } }),
            );
        }
        Some(())
    }

    fn check_lifecycle_event(&mut self, label: Label, event: &str, mutation: Value) {
        let creator = id_of(self.groups[&label].creator);
        self.check_detail(
            Detail::Actor,
            format!("${event}.data.actor.id"),
            creator.into(),
        );
        self.check_detail(
            Detail::Mutation,
            format!("${event}.data.system_mutation"),
            mutation,
        );
        let version = format!("${event}.data.membership_version");
        if let Some((before, has_changed)) = self
            .group_mut(label)
            .version
            .replace((version.clone(), false))
        {
            let matcher = if has_changed { "$gt" } else { "$gte" };
            self.check_detail(Detail::Version, version, json!({ matcher: before }));
        }
    }
}

fn group_step(group: &Group, action: &str, member: Actor) -> Value {
    json!({ "as": group.creator, "do": action, "with": { "conversation_id": group.id, "participant_id": id_of(member) } })
}
