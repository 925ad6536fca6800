//! `report.html`: one file, with no outside requests.

use std::collections::{BTreeSet, HashMap, HashSet};

use askama::Template;

use super::state_chart::StateChart;
use super::summary::in_words;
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
    chart: Option<StateChart<'a>>,
    /// Worst first, and last those that no run can test.
    requirements: Vec<&'a RequirementResult>,
    /// The cases whose exchanges are shown.
    timelines: Vec<&'a CaseResult>,
    /// The findings that a card tells of, be it the card of their cause.
    on_a_card: HashSet<&'a str>,
    /// By the id of a requirement, those that did not pass first.
    covering: HashMap<&'a str, Vec<&'a CaseResult>>,
}

impl<'a> Html<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut requirements: Vec<_> = report.requirements.iter().collect();
        requirements.sort_by_key(|judged| (judged.result == Standing::Untestable, judged.result));
        requirements.truncate(10 * SHOWN);
        let mut covering = CaseResult::by_rule(&report.cases);
        for cases in covering.values_mut() {
            cases.sort_by_key(|case| case.outcome == Outcome::Passed);
        }
        Self {
            covering,
            report,
            chart: StateChart::draw(&report.requirements),
            requirements,
            timelines: timelines(report),
            on_a_card: findings_on_a_card(report),
        }
    }

    fn cases_of(&self, rule: &str) -> &[&'a CaseResult] {
        self.covering.get(rule).map_or(&[], Vec::as_slice)
    }

    /// A rule's result, in words.
    fn standing(&self, judged: &RequirementResult) -> String {
        let cases = self.cases_of(&judged.requirement.id);
        match judged.result {
            Standing::NotRun if cases.iter().any(|case| !case.is_unjudged()) => {
                "partly run".to_owned()
            }
            result => in_words(result),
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
        let ran = cases.iter().filter(|case| !case.is_unjudged()).count();
        match cases.iter().find(|case| case.is_unjudged()) {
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

    fn has_card(&self, id: &str) -> bool {
        self.on_a_card.contains(id)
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

/// The cases of the cards' examples, and then others that went wrong.
fn timelines(report: &Report) -> Vec<&CaseResult> {
    let cards = report.causes().take(SHOWN);
    let examples = cards.map(|finding| report.first_example(finding).case);
    let others = report
        .cases
        .iter()
        .filter(|case| !case.failures.is_empty() || case.reason.is_some());
    let mut seen = HashSet::new();
    examples
        .chain(others)
        .filter(|case| !case.exchanges.is_empty() && seen.insert(&case.name))
        .take(SHOWN)
        .collect()
}

fn findings_on_a_card(report: &Report) -> HashSet<&str> {
    let mut ids: HashSet<_> = report.causes().take(SHOWN).map(|it| &*it.id).collect();
    for finding in &report.findings {
        if let Some(cause) = &finding.same_cause_as
            && ids.contains(cause.as_str())
        {
            ids.insert(&finding.id);
        }
    }
    ids
}
