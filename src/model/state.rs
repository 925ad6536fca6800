//! What the model knows at one point of a walk, and the steps that it has written so far.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::act::{
    AGENTS, Actor, Agent, Detail, Emoji, Invocation, Label, PEOPLE, Person, Proposal, Reply,
};
use super::revision::Revision;
use super::yaml::inside_text;

/// One move of the clock. It outlasts a stream's claim, and two outlast the shortest invite.
pub const MOVE_SECONDS: u32 = 330;
/// After this many moves an invocation or an idempotency key may be gone, and a short-lived invite is.
pub const TEN_MINUTES: u32 = 2;
pub const SEATS: usize = 25;
pub const GUESTS: usize = 20;

#[derive(Default)]
pub struct World {
    pub revision: Revision,
    /// How often the clock has moved.
    pub now: u32,
    pub ties: BTreeMap<(Person, Agent), Tie>,
    pub groups: BTreeMap<Label, Group>,
    /// In the order in which they were stored.
    pub messages: Vec<Message>,
    /// Each with the name and the text of the message that it will make.
    pub open_streams: BTreeMap<Label, (String, String, Reply)>,
    /// The step from which some stream has been open.
    pub streaming_since: Option<usize>,
    /// The earlier runs of such steps.
    pub streaming_spans: Vec<Range<usize>>,
    /// The invocations that have had a stream time out, each by the first message of its batch.
    pub timed_out: BTreeSet<Invocation>,
    /// A group that is born of an invite has that invite's label.
    pub invites: BTreeMap<Label, Invite>,
    pub canaries: BTreeSet<Option<Agent>>,
    pub details: BTreeSet<Detail>,
    pub steps: Vec<Value>,
    /// The features that the steps use, of those that are optional in some revision.
    pub features: BTreeSet<&'static str>,
    /// The outcome of each act, with the group or invite that it touched.
    pub trail: Vec<(&'static str, Option<Label>)>,
    names: BTreeMap<&'static str, usize>,
}

/// Between a person and an agent that they have installed at some time.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    Installed,
    Uninstalled,
    Blocked,
}

pub struct Group {
    /// The variable that holds its id.
    pub id: String,
    pub creator: Person,
    pub title: String,
    pub avatar: Option<String>,
    pub members: Vec<Actor>,
    pub has_crowd: bool,
    /// Every agent that has been in it.
    pub known_to: BTreeSet<Agent>,
    /// Agents that may have got a `conversation.added` which the docs do not promise.
    pub maybe_welcomed: BTreeSet<Agent>,
    /// The `membership_version` of the last event seen, and whether the members have changed since.
    pub version: Option<(String, bool)>,
    /// For each time that an agent was out: the versions at its removal and at its return.
    pub absences: Vec<(Agent, String, Option<String>)>,
}

pub struct Message {
    pub label: Label,
    /// The label of the first message of its send.
    pub batch: Label,
    pub name: String,
    /// The variable that holds its id.
    pub id: String,
    pub group: Label,
    pub sender: Actor,
    pub text: String,
    pub sent_at: u32,
    /// Those who have been in the group ever since.
    pub witnesses: Vec<Actor>,
    pub invocations: BTreeMap<Agent, Invoked>,
    /// For an agent's message: the request that made it, and the words in that.
    pub request: Option<(Reply, String)>,
    pub edits: usize,
    pub is_unsent: bool,
    pub reactions: BTreeMap<Actor, Emoji>,
    pub was_reacted_to: bool,
    pub had_a_reaction_replaced: bool,
}

/// The state of an invocation.
#[derive(Clone, Copy, PartialEq)]
pub enum Invoked {
    Pending,
    /// A stream is open.
    Streaming,
    /// A stream has failed, and may hold it until the clock moves.
    Claimed,
    Spent,
    /// The docs do not say whether it still lives.
    Unsure,
}

pub struct Invite {
    pub name: String,
    pub proposal: Proposal,
    pub made_at: u32,
    pub answers: BTreeMap<Person, Answer>,
    pub is_overdue: bool,
    /// Its agent was removed from its group, and the docs do not say what becomes of it then.
    pub is_orphaned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Invited,
    Accepted,
    Declined,
    /// The person has joined the group in another way, which may count as an answer.
    Unsure,
}

impl Group {
    pub fn has(&self, actor: Actor) -> bool {
        self.members.contains(&actor)
    }

    pub fn agents(&self) -> Vec<Agent> {
        AGENTS.into_iter().filter(|agent| self.has(agent)).collect()
    }

    pub fn size(&self) -> usize {
        self.members.len() + if self.has_crowd { GUESTS } else { 0 }
    }
}

impl Message {
    pub fn id(&self) -> String {
        self.id.clone()
    }

    pub fn path(&self) -> String {
        format!("/v1/messages/{}", inside_text(&self.id))
    }

    /// The variable that holds an agent's `message.received`.
    pub fn event_for(&self, agent: Agent) -> String {
        format!("{}_{agent}", self.name)
    }

    pub fn concerns(&self, agent: Agent) -> bool {
        self.sender == agent || self.invocations.contains_key(agent)
    }

    pub fn is_witnessed_by(&self, actor: Actor) -> bool {
        self.witnesses.contains(&actor)
    }
}

impl Invite {
    pub fn id(&self) -> String {
        format!("${}.invite.id", self.name)
    }

    pub fn has(&self, answer: Answer) -> bool {
        self.answers.values().any(|given| *given == answer)
    }

    /// `None` if that depends on an unsure answer.
    pub fn is_open(&self) -> Option<bool> {
        match (self.is_overdue, self.has(Answer::Invited)) {
            (false, false) if self.has(Answer::Unsure) => None,
            (is_overdue, awaits_someone) => Some(awaits_someone && !is_overdue),
        }
    }

    /// `None` if that depends on an unsure answer.
    pub fn state(&self) -> Option<&'static str> {
        match (self.is_open()?, self.has(Answer::Accepted)) {
            (true, true) => Some("active"),
            (false, true) => Some("completed"),
            _ if self.has(Answer::Unsure) => None,
            (true, false) => Some("pending"),
            (false, false) => Some("expired"),
        }
    }
}

impl World {
    pub fn new(revision: Revision) -> Self {
        Self {
            revision,
            ..Self::default()
        }
    }

    /// The optional features that the steps use.
    pub fn needs(&self) -> Vec<&'static str> {
        let used = self.features.iter().copied();
        used.filter(|feature| self.revision.is_optional(feature))
            .collect()
    }

    pub fn message(&self, label: Label) -> Option<&Message> {
        self.messages.iter().find(|message| message.label == label)
    }

    pub fn message_mut(&mut self, label: Label) -> &mut Message {
        let found = self
            .messages
            .iter_mut()
            .find(|message| message.label == label);
        found.expect("the act has looked the message up")
    }

    pub fn group_mut(&mut self, label: Label) -> &mut Group {
        self.groups
            .get_mut(&label)
            .expect("the act has looked the group up")
    }

    pub fn tie(&self, person: Person, agent: Agent) -> Option<Tie> {
        self.ties.get(&(person, agent)).copied()
    }

    /// The docs do not say what an uninstall or a block does between these two inside a group.
    pub fn have_parted(&self, person: Person, agent: Agent) -> bool {
        matches!(
            self.tie(person, agent),
            Some(Tie::Uninstalled | Tie::Blocked)
        )
    }

    /// A new variable's name, such as `reply2`.
    pub fn name(&mut self, stem: &'static str) -> String {
        let count = self.names.entry(stem).or_default();
        *count += 1;
        format!("{stem}{count}")
    }

    /// Text that only these agents may read. It holds their canary, if that has been planted.
    pub fn text_for(&self, readers: &[Agent], words: &str) -> String {
        let reader = readers.first().copied();
        if readers.len() < AGENTS.len() && self.canaries.contains(&reader) {
            format!("{words} ${{{}}}", canary_name(reader))
        } else {
            words.to_owned()
        }
    }

    /// Writes an act's own step, and notes its outcome.
    pub fn act(&mut self, outcome: &'static str, about: Option<Label>, step: Value) {
        self.trail.push((outcome, about));
        self.steps.push(step);
    }

    /// The same for a step that is blamed on `rule`.
    pub fn act_under(&mut self, rule: &'static str, about: Option<Label>, mut step: Value) {
        step["covers"] = rule.into();
        self.act(rule, about, step);
    }

    /// Checks a field of a saved event, if the walk minds that detail.
    pub fn check_detail(&mut self, detail: Detail, value: String, pattern: Value) {
        if self.details.contains(&detail) {
            self.steps
                .push(json!({ "value": value, "matches": pattern, "covers": detail.rule() }));
        }
    }

    /// The `given` of the steps.
    pub fn cast(&self) -> Value {
        let appearing = |actors: &[Actor]| -> Vec<Actor> {
            let appears = |actor: &Actor| self.steps.iter().any(|step| mentions(step, actor));
            actors.iter().copied().filter(appears).collect()
        };
        let mut given = json!({ "people": appearing(&PEOPLE), "agents": appearing(&AGENTS) });
        if self.groups.values().any(|group| group.has_crowd) {
            given["crowds"] = json!({ "guests": GUESTS });
        }
        given
    }
}

fn mentions(value: &Value, actor: Actor) -> bool {
    match value {
        Value::String(text) => text == actor || text.contains(&format!("{actor}.id")),
        Value::Array(items) => items.iter().any(|item| mentions(item, actor)),
        Value::Object(fields) => fields.values().any(|field| mentions(field, actor)),
        _ => false,
    }
}

pub fn canary_name(reader: Option<Agent>) -> String {
    reader.map_or("gossip".to_owned(), |agent| format!("for_{agent}"))
}

pub fn id_of(actor: Actor) -> String {
    format!("${actor}.id")
}

pub fn ids_of(actors: &[Actor]) -> Vec<String> {
    actors.iter().copied().map(id_of).collect()
}

/// Leaves an act out unless this holds.
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// An `expect` of any of these statuses.
pub fn status(statuses: &[u16]) -> Value {
    match statuses {
        [only] => json!({ "status": only }),
        _ => json!({ "status": statuses }),
    }
}
