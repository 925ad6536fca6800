//! The changes by section and operation.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::compare::Change;
use super::facts::{Facts, Rank};
use super::lines::{self, Known, Line};
use super::lock::{Print, join_source};
use super::{Drift, Page, openapi};

pub struct Section<'a> {
    pub page: &'a Page,
    /// As a requirement cites it.
    pub anchor: &'a str,
    /// The route of an operation, and whether the section is new or gone.
    pub remarks: Vec<&'a str>,
    /// The shape first, and then in the order of their ranks.
    pub lines: Vec<Line>,
    pub changes: usize,
    /// The requirements of the statements that changed.
    pub touched: BTreeSet<&'a str>,
    /// The requirements that cite it.
    pub citing: Vec<&'a str>,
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

/// What the docs had before, and what they have now.
fn before_and_after<'a>(drift: &'a Drift) -> [Known<'a>; 2] {
    let (mut before, mut after) = (Known::default(), Known::default());
    let given: HashSet<&String> = drift.pages.iter().map(|page| &page.name).collect();
    for (name, prints) in &drift.lock.pages {
        before.add(name, prints);
        if !given.contains(name) {
            after.add(name, prints);
        }
    }
    for page in &drift.pages {
        after.add(&page.name, &page.prints);
    }
    let anchors = drift
        .pages
        .iter()
        .map(|page| &page.anchors)
        .chain(drift.lock.anchors.values());
    let places: Vec<&str> = anchors.flatten().map(|(_, place)| place.as_str()).collect();
    before.operations = Facts::of_example(&places.join(" "));
    after.operations = before.operations.clone();
    [before, after]
}

/// What matters most comes first, and within a rank the OpenAPI file does.
pub fn of<'a>(drift: &'a Drift) -> Vec<Section<'a>> {
    let [before, after] = before_and_after(drift);
    let mut anchors = HashMap::new();
    for page in &drift.pages {
        let locked = drift.lock.anchors.get(&page.name).into_iter().flatten();
        for (anchor, place) in locked.chain(&page.anchors) {
            if openapi::is_a_place(place) {
                anchors.insert((page.name.as_str(), place.as_str()), anchor.as_str());
            }
        }
    }
    let mut citing: HashMap<&str, Vec<&str>> = HashMap::new();
    for rule in drift.suite.requirements.values() {
        let source = rule.source.as_deref().unwrap_or_default();
        citing.entry(source).or_default().push(&rule.id);
    }
    let mut grouped: BTreeMap<(usize, &str), Vec<&Change>> = BTreeMap::new();
    for change in &drift.changes {
        let now = change.now.map(|now| &drift.pages[change.page].prints[now]);
        let place = now.or(change.was.as_ref()).map_or("", Print::section);
        grouped
            .entry((change.page, place))
            .or_default()
            .push(change);
    }

    let mut sections = Vec::new();
    for ((page, place), changes) in grouped {
        let page = &drift.pages[page];
        let key = (page.name.as_str(), place);
        let anchor = anchors.get(&key).copied().unwrap_or(place);
        let has_facts = drift.lock.anchors.contains_key(&page.name);
        let mut lines = lines::of(page, &changes, [&before, &after], has_facts);
        let is_a_route = openapi::is_a_route(place);
        let stays = before.has_section(&page.name, place) && after.has_section(&page.name, place);
        let mut remarks = Vec::from_iter((is_a_route && stays && anchor != place).then_some(place));
        if !before.has_section(&page.name, place) {
            remarks.push("new");
            lines.extend(is_a_route.then(|| Line::shape(Rank::Route, format!("+{place}"))));
        } else if !after.has_section(&page.name, place) {
            remarks.push("gone");
            // An operation or a component takes its parts with it.
            if openapi::is_a_place(place) {
                let rank = if is_a_route { Rank::Route } else { Rank::Field };
                lines = vec![Line::shape(rank, format!("-{place}"))];
            }
        }
        lines.sort_by_key(|line| (line.sign != '*', line.rank));
        let tied = changes
            .iter()
            .flat_map(|it| &it.was)
            .flat_map(|it| &it.requirements);
        let tied = tied.filter(|id| drift.suite.requirements.contains_key(*id));
        let source = join_source(&page.name, anchor);
        sections.push(Section {
            page,
            anchor,
            remarks,
            lines,
            changes: changes.len(),
            touched: tied.map(String::as_str).collect(),
            citing: citing.get(source.as_str()).cloned().unwrap_or_default(),
        });
    }
    sections.sort_by_key(|section| (section.rank(), !section.page.is_openapi()));
    sections
}
