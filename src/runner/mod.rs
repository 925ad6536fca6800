//! Running cases against a target, side by side.

mod action;
mod case;
mod compose;
mod events;
mod evidence;
mod feed;
mod fit;
mod given;
mod redact;
mod request;
mod result;
mod steps;
mod world;

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Context;
use futures_util::StreamExt;
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;

use self::case::Ended;
use self::redact::{Redactor, Secrets};
use crate::report::CaseResult;
use crate::suite::{Case, Clock, Suite, Transport, builtin};
use crate::target::{self, BaseUrl, Capabilities, Receiver, Target};
use crate::text;

const FAILED_FAST: &str = "--fail-fast stopped the run";
/// With so few jobs, starting long cases first gains little, and the order of the files is easier to follow.
const SMALL_CREW: usize = 2;
const INTERRUPTED: &str = "the run was interrupted";
/// Where nothing says that all events are in, the last read waits this long for stragglers.
const LINGER: Duration = Duration::from_secs(2);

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
        for (variable, secret) in
            [(target::CONTROL_TOKEN, &target.control_token), (target::TEST_AGENT_TOKEN, &test_agent_token)]
        {
            secrets.add(variable, secret.as_deref().unwrap_or_default());
        }
        target.gateway.iter().for_each(|header| secrets.add(&header.variable, &header.value));
        for variable in
            cases.iter().flat_map(|case| &case.needs.env).chain(suite.driver.iter().flat_map(|driver| &driver.env))
        {
            let secret = std::env::var(variable).ok().filter(|secret| !secret.is_empty());
            secrets.add(
                variable,
                secret.with_context(|| format!("$env.{variable} is used, but {variable} is not set"))?.trim(),
            );
        }
        let needs = |need: &dyn Fn(&Case) -> bool| cases.iter().any(|case| need(case));
        let receiver = match needs(&|case| case.needs.inbox || case.needs.receiver) {
            true => Some(
                Receiver::start(
                    settings.webhook_listen.unwrap_or(([127, 0, 0, 1], 0).into()),
                    settings.webhook_url.as_ref(),
                )
                .await?,
            ),
            false => None,
        };

        let ask = needs(&|case| suite.carries(case) || !case.needs.actions.is_empty() || case.needs.receiver)
            || (test_agent_token.is_none() && needs(&|case| case.needs.test_agent));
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
        let offered = |transport| capabilities.transports.contains(&transport).then_some(transport);
        Ok(Arc::new(Self {
            transport: settings.transport.or(offered(Transport::Poll)).or(offered(Transport::Webhook)),
            slots: Arc::new(Semaphore::new(settings.jobs)),
            redactor: OnceLock::new(),
            timelines: 0.into(),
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

    fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| self.secrets.redactor(&Secrets::default()))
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
        let down = self.target.http.down.borrow().as_deref().map(|why| self.presentable(why));
        down.or_else(|| self.interrupt.borrow().then(|| INTERRUPTED.to_owned()))
    }

    pub fn runs_alone(&self, case: &Case) -> bool {
        self.capabilities.clock == Clock::Shared && case.needs.moves_clock()
    }

    /// One case, with its last read straight after it.
    pub async fn one(self: &Arc<Self>, case: &Arc<Case>) -> CaseResult {
        match self.halted().or_else(|| self.obstacle(case)) {
            Some(reason) => CaseResult::not_run(case, reason),
            None => self.attempt(case, None).await.0.close().await,
        }
    }

    /// Runs cases, and gives their results in the same order. `each` sees them as they end, and may stop the run.
    pub async fn all(
        self: &Arc<Self>,
        cases: &[Arc<Case>],
        each: impl FnMut(&mut CaseResult) -> ControlFlow<()>,
    ) -> Vec<CaseResult> {
        let mut tally = Tally { results: cases.iter().map(|_| None).collect(), each, stopped: false };
        let (alone, mut together): (Vec<_>, Vec<_>) =
            cases.iter().enumerate().partition(|(_, case)| self.runs_alone(case));
        if self.settings.jobs > SMALL_CREW {
            let really_waits = |case: &Case| self.settings.real_time && case.needs.moves_clock();
            together.sort_by_key(|(_, case)| {
                std::cmp::Reverse((really_waits(case), case.profile.as_ref().map(|_| case.needs.weight)))
            });
        }

        let mut running = JoinSet::new();
        let mut waiting: Vec<(usize, Ended)> = Vec::new();
        let mut queue = together.into_iter().peekable();
        loop {
            tokio::select! {
                biased;
                // A case's slot is free only once its result is in, so that --fail-fast starts nothing after a failure.
                Some(joined) = running.join_next() => match joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic())) {
                    (index, Ok(result), _slot) => tally.add(index, result),
                    (index, Err(ended), _slot) => waiting.push((index, ended)),
                },
                Ok(slot) = self.slots.clone().acquire_owned(), if queue.peek().is_some() => {
                    let Some((index, case)) = queue.next() else { continue };
                    if let Some(reason) = self.why_not(case, tally.stopped) {
                        tally.add(index, CaseResult::not_run(case, reason));
                        continue;
                    }
                    let (run, case) = (self.clone(), case.clone());
                    running.spawn(async move {
                        let (ended, slot) = run.attempt(&case, Some(slot)).await;
                        if ended.wants_last_read() {
                            ended.travel_light();
                            return (index, Err(ended), slot);
                        }
                        (index, Ok(ended.close().await), slot)
                    });
                },
                else => break,
            }
        }

        if !waiting.is_empty() && !tally.stopped && self.halted().is_none() && !self.serves(builtin::SETTLE) {
            let _ = tokio::time::timeout(LINGER, self.interrupted()).await;
        }
        let closing = futures_util::stream::iter(waiting).map(async |(index, ended)| (index, ended.close().await));
        let mut closing = closing.buffer_unordered(self.settings.jobs);
        while let Some((index, result)) = closing.next().await {
            tally.add(index, result);
        }
        for (index, case) in alone {
            let result = match self.why_not(case, tally.stopped) {
                Some(reason) => CaseResult::not_run(case, reason),
                None => self.one(case).await,
            };
            tally.add(index, result);
        }
        tally.results.into_iter().flatten().collect()
    }

    fn why_not(&self, case: &Case, stopped: bool) -> Option<String> {
        let after_failure = || stopped.then(|| FAILED_FAST.to_owned());
        self.halted().or_else(after_failure).or_else(|| self.obstacle(case))
    }
}

async fn interrupted(mut interrupt: watch::Receiver<bool>) {
    if interrupt.wait_for(|interrupted| *interrupted).await.is_err() {
        std::future::pending().await
    }
}

struct Tally<F> {
    results: Vec<Option<CaseResult>>,
    each: F,
    stopped: bool,
}

impl<F: FnMut(&mut CaseResult) -> ControlFlow<()>> Tally<F> {
    fn add(&mut self, index: usize, mut result: CaseResult) {
        self.stopped |= (self.each)(&mut result).is_break();
        self.results[index] = Some(result);
    }
}
