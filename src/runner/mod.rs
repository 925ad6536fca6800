//! Running cases against a target.

mod action;
mod assess;
mod breach;
mod case;
mod compose;
mod events;
mod evidence;
mod feed;
mod fit;
mod flow;
mod given;
mod held;
mod redact;
mod request;
mod result;
mod schedule;
mod steps;
mod world;

use std::net::SocketAddr;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock, RwLock};
use std::time::Duration;

use anyhow::Context;
use serde_json::Value;
use tokio::sync::{Semaphore, watch};

use self::redact::{Redactor, Secrets};
use crate::check::{Schema, Violation};
use crate::suite::{Case, Suite, Transport};
use crate::target::{self, BaseUrl, Capabilities, Receiver, Target};
use crate::text;

const INTERRUPTED: &str = "the run was interrupted";

#[derive(Default)]
pub struct Settings {
    pub jobs: usize,
    pub transport: Option<Transport>,
    pub webhook_listen: Option<SocketAddr>,
    pub webhook_url: Option<BaseUrl>,
    pub wait: Duration,
    pub real_time: bool,
    /// Keep every exchange of every case.
    pub trace: bool,
}

pub struct Run {
    pub suite: Arc<Suite>,
    pub target: Target,
    pub capabilities: Capabilities,
    /// How cases read events, unless they name a transport. `None` if the target has neither.
    pub transport: Option<Transport>,
    settings: Settings,
    receiver: Option<Receiver>,
    test_agent_token: Option<String>,
    secrets: Secrets,
    redactor: OnceLock<Redactor>,
    slots: Arc<Semaphore>,
    interrupt: watch::Receiver<bool>,
    timelines: AtomicUsize,
    /// Ids of schema findings whose field no value has shown yet.
    pub unmet: RwLock<Vec<String>>,
}

impl Run {
    /// Everything that can be wrong with the user's input is found before anything is sent.
    pub async fn prepare(
        suite: Arc<Suite>,
        cases: &[Arc<Case>],
        target: Target,
        settings: Settings,
        interrupt: watch::Receiver<bool>,
    ) -> anyhow::Result<Arc<Self>> {
        let mut secrets = Secrets::default();
        let test_agent_token = target::secret(target::TEST_AGENT_TOKEN)?;
        for (variable, secret) in [
            (target::CONTROL_TOKEN, &target.control_token),
            (target::TEST_AGENT_TOKEN, &test_agent_token),
        ] {
            secrets.add(variable, secret.as_deref().unwrap_or_default());
        }
        target
            .gateway
            .iter()
            .for_each(|header| secrets.add(&header.variable, &header.value));
        for variable in cases
            .iter()
            .flat_map(|case| &case.needs.env)
            .chain(suite.driver.iter().flat_map(|driver| &driver.env))
        {
            let secret = std::env::var(variable)
                .ok()
                .filter(|secret| !secret.is_empty());
            secrets.add(
                variable,
                secret
                    .with_context(|| format!("$env.{variable} is used, but {variable} is not set"))?
                    .trim(),
            );
        }
        for variable in suite.actions.values().flat_map(|action| &action.env) {
            secrets.add(variable, std::env::var(variable).unwrap_or_default().trim());
        }
        let needs = |need: &dyn Fn(&Case) -> bool| cases.iter().any(|case| need(case));
        let receiver = match needs(&|case| case.needs.inbox || case.needs.receiver) {
            true => Some(
                Receiver::start(
                    settings
                        .webhook_listen
                        .unwrap_or(([127, 0, 0, 1], 0).into()),
                    settings.webhook_url.as_ref(),
                )
                .await?,
            ),
            false => None,
        };

        let ask = needs(&|case| {
            suite.carries(case) || !case.needs.actions.is_empty() || case.needs.receiver
        }) || (test_agent_token.is_none() && needs(&|case| case.needs.test_agent));
        let meet = async {
            if !settings.wait.is_zero() {
                target.wait_until_up(settings.wait).await;
            }
            target.capabilities(&suite, ask).await
        };
        let capabilities = tokio::select! {
            capabilities = meet => capabilities,
            () = interrupted(interrupt.clone()) => target.capabilities(&suite, false).await,
        };
        let offered = |transport| {
            capabilities
                .transports
                .contains(&transport)
                .then_some(transport)
        };
        Ok(Arc::new(Self {
            transport: settings
                .transport
                .or(offered(Transport::Poll))
                .or(offered(Transport::Webhook)),
            slots: Arc::new(Semaphore::new(settings.jobs)),
            redactor: OnceLock::new(),
            timelines: 0.into(),
            unmet: RwLock::default(),
            suite,
            target,
            capabilities,
            settings,
            receiver,
            test_agent_token,
            secrets,
            interrupt,
        }))
    }

    fn violations(&self, schema: &Schema, root: &str, value: Option<&Value>) -> Vec<Violation> {
        if let Some(value) = value.filter(|_| !self.unmet.read().unwrap().is_empty()) {
            self.unmet
                .write()
                .unwrap()
                .retain(|id| !schema.meets(id, value));
        }
        schema.violations(root, value)
    }

    fn redactor(&self) -> &Redactor {
        self.redactor
            .get_or_init(|| self.secrets.redactor(&Secrets::default()))
    }

    /// Text from outside any case, fit for a report.
    pub fn presentable(&self, words: &str) -> String {
        text::head(&self.redacted(words), 400)
    }

    pub fn redacted(&self, words: &str) -> String {
        text::line(&self.redactor().redact(words))
    }

    fn interrupted(&self) -> impl Future<Output = ()> + use<> {
        interrupted(self.interrupt.clone())
    }

    /// Why no more cases can start.
    pub fn halted(&self) -> Option<String> {
        let down = self
            .target
            .http
            .down
            .borrow()
            .as_deref()
            .map(|why| self.presentable(why));
        down.or_else(|| self.interrupt.borrow().then(|| INTERRUPTED.to_owned()))
    }
}

async fn interrupted(mut interrupt: watch::Receiver<bool>) {
    if interrupt
        .wait_for(|interrupted| *interrupted)
        .await
        .is_err()
    {
        std::future::pending().await
    }
}
