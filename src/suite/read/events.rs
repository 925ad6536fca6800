//! Nodes to what the steps about events watch for, and to a receiver's answers.

use super::Reader;
use super::steps::Around;
use crate::suite::yaml::Node;
use crate::suite::{ReceiverAnswer, Watch};
use crate::text;

impl Reader<'_> {
    pub fn watch(&mut self, node: &Node, step: &Node, around: Around) -> Box<Watch> {
        if node.one_or_many().is_empty() {
            self.complain(node.span, "this step checks nothing", "name an event type");
        }
        let types: Vec<_> = node
            .one_or_many()
            .iter()
            .flat_map(|item| self.event_types(item))
            .collect();
        if step.get("no_event").is_some()
            && let Some(filter) = step.get("where")
        {
            self.check_event_fields(filter, &types);
        }
        if step.get("at").is_none() && !around.has_actor {
            self.complain(node.span, "whose events?", "add `as` with an agent");
        }
        Box::new(Watch {
            types,
            at: step.get("at").and_then(|at| self.reference(at, "receiver")),
            advancing: self.count_at(step, "advancing", 1..=u32::MAX),
        })
    }

    /// The types that a name stands for. It may end in `*`.
    fn event_types(&mut self, item: &Node) -> Vec<String> {
        let Some(name) = self.text(item) else {
            return Vec::new();
        };
        let names = self.names;
        let documented = || names.contract.events.keys().map(String::as_str);
        let is_near =
            |known: &str| strsim::osa_distance(known, &name) <= 2 || known.contains(&*name);
        let types: Vec<_> = match name.strip_suffix('*') {
            Some(prefix) => documented()
                .filter(|known| known.starts_with(prefix))
                .collect(),
            // A type that the docs have gained since is welcome; a slip of the pen is not.
            None if documented().any(is_near) => {
                documented().filter(|known| *known == &*name).collect()
            }
            None if name.contains(['$', '*', ' ']) => Vec::new(),
            None => vec![&*name],
        };
        if types.is_empty() {
            self.complain(
                item.span,
                format!("unknown event type `{name}`"),
                text::suggest(&name, documented()),
            );
        }
        types.into_iter().map(str::to_owned).collect()
    }

    /// A field in the wrong place would make `no_event` hold whatever came.
    fn check_event_fields(&mut self, filter: &Node, types: &[String]) {
        let names = self.names;
        let Some(data) = filter.get(&names.contract.wire.event_data) else {
            return;
        };
        for field in data
            .entries()
            .iter()
            .filter(|field| !field.key.starts_with('$'))
        {
            let lacks_it = |event_type: &String| {
                let schema = names
                    .contract
                    .events
                    .get(event_type)
                    .and_then(|name| names.schemas.get(name));
                schema.is_some_and(|schema| !schema.speaks_of(&field.key))
            };
            if !types.is_empty() && types.iter().all(lacks_it) {
                self.complain(
                    field.key_span,
                    format!("such an event has no `data.{}`", field.key),
                    "see its schema, or use `$mentions`",
                );
            }
        }
    }

    pub fn answers(&mut self, node: &Node) -> Vec<ReceiverAnswer> {
        let answer = |item: &Node| match item.text() {
            Some(word) if &**word == "drop" => Some(ReceiverAnswer::HangUp),
            _ => self
                .count(item, 200..=599)
                .map(|status| ReceiverAnswer::Status(status as u16)),
        };
        node.one_or_many().iter().filter_map(answer).collect()
    }
}
