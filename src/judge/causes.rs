//! Which findings only follow from others, so that one bug is shown once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::occurrence::Occurrence;
use crate::check::Violation;
use crate::outcome::Finding;
use crate::suite::{Requirement, stands_for};

/// By id.
pub type Rules<'a> = HashMap<&'a str, &'a Requirement>;

/// A finding, with what it takes to tell whether it is a cause.
pub struct Candidate<'a> {
    pub finding: Finding,
    rule: Option<&'a Requirement>,
    /// The best example first.
    occurrences: Vec<Occurrence<'a>>,
    /// Those in cases that cover its rule. A walk does not, nor a case that only needs the rule for its set-up.
    own_occurrences: Vec<Occurrence<'a>>,
    /// How many cases that cover its rule ran to their end without breaking it.
    passes: usize,
}

impl<'a> Candidate<'a> {
    pub fn new(
        finding: Finding,
        rule: Option<&'a Requirement>,
        occurrences: Vec<Occurrence<'a>>,
        passes: usize,
    ) -> Self {
        let mut own_occurrences = occurrences.clone();
        own_occurrences.retain(|it| it.case.covers.contains(&finding.id));
        Self {
            finding,
            rule,
            occurrences,
            own_occurrences,
            passes,
        }
    }

    /// Only cases that are about other rules met it.
    pub fn is_incidental(&self) -> bool {
        self.rule.is_some() && self.own_occurrences.is_empty()
    }

    /// Its rule holds in most of its own cases, so the bug is probably in something else that the failing ones do.
    fn is_narrow(&self) -> bool {
        self.own_occurrences.len() * 2 < self.passes
    }

    /// Only requirements and schemas are grouped. A case that covers no requirement speaks for itself.
    fn can_be_grouped(&self) -> bool {
        self.rule.is_some() || Violation::parts(&self.finding.id).is_some()
    }

    /// The likeliest cause sorts first. Of rules with one symptom, that is one that holds nowhere. If requests are
    /// turned away, it is the one that most cases build on, and otherwise the one that the fewest acts break.
    fn rank(&self) -> impl Ord + use<> {
        let own = &self.own_occurrences;
        let is_turned_away = own.iter().any(|it| it.failure.was_turned_away);
        let fewest_acts = if is_turned_away {
            None
        } else {
            own.iter().map(|it| it.failure.acts()).min()
        };
        (
            self.finding.level,
            self.is_incidental(),
            self.is_narrow(),
            self.passes > 0,
            !is_turned_away,
            fewest_acts,
            Reverse(self.occurrences.len()),
        )
    }

    /// A known failure or a warning must not hide a new failure, nor a narrow one a broad one.
    fn may_hide(&self, other: &Self) -> bool {
        self.finding.known == other.finding.known
            && self.finding.level <= other.finding.level
            && (other.is_narrow() || !self.is_narrow())
    }
}

/// Sets `same_cause_as`.
pub fn find(candidates: &mut [Candidate], rules: &Rules) {
    let mut candidates: Vec<_> = candidates
        .iter_mut()
        .filter(|it| it.can_be_grouped())
        .collect();
    candidates.sort_by_cached_key(|candidate| candidate.rank());
    let mut causes = Causes(vec![None; candidates.len()]);
    link_explained(&candidates, rules, &mut causes);
    link_by_signs(&candidates, &mut causes);
    for index in 0..candidates.len() {
        let root = causes.root_of(index);
        if root != index {
            candidates[index].finding.same_cause_as = Some(candidates[root].finding.id.clone());
        }
    }
}

/// For the index of each candidate, the index of one that it follows from.
struct Causes(Vec<Option<usize>>);

impl Causes {
    fn has_cause(&self, index: usize) -> bool {
        self.0[index].is_some()
    }

    fn root_of(&self, mut index: usize) -> usize {
        while let Some(cause) = self.0[index] {
            index = cause;
        }
        index
    }

    /// The first cause stands, and no link closes a circle. Linking to the root keeps the chains short.
    fn link(&mut self, effect: usize, cause: usize) {
        let root = self.root_of(cause);
        if !self.has_cause(effect) && root != effect {
            self.0[effect] = Some(root);
        }
    }
}

/// Links by the `explains` of the suite's rules.
fn link_explained(candidates: &[&mut Candidate], rules: &Rules, causes: &mut Causes) {
    // In the order of their ids, those that an entry such as `invite.*` stands for are next to each other.
    let ids = candidates.iter().map(|candidate| &*candidate.finding.id);
    let mut without_cause: BTreeMap<&str, usize> = ids.zip(0..).collect();
    for (cause, candidate) in candidates.iter().enumerate() {
        let Some(rule) = candidate.rule else { continue };
        if candidate.is_incidental() {
            continue;
        }
        for entry in all_explained_by(rule, rules) {
            let effects: Vec<usize> = without_cause
                .range(entry.strip_suffix('*').unwrap_or(entry)..)
                .take_while(|(id, _)| stands_for(entry, id))
                .map(|(_, effect)| *effect)
                .collect();
            for effect in effects {
                if candidate.may_hide(candidates[effect]) {
                    causes.link(effect, cause);
                }
                if causes.has_cause(effect) {
                    without_cause.remove(&*candidates[effect].finding.id);
                }
            }
        }
    }
}

/// The entries of a rule's `explains`, of the rules that those name, and so on.
fn all_explained_by<'a>(rule: &'a Requirement, rules: &Rules<'a>) -> HashSet<&'a str> {
    let mut entries = HashSet::new();
    let mut to_visit = vec![rule];
    while let Some(rule) = to_visit.pop() {
        for entry in &rule.explains {
            if entries.insert(entry.as_str())
                && let Some(explained) = rules.get(entry.as_str())
            {
                to_visit.push(explained);
            }
        }
    }
    entries
}

/// Something that two failures with one cause may share.
#[derive(PartialEq, Eq, Hash)]
enum Sign<'a> {
    Symptom(&'a str),
    Exchange { case: &'a str, index: usize },
}

/// A finding follows from likelier causes if each of its failures shares a sign with one of theirs.
fn link_by_signs(candidates: &[&mut Candidate], causes: &mut Causes) {
    // The key also says whether the finding is known, since known and new ones are never grouped.
    let mut first_with_sign: HashMap<(bool, Sign), usize> = HashMap::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let known = candidate.finding.known;
        let cause_of = |occurrence| {
            signs(occurrence)
                .into_iter()
                .filter_map(|sign| first_with_sign.get(&(known, sign)).copied())
                .find(|&other| causes.root_of(other) != index)
        };
        // What a walk runs into may have any cause, so the cases that are written for the rule decide.
        let deciding = if candidate.own_occurrences.is_empty() {
            &candidate.occurrences
        } else {
            &candidate.own_occurrences
        };
        if deciding.iter().all(|it| cause_of(it).is_some())
            && let Some(cause) = deciding.first().and_then(cause_of)
        {
            causes.link(index, cause);
        }
        for sign in candidate.occurrences.iter().flat_map(signs) {
            first_with_sign.entry((known, sign)).or_insert(index);
        }
    }
}

fn signs<'a>(&Occurrence { case, failure, .. }: &Occurrence<'a>) -> Vec<Sign<'a>> {
    let mut signs = Vec::new();
    for fingerprint in &failure.symptom.0 {
        signs.push(Sign::Symptom(fingerprint));
    }
    // One answer may well have two fields that are wrong for different reasons.
    let is_about_a_schema = Violation::parts(&failure.finding).is_some();
    if !is_about_a_schema && let Some(index) = failure.exchange {
        signs.push(Sign::Exchange {
            case: &case.name,
            index,
        });
    }
    signs
}
