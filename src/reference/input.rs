//! Checks that many kinds of input share.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::Value;
use url::{Host, Url};

use super::error::{Outcome, invalid};

const MAX_URL_LENGTH: usize = 2048;
const PRIVATE_SUFFIXES: [&str; 3] = [".localhost", ".local", ".internal"];

pub(super) fn parse<'a, T: Deserialize<'a>>(value: &'a Value) -> Outcome<T> {
    // Serde would also read a struct from an array.
    invalid("expected a JSON object").unless(value.is_object())?;
    T::deserialize(value).map_err(|error| invalid(error.to_string()))
}

pub(super) fn check_range(what: &str, count: usize, range: RangeInclusive<usize>) -> Outcome<()> {
    let (min, max) = (range.start(), range.end());
    invalid(format!("{what} must be from {min} to {max}")).unless(range.contains(&count))
}

pub(super) fn check_length(field: &str, text: &str, range: RangeInclusive<usize>) -> Outcome<()> {
    check_range(
        &format!("the length of {field}"),
        text.chars().count(),
        range,
    )
}

/// A name, a title or the like. People read it, so it must not be blank.
pub(super) fn check_display_text(field: &str, text: &str, max: usize) -> Outcome<()> {
    invalid(format!("{field} must not be blank")).unless(!text.trim().is_empty())?;
    check_length(field, text, 1..=max)
}

pub(super) fn check_distinct<T: Ord>(
    what: &str,
    items: impl IntoIterator<Item = T>,
) -> Outcome<()> {
    let mut seen = BTreeSet::new();
    invalid(format!("{what} must be distinct")).unless(items.into_iter().all(|it| seen.insert(it)))
}

/// Whether the text has only ASCII letters, digits and these symbols.
pub(super) fn is_alphanumeric_or(text: &str, symbols: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || symbols.contains(c))
}

pub(super) fn check_public_url(text: &str) -> Outcome<()> {
    let is_public = host_of(text, "https://").is_some_and(|host| match host {
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            name.contains('.') && !PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        }
        Host::Ipv4(_) | Host::Ipv6(_) => false,
    });
    invalid("url must be a public HTTPS URL of at most 2048 characters").unless(is_public)
}

pub(super) fn is_loopback_url(text: &str) -> bool {
    host_of(text, "http://").is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

/// The host of a well-formed URL that has this scheme and no credentials.
fn host_of(text: &str, scheme: &str) -> Option<Host> {
    let authority = text.strip_prefix(scheme)?.split(['/', '?', '#']).next()?;
    if !is_uri(text) || authority.is_empty() || authority.contains('@') {
        return None;
    }
    Some(Url::parse(text).ok()?.host()?.to_owned())
}

/// URLs are served as they came, so what `Url::parse` would repair has to be refused.
fn is_uri(text: &str) -> bool {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    // The IPv6 loopback address is the one place for brackets.
    let unbracketed = text.trim_start_matches("http://[::1]");
    text.len() <= MAX_URL_LENGTH
        && is_alphanumeric_or(unbracketed, "-._~:/?#@!$&'()*+,;=%")
        && text.split('%').skip(1).all(is_escape)
        && text.matches('#').count() <= 1
}
