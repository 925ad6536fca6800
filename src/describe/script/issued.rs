//! The values that a target issued, such as ids, tokens and cursors. A script reads them from its own answers.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;
use serde_json::Value;

use crate::check::Wire;
use crate::record::Exchange;
use crate::secrets::{Piece, Redactor};
use crate::suite::as_text;

/// One exchange, as a script sees it.
pub struct Call<'a> {
    pub exchange: &'a Arc<Exchange>,
    /// For a poll that was answered: the field with its events, and how many its actor has had by now.
    pub polled: Option<(&'a str, usize)>,
}

/// Where a script finds a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The index of the call that gives it.
    pub call: usize,
    /// Whether `filter` reads the actor's events, or else the answer.
    pub in_events: bool,
    /// For jq.
    pub filter: String,
    pub field: String,
}

pub struct Issued {
    texts: AhoCorasick,
    /// One for each pattern of `texts`.
    origins: Vec<Origin>,
    /// By actor, the last word of the field's name, and the number. Oldest first.
    numbers: HashMap<(Option<String>, String, String), Vec<Origin>>,
}

/// A place in a request that holds an issued value.
pub type Use<'a> = (std::ops::Range<usize>, &'a Origin);

impl Issued {
    /// Also counts the events of each poll.
    pub fn find(calls: &mut [Call], wire: &Wire, redactor: &Redactor) -> Self {
        let (mut texts, mut origins) = (Vec::new(), Vec::new());
        let mut numbers: HashMap<_, Vec<_>> = HashMap::new();
        let (mut sent, mut seen) = (String::new(), HashSet::new());
        let mut events: HashMap<Option<String>, Vec<Value>> = HashMap::new();
        for (index, call) in calls.iter_mut().enumerate() {
            let Exchange { actor, request, .. } = &**call.exchange;
            sent += request.url.as_str();
            for bytes in request
                .headers
                .values()
                .map(|value| value.as_bytes())
                .chain(request.body.as_deref())
            {
                sent += &String::from_utf8_lossy(bytes);
            }
            for (value, origin) in
                values_of(index, call, events.entry(actor.clone()).or_default(), wire)
            {
                let Some(text) = as_text(&value) else {
                    continue;
                };
                if value.is_u64() {
                    let key = (
                        actor.clone(),
                        last_word(&origin.field).to_owned(),
                        text.to_string(),
                    );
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
        let texts = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(texts);
        Self {
            texts: texts.expect("the values fit, since their answers fit in memory"),
            origins,
            numbers,
        }
    }

    /// The values in a text that calls before the one at `index` gave, in order.
    pub fn uses(&self, text: &str, index: usize, actor: &Option<String>) -> Vec<Use<'_>> {
        static NAMED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)([a-z_]+)(?:=|":)([1-9][0-9]*)(?:[&,}]|$)"#).expect("it is valid")
        });
        let texts = self
            .texts
            .find_iter(text)
            .map(|found| (found.range(), &self.origins[found.pattern()]));
        let numbers = NAMED_NUMBER.captures_iter(text).filter_map(|named| {
            let key = (
                actor.clone(),
                last_word(&named[1]).to_owned(),
                named[2].to_owned(),
            );
            let origin = self
                .numbers
                .get(&key)?
                .iter()
                .rfind(|origin| origin.call < index)?;
            Some((named.get(2)?.range(), origin))
        });
        let mut uses: Vec<_> = texts
            .filter(|(_, origin)| origin.call < index)
            .chain(numbers)
            .collect();
        uses.sort_by_key(|(range, _)| range.start);
        uses
    }
}

/// Each text and number in an answer. Events are picked by type and count, since a script may get them in other pages.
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
    if let Some((field, count)) = &mut call.polled {
        let page = answer["body"]
            .get_mut(*field)
            .map(Value::take)
            .unwrap_or_default();
        for event in page.as_array().into_iter().flatten() {
            if events
                .iter()
                .any(|known| wire.id_of(known) == wire.id_of(event))
            {
                continue;
            }
            let (key, kind) = (Value::from(&*wire.event_type), &event[&wire.event_type]);
            let earlier = events
                .iter()
                .filter(|known| known[&wire.event_type] == *kind)
                .count();
            let filter = format!("map(select(.[{key}] == {kind}))[{earlier}]");
            add_leaves(event, origin(true, filter), &mut values);
            events.push(event.clone());
        }
        *count = events.len();
    }
    for part in ["body", "cookies", "headers"] {
        add_leaves(
            &answer[part],
            origin(false, format!(".{part}")),
            &mut values,
        );
    }
    values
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
                add_leaves(
                    inner,
                    inside(format!("[{}]", Value::from(&**key)), key),
                    found,
                );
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
    let others = [
        (json[1..json.len() - 1].to_owned(), "tojson[1:-1]"),
        (
            url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
            "@uri",
        ),
    ];
    let mut all = vec![(text.to_owned(), origin.clone())];
    for (spelling, encode) in others.into_iter().filter(|(spelling, _)| spelling != text) {
        let filter = format!("{} | strings | {encode}", origin.filter);
        all.push((
            spelling,
            Origin {
                filter,
                ..origin.clone()
            },
        ));
    }
    all
}

fn last_word(field: &str) -> &str {
    field.rsplit('_').next().unwrap_or(field)
}
