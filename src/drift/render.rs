//! Drift for a reader: in full, or what matters most in a bounded number of lines.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anstyle::Style;

use super::facts::Rank;
use super::lines::some_rules;
use super::page::{Page, State};
use super::place::{is_in_operation, split_source};
use super::sections::{self, Presence, Section};
use super::{Drift, choose, ignore};
use crate::text;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// Of the default report, less a few that the command adds.
const MOST_LINES: usize = 595;
/// How many cases are named under a section.
const MOST_CASES: usize = 8;

impl Drift<'_> {
    pub fn report(&self, all: bool) -> String {
        let mut sections = sections::of(self);
        sections.retain(|section| all || section.page.state != State::Undecided);
        let mut preface = self.pages_that_came_or_went() + &self.gone_anchors();
        if !preface.is_empty() {
            preface.push('\n');
        }
        let room = MOST_LINES.saturating_sub(preface.lines().count() + 1);
        let mut body = self.in_full(&sections);
        if !all && body.lines().count() > room {
            sections.retain(|section| section.page.state != State::Deleted);
            body = in_brief(&sections, room);
        }
        preface + &body + &self.totals()
    }

    fn pages_that_came_or_went(&self) -> String {
        let mut out = String::new();
        for page in &self.pages {
            let name = &page.name;
            let size = text::count(page.fingerprints.len(), "statement");
            let line = match page.state {
                State::Locked => continue,
                State::New => format!("new page {name}: {size}"),
                State::Undecided => format!(
                    "new page {name}: {size}; list it in {}, with `!` if it states contract",
                    ignore::PATH
                ),
                State::Deleted => {
                    let locked = self.lock.fingerprints_of(name);
                    let ids = locked.iter().flat_map(|it| &it.requirements);
                    let ids = ids.filter(|id| self.suite.requirements.contains_key(*id));
                    let stated = some_rules(&ids.collect(), 6);
                    format!("deleted page {name}: it stated {stated}")
                }
            };
            out += &(text::line(&line) + "\n");
        }
        out
    }

    /// A line for each anchor that is cited, and that its page no longer has.
    fn gone_anchors(&self) -> String {
        let pages: HashMap<&str, &Page> = self.pages.iter().map(|it| (&*it.name, it)).collect();
        let mut gone: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for rule in self.suite.requirements.values() {
            let source = rule.source.as_deref().unwrap_or_default();
            let (name, anchor) = split_source(source);
            if let Some(page) = pages.get(name)
                && let Some(locked_anchors) = self.lock.anchors.get(name)
                && page.state == State::Locked
                && locked_anchors.contains_key(anchor)
                && !page.anchors.contains_key(anchor)
            {
                gone.entry(source).or_default().push(&rule.id);
            }
        }
        let mut out = String::new();
        for (source, ids) in gone {
            out += &format!("gone anchor {source}: cited by {}\n", text::some(&ids, 6));
        }
        out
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
        for case in cases.by_ref().take(MOST_CASES) {
            let (path, line) = (&case.site.source.path, case.site.line());
            out += &format!("    {DIM}case{DIM:#} {} ({path}:{line})\n", case.name);
        }
        let more = cases.count();
        if more > 0 {
            out += &format!("    {DIM}and {}{DIM:#}\n", text::count(more, "more case"));
        }
        out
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

    let mut blocks = Vec::new();
    let mut others: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (section, shown) in sections.iter().zip(shown) {
        if shown.is_empty() {
            let name = match section.anchor {
                "" => format!("its opening ({})", section.change_count),
                anchor => format!("#{anchor} ({})", section.change_count),
            };
            others.entry(&section.page.name).or_default().push(name);
        } else {
            blocks.push((section.rank(), section_in_brief(section, &shown)));
        }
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

/// `shown` are indexes into its lines.
fn section_in_brief(section: &Section, shown: &BTreeSet<usize>) -> String {
    let mut out = heading(section);
    if shown.len() < section.lines.len() {
        out += &format!(" [{} more]", section.lines.len() - shown.len());
    }
    let ids = if section.touched.is_empty() {
        section.citing.clone()
    } else {
        section.touched.iter().copied().collect()
    };
    if !ids.is_empty() {
        out += &format!("  {DIM}rules: {}{DIM:#}", text::some(&ids, 3));
    }
    for &index in shown {
        out += &format!("\n  {}", section.lines[index].show(320));
    }
    out + "\n"
}

/// Joins blocks of text, with a title wherever the rank changes.
fn by_rank(blocks: impl Iterator<Item = (Rank, String)>) -> String {
    let mut out = String::new();
    let mut last_rank = None;
    for (rank, block) in blocks {
        if last_rank != Some(rank) {
            last_rank = Some(rank);
            let title = match rank {
                Rank::Route => "Routes",
                Rank::Status => "Statuses",
                Rank::Field => "Fields",
                Rank::Number => "Numbers",
                Rank::Quote => "Quoted strings",
                Rank::Prose => "Prose",
            };
            if !out.is_empty() && !out.ends_with("\n\n") {
                out.push('\n');
            }
            out += &format!("{BOLD}== {title} =={BOLD:#}\n");
        }
        out += &block;
    }
    out
}

fn heading(section: &Section) -> String {
    let source = format!("{BOLD}{}{BOLD:#}", text::line(&section.source()));
    match section.presence {
        Presence::New => format!("{source} (new)"),
        Presence::Gone => format!("{source} (gone)"),
        Presence::Kept if is_in_operation(section.place) && section.anchor != section.place => {
            format!("{source} ({})", text::line(section.place))
        }
        Presence::Kept => source,
    }
}
