//! The layout of the state machine that the requirements' transitions describe.
//! It reads like a sequence chart: a column for each state, and a row for each transition.

use std::cmp::Ordering;

use crate::outcome::RequirementResult;

const COLUMN_WIDTH: usize = 170;
const ROW_HEIGHT: usize = 34;
const LEFT: usize = 60;
const TOP: usize = 76;
const MOST_STATES: usize = 12;

/// A state, what happens in it, and the state that follows.
type Transition = [String; 3];

pub struct StateChart<'a> {
    pub width: usize,
    pub height: usize,
    /// Each with the x of its column.
    pub states: Vec<(&'a str, usize)>,
    pub arrows: Vec<Arrow<'a>>,
}

pub struct Arrow<'a> {
    pub judged: &'a RequirementResult,
    pub transition: &'a Transition,
    /// SVG path data, with the arrow's head.
    pub path: String,
    pub label_at: (usize, usize),
}

impl<'a> StateChart<'a> {
    pub fn draw(requirements: &'a [RequirementResult]) -> Option<Self> {
        let mut rules: Vec<_> = requirements
            .iter()
            .filter_map(|judged| Some((judged, judged.requirement.transition.as_ref()?)))
            .collect();
        let transitions: Vec<_> = rules.iter().map(|(_, transition)| *transition).collect();
        let states = states_in_order(&transitions)?;
        let x_of = |state: &str| {
            let column = states.iter().position(|other| *other == state);
            LEFT + COLUMN_WIDTH * column.unwrap_or(0)
        };
        rules.sort_by_key(|(_, [from, stimulus, to])| (x_of(from), x_of(to), stimulus));

        let mut arrows = Vec::new();
        for (row, (judged, transition)) in rules.into_iter().enumerate() {
            let [from, _, to] = transition;
            let (path, label_at) = draw_arrow(x_of(from), x_of(to), TOP + row * ROW_HEIGHT);
            arrows.push(Arrow {
                judged,
                transition,
                path,
                label_at,
            });
        }
        Some(Self {
            width: 80 + COLUMN_WIDTH * states.len(),
            height: TOP + arrows.len() * ROW_HEIGHT - ROW_HEIGHT / 2,
            states: states.iter().map(|state| (*state, x_of(state))).collect(),
            arrows,
        })
    }
}

/// A state stands to the right of those that lead to it, and final states stand last.
/// `None` if there are no states, or too many to draw.
fn states_in_order<'a>(transitions: &[&'a Transition]) -> Option<Vec<&'a str>> {
    let mut states: Vec<&str> = transitions
        .iter()
        .flat_map(|[from, _, to]| [from.as_str(), to.as_str()])
        .collect();
    states.sort_unstable();
    states.dedup();
    if states.is_empty() || states.len() > MOST_STATES {
        return None;
    }
    let leads =
        |a: &str, b: &str| a != b && transitions.iter().any(|[from, _, to]| from == a && to == b);
    let mut ordered = states.clone();
    ordered.sort_by_cached_key(|state| {
        let is_final = !states.iter().any(|to| leads(state, to));
        let ways_in = states.iter().filter(|from| leads(from, state)).count();
        (is_final, ways_in)
    });
    Some(ordered)
}

/// The path of an arrow from one x to another, and where its label starts.
fn draw_arrow(from: usize, to: usize, y: usize) -> (String, (usize, usize)) {
    match from.cmp(&to) {
        Ordering::Equal => {
            let top = y - 12;
            let path = format!("M{from} {top} h14 a6 6 0 0 1 0 12 h-14 m6 -4 l-6 4 l6 4");
            (path, (from + 28, y - 2))
        }
        Ordering::Less => (
            format!("M{from} {y} H{to} m-7 -5 l7 5 l-7 5"),
            (from + 10, y - 6),
        ),
        Ordering::Greater => (
            format!("M{from} {y} H{to} m7 -5 l-7 5 l7 5"),
            (to + 14, y - 6),
        ),
    }
}
