//! The suite as named tests, for `cargo test` and nextest.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use anyhow::Context;
use clap::Parser;
use libtest_mimic::{Arguments, Failed, Trial};

use super::args::{Choice, Connection};
use super::plan::Plan;
use crate::assemble::Assembly;
use crate::interrupt::Interrupt;
use crate::judge;
use crate::report::Junit;
use crate::runner::run_cases;
use crate::suite::Case;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    choice: Choice,
}

/// Runs each case as a test of that name. Call it from the `main` of a test target with `harness = false`.
///
/// `flags` are those of `relay-conformance run` that choose cases or say how to reach the target, such as
/// `--profile`, `--skip`, `--cases`, `--driver`, `--events` and `--revision`. `start` starts the server in the background and
/// gives its base URL. It is not called when the tests are only listed, and it may use [`tokio::spawn`].
///
/// A test fails if a `must` is broken, or cannot be tested on this target.
pub fn test<'a>(
    flags: impl IntoIterator<Item = &'a str>,
    start: impl FnOnce() -> String,
) -> ExitCode {
    let arguments = Arguments::from_args();
    trials(&Flags::parse_from(flags), arguments, start).unwrap_or_else(|error| {
        super::output::complain(format!("{error:#}"));
        ExitCode::from(2)
    })
}

fn trials(
    flags: &Flags,
    arguments: Arguments,
    start: impl FnOnce() -> String,
) -> anyhow::Result<ExitCode> {
    let Plan {
        suite,
        cases,
        selection,
    } = flags.choice.plan(flags.connection.driver.as_deref())?;
    let named = || cases.iter().map(|case| Trial::test(&case.name, || Ok(())));
    if arguments.list || named().all(|trial| arguments.is_filtered_out(&trial)) {
        return Ok(libtest_mimic::run(&arguments, named().collect()).exit_code());
    }
    let runtime = super::runtime()?;
    let url = {
        let _entered = runtime.enter();
        start().parse().context("cannot use the server's URL")?
    };
    let assembly = Assembly {
        selection,
        again: flags.connection.again(
            Some(&url),
            &flags.choice,
            &suite,
            super::args::REPORT_DIR.as_ref(),
        ),
        ..Assembly::default()
    };
    let wanted: Vec<_> = cases
        .iter()
        .zip(named())
        .filter(|(_, trial)| !arguments.is_filtered_out(trial))
        .map(|(case, _)| case.clone())
        .collect();
    let (_, never_interrupted) = Interrupt::manual();
    let run = runtime.block_on(runtime.block_on(flags.connection.prepare(
        Some(url),
        suite,
        &wanted,
        false,
        never_interrupted,
    ))?);
    // The cases run as under `run`, when the first test asks. Each test then only reads its result.
    let failures = Arc::new(LazyLock::new(move || {
        let record = runtime.block_on(run_cases(&run, &wanted, |_| ControlFlow::Continue(())));
        let report = assembly.report(&run, &record);
        let junit = Junit::new(&report);
        let failed = report
            .cases
            .iter()
            .filter(|case| judge::keeps_run_from_passing(&report, case));
        failed
            .map(|case| (case.name.clone(), junit.details(case)))
            .collect::<HashMap<_, _>>()
    }));
    let trial = |case: &Arc<Case>| {
        let (failures, name) = (failures.clone(), case.name.clone());
        Trial::test(&case.name, move || {
            failures
                .get(&name)
                .map_or(Ok(()), |details| Err(Failed::from(details)))
        })
    };
    Ok(libtest_mimic::run(&arguments, cases.iter().map(trial).collect()).exit_code())
}
