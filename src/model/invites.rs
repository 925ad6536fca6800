//! How invites are proposed, and how they close.

use serde_json::{Value, json};

use super::act::{Label, Proposal};
use super::actors::{Person, id_of, ids_of};
use super::patterns::any_status;
use super::state::{
    Answer, Installation, Invite, MOST_MEMBERS, MOVES_IN_TEN_MINUTES, World, require,
};

impl World {
    /// The invites that lead into a group, or that it was born of.
    pub fn invites_into(&mut self, group: Label) -> impl Iterator<Item = &mut Invite> {
        self.invites
            .values_mut()
            .filter(move |invite| invite.group() == group)
    }

    pub fn propose(&mut self, label: Label, proposal: &Proposal) -> Option<()> {
        require(!proposal.targets.is_empty())?;
        let mut faults = self.faults_of_proposal(proposal)?;
        if self.is_duplicate(proposal)? {
            faults.push(("invite.duplicate", 409));
        }
        if let Some((rule, _)) = faults.first() {
            let mut step = self.proposal_step(proposal, "refused");
            let mut statuses: Vec<_> = faults.iter().map(|&(_, status)| status).collect();
            statuses.dedup();
            step["expect"] = any_status(&statuses);
            self.write_act_covering(rule, proposal.destination, step);
            return Some(());
        }
        let invite = Invite {
            label,
            name: self.new_name("invite"),
            proposal: proposal.clone(),
            made_at: self.now,
            answers: proposal
                .targets
                .iter()
                .map(|person| (*person, Answer::Invited))
                .collect(),
            is_overdue: false,
            is_orphaned: false,
        };
        let mut step = self.keyed_proposal_step(&invite, &invite.name);
        step["save"] = invite.name.clone().into();
        self.invites.insert(label, invite);
        step["matches"] = json!({ "invite": self.invite_pattern(label) });
        self.write_act_covering("invite.create", proposal.destination.or(Some(label)), step);
        Some(())
    }

    /// Whether an open invite has the same agent, targets and destination. `None` if the docs do not say.
    fn is_duplicate(&self, proposal: &Proposal) -> Option<bool> {
        let mut is_duplicate = false;
        for invite in self.invites.values() {
            let earlier = &invite.proposal;
            let has_same_actors =
                earlier.agent == proposal.agent && earlier.targets == proposal.targets;
            if !has_same_actors || invite.is_open() == Some(false) {
                continue;
            }
            // The docs do not say whether an invite's destination becomes the group that is born of it.
            require(proposal.destination != Some(invite.label))?;
            if earlier.destination == proposal.destination {
                require(!invite.is_orphaned && invite.is_open().is_some())?;
                is_duplicate = true;
            }
        }
        Some(is_duplicate)
    }

    /// Each reason to refuse a proposal, other than a duplicate: its rule and its status.
    fn faults_of_proposal(&self, proposal: &Proposal) -> Option<Vec<(&'static str, u16)>> {
        let (agent, targets) = (proposal.agent, &proposal.targets);
        let mut faults = Vec::new();
        for person in targets {
            match self.installation(person, agent) {
                Some(Installation::Installed) => {}
                Some(Installation::Blocked) => faults.push(("invite.target-blocked", 403)),
                _ => faults.push(("invite.target-installed", 403)),
            }
        }
        if let Some(destination) = &proposal.destination {
            let group = self.groups.get(destination)?;
            if !group.has(agent) {
                faults.push(("invite.destination-agent", 403));
            }
            if targets.iter().any(|person| group.has(person)) {
                faults.push(("invite.target-member", 422));
            }
            if group.size() + targets.len() > MOST_MEMBERS {
                faults.push(("invite.cap-at-creation", 422));
            }
            if faults.is_empty() {
                for person in targets {
                    require(!self.has_a_block_with(person, &group.members))?;
                }
            }
        }
        Some(faults)
    }

    fn proposal_step(&self, proposal: &Proposal, title: &str) -> Value {
        let mut with = json!({ "user_ids": ids_of(&proposal.targets), "title": title });
        if let Some(destination) = proposal.destination {
            with["conversation_id"] = self.groups[&destination].id.clone().into();
        }
        if proposal.has_reason {
            with["reason"] = "You should meet".into();
        }
        if proposal.is_short_lived {
            with["ttl_seconds"] = 600.into();
        }
        json!({ "as": proposal.agent, "do": "invite", "with": with })
    }

    fn keyed_proposal_step(&self, invite: &Invite, title: &str) -> Value {
        let mut step = self.proposal_step(&invite.proposal, title);
        step["with"]["key"] = format!("{}-${{world}}", invite.name).into();
        step
    }

    pub fn propose_again(&mut self, label: Label, is_same: bool) -> Option<()> {
        let invite = self.invites.get(&label)?;
        require(self.now - invite.made_at < MOVES_IN_TEN_MINUTES)?;
        let faults = self.faults_of_proposal(&invite.proposal)?;
        let about = Some(invite.group());
        if is_same {
            let mut step = self.keyed_proposal_step(invite, &invite.name);
            // The agent's right to propose may be looked at before the key.
            if faults.iter().any(|&(_, status)| status == 403) {
                step["expect"] = any_status(&[201, 403]);
            } else {
                step["matches"] = json!({ "invite": { "id": invite.id() } });
            }
            self.write_act_covering("invite.replay", about, step);
        } else {
            require(faults.is_empty())?;
            let mut step = self.keyed_proposal_step(invite, "another title");
            step["expect"] = any_status(&[409]);
            self.write_act_covering("invite.key-conflict", about, step);
        }
        Some(())
    }

    pub fn close_overdue_invites(&mut self) {
        let now = self.now;
        let mut closed = Vec::new();
        for (label, invite) in &mut self.invites {
            if invite.proposal.is_short_lived && now - invite.made_at == MOVES_IN_TEN_MINUTES {
                if invite.is_open() == Some(true) {
                    closed.push(*label);
                }
                invite.is_overdue = true;
            }
        }
        for label in closed {
            self.outcomes
                .push(("deadline", Some(self.invites[&label].group())));
            self.await_closing(label);
        }
    }

    /// Awaits the event that ends an invite, if it is sure to have closed just now.
    pub fn await_closing(&mut self, label: Label) {
        let invite = &self.invites[&label];
        if invite.is_orphaned {
            return;
        }
        let agent = invite.proposal.agent;
        let about = json!({ "data": { "invite_id": invite.id() } });
        let step = match invite.state() {
            Some("expired") => {
                json!({
                    "as": agent,
                    "event": "group.invite.expired",
                    "where": about,
                    "covers": "invite.event-expired",
                })
            }
            Some("completed") => {
                json!({
                    "as": agent,
                    "event": "group.invite.completed",
                    "where": about,
                    "matches": { "data": { "conversation_id": self.groups[&invite.group()].id } },
                    "covers": "invite.event-completed",
                })
            }
            _ => return,
        };
        self.steps.push(step);
    }

    /// A pattern for an invite as it stands.
    pub fn invite_pattern(&self, label: Label) -> Value {
        let invite = &self.invites[&label];
        let member = |(person, answer): (&Person, &Answer)| match answer {
            Answer::Invited => json!({ "user_id": id_of(person), "state": "invited" }),
            Answer::Accepted => json!({ "user_id": id_of(person), "state": "accepted" }),
            Answer::Declined => json!({ "user_id": id_of(person), "state": "declined" }),
            Answer::Unsure => json!({ "user_id": id_of(person) }),
        };
        let mut pattern = json!({});
        if let Some(state) = invite.state() {
            pattern["state"] = state.into();
            match self.groups.get(&invite.group()) {
                Some(group) if state != "expired" => {
                    pattern["conversation_id"] = group.id.clone().into()
                }
                None if !invite.has(Answer::Accepted) => {
                    pattern["conversation_id"] = json!({ "$absent": true })
                }
                _ => {}
            }
        }
        pattern["members"] =
            json!({ "$unordered": invite.answers.iter().map(member).collect::<Vec<_>>() });
        pattern
    }
}
