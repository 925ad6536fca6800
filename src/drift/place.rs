//! Where in the docs something is.
//!
//! A *place* is a heading's slug (`rate-limits`), an operation or a part of one (`POST /tables 409`), or a
//! component or a field of one (`schemas.Table.id`). A *source* is how a requirement cites it: `page#anchor`.

pub const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];

pub fn is_in_operation(place: &str) -> bool {
    let method = place.split_once(' ').map_or("", |(method, _)| method);
    METHODS.iter().any(|it| it.eq_ignore_ascii_case(method))
}

/// The slug of a heading has no space and no dot, so it is never mistaken for either.
pub fn is_in_operation_or_component(place: &str) -> bool {
    is_in_operation(place) || (place.contains('.') && !place.starts_with("tag "))
}

/// The section, and the part of it: `POST /tables` and `409`, or `schemas.Table` and `id`.
pub fn split_place(place: &str) -> (&str, &str) {
    let separator = if is_in_operation(place) { ' ' } else { '.' };
    match place.match_indices(separator).nth(1) {
        Some((at, _)) if is_in_operation_or_component(place) => (&place[..at], &place[at + 1..]),
        _ => (place, ""),
    }
}

/// The page and the anchor.
pub fn split_source(source: &str) -> (&str, &str) {
    source.split_once('#').unwrap_or((source, ""))
}

pub fn join_source(page: &str, anchor: &str) -> String {
    let mark = if anchor.is_empty() { "" } else { "#" };
    format!("{page}{mark}{anchor}")
}
