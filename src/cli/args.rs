//! The command line.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::reference::Revision;
use crate::suite::{Filter, Inputs, Partition, Selector, Transport};

pub const REPORT_DIR: &str = "reports";

const EXAMPLES: &str = "\
Examples:
  relay-conformance run --reference
  relay-conformance doctor --target http://localhost:8080
  relay-conformance run --target http://localhost:8080 --profile groups
  relay-conformance lint my-cases/";

const RUN_EXAMPLES: &str = "\
Examples:
  relay-conformance run --target http://localhost:8080
  relay-conformance run --target http://localhost:8080 'groups/invite*' --skip races
  relay-conformance run --target http://localhost:8080 --known-failures known-failures.txt
  relay-conformance run --reference --cases my-case.yaml --trace

Exit codes:
  0  certified, or passed   1  failed   2  bad arguments or files   3  incomplete

Environment:
  RELAY_CONTROL_TOKEN     the bearer token of the control API
  RELAY_TEST_AGENT_TOKEN  an Agent Token, for the cases that run with no control API";

/// Certifies that a server keeps the contract of Relay, a messaging API for AI agents
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run cases against a target, and write reports
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<RunArgs>),
    /// Try new random walks through groups, and shrink each failure to a short case
    Explore(Box<ExploreArgs>),
    /// Check each route and action that a profile needs, and say which cases each lack blocks
    Doctor(Box<DoctorArgs>),
    /// Show cases with their requirements, or with their steps
    List(ListArgs),
    /// Find the mistakes in case files or a driver file, with no target
    Lint {
        /// Files or folders [default: the suite itself]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        suite: WhichSuite,
        /// A driver file to check
        #[arg(long, value_name = "FILE")]
        driver: Option<PathBuf>,
    },
    /// Show which requirements, statuses, events and transitions have cases
    Coverage {
        /// Count these files or folders too
        #[arg(long, value_name = "PATH")]
        cases: Vec<PathBuf>,
        #[command(flatten)]
        suite: WhichSuite,
    },
    /// Say what changed in Relay's docs, and which cases that touches
    Drift(DriftArgs),
    /// Rebuild all reports and the verdict from the report.json of each partition
    Merge {
        #[arg(required = true, value_name = "REPORT.json")]
        reports: Vec<PathBuf>,
        /// Write or update a list of known failures from these reports
        #[arg(long, value_name = "FILE")]
        write_known_failures: Option<PathBuf>,
        /// Where to write the reports
        #[arg(long, value_name = "DIR", default_value = REPORT_DIR)]
        report_dir: PathBuf,
    },
    /// Start the reference server
    Serve {
        /// 0 picks a free port
        #[arg(long, value_name = "N", default_value_t = 0)]
        port: u16,
        /// An address beyond loopback needs RELAY_CONTROL_TOKEN
        #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
        host: IpAddr,
        /// The revision of Relay's docs to serve: 2026-07-31 or 2026-08-22
        #[arg(long, value_name = "DATE", default_value = "2026-07-31")]
        revision: Revision,
    },
    /// Write the built-in suite to a folder, with all its revisions, as a start for --suite
    Export {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        revision: WhichRevision,
    },
    /// Print a JSON Schema
    Schema { of: Format },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn writes_files(&self) -> bool {
        match self {
            Self::Run(_) | Self::Explore(_) | Self::Merge { .. } | Self::Export { .. } => true,
            Self::Drift(args) => args.accept || args.skeleton.is_some(),
            _ => false,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Case files and driver files, for editors
    Cases,
    /// report.json
    Report,
}

#[derive(Args, Default)]
pub struct WhichSuite {
    /// Take cases/ and schemas/ from here in place of the built-in ones
    #[arg(long = "suite", value_name = "DIR")]
    pub folder: Option<PathBuf>,
    #[command(flatten)]
    pub revision: WhichRevision,
}

#[derive(Args, Default)]
pub struct WhichRevision {
    /// The revision of Relay's docs: 2026-07-31 or 2026-08-22 [default: the newest that a target lists, else 2026-07-31]
    #[arg(long = "revision", value_name = "DATE")]
    pub date: Option<String>,
}

impl WhichSuite {
    pub fn inputs(&self) -> Inputs<'_> {
        Inputs {
            suite: self.folder.as_deref(),
            revision: self.revision.date.as_deref(),
            ..Inputs::default()
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Choosing cases")]
pub struct Choice {
    /// Only cases whose name has this substring or matches this glob, or those of this requirement or finding
    #[arg(value_name = "FILTER")]
    pub filters: Vec<Filter>,
    /// groups, messaging or delivery; repeatable [default: all]
    #[arg(long = "profile", value_name = "NAME")]
    pub profiles: Vec<String>,
    /// Leave out the cases that match; repeatable
    #[arg(long = "skip", value_name = "FILTER")]
    pub skips: Vec<Filter>,
    /// Use these files or folders instead; with --profile, as well
    #[arg(long, value_name = "PATH", num_args = 1)]
    pub cases: Vec<PathBuf>,
    #[command(flatten)]
    pub suite: WhichSuite,
    /// Take only the Kth of N even parts
    #[arg(long, value_name = "K/N")]
    pub partition: Option<Partition>,
}

impl Choice {
    pub fn selector(&self) -> Selector {
        Selector {
            filters: self.filters.clone(),
            profiles: self.profiles.clone(),
            skips: self.skips.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "The target")]
pub struct Whom {
    /// The base URL of the server to test
    #[arg(long, value_name = "URL", conflicts_with = "reference")]
    pub target: Option<String>,
    /// Test the built-in reference server
    #[arg(long)]
    pub reference: bool,
}

#[derive(Args)]
#[command(next_help_heading = "The target")]
pub struct Connection {
    /// [default: <target>/_conformance/v1]
    #[arg(long, value_name = "URL")]
    pub control_url: Option<String>,
    /// Map actions onto the target's own routes
    #[arg(long, value_name = "FILE")]
    pub driver: Option<PathBuf>,
    /// How to read events [default: poll if the target has it]
    #[arg(long, value_parser = transport())]
    pub events: Option<Transport>,
    /// Where the webhook receiver listens [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDR")]
    pub webhook_listen: Option<SocketAddr>,
    /// The receiver's address as the target sees it
    #[arg(long, value_name = "URL", requires = "webhook_listen")]
    pub webhook_url: Option<String>,
    /// An extra header, with its secret value in an environment variable; repeatable
    #[arg(long, value_name = "NAME=VAR")]
    pub header_env: Vec<String>,
    /// Also trust the certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// The most cases and requests at once; fewer while the target is slow
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: u16,
    /// How long one exchange, or the wait for one event, may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = |text: &str| seconds(text, 0.001))]
    pub timeout: Duration,
    /// How long to wait for the target to come up
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = |text: &str| seconds(text, 0.0))]
    pub wait: Duration,
    /// With no clock.advance, wait instead, up to 15 minutes a case
    #[arg(long)]
    pub real_time: bool,
}

fn transport() -> impl TypedValueParser<Value = Transport> {
    PossibleValuesParser::new(["poll", "webhook"])
        .try_map(|name| serde_json::from_value::<Transport>(name.into()))
}

fn seconds(text: &str, least: f64) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (least..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("write a number of seconds from {least} to 86400"))
}

#[derive(Args)]
pub struct RunArgs {
    /// Where to write junit.xml, diff.md, report.json and report.html
    #[arg(long, value_name = "DIR", default_value = REPORT_DIR)]
    pub report_dir: PathBuf,
    /// What may fail: a case name, glob or finding id per line
    #[arg(long, value_name = "FILE")]
    pub known_failures: Option<PathBuf>,
    /// Write or update such a file: it loses what now passes, and gains this run's findings
    #[arg(long, value_name = "FILE")]
    pub write_known_failures: Option<PathBuf>,
    /// Only the cases that did not pass in the report.json of --report-dir
    #[arg(long, conflicts_with = "partition")]
    pub last_failed: bool,
    /// Run each case this often, and say how often it failed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub repeat: u16,
    /// Say which findings are new, fixed and still failing since this report
    #[arg(long, value_name = "REPORT.json")]
    pub compare: Option<PathBuf>,
    /// Start no more cases after a failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Show every exchange
    #[arg(long)]
    pub trace: bool,
    #[command(flatten)]
    pub whom: Whom,
    #[command(flatten)]
    pub connection: Connection,
    #[command(flatten)]
    pub choice: Choice,
}

#[derive(Args)]
pub struct ExploreArgs {
    /// The seed of the first walk [default: a random one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How long to start new walks
    #[arg(long = "for", value_name = "SECONDS", default_value = "60", value_parser = |text: &str| seconds(text, 0.0))]
    pub time: Duration,
    /// Where to write the reports, and found/ with a case for each finding
    #[arg(long, value_name = "DIR", default_value = REPORT_DIR)]
    pub report_dir: PathBuf,
    #[command(flatten)]
    pub revision: WhichRevision,
    #[command(flatten)]
    pub whom: Whom,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    pub suite: WhichSuite,
    /// Check only what this profile needs; repeatable [default: all]
    #[arg(long = "profile", value_name = "NAME")]
    pub profiles: Vec<String>,
    #[command(flatten)]
    pub whom: Whom,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct ListArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print a case file, with anchors, merges and rows resolved
    #[arg(long, conflicts_with = "json")]
    pub steps: bool,
    #[command(flatten)]
    pub choice: Choice,
}

#[derive(Args)]
pub struct DriftArgs {
    /// Docs pages (.md or .mdx), folders of them, or an OpenAPI file
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub suite: WhichSuite,
    /// Show every change, however long the report gets
    #[arg(long)]
    pub all: bool,
    /// Write a case file to fill in, with a stub for each section that says something new
    #[arg(long, value_name = "FILE")]
    pub skeleton: Option<PathBuf>,
    /// Update the revision's lock in --suite, or in the current folder
    #[arg(long)]
    pub accept: bool,
}
