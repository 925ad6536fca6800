//! What has changed since an earlier run.

use std::collections::HashSet;

use crate::outcome::{Comparison, Report};
use crate::text;

/// A finding counts as fixed only if each case that showed it has now run to its end.
pub fn compare(earlier: &Report, now: &Report) -> Comparison {
    let mut comparison = Comparison::default();
    let found_earlier = finding_ids(earlier);
    for finding in &now.findings {
        if found_earlier.contains(&finding.id) {
            comparison.still_failing.push(finding.id.clone());
        } else {
            comparison.new.push(finding.id.clone());
        }
    }

    let found_now = finding_ids(now);
    let finished = now.cases.iter().filter(|case| case.finished);
    let finished: HashSet<_> = finished.map(|case| &case.name).collect();
    for finding in &earlier.findings {
        if found_now.contains(&finding.id) {
            continue;
        }
        // The earlier report is a user's file, so its text may not be printable.
        let id = text::line(&finding.id);
        if finding.cases.iter().all(|case| finished.contains(case)) {
            comparison.fixed.push(id);
        } else {
            comparison.not_checked.push(id);
        }
    }
    comparison
}

fn finding_ids(report: &Report) -> HashSet<&String> {
    report.findings.iter().map(|finding| &finding.id).collect()
}
