//! Nodes to `do` steps, whose arguments have to fit the action.

use super::steps::Around;
use super::{Reader, Signature};
use crate::check::Root;
use crate::suite::yaml::Node;
use crate::suite::{Form, Kind, Refusal, Scope, Template};
use crate::text;

impl Reader<'_> {
    pub fn call(&mut self, node: &Node, step: &Node, around: Around) -> Option<Kind> {
        let entries = self.entries_at(step, "with");
        let with: Vec<(_, Template)> = entries
            .iter()
            .map(|entry| (entry.key.clone(), self.value(&entry.value)))
            .collect();
        let action = self.text(node)?;
        let signatures = &self.names.signatures;
        let Some(signature) = signatures.get(&action) else {
            let help = text::suggest(&action, signatures.keys().map(|name| &**name));
            self.complain(node.span, format!("unknown action `{action}`"), help);
            return None;
        };
        let known = || {
            signature
                .params
                .iter()
                .chain(&signature.optional)
                .map(|name| &**name)
        };
        for (param, argument) in &with {
            self.check_argument(signature, param, argument);
        }
        let mut meant = Vec::new();
        for entry in entries
            .iter()
            .filter(|entry| !known().any(|name| name == &*entry.key))
        {
            meant.extend(text::nearest(&entry.key, known()));
            self.complain(
                entry.key_span,
                format!("`{action}` takes no `{}`", entry.key),
                text::suggest(&entry.key, known()),
            );
        }
        for param in signature
            .params
            .iter()
            .filter(|param| !with.iter().any(|(key, _)| key == *param))
        {
            match &**param {
                "user_id" if around.has_actor => {}
                "user_id" => {
                    self.complain(node.span, format!("`{action}` needs a person"), "add `as`")
                }
                _ if meant.contains(&&**param) => {}
                _ => self.complain(
                    node.span,
                    format!("`{action}` needs `{param}`"),
                    "add it to `with`",
                ),
            }
        }
        let refused = match step.get("refused").and_then(Node::text) {
            Some(word) if &**word == "either" => Refusal::Either,
            _ if self.flag_at(step, "refused") => Refusal::Yes,
            _ => Refusal::No,
        };
        Some(Kind::Do {
            action,
            with,
            refused,
        })
    }

    fn check_argument(&mut self, signature: &Signature, param: &str, argument: &Template) {
        // With no variables at hand, only a constant has a value.
        if let Some((_, wanted)) = signature.accepts.iter().find(|(name, _)| &**name == param)
            && let Ok(Some(constant)) = argument.value(&Scope::default())
            && let Some(wrong) = wanted.mismatches(Root::Value, Some(&constant)).first()
        {
            return self.complain(
                argument.span,
                format!("`{param}` cannot be {constant}"),
                format!("it takes {}", wrong.expected),
            );
        }
        self.check_identity(signature, param, argument);
    }

    /// Catches an id in place of the thing that has it, and the reverse, for what `given` made.
    fn check_identity(&mut self, signature: &Signature, param: &str, argument: &Template) {
        let fields = |name: &str| {
            self.variables
                .iter()
                .rfind(|known| &*known.name == name)?
                .fields
        };
        let read = signature
            .opened
            .iter()
            .find(|(name, _)| &**name == param)
            .map(|(_, field)| field.as_str());
        let help = match (&argument.form, read) {
            (Form::Literal(name), Some(_)) => format!("write a variable, such as `${name}`"),
            (Form::Variable(path), read) => match (fields(&path.name), read) {
                (Some(_), Some(_)) if !path.segments.is_empty() => {
                    format!("write `${}`, not `${path}`", path.name)
                }
                (Some(fields), Some(read)) if !fields.contains(&read) => {
                    format!("it has to have `{read}`, and `${path}` has not")
                }
                (Some(_), None)
                    if path.segments.is_empty()
                        && (param.ends_with("_id")
                            || param.ends_with("_ids")
                            || param == "invoke") =>
                {
                    format!("write `${path}.id`")
                }
                _ => return,
            },
            (Form::List(items), None) => {
                return items
                    .iter()
                    .for_each(|item| self.check_identity(signature, param, item));
            }
            _ => return,
        };
        self.complain(
            argument.span,
            format!("`{param}` takes something else"),
            help,
        );
    }
}
