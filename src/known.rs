//! Known failures: a team's list of what is broken today.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::check::{Lapse, Violation};
use crate::outcome::{Finding, KnownFailure, Named, Report};
use crate::source::{self, Problem, Source, Span};
use crate::suite::{Case, Filter, Suite};
use crate::{disk, judge, text};

const FLAKY: &str = "flaky:";
const HEADER: &str = "# Known failures: a case name, a glob or a finding id per line.";

#[derive(Default)]
pub struct KnownFailures {
    entries: Vec<Entry>,
    /// The file exactly as it was read.
    text: String,
}

struct Entry {
    known: KnownFailure,
    filter: Filter,
    /// From 0.
    line: usize,
}

impl KnownFailures {
    /// `candidates` are the cases that a run with no filter would have.
    pub fn read(path: &Path, suite: &Suite, candidates: &[&Arc<Case>]) -> anyhow::Result<Self> {
        let (known, problems) = Self::parse(path, Source::read_exactly(path)?, suite, candidates);
        source::refuse(problems)?;
        Ok(known)
    }

    /// The file need not exist, and an entry that names nothing here may be about cases that are not loaded.
    pub fn read_to_update(
        path: &Path,
        suite: &Suite,
        candidates: &[&Arc<Case>],
    ) -> anyhow::Result<Self> {
        let text = if path.is_file() && !disk::is_a_stream(path) {
            Source::read_exactly(path)?
        } else {
            String::new()
        };
        Ok(Self::parse(path, text, suite, candidates).0)
    }

    fn parse(
        path: &Path,
        text: String,
        suite: &Suite,
        candidates: &[&Arc<Case>],
    ) -> (Self, Vec<Problem>) {
        let source = Source::new(path.display().to_string(), &text);
        let (mut entries, mut problems, mut offset) = (Vec::new(), Vec::new(), 0);
        for (index, line) in source.text.split_inclusive('\n').enumerate() {
            let after_mark = line
                .trim_start()
                .strip_prefix(FLAKY)
                .map(|rest| line.len() - rest.len());
            let start = after_mark.unwrap_or(0);
            let place = entry_in(&line[start..]);
            let place = start + place.start..start + place.end;
            let written = &line[place.clone()];
            if !written.is_empty() || after_mark.is_some() {
                match resolve(written, suite, candidates) {
                    Ok((known, filter)) => entries.push(Entry {
                        known: KnownFailure {
                            is_flaky: after_mark.is_some(),
                            ..known
                        },
                        filter,
                        line: index,
                    }),
                    Err(help) => {
                        let site = source.site(Span::new(offset + place.start, offset + place.end));
                        problems.push(
                            site.problem(format!("`{written}` names nothing"))
                                .help(help),
                        );
                    }
                }
            }
            offset += line.len();
        }
        (Self { entries, text }, problems)
    }

    /// The entries that count as fixed only if the run meets their field.
    pub fn unmet(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter(|entry| !entry.known.met)
            .map(|entry| entry.known.entry.clone())
            .collect()
    }

    pub fn schema_entries(&self) -> Vec<String> {
        let ids = self.entries.iter().map(|entry| entry.known.entry.clone());
        ids.filter(|id| Violation::parts(id).is_some()).collect()
    }

    pub fn entries(&self, still_unmet: &[String]) -> Vec<KnownFailure> {
        self.entries
            .iter()
            .map(|entry| entry.after_run(still_unmet))
            .collect()
    }

    pub fn excuses(&self, case: &str, finding: &str) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.known.entry == finding || entry.filter.names(case))
    }

    /// This file less the entries that the run showed to pass. It gains those of `given` that it lacks,
    /// and what else it takes to excuse every broken `must`.
    pub fn updated(&self, given: &Self, report: &Report, still_unmet: &[String]) -> String {
        let passes =
            |entry: &&Entry| judge::now_passes(&entry.after_run(still_unmet), &report.cases);
        // A new file starts as a copy of the given one, with its comments.
        let base = if self.text.is_empty() { given } else { self };
        let line_end = if base.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let fixed: Vec<usize> = base
            .entries
            .iter()
            .filter(passes)
            .map(|entry| entry.line)
            .collect();
        let body = base.text.trim_start_matches('\u{feff}');
        let mut text = base.text[..base.text.len() - body.len()].to_owned();
        text.extend(
            lines(body)
                .enumerate()
                .filter(|(index, _)| !fixed.contains(index))
                .map(|(_, line)| line),
        );

        let is_listed = |entry: &&Entry| {
            base.entries
                .iter()
                .any(|own| own.known.entry == entry.known.entry)
        };
        let given_lines: Vec<_> = lines(given.text.trim_start_matches('\u{feff}')).collect();
        let inherited = given
            .entries
            .iter()
            .filter(|entry| !is_listed(entry) && !passes(entry));
        let is_new = |finding: &&Finding| {
            finding.fails_the_run()
                && !finding
                    .cases
                    .iter()
                    .all(|case| base.excuses(case, &finding.id) || given.excuses(case, &finding.id))
        };
        let mut new: Vec<_> = report
            .findings
            .iter()
            .filter(is_new)
            .map(|finding| format!("{}  # {}", spell(&finding.id), finding.says))
            .collect();
        new.sort();
        let header = base.text.is_empty().then(|| HEADER.to_owned());
        for line in header
            .into_iter()
            .chain(inherited.map(|entry| given_lines[entry.line].trim_end().to_owned()))
            .chain(new)
        {
            if !text.trim_start_matches('\u{feff}').is_empty() && !text.ends_with(['\n', '\r']) {
                text += line_end;
            }
            text += &(line + line_end);
        }
        text
    }
}

impl Entry {
    fn after_run(&self, still_unmet: &[String]) -> KnownFailure {
        KnownFailure {
            met: !still_unmet.contains(&self.known.entry),
            ..self.known.clone()
        }
    }
}

/// Lines with their ends, split where [`Source`] splits them.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = text.find(['\r', '\n']).map_or(text.len(), |at| {
            at + if text[at..].starts_with("\r\n") { 2 } else { 1 }
        });
        let line;
        (line, text) = text.split_at(length);
        Some(line).filter(|line| !line.is_empty())
    })
}

/// Where a line's entry is. A `#` starts a comment after space, unless it is inside quotes.
fn entry_in(line: &str) -> Range<usize> {
    let start = line.len() - line.trim_start().len();
    let mut quoted = serde_json::Deserializer::from_str(&line[start..]).into_iter::<String>();
    let end_of_quotes = start
        + quoted
            .next()
            .and_then(Result::ok)
            .map_or(0, |_| quoted.byte_offset());
    let starts_comment = |at: &usize| {
        *at >= end_of_quotes
            && line[..*at]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace)
    };
    let end = line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(starts_comment)
        .unwrap_or(line.len());
    start..start.max(line[..end].trim_end().len())
}

/// An id as an entry. One that would be read as a comment or a glob is quoted.
fn spell(id: &str) -> String {
    let is_plain = entry_in(id) == (0..id.len())
        && !id.starts_with('"')
        && !id.starts_with(FLAKY)
        && !Filter::is_glob(id);
    if is_plain {
        id.to_owned()
    } else {
        Value::from(id).to_string()
    }
}

fn resolve(
    written: &str,
    suite: &Suite,
    candidates: &[&Arc<Case>],
) -> Result<(KnownFailure, Filter), String> {
    let quoted: Option<String> = serde_json::from_str(written).ok();
    let is_exact = quoted.is_some();
    let filter = match quoted {
        Some(name) => Filter::exactly(name),
        None => written.parse()?,
    };
    let entry = filter.text.as_str();
    let count =
        |wanted: &dyn Fn(&Case) -> bool| candidates.iter().filter(|case| wanted(case)).count();
    let covers_it = |case: &Case| case.covers.iter().any(|rule| rule.id == entry);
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
        None if Lapse::with_id(entry).is_some() => (Named::Finding, candidates.len()),
        None if suite.requirements.contains_key(entry) => match count(&covers_it) {
            // It may belong to a profile that is left out.
            0 if suite.cases.iter().any(|case| covers_it(case)) => (Named::Finding, 0),
            0 => (Named::Finding, candidates.len()),
            covering => (Named::Requirement, covering),
        },
        None if suite.cases.iter().any(|case| filter.names(&case.name)) => {
            (Named::Cases, count(&|case| filter.names(&case.name)))
        }
        None if suite
            .left_out
            .iter()
            .any(|name| filter.names(name) || entry.starts_with(&format!("{name}/"))) =>
        {
            return Err(format!(
                "{}; keep a list for each revision",
                suite.revisions.hint(entry)
            ));
        }
        None => return Err(suggest(entry, suite)),
    };
    let met = Violation::parts(entry).is_none() || candidates.len() == suite.cases.len();
    Ok((
        KnownFailure {
            entry: entry.to_owned(),
            is_exact,
            is_flaky: false,
            names,
            scope,
            met,
            stale: false,
        },
        filter,
    ))
}

fn suggest(entry: &str, suite: &Suite) -> String {
    let names = || {
        suite
            .cases
            .iter()
            .map(|case| case.name.as_str())
            .chain(suite.requirements.keys().map(String::as_str))
    };
    match text::nearest(entry, names()).or_else(|| names().find(|name| name.ends_with(entry))) {
        Some(name) => format!("did you mean `{}`?", spell(name)),
        None => "write a whole case name, a glob or a finding id".to_owned(),
    }
}
