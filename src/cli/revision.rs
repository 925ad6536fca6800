//! Settling on a revision. Input is checked before anything is sent, yet the target may have the last word.

use std::path::Path;
use std::sync::Arc;

use crate::report::OldReports;
use crate::runner::Run;
use crate::suite::{Revisions, files};

pub struct Negotiation<'a> {
    pub suite: Option<&'a Path>,
    /// From `--revision`.
    pub wanted: Option<&'a str>,
    /// The built-in reference serves whichever revision is loaded.
    pub has_a_target: bool,
    /// Once a run has started, no older report here may stand in for it if it dies.
    pub report_dir: Option<&'a Path>,
}

impl Negotiation<'_> {
    /// `prepare` checks the input under one revision, and gives a future that meets the target.
    pub async fn settle<T, Meeting: Future<Output = Arc<Run>>>(
        &self,
        prepare: impl AsyncFn(Option<&str>) -> anyhow::Result<(T, Meeting)>,
    ) -> anyhow::Result<(T, Arc<Run>)> {
        let is_open = self.wanted.is_none() && self.has_a_target;
        let (mut prepared, meeting) = match prepare(self.wanted).await {
            Err(error) if is_open => self.prepare_later(&prepare).await.ok_or(error)?,
            prepared => prepared?,
        };
        let old_reports = self.report_dir.map(OldReports::take);
        let mut run = meeting.await;
        let listed = run.capabilities.revisions.as_deref().unwrap_or_default();
        let newest = run.suite.revisions.newest_of(listed).to_owned();
        if is_open && newest != run.suite.revisions.chosen() {
            run.give_way().await;
            let meeting;
            (prepared, meeting) = prepare(Some(&newest)).await.inspect_err(|_| {
                if let Some(old) = &old_reports {
                    old.put_back()
                }
            })?;
            run = meeting.await;
        }
        if let Some(old) = old_reports {
            old.forget();
        }
        Ok((prepared, run))
    }

    /// Input that the first revision refuses may be meant for a later one.
    async fn prepare_later<P>(
        &self,
        prepare: &impl AsyncFn(Option<&str>) -> anyhow::Result<P>,
    ) -> Option<P> {
        let revisions = Revisions::of(&files::of_suite(self.suite).ok()?, None).ok()?;
        for revision in revisions.all[1..].iter().rev() {
            if let Ok(prepared) = prepare(Some(revision)).await {
                return Some(prepared);
            }
        }
        None
    }
}
