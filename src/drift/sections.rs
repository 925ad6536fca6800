//! The changes by section and operation.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Drift;
use super::compare::Change;
use super::fact_index::BeforeAndAfter;
use super::facts::Rank;
use super::lines::{self, Line, Sign};
use super::page::Page;
use super::place::{is_in_operation, is_in_operation_or_component, join_source};
use super::statement::Fingerprint;

pub struct Section<'a> {
    pub page: &'a Page,
    /// As a requirement cites it.
    pub anchor: &'a str,
    /// As the lock knows it. For an operation, this is its route, and the anchor its id.
    pub place: &'a str,
    pub presence: Presence,
    /// The shape first, and then in the order of their ranks.
    pub lines: Vec<Line>,
    pub change_count: usize,
    /// The requirements of the statements that changed.
    pub touched: BTreeSet<&'a str>,
    /// The requirements that cite it.
    pub citing: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    New,
    Kept,
    Gone,
}

impl Section<'_> {
    pub fn source(&self) -> String {
        join_source(&self.page.name, self.anchor)
    }

    pub fn rank(&self) -> Rank {
        self.lines
            .iter()
            .map(|line| line.rank)
            .min()
            .unwrap_or(Rank::Prose)
    }
}

/// What matters most comes first, and within a rank the OpenAPI file does.
pub fn of<'a>(drift: &'a Drift) -> Vec<Section<'a>> {
    let docs = BeforeAndAfter::new(&drift.lock, &drift.pages);
    let anchors = openapi_anchors(drift);
    let mut citing: HashMap<&str, Vec<&str>> = HashMap::new();
    for rule in drift.suite.requirements.values() {
        let source = rule.source.as_deref().unwrap_or_default();
        citing.entry(source).or_default().push(&rule.id);
    }

    let mut sections = Vec::new();
    for ((page, place), changes) in changes_by_section(drift) {
        let page = &drift.pages[page];
        let anchor = anchors.get(&(&page.name, place)).copied().unwrap_or(place);
        let presence = if !docs.before.has_section(&page.name, place) {
            Presence::New
        } else if !docs.after.has_section(&page.name, place) {
            Presence::Gone
        } else {
            Presence::Kept
        };

        let mut lines = lines::of(page, &changes, &docs, drift.lock.has_facts_of(&page.name));
        let is_operation = is_in_operation(place);
        if presence == Presence::New && is_operation {
            lines.push(Line::shape(Rank::Route, format!("+{place}")));
        } else if presence == Presence::Gone && is_in_operation_or_component(place) {
            // It takes its parts with it, so they need no lines.
            let rank = if is_operation {
                Rank::Route
            } else {
                Rank::Field
            };
            lines = vec![Line::shape(rank, format!("-{place}"))];
        }
        lines.sort_by_key(|line| (line.sign != Sign::Shape, line.rank));

        let locked = changes.iter().filter_map(|change| change.was.as_ref());
        let ids = locked.flat_map(|it| &it.requirements).map(String::as_str);
        let touched = ids.filter(|id| drift.suite.requirements.contains_key(*id));
        let source = join_source(&page.name, anchor);
        sections.push(Section {
            page,
            anchor,
            place,
            presence,
            lines,
            change_count: changes.len(),
            touched: touched.collect(),
            citing: citing.get(source.as_str()).cloned().unwrap_or_default(),
        });
    }
    sections.sort_by_key(|section| (section.rank(), !section.page.is_openapi()));
    sections
}

/// By the index of the page, and the section.
fn changes_by_section<'a>(drift: &'a Drift) -> BTreeMap<(usize, &'a str), Vec<&'a Change>> {
    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in &drift.changes {
        let latest = change.latest(&drift.pages[change.page]);
        let key = (change.page, latest.map_or("", Fingerprint::section));
        grouped.entry(key).or_default().push(change);
    }
    grouped
}

/// The anchor of each operation and component, by page and place.
fn openapi_anchors<'a>(drift: &'a Drift) -> HashMap<(&'a str, &'a str), &'a str> {
    let mut anchors = HashMap::new();
    for page in &drift.pages {
        let locked = drift.lock.anchors.get(&page.name).into_iter().flatten();
        for (anchor, place) in locked.chain(&page.anchors) {
            if is_in_operation_or_component(place) {
                anchors.insert((page.name.as_str(), place.as_str()), anchor.as_str());
            }
        }
    }
    anchors
}
