//! Which actions, routes and transports a case uses on a given target.

use std::collections::BTreeSet;
use std::fmt;

use crate::runner::Run;
use crate::suite::{Case, Kind, Step, Transport, builtin, routes_of, visit_steps};
use crate::target::{self, TEST_AGENT_TOKEN};

/// Something that a server has to build, by name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Action(String),
    Route(String),
    Transport(String),
}

impl Part {
    pub fn action(name: &str) -> Self {
        Self::Action(name.to_owned())
    }

    pub fn transport(transport: Transport) -> Self {
        Self::Transport(transport.to_string())
    }

    pub fn name(&self) -> &str {
        let (Self::Action(name) | Self::Route(name) | Self::Transport(name)) = self;
        name
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::text::line(self.name()))
    }
}

/// All that a case cannot pass without.
pub fn parts_of(run: &Run, case: &Case) -> BTreeSet<Part> {
    let needs = &case.needs;
    let mut parts: BTreeSet<_> = needs
        .actions
        .iter()
        .map(|name| Part::action(name))
        .collect();
    parts.extend(routes(run, &case.steps));
    if needs.test_agent && (run.serves(builtin::CREATE_AGENT) || !has_test_agent_token()) {
        parts.insert(Part::action(builtin::CREATE_AGENT));
    }
    if needs.inbox {
        let transport = case.events.or(run.transport).unwrap_or(Transport::Poll);
        let feed = match transport {
            Transport::Poll => builtin::POLL,
            Transport::Webhook => builtin::SUBSCRIBE,
        };
        let feed = run.suite.actions.get(feed);
        let steps = feed.and_then(|feed| feed.steps.as_deref());
        parts.extend(routes(run, steps.unwrap_or_default()));
        parts.extend([Part::transport(transport), Part::action(builtin::SETTLE)]);
    }
    if let Some(transport) = case.events {
        parts.insert(Part::transport(transport));
    }
    if needs.receiver {
        parts.insert(Part::transport(Transport::Webhook));
    }
    // It runs only once the probes of its features have.
    for feature in &case.features {
        parts.extend(parts_of(run, &run.suite.features[feature]));
    }
    parts
}

/// What the probe of an optional feature asks about, as opposed to what sets it up.
pub fn subjects_of(run: &Run, feature: &Case) -> Vec<Part> {
    let mut parts = Vec::new();
    visit_steps(&feature.steps, |step| match &step.kind {
        Kind::Probe { steps, .. } => parts.extend(routes(run, steps)),
        Kind::Offered(action) => parts.push(Part::action(action)),
        _ => {}
    });
    parts
}

fn routes(run: &Run, steps: &[Step]) -> impl Iterator<Item = Part> {
    let names = routes_of(steps, &run.suite.actions, &run.suite.contract);
    names.into_iter().map(Part::Route)
}

fn has_test_agent_token() -> bool {
    matches!(target::secret(TEST_AGENT_TOKEN), Ok(Some(_)))
}
