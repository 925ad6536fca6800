//! Who did what before a breach, a line for each act.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Describer;
use crate::outcome::Diff;
use crate::record::{Act, Breach, Exchange};

const LONGEST_WORD: usize = 90;

impl Describer<'_> {
    /// Its last line is about the exchange that went wrong, if there is one.
    pub(super) fn story(&self, breach: &Breach) -> Vec<String> {
        let mut lines: Vec<_> = breach.story.acts.iter().map(|act| self.act(act)).collect();
        let last_told = breach.story.acts.last().and_then(|act| act.answer);
        // What the control API gave is told by the act alone, unless it went wrong.
        let is_telling =
            |exchange: &&Arc<Exchange>| exchange.status() != 200 || self.is_documented(exchange);
        if let Some(exchange) = breach.exchange.as_ref().filter(is_telling)
            && last_told.is_none_or(|(id, _)| id != exchange.id)
        {
            lines.push(self.call(exchange));
        }
        lines
    }

    pub(super) fn names_in(&self, diff: &Diff, breach: &Breach) -> BTreeMap<String, String> {
        let quoted = diff.0.iter().flat_map(|line| line.text.split('"'));
        let named = quoted.filter_map(|id| Some((id, breach.story.names.get(id)?)));
        named
            .map(|(id, name)| (id.to_owned(), self.redactor.short_line(name, LONGEST_WORD)))
            .collect()
    }

    fn is_documented(&self, Exchange { request, .. }: &Exchange) -> bool {
        let path = self.base.path_of(&request.url);
        path.is_some_and(|path| self.contract.route(request.method.as_str(), path).is_some())
    }

    fn act(&self, Act { words, answer }: &Act) -> String {
        let words = words
            .iter()
            .map(|word| self.redactor.short_line(word, LONGEST_WORD));
        words
            .chain(answer.map(|(_, status)| outcome(status)))
            .collect()
    }

    fn call(&self, exchange: &Exchange) -> String {
        let shown = self.exchange(exchange, 0);
        let actor = shown.actor.as_deref().unwrap_or("the harness");
        format!(
            "seen when {actor} calls {}{}",
            shown.request,
            outcome(exchange.status())
        )
    }
}

fn outcome(status: u16) -> String {
    match status {
        0 => " -> no answer".to_owned(),
        _ => format!(" -> {status}"),
    }
}
