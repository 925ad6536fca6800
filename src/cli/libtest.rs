//! The suite as named tests, for `cargo test` and nextest.

use std::process::ExitCode;
use std::sync::{Arc, RwLock};
use std::time::Instant;

use anyhow::Context;
use clap::Parser;
use libtest_mimic::{Arguments, Failed, Trial};

use super::args::{Choice, Connection};
use super::session::{self, Plan};
use crate::report::{Junit, Outcome};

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
/// `--profile`, `--skip`, `--cases`, `--driver` and `--events`. `start` starts the server in the background and
/// gives its base URL. It is not called when the tests are only listed, and it may use [`tokio::spawn`].
///
/// A test fails if a `must` is broken, or cannot be tested on this target.
pub fn test<'a>(
    flags: impl IntoIterator<Item = &'a str>,
    start: impl FnOnce() -> String,
) -> ExitCode {
    let arguments = Arguments::from_args();
    trials(&Flags::parse_from(flags), arguments, start).unwrap_or_else(|error| {
        super::complain(format!("{error:#}"));
        ExitCode::from(2)
    })
}

fn trials(
    flags: &Flags,
    mut arguments: Arguments,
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
    let runtime = tokio::runtime::Runtime::new()?;
    let url = {
        let _entered = runtime.enter();
        start().parse().context("cannot use the server's URL")?
    };
    let again = flags.connection.again(Some(&url), &flags.choice);
    let run = runtime.block_on(flags.connection.connect(
        Some(url),
        suite,
        &cases,
        false,
        tokio::sync::watch::channel(false).1,
    ))?;
    // A case that moves a shared clock has the target to itself.
    let turn = Arc::new(RwLock::new(()));
    let trial = |case: &Arc<crate::suite::Case>| {
        let (run, case, turn, selection, again, handle) = (
            run.clone(),
            case.clone(),
            turn.clone(),
            selection.clone(),
            again.clone(),
            runtime.handle().clone(),
        );
        Trial::test(case.name.clone(), move || {
            let _turn = if run.runs_alone(&case) {
                (Some(turn.write()), None)
            } else {
                (None, Some(turn.read()))
            };
            let result = handle.block_on(run.one(&case));
            if result.outcome != Outcome::Failed && !result.leaves_a_must_open() {
                return Ok(());
            }
            let mut report = session::draft(&run, selection, &again, Instant::now(), vec![result]);
            report.conclude();
            Err(Failed::from(Junit::new(&report).details(&report.cases[0])))
        })
    };
    // Cases mostly wait, so the number of cores is too few.
    arguments
        .test_threads
        .get_or_insert(flags.connection.jobs.into());
    Ok(libtest_mimic::run(&arguments, cases.iter().map(trial).collect()).exit_code())
}
