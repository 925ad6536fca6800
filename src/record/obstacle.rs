//! Why a case cannot run.

use std::fmt;

use crate::suite::{Name, Transport, builtin};
use crate::target::TEST_AGENT_TOKEN;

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
