//! Server-sent events, from bytes that may be split anywhere.

use super::error::{Outcome, Refusal, invalid, too_large};
use super::input::is_alphanumeric_or;
use super::revision::Revision;

const MAX_BODY_BYTES: usize = 8_388_608;
const MAX_EVENT_BYTES: usize = 262_144;
const MAX_LINE_BYTES: usize = 65_536;
/// 32 MiB, where the docs set no ceiling: the framing of short deltas far outweighs their text.
const MAX_UNDOCUMENTED_BYTES: usize = 33_554_432;

#[derive(Default)]
pub(super) struct SseDecoder {
    revision: Revision,
    body_bytes: usize,
    line: Vec<u8>,
    /// The data lines of the event so far, each with a line feed after it.
    data: Vec<u8>,
    previous: u8,
}

pub(super) fn malformed(revision: Revision, message: &'static str) -> Refusal {
    if revision.has_malformed_stream_error() {
        Refusal::new(400, "malformed_stream", message)
    } else {
        invalid(message)
    }
}

impl SseDecoder {
    pub(super) fn new(revision: Revision) -> Self {
        Self {
            revision,
            ..Self::default()
        }
    }

    /// Returns the data of the event that this byte completes.
    pub(super) fn feed(&mut self, byte: u8) -> Outcome<Option<Vec<u8>>> {
        self.body_bytes += 1;
        self.check_sizes()?;
        match (std::mem::replace(&mut self.previous, byte), byte) {
            (b'\r', b'\n') => {}
            (_, b'\r' | b'\n') => return self.end_line(),
            _ => self.line.push(byte),
        }
        Ok(None)
    }

    /// The end of the body also ends a last event that has no blank line after it.
    pub(super) fn finish(mut self) -> Outcome<Option<Vec<u8>>> {
        if !self.line.is_empty() {
            self.check_sizes()?;
            self.end_line()?;
        }
        self.check_sizes()?;
        self.end_line()
    }

    fn check_sizes(&self) -> Outcome<()> {
        if !self.revision.has_stream_ceilings() {
            invalid("the stream is too long").unless(self.body_bytes <= MAX_UNDOCUMENTED_BYTES)
        } else if self.body_bytes > MAX_BODY_BYTES {
            Err(too_large("a stream is at most 8 MB"))
        } else if self.line.len() > MAX_LINE_BYTES {
            Err(too_large("a line of a stream is at most 64 KB"))
        } else if self.data.len().saturating_sub(1) > MAX_EVENT_BYTES {
            Err(too_large("an event of a stream is at most 256 KB"))
        } else {
            Ok(())
        }
    }

    /// Comments, and fields other than `data`, are passed over.
    fn end_line(&mut self) -> Outcome<Option<Vec<u8>>> {
        let line = std::mem::take(&mut self.line);
        if line.is_empty() {
            let mut data = std::mem::take(&mut self.data);
            if data.is_empty() {
                return Ok(None);
            }
            data.pop(); // The line feed after the last line is no part of the data.
            return Ok(Some(data));
        }
        if self.revision.has_malformed_stream_error() {
            malformed(
                self.revision,
                "a stream's line is no field or comment in UTF-8",
            )
            .unless(is_field_or_comment(&line))?;
        }
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(data.trim_ascii());
            self.data.push(b'\n');
        }
        Ok(None)
    }
}

/// A comment is a field with no name.
fn is_field_or_comment(line: &[u8]) -> bool {
    let Ok(line) = str::from_utf8(line) else {
        return false;
    };
    line.split_once(':')
        .is_some_and(|(name, _)| is_alphanumeric_or(name, "-_"))
}
