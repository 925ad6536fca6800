//! The variables that a step may use, as far as they are known before the run.

use super::Reader;
use crate::source::Span;
use crate::suite::values::{Name, expr};
use crate::suite::yaml::Node;
use crate::text;

const BUILT_IN: [&str; 7] = ["unique", "now", "world", "as", "env", "test_agent", "row"];

pub struct Variable {
    pub name: Name,
    /// Its fields, where they are known before the run.
    pub fields: Option<&'static [&'static str]>,
}

impl Reader<'_> {
    pub fn bind(&mut self, name: &Name, span: Span, fields: Option<&'static [&'static str]>) {
        if !expr::is_name(name) {
            self.complain(
                span,
                format!("`{name}` is not a name"),
                "use letters, digits, `_` and `-`, and no `$`",
            );
        } else if BUILT_IN.contains(&&**name) {
            self.complain(span, format!("`{name}` is built in"), "pick another name");
        }
        self.variables.push(Variable {
            name: name.clone(),
            fields,
        });
    }

    pub fn bind_at(&mut self, node: &Node, key: &str) -> Option<Name> {
        let name = self.text_at(node, key)?;
        self.bind(&name, node.get(key)?.span, None);
        Some(name)
    }

    /// `what` is the user's word for it: a variable or an actor.
    pub fn check_path(&mut self, path: &expr::Path, span: Span, what: &str) {
        let (name, field) = (&*path.name, path.first_key());
        match (
            name,
            field,
            self.variables.iter().rfind(|known| &*known.name == name),
        ) {
            ("env", Some(variable @ ("RELAY_API_URL" | "RELAY_AGENT_TOKEN")), _) => {
                self.complain(
                    span,
                    format!("{variable} is never read"),
                    "it tends to point at production; use another name",
                );
            }
            ("env", Some(variable), _) if path.segments.len() == 1 => {
                self.env.insert(variable.to_owned());
            }
            ("env", ..) => self.complain(span, "`$env` takes one name", "write $env.NAME"),
            ("row", ..) => self.complain(span, "`$row` outside a table", "give the case `rows`"),
            ("test_agent", ..) => self.uses_test_agent = true,
            ("unique" | "now" | "world" | "as", ..) => {}
            (
                _,
                Some(field),
                Some(Variable {
                    fields: Some(fields),
                    ..
                }),
            ) if !fields.contains(&field) => {
                let help = text::suggest(field, fields.iter().copied());
                self.complain(span, format!("`{name}` has no `{field}`"), help);
            }
            (_, _, Some(_)) => {}
            (_, _, None) => {
                let known = || self.variables.iter().map(|known| &*known.name);
                let help = match text::nearest(name, known())
                    .or_else(|| text::nearest(name, BUILT_IN).filter(|_| name.len() > 3))
                {
                    Some(other) => format!("did you mean `{other}`?"),
                    None => {
                        format!(
                            "name it in `given`, or `save` it in an earlier step; {}",
                            text::suggest(name, known())
                        )
                    }
                };
                self.complain(span, format!("unknown {what} `{name}`"), help);
            }
        }
    }
}
