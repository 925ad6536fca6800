//! The statuses against the cases: what each lack blocks, and how much can run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::lines::{print_state, redacted};
use super::probing::Statuses;
use super::status::{State, Status};
use super::uses::{Part, subjects_of};
use crate::cli::output::print;
use crate::record::CaseRecord;
use crate::runner::{Run, obstacle};
use crate::suite::{Case, Level, builtin};
use crate::text;

const NAMES_SHOWN: usize = 3;

/// A case of the profile, with the parts that it uses.
pub struct CaseParts<'a> {
    pub case: &'a Case,
    pub parts: BTreeSet<Part>,
}

pub struct Checklist<'a> {
    run: &'a Run,
    /// Only of the parts that some case uses.
    statuses: Statuses,
    required: Vec<CaseParts<'a>>,
    /// Cases about optional features that are not served.
    set_aside: Vec<CaseParts<'a>>,
}

impl<'a> Checklist<'a> {
    pub fn new(
        run: &'a Run,
        cases: Vec<CaseParts<'a>>,
        mut statuses: Statuses,
        features: &[Arc<CaseRecord>],
        real_time: bool,
    ) -> Self {
        let unserved = unserved_features(run, &statuses, features);
        statuses.retain(|part, _| cases.iter().any(|it| it.parts.contains(part)));
        let (set_aside, required): (Vec<_>, Vec<_>) = cases.into_iter().partition(|it| {
            let mut features = it.case.features.iter();
            features.any(|name| unserved.contains(&**name))
        });
        for (part, status) in &mut statuses {
            let is_missing = status.state == State::Missing;
            let is_lacking =
                is_missing || (matches!(part, Part::Route(_)) && status.state.blocks());
            if is_lacking && cases_using(&required, part).is_empty() {
                status.state = State::Optional;
            } else if is_missing && real_time && part.name() == builtin::ADVANCE {
                *status = State::Optional.because("--real-time waits in its place");
            }
        }
        Self {
            run,
            statuses,
            required,
            set_aside,
        }
    }

    /// Prints it, and gives the exit code.
    pub fn print(&self) -> u8 {
        let mut last_heading = "";
        for (part, status) in &self.statuses {
            let heading = match part {
                Part::Action(_) => "Control actions",
                Part::Route(_) => "Routes",
                Part::Transport(_) => "Events",
            };
            if heading != last_heading {
                last_heading = heading;
                print(format_args!("\n{heading}\n"));
            }
            self.print_part(part, status);
        }
        let blocked = self.blocked_cases();
        self.print_totals(&blocked);
        let is_broken = self.count(State::Broken) + self.count(State::Unusable) > 0;
        let mut blocked = blocked.values().flatten();
        u8::from(is_broken || blocked.any(|case| case.level() == Level::Must))
    }

    fn print_part(&self, part: &Part, Status { state, why }: &Status) {
        let mut names = cases_using(&self.required, part);
        if !state.blocks() || names.is_empty() {
            names.extend(cases_using(&self.set_aside, part));
        }
        let mut words = format!("{part}, used by {}", text::count(names.len(), "case"));
        if !why.is_empty() {
            words = format!("{words}: {}", redacted(self.run, why));
        }
        print_state(*state, words);
        if state.blocks() {
            let names = text::some(&names, NAMES_SHOWN);
            print(format_args!("{:8} blocks {names}\n", ""));
        }
    }

    /// The cases that cannot pass, each under the first reason.
    fn blocked_cases(&self) -> BTreeMap<String, Vec<&Case>> {
        let mut blocked: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for CaseParts { case, parts } in &self.required {
            let blocker = || {
                let mut states = parts.iter().map(|part| (part, self.statuses[part].state));
                let (part, state) = states.find(|(_, state)| state.blocks())?;
                Some(format!("needs {part}, which is {}", state.label()))
            };
            let obstacle = obstacle(self.run, case).map(|why| why.to_string());
            if let Some(why) = obstacle.or_else(blocker) {
                blocked.entry(why).or_default().push(*case);
            }
        }
        blocked
    }

    fn print_totals(&self, blocked: &BTreeMap<String, Vec<&Case>>) {
        let cases = |count| text::count(count, "case");
        print("\n");
        for (why, blocked) in blocked {
            print(format_args!(
                "{}: {}\n",
                cases(blocked.len()),
                redacted(self.run, why)
            ));
        }
        if !self.set_aside.is_empty() {
            print(format_args!(
                "{}: about optional features that are not served\n",
                cases(self.set_aside.len())
            ));
        }
        let left = self.required.len() - blocked.values().map(Vec::len).sum::<usize>();
        let is_unsure = left > 0 && self.count(State::Unknown) > 0;
        print(format_args!(
            "{}{left} of {} can run\n",
            if is_unsure { "at most " } else { "" },
            cases(self.required.len())
        ));
    }

    fn count(&self, state: State) -> usize {
        let statuses = self.statuses.values();
        statuses.filter(|status| status.state == state).count()
    }
}

fn cases_using<'a>(cases: &[CaseParts<'a>], part: &Part) -> Vec<&'a str> {
    let using = cases.iter().filter(|it| it.parts.contains(part));
    using.map(|it| it.case.name.as_str()).collect()
}

/// A feature's own probe decides, as in a run. Where that could not finish, the checklist may still know.
fn unserved_features<'r>(
    run: &'r Run,
    statuses: &Statuses,
    probed: &[Arc<CaseRecord>],
) -> BTreeSet<&'r str> {
    let is_missing = |part| matches!(statuses.get(&part), Some(it) if it.state == State::Missing);
    let mut unserved = BTreeSet::new();
    for feature in run.suite.features.values() {
        let is_unserved = match probed.iter().find(|probe| probe.case.name == feature.name) {
            Some(probe) if probe.is_unserved() => true,
            Some(probe) if probe.finished() => false,
            _ => subjects_of(run, feature).into_iter().any(is_missing),
        };
        if is_unserved {
            unserved.insert(feature.name.as_str());
        }
    }
    unserved
}
