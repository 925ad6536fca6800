//! The sentences that sum up a run.

use std::collections::BTreeMap;

use crate::outcome::{Explored, Outcome, Report, Verdict};
use crate::suite::Transport;
use crate::text;

/// A result as people read it, such as `not run`.
pub fn in_words(result: impl ToString) -> String {
    result.to_string().replace('_', " ")
}

impl Report {
    /// Such as `120 cases: 118 passed, 2 failed`.
    pub fn tally(&self) -> String {
        let mut counts: BTreeMap<Outcome, usize> = BTreeMap::new();
        for case in &self.cases {
            *counts.entry(case.outcome).or_default() += 1;
        }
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
            .map(|(outcome, count)| format!("{count} {}", in_words(outcome)))
            .collect();
        format!("{all}: {}", counts.join(", "))
    }

    /// The lists of `--compare` that are not empty, each with its label.
    pub fn changes(&self) -> Vec<(&'static str, &Vec<String>)> {
        let Some(comparison) = &self.comparison else {
            return Vec::new();
        };
        let mut lists = vec![
            ("new", &comparison.new),
            ("fixed", &comparison.fixed),
            ("still failing", &comparison.still_failing),
            ("not checked again", &comparison.not_checked),
        ];
        lists.retain(|(_, ids)| !ids.is_empty());
        lists
    }

    /// Which cases were chosen, in words.
    pub fn selected(&self) -> String {
        let selection = &self.selection;
        let profiles: Vec<_> = selection.profiles.keys().cloned().collect();
        let mut parts = Vec::new();
        for (label, list) in [
            ("profiles", &profiles),
            ("only", &selection.filters),
            ("skipping", &selection.skips),
        ] {
            if !list.is_empty() {
                parts.push(format!("{label}: {}", text::some(list, 10)));
            }
        }
        if let Some(partition) = selection.partition {
            parts.push(format!("partition: {}/{}", partition.index, partition.of));
        }
        parts.join("; ")
    }

    /// What was tested: the name that the target gives itself, or else its URL.
    pub fn subject(&self) -> String {
        if let Some(implementation) = &self.implementation {
            let name = format!("{} {}", implementation.name, implementation.version);
            if !name.trim().is_empty() {
                return name.trim().to_owned();
            }
        }
        self.target.clone()
    }

    /// The verdict, as the end of a sentence that starts with it.
    pub fn meaning(&self) -> String {
        let unserved = self.features.iter().filter(|(_, served)| !**served);
        let unserved: Vec<_> = unserved.map(|(name, _)| name).collect();
        let mut meaning = self.main_clause();
        if matches!(self.verdict, Verdict::Certified | Verdict::Passed) && !unserved.is_empty() {
            meaning += &format!(", without {}", text::some(&unserved, 20));
        }
        meaning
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
