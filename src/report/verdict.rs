//! From the cases' results to findings, requirement results and verdicts. A run and a merge both end here.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::model::{CaseResult, Finding, Held, Outcome, Report, Verdict};
use crate::check::Violation;
use crate::suite::Level;

const EXAMPLES: usize = 3;

impl CaseResult {
    pub fn undecided(&self) -> bool {
        matches!(self.outcome, Outcome::Error | Outcome::NotRun)
    }

    /// Whether the case keeps a run from passing although nothing in it failed.
    pub fn leaves_a_must_open(&self) -> bool {
        self.undecided() && self.level == Level::Must
    }
}

impl Report {
    pub fn conclude(&mut self) {
        self.findings = self.find_causes();
        self.judge_requirements();
        for index in 0..self.known_failures.len() {
            self.known_failures[index].stale =
                self.gaps.is_empty() && self.known_failures[index].now_passes(&self.cases);
        }
        let of_profile = |(profile, size): (&String, &usize)| {
            let cases: Vec<_> = self
                .cases
                .iter()
                .filter(|case| case.profile.as_ref() == Some(profile))
                .collect();
            (!cases.is_empty()).then(|| {
                (
                    profile.clone(),
                    self.verdict_on(&cases, cases.len() == *size),
                )
            })
        };
        self.profiles = self
            .selection
            .profiles
            .iter()
            .filter_map(of_profile)
            .collect();
        let whole = self.cases.len() == self.selection.profiles.values().sum::<usize>()
            && self.cases.iter().all(|case| case.profile.is_some());
        self.verdict = match self.known_failures.iter().any(|known| known.stale) {
            true => Verdict::Failed,
            false => self.verdict_on(&self.cases.iter().collect::<Vec<_>>(), whole),
        };
    }

    fn verdict_on(&self, cases: &[&CaseResult], whole: bool) -> Verdict {
        let open = cases.iter().any(|case| case.leaves_a_must_open());
        if cases.iter().any(|case| case.outcome == Outcome::Failed) {
            Verdict::Failed
        } else if !self.gaps.is_empty() || open || cases.iter().all(|case| case.undecided()) {
            Verdict::Incomplete
        } else if whole && self.selection.built_in && self.known_failures.is_empty() {
            Verdict::Certified
        } else {
            Verdict::Passed
        }
    }

    fn find_causes(&self) -> Vec<Finding> {
        let mut occurrences: BTreeMap<&str, Vec<(usize, usize)>> = BTreeMap::new();
        for (case_index, case) in self.cases.iter().enumerate() {
            for (index, failure) in case.failures.iter().enumerate() {
                occurrences
                    .entry(&failure.finding)
                    .or_default()
                    .push((case_index, index));
            }
        }
        let rules: HashMap<&str, _> = self
            .requirements
            .iter()
            .map(|result| (result.requirement.id.as_str(), &result.requirement))
            .collect();
        let finding = |(id, mut all): (&str, Vec<(usize, usize)>)| {
            let failure = |&(case, index): &(usize, usize)| &self.cases[case].failures[index];
            let is_blocked = |case: &CaseResult| case.blocked_by.as_deref() == Some(id);
            // The best example is new, is about this very rule, and is short.
            all.sort_by_key(|at| {
                let case = &self.cases[at.0];
                (
                    failure(at).known,
                    is_blocked(case),
                    case.covers.first().is_none_or(|first| first != id),
                    case.exchanges.len() < 2,
                    case.exchanges.len(),
                )
            });
            let mut examples: Vec<(usize, usize)> = Vec::new();
            for at in &all {
                if examples.len() < EXAMPLES
                    && !examples
                        .iter()
                        .any(|seen| failure(seen).message == failure(at).message || seen.0 == at.0)
                {
                    examples.push(*at);
                }
            }
            let cases = || all.iter().map(|(case, _)| &self.cases[*case]);
            let rule = rules.get(id);
            let says = match (rule, Violation::parts(id)) {
                (Some(rule), _) => rule.says.clone(),
                (None, Some((schema, ""))) => format!("The body fits the schema {schema}.json."),
                (None, Some((schema, pointer))) => {
                    format!(
                        "The field {} fits the schema {schema}.json.",
                        pointer.replace('/', ".")
                    )
                }
                (None, None) => "Every step of the case holds.".to_owned(),
            };
            Finding {
                id: id.to_owned(),
                level: all
                    .iter()
                    .map(|at| failure(at).level)
                    .min()
                    .unwrap_or(Level::Must),
                says,
                link: rule.and_then(|rule| rule.link.clone()),
                known: all.iter().all(|at| failure(at).known),
                cases: cases().map(|case| case.name.clone()).collect(),
                blocked: cases()
                    .filter(|case| is_blocked(case))
                    .map(|case| case.name.clone())
                    .collect(),
                same_cause_as: None,
                examples,
            }
        };
        let symptoms = |all: &[(usize, usize)]| -> Vec<_> {
            all.iter()
                .map(|&(case, index)| self.cases[case].failures[index].symptom.as_deref())
                .collect()
        };
        let mut findings: Vec<_> = occurrences
            .into_iter()
            .map(|(id, all)| (symptoms(&all), finding((id, all))))
            .collect();
        findings.sort_by_key(|(_, finding)| {
            (finding.known, finding.level, Reverse(finding.cases.len()))
        });
        let mut first_seen: HashMap<(bool, &str), String> = HashMap::new();
        // A case that covers no requirement speaks for itself.
        for (symptoms, finding) in findings
            .iter_mut()
            .filter(|(_, finding)| rules.contains_key(finding.id.as_str()))
        {
            let owners: Option<Vec<_>> = symptoms
                .iter()
                .map(|symptom| first_seen.get(&(finding.known, (*symptom)?)))
                .collect();
            finding.same_cause_as = owners.and_then(|owners| owners.first().copied().cloned());
            for symptom in symptoms.iter().flatten() {
                first_seen
                    .entry((finding.known, symptom))
                    .or_insert_with(|| finding.id.clone());
            }
        }
        findings.into_iter().map(|(_, finding)| finding).collect()
    }

    fn judge_requirements(&mut self) {
        let findings: HashMap<&str, &Finding> = self
            .findings
            .iter()
            .map(|finding| (finding.id.as_str(), finding))
            .collect();
        let mut covering: HashMap<&str, Vec<&CaseResult>> = HashMap::new();
        for case in &self.cases {
            case.covers
                .iter()
                .for_each(|id| covering.entry(id).or_default().push(case));
        }
        for judged in &mut self.requirements {
            let id = judged.requirement.id.as_str();
            let cases = covering.get(id).map_or(&[][..], Vec::as_slice);
            judged.cases = cases.len();
            judged.result = match findings.get(id) {
                Some(finding) if finding.known => Held::KnownFailure,
                Some(finding) if finding.level == Level::Must => Held::Failed,
                Some(_) => Held::Warned,
                None if judged.requirement.untestable.is_some() && cases.is_empty() => {
                    Held::Untestable
                }
                None if cases.is_empty() || cases.iter().any(|case| case.undecided()) => {
                    Held::NotRun
                }
                None if cases.iter().any(|case| case.finished) => Held::Passed,
                None if cases.iter().any(|case| case.outcome != Outcome::Warned) => Held::Blocked,
                None => Held::NotApplicable,
            };
        }
    }
}
