//! What passes down through nested steps, and what comes back up when they stop.

use std::sync::Arc;

use serde_json::Value;

use super::breach::Blame;
use super::world::Exchange;
use crate::source::{Site, Span};
use crate::suite::Level;

/// Why steps did not run to their end.
pub enum Stop {
    /// A breach is on record, under this finding.
    Breach {
        finding: String,
        level: Level,
    },
    /// The app refused a control action.
    Refused(Option<Arc<Exchange>>),
    /// After a broken `should`, the rest does not apply.
    Moot,
    /// The target took longer than a step's `within`, so it is not judged.
    TooSlow(u32),
    Error {
        message: String,
        site: Option<Site>,
        hung_up: bool,
    },
    NotRun(String),
}

pub type Flow<T> = Result<T, Stop>;

/// What a step inherits from those around it.
#[derive(Clone, Default)]
pub struct Context {
    pub actor: Option<Arc<Value>>,
    /// Named by the outermost step that names one.
    pub named: Blame,
    /// Inside an action, the case's step that called it.
    pub caller: Option<Site>,
    /// A fault here is the driver's or the control API's, not the contract's.
    pub control: bool,
    /// What is done here causes no event that the case is about.
    pub passive: bool,
    /// Requests go out at once, past the throttle.
    pub urgent: bool,
}

impl Context {
    pub fn actor_field(&self, field: &str) -> Option<&str> {
        self.actor.as_ref()?.get(field)?.as_str()
    }

    /// Where to point a reader: at their case, not into a helper that it calls.
    pub fn site(&self, step: &Site, span: Option<Span>) -> Site {
        match &self.caller {
            Some(caller) if !self.control => caller.clone(),
            _ => step.source.site(span.unwrap_or(step.span)),
        }
    }
}

/// The values of work done side by side, or else the gravest of its stops.
pub fn all_of<T>(ends: Vec<Flow<T>>) -> Flow<Vec<T>> {
    let (done, stopped): (Vec<_>, Vec<_>) = ends.into_iter().partition(Result::is_ok);
    let gravest = stopped
        .into_iter()
        .filter_map(Result::err)
        .min_by_key(|stop| (stop.is_mild(), !matches!(stop, Stop::Error { .. })));
    gravest.map_or_else(|| done.into_iter().collect(), Err)
}

impl Stop {
    /// It makes the case a warning, and no more.
    pub fn is_mild(&self) -> bool {
        matches!(
            self,
            Self::Moot
                | Self::TooSlow(_)
                | Self::Breach {
                    level: Level::Should,
                    ..
                }
        )
    }

    pub fn error(message: impl Into<String>, site: Site) -> Self {
        Self::Error {
            message: message.into(),
            site: Some(site),
            hung_up: false,
        }
    }
}
