//! Choosing cases by profile, filter and partition.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{bail, ensure};
use globset::{Glob, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Case, Suite};
use crate::check::{Lapse, Violation};
use crate::text;

/// A substring of a case's name, or a glob of it.
#[derive(Clone)]
pub struct Filter {
    pub text: String,
    glob: Option<GlobMatcher>,
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let glob = Self::is_glob(text)
            .then(|| Glob::new(text))
            .transpose()
            .map_err(|error| error.to_string())?;
        Ok(Self {
            text: text.to_owned(),
            glob: glob.map(|glob| glob.compile_matcher()),
        })
    }
}

impl Filter {
    pub fn is_glob(text: &str) -> bool {
        text.contains(['*', '?', '[', '{'])
    }

    pub fn exactly(text: String) -> Self {
        Self { text, glob: None }
    }

    /// A glob may start at any `/` of the name.
    pub fn matches(&self, name: &str) -> bool {
        let tails =
            || std::iter::once(name).chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]));
        name.contains(&self.text)
            || self
                .glob
                .as_ref()
                .is_some_and(|glob| tails().any(|tail| glob.is_match(tail)))
    }

    /// Which cases it picks: by their name, or by the id of a requirement or a finding.
    fn picker<'a>(&'a self, suite: &Suite) -> impl Fn(&Case) -> bool + use<'a> {
        let picks_all = self.may_concern_any_case(suite);
        move |case| {
            picks_all
                || self.matches(&case.name)
                || case.covers.iter().any(|rule| rule.id == self.text)
        }
    }

    /// Such as a schema's finding, or a rule that only helpers are blamed on.
    fn may_concern_any_case(&self, suite: &Suite) -> bool {
        let is_covered = || {
            suite
                .cases
                .iter()
                .flat_map(|case| &case.covers)
                .any(|rule| rule.id == self.text)
        };
        let is_in_a_schema = |(name, pointer)| {
            suite
                .schemas
                .get(name)
                .is_some_and(|schema| schema.speaks_of(pointer))
        };
        Violation::parts(&self.text).is_some_and(is_in_a_schema)
            || Lapse::with_id(&self.text).is_some()
            || suite
                .requirements
                .get(&self.text)
                .is_some_and(|rule| rule.untestable.is_none() && !is_covered())
    }

    /// Stricter: the whole name, or a glob of the whole name.
    pub fn names(&self, name: &str) -> bool {
        name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Partition {
    pub index: usize,
    pub of: usize,
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('/').and_then(|(index, of)| {
            Some(Self {
                index: index.parse().ok()?,
                of: of.parse().ok()?,
            })
        });
        parsed
            .filter(|part| (1..=part.of).contains(&part.index))
            .ok_or("write K/N with K from 1 to N, such as 2/3")
    }
}

impl Partition {
    /// Deals the cases out in the order of their names, so that long neighbours land in different parts.
    pub fn take(self, mut cases: Vec<Arc<Case>>) -> Vec<Arc<Case>> {
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        cases
            .into_iter()
            .skip(self.index - 1)
            .step_by(self.of)
            .collect()
    }
}

#[derive(Default)]
pub struct Selector {
    /// With none, every case is wanted.
    pub filters: Vec<Filter>,
    /// With none, every profile is chosen.
    pub profiles: Vec<String>,
    pub skips: Vec<Filter>,
}

impl Selector {
    pub fn has_profile(&self, profile: &String) -> bool {
        self.profiles.is_empty() || self.profiles.contains(profile)
    }

    /// The user's own cases and those of the chosen profiles, before any filter.
    pub fn candidates<'a>(
        &'a self,
        suite: &'a Suite,
    ) -> impl Iterator<Item = &'a Arc<Case>> + Clone {
        let chosen = |profile: &String| self.has_profile(profile);
        suite
            .cases
            .iter()
            .filter(move |case| case.profile.is_none() || case.profiles().any(chosen))
    }

    pub fn select(&self, suite: &Suite) -> anyhow::Result<Vec<Arc<Case>>> {
        let profiles: BTreeSet<&str> = suite
            .cases
            .iter()
            .filter_map(|case| case.profile.as_deref())
            .collect();
        if let Some(unknown) = self
            .profiles
            .iter()
            .find(|name| !profiles.contains(name.as_str()))
        {
            bail!(
                "unknown profile `{unknown}`; {}",
                text::suggest(unknown, profiles)
            );
        }
        let filters = pickers("the filter", &self.filters, suite, self.candidates(suite))?;
        let skips = pickers("--skip", &self.skips, suite, suite.cases.iter())?;
        let wanted = |case: &&Arc<Case>| {
            (filters.is_empty() || filters.iter().any(|picks| picks(case)))
                && !skips.iter().any(|picks| picks(case))
        };
        let cases: Vec<_> = self.candidates(suite).filter(wanted).cloned().collect();
        ensure!(
            !cases.is_empty(),
            "no case is selected: {}",
            if self.skips.is_empty() {
                "the files hold none"
            } else {
                "--skip leaves none"
            }
        );
        Ok(cases)
    }
}

/// Refuses a filter that picks none of the cases, since that is a slip.
fn pickers<'a>(
    what: &str,
    filters: &'a [Filter],
    suite: &Suite,
    cases: impl Iterator<Item = &'a Arc<Case>> + Clone,
) -> anyhow::Result<Vec<impl Fn(&Case) -> bool>> {
    let mut pickers = Vec::new();
    for filter in filters {
        let picks = filter.picker(suite);
        ensure!(
            cases.clone().any(|case| picks(case)),
            "{what} `{}` matches no case; `relay-conformance list` shows their names",
            filter.text
        );
        pickers.push(picks);
    }
    Ok(pickers)
}
