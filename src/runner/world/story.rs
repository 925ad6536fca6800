//! The last acts of an attempt, and the names by which they speak of ids.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use serde_json::Value;

use crate::record::{Act, Exchange, Story};

const KEPT_ACTS: usize = 10;

/// Acts are counted from 1.
#[derive(Clone, Copy)]
pub struct ActNumber(usize);

impl ActNumber {
    /// For what the runner does for its own ends.
    pub const UNTOLD: Self = Self(0);
}

#[derive(Default)]
pub struct StoryLog {
    names: Mutex<HashMap<String, String>>,
    acts: Mutex<Acts>,
}

#[derive(Default)]
struct Acts {
    left_out: usize,
    last: VecDeque<Act>,
}

impl StoryLog {
    /// An id keeps the first name that it gets.
    pub fn name(&self, id: &str, name: &str) {
        let mut names = self.names.lock().unwrap();
        names
            .entry(id.to_owned())
            .or_insert_with(|| name.to_owned());
    }

    /// Names the first id in a mapping, or in the one mapping that it wraps.
    pub fn name_id_in(&self, value: &Value, name: &str) {
        let Value::Object(fields) = value else { return };
        let is_id = |key: &str| key == "id" || key.ends_with("_id");
        match fields.iter().find(|(key, _)| is_id(key)) {
            Some((_, Value::String(id))) => self.name(id, name),
            None if fields.len() == 1 => fields
                .values()
                .for_each(|inner| self.name_id_in(inner, name)),
            _ => {}
        }
    }

    pub fn name_of(&self, id: &str) -> Option<String> {
        self.names.lock().unwrap().get(id).cloned()
    }

    pub fn add(&self, words: Vec<String>) -> ActNumber {
        let mut acts = self.acts.lock().unwrap();
        if acts.last.len() == KEPT_ACTS {
            acts.last.pop_front();
            acts.left_out += 1;
        }
        acts.last.push_back(Act {
            words,
            answer: None,
        });
        ActNumber(acts.left_out + acts.last.len())
    }

    pub fn note_answer(&self, ActNumber(number): ActNumber, exchange: &Exchange) {
        let mut acts = self.acts.lock().unwrap();
        if let Some(index) = number.checked_sub(acts.left_out + 1) {
            acts.last[index].answer = Some((exchange.id, exchange.status()));
        }
    }

    pub fn so_far(&self) -> Story {
        let acts = self.acts.lock().unwrap();
        Story {
            left_out: acts.left_out,
            names: self.names.lock().unwrap().clone(),
            acts: acts.last.iter().cloned().collect(),
        }
    }
}
