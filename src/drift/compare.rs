//! What is new, changed and removed between the lock and some pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::lock::Lock;
use super::page::Page;
use super::statement::{Fingerprint, Kind, likeness};

/// A statement is compared with at most this many others, which keeps the time linear.
const WINDOW: usize = 400;
/// With this percentage of its words in another statement, one was split from it or merged into it.
const CONTAINED: u32 = 75;
/// How many of its best fits a statement keeps, in case others take the first.
const CANDIDATES: usize = 8;

pub struct Change {
    /// An index into the pages.
    pub page: usize,
    /// An index into the page's statements, unless it was removed.
    pub now: Option<usize>,
    /// Unless it is new.
    pub was: Option<Fingerprint>,
}

impl Change {
    /// The statement as it is now, or as it was if it was removed.
    pub fn latest<'a>(&'a self, page: &'a Page) -> Option<&'a Fingerprint> {
        match self.now {
            Some(index) => Some(&page.fingerprints[index]),
            None => self.was.as_ref(),
        }
    }
}

/// How far from its place a statement is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Section,
    Page,
    Docs,
}

/// A statement, in the list of those of all pages.
struct Entry<'a> {
    page: usize,
    index: usize,
    fingerprint: &'a Fingerprint,
    words: u128,
}

impl<'a> Entry<'a> {
    fn all(pages: impl Iterator<Item = &'a [Fingerprint]>) -> Vec<Self> {
        let mut entries = Vec::new();
        for (page, fingerprints) in pages.enumerate() {
            for (index, fingerprint) in fingerprints.iter().enumerate() {
                let words = fingerprint.word_bits();
                entries.push(Self {
                    page,
                    index,
                    fingerprint,
                    words,
                });
            }
        }
        entries
    }

    /// Equal for two statements that are within this reach of each other.
    fn area(&self, reach: Reach) -> (usize, &'a str) {
        match reach {
            Reach::Section => (self.page, self.fingerprint.section()),
            Reach::Page => (self.page, ""),
            Reach::Docs => (0, ""),
        }
    }

    fn is_part_of(&self, other: &Self) -> bool {
        let (own, shared) = (self.words, self.words & other.words);
        self.fingerprint.kind.is_prose()
            && other.fingerprint.kind.is_prose()
            && own.count_ones() >= 4
            && shared.count_ones() * 100 >= own.count_ones() * CONTAINED
            && self
                .fingerprint
                .facts
                .iter()
                .all(|it| other.fingerprint.facts.has(it))
    }
}

struct Pairing<'a> {
    old: Vec<Entry<'a>>,
    new: Vec<Entry<'a>>,
    /// For each new statement, the old one that it continues.
    predecessor: Vec<Option<usize>>,
    /// For each old statement, the new one that continues it.
    successor: Vec<Option<usize>>,
}

/// Some new and some old statements, as indexes into those of a [`Pairing`].
#[derive(Default)]
struct Indexes {
    new: Vec<usize>,
    old: Vec<usize>,
}

impl Pairing<'_> {
    fn unpaired(&self) -> Indexes {
        let unlinked =
            |links: &[Option<usize>]| (0..links.len()).filter(|it| links[*it].is_none()).collect();
        Indexes {
            new: unlinked(&self.predecessor),
            old: unlinked(&self.successor),
        }
    }

    fn pair(&mut self, new: usize, old: usize) {
        self.predecessor[new] = Some(old);
        self.successor[old] = Some(new);
    }

    fn pair_unchanged(&mut self, reach: Reach) {
        let unpaired = self.unpaired();
        let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
        for old in unpaired.old {
            let key = (self.old[old].area(reach), &self.old[old].fingerprint.hash);
            free.entry(key).or_default().push_back(old);
        }
        for new in unpaired.new {
            let key = (self.new[new].area(reach), &self.new[new].fingerprint.hash);
            if let Some(old) = free.get_mut(&key).and_then(VecDeque::pop_front) {
                self.pair(new, old);
            }
        }
    }

    /// Calls `visit` with each new statement, and with the old ones at about the same position in its area.
    fn each_near(&self, reach: Reach, among: &Indexes, mut visit: impl FnMut(usize, &[usize])) {
        let mut areas: BTreeMap<_, Indexes> = BTreeMap::new();
        for &new in &among.new {
            let area = self.new[new].area(reach);
            areas.entry(area).or_default().new.push(new);
        }
        for &old in &among.old {
            let area = self.old[old].area(reach);
            areas.entry(area).or_default().old.push(old);
        }
        for Indexes { new, old } in areas.values() {
            for (position, &it) in new.iter().enumerate() {
                let start = (position * old.len() / new.len()).saturating_sub(WINDOW / 2);
                let start = start.min(old.len().saturating_sub(WINDOW));
                visit(it, &old[start..old.len().min(start + WINDOW)]);
            }
        }
    }

    /// Whether two statements have the same neighbours, or the same edge of the page.
    fn same_spot(&self, new: usize, old: usize) -> bool {
        let page = self.new[new].page;
        [-1, 1].into_iter().all(|step| {
            let beside = |entries: &[Entry], at: usize| {
                let at = at.checked_add_signed(step)?;
                (entries.get(at)?.page == page).then_some(at)
            };
            match (beside(&self.new, new), beside(&self.old, old)) {
                (Some(new), Some(old)) => self.predecessor[new] == Some(old),
                (new, old) => new.is_none() && old.is_none(),
            }
        })
    }

    /// How well one statement continues another, if at all.
    fn fit(&self, reach: Reach, new: usize, old: usize) -> Option<u32> {
        let (a, b) = (&self.new[new], &self.old[old]);
        let (kind, other) = (a.fingerprint.kind, b.fingerprint.kind);
        if kind != other && !(kind.is_prose() && other.is_prose()) {
            return None;
        }
        let likeness = likeness(a.words, b.words);
        let fits = match reach {
            _ if kind.is_shape() => {
                reach == Reach::Section && a.fingerprint.place == b.fingerprint.place
            }
            // The same spot outweighs any likeness.
            Reach::Section if kind == other && self.same_spot(new, old) => {
                return Some(100 + likeness);
            }
            Reach::Section => likeness >= 35 || kind == Kind::Example,
            Reach::Page => likeness >= 50,
            Reach::Docs => likeness >= 60,
        };
        fits.then_some(likeness)
    }

    /// The best fits are paired first, and of equal ones the nearest.
    fn pair_reworded(&mut self, reach: Reach) {
        let mut pairs = Vec::new();
        self.each_near(reach, &self.unpaired(), |new, near| {
            let pair = |&old: &usize| {
                let fit = self.fit(reach, new, old)?;
                Some((Reverse(fit), new.abs_diff(old), new, old))
            };
            let mut best: Vec<_> = near.iter().filter_map(pair).collect();
            best.sort_unstable();
            pairs.extend(best.into_iter().take(CANDIDATES));
        });
        pairs.sort_unstable();
        for (.., new, old) in pairs {
            if self.predecessor[new].is_none() && self.successor[old].is_none() {
                self.pair(new, old);
            }
        }
    }

    /// Links the other halves of sentences that were split or merged.
    fn link_parts(&mut self, edited: &Indexes) {
        let mut predecessor = self.predecessor.clone();
        let mut successor = self.successor.clone();
        self.each_near(Reach::Section, edited, |new, near| {
            for &old in near {
                let (a, b) = (&self.new[new], &self.old[old]);
                if (predecessor[new].is_none() && a.is_part_of(b))
                    || (successor[old].is_none() && b.is_part_of(a))
                {
                    predecessor[new].get_or_insert(old);
                    successor[old].get_or_insert(new);
                }
            }
        });
        self.predecessor = predecessor;
        self.successor = successor;
    }

    /// `edited` are the new statements that the lock does not have word for word.
    fn changes(&self, edited: &[usize]) -> Vec<Change> {
        let mut changes = Vec::new();
        // A table's header comes and goes with its rows, so only an edit to it is a change.
        let is_header = |entry: &Entry| entry.fingerprint.kind == Kind::Header;
        for &new in edited {
            let was = self.predecessor[new].map(|old| self.old[old].fingerprint.clone());
            let new = &self.new[new];
            if was.is_some() || !is_header(new) {
                changes.push(Change {
                    page: new.page,
                    now: Some(new.index),
                    was,
                });
            }
        }
        for (old, successor) in self.old.iter().zip(&self.successor) {
            if successor.is_none() && !is_header(old) {
                changes.push(Change {
                    page: old.page,
                    now: None,
                    was: Some(old.fingerprint.clone()),
                });
            }
        }
        changes
    }

    /// For each new statement, the requirements of the old ones that it continues.
    fn inherited_requirements(&self) -> Vec<BTreeSet<String>> {
        let mut inherited = vec![BTreeSet::new(); self.new.len()];
        let requirements_of = |old: usize| self.old[old].fingerprint.requirements.clone();
        for (new, old) in self.predecessor.iter().enumerate() {
            if let Some(old) = *old {
                inherited[new].extend(requirements_of(old));
            }
        }
        for (old, new) in self.successor.iter().enumerate() {
            if let Some(new) = *new {
                inherited[new].extend(requirements_of(old));
            }
        }
        inherited
    }
}

/// Also hands each statement of the pages the requirements of those that it continues.
pub fn compare(lock: &Lock, pages: &mut [Page]) -> Vec<Change> {
    let old = Entry::all(pages.iter().map(|page| lock.fingerprints_of(&page.name)));
    let new = Entry::all(pages.iter().map(|page| page.fingerprints.as_slice()));
    let mut pairing = Pairing {
        predecessor: vec![None; new.len()],
        successor: vec![None; old.len()],
        old,
        new,
    };
    for reach in [Reach::Section, Reach::Page, Reach::Docs] {
        pairing.pair_unchanged(reach);
    }
    let edited = pairing.unpaired();
    pairing.pair_reworded(Reach::Section);
    pairing.link_parts(&edited);
    pairing.pair_reworded(Reach::Page);
    pairing.pair_reworded(Reach::Docs);

    let changes = pairing.changes(&edited.new);
    let inherited = pairing.inherited_requirements();
    let fingerprints = pages.iter_mut().flat_map(|page| &mut page.fingerprints);
    for (fingerprint, requirements) in fingerprints.zip(inherited) {
        fingerprint.requirements = requirements.into_iter().collect();
    }
    changes
}
