//! What has changed since an earlier run.

use std::collections::HashSet;

use crate::outcome::{Comparison, Finding, Report};

/// A finding counts as fixed only if each case that showed it has now run to its end.
pub fn compare(earlier: &Report, now: &Report) -> Comparison {
    let has = |report: &Report, finding: &Finding| {
        report.findings.iter().any(|other| other.id == finding.id)
    };
    let finished: HashSet<_> = now
        .cases
        .iter()
        .filter(|case| case.finished)
        .map(|case| &case.name)
        .collect();
    let mut comparison = Comparison::default();
    for finding in &now.findings {
        let list = if has(earlier, finding) {
            &mut comparison.still_failing
        } else {
            &mut comparison.new
        };
        list.push(finding.id.clone());
    }
    for finding in earlier.findings.iter().filter(|finding| !has(now, finding)) {
        let is_fixed = finding.cases.iter().all(|case| finished.contains(case));
        let list = if is_fixed {
            &mut comparison.fixed
        } else {
            &mut comparison.not_checked
        };
        list.push(crate::text::line(&finding.id));
    }
    comparison
}
