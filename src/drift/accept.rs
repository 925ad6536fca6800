//! Taking the docs into the lock, and tying the requirements to them.

use std::collections::{BTreeMap, BTreeSet};

use super::Drift;
use super::lock::{Lock, SourceIndex};
use super::page::{Page, State};
use super::place::{is_in_operation_or_component, split_source};
use super::statement::Fingerprint;
use crate::suite::Suite;
use crate::text;

impl Drift<'_> {
    /// The lock with these pages in it, and what that did to the requirements.
    pub fn accept(self) -> (Lock, String) {
        let mut lock = self.lock;
        for page in self.pages {
            replace_page(&mut lock, page);
        }
        let is_defined = |id: &String| self.suite.requirements.contains_key(id);
        let mut still_stated = BTreeSet::new();
        for fingerprint in lock.pages.values_mut().flatten() {
            fingerprint.requirements.retain(is_defined);
            still_stated.extend(fingerprint.requirements.iter().cloned());
        }

        let mut lost_a_statement = BTreeSet::new();
        for change in self.changes {
            if let (None, Some(removed)) = (change.now, change.was) {
                lost_a_statement.extend(removed.requirements.into_iter().filter(is_defined));
            }
        }
        let (lost_some, lost_all): (Vec<_>, Vec<_>) = lost_a_statement
            .iter()
            .partition(|id| still_stated.contains(*id));
        let mut summary = list("lost all their statements", &lost_all);
        summary += &list("lost some of their statements", &lost_some);
        summary += &tie_requirements(&mut lock, self.suite);
        (lock, summary)
    }
}

fn replace_page(lock: &mut Lock, page: Page) {
    for (anchor, place) in lock.anchors.remove(&page.name).unwrap_or_default() {
        // A heading may have the name of an operation, whose line number has to stay.
        if is_in_operation_or_component(&place) {
            lock.line_numbers.remove(&anchor);
        }
    }
    lock.pages.remove(&page.name);
    if page.state != State::Deleted {
        lock.line_numbers.extend(page.line_numbers);
        lock.anchors.insert(page.name.clone(), page.anchors);
        lock.pages.insert(page.name, page.fingerprints);
    }
}

/// Ties each requirement to the section that it cites, and says what came of that.
fn tie_requirements(lock: &mut Lock, suite: &Suite) -> String {
    let mut by_source: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
    for rule in suite.requirements.values() {
        if let Some(source) = &rule.source
            && !source.contains("://")
        {
            by_source.entry(source).or_default().push(&rule.id);
        }
    }
    let index = SourceIndex::new(lock);
    let mut summary = String::new();
    let mut ties = Vec::new();
    for (source, ids) in by_source {
        let cited = index.cited_by(source);
        if cited.is_empty() {
            let why = index.why_missing(source).unwrap_or("it has no statement");
            summary += &list(&format!("not tied to {source} ({why})"), &ids);
        } else {
            ties.push((split_source(source).0, cited, ids));
        }
    }
    let mut newly_tied = 0;
    for (page, cited, ids) in ties {
        if let Some(fingerprints) = lock.pages.get_mut(page) {
            newly_tied += tie(fingerprints, &cited, ids);
        }
    }
    if newly_tied > 0 {
        let count = text::count(newly_tied, "requirement");
        summary += &format!("tied {count} to the section that each cites\n");
    }
    summary
}

/// Ties requirements to every cited statement of a page, and gives how many it tied. One that has
/// a statement among them is left alone, since that tie is more exact.
fn tie(page: &mut [Fingerprint], cited: &[usize], mut ids: Vec<&String>) -> usize {
    let tied: BTreeSet<&String> = cited
        .iter()
        .flat_map(|&it| &page[it].requirements)
        .collect();
    ids.retain(|id| !tied.contains(id));
    for &index in cited {
        let requirements = &mut page[index].requirements;
        requirements.extend(ids.iter().copied().cloned());
        requirements.sort();
    }
    ids.len()
}

/// A heading and every id, or nothing if there is none.
fn list(heading: &str, ids: &[&String]) -> String {
    match text::wrap(ids, ", ").as_slice() {
        [] => String::new(),
        [line] => format!("{heading}: {line}\n"),
        lines => format!("{heading}:\n  {}\n", lines.join(",\n  ")),
    }
}
