//! The outcome of one case: its failures, its earlier attempts and its exchanges.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::diff::Diff;
use crate::source::Location;
use crate::suite::Level;
use crate::text;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    pub outcome: Outcome,
    /// The level of the strongest requirement that it covers. A request that is never answered makes it `must`.
    pub level: Level,
    pub profile: Option<String>,
    /// Other profiles that run it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<String>,
    pub file: String,
    pub line: usize,
    pub seconds: f64,
    pub covers: Vec<String>,
    /// It ran to its last step.
    pub finished: bool,
    /// The finding that kept it from reaching its own point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
    /// For a failing walk, the case file that shows its failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
    /// Why it could not run or finish.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<Location>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// The attempts that gave no evidence, other than the one that decided it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_attempts: Vec<EarlierAttempt>,
    #[serde(default, skip_serializing_if = "Waits::is_empty")]
    pub waits: Waits,
    /// Its last exchanges, oldest first, unless it passed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<ShownExchange>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Warned,
    Failed,
    KnownFailure,
    Error,
    NotRun,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct EarlierAttempt {
    pub setback: Setback,
    pub reason: String,
    /// The route of the request that got no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
}

/// Why an attempt is no evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    /// It failed in the way that bad timing explains.
    BadTiming,
    TooSlow,
    /// A request was cut off, or met a gateway's page.
    Dropped,
    /// A request timed out.
    Silence,
}

/// The responses that were waited out, of the kinds that a healthy target does not give.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waits {
    /// 429s with no error envelope.
    pub gateway_pages: u32,
    /// 503s with one.
    pub outages: u32,
}

impl Waits {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn total(all: impl Iterator<Item = Self>) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            gateway_pages: sum.gateway_pages.saturating_add(next.gateway_pages),
            outages: sum.outages.saturating_add(next.outages),
        })
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub finding: String,
    pub level: Level,
    pub known: bool,
    pub message: String,
    pub location: Location,
    /// Expected (`-`) against actual (`+`).
    #[schemars(with = "String")]
    pub diff: Diff,
    /// The diff does not show what the target said, so its answer is worth showing too.
    #[serde(default)]
    pub shows_answer: bool,
    /// A request that had to succeed got an error.
    #[serde(default)]
    pub was_turned_away: bool,
    /// An index into the case's exchanges.
    pub exchange: Option<usize>,
    /// Fingerprints of how it looks, with a space between them. Failures that share one have one cause.
    #[schemars(with = "Option<String>")]
    pub symptom: Symptom,
    /// Who did what, an act a line.
    #[serde(default)]
    pub story: Vec<String>,
    /// How many acts came before those.
    #[serde(default)]
    pub earlier_acts: usize,
    /// The story's names for the ids in the diff.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    /// It may take several runs to see it again.
    #[serde(default)]
    pub depends_on_timing: bool,
    #[serde(skip)]
    pub can_be_replayed: bool,
    /// Which of the run's records it comes from. With `--repeat`, a case has several.
    #[serde(skip)]
    pub record_index: usize,
    /// The text of a script that shows it again.
    #[serde(skip)]
    pub script: Option<String>,
    /// Only a report of 0.1.0 has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curl: Option<String>,
    /// The trace id in the `traceparent` of the attempt's requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeats>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShownExchange {
    pub actor: Option<String>,
    pub request: String,
    pub request_body: String,
    /// Null if no response came.
    pub status: Option<u16>,
    pub response_body: String,
    pub milliseconds: u64,
}

/// In how many of a case's runs under `--repeat` a failure came.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Repeats {
    pub failed: usize,
    pub of: usize,
}

/// Fingerprints of how a failure looks. `report.json` holds them as one text, or null for none.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Option<String>", into = "Option<String>")]
pub struct Symptom(pub Vec<String>);

impl From<Option<String>> for Symptom {
    fn from(stored: Option<String>) -> Self {
        let stored = stored.unwrap_or_default();
        Self(stored.split_whitespace().map(str::to_owned).collect())
    }
}

impl From<Symptom> for Option<String> {
    fn from(Symptom(fingerprints): Symptom) -> Self {
        (!fingerprints.is_empty()).then(|| fingerprints.join(" "))
    }
}

impl fmt::Display for ShownExchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.request)?;
        if let Some(actor) = &self.actor {
            write!(f, " as {actor}")?;
        }
        match self.status {
            Some(status) => write!(f, " -> {status}"),
            None => f.write_str(" -> no answer"),
        }
    }
}

impl Failure {
    /// How many acts it took.
    pub fn acts(&self) -> usize {
        self.earlier_acts.saturating_add(self.story.len())
    }

    pub fn numbered_story(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.earlier_acts > 0 {
            lines.push(format!(
                "… after {}",
                text::count(self.earlier_acts, "earlier act")
            ));
        }
        for (index, act) in self.story.iter().enumerate() {
            let number = self.earlier_acts.saturating_add(index + 1);
            lines.push(format!("{number}. {act}"));
        }
        lines
    }
}

impl CaseResult {
    /// By the id of a requirement, the cases that cover it.
    pub fn by_rule(cases: &[Self]) -> HashMap<&str, Vec<&Self>> {
        let mut by_rule: HashMap<&str, Vec<&Self>> = HashMap::new();
        for case in cases {
            for id in &case.covers {
                by_rule.entry(id).or_default().push(case);
            }
        }
        by_rule
    }

    pub fn is_in(&self, profile: &String) -> bool {
        self.profile.as_ref() == Some(profile) || self.also_in.contains(profile)
    }

    pub fn is_blocked_by(&self, failure: &Failure) -> bool {
        self.blocked_by.as_ref() == Some(&failure.finding)
    }

    /// It could not run or finish, and nothing in it failed.
    pub fn is_unjudged(&self) -> bool {
        matches!(self.outcome, Outcome::Error | Outcome::NotRun)
    }

    /// It held, though an earlier attempt did not.
    pub fn is_flaky(&self) -> bool {
        matches!(self.outcome, Outcome::Passed | Outcome::Warned)
            && !self.earlier_attempts.is_empty()
    }
}
