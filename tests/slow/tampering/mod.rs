//! The suite never passes a broken server: each way of tampering with the reference has to fail a run.

mod aimed;
mod fields;
mod musts;

use std::sync::Arc;
use std::time::Duration;

use relay_conformance::proving::{Case, Flags, Inputs, Report, Ruling, Suite, run_until};
use relay_conformance::reference::Revision;
use serde_json::Value;

use crate::support::proxy::{Layer, Proxy};
use crate::support::reference_of;

/// How many tamperings are tried at once. They mostly wait for events that never come.
const AT_ONCE: usize = 12;
/// The reference has an event ready at once, and the runner always looks a last time, so this can be short.
const HASTY: Flags = Flags {
    jobs: 2,
    timeout: Duration::from_millis(700),
    trace: false,
};
/// For a second look at what `HASTY` did not catch, since a stall of the machine is enough for that.
const STEADY: Flags = Flags {
    timeout: Duration::from_secs(5),
    ..HASTY
};
const PATIENT: Flags = Flags {
    jobs: 16,
    timeout: Duration::from_secs(20),
    trace: true,
};

/// One revision's suite, and its reference server.
struct Subject {
    revision: Revision,
    suite: Arc<Suite>,
    upstream: String,
}

impl Subject {
    /// It is leaked, since the layers of a proxy have to own what they use.
    fn start(revision: Revision) -> &'static Self {
        let upstream = reference_of(revision);
        let inputs = Inputs {
            revision: Some(revision.date()),
            ..Inputs::default()
        };
        let suite = Arc::new(Suite::load(inputs).unwrap());
        Box::leak(Box::new(Self {
            revision,
            suite,
            upstream,
        }))
    }
}

macro_rules! prove {
    ($name:ident, $revision:ident) => {
        mod $name {
            use super::{Revision, Subject, fields, musts};

            #[tokio::test(flavor = "multi_thread")]
            async fn tampering_with_any_field_status_or_event_fails_the_run() {
                fields::prove(Subject::start(Revision::$revision)).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn every_must_is_tripped_by_some_tampering() {
                musts::prove(Subject::start(Revision::$revision)).await;
            }
        }
    };
}
prove!(july_31, July31);
prove!(august_22, August22);

/// Runs cases through a proxy, until `enough` says so.
async fn run(
    subject: &Subject,
    layers: Vec<Layer>,
    cases: &[Arc<Case>],
    flags: Flags,
    enough: impl Fn(&Ruling) -> bool,
) -> Report {
    let proxy = Proxy::start(&subject.upstream, layers).await;
    run_until(&proxy.url, &subject.suite, cases, flags, enough)
        .await
        .unwrap()
}

/// Another value of the same type, which its schema allows where that can be done.
fn alter(value: &mut Value) {
    const CHOICES: [&[&str]; 8] = [
        &["user", "agent"],
        &["sent", "failed"],
        &["pending", "expired", "active", "completed"],
        &["invited", "accepted", "declined"],
        &["direct", "group"],
        &["add", "remove"],
        &["like", "love"],
        &["membership.added", "membership.removed", "membership.left"],
    ];
    *value = match value.take() {
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => (number.as_i64().unwrap_or(0) + 1).into(),
        Value::Array(items) => items.into_iter().skip(1).collect(),
        Value::String(mut text) => {
            let next = |choices: &&[&'static str]| {
                Some(
                    choices
                        [(choices.iter().position(|choice| **choice == text)? + 1) % choices.len()],
                )
            };
            if let Some(other) = CHOICES.iter().find_map(next) {
                other.into()
            } else if let Ok(time) = text.parse::<jiff::Timestamp>() {
                (time - Duration::from_secs(3 * 86_400)).to_string().into()
            } else {
                let last = if text.pop() == Some('0') { '1' } else { '0' };
                format!("{text}{last}").into()
            }
        }
        other => other,
    };
}
