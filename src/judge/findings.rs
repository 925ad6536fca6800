//! From the failures of all cases to findings: one for each broken rule, worst first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::causes::{self, Candidate};
use crate::check::{Lapse, Violation};
use crate::outcome::{CaseResult, Failure, Finding, Report};
use crate::suite::{Level, Requirement};

const EXAMPLES: usize = 3;

/// One failure of one case.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub case: &'a CaseResult,
    pub failure: &'a Failure,
    /// Of the case in the report, and of the failure in the case.
    indexes: (usize, usize),
}

impl Occurrence<'_> {
    fn blocks_its_case(&self) -> bool {
        self.case.blocked_by.as_ref() == Some(&self.failure.finding)
    }

    /// The best example is new, is about this very rule, and is short.
    fn rank(&self) -> impl Ord + use<> {
        let is_about_another = self.case.covers.first() != Some(&self.failure.finding);
        let length = self.case.exchanges.len();
        (
            self.failure.script.is_none(),
            self.failure.known,
            self.blocks_its_case(),
            self.case.found.is_none(),
            is_about_another,
            !self.failure.can_be_replayed,
            length < 2,
            length,
        )
    }
}

pub fn find(report: &Report) -> Vec<Finding> {
    let rules: HashMap<&str, &Requirement> = report
        .requirements
        .iter()
        .map(|result| (result.requirement.id.as_str(), &result.requirement))
        .collect();
    let mut held_in: HashMap<&str, usize> = HashMap::new();
    for case in report.cases.iter().filter(|case| case.finished) {
        let has_held = |id: &&String| case.failures.iter().all(|failure| failure.finding != **id);
        for id in case.covers.iter().filter(has_held) {
            *held_in.entry(id).or_default() += 1;
        }
    }
    let candidate = |(id, occurrences): (&str, Vec<_>)| {
        let rule = rules.get(id).copied();
        Candidate {
            finding: finding(id, rule, &occurrences),
            rule,
            occurrences,
            held_in: held_in.get(id).copied().unwrap_or(0),
        }
    };
    let mut candidates: Vec<_> = occurrences(&report.cases)
        .into_iter()
        .map(candidate)
        .collect();
    causes::find(&mut candidates, &rules);
    let mut reach: HashMap<String, usize> = HashMap::new();
    for Candidate { finding, .. } in &candidates {
        let cause = finding.same_cause_as.as_ref().unwrap_or(&finding.id);
        *reach.entry(cause.clone()).or_default() += finding.cases.len();
    }
    candidates.sort_by_cached_key(|candidate| {
        let Finding {
            id,
            known,
            level,
            same_cause_as,
            ..
        } = &candidate.finding;
        let reach = reach.get(id).copied();
        (
            *known,
            *level,
            same_cause_as.is_some(),
            candidate.is_incidental(),
            Reverse(reach),
            id.clone(),
        )
    });
    candidates
        .into_iter()
        .map(|candidate| candidate.finding)
        .collect()
}

/// By finding, with the best examples first.
fn occurrences(cases: &[CaseResult]) -> BTreeMap<&str, Vec<Occurrence<'_>>> {
    let mut by_finding: BTreeMap<&str, Vec<Occurrence>> = BTreeMap::new();
    for (case_index, case) in cases.iter().enumerate() {
        for (index, failure) in case.failures.iter().enumerate() {
            by_finding
                .entry(&failure.finding)
                .or_default()
                .push(Occurrence {
                    case,
                    failure,
                    indexes: (case_index, index),
                });
        }
    }
    for all in by_finding.values_mut() {
        all.sort_by_key(Occurrence::rank);
    }
    by_finding
}

fn finding(id: &str, rule: Option<&Requirement>, all: &[Occurrence]) -> Finding {
    let mut examples: Vec<&Occurrence> = Vec::new();
    for occurrence in all {
        if examples.len() < EXAMPLES
            && !examples
                .iter()
                .any(|shown| shown.failure.message == occurrence.failure.message)
        {
            examples.push(occurrence);
        }
    }
    let says = match (rule, Violation::parts(id)) {
        (Some(rule), _) => rule.says.clone(),
        (None, Some((schema, ""))) => format!("The body fits the schema {schema}.json."),
        (None, Some((schema, pointer))) => format!(
            "The field {} fits the schema {schema}.json.",
            pointer.replace('/', ".")
        ),
        (None, None) => Lapse::with_id(id)
            .map_or("Every step of the case holds.", Lapse::says)
            .to_owned(),
    };
    let name = |occurrence: &Occurrence| occurrence.case.name.clone();
    Finding {
        id: id.to_owned(),
        level: all
            .iter()
            .map(|occurrence| occurrence.failure.level)
            .min()
            .unwrap_or(Level::Must),
        says,
        link: rule.and_then(|rule| rule.link.clone()),
        known: all.iter().all(|occurrence| occurrence.failure.known),
        cases: all.iter().map(name).collect(),
        blocked: all
            .iter()
            .filter(|occurrence| occurrence.blocks_its_case())
            .map(name)
            .collect(),
        same_cause_as: None,
        script: all[0]
            .failure
            .script
            .as_ref()
            .map(|_| Finding::script_path(id)),
        examples: examples.iter().map(|example| example.indexes).collect(),
    }
}
