//! `report.html`: one file, with no outside requests.

use askama::Template;

use super::machine::Machine;
use crate::outcome::{CaseResult, Report, RequirementResult, Side, Standing};
use crate::text;

/// More than this of anything is left to report.json, so that the page still opens.
const SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "report.html", config = "src/report/askama.toml")]
pub struct Html<'a> {
    report: &'a Report,
    machine: Option<Machine<'a>>,
    /// Worst first.
    requirements: Vec<&'a RequirementResult>,
    results: Vec<Standing>,
    timelines: Vec<&'a CaseResult>,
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
        Self {
            report,
            machine: Machine::draw(&report.requirements),
            requirements,
            results,
            timelines,
        }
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
