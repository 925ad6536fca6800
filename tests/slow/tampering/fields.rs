//! Each field, status and event type that the reference gives, tampered with in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};
use relay_conformance::proving::{Case, Filter, Outcome, Ruling, Terminal, Verdict};
use relay_conformance::reference::Revision;
use serde_json::{Value, json};

use super::{AT_ONCE, HASTY, PATIENT, STEADY, Subject, alter, run};
use crate::support::proxy::{Call, Layer, on_events, on_reply, visit};

/// Changes a response's status and body, or the list that one event becomes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Tampering {
    Drop(String),
    Retype(String),
    Alter(String),
    Status,
    Lose,
    Repeat,
}

/// Such as `POST /v1/messages 202`.
fn kind_of_call(subject: &Subject, call: &Call, status: u16) -> Option<String> {
    let (route, _) = subject
        .suite
        .contract
        .route(call.method.as_str(), &call.path)?;
    Some(format!("{route} {status}"))
}

impl Tampering {
    fn name(&self, kind: &str) -> String {
        match self {
            Self::Drop(path) => format!("{kind} {path} drop"),
            Self::Retype(path) => format!("{kind} {path} retype"),
            Self::Alter(path) => format!("{kind} {path} alter"),
            Self::Status => format!("{kind} status"),
            Self::Lose => format!("{kind} lose"),
            Self::Repeat => format!("{kind} repeat"),
        }
    }

    fn apply(&self, body: &mut Value) {
        visit(body, "", &mut |at, value| match self {
            Self::Drop(path) => {
                if let Some(((_, key), fields)) = path
                    .rsplit_once('/')
                    .filter(|(parent, _)| *parent == at)
                    .zip(value.as_object_mut())
                {
                    fields.remove(key);
                }
            }
            Self::Retype(path) if path == at => {
                *value = if value.is_number() {
                    json!(value.to_string())
                } else {
                    json!(7.5)
                }
            }
            Self::Alter(path) if path == at => alter(value),
            _ => {}
        });
    }

    fn layer(self, subject: &'static Subject, kind: String) -> Layer {
        if kind.contains(' ') {
            return on_reply(move |call, reply| {
                if kind_of_call(subject, call, reply.status).as_ref() == Some(&kind) {
                    self.apply(&mut reply.json);
                    reply.status = match (&self, reply.status) {
                        (Self::Status, 200) => 201,
                        (Self::Status, 201..400) => 200,
                        (Self::Status, _) => 400,
                        (_, status) => status,
                    };
                }
            });
        }
        on_events(move |events| {
            for mut event in std::mem::take(events) {
                let copies = match self {
                    _ if event["event_type"] != kind => 1,
                    Self::Lose => 0,
                    Self::Repeat => 2,
                    _ => {
                        self.apply(&mut event);
                        1
                    }
                };
                for _ in 0..copies {
                    events.push(event.clone());
                    if let Some(id) = event.get_mut("event_id") {
                        alter(id);
                    }
                }
            }
        })
    }
}

/// By kind, each tampering that has something to work on, with the cases in which it has.
type Found = Arc<Mutex<BTreeMap<String, BTreeMap<Tampering, BTreeSet<String>>>>>;

/// `call` is `None` for an event that may have come by webhook.
fn note(found: &Found, kind: String, call: Option<&Call>, body: &mut Value, whole: &[Tampering]) {
    let mut all: BTreeSet<_> = whole.iter().cloned().collect();
    visit(body, "", &mut |path, value| {
        // A page's events are kinds of their own, and what is inside a data part is the sender's.
        if path.is_empty() || path.starts_with("/events/") || path.contains("/parts/*/data/") {
            return;
        }
        all.insert(Tampering::Retype(path.to_owned()));
        all.extend((!path.ends_with('*')).then(|| Tampering::Drop(path.to_owned())));
        let alterable = !value.is_null() && !value.is_object() && *value != json!([]);
        all.extend(alterable.then(|| Tampering::Alter(path.to_owned())));
    });
    let user_agent = call.map(|call| call.headers["user-agent"].to_str().unwrap());
    let case = user_agent.and_then(|agent| agent.split(['(', ')']).nth(1));
    let mut found = found.lock().unwrap();
    let of_kind = found.entry(kind).or_default();
    for tampering in all {
        of_kind
            .entry(tampering)
            .or_default()
            .extend(case.map(str::to_owned));
    }
}

/// The tamperings of one kind after which the verdict is not `failed`. `order` has all cases, the best to try first.
async fn survivors(
    subject: &'static Subject,
    kind: String,
    tamperings: Vec<(Tampering, BTreeSet<String>)>,
    mut order: Vec<Arc<Case>>,
) -> Vec<String> {
    let (mut survived, is_an_event) = (Vec::new(), !kind.contains(' '));
    for (tampering, met_in) in tamperings {
        // A delivery does not tell whose case it is.
        let may_notice =
            |case: &&Arc<Case>| met_in.contains(&case.name) || (is_an_event && case.needs.receiver);
        let cases: Vec<_> = order.iter().filter(may_notice).cloned().collect();
        let failed = |case: &Ruling| case.outcome == Outcome::Failed;
        let attempt = |flags| {
            run(
                subject,
                vec![tampering.clone().layer(subject, kind.clone())],
                &cases,
                flags,
                failed,
            )
        };
        let mut report = attempt(HASTY).await;
        if report.verdict != Verdict::Failed {
            report = attempt(STEADY).await;
        }
        let catcher = report
            .cases
            .iter()
            .find(|case| case.outcome == Outcome::Failed && report.verdict == Verdict::Failed);
        match catcher.and_then(|catcher| order.iter().position(|case| case.name == catcher.name)) {
            // A case that caught one is likely to catch its neighbour.
            Some(index) => order[..=index].rotate_right(1),
            None => {
                // Each survivor costs a run of many cases, so they are told as they come.
                eprintln!("passed: {}", tampering.name(&kind));
                survived.push(tampering.name(&kind));
            }
        }
    }
    survived
}

pub async fn prove(subject: &'static Subject) {
    let found = Found::default();
    let (replies, events) = (found.clone(), found.clone());
    let note_event = |found: &Found, call: Option<&Call>, event: &mut Value| {
        let kind = event["event_type"].as_str().unwrap().to_owned();
        note(
            found,
            kind,
            call,
            event,
            &[Tampering::Lose, Tampering::Repeat],
        );
    };
    let record = vec![
        on_reply(move |call, reply| {
            if let Some(kind) = kind_of_call(subject, call, reply.status) {
                note(
                    &replies,
                    kind,
                    Some(call),
                    &mut reply.json,
                    &[Tampering::Status],
                );
            }
            let page = reply
                .json
                .get_mut("events")
                .and_then(Value::as_array_mut)
                .filter(|_| !call.is_control());
            page.into_iter()
                .flatten()
                .for_each(|event| note_event(&replies, Some(call), event));
        }),
        on_events(move |page| {
            page.iter_mut()
                .for_each(|event| note_event(&events, None, event))
        }),
    ];
    let report = run(subject, record, &subject.suite.cases, PATIENT, |_| false).await;
    assert_eq!(
        report.verdict,
        Verdict::Passed,
        "with no tampering: {}",
        Terminal(&report)
    );
    // One row of each table first, and the quick ones first among those.
    let results: BTreeMap<_, _> = report.cases.iter().map(|case| (&case.name, case)).collect();
    let (mut order, mut rows) = (subject.suite.cases.clone(), BTreeMap::new());
    order.sort_by_cached_key(|case| {
        let result = results[&case.name];
        let row = rows
            .entry((&result.file, result.line))
            .and_modify(|n| *n += 1)
            .or_insert(0);
        (case.needs.receiver, *row, result.exchanges.len())
    });

    let of_revision = match subject.revision {
        Revision::July31 => include_str!("unseen.2026-07-31.txt"),
        Revision::August22 => include_str!("unseen.2026-08-22.txt"),
    };
    let lines = include_str!("unseen.txt")
        .lines()
        .chain(of_revision.lines())
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let unseen: Vec<Filter> = lines.map(|line| line.parse().unwrap()).collect();
    let (mut tried, mut excused) = (0, 0);
    let found = std::mem::take(&mut *found.lock().unwrap());
    assert!(
        subject
            .suite
            .contract
            .events
            .keys()
            .all(|kind| found.contains_key(kind))
    );
    let mut work = Vec::new();
    for (kind, all) in found {
        let is_excused = |(tampering, _): &(Tampering, _)| {
            unseen
                .iter()
                .any(|line| line.names(&tampering.name(&kind.replace("{id}", "ID"))))
        };
        let (skipped, tamperings): (Vec<_>, Vec<_>) = all.into_iter().partition(is_excused);
        (tried, excused) = (tried + tamperings.len(), excused + skipped.len());
        work.extend(
            tamperings
                .chunks(12)
                .map(|some| (kind.clone(), some.to_vec(), order.clone())),
        );
    }
    let each = stream::iter(work)
        .map(|(kind, tamperings, cases)| survivors(subject, kind, tamperings, cases));
    let survived: Vec<String> = each.buffer_unordered(AT_ONCE).concat().await;
    println!("{tried} tamperings tried, {excused} that the contract allows or cannot see");
    assert!(
        survived.is_empty(),
        "{} of {tried} passed:\n{}",
        survived.len(),
        survived.join("\n")
    );
}
