//! From the cases' results to those of the requirements, and the verdicts. A run and a merge both end here.

use std::collections::{BTreeMap, HashMap};

use super::{findings, stale, warnings};
use crate::outcome::{CaseResult, Finding, Outcome, Report, Standing, Verdict};
use crate::suite::{Level, Requirement};

/// Fills in all of a report that follows from its cases.
pub fn conclude(report: &mut Report) {
    report.findings = findings::find(report);
    report.warnings = [report.notices.clone(), warnings::of(&report.cases)].concat();
    judge_requirements(report);
    for known in &mut report.known_failures {
        known.stale = report.gaps.is_empty() && stale::now_passes(known, &report.cases);
    }

    let mut profiles = BTreeMap::new();
    // The run is whole if it has all the cases of its profiles, and no others.
    let mut is_run_whole = report.cases.iter().all(|case| case.profile.is_some());
    for (profile, size) in &report.selection.profiles {
        let cases: Vec<_> = report
            .cases
            .iter()
            .filter(|case| case.is_in(profile))
            .collect();
        let is_whole = cases.len() == *size;
        is_run_whole &= is_whole;
        if !cases.is_empty() {
            profiles.insert(profile.clone(), verdict_on(report, &cases, is_whole));
        }
    }
    report.profiles = profiles;
    report.verdict = if report.known_failures.iter().any(|known| known.stale) {
        Verdict::Failed
    } else {
        verdict_on(report, &Vec::from_iter(&report.cases), is_run_whole)
    };
}

/// Whether a case failed, or leaves a `must` unjudged for a reason that no known failure excuses.
pub fn keeps_run_from_passing(report: &Report, case: &CaseResult) -> bool {
    match case.outcome {
        Outcome::Failed => true,
        Outcome::Error | Outcome::NotRun => case.level == Level::Must,
        Outcome::Passed | Outcome::KnownFailure => false,
        Outcome::Warned => {
            let blocker = case.failures.iter().find(|it| case.is_blocked_by(it));
            blocker.is_some_and(|failure| !failure.known)
                && case.covers.iter().any(|id| report.untested.contains(id))
        }
    }
}

fn verdict_on(report: &Report, cases: &[&CaseResult], is_whole: bool) -> Verdict {
    let lacks_evidence = !report.gaps.is_empty()
        || cases
            .iter()
            .any(|case| keeps_run_from_passing(report, case))
        || cases.iter().all(|case| case.is_unjudged());
    if cases.iter().any(|case| case.outcome == Outcome::Failed) {
        Verdict::Failed
    } else if lacks_evidence {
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
    let covering = CaseResult::by_rule(&report.cases);
    report.untested.clear();
    for judged in &mut report.requirements {
        let rule = &judged.requirement;
        let cases: &[_] = covering.get(&*rule.id).map_or(&[], Vec::as_slice);
        judged.cases = cases.len();
        judged.result = standing(rule, findings.get(rule.id.as_str()).copied(), cases);
        if rule.level == Level::Must
            && matches!(judged.result, Standing::Blocked | Standing::NotRun)
        {
            report.untested.insert(rule.id.clone());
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
        None if cases.is_empty() || cases.iter().any(|case| case.is_unjudged()) => Standing::NotRun,
        None if cases.iter().any(|case| case.finished) => Standing::Passed,
        None if cases.iter().all(does_not_apply) => Standing::NotApplicable,
        None => Standing::Blocked,
    }
}
