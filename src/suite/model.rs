//! Cases and their steps, checked and ready to run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::expr::Piece;

use super::template::Template;
use crate::check::{Pattern, Schema};
use crate::secrets::SecretFields;
use crate::source::{Site, Span};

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
    /// The rules that are apt to break with it. An entry that ends in `*` stands for each id that starts so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explains: Vec<String>,
}

/// Whether an entry of `explains` stands for an id.
pub fn stands_for(entry: &str, id: &str) -> bool {
    entry
        .strip_suffix('*')
        .map_or(entry == id, |start| id.starts_with(start))
}

pub struct Case {
    pub name: String,
    /// `None` for a user's own case.
    pub profile: Option<String>,
    /// Other profiles that run it.
    pub also_in: Vec<String>,

    /// Of its id.
    pub site: Site,
    /// All of it, as it is written.
    pub whole: Span,
    /// Those that the case names come first, then those that its steps name.
    pub covers: Vec<Arc<Requirement>>,
    /// What a step that names nothing is blamed on.
    pub blame: Option<Arc<Requirement>>,
    pub given: Given,
    pub steps: Vec<Step>,
    pub finally: Vec<Step>,
    pub events: Option<Transport>,
    /// The optional features that it is about.
    pub features: Vec<Name>,
    /// It is broken only if bad timing spoils this many attempts.
    pub tries: u32,
    /// It has `tries` and marks no step, so bad timing may explain the failure of any step.
    pub any_failure_may_be_timing: bool,
    /// Waiting for the throttle could spoil its timing at any step.
    pub skips_throttle: bool,
    pub read_only: bool,
    /// It tries many rules in passing, and is no evidence for them.
    pub spot_check: bool,
    /// A replay in the search for a shorter walk. It waits only briefly for events, and is no evidence.
    pub is_hasty: bool,
    pub needs: Needs,
    pub secret_fields: SecretFields,
}

impl Case {
    pub fn profiles(&self) -> impl Iterator<Item = &String> {
        self.profile.iter().chain(&self.also_in)
    }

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

/// What a case needs from a target.
#[derive(Default)]
pub struct Needs {
    /// Control actions.
    pub actions: BTreeSet<Name>,
    pub env: BTreeSet<String>,
    pub inbox: bool,
    pub receiver: bool,
    pub test_agent: bool,
    /// Some step moves the clock whenever nothing arrives.
    pub clock_at_will: bool,
    /// Some step has `timing` or `takes`.
    pub good_timing: bool,
    /// A guess at how long it takes, to start long cases first.
    pub weight: u32,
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
    /// Its steps are a driver's.
    pub driven: bool,
    /// `None` if the control API serves it.
    pub steps: Option<Vec<Step>>,
    pub result: Option<Template>,
    pub returns: Option<Template>,
    pub accepts: Vec<(Name, Pattern)>,
    pub secret_fields: SecretFields,
    pub covers: Option<Arc<Requirement>>,
    pub read_only: bool,
    pub env: BTreeSet<String>,
    /// What a story says that the actor does, in phrases.
    pub says: Vec<Box<[Piece]>>,
}

pub struct Step {
    /// Of the key that gives it its kind, which may be inside an anchor or a row.
    pub site: Site,
    /// Its item in a list of steps: the whole step, or an alias for it.
    pub listed: Span,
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
    pub timing: Option<Box<Timing>>,
    pub takes: Option<Takes>,
}

/// The outcome of a step that bad timing explains.
pub struct Timing {
    /// A pattern for the status of the response that fails the step.
    pub status: Option<Template>,
    /// Seconds, after which a failure shows only that the target is slow.
    pub slower_than: Option<u32>,
}

/// How many seconds a step takes, beyond the target's usual latency.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Takes {
    pub at_least: Option<f32>,
    pub at_most: Option<f32>,
}

/// The steps of `each` or `repeat`.
pub struct Rounds {
    pub steps: Vec<Step>,
    /// How many rounds run at the same time.
    pub at_once: u32,
}

pub enum Kind {
    Request(Box<WrittenRequest>),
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
    Each(Template, Rounds),
    Repeat {
        times: Template,
        until: Option<Box<Template>>,
        rounds: Rounds,
    },
    Race(Vec<Step>),
    Resume {
        held: Template,
        frames: Option<Box<Template>>,
    },
    /// `resume` with `hold`: more frames for a held request, which stays open.
    Feed {
        held: Template,
        frames: Box<Template>,
    },
    Drop(Template),
    Receiver {
        answers: Vec<ReceiverAnswer>,
    },
    Pause(Duration),
    /// The step of a feature that is unserved if the target does not offer this control action.
    Offered(Name),
    /// The last step of a feature: it is unserved if each of these gets such a status.
    Probe {
        steps: Vec<Step>,
        unserved: Option<Template>,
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
            Self::Steps(steps) | Self::Race(steps) | Self::Probe { steps, .. } => steps,
            Self::Each(_, rounds) | Self::Repeat { rounds, .. } => &rounds.steps,
            _ => &[],
        }
    }

    /// Whether it sends several requests at the same time.
    pub fn is_burst(&self) -> bool {
        match self {
            Self::Race(_) => true,
            Self::Each(_, rounds) | Self::Repeat { rounds, .. } => rounds.at_once > 1,
            _ => false,
        }
    }
}

impl Step {
    /// A step with none of the keys that go with any kind.
    pub fn bare(site: Site, kind: Kind) -> Self {
        Self {
            listed: site.span,
            site,
            kind,
            actor: None,
            filter: None,
            matches: None,
            save: None,
            save_response: None,
            expect: None,
            covers: None,
            precondition: false,
            within: None,
            timing: None,
            takes: None,
        }
    }

    /// The seconds after which the target counts as too slow for this step.
    pub fn time_limit(&self) -> Option<u32> {
        self.within
            .or(self.timing.as_ref().and_then(|timing| timing.slower_than))
    }
}

pub struct WrittenRequest {
    pub method: Method,
    /// Only a driver sends to another base than the target's.
    pub base: Option<Piece>,
    pub path: Vec<Piece>,
    pub headers: Option<Template>,
    pub query: Option<Template>,
    pub body: Option<(Encoding, Template)>,
    pub split: Option<u32>,
    pub pages: Option<Box<Pages>>,
    pub hold: bool,
    pub refused: Vec<u16>,
    /// For a driver's request, the documented route whose place it takes.
    pub stands_for: Option<String>,
}

pub struct Pages {
    /// The field that holds a page's items.
    pub items: Name,
    /// The query for the next page.
    pub next: Template,
    /// The rule that a page breaks if it repeats an item.
    pub covers: Option<Arc<Requirement>>,
}

impl WrittenRequest {
    /// Its path, with a stand-in for each value.
    pub fn sample_path(&self) -> String {
        self.path
            .iter()
            .map(|piece| {
                if let Piece::Text(text) = piece {
                    text
                } else {
                    "x"
                }
            })
            .collect()
    }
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
pub enum ReceiverAnswer {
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
    pub revisions: Option<Vec<String>>,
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
