//! From a run's record to its report.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use rayon::prelude::*;

use crate::describe::{Describer, Script};
use crate::judge::{self, Ruling};
use crate::known::KnownFailures;
use crate::outcome::{self, CaseResult, Report, RequirementResult, Selection, Standing};
use crate::record::{CaseRecord, Record};
use crate::runner::Run;
use crate::secrets::Redactor;
use crate::suite::{Implementation, Suite};
use crate::target::Control;
use crate::text;

const LONGEST_TEXT: usize = 400;
const MOST_SCRIPTS: usize = 200;

/// What a report says beside what the run saw.
pub struct Assembly {
    pub selection: Selection,
    /// The command that runs a case again, less the case's name.
    pub again: String,
    pub known: KnownFailures,
    pub started: Instant,
    /// Whether `--trace` was given.
    pub trace: bool,
}

impl Default for Assembly {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            again: String::new(),
            known: KnownFailures::default(),
            started: Instant::now(),
            trace: false,
        }
    }
}

impl Assembly {
    pub fn rule_on<'r>(&self, record: &'r CaseRecord) -> Ruling<'r> {
        judge::rule_on(record, |finding| {
            self.known.excuses(&record.case.name, finding)
        })
    }

    /// The report, with its verdict.
    pub fn report(&self, run: &Run, record: &Record) -> Report {
        let redactor = run.secrets.redactor();
        let shown = |words: &str| redactor.short_line(words, LONGEST_TEXT);
        let describer = Describer {
            contract: &run.suite.contract,
            base: &run.target.base,
            redactor: &redactor,
            shows_long_bodies: self.trace,
        };
        let rulings: Vec<_> = record.cases.iter().map(|case| self.rule_on(case)).collect();
        let cases = case_results(&describer, record, &rulings);
        let took = self.started.elapsed();
        let implementation = run.capabilities.implementation.as_ref();
        let mut report = Report {
            version: outcome::VERSION,
            revision: text::line(&run.suite.contract.revision),
            harness: env!("CARGO_PKG_VERSION").to_owned(),
            suite_hash: run.suite.hash.clone(),
            driver_hash: run.suite.driver.as_ref().map(|driver| driver.hash.clone()),
            implementation: implementation.map(|it| Implementation {
                name: shown(&it.name),
                version: shown(&it.version),
            }),
            target: shown(run.target.base.as_str()),
            events: run.transport,
            started_at: format!("{:.0}", jiff::Timestamp::now() - took),
            seconds: took.as_millis() as f64 / 1000.0,
            requests: run.target.http.requests_sent(),
            again: redactor.line(&self.again),
            selection: self.selection.clone(),
            gaps: gap(run, &cases, &redactor).into_iter().collect(),
            notices: notices(run, record)
                .iter()
                .map(|notice| shown(notice))
                .collect(),
            features: features(record),
            known_failures: self.known.entries(&run.unmet_fields()),
            requirements: self.requirements(&run.suite, &cases),
            cases,
            ..Report::default()
        };
        judge::conclude(&mut report);
        add_scripts(&mut report, run, &describer, record, &rulings);
        report
    }

    /// The rules that the cases cover or broke. Whole profiles also list those that no case can test.
    fn requirements(&self, suite: &Suite, cases: &[CaseResult]) -> Vec<RequirementResult> {
        let mut mentioned = BTreeSet::new();
        for case in cases {
            mentioned.extend(&case.covers);
            mentioned.extend(case.failures.iter().map(|failure| &failure.finding));
        }
        let has_whole_profiles =
            !self.selection.profiles.is_empty() && self.selection.filters.is_empty();
        let rules = suite.requirements.values();
        rules
            .filter(|rule| {
                mentioned.contains(&rule.id) || (has_whole_profiles && rule.untestable.is_some())
            })
            .map(|rule| RequirementResult {
                requirement: (**rule).clone(),
                result: Standing::NotRun,
                cases: 0,
            })
            .collect()
    }
}

/// One result for each case, in the order of their names. `rulings` has one for each of the record's cases.
fn case_results(describer: &Describer, record: &Record, rulings: &[Ruling]) -> Vec<CaseResult> {
    let results: Vec<_> = (0..rulings.len())
        .into_par_iter()
        .map(|index| describer.case(&record.cases[index], &rulings[index]))
        .collect();
    let mut by_name: BTreeMap<String, Vec<CaseResult>> = BTreeMap::new();
    for (index, mut result) in results.into_iter().enumerate() {
        for failure in &mut result.failures {
            failure.record_index = index;
        }
        by_name.entry(result.name.clone()).or_default().push(result);
    }
    by_name.into_values().filter_map(judge::worst_of).collect()
}

/// Gives the first example of each finding its script, where one can work.
fn add_scripts(
    report: &mut Report,
    run: &Run,
    describer: &Describer,
    record: &Record,
    rulings: &[Ruling],
) {
    for finding in report.findings.iter().take(MOST_SCRIPTS) {
        let (case_index, failure_index) = finding.examples[0];
        let failure = &mut report.cases[case_index].failures[failure_index];
        let broken = &rulings[failure.record_index].broken;
        if let Some(broken) = broken.iter().find(|it| it.breach.finding == finding.id) {
            let script = Script {
                run,
                describer,
                case: &record.cases[failure.record_index].case,
                finding,
                failure,
                breach: broken.breach,
            };
            failure.script = script.write();
        }
    }
}

/// What stopped the run as a whole. A broken control API counts only if some case needed it.
fn gap(run: &Run, cases: &[CaseResult], redactor: &Redactor) -> Option<String> {
    if let Some(obstacle) = run.halted() {
        return Some(redactor.short_line(&obstacle.to_string(), LONGEST_TEXT));
    }
    let Control::Broken(why) = &run.capabilities.control else {
        return None;
    };
    let why = redactor.short_line(why, LONGEST_TEXT);
    let was_needed = cases.iter().any(|case| case.reason.as_ref() == Some(&why));
    was_needed.then_some(why)
}

fn notices(run: &Run, record: &Record) -> Vec<String> {
    let mut notices = Vec::new();
    if let Some(driver) = &run.suite.driver {
        notices.extend(driver.warnings.iter().cloned());
    }
    if run.target.throttle.is_one_at_a_time() {
        notices.push(
            "the target serves one connection at a time, so requests went one by one".to_owned(),
        );
    }
    for probe in &record.probes {
        let feature = &probe.case.name;
        for spoilt in judge::rule_on(probe, |_| false).spoilt_attempts {
            notices.push(format!(
                "the probe of {feature} ran again: {}",
                spoilt.reason
            ));
        }
    }
    notices
}

/// Whether each feature is served, where its probe could tell.
fn features(record: &Record) -> BTreeMap<String, bool> {
    let mut features = BTreeMap::new();
    for probe in &record.probes {
        if probe.finished() || probe.is_unserved() {
            features.insert(probe.case.name.clone(), probe.finished());
        }
    }
    features
}
