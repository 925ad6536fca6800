//! What a send is made of: how many text parts, and whom they mention.

use serde_json::{Value, json};

use super::actors::{Actor, id_of};

pub const MOST_PARTS: usize = 3;

#[derive(Clone, PartialEq)]
pub struct Shape {
    /// Each becomes a message. Together those are a *batch*.
    pub parts: usize,
    /// The first is in the last part, the second in the part before, and so on round.
    pub mentions: Vec<Actor>,
}

impl Shape {
    pub const PLAIN: Self = Self {
        parts: 1,
        mentions: Vec::new(),
    };

    /// The text of each part: the names that it mentions, these words, and after the first its number.
    pub fn texts(&self, words: &str) -> Vec<String> {
        let text = |part| {
            let mut pieces: Vec<&str> = self.mentioned_in(part).collect();
            let number = format!("part {}", part + 1);
            pieces.push(words);
            if part > 0 {
                pieces.push(&number);
            }
            pieces.join(" ")
        };
        (0..self.parts).map(text).collect()
    }

    /// The argument of `message.send` or `send` that holds the content, with its name.
    pub fn as_json(&self, words: &str) -> (&'static str, Value) {
        if *self == Self::PLAIN {
            return ("text", words.into());
        }
        let mut parts = Vec::new();
        for (index, text) in self.texts(words).into_iter().enumerate() {
            let mut part = json!({ "type": "text", "text": text });
            let mentions = self.mention_ranges(index);
            if !mentions.is_empty() {
                part["mentions"] = mentions.into();
            }
            parts.push(part);
        }
        ("parts", parts.into())
    }

    /// The names stand at the start of a part's text, each with a space after it.
    fn mention_ranges(&self, part: usize) -> Vec<Value> {
        let mut ranges = Vec::new();
        let mut start = 0;
        for name in self.mentioned_in(part) {
            let length = name.len();
            ranges.push(json!({ "start": start, "length": length, "participant_id": id_of(name) }));
            start += length + 1;
        }
        ranges
    }

    /// The same for `stream`, which cannot mention anyone.
    pub fn as_stream(&self, words: &str) -> (&'static str, Value) {
        if *self == Self::PLAIN {
            return ("text", words.into());
        }
        let mut frames = vec![json!({ "type": "start" })];
        for (index, text) in self.texts(words).into_iter().enumerate() {
            let id = format!("block{index}");
            frames.extend([
                json!({ "type": "text-start", "id": id }),
                json!({ "type": "text-delta", "id": id, "delta": text }),
                json!({ "type": "text-end", "id": id }),
            ]);
        }
        frames.push(json!({ "type": "finish", "finishReason": "stop" }));
        frames.push(json!("[DONE]"));
        ("frames", frames.into())
    }

    fn mentioned_in(&self, part: usize) -> impl Iterator<Item = Actor> {
        let from_the_end = self.parts - 1 - part;
        let names = self.mentions.iter().copied();
        names.skip(from_the_end).step_by(self.parts)
    }
}
