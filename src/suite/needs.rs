//! What a case needs from a target, found by following its steps through the actions.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Action, Case, Expect, Kind, Name, Refusal, Step};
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

#[derive(Default)]
pub struct Needs {
    /// Control actions.
    pub actions: BTreeSet<Name>,
    pub env: BTreeSet<String>,
    pub inbox: bool,
    pub receiver: bool,
    pub test_agent: bool,
    /// A guess at how long it takes, to start long cases first.
    pub weight: u32,
}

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
            checks |= step.expect.is_some() || step.matches.is_some();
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
                        problems.extend(misuse(
                            step,
                            name,
                            action,
                            *refused != Refusal::No,
                            actions,
                        ));
                    }
                }
                Kind::Event { watch, .. } | Kind::NoEvent(watch) => {
                    checks = true;
                    needs.inbox |= watch.at.is_none();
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
                Kind::Each(..) | Kind::Resume { .. } => needs.weight += 20,
                _ => {}
            }
        };
        walk(&case.steps, actions, &mut note);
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
        walk(&case.finally, actions, &mut note_actions);
        if let Some(steps) = actions
            .get(builtin::MARKER)
            .and_then(|action| action.steps.as_ref())
            .filter(|_| marker)
        {
            walk(steps, actions, &mut note_actions);
        }
        needs.weight += case.given.crowds.iter().map(|(_, size)| size).sum::<u32>();
        case.needs = needs;
        checks
    }

    pub fn moves_clock(&self) -> bool {
        self.actions.contains(builtin::ADVANCE)
    }
}

fn misuse(
    step: &Step,
    name: &str,
    action: &Action,
    refused: bool,
    actions: &BTreeMap<Name, Action>,
) -> Option<Problem> {
    let mut last = Some(action);
    while let Some(Kind::Do { action, .. }) = last.and_then(last_kind) {
        last = actions.get(action);
    }
    let ends_in_request = match last.and_then(last_kind) {
        Some(Kind::Request(request)) => !request.hold,
        other => matches!(other, Some(Kind::Resume { .. })),
    };
    if step.expect.is_some() && !ends_in_request {
        let problem = step.site.problem(format!(
            "`{name}` does not end with a response, so it takes no `expect`"
        ));
        return Some(problem.help("use `matches` for its result, or `refused: true`"));
    }
    (refused && ends_in_request).then(|| {
        step.site
            .problem(format!("`{name}` is not an act in the app"))
            .help("use `expect`")
    })
}

fn last_kind(action: &Action) -> Option<&Kind> {
    Some(
        &action
            .steps
            .as_ref()
            .filter(|_| !action.control)?
            .last()?
            .kind,
    )
}

/// Visits steps, and those of the actions that they call, each with the `expect` in force.
pub fn walk<'a>(
    steps: &'a [Step],
    actions: &'a BTreeMap<Name, Action>,
    visit: &mut impl FnMut(&'a Step, Option<&'a Expect>),
) {
    let mut seen = BTreeSet::new();
    let mut pending = vec![(steps, None)];
    while let Some((steps, imposed)) = pending.pop() {
        for (index, step) in steps.iter().enumerate() {
            let expect = imposed
                .filter(|_| index + 1 == steps.len())
                .or(step.expect.as_deref());
            visit(step, expect);
            match &step.kind {
                Kind::Do { action, .. }
                    if seen.insert((action, expect.map(std::ptr::from_ref))) =>
                {
                    let inner = actions
                        .get(action)
                        .filter(|action| !action.control)
                        .and_then(|action| action.steps.as_deref());
                    pending.extend(inner.map(|inner| (inner, expect)));
                }
                kind if !kind.nested().is_empty() => pending.push((kind.nested(), None)),
                _ => {}
            }
        }
    }
}

/// Actions that call themselves, or nest past the limit.
pub fn too_deep(actions: &BTreeMap<Name, Action>) -> Vec<Name> {
    fn calls_any(steps: &[Step], names: &[Name]) -> bool {
        steps.iter().any(|step| {
            matches!(&step.kind, Kind::Do { action, .. } if names.contains(action))
                || calls_any(step.kind.nested(), names)
        })
    }
    let mut deep: Vec<Name> = actions.keys().cloned().collect();
    for _ in 0..MAX_CALL_DEPTH {
        deep = deep
            .iter()
            .filter(|name| calls_any(actions[*name].steps.as_deref().unwrap_or_default(), &deep))
            .cloned()
            .collect();
    }
    deep
}
