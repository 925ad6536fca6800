//! From the failures of all cases to findings: one for each broken rule, worst first.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::causes::{self, Candidate, Rules};
use super::occurrence::{self, Occurrence};
use crate::check::{Lapse, Violation};
use crate::outcome::{CaseResult, Finding, Report};
use crate::suite::{Level, Requirement};

const MOST_EXAMPLES: usize = 3;

pub fn find(report: &Report) -> Vec<Finding> {
    let rules = report.requirements.iter().map(|judged| &judged.requirement);
    let rules: Rules = rules.map(|rule| (rule.id.as_str(), rule)).collect();
    let passes = count_passes(&report.cases);
    let mut candidates = Vec::new();
    for (id, occurrences) in occurrence::by_finding(&report.cases) {
        let rule = rules.get(id).copied();
        let finding = finding(id, rule, &occurrences);
        let passes = passes.get(id).copied().unwrap_or(0);
        candidates.push(Candidate::new(finding, rule, occurrences, passes));
    }
    causes::find(&mut candidates, &rules);
    sort_worst_first(&mut candidates);
    candidates
        .into_iter()
        .map(|candidate| candidate.finding)
        .collect()
}

/// By rule, how many of the cases that cover it ran to their end without breaking it.
fn count_passes(cases: &[CaseResult]) -> HashMap<&str, usize> {
    let mut passes: HashMap<&str, usize> = HashMap::new();
    for case in cases.iter().filter(|case| case.finished) {
        for id in &case.covers {
            if case.failures.iter().all(|failure| failure.finding != *id) {
                *passes.entry(id).or_default() += 1;
            }
        }
    }
    passes
}

fn sort_worst_first(candidates: &mut [Candidate]) {
    // A cause also counts the cases of the findings that follow from it.
    let mut cases_by_cause: HashMap<String, usize> = HashMap::new();
    for Candidate { finding, .. } in &*candidates {
        let cause = finding.same_cause_as.as_ref().unwrap_or(&finding.id);
        *cases_by_cause.entry(cause.clone()).or_default() += finding.cases.len();
    }
    candidates.sort_by_cached_key(|candidate| {
        let finding = &candidate.finding;
        (
            finding.known,
            finding.level,
            finding.same_cause_as.is_some(),
            candidate.is_incidental(),
            Reverse(cases_by_cause.get(&finding.id).copied()),
            finding.id.clone(),
        )
    });
}

fn finding(id: &str, rule: Option<&Requirement>, occurrences: &[Occurrence]) -> Finding {
    let levels = occurrences.iter().map(|it| it.failure.level);
    let blocking = occurrences.iter().filter(|it| it.blocks_its_case());
    Finding {
        id: id.to_owned(),
        level: levels.min().unwrap_or(Level::Must),
        says: rule_in_words(id, rule),
        link: rule.and_then(|rule| rule.link.clone()),
        known: occurrences.iter().all(|it| it.failure.known),
        cases: occurrences.iter().map(|it| it.case.name.clone()).collect(),
        blocked: blocking.map(|it| it.case.name.clone()).collect(),
        same_cause_as: None,
        script: None,
        examples: examples(occurrences),
    }
}

fn rule_in_words(id: &str, rule: Option<&Requirement>) -> String {
    if let Some(rule) = rule {
        return rule.says.clone();
    }
    match Violation::parts(id) {
        Some((schema, "")) => format!("The body fits the schema {schema}.json."),
        Some((schema, pointer)) => {
            let field = pointer.replace('/', ".");
            format!("The field {field} fits the schema {schema}.json.")
        }
        None => Lapse::with_id(id)
            .map_or("Every step of the case holds.", Lapse::says)
            .to_owned(),
    }
}

/// The indexes of the first few occurrences whose messages differ.
fn examples(occurrences: &[Occurrence]) -> Vec<(usize, usize)> {
    let mut examples = Vec::new();
    let mut messages = Vec::new();
    for Occurrence {
        failure, indexes, ..
    } in occurrences
    {
        if examples.len() < MOST_EXAMPLES && !messages.contains(&&failure.message) {
            messages.push(&failure.message);
            examples.push(*indexes);
        }
    }
    examples
}
