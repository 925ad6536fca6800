//! Sending a step's request, and every page of it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::assess::{Expectation, is_patient};
use super::compose::set_query;
use super::flow::{Flow, Stop};
use super::steps::{Here, Yield};
use super::world::Exchange;
use crate::check::Route;
use crate::suite::{self, MAX_ROUNDS, Scope};
use crate::target::{Fault, Pace, Request, Response};

impl<'a> Here<'a> {
    pub fn route(&self, request: &Request, path: &str) -> Option<&'a Route> {
        // A driver's routes are the target's own, even where they look like Relay's.
        let contract = &self.world.run.suite.contract;
        contract
            .route(request.method.as_str(), path)
            .map(|(_, route)| route)
            .filter(|_| !self.context.control)
    }

    pub async fn request(
        &self,
        written: &suite::Request,
        scope: &Scope,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let (request, path) = self.compose(written, scope)?;
        let route = self.route(&request, &path);
        if written.hold {
            return Box::pin(self.hold(request, path)).await;
        }
        let Some((field, next)) = &written.pages else {
            return self
                .exchange(request, route, &written.refused, expect)
                .await;
        };
        let (mut request, mut items, mut asked) = (request, Vec::new(), HashSet::new());
        loop {
            let page =
                Box::pin(self.exchange(request.clone(), route, &written.refused, expect)).await?;
            let found = page.value.get(&**field).and_then(Value::as_array);
            let status = page.response().map(|response| response.status);
            let fail = |message: String| {
                self.world.fail(
                    self.context,
                    self.site(),
                    message,
                    Vec::new(),
                    page.exchange.clone(),
                )
            };
            let Some(found) = found else {
                let known = self.world.violation(page.exchange.as_ref(), |known| {
                    ["body", field].contains(&known.field())
                });
                return if status >= Some(400) {
                    Ok(page)
                } else {
                    Err(known.unwrap_or_else(|| fail(format!("a page has no list `{field}`"))))
                };
            };
            items.extend(found.iter().cloned());
            let mut scope = scope.clone();
            scope.set("page", Some(page.value.clone()));
            let Some(Value::Object(query)) = next
                .value(&scope)
                .ok()
                .flatten()
                .filter(|_| !found.is_empty())
            else {
                return Ok(Yield {
                    value: Arc::new(items.into()),
                    exchange: page.exchange,
                });
            };
            if query.values().any(Value::is_null) {
                return Ok(Yield {
                    value: Arc::new(items.into()),
                    exchange: page.exchange,
                });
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

        let answer = self
            .world
            .run
            .target
            .http
            .send(&request, pace, is_patient(expect))
            .await;
        let (exchange, body) = self.take_in(request, answer, pace == Pace::Throttled)?;
        if exchange
            .response
            .as_ref()
            .is_some_and(|response| refused.contains(&response.status))
        {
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
        let body = response
            .as_ref()
            .and_then(|response| serde_json::from_slice::<Value>(&response.body).ok());
        let mut state = self.world.state();
        state.acts += u64::from(!self.context.passive && request.method != reqwest::Method::GET);
        if let Some(response) = &response {
            state.secrets.learn_response(response, body.as_ref());
            state.slowest = state.slowest.max(if typical {
                response.took
            } else {
                Duration::ZERO
            });
        }
        let watched = !state.canaries.is_empty();
        drop(state);
        let actor = self.context.actor_field("name").map(str::to_owned);
        let exchange = self.world.log(Exchange {
            actor,
            request,
            response,
        });
        if let Some(Fault {
            message, hung_up, ..
        }) = fault
        {
            return Err(Stop::Error {
                message,
                site: Some(self.site()),
                hung_up,
            });
        }
        if let Some((id, response)) = self
            .context
            .actor_field("id")
            .zip(exchange.response.as_ref())
            .filter(|_| watched)
        {
            let received: Vec<&[u8]> = response
                .headers
                .values()
                .map(|value| value.as_bytes())
                .chain([&response.body[..]])
                .collect();
            self.world.sniff(id, &received, Some(&exchange));
        }
        Ok((exchange, body))
    }
}

/// How long a poll allows the target to hold it.
pub fn held_for(request: &Request, route: Option<&Route>) -> Option<Duration> {
    route?.events.as_ref()?;
    let seconds = request
        .url
        .query_pairs()
        .find(|(name, _)| name == "timeout")
        .and_then(|(_, seconds)| seconds.parse::<u8>().ok());
    seconds
        .filter(|seconds| *seconds > 0)
        .map(|seconds| Duration::from_secs(seconds.into()))
}
