//! From the cases' results to those of the requirements, and the verdicts. A run and a merge both end here.

use std::collections::HashMap;

use super::{findings, warnings};
use crate::outcome::{
    CaseResult, Finding, KnownFailure, Named, Outcome, Report, Standing, Verdict,
};
use crate::suite::{Filter, Level, Requirement};

/// Fills in all of a report that follows from its cases.
pub fn conclude(report: &mut Report) {
    report.findings = findings::find(report);
    report.warnings = report
        .notices
        .iter()
        .cloned()
        .chain(warnings::of(&report.cases))
        .collect();
    judge_requirements(report);
    for known in &mut report.known_failures {
        known.stale = report.gaps.is_empty() && now_passes(known, &report.cases);
    }

    let of_profile = |(profile, size): (&String, &usize)| {
        let cases: Vec<_> = report
            .cases
            .iter()
            .filter(|case| case.is_in(profile))
            .collect();
        (!cases.is_empty()).then(|| {
            (
                profile.clone(),
                verdict_on(report, &cases, cases.len() == *size),
            )
        })
    };
    report.profiles = report
        .selection
        .profiles
        .iter()
        .filter_map(of_profile)
        .collect();
    let has_all_cases = |(profile, size): (&String, &usize)| {
        report
            .cases
            .iter()
            .filter(|case| case.is_in(profile))
            .count()
            == *size
    };
    let is_whole = report.selection.profiles.iter().all(has_all_cases)
        && report.cases.iter().all(|case| case.profile.is_some());
    report.verdict = if report.known_failures.iter().any(|known| known.stale) {
        Verdict::Failed
    } else {
        verdict_on(report, &report.cases.iter().collect::<Vec<_>>(), is_whole)
    };
}

/// Whether a case failed, or leaves a `must` unjudged for a reason that no known failure excuses.
pub fn keeps_run_from_passing(report: &Report, case: &CaseResult) -> bool {
    match case.outcome {
        Outcome::Failed => true,
        Outcome::Error | Outcome::NotRun => case.level == Level::Must,
        Outcome::Passed | Outcome::KnownFailure => false,
        Outcome::Warned => {
            let blocker = case
                .failures
                .iter()
                .find(|failure| case.blocked_by.as_ref() == Some(&failure.finding));
            blocker.is_some_and(|failure| !failure.known)
                && case.covers.iter().any(|id| report.untested.contains(id))
        }
    }
}

fn verdict_on(report: &Report, cases: &[&CaseResult], is_whole: bool) -> Verdict {
    let lacks_evidence = cases
        .iter()
        .any(|case| keeps_run_from_passing(report, case));
    if cases.iter().any(|case| case.outcome == Outcome::Failed) {
        Verdict::Failed
    } else if !report.gaps.is_empty() || lacks_evidence || cases.iter().all(|case| case.undecided())
    {
        Verdict::Incomplete
    } else if is_whole && report.selection.built_in && report.known_failures.is_empty() {
        Verdict::Certified
    } else {
        Verdict::Passed
    }
}

fn judge_requirements(report: &mut Report) {
    let findings: HashMap<&str, &Finding> = report
        .findings
        .iter()
        .map(|finding| (finding.id.as_str(), finding))
        .collect();
    let mut covering: HashMap<&str, Vec<&CaseResult>> = HashMap::new();
    for case in &report.cases {
        for id in &case.covers {
            covering.entry(id).or_default().push(case);
        }
    }
    report.untested.clear();
    for judged in &mut report.requirements {
        let rule = &judged.requirement;
        let cases = covering
            .get(rule.id.as_str())
            .map_or(&[][..], Vec::as_slice);
        judged.cases = cases.len();
        judged.result = standing(rule, findings.get(rule.id.as_str()).copied(), cases);
        if rule.level == Level::Must
            && matches!(judged.result, Standing::Blocked | Standing::NotRun)
        {
            report.untested.push(rule.id.clone());
        }
    }
}

fn standing(rule: &Requirement, finding: Option<&Finding>, cases: &[&CaseResult]) -> Standing {
    // A precondition or an unserved feature ended it.
    let does_not_apply =
        |case: &&CaseResult| case.outcome == Outcome::Warned && case.blocked_by.is_none();
    match finding {
        Some(finding) if finding.known => Standing::KnownFailure,
        Some(finding) if finding.level == Level::Must => Standing::Failed,
        Some(_) => Standing::Warned,
        None if rule.untestable.is_some() && cases.is_empty() => Standing::Untestable,
        None if cases.is_empty() || cases.iter().any(|case| case.undecided()) => Standing::NotRun,
        None if cases.iter().any(|case| case.finished) => Standing::Passed,
        None if cases.iter().all(does_not_apply) => Standing::NotApplicable,
        None => Standing::Blocked,
    }
}

/// Whether the run showed that an entry passes. Only a run of all of its cases, each to its end, can.
pub fn now_passes(known: &KnownFailure, cases: &[CaseResult]) -> bool {
    let glob = known
        .entry
        .parse::<Filter>()
        .ok()
        .filter(|_| !known.is_exact);
    let concerns = |case: &&CaseResult| match known.names {
        Named::Cases => {
            case.name == known.entry || glob.as_ref().is_some_and(|glob| glob.names(&case.name))
        }
        Named::Requirement => case.covers.contains(&known.entry),
        Named::Finding => true,
    };
    let concerned: Vec<_> = cases.iter().filter(concerns).collect();
    let still_fails = || match known.names {
        Named::Cases => concerned
            .iter()
            .any(|case| !matches!(case.outcome, Outcome::Passed | Outcome::Warned)),
        _ => cases
            .iter()
            .flat_map(|case| &case.failures)
            .any(|failure| failure.finding == known.entry),
    };
    let has_shown_it = |case: &&CaseResult| match known.names {
        Named::Cases | Named::Requirement => case.finished,
        // Any case may meet it, and `met` tells whether one did.
        Named::Finding => !case.undecided() || case.level == Level::Should,
    };
    known.met
        && !known.is_flaky
        && concerned.len() == known.scope
        && concerned.iter().all(has_shown_it)
        && concerned.iter().any(|case| case.finished)
        && !still_fails()
}
