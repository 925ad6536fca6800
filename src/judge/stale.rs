//! Which entries of the known failures now pass.

use crate::outcome::{CaseResult, KnownFailure, Named, Outcome};
use crate::suite::{Filter, Level};

/// Whether the run showed that an entry passes. Only a run of all of its cases, each to its end, can.
pub fn now_passes(known: &KnownFailure, cases: &[CaseResult]) -> bool {
    if !known.met || known.is_flaky {
        return false;
    }
    let concerned = cases_concerned(known, cases);
    let is_evidence = |case: &&CaseResult| match known.names {
        Named::Cases | Named::Requirement => case.finished,
        // Any case may meet it, and `met` tells whether one did.
        Named::Finding => !case.is_unjudged() || case.level == Level::Should,
    };
    let has_run_whole = concerned.len() == known.scope
        && concerned.iter().all(is_evidence)
        && concerned.iter().any(|case| case.finished);
    if !has_run_whole {
        return false;
    }
    match known.names {
        Named::Cases => concerned
            .iter()
            .all(|case| matches!(case.outcome, Outcome::Passed | Outcome::Warned)),
        Named::Requirement | Named::Finding => {
            let mut failures = cases.iter().flat_map(|case| &case.failures);
            failures.all(|failure| failure.finding != known.entry)
        }
    }
}

fn cases_concerned<'a>(known: &KnownFailure, cases: &'a [CaseResult]) -> Vec<&'a CaseResult> {
    let glob: Option<Filter> = if known.is_exact {
        None
    } else {
        known.entry.parse().ok()
    };
    let is_concerned = |case: &&CaseResult| match known.names {
        Named::Cases => {
            case.name == known.entry || glob.as_ref().is_some_and(|glob| glob.names(&case.name))
        }
        Named::Requirement => case.covers.contains(&known.entry),
        Named::Finding => true,
    };
    cases.iter().filter(is_concerned).collect()
}
