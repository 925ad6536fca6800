//! What a run saw. The runner only adds to it, and the judge decides what it means.
//! Nothing here is redacted yet.

mod breach;
mod exchange;
mod obstacle;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use self::breach::{Act, Breach, BreachKind, Circumstances, NoReplay, Replay, Story};
pub use self::exchange::Exchange;
pub use self::obstacle::Obstacle;
use crate::outcome::Waits;
use crate::source::{Site, Source};
use crate::suite::{Case, Level};

/// How many of its last exchanges an attempt keeps.
pub const KEPT_EXCHANGES: usize = 24;

pub struct Record {
    /// In the order in which they were given.
    pub cases: Vec<CaseRecord>,
    /// The probes of the optional features that those cases need.
    pub probes: Vec<Arc<CaseRecord>>,
}

pub struct CaseRecord {
    pub case: Arc<Case>,
    /// The probes of its features. If one did not finish, the case has no attempt of its own.
    pub probes: Vec<Arc<CaseRecord>>,
    pub attempts: Vec<Attempt>,
    pub found: Option<Found>,
}

/// The case file that is made of a failing walk.
pub struct Found {
    pub path: PathBuf,
    pub source: Arc<Source>,
}

/// One run of a case, in a world of its own.
#[derive(Default)]
pub struct Attempt {
    pub took: Duration,
    /// The last ones, oldest first. None are kept if nothing went wrong.
    pub exchanges: Vec<Arc<Exchange>>,
    pub breaches: Vec<Breach>,
    /// `None` if it ran to its last step.
    pub stop: Option<Stop>,
    pub waits: Waits,
    /// It changed things outside a world of its own, so another attempt would not start afresh.
    pub left_traces: bool,
}

/// Why an attempt did not run to its last step.
pub enum Stop {
    /// The steps after a breach could not run.
    Breach {
        finding: String,
        level: Level,
    },
    /// A `precondition` did not hold.
    NotApplicable,
    /// A probe showed that the target does not serve its feature.
    Unserved,
    /// The target took more than this many seconds over a step.
    TooSlow(f32),
    NoAnswer(Box<NoAnswer>),
    /// The target still asked for a later try when the wait had reached its limit.
    Busy {
        route: String,
        status: u16,
        site: Site,
    },
    /// The app refused a control action. The step that called it says what that means.
    Refused(Arc<Exchange>),
    /// The control API, the driver or the case itself is at fault, or the target is gone.
    Error {
        message: String,
        site: Option<Site>,
    },
    NotRun(Obstacle),
}

/// A request that got no answer from a target that answers others.
pub struct NoAnswer {
    /// It timed out, where otherwise it was cut or met a gateway's page.
    pub is_silence: bool,
    /// Such as `POST /v1/messages`.
    pub route: String,
    /// Equal for the same request in each attempt of a case.
    pub position: u64,
    /// It went to the control API or a driver's route, which the contract does not cover.
    pub is_control: bool,
    /// What is broken if this happens every time.
    pub breach: Breach,
}

impl Stop {
    pub fn error(message: impl Into<String>, site: Site) -> Self {
        Self::Error {
            message: message.into(),
            site: Some(site),
        }
    }

    /// Whether the world is still as the case expects, so that its last checks can be made.
    pub fn is_mild(&self) -> bool {
        matches!(
            self,
            Self::NotApplicable
                | Self::Unserved
                | Self::TooSlow(_)
                | Self::Breach {
                    level: Level::Should,
                    ..
                }
        )
    }
}

impl Attempt {
    pub fn not_run(obstacle: Obstacle) -> Self {
        Self {
            stop: Some(Stop::NotRun(obstacle)),
            ..Self::default()
        }
    }
}

impl CaseRecord {
    /// Whether it is the probe of a feature that the target does not serve.
    pub fn is_unserved(&self) -> bool {
        self.attempts
            .last()
            .is_some_and(|attempt| matches!(attempt.stop, Some(Stop::Unserved)))
    }

    /// Whether its last attempt ran to the last step.
    pub fn finished(&self) -> bool {
        self.attempts
            .last()
            .is_some_and(|attempt| attempt.stop.is_none())
    }
}
