//! The grammar as a JSON Schema, for editors.

use serde_json::{Map, Value, json};

use super::grammar::{ANY_STEP, CASE_FILE, DRIVER_FILE, Key, STEP_KINDS, Shape};

/// One JSON Schema for case files and driver files.
pub fn editor_schema() -> Value {
    let mut step = revised(record(
        ANY_STEP.iter().chain(STEP_KINDS.iter().copied().flatten()),
    ));
    step["required"] = json!([]);
    step["anyOf"] = STEP_KINDS
        .iter()
        .map(|kind| json!({ "required": [kind[0].name] }))
        .collect();
    let mut schema = record(CASE_FILE.iter().chain(DRIVER_FILE));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A case file or driver file of relay-conformance");
    schema["definitions"] = json!({
        "variable": { "type": "string", "pattern": "^\\$" },
        "step": step,
        "steps": { "type": "array", "items": { "anyOf": [link("step"), link("steps"), link("variable")] } },
    });
    schema
}

fn link(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn record<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for key in keys {
        let shape = match key.shape {
            Shape::Any => json!({}),
            Shape::Is(types) => json!({ "type": types }),
            Shape::OneOf(words) => json!({ "enum": words }),
            Shape::Steps => link("steps"),
            Shape::Record(keys) => record(keys),
            Shape::ListOf(keys) => json!({ "type": "array", "items": revised(record(keys)) }),
            Shape::MapOf(keys) => {
                json!({ "type": "object", "additionalProperties": revised(record(keys)) })
            }
        };
        properties.insert(
            key.name.into(),
            json!({ "description": key.help, "anyOf": [shape, link("variable")] }),
        );
        required.extend(key.required.then_some(key.name));
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// Adds the keys that the loader resolves before it reads the rest.
fn revised(mut record: Value) -> Value {
    for (key, help) in [
        ("since", "The first revision that has it"),
        ("until", "The last revision that has it"),
    ] {
        if record["properties"].get(key).is_none() {
            record["properties"][key] = json!({ "description": help, "type": "string" });
        }
    }
    let changes =
        json!({ "description": "Keys that replace these from that revision on", "type": "object" });
    record["patternProperties"] = json!({ "^[0-9]{4}-[0-9]{2}-[0-9]{2}$": changes });
    record
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::suite::{files, yaml};

    #[test]
    fn the_editor_schema_accepts_what_loads_and_refuses_a_misspelt_key() {
        let validator = jsonschema::validator_for(&editor_schema()).unwrap();
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        for file in files::read(
            &[root.join("cases"), root.join("docs/examples/driver.yaml")],
            files::YAML,
        )
        .unwrap()
        {
            let document = yaml::parse(&file.source, &mut Vec::new())
                .ok()
                .unwrap()
                .to_json();
            let errors: Vec<_> = validator
                .iter_errors(&document)
                .map(|error| error.instance_path().to_string())
                .collect();
            assert_eq!(errors, [""; 0], "{}", file.name);
        }
        assert!(!validator.is_valid(
            &json!({ "cases": [{ "id": "a", "steps": [{ "request": "GET /", "expct": {} }] }] })
        ));
    }
}
