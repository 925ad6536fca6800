//! What a send is made of: how many text parts, and whom they mention.

use serde_json::{Value, json};

use super::act::{Actor, one_fewer};
use super::state::id_of;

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
            pieces.extend((part > 0).then_some(number.as_str()));
            pieces.join(" ")
        };
        (0..self.parts).map(text).collect()
    }

    /// The argument of `message.send` or `send` that holds the content, with its name.
    pub fn as_json(&self, words: &str) -> (&'static str, Value) {
        if *self == Self::PLAIN {
            return ("text", words.into());
        }
        let part = |(index, text)| {
            let (mut start, mut mentions) = (0, Vec::new());
            for name in self.mentioned_in(index) {
                mentions.push(
                    json!({ "start": start, "length": name.len(), "participant_id": id_of(name) }),
                );
                start += name.len() + 1;
            }
            let mut part = json!({ "type": "text", "text": text });
            if !mentions.is_empty() {
                part["mentions"] = mentions.into();
            }
            part
        };
        let texts = self.texts(words).into_iter();
        ("parts", texts.enumerate().map(part).collect())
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

    /// The shapes with one mention or one part less.
    pub fn simpler(&self) -> Vec<Self> {
        let parts = self.parts;
        let mut simpler: Vec<_> = one_fewer(&self.mentions)
            .map(|mentions| Self { parts, mentions })
            .collect();
        simpler.extend((parts > 1).then(|| Self {
            parts: parts - 1,
            ..self.clone()
        }));
        simpler
    }

    fn mentioned_in(&self, part: usize) -> impl Iterator<Item = Actor> {
        let from_the_end = self.parts - 1 - part;
        let names = self.mentions.iter().copied();
        names.skip(from_the_end).step_by(self.parts)
    }
}
