//! Nodes to value templates and pattern templates.

use super::Reader;
use crate::check::{Matcher, Operand};
use crate::source::Span;
use crate::suite::values::expr::{self, Expr, Path};
use crate::suite::yaml::{Data, Entry, Node};
use crate::suite::{Cause, Scope};
use crate::suite::{Form, Template, Unfilled};
use crate::text;

impl Reader<'_> {
    pub fn value(&mut self, node: &Node) -> Template {
        self.template(node, Operand::Value)
    }

    pub fn pattern(&mut self, node: &Node) -> Template {
        self.template(node, Operand::Pattern)
    }

    pub fn value_at(&mut self, node: &Node, key: &str) -> Option<Template> {
        Some(self.value(node.get(key)?))
    }

    pub fn pattern_at(&mut self, node: &Node, key: &str) -> Option<Template> {
        Some(self.pattern(node.get(key)?))
    }

    /// Text, or a number or a boolean as the file spells it, such as `1.10`.
    pub fn as_written(&self, node: &Node) -> Option<String> {
        match &node.data {
            Data::Text(text) => Some(text.to_string()),
            Data::Number(_) | Data::Bool(_) => Some(self.source.at(node.span).to_owned()),
            Data::Null | Data::List(_) | Data::Map(_) => None,
        }
    }

    /// A value that goes out as text.
    pub fn text_value(&mut self, node: &Node) -> Template {
        match (&node.data, self.as_written(node)) {
            (Data::Number(_) | Data::Bool(_), Some(spelt)) => Template {
                span: node.span,
                form: Form::Literal(spelt.into()),
            },
            _ => self.value(node),
        }
    }

    /// A variable that may be written without its `$`.
    pub fn reference(&mut self, node: &Node, what: &str) -> Option<Template> {
        let written = self.text(node)?;
        let path = Path::parse(written.strip_prefix('$').unwrap_or(&written))
            .or_else(|| self.wrong(node, "a name"))?;
        self.check_path(&path, node.span, what);
        Some(Template {
            span: node.span,
            form: Form::Variable(Box::new(path)),
        })
    }

    pub fn expression(&mut self, text: &str, span: Span) -> Option<Expr> {
        let parsed = expr::parse(text)
            .map_err(|help| self.complain(span, "a stray `$`", help))
            .ok()?;
        parsed
            .paths()
            .into_iter()
            .for_each(|path| self.check_path(path, span, "variable"));
        Some(parsed)
    }

    fn template(&mut self, node: &Node, role: Operand) -> Template {
        let form = match &node.data {
            Data::Null => Form::Null,
            Data::Bool(flag) => Form::Bool(*flag),
            Data::Number(number) => Form::Number(number.clone()),
            Data::Text(text) if !text.contains('$') => Form::Literal(text.clone()),
            Data::Text(text) => match self.expression(text, node.span) {
                Some(Expr::Whole(path)) => Form::Variable(Box::new(path)),
                Some(Expr::Text(pieces)) => Form::Text(pieces.into()),
                None => Form::Null,
            },
            Data::List(items) => {
                Form::List(items.iter().map(|item| self.template(item, role)).collect())
            }
            Data::Map(entries) => return self.mapping(entries, node.span, role),
        };
        Template {
            span: node.span,
            form,
        }
    }

    fn mapping(&mut self, entries: &[Entry], span: Span, role: Operand) -> Template {
        let mut fields = Vec::with_capacity(entries.len());
        let mut parts = Vec::new();
        for Entry {
            key,
            key_span,
            value,
        } in entries
        {
            let form = match (
                &**key,
                Matcher::KEYS.iter().find(|(name, _)| *name == &**key),
            ) {
                ("$repeat", _) if entries.len() == 1 => Form::Repeat(Box::new(self.value(value))),
                ("$concat", _) if entries.len() == 1 => Form::Concat(Box::new(self.value(value))),
                (_, Some((name, operand))) if role == Operand::Pattern => {
                    Form::Matcher(name, Box::new(self.template(value, *operand)))
                }
                (_, Some(_)) => {
                    self.complain(
                        *key_span,
                        format!("`{key}` is a matcher, and this is a value"),
                        format!("write `${key}` for a field of that name"),
                    );
                    continue;
                }
                (key, None)
                    if role == Operand::Pattern
                        && key.starts_with('$')
                        && !key.starts_with("$$") =>
                {
                    let help = text::suggest(key, Matcher::KEYS.map(|(name, _)| name));
                    self.complain(*key_span, format!("unknown matcher `{key}`"), help);
                    continue;
                }
                _ => {
                    if key.contains("${") && !key.contains("$${") {
                        self.complain(*key_span, "a key cannot hold a value", "write the key out");
                    }
                    let key = if key.starts_with("$$") {
                        key[1..].into()
                    } else {
                        key.clone()
                    };
                    let mut field = self.template(value, role);
                    // Point at the key as well, unless the value was written elsewhere, in a row or an anchor.
                    if span.to(value.span) == span && *key_span < value.span {
                        field.span = key_span.to(value.span);
                    }
                    if role == Operand::Value {
                        self.secret_sources.note_field(&key, &field);
                    }
                    fields.push((key, field));
                    continue;
                }
            };
            let part = Template {
                span: key_span.to(value.span),
                form,
            };
            // With no variables at hand this finds the misuse of constants, and no more.
            if let Err(Unfilled {
                span,
                cause: Cause::Misuse(why) | Cause::TooLarge(why),
            }) = part.pattern(&Scope::default())
            {
                self.complain(span, format!("`{key}` cannot use this"), why);
            }
            parts.push(part);
        }
        if !fields.is_empty() || parts.is_empty() {
            parts.insert(
                0,
                Template {
                    span,
                    form: Form::Map(fields.into()),
                },
            );
        }
        match <[Template; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Template {
                span,
                form: Form::Matcher(
                    "$all_of",
                    Box::new(Template {
                        span,
                        form: Form::List(parts.into()),
                    }),
                ),
            },
        }
    }
}
