//! From a run's record to its report.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use rayon::prelude::*;

use crate::describe::{Describer, Script};
use crate::judge::{self, Ruling};
use crate::known::KnownFailures;
use crate::outcome::{self, CaseResult, Finding, Report, RequirementResult, Selection, Standing};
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
            trace: self.trace,
        };
        let results: Vec<_> = record
            .cases
            .par_iter()
            .map(|case| describer.case(case, &self.rule_on(case)))
            .collect();
        let mut by_name: BTreeMap<String, Vec<CaseResult>> = BTreeMap::new();
        for result in results {
            by_name.entry(result.name.clone()).or_default().push(result);
        }
        let cases: Vec<_> = by_name.into_values().filter_map(judge::worst_of).collect();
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
        self.add_scripts(&mut report, run, record, &redactor);
        report
    }

    /// For the first example of each finding.
    fn add_scripts(&self, report: &mut Report, run: &Run, record: &Record, redactor: &Redactor) {
        let script = |finding: &Finding| {
            let (case, failure) = *finding.examples.first()?;
            let (result, failure) = (&report.cases[case], &report.cases[case].failures[failure]);
            let runs = record
                .cases
                .iter()
                .filter(|recorded| recorded.case.name == result.name);
            let mut broken = runs.flat_map(|recorded| {
                let broken = self.rule_on(recorded).broken.into_iter();
                broken.map(|broken| (&*recorded.case, broken.breach))
            });
            let (case, breach) = broken.find(|(_, breach)| {
                breach.finding == finding.id
                    && failure.trace == Some(format!("{:032x}", breach.trace_id))
            })?;
            Script {
                run,
                redactor,
                case,
                finding,
                failure,
                breach,
            }
            .write()
        };
        let scripts: Vec<_> = report
            .findings
            .par_iter()
            .take(MOST_SCRIPTS)
            .map(script)
            .collect();
        for (finding, script) in report.findings.iter_mut().zip(scripts) {
            let (case, failure) = finding.examples[0];
            finding.script = script.as_ref().map(|_| Finding::script_path(&finding.id));
            report.cases[case].failures[failure].script = script;
        }
    }

    /// Those that the cases cover or broke, and for whole profiles those that no case can test.
    fn requirements(&self, suite: &Suite, cases: &[CaseResult]) -> Vec<RequirementResult> {
        let mut mentioned = BTreeSet::new();
        for case in cases {
            mentioned.extend(
                case.covers
                    .iter()
                    .chain(case.failures.iter().map(|failure| &failure.finding)),
            );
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

/// What stopped the run as a whole. A broken control API counts only if some case needed it.
fn gap(run: &Run, cases: &[CaseResult], redactor: &Redactor) -> Option<String> {
    let shown = |words: &str| redactor.short_line(words, LONGEST_TEXT);
    match (run.halted(), &run.capabilities.control) {
        (Some(obstacle), _) => Some(shown(&obstacle.to_string())),
        (None, Control::Broken(why)) => Some(shown(why))
            .filter(|why| cases.iter().any(|case| case.reason.as_ref() == Some(why))),
        (None, _) => None,
    }
}

fn notices(run: &Run, record: &Record) -> Vec<String> {
    let mut notices: Vec<_> = run
        .suite
        .driver
        .iter()
        .flat_map(|driver| &driver.warnings)
        .cloned()
        .collect();
    if run.target.throttle.is_one_at_a_time() {
        notices.push(
            "the target serves one connection at a time, so requests went one by one".to_owned(),
        );
    }
    for probe in &record.probes {
        let setbacks = judge::rule_on(probe, |_| false).setbacks;
        notices.extend(
            setbacks
                .iter()
                .map(|(_, why, _)| format!("the probe of {} ran again: {why}", probe.case.name)),
        );
    }
    notices
}

/// Whether each feature is served, where its probe could tell.
fn features(record: &Record) -> BTreeMap<String, bool> {
    let told = record
        .probes
        .iter()
        .filter(|probe| probe.finished() || probe.is_unserved());
    told.map(|probe| (probe.case.name.clone(), probe.finished()))
        .collect()
}
