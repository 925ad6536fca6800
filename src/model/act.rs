//! What people and agents can do in a walk.

use super::shape::Shape;

/// Names an act, and the group, message or invite that it makes. It stays when other acts are dropped.
/// The later messages of a batch take the numbers that follow, which no act has.
pub type Label = usize;

pub type Person = &'static str;
pub type Agent = &'static str;

pub const PEOPLE: [Person; 4] = ["alice", "bob", "cara", "dan"];
pub const AGENTS: [Agent; 2] = ["bot", "rival"];

/// A person or an agent.
pub type Actor = &'static str;

pub type Emoji = &'static str;

pub const EMOJIS: [Emoji; 2] = ["🔥", "👍"];

pub fn is_agent(actor: Actor) -> bool {
    AGENTS.contains(&actor)
}

#[derive(Clone)]
pub enum Act {
    /// Plants the canary for what only this agent may read, or for what none may.
    Hide(Option<Agent>),
    /// From here on, events are also checked against this rule.
    Mind(Detail),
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
    Update(Label, Change),
    Say(Say),
    Reply(Reply),
    FinishStream(Label),
    Retry(Label, Retry),
    Type {
        agent: Agent,
        asked: Invocation,
    },
    Edit(Actor, Label),
    Unsend(Actor, Label),
    React(Reaction),
    Propose(Proposal),
    /// A proposal under the key of an earlier one.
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
pub enum Change {
    Title,
    Avatar,
    EmptyTitle,
}

#[derive(Clone)]
pub struct Say {
    pub group: Label,
    pub person: Person,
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
pub type Invocation = (Label, Agent);

#[derive(Clone)]
pub struct Reply {
    pub agent: Agent,
    pub asked: Invocation,
    pub way: Way,
    pub reply_to: Option<Label>,
    pub slip: Option<Slip>,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Json,
    Stream,
    AbortedStream,
    /// It stays open until `FinishStream`.
    OpenStream,
}

/// A mistake in a reply.
#[derive(Clone, Copy)]
pub enum Slip {
    NoInvocation,
    NoParts,
    OtherGroup(Label),
}

/// A request under the key of a reply.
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
    pub into: Option<Label>,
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
    NoOtherEvents(Agent, Events),
}

#[derive(Clone, Copy)]
pub enum Events {
    Messages,
    Changes,
    Reactions,
    Updates,
    Membership,
    OfOtherGroups,
    Invites,
}

impl Events {
    pub const ALL: [Self; 7] = [
        Self::Messages,
        Self::Changes,
        Self::Reactions,
        Self::Updates,
        Self::Membership,
        Self::OfOtherGroups,
        Self::Invites,
    ];
}

impl Act {
    /// The same act with one thing less to it.
    pub fn simpler(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        match self.clone() {
            Self::Create {
                creator,
                others,
                crowd,
            } => {
                let create = |others, crowd| Self::Create {
                    creator,
                    others,
                    crowd,
                };
                simpler.extend(one_fewer(&others).map(|others| create(others, crowd)));
                simpler.extend(crowd.then(|| create(others, false)));
            }
            Self::Say(say) => {
                let fewer = one_fewer(&say.picks).map(|picks| Say {
                    picks,
                    ..say.clone()
                });
                simpler.extend(fewer.map(Self::Say));
                for shape in say.shape.simpler() {
                    simpler.push(Self::Say(Say {
                        shape,
                        ..say.clone()
                    }));
                }
                if say.reply_to.is_some() {
                    simpler.push(Self::Say(Say {
                        reply_to: None,
                        ..say
                    }));
                }
            }
            Self::Reply(reply) => {
                for shape in reply.shape.simpler() {
                    simpler.push(Self::Reply(Reply { shape, ..reply }));
                }
                if reply.reply_to.is_some() {
                    simpler.push(Self::Reply(Reply {
                        reply_to: None,
                        ..reply.clone()
                    }));
                }
                if reply.way != Way::Json {
                    simpler.push(Self::Reply(Reply {
                        way: Way::Json,
                        ..reply
                    }));
                }
            }
            Self::Propose(proposal) => {
                let fewer = one_fewer(&proposal.targets).map(|targets| Proposal {
                    targets,
                    ..proposal
                });
                simpler.extend(fewer.map(Self::Propose));
                if proposal.into.is_some() {
                    simpler.push(Self::Propose(Proposal {
                        into: None,
                        ..proposal
                    }));
                }
            }
            Self::Check(Check::History {
                agent,
                group,
                is_paged: true,
            }) => {
                simpler.push(Self::Check(Check::History {
                    agent,
                    group,
                    is_paged: false,
                }));
            }
            _ => {}
        }
        simpler
    }
}

pub fn one_fewer(actors: &[Actor]) -> impl Iterator<Item = Vec<Actor>> {
    (0..actors.len()).map(|index| [&actors[..index], &actors[index + 1..]].concat())
}
