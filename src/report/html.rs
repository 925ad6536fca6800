//! `report.html`: one file, with no outside requests.

use std::collections::HashMap;

use askama::Template;

use super::machine::Machine;
use crate::outcome::{CaseResult, Outcome, Report, RequirementResult, Side, Standing, Verdict};
use crate::record::KEPT_EXCHANGES;
use crate::text;

/// More than this of anything is left to report.json, so that the page still opens.
const SHOWN: usize = 200;
const CASES_OF_A_RULE: usize = 50;

#[derive(Template)]
#[template(path = "report.html", config = "src/report/askama.toml")]
pub struct Html<'a> {
    report: &'a Report,
    machine: Option<Machine<'a>>,
    /// Worst first.
    requirements: Vec<&'a RequirementResult>,
    results: Vec<Standing>,
    timelines: Vec<&'a CaseResult>,
    /// By the id of a requirement.
    covering: HashMap<&'a str, Vec<&'a CaseResult>>,
}

impl<'a> Html<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut requirements: Vec<_> = report.requirements.iter().collect();
        requirements.sort_by_key(|judged| judged.result);
        requirements.truncate(10 * SHOWN);
        let mut results: Vec<_> = requirements.iter().map(|judged| judged.result).collect();
        results.dedup();
        let examples = report
            .causes()
            .take(SHOWN)
            .flat_map(|finding| report.examples(finding).take(1))
            .map(|example| example.case);
        let others = report
            .cases
            .iter()
            .filter(|case| !case.failures.is_empty() || case.reason.is_some());
        let mut seen = std::collections::HashSet::new();
        let timelines = examples
            .chain(others)
            .filter(|case| !case.exchanges.is_empty() && seen.insert(&case.name))
            .take(SHOWN)
            .collect();
        let mut covering: HashMap<_, Vec<_>> = HashMap::new();
        for case in &report.cases {
            for id in &case.covers {
                covering.entry(id.as_str()).or_default().push(case);
            }
        }
        Self {
            covering,
            report,
            machine: Machine::draw(&report.requirements),
            requirements,
            results,
            timelines,
        }
    }

    fn cases_of(&self, rule: &str) -> &[&'a CaseResult] {
        self.covering.get(rule).map_or(&[], Vec::as_slice)
    }

    /// Such as `9 of 17 cases ran: needs the action …`.
    fn how_many_ran(&self, cases: &[&CaseResult]) -> String {
        let all = text::count(cases.len(), "case");
        let ran = cases.iter().filter(|case| !case.undecided()).count();
        match cases.iter().find(|case| case.undecided()) {
            Some(case) => format!(
                "{ran} of {all} ran: {}",
                case.reason.as_deref().unwrap_or_default()
            ),
            None => all,
        }
    }

    fn may_be_cut(&self, case: &CaseResult) -> bool {
        case.exchanges.len() >= KEPT_EXCHANGES
    }

    fn has_timeline(&self, name: &str) -> bool {
        self.timelines.iter().any(|case| case.name == name)
    }

    /// The id of the card that tells of a requirement.
    fn card_of(&self, id: &str) -> Option<&str> {
        let finding = self
            .report
            .findings
            .iter()
            .take(SHOWN)
            .find(|finding| finding.id == id)?;
        Some(finding.same_cause_as.as_ref().unwrap_or(&finding.id))
    }

    fn failed_at(&self, case: &CaseResult, index: &usize) -> bool {
        case.failures
            .iter()
            .any(|failure| failure.exchange == Some(*index))
    }

    /// A merged report is a user's file, and could hold any scheme.
    fn web_link<'l>(&self, link: &'l Option<String>) -> Option<&'l str> {
        link.as_deref().filter(|link| link.starts_with("https://"))
    }

    fn words(&self, held: &Standing) -> String {
        held.to_string().replace('_', " ")
    }
}
