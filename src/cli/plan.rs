//! From arguments to the cases that they choose.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;

use super::args::Choice;
use crate::outcome::{Outcome, Report, Selection};
use crate::suite::{Case, Filter, Inputs, Suite};
use crate::text;

/// A suite, and the cases chosen from it.
pub struct Plan {
    pub suite: Suite,
    /// In the order of the files.
    pub cases: Vec<Arc<Case>>,
    pub selection: Selection,
}

impl Plan {
    pub fn keep_those_that_failed_in(&mut self, earlier: &Report) -> anyhow::Result<()> {
        let not_passed = earlier
            .cases
            .iter()
            .filter(|case| case.outcome != Outcome::Passed);
        let names: HashSet<_> = not_passed.map(|case| &case.name).collect();
        self.cases.retain(|case| names.contains(&case.name));
        ensure!(
            !self.cases.is_empty(),
            "no case is selected: none of those chosen failed in the last report"
        );
        self.selection.filters.push("--last-failed".to_owned());
        self.selection.cases = self.cases.len();
        self.selection.hash = Selection::hash_of(self.cases.iter().map(|case| case.name.as_str()));
        Ok(())
    }
}

impl Choice {
    pub fn plan(&self, driver: Option<&Path>) -> anyhow::Result<Plan> {
        self.plan_for(self.suite.revision.date.as_deref(), driver)
    }

    pub fn plan_for(&self, revision: Option<&str>, driver: Option<&Path>) -> anyhow::Result<Plan> {
        let selector = self.selector();
        let only_own = !self.cases.is_empty() && self.profiles.is_empty();
        let suite = Suite::load(Inputs {
            revision,
            own: &self.cases,
            driver,
            only_own,
            ..self.suite.inputs()
        })?;
        let mut cases = selector.select(&suite)?;
        let mut profiles = BTreeMap::new();
        for profile in selector
            .candidates(&suite)
            .flat_map(|case| case.profiles())
            .filter(|profile| selector.has_profile(profile))
        {
            *profiles.entry(profile.clone()).or_default() += 1;
        }
        let texts = |filters: &[Filter]| {
            filters
                .iter()
                .map(|filter| text::line(&filter.text))
                .collect()
        };
        let selection = Selection {
            profiles,
            filters: texts(&selector.filters),
            skips: texts(&selector.skips),
            // A user's file can replace an action or a schema.
            built_in: suite.built_in
                && self.cases.is_empty()
                && !suite
                    .driver
                    .as_ref()
                    .is_some_and(|driver| driver.reroutes_an_agent),
            driver: driver.is_some(),
            cases: cases.len(),
            hash: Selection::hash_of(cases.iter().map(|case| case.name.as_str())),
            partition: self.partition,
        };
        if let Some(partition) = self.partition {
            cases = partition.take(cases);
            ensure!(
                !cases.is_empty(),
                "partition {}/{} is empty: the selection has only {}",
                partition.index,
                partition.of,
                text::count(selection.cases, "case")
            );
        }
        Ok(Plan {
            suite,
            cases,
            selection,
        })
    }
}
