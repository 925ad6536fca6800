//! The simpler forms of an act, which are tried when a failing walk is shrunk.

use super::act::{Act, Check, Proposal, Reply, Say, SendMode};
use super::actors::{Actor, Person};
use super::shape::Shape;

impl Act {
    /// The same act with one thing less to it.
    pub fn simpler(&self) -> Vec<Self> {
        match *self {
            Self::Create {
                creator,
                ref others,
                crowd,
            } => simpler_creations(creator, others, crowd),
            Self::Say(ref say) => simpler_says(say).into_iter().map(Self::Say).collect(),
            Self::Reply(ref reply) => simpler_replies(reply)
                .into_iter()
                .map(Self::Reply)
                .collect(),
            Self::Propose(ref proposal) => simpler_proposals(proposal)
                .into_iter()
                .map(Self::Propose)
                .collect(),
            Self::Check(Check::History {
                agent,
                group,
                is_paged: true,
            }) => vec![Self::Check(Check::History {
                agent,
                group,
                is_paged: false,
            })],
            _ => Vec::new(),
        }
    }
}

fn simpler_creations(creator: Person, others: &[Actor], crowd: bool) -> Vec<Act> {
    let create = |others, crowd| Act::Create {
        creator,
        others,
        crowd,
    };
    let mut simpler = Vec::new();
    for fewer in one_fewer(others) {
        simpler.push(create(fewer, crowd));
    }
    if crowd {
        simpler.push(create(others.to_vec(), false));
    }
    simpler
}

fn simpler_says(say: &Say) -> Vec<Say> {
    let mut simpler = Vec::new();
    for picks in one_fewer(&say.picks) {
        simpler.push(Say {
            picks,
            ..say.clone()
        });
    }
    for shape in simpler_shapes(&say.shape) {
        simpler.push(Say {
            shape,
            ..say.clone()
        });
    }
    if say.reply_to.is_some() {
        simpler.push(Say {
            reply_to: None,
            ..say.clone()
        });
    }
    simpler
}

fn simpler_replies(reply: &Reply) -> Vec<Reply> {
    let mut simpler = Vec::new();
    for shape in simpler_shapes(&reply.shape) {
        simpler.push(Reply { shape, ..*reply });
    }
    if reply.reply_to.is_some() {
        simpler.push(Reply {
            reply_to: None,
            ..reply.clone()
        });
    }
    if reply.mode != SendMode::Json {
        simpler.push(Reply {
            mode: SendMode::Json,
            ..reply.clone()
        });
    }
    simpler
}

fn simpler_proposals(proposal: &Proposal) -> Vec<Proposal> {
    let mut simpler = Vec::new();
    for targets in one_fewer(&proposal.targets) {
        simpler.push(Proposal {
            targets,
            ..*proposal
        });
    }
    if proposal.destination.is_some() {
        simpler.push(Proposal {
            destination: None,
            ..proposal.clone()
        });
    }
    simpler
}

fn simpler_shapes(shape: &Shape) -> Vec<Shape> {
    let mut simpler = Vec::new();
    for mentions in one_fewer(&shape.mentions) {
        simpler.push(Shape { mentions, ..*shape });
    }
    if shape.parts > 1 {
        simpler.push(Shape {
            parts: shape.parts - 1,
            ..shape.clone()
        });
    }
    simpler
}

/// Each list that leaves one of the actors out.
fn one_fewer(actors: &[Actor]) -> impl Iterator<Item = Vec<Actor>> {
    (0..actors.len()).map(|index| [&actors[..index], &actors[index + 1..]].concat())
}
