//! The layout of the state machine that the requirements' transitions describe.
//! It reads like a sequence chart: a column for each state, and a row for each transition.

use crate::outcome::RequirementResult;

const COLUMN: usize = 170;
const ROW: usize = 34;
const TOP: usize = 76;
const MOST_STATES: usize = 12;

pub struct Machine<'a> {
    pub width: usize,
    pub height: usize,
    /// Each with the x of its column.
    pub states: Vec<(&'a str, usize)>,
    pub arrows: Vec<Arrow<'a>>,
}

pub struct Arrow<'a> {
    pub judged: &'a RequirementResult,
    pub edge: &'a [String; 3],
    /// SVG path data, with the arrow's head.
    pub path: String,
    pub label_at: (usize, usize),
}

impl<'a> Machine<'a> {
    pub fn draw(requirements: &'a [RequirementResult]) -> Option<Self> {
        let mut edges: Vec<_> = requirements
            .iter()
            .filter_map(|judged| Some((judged, judged.requirement.transition.as_ref()?)))
            .collect();
        let mut states: Vec<&str> = edges
            .iter()
            .flat_map(|(_, [from, _, to])| [from.as_str(), to.as_str()])
            .collect();
        states.sort_unstable();
        states.dedup();
        if states.is_empty() || states.len() > MOST_STATES {
            return None;
        }
        // A state stands to the right of those that lead to it, and final states stand last.
        let leads = |from: &str, to: &str| {
            from != to
                && edges
                    .iter()
                    .any(|(_, edge)| edge[0] == from && edge[2] == to)
        };
        let all = states.clone();
        states.sort_by_key(|state| {
            (
                !all.iter().any(|to| leads(state, to)),
                all.iter().filter(|from| leads(from, state)).count(),
            )
        });
        let column = |state: &str| {
            60 + COLUMN * states.iter().position(|known| *known == state).unwrap_or(0)
        };
        edges.sort_by_key(|(_, [from, stimulus, to])| (column(from), column(to), stimulus));

        let arrow = |(row, (judged, edge)): (usize, (&'a RequirementResult, &'a [String; 3]))| {
            let (from, to, y) = (column(&edge[0]), column(&edge[2]), TOP + row * ROW);
            let (path, label_at) = match from.cmp(&to) {
                std::cmp::Ordering::Equal => (
                    format!(
                        "M{from} {} h14 a6 6 0 0 1 0 12 h-14 m6 -4 l-6 4 l6 4",
                        y - 12
                    ),
                    (from + 28, y - 2),
                ),
                std::cmp::Ordering::Less => (
                    format!("M{from} {y} H{to} m-7 -5 l7 5 l-7 5"),
                    (from + 10, y - 6),
                ),
                std::cmp::Ordering::Greater => (
                    format!("M{from} {y} H{to} m7 -5 l-7 5 l7 5"),
                    (to + 14, y - 6),
                ),
            };
            Arrow {
                judged,
                edge,
                path,
                label_at,
            }
        };
        let arrows: Vec<_> = edges.iter().copied().enumerate().map(arrow).collect();
        let states = states.iter().map(|state| (*state, column(state))).collect();
        Some(Self {
            width: 80 + COLUMN * all.len(),
            height: TOP + arrows.len() * ROW - ROW / 2,
            states,
            arrows,
        })
    }
}
