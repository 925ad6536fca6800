//! Keeping secrets out of all output. A run collects them, and its reports are redacted with all of them.

mod escapes;
mod redactor;

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::Value;

pub use self::redactor::{Piece, Redactor};
use crate::target::{Request, Response};

/// Anything shorter would be found all over ordinary text, and would be no secret.
const SHORTEST_GIVEN: usize = 4;
const SHORTEST_LEARNED: usize = 6;

/// Secrets, each with the name of the environment variable that stands for it.
#[derive(Default)]
pub struct Secrets(Mutex<HashMap<Box<str>, String>>);

impl Secrets {
    /// A secret whose name is known. It replaces a name that was guessed.
    pub fn add(&self, variable: &str, secret: &str) {
        if secret.len() >= SHORTEST_GIVEN {
            self.0
                .lock()
                .unwrap()
                .insert(secret.into(), variable_name(variable));
        }
    }

    /// Notes the values of an exchange whose names say that they are secrets.
    pub fn learn_from(&self, request: &Request, response: Option<&Response>, body: Option<&Value>) {
        for (name, value) in request
            .headers
            .iter()
            .filter(|(name, _)| is_secret_name(name.as_str()))
        {
            self.learn(
                name.as_str(),
                value
                    .to_str()
                    .unwrap_or_default()
                    .trim_start_matches("Bearer "),
            );
        }
        for (name, value) in response.into_iter().flat_map(Response::cookies) {
            self.learn(&format!("cookie_{name}"), value);
        }
        if let Some(body) = body {
            self.learn_fields(body);
        }
    }

    fn learn_fields(&self, value: &Value) {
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

    fn learn(&self, name: &str, secret: &str) {
        let mut known = self.0.lock().unwrap();
        if secret.len() >= SHORTEST_LEARNED && !known.contains_key(secret) {
            known.insert(secret.into(), variable_name(&format!("RELAY_{name}")));
        }
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(
            self.0
                .lock()
                .unwrap()
                .iter()
                .map(|(secret, name)| (&**secret, name.as_str())),
        )
    }
}

fn variable_name(words: &str) -> String {
    words
        .to_uppercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        "token",
        "secret",
        "password",
        "session",
        "cookie",
        "authorization",
        "api_key",
        "api-key",
        "apikey",
    ];
    let name = name.as_bytes();
    ENDINGS.iter().any(|end| {
        name.len() >= end.len()
            && name[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    })
}
