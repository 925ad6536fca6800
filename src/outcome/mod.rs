//! The outcome of a run, as `report.json` holds it. Every other format is drawn from this.
//! Its text is already redacted and printable.

mod case;
mod diff;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::case::{
    CaseResult, EarlierAttempt, Failure, Outcome, Repeats, Setback, ShownExchange, Symptom, Waits,
};
pub use self::diff::{Diff, DiffLine, Side};
use crate::suite::{Implementation, Level, Partition, Requirement, Transport};
use crate::text;

pub const VERSION: u32 = 1;
/// How each reproduction script starts. That tells it from a user's own file.
pub const SCRIPT_START: &str =
    "#!/bin/sh\n# Written by relay-conformance, to show a finding again.\n";

/// The result of a run of relay-conformance.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    pub verdict: Verdict,
    /// The revision of Relay's docs that the suite follows.
    pub revision: String,
    /// The version of relay-conformance.
    pub harness: String,
    pub suite_hash: String,
    /// The hash of the driver file, if one acted for people.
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
    #[schemars(with = "Vec<String>")]
    pub untested: BTreeSet<String>,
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

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Explored {
    /// The seed of the first walk. Each later walk has the next number.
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
    /// The hash of the names of the selected cases.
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

impl Finding {
    pub fn fails_the_run(&self) -> bool {
        !self.known && self.level == Level::Must
    }

    pub fn script_path(id: &str) -> String {
        format!("repro/{}.sh", text::file_name(id))
    }
}

impl Selection {
    pub fn hash_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable();
        text::fingerprint(names, 16)
    }
}
