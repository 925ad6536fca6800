//! Who did what before a breach, a line for each act.

use std::collections::BTreeMap;

use super::Describer;
use crate::outcome::Diff;
use crate::record::{Act, Breach, Exchange};

const LONGEST_WORD: usize = 90;

impl Describer<'_> {
    /// Its last line is about the exchange that went wrong, if there is one.
    pub(super) fn story(&self, breach: &Breach) -> Vec<String> {
        let mut lines: Vec<_> = breach.story.acts.iter().map(|act| self.act(act)).collect();
        let Some(exchange) = &breach.exchange else {
            return lines;
        };
        let last_answer = breach.story.acts.last().and_then(|act| act.answer);
        let is_told = last_answer.is_some_and(|(id, _)| id == exchange.id);
        // What the control API gave is told by the act alone, unless it went wrong.
        let is_worth_telling =
            exchange.status() != 200 || self.route_of(&exchange.request).is_some();
        if is_worth_telling && !is_told {
            lines.push(self.call(exchange));
        }
        lines
    }

    /// The story's names for the ids that a diff quotes.
    pub(super) fn names_in(&self, diff: &Diff, breach: &Breach) -> BTreeMap<String, String> {
        let mut names = BTreeMap::new();
        for id in diff.0.iter().flat_map(|line| line.text.split('"')) {
            if let Some(name) = breach.story.names.get(id) {
                names.insert(id.to_owned(), self.redactor.short_line(name, LONGEST_WORD));
            }
        }
        names
    }

    fn act(&self, Act { words, answer }: &Act) -> String {
        let mut line = String::new();
        for word in words {
            line += &self.redactor.short_line(word, LONGEST_WORD);
        }
        if let Some((_, status)) = answer {
            line += &arrow_to(*status);
        }
        line
    }

    fn call(&self, exchange: &Exchange) -> String {
        let shown = self.exchange(exchange, 0);
        let actor = shown.actor.as_deref().unwrap_or("the harness");
        format!(
            "seen when {actor} calls {}{}",
            shown.request,
            arrow_to(exchange.status())
        )
    }
}

fn arrow_to(status: u16) -> String {
    match status {
        0 => " -> no answer".to_owned(),
        _ => format!(" -> {status}"),
    }
}
