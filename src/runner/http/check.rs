//! Checking an answer: by its route's schema, and by what the step expects.

use std::sync::Arc;

use super::send::{Answer, Outgoing, send};
use crate::check::{Pattern, Root, Route, Test};
use crate::record::Stop;
use crate::runner::context::{Flow, StepContext};
use crate::runner::expectation::Expectation;
use crate::runner::validate;
use crate::runner::world::Output;
use crate::suite::Level;
use crate::target::Response;

pub async fn send_and_check(context: StepContext<'_>, outgoing: Outgoing<'_>) -> Flow<Output> {
    let Outgoing {
        route,
        expect,
        refusals,
        ..
    } = outgoing;
    let answer = send(context, outgoing).await?;
    if refusals.contains(&answer.exchange.status()) {
        return Err(Stop::Refused(answer.exchange));
    }
    check(context, answer, route.map(|(_, route)| route), expect)
}

pub fn check(
    context: StepContext<'_>,
    answer: Answer,
    route: Option<&Route>,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    let Answer {
        exchange,
        body,
        repeated_key,
    } = answer;
    let status = exchange.status();
    let success = Pattern {
        span: context.step.span,
        test: Test::Class(2),
    };
    let wanted = expect.map_or(Some(&success), |expect| expect.status.as_ref());
    let mut mismatches = wanted.map_or_else(Vec::new, |wanted| {
        wanted.mismatches(Root::Status, Some(&status.into()))
    });
    let status_held = mismatches.is_empty();

    if let Some(route) =
        route.filter(|_| status_held && !expect.is_some_and(|expect| expect.is_probe))
    {
        validate::response(context, route, &exchange, body.as_ref());
        validate::keys(context, repeated_key, Some(&exchange));
    }
    // With the wrong status, the rest of the response is of another kind, unless both are errors.
    let wants_success =
        || wanted.is_some_and(|wanted| (200..300).any(|success| wanted.allows(success)));
    if let Some((expect, response)) = expect.zip(exchange.response.as_ref())
        && (status_held || (status >= 400 && !wants_success()))
    {
        mismatches.extend(expect.mismatches(response, body.as_ref()));
    }
    if body.is_none()
        && context
            .log
            .violation(Some(&exchange), |known| known.place.is(Root::Body))
            .is_some()
    {
        mismatches.retain(|mismatch| !mismatch.place.is(Root::Body));
    }

    // A failure points at the `expect`, which a caller may have written.
    let written_in = expect.map_or(context, |expect| StepContext {
        step: &expect.step,
        caller: expect.caller.as_ref(),
        ..context
    });
    match written_in.check(mismatches, Some(&exchange)) {
        // A refusal in the wrong words is still a refusal, so the world is as the case expects.
        Err(Stop::Breach {
            level: Level::Must, ..
        }) if wanted.is_some() && status_held && status >= 400 => {}
        outcome => outcome?,
    }
    let value = body.or_else(|| exchange.response.as_ref().map(Response::text));
    Ok(Output {
        value: Arc::new(value.unwrap_or_default()),
        exchange: Some(exchange),
    })
}
