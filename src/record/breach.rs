//! Something that went against a rule, with what led up to it.

use std::collections::HashMap;
use std::sync::Arc;

use super::exchange::Exchange;
use crate::check::Mismatch;
use crate::source::Site;
use crate::suite::Level;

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
