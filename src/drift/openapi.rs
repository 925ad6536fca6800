//! An OpenAPI file as its responses, inputs, schema fields and sentences, and the docs' JSON files likewise.
//! References are not followed, so that one change to a shared schema is one change.

use std::sync::Arc;

use serde_json::Value;

use super::facts::{Facts, join};
use super::page::sentences;
use super::{Kind, Page, Statement, squeeze};
use crate::source::{Source, Span};
use crate::suite::yaml::Node;
use crate::text;

const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];

#[derive(Default)]
struct Statements(Vec<Statement>);

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn is_a_route(place: &str) -> bool {
    let method = place.split_once(' ').map_or("", |(method, _)| method);
    METHODS.iter().any(|it| it.eq_ignore_ascii_case(method))
}

/// Whether it is in an operation or a component. The slug of a heading has no space and no dot.
pub fn is_a_place(place: &str) -> bool {
    is_a_route(place) || (place.contains('.') && !place.starts_with("tag "))
}

/// An operation or component, and the part of it: `POST /tables` and `409`, `schemas.Table` and `id`.
pub fn split_place(place: &str) -> (&str, &str) {
    let separator = if is_a_route(place) { ' ' } else { '.' };
    match place.match_indices(separator).nth(1) {
        Some((at, _)) if is_a_place(place) => (&place[..at], &place[at + 1..]),
        _ => (place, ""),
    }
}

pub fn read(document: &Node, source: &Arc<Source>) -> Page {
    let mut page = Page {
        statements: statements(&document.to_json()),
        ..Page::default()
    };
    let mut add_anchor = |name: &str, place: String, span: Span| {
        page.anchors
            .insert(name.to_owned(), split_place(&place).0.to_owned());
        page.lines
            .insert(name.to_owned(), source.site(span).line() as u32);
    };
    let entries = |key| document.get(key).map_or(&[][..], Node::entries);
    // Where names clash, an operation wins, and then a schema.
    let mut groups = Vec::from_iter(entries("components"));
    groups.sort_by_key(|group| &*group.key == "schemas");
    for group in groups {
        for it in group.value.entries() {
            add_anchor(&it.key, format!("{}.{}", group.key, it.key), it.key_span);
        }
    }
    for path in entries("paths").iter().chain(entries("webhooks")) {
        for method in path.value.entries() {
            if let Some(id) = method.value.get("operationId")
                && let Some(name) = id.text()
            {
                let route = format!("{} {}", method.key.to_uppercase(), path.key);
                add_anchor(name, route, id.span);
            }
        }
    }
    page
}

pub fn read_schema(schema: &Value) -> Page {
    let mut out = Statements::default();
    out.data(String::new(), Kind::Schema, schema);
    Page {
        statements: out.0,
        ..Page::default()
    }
}

pub fn read_example(example: &Value) -> Page {
    let text = canonical(example, false).to_string();
    Page {
        statements: vec![Statement::new("", Kind::Example, &text)],
        ..Page::default()
    }
}

fn statements(document: &Value) -> Vec<Statement> {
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
        self.0
            .extend(each.map(|sentence| Statement::new(place, Kind::Sentence, sentence)));
    }

    /// A statement for the shape, and one for each sentence that describes a part of it.
    /// The place is part of the text, since the same body under another status is no mere move.
    fn data(&mut self, place: String, kind: Kind, value: &Value) {
        if value.is_null() {
            return;
        }
        let mut shape = canonical(value, false);
        let whole = Some(text::fingerprint([format!("{place}: {shape}")], 6));
        let mut descriptions = Vec::new();
        take_descriptions(&mut shape, "", &mut descriptions);
        self.0.push(Statement {
            facts: Facts::of_schema(&shape),
            hash_in_format_1: whole.clone(),
            ..Statement::new(&place, kind, &format!("{place}: {shape}"))
        });
        for (path, description) in descriptions {
            let each = sentences(&description).filter(|sentence| !sentence.is_empty());
            self.0.extend(each.map(|sentence| Statement {
                describes: Some(path.clone()),
                hash_in_format_1: whole.clone(),
                ..Statement::new(&place, Kind::Sentence, sentence)
            }));
        }
    }
}

/// Moves each description to `out`, with the path of its field.
fn take_descriptions(value: &mut Value, path: &str, out: &mut Vec<(String, String)>) {
    for item in value.as_array_mut().into_iter().flatten() {
        take_descriptions(item, path, out);
    }
    let Some(keys) = value.as_object_mut() else {
        return;
    };
    if let Some(Value::String(description)) = keys.get("description") {
        out.push((path.to_owned(), description.clone()));
        keys.shift_remove("description");
    }
    for (key, inner) in keys {
        match (key.as_str(), inner) {
            ("example" | "examples", _) => {}
            ("properties" | "headers", Value::Object(fields)) => {
                for (name, field) in fields {
                    take_descriptions(field, &join(path, name), out);
                }
            }
            (_, inner) => take_descriptions(inner, path, out),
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
