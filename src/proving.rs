//! The runner without the command line, for the proofs in this project's slow tests. They run cases thousands of times, so
//! they load the suite once. Nothing here is promised to other crates.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use crate::assemble::Assembly;
use crate::interrupt::{Interrupt, Stage};
pub use crate::judge::Ruling;
pub use crate::outcome::{Outcome, Report, Verdict};
use crate::record::CaseRecord;
pub use crate::report::Terminal;
use crate::runner::{Run, Settings, run_cases};
pub use crate::suite::{Case, Filter, Inputs, Level, Suite};
use crate::target::Target;

/// As the flags of these names.
#[derive(Clone, Copy)]
pub struct Flags {
    pub jobs: usize,
    pub timeout: Duration,
    pub trace: bool,
}

/// Runs cases against a target, until `enough` says so of one.
pub async fn run_until(
    url: &str,
    suite: &Arc<Suite>,
    cases: &[Arc<Case>],
    Flags {
        jobs,
        timeout,
        trace,
    }: Flags,
    enough: impl Fn(&Ruling) -> bool,
) -> anyhow::Result<Report> {
    let target = Target::new(url.parse()?, None, Vec::new(), None, timeout, jobs)?;
    let (interrupt, interrupted) = Interrupt::manual();
    let assembly = Assembly {
        trace,
        ..Assembly::default()
    };
    let settings = Settings {
        jobs,
        trace,
        ..Settings::default()
    };
    let meeting = Run::prepare(suite.clone(), cases, target, settings, interrupted).await?;
    let run = meeting.await;
    let on_done = |case: &CaseRecord| {
        if !enough(&assembly.rule_on(case)) {
            return ControlFlow::Continue(());
        }
        interrupt.send_replace(Stage::Stopping);
        ControlFlow::Break(())
    };
    Ok(assembly.report(&run, &run_cases(&run, cases, on_done).await))
}
