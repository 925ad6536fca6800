//! Keeping secrets out of all output. A run collects them, and its reports are redacted with all of them.

mod escapes;
mod names;
mod redactor;

use std::collections::HashMap;
use std::sync::Mutex;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use reqwest::header::{COOKIE, HeaderMap, SET_COOKIE};
use serde_json::Value;
use url::Url;

pub use self::names::{SecretFields, is_secret_name};
pub use self::redactor::{KEPT_BYTES, Piece, Redactor};

/// Anything shorter would be found all over ordinary text, and would be no secret.
const SHORTEST_GIVEN: usize = 4;
const SHORTEST_LEARNED: usize = 6;
/// Past this, what a target hands out is hidden only by its shape.
const MOST_LEARNED_BYTES: usize = 64 << 20;
/// Roughly what a secret costs besides its text: an entry in a map, and some states in the search.
const OVERHEAD_BYTES: usize = 500;

#[derive(Default)]
pub struct Secrets {
    /// What the contract's own secrets start with.
    prefixes: Vec<String>,
    collected: Mutex<Collected>,
}

#[derive(Default)]
struct Collected {
    /// Each secret, with the name of the environment variable that stands for it.
    variables: HashMap<Box<str>, String>,
    learned_bytes: usize,
    /// The user's own environment variables, with their values.
    given: Vec<(String, String)>,
}

impl Secrets {
    pub fn new(prefixes: &[String]) -> Self {
        Self {
            prefixes: prefixes.to_vec(),
            collected: Mutex::default(),
        }
    }

    /// The value of one of the user's environment variables, with the forms that it takes in a request.
    pub fn add_given(&self, variable: &str, value: &str) {
        let value = value.trim();
        if value.len() >= SHORTEST_GIVEN {
            let given = &mut self.collected.lock().unwrap().given;
            given.push((variable.to_owned(), value.to_owned()));
        }
        self.learn(
            &format!("{variable}_base64"),
            &STANDARD_NO_PAD.encode(value),
        );
        self.learn_header(variable, value);
        if let Ok(bytes) = STANDARD_NO_PAD.decode(value.trim_end_matches('='))
            && let Ok(decoded) = String::from_utf8(bytes)
        {
            self.learn(&format!("{variable}_decoded"), &decoded);
        }
        if let Ok(mut url) = Url::parse(value)
            && url.has_host()
        {
            self.add(
                &format!("{variable}_password"),
                url.password().unwrap_or_default(),
            );
            self.add(variable, url.as_str().trim_end_matches('/'));
            let _ = url.set_username("");
            let _ = url.set_password(None);
            self.add(variable, url.as_str().trim_end_matches('/'));
        }
        self.add(variable, value);
    }

    pub fn given(&self) -> Vec<(String, String)> {
        self.collected.lock().unwrap().given.clone()
    }

    /// A secret whose name is known. It replaces a name that was guessed.
    pub fn add(&self, variable: &str, secret: &str) {
        if secret.len() >= SHORTEST_GIVEN {
            self.collected
                .lock()
                .unwrap()
                .variables
                .insert(secret.into(), variable_name(variable));
        }
    }

    /// Notes the credentials among a request's or a response's headers.
    pub fn learn_headers(&self, headers: &HeaderMap, also_secret: &SecretFields) {
        for (name, value) in headers {
            let value = || String::from_utf8_lossy(value.as_bytes());
            if name == COOKIE || name == SET_COOKIE {
                // In `Set-Cookie`, all but the first pair are attributes.
                let cookies = if name == COOKIE { usize::MAX } else { 1 };
                for pair in value().split(';').take(cookies) {
                    if let Some((cookie, value)) = pair.trim().split_once('=') {
                        self.learn(&format!("cookie_{cookie}"), value);
                    }
                }
            } else if is_secret_name(name.as_str()) || also_secret.has(name.as_str()) {
                self.learn_header(name.as_str(), &value());
            }
        }
    }

    /// The scheme in `Bearer abc` is no part of the secret, and no secret by itself.
    fn learn_header(&self, name: &str, value: &str) {
        let (first, rest) = value.split_once(' ').unwrap_or((value, ""));
        let is_scheme = ["bearer", "basic", "token"]
            .iter()
            .any(|scheme| first.eq_ignore_ascii_case(scheme));
        self.learn(name, if is_scheme { rest.trim() } else { value });
    }

    /// Notes the texts in the fields whose names say that they are secrets, or that a case makes secrets of.
    pub fn learn_fields(&self, value: &Value, also_secret: &SecretFields) {
        match value {
            Value::Array(items) => items
                .iter()
                .for_each(|item| self.learn_fields(item, also_secret)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    if is_secret_name(key) || also_secret.has(key) {
                        self.learn_all(key, value);
                    } else {
                        self.learn_fields(value, also_secret);
                    }
                }
            }
            _ => {}
        }
    }

    /// Notes every text and number in a value.
    pub fn learn_all(&self, name: &str, value: &Value) {
        match value {
            Value::String(secret) => {
                self.learn(name, secret.trim());
                // It is just as secret without its prefix.
                for prefix in &self.prefixes {
                    if let Some(bare) = secret.strip_prefix(prefix) {
                        self.learn(name, bare.trim_end_matches('='));
                    }
                }
            }
            Value::Number(secret) => self.learn(name, &secret.to_string()),
            Value::Array(items) => items.iter().for_each(|item| self.learn_all(name, item)),
            Value::Object(fields) => fields
                .values()
                .for_each(|field| self.learn_all(name, field)),
            _ => {}
        }
    }

    fn learn(&self, name: &str, secret: &str) {
        let mut collected = self.collected.lock().unwrap();
        if secret.len() >= SHORTEST_LEARNED
            && collected.learned_bytes < MOST_LEARNED_BYTES
            && !collected.variables.contains_key(secret)
        {
            collected.learned_bytes += secret.len() + OVERHEAD_BYTES;
            collected
                .variables
                .insert(secret.into(), variable_name(&format!("RELAY_{name}")));
        }
    }

    pub fn redactor(&self) -> Redactor {
        let collected = self.collected.lock().unwrap();
        Redactor::new(
            collected
                .variables
                .iter()
                .map(|(secret, name)| (&**secret, name.as_str())),
            &self.prefixes,
        )
    }
}

/// A name for an environment variable. The words may be a target's, so it is kept short.
fn variable_name(words: &str) -> String {
    words
        .chars()
        .take(60)
        .map(|c| {
            if c.is_ascii_alphanumeric() {
                c.to_ascii_uppercase()
            } else {
                '_'
            }
        })
        .collect()
}
