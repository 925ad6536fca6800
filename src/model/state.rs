//! What the model knows at one point of a walk, and the steps that it has written so far.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::act::{Detail, Emoji, Invocation, Label, Proposal, Reply};
use super::actors::{AGENTS, Actor, Agent, PEOPLE, Person, is_agent};
use super::patterns::inside_text;
use super::revision::Revision;

/// After this many moves of the clock an invocation or an idempotency key may be gone, and a short-lived invite is.
pub const MOVES_IN_TEN_MINUTES: u32 = 2;
pub const MOST_MEMBERS: usize = 25;
/// The people in a crowd. They fill most of a group, so that a walk can reach its limit.
pub const GUESTS: usize = 20;

#[derive(Default)]
pub struct World {
    pub revision: Revision,
    /// How often the clock has moved.
    pub now: u32,
    pub installations: BTreeMap<(Person, Agent), Installation>,
    pub groups: BTreeMap<Label, Group>,
    /// In the order in which they were stored.
    pub messages: Vec<Message>,
    pub open_streams: BTreeMap<Label, OpenStream>,
    /// The step from which some stream has been open.
    pub streaming_since: Option<usize>,
    /// The earlier runs of such steps.
    pub streaming_spans: Vec<Range<usize>>,
    /// The invocations that have had a stream time out, each by the first message of its batch.
    pub timed_out: BTreeSet<Invocation>,
    /// A group that is born of an invite has that invite's label.
    pub invites: BTreeMap<Label, Invite>,
    /// For each canary that has been planted, the one agent that may read it, or `None` if none may.
    pub canaries: BTreeSet<Option<Agent>>,
    /// The rules about the fields of events that this walk checks.
    pub details: BTreeSet<Detail>,
    pub steps: Vec<Value>,
    /// The features that the steps use, of those that are optional in some revision.
    pub features: BTreeSet<&'static str>,
    /// The outcome of each act, with the group or invite that it touched.
    pub outcomes: Vec<(&'static str, Option<Label>)>,
    names: BTreeMap<&'static str, usize>,
}

/// Between a person and an agent that they have installed at some time.
#[derive(Clone, Copy, PartialEq)]
pub enum Installation {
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
    pub agents_ever_in: BTreeSet<Agent>,
    /// Agents that may have got a `conversation.added` which the docs do not promise.
    pub maybe_told_of_joining: BTreeSet<Agent>,
    /// The variable that holds the `membership_version` of the last event seen.
    pub last_version: Option<String>,
    /// Whether the members have changed since that event.
    pub members_have_changed: bool,
    pub absences: Vec<Absence>,
}

/// A time for which an agent was out of a group. It is bounded by variables that hold a `membership_version`.
pub struct Absence {
    pub agent: Agent,
    pub removed_at: String,
    pub returned_at: Option<String>,
}

/// A reply that has been started, with the name and the words of the message that it will make.
pub struct OpenStream {
    pub name: String,
    pub words: String,
    pub reply: Reply,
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
    pub invocations: BTreeMap<Agent, InvocationState>,
    /// For an agent's message: the request that made it, and the words in that.
    pub request: Option<(Reply, String)>,
    pub edits: usize,
    pub is_unsent: bool,
    pub reactions: BTreeMap<Actor, Emoji>,
    pub was_reacted_to: bool,
    pub had_a_reaction_replaced: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InvocationState {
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
    pub label: Label,
    /// The variable that holds it, and its title too.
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
            agents_ever_in: agents.clone(),
            maybe_told_of_joining: agents,
            last_version: None,
            members_have_changed: false,
            absences: Vec::new(),
        }
    }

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

    /// Whether the agent wrote it or was invoked by it, which is all that an agent may see.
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

    /// The group that it leads into, or that is born when someone accepts it.
    pub fn group(&self) -> Label {
        self.proposal.destination.unwrap_or(self.label)
    }

    pub fn has(&self, answer: Answer) -> bool {
        self.answers.values().any(|given| *given == answer)
    }

    /// `None` if that depends on an unsure answer.
    pub fn is_open(&self) -> Option<bool> {
        if self.is_overdue {
            Some(false)
        } else if self.has(Answer::Invited) {
            Some(true)
        } else if self.has(Answer::Unsure) {
            None
        } else {
            Some(false)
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

    pub fn installation(&self, person: Person, agent: Agent) -> Option<Installation> {
        self.installations.get(&(person, agent)).copied()
    }

    /// The docs do not say what an uninstall or a block does between these two inside a group.
    pub fn has_uninstalled_or_blocked(&self, person: Person, agent: Agent) -> bool {
        matches!(
            self.installation(person, agent),
            Some(Installation::Uninstalled | Installation::Blocked)
        )
    }

    /// A new variable's name, such as `reply2`.
    pub fn new_name(&mut self, stem: &'static str) -> String {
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
    pub fn write_act(&mut self, outcome: &'static str, about: Option<Label>, step: Value) {
        self.outcomes.push((outcome, about));
        self.steps.push(step);
    }

    /// The same for a step that is blamed on `rule`.
    pub fn write_act_covering(
        &mut self,
        rule: &'static str,
        about: Option<Label>,
        mut step: Value,
    ) {
        step["covers"] = rule.into();
        self.write_act(rule, about, step);
    }

    /// Checks a field of a saved event, if this walk checks that detail.
    pub fn check_detail(&mut self, detail: Detail, value: String, pattern: Value) {
        if self.details.contains(&detail) {
            self.steps
                .push(json!({ "value": value, "matches": pattern, "covers": detail.rule() }));
        }
    }

    /// The case's `given`: the actors that the steps use.
    pub fn given(&self) -> Value {
        let appearing = |actors: &[Actor]| -> Vec<Actor> {
            let appears = |actor: &Actor| self.steps.iter().any(|step| refers_to(step, actor));
            actors.iter().copied().filter(appears).collect()
        };
        let mut given = json!({ "people": appearing(&PEOPLE), "agents": appearing(&AGENTS) });
        if self.groups.values().any(|group| group.has_crowd) {
            given["crowds"] = json!({ "guests": GUESTS });
        }
        given
    }
}

fn refers_to(value: &Value, actor: Actor) -> bool {
    match value {
        Value::String(text) => text == actor || text.contains(&format!("{actor}.id")),
        Value::Array(items) => items.iter().any(|item| refers_to(item, actor)),
        Value::Object(fields) => fields.values().any(|field| refers_to(field, actor)),
        _ => false,
    }
}

pub fn canary_name(reader: Option<Agent>) -> String {
    reader.map_or("gossip".to_owned(), |agent| format!("for_{agent}"))
}

/// Leaves an act out unless this holds.
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
