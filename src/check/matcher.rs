//! The `$` keys of a pattern.

use std::cmp::Ordering;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mismatch::type_name;
use super::pattern::{Pattern, Test};

/// Pairing takes time that grows with the square.
const MOST_UNORDERED: usize = 10_000;
const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "array", "object", "null",
];

#[derive(Clone, Debug)]
pub enum Matcher {
    Absent(bool),
    Type(String),
    Equals(Value),
    Not(Pattern),
    AnyOf(Vec<Pattern>),
    AllOf(Vec<Pattern>),
    Regex(Regex),
    Mentions(String),
    Contains(Pattern),
    Each(Pattern),
    Unordered(Vec<Pattern>),
    Length(Pattern),
    Bound(&'static str, Value),
    After(After),
    SignedWith(String),
    /// For a header, whose text is read as JSON first.
    InText(Pattern),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct After {
    time: Value,
    seconds: Option<i64>,
    within: Option<f64>,
}

/// What is written after a matcher's key.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Value,
    Pattern,
}

impl Matcher {
    pub const KEYS: [(&str, Operand); 18] = [
        ("$absent", Operand::Value),
        ("$type", Operand::Value),
        ("$equals", Operand::Value),
        ("$not", Operand::Pattern),
        ("$any_of", Operand::Pattern),
        ("$all_of", Operand::Pattern),
        ("$regex", Operand::Value),
        ("$mentions", Operand::Value),
        ("$contains", Operand::Pattern),
        ("$each", Operand::Pattern),
        ("$unordered", Operand::Pattern),
        ("$length", Operand::Pattern),
        ("$gt", Operand::Value),
        ("$gte", Operand::Value),
        ("$lt", Operand::Value),
        ("$lte", Operand::Value),
        ("$after", Operand::Value),
        ("$signed_with", Operand::Value),
    ];

    pub fn new(key: &'static str, operand: Pattern) -> Result<Self, String> {
        let takes = |what: &str| format!("`{key}` takes {what}");
        let text = || {
            operand
                .sketch()
                .as_str()
                .map(str::to_owned)
                .ok_or_else(|| takes("text"))
        };
        let list = |operand: Pattern| match operand.test {
            Test::Items(items) => Ok(items),
            _ => Err(takes("a list")),
        };
        Ok(match key {
            "$absent" => Self::Absent(
                operand
                    .sketch()
                    .as_bool()
                    .ok_or_else(|| takes("true or false"))?,
            ),
            "$type" if TYPES.contains(&text()?.as_str()) => Self::Type(text()?),
            "$type" => return Err(takes(&format!("one of {}", TYPES.join(", ")))),
            "$equals" => Self::Equals(operand.sketch()),
            "$not" => Self::Not(operand),
            "$any_of" => Self::AnyOf(list(operand)?),
            "$all_of" => Self::AllOf(list(operand)?),
            "$regex" => Self::Regex(Regex::new(&text()?).map_err(|error| {
                error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .replace("error: ", "")
            })?),
            "$mentions" => Self::Mentions(text()?),
            "$contains" => Self::Contains(operand),
            "$each" => Self::Each(operand),
            "$unordered" => match list(operand)? {
                items if items.len() > MOST_UNORDERED => {
                    return Err(takes("a list within the limit of 10,000 items"));
                }
                items => Self::Unordered(items),
            },
            "$length" => Self::Length(operand),
            "$after" => Self::After(
                serde_json::from_value(operand.sketch())
                    .map_err(|error| format!("`{key}`: {error}"))?,
            ),
            "$signed_with" => Self::SignedWith(text()?),
            "$gt" | "$gte" | "$lt" | "$lte" => match operand.sketch() {
                bound @ Value::Number(_) => Self::Bound(key, bound),
                _ => return Err(takes("a number")),
            },
            _ => return Err(format!("`{key}` is not a matcher")),
        })
    }

    pub fn holds(&self, actual: Option<&Value>) -> bool {
        let items = actual.and_then(Value::as_array);
        match (self, actual) {
            (Self::Absent(absent), _) => actual.is_none() == *absent,
            (Self::Not(pattern), _) => !pattern.holds(actual),
            (Self::AnyOf(patterns), _) => patterns.iter().any(|pattern| pattern.holds(actual)),
            (Self::AllOf(patterns), _) => patterns.iter().all(|pattern| pattern.holds(actual)),
            (_, None) => false,
            (Self::Type(name), Some(value)) if name == "integer" => {
                value.as_f64().is_some_and(|n| n.fract() == 0.0)
            }
            (Self::Type(name), Some(value)) => type_name(value) == name,
            (Self::Equals(expected), Some(value)) => same(expected, value),
            (Self::Regex(regex), Some(value)) => {
                value.as_str().is_some_and(|text| regex.is_match(text))
            }
            (Self::Mentions(text), Some(value)) => mentions(value, text),
            (Self::Contains(pattern), _) => {
                items.is_some_and(|items| items.iter().any(|item| pattern.holds(Some(item))))
            }
            (Self::Each(pattern), _) => {
                items.is_some_and(|items| items.iter().all(|item| pattern.holds(Some(item))))
            }
            (Self::Unordered(patterns), _) => items.is_some_and(|items| pairs_up(patterns, items)),
            (Self::Length(pattern), Some(value)) => {
                let length = items
                    .map(Vec::len)
                    .or(value.as_str().map(|text| text.chars().count()));
                length.is_some_and(|length| pattern.holds(Some(&length.into())))
            }
            (Self::Bound(key, bound), Some(value)) => {
                compare(value, bound).is_some_and(|order| match *key {
                    "$gt" => order.is_gt(),
                    "$gte" => order.is_ge(),
                    "$lt" => order.is_lt(),
                    _ => order.is_le(),
                })
            }
            (Self::InText(pattern), Some(value)) => {
                let read = value.as_str().and_then(|text| {
                    serde_json::from_str(text)
                        .ok()
                        .or_else(|| Some(text.parse::<i64>().ok()?.into()))
                });
                pattern.holds(Some(read.as_ref().unwrap_or(value)))
            }
            (Self::After(after), Some(value)) => instant(value)
                .zip(instant(&after.time))
                .is_some_and(|(time, start)| {
                    (time - start - after.seconds.unwrap_or(0) as f64).abs()
                        <= after.within.unwrap_or(1.0)
                }),
            (Self::SignedWith(secret), Some(delivery)) => {
                is_signed(delivery, secret).unwrap_or(false)
            }
        }
    }

    /// The matcher as JSON, the way it would be written.
    pub fn sketch(&self) -> Value {
        let all = |patterns: &[Pattern]| patterns.iter().map(Pattern::sketch).collect();
        let (key, operand) = match self {
            Self::InText(pattern) => return pattern.sketch(),
            Self::Absent(absent) => ("$absent", json!(absent)),
            Self::Type(name) => ("$type", json!(name)),
            Self::Equals(value) => ("$equals", value.clone()),
            Self::Not(pattern) => ("$not", pattern.sketch()),
            Self::AnyOf(patterns) => ("$any_of", all(patterns)),
            Self::AllOf(patterns) => ("$all_of", all(patterns)),
            Self::Regex(regex) => ("$regex", json!(regex.as_str())),
            Self::Mentions(text) => ("$mentions", json!(text)),
            Self::Contains(pattern) => ("$contains", pattern.sketch()),
            Self::Each(pattern) => ("$each", pattern.sketch()),
            Self::Unordered(patterns) => ("$unordered", all(patterns)),
            Self::Length(pattern) => ("$length", pattern.sketch()),
            Self::Bound(key, bound) => (*key, bound.clone()),
            Self::After(after) => ("$after", json!(after)),
            Self::SignedWith(secret) => ("$signed_with", json!(secret)),
        };
        json!({ key: operand })
    }

    /// For a choice of statuses, whose sketch would show a class as text.
    pub fn in_words(&self) -> Option<String> {
        let class_or_value = |pattern: &Pattern| match &pattern.test {
            Test::Class(class) => Some(format!("{class}xx")),
            Test::Scalar(value) => Some(value.to_string()),
            _ => None,
        };
        let Self::AnyOf(patterns) = self else {
            return None;
        };
        Some(
            patterns
                .iter()
                .map(class_or_value)
                .collect::<Option<Vec<_>>>()?
                .join(" or "),
        )
    }
}

/// Whole numbers are compared as such, since a float cannot tell large ones apart.
fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a.as_number()?.as_i128(), b.as_number()?.as_i128()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

/// JSON equality, in which `1` and `1.0` are one number.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

fn mentions(value: &Value, wanted: &str) -> bool {
    match value {
        Value::String(text) => text.contains(wanted),
        Value::Array(items) => items.iter().any(|item| mentions(item, wanted)),
        Value::Object(fields) => fields
            .iter()
            .any(|(key, item)| key.contains(wanted) || mentions(item, wanted)),
        _ => false,
    }
}

/// Bipartite matching, since taking the first item that fits can starve a stricter pattern.
fn pairs_up(patterns: &[Pattern], items: &[Value]) -> bool {
    fn seat(
        pattern: usize,
        fits: &[Vec<usize>],
        owners: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        if let Some(&item) = fits[pattern].iter().find(|&&item| owners[item].is_none()) {
            owners[item] = Some(pattern);
            return true;
        }
        fits[pattern].iter().any(|&item| {
            let free = !std::mem::replace(&mut tried[item], true)
                && owners[item].is_none_or(|owner| seat(owner, fits, owners, tried));
            if free {
                owners[item] = Some(pattern);
            }
            free
        })
    }
    let count = items.len();
    if patterns.len() != count {
        return false;
    }
    let fitting = |pattern: &Pattern| {
        (0..count)
            .filter(|&item| pattern.holds(Some(&items[item])))
            .collect()
    };
    let fits: Vec<Vec<usize>> = patterns.iter().map(fitting).collect();
    let mut owners = vec![None; count];
    (0..count).all(|pattern| seat(pattern, &fits, &mut owners, &mut vec![false; count]))
}

/// Unix seconds, from those or from RFC 3339.
fn instant(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| {
        let text = value.as_str()?;
        // RFC 3339 allows any number of fractional digits, and jiff reads nine.
        let fraction = text.find('.').map_or(text.len(), |dot| dot + 1);
        let digits = text[fraction..]
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count();
        let text = [
            &text[..fraction + digits.min(9)],
            &text[fraction + digits..],
        ]
        .concat();
        let time = text
            .parse::<jiff::Timestamp>()
            .map(|time| time.as_millisecond() as f64 / 1000.0);
        time.ok()
            .or_else(|| text.parse::<u32>().ok().map(f64::from))
    })
}

/// Standard Webhooks, without its check of the timestamp, which a moved clock would upset.
fn is_signed(delivery: &Value, secret: &str) -> Option<bool> {
    let header = |name: &str| delivery["headers"][name].as_str();
    let key = STANDARD_NO_PAD
        .decode(secret.strip_prefix("whsec_")?.trim_end_matches('='))
        .ok()?;
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(&key).ok()?;
    let (id, timestamp, body) = (
        header("webhook-id")?,
        header("webhook-timestamp")?,
        delivery["body"].as_str()?,
    );
    mac.update(format!("{id}.{timestamp}.{body}").as_bytes());
    let signature = format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()));
    Some(
        header("webhook-signature")?
            .split(' ')
            .any(|given| given == signature),
    )
}
