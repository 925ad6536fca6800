//! What is new, changed and removed between the lock and some pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};

use super::lock::{Lock, Print, likeness};
use super::{Kind, Page};

/// A statement is compared with at most this many others, which keeps the time linear.
const WINDOW: usize = 400;
/// With this percentage of its words in another statement, one was split from it or merged into it.
const CONTAINED: u32 = 75;

pub struct Change {
    pub page: usize,
    /// An index into the page's statements, unless it was removed.
    pub now: Option<usize>,
    /// Unless it is new.
    pub was: Option<Print>,
}

/// How far from its place a statement is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Section,
    Page,
    Docs,
}

struct Entry<'a> {
    page: usize,
    index: usize,
    print: &'a Print,
    words: u128,
}

impl<'a> Entry<'a> {
    fn all(pages: impl Iterator<Item = &'a [Print]>) -> Vec<Self> {
        let of_page = |(page, prints): (usize, &'a [Print])| {
            prints.iter().enumerate().map(move |(index, print)| Self {
                page,
                index,
                print,
                words: print.words(),
            })
        };
        pages.enumerate().flat_map(of_page).collect()
    }

    fn area(&self, reach: Reach) -> (usize, &'a str) {
        match reach {
            Reach::Section => (self.page, self.print.section()),
            Reach::Page => (self.page, ""),
            Reach::Docs => (0, ""),
        }
    }

    fn is_part_of(&self, other: &Self) -> bool {
        let (own, shared) = (self.words, self.words & other.words);
        self.print.kind.is_prose()
            && other.print.kind.is_prose()
            && own.count_ones() >= 4
            && shared.count_ones() * 100 >= own.count_ones() * CONTAINED
            && self.print.facts.iter().all(|it| other.print.facts.has(it))
    }
}

struct Pairing<'a> {
    old: Vec<Entry<'a>>,
    new: Vec<Entry<'a>>,
    /// For each new statement, the old one that it continues.
    origin: Vec<Option<usize>>,
    /// For each old statement, the new one that continues it.
    heir: Vec<Option<usize>>,
}

impl Pairing<'_> {
    fn unpaired(links: &[Option<usize>]) -> Vec<usize> {
        (0..links.len()).filter(|it| links[*it].is_none()).collect()
    }

    fn pair_unchanged(&mut self, reach: Reach) {
        let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
        for old in Self::unpaired(&self.heir) {
            let key = (self.old[old].area(reach), &self.old[old].print.hash);
            free.entry(key).or_default().push_back(old);
        }
        for new in Self::unpaired(&self.origin) {
            let key = (self.new[new].area(reach), &self.new[new].print.hash);
            if let Some(old) = free.get_mut(&key).and_then(VecDeque::pop_front) {
                (self.origin[new], self.heir[old]) = (Some(old), Some(new));
            }
        }
    }

    /// Calls `visit` with each of `new` and those of `old` that are near it.
    fn each_near(
        &self,
        reach: Reach,
        (new, old): (&[usize], &[usize]),
        mut visit: impl FnMut(usize, &[usize]),
    ) {
        let mut areas: BTreeMap<_, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for &it in new {
            areas
                .entry(self.new[it].area(reach))
                .or_default()
                .0
                .push(it);
        }
        for &it in old {
            areas
                .entry(self.old[it].area(reach))
                .or_default()
                .1
                .push(it);
        }
        for (new, old) in areas.values() {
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
                (Some(new), Some(old)) => self.origin[new] == Some(old),
                (new, old) => new.is_none() && old.is_none(),
            }
        })
    }

    /// How well one statement continues another, if at all.
    fn fit(&self, reach: Reach, new: usize, old: usize) -> Option<u32> {
        let (a, b) = (&self.new[new], &self.old[old]);
        let (kind, other) = (a.print.kind, b.print.kind);
        if kind != other && !(kind.is_prose() && other.is_prose()) {
            return None;
        }
        let likeness = likeness(a.words, b.words);
        let fits = match reach {
            _ if kind.is_data() => reach == Reach::Section && a.print.at == b.print.at,
            Reach::Section if kind == other && self.same_spot(new, old) => {
                return Some(100 + likeness);
            }
            Reach::Section => likeness >= 35 || kind == Kind::Example,
            Reach::Page => likeness >= 50,
            Reach::Docs => likeness >= 60,
        };
        fits.then_some(likeness)
    }

    fn pair_reworded(&mut self, reach: Reach) {
        let (new, old) = (Self::unpaired(&self.origin), Self::unpaired(&self.heir));
        let mut pairs = Vec::new();
        self.each_near(reach, (&new, &old), |new, near| {
            let pair = |&old: &usize| {
                let fit = self.fit(reach, new, old)?;
                Some((Reverse(fit), new.abs_diff(old), new, old))
            };
            let mut best: Vec<_> = near.iter().filter_map(pair).collect();
            best.sort_unstable();
            pairs.extend(best.into_iter().take(8));
        });
        pairs.sort_unstable();
        for (.., new, old) in pairs {
            if self.origin[new].is_none() && self.heir[old].is_none() {
                (self.origin[new], self.heir[old]) = (Some(old), Some(new));
            }
        }
    }

    /// Links the other halves of sentences that were split or merged.
    fn link_parts(&mut self, edited: (&[usize], &[usize])) {
        let (mut origin, mut heir) = (self.origin.clone(), self.heir.clone());
        self.each_near(Reach::Section, edited, |new, near| {
            for &old in near {
                let (a, b) = (&self.new[new], &self.old[old]);
                if (origin[new].is_none() && a.is_part_of(b))
                    || (heir[old].is_none() && b.is_part_of(a))
                {
                    origin[new].get_or_insert(old);
                    heir[old].get_or_insert(new);
                }
            }
        });
        (self.origin, self.heir) = (origin, heir);
    }
}

/// Also hands each statement of the pages the requirements of those that it continues.
pub fn compare(lock: &Lock, pages: &mut [Page]) -> Vec<Change> {
    let locked = |page: &Page| lock.pages.get(&page.name).map_or(&[][..], Vec::as_slice);
    let old = Entry::all(pages.iter().map(locked));
    let new = Entry::all(pages.iter().map(|page| page.prints.as_slice()));
    let mut pairing = Pairing {
        origin: vec![None; new.len()],
        heir: vec![None; old.len()],
        old,
        new,
    };
    for reach in [Reach::Section, Reach::Page, Reach::Docs] {
        pairing.pair_unchanged(reach);
    }
    let fresh = Pairing::unpaired(&pairing.origin);
    let gone = Pairing::unpaired(&pairing.heir);
    pairing.pair_reworded(Reach::Section);
    pairing.link_parts((&fresh, &gone));
    pairing.pair_reworded(Reach::Page);
    pairing.pair_reworded(Reach::Docs);

    let Pairing {
        old,
        new,
        origin,
        heir,
    } = pairing;
    let added = fresh.into_iter().map(|it| Change {
        page: new[it].page,
        now: Some(new[it].index),
        was: origin[it].map(|was| old[was].print.clone()),
    });
    let removed = Pairing::unpaired(&heir).into_iter().map(|it| Change {
        page: old[it].page,
        now: None,
        was: Some(old[it].print.clone()),
    });
    // A table's header comes and goes with its rows.
    let is_layout = |change: &Change| match (change.now, &change.was) {
        (Some(now), None) => pages[change.page].prints[now].kind == Kind::Header,
        (None, Some(was)) => was.kind == Kind::Header,
        _ => false,
    };
    let changes = added.chain(removed).filter(|it| !is_layout(it)).collect();

    let by_origin = origin
        .iter()
        .enumerate()
        .filter_map(|(now, was)| Some((now, (*was)?)));
    let by_heir = heir
        .iter()
        .enumerate()
        .filter_map(|(was, now)| Some(((*now)?, was)));
    let handed: Vec<_> = by_origin
        .chain(by_heir)
        .map(|(now, was)| {
            (
                new[now].page,
                new[now].index,
                old[was].print.requirements.clone(),
            )
        })
        .collect();
    for (page, index, ids) in handed {
        let requirements = &mut pages[page].prints[index].requirements;
        requirements.extend(ids);
        requirements.sort();
        requirements.dedup();
    }
    changes
}
