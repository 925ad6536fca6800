//! Proposals, and the answers to them.

use serde_json::{Value, json};

use super::act::{Label, Person, Proposal};
use super::state::{
    Answer, Group, Invite, SEATS, TEN_MINUTES, Tie, World, id_of, ids_of, require, status,
};

impl World {
    /// The invites that lead into a group, or that it was born of.
    pub fn invites_into(&mut self, group: Label) -> impl Iterator<Item = &mut Invite> {
        let invites = self.invites.iter_mut();
        invites
            .filter(move |(label, invite)| invite.proposal.into.unwrap_or(**label) == group)
            .map(|(_, invite)| invite)
    }

    pub fn propose(&mut self, label: Label, proposal: &Proposal) -> Option<()> {
        require(!proposal.targets.is_empty())?;
        let mut faults = self.faults_of_proposal(proposal)?;
        for (earlier, invite) in &self.invites {
            let (before, into) = (&invite.proposal, proposal.into);
            if (before.agent, &before.targets) != (proposal.agent, &proposal.targets)
                || invite.is_open() == Some(false)
            {
                continue;
            }
            // The docs do not say whether an invite's destination becomes the group that is born of it.
            require(into != Some(*earlier))?;
            if before.into == into {
                require(!invite.is_orphaned && invite.is_open().is_some())?;
                faults.push(("invite.duplicate", 409));
            }
        }
        if let Some((rule, _)) = faults.first() {
            let mut step = self.proposal_step(proposal, "refused");
            let mut statuses: Vec<_> = faults.iter().map(|fault| fault.1).collect();
            statuses.dedup();
            step["expect"] = status(&statuses);
            self.act_under(rule, proposal.into, step);
            return Some(());
        }
        let invite = Invite {
            name: self.name("invite"),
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
        step["matches"] = json!({ "invite": self.snapshot(label) });
        self.act_under("invite.create", proposal.into.or(Some(label)), step);
        Some(())
    }

    /// Each reason to refuse a proposal, other than a duplicate: its rule and its status.
    fn faults_of_proposal(
        &self,
        Proposal {
            agent,
            targets,
            into,
            ..
        }: &Proposal,
    ) -> Option<Vec<(&'static str, u16)>> {
        let mut faults = Vec::new();
        for person in targets {
            match self.tie(person, agent) {
                Some(Tie::Installed) => {}
                Some(Tie::Blocked) => faults.push(("invite.target-blocked", 403)),
                _ => faults.push(("invite.target-installed", 403)),
            }
        }
        if let Some(into) = into {
            let group = self.groups.get(into)?;
            if !group.has(agent) {
                faults.push(("invite.destination-agent", 403));
            }
            if targets.iter().any(|person| group.has(person)) {
                faults.push(("invite.target-member", 422));
            }
            if group.size() + targets.len() > SEATS {
                faults.push(("invite.cap-at-creation", 422));
            }
            require(
                !faults.is_empty()
                    || !targets
                        .iter()
                        .any(|person| self.has_a_block_with(person, &group.members)),
            )?;
        }
        Some(faults)
    }

    fn proposal_step(&self, proposal: &Proposal, title: &str) -> Value {
        let mut with = json!({ "user_ids": ids_of(&proposal.targets), "title": title });
        if let Some(into) = proposal.into {
            with["conversation_id"] = self.groups[&into].id.clone().into();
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
        require(self.now - invite.made_at < TEN_MINUTES)?;
        let faults = self.faults_of_proposal(&invite.proposal)?;
        let about = invite.proposal.into.or(Some(label));
        if is_same {
            let mut step = self.keyed_proposal_step(invite, &invite.name);
            // The agent's right to propose may be looked at before the key.
            if faults.iter().any(|fault| fault.1 == 403) {
                step["expect"] = status(&[201, 403]);
            } else {
                step["matches"] = json!({ "invite": { "id": invite.id() } });
            }
            self.act_under("invite.replay", about, step);
        } else {
            require(faults.is_empty())?;
            let mut step = self.keyed_proposal_step(invite, "another title");
            step["expect"] = status(&[409]);
            self.act_under("invite.key-conflict", about, step);
        }
        Some(())
    }

    pub fn answer(&mut self, label: Label, person: Person, accepts: bool) -> Option<()> {
        let invite = self.invites.get(&label)?;
        let (agent, destination) = (invite.proposal.agent, invite.proposal.into.unwrap_or(label));
        let (is_open, group) = (invite.is_open()?, self.groups.get(&destination));
        require(!invite.is_orphaned)?;
        let answer = if accepts {
            Answer::Accepted
        } else {
            Answer::Declined
        };
        let mut step = json!({ "as": person, "do": if accepts { "accept" } else { "decline" }, "with": { "id": invite.id() } });
        let by_state = |[pending, active, completed, expired]: [&'static str; 4]| match (
            is_open,
            invite.has(Answer::Accepted),
        ) {
            (true, false) => pending,
            (true, true) => active,
            (false, true) => completed,
            (false, false) => expired,
        };
        let tie = self.tie(person, agent);
        let (rule, expect) = match invite.answers.get(person) {
            None => (
                by_state(STRANGER),
                status(if is_open { &[404] } else { &[404, 409] }),
            ),
            Some(Answer::Unsure) => return None,
            Some(Answer::Invited) if !is_open => {
                let rule = match (invite.has(Answer::Accepted), accepts) {
                    (true, true) => "invite.completed-late-accept",
                    (true, false) => "invite.completed-late-decline",
                    (false, true) => "invite.expired-late-accept",
                    (false, false) => "invite.expired-late-decline",
                };
                (rule, status(&[409]))
            }
            Some(Answer::Invited) if accepts && tie == Some(Tie::Blocked) => {
                ("invite.accept-blocked", status(&[409]))
            }
            Some(Answer::Invited) if accepts && tie != Some(Tie::Installed) => {
                ("invite.accept-installed", status(&[409]))
            }
            Some(Answer::Invited)
                if accepts && group.is_some_and(|group| group.size() == SEATS) =>
            {
                ("invite.cap-at-accept", status(&[409]))
            }
            Some(Answer::Invited) => {
                require(
                    !accepts
                        || group.is_none_or(|group| !self.has_a_block_with(person, &group.members)),
                )?;
                let is_last = invite
                    .answers
                    .values()
                    .filter(|given| **given == Answer::Invited)
                    .count()
                    == 1;
                let rule = match (invite.has(Answer::Accepted), is_last, accepts) {
                    (false, false, true) => "invite.pending-accept",
                    (false, false, false) => "invite.pending-decline",
                    (false, true, true) => "invite.pending-last-accept",
                    (false, true, false) => "invite.pending-last-decline",
                    (true, false, true) => "invite.active-accept",
                    (true, false, false) => "invite.active-decline",
                    (true, true, _) => "invite.active-last-answer",
                };
                return self.take_answer(label, person, answer, rule, step);
            }
            Some(given) if *given != answer => (by_state(CHANGE_OF_MIND), status(&[409])),
            Some(_)
                if accepts
                    && (tie != Some(Tie::Installed)
                        || group.is_some_and(|group| !group.has(person))) =>
            {
                ("invite.no-way-back", json!({ "status": [200, "4xx"] }))
            }
            Some(_) if is_open => (
                by_state(REPEAT),
                json!({ "status": 200, "body": { "invite": self.snapshot(label) } }),
            ),
            Some(_) => (by_state(REPEAT), status(&[200, 409])),
        };
        step["expect"] = expect;
        self.act_under(rule, Some(destination), step);
        Some(())
    }

    fn take_answer(
        &mut self,
        label: Label,
        person: Person,
        answer: Answer,
        rule: &'static str,
        mut step: Value,
    ) -> Option<()> {
        let invite = self.invites.get_mut(&label)?;
        invite.answers.insert(person, answer);
        let (agent, destination, title) = (
            invite.proposal.agent,
            invite.proposal.into.unwrap_or(label),
            invite.name.clone(),
        );
        let about = json!({ "data": { "invite_id": invite.id(), "user_id": id_of(person) } });
        step["matches"] = json!({ "invite": self.snapshot(label) });
        let event = if answer == Answer::Accepted {
            if self.groups.contains_key(&destination) {
                self.admit(destination, person);
            } else {
                let name = self.name("group");
                step["save"] = name.clone().into();
                self.groups.insert(
                    label,
                    Group::new(
                        format!("${name}.invite.conversation_id"),
                        title,
                        person,
                        &[agent],
                    ),
                );
            }
            let told = json!({ "data": { "conversation_id": self.groups[&destination].id } });
            json!({ "as": agent, "event": "group.invite.joined", "where": about, "matches": told, "covers": "invite.event-joined" })
        } else {
            json!({ "as": agent, "event": "group.invite.declined", "where": about, "covers": "invite.event-declined" })
        };
        self.act_under(rule, Some(destination), step);
        self.steps.push(event);
        self.await_closing(label);
        Some(())
    }

    pub fn close_overdue_invites(&mut self) {
        let now = self.now;
        let mut closed = Vec::new();
        for (label, invite) in &mut self.invites {
            if invite.proposal.is_short_lived && now - invite.made_at == TEN_MINUTES {
                closed.extend((invite.is_open() == Some(true)).then_some(*label));
                invite.is_overdue = true;
            }
        }
        for label in closed {
            self.trail.push((
                "deadline",
                self.invites[&label].proposal.into.or(Some(label)),
            ));
            self.await_closing(label);
        }
    }

    /// If the invite is sure to have closed just now.
    fn await_closing(&mut self, label: Label) {
        let invite = &self.invites[&label];
        let mut step = json!({ "as": invite.proposal.agent, "event": "", "where": { "data": { "invite_id": invite.id() } } });
        let (event, rule) = match invite.state().filter(|_| !invite.is_orphaned) {
            Some("expired") => ("group.invite.expired", "invite.event-expired"),
            Some("completed") => {
                let group = &self.groups[&invite.proposal.into.unwrap_or(label)];
                step["matches"] = json!({ "data": { "conversation_id": group.id } });
                ("group.invite.completed", "invite.event-completed")
            }
            _ => return,
        };
        (step["event"], step["covers"]) = (event.into(), rule.into());
        self.steps.push(step);
    }

    /// A pattern for an invite as it stands.
    pub fn snapshot(&self, label: Label) -> Value {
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
            match self.groups.get(&invite.proposal.into.unwrap_or(label)) {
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

// The rule for an answer that changes nothing, by the invite's state: pending, active, completed, expired.
const STRANGER: [&str; 4] = [
    "invite.pending-stranger",
    "invite.active-stranger",
    "invite.completed-stranger",
    "invite.expired-stranger",
];
const REPEAT: [&str; 4] = [
    "invite.pending-repeat",
    "invite.active-repeat",
    "invite.completed-repeat",
    "invite.expired-repeat",
];
const CHANGE_OF_MIND: [&str; 4] = [
    "invite.pending-change-of-mind",
    "invite.active-change-of-mind",
    "invite.completed-change-of-mind",
    "invite.expired-change-of-mind",
];
