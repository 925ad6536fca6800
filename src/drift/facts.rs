//! The hard facts in a statement. The lock keeps them, so that a report can say what a value was.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text;

/// The kinds of fact. What matters most comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    Route,
    Status,
    Field,
    Number,
    Quote,
    /// The rank of a change in which no fact came or went.
    Prose,
}

pub type Fact<'a> = (Rank, &'a str);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts(BTreeMap<Rank, BTreeSet<String>>);

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static ROUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"/v[0-9]+(?:/[\w{}$:<>-]+)+"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"`[^`]+`|"[^"]+""#));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Za-z_][A-Za-z_.\[\]0-9-]{0,59}$"));
static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([a-z_]{1,40})" ?:"#));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"[0-9]+(?:[,.][0-9]+)*";
    let words = "two|three|four|five|six|seven|eight|nine|ten";
    let number = format!("(?:(?<digits>{digits})|(?<word>{words}))");
    let units = "[KMG]i?B|ms|(?:byte|character|second|minute|hour|day)s?";
    pattern(&format!(
        r#"(?:^|[ (`"]){number}(?:[ -](?<unit>{units}))?(?-u:\b)(?<ratio>:[0-9])?"#
    ))
});

impl Facts {
    pub fn of_prose(prose: &str) -> Self {
        let mut facts = Self::default();
        facts.add_routes(prose);
        facts.add_numbers(prose);
        facts.add_quotes(prose);
        facts
    }

    /// Its values are made up, so only its routes and keys count.
    pub fn of_example(example: &str) -> Self {
        let mut facts = Self::default();
        facts.add_routes(example);
        for found in KEY.captures_iter(example) {
            facts.add(Rank::Field, found[1].to_owned());
        }
        facts
    }

    /// Each fact is the path of a field, a space, and one thing that holds for it: `parts maxItems=32`.
    pub fn of_schema(schema: &Value) -> Self {
        let mut facts = Self::default();
        facts.add_schema("", schema);
        facts
    }

    pub fn iter(&self) -> impl Iterator<Item = Fact<'_>> {
        self.0
            .iter()
            .flat_map(|(rank, facts)| facts.iter().map(|fact| (*rank, fact.as_str())))
    }

    pub fn has(&self, (rank, fact): Fact) -> bool {
        self.0.get(&rank).is_some_and(|facts| facts.contains(fact))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, rank: Rank, fact: String) {
        self.0.entry(rank).or_default().insert(fact);
    }

    /// Each id in a route becomes `{}`, so that all spellings of one route are one fact.
    fn add_routes(&mut self, text: &str) {
        for route in ROUTE.find_iter(text) {
            let is_fixed = |part: &str| part.chars().all(|c| c.is_lowercase() || c == '-');
            let parts = route.as_str().split('/').enumerate();
            let parts: Vec<&str> = parts
                .map(|(at, part)| if at < 2 || is_fixed(part) { part } else { "{}" })
                .collect();
            self.add(Rank::Route, parts.join("/"));
        }
    }

    fn add_numbers(&mut self, prose: &str) {
        for found in NUMBER.captures_iter(prose) {
            // A ratio or a time of day, such as 1:1, is no number.
            if found.name("ratio").is_some() {
                continue;
            }
            let digits = found.name("digits").map(|it| it.as_str().replace(',', ""));
            match (digits, found.name("unit")) {
                (Some(digits), None) if is_a_status(&digits) => self.add(Rank::Status, digits),
                (Some(digits), None) => self.add(Rank::Number, digits),
                (digits, Some(unit)) => {
                    let number = digits.unwrap_or_else(|| found["word"].to_owned());
                    self.add(Rank::Number, format!("{number} {}", unit.as_str()));
                }
                // A number in words, with no unit, is seldom a limit.
                (None, None) => {}
            }
        }
    }

    fn add_quotes(&mut self, prose: &str) {
        for found in QUOTED.find_iter(prose) {
            let is_code = found.as_str().starts_with('`');
            let inside = &prose[found.start() + 1..found.end() - 1];
            // A status before a name, as in `404 not_found`, is a fact of its own.
            let quoted = inside.trim_start_matches(char::is_numeric).trim();
            let is_path = quoted.starts_with('/') || ROUTE.is_match(quoted);
            if is_code && NAME.is_match(quoted) {
                self.add(Rank::Field, quoted.to_owned());
            } else if !quoted.is_empty() && !is_path {
                self.add(Rank::Quote, hashed(quoted));
            }
        }
    }

    fn add_schema(&mut self, path: &str, schema: &Value) {
        for item in schema.as_array().into_iter().flatten() {
            self.add_schema(path, item);
        }
        for (key, value) in schema.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("example" | "examples" | "title" | "summary" | "description", _) => {}
                ("name" | "$schema" | "$id", Value::String(_)) => {}
                ("properties" | "headers" | "$defs", Value::Object(fields)) => {
                    for (name, field) in fields {
                        let path = join_path(path, name);
                        self.add(Rank::Field, format!("{path} "));
                        self.add_schema(&path, field);
                    }
                }
                ("required", Value::Array(names)) => {
                    for name in names.iter().filter_map(Value::as_str) {
                        self.add(Rank::Field, format!("{} required", join_path(path, name)));
                    }
                }
                ("$ref", Value::String(link)) => {
                    let name = link.rsplit('/').next().unwrap_or_default();
                    self.add(Rank::Field, format!("{path} {}", word_or_hash(name)));
                }
                ("type", _) if value == "object" && schema.get("properties").is_some() => {}
                ("type" | "enum" | "const", _) => {
                    let one = std::slice::from_ref(value);
                    for value in value.as_array().map_or(one, Vec::as_slice) {
                        let mark = if key == "type" { "" } else { "'" };
                        let value = value_or_hash(value);
                        self.add(Rank::Field, format!("{path} {mark}{value}{mark}"));
                    }
                }
                (_, Value::Array(items)) if items.is_empty() => {
                    self.add(Rank::Field, format!("{path} {}", word_or_hash(key)))
                }
                (
                    "content" | "application/json" | "schema" | "items" | "allOf" | "anyOf"
                    | "oneOf",
                    _,
                ) => self.add_schema(path, value),
                (_, Value::Object(_) | Value::Array(_)) => {
                    self.add_schema(&join_path(path, key), value)
                }
                (_, Value::Number(_)) => self.add(Rank::Number, format!("{path} {key}={value}")),
                _ => self.add(
                    Rank::Field,
                    format!("{path} {key}={}", value_or_hash(value)),
                ),
            }
        }
    }
}

fn is_a_status(digits: &str) -> bool {
    matches!(
        digits.parse(),
        Ok(200..=208 | 301..=308 | 400..=451 | 500..=511)
    )
}

pub fn join_path(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    format!("{path}{dot}{}", word_or_hash(name))
}

fn value_or_hash(value: &Value) -> String {
    match value {
        Value::String(text) => word_or_hash(text),
        other => word_or_hash(&other.to_string()),
    }
}

/// More than one word may be a sentence, which the lock must not hold.
fn word_or_hash(text: &str) -> String {
    if text.contains(char::is_whitespace) {
        hashed(text)
    } else {
        text.to_owned()
    }
}

fn hashed(text: &str) -> String {
    format!("#{}", text::fingerprint([text], 3))
}
