//! `run` and `merge`, which both end in reports and a verdict.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::args::RunArgs;
use super::print;
use super::session::{self, Plan};
use crate::assemble::Assembly;
use crate::judge;
use crate::known::KnownFailures;
use crate::outcome::{Outcome, Report};
use crate::report::{self, Annotations, Markdown, Terminal, Trace};
use crate::runner::run_cases;

/// A job summary holds 1 MiB.
const FINDINGS_IN_SUMMARY: usize = 10;

pub async fn run(args: RunArgs) -> anyhow::Result<u8> {
    let started = Instant::now();
    // Huge pages speed up thousands of own cases by a third. The built-in suite mostly waits, so there they only add memory.
    #[cfg(target_os = "linux")]
    if args.choice.cases.is_empty() {
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    report::clear(&args.report_dir);
    let url = args.whom.url()?;
    let interrupt = session::interrupts()?;
    let Plan {
        suite,
        cases,
        selection,
    } = args.choice.plan(args.connection.driver.as_deref())?;
    let known = match &args.known_failures {
        Some(path) => KnownFailures::read(
            path,
            &suite,
            &args.choice.selector.candidates(&suite).collect::<Vec<_>>(),
        )?,
        None => KnownFailures::default(),
    };
    let again = args.connection.again(url.as_ref(), &args.choice);
    let run = args
        .connection
        .connect(url, suite, &cases, args.trace, interrupt)
        .await?;

    run.look_for_fields(known.unmet());
    let assembly = Assembly {
        selection,
        again,
        known,
        started,
        trace: args.trace,
    };

    // It draws only on a terminal.
    let progress = ProgressBar::new(cases.len() as u64).with_style(ProgressStyle::with_template(
        "{bar:30} {pos}/{len} cases, {elapsed} {msg}",
    )?);
    if !progress.is_hidden() {
        progress.enable_steady_tick(Duration::from_millis(200));
    }
    let mut failed = 0;
    let record = run_cases(&run, &cases, |case| {
        progress.inc(1);
        if assembly.rule_on(case).outcome != Outcome::Failed {
            return ControlFlow::Continue(());
        }
        failed += 1;
        progress.set_message(format!("({failed} failed)"));
        if args.fail_fast {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
    .await;
    progress.finish_and_clear();

    let mut report = assembly.report(&run, &record);
    if args.trace {
        report.cases.iter().for_each(|case| print(Trace(case)));
    }
    if let Some(path) = &args.write_known_failures {
        // A run that stopped early has not seen every failure.
        let written = match report.gaps.is_empty() && !(args.fail_fast && failed > 0) {
            true => report::replace(path, |out| {
                out.write_all(assembly.known.updated(&report).as_bytes())
            }),
            false => Err(anyhow::anyhow!(
                "cannot write {}: the run did not finish",
                path.display()
            )),
        };
        report
            .gaps
            .extend(written.err().map(|error| format!("{error:#}")));
        judge::conclude(&mut report);
    }
    let code = publish(&mut report, &args.report_dir);
    // The process is about to end, and freeing a large suite piece by piece takes a while.
    std::mem::forget((run, cases, record, report));
    Ok(code)
}

pub fn merge(parts: &[PathBuf], folder: &Path) -> anyhow::Result<u8> {
    let merged = report::merge(parts);
    let is_output = |part: &PathBuf| {
        part.canonicalize()
            .ok()
            .is_some_and(|part| Some(part) == folder.join("report.json").canonicalize().ok())
    };
    if !parts.iter().any(is_output) {
        report::clear(folder);
    }
    Ok(publish(&mut merged?, folder))
}

fn publish(report: &mut Report, folder: &Path) -> u8 {
    report.save(folder);
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|set| set == "true") {
        // The runner obeys `##[command]` anywhere in a line.
        print(format!("{}{}", Annotations(report), Terminal(report)).replace("##[", "## ["));
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
            let summary = std::fs::OpenOptions::new()
                .create(true)
                .append(true)
                .open(path);
            if let Err(error) = summary.and_then(|mut file| {
                file.write_all(Markdown(report, FINDINGS_IN_SUMMARY).to_string().as_bytes())
            }) {
                super::complain(format!("cannot write the job summary: {error}"));
            }
        }
    } else {
        print(Terminal(report));
    }
    report.verdict.exit_code()
}
