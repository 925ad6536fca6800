//! What every renderer asks of a report: its findings with their examples, and what was not judged.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::judge;
use crate::outcome::{CaseResult, Failure, Finding, Outcome, Repeats, Report, ShownExchange};
use crate::suite::Level;
use crate::text;

/// One occurrence of a finding.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub case: &'a CaseResult,
    pub failure: &'a Failure,
}

impl<'a> Example<'a> {
    pub fn exchange(&self) -> Option<&'a ShownExchange> {
        self.case.exchanges.get(self.failure.exchange?)
    }

    /// Such as `, in 3 of 20 runs`. It is empty without `--repeat`.
    pub fn how_often(&self) -> String {
        let words = |Repeats { failed, of }| format!(", in {failed} of {of} runs");
        self.failure.repeats.map(words).unwrap_or_default()
    }

    /// A report of 0.1.0 has no more than the exchange.
    pub fn story(&self) -> Vec<String> {
        if self.failure.story.is_empty()
            && let Some(exchange) = self.exchange()
        {
            return vec![exchange.to_string()];
        }
        self.failure.numbered_story()
    }

    /// The start of what the target said, where the diff does not show that.
    pub fn answer(&self) -> Option<String> {
        let body = &self.exchange()?.response_body;
        (self.failure.shows_answer && !body.is_empty()).then(|| text::head(&text::line(body), 200))
    }

    /// Such as `usr_1 is alice, agt_2 is bot`.
    pub fn who_is_who(&self) -> Option<String> {
        let each: Vec<_> = self
            .failure
            .names
            .iter()
            .map(|(id, name)| format!("{id} is {name}"))
            .collect();
        (!each.is_empty()).then(|| text::some(&each, 6))
    }

    pub fn excerpt(&self) -> String {
        self.failure.location.underlined(&self.failure.message)
    }
}

/// Cases that could not run or finish, for one reason.
pub struct Holdup<'a> {
    pub reason: &'a str,
    pub cases: Vec<&'a CaseResult>,
    /// It stopped the whole run.
    pub is_gap: bool,
}

impl<'a> Holdup<'a> {
    pub fn label(&self) -> &'static str {
        let is_skipped =
            |case: &&CaseResult| matches!(case.outcome, Outcome::NotRun | Outcome::Warned);
        if !self.is_gap && self.cases.iter().all(is_skipped) {
            "SKIP"
        } else {
            "ERROR"
        }
    }

    pub fn case_names(&self) -> Vec<&'a str> {
        self.cases.iter().map(|case| case.name.as_str()).collect()
    }

    /// The rules that this leaves untested.
    pub fn rules(&self) -> Vec<&'a str> {
        let rules: BTreeSet<_> = self.cases.iter().flat_map(|case| &case.covers).collect();
        rules.into_iter().map(String::as_str).collect()
    }
}

impl Finding {
    pub fn label(&self) -> &'static str {
        match (self.known, self.level) {
            (true, _) => "KNOWN",
            (false, Level::Must) => "FAIL",
            (false, Level::Should) => "WARN",
        }
    }

    /// Such as `5 cases, 2 of them blocked by it`.
    pub fn reach(&self) -> String {
        match self.blocked.len() {
            0 => text::count(self.cases.len(), "case"),
            blocked => format!(
                "{}, {blocked} of them blocked by it",
                text::count(self.cases.len(), "case")
            ),
        }
    }
}

impl Report {
    /// The findings that are shown in full, worst first.
    pub fn causes(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.same_cause_as.is_none())
    }

    /// The other rules that one cause breaks.
    pub fn also_broken(&self, cause: &Finding) -> Vec<&str> {
        self.findings
            .iter()
            .filter(|other| other.same_cause_as.as_ref() == Some(&cause.id))
            .map(|other| other.id.as_str())
            .collect()
    }

    pub fn examples<'a>(&'a self, finding: &'a Finding) -> impl Iterator<Item = Example<'a>> {
        let indexes = finding.examples.iter();
        indexes.map(|&indexes| self.example(indexes))
    }

    /// The best example. Every finding that the judge makes has one.
    pub fn first_example(&self, finding: &Finding) -> Example<'_> {
        self.example(finding.examples[0])
    }

    fn example(&self, (case, failure): (usize, usize)) -> Example<'_> {
        let case = &self.cases[case];
        Example {
            case,
            failure: &case.failures[failure],
        }
    }

    pub fn again_command(&self, Example { case, failure }: Example) -> String {
        let repeat = if failure.depends_on_timing {
            " --repeat 20"
        } else {
            ""
        };
        match &case.found {
            Some(file) => format!("{}{repeat} --cases {}", self.again, text::shell_word(file)),
            None => format!("{}{repeat} {}", self.again, text::shell_word(&case.name)),
        }
    }

    /// The path of a finding's script, from where the harness was started. It shows only the first example.
    pub fn script_path(&self, finding: &Finding, example: Example) -> Option<String> {
        if !std::ptr::eq(example.failure, self.first_example(finding).failure) {
            return None;
        }
        let path = self.folder.as_ref()?.join(finding.script.as_ref()?);
        Some(text::line(&path.display().to_string()))
    }

    /// Errors first, then by how many cases each costs.
    pub fn holdups(&self) -> Vec<Holdup<'_>> {
        let mut by_reason: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
        for case in &self.cases {
            if let Some(reason) = &case.reason {
                by_reason.entry(reason).or_default().push(case);
            }
        }
        let mut holdups = Vec::new();
        for (reason, mut cases) in by_reason {
            // A report shows where the first one stopped.
            cases.sort_by_key(|case| case.stopped_at.is_none());
            let is_gap = self.gaps.iter().any(|gap| gap == reason);
            holdups.push(Holdup {
                reason,
                cases,
                is_gap,
            });
        }
        holdups.sort_by_cached_key(|holdup| (holdup.label(), Reverse(holdup.cases.len())));
        holdups
    }

    /// What keeps the run from passing, though no case's reason tells of it.
    pub fn other_gaps(&self) -> Vec<String> {
        let mut gaps = self.gaps.clone();
        let mut blocked = BTreeSet::new();
        for case in &self.cases {
            if let Some(reason) = &case.reason {
                gaps.retain(|gap| gap != reason);
            }
            if case.outcome == Outcome::Warned && judge::keeps_run_from_passing(self, case) {
                let mut rules = case.covers.clone();
                rules.retain(|id| self.untested.contains(id));
                let rules = text::some(&rules, 5);
                let blocker = case.blocked_by.as_deref().unwrap_or_default();
                blocked.insert(format!("not judged: {rules} is blocked by {blocker}"));
            }
        }
        gaps.extend(blocked);
        gaps
    }

    /// A message for each known failure that now passes.
    pub fn stale(&self) -> impl Iterator<Item = String> {
        let stale = self.known_failures.iter().filter(|known| known.stale);
        stale.map(|known| {
            format!(
                "{} now passes; remove it from the known failures",
                text::line(&known.entry)
            )
        })
    }
}
