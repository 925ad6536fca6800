//! The judge's whole policy: a row for each way in which an attempt can end.

mod attempts;

use std::sync::Arc;

use self::attempts::{End, attempt};
use super::{conclude, rule_on, wants_another_attempt};
use crate::describe::Describer;
use crate::outcome::Outcome::{Error, Failed, KnownFailure, NotRun, Passed, Warned};
use crate::outcome::{Outcome, Report, RequirementResult, Standing, Verdict};
use crate::record::CaseRecord;
use crate::secrets::Secrets;
use crate::source::Source;
use crate::suite::files::File;
use crate::suite::{Inputs, Requirement, Suite};

const CASES: &str = "
requirements:
  must: { level: must, says: It must. }
  should: { level: should, says: It should. }
cases:
  - { id: must, covers: must, steps: [{ value: 1, matches: 1 }] }
  - { id: should, covers: should, steps: [{ value: 1, matches: 1 }] }
  - { id: timing, covers: must, steps: [{ value: 1, matches: 1, timing: true }] }
  - { id: tries, covers: must, tries: 2, steps: [{ value: 1, matches: 1 }] }";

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
    let base = "http://127.0.0.1".parse().unwrap();
    let redactor = Secrets::default().redactor();
    let describer = Describer {
        contract: &suite.contract,
        base: &base,
        redactor: &redactor,
        shows_long_bodies: false,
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
    #[rustfmt::skip]
    let table: &[(&str, &[End], Outcome, Standing, Verdict)] = &[
        ("must", &[Held], Passed, Standing::Passed, Green),
        // An answer that breaks a rule is broken, whatever other attempts show.
        ("must", &[Broke], Failed, Standing::Failed, Red),
        ("must", &[Violation], Failed, Standing::Passed, Red),
        ("must", &[BrokeShould], Warned, Standing::Passed, Green),
        ("must", &[DroppedAfterViolation, Held], Failed, Standing::Passed, Red),
        ("timing", &[Broke], Failed, Standing::Failed, Red),
        ("timing", &[Timing, Broke], Failed, Standing::Failed, Red),
        // The outcome that bad timing explains is broken only if every try ends so.
        ("timing", &[Timing, Timing, Held], Passed, Standing::Passed, Green),
        ("timing", &[Timing; 3], Failed, Standing::Failed, Red),
        ("timing", &[Timing, Dropped(1), Timing, Timing], Failed, Standing::Failed, Red),
        ("timing", &[TimingOfShould, Timing, Timing], Warned, Standing::Passed, Green),
        ("timing", &[Timing, End::NotRun], Outcome::NotRun, Standing::NotRun, Incomplete),
        // A 5xx, a leak or a schema violation is never timing.
        ("timing", &[TimingWith500], Failed, Standing::Failed, Red),
        ("timing", &[TimingAndLeak, Held], Failed, Standing::Passed, Red),
        ("timing", &[TimingAndViolation, Held], Failed, Standing::Passed, Red),
        // With `tries` alone, any step's failure is.
        ("tries", &[Broke, Held], Passed, Standing::Passed, Green),
        ("tries", &[TimingWith500, Held], Passed, Standing::Passed, Green),
        ("tries", &[Broke, Broke], Failed, Standing::Failed, Red),
        ("tries", &[TimingAndLeak, Held], Failed, Standing::Passed, Red),
        // No answer is no evidence.
        ("must", &[Dropped(1), Dropped(1), Dropped(1), Held], Passed, Standing::Passed, Green),
        ("must", &[Silence, Held], Passed, Standing::Passed, Green),
        ("must", &wandering, Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[DroppedControl; 8], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[DroppedAfterWriting], Outcome::Error, Standing::NotRun, Incomplete),
        ("should", &[Silence; 2], Outcome::Error, Standing::NotRun, Incomplete),
        // The same request dropped in each attempt is broken, whatever the case is about.
        ("must", &[Dropped(1); 4], Failed, Standing::Failed, Red),
        ("should", &[Dropped(1); 4], Failed, Standing::Failed, Red),
        // A target that is busy or too slow is not judged.
        ("should", &[Busy], Outcome::Error, Standing::NotRun, Green),
        ("should", &[Unavailable], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[Busy], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[TooSlow, BrokeLate, Held], Passed, Standing::Passed, Green),
        ("must", &[TooSlow; 3], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[BrokeLate; 3], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[BrokeLateWith500], Failed, Standing::Failed, Red),
        ("should", &[TooSlow; 3], Outcome::Error, Standing::NotRun, Green),
        // Nor is a case that another finding blocks. Only a known failure lets the run pass then.
        ("must", &[LostValue], Warned, Standing::Blocked, Incomplete),
        ("must", &[BlockedByKnown], KnownFailure, Standing::Blocked, Green),
        ("must", &[BrokeKnown], KnownFailure, Standing::Passed, Green),
        ("should", &[LostValue], Warned, Standing::Warned, Green),
        // A precondition, or a feature that is not served, makes the rest not apply.
        ("must", &[Precondition], Warned, Standing::NotApplicable, Green),
        ("must", &[PreconditionWithViolation], Warned, Standing::NotApplicable, Green),
        ("must", &[Unserved], Warned, Standing::NotApplicable, Green),
        // What is not the target's fault leaves the case unjudged.
        ("must", &[End::Error], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[Refused], Outcome::Error, Standing::NotRun, Incomplete),
        ("must", &[End::NotRun], Outcome::NotRun, Standing::NotRun, Incomplete),
        ("should", &[End::NotRun], Outcome::NotRun, Standing::NotRun, Green),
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
        crate::suite::visit_steps(&case.steps, |step| {
            assert!(!step.precondition, "{}", case.name)
        });
    }
}
