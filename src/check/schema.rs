//! JSON Schema validation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Retrieve, Uri, ValidationError, Validator};
use serde_json::Value;

use super::mismatch::{Mismatch, Place, Root, any_field, has_key};

/// Gives `$ref`s something to be relative to. Nothing is ever fetched.
const BASE: &str = "https://schemas.invalid/";
const MAX_VIOLATIONS: usize = 50;

/// Schemas by name. Each is compiled when it is first needed.
#[derive(Clone, Default)]
pub struct Schemas(BTreeMap<String, Arc<Schema>>);

pub struct Schema {
    name: String,
    document: Value,
    others: Documents,
    validator: OnceLock<Result<Validator, String>>,
    /// The names of this schema and of all that it leads to by `$ref`.
    reach: OnceLock<BTreeSet<String>>,
}

#[derive(Clone, Default)]
struct Documents(Arc<BTreeMap<String, Value>>);

/// A mismatch with a schema. Its id names the schema and the field, wherever that schema was used.
#[derive(Clone, Debug)]
pub struct Violation {
    pub id: String,
    pub mismatch: Mismatch,
}

impl Violation {
    pub fn id(schema: &str, pointer: &str) -> String {
        format!("schema:{schema}:/{pointer}")
    }

    /// The schema and the pointer, if a finding's id is a violation's.
    pub fn parts(id: &str) -> Option<(&str, &str)> {
        id.strip_prefix("schema:")?.split_once(":/")
    }
}

fn name_at(uri: &str) -> Option<&str> {
    uri.strip_prefix(BASE)?.strip_suffix(".json")
}

fn names_in(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split_terminator('/')
        .map(|name| name.replace("~1", "/").replace("~0", "~"))
}

/// The schema that a `$ref` in another one leads to.
fn resolve(from: &str, link: &str) -> Option<String> {
    let mut url = url::Url::parse(&format!("{BASE}{from}.json"))
        .ok()?
        .join(link)
        .ok()?;
    url.set_fragment(None);
    name_at(url.as_str()).map(str::to_owned)
}

/// JSON Schema ignores a keyword that it does not know, so a slip would check nothing.
fn misspelt_keyword(schema: &Value) -> Option<String> {
    const KEYWORDS: &str = "type enum const required properties additionalProperties patternProperties minProperties \
        maxProperties items prefixItems contains minItems maxItems minContains maxContains uniqueItems minimum maximum exclusiveMinimum \
        exclusiveMaximum minLength maxLength pattern format allOf anyOf oneOf not if then else $ref $defs $id id";
    let slip = |(key, inner): (&String, &Value)| match (key.as_str(), inner) {
        ("properties" | "patternProperties" | "$defs", Value::Object(named)) => {
            named.values().find_map(misspelt_keyword)
        }
        ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(each)) => {
            each.iter().find_map(misspelt_keyword)
        }
        ("items" | "contains" | "additionalProperties" | "not" | "if" | "then" | "else", _) => {
            misspelt_keyword(inner)
        }
        _ => crate::text::nearest(key, KEYWORDS.split_whitespace())
            .filter(|known| known != key)
            .map(|known| format!("unknown keyword `{key}`; did you mean `{known}`?")),
    };
    schema.as_object()?.iter().find_map(slip)
}

impl Retrieve for Documents {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let found = name_at(uri.as_str()).and_then(|name| self.0.get(name));
        Ok(found
            .ok_or("`$ref` can only name another schema of the suite, such as message.json")?
            .clone())
    }
}

impl Schemas {
    pub fn new(documents: BTreeMap<String, Value>) -> Self {
        let others = Documents(Arc::new(documents));
        Self(
            others
                .0
                .iter()
                .map(|(name, document)| {
                    (name.clone(), Schema::new(name, document.clone(), &others))
                })
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Schema>> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// A schema written inside a case, which may refer to the named ones.
    pub fn inline(&self, document: Value) -> Arc<Schema> {
        let others = self.0.values().next().map(|schema| schema.others.clone());
        Schema::new("(inline)", document, &others.unwrap_or_default())
    }
}

impl Schema {
    fn new(name: &str, document: Value, others: &Documents) -> Arc<Self> {
        Arc::new(Self {
            name: name.to_owned(),
            document,
            others: others.clone(),
            validator: OnceLock::new(),
            reach: OnceLock::new(),
        })
    }

    pub fn compile(&self) -> Result<&Validator, &String> {
        let compile = || {
            if let Some(slip) = misspelt_keyword(&self.document) {
                return Err(slip);
            }
            // OpenAPI's formats describe a value, and check nothing.
            let described = [
                "int32", "int64", "float", "double", "byte", "binary", "password",
            ];
            described
                .into_iter()
                .fold(jsonschema::options(), |options, name| {
                    options.with_format(name, |_| true)
                })
                .should_ignore_unknown_formats(false)
                .with_base_uri(format!("{BASE}{}.json", self.name))
                .with_retriever(self.others.clone())
                .should_validate_formats(true)
                .build(&self.document)
                .map_err(|error| format!("not a valid JSON Schema: {error}"))
        };
        self.validator.get_or_init(compile).as_ref()
    }

    /// Whether this schema describes or requires each name of a violation's pointer.
    pub fn speaks_of(&self, pointer: &str) -> bool {
        names_in(pointer).all(|name| {
            let name = name.as_str();
            any_field(&self.document, &mut |key, value| {
                let lists_it = || {
                    value
                        .as_array()
                        .is_some_and(|names| names.iter().any(|listed| listed == name))
                };
                key == name || (key == "required" && lists_it())
            })
        })
    }

    /// Whether validating this value looks at the field that a violation's id names.
    pub fn meets(&self, id: &str, value: &Value) -> bool {
        Violation::parts(id).is_some_and(|(schema, pointer)| {
            self.reach().contains(schema) && names_in(pointer).all(|key| has_key(value, &key))
        })
    }

    fn reach(&self) -> &BTreeSet<String> {
        self.reach.get_or_init(|| {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![self.name.clone()]);
            while let Some(name) = pending.pop() {
                let Some(document) = self.others.0.get(&name) else {
                    continue;
                };
                if !reached.insert(name.clone()) {
                    continue;
                }
                any_field(document, &mut |key, value| {
                    if let ("$ref", Some(link)) = (key, value.as_str()) {
                        pending.extend(resolve(&name, link));
                    }
                    false
                });
            }
            reached
        })
    }

    /// `value` is `None` for a body that is not JSON.
    pub fn violations(&self, root: Root, value: Option<&Value>) -> Vec<Violation> {
        let whole = |expected: &str| {
            let mismatch = Mismatch::in_words(root, expected, value.cloned());
            vec![Violation {
                id: Violation::id(&self.name, ""),
                mismatch,
            }]
        };
        match (self.compile(), value) {
            (Err(error), _) => whole(error),
            (_, None) => whole("JSON, at most 128 levels deep"),
            (Ok(validator), Some(value)) if validator.is_valid(value) => Vec::new(),
            (Ok(validator), Some(value)) => validator
                .iter_errors(value)
                .take(MAX_VIOLATIONS)
                .map(|error| self.describe(root, &error))
                .collect(),
        }
    }

    fn describe(&self, root: Root, error: &ValidationError) -> Violation {
        let located = error.absolute_keyword_location().and_then(|uri| {
            let (file, pointer) = uri.as_str().split_once('#')?;
            Some((name_at(file)?, pointer))
        });
        let (name, pointer) = located.unwrap_or((&self.name, error.schema_path().as_str()));
        let pointer = &*percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        let mut field = String::new();
        let mut keywords = pointer.split('/');
        while keywords.any(|keyword| keyword == "properties") {
            field.extend(["/", keywords.next().unwrap_or_default()]);
        }
        let mut keys: Vec<String> = error
            .instance_path()
            .iter()
            .map(|key| key.to_string())
            .collect();
        let mut actual = Some(error.instance().clone().into_owned());
        let expected = match error.kind() {
            Kind::Required { property } => {
                let property = property.as_str().unwrap_or_default();
                field.extend(["/", &property.replace('~', "~0").replace('/', "~1")]);
                keys.push(property.to_owned());
                actual = None;
                "present".to_owned()
            }
            Kind::FalseSchema => "absent".to_owned(),
            kind => match self
                .others
                .0
                .get(name)
                .unwrap_or(&self.document)
                .pointer(pointer)
            {
                Some(rule) => format!("{} {rule}", kind.keyword()),
                None => kind.keyword().to_owned(),
            },
        };
        Violation {
            id: Violation::id(name, field.trim_start_matches('/')),
            mismatch: Mismatch::in_words(Place::new(root, keys), expected, actual),
        }
    }
}
