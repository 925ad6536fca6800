//! The outcome of a run, as `report.json` holds it. Every other format is drawn from this.
//! Its text is already redacted and printable.

mod diff;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::diff::{Diff, DiffLine, Side};
use crate::source::Location;
use crate::suite::{Implementation, Level, Partition, Requirement, Transport};
use crate::text;

pub const VERSION: u32 = 1;
/// Each reproduction script starts so, which tells it from a user's own file.
pub const SCRIPT_START: &str =
    "#!/bin/sh\n# Written by relay-conformance, to show a finding again.\n";

/// The result of a run of relay-conformance.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// Of this format.
    pub version: u32,
    pub verdict: Verdict,
    /// The revision of Relay's docs that the suite follows.
    pub revision: String,
    /// The version of relay-conformance.
    pub harness: String,
    pub suite_hash: String,
    /// Of the driver file, if one acted for people.
    #[serde(default)]
    pub driver_hash: Option<String>,
    /// What the target says it is.
    pub implementation: Option<Implementation>,
    pub target: String,
    /// How events were read.
    pub events: Option<Transport>,
    pub started_at: String,
    pub seconds: f64,
    pub requests: u64,
    /// The command that runs a case again, less the case's name.
    pub again: String,
    pub selection: Selection,
    /// Set by `explore`, whose `cases` are only some of its walks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explored: Option<Explored>,
    /// What kept the run as a whole from finishing.
    pub gaps: Vec<String>,
    /// What the run found out about the target or the driver, which no case tells.
    #[serde(default)]
    pub notices: Vec<String>,
    /// The notices, and a count of each kind of trouble that made cases run again.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The optional features that were probed, each with whether it is served.
    #[serde(default)]
    pub features: BTreeMap<String, bool>,
    /// The testable musts for which the run has no evidence.
    #[serde(default)]
    pub untested: Vec<String>,
    pub profiles: BTreeMap<String, Verdict>,
    pub known_failures: Vec<KnownFailure>,
    /// Set by `--compare`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub requirements: Vec<RequirementResult>,
    pub cases: Vec<CaseResult>,
    /// Where it has been saved.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Whole built-in profiles ran, and every testable `must` held.
    Certified,
    /// All that was selected held, but it was a part, or own cases, or had known failures.
    Passed,
    /// A `must` was broken, or a known failure now passes.
    Failed,
    /// Nothing failed, but a `must` was not judged.
    #[default]
    Incomplete,
}

/// The ids of findings, against those of an earlier run.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub new: Vec<String>,
    pub fixed: Vec<String>,
    pub still_failing: Vec<String>,
    /// It is gone, but a case that showed it has not run to its end.
    pub not_checked: Vec<String>,
}

/// In how many of a case's runs under `--repeat` a failure came.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Repeats {
    pub failed: usize,
    pub of: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Explored {
    /// That of the first walk. Each later one has the next.
    pub seed: u64,
    pub walks: u64,
    /// How many cases with a race ran between the walks.
    pub races: u64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// The chosen profiles, each with the number of cases that it has in all.
    pub profiles: BTreeMap<String, usize>,
    pub filters: Vec<String>,
    pub skips: Vec<String>,
    /// Whether the contract is the one that the harness carries.
    pub built_in: bool,
    /// Whether a driver file acted for people.
    pub driver: bool,
    /// How many cases were selected, in all partitions together.
    pub cases: usize,
    /// Of their names.
    pub hash: String,
    pub partition: Option<Partition>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KnownFailure {
    pub entry: String,
    /// It was quoted, and so is no glob.
    #[serde(default)]
    pub is_exact: bool,
    /// It fails only now and then, and so never goes stale.
    #[serde(default)]
    pub is_flaky: bool,
    pub names: Named,
    /// How many cases have to run before it can be said to pass.
    pub scope: usize,
    /// The run met what it is about. One profile may never see some field of a schema.
    pub met: bool,
    /// It no longer fails, and has to be removed.
    pub stale: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Named {
    Cases,
    Requirement,
    /// A finding that any case may run into, such as a schema's.
    Finding,
}

/// One cause, with the cases that it touches.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// A requirement, `schema:NAME:/POINTER`, or the name of a case that covers nothing.
    pub id: String,
    pub level: Level,
    pub says: String,
    pub link: Option<String>,
    /// Every occurrence is a known failure.
    pub known: bool,
    pub cases: Vec<String>,
    /// Those of its cases that it kept from reaching their own point.
    pub blocked: Vec<String>,
    /// The finding that this one most likely follows from. Reports list this one under that.
    pub same_cause_as: Option<String>,
    /// The path of its reproduction script inside the report folder, if a script can work.
    #[serde(default)]
    pub script: Option<String>,
    /// Occurrences that differ from each other, as indexes of a case and of its failure.
    #[serde(skip)]
    pub examples: Vec<(usize, usize)>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RequirementResult {
    #[serde(flatten)]
    pub requirement: Requirement,
    pub result: Standing,
    /// How many of the cases cover it.
    pub cases: usize,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Failed,
    Warned,
    KnownFailure,
    /// Other findings stopped every case that covers it.
    Blocked,
    NotRun,
    /// It is about something optional that the target does not serve.
    NotApplicable,
    Untestable,
    Passed,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    pub outcome: Outcome,
    /// That of the strongest requirement that it covers. A request that is never answered makes it `must`.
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
    pub symptom: Option<String>,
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
    /// The text of its finding's script.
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

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Certified | Self::Passed => 0,
            Self::Failed => 1,
            Self::Incomplete => 3,
        }
    }
}

/// People read the same words as programs do.
macro_rules! display_as_serialized {
    ($($kind:ty),*) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_serialized!(Verdict, Setback, Standing, Outcome, Level, Transport);

impl fmt::Display for ShownExchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.request)?;
        self.actor
            .iter()
            .try_for_each(|actor| write!(f, " as {actor}"))?;
        match self.status {
            Some(status) => write!(f, " -> {status}"),
            None => f.write_str(" -> no answer"),
        }
    }
}

impl Finding {
    pub fn script_path(id: &str) -> String {
        format!("repro/{}.sh", text::file_name(id))
    }
}

impl Failure {
    /// How many acts it took.
    pub fn acts(&self) -> usize {
        self.earlier_acts.saturating_add(self.story.len())
    }

    pub fn numbered_story(&self) -> Vec<String> {
        let cut = (self.earlier_acts > 0)
            .then(|| format!("… after {}", text::count(self.earlier_acts, "earlier act")));
        let numbered =
            self.story.iter().zip(1..).map(|(line, number)| {
                format!("{}. {line}", self.earlier_acts.saturating_add(number))
            });
        cut.into_iter().chain(numbered).collect()
    }
}

impl CaseResult {
    pub fn is_in(&self, profile: &String) -> bool {
        self.profile.as_ref() == Some(profile) || self.also_in.contains(profile)
    }

    /// It could not run or finish, and nothing in it failed.
    pub fn undecided(&self) -> bool {
        matches!(self.outcome, Outcome::Error | Outcome::NotRun)
    }

    /// It held, though an earlier attempt did not.
    pub fn is_flaky(&self) -> bool {
        matches!(self.outcome, Outcome::Passed | Outcome::Warned)
            && !self.earlier_attempts.is_empty()
    }
}

impl Selection {
    pub fn hash_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable();
        text::fingerprint(names, 16)
    }
}
