//! An OpenAPI file as its responses, inputs, schema fields and sentences, and the docs' JSON files likewise.
//! References are not followed, so that one change to a shared schema is one change.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::facts::{Facts, join_path};
use super::page::Page;
use super::place::{METHODS, split_place};
use super::statement::{Kind, Statement, normalize, sentences};
use crate::source::{Source, Span};
use crate::suite::yaml::Node;
use crate::text;

pub fn read(document: &Node, source: &Arc<Source>) -> Page {
    let mut statements = Statements::default();
    statements.add_document(&document.to_json());
    let mut page = Page::new(statements.0);
    let mut add_anchor = |name: &str, place: String, span: Span| {
        page.anchors
            .insert(name.to_owned(), split_place(&place).0.to_owned());
        page.line_numbers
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
    let mut statements = Statements::default();
    statements.add_shape("", Kind::Schema, schema);
    Page::new(statements.0)
}

pub fn read_example(example: &Value) -> Page {
    let text = canonical(example).to_string();
    Page::new(vec![Statement::new("", Kind::Example, &text)])
}

#[derive(Default)]
struct Statements(Vec<Statement>);

impl Statements {
    fn add_document(&mut self, document: &Value) {
        self.add_prose("info", &document["info"]["description"]);
        for tag in items(&document["tags"]) {
            let name = tag["name"].as_str().unwrap_or_default();
            self.add_prose(&format!("tag {name}"), &tag["description"]);
        }
        for (path, path_item) in fields(&document["paths"]).chain(fields(&document["webhooks"])) {
            for (method, operation) in fields(path_item) {
                if METHODS.contains(&method.as_str()) {
                    let route = format!("{} {path}", method.to_uppercase());
                    self.add_operation(&route, operation, &path_item["parameters"]);
                }
            }
        }
        for (group, components) in fields(&document["components"]) {
            for (name, component) in fields(components) {
                self.add_component(&format!("{group}.{name}"), component);
            }
        }
    }

    fn add_operation(&mut self, route: &str, operation: &Value, path_parameters: &Value) {
        self.add_prose(route, &operation["description"]);
        for parameter in items(path_parameters).chain(items(&operation["parameters"])) {
            let link = parameter["$ref"].as_str().unwrap_or_default();
            let name = parameter["name"].as_str().or(link.rsplit('/').next());
            let place = format!("{route} {}", name.unwrap_or_default());
            self.add_shape(&place, Kind::Input, parameter);
        }
        for key in ["security", "requestBody"] {
            self.add_shape(&format!("{route} {key}"), Kind::Input, &operation[key]);
        }
        for (status, response) in fields(&operation["responses"]) {
            self.add_shape(&format!("{route} {status}"), Kind::Response, response);
        }
    }

    /// Each property is a statement of its own, so that a change to one leaves the others alone.
    fn add_component(&mut self, place: &str, component: &Value) {
        let mut rest = component.clone();
        if let Some(keys) = rest.as_object_mut() {
            keys.remove("properties");
        }
        self.add_shape(place, Kind::Schema, &rest);
        for (field, schema) in fields(&component["properties"]) {
            self.add_shape(&format!("{place}.{field}"), Kind::Schema, schema);
        }
    }

    fn add_prose(&mut self, place: &str, description: &Value) {
        let prose = normalize(description.as_str().unwrap_or_default());
        for sentence in sentences(&prose) {
            self.0.push(Statement::new(place, Kind::Sentence, sentence));
        }
    }

    /// A statement for the shape, and one for each sentence that describes a part of it.
    /// The place is part of the text, since the same body under another status is no mere move.
    fn add_shape(&mut self, place: &str, kind: Kind, value: &Value) {
        if value.is_null() {
            return;
        }
        let mut shape = canonical(value);
        let hash_in_format_1 = Some(text::fingerprint([format!("{place}: {shape}")], 6));
        let mut descriptions = Vec::new();
        take_descriptions(&mut shape, "", &mut descriptions);
        self.0.push(Statement {
            facts: Facts::of_schema(&shape),
            hash_in_format_1: hash_in_format_1.clone(),
            ..Statement::new(place, kind, &format!("{place}: {shape}"))
        });
        for (path, description) in descriptions {
            for sentence in sentences(&description) {
                self.0.push(Statement {
                    describes: Some(path.clone()),
                    hash_in_format_1: hash_in_format_1.clone(),
                    ..Statement::new(place, Kind::Sentence, sentence)
                });
            }
        }
    }
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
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
                    take_descriptions(field, &join_path(path, name), out);
                }
            }
            (_, inner) => take_descriptions(inner, path, out),
        }
    }
}

/// The same for any order of keys, and any wrapping of text.
fn canonical(value: &Value) -> Value {
    match value {
        Value::String(text) => normalize(text).into(),
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => {
            let mut sorted = Map::new();
            for (key, field) in fields {
                let mut field = canonical(field);
                // The order of these lists means nothing either.
                if let ("required" | "enum" | "type", Value::Array(items)) =
                    (key.as_str(), &mut field)
                {
                    items.sort_by_cached_key(Value::to_string);
                }
                sorted.insert(key.clone(), field);
            }
            sorted.sort_keys();
            sorted.into()
        }
        other => other.clone(),
    }
}
