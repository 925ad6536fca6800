//! Nodes to requests.

use std::collections::HashSet;

use reqwest::Method;
use reqwest::header::HeaderName;

use super::grammar::PAGES;
use super::{Reader, Variable};
use crate::suite::values::expr::Expr;
use crate::suite::yaml::{Data, Entry, Node};
use crate::suite::{Encoding, Form, Pages, Piece, Scope, Template, WrittenRequest};
use crate::text;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const BODIES: [(&str, Encoding); 4] = [
    ("json", Encoding::Json),
    ("body", Encoding::Text),
    ("base64", Encoding::Base64),
    ("stream", Encoding::Stream),
];

/// The client adds these to a request that has none, so they cannot be left out.
const ALWAYS_SENT: [&str; 7] = [
    "traceparent",
    "transfer-encoding",
    "user-agent",
    "accept",
    "accept-encoding",
    "host",
    "content-length",
];

/// Refuses a path that would not go out as it is written.
pub fn check_address(written: &str) -> Result<(), &'static str> {
    let path = written.split('?').next().unwrap_or_default();
    let is_dots = |segment: &str| {
        matches!(
            segment.to_ascii_lowercase().replace("%2e", ".").as_str(),
            "." | ".."
        )
    };
    if written.contains('#') {
        Err("what follows `#` is never sent; write %23")
    } else if written.contains(['\t', '\n', '\r']) {
        Err("a tab or a line break would be dropped; write %09 or %0A")
    } else if path.contains('\\') {
        Err("a backslash would become `/`; write %5C")
    } else if path.split('/').any(is_dots) {
        Err("a segment `.` or `..` would be removed, even as %2e")
    } else {
        Ok(())
    }
}

/// The length of a body of text or JSON that uses no variable.
fn constant_length(request: &WrittenRequest) -> Option<usize> {
    let Some((encoding, template)) = &request.body else {
        return Some(0);
    };
    let value = template
        .value(&Scope::default())
        .ok()?
        .filter(|_| template.paths().is_empty())?;
    match encoding {
        Encoding::Text => value.as_str().map(str::len),
        Encoding::Json => Some(value.to_string().len()),
        Encoding::Base64 | Encoding::Stream => None,
    }
}

impl Reader<'_> {
    pub fn request(&mut self, line: &Node, step: &Node) -> Option<WrittenRequest> {
        let mut body = None;
        for (key, encoding) in BODIES {
            if let Some(template) = step.get(key).map(|node| self.body(node, encoding, step))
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
            Some(Box::new(Pages {
                covers: pages.get("covers").and_then(|rule| self.requirement(rule)),
                items: self.text_at(pages, "items")?,
                next: next?,
            }))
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
        let request = WrittenRequest {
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
        };
        self.check_sendable(&request, line, step);
        Some(request)
    }

    fn body(&mut self, node: &Node, encoding: Encoding, step: &Node) -> Template {
        if matches!(encoding, Encoding::Json | Encoding::Stream) {
            self.refuse_blank(node);
            return self.value(node);
        }
        let template = self.text_value(node);
        let headers = step.get("headers").map_or(&[][..], Node::entries);
        let content_type = headers
            .iter()
            .find(|header| header.key.eq_ignore_ascii_case("content-type"));
        let may_be_json = encoding == Encoding::Text
            && content_type
                .and_then(|header| header.value.text())
                .is_some_and(|name| name.contains("json") || name.contains('$'));
        match template.form {
            Form::Null => self.complain(
                node.span,
                "this body is blank",
                "write \"\" for an empty one",
            ),
            Form::Map(_) | Form::List(_) if !may_be_json => self.complain(
                node.span,
                "this body has to be text",
                "use `json` for JSON, or write the text out",
            ),
            _ => {}
        }
        template
    }

    /// A value that was left blank reads as null, which is seldom what was meant.
    fn refuse_blank(&mut self, node: &Node) {
        let written = self.source.at(node.span);
        if matches!(node.data, Data::Null)
            && !["null", "Null", "NULL", "~"].contains(&written)
            && !written.starts_with('*')
        {
            self.complain(
                node.span,
                "this value is blank",
                "write the value, \"\" or null",
            );
        }
    }

    /// Refuses the keys that would have no effect, or would change the request.
    fn check_sendable(&mut self, request: &WrittenRequest, line: &Node, step: &Node) {
        if let Err(why) = check_address(&request.sample_path()) {
            self.complain(line.span, "this path would not go out as written", why);
        }
        let headers = step.get("headers").map_or(&[][..], Node::entries);
        if let Some(header) = headers
            .iter()
            .find(|header| header.key.eq_ignore_ascii_case("content-length") && !request.hold)
            && let Some(declared) = self
                .as_written(&header.value)
                .and_then(|text| text.parse::<usize>().ok())
            && let Some(length) = constant_length(request).filter(|length| *length != declared)
        {
            self.complain(
                header.value.span,
                format!("Content-Length differs from the {length} bytes of the body"),
                "a false length needs `hold`",
            );
        }
        let takes_no_chunks = matches!(request.method, Method::GET | Method::HEAD);
        let has_body = request.body.is_some();
        for (key, is_wrong, why) in [
            ("split", !has_body, "there is no body to split"),
            ("split", request.hold, "a held body goes out in one piece"),
            (
                "split",
                takes_no_chunks,
                "GET and HEAD cannot send a body in chunks",
            ),
            (
                "hold",
                request.hold && has_body && takes_no_chunks,
                "GET and HEAD cannot keep a body open",
            ),
            (
                "pages",
                request.hold,
                "a held request has no response to follow",
            ),
            (
                "save_response",
                request.hold,
                "move it to the `resume` step",
            ),
        ] {
            if let Some(node) = step.get(key).filter(|_| is_wrong) {
                self.complain(node.span, format!("`{key}` cannot be used here"), why);
            }
        }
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
        let mut template = self.value(node);
        match &mut template.form {
            Form::Map(entries) => {
                for (key, entry) in entries {
                    match (&entry.form, node.get(key)) {
                        (Form::Map(_) | Form::List(_), _) => self.complain(
                            entry.span,
                            "expected text, a number or a boolean",
                            "write one value here",
                        ),
                        (Form::Null, Some(written)) => self.refuse_blank(written),
                        (Form::Number(_) | Form::Bool(_), Some(written)) => {
                            entry.form = self.text_value(written).form
                        }
                        _ => {}
                    }
                }
            }
            Form::Variable(_) => {}
            _ => {
                self.wrong::<()>(node, "a mapping");
            }
        }
        template
    }

    fn check_header_names(&mut self, headers: &Node) {
        let mut seen = HashSet::new();
        for Entry {
            key,
            key_span,
            value,
        } in headers.entries()
        {
            let name = key.to_ascii_lowercase();
            if HeaderName::from_bytes(key.as_bytes()).is_err() {
                self.complain(
                    *key_span,
                    format!("`{key}` is not a header name"),
                    "use letters, digits and `-`",
                );
            } else if matches!(value.data, Data::Null) && ALWAYS_SENT.contains(&name.as_str()) {
                self.complain(
                    *key_span,
                    format!("`{key}` cannot be left out"),
                    "give it a value",
                );
            } else if !seen.insert(name) {
                self.complain(
                    *key_span,
                    format!("the header `{key}` is given twice"),
                    "join the values with a comma",
                );
            }
        }
    }
}
