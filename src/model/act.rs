//! What people and agents can do in a walk.

use super::actors::{Actor, Agent, Person};
use super::shape::Shape;

/// Names an act, and the group, message or invite that it makes. It stays when other acts are dropped.
/// The later messages of a batch take the numbers that follow, which no act has.
pub type Label = usize;

pub type Emoji = &'static str;

pub const EMOJIS: [Emoji; 2] = ["🔥", "👍"];

#[derive(Clone)]
pub enum Act {
    /// Plants the canary for what only this agent may read, or for what none may.
    PlantCanary(Option<Agent>),
    /// From here on, events are also checked against this rule.
    EnableDetail(Detail),
    Install(Person, Agent),
    Uninstall(Person, Agent),
    Block(Person, Agent),
    RotateToken(Agent),
    MoveClock,
    /// With `crowd`, guests leave only a few seats free.
    Create {
        creator: Person,
        others: Vec<Actor>,
        crowd: bool,
    },
    Add(Label, Actor),
    Remove(Label, Actor),
    Leave(Label, Person),
    Update(Label, GroupUpdate),
    Say(Say),
    Reply(Reply),
    FinishStream(Label),
    Retry(Label, Retry),
    ShowTyping {
        agent: Agent,
        invocation: Invocation,
    },
    Edit(Actor, Label),
    Unsend(Actor, Label),
    React(Reaction),
    Propose(Proposal),
    /// A proposal under the idempotency key of an earlier one.
    ProposeAgain {
        invite: Label,
        is_same: bool,
    },
    Answer {
        invite: Label,
        person: Person,
        accepts: bool,
    },
    Check(Check),
}

/// A rule about the fields of events. A short case checks only the one that it is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Message,
    Actor,
    Mutation,
    Version,
}

impl Detail {
    pub const ALL: [Self; 4] = [Self::Message, Self::Actor, Self::Mutation, Self::Version];

    pub fn rule(self) -> &'static str {
        match self {
            Self::Message => "invocation.payload",
            Self::Actor => "lifecycle.payload",
            Self::Mutation => "lifecycle.mutation",
            Self::Version => "lifecycle.version",
        }
    }
}

#[derive(Clone, Copy)]
pub enum GroupUpdate {
    Title,
    Avatar,
    EmptyTitle,
}

#[derive(Clone)]
pub struct Say {
    pub group: Label,
    pub person: Person,
    /// The agents that the person picks in the app, which invokes them.
    pub picks: Vec<Agent>,
    pub reply_to: Option<Label>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub struct Reaction {
    pub actor: Actor,
    pub message: Label,
    pub adds: bool,
    pub emoji: Emoji,
}

/// A message, and one of the agents that it invoked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invocation {
    pub message: Label,
    pub agent: Agent,
}

#[derive(Clone)]
pub struct Reply {
    /// Not always the agent that was invoked.
    pub agent: Agent,
    pub invocation: Invocation,
    pub mode: SendMode,
    pub reply_to: Option<Label>,
    pub mistake: Option<Mistake>,
    pub shape: Shape,
}

impl Reply {
    /// One text part as JSON, from the agent that was invoked.
    pub fn plain(invocation: Invocation) -> Self {
        Self {
            agent: invocation.agent,
            invocation,
            mode: SendMode::Json,
            reply_to: None,
            mistake: None,
            shape: Shape::PLAIN,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SendMode {
    Json,
    Stream,
    AbortedStream,
    /// It stays open until `FinishStream`.
    OpenStream,
}

#[derive(Clone, Copy)]
pub enum Mistake {
    NoInvocation,
    NoParts,
    OtherGroup(Label),
}

/// A second request under the idempotency key of a reply.
#[derive(Clone, Copy)]
pub enum Retry {
    Same,
    OtherText,
    /// The batch less its last part.
    FewerParts,
    OtherInvocation(Label),
}

#[derive(Clone)]
pub struct Proposal {
    pub agent: Agent,
    pub targets: Vec<Person>,
    /// The group that it leads into. Without one, it proposes a new group.
    pub destination: Option<Label>,
    pub is_short_lived: bool,
    pub has_reason: bool,
}

/// An act that only looks.
#[derive(Clone, Copy)]
pub enum Check {
    History {
        agent: Agent,
        group: Label,
        is_paged: bool,
    },
    Transcript(Label),
    Members(Label),
    Conversation(Agent, Label),
    Invite(Agent, Label),
    Cards(Person, Agent),
    Lookup(Agent, Person),
    /// The agent got no event of this kind but those that the walk has awaited.
    NoOtherEvents(Agent, EventKind),
}

#[derive(Clone, Copy)]
pub enum EventKind {
    Messages,
    EditsAndUnsends,
    Reactions,
    Updates,
    Membership,
    OfOtherGroups,
    Invites,
}

impl EventKind {
    pub const ALL: [Self; 7] = [
        Self::Messages,
        Self::EditsAndUnsends,
        Self::Reactions,
        Self::Updates,
        Self::Membership,
        Self::OfOtherGroups,
        Self::Invites,
    ];
}
