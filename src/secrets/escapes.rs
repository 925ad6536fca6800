//! Undoing the escapes of JSON, URLs and HTML, while remembering where each byte came from.

use std::ops::Range;

/// How many times over a secret may be escaped and still be found.
const DEEPEST: usize = 3;

/// One way to read a text. It is in lower case, since a URL's host may change its case on the way.
pub struct Reading {
    pub bytes: Vec<u8>,
    /// Where each byte starts in the original, and last the original's length. Empty for the original itself.
    starts: Vec<usize>,
}

impl Reading {
    /// The text as it is, and with each layer of escapes undone.
    pub fn all(text: &str) -> impl Iterator<Item = Self> {
        let original = Self {
            bytes: text.as_bytes().to_ascii_lowercase(),
            starts: Vec::new(),
        };
        std::iter::successors(Some(original), Self::unescaped).take(DEEPEST + 1)
    }

    pub fn in_original(&self, range: Range<usize>) -> Range<usize> {
        self.start_of(range.start)..self.start_of(range.end)
    }

    fn start_of(&self, index: usize) -> usize {
        self.starts.get(index).copied().unwrap_or(index)
    }

    /// `None` if there is nothing to undo.
    fn unescaped(&self) -> Option<Self> {
        let has_escape = (0..self.bytes.len()).any(|at| escape_at(&self.bytes[at..]).is_some());
        if !has_escape {
            return None;
        }
        let mut next = Self {
            bytes: Vec::new(),
            starts: Vec::new(),
        };
        let mut at = 0;
        while at < self.bytes.len() {
            let (meaning, length) =
                escape_at(&self.bytes[at..]).unwrap_or((Meaning::Byte(self.bytes[at]), 1));
            match meaning {
                Meaning::Byte(byte) => next.bytes.push(byte.to_ascii_lowercase()),
                Meaning::Char(c) => next
                    .bytes
                    .extend(c.to_ascii_lowercase().encode_utf8(&mut [0; 4]).bytes()),
            }
            next.starts.resize(next.bytes.len(), self.start_of(at));
            at += length;
        }
        next.starts.push(self.start_of(at));
        Some(next)
    }
}

enum Meaning {
    Byte(u8),
    Char(char),
}

/// What the escape at the start of some lower-case text stands for, and its length.
fn escape_at(text: &[u8]) -> Option<(Meaning, usize)> {
    Some(match text {
        [b'+', ..] => (Meaning::Byte(b' '), 1),
        [b'%', rest @ ..] => (Meaning::Byte(number(rest.get(..2)?, 16)? as u8), 3),
        [b'\\', b'u', ..] => unicode_escape(text)?,
        [b'\\', b'x', rest @ ..] => (Meaning::Byte(number(rest.get(..2)?, 16)? as u8), 4),
        [b'\\', b'n', ..] => (Meaning::Byte(b'\n'), 2),
        [b'\\', b'r', ..] => (Meaning::Byte(b'\r'), 2),
        [b'\\', b't', ..] => (Meaning::Byte(b'\t'), 2),
        [b'\\', byte, ..] if byte.is_ascii_punctuation() => (Meaning::Byte(*byte), 2),
        [b'&', rest @ ..] => {
            let name = &rest[..rest.iter().take(9).position(|byte| *byte == b';')?];
            (Meaning::Char(entity(name)?), name.len() + 2)
        }
        _ => return None,
    })
}

/// One `\uXXXX`, or a surrogate pair of them.
fn unicode_escape(text: &[u8]) -> Option<(Meaning, usize)> {
    let unit = |escape: &[u8]| Some(number(escape.strip_prefix(br"\u")?, 16)? as u16);
    let c = char::decode_utf16(text.chunks_exact(6).take(2).map_while(unit))
        .next()?
        .ok()?;
    Some((Meaning::Char(c), 6 * c.len_utf16()))
}

fn entity(name: &[u8]) -> Option<char> {
    Some(match name {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        b"sol" => '/',
        b"plus" => '+',
        b"equals" => '=',
        [b'#', b'x', digits @ ..] => char::from_u32(number(digits, 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
        _ => return None,
    })
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    // `from_str_radix` would accept a sign.
    if digits.starts_with(b"+") {
        return None;
    }
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
