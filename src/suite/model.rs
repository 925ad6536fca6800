//! Cases and their steps, checked and ready to run.

use std::sync::Arc;

use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::expr::Piece;
use super::needs::Needs;
use super::template::Template;
use crate::check::Schema;
use crate::source::Site;

pub type Name = Arc<str>;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Must,
    Should,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Poll,
    Webhook,
}

/// A rule of the contract.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Requirement {
    pub id: String,
    pub level: Level,
    pub says: String,
    /// The docs page and section.
    pub source: Option<String>,
    pub link: Option<String>,
    /// Why no case can cover it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
    /// From, stimulus, to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transition: Option<[String; 3]>,
}

pub struct Case {
    pub name: String,
    /// `None` for a user's own case.
    pub profile: Option<String>,
    pub site: Site,
    /// Those that the case names come first, then those that its steps name.
    pub covers: Vec<Arc<Requirement>>,
    /// What a step that names nothing is blamed on.
    pub blame: Option<Arc<Requirement>>,
    pub given: Given,
    pub steps: Vec<Step>,
    pub finally: Vec<Step>,
    pub events: Option<Transport>,
    pub tries: u32,
    pub read_only: bool,
    pub needs: Needs,
}

impl Case {
    pub fn level(&self) -> Level {
        let has_no_blame = self.blame.is_none().then_some(Level::Must);
        self.covers
            .iter()
            .map(|requirement| requirement.level)
            .chain(has_no_blame)
            .min()
            .unwrap_or(Level::Must)
    }
}

#[derive(Default)]
pub struct Given {
    pub people: Vec<Name>,
    pub agents: Vec<Name>,
    pub crowds: Vec<(Name, u32)>,
    /// A name, the person and the agent.
    pub direct: Vec<(Name, Name, Name)>,
    /// A name and the members, the creator first.
    pub groups: Vec<(Name, Vec<Name>)>,
}

pub struct Action {
    pub site: Site,
    pub params: Vec<Name>,
    pub optional: Vec<(Name, Option<Template>)>,
    /// An act in the app, whether the control API or a driver does it. Its faults are not the contract's.
    pub control: bool,
    /// `None` if the control API serves it.
    pub steps: Option<Vec<Step>>,
    pub result: Option<Template>,
    pub returns: Option<Template>,
    pub covers: Option<Arc<Requirement>>,
    pub read_only: bool,
    pub env: std::collections::BTreeSet<String>,
}

pub struct Step {
    pub site: Site,
    /// `Some(None)` is `as: null`.
    pub actor: Option<Option<Box<Template>>>,
    pub kind: Kind,
    pub filter: Option<Box<Template>>,
    pub matches: Option<Box<Template>>,
    pub save: Option<Name>,
    pub save_response: Option<Name>,
    pub expect: Option<Box<Expect>>,
    pub covers: Option<Arc<Requirement>>,
    pub precondition: bool,
    pub within: Option<u32>,
}

pub enum Kind {
    Request(Box<Request>),
    Do {
        action: Name,
        with: Vec<(Name, Template)>,
        refused: Refusal,
    },
    Event {
        watch: Box<Watch>,
        once: bool,
    },
    NoEvent(Box<Watch>),
    Canary {
        hidden_from: Vec<Template>,
    },
    Value(Template),
    Steps(Vec<Step>),
    Each(Template, Vec<Step>),
    Repeat {
        times: Template,
        until: Option<Box<Template>>,
        steps: Vec<Step>,
    },
    Race(Vec<Step>),
    Resume {
        held: Template,
        frames: Option<Box<Template>>,
    },
    Drop(Template),
    Receiver {
        answers: Vec<Answer>,
    },
}

/// Whether the app is to refuse an act.
#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    No,
    Yes,
    Either,
}

impl Kind {
    pub fn nested(&self) -> &[Step] {
        match self {
            Self::Steps(steps)
            | Self::Each(_, steps)
            | Self::Repeat { steps, .. }
            | Self::Race(steps) => steps,
            _ => &[],
        }
    }
}

pub struct Request {
    pub method: Method,
    /// Only a driver sends to another base than the target's.
    pub base: Option<Piece>,
    pub path: Vec<Piece>,
    pub headers: Option<Template>,
    pub query: Option<Template>,
    pub body: Option<(Encoding, Template)>,
    pub split: Option<u32>,
    /// The field that holds the items, and the query for the next page.
    pub pages: Option<(Name, Box<Template>)>,
    pub hold: bool,
    pub refused: Vec<u16>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Json,
    Text,
    Base64,
    Stream,
}

#[derive(Default)]
pub struct Expect {
    pub status: Option<Template>,
    pub headers: Option<Template>,
    pub body: Option<Template>,
    pub schema: Option<Arc<Schema>>,
}

pub struct Watch {
    pub types: Vec<String>,
    pub at: Option<Template>,
    pub advancing: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Answer {
    Status(u16),
    HangUp,
}

/// What a target says of itself, in its control API or in a driver file.
#[derive(Clone, Default, Deserialize)]
pub struct Declared {
    pub implementation: Option<Implementation>,
    pub clock: Option<Clock>,
    /// Text, since a later protocol may know other transports.
    pub events: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Implementation {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    PerWorld,
    Shared,
    None,
}
