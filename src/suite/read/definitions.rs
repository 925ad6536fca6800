//! Nodes to requirements, actions and features.

use std::collections::BTreeMap;

use super::grammar::{ACTION, FEATURE, REQUIREMENT};
use super::steps::Around;
use super::{Reader, Signature};
use crate::check::Violation;
use crate::suite::values::expr::{self, Expr, Path};
use crate::suite::yaml::{Data, Entry, Node};
use crate::suite::{
    Action, Case, Form, Kind, Level, Name, Piece, Requirement, Scope, Step, stands_for,
};
use crate::text;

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
        let explains = value.list_at("explains");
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
        for item in requirement.list_at("explains") {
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
        let params = action.list_at("params");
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
        let says = value.list_at("says");
        let says = says
            .iter()
            .filter_map(|phrase| self.phrase(phrase))
            .collect();
        let steps = value
            .get("steps")
            .map(|steps| self.steps(steps, Around::UNCHECKED));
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

    pub fn probe(&mut self, node: &Node, feature: &Node) -> Step {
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

    pub fn offered(&mut self, node: &Node, actions: &BTreeMap<Name, Action>) -> Option<Step> {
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
}

/// Each variable that is read by a field somewhere in a node, with that field.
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
