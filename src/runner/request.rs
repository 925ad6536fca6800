//! Sending a step's request, and judging its response.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::compose::set_query;
use super::steps::{Here, Yield};
use super::world::{Context, Exchange, Flow, Stop};
use crate::check::{Pattern, Route, Schema, Test};
use crate::source::Site;
use crate::suite::{self, Encoding, Expect, MAX_ROUNDS, Scope, Template};
use crate::target::{Fault, Held, Pace, Request, Response, headers_json};

/// An `expect`, filled in where it was written.
pub struct Expectation {
    status: Option<Pattern>,
    headers: Option<Pattern>,
    body: Option<Pattern>,
    schema: Option<Arc<Schema>>,
    step: Site,
    caller: Option<Site>,
}

impl Expectation {
    pub fn new(here: Here, expect: &Expect, scope: &Scope) -> Flow<Self> {
        Ok(Self {
            status: here.pattern(expect.status.as_ref(), scope)?.map(Pattern::into_status),
            headers: here.pattern(expect.headers.as_ref(), scope)?,
            body: here.pattern(expect.body.as_ref(), scope)?,
            schema: expect.schema.clone(),
            step: here.step.clone(),
            caller: here.context.caller.clone(),
        })
    }
}

impl<'a> Here<'a> {
    fn route(&self, request: &Request, path: &str) -> Option<&'a Route> {
        // A driver's routes are the target's own, even where they look like Relay's.
        let contract = &self.world.run.suite.contract;
        contract.route(request.method.as_str(), path).map(|(_, route)| route).filter(|_| !self.context.control)
    }

    pub async fn request(&self, written: &suite::Request, scope: &Scope, expect: Option<&Expectation>) -> Flow<Yield> {
        let (request, path) = self.compose(written, scope)?;
        let route = self.route(&request, &path);
        if written.hold {
            return Box::pin(self.hold(request, path)).await;
        }
        let Some((field, next)) = &written.pages else {
            return self.exchange(request, route, &written.refused, expect).await;
        };
        let (mut request, mut items, mut asked) = (request, Vec::new(), HashSet::new());
        loop {
            let page = Box::pin(self.exchange(request.clone(), route, &written.refused, expect)).await?;
            let found = page.value.get(&**field).and_then(Value::as_array);
            let status = page.exchange.as_ref().and_then(|exchange| Some(exchange.response.as_ref()?.status));
            let fail = |message: String| {
                self.world.fail(self.context, self.site(), message, Vec::new(), page.exchange.clone())
            };
            let Some(found) = found else {
                let known =
                    self.world.violation(page.exchange.as_ref(), |known| ["body", field].contains(&known.field()));
                return if status >= Some(400) {
                    Ok(page)
                } else {
                    Err(known.unwrap_or_else(|| fail(format!("a page has no list `{field}`"))))
                };
            };
            items.extend(found.iter().cloned());
            let mut scope = scope.clone();
            scope.set("page", Some(page.value.clone()));
            let Some(Value::Object(query)) = next.value(&scope).ok().flatten().filter(|_| !found.is_empty()) else {
                return Ok(Yield { value: Arc::new(items.into()), exchange: page.exchange });
            };
            if query.values().any(Value::is_null) {
                return Ok(Yield { value: Arc::new(items.into()), exchange: page.exchange });
            }
            set_query(&mut request.url, &query);
            if !asked.insert(request.url.clone())
                || asked.len() >= MAX_ROUNDS as usize
                || items.len() > 100 * MAX_ROUNDS as usize
            {
                return Err(self
                    .world
                    .violation(page.exchange.as_ref(), |_| true)
                    .unwrap_or_else(|| fail("the pages never end".to_owned())));
            }
        }
    }

    async fn exchange(
        &self,
        request: Request,
        route: Option<&Route>,
        refused: &[u16],
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let pace = match held_for(&request, route) {
            Some(longer) => Pace::Free(longer),
            None if self.context.urgent => Pace::Free(Duration::ZERO),
            None => Pace::Throttled,
        };

        let answer = self.world.run.target.http.send(&request, pace, is_patient(expect)).await;
        let (exchange, body) = self.take_in(request, answer, pace == Pace::Throttled)?;
        if exchange.response.as_ref().is_some_and(|response| refused.contains(&response.status)) {
            return Err(Stop::Refused(Some(exchange)));
        }
        self.assess(exchange, body, route, expect)
    }

    /// Logs an exchange, learns its secrets and searches it for canaries.
    pub fn take_in(
        &self,
        request: Request,
        answer: Result<Response, Fault>,
        typical: bool,
    ) -> Flow<(Arc<Exchange>, Option<Value>)> {
        let (response, fault) = match answer {
            Ok(response) => (Some(response), None),
            Err(fault) => (None, Some(fault)),
        };
        let body = response.as_ref().and_then(|response| serde_json::from_slice::<Value>(&response.body).ok());
        let mut state = self.world.state();
        state.acts += u64::from(!self.context.passive && request.method != reqwest::Method::GET);
        if let Some(response) = &response {
            state.secrets.learn_response(response, body.as_ref());
            state.slowest = state.slowest.max(if typical { response.took } else { Duration::ZERO });
        }
        let watched = !state.canaries.is_empty();
        drop(state);
        let actor = self.context.actor_field("name").map(str::to_owned);
        let exchange = self.world.log(Exchange { actor, request, response });
        if let Some(Fault { message, hung_up, .. }) = fault {
            return Err(Stop::Error { message, site: Some(self.site()), hung_up });
        }
        if let Some((id, response)) = self.context.actor_field("id").zip(exchange.response.as_ref()).filter(|_| watched)
        {
            let received: Vec<&[u8]> =
                response.headers.values().map(|value| value.as_bytes()).chain([&response.body[..]]).collect();
            self.world.sniff(id, &received, Some(&exchange));
        }
        Ok((exchange, body))
    }

    fn assess(
        &self,
        exchange: Arc<Exchange>,
        body: Option<Value>,
        route: Option<&Route>,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let Some(response) = &exchange.response else { return Ok(Yield::default()) };
        let success = Pattern { span: self.step.span, test: Test::Class(2) };
        let status = expect.and_then(|expect| expect.status.as_ref()).unwrap_or(&success);
        let mut mismatches = status.mismatches("status", Some(&response.status.into()));
        let status_held = mismatches.is_empty();
        if !status_held
            && matches!(response.status, 502..=504)
            && !body.as_ref().is_some_and(|body| body["error"].is_object())
        {
            return Err(self.error(format!("a gateway answered {}: the target is not behind it", response.status)));
        }
        if let Some(route) = route.filter(|_| status_held) {
            self.validate(route, response.status, body.as_ref(), &exchange);
        }
        let Some(expect) = expect else {
            self.judge(mismatches, Some(&exchange))?;
            return Ok(Yield { value: Arc::new(body.unwrap_or_default()), exchange: Some(exchange) });
        };
        // With the wrong status, the rest of the response is of another kind, unless both are errors.
        if status_held || (response.status >= 400 && !(200..300).any(|ok| status.holds(Some(&ok.into())))) {
            mismatches.extend(
                expect
                    .headers
                    .iter()
                    .flat_map(|headers| headers.mismatches("headers", Some(&headers_json(&response.headers)))),
            );
            let text = body.is_none().then(|| Value::from(String::from_utf8_lossy(&response.body)));
            mismatches.extend(
                expect.body.iter().flat_map(|pattern| pattern.mismatches("body", body.as_ref().or(text.as_ref()))),
            );
            let violations = expect.schema.iter().flat_map(|schema| schema.violations("body", body.as_ref()));
            mismatches.extend(violations.map(|violation| violation.mismatch));
        }
        if body.is_none() && self.world.violation(Some(&exchange), |known| known.path == "body").is_some() {
            mismatches.retain(|mismatch| mismatch.path != "body");
        }
        if !mismatches.is_empty() {
            if std::ptr::eq(status, &success) {
                mismatches
                    .iter_mut()
                    .filter(|mismatch| mismatch.path == "status")
                    .for_each(|mismatch| mismatch.span = None);
            }
            let context = Context { caller: expect.caller.clone(), ..self.context.clone() };
            match (Here { world: self.world, context: &context, step: &expect.step }).judge(mismatches, Some(&exchange))
            {
                // A refusal in the wrong words is still a refusal, so the world is as the case expects.
                Err(Stop::Breach { level: suite::Level::Must, .. }) if status_held && response.status >= 400 => {}
                outcome => outcome?,
            }
        }
        Ok(Yield { value: Arc::new(body.unwrap_or_default()), exchange: Some(exchange) })
    }

    fn validate(&self, route: &Route, status: u16, body: Option<&Value>, exchange: &Arc<Exchange>) {
        let suite = &self.world.run.suite;
        if let Some(schema) = suite.contract.schema_of(route, status).and_then(|name| suite.schemas.get(name)) {
            let violations = self.world.run.violations(schema, "body", body);
            if !violations.is_empty() {
                self.world.record_violations(violations, &self.site(), Some(exchange));
            }
        }
        for event in route.events.as_ref().and_then(|field| body?.get(field)?.as_array()).into_iter().flatten() {
            self.validate_event(event, Some(exchange));
        }
    }

    async fn hold(&self, request: Request, path: String) -> Flow<Yield> {
        let held = self.world.run.target.http.hold(request).map_err(|fault| self.error(fault.message))?;
        let index = {
            let state = &mut *self.world.state();
            state.acts += 1;
            state.held.push(Some(held));
            state.held.len() - 1
        };
        self.give_a_moment().await;
        Ok(json!({ "held": index, "path": path, "by": self.context.actor.as_deref() }).into())
    }

    /// Nothing tells a client that a target has noticed an open or a cut connection.
    async fn give_a_moment(&self) {
        let usual = (self.world.state().slowest * 2).clamp(Duration::from_millis(50), Duration::from_secs(2));
        tokio::time::sleep(usual * (1 + 3 * self.world.attempt)).await;
    }

    fn take_held(&self, handle: &Template, scope: &Scope) -> Flow<(Held, Value)> {
        let handle = self.value(handle, scope)?.unwrap_or_default();
        let held = handle["held"].as_u64().and_then(|index| self.world.state().held.get_mut(index as usize)?.take());
        Ok((held.ok_or_else(|| self.error("this is not a request that is still held"))?, handle))
    }

    pub async fn resume(
        &self,
        handle: &Template,
        frames: Option<&Template>,
        scope: &Scope,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let rest = frames.map(|frames| self.body(Encoding::Stream, frames, scope)).transpose()?.unwrap_or_default();
        let (mut held, handle) = self.take_held(handle, scope)?;
        let route = self.route(&held.request, handle["path"].as_str().unwrap_or_default());
        let longer = held_for(&held.request, route).unwrap_or_default();
        let http = &self.world.run.target.http;
        let mut answer = http.resume(&mut held, rest, longer).await;
        if is_patient(expect) && answer.as_ref().is_ok_and(|response| response.status == 429) {
            answer = http.send(&held.request, Pace::Free(longer), true).await;
        }
        let context = Context { actor: Some(Arc::new(handle["by"].clone())), ..self.context.clone() };
        let here = Here { context: &context, ..*self };
        let (exchange, body) = here.take_in(held.request.clone(), answer, false)?;
        here.assess(exchange, body, route, expect)
    }

    pub async fn cut_off(&self, handle: &Template, scope: &Scope) -> Flow<Yield> {
        drop(self.take_held(handle, scope)?);
        self.world.state().acts += 1;
        self.give_a_moment().await;
        Ok(Yield::default())
    }
}

/// A 429 is waited out, unless the case is about it.
fn is_patient(expect: Option<&Expectation>) -> bool {
    !expect.and_then(|expect| expect.status.as_ref()).is_some_and(|status| status.names(429))
}

/// How long a poll allows the target to hold it.
fn held_for(request: &Request, route: Option<&Route>) -> Option<Duration> {
    route?.events.as_ref()?;
    let seconds = request
        .url
        .query_pairs()
        .find(|(name, _)| name == "timeout")
        .and_then(|(_, seconds)| seconds.parse::<u8>().ok());
    seconds.filter(|seconds| *seconds > 0).map(|seconds| Duration::from_secs(seconds.into()))
}
