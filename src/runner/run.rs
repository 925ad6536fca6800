//! What all attempts of a run share.

use std::net::SocketAddr;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::Context;
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::check::{Root, Schema, Violation};
use crate::interrupt::{Interrupt, Stage};
use crate::record::{CaseRecord, Obstacle};
use crate::secrets::Secrets;
use crate::suite::{Case, Clock, Suite, Transport, builtin};
use crate::target::{self, BaseUrl, Capabilities, Receiver, Target};
use crate::text;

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
    pub secrets: Secrets,
    pub(super) settings: Settings,
    pub(super) receiver: Option<Receiver>,
    pub(super) test_agent_token: Option<String>,
    /// An attempt holds one of these while it is not waiting.
    pub(super) slots: Arc<Semaphore>,
    pub(super) interrupt: Interrupt,
    pub(super) probed: tokio::sync::Mutex<Vec<Arc<CaseRecord>>>,
    /// Ids of schema findings whose field no value has shown yet.
    unmet_fields: RwLock<Vec<String>>,
}

impl Run {
    /// Finds all that can be wrong with the user's input, and sends nothing. The future then meets the target.
    pub async fn prepare(
        suite: Arc<Suite>,
        cases: &[Arc<Case>],
        target: Target,
        settings: Settings,
        interrupt: Interrupt,
    ) -> anyhow::Result<impl Future<Output = Arc<Self>> + use<>> {
        let cases = [cases, &suite.probes_for(cases)].concat();
        let any_case = |needs: &dyn Fn(&Case) -> bool| cases.iter().any(|case| needs(case));
        let test_agent_token = target::secret(target::TEST_AGENT_TOKEN)?;
        let secrets = given_secrets(&suite, &cases, &target)?;
        secrets.add_given(
            target::TEST_AGENT_TOKEN,
            test_agent_token.as_deref().unwrap_or_default(),
        );
        let receiver = if any_case(&|case| case.needs.inbox || case.needs.receiver) {
            let address = settings
                .webhook_listen
                .unwrap_or(([127, 0, 0, 1], 0).into());
            Some(Receiver::start(address, settings.webhook_url.as_ref()).await?)
        } else {
            None
        };

        let needs_control = any_case(&|case| {
            suite.carries(case) || !case.needs.actions.is_empty() || case.needs.receiver
        }) || (test_agent_token.is_none()
            && any_case(&|case| case.needs.test_agent));
        Ok(async move {
            let capabilities = tokio::select! {
                capabilities = meet(&target, &suite, settings.wait, needs_control) => capabilities,
                () = interrupt.reaches(Stage::Stopping) => Capabilities::of(&target, &suite, false).await,
            };
            let offered = |transport| {
                capabilities
                    .transports
                    .contains(&transport)
                    .then_some(transport)
            };
            let slots = if target.throttle.is_one_at_a_time() {
                1
            } else {
                settings.jobs
            };
            Arc::new(Self {
                transport: settings
                    .transport
                    .or(offered(Transport::Poll))
                    .or(offered(Transport::Webhook)),
                slots: Arc::new(Semaphore::new(slots)),
                probed: Default::default(),
                unmet_fields: RwLock::default(),
                suite,
                target,
                capabilities,
                settings,
                receiver,
                test_agent_token,
                secrets,
                interrupt,
            })
        })
    }

    pub fn serves(&self, action: &str) -> bool {
        match action {
            builtin::ADVANCE => self.capabilities.clock != Clock::None,
            _ => self.capabilities.actions.contains(action),
        }
    }

    /// Has the run note whether any value shows the fields of these schema findings.
    pub fn look_for_fields(&self, findings: Vec<String>) {
        *self.unmet_fields.write().unwrap() = findings;
    }

    pub fn unmet_fields(&self) -> Vec<String> {
        self.unmet_fields.read().unwrap().clone()
    }

    pub(super) fn validate(
        &self,
        schema: &Schema,
        root: Root,
        value: Option<&Value>,
    ) -> Vec<Violation> {
        if let Some(value) = value.filter(|_| !self.unmet_fields.read().unwrap().is_empty()) {
            self.unmet_fields
                .write()
                .unwrap()
                .retain(|id| !schema.meets(id, value));
        }
        schema.violations(root, value)
    }

    pub(super) async fn interrupted(&self) {
        self.interrupt.reaches(Stage::Stopping).await;
    }

    /// Why no more cases can start.
    pub fn halted(&self) -> Option<Obstacle> {
        let down = self.target.why_down().map(Obstacle::Unusable);
        down.or_else(|| self.interrupt.has_come().then_some(Obstacle::Interrupted))
            .or_else(|| self.wrong_revision())
    }

    /// A target that never claimed a revision must not fail its rules.
    fn wrong_revision(&self) -> Option<Obstacle> {
        let (revisions, listed) = (&self.suite.revisions, self.capabilities.revisions.as_ref()?);
        let wanted = revisions.chosen();
        (!revisions.is_the_users_own() && !listed.iter().any(|revision| revision == wanted)).then(|| {
            Obstacle::Unusable(format!(
                "the target does not list the revision {wanted}: its capabilities have `revisions` [{}]",
                text::some(listed, 5)
            ))
        })
    }

    /// Frees what it holds for the cases, so that another run can take its place.
    pub async fn give_way(self: Arc<Self>) {
        if let Some(receiver) = Arc::into_inner(self).and_then(|run| run.receiver) {
            receiver.stop().await;
        }
    }
}

/// The secrets that the user gave.
fn given_secrets(suite: &Suite, cases: &[Arc<Case>], target: &Target) -> anyhow::Result<Secrets> {
    let secrets = Secrets::new(&suite.contract.wire.secret_prefixes);
    let of_cases = cases.iter().flat_map(|case| &case.needs.env);
    for variable in of_cases.chain(suite.driver.iter().flat_map(|driver| &driver.env)) {
        let secret = std::env::var(variable)
            .ok()
            .filter(|secret| !secret.is_empty());
        let secret = secret
            .with_context(|| format!("$env.{variable} is used, but {variable} is not set"))?;
        secrets.add_given(variable, &secret);
    }
    for variable in suite.actions.values().flat_map(|action| &action.env) {
        secrets.add_given(variable, &std::env::var(variable).unwrap_or_default());
    }
    for header in &target.gateway {
        secrets.add_given(&header.variable, &header.value);
    }
    secrets.add_given(
        target::CONTROL_TOKEN,
        target.control_token.as_deref().unwrap_or_default(),
    );
    Ok(secrets)
}

/// Cases that need no control API get no request that they did not write.
async fn meet(target: &Target, suite: &Suite, wait: Duration, needs_control: bool) -> Capabilities {
    if !wait.is_zero() {
        target::wait_until_up(target, wait).await;
    }
    if needs_control && target::serves_one_connection(target).await {
        target.http.stop_reusing_connections();
        target.throttle.go_one_at_a_time();
    }
    Capabilities::of(target, suite, needs_control).await
}
