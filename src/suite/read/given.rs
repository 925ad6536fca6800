//! Nodes to the world that a case starts in.

use super::Reader;
use super::grammar::GIVEN;
use super::steps::MAX_ROUNDS;
use crate::source::Span;
use crate::suite::yaml::{Entry, Node};
use crate::suite::{Given, Name};
use crate::text;

const ACTOR: &[&str] = &["id", "name", "token"];

impl Reader<'_> {
    pub fn given(&mut self, node: &Node) -> Given {
        self.record(node, &[GIVEN]);
        let mut given = Given::default();
        for (key, list) in [("people", &mut given.people), ("agents", &mut given.agents)] {
            for item in node.list_at(key) {
                list.extend(
                    self.text(item)
                        .inspect(|name| self.introduce(name, item.span, Some(ACTOR))),
                );
            }
        }
        for Entry {
            key,
            key_span,
            value,
        } in self.entries_at(node, "crowds")
        {
            self.introduce(key, *key_span, None);
            given
                .crowds
                .push((key.clone(), self.count(value, 0..=MAX_ROUNDS).unwrap_or(0)));
        }
        for Entry {
            key,
            key_span,
            value,
        } in self.entries_at(node, "direct")
        {
            match self.members(value, &given).as_deref() {
                Some([person, agent])
                    if given.people.contains(person) && given.agents.contains(agent) =>
                {
                    given
                        .direct
                        .push((key.clone(), person.clone(), agent.clone()));
                }
                Some(_) => self.complain(
                    value.span,
                    "a direct conversation has a person and an agent",
                    "write [person, agent]",
                ),
                None => {}
            }
            self.introduce(key, *key_span, Some(&["id"]));
        }
        for Entry {
            key,
            key_span,
            value,
        } in self.entries_at(node, "groups")
        {
            match self.members(value, &given) {
                Some(members)
                    if members
                        .first()
                        .is_some_and(|first| given.people.contains(first)) =>
                {
                    given.groups.push((key.clone(), members))
                }
                Some(_) => self.complain(
                    value.span,
                    "a group needs a person to create it",
                    "put that person first",
                ),
                None => {}
            }
            self.introduce(key, *key_span, Some(&["id", "title"]));
        }
        given
    }

    fn introduce(&mut self, name: &Name, span: Span, fields: Option<&'static [&'static str]>) {
        if self.variables.iter().any(|known| known.name == *name) {
            self.complain(
                span,
                format!("`{name}` is given twice"),
                "pick another name",
            );
        }
        self.bind(name, span, fields);
    }

    fn members(&mut self, node: &Node, given: &Given) -> Option<Vec<Name>> {
        let known = || {
            given
                .people
                .iter()
                .chain(&given.agents)
                .chain(given.crowds.iter().map(|(name, _)| name))
        };
        let items = self.items(node);
        let member = |item: &Node| {
            let name = self.text(item)?;
            known().find(|known| **known == name).cloned().or_else(|| {
                self.complain(
                    item.span,
                    format!("unknown actor `{name}`"),
                    text::suggest(&name, known().map(|name| &**name)),
                );
                None
            })
        };
        items
            .iter()
            .map(member)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }
}
