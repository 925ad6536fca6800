//! The line that shows how far a run has come. It is drawn only on a terminal, and cleared when it is dropped.

use std::cell::Cell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::assemble::Assembly;
use crate::outcome::Outcome;
use crate::record::CaseRecord;

pub struct Progress<'a> {
    bar: ProgressBar,
    assembly: &'a Assembly,
    failed: Cell<usize>,
}

impl<'a> Progress<'a> {
    pub fn of_cases(count: u64, assembly: &'a Assembly) -> Self {
        Self::new(
            ProgressBar::new(count),
            "{bar:30} {pos}/{len} cases, {elapsed} {msg}",
            assembly,
        )
    }

    pub fn of_walks(assembly: &'a Assembly) -> Self {
        Self::new(
            ProgressBar::no_length(),
            "{spinner} {pos} walks, {elapsed} {msg}",
            assembly,
        )
    }

    fn new(bar: ProgressBar, template: &str, assembly: &'a Assembly) -> Self {
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self {
            bar,
            assembly,
            failed: Cell::new(0),
        }
    }

    pub fn count(&self, case: &CaseRecord) {
        self.bar.inc(1);
        self.count_if_failed(case);
    }

    pub fn count_if_failed(&self, case: &CaseRecord) {
        if self.assembly.rule_on(case).outcome == Outcome::Failed {
            self.failed.update(|count| count + 1);
            self.bar.set_message(format!("({} failed)", self.failed()));
        }
    }

    pub fn failed(&self) -> usize {
        self.failed.get()
    }

    pub fn is_hidden(&self) -> bool {
        self.bar.is_hidden()
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
