//! Keeping secrets out of all output, in every form that a target may echo them.

use std::fmt::Write;

use regex::{Captures, Regex, RegexBuilder};
use serde_json::Value;

use crate::target::Response;

/// Anything shorter that a target hands out would match ordinary text.
const SHORTEST_LEARNED: usize = 6;
const MOST_LEARNED: usize = 2000;

/// Secrets, each with the name of the environment variable that stands for it.
#[derive(Clone, Default)]
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, secret: &str) -> bool {
        self.0.iter().any(|(known, _)| known == secret)
    }

    pub fn add(&mut self, variable: &str, secret: &str) {
        let variable = variable
            .to_uppercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        match self.0.iter_mut().find(|(known, _)| known == secret) {
            Some((_, name)) => *name = variable,
            None if !secret.is_empty() => self.0.push((secret.to_owned(), variable)),
            None => {}
        }
    }

    pub fn learn(&mut self, name: &str, secret: &str) {
        if (SHORTEST_LEARNED..=8192).contains(&secret.len())
            && self.0.len() < MOST_LEARNED
            && !self.contains(secret)
        {
            self.add(&format!("RELAY_{name}"), secret);
        }
    }

    pub fn learn_response(&mut self, response: &Response, body: Option<&Value>) {
        response
            .cookies()
            .for_each(|(name, value)| self.learn(&format!("cookie_{name}"), value));
        body.into_iter().for_each(|body| self.learn_fields(body));
    }

    fn learn_fields(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.learn_fields(item)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    match value {
                        Value::String(secret) if is_secret_name(key) => self.learn(key, secret),
                        _ => self.learn_fields(value),
                    }
                }
            }
            _ => {}
        }
    }

    pub fn learn_actor(&mut self, actor: &Value) {
        let name = actor["name"].as_str().unwrap_or_default();
        let headers = actor["headers"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value));
        for (kind, secret) in headers.chain([("token", &actor["token"])]) {
            secret
                .as_str()
                .into_iter()
                .for_each(|secret| self.add(&format!("RELAY_{kind}_{name}"), secret));
        }
    }

    pub fn redactor(&self, more: &Self) -> Redactor {
        let mut secrets: Vec<_> = self.0.iter().chain(&more.0).collect();
        // Longest first, since one secret may hold another.
        secrets.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.len()));
        let forms: Vec<String> = secrets
            .iter()
            .map(|(secret, _)| format!("({})", forms(secret)))
            .collect();
        Redactor {
            search: (!forms.is_empty()).then(|| {
                RegexBuilder::new(&forms.join("|"))
                    .size_limit(1 << 30)
                    .build()
                    .ok()
            }),
            variables: secrets
                .into_iter()
                .map(|(_, variable)| variable.clone())
                .collect(),
        }
    }
}

pub fn is_secret_name(name: &str) -> bool {
    let ends_with = |end: &str| {
        name.len() >= end.len()
            && name.as_bytes()[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    [
        "token",
        "secret",
        "password",
        "session",
        "cookie",
        "authorization",
        "api_key",
        "api-key",
        "apikey",
    ]
    .into_iter()
    .any(ends_with)
}

/// A regex for a secret whose characters may each be escaped for JSON, a URL or HTML, even twice.
fn forms(secret: &str) -> String {
    let mut pattern = String::new();
    for c in secret.chars() {
        if c.is_ascii_alphanumeric() {
            pattern.push(c);
            continue;
        }
        let literal = regex::escape(c.encode_utf8(&mut [0; 4]));
        let percent: String = c
            .to_string()
            .bytes()
            .map(|byte| format!("%(?:25)?{byte:02x}"))
            .collect();
        let unicode: String = c
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!(r"\\+u{unit:04x}"))
            .collect();
        let other = match c {
            ' ' => r"|\+",
            '\t' | '\n' | '\r' => r"|\\+[tnr]",
            '"' | '\'' | '&' | '<' | '>' | '/' | '+' | '=' => "|&#?[a-zA-Z0-9]{2,6};",
            _ => "",
        };
        let _ = write!(
            pattern,
            r"(?:\\*{literal}|(?i-u:{percent}|{unicode}){other})"
        );
    }
    pattern
}

pub struct Redactor {
    /// `Some(None)` if the search could not be built, and then nothing is shown.
    search: Option<Option<Regex>>,
    variables: Vec<String>,
}

pub enum Run<'a> {
    Text(&'a str),
    Variable(&'a str),
}

impl Redactor {
    pub fn split<'a>(&'a self, text: &'a str) -> Vec<Run<'a>> {
        let search = match &self.search {
            None => return vec![Run::Text(text)],
            Some(None) => return vec![Run::Variable("REDACTED")],
            Some(Some(search)) => search,
        };
        let which = |found: &Captures| {
            found
                .iter()
                .skip(1)
                .position(|group| group.is_some())
                .unwrap_or(0)
        };
        let (mut runs, mut done) = (Vec::new(), 0);
        for found in search.captures_iter(text) {
            let whole = found.get_match();
            runs.extend([
                Run::Text(&text[done..whole.start()]),
                Run::Variable(&self.variables[which(&found)]),
            ]);
            done = whole.end();
        }
        runs.push(Run::Text(&text[done..]));
        runs
    }

    /// The text with `${VARIABLE}` for each secret.
    pub fn redact(&self, text: &str) -> String {
        self.split(text)
            .into_iter()
            .fold(String::new(), |out, run| match run {
                Run::Text(text) => out + text,
                Run::Variable(name) => out + "${" + name + "}",
            })
    }
}
