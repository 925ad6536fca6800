//! Judging a response: by its route's schema, and by what the step expects.

use std::sync::Arc;

use serde_json::Value;

use super::flow::{Context, Flow, Stop};
use super::steps::{Here, Yield};
use super::world::Exchange;
use crate::check::{Pattern, Route, Schema, Test};
use crate::source::Site;
use crate::suite::{Expect, Level, Scope};
use crate::target::headers_json;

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

/// A 429 is waited out, unless the case is about it.
pub fn is_patient(expect: Option<&Expectation>) -> bool {
    !expect.and_then(|expect| expect.status.as_ref()).is_some_and(|status| status.names(429))
}

impl Here<'_> {
    pub fn assess(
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
                Err(Stop::Breach { level: Level::Must, .. }) if status_held && response.status >= 400 => {}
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
}
