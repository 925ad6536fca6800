//! Judging a response: by its route's schema, and by what the step expects.

use std::sync::Arc;

use serde_json::Value;

use super::flow::{Context, Flow, Stop};
use super::steps::{Here, Yield};
use super::world::Exchange;
use crate::check::{Mismatch, Pattern, Route, Schema, Test};
use crate::source::Site;
use crate::suite::{Expect, Level, Scope};
use crate::target::{Response, headers_json};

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
            status: here
                .pattern(expect.status.as_ref(), scope)?
                .map(Pattern::into_status),
            headers: here.pattern(expect.headers.as_ref(), scope)?,
            body: here.pattern(expect.body.as_ref(), scope)?,
            schema: expect.schema.clone(),
            step: here.step.clone(),
            caller: here.context.caller.clone(),
        })
    }

    /// For all but the status. A body that is not JSON is matched as text.
    fn mismatches(&self, response: &Response, json: Option<&Value>) -> Vec<Mismatch> {
        let text = json
            .is_none()
            .then(|| Value::from(String::from_utf8_lossy(&response.body)));
        let headers = self
            .headers
            .iter()
            .flat_map(|it| it.mismatches("headers", Some(&headers_json(&response.headers))));
        let body = self
            .body
            .iter()
            .flat_map(|pattern| pattern.mismatches("body", json.or(text.as_ref())));
        let schema = self
            .schema
            .iter()
            .flat_map(|schema| schema.violations("body", json));
        headers
            .chain(body)
            .chain(schema.map(|violation| violation.mismatch))
            .collect()
    }
}

/// A 429 is waited out, unless the case is about it.
pub fn is_patient(expect: Option<&Expectation>) -> bool {
    !expect
        .and_then(|expect| expect.status.as_ref())
        .is_some_and(|status| status.names(429))
}

impl Here<'_> {
    pub fn assess(
        &self,
        exchange: Arc<Exchange>,
        body: Option<Value>,
        route: Option<&Route>,
        expect: Option<&Expectation>,
    ) -> Flow<Yield> {
        let Some(response) = &exchange.response else {
            return Ok(Yield::default());
        };
        let success = Pattern {
            span: self.step.span,
            test: Test::Class(2),
        };
        let status = expect.map_or(Some(&success), |expect| expect.status.as_ref());
        let mut mismatches = status
            .map(|status| status.mismatches("status", Some(&response.status.into())))
            .unwrap_or_default();
        let status_held = mismatches.is_empty();
        let is_relays = || body.as_ref().is_some_and(|body| body["error"].is_object());
        if !status_held && matches!(response.status, 502..=504) && !is_relays() {
            return Err(self.error(format!(
                "a gateway answered {}: the target is not behind it",
                response.status
            )));
        }
        if let Some(route) = route.filter(|_| status_held) {
            self.validate(route, response.status, body.as_ref(), &exchange);
        }
        // With the wrong status, the rest of the response is of another kind, unless both are errors.
        let expects_success =
            || status.is_some_and(|status| (200..300).any(|ok| status.holds(Some(&ok.into()))));
        if let Some(expect) =
            expect.filter(|_| status_held || (response.status >= 400 && !expects_success()))
        {
            mismatches.extend(expect.mismatches(response, body.as_ref()));
        }
        if body.is_none()
            && self
                .world
                .violation(Some(&exchange), |known| known.path == "body")
                .is_some()
        {
            mismatches.retain(|mismatch| mismatch.path != "body");
        }
        if !mismatches.is_empty() {
            // The failure points at the `expect`, which a caller may have written.
            let (step, caller) = expect.map_or((self.step, &self.context.caller), |expect| {
                (&expect.step, &expect.caller)
            });
            let context = Context {
                caller: caller.clone(),
                ..self.context.clone()
            };
            match (Here {
                world: self.world,
                context: &context,
                step,
            })
            .judge(mismatches, Some(&exchange))
            {
                // A refusal in the wrong words is still a refusal, so the world is as the case expects.
                Err(Stop::Breach {
                    level: Level::Must, ..
                }) if status.is_some() && status_held && response.status >= 400 => {}
                outcome => outcome?,
            }
        }
        Ok(Yield {
            value: Arc::new(body.unwrap_or_default()),
            exchange: Some(exchange),
        })
    }

    fn validate(&self, route: &Route, status: u16, body: Option<&Value>, exchange: &Arc<Exchange>) {
        let suite = &self.world.run.suite;
        if let Some(schema) = suite
            .contract
            .schema_of(route, status)
            .and_then(|name| suite.schemas.get(name))
        {
            let violations = self.world.run.violations(schema, "body", body);
            if !violations.is_empty() {
                self.world
                    .record_violations(violations, &self.site(), Some(exchange));
            }
        }
        for event in route
            .events
            .as_ref()
            .and_then(|field| body?.get(field)?.as_array())
            .into_iter()
            .flatten()
        {
            self.validate_event(event, Some(exchange));
        }
    }
}
