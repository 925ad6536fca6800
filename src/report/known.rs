//! Known failures: a team's list of what is broken today.

use std::path::Path;
use std::sync::Arc;

use super::model::{CaseResult, KnownFailure, Named, Outcome, Report};
use crate::check::Violation;
use crate::source::{self, Source, Span};
use crate::suite::{Case, Filter, Level, Suite};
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

    pub fn excuse(&self, case: &mut CaseResult) {
        for failure in &mut case.failures {
            failure.known = self
                .entries
                .iter()
                .any(|(known, filter)| known.entry == failure.finding || filter.names(&case.name));
        }
        if case.outcome == Outcome::Failed
            && case
                .failures
                .iter()
                .all(|failure| failure.known || failure.level == Level::Should)
        {
            // A reason means that the case also could not finish, which nothing excuses.
            case.outcome = if case.reason.is_some() {
                Outcome::Error
            } else {
                Outcome::KnownFailure
            };
        }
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

impl KnownFailure {
    /// Only a run of all its cases can tell.
    pub fn now_passes(&self, cases: &[CaseResult]) -> bool {
        let filter = self.entry.parse::<Filter>().ok();
        let concerns = |case: &&CaseResult| match self.names {
            Named::Cases => filter
                .as_ref()
                .is_some_and(|filter| filter.names(&case.name)),
            Named::Requirement => case.covers.contains(&self.entry),
            Named::Finding => true,
        };
        let concerned: Vec<_> = cases.iter().filter(concerns).collect();
        let still_fails = || match self.names {
            Named::Cases => concerned
                .iter()
                .any(|case| !matches!(case.outcome, Outcome::Passed | Outcome::Warned)),
            _ => cases
                .iter()
                .flat_map(|case| &case.failures)
                .any(|failure| failure.finding == self.entry),
        };
        let decided = |case: &&CaseResult| {
            !case.undecided() || (self.names == Named::Finding && case.level == Level::Should)
        };
        self.met
            && concerned.len() == self.scope
            && concerned.iter().all(decided)
            && concerned.iter().any(|case| {
                case.finished || (case.outcome == Outcome::Warned && case.reason.is_none())
            })
            && !still_fails()
    }
}
