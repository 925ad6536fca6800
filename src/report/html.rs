//! `report.html`: one file, with no outside requests.

use std::collections::{BTreeSet, HashMap, HashSet};

use askama::Template;

use super::machine::Machine;
use crate::outcome::{
    CaseResult, Failure, Outcome, Report, RequirementResult, Side, Standing, Verdict,
};
use crate::record::KEPT_EXCHANGES;
use crate::source::Location;
use crate::text;

/// More than this of anything is left to report.json, so that the page still opens.
const SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "report.html", config = "src/report/askama.toml")]
pub struct Html<'a> {
    report: &'a Report,
    machine: Option<Machine<'a>>,
    /// Worst first, and last those that no run can test.
    requirements: Vec<&'a RequirementResult>,
    timelines: Vec<&'a CaseResult>,
    /// By the id of a requirement, those that did not pass first.
    covering: HashMap<&'a str, Vec<&'a CaseResult>>,
}

impl<'a> Html<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut requirements: Vec<_> = report.requirements.iter().collect();
        requirements.sort_by_key(|judged| (judged.result == Standing::Untestable, judged.result));
        requirements.truncate(10 * SHOWN);
        let examples = report
            .causes()
            .take(SHOWN)
            .flat_map(|finding| report.examples(finding).take(1))
            .map(|example| example.case);
        let others = report
            .cases
            .iter()
            .filter(|case| !case.failures.is_empty() || case.reason.is_some());
        let mut seen = HashSet::new();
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
        for cases in covering.values_mut() {
            cases.sort_by_key(|case| case.outcome == Outcome::Passed);
        }
        Self {
            covering,
            report,
            machine: Machine::draw(&report.requirements),
            requirements,
            timelines,
        }
    }

    fn cases_of(&self, rule: &str) -> &[&'a CaseResult] {
        self.covering.get(rule).map_or(&[], Vec::as_slice)
    }

    /// A rule's result, in words.
    fn standing(&self, judged: &RequirementResult) -> String {
        let cases = self.cases_of(&judged.requirement.id);
        match judged.result {
            Standing::NotRun if cases.iter().any(|case| !case.undecided()) => {
                "partly run".to_owned()
            }
            result => words(result),
        }
    }

    /// The results to filter by, worst first.
    fn results(&self) -> Vec<String> {
        let rules = self.requirements.iter();
        let results: BTreeSet<_> = rules
            .map(|judged| (judged.result, self.standing(judged)))
            .collect();
        results.into_iter().map(|(_, words)| words).collect()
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

    /// Whether a card tells of this finding, be it that of its cause.
    fn has_card(&self, id: &str) -> bool {
        let finding = self.report.findings.iter().find(|finding| finding.id == id);
        finding.is_some_and(|finding| {
            let card = finding.same_cause_as.as_ref().unwrap_or(&finding.id);
            self.report
                .causes()
                .take(SHOWN)
                .any(|cause| cause.id == *card)
        })
    }

    /// The failing step, and then where its check is written.
    fn places<'f>(&self, failure: &'f Failure) -> impl Iterator<Item = &'f Location> + use<'f> {
        std::iter::successors(Some(&failure.location), |place| place.origin.as_deref())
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
}

fn words(result: impl ToString) -> String {
    result.to_string().replace('_', " ")
}
