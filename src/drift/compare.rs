//! What is new, changed and removed between the lock and some pages.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use super::lock::{Lock, Print};
use super::{Kind, Page};

/// Below this likeness, only standing in the same place makes two statements one.
const REWORDED: u32 = 50;
/// Past this many pairs, a page was replaced and not edited.
const MOST_PAIRS: usize = 1_000_000;

pub struct Change {
    pub page: usize,
    /// An index into the page's statements, unless it was removed.
    pub now: Option<usize>,
    /// Unless it is new.
    pub was: Option<Print>,
}

/// Also hands each statement of the pages the requirements of the one that it continues.
pub fn compare(lock: &Lock, pages: &mut [Page]) -> Vec<Change> {
    let locked: Vec<&[Print]> = pages
        .iter()
        .map(|page| lock.pages.get(&page.name).map_or(&[][..], Vec::as_slice))
        .collect();
    let mut kept: Vec<Vec<bool>> = locked
        .iter()
        .map(|prints| vec![false; prints.len()])
        .collect();
    // For each statement, the page and index of the locked one that it continues.
    let mut origins: Vec<Vec<Option<(usize, usize)>>> = pages
        .iter()
        .map(|page| vec![None; page.prints.len()])
        .collect();

    // Unchanged text is looked for in its own section, then in its page, then in the other pages.
    for reach in 0..3 {
        let key = |page: usize, print: &Print| {
            (
                (reach < 2).then_some(page),
                (reach < 1).then(|| print.at.clone()),
                print.hash.clone(),
            )
        };
        let mut free: HashMap<_, VecDeque<(usize, usize)>> = HashMap::new();
        for (page, prints) in locked.iter().enumerate() {
            for (index, print) in prints
                .iter()
                .enumerate()
                .filter(|(index, _)| !kept[page][*index])
            {
                free.entry(key(page, print))
                    .or_default()
                    .push_back((page, index));
            }
        }
        for (page, origins) in origins.iter_mut().enumerate() {
            for (origin, print) in origins
                .iter_mut()
                .zip(&pages[page].prints)
                .filter(|(origin, _)| origin.is_none())
            {
                *origin = free
                    .get_mut(&key(page, print))
                    .and_then(VecDeque::pop_front);
                origin
                    .iter()
                    .for_each(|&(page, index)| kept[page][index] = true);
            }
        }
    }

    let mut changes = Vec::new();
    for (page, current) in pages.iter_mut().enumerate() {
        let (was, origins) = (locked[page], &mut origins[page]);
        let mut gone: Vec<usize> = (0..was.len()).filter(|index| !kept[page][*index]).collect();
        let fresh: Vec<usize> = (0..origins.len())
            .filter(|index| origins[*index].is_none())
            .collect();
        let mut pairs: Vec<_> = fresh
            .iter()
            .flat_map(|&now| gone.iter().map(move |&old| (now, old)))
            .take(MOST_PAIRS)
            .filter_map(|(now, old)| {
                let (a, b) = (&current.prints[now], &was[old]);
                let follows = if now == 0 || old == 0 {
                    now == old
                } else {
                    origins[now - 1] == Some((page, old - 1))
                };
                let leads = origins
                    .get(now + 1)
                    .map_or(old + 1 == was.len(), |next| *next == Some((page, old + 1)));
                let same = match a.kind {
                    Kind::Example if a.at == b.at => true,
                    Kind::Sentence | Kind::Row | Kind::Example => {
                        a.likeness(b)
                            >= if a.at == b.at {
                                REWORDED - 15
                            } else {
                                REWORDED + 10
                            }
                            || (follows && leads)
                    }
                    _ => a.at == b.at,
                };
                (same && a.kind == b.kind)
                    .then(|| (Reverse((follows && leads, a.likeness(b))), now, old))
            })
            .collect();
        pairs.sort_unstable();
        for (_, now, old) in pairs {
            if let Some(at) = gone
                .iter()
                .position(|index| *index == old)
                .filter(|_| origins[now].is_none())
            {
                gone.remove(at);
                origins[now] = Some((page, old));
            }
        }
        for (print, origin) in current.prints.iter_mut().zip(origins.iter()) {
            origin.iter().for_each(|&(page, index)| {
                print
                    .requirements
                    .clone_from(&locked[page][index].requirements)
            });
        }
        changes.extend(fresh.into_iter().map(|now| Change {
            page,
            now: Some(now),
            was: origins[now].map(|(_, old)| was[old].clone()),
        }));
        changes.extend(gone.into_iter().map(|old| Change {
            page,
            now: None,
            was: Some(was[old].clone()),
        }));
    }
    changes
}
