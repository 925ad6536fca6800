//! Server-sent events, from bytes that may be split anywhere.

#[derive(Default)]
pub(super) struct SseDecoder {
    line: Vec<u8>,
    data_lines: Vec<Vec<u8>>,
    previous: u8,
}

impl SseDecoder {
    /// Returns the data of each event that these bytes complete.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        for &byte in bytes {
            match (std::mem::replace(&mut self.previous, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        events
    }

    /// Comments, and fields other than `data`, are passed over.
    fn end_line(&mut self) -> Option<Vec<u8>> {
        let line = std::mem::take(&mut self.line);
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data_lines.push(data.trim_ascii().to_vec());
        }
        let ends_event = line.is_empty() && !self.data_lines.is_empty();
        ends_event.then(|| std::mem::take(&mut self.data_lines).join(&b'\n'))
    }
}
