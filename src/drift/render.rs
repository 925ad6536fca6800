//! Drift for a reader, and as a case file to fill in.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use serde_json::Value;

use super::compare::Change;
use super::{Drift, Kind};
use crate::text;

const DIM: Style = Style::new().dimmed();

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A place as a requirement's `source` gives it.
pub fn source(page: &str, place: &str) -> String {
    if place.is_empty() {
        page.to_owned()
    } else {
        format!("{page}#{place}")
    }
}

impl Display for Drift<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = [0; 3];
        for Change { page, now, was } in &self.changes {
            let page = &self.pages[*page];
            let (slot, label, colour, print) = match (now, was) {
                (Some(now), None) => (0, "NEW", AnsiColor::Green, &page.prints[*now]),
                (Some(now), Some(_)) => (1, "CHANGED", AnsiColor::Yellow, &page.prints[*now]),
                (None, Some(was)) => (2, "REMOVED", AnsiColor::Red, was),
                (None, None) => continue,
            };
            counts[slot] += 1;
            let (style, source) = (colour.on_default().bold(), source(&page.name, &print.at));
            writeln!(
                f,
                "{style}{label:<7}{style:#} {} {DIM}({} {}){DIM:#}",
                text::line(&source),
                print.kind,
                text::line(&print.hash)
            )?;
            now.iter().try_for_each(|now| {
                writeln!(
                    f,
                    "        > {}",
                    text::head(&text::line(&page.statements[*now].text), 4000)
                )
            })?;

            let rules = || self.suite.requirements.values();
            if was.is_none() {
                let nearby: Vec<&str> = rules()
                    .filter(|rule| rule.source.as_ref() == Some(&source))
                    .map(|rule| rule.id.as_str())
                    .collect();
                if !nearby.is_empty() {
                    writeln!(
                        f,
                        "        {DIM}the section has:{DIM:#} {}",
                        text::some(&nearby, 6)
                    )?;
                }
            } else if print.requirements.is_empty() {
                writeln!(f, "        {DIM}it stated no rule{DIM:#}")?;
            } else {
                let tied: Vec<_> = rules()
                    .filter(|rule| print.requirements.contains(&rule.id))
                    .collect();
                tied.iter().try_for_each(|rule| {
                    writeln!(
                        f,
                        "        {DIM}requirement{DIM:#} {}: {}",
                        rule.id, rule.says
                    )
                })?;
                let affected = self.suite.cases.iter().filter(|case| {
                    case.covers
                        .iter()
                        .any(|rule| print.requirements.contains(&rule.id))
                });
                // The rows of a table are edited in one place.
                let mut seen = BTreeSet::new();
                let affected =
                    affected.filter(|case| seen.insert((&case.site.source.path, case.site.span)));
                let affected: Vec<String> = affected
                    .map(|case| {
                        format!(
                            "{} ({}:{})",
                            case.name,
                            case.site.source.path,
                            case.site.line()
                        )
                    })
                    .collect();
                affected
                    .iter()
                    .take(8)
                    .try_for_each(|case| writeln!(f, "        {DIM}case{DIM:#} {case}"))?;
                if affected.len() > 8 {
                    writeln!(
                        f,
                        "        {DIM}and {} more cases{DIM:#}",
                        affected.len() - 8
                    )?;
                }
            }
            writeln!(f)?;
        }
        let pages = text::count(self.pages.len(), "page");
        match counts {
            [0, 0, 0] => writeln!(f, "no drift in {pages}"),
            [new, changed, removed] => writeln!(
                f,
                "{new} new, {changed} changed, {removed} removed in {pages}"
            ),
        }
    }
}

impl Drift<'_> {
    /// A requirement and a case for each new statement. `lint` refuses them until they are filled in.
    pub fn skeleton(&self) -> Option<String> {
        let (mut requirements, mut cases, mut seen) =
            (String::new(), String::new(), BTreeSet::new());
        // A statement that had no rule may have gained one.
        for change in self.changes.iter().filter(|change| {
            change
                .was
                .as_ref()
                .is_none_or(|was| was.requirements.is_empty())
        }) {
            let page = &self.pages[change.page];
            let Some(now) = change
                .now
                .filter(|now| seen.insert(&page.prints[*now].hash))
            else {
                continue;
            };
            let (id, source) = (
                format!("new.{}", page.prints[now].hash),
                Value::from(source(&page.name, &page.prints[now].at)),
            );
            let quote = text::head(&text::line(&page.statements[now].text), 1000);
            let _ = write!(
                requirements,
                "  # {quote}\n  {id}:\n    level: must\n    says:\n    source: {source}\n"
            );
            let _ = write!(
                cases,
                "  - id: {id}\n    covers: [{id}]\n    given: {{ people: [alice], agents: [bot] }}\n    steps: []\n"
            );
        }
        let advice = "# For each statement: name it, say its rule in your own words and give it steps, or delete it if it has no rule.";
        (!cases.is_empty())
            .then(|| format!("{advice}\n\nrequirements:\n{requirements}\ncases:\n{cases}"))
    }
}
