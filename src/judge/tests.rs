//! The judge's whole policy: a row for each way in which an attempt can end.

use std::sync::Arc;

use reqwest::Method;

use super::{conclude, rule_on, wants_another_attempt};

use crate::describe::Describer;
use crate::outcome::Outcome::{Error, Failed, KnownFailure, NotRun, Passed, Warned};
use crate::outcome::{Outcome, Report, RequirementResult, Standing, Verdict};
use crate::record::{
    Attempt, Breach, BreachKind, CaseRecord, Circumstances, Exchange, NoAnswer, NoReplay, Obstacle,
    Stop, Story,
};
use crate::secrets::Secrets;
use crate::source::{Source, Span};
use crate::suite::files::File;
use crate::suite::{Inputs, Level, Requirement, Suite};
use crate::target::{Request, Response};

const CASES: &str = "
requirements:
  must: { level: must, says: It must. }
  should: { level: should, says: It should. }
cases:
  - { id: must, covers: must, steps: [{ value: 1, matches: 1 }] }
  - { id: should, covers: should, steps: [{ value: 1, matches: 1 }] }
  - { id: timing, covers: must, steps: [{ value: 1, matches: 1, timing: true }] }
  - { id: tries, covers: must, tries: 2, steps: [{ value: 1, matches: 1 }] }";

/// How an attempt ended.
#[derive(Clone, Copy, Debug)]
enum End {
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

fn attempt(end: End, own_rule: &str) -> Attempt {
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

/// Also checks that the judge asks for exactly these attempts.
fn record(suite: &Suite, id: &str, ends: &[End]) -> CaseRecord {
    let case = suite
        .cases
        .iter()
        .find(|case| case.name == format!("own/{id}"))
        .unwrap()
        .clone();
    let own_rule = case.covers[0].id.clone();
    let mut record = CaseRecord {
        found: None,
        case,
        probes: Vec::new(),
        attempts: Vec::new(),
    };
    for (index, end) in ends.iter().enumerate() {
        record.attempts.push(attempt(*end, &own_rule));
        assert_eq!(
            wants_another_attempt(&record),
            index + 1 < ends.len(),
            "{id} {ends:?}, after attempt {index}"
        );
    }
    record
}

fn suite() -> Suite {
    let extra = Some(File {
        name: "own.yaml".to_owned(),
        source: Source::new("own.yaml", CASES),
    });
    Suite::load(Inputs {
        extra,
        only_own: true,
        ..Inputs::default()
    })
    .unwrap()
}

/// The report of a run that has this record and one case that passes.
fn report(suite: &Suite, record: &CaseRecord) -> Report {
    let (base, redactor) = (
        "http://127.0.0.1".parse().unwrap(),
        Secrets::default().redactor(),
    );
    let describer = Describer {
        contract: &suite.contract,
        base: &base,
        redactor: &redactor,
        trace: false,
    };
    let describe = |record: &CaseRecord| {
        describer.case(record, &rule_on(record, |finding| finding == "known"))
    };
    let mut other = describe(&self::record(suite, "should", &[End::Held]));
    other.covers.clear();
    let unjudged = |rule: &Arc<Requirement>| RequirementResult {
        requirement: (**rule).clone(),
        result: Standing::NotRun,
        cases: 0,
    };
    let requirements = record.case.covers.iter().map(unjudged).collect();
    let mut report = Report {
        cases: vec![describe(record), other],
        requirements,
        ..Report::default()
    };
    conclude(&mut report);
    report
}

#[test]
fn what_counts_as_evidence() {
    use End::*;
    use Verdict::{Failed as Red, Incomplete, Passed as Green};
    let wandering: Vec<_> = (0..8).map(Dropped).collect();
    let table: &[(&str, &[End], Outcome, Standing, Verdict)] = &[
        ("must", &[Held], Passed, Standing::Passed, Green),
        // An answer that breaks a rule is broken, whatever other attempts show.
        ("must", &[Broke], Failed, Standing::Failed, Red),
        ("must", &[Violation], Failed, Standing::Passed, Red),
        ("must", &[BrokeShould], Warned, Standing::Passed, Green),
        (
            "must",
            &[DroppedAfterViolation, Held],
            Failed,
            Standing::Passed,
            Red,
        ),
        ("timing", &[Broke], Failed, Standing::Failed, Red),
        ("timing", &[Timing, Broke], Failed, Standing::Failed, Red),
        // The outcome that bad timing explains is broken only if every try ends so.
        (
            "timing",
            &[Timing, Timing, Held],
            Passed,
            Standing::Passed,
            Green,
        ),
        ("timing", &[Timing; 3], Failed, Standing::Failed, Red),
        (
            "timing",
            &[Timing, Dropped(1), Timing, Timing],
            Failed,
            Standing::Failed,
            Red,
        ),
        (
            "timing",
            &[TimingOfShould, Timing, Timing],
            Warned,
            Standing::Passed,
            Green,
        ),
        (
            "timing",
            &[Timing, End::NotRun],
            Outcome::NotRun,
            Standing::NotRun,
            Incomplete,
        ),
        // A 5xx, a leak or a schema violation is never timing.
        ("timing", &[TimingWith500], Failed, Standing::Failed, Red),
        (
            "timing",
            &[TimingAndLeak, Held],
            Failed,
            Standing::Passed,
            Red,
        ),
        (
            "timing",
            &[TimingAndViolation, Held],
            Failed,
            Standing::Passed,
            Red,
        ),
        // With `tries` alone, any step's failure is.
        ("tries", &[Broke, Held], Passed, Standing::Passed, Green),
        (
            "tries",
            &[TimingWith500, Held],
            Passed,
            Standing::Passed,
            Green,
        ),
        ("tries", &[Broke, Broke], Failed, Standing::Failed, Red),
        (
            "tries",
            &[TimingAndLeak, Held],
            Failed,
            Standing::Passed,
            Red,
        ),
        // No answer is no evidence.
        (
            "must",
            &[Dropped(1), Dropped(1), Dropped(1), Held],
            Passed,
            Standing::Passed,
            Green,
        ),
        ("must", &[Silence, Held], Passed, Standing::Passed, Green),
        (
            "must",
            &wandering,
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[DroppedControl; 8],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[DroppedAfterWriting],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "should",
            &[Silence; 2],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        // The same request dropped in each attempt is broken, whatever the case is about.
        ("must", &[Dropped(1); 4], Failed, Standing::Failed, Red),
        ("should", &[Dropped(1); 4], Failed, Standing::Failed, Red),
        // A target that is busy or too slow is not judged.
        ("should", &[Busy], Outcome::Error, Standing::NotRun, Green),
        (
            "should",
            &[Unavailable],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[Busy],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[TooSlow, BrokeLate, Held],
            Passed,
            Standing::Passed,
            Green,
        ),
        (
            "must",
            &[TooSlow; 3],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[BrokeLate; 3],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        ("must", &[BrokeLateWith500], Failed, Standing::Failed, Red),
        (
            "should",
            &[TooSlow; 3],
            Outcome::Error,
            Standing::NotRun,
            Green,
        ),
        // Nor is a case that another finding blocks. Only a known failure lets the run pass then.
        ("must", &[LostValue], Warned, Standing::Blocked, Incomplete),
        (
            "must",
            &[BlockedByKnown],
            KnownFailure,
            Standing::Blocked,
            Green,
        ),
        ("must", &[BrokeKnown], KnownFailure, Standing::Passed, Green),
        ("should", &[LostValue], Warned, Standing::Warned, Green),
        // A precondition, or a feature that is not served, makes the rest not apply.
        (
            "must",
            &[Precondition],
            Warned,
            Standing::NotApplicable,
            Green,
        ),
        (
            "must",
            &[PreconditionWithViolation],
            Warned,
            Standing::NotApplicable,
            Green,
        ),
        ("must", &[Unserved], Warned, Standing::NotApplicable, Green),
        // What is not the target's fault leaves the case unjudged.
        (
            "must",
            &[End::Error],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[Refused],
            Outcome::Error,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "must",
            &[End::NotRun],
            Outcome::NotRun,
            Standing::NotRun,
            Incomplete,
        ),
        (
            "should",
            &[End::NotRun],
            Outcome::NotRun,
            Standing::NotRun,
            Green,
        ),
    ];
    let suite = suite();
    for (id, ends, outcome, standing, verdict) in table {
        let report = report(&suite, &record(&suite, id, ends));
        let case = &report.cases[0];
        assert_eq!(
            (case.outcome, report.requirements[0].result, report.verdict),
            (*outcome, *standing, *verdict),
            "{id} {ends:?}"
        );
        assert_eq!(case.earlier_attempts.len(), ends.len() - 1, "{id} {ends:?}");
        assert!(
            !case.is_flaky() || !report.warnings.is_empty(),
            "{id} {ends:?}"
        );
    }
}

#[test]
fn a_case_that_its_probe_stopped_is_judged_by_that_probe() {
    let suite = suite();
    for (end, outcome, standing) in [
        (End::Unserved, Warned, Standing::NotApplicable),
        (End::Busy, Error, Standing::NotRun),
        (End::NotRun, NotRun, Standing::NotRun),
        (End::LostValue, Warned, Standing::Blocked),
    ] {
        let probes = vec![Arc::new(record(&suite, "should", &[end]))];
        let report = report(
            &suite,
            &CaseRecord {
                probes,
                ..record(&suite, "must", &[])
            },
        );
        assert_eq!(
            (report.cases[0].outcome, report.requirements[0].result),
            (outcome, standing),
            "{end:?}"
        );
    }
}

#[test]
fn no_built_in_case_can_give_up() {
    for case in Suite::load(Inputs::default()).unwrap().cases {
        assert!(!case.any_failure_may_be_timing, "{}", case.name);
        crate::suite::walk(&case.steps, |step| {
            assert!(!step.precondition, "{}", case.name)
        });
    }
}
