//! From arguments to a run that is ready to meet its target.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};

use super::args::{Connection, Whom};
use crate::interrupt::Interrupt;
use crate::reference;
use crate::runner::{Run, Settings};
use crate::suite::{Case, Suite};
use crate::target::{self, BaseUrl, SecretHeader, Target};

pub struct Addresses {
    control: Option<BaseUrl>,
    webhook: Option<BaseUrl>,
    headers: Vec<SecretHeader>,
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
}
