//! Nodes to cases.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reader;
use super::grammar::{CASE, CASE_FILE};
use super::steps::Around;
use crate::source::Span;
use crate::suite::yaml::{Data, Node};
use crate::suite::{Action, Case, Level, Name, Needs, Requirement, visit_steps};
use crate::text;

/// For a case with a step that depends on timing.
const USUAL_TRIES: u32 = 3;
const MAX_PROBLEMS: usize = 2000;

impl Reader<'_> {
    /// The cases of one file, named under `prefix`.
    pub fn cases(
        &mut self,
        root: &Node,
        prefix: &str,
        actions: &BTreeMap<Name, Action>,
    ) -> Vec<Case> {
        self.record(root, &[CASE_FILE]);
        let mut cases = Vec::new();
        let items = root.get("cases").map_or(&[][..], |node| self.items(node));
        let columns = super::rows::columns(items);
        for written in items {
            // Far more than are shown, and each suggestion is a search.
            if self.problems.len() > MAX_PROBLEMS {
                break;
            }
            let Some(written) = &self.in_revision(written, &[]) else {
                let id = written.get("id").and_then(|id| self.case_id(id));
                self.left_out.extend(id.map(|id| format!("{prefix}/{id}")));
                continue;
            };
            let sound = self.record(written, &[CASE]);
            let id = written.get("id").and_then(|id| {
                let text = self.case_id(id)?;
                self.check_id(&text, id.span);
                Some((format!("{prefix}/{text}"), id.span))
            });
            let (name, span) = id.unwrap_or((String::new(), written.span));
            for (name, filled) in self.rows_of(written, &name, &columns) {
                cases.push(self.case(&filled, name, span, sound, actions));
            }
        }
        cases
    }

    pub fn case_id(&mut self, id: &Node) -> Option<Name> {
        match &id.data {
            Data::Number(number) => Some(number.to_string().into()),
            _ => self.text(id),
        }
    }

    pub fn case(
        &mut self,
        node: &Node,
        name: String,
        span: Span,
        sound: bool,
        actions: &BTreeMap<Name, Action>,
    ) -> Case {
        self.variables.clear();
        let before = self.problems.len();
        let named = node.list_at("covers").iter().flat_map(Node::one_or_many);
        let mut covers: Vec<_> = named.filter_map(|id| self.requirement(id)).collect();
        let given = node
            .get("given")
            .map(|given| self.given(given))
            .unwrap_or_default();
        let around = Around {
            has_actor: false,
            may_check_nothing: false,
        };
        let mut steps = node
            .get("steps")
            .map(|steps| self.steps(steps, around))
            .unwrap_or_default();
        steps.extend(node.get("probe").map(|probe| self.probe(probe, node)));
        steps.extend(
            node.get("action")
                .and_then(|action| self.offered(action, actions)),
        );
        let features = self.features_needed(node);
        let finally = node
            .get("finally")
            .map(|steps| self.steps(steps, Around::UNCHECKED))
            .unwrap_or_default();

        let strongest =
            |covers: &[Arc<Requirement>]| covers.iter().min_by_key(|rule| rule.level).cloned();
        let blame = strongest(&covers);
        let mut cover = |rule: &Option<Arc<Requirement>>| {
            covers.extend(
                rule.clone()
                    .filter(|rule| !covers.iter().any(|known| known.id == rule.id)),
            );
        };
        let spot_check = self.flag_at(node, "spot_check");
        if !spot_check {
            visit_steps(&steps, |step| cover(&step.covers));
        }
        for feature in &features {
            cover(&self.names.features[feature].blame);
        }
        let tries = self.count_at(node, "tries", 1..=5);
        let mut case = Case {
            name,
            profile: None,
            also_in: self.other_profiles(node),
            spot_check,
            site: self.source.site(span),
            whole: node.span,
            blame: blame.or_else(|| strongest(&covers).filter(|rule| rule.level == Level::Must)),
            covers,
            given,
            steps,
            finally,
            events: node.get("events").and_then(|events| self.data(events)),
            features,
            tries: 1,
            any_failure_may_be_timing: false,
            skips_throttle: false,
            is_hasty: false,
            read_only: self.flag_at(node, "read_only"),
            secret_fields: std::mem::take(&mut self.secret_sources).into_fields(),
            needs: Needs {
                env: std::mem::take(&mut self.env),
                test_agent: std::mem::take(&mut self.uses_test_agent),
                ..Needs::default()
            },
        };
        let checks = Needs::work_out(&mut case, actions, &mut self.problems);
        case.tries = tries.unwrap_or(if case.needs.good_timing {
            USUAL_TRIES
        } else {
            1
        });
        case.any_failure_may_be_timing = case.tries > 1 && !case.needs.good_timing;
        case.skips_throttle = case.any_failure_may_be_timing;
        if !checks && sound && node.get("steps").is_some() && self.problems.len() == before {
            self.complain(
                span,
                "this case checks nothing",
                "add a step with `expect`, `matches`, `event` or `no_event`",
            );
        }
        case
    }

    /// A user's own cases run whatever the profile, so only a suite's have profiles.
    fn other_profiles(&mut self, case: &Node) -> Vec<String> {
        let written = case.list_at("also_in");
        let names: Vec<_> = written
            .iter()
            .filter_map(|name| Some(self.text(name)?.to_string()))
            .collect();
        if self.in_suite { names } else { Vec::new() }
    }

    fn features_needed(&mut self, case: &Node) -> Vec<Name> {
        let mut features = Vec::new();
        for item in case.list_at("needs").iter().flat_map(Node::one_or_many) {
            let Some(name) = self.text(item) else {
                continue;
            };
            if self.names.features.contains_key(&name) {
                features.push(name);
            // In a revision that lacks the feature, it is not optional.
            } else if !self.names.left_out.contains(&*name) {
                let help = text::suggest(&name, self.names.features.keys().map(|name| &**name));
                self.complain(item.span, format!("unknown feature `{name}`"), help);
            }
        }
        features
    }
}
