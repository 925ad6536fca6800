//! The facts of all the docs, before and after, to tell which of a statement's facts came or went.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::facts::{Fact, Facts, Rank};
use super::lock::Lock;
use super::page::Page;
use super::statement::{Fingerprint, Kind};

pub struct BeforeAndAfter<'a> {
    pub before: FactIndex<'a>,
    pub after: FactIndex<'a>,
}

impl<'a> BeforeAndAfter<'a> {
    /// A locked page that is not among `pages` counts as unchanged.
    pub fn new(lock: &'a Lock, pages: &'a [Page]) -> Self {
        let mut before = FactIndex::default();
        let mut after = FactIndex::default();
        let given: HashSet<&String> = pages.iter().map(|page| &page.name).collect();
        for (name, fingerprints) in &lock.pages {
            before.add(name, fingerprints);
            if !given.contains(name) {
                after.add(name, fingerprints);
            }
        }
        for page in pages {
            after.add(&page.name, &page.fingerprints);
        }
        let anchors = pages
            .iter()
            .map(|page| &page.anchors)
            .chain(lock.anchors.values());
        let places: Vec<&str> = anchors.flatten().map(|(_, place)| place.as_str()).collect();
        before.operations = Facts::of_example(&places.join(" "));
        after.operations = before.operations.clone();
        Self { before, after }
    }
}

/// The facts of one version of the docs.
#[derive(Default)]
pub struct FactIndex<'a> {
    /// By page and section.
    sections: HashMap<(&'a str, &'a str), HashSet<Fact<'a>>>,
    anywhere: HashSet<Fact<'a>>,
    /// The routes of the operations in either version. One that comes or goes is told once, by its operation.
    operations: Facts,
}

impl<'a> FactIndex<'a> {
    fn add(&mut self, page: &'a str, fingerprints: &'a [Fingerprint]) {
        for fingerprint in fingerprints {
            let section = self.sections.entry((page, fingerprint.section()));
            section.or_default().extend(fingerprint.facts.iter());
            self.anywhere.extend(fingerprint.facts.iter());
            // Prose names a field by one word, where a shape has its whole path.
            if fingerprint.kind.is_shape() {
                let facts = fingerprint.facts.iter().map(|(_, fact)| fact);
                for path in facts.chain([fingerprint.place.as_str()]) {
                    let names = path.split([' ', '.', '\'']);
                    self.anywhere.extend(names.map(|name| (Rank::Field, name)));
                }
            }
        }
    }

    pub fn has_section(&self, page: &str, section: &str) -> bool {
        self.sections.contains_key(&(page, section))
    }

    /// The facts of a statement that this version lacks. `counterpart` is that statement in this version.
    ///
    /// Names recur all over the docs, so one is lacking only if no page has it, or if it takes the place of another.
    pub fn lacks<'f>(
        &self,
        page: &str,
        statement: &'f Fingerprint,
        counterpart: Option<&Fingerprint>,
    ) -> Vec<Fact<'f>> {
        let mut replaced_ranks = BTreeSet::new();
        if let Some(counterpart) = counterpart
            && statement.kind != Kind::Example
        {
            let replaced = counterpart
                .facts
                .iter()
                .filter(|it| !statement.facts.has(*it));
            replaced_ranks.extend(replaced.map(|(rank, _)| rank));
        }
        let section = self.sections.get(&(page, statement.section()));
        let is_lacking = |fact: &Fact| {
            if counterpart.is_some_and(|it| it.facts.has(*fact)) {
                return false;
            }
            let (rank, _) = fact;
            let replaces_another = replaced_ranks.contains(rank);
            let is_in_section = section.is_some_and(|it| it.contains(fact));
            if matches!(rank, Rank::Status | Rank::Number) {
                return replaces_another || !is_in_section;
            }
            let is_anywhere = self.anywhere.contains(fact) || self.operations.has(*fact);
            (replaces_another && !is_in_section) || !is_anywhere
        };
        statement.facts.iter().filter(is_lacking).collect()
    }
}
