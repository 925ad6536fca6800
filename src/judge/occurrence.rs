//! The failures of all cases, sorted by the finding that they belong to.

use std::collections::BTreeMap;

use crate::outcome::{CaseResult, Failure};

/// One failure of one case.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub case: &'a CaseResult,
    pub failure: &'a Failure,
    /// The index of the case in the report, and that of the failure in the case.
    pub indexes: (usize, usize),
}

impl Occurrence<'_> {
    pub fn blocks_its_case(&self) -> bool {
        self.case.is_blocked_by(self.failure)
    }

    /// The best example sorts first. It is new, is about this very rule, and is short.
    fn rank(&self) -> impl Ord + use<> {
        let is_about_another_rule = self.case.covers.first() != Some(&self.failure.finding);
        let length = self.case.exchanges.len();
        (
            self.failure.script.is_none(),
            self.failure.known,
            self.blocks_its_case(),
            self.case.found.is_none(),
            is_about_another_rule,
            !self.failure.can_be_replayed,
            length < 2,
            length,
        )
    }
}

/// Each finding's best examples come first.
pub fn by_finding(cases: &[CaseResult]) -> BTreeMap<&str, Vec<Occurrence<'_>>> {
    let mut by_finding: BTreeMap<&str, Vec<Occurrence>> = BTreeMap::new();
    for (case_index, case) in cases.iter().enumerate() {
        for (failure_index, failure) in case.failures.iter().enumerate() {
            let occurrence = Occurrence {
                case,
                failure,
                indexes: (case_index, failure_index),
            };
            by_finding
                .entry(&failure.finding)
                .or_default()
                .push(occurrence);
        }
    }
    for occurrences in by_finding.values_mut() {
        occurrences.sort_by_cached_key(Occurrence::rank);
    }
    by_finding
}
