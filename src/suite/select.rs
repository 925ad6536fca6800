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

    /// By its name, or by the id of a requirement or a finding.
    fn picks(&self, case: &Case, suite: &Suite) -> bool {
        self.matches(&case.name)
            || case.covers.iter().any(|rule| rule.id == self.text)
            || self.may_concern_any_case(suite)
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

#[derive(clap::Args, Default)]
pub struct Selector {
    /// Only cases whose name has this substring or matches this glob, or those of this requirement or finding
    #[arg(value_name = "FILTER")]
    pub filters: Vec<Filter>,
    /// groups, messaging or delivery; repeatable [default: all]
    #[arg(long = "profile", value_name = "NAME")]
    pub profiles: Vec<String>,
    /// Leave out the cases that match; repeatable
    #[arg(long = "skip", value_name = "FILTER")]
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
        let mut named = self.filters.iter().map(|filter| {
            (
                "the filter",
                filter,
                self.candidates(suite).collect::<Vec<_>>(),
            )
        });
        let mut skipped = self
            .skips
            .iter()
            .map(|skip| ("--skip", skip, suite.cases.iter().collect::<Vec<_>>()));
        let unmatched = |(_, filter, cases): &(&str, &Filter, Vec<&Arc<Case>>)| {
            !cases.iter().any(|case| filter.picks(case, suite))
        };
        if let Some((what, filter, _)) = named.find(unmatched).or_else(|| skipped.find(unmatched)) {
            bail!(
                "{what} `{}` matches no case; `relay-conformance list` shows their names",
                filter.text
            );
        }
        let any = |filters: &[Filter], case: &Case| {
            filters.iter().any(|filter| filter.picks(case, suite))
        };
        let wanted = |case: &&Arc<Case>| {
            (self.filters.is_empty() || any(&self.filters, case)) && !any(&self.skips, case)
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
