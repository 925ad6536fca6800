//! Steps that make a request: fill it in, send it, and check what comes back.

mod check;
mod compose;
mod control;
mod held;
mod pages;
mod send;

pub use self::control::{call_control_api, control_request};
pub use self::held::{cut_off, feed, resume};
use self::send::Outgoing;
use super::context::{Flow, StepContext};
use super::expectation::Expectation;
use super::story;
use super::world::Output;
use crate::suite::{self, Scope};

pub async fn request(
    context: StepContext<'_>,
    written: &suite::WrittenRequest,
    scope: &Scope,
    expect: Option<&Expectation>,
) -> Flow<Output> {
    let (request, path) = compose::request(context, written, scope)?;
    let context = story::tell_request(context, &request, &path);
    let contract = &context.world.run.suite.contract;
    let route = match &written.stands_for {
        Some(name) => contract.route_named(name),
        // The routes of a control action are the target's own, even where they look like Relay's.
        None if context.in_control_action => None,
        None => contract.route(request.method.as_str(), &path),
    };
    let outgoing = Outgoing {
        request,
        route,
        expect,
        refusals: &written.refused,
    };
    match &written.pages {
        _ if written.hold => Box::pin(held::hold(context, outgoing)).await,
        Some(pages) => Box::pin(pages::read_all(context, outgoing, pages, scope)).await,
        None => check::send_and_check(context, outgoing).await,
    }
}
