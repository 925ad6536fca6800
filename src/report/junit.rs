//! `junit.xml`, with only what the strictest reader allows: `junit-10.xsd` of Jenkins' xUnit plugin.

use std::collections::{BTreeMap, HashMap};

use askama::Template;

use super::terminal::explain;
use super::view::Example;
use crate::outcome::{CaseResult, EarlierAttempt, Finding, Outcome, Report, Setback};
use crate::suite::Level;

#[derive(Template)]
#[template(path = "junit.xml", config = "src/report/askama.toml")]
pub struct Junit<'a> {
    report: &'a Report,
    findings: HashMap<&'a str, &'a Finding>,
    suites: BTreeMap<&'a str, Vec<&'a CaseResult>>,
    /// Failures and errors of the run itself, so that the file is never green when the verdict is not.
    of_the_run: Vec<(&'static str, String)>,
}

impl<'a> Junit<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut suites: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
        for case in &report.cases {
            suites
                .entry(case.profile.as_deref().unwrap_or("own"))
                .or_default()
                .push(case);
        }
        let stale = report.stale().map(|stale| ("failure", stale));
        let gaps = report.other_gaps().into_iter().map(|gap| ("error", gap));
        let findings = report
            .findings
            .iter()
            .map(|finding| (finding.id.as_str(), finding))
            .collect();
        Self {
            report,
            findings,
            suites,
            of_the_run: stale.chain(gaps).collect(),
        }
    }

    /// The element inside a case's `testcase`.
    fn element(&self, case: &CaseResult) -> Option<&'static str> {
        let gaps = &self.report.gaps;
        let stopped_with_the_run = case.reason.as_ref().is_some_and(|why| gaps.contains(why));
        match case.outcome {
            Outcome::Passed | Outcome::Warned => None,
            Outcome::Failed => Some("failure"),
            Outcome::Error if case.level == Level::Must => Some("error"),
            _ if stopped_with_the_run => Some("error"),
            Outcome::Error | Outcome::KnownFailure | Outcome::NotRun => Some("skipped"),
        }
    }

    /// The element for an earlier attempt, as Maven Surefire names it.
    fn attempt_element(&self, case: &CaseResult, attempt: &EarlierAttempt) -> &'static str {
        match (case.is_flaky(), attempt.setback) {
            (true, Setback::BadTiming) => "flakyFailure",
            (true, _) => "flakyError",
            (false, Setback::BadTiming) => "rerunFailure",
            (false, _) => "rerunError",
        }
    }

    fn count(&self, element: &str, cases: &[&CaseResult], of_the_run: &[(&str, String)]) -> usize {
        let of_cases = cases.iter().filter_map(|case| self.element(case));
        of_cases
            .chain(of_the_run.iter().map(|(element, _)| *element))
            .filter(|found| *found == element)
            .count()
    }

    fn totals(&self, cases: &[&CaseResult], of_the_run: &[(&str, String)]) -> String {
        let [failures, errors] =
            ["failure", "error"].map(|element| self.count(element, cases, of_the_run));
        format!(
            r#"tests="{}" failures="{failures}" errors="{errors}""#,
            cases.len() + of_the_run.len()
        )
    }

    fn all_cases(&self) -> Vec<&CaseResult> {
        self.report.cases.iter().collect()
    }

    fn seconds(&self, cases: &[&CaseResult]) -> f64 {
        cases.iter().map(|case| case.seconds).sum()
    }

    fn class(&self, case: &CaseResult) -> String {
        case.name
            .rsplit_once('/')
            .map_or("", |(path, _)| path)
            .replace('/', ".")
    }

    fn message(&self, case: &CaseResult) -> String {
        let worst = case.failures.iter().min_by_key(|it| (it.level, it.known));
        match worst {
            Some(failure) if !case.is_unjudged() => {
                let prefix = if case.is_blocked_by(failure) {
                    "blocked by "
                } else if failure.known {
                    "known failure "
                } else {
                    ""
                };
                format!("{prefix}{}: {}", failure.finding, failure.message)
            }
            _ => case.reason.clone().unwrap_or_default(),
        }
    }

    /// All that went wrong in a case, as a terminal would show it.
    pub fn details(&self, case: &CaseResult) -> String {
        let mut parts = Vec::new();
        for failure in &case.failures {
            if let Some(finding) = self.findings.get(failure.finding.as_str()) {
                parts.push(explain(self.report, finding, Example { case, failure }));
            }
        }
        if let Some(reason) = &case.reason {
            parts.push(reason.clone());
        }
        if let Some(location) = &case.stopped_at {
            parts.push(format!("  --> {location}\n{}", location.underlined("")));
        }
        parts.join("\n")
    }
}
