//! Drift for a reader: in full, or what matters most in a bounded number of lines.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anstyle::Style;

use super::facts::Rank;
use super::lines::Line;
use super::lock::split_source;
use super::sections::{self, Section};
use super::{Drift, State, choose, ignore};
use crate::text;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// Of the default report, less a few that the command adds.
const MOST_LINES: usize = 595;
/// Where a list is wrapped.
const WIDTH: usize = 180;

impl Drift<'_> {
    pub fn report(&self, all: bool) -> String {
        let mut sections = sections::of(self);
        sections.retain(|section| all || section.page.state != State::Undecided);
        let (pages, totals) = (self.pages_and_sources(), self.totals());
        let room = MOST_LINES.saturating_sub(pages.lines().count() + 1);
        let mut body = self.in_full(&sections);
        if !all && body.lines().count() > room {
            sections.retain(|section| section.page.state != State::Deleted);
            body = in_brief(&sections, room);
        }
        pages + &body + &totals
    }

    /// A line for each page that came or went, and for each anchor that is cited and gone.
    fn pages_and_sources(&self) -> String {
        let mut out = String::new();
        for page in &self.pages {
            let (name, size) = (&page.name, text::count(page.prints.len(), "statement"));
            let line = match page.state {
                State::Locked => continue,
                State::New => format!("new page {name}: {size}"),
                State::Undecided => format!(
                    "new page {name}: {size}; list it in {}, with `!` if it states contract",
                    ignore::PATH
                ),
                State::Deleted => {
                    let prints = self.lock.pages.get(name).into_iter().flatten();
                    let ids = prints.flat_map(|print| &print.requirements);
                    let ids = ids.filter(|id| self.suite.requirements.contains_key(*id));
                    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
                    let stated = if ids.is_empty() {
                        "no rule".to_owned()
                    } else {
                        text::some(&ids, 6)
                    };
                    format!("deleted page {name}: it stated {stated}")
                }
            };
            out += &(text::line(&line) + "\n");
        }
        let pages: HashMap<&str, _> = self.pages.iter().map(|it| (&*it.name, it)).collect();
        let mut gone: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for rule in self.suite.requirements.values() {
            let source = rule.source.as_deref().unwrap_or_default();
            let (name, anchor) = split_source(source);
            let was_there = self
                .lock
                .anchors
                .get(name)
                .is_some_and(|it| it.contains_key(anchor));
            let page = pages.get(name).filter(|page| page.state == State::Locked);
            if was_there && page.is_some_and(|page| !page.anchors.contains_key(anchor)) {
                gone.entry(source).or_default().push(&rule.id);
            }
        }
        for (source, ids) in gone {
            out += &format!("gone anchor {source}: cited by {}\n", text::some(&ids, 6));
        }
        if out.is_empty() { out } else { out + "\n" }
    }

    fn in_full(&self, sections: &[Section]) -> String {
        let mut covering: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, case) in self.suite.cases.iter().enumerate() {
            for rule in &case.covers {
                covering.entry(&rule.id).or_default().push(index);
            }
        }
        let describe = |section: &Section| {
            let mut out = heading(section) + "\n";
            for line in &section.lines {
                out += &format!("  {}\n", line.show(4000));
            }
            for id in &section.touched {
                let says = &self.suite.requirements[*id].says;
                out += &format!("    {DIM}requirement{DIM:#} {id}: {says}\n");
            }
            if section.touched.is_empty() && !section.citing.is_empty() {
                let ids = text::some(&section.citing, 6);
                out += &format!("    {DIM}the section has:{DIM:#} {ids}\n");
            }
            let cases = section.touched.iter().filter_map(|id| covering.get(id));
            out + &self.case_lines(cases.flatten().copied().collect()) + "\n"
        };
        by_rank(sections.iter().map(|it| (it.rank(), describe(it))))
    }

    fn case_lines(&self, cases: BTreeSet<usize>) -> String {
        // The rows of a table are edited in one place.
        let mut seen = BTreeSet::new();
        let cases = cases.into_iter().map(|index| &self.suite.cases[index]);
        let mut cases = cases.filter(|case| seen.insert((&case.site.source.path, case.site.span)));
        let mut out = String::new();
        for case in cases.by_ref().take(8) {
            let (path, line) = (&case.site.source.path, case.site.line());
            out += &format!("    {DIM}case{DIM:#} {} ({path}:{line})\n", case.name);
        }
        match cases.count() {
            0 => out,
            more => format!(
                "{out}    {DIM}and {}{DIM:#}\n",
                text::count(more, "more case")
            ),
        }
    }

    fn totals(&self) -> String {
        let new = self.changes.iter().filter(|it| it.was.is_none()).count();
        let removed = self.changes.iter().filter(|it| it.now.is_none()).count();
        let changed = self.changes.len() - new - removed;
        let mut pages = text::count(self.pages.len(), "page");
        if self.ignored > 0 {
            pages += &format!("; {} leaves out {} more", ignore::PATH, self.ignored);
        }
        if self.is_empty() {
            format!("no drift in {pages}\n")
        } else {
            format!("{new} new, {changed} changed, {removed} removed in {pages}\n")
        }
    }
}

/// The weightiest lines that fit. A section with none of them is named at the end.
fn in_brief(sections: &[Section], room: usize) -> String {
    // The headings of the ranks, the last list and the legend need room too.
    let pages: HashSet<&String> = sections.iter().map(|it| &it.page.name).collect();
    let shown = choose::lines(sections, room.saturating_sub(pages.len() + 16));

    let (mut blocks, mut others) = (Vec::new(), BTreeMap::<&str, Vec<String>>::new());
    for (section, shown) in sections.iter().zip(shown) {
        if shown.is_empty() {
            let name = match section.anchor {
                "" => format!("its opening ({})", section.changes),
                anchor => format!("#{anchor} ({})", section.changes),
            };
            others.entry(&section.page.name).or_default().push(name);
            continue;
        }
        let mut block = heading(section);
        if shown.len() < section.lines.len() {
            block += &format!(" [{} more]", section.lines.len() - shown.len());
        }
        let ids = match Vec::from_iter(section.touched.iter().copied()) {
            ids if ids.is_empty() => section.citing.clone(),
            ids => ids,
        };
        if !ids.is_empty() {
            block += &format!("  {DIM}rules: {}{DIM:#}", text::some(&ids, 3));
        }
        for at in shown {
            block += &format!("\n  {}", section.lines[at].show(320));
        }
        blocks.push((section.rank(), block + "\n"));
    }
    let mut out = by_rank(blocks.into_iter());
    if !others.is_empty() {
        out += &format!("\n{BOLD}== Lesser changes, and how many =={BOLD:#}\n");
    }
    for (page, names) in others {
        out += &(text::line(&format!("{page}: {}", text::some(&names, 10))) + "\n");
    }
    out + "\n* shape, + new, ~ changed, - removed. --all shows every change, with its requirements and cases.\n"
}

fn by_rank(blocks: impl Iterator<Item = (Rank, String)>) -> String {
    let (mut out, mut last) = (String::new(), None);
    for (rank, block) in blocks {
        if last.replace(rank) != Some(rank) {
            let title = match rank {
                Rank::Route => "Routes",
                Rank::Status => "Statuses",
                Rank::Field => "Fields",
                Rank::Number => "Numbers",
                Rank::Quote => "Quoted strings",
                Rank::Prose => "Prose",
            };
            let gap = if out.is_empty() || out.ends_with("\n\n") {
                ""
            } else {
                "\n"
            };
            out += &format!("{gap}{BOLD}== {title} =={BOLD:#}\n");
        }
        out += &block;
    }
    out
}

fn heading(section: &Section) -> String {
    let source = format!("{BOLD}{}{BOLD:#}", text::line(&section.source()));
    match section.remarks.as_slice() {
        [] => source,
        remarks => format!("{source} ({})", text::line(&remarks.join(", "))),
    }
}

impl Line {
    pub fn show(&self, most_characters: usize) -> String {
        let mut shown = format!("{} {}", self.sign, text::head(&self.text, most_characters));
        if !self.was.is_empty() {
            shown += &format!(" [had: {}]", text::some(&self.was, most_characters / 25));
        }
        text::line(&shown)
    }
}

/// Joins items, and starts a new line where one would grow too long.
pub fn wrap<T: AsRef<str>>(items: impl IntoIterator<Item = T>, separator: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        let item = item.as_ref();
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH => line.extend([separator, item]),
            _ => lines.push(item.to_owned()),
        }
    }
    lines
}

/// A heading and every id, or nothing if there is none.
pub fn list(heading: &str, ids: Vec<&String>) -> String {
    match wrap(ids, ", ").as_slice() {
        [] => String::new(),
        [line] => format!("{heading}: {line}\n"),
        lines => format!("{heading}:\n  {}\n", lines.join(",\n  ")),
    }
}
