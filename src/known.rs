//! Known failures: a team's list of what is broken today.

use std::path::Path;
use std::sync::Arc;

use crate::check::Violation;
use crate::outcome::{KnownFailure, Named, Report};
use crate::source::{self, Source, Span};
use crate::suite::{Case, Filter, Suite};
use crate::text;

#[derive(Default)]
pub struct KnownFailures {
    entries: Vec<(KnownFailure, Filter)>,
    /// The file as it was read.
    text: Option<String>,
}

impl KnownFailures {
    /// `candidates` are the cases that a run with no filter would have.
    pub fn read(path: &Path, suite: &Suite, candidates: &[&Arc<Case>]) -> anyhow::Result<Self> {
        let source = Source::read(path)?;
        let (mut entries, mut problems, mut offset) = (Vec::new(), Vec::new(), 0);
        for line in source.text.split_inclusive('\n') {
            let entry = entry_in(line);
            let start = offset + line.len() - line.trim_start().len();
            offset += line.len();
            if !entry.is_empty() {
                match resolve(entry, suite, candidates) {
                    Ok(resolved) => entries.push(resolved),
                    Err(help) => problems.push(
                        source
                            .site(Span::new(start, start + entry.len()))
                            .problem(format!("`{entry}` names nothing"))
                            .help(help),
                    ),
                }
            }
        }
        source::refuse(problems)?;
        Ok(Self {
            entries,
            text: Some(source.text.clone()),
        })
    }

    /// The entries that count as fixed only if the run meets their field.
    pub fn unmet(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter(|(known, _)| !known.met)
            .map(|(known, _)| known.entry.clone())
            .collect()
    }

    pub fn entries(&self, still_unmet: &[String]) -> Vec<KnownFailure> {
        self.entries
            .iter()
            .map(|(known, _)| KnownFailure {
                met: !still_unmet.contains(&known.entry),
                ..known.clone()
            })
            .collect()
    }

    /// This file without its stale entries, and with what else it takes to excuse every broken `must` of the run.
    pub fn updated(&self, report: &Report) -> String {
        let old = self
            .text
            .as_deref()
            .unwrap_or("# Known failures: a case name, a glob or a finding id per line.");
        let is_stale = |line: &str| {
            report
                .known_failures
                .iter()
                .any(|known| known.stale && known.entry == entry_in(line))
        };
        let kept: String = old
            .lines()
            .filter(|line| !is_stale(line))
            .flat_map(|line| [line, "\n"])
            .collect();
        let new = report
            .findings
            .iter()
            .filter(|finding| finding.fails_the_run());
        let mut new: Vec<String> = new
            .map(|finding| format!("{}  # {}\n", finding.id, finding.says))
            .collect();
        new.sort();
        kept + &new.concat()
    }

    pub fn excuses(&self, case: &str, finding: &str) -> bool {
        self.entries
            .iter()
            .any(|(known, filter)| known.entry == finding || filter.names(case))
    }
}

fn entry_in(line: &str) -> &str {
    let comment = line.match_indices('#').find(|(at, _)| {
        line[..*at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    });
    line[..comment.map_or(line.len(), |(at, _)| at)].trim()
}

fn resolve(
    entry: &str,
    suite: &Suite,
    candidates: &[&Arc<Case>],
) -> Result<(KnownFailure, Filter), String> {
    let filter: Filter = entry.parse()?;
    let count =
        |wanted: &dyn Fn(&Case) -> bool| candidates.iter().filter(|case| wanted(case)).count();
    let covering = || count(&|case| case.covers.iter().any(|rule| rule.id == entry));
    let (names, scope) = match Violation::parts(entry) {
        Some((schema, pointer))
            if suite
                .schemas
                .get(schema)
                .is_some_and(|schema| schema.speaks_of(pointer)) =>
        {
            (Named::Finding, candidates.len())
        }
        Some(_) => return Err("no schema has that field; copy the id from a report".to_owned()),
        None if suite.requirements.contains_key(entry) && covering() > 0 => {
            (Named::Requirement, covering())
        }
        None if suite.requirements.contains_key(entry) => {
            // It may belong to a profile that is left out.
            let elsewhere = suite
                .cases
                .iter()
                .any(|case| case.covers.iter().any(|rule| rule.id == entry));
            (Named::Finding, if elsewhere { 0 } else { candidates.len() })
        }
        None if suite.cases.iter().any(|case| filter.names(&case.name)) => {
            (Named::Cases, count(&|case| filter.names(&case.name)))
        }
        None => {
            let names = || {
                suite
                    .cases
                    .iter()
                    .map(|case| case.name.as_str())
                    .chain(suite.requirements.keys().map(String::as_str))
            };
            let meant = text::nearest(entry, names())
                .or_else(|| names().find(|name| name.ends_with(entry)));
            return Err(meant.map_or(
                "write a whole case name, a glob or a finding id".to_owned(),
                |name| format!("did you mean `{name}`?"),
            ));
        }
    };
    let met = Violation::parts(entry).is_none() || candidates.len() == suite.cases.len();
    Ok((
        KnownFailure {
            entry: entry.to_owned(),
            names,
            scope,
            met,
            stale: false,
        },
        filter,
    ))
}
