//! Nodes to requirements, actions and cases.

use std::collections::BTreeMap;

use super::expr::{self, Expr, Path, Piece};
use super::grammar::{ACTION, CASE, FEATURE, REQUIREMENT};
use super::model::{Action, Case, Kind, Level, Name, Needs, Requirement, Step, stands_for};
use super::read_steps::Around;
use super::reader::{Reader, Signature};
use super::scope::Scope;
use super::template::Form;
use super::walk::walk;
use super::yaml::{Data, Entry, Node};
use crate::check::Violation;
use crate::source::Span;
use crate::text;

/// For a case with a step that depends on timing.
const USUAL_TRIES: u32 = 3;
const MAX_PROBLEMS: usize = 2000;
const UNCHECKED: Around = Around {
    has_actor: true,
    may_check_nothing: true,
};

impl Reader<'_> {
    pub fn requirement_definition(
        &mut self,
        Entry {
            key,
            key_span,
            value,
        }: &Entry,
    ) -> Requirement {
        self.check_id(key, *key_span);
        self.record(value, &[REQUIREMENT]);
        let mut sentence = |key| {
            self.text_at(value, key)
                .map(|words| text::line(&words.split_whitespace().collect::<Vec<_>>().join(" ")))
        };
        let (says, source, untestable) =
            (sentence("says"), sentence("source"), sentence("untestable"));
        let explains = value.get("explains").map_or(&[][..], Node::one_or_many);
        Requirement {
            explains: explains
                .iter()
                .filter_map(|id| Some(self.text(id)?.to_string()))
                .collect(),
            id: key.to_string(),
            level: value
                .get("level")
                .and_then(|level| self.data(level))
                .unwrap_or(Level::Must),
            says: says.unwrap_or_default(),
            link: source
                .as_deref()
                .map(|source| self.names.contract.link(source)),
            source,
            untestable,
            transition: value
                .get("transition")
                .and_then(|edge| self.data::<[String; 3]>(edge))
                .map(|edge| edge.map(|word| text::line(&word))),
        }
    }

    /// Needs the ids of all requirements.
    pub fn check_explained(&mut self, requirement: &Node) {
        for item in requirement
            .get("explains")
            .map_or(&[][..], Node::one_or_many)
        {
            let names_something = |entry: &Name| {
                Violation::parts(entry).is_some()
                    || self
                        .names
                        .requirements
                        .keys()
                        .chain(&self.names.left_out)
                        .any(|id| stands_for(entry, id))
            };
            if item.text().is_some_and(|entry| !names_something(entry)) {
                self.requirement(item);
            }
        }
    }

    pub fn signature(&mut self, action: &Node) -> Signature {
        let params = action.get("params").map_or(&[][..], Node::one_or_many);
        let mut opened = Vec::new();
        fields_read(action, &mut opened);
        let accepts =
            self.entries_at(action, "accepts")
                .iter()
                .filter_map(|Entry { key, value, .. }| {
                    Some((
                        key.clone(),
                        self.pattern(value).pattern(&Scope::default()).ok()??,
                    ))
                });
        Signature {
            accepts: accepts.collect(),
            opened,
            params: params.iter().filter_map(|param| self.text(param)).collect(),
            optional: self
                .entries_at(action, "optional")
                .iter()
                .map(|entry| entry.key.clone())
                .collect(),
        }
    }

    pub fn action(
        &mut self,
        Entry {
            key,
            key_span,
            value,
        }: &Entry,
    ) -> Action {
        self.variables.clear();
        self.record(value, &[ACTION]);
        let signature = self.names.signatures.get(key).cloned().unwrap_or_default();
        for param in &signature.params {
            self.bind(param, *key_span, None);
        }
        let mut optional = Vec::new();
        for name in &signature.optional {
            let written = value
                .get("optional")
                .and_then(|defaults| defaults.get(name));
            let default = written
                .filter(|node| !matches!(node.data, Data::Null))
                .map(|node| self.value(node));
            self.bind(name, *key_span, None);
            optional.push((name.clone(), default));
        }
        let says = value.get("says").map_or(&[][..], Node::one_or_many);
        let says = says
            .iter()
            .filter_map(|phrase| self.phrase(phrase))
            .collect();
        let steps = value.get("steps").map(|steps| self.steps(steps, UNCHECKED));
        Action {
            says,
            site: self.source.site(*key_span),
            params: signature.params,
            optional,
            control: steps.is_none(),
            driven: false,
            steps,
            result: self.value_at(value, "result"),
            returns: self.pattern_at(value, "returns"),
            covers: value
                .get("covers")
                .and_then(|covers| self.requirement(covers)),
            read_only: self.flag_at(value, "read_only"),
            env: std::mem::take(&mut self.env),
            accepts: signature.accepts,
            secret_fields: std::mem::take(&mut self.secret_sources).into_fields(),
        }
    }

    fn phrase(&mut self, node: &Node) -> Option<Box<[Piece]>> {
        match self.value(node).form {
            Form::Literal(text) => Some([Piece::Text(text.to_string())].into()),
            Form::Variable(path) => Some([Piece::Value(*path)].into()),
            Form::Text(pieces) => Some(pieces),
            _ => self.wrong(node, "some text"),
        }
    }

    /// The cases of one file, named under `prefix`.
    pub fn cases(
        &mut self,
        node: &Node,
        prefix: &str,
        actions: &BTreeMap<Name, Action>,
    ) -> Vec<Case> {
        let mut cases = Vec::new();
        let items = self.items(node);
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

    fn case(
        &mut self,
        node: &Node,
        name: String,
        span: Span,
        sound: bool,
        actions: &BTreeMap<Name, Action>,
    ) -> Case {
        self.variables.clear();
        let before = self.problems.len();
        let named = node
            .get("covers")
            .map_or(&[][..], Node::one_or_many)
            .iter()
            .flat_map(Node::one_or_many);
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
            .map(|steps| self.steps(steps, UNCHECKED))
            .unwrap_or_default();

        let strongest = |covers: &[std::sync::Arc<Requirement>]| {
            covers.iter().min_by_key(|rule| rule.level).cloned()
        };
        let blame = strongest(&covers);
        let mut cover = |rule: &Option<std::sync::Arc<Requirement>>| {
            covers.extend(
                rule.clone()
                    .filter(|rule| !covers.iter().any(|known| known.id == rule.id)),
            );
        };
        let spot_check = self.flag_at(node, "spot_check");
        if !spot_check {
            walk(&steps, |step| cover(&step.covers));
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

    /// The probe of an optional feature, as a case.
    pub fn feature(
        &mut self,
        Entry {
            key,
            key_span,
            value,
        }: &Entry,
        actions: &BTreeMap<Name, Action>,
    ) -> Case {
        self.check_id(key, *key_span);
        let sound = self.record(value, &[FEATURE]);
        if sound && value.get("probe").is_some() == value.get("action").is_some() {
            self.complain(
                *key_span,
                "a feature needs `probe` or `action`",
                "write one of them",
            );
        }
        let probe = self.case(value, key.to_string(), *key_span, sound, actions);
        if probe
            .blame
            .as_ref()
            .is_some_and(|rule| rule.level == Level::Must)
        {
            self.complain(
                *key_span,
                "an optional feature has to cover a `should`",
                "name one in `covers`",
            );
        }
        probe
    }

    fn probe(&mut self, node: &Node, feature: &Node) -> Step {
        let steps = self.steps(
            node,
            Around {
                has_actor: false,
                may_check_nothing: true,
            },
        );
        if steps.is_empty() || steps.iter().any(|step| step.expect.is_some()) {
            self.complain(
                node.span,
                "a probe is a list of requests with no `expect`",
                "its statuses are compared with `unserved`",
            );
        }
        let unserved = feature.get("unserved").map(|status| self.status(status));
        Step::bare(self.source.site(node.span), Kind::Probe { steps, unserved })
    }

    fn offered(&mut self, node: &Node, actions: &BTreeMap<Name, Action>) -> Option<Step> {
        let name = self.text(node)?;
        let controls = || {
            actions
                .iter()
                .filter(|(_, action)| action.control)
                .map(|(name, _)| &**name)
        };
        if !controls().any(|known| known == &*name) {
            self.complain(
                node.span,
                format!("unknown control action `{name}`"),
                text::suggest(&name, controls()),
            );
        }
        Some(Step::bare(self.source.site(node.span), Kind::Offered(name)))
    }

    /// A user's own cases run whatever the profile, so only a suite's have profiles.
    fn other_profiles(&mut self, case: &Node) -> Vec<String> {
        let written = case.get("also_in").map_or(&[][..], Node::one_or_many);
        let names: Vec<_> = written
            .iter()
            .filter_map(|name| Some(self.text(name)?.to_string()))
            .collect();
        if self.in_suite { names } else { Vec::new() }
    }

    fn features_needed(&mut self, case: &Node) -> Vec<Name> {
        let mut features = Vec::new();
        for item in case
            .get("needs")
            .map_or(&[][..], Node::one_or_many)
            .iter()
            .flat_map(Node::one_or_many)
        {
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

fn fields_read(node: &Node, found: &mut Vec<(Name, String)>) {
    let mut note = |path: &Path| {
        found.extend(
            path.first_key()
                .map(|field| (Name::from(&*path.name), field.to_owned())),
        )
    };
    match &node.data {
        Data::Text(text) if text.contains('$') => expr::parse(text)
            .iter()
            .flat_map(Expr::paths)
            .for_each(&mut note),
        Data::List(items) => items.iter().for_each(|item| fields_read(item, found)),
        _ => node
            .entries()
            .iter()
            .for_each(|entry| fields_read(&entry.value, found)),
    }
}
