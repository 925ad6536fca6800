//! Taking the docs into the lock, and tying the requirements to them.

use std::collections::{BTreeMap, BTreeSet};

use super::lock::{Lock, split_source};
use super::{Drift, State, render};
use crate::text;

impl Drift<'_> {
    /// The lock with these pages in it, and what that did to the requirements.
    pub fn accept(self) -> (Lock, String) {
        let Self {
            suite, mut lock, ..
        } = self;
        let removed = self.changes.into_iter().filter(|it| it.now.is_none());
        let mut bereft: BTreeSet<String> = removed
            .flat_map(|change| change.was)
            .flat_map(|print| print.requirements)
            .collect();
        for page in self.pages {
            for anchor in lock.anchors.remove(&page.name).unwrap_or_default().keys() {
                lock.lines.remove(anchor);
            }
            lock.pages.remove(&page.name);
            if page.state != State::Deleted {
                lock.lines.extend(page.lines);
                lock.anchors.insert(page.name.clone(), page.anchors);
                lock.pages.insert(page.name, page.prints);
            }
        }
        let is_defined = |id: &String| suite.requirements.contains_key(id);
        bereft.retain(is_defined);
        let mut tied = BTreeSet::new();
        for print in lock.pages.values_mut().flatten() {
            print.requirements.retain(is_defined);
            tied.extend(print.requirements.iter().cloned());
        }

        let mut citing: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for rule in suite.requirements.values() {
            if let Some(source) = rule.source.as_deref().filter(|it| !it.contains("://")) {
                citing.entry(source).or_default().push(&rule.id);
            }
        }
        let (mut newly_tied, mut dangling) = (0, String::new());
        for (source, ids) in citing {
            match tie(&mut lock, source, &ids) {
                Some(count) => newly_tied += count,
                None => {
                    let why = lock.lacks(source).unwrap_or("it has no statement");
                    let heading = format!("not tied to {source} ({why})");
                    dangling += &render::list(&heading, ids);
                }
            }
        }

        let (some, all): (Vec<_>, Vec<_>) = bereft.iter().partition(|id| tied.contains(*id));
        let mut said = render::list("lost all their statements", all);
        said += &render::list("lost some of their statements", some);
        said += &dangling;
        if newly_tied > 0 {
            let count = text::count(newly_tied, "requirement");
            said += &format!("tied {count} to the section that each cites\n");
        }
        (lock, said)
    }
}

/// Ties requirements to every statement of the section that they cite, and gives how many. One that
/// has a statement there is left alone, since that tie is the finer. `None` if there is no statement.
fn tie(lock: &mut Lock, source: &str, ids: &[&String]) -> Option<usize> {
    let (page, anchor) = split_source(source);
    let place = lock.anchors.get(page).and_then(|it| it.get(anchor));
    let place = place.map_or(anchor, String::as_str);
    let (mut cited, others): (Vec<_>, Vec<_>) = lock
        .pages
        .get_mut(page)?
        .iter_mut()
        .partition(|print| print.at == place || print.section() == place);
    // A page with no anchor stands for its opening, or else for all of it.
    if cited.is_empty() && anchor.is_empty() {
        cited = others;
    }
    let tied: BTreeSet<&String> = cited.iter().flat_map(|it| &it.requirements).collect();
    let untied: Vec<&String> = ids
        .iter()
        .copied()
        .filter(|id| !tied.contains(id))
        .collect();
    for print in &mut cited {
        print.requirements.extend(untied.iter().copied().cloned());
        print.requirements.sort();
    }
    (!cited.is_empty()).then_some(untied.len())
}
