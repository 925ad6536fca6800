//! From arguments to a prepared run.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use super::args::{Choice, Connection, Whom};
use crate::interrupt::Interrupt;
use crate::outcome::{Outcome, Report, Selection};
use crate::runner::{Run, Settings};
use crate::suite::{Case, Filter, Inputs, Suite};
use crate::target::{self, BaseUrl, SecretHeader, Target};
use crate::{reference, text};

/// A suite, and the cases chosen from it.
pub struct Plan {
    pub suite: Suite,
    /// In the order of the files.
    pub cases: Vec<Arc<Case>>,
    pub selection: Selection,
}

pub struct Addresses {
    control: Option<BaseUrl>,
    webhook: Option<BaseUrl>,
    headers: Vec<SecretHeader>,
}

impl Plan {
    pub fn keep_those_that_failed_in(&mut self, earlier: &Report) -> anyhow::Result<()> {
        let not_passed = earlier
            .cases
            .iter()
            .filter(|case| case.outcome != Outcome::Passed);
        let names: HashSet<_> = not_passed.map(|case| &case.name).collect();
        self.cases.retain(|case| names.contains(&case.name));
        ensure!(
            !self.cases.is_empty(),
            "no case is selected: none of those chosen failed in the last report"
        );
        self.selection.filters.push("--last-failed".to_owned());
        self.selection.cases = self.cases.len();
        self.selection.hash = Selection::hash_of(self.cases.iter().map(|case| case.name.as_str()));
        Ok(())
    }
}

impl Choice {
    pub fn plan(&self, driver: Option<&Path>) -> anyhow::Result<Plan> {
        self.plan_for(self.suite.revision.date.as_deref(), driver)
    }

    pub fn plan_for(&self, revision: Option<&str>, driver: Option<&Path>) -> anyhow::Result<Plan> {
        let selector = self.selector();
        let only_own = !self.cases.is_empty() && self.profiles.is_empty();
        let suite = Suite::load(Inputs {
            revision,
            own: &self.cases,
            driver,
            only_own,
            ..self.suite.inputs()
        })?;
        let mut cases = selector.select(&suite)?;
        let mut profiles = BTreeMap::new();
        for profile in selector
            .candidates(&suite)
            .flat_map(|case| case.profiles())
            .filter(|profile| selector.has_profile(profile))
        {
            *profiles.entry(profile.clone()).or_default() += 1;
        }
        let texts = |filters: &[Filter]| {
            filters
                .iter()
                .map(|filter| text::line(&filter.text))
                .collect()
        };
        let selection = Selection {
            profiles,
            filters: texts(&selector.filters),
            skips: texts(&selector.skips),
            // A user's file can replace an action or a schema.
            built_in: suite.built_in
                && self.cases.is_empty()
                && !suite
                    .driver
                    .as_ref()
                    .is_some_and(|driver| driver.reroutes_an_agent),
            driver: driver.is_some(),
            cases: cases.len(),
            hash: Selection::hash_of(cases.iter().map(|case| case.name.as_str())),
            partition: self.partition,
        };
        if let Some(partition) = self.partition {
            cases = partition.take(cases);
            ensure!(
                !cases.is_empty(),
                "partition {}/{} is empty: the selection has only {}",
                partition.index,
                partition.of,
                text::count(selection.cases, "case")
            );
        }
        Ok(Plan {
            suite,
            cases,
            selection,
        })
    }

    /// The flags that find the same cases again.
    fn flags(&self) -> Vec<String> {
        let paths = self
            .cases
            .iter()
            .map(|path| ("--cases", path))
            .chain(self.suite.folder.iter().map(|path| ("--suite", path)));
        let profiles = self
            .profiles
            .iter()
            .filter(|_| !self.cases.is_empty())
            .map(|name| ("--profile", name.clone()));
        paths
            .map(|(flag, path)| (flag, path.display().to_string()))
            .chain(profiles)
            .flat_map(|(flag, value)| [flag.to_owned(), value])
            .collect()
    }
}

impl Whom {
    /// `None` is the reference.
    pub fn url(&self) -> anyhow::Result<Option<BaseUrl>> {
        match &self.target {
            Some(url) => url.parse().map(Some).context("cannot use --target"),
            None if self.reference => Ok(None),
            None => bail!("name a server with --target URL, or the built-in one with --reference"),
        }
    }
}

pub fn start_reference(suite: &Suite) -> anyhow::Result<(BaseUrl, reference::Server)> {
    let revision = suite
        .revisions
        .chosen_later()
        .map(str::parse)
        .transpose()
        .map_err(anyhow::Error::msg)?;
    let server = reference::Server::new(
        revision.unwrap_or_default(),
        target::secret(target::CONTROL_TOKEN)?,
    )?;
    let url = server.start().context("cannot start the reference")?;
    Ok((url.parse()?, server))
}

impl Connection {
    /// The files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.driver.iter().chain(&self.ca_cert)
    }

    /// These are parsed here, where an error can leave the value out.
    pub fn addresses(&self) -> anyhow::Result<Addresses> {
        let url = |flag: &str, text: &Option<String>| {
            text.as_deref()
                .map(str::parse)
                .transpose()
                .with_context(|| format!("cannot use {flag}"))
        };
        let header = |(index, text): (usize, &String)| {
            text.parse()
                .with_context(|| format!("cannot use --header-env number {}", index + 1))
        };
        Ok(Addresses {
            control: url("--control-url", &self.control_url)?,
            webhook: url("--webhook-url", &self.webhook_url)?,
            headers: self
                .header_env
                .iter()
                .enumerate()
                .map(header)
                .collect::<anyhow::Result<_>>()?,
        })
    }

    /// Checks the rest of the user's input. Nothing is sent before the future is awaited.
    pub async fn prepare(
        &self,
        url: Option<BaseUrl>,
        suite: Suite,
        cases: &[Arc<Case>],
        trace: bool,
        interrupt: Interrupt,
    ) -> anyhow::Result<impl Future<Output = Arc<Run>> + use<>> {
        let Addresses {
            control,
            webhook,
            headers,
        } = self.addresses()?;
        let base = match url {
            Some(url) => url,
            None => start_reference(&suite)?.0,
        };
        let jobs = self.jobs.into();
        let target = Target::new(
            base,
            control,
            headers,
            self.ca_cert.as_deref(),
            self.timeout,
            jobs,
        )?;
        let settings = Settings {
            jobs,
            transport: self.events,
            webhook_listen: self.webhook_listen,
            webhook_url: webhook,
            wait: self.wait,
            real_time: self.real_time,
            trace,
        };
        Run::prepare(Arc::new(suite), cases, target, settings, interrupt).await
    }

    /// The command that reaches the same target and cases in the same way, and leaves the reports in `report_dir` alone.
    pub fn again(
        &self,
        url: Option<&BaseUrl>,
        choice: &Choice,
        suite: &Suite,
        report_dir: &Path,
    ) -> String {
        let aside = if report_dir.ends_with("again") {
            report_dir.to_owned()
        } else {
            report_dir.join("again")
        };
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let valued = [
            ("--target", url.map(|url| url.as_str().to_owned())),
            (
                "--revision",
                choice
                    .suite
                    .revision
                    .date
                    .clone()
                    .or(suite.revisions.chosen_later().map(str::to_owned)),
            ),
            ("--control-url", self.control_url.clone()),
            ("--driver", path(&self.driver)),
            (
                "--events",
                self.events.map(|transport| transport.to_string()),
            ),
            (
                "--webhook-listen",
                self.webhook_listen.map(|address| address.to_string()),
            ),
            ("--webhook-url", self.webhook_url.clone()),
            ("--ca-cert", path(&self.ca_cert)),
        ];
        let headers = self
            .header_env
            .iter()
            .map(|header| ("--header-env", Some(header.clone())));
        let valued = valued
            .into_iter()
            .chain(headers)
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
            .flatten();
        let switches = [
            ("--reference", url.is_none()),
            ("--real-time", self.real_time),
        ]
        .into_iter()
        .filter(|(_, set)| *set);
        let words = switches
            .map(|(flag, _)| flag.to_owned())
            .chain(valued)
            .chain(choice.flags())
            .chain(["--report-dir".to_owned(), aside.display().to_string()]);
        words.fold("relay-conformance run".to_owned(), |command, word| {
            format!("{command} {}", text::shell_word(&word))
        })
    }
}
