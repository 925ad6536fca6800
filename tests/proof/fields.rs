//! Each field, status and event type that the reference gives, tampered with in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::proxy::{Call, Layer, on_events, on_reply, visit};
use super::{AT_ONCE, HASTY, PATIENT, Subject, alter, run};
use crate::judge::Ruling;
use crate::outcome::{CaseResult, Outcome, Verdict};
use crate::reference::Revision;
use crate::suite::{Case, Filter};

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
fn kind_of(subject: &Subject, method: &str, path: &str, status: u16) -> Option<String> {
    subject
        .suite
        .contract
        .route(method, path)
        .map(|(route, _)| format!("{route} {status}"))
}

fn kind_of_call(subject: &Subject, call: &Call, status: u16) -> Option<String> {
    kind_of(subject, call.method.as_str(), &call.path, status).filter(|_| !call.is_control())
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
                    event.get_mut("event_id").into_iter().for_each(alter);
                }
            }
        })
    }
}

type Found = Arc<Mutex<BTreeMap<String, BTreeSet<Tampering>>>>;

fn note(found: &Found, kind: String, body: &mut Value, whole: &[Tampering]) {
    let mut found = found.lock().unwrap();
    let all = found.entry(kind).or_default();
    all.extend(whole.iter().cloned());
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
}

/// The bodies of this kind that a case got.
fn bodies(subject: &Subject, result: &CaseResult, kind: &str) -> String {
    let of_kind = result.exchanges.iter().filter(|exchange| {
        let (method, path) = exchange.request.split_once(' ').unwrap();
        kind_of(subject, method, path, exchange.status.unwrap_or(0))
            .is_some_and(|seen| seen == kind)
            || exchange
                .response_body
                .contains(&format!("\"event_type\":\"{kind}\""))
    });
    of_kind
        .flat_map(|exchange| [&exchange.response_body, "\n"])
        .collect()
}

/// The tamperings of one kind after which the verdict is not `failed`.
async fn survivors(
    subject: &'static Subject,
    kind: String,
    tamperings: Vec<Tampering>,
    mut seen: Vec<(Arc<Case>, String)>,
) -> Vec<String> {
    let mut survived = Vec::new();
    for tampering in tamperings {
        let field = tampering
            .name("")
            .rsplit(['/', ' '])
            .filter(|word| *word != "*")
            .nth(1)
            .map(|field| format!("\"{field}\":"));
        let mut order: Vec<usize> = (0..seen.len()).collect();
        order.sort_by_cached_key(|index| {
            field
                .as_ref()
                .is_some_and(|field| !seen[*index].1.contains(field))
        });
        let cases: Vec<_> = order.iter().map(|index| seen[*index].0.clone()).collect();
        let failed = |case: &Ruling| case.outcome == Outcome::Failed;
        let attempt = || {
            run(
                subject,
                vec![tampering.clone().layer(subject, kind.clone())],
                &cases,
                HASTY,
                failed,
            )
        };
        let mut report = attempt().await;
        // On a busy machine the one case that would notice may have timed out.
        if report.verdict == Verdict::Incomplete {
            report = attempt().await;
        }
        let catcher = report
            .cases
            .iter()
            .find(|case| case.outcome == Outcome::Failed && report.verdict == Verdict::Failed);
        match catcher
            .and_then(|catcher| seen.iter().position(|(case, _)| case.name == catcher.name))
        {
            // A case that caught one is likely to catch its neighbour.
            Some(index) => seen[..=index].rotate_right(1),
            None => survived.push(tampering.name(&kind)),
        }
    }
    survived
}

pub async fn prove(subject: &'static Subject) {
    let found = Found::default();
    let (replies, events) = (found.clone(), found.clone());
    let record = vec![
        on_reply(move |call, reply| {
            kind_of_call(subject, call, reply.status)
                .into_iter()
                .for_each(|kind| note(&replies, kind, &mut reply.json, &[Tampering::Status]))
        }),
        on_events(move |page| {
            page.iter_mut().for_each(|event| {
                note(
                    &events,
                    event["event_type"].as_str().unwrap().to_owned(),
                    event,
                    &[Tampering::Lose, Tampering::Repeat],
                )
            })
        }),
    ];
    let report = run(subject, record, &subject.suite.cases, PATIENT, |_| false).await;
    assert_eq!(
        report.verdict,
        Verdict::Passed,
        "with no tampering: {}",
        crate::report::Terminal(&report)
    );
    let results: BTreeMap<_, _> = report.cases.iter().map(|case| (&case.name, case)).collect();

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
        let is_excused = |tampering: &Tampering| {
            unseen
                .iter()
                .any(|line| line.names(&tampering.name(&kind.replace("{id}", "ID"))))
        };
        let (skipped, tamperings): (Vec<_>, Vec<_>) = all.into_iter().partition(is_excused);
        (tried, excused) = (tried + tamperings.len(), excused + skipped.len());
        let cases = subject
            .suite
            .cases
            .iter()
            .map(|case| (case, results[&case.name]))
            .map(|(case, result)| (case, result, bodies(subject, result, &kind)));
        let mut cases: Vec<_> = cases.filter(|(.., bodies)| !bodies.is_empty()).collect();
        // One row of each table first, and the quick ones first among those.
        let mut rows: BTreeMap<_, usize> = BTreeMap::new();
        cases.sort_by_cached_key(|(case, result, _)| {
            (
                *rows
                    .entry((&result.file, result.line))
                    .and_modify(|n| *n += 1)
                    .or_default(),
                case.needs.receiver,
                result.exchanges.len(),
            )
        });
        let cases: Vec<_> = cases
            .into_iter()
            .map(|(case, _, bodies)| (case.clone(), bodies))
            .collect();
        work.extend(
            tamperings
                .chunks(12)
                .map(|some| (kind.clone(), some.to_vec(), cases.clone())),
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
