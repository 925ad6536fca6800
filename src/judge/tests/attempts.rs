//! An attempt for each way in which one can end.

use std::sync::Arc;

use reqwest::Method;

use crate::record::{
    Attempt, Breach, BreachKind, Circumstances, Exchange, NoAnswer, NoReplay, Obstacle, Stop, Story,
};
use crate::source::{Source, Span};
use crate::suite::Level;
use crate::target::{Request, Response};

/// How an attempt ended.
#[derive(Clone, Copy, Debug)]
pub enum End {
    Held,
    Broke,
    BrokeShould,
    BrokeKnown,
    /// A `should` was broken, and a later step needed its value.
    LostValue,
    /// A rule of a helper that the case does not cover.
    BlockedByKnown,
    Violation,
    Timing,
    TimingWith500,
    TimingOfShould,
    TimingAndLeak,
    TimingAndViolation,
    BrokeLate,
    BrokeLateWith500,
    TooSlow,
    Precondition,
    PreconditionWithViolation,
    Unserved,
    /// The request at this position.
    Dropped(u64),
    DroppedAfterWriting,
    DroppedAfterViolation,
    DroppedControl,
    Silence,
    Busy,
    Unavailable,
    Refused,
    Error,
    NotRun,
}

fn exchange(status: u16) -> Arc<Exchange> {
    let request = Request::new(Method::GET, "http://127.0.0.1/x".parse().unwrap());
    Arc::new(Exchange::new(
        None,
        request,
        Some(Response {
            status,
            ..Response::default()
        }),
    ))
}

fn breach(finding: &str, status: u16) -> Breach {
    Breach {
        kind: BreachKind::Step,
        trace_id: 1,
        story: Story::default(),
        replay: Err(NoReplay::Incomplete),
        finding: finding.to_owned(),
        level: if finding == "should" {
            Level::Should
        } else {
            Level::Must
        },
        message: "wrong".to_owned(),
        site: Source::new("case.yaml", "step").site(Span::default()),
        mismatches: Vec::new(),
        exchange: Some(exchange(status)),
        circumstances: Circumstances::default(),
    }
}

pub fn attempt(end: End, own_rule: &str) -> Attempt {
    let plain = Circumstances::default();
    let timing = Circumstances {
        named_as_timing: true,
        ..plain
    };
    let late = Circumstances {
        past_limit: Some(3),
        ..plain
    };
    let in_precondition = Circumstances {
        in_precondition: true,
        ..plain
    };
    let step = |finding, status, circumstances| Breach {
        circumstances,
        ..breach(finding, status)
    };
    let of_kind = |kind, circumstances| Breach {
        kind,
        ..step("other", 200, circumstances)
    };
    let stopped_by = |breaches: Vec<Breach>| {
        let last = breaches.last().unwrap();
        let stop = Stop::Breach {
            finding: last.finding.clone(),
            level: last.level,
        };
        (breaches, Some(stop))
    };
    let unanswered = |position, is_silence, is_control| {
        let (route, breach) = ("GET /x".to_owned(), breach(own_rule, 0));
        Some(Stop::NoAnswer(Box::new(NoAnswer {
            is_silence,
            route,
            position,
            is_control,
            breach,
        })))
    };
    let site = breach("must", 0).site;
    let (breaches, stop) = match end {
        End::Held => (vec![], None),
        End::Broke => stopped_by(vec![breach("must", 200)]),
        End::BrokeShould => (vec![breach("should", 200)], None),
        End::BrokeKnown => (vec![breach("known", 403)], None),
        End::LostValue => stopped_by(vec![breach("should", 200)]),
        End::BlockedByKnown => stopped_by(vec![breach("known", 200)]),
        End::Violation => (vec![of_kind(BreachKind::Schema, plain)], None),
        End::Timing => stopped_by(vec![step("must", 409, timing)]),
        End::TimingWith500 => stopped_by(vec![step("must", 500, timing)]),
        End::TimingOfShould => (vec![step("should", 409, timing)], None),
        End::TimingAndLeak => stopped_by(vec![
            of_kind(BreachKind::Leak, timing),
            step("must", 409, timing),
        ]),
        End::TimingAndViolation => stopped_by(vec![
            of_kind(BreachKind::Schema, timing),
            step("must", 409, timing),
        ]),
        End::BrokeLate => stopped_by(vec![step("must", 202, late)]),
        End::BrokeLateWith500 => stopped_by(vec![step("must", 500, late)]),
        End::TooSlow => (vec![], Some(Stop::TooSlow(3.0))),
        End::Precondition => (
            vec![step("should", 404, in_precondition)],
            Some(Stop::NotApplicable),
        ),
        End::PreconditionWithViolation => {
            let breaches = vec![
                of_kind(BreachKind::Schema, in_precondition),
                step("should", 404, in_precondition),
            ];
            (breaches, Some(Stop::NotApplicable))
        }
        End::Unserved => (vec![breach("should", 404)], Some(Stop::Unserved)),
        End::Dropped(position) => (vec![], unanswered(position, false, false)),
        End::DroppedAfterWriting => (vec![], unanswered(1, false, false)),
        End::DroppedAfterViolation => (
            vec![of_kind(BreachKind::Schema, plain)],
            unanswered(1, false, false),
        ),
        End::DroppedControl => (vec![], unanswered(1, false, true)),
        End::Silence => (vec![], unanswered(1, true, false)),
        End::Busy => (
            vec![],
            Some(Stop::Busy {
                route: "GET /x".to_owned(),
                status: 429,
                site,
            }),
        ),
        End::Unavailable => (
            vec![],
            Some(Stop::Busy {
                route: "GET /x".to_owned(),
                status: 503,
                site,
            }),
        ),
        End::Refused => (vec![], Some(Stop::Refused(exchange(403)))),
        End::Error => (vec![], Some(Stop::error("the control API is broken", site))),
        End::NotRun => (vec![], Some(Stop::NotRun(Obstacle::Interrupted))),
    };
    Attempt {
        breaches,
        stop,
        left_traces: matches!(end, End::DroppedAfterWriting),
        ..Attempt::default()
    }
}
