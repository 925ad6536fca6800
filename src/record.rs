//! What a run saw. The runner only adds to it, and the judge decides what it means.
//! Nothing here is redacted yet.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::{Value, json};

use crate::check::Mismatch;
use crate::outcome::Waits;
use crate::secrets::KEPT_BYTES;
use crate::source::{Site, Source};
use crate::suite::{Case, Level, Name, Transport, builtin};
use crate::target::{Request, Response, TEST_AGENT_TOKEN, headers_json};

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

pub struct Exchange {
    /// Unique in the process. A shortened copy keeps it.
    pub id: u64,
    pub actor: Option<String>,
    pub request: Request,
    pub response: Option<Response>,
}

impl Exchange {
    pub fn new(actor: Option<String>, request: Request, response: Option<Response>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Relaxed),
            actor,
            request,
            response,
        }
    }

    /// With no more of each body than a report can show, and one byte to tell that there was more.
    pub fn shortened(exchange: &Arc<Self>) -> Arc<Self> {
        let Self {
            id,
            actor,
            request,
            response,
        } = &**exchange;
        let bodies = [
            request.body.as_deref(),
            response.as_ref().map(|response| &*response.body),
        ];
        if bodies
            .into_iter()
            .flatten()
            .all(|body| body.len() <= KEPT_BYTES + 1)
        {
            return exchange.clone();
        }
        let start = |body: &[u8]| body[..body.len().min(KEPT_BYTES + 1)].to_vec();
        Arc::new(Self {
            id: *id,
            actor: actor.clone(),
            request: Request {
                body: request.body.as_deref().map(|body| start(body).into()),
                ..request.clone()
            },
            response: response.as_ref().map(|whole| Response {
                body: start(&whole.body),
                headers: whole.headers.clone(),
                ..*whole
            }),
        })
    }

    /// `{status, headers, cookies, body}`.
    pub fn response_json(&self) -> Value {
        let none = Response::default();
        let response = self.response.as_ref().unwrap_or(&none);
        json!({
            "status": response.status,
            "headers": headers_json(&response.headers),
            "cookies": response.cookies().collect::<Value>(),
            "body": self.response.as_ref().map(|response| response.json().unwrap_or_else(|| response.text())),
        })
    }

    /// 0 if no response came.
    pub fn status(&self) -> u16 {
        self.response.as_ref().map_or(0, |response| response.status)
    }
}

/// Something that went against a rule.
#[derive(Clone)]
pub struct Breach {
    pub kind: BreachKind,
    /// A requirement, a field of a schema, or a case that covers nothing.
    pub finding: String,
    pub level: Level,
    pub message: String,
    pub site: Site,
    pub mismatches: Vec<Mismatch>,
    pub exchange: Option<Arc<Exchange>>,
    pub trace_id: u128,
    pub circumstances: Circumstances,
    pub story: Story,
    /// The attempt's requests up to here, for a script to send again.
    pub replay: Result<Replay, NoReplay>,
}

/// The last acts before a breach.
#[derive(Clone, Default)]
pub struct Story {
    /// How many came before these.
    pub left_out: usize,
    pub acts: Vec<Act>,
    /// By the ids that they stand for.
    pub names: HashMap<String, String>,
}

/// Something that an actor did.
#[derive(Clone)]
pub struct Act {
    /// They are apart so that each can be cut once it is redacted.
    pub words: Vec<String>,
    /// The id and the status of its last exchange.
    pub answer: Option<(u64, u16)>,
}

#[derive(Clone)]
pub struct Replay {
    /// The label of the world that the exchanges took place in.
    pub world: String,
    pub exchanges: Vec<Arc<Exchange>>,
}

/// Why no script can show a breach again.
#[derive(Clone, Copy, PartialEq)]
pub enum NoReplay {
    /// It depends on when requests meet, or on how they are cut up.
    Timing,
    /// It takes a server that receives them.
    Webhooks,
    /// The attempt was too long or too large to be kept whole.
    Incomplete,
}

#[derive(Clone, PartialEq)]
pub enum BreachKind {
    Step,
    /// No event of these types came.
    MissingEvent(Vec<String>),
    UnwantedEvent {
        event_type: String,
        /// A step has taken the same event under another id.
        is_repeat: bool,
    },
    Schema,
    /// A canary got out.
    Leak,
}

/// What was true of its step when a breach was seen.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Circumstances {
    /// The step names this outcome as one that bad timing explains.
    pub named_as_timing: bool,
    /// The step's time limit, in seconds, had passed.
    pub past_limit: Option<u32>,
    pub in_precondition: bool,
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

/// Why a case cannot run.
#[derive(Clone)]
pub enum Obstacle {
    Interrupted,
    FailFast,
    /// The target or its control API does not work at all.
    Unusable(String),
    NoControlApi {
        url: String,
    },
    NoAgent,
    NoAction(Name),
    NoTransport(Transport),
    RealWaitTooLong,
    OneConnection,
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

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ADD_TO_EVENTS: &str = "to `events` in the target's capabilities";
        match self {
            Self::Interrupted => f.write_str("the run was interrupted"),
            Self::FailFast => f.write_str("--fail-fast stopped the run"),
            Self::Unusable(why) => f.write_str(why),
            Self::NoControlApi { url } => write!(
                f,
                "needs a control API at {url}; serve one, name it with --control-url, or map your own routes with --driver"
            ),
            Self::NoAgent => write!(f, "needs an agent; set {TEST_AGENT_TOKEN}, or serve {}", builtin::CREATE_AGENT),
            Self::NoAction(action) if &**action == builtin::ADVANCE => {
                write!(f, "needs the action {action}; serve it, or wait instead with --real-time")
            }
            Self::NoAction(action) => write!(f, "needs the action {action}; serve it, or map it with --driver"),
            Self::NoTransport(Transport::Poll) => write!(f, "needs long polling; add \"poll\" {ADD_TO_EVENTS}"),
            Self::NoTransport(Transport::Webhook) => {
                write!(f, "needs webhooks to the harness; add \"webhook\" {ADD_TO_EVENTS}")
            }
            Self::RealWaitTooLong => {
                write!(f, "needs {}, since --real-time waits at most 15 minutes a case", builtin::ADVANCE)
            }
            Self::OneConnection => f.write_str(
                "needs two requests at once, and the target serves one connection at a time; give it more threads",
            ),
        }
    }
}
