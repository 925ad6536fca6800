//! Whether a target has what a case needs.

use super::run::Run;
use crate::record::Obstacle;
use crate::suite::{Case, Transport, builtin};
use crate::target::Control;

/// Why a case cannot run on this target.
pub fn obstacle(run: &Run, case: &Case) -> Option<Obstacle> {
    missing_control(run, case)
        .or_else(|| missing_action(run, case))
        .or_else(|| missing_transport(run, case))
}

fn missing_control(run: &Run, case: &Case) -> Option<Obstacle> {
    let (is_built_in, acts) = (run.suite.carries(case), !case.needs.actions.is_empty());
    // Without a test build's routes this may be someone's live server.
    let may_be_live = run.capabilities.control != Control::Served && run.suite.driver.is_none();
    match &run.capabilities.control {
        Control::Broken(why) if is_built_in || acts => Some(Obstacle::Unusable(why.clone())),
        _ if may_be_live && (acts || (is_built_in && !case.read_only)) => {
            Some(Obstacle::NoControlApi {
                url: run.target.control.as_str().to_owned(),
            })
        }
        _ => None,
    }
}

fn missing_action(run: &Run, case: &Case) -> Option<Obstacle> {
    if case.needs.test_agent && run.test_agent_token.is_none() && !run.serves(builtin::CREATE_AGENT)
    {
        return Some(Obstacle::NoAgent);
    }
    let is_clock = |action: &str| action == builtin::ADVANCE;
    let can_do = |action: &str| run.serves(action) || (is_clock(action) && run.settings.real_time);
    // The clock is named last, since --real-time would not help a case that lacks more.
    let missing = case
        .needs
        .actions
        .iter()
        .filter(|action| !can_do(action))
        .min_by_key(|action| is_clock(action));
    missing.cloned().map(Obstacle::NoAction)
}

fn missing_transport(run: &Run, case: &Case) -> Option<Obstacle> {
    let for_inbox = case.events.or(case
        .needs
        .inbox
        .then(|| run.transport.unwrap_or(Transport::Poll)));
    let for_receiver = case.needs.receiver.then_some(Transport::Webhook);
    // Where nothing says which transports there are, the user's choice is taken at its word.
    let chosen = run
        .settings
        .transport
        .filter(|_| run.capabilities.control != Control::Served);
    let is_offered = |transport: &Transport| {
        run.capabilities.transports.contains(transport) || chosen == Some(*transport)
    };
    for_inbox
        .into_iter()
        .chain(for_receiver)
        .find(|transport| !is_offered(transport))
        .map(Obstacle::NoTransport)
}
