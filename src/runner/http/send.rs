//! Sending a request, and telling the target's answer from the lack of one.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::check::{Pattern, Route};
use crate::record::{Exchange, NoAnswer, Obstacle, Stop};
use crate::runner::context::{Flow, StepContext};
use crate::runner::expectation::Expectation;
use crate::secrets::SecretFields;
use crate::target::{Fault, Pace, Request, Response};

#[derive(Clone)]
pub struct Outgoing<'a> {
    pub request: Request,
    /// The documented route that it goes to, with its name.
    pub route: Option<(&'a str, &'a Route)>,
    pub expect: Option<&'a Expectation>,
    /// The statuses by which a driver's route says that the app refused.
    pub refusals: &'a [u16],
}

/// What the target said. The exchange has no response if it hung up where it may.
pub struct Answer {
    pub exchange: Arc<Exchange>,
    /// `None` if it is not JSON.
    pub body: Option<Value>,
    pub repeated_key: Option<String>,
}

/// Who a response speaks for.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    Target,
    /// The target asks for a later try, which the step is not about.
    BusyTarget,
    /// A gateway throttles the request, which so never reached the target.
    BusyGateway,
    /// A gateway got no answer from the target.
    FailedGateway,
}

impl Outgoing<'_> {
    pub fn expected_status(&self) -> Option<&Pattern> {
        self.expect?.status.as_ref()
    }

    fn names(&self, status: u16) -> bool {
        self.refusals.contains(&status)
            || self
                .expected_status()
                .is_some_and(|expected| expected.names(status))
    }

    fn route_name(&self) -> String {
        match self.route {
            Some((name, _)) => name.to_owned(),
            None => format!("{} {}", self.request.method, self.request.url.path()),
        }
    }

    fn is_poll(&self) -> bool {
        self.route.is_some_and(|(_, route)| route.events.is_some())
    }

    /// How long a poll allows the target to hold it.
    pub fn held_for(&self, context: StepContext<'_>) -> Duration {
        let parameter = &context.world.run.suite.contract.wire.hold_seconds;
        let seconds = self
            .request
            .url
            .query_pairs()
            .find(|(name, _)| self.is_poll() && name == parameter);
        Duration::from_secs(
            seconds
                .and_then(|(_, seconds)| seconds.parse::<u8>().ok())
                .unwrap_or(0)
                .into(),
        )
    }

    fn speaker(&self, context: StepContext<'_>, response: &Response) -> Speaker {
        let status = response.status;
        if status != 429 && !response.has_gateway_status() {
            return Speaker::Target;
        }
        // Only on a documented route does the lack of an envelope show that a page is not the target's.
        let is_enveloped = context
            .world
            .run
            .suite
            .contract
            .wire
            .is_error(response.json().as_ref());
        let is_expected = || {
            self.names(status)
                || self
                    .expected_status()
                    .is_some_and(|expected| expected.allows(status))
        };
        match status {
            429 if !is_enveloped && self.route.is_some() => Speaker::BusyGateway,
            429 if !self.names(status) => Speaker::BusyTarget,
            503 if is_enveloped && !self.names(status) => Speaker::BusyTarget,
            502..=504 if !is_enveloped && (self.route.is_some() || !is_expected()) => {
                Speaker::FailedGateway
            }
            _ => Speaker::Target,
        }
    }

    pub fn meets_gateway_throttle(&self, context: StepContext<'_>, response: &Response) -> bool {
        self.speaker(context, response) == Speaker::BusyGateway
    }

    pub fn is_busy(&self, context: StepContext<'_>, response: &Response) -> bool {
        matches!(
            self.speaker(context, response),
            Speaker::BusyTarget | Speaker::BusyGateway
        )
    }
}

pub fn ensure_target_is_free(context: StepContext<'_>) -> Flow<()> {
    if context.world.blocks_the_target() {
        Err(Stop::NotRun(Obstacle::OneConnection))
    } else {
        Ok(())
    }
}

/// Sends a request, and waits while the target is busy.
pub async fn send(context: StepContext<'_>, outgoing: Outgoing<'_>) -> Flow<Answer> {
    ensure_target_is_free(context)?;
    let held_for = outgoing.held_for(context);
    let pace = Pace {
        skips_throttle: context.skips_throttle || !held_for.is_zero(),
        held_for,
    };
    let is_busy = |response: &Response| outgoing.is_busy(context, response);
    let on_wait = |response| record_wait(context, &outgoing, response);
    let result = context
        .world
        .run
        .target
        .send(
            &outgoing.request,
            &outgoing.route_name(),
            pace,
            is_busy,
            on_wait,
        )
        .await;
    if let Ok(response) = &result
        && held_for.is_zero()
        && !context.in_burst
    {
        context.world.pacing.note_answer(
            response.took,
            outgoing.route.is_some() && !outgoing.is_poll(),
        );
    }
    let may_hang_up = outgoing.names(0);
    take_in(context, outgoing, result, may_hang_up).await
}

/// Puts an exchange on record, and stops the attempt unless it holds an answer from the target.
pub async fn take_in(
    context: StepContext<'_>,
    outgoing: Outgoing<'_>,
    result: Result<Response, Fault>,
    may_hang_up: bool,
) -> Flow<Answer> {
    let (response, fault) = match result {
        Ok(response) => (Some(response), None),
        Err(fault) => (None, Some(fault)),
    };
    let speaker = response.as_ref().map_or(Speaker::Target, |response| {
        outgoing.speaker(context, response)
    });
    let route = if speaker == Speaker::Target && fault.is_none() {
        String::new()
    } else {
        outgoing.route_name()
    };
    let answer = record(context, outgoing.request, response);
    note_for_reader(context, &answer.exchange);
    find_leaks(context, &answer.exchange);
    let status = answer.exchange.status();
    let fault = match (fault, speaker) {
        (Some(Fault::Dropped(_)), _) if may_hang_up => return Ok(answer),
        (Some(fault), _) => fault,
        (None, Speaker::Target) => return Ok(answer),
        (None, Speaker::BusyTarget | Speaker::BusyGateway) => {
            return Err(Stop::Busy {
                route,
                status,
                site: context.site(),
            });
        }
        (None, Speaker::FailedGateway) => {
            Box::pin(context.world.run.target.look_into(Fault::Gateway(status))).await
        }
    };
    Err(match fault {
        Fault::Unreachable(why) | Fault::Down(why) | Fault::Unusable(why) => context.error(why),
        Fault::Dropped(_) | Fault::Gateway(_) | Fault::Silent(_) => {
            Stop::NoAnswer(Box::new(NoAnswer {
                is_silence: matches!(fault, Fault::Silent(_)),
                route,
                position: context.position,
                is_control: context.in_control_action,
                breach: context
                    .log
                    .with_history(context.breach(fault.to_string(), Some(&answer.exchange))),
            }))
        }
    })
}

/// Puts on record a response that is waited out.
pub fn record_wait(context: StepContext<'_>, outgoing: &Outgoing<'_>, response: Response) {
    match outgoing.speaker(context, &response) {
        Speaker::BusyGateway => context.log.count_wait(|waits| &mut waits.gateway_pages),
        _ if response.status == 503 => context.log.count_wait(|waits| &mut waits.outages),
        _ => {}
    }
    let answer = record(context, outgoing.request.clone(), Some(response));
    find_leaks(context, &answer.exchange);
}

/// Adds an exchange to the story and the replay. What the app does as it is asked is told without a status.
fn note_for_reader(context: StepContext<'_>, exchange: &Arc<Exchange>) {
    let is_control = context.in_control_action
        || context
            .world
            .run
            .target
            .control
            .path_of(&exchange.request.url)
            .is_some();
    if !context.is_for_others {
        context.log.replay.add(exchange);
    }
    let is_telling = !context.is_passive && (!is_control || exchange.status() != 200);
    if let Some(act) = context.act.filter(|_| is_telling) {
        context.log.story.note_answer(act, exchange);
    }
}

fn find_leaks(context: StepContext<'_>, exchange: &Arc<Exchange>) {
    if let Some(response) = &exchange.response
        && !context.world.canaries.is_empty()
    {
        let headers = response.headers.values().map(|value| value.as_bytes());
        let received: Vec<_> = headers.chain([&response.body[..]]).collect();
        context.find_leaks(&received, Some(exchange));
    }
}

/// Logs an exchange, and learns its secrets.
fn record(context: StepContext<'_>, request: Request, response: Option<Response>) -> Answer {
    let world = context.world;
    if !context.is_passive && request.method != reqwest::Method::GET {
        world.count_act();
    }
    let (body, repeated_key) = match response.as_ref().and_then(Response::parse) {
        Some(json) => (Some(json.value), json.repeated_key),
        None => (None, None),
    };
    world
        .run
        .secrets
        .learn_headers(&request.headers, &SecretFields::default());
    if let Some(response) = &response {
        learn_secrets(context, response, body.as_ref());
    }
    let actor = context
        .actor
        .and_then(|actor| actor.name())
        .map(str::to_owned);
    Answer {
        exchange: context.log.add_exchange(actor, request, response),
        body,
        repeated_key,
    }
}

fn learn_secrets(context: StepContext<'_>, response: &Response, body: Option<&Value>) {
    let (secrets, fields) = (&context.world.run.secrets, context.secret_fields);
    secrets.learn_headers(&response.headers, fields);
    if let Some(body) = body {
        secrets.learn_fields(body, fields);
    }
    if fields.whole_body && response.status < 300 && !body.is_some_and(Value::is_object) {
        secrets.learn_all("token", body.unwrap_or(&response.text()));
    }
}
