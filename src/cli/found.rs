//! From the failing walks of `run` or `explore` to case files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;

use crate::assemble::Assembly;
use crate::model::{self, Revision, Walk};
use crate::outcome::Report;
use crate::record::{CaseRecord, Found, Record};
use crate::runner::Run;
use crate::suite::{Case, Level, Suite};
use crate::{disk, shrink, text};

const MOST_SHRUNK: usize = 5;

/// A changed suite may have changed its walks too.
pub fn fixed_walk_of(suite: &Suite, case: &Case) -> Option<Walk> {
    let revision = Revision::with_date(suite.revisions.chosen())?;
    let prefix = model::fixed_walks_name(revision) + "/";
    model::fixed_walk(revision, case.name.strip_prefix(&prefix)?).filter(|_| suite.carries(case))
}

/// Shrinks one walk for each failure that no other kind of case has shown.
pub async fn shrink_new_findings(
    run: &Arc<Run>,
    record: &mut Record,
    assembly: &Assembly,
    report_dir: &Path,
    walk_of: impl Fn(&Case) -> Option<Walk>,
) {
    let findings = |case: &CaseRecord| -> Vec<String> {
        let broken = assembly.rule_on(case).broken.into_iter();
        let failures = broken.filter(|broken| broken.level == Level::Must && !broken.known);
        failures
            .map(|broken| broken.breach.finding.clone())
            .collect()
    };
    let (mut walks, others): (Vec<_>, Vec<_>) = record
        .cases
        .iter_mut()
        .partition(|case| case.case.spot_check);
    walks.retain(|walk| !findings(walk).is_empty());
    if walks.is_empty() {
        return;
    }
    let mut shown: BTreeSet<_> = others.iter().flat_map(|case| findings(case)).collect();
    // Where ordinary cases fail too, the walks mostly trip over the same bugs.
    let mut left = if shown.is_empty() { MOST_SHRUNK } else { 1 };
    let progress = ProgressBar::new_spinner();
    for case in walks {
        let Some((finding, walk)) = findings(case)
            .into_iter()
            .find(|finding| !shown.contains(finding))
            .zip(walk_of(&case.case))
        else {
            continue;
        };
        let path = shrink::path_for(report_dir, &finding);
        if left == 0 {
            shrink::keep_whole(run, case, &walk, &finding, path);
        } else {
            left -= 1;
            progress.set_message(format!(
                "shrinking a walk that breaks {}",
                text::line(&finding)
            ));
            shrink::shrink(run, case, walk, &finding, path).await;
        }
        shown.insert(finding);
    }
    progress.finish_and_clear();
}

/// Writes the case files that were made of failing walks.
pub fn save_found(report: &mut Report, record: &Record) {
    for Found { path, source } in record.cases.iter().filter_map(|case| case.found.as_ref()) {
        if let Err(error) = disk::replace(path, |out| out.write_all(source.text.as_bytes())) {
            report.gaps.push(text::line(&format!("{error:#}")));
        }
    }
}
