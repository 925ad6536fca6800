//! Random texts that certain actors must never receive.

use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::check::{Mismatch, Place, Root};
use crate::source::Site;
use crate::suite::Requirement;

#[derive(Clone)]
pub struct Canary {
    pub text: String,
    /// An actor's id.
    pub hidden_from: String,
    pub rule: Option<Arc<Requirement>>,
    pub site: Site,
}

#[derive(Default)]
pub struct Canaries(Mutex<Vec<Canary>>);

impl Canaries {
    pub fn add(&self, canary: Canary) {
        self.0.lock().unwrap().push(canary);
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().unwrap().is_empty()
    }

    /// The ids of the actors from whom something is hidden.
    pub fn watched_actors(&self) -> Vec<String> {
        self.0
            .lock()
            .unwrap()
            .iter()
            .map(|canary| canary.hidden_from.clone())
            .collect()
    }

    /// The canaries among what an actor received, each with where it was found.
    pub fn find_leaks(&self, actor: &str, received: &[&[u8]]) -> Vec<(Canary, Vec<Mismatch>)> {
        // JSON may escape any letter.
        let escaped = received
            .iter()
            .filter(|bytes| memchr::memmem::find(bytes, br"\u00").is_some());
        let unescaped: Vec<_> = escaped
            .filter_map(|bytes| {
                serde_json::to_vec(&serde_json::from_slice::<Value>(bytes).ok()?).ok()
            })
            .collect();
        let leak = |canary: &Canary| {
            let holding = received
                .iter()
                .copied()
                .chain(unescaped.iter().map(Vec::as_slice))
                .filter(|bytes| memchr::memmem::find(bytes, canary.text.as_bytes()).is_some());
            let places: Vec<_> = holding.map(|bytes| locate(bytes, &canary.text)).collect();
            (!places.is_empty()).then(|| (canary.clone(), places))
        };
        self.0
            .lock()
            .unwrap()
            .iter()
            .filter(|canary| canary.hidden_from == actor)
            .filter_map(leak)
            .collect()
    }
}

/// The innermost value of a body that holds a text.
fn locate(bytes: &[u8], text: &str) -> Mismatch {
    fn search<'v>(value: &'v Value, text: &str, keys: &mut Vec<String>) -> Option<&'v Value> {
        let children: Vec<(String, &Value)> = match value {
            Value::String(found) => return found.contains(text).then_some(value),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| (index.to_string(), item))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, item)| (key.clone(), item))
                .collect(),
            _ => return None,
        };
        children
            .into_iter()
            .find_map(|(key, child)| search(child, text, keys).inspect(|_| keys.insert(0, key)))
    }
    let body = serde_json::from_slice(bytes)
        .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(bytes)));
    let mut keys = Vec::new();
    let found = search(&body, text, &mut keys).unwrap_or(&body).clone();
    Mismatch::in_words(
        Place::new(Root::Received, keys),
        format!("nothing with \"{text}\""),
        Some(found),
    )
}
