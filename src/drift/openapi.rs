//! An OpenAPI file as its responses, inputs, schema fields and sentences.
//! References are not followed, so that one change to a shared schema is one change.

use serde_json::Value;

use super::page::sentences;
use super::{Kind, Statement, squeeze};

const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];

#[derive(Default)]
struct Statements(Vec<Statement>);

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn statements(document: &Value) -> Vec<Statement> {
    let mut out = Statements::default();
    out.prose("info", &document["info"]["description"]);
    for tag in document["tags"].as_array().into_iter().flatten() {
        out.prose(
            &format!("tag {}", tag["name"].as_str().unwrap_or_default()),
            &tag["description"],
        );
    }
    for (path, item) in fields(&document["paths"]).chain(fields(&document["webhooks"])) {
        for (method, operation) in
            fields(item).filter(|(method, _)| METHODS.contains(&method.as_str()))
        {
            let route = format!("{} {path}", method.to_uppercase());
            out.prose(&route, &operation["description"]);
            for parameter in [item, operation]
                .iter()
                .filter_map(|owner| owner["parameters"].as_array())
                .flatten()
            {
                let name = parameter["name"].as_str().or(parameter["$ref"]
                    .as_str()
                    .and_then(|link| link.rsplit('/').next()));
                out.data(
                    format!("{route} {}", name.unwrap_or_default()),
                    Kind::Input,
                    parameter,
                );
            }
            for key in ["security", "requestBody"] {
                out.data(format!("{route} {key}"), Kind::Input, &operation[key]);
            }
            for (status, response) in fields(&operation["responses"]) {
                out.data(format!("{route} {status}"), Kind::Response, response);
            }
        }
    }
    for (group, components) in fields(&document["components"]) {
        for (name, component) in fields(components) {
            let mut rest = component.clone();
            let properties = rest
                .as_object_mut()
                .and_then(|rest| rest.remove("properties"))
                .unwrap_or_default();
            out.data(format!("{group}.{name}"), Kind::Schema, &rest);
            fields(&properties).for_each(|(field, schema)| {
                out.data(format!("{group}.{name}.{field}"), Kind::Schema, schema)
            });
        }
    }
    out.0
}

impl Statements {
    fn prose(&mut self, place: &str, description: &Value) {
        let prose = squeeze(description.as_str().unwrap_or_default());
        let each = sentences(&prose).filter(|sentence| !sentence.is_empty());
        self.0.extend(each.map(|sentence| Statement {
            place: place.to_owned(),
            kind: Kind::Sentence,
            text: sentence.to_owned(),
        }));
    }

    /// The place is part of the text, since the same body under another status is no mere move.
    fn data(&mut self, place: String, kind: Kind, value: &Value) {
        if !value.is_null() {
            self.0.push(Statement {
                text: format!("{place}: {}", canonical(value, false)),
                place,
                kind,
            });
        }
    }
}

/// The same for any order of keys, and any wrapping of text.
fn canonical(value: &Value, unordered: bool) -> Value {
    match value {
        Value::String(text) => squeeze(text).into(),
        Value::Array(items) => {
            let mut items: Vec<Value> = items.iter().map(|item| canonical(item, false)).collect();
            if unordered {
                items.sort_by_key(Value::to_string);
            }
            items.into()
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| *key);
            fields
                .into_iter()
                .map(|(key, value)| {
                    (
                        key,
                        canonical(value, ["required", "enum", "type"].contains(&key.as_str())),
                    )
                })
                .collect()
        }
        other => other.clone(),
    }
}
