//! Nodes to what the steps about events watch for, and to a receiver's answers.

use super::Reader;
use super::steps::Around;
use crate::suite::yaml::Node;
use crate::suite::{ReceiverAnswer, Watch};
use crate::text;

impl Reader<'_> {
    pub fn watch(&mut self, node: &Node, step: &Node, around: Around) -> Box<Watch> {
        let documented = || self.names.contract.events.keys().map(String::as_str);
        let mut types = Vec::new();
        if node.one_or_many().is_empty() {
            self.complain(node.span, "this step checks nothing", "name an event type");
        }
        for item in node.one_or_many() {
            let Some(name) = self.text(item) else {
                continue;
            };
            let matching: Vec<&str> = match name.strip_suffix('*') {
                Some(prefix) => documented()
                    .filter(|known| known.starts_with(prefix))
                    .collect(),
                // A type that the docs have gained since is welcome; a slip of the pen is not.
                None if documented().any(|known| {
                    strsim::osa_distance(known, &name) <= 2 || known.contains(&*name)
                }) =>
                {
                    documented().filter(|known| *known == &*name).collect()
                }
                None => vec![&*name]
                    .into_iter()
                    .filter(|name| !name.contains(['$', '*', ' ']))
                    .collect(),
            };
            if matching.is_empty() {
                self.complain(
                    item.span,
                    format!("unknown event type `{name}`"),
                    text::suggest(&name, documented()),
                );
            }
            types.extend(matching.into_iter().map(str::to_owned));
        }
        // A field in the wrong place would make `no_event` hold whatever came.
        let picked = step
            .get("where")
            .and_then(|pattern| pattern.get(&self.names.contract.wire.event_data))
            .filter(|_| step.get("no_event").is_some());
        for field in picked
            .map_or(&[][..], Node::entries)
            .iter()
            .filter(|field| !field.key.starts_with('$'))
        {
            let schema = |name: &String| {
                self.names
                    .schemas
                    .get(self.names.contract.events.get(name)?)
            };
            if !types.is_empty()
                && types
                    .iter()
                    .all(|name| schema(name).is_some_and(|schema| !schema.speaks_of(&field.key)))
            {
                self.complain(
                    field.key_span,
                    format!("such an event has no `data.{}`", field.key),
                    "see its schema, or use `$mentions`",
                );
            }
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
