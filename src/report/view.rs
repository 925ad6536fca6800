//! What every renderer asks of a report.

use std::collections::{BTreeMap, BTreeSet};

use crate::judge;
use crate::outcome::{
    CaseResult, Explored, Failure, Finding, Outcome, Repeats, Report, Selection, ShownExchange,
    Verdict,
};
use crate::suite::{Level, Transport};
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
        match self.failure.story.is_empty() {
            true => Vec::from_iter(self.exchange().map(ShownExchange::to_string)),
            false => self.failure.numbered_story(),
        }
    }

    /// The start of what the target said, where the diff does not show that.
    pub fn answer(&self) -> Option<String> {
        let body = &self.exchange()?.response_body;
        (self.failure.shows_answer && !body.is_empty()).then(|| text::head(&text::line(body), 200))
    }

    /// Such as `usr_1 is alice, agt_2 is bot`.
    pub fn names(&self) -> Option<String> {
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
        if self.is_gap
            || self
                .cases
                .iter()
                .any(|case| case.outcome != Outcome::NotRun && case.outcome != Outcome::Warned)
        {
            "ERROR"
        } else {
            "SKIP"
        }
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.cases.iter().map(|case| case.name.as_str()).collect()
    }

    /// The rules that this leaves untested.
    pub fn rules(&self) -> Vec<&'a str> {
        self.cases
            .iter()
            .flat_map(|case| &case.covers)
            .map(String::as_str)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}

impl Finding {
    pub fn fails_the_run(&self) -> bool {
        !self.known && self.level == Level::Must
    }

    pub fn label(&self) -> &'static str {
        match (self.known, self.level) {
            (true, _) => "KNOWN",
            (false, Level::Must) => "FAIL",
            (false, Level::Should) => "WARN",
        }
    }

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
        finding.examples.iter().map(|&(case, failure)| Example {
            case: &self.cases[case],
            failure: &self.cases[case].failures[failure],
        })
    }

    pub fn rerun(&self, Example { case, failure }: Example) -> String {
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

    /// The path of an example's script, from where the harness was started.
    pub fn script(&self, finding: &Finding, example: Example) -> Option<String> {
        example.failure.script.as_ref()?;
        let path = self.folder.as_ref()?.join(finding.script.as_ref()?);
        Some(text::line(&path.display().to_string()))
    }

    /// Errors first, then by how many cases each costs.
    pub fn holdups(&self) -> Vec<Holdup<'_>> {
        let mut by_reason: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
        for case in &self.cases {
            case.reason
                .iter()
                .for_each(|reason| by_reason.entry(reason).or_default().push(case));
        }
        let mut holdups: Vec<_> = by_reason
            .into_iter()
            .map(|(reason, cases)| Holdup {
                reason,
                cases,
                is_gap: self.gaps.iter().any(|gap| gap == reason),
            })
            .collect();
        holdups
            .iter_mut()
            .for_each(|holdup| holdup.cases.sort_by_key(|case| case.stopped_at.is_none()));
        holdups.sort_by_key(|holdup| (holdup.label(), std::cmp::Reverse(holdup.cases.len())));
        holdups
    }

    /// What keeps the run from passing, though no case's reason tells of it.
    pub fn other_gaps(&self) -> Vec<String> {
        let is_blocked = |case: &&CaseResult| {
            case.outcome == Outcome::Warned && judge::keeps_run_from_passing(self, case)
        };
        let blocked = self.cases.iter().filter(is_blocked).map(|case| {
            let untested: Vec<_> = case
                .covers
                .iter()
                .filter(|id| self.untested.contains(id))
                .collect();
            format!(
                "not judged: {} is blocked by {}",
                text::some(&untested, 5),
                case.blocked_by.as_deref().unwrap_or_default()
            )
        });
        self.gaps
            .iter()
            .filter(|gap| {
                !self
                    .cases
                    .iter()
                    .any(|case| case.reason.as_ref() == Some(gap))
            })
            .cloned()
            .chain(blocked.collect::<BTreeSet<_>>())
            .collect()
    }

    pub fn stale(&self) -> impl Iterator<Item = String> {
        let stale = self.known_failures.iter().filter(|known| known.stale);
        stale.map(|known| {
            format!(
                "{} now passes; remove it from the known failures",
                text::line(&known.entry)
            )
        })
    }

    /// Such as `120 cases: 118 passed, 2 failed`.
    pub fn tally(&self) -> String {
        let mut counts: BTreeMap<Outcome, usize> = BTreeMap::new();
        self.cases
            .iter()
            .for_each(|case| *counts.entry(case.outcome).or_default() += 1);
        let mut all = text::count(self.cases.len(), "case");
        if let Some(Explored { seed, walks, races }) = self.explored {
            // Those that are not listed have passed.
            let unlisted = ((walks + races) as usize).saturating_sub(self.cases.len());
            if unlisted > 0 {
                *counts.entry(Outcome::Passed).or_default() += unlisted;
            }
            all = format!(
                "{} from --seed {seed}, and {}",
                text::count(walks as usize, "walk"),
                text::count(races as usize, "race")
            );
        }
        let counts: Vec<_> = counts
            .iter()
            .map(|(outcome, count)| format!("{count} {}", outcome.to_string().replace('_', " ")))
            .collect();
        format!("{all}: {}", counts.join(", "))
    }

    /// The lists of `--compare` that are not empty, each with its label.
    pub fn changes(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let lists = self.comparison.iter().flat_map(|since| {
            [
                ("new", &since.new[..]),
                ("fixed", &since.fixed),
                ("still failing", &since.still_failing),
                ("not checked again", &since.not_checked),
            ]
        });
        lists.filter(|(_, ids)| !ids.is_empty())
    }

    /// Which cases were chosen, in words.
    pub fn selected(&self) -> String {
        let Selection {
            profiles,
            filters,
            skips,
            partition,
            ..
        } = &self.selection;
        let profiles: Vec<_> = profiles.keys().cloned().collect();
        let partition = Vec::from_iter(partition.map(|part| format!("{}/{}", part.index, part.of)));
        let lists = [
            ("profiles", &profiles),
            ("only", filters),
            ("skipping", skips),
            ("partition", &partition),
        ];
        let parts = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let parts: Vec<_> = parts
            .map(|(label, list)| format!("{label}: {}", text::some(list, 10)))
            .collect();
        parts.join("; ")
    }

    pub fn subject(&self) -> String {
        let named = self
            .implementation
            .as_ref()
            .map(|it| format!("{} {}", it.name, it.version).trim().to_owned());
        named
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.target.clone())
    }

    /// The verdict, as the end of a sentence that starts with it.
    pub fn meaning(&self) -> String {
        let unserved: Vec<_> = self
            .features
            .iter()
            .filter(|(_, served)| !**served)
            .map(|(name, _)| name)
            .collect();
        match self.verdict {
            Verdict::Certified | Verdict::Passed if !unserved.is_empty() => {
                format!(
                    "{}, without {}",
                    self.main_clause(),
                    text::some(&unserved, 20)
                )
            }
            _ => self.main_clause(),
        }
    }

    fn main_clause(&self) -> String {
        let untested = text::count(self.untested.len(), "rule");
        let (subject, revision) = (self.subject(), &self.revision);
        let broken = self
            .findings
            .iter()
            .filter(|finding| finding.fails_the_run())
            .count();
        match self.verdict {
            Verdict::Certified => {
                format!(
                    "{subject} keeps Relay's contract of {revision} ({})",
                    self.profiles.keys().cloned().collect::<Vec<_>>().join(", ")
                )
            }
            Verdict::Passed if self.known_failures.is_empty() => {
                format!(
                    "{subject} holds all that was selected, which is not a whole built-in suite"
                )
            }
            Verdict::Passed if self.untested.is_empty() => {
                format!("{subject} breaks nothing but its known failures")
            }
            Verdict::Passed => format!(
                "{subject} breaks nothing but its known failures, which leave {untested} untested"
            ),
            Verdict::Failed if broken == 0 => "the known failures are out of date".to_owned(),
            Verdict::Failed => {
                format!(
                    "{subject} breaks {} of Relay's contract of {revision}",
                    text::count(broken, "rule")
                )
            }
            Verdict::Incomplete if self.untested.is_empty() => {
                format!("not all could be tested on {subject}")
            }
            Verdict::Incomplete => {
                format!("not all could be tested on {subject}, which leaves {untested} untested")
            }
        }
    }

    pub fn caveat(&self) -> Option<&'static str> {
        (self.events == Some(Transport::Webhook)).then_some(
            "Events came by webhook, in no order, so their absence was judged after a quiet time.",
        )
    }
}
