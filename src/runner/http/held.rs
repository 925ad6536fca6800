//! Holding a request open, and later finishing it or cutting it off.

use std::time::Duration;

use super::check::check;
use super::compose;
use super::send::{Outgoing, ensure_target_is_free, record_wait, send, take_in};
use crate::runner::context::{Flow, StepContext};
use crate::runner::expectation::Expectation;
use crate::runner::world::{Counted, HeldRequest, Output};
use crate::suite::{Scope, Template};
use crate::target::{Fault, OpenRequest, Patience, Response};

const SHORTEST_MOMENT: Duration = Duration::from_millis(50);
const LONGEST_MOMENT: Duration = Duration::from_secs(3);
const MOST_FED: usize = 32 << 20;
const NO_BODY: &str = "this request was held with no body, so it takes no more frames";
const NOT_HELD: &str = "this is not a request that is still held";

pub async fn hold(context: StepContext<'_>, outgoing: Outgoing<'_>) -> Flow<Output> {
    ensure_target_is_free(context)?;
    context.count_towards_limit(Counted::HeldRequests)?;
    // The target's own 429 may be what `resume` expects.
    let mut open = start(context, &outgoing).await?;
    wait_out(
        context,
        &outgoing,
        &mut open,
        Outgoing::meets_gateway_throttle,
    )
    .await?;
    let route = outgoing.route.map(|(name, _)| name.to_owned());
    let handle = context.world.held.add(HeldRequest {
        open,
        route,
        actor: context.actor.cloned(),
    });
    Ok(handle.into())
}

async fn start(context: StepContext<'_>, outgoing: &Outgoing<'_>) -> Flow<OpenRequest> {
    let http = &context.world.run.target.http;
    let open = http
        .hold(outgoing.request.clone())
        .map_err(|fault| context.error(fault.to_string()))?;
    context.world.count_act();
    give_a_moment(context).await;
    Ok(open)
}

/// Starts a request anew for as long as it `is_turned_away`: the steps that follow take it to be open.
/// Gives the early answer that it last saw. A second look could find one that it has not waited out.
async fn wait_out<'a>(
    context: StepContext<'_>,
    outgoing: &Outgoing<'a>,
    open: &mut OpenRequest,
    is_turned_away: fn(&Outgoing<'a>, StepContext<'_>, &Response) -> bool,
) -> Flow<Option<Response>> {
    let mut patience = Patience::new(context.world.run.target.http.timeout);
    loop {
        let Some(Ok(response)) = open.early_answer().cloned() else {
            return Ok(None);
        };
        if !is_turned_away(outgoing, context, &response) {
            return Ok(Some(response));
        }
        let Some(wait) = patience.next_wait(&response) else {
            return Ok(Some(response));
        };
        record_wait(context, outgoing, response);
        tokio::time::sleep(wait).await;
        *open = start(context, outgoing).await?;
    }
}

pub async fn feed(
    context: StepContext<'_>,
    handle: &Template,
    frames: &Template,
    scope: &Scope,
) -> Flow<Output> {
    let frames = compose::frames(context, context.value(frames, scope)?)?;
    let handle = context.value(handle, scope)?.unwrap_or_default();
    let sent = context.world.held.with(&handle, |open| {
        let size = open.request().body.as_ref().ok_or(NO_BODY)?.len() + frames.len();
        (size <= MOST_FED)
            .then(|| open.send_more(frames))
            .ok_or("this request is past the limit of 32 MiB")
    });
    sent.unwrap_or(Err(NOT_HELD))
        .map_err(|why| context.error(why))?;
    give_a_moment(context).await;
    Ok(Output::default())
}

pub async fn resume(
    context: StepContext<'_>,
    handle: &Template,
    frames: Option<&Template>,
    scope: &Scope,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    let rest = frames
        .map(|frames| compose::frames(context, context.value(frames, scope)?))
        .transpose()?;
    let HeldRequest {
        mut open,
        route,
        actor,
    } = take(context, handle, scope)?;
    if rest.is_some() && !open.has_body() {
        return Err(context.error(NO_BODY));
    }
    let context = StepContext {
        actor: actor.as_ref(),
        skips_throttle: true,
        ..context
    };
    let run = &context.world.run;
    let route = route.and_then(|name| run.suite.contract.route_named(&name));

    let outgoing = Outgoing {
        request: open.end_body(rest.unwrap_or_default()),
        route,
        expect,
        refusals: &[],
    };
    // Whether the target may hang up here is the step's to say.
    let may_hang_up = outgoing
        .expected_status()
        .is_some_and(|expected| expected.allows(0));
    let answer = match open
        .answer(run.target.http.timeout, outgoing.held_for(context))
        .await
    {
        Ok(response) if outgoing.is_busy(context, &response) => send(context, outgoing).await?,
        Err(fault) if !(may_hang_up && matches!(fault, Fault::Dropped(_))) => {
            take_in(
                context,
                outgoing,
                Err(run.target.look_into(fault).await),
                false,
            )
            .await?
        }
        result => take_in(context, outgoing, result, may_hang_up).await?,
    };
    check(context, answer, route.map(|(_, route)| route), expect)
}

pub async fn cut_off(context: StepContext<'_>, handle: &Template, scope: &Scope) -> Flow<Output> {
    let HeldRequest {
        mut open,
        route,
        actor,
    } = take(context, handle, scope)?;
    let context = StepContext {
        actor: actor.as_ref(),
        ..context
    };
    let outgoing = Outgoing {
        request: open.request().clone(),
        route: route.and_then(|name| context.world.run.suite.contract.route_named(&name)),
        expect: None,
        refusals: &[],
    };
    // A cut shows nothing of a request that the target never started on.
    if let Some(response) = wait_out(context, &outgoing, &mut open, Outgoing::is_busy).await? {
        let exchange = take_in(context, outgoing, Ok(response), false)
            .await?
            .exchange;
        if exchange.status() >= 500 {
            return Err(context.fail(context.breach(
                format!("got {} before the cut", exchange.status()),
                Some(&exchange),
            )));
        }
    }
    drop(open);
    context.world.count_act();
    give_a_moment(context).await;
    Ok(Output::default())
}

fn take(context: StepContext<'_>, handle: &Template, scope: &Scope) -> Flow<HeldRequest> {
    let handle = context.value(handle, scope)?.unwrap_or_default();
    context
        .world
        .held
        .take(&handle)
        .ok_or_else(|| context.error(NOT_HELD))
}

/// Nothing tells a client that a target has noticed an open or a cut connection. A later attempt waits longer.
async fn give_a_moment(context: StepContext<'_>) {
    let usual = (context.world.pacing.slowest() * 2).max(SHORTEST_MOMENT);
    tokio::time::sleep(
        (usual * (1 + 3 * context.world.earlier_attempts as u32)).min(LONGEST_MOMENT),
    )
    .await;
}
