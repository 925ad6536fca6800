//! How an operation or a schema changed, in few words: `+parts (array, maxItems=32)`.

use std::collections::BTreeMap;

use super::facts::{Rank, join_path};
use super::place::split_place;
use super::statement::{Fingerprint, Kind};

#[derive(Default)]
pub struct SchemaChanges<'a> {
    statuses: Vec<String>,
    /// By path.
    fields: BTreeMap<String, Field<'a>>,
}

#[derive(Default)]
struct Field<'a> {
    /// If the field itself came or went.
    sign: Option<char>,
    rank: Option<Rank>,
    /// What came (`+`) or went (`-`) about it, such as `required`.
    details: Vec<(char, &'a str)>,
}

impl<'a> SchemaChanges<'a> {
    /// Gives whether it found a difference. If not, only an example or a title differs.
    pub fn add(&mut self, now: Option<&'a Fingerprint>, was: Option<&'a Fingerprint>) -> bool {
        let Some(fingerprint) = now.or(was) else {
            return false;
        };
        let part = split_place(&fingerprint.place).1;
        let mut differs = now.is_none() || was.is_none();
        if differs {
            let sign = if now.is_some() { '+' } else { '-' };
            if fingerprint.kind != Kind::Response {
                self.note(part.to_owned(), Rank::Field, sign, "");
            } else {
                self.statuses.push(format!("{sign}{part}"));
                // The body of an error goes without saying.
                if now.is_none() || !part.starts_with('2') {
                    return true;
                }
            }
        }
        for (sign, one, other) in [('+', now, was), ('-', was, now)] {
            let Some(one) = one else { continue };
            for (rank, fact) in one.facts.iter() {
                if other.is_some_and(|other| other.facts.has((rank, fact))) {
                    continue;
                }
                let (path, detail) = fact.split_once(' ').unwrap_or(("", fact));
                let path = if path.is_empty() {
                    part.to_owned()
                } else {
                    join_path(part, path)
                };
                self.note(path, rank, sign, detail);
                differs = true;
            }
        }
        differs
    }

    fn note(&mut self, path: String, rank: Rank, sign: char, detail: &'a str) {
        let field = self.fields.entry(path).or_default();
        field.rank = Some(field.rank.map_or(rank, |known| known.min(rank)));
        match detail {
            "" => field.sign = Some(sign),
            _ => field.details.push((sign, detail)),
        }
    }

    /// The highest rank, and a phrase for the statuses and for each field.
    pub fn phrases(mut self) -> (Rank, Vec<String>) {
        let ranks = self.fields.values().filter_map(|field| field.rank);
        let mut rank = ranks.min().unwrap_or(Rank::Prose);
        let mut phrases = Vec::new();
        if !self.statuses.is_empty() {
            self.statuses.sort();
            rank = Rank::Status;
            phrases.push(format!("status {}", self.statuses.join(" ")));
        }
        // What a removed field held goes without saying.
        let is_removed = |path: &str| self.fields.get(path).is_some_and(|it| it.sign == Some('-'));
        for (path, field) in &self.fields {
            let is_inside_removed = path
                .match_indices('.')
                .any(|(at, _)| is_removed(&path[..at]));
            if !is_inside_removed {
                phrases.push(field.phrase(path));
            }
        }
        phrases.retain(|phrase| !phrase.is_empty());
        (rank, phrases)
    }
}

impl Field<'_> {
    fn phrase(&self, path: &str) -> String {
        let mut details = self.details.clone();
        // For each sign: types, then enum values, then `required`, then limits.
        details.sort_by_key(|(sign, it)| {
            (
                *sign,
                it.contains('='),
                *it == "required",
                it.starts_with('\''),
            )
        });
        let show = |(sign, detail): (char, &str)| match self.sign {
            Some(_) => detail.to_owned(),
            None => format!("{sign}{detail}"),
        };
        let details = Vec::from_iter(details.into_iter().map(show)).join(", ");
        match self.sign {
            Some('-') if path.is_empty() => "-everything".to_owned(),
            Some('-') => format!("-{path}"),
            _ if path.is_empty() => details,
            Some(_) if details.is_empty() => format!("+{path}"),
            Some(_) => format!("+{path} ({details})"),
            None => format!("{path} ({details})"),
        }
    }
}
