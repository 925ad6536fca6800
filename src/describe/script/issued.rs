//! The values that a target issued, such as ids, tokens and cursors. A script reads them from its own answers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::Regex;
use serde_json::Value;

use crate::check::Wire;
use crate::record::Exchange;
use crate::secrets::{Piece, Redactor};
use crate::suite::as_text;
use crate::target::Request;

/// One exchange, as a script sees it.
pub struct Call<'a> {
    pub exchange: &'a Exchange,
    /// Set for a poll that was answered.
    pub poll: Option<Poll<'a>>,
}

pub struct Poll<'a> {
    /// The field of the answer that holds the events.
    pub field: &'a str,
    /// How many events its actor has had by now. [`Issued::find`] counts them.
    pub events_so_far: usize,
}

/// Where a script finds a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The index of the call that gives it.
    pub call: usize,
    /// Whether `filter` reads the actor's events, or else the answer.
    pub in_events: bool,
    /// The jq filter that picks it.
    pub filter: String,
    /// The name of the field that holds it.
    pub field: String,
}

pub struct Issued {
    texts: AhoCorasick,
    /// One for each pattern of `texts`.
    origins: Vec<Origin>,
    /// Oldest first.
    numbers: HashMap<NumberKey, Vec<Origin>>,
}

/// A number could turn up anywhere by chance. So it counts as issued only if the same actor sends it under a like
/// name, as `next_cursor` comes back as `cursor`.
#[derive(PartialEq, Eq, Hash)]
struct NumberKey {
    actor: Option<String>,
    last_word_of_field: String,
    digits: String,
}

impl NumberKey {
    fn new(actor: Option<&str>, field: &str, digits: &str) -> Self {
        Self {
            actor: actor.map(str::to_owned),
            last_word_of_field: last_word(field).to_owned(),
            digits: digits.to_owned(),
        }
    }
}

/// Where a text goes out.
#[derive(Clone, Copy)]
pub struct At<'a> {
    /// The index of its call.
    pub call: usize,
    pub actor: Option<&'a str>,
}

impl Issued {
    /// Also counts the events of each poll.
    pub fn find(calls: &mut [Call], wire: &Wire, redactor: &Redactor) -> Self {
        let mut texts = Vec::new();
        let mut origins = Vec::new();
        let mut numbers: HashMap<_, Vec<_>> = HashMap::new();
        // What the harness sent before the target said it is only an echo.
        let mut sent = String::new();
        let mut seen = HashSet::new();
        let mut events_by_actor: HashMap<Option<&str>, Vec<Value>> = HashMap::new();
        for (index, call) in calls.iter_mut().enumerate() {
            let actor = call.exchange.actor.as_deref();
            sent += &all_text_of(&call.exchange.request);
            let events = events_by_actor.entry(actor).or_default();
            for (value, origin) in values_of(index, call, events, wire) {
                let Some(text) = as_text(&value) else {
                    continue;
                };
                if value.is_u64() {
                    let key = NumberKey::new(actor, &origin.field, &text);
                    numbers.entry(key).or_default().push(origin);
                } else if seen.insert(text.to_string())
                    && looks_issued(&text, &origin.field, redactor)
                    && !sent.contains(&*text)
                {
                    for (spelling, origin) in spellings(&text, origin) {
                        texts.push(spelling);
                        origins.push(origin);
                    }
                }
            }
        }
        // The default kind takes quadratic time to build for a value that repeats itself.
        let texts = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(texts);
        Self {
            texts: texts.expect("the values fit, since their answers fit in memory"),
            origins,
            numbers,
        }
    }

    /// The places in a text that hold a value which an earlier call gave, in order.
    pub fn places_in(&self, text: &str, at: At) -> Vec<(Range<usize>, &Origin)> {
        static NAMED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)([a-z_]+)(?:=|":)([1-9][0-9]*)(?:[&,}]|$)"#).expect("it is valid")
        });
        let mut places = Vec::new();
        for found in self.texts.find_iter(text) {
            let origin = &self.origins[found.pattern()];
            if origin.call < at.call {
                places.push((found.range(), origin));
            }
        }
        for found in NAMED_NUMBER.captures_iter(text) {
            let key = NumberKey::new(at.actor, &found[1], &found[2]);
            if let Some(digits) = found.get(2)
                && let Some(origins) = self.numbers.get(&key)
                && let Some(latest) = origins.iter().rfind(|origin| origin.call < at.call)
            {
                places.push((digits.range(), latest));
            }
        }
        places.sort_by_key(|(range, _)| range.start);
        places
    }
}

fn all_text_of(request: &Request) -> String {
    let mut text = request.url.to_string();
    for value in request.headers.values() {
        text += &String::from_utf8_lossy(value.as_bytes());
    }
    if let Some(body) = &request.body {
        text += &String::from_utf8_lossy(body);
    }
    text
}

/// Each text and number in an answer. A poll's new events are added to `events`, those of its actor.
fn values_of(
    index: usize,
    call: &mut Call,
    events: &mut Vec<Value>,
    wire: &Wire,
) -> Vec<(Value, Origin)> {
    let origin = |in_events, filter| Origin {
        call: index,
        in_events,
        filter,
        field: String::new(),
    };
    let mut values = Vec::new();
    let mut answer = call.exchange.response_json();
    if let Some(poll) = &mut call.poll {
        if let Some(Value::Array(page)) = answer["body"].get_mut(poll.field).map(Value::take) {
            for event in page {
                let id = wire.id_of(&event);
                if !events.iter().any(|earlier| wire.id_of(earlier) == id) {
                    let filter = event_filter(&event, events, wire);
                    add_leaves(&event, origin(true, filter), &mut values);
                    events.push(event);
                }
            }
        }
        poll.events_so_far = events.len();
    }
    for part in ["body", "cookies", "headers"] {
        let filter = format!(".{part}");
        add_leaves(&answer[part], origin(false, filter), &mut values);
    }
    values
}

/// Picks an event by its type and count, since a script may get it in another page.
fn event_filter(event: &Value, earlier: &[Value], wire: &Wire) -> String {
    let key = wire.event_type.as_str();
    let kind = &event[key];
    let position = earlier.iter().filter(|other| other[key] == *kind).count();
    format!("map(select(.[{}] == {kind}))[{position}]", Value::from(key))
}

fn add_leaves(value: &Value, origin: Origin, found: &mut Vec<(Value, Origin)>) {
    let inside = |step: String, field: &str| Origin {
        filter: format!("{}{step}", origin.filter),
        field: field.to_owned(),
        ..origin
    };
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                add_leaves(item, inside(format!("[{index}]"), &origin.field), found);
            }
        }
        Value::Object(fields) => {
            for (key, inner) in fields {
                let step = format!("[{}]", Value::from(key.as_str()));
                add_leaves(inner, inside(step, key), found);
            }
        }
        _ => found.push((value.clone(), origin)),
    }
}

/// Words of the contract, such as `pending`, are the same in every world.
fn looks_issued(text: &str, field: &str, redactor: &Redactor) -> bool {
    let is_secret = || {
        redactor
            .split(text)
            .iter()
            .any(|piece| matches!(piece, Piece::Secret { .. }))
    };
    let is_id = ["id", "ids", "cursor"].contains(&last_word(field));
    let has_digit = text.len() >= 8 && text.contains(|c: char| c.is_ascii_digit());
    text.len() >= 4 && (is_id || has_digit || is_secret())
}

/// A text as it is, inside JSON and inside a URL.
fn spellings(text: &str, origin: Origin) -> Vec<(String, Origin)> {
    let json = Value::from(text).to_string();
    let in_json = json[1..json.len() - 1].to_owned();
    let in_url = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    let mut all = vec![(text.to_owned(), origin.clone())];
    for (spelling, encode) in [(in_json, "tojson[1:-1]"), (in_url, "@uri")] {
        if spelling != text {
            let mut encoded = origin.clone();
            encoded.filter += &format!(" | strings | {encode}");
            all.push((spelling, encoded));
        }
    }
    all
}

fn last_word(field: &str) -> &str {
    field.rsplit('_').next().unwrap_or(field)
}
