//! Cases and actions, checked and ready to run.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::declared::Transport;
use super::requirement::{Level, Requirement};
use super::step::Step;
use super::values::{Name, Piece, Template};
use crate::check::Pattern;
use crate::secrets::SecretFields;
use crate::source::{Site, Span};

pub struct Case {
    pub name: String,
    /// `None` for a user's own case.
    pub profile: Option<String>,
    /// Other profiles that run it.
    pub also_in: Vec<String>,
    /// Of its id.
    pub site: Site,
    /// All of it, as it is written.
    pub whole: Span,
    /// Those that the case names come first, then those that its steps name.
    pub covers: Vec<Arc<Requirement>>,
    /// What a step that names nothing is blamed on.
    pub blame: Option<Arc<Requirement>>,
    pub given: Given,
    pub steps: Vec<Step>,
    pub finally: Vec<Step>,
    pub events: Option<Transport>,
    /// The optional features that it is about.
    pub features: Vec<Name>,
    /// It is broken only if bad timing spoils this many attempts.
    pub tries: u32,
    /// It has `tries` and marks no step, so bad timing may explain the failure of any step.
    pub any_failure_may_be_timing: bool,
    /// Waiting for the throttle could spoil its timing at any step.
    pub skips_throttle: bool,
    pub read_only: bool,
    /// It tries many rules in passing, and is no evidence for them.
    pub spot_check: bool,
    /// A replay in the search for a shorter walk. It waits only briefly for events, and is no evidence.
    pub is_hasty: bool,
    pub needs: Needs,
    pub secret_fields: SecretFields,
}

impl Case {
    pub fn profiles(&self) -> impl Iterator<Item = &String> {
        self.profile.iter().chain(&self.also_in)
    }

    pub fn level(&self) -> Level {
        let has_no_blame = self.blame.is_none().then_some(Level::Must);
        self.covers
            .iter()
            .map(|requirement| requirement.level)
            .chain(has_no_blame)
            .min()
            .unwrap_or(Level::Must)
    }
}

/// What a case needs from a target.
#[derive(Default)]
pub struct Needs {
    /// Control actions.
    pub actions: BTreeSet<Name>,
    pub env: BTreeSet<String>,
    pub inbox: bool,
    pub receiver: bool,
    pub test_agent: bool,
    /// Some step moves the clock whenever nothing arrives.
    pub clock_at_will: bool,
    /// Some step has `timing` or `takes`.
    pub good_timing: bool,
    /// A guess at how long it takes, to start long cases first.
    pub weight: u32,
}

#[derive(Default)]
pub struct Given {
    pub people: Vec<Name>,
    pub agents: Vec<Name>,
    pub crowds: Vec<(Name, u32)>,
    /// A name, the person and the agent.
    pub direct: Vec<(Name, Name, Name)>,
    /// A name and the members, the creator first.
    pub groups: Vec<(Name, Vec<Name>)>,
}

pub struct Action {
    pub site: Site,
    pub params: Vec<Name>,
    pub optional: Vec<(Name, Option<Template>)>,
    /// An act in the app, whether the control API or a driver does it. Its faults are not the contract's.
    pub control: bool,
    /// Its steps are a driver's.
    pub driven: bool,
    /// `None` if the control API serves it.
    pub steps: Option<Vec<Step>>,
    pub result: Option<Template>,
    pub returns: Option<Template>,
    pub accepts: Vec<(Name, Pattern)>,
    pub secret_fields: SecretFields,
    pub covers: Option<Arc<Requirement>>,
    pub read_only: bool,
    pub env: BTreeSet<String>,
    /// What a story says that the actor does, in phrases.
    pub says: Vec<Box<[Piece]>>,
}
