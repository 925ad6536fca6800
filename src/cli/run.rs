//! `run`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::args::RunArgs;
use super::found::{fixed_walk_of, save_found, shrink_new_findings};
use super::output::print;
use super::plan::Plan;
use super::progress::Progress;
use super::publish::{publish, refuse_to_overwrite, spare_descriptors, write_known_failures};
use super::revision::Negotiation;
use crate::assemble::Assembly;
use crate::interrupt::Interrupt;
use crate::known::KnownFailures;
use crate::outcome::{Outcome, Report};
use crate::record::{CaseRecord, Record};
use crate::report::{self, Trace};
use crate::runner::{Run, run_cases};
use crate::suite::Case;
use crate::target::BaseUrl;
use crate::{disk, judge};

pub async fn run(args: RunArgs) -> anyhow::Result<u8> {
    let started = Instant::now();
    let url = args.whom.url()?;
    args.connection.addresses()?;
    refuse_to_overwrite_inputs(&args)?;
    let interrupt = Interrupt::on_signal()?;
    let earlier = args.compare.as_deref().map(report::read).transpose()?;
    let last = args
        .last_failed
        .then(|| report::read(&args.report_dir.join("report.json")));
    let last = last
        .transpose()
        .context("--last-failed needs the report of an earlier run")?;
    let negotiation = Negotiation {
        suite: args.choice.suite.folder.as_deref(),
        wanted: args.choice.suite.revision.date.as_deref(),
        has_a_target: url.is_some(),
        report_dir: Some(&args.report_dir),
    };
    let spare_descriptors = spare_descriptors();
    let prepare = async |revision: Option<&str>| {
        prepare(
            &args,
            url.as_ref(),
            revision,
            last.as_ref(),
            interrupt.clone(),
        )
        .await
    };
    let (prepared, run) = negotiation.settle(prepare).await?;
    let Prepared {
        cases,
        mut assembly,
        to_update,
    } = prepared;
    assembly.started = started;
    run.look_for_fields([assembly.known.unmet(), to_update.unmet()].concat());
    let mut record = run_with_progress(&run, &cases, &assembly, args.repeat, args.fail_fast).await;
    if !args.fail_fast {
        let walk_of = |case: &Case| fixed_walk_of(&run.suite, case);
        shrink_new_findings(&run, &mut record, &assembly, &args.report_dir, walk_of).await;
    }

    drop(spare_descriptors);
    let mut report = assembly.report(&run, &record);
    report.comparison = earlier.map(|earlier| judge::compare(&earlier, &report));
    if args.trace {
        report.cases.iter().for_each(|case| print(Trace(case)));
    }
    if let Some(path) = &args.write_known_failures {
        let stopped_early = !report.gaps.is_empty()
            || (args.fail_fast
                && report
                    .cases
                    .iter()
                    .any(|case| case.outcome == Outcome::Failed));
        let updated = to_update.updated(&assembly.known, &report, &run.unmet_fields());
        if let Err(error) = write_known_failures(path, &updated, stopped_early) {
            report.gaps.push(crate::text::line(&format!("{error:#}")));
            judge::conclude(&mut report);
        }
    }
    save_found(&mut report, &record);
    let code = publish(&mut report, &args.report_dir);
    // The process is about to end, and freeing thousands of cases piece by piece would add 3% to the run.
    std::mem::forget((run, cases, record, report));
    Ok(code)
}

struct Prepared {
    cases: Vec<Arc<Case>>,
    assembly: Assembly,
    /// The list that `--write-known-failures` names.
    to_update: KnownFailures,
}

/// Checks all input that depends on the revision. Nothing is sent before the future is awaited.
async fn prepare(
    args: &RunArgs,
    url: Option<&BaseUrl>,
    revision: Option<&str>,
    last: Option<&Report>,
    interrupt: Interrupt,
) -> anyhow::Result<(Prepared, impl Future<Output = Arc<Run>> + use<>)> {
    let RunArgs {
        choice, connection, ..
    } = args;
    let mut plan = choice.plan_for(revision, connection.driver.as_deref())?;
    if let Some(last) = last {
        plan.keep_those_that_failed_in(last)?;
    }
    let Plan {
        suite,
        cases,
        selection,
    } = plan;
    let selector = choice.selector();
    let candidates: Vec<_> = selector.candidates(&suite).collect();
    let known = args
        .known_failures
        .as_ref()
        .map(|path| KnownFailures::read(path, &suite, &candidates));
    let to_update = args
        .write_known_failures
        .as_ref()
        .map(|path| KnownFailures::read_to_update(path, &suite, &candidates));
    let assembly = Assembly {
        selection,
        again: connection.again(url, choice, &suite, &args.report_dir),
        known: known.transpose()?.unwrap_or_default(),
        trace: args.trace,
        ..Assembly::default()
    };
    let to_update = to_update.transpose()?.unwrap_or_default();
    let meeting = connection
        .prepare(url.cloned(), suite, &cases, args.trace, interrupt)
        .await?;
    Ok((
        Prepared {
            cases,
            assembly,
            to_update,
        },
        meeting,
    ))
}

fn refuse_to_overwrite_inputs(args: &RunArgs) -> anyhow::Result<()> {
    let files = || args.choice.cases.iter().chain(args.connection.files());
    let lists = args.known_failures.iter().chain(&args.write_known_failures);
    refuse_to_overwrite(files().chain(lists), &args.report_dir)?;
    if let Some(path) = &args.write_known_failures {
        ensure!(
            !files().any(|input| disk::is_same_file(input, path)),
            "{} is an input, and no list of known failures",
            path.display()
        );
    }
    Ok(())
}

async fn run_with_progress(
    run: &Arc<Run>,
    cases: &[Arc<Case>],
    assembly: &Assembly,
    repeat: u16,
    fail_fast: bool,
) -> Record {
    let progress = Progress::of_cases(cases.len() as u64 * u64::from(repeat), assembly);
    let must_stop = || fail_fast && progress.failed() > 0;
    let on_done = |case: &CaseRecord| {
        progress.count(case);
        if must_stop() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut record = run_cases(run, cases, on_done).await;
    for _ in 1..repeat {
        if run.halted().is_some() || must_stop() {
            break;
        }
        record
            .cases
            .extend(run_cases(run, cases, on_done).await.cases);
    }
    record
}
