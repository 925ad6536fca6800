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
const LONGEST_SEARCH: Duration = Duration::from_secs(30);
const CANDIDATES_AT_ONCE: usize = 8;

/// Where the case of a finding is saved.
pub fn path_for(report_dir: &Path, finding: &str) -> PathBuf {
    let name = finding.replace(
        |c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c),
        "-",
    );
    report_dir
        .join("found")
        .join(format!("{}.yaml", text::head(&name, 100)))
}

/// Gives a failing walk a case file of its own. If a short case fails in the same way, that becomes its last attempt.
pub async fn shrink(
    run: &Arc<Run>,
    record: &mut CaseRecord,
    walk: Walk,
    finding: &str,
    path: PathBuf,
) {
    let search = Search {
        run,
        finding,
        ends_at: Instant::now() + LONGEST_SEARCH,
    };
    let shortest = search.shortest(walk.clone()).await;
    let found = write_down(run, record, &shortest, finding, path);
    // The search was hasty, so the result has to fail once more at the usual pace.
    match replay(run, &found.source, false)
        .await
        .pop()
        .filter(|replayed| shows(replayed, finding))
    {
        Some(mut replayed) => {
            record.attempts.extend(replayed.attempts.pop());
            record.found = Some(found);
        }
        None => keep_whole(run, record, &walk, finding, found.path),
    }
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
}

impl Search<'_> {
    async fn shortest(&self, mut walk: Walk) -> Walk {
        let mut size = walk.len() / 2;
        while size > 1 {
            walk = self.drop_runs_of(size, walk).await;
            size = (size / 2).min(walk.len() / 2);
        }
        // Each change may allow others.
        loop {
            let before = walk.len();
            walk = self.drop_runs_of(1, walk).await;
            let mut is_simpler = false;
            while let Some((_, simpler)) =
                self.first_to_fail(walk.simplifications().collect()).await
            {
                (walk, is_simpler) = (simpler, true);
            }
            // Some acts only go together, such as a removal and a return.
            if walk.len() == before && !is_simpler {
                match self.first_to_fail(without_two(&walk)).await {
                    Some((_, shorter)) => walk = shorter,
                    None => return walk,
                }
            }
        }
    }

    /// Goes through a walk once from its end, and drops each run of this many acts that the failure does not need.
    async fn drop_runs_of(&self, size: usize, mut walk: Walk) -> Walk {
        let mut end = walk.len();
        loop {
            let ends: Vec<_> = (1..=end.min(walk.len())).rev().step_by(size).collect();
            let candidates = ends
                .iter()
                .map(|end| walk.without(end.saturating_sub(size)..*end));
            let Some((index, shorter)) = self.first_to_fail(candidates.collect()).await else {
                return walk;
            };
            (walk, end) = (shorter, ends[index].saturating_sub(size));
        }
    }

    /// A candidate has to fail twice, so that a flaky failure does not lead the search astray.
    async fn first_to_fail(&self, candidates: Vec<Walk>) -> Option<(usize, Walk)> {
        let numbered: Vec<_> = candidates.into_iter().enumerate().collect();
        for batch in numbered.chunks(CANDIDATES_AT_ONCE) {
            if Instant::now() > self.ends_at || self.run.halted().is_some() {
                break;
            }
            for index in self.failing(batch).await {
                if !self.failing(&numbered[index..=index]).await.is_empty() {
                    return Some(numbered[index].clone());
                }
            }
        }
        None
    }

    async fn failing(&self, candidates: &[(usize, Walk)]) -> Vec<usize> {
        let written = candidates.iter().filter_map(|(index, walk)| {
            Some((
                *index,
                walk.to_yaml(&index.to_string(), purpose(self.run, self.finding))?,
            ))
        });
        let (indexes, cases): (Vec<_>, String) = written.unzip();
        let records = replay(
            self.run,
            &Source::new("replay", &format!("cases:\n{cases}")),
            true,
        )
        .await;
        let failing = indexes
            .into_iter()
            .zip(records)
            .filter(|(_, record)| shows(record, self.finding));
        failing.map(|(index, _)| index).collect()
    }
}

/// For a walk that is short already.
fn without_two(walk: &Walk) -> Vec<Walk> {
    let seconds = (1..walk.len()).filter(|_| walk.len() <= 16);
    let pairs = seconds.flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .map(|(first, second)| walk.without_both(first, second))
        .collect()
}

async fn replay(run: &Arc<Run>, source: &Arc<Source>, is_hasty: bool) -> Vec<CaseRecord> {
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
