//! Known failures: a team's list of what is broken today.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::check::{Lapse, Violation};
use crate::outcome::{KnownFailure, Named, Report};
use crate::source::{self, Site, Source, Span};
use crate::suite::{Case, Filter, Suite};
use crate::{disk, judge, text};

const FLAKY: &str = "flaky:";
const BYTE_ORDER_MARK: char = '\u{feff}';
const HEADER: &str = "# Known failures: a case name, a glob or a finding id per line.";

#[derive(Default)]
pub struct KnownFailures {
    entries: Vec<Entry>,
    /// The text of each entry, so that a long list is as quick to ask as a short one.
    listed: HashSet<String>,
    /// The entries that are globs.
    globs: Vec<Filter>,
    /// The file exactly as it was read.
    text: String,
}

struct Entry {
    known: KnownFailure,
    /// From 0.
    line: usize,
}

impl KnownFailures {
    /// `candidates` are the cases that a run with no filter would have.
    pub fn read(path: &Path, suite: &Suite, candidates: &[&Arc<Case>]) -> anyhow::Result<Self> {
        let (known, unresolved) = Self::parse(path, Source::read_exactly(path)?, suite, candidates);
        let mut problems = Vec::new();
        for site in unresolved {
            let written = site.source.at(site.span);
            let mut problem = site.problem(format!("`{written}` names nothing"));
            // Looking for a similar name is slow, so it is done only for what will be shown.
            if problems.len() < source::PROBLEMS_SHOWN {
                problem = problem.help(help_for(written, suite));
            }
            problems.push(problem);
        }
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

    /// Also gives the entries that name nothing.
    fn parse(
        path: &Path,
        text: String,
        suite: &Suite,
        candidates: &[&Arc<Case>],
    ) -> (Self, Vec<Site>) {
        let source = Source::new(path.display().to_string(), &text);
        let mut list = Self {
            text,
            ..Self::default()
        };
        let mut unresolved = Vec::new();
        let mut line_start = 0;
        for (index, line) in source.text.split_inclusive('\n').enumerate() {
            let after_flaky = line.trim_start().strip_prefix(FLAKY);
            let is_flaky = after_flaky.is_some();
            let rest = after_flaky.unwrap_or(line);
            let range = entry_in(rest);
            let start = line_start + (line.len() - rest.len()) + range.start;
            let written = &rest[range];
            line_start += line.len();
            if written.is_empty() && !is_flaky {
                continue;
            }
            let Some((mut known, filter)) = resolve(written, suite, candidates) else {
                unresolved.push(source.site(Span::new(start, start + written.len())));
                continue;
            };
            known.is_flaky = is_flaky;
            if !known.is_exact && Filter::is_glob(&known.entry) {
                list.globs.push(filter);
            }
            list.listed.insert(known.entry.clone());
            list.entries.push(Entry { known, line: index });
        }
        (list, unresolved)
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

    /// The entries after a run, which did not meet the fields of `still_unmet`.
    pub fn entries(&self, still_unmet: &[String]) -> Vec<KnownFailure> {
        let still_unmet: HashSet<&String> = still_unmet.iter().collect();
        let after_run = |Entry { known, .. }: &Entry| KnownFailure {
            met: !still_unmet.contains(&known.entry),
            ..known.clone()
        };
        self.entries.iter().map(after_run).collect()
    }

    pub fn excuses(&self, case: &str, finding: &str) -> bool {
        self.listed.contains(finding)
            || self.listed.contains(case)
            || self.globs.iter().any(|glob| glob.names(case))
    }

    /// This file less the entries that the run showed to pass. It gains those of `given` that it lacks,
    /// and what else it takes to excuse every broken `must`.
    pub fn updated(&self, given: &Self, report: &Report, still_unmet: &[String]) -> String {
        // A new file starts as a copy of the given one, with its comments.
        let base = if self.text.is_empty() { given } else { self };
        let mut added = Vec::new();
        if base.text.is_empty() {
            added.push(HEADER.to_owned());
        }
        let given_lines: Vec<_> = lines(given.body()).collect();
        for (entry, known) in given.entries.iter().zip(given.entries(still_unmet)) {
            if !base.listed.contains(&known.entry) && !judge::now_passes(&known, &report.cases) {
                added.push(given_lines[entry.line].trim_end().to_owned());
            }
        }
        added.extend(lines_for_new_findings(report, [base, given]));

        let line_end = if base.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let mut body = base.body_without_fixed(report, still_unmet);
        for line in added {
            if !body.is_empty() && !body.ends_with(['\n', '\r']) {
                body += line_end;
            }
            body += &(line + line_end);
        }
        let byte_order_mark = &base.text[..base.text.len() - base.body().len()];
        format!("{byte_order_mark}{body}")
    }

    /// The text after any byte order mark.
    fn body(&self) -> &str {
        self.text.trim_start_matches(BYTE_ORDER_MARK)
    }

    fn body_without_fixed(&self, report: &Report, still_unmet: &[String]) -> String {
        let mut lines: Vec<&str> = lines(self.body()).collect();
        for (entry, known) in self.entries.iter().zip(self.entries(still_unmet)) {
            if judge::now_passes(&known, &report.cases) {
                lines[entry.line] = "";
            }
        }
        lines.concat()
    }
}

/// A line for each finding that fails the run in some case that neither list excuses.
fn lines_for_new_findings(report: &Report, lists: [&KnownFailures; 2]) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in &report.findings {
        let is_excused = |case: &String| lists.iter().any(|list| list.excuses(case, &finding.id));
        if finding.fails_the_run() && !finding.cases.iter().all(is_excused) {
            lines.push(format!("{}  # {}", as_entry(&finding.id), finding.says));
        }
    }
    lines.sort();
    lines
}

/// Lines with their ends, split where [`Source`] splits them.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = text.find(['\r', '\n']).map_or(text.len(), |at| {
            at + if text[at..].starts_with("\r\n") { 2 } else { 1 }
        });
        let (line, rest) = text.split_at(length);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

/// Where a line's entry is. A `#` starts a comment after space, unless it is inside quotes.
fn entry_in(line: &str) -> Range<usize> {
    let start = line.len() - line.trim_start().len();
    let mut quoted = serde_json::Deserializer::from_str(&line[start..]).into_iter::<String>();
    let end_of_quotes = match quoted.next() {
        Some(Ok(_)) => start + quoted.byte_offset(),
        _ => start,
    };
    let starts_comment =
        |&at: &usize| at >= end_of_quotes && (at == 0 || line[..at].ends_with(char::is_whitespace));
    let end = line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(starts_comment)
        .unwrap_or(line.len());
    start..start.max(line[..end].trim_end().len())
}

/// An id as an entry. One that would be read as a comment or a glob is quoted.
fn as_entry(id: &str) -> String {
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

/// An entry's filter, and whether it was quoted, which makes it exact.
fn parse_entry(written: &str) -> Result<(Filter, bool), String> {
    match serde_json::from_str(written) {
        Ok(name) => Ok((Filter::exactly(name), true)),
        Err(_) => Ok((written.parse()?, false)),
    }
}

/// `None` if the entry names nothing.
fn resolve(
    written: &str,
    suite: &Suite,
    candidates: &[&Arc<Case>],
) -> Option<(KnownFailure, Filter)> {
    let (filter, is_exact) = parse_entry(written).ok()?;
    let (names, scope) = what_it_names(&filter, suite, candidates)?;
    let is_about_a_schema = Violation::parts(&filter.text).is_some();
    let known = KnownFailure {
        entry: filter.text.clone(),
        is_exact,
        is_flaky: false,
        names,
        scope,
        // A run of only some profiles may never receive the field.
        met: !is_about_a_schema || candidates.len() == suite.cases.len(),
        stale: false,
    };
    Some((known, filter))
}

/// The kind of thing that an entry names, and how many of the candidates it concerns.
fn what_it_names(
    filter: &Filter,
    suite: &Suite,
    candidates: &[&Arc<Case>],
) -> Option<(Named, usize)> {
    let entry = filter.text.as_str();
    let in_any_case = (Named::Finding, candidates.len());
    if let Some((schema, pointer)) = Violation::parts(entry) {
        let has_field = suite.schemas.get(schema)?.speaks_of(pointer);
        return has_field.then_some(in_any_case);
    }
    if Lapse::with_id(entry).is_some() {
        return Some(in_any_case);
    }
    if suite.requirements.contains_key(entry) {
        let covers_it = |case: &Case| case.covers.iter().any(|rule| rule.id == entry);
        return match candidates.iter().filter(|case| covers_it(case)).count() {
            // It belongs to a profile that is left out.
            0 if suite.cases.iter().any(|case| covers_it(case)) => Some((Named::Finding, 0)),
            0 => Some(in_any_case),
            covering => Some((Named::Requirement, covering)),
        };
    }
    let is_named = |case: &Case| filter.names(&case.name);
    let named = candidates.iter().filter(|case| is_named(case)).count();
    let exists = named > 0 || suite.cases.iter().any(|case| is_named(case));
    exists.then_some((Named::Cases, named))
}

/// What to do about an entry that names nothing.
fn help_for(written: &str, suite: &Suite) -> String {
    let filter = match parse_entry(written) {
        Ok((filter, _)) => filter,
        Err(bad_glob) => return bad_glob,
    };
    let entry = filter.text.as_str();
    if Violation::parts(entry).is_some() {
        return "no schema has that field; copy the id from a report".to_owned();
    }
    let is_meant = |name: &String| filter.names(name) || entry.starts_with(&format!("{name}/"));
    if suite.left_out.iter().any(is_meant) {
        let hint = suite.revisions.hint(entry);
        return format!("{hint}; keep a list for each revision");
    }
    let cases = suite.cases.iter().map(|case| case.name.as_str());
    let mut names = cases.chain(suite.requirements.keys().map(String::as_str));
    match text::nearest(entry, names.clone()).or_else(|| names.find(|name| name.ends_with(entry))) {
        Some(name) => format!("did you mean `{}`?", as_entry(name)),
        None => "write a whole case name, a glob or a finding id".to_owned(),
    }
}
