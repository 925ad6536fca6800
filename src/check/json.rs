//! Reading JSON, and the lapses in a response that clients may or may not forgive.

use std::cell::RefCell;
use std::fmt;

use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Each is a warning, under an id of its own.
#[derive(Clone, Copy)]
pub enum Lapse {
    ContentType,
    DuplicateKeys,
}

impl Lapse {
    pub fn id(self) -> &'static str {
        match self {
            Self::ContentType => "http:content-type",
            Self::DuplicateKeys => "http:duplicate-keys",
        }
    }

    pub fn with_id(id: &str) -> Option<Self> {
        [Self::ContentType, Self::DuplicateKeys]
            .into_iter()
            .find(|lapse| lapse.id() == id)
    }

    pub fn says(self) -> &'static str {
        match self {
            Self::ContentType => "A JSON body has the content type application/json.",
            Self::DuplicateKeys => "No object in a JSON body has one key twice.",
        }
    }
}

pub struct Json {
    /// Of a repeated key, it has the last value.
    pub value: Value,
    pub repeated_key: Option<String>,
}

impl Json {
    /// Half a surrogate pair, which JSON allows and a string cannot hold, is read as U+FFFD.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Self::parse_strictly(bytes).or_else(|| Self::parse_strictly(&without_half_pairs(bytes)?))
    }

    fn parse_strictly(bytes: &[u8]) -> Option<Self> {
        let repeated_key = RefCell::new(None);
        let mut reader = serde_json::Deserializer::from_slice(bytes);
        let value = Builder(&repeated_key).deserialize(&mut reader).ok()?;
        reader.end().ok()?;
        Some(Self {
            value,
            repeated_key: repeated_key.into_inner(),
        })
    }
}

/// `None` if there is none to replace.
fn without_half_pairs(bytes: &[u8]) -> Option<Vec<u8>> {
    let unit_at = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut at) = (None, 0);
    while at < bytes.len() {
        at += match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                mended.get_or_insert_with(|| bytes.to_vec())[at..at + 6]
                    .copy_from_slice(br"\uFFFD");
                6
            }
            _ if bytes[at] == b'\\' => 2,
            _ => 1,
        };
    }
    mended
}

/// Builds a value as serde_json does, which cannot tell of a key that it has seen twice.
#[derive(Clone, Copy)]
struct Builder<'a>(&'a RefCell<Option<String>>);

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: serde::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E>(self, value: $kind) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = object.next_key::<String>()? {
            let value = object.next_value_seed(self)?;
            match fields.entry(key) {
                serde_json::map::Entry::Vacant(place) => {
                    place.insert(value);
                }
                serde_json::map::Entry::Occupied(mut place) => {
                    self.0
                        .borrow_mut()
                        .get_or_insert_with(|| place.key().clone());
                    place.insert(value);
                }
            }
        }
        Ok(fields.into())
    }
}
