//! A tree that remembers where each node was written.

use std::sync::Arc;

use serde_json::{Number, Value};

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Null,
    Bool(bool),
    Number(Number),
    Text(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Arc<str>,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn empty() -> Self {
        Self {
            span: Span::default(),
            data: Data::Map([].into()),
        }
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.data {
            Data::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .find(|entry| &*entry.key == key)
            .map(|entry| &entry.value)
    }

    /// A list's items, or else the node alone.
    pub fn one_or_many(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The list under a key, or its one value. Empty if the key is absent.
    pub fn list_at(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Self::one_or_many)
    }

    pub fn to_json(&self) -> Value {
        match &self.data {
            Data::Null => Value::Null,
            Data::Bool(flag) => (*flag).into(),
            Data::Number(number) => number.clone().into(),
            Data::Text(text) => (**text).into(),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Map(entries) => entries
                .iter()
                .map(|entry| (&*entry.key, entry.value.to_json()))
                .collect(),
        }
    }

    /// How many nodes this stands for with its aliases expanded, and how deep they nest.
    pub fn size(&self) -> (usize, usize) {
        let around = |(nodes, depth): (usize, usize), child: &Node| {
            let (child_nodes, child_depth) = child.size();
            (nodes + child_nodes, depth.max(child_depth + 1))
        };
        match &self.data {
            Data::List(items) => items.iter().fold((1, 1), around),
            Data::Map(entries) => entries
                .iter()
                .map(|entry| &entry.value)
                .fold((1, 1), around),
            // Long text weighs more, or aliases could multiply it without bound.
            Data::Text(text) => (1 + text.len() / 64, 0),
            _ => (1, 0),
        }
    }
}
