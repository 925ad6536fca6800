//! Small tools for text that people will read.

use sha2::{Digest, Sha256};

/// Spells out what a terminal would obey, an XML parser refuse, or a reader miss. Line breaks and tabs stay.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }
    out
}

pub fn is_hidden(c: char) -> bool {
    let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || reorders
        || matches!(
            c,
            '\u{a0}' | '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Printable, and on one line.
pub fn line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// At most the first `limit` characters.
pub fn head(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

/// At most the last `limit` characters.
pub fn tail(text: &str, limit: usize) -> String {
    match text.char_indices().nth_back(limit) {
        Some((at, c)) => format!("…{}", &text[at + c.len_utf8()..]),
        None => text.to_owned(),
    }
}

/// The length in bytes of what two texts both start with.
pub fn shared_start(a: &str, b: &str) -> usize {
    a.chars()
        .zip(b.chars())
        .take_while(|(a, b)| a == b)
        .map(|(c, _)| c.len_utf8())
        .sum()
}

/// Such as `1 case` or `2 cases`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The first few of a list, and how many more there are.
pub fn some<T: AsRef<str>>(items: &[T], limit: usize) -> String {
    let shown: Vec<&str> = items.iter().take(limit).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Joins items, and starts a new line where one would grow too long.
pub fn wrap<T: AsRef<str>>(items: &[T], separator: &str) -> Vec<String> {
    const WIDTH: usize = 180;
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

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = ((word.len() + 1) / 3).clamp(1, 2);
    let close = known
        .into_iter()
        .filter(|other| other.len().abs_diff(word.len()) <= allowed);
    let scored = close.map(|other| (strsim::osa_distance(word, other), other));
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, other)| other)
}

/// What to write in place of an unknown word.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.into_iter().collect();
    // Those that start as it does come first, since a long list is cut short.
    known.sort_by_key(|other| std::cmp::Reverse(shared_start(word, other)));
    match nearest(word, known.iter().copied()) {
        Some(other) => format!("did you mean `{other}`?"),
        None if known.is_empty() => "there is none here".to_owned(),
        None => format!("known here: {}", some(&known, 24)),
    }
}

/// A word that a POSIX shell reads back unchanged.
pub fn shell_word(word: &str) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(word)
        .unwrap_or_default()
        .into_owned()
}

/// A name that is safe in any folder. Different ids get different names.
pub fn file_name(id: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
    if id.len() <= 100 && id.chars().all(is_safe) {
        return id.to_owned();
    }
    let safe = id.replace(|c| !is_safe(c), "-");
    format!("{safe:.100}-{}", fingerprint([id], 3))
}

/// Lower-case letters and digits, which no encoding changes.
pub fn random(length: usize) -> String {
    std::iter::repeat_with(|| fastrand::digit(36))
        .take(length)
        .collect()
}

/// The first `bytes` of the SHA-256 of some pieces, in hex.
pub fn fingerprint<T: AsRef<[u8]>>(pieces: impl IntoIterator<Item = T>, bytes: usize) -> String {
    let mut hash = Sha256::new();
    for piece in pieces {
        hash.update(piece);
        hash.update([0]);
    }
    hash.finalize()
        .iter()
        .take(bytes)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
