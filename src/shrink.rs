//! Cutting a failing walk down to a short case, by dropping acts and replaying the rest on the target.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::model::{Purpose, WALK_RULE, Walk};
use crate::record::{CaseRecord, Found};
use crate::runner::{Run, run_cases};
use crate::source::Source;
use crate::suite::Level;
use crate::{judge, text};

/// For one finding. What has been reached by then is kept.
const LONGEST_SEARCH: Duration = Duration::from_secs(60);
const MOST_CANDIDATES_AT_ONCE: usize = 8;
const MOST_CONFIRMATIONS: usize = 8;

/// Where the case of a finding is saved.
pub fn path_for(report_dir: &Path, finding: &str) -> PathBuf {
    report_dir
        .join("found")
        .join(format!("{}.yaml", text::file_name(finding)))
}

/// Gives a failing walk a case file of its own. If a short case fails in the same way, that becomes its last attempt.
pub async fn shrink(
    run: &Arc<Run>,
    record: &mut CaseRecord,
    walk: Walk,
    finding: &str,
    path: PathBuf,
) {
    let mut search = Search {
        run,
        finding,
        ends_at: Instant::now() + LONGEST_SEARCH,
        failed: vec![walk.clone()],
    };
    search.shorten().await;
    // The search was hasty, and a flaky failure may have led it astray. So its result has to fail again, at the usual pace.
    for shorter in search.failed[1..].iter().rev().take(MOST_CONFIRMATIONS) {
        let found = write_down(run, record, shorter, finding, path.clone());
        if let Some(mut replayed) = replay(run, &found.source, false).await.pop()
            && shows(&replayed, finding)
        {
            record.attempts.extend(replayed.attempts.pop());
            record.found = Some(found);
            return;
        }
    }
    keep_whole(run, record, &walk, finding, path);
}

pub fn keep_whole(run: &Run, record: &mut CaseRecord, walk: &Walk, finding: &str, path: PathBuf) {
    record.found = Some(write_down(run, record, walk, finding, path));
}

fn write_down(run: &Run, record: &CaseRecord, walk: &Walk, finding: &str, path: PathBuf) -> Found {
    let case = walk
        .to_yaml("found", purpose(run, finding))
        .unwrap_or_default();
    let text = format!("# Found by {}.\n\ncases:\n{case}", record.case.name);
    Found {
        source: Source::new(path.display().to_string(), &text),
        path,
    }
}

/// A finding may also be about a schema, which a case cannot cover.
fn purpose<'a>(run: &Run, finding: &'a str) -> Purpose<'a> {
    let is_a_rule = run.suite.requirements.contains_key(finding);
    Purpose::Show(if is_a_rule { finding } else { WALK_RULE })
}

struct Search<'a> {
    run: &'a Arc<Run>,
    finding: &'a str,
    ends_at: Instant,
    /// The walks that have shown the finding, each simpler than the one before.
    failed: Vec<Walk>,
}

impl Search<'_> {
    fn best(&self) -> &Walk {
        self.failed.last().expect("the search starts with a walk")
    }

    async fn shorten(&mut self) {
        let mut size = self.best().len() / 2;
        while size > 1 {
            self.drop_runs_of(size).await;
            size = size.min(self.best().len()) / 2;
        }
        // Each change may allow others.
        loop {
            self.drop_runs_of(1).await;
            let before = self.failed.len();
            while self
                .take_first_to_fail(self.best().simplifications().collect())
                .await
                .is_some()
            {}
            if self.failed.len() == before
                && self
                    .take_first_to_fail(without_two(self.best()))
                    .await
                    .is_none()
            {
                return;
            }
        }
    }

    /// Goes through the walk once from its end, and drops each run of this many acts that the failure does not need.
    async fn drop_runs_of(&mut self, size: usize) {
        let mut end = self.best().len();
        loop {
            let ends: Vec<_> = (1..=end.min(self.best().len()))
                .rev()
                .step_by(size)
                .collect();
            let candidates = ends
                .iter()
                .map(|end| self.best().without(end.saturating_sub(size)..*end));
            match self.take_first_to_fail(candidates.collect()).await {
                Some(index) => end = ends[index].saturating_sub(size),
                None => return,
            }
        }
    }

    /// The more candidates have passed, the more are tried at once.
    async fn take_first_to_fail(&mut self, mut candidates: Vec<Walk>) -> Option<usize> {
        let mut start = 0;
        while start < candidates.len()
            && Instant::now() < self.ends_at
            && self.run.halted().is_none()
        {
            let end = candidates
                .len()
                .min(start + start.clamp(1, MOST_CANDIDATES_AT_ONCE));
            if let Some(offset) = self.first_to_fail(&candidates[start..end]).await {
                self.failed.push(candidates.swap_remove(start + offset));
                return Some(start + offset);
            }
            start = end;
        }
        None
    }

    async fn first_to_fail(&self, candidates: &[Walk]) -> Option<usize> {
        let purpose = purpose(self.run, self.finding);
        let written = candidates
            .iter()
            .enumerate()
            .filter_map(|(index, walk)| Some((index, walk.to_yaml(&index.to_string(), purpose)?)));
        let (indexes, cases): (Vec<_>, String) = written.unzip();
        let records = replay(
            self.run,
            &Source::new("replay", &format!("cases:\n{cases}")),
            true,
        )
        .await;
        let position = records
            .iter()
            .position(|record| shows(record, self.finding))?;
        Some(indexes[position])
    }
}

/// Some acts only go together, such as a removal and a return. This is for a walk that is short already.
fn without_two(walk: &Walk) -> Vec<Walk> {
    let seconds = (1..walk.len()).filter(|_| walk.len() <= 16);
    let pairs = seconds.flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .map(|(first, second)| walk.without_both(first, second))
        .collect()
}

async fn replay(run: &Arc<Run>, source: &Arc<Source>, is_hasty: bool) -> Vec<CaseRecord> {
    // A walk that cannot be read shows nothing, so the longer one stays.
    let mut cases = run.suite.read_walks(source, "replay").unwrap_or_default();
    for case in &mut cases {
        case.is_hasty = is_hasty;
    }
    let cases: Vec<_> = cases.into_iter().map(Arc::new).collect();
    run_cases(run, &cases, |_| ControlFlow::Continue(()))
        .await
        .cases
}

fn shows(record: &CaseRecord, finding: &str) -> bool {
    let ruling = judge::rule_on(record, |_| false);
    ruling
        .broken
        .iter()
        .any(|broken| broken.level == Level::Must && broken.breach.finding == finding)
}
