//! From the failures of all cases to findings: one for each broken rule, worst first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::check::{Lapse, Violation};
use crate::outcome::{CaseResult, Failure, Finding, Report};
use crate::suite::{Level, Requirement};

const EXAMPLES: usize = 3;

/// One failure of one case.
#[derive(Clone, Copy)]
struct Occurrence<'a> {
    case: &'a CaseResult,
    failure: &'a Failure,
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
    let mut findings: Vec<_> = occurrences(&report.cases)
        .into_iter()
        .map(|(id, all)| (finding(id, rules.get(id).copied(), &all), all))
        .collect();
    findings
        .sort_by_key(|(finding, _)| (finding.known, finding.level, Reverse(finding.cases.len())));
    // A case that covers no requirement speaks for itself.
    fold_by_symptom(
        findings
            .iter_mut()
            .filter(|(finding, _)| rules.contains_key(finding.id.as_str())),
    );
    findings.into_iter().map(|(finding, _)| finding).collect()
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

/// Puts a finding under an earlier one if each of its symptoms has been seen before.
fn fold_by_symptom<'f, 'a: 'f>(
    findings: impl Iterator<Item = &'f mut (Finding, Vec<Occurrence<'a>>)>,
) {
    let mut first_shown_by: HashMap<(bool, &str), String> = HashMap::new();
    for (finding, all) in findings {
        let symptoms = || {
            all.iter()
                .map(|occurrence| occurrence.failure.symptom.as_deref())
        };
        let causes: Option<Vec<_>> = symptoms()
            .map(|symptom| first_shown_by.get(&(finding.known, symptom?)))
            .collect();
        finding.same_cause_as = causes.and_then(|causes| causes.first().copied().cloned());
        let cause = finding.same_cause_as.as_ref().unwrap_or(&finding.id);
        for symptom in symptoms().flatten() {
            first_shown_by
                .entry((finding.known, symptom))
                .or_insert_with(|| cause.clone());
        }
    }
}
