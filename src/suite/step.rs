//! The steps of a case or an action.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;

use super::requirement::Requirement;
use super::values::{Name, Piece, Template};
use crate::check::Schema;
use crate::source::{Site, Span};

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
