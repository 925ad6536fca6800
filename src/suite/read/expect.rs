//! Nodes to what is expected of a response.

use std::sync::Arc;

use super::Reader;
use super::grammar::EXPECT;
use crate::check::Schema;
use crate::suite::yaml::{Data, Node};
use crate::suite::{Expect, Template};
use crate::text;

impl Reader<'_> {
    /// A header's value is text, so a pattern of another kind could never match it.
    fn check_header_patterns(&mut self, headers: &Node) {
        for header in self
            .entries(headers)
            .iter()
            .filter(|header| !header.key.starts_with('$'))
        {
            let has_fields = header
                .value
                .entries()
                .iter()
                .any(|entry| !entry.key.starts_with('$'));
            if has_fields || matches!(header.value.data, Data::Null | Data::List(_)) {
                self.complain(
                    header.value.span,
                    "a header's value is text",
                    "write text, a number or a matcher, such as { $absent: true }",
                );
            }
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
            self.check_header_patterns(headers);
            self.pattern(headers)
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
        let combined = node
            .entries()
            .iter()
            .filter(|entry| ["$not", "$any_of", "$all_of", "$equals"].contains(&&*entry.key));
        for inner in combined.flat_map(|entry| entry.value.one_or_many()) {
            self.check_status(inner);
        }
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
