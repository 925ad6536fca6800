//! `cases/docs.ignore`: which pages and sections state no contract.

use anyhow::{Context, anyhow};
use globset::{Glob, GlobSet, GlobSetBuilder};

use crate::suite::files::File;

pub const PATH: &str = "cases/docs.ignore";

#[derive(Default)]
pub struct Ignore {
    patterns: GlobSet,
    /// For each pattern, whether it starts with `!`.
    states_contract: Vec<bool>,
}

impl Ignore {
    pub fn of(suite: &[File]) -> anyhow::Result<Self> {
        let Some(File { source, .. }) = suite.iter().find(|file| file.name == PATH) else {
            return Ok(Self::default());
        };
        let (mut patterns, mut states_contract) = (GlobSetBuilder::new(), Vec::new());
        for (index, line) in source.text.lines().map(str::trim).enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let pattern = Glob::new(line.strip_prefix('!').unwrap_or(line))
                .map_err(|error| anyhow!("{}:{}: {error}", source.path, index + 1))?;
            patterns.add(pattern);
            states_contract.push(line.starts_with('!'));
        }
        Ok(Self {
            patterns: patterns.build().with_context(|| source.path.clone())?,
            states_contract,
        })
    }

    /// `None` if nobody has decided.
    pub fn states_contract(&self, source: &str) -> Option<bool> {
        let last = self.patterns.matches(source).into_iter().max()?;
        Some(self.states_contract[last])
    }

    pub fn leaves_out(&self, source: &str) -> bool {
        self.states_contract(source) == Some(false)
    }
}
