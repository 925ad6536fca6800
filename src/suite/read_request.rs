//! Nodes to requests and to what is expected of their responses.

use std::sync::Arc;

use reqwest::Method;
use reqwest::header::HeaderName;

use super::expr::{Expr, Piece};
use super::grammar::{EXPECT, PAGES};
use super::model::{Encoding, Expect, WrittenRequest};
use super::reader::{Reader, Variable};
use super::template::{Form, Template};
use super::yaml::{Data, Node};
use crate::check::Schema;
use crate::text;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const BODIES: [(&str, Encoding); 4] = [
    ("json", Encoding::Json),
    ("body", Encoding::Text),
    ("base64", Encoding::Base64),
    ("stream", Encoding::Stream),
];

/// Header names have no case, also inside a matcher, and their values are text.
fn as_headers(pattern: &mut Template) {
    match &mut pattern.form {
        Form::Map(entries) => {
            for (name, value) in entries {
                *name = name.to_lowercase().into();
                if let Form::Number(number) = &value.form {
                    value.form = Form::Literal(number.to_string().into());
                }
            }
        }
        Form::Matcher(_, inner) => as_headers(inner),
        Form::List(items) => items.iter_mut().for_each(as_headers),
        _ => {}
    }
}

impl Reader<'_> {
    pub fn request(&mut self, line: &Node, step: &Node) -> Option<WrittenRequest> {
        let mut body = None;
        for (key, encoding) in BODIES {
            if let Some(template) = self.value_at(step, key)
                && let Some((_, first)) = body.replace((encoding, template))
            {
                self.complain(
                    first.span,
                    "a request has one body",
                    format!("drop this or `{key}`"),
                );
            }
        }
        let headers = step.get("headers").map(|headers| {
            self.check_header_names(headers);
            self.parameters(headers)
        });
        let query = step.get("query").map(|query| self.parameters(query));
        let pages = step.get("pages").and_then(|pages| {
            self.record(pages, &[PAGES]);
            self.variables.push(Variable {
                name: "page".into(),
                fields: None,
            });
            let next = self.value_at(pages, "next");
            self.variables.pop();
            Some((self.text_at(pages, "items")?, Box::new(next?)))
        });
        let hold = self.flag_at(step, "hold");
        if let Some(expect) = step.get("expect").filter(|_| hold) {
            self.complain(
                expect.span,
                "a held request has no response yet",
                "move this to its `resume` step",
            );
        }
        let refused = match step.get("refused") {
            Some(statuses) if self.in_driver => self.data(statuses).unwrap_or_default(),
            Some(statuses) => {
                self.complain(
                    statuses.span,
                    "on a request, `refused` is for drivers",
                    "use `expect`",
                );
                Vec::new()
            }
            None => Vec::new(),
        };
        let split = self.count_at(step, "split", 1..=u32::MAX);
        let (method, base, path) = self.request_line(line)?;
        Some(WrittenRequest {
            method,
            base,
            path,
            headers,
            query,
            body,
            split,
            pages,
            hold,
            refused,
            stands_for: None,
        })
    }

    fn request_line(&mut self, node: &Node) -> Option<(Method, Option<Piece>, Vec<Piece>)> {
        let line = self.text(node)?;
        let (method, address) = line.trim().split_once(' ').unwrap_or((&line, ""));
        if !METHODS.contains(&method) {
            let help = format!(
                "write it as `GET /v1/agents/me`; {}",
                text::suggest(&method.to_uppercase(), METHODS)
            );
            self.complain(node.span, format!("unknown method `{method}`"), help);
        }
        let mut path = match self.expression(address.trim(), node.span)? {
            Expr::Text(pieces) => pieces,
            Expr::Whole(_) => Vec::new(),
        };
        let base = match path.first() {
            Some(Piece::Text(start)) if start.starts_with('/') => None,
            Some(Piece::Text(start)) if self.in_driver && start.starts_with("http") => {
                Some(path.remove(0))
            }
            Some(Piece::Value(start)) if self.in_driver && &*start.name == "env" => {
                Some(path.remove(0))
            }
            _ => {
                self.complain(
                    node.span,
                    "a path starts with `/`",
                    "write it as `GET /v1/agents/me`",
                );
                return None;
            }
        };
        Some((method.parse().ok()?, base, path))
    }

    /// Headers or a query: a mapping of single values, or a variable that holds one.
    fn parameters(&mut self, node: &Node) -> Template {
        let template = self.value(node);
        match &template.form {
            Form::Map(entries) => {
                for (_, entry) in entries
                    .iter()
                    .filter(|(_, entry)| matches!(entry.form, Form::Map(_) | Form::List(_)))
                {
                    self.complain(
                        entry.span,
                        "expected text, a number or a boolean",
                        "write one value here",
                    );
                }
            }
            Form::Variable(_) => {}
            _ => drop(self.entries(node)),
        }
        template
    }

    fn check_header_names(&mut self, headers: &Node) {
        for entry in headers
            .entries()
            .iter()
            .filter(|entry| HeaderName::from_bytes(entry.key.as_bytes()).is_err())
        {
            self.complain(
                entry.key_span,
                format!("`{}` is not a header name", entry.key),
                "use letters, digits and `-`",
            );
        }
    }

    pub fn expect(&mut self, node: &Node) -> Expect {
        if self.record(node, &[EXPECT]) && node.entries().is_empty() {
            self.complain(
                node.span,
                "this step checks nothing",
                "expect a `status`, `headers`, a `body` or a `schema`",
            );
        }
        let status = node
            .entries()
            .iter()
            .find(|entry| &*entry.key == "status")
            .map(|entry| {
                let mut status = self.status(&entry.value);
                if node.span.to(status.span) == node.span && entry.key_span < status.span {
                    status.span = entry.key_span.to(status.span);
                }
                status
            });
        let headers = node.get("headers").map(|headers| {
            self.entries(headers);
            let mut pattern = self.pattern(headers);
            as_headers(&mut pattern);
            pattern
        });
        let schema = node.get("schema").and_then(|schema| self.schema(schema));
        Expect {
            status,
            headers,
            body: self.pattern_at(node, "body"),
            schema,
        }
    }

    pub fn status(&mut self, node: &Node) -> Template {
        for status in node.one_or_many() {
            self.check_status(status);
        }
        self.pattern(node)
    }

    fn check_status(&mut self, node: &Node) {
        let fine = match &node.data {
            Data::Number(number) => number
                .as_u64()
                .is_some_and(|status| status == 0 || (100..600).contains(&status)),
            Data::Text(text) => {
                text.starts_with('$') || matches!(text.as_bytes(), [b'1'..=b'5', b'x', b'x'])
            }
            Data::Map(entries) => {
                entries.iter().all(|entry| entry.key.starts_with('$')) && !entries.is_empty()
            }
            _ => false,
        };
        if !fine {
            self.complain(
                node.span,
                "this is not a status",
                "write a number such as 202, without quotes, or a class such as 4xx",
            );
        }
    }

    fn schema(&mut self, node: &Node) -> Option<Arc<Schema>> {
        let schemas = &self.names.schemas;
        let schema = match &node.data {
            Data::Map(_) => schemas.inline(node.to_json()),
            _ => {
                let name = self.text(node)?;
                schemas
                    .get(name.trim_end_matches(".json"))
                    .cloned()
                    .or_else(|| {
                        self.complain(
                            node.span,
                            format!("unknown schema `{name}`"),
                            text::suggest(&name, schemas.names()),
                        );
                        None
                    })?
            }
        };
        if let Err(why) = schema.compile() {
            self.complain(node.span, why, "fix the schema");
        }
        Some(schema)
    }
}
