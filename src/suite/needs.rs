//! What a case needs from a target, found by following its steps through the actions.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Case, Expect, Kind, Name, Needs, Refusal, Step};
use super::{visit_steps, visit_through_actions};
use crate::check::Contract;
use crate::source::Problem;

/// The actions that the runner calls by itself.
pub mod builtin {
    pub const CREATE_USER: &str = "user.create";
    pub const CREATE_AGENT: &str = "agent.create";
    pub const ROTATE_TOKEN: &str = "agent.rotate_token";
    pub const INSTALL: &str = "agent.install";
    pub const CREATE_GROUP: &str = "group.create";
    pub const SETTLE: &str = "settle";
    pub const ADVANCE: &str = "clock.advance";
    pub const MARKER: &str = "marker";
    pub const POLL: &str = "feed.poll";
    pub const SUBSCRIBE: &str = "feed.subscribe";
    pub const VERIFY: &str = "feed.verify";
    pub const UNSUBSCRIBE: &str = "feed.unsubscribe";
}

const MAX_CALL_DEPTH: usize = 16;

impl Needs {
    /// Fills in `case.needs`, and tells whether the case checks anything.
    pub fn work_out(
        case: &mut Case,
        actions: &BTreeMap<Name, Action>,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let mut needs = std::mem::take(&mut case.needs);
        let given = &case.given;
        let implied = [
            (
                builtin::CREATE_USER,
                !given.people.is_empty() || !given.crowds.is_empty(),
            ),
            (builtin::CREATE_AGENT, !given.agents.is_empty()),
            (
                builtin::INSTALL,
                !given.direct.is_empty() || !given.groups.is_empty(),
            ),
            (builtin::CREATE_GROUP, !given.groups.is_empty()),
        ];
        needs.actions.extend(
            implied
                .iter()
                .filter(|(_, used)| *used)
                .map(|(name, _)| Name::from(*name)),
        );
        let (mut checks, mut marker) = (false, false);
        let mut note = |step: &Step, _: Option<&Expect>| {
            needs.weight += 1;
            checks |= step.expect.is_some() || step.matches.is_some() || step.takes.is_some();
            needs.good_timing |= step.timing.is_some() || step.takes.is_some();
            match &step.kind {
                Kind::Do {
                    action: name,
                    refused,
                    ..
                } => {
                    checks |= *refused == Refusal::Yes;
                    if let Some(action) = actions.get(name) {
                        needs.actions.extend(action.control.then(|| name.clone()));
                        needs.env.extend(action.env.iter().cloned());
                        problems.extend(misuse(step, name, *refused != Refusal::No, actions));
                    }
                }
                Kind::Event { watch, .. } | Kind::NoEvent(watch) => {
                    checks = true;
                    needs.inbox |= watch.at.is_none();
                    needs.clock_at_will |= watch.advancing.is_some();
                    marker |=
                        watch.at.is_none() && !matches!(step.kind, Kind::Event { once: false, .. });
                    needs
                        .actions
                        .extend(watch.advancing.map(|_| builtin::ADVANCE.into()));
                }
                Kind::Canary { .. } => (checks, needs.inbox, marker) = (true, true, true),
                Kind::Receiver { .. } => {
                    (needs.receiver, needs.weight) = (true, needs.weight + 100)
                }
                Kind::Repeat { until, .. } => {
                    (checks, needs.weight) = (checks || until.is_some(), needs.weight + 30)
                }
                Kind::Each(..) | Kind::Resume { .. } | Kind::Feed { .. } => needs.weight += 20,
                Kind::Pause(_) => needs.weight += 200,
                Kind::Offered(_) => checks = true,
                Kind::Probe { steps, .. } => {
                    checks = true;
                    let others = steps
                        .iter()
                        .filter(|step| !ends_in_response(&step.kind, actions));
                    problems.extend(others.map(|step| {
                        step.site
                            .problem("a probe needs a response")
                            .help("write a `request`, or a `do` that ends with one")
                    }));
                }
                _ => {}
            }
        };
        visit_through_actions(&case.steps, actions, &mut note);
        let mut note_actions = |step: &Step, _: Option<&Expect>| {
            if let Kind::Do { action, .. } = &step.kind {
                needs.actions.extend(
                    actions
                        .get(action)
                        .filter(|action| action.control)
                        .map(|_| action.clone()),
                );
            }
        };
        visit_through_actions(&case.finally, actions, &mut note_actions);
        if let Some(steps) = actions
            .get(builtin::MARKER)
            .and_then(|action| action.steps.as_ref())
            .filter(|_| marker)
        {
            visit_through_actions(steps, actions, &mut note_actions);
        }
        needs.weight += case.given.crowds.iter().map(|(_, size)| size).sum::<u32>();
        case.needs = needs;
        checks
    }

    pub fn moves_clock(&self) -> bool {
        self.actions.contains(builtin::ADVANCE)
    }
}

/// The documented routes that these steps send to, also through helpers. A driver's own requests are not among them.
pub fn routes_of(
    steps: &[Step],
    actions: &BTreeMap<Name, Action>,
    contract: &Contract,
) -> BTreeSet<String> {
    let mut routes = BTreeSet::new();
    visit_through_actions(steps, actions, &mut |step, _| {
        if let Kind::Request(request) = &step.kind
            && request.stands_for.is_none()
        {
            let route = contract.route(request.method.as_str(), &request.sample_path());
            routes.extend(route.map(|(name, _)| name.to_owned()));
        }
    });
    routes
}

fn misuse(
    step: &Step,
    name: &str,
    refused: bool,
    actions: &BTreeMap<Name, Action>,
) -> Option<Problem> {
    let ends_in_response = ends_in_response(&step.kind, actions);
    if step.expect.is_some() && !ends_in_response {
        let problem = step.site.problem(format!(
            "`{name}` does not end with a response, so it takes no `expect`"
        ));
        return Some(problem.help("use `matches` for its result, or `refused: true`"));
    }
    (refused && ends_in_response).then(|| {
        step.site
            .problem(format!("`{name}` is not an act in the app"))
            .help("use `expect`")
    })
}

fn ends_in_response(kind: &Kind, actions: &BTreeMap<Name, Action>) -> bool {
    match kind {
        Kind::Request(request) => !request.hold,
        Kind::Resume { .. } => true,
        Kind::Do { action, .. } => {
            let helper = actions.get(action).filter(|action| !action.control);
            let last = helper.and_then(|helper| helper.steps.as_ref()?.last());
            last.is_some_and(|step| ends_in_response(&step.kind, actions))
        }
        _ => false,
    }
}

/// Actions that call themselves, or nest past the limit.
pub fn too_deep(actions: &BTreeMap<Name, Action>) -> Vec<Name> {
    let mut deep: BTreeSet<&Name> = actions.keys().collect();
    for _ in 0..MAX_CALL_DEPTH {
        let calls_a_deep_one = |name: &&Name| {
            let mut calls = false;
            visit_steps(
                actions[*name].steps.as_deref().unwrap_or_default(),
                |step| {
                    calls |= matches!(&step.kind, Kind::Do { action, .. } if deep.contains(action));
                },
            );
            calls
        };
        deep = deep.iter().copied().filter(calls_a_deep_one).collect();
    }
    deep.into_iter().cloned().collect()
}
