//! Drift as a case file to fill in.

use std::collections::HashMap;

use serde_json::Value;

use super::Drift;
use super::lines::{Line, Sign};
use super::page::State;
use super::sections::{self, Presence, Section};
use crate::text;

const ADVICE: &str = "\
# For each section: name the rule, say it in your own words and give it steps. Copy the stub for each further rule,
# or delete it if there is none. The comments quote the docs, so delete them too.";

impl Drift<'_> {
    /// A requirement and a case for each section that says something new. `lint` refuses them until
    /// they are filled in.
    pub fn skeleton(&self) -> Option<String> {
        let since = self.suite.revisions.chosen_later();
        let since = since.map_or(String::new(), |date| format!("    since: {date}\n"));
        let (mut requirements, mut cases) = (String::new(), String::new());
        let mut uses_of_names: HashMap<String, usize> = HashMap::new();
        for section in sections::of(self) {
            let is_news = |line: &&Line| line.novelty > 0 && line.sign != Sign::Removed;
            let news: Vec<&Line> = section.lines.iter().filter(is_news).collect();
            if news.is_empty()
                || section.page.state == State::Undecided
                || section.presence == Presence::Gone
            {
                continue;
            }
            let name = name(&section);
            let id = self.unused_id(&name, uses_of_names.entry(name.clone()).or_default());
            for line in news {
                requirements += &format!("  # {}\n", line.show(1000));
            }
            if !section.citing.is_empty() {
                let ids = text::some(&section.citing, 12);
                requirements += &format!("  # The section has: {ids}\n");
            }
            let source = Value::from(section.source());
            requirements +=
                &format!("  {id}:\n{since}    level: must\n    says:\n    source: {source}\n\n");
            cases += &format!(
                "  - id: {id}\n{since}    covers: [{id}]\n    given: {{ people: [alice], agents: [bot] }}\n    steps: []\n"
            );
        }
        (!cases.is_empty())
            .then(|| format!("{ADVICE}\n\nrequirements:\n{requirements}cases:\n{cases}"))
    }

    /// `new.NAME`, then `new.NAME.2` and so on, past those that the suite has.
    fn unused_id(&self, name: &str, uses: &mut usize) -> String {
        loop {
            *uses += 1;
            let id = match *uses {
                1 => format!("new.{name}"),
                number => format!("new.{name}.{number}"),
            };
            if !self.suite.requirements.contains_key(&id) {
                return id;
            }
        }
    }
}

/// Such as `limits-rate-limits`, or `sendmessage` for an operation.
fn name(section: &Section) -> String {
    let page = section.page.name.rsplit('/').next().unwrap_or_default();
    let page = if section.page.is_openapi() { "" } else { page };
    let whole = format!("{page} {}", section.anchor).to_ascii_lowercase();
    let words = whole.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(8).collect();
    if words.is_empty() {
        "section".to_owned()
    } else {
        words.join("-")
    }
}
