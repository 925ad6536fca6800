//! `run` and `merge`, which both end in reports and a verdict.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::args::RunArgs;
use super::found::{fixed_walk_of, save_found, shrink_new_findings};
use super::output::{complain, print};
use super::revision::Negotiation;
use super::session::Plan;
use crate::assemble::Assembly;
use crate::interrupt::Interrupt;
use crate::known::KnownFailures;
use crate::outcome::{Outcome, Report};
use crate::record::{CaseRecord, Record};
use crate::report::{self, Annotations, Markdown, Terminal, Trace};
use crate::runner::{Run, run_cases};
use crate::suite::{Case, Inputs, Suite};
use crate::target::BaseUrl;
use crate::{disk, judge};

/// A job summary holds 1 MiB.
const FINDINGS_IN_SUMMARY: usize = 10;

pub async fn run(args: RunArgs) -> anyhow::Result<u8> {
    let started = Instant::now();
    // Huge pages speed up thousands of own cases by a third. The built-in suite mostly waits, so there they only add memory.
    #[cfg(target_os = "linux")]
    if args.choice.cases.is_empty() {
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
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
    // Connections may use up every file descriptor, so a few are kept back for the reports.
    let spare_descriptors = [(); 4].map(|()| std::io::pipe());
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
    // The process is about to end, and freeing a large suite piece by piece takes a while.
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

pub fn refuse_to_overwrite<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    report_dir: &Path,
) -> anyhow::Result<()> {
    for input in inputs {
        ensure!(
            !report::paths(report_dir).any(|report| disk::is_same_file(input, &report)),
            "{} would be replaced by a report; choose another --report-dir",
            input.display()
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
    // It draws only on a terminal.
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {elapsed} {msg}")
        .expect("the template is valid");
    let progress = ProgressBar::new(cases.len() as u64 * u64::from(repeat)).with_style(style);
    if !progress.is_hidden() {
        progress.enable_steady_tick(Duration::from_millis(200));
    }
    let failed = Cell::new(0);
    let on_done = |case: &CaseRecord| {
        progress.inc(1);
        if assembly.rule_on(case).outcome != Outcome::Failed {
            return ControlFlow::Continue(());
        }
        failed.update(|count| count + 1);
        progress.set_message(format!("({} failed)", failed.get()));
        if fail_fast {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut record = run_cases(run, cases, on_done).await;
    for _ in 1..repeat {
        if run.halted().is_some() || (fail_fast && failed.get() > 0) {
            break;
        }
        record
            .cases
            .extend(run_cases(run, cases, on_done).await.cases);
    }
    progress.finish_and_clear();
    record
}

fn write_known_failures(path: &Path, text: &str, stopped_early: bool) -> anyhow::Result<()> {
    // A run that stopped early has not seen every failure.
    ensure!(
        !stopped_early,
        "cannot write {}: the run did not finish",
        path.display()
    );
    disk::replace(path, |out| out.write_all(text.as_bytes()))
}

pub fn merge(
    parts: &[PathBuf],
    known_failures: Option<&Path>,
    folder: &Path,
) -> anyhow::Result<u8> {
    let mut report = report::merge(parts)?;
    if let Some(path) = known_failures {
        refuse_to_overwrite([&path.to_owned()].into_iter(), folder)?;
        ensure!(
            !parts.iter().any(|part| disk::is_same_file(part, path)),
            "{} is a report, and no list of known failures",
            path.display()
        );
        // The report may be of a suite of the user's, with a revision of its own.
        let of_its_revision = Suite::load(Inputs {
            revision: Some(&report.revision),
            ..Inputs::default()
        });
        let suite = of_its_revision.or_else(|_| Suite::load(Inputs::default()))?;
        let list = KnownFailures::read_to_update(path, &suite, &Vec::from_iter(&suite.cases))?;
        // A report does not tell which fields its run met.
        let updated = list.updated(&KnownFailures::default(), &report, &list.schema_entries());
        write_known_failures(path, &updated, !report.gaps.is_empty())?;
    }
    Ok(publish(&mut report, folder))
}

pub fn publish(report: &mut Report, folder: &Path) -> u8 {
    report.save(folder);
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|set| set == "true") {
        // The runner obeys `##[command]` anywhere in a line.
        print(format!("{}{}", Annotations(report), Terminal(report)).replace("##[", "## ["));
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
            && let Err(error) = disk::append(
                Path::new(&path),
                &Markdown(report, FINDINGS_IN_SUMMARY).to_string(),
            )
        {
            complain(format!("{error:#}"));
        }
    } else {
        print(Terminal(report));
    }
    report.verdict.exit_code()
}
