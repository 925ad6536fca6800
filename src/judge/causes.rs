//! Which findings only follow from others, so that one bug is shown once.

use std::collections::{HashMap, HashSet};

use super::findings::Occurrence;
use crate::check::Violation;
use crate::outcome::{Failure, Finding};
use crate::suite::{Requirement, stands_for};

pub struct Candidate<'a> {
    pub finding: Finding,
    pub rule: Option<&'a Requirement>,
    /// The best example first.
    pub occurrences: Vec<Occurrence<'a>>,
    /// How many cases that cover its rule ran to their end without breaking it.
    pub held_in: usize,
}

impl Candidate<'_> {
    /// Those of the cases that are about its rule. A walk, or a case that needs it for its set-up, is not.
    fn own_occurrences(&self) -> impl Iterator<Item = &Occurrence<'_>> {
        let is_own = |occurrence: &&Occurrence| occurrence.case.covers.contains(&self.finding.id);
        self.occurrences.iter().filter(is_own)
    }

    /// Only cases that are about other rules met it.
    pub fn is_incidental(&self) -> bool {
        self.rule.is_some() && self.own_occurrences().next().is_none()
    }

    /// Its rule holds in most of its own cases, so the bug is probably about something else that the others do.
    fn is_narrow(&self) -> bool {
        self.own_occurrences().count() * 2 < self.held_in
    }

    /// Of rules with one symptom, the cause is one that holds nowhere. If requests are turned away, it is the one
    /// that most cases build on, and otherwise the one that the fewest acts break.
    fn rank(&self) -> impl Ord + use<> {
        let own = || self.own_occurrences().map(|occurrence| occurrence.failure);
        let is_about_success = own().any(|failure| failure.was_turned_away);
        (
            self.finding.level,
            self.is_incidental(),
            self.is_narrow(),
            self.held_in > 0,
            !is_about_success,
            own().map(Failure::acts).min().filter(|_| !is_about_success),
            std::cmp::Reverse(self.occurrences.len()),
        )
    }

    /// A known failure or a warning must not hide a new failure, nor a narrow one a broad one.
    fn may_hold(&self, other: &Self) -> bool {
        self.finding.known == other.finding.known
            && self.finding.level <= other.finding.level
            && (other.is_narrow() || !self.is_narrow())
    }
}

/// Sets `same_cause_as`.
pub fn find(candidates: &mut [Candidate], rules: &HashMap<&str, &Requirement>) {
    candidates.sort_by_key(Candidate::rank);
    // A case that covers no requirement speaks for itself.
    let related: Vec<_> = (0..candidates.len())
        .filter(|&index| {
            candidates[index].rule.is_some()
                || Violation::parts(&candidates[index].finding.id).is_some()
        })
        .collect();
    let mut causes = Causes(vec![None; candidates.len()]);
    link_explained(candidates, &related, rules, &mut causes);
    link_by_symptom(candidates, &related, &mut causes);
    for index in related {
        let root = causes.root_of(index);
        candidates[index].finding.same_cause_as =
            (root != index).then(|| candidates[root].finding.id.clone());
    }
}

/// For each candidate, the one that it follows from.
struct Causes(Vec<Option<usize>>);

impl Causes {
    fn root_of(&self, index: usize) -> usize {
        std::iter::successors(Some(index), |index| self.0[*index])
            .last()
            .unwrap_or(index)
    }

    /// The first cause stands, and no link closes a circle.
    fn link(&mut self, effect: usize, cause: usize) {
        if self.0[effect].is_none() && self.root_of(cause) != effect {
            self.0[effect] = Some(cause);
        }
    }
}

/// By what the suite says of its rules. A rule also explains all that those explain which it names.
fn link_explained(
    candidates: &[Candidate],
    related: &[usize],
    rules: &HashMap<&str, &Requirement>,
    causes: &mut Causes,
) {
    for &cause in related
        .iter()
        .filter(|&&cause| !candidates[cause].is_incidental())
    {
        let mut entries: Vec<&String> = candidates[cause]
            .rule
            .iter()
            .flat_map(|rule| &rule.explains)
            .collect();
        let mut seen = HashSet::new();
        while let Some(entry) = entries.pop() {
            if !seen.insert(entry) {
                continue;
            }
            entries.extend(
                rules
                    .get(entry.as_str())
                    .into_iter()
                    .flat_map(|rule| &rule.explains),
            );
            for &effect in related {
                if stands_for(entry, &candidates[effect].finding.id)
                    && candidates[cause].may_hold(&candidates[effect])
                {
                    causes.link(effect, cause);
                }
            }
        }
    }
}

/// A rule follows from an earlier one if each of its failures looks like one of that's, or is about the same exchange.
fn link_by_symptom(candidates: &[Candidate], related: &[usize], causes: &mut Causes) {
    let mut first_shown_by: HashMap<(bool, String), usize> = HashMap::new();
    for &index in related {
        let candidate = &candidates[index];
        let shown_by = |occurrence: &Occurrence| {
            let mut signs = signs(occurrence).map(|sign| (candidate.finding.known, sign));
            signs.find_map(|sign| {
                first_shown_by
                    .get(&sign)
                    .copied()
                    .filter(|&other| causes.root_of(other) != index)
            })
        };
        // What a walk runs into may have any cause, so the cases that are written for the rule decide.
        let deciding: Option<Vec<_>> = match candidate.own_occurrences().next().is_none() {
            true => candidate.occurrences.iter().map(shown_by).collect(),
            false => candidate.own_occurrences().map(shown_by).collect(),
        };
        if let Some(&cause) = deciding.iter().flatten().next() {
            causes.link(index, cause);
        }
        for sign in candidate.occurrences.iter().flat_map(signs) {
            first_shown_by
                .entry((candidate.finding.known, sign))
                .or_insert(index);
        }
    }
}

fn signs<'a>(
    Occurrence { case, failure, .. }: &Occurrence<'a>,
) -> impl Iterator<Item = String> + use<'a> {
    let Failure {
        finding,
        symptom,
        exchange,
        ..
    } = failure;
    // One answer may well have two fields that are wrong for different reasons.
    let same_exchange = exchange
        .filter(|_| Violation::parts(finding).is_none())
        .map(|index| format!("{} {index}", case.name));
    symptom
        .iter()
        .flat_map(|all| all.split(' '))
        .map(str::to_owned)
        .chain(same_exchange)
}
