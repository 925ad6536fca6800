//! A body in pieces, with pauses. Without them, the pieces reach the target's code as one.

use std::collections::HashMap;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use reqwest::Body;

const SHORT_PAUSE: Duration = Duration::from_millis(2);
const MOST_SHORT_PAUSES: usize = 120;
/// For a cut inside a character: long enough for a busy target to have read up to it.
const LONG_PAUSE: Duration = Duration::from_millis(100);
const MOST_LONG_PAUSES: usize = 24;
/// The long pauses share this, if there are many.
const ALL_LONG_PAUSES: Duration = Duration::from_millis(600);

pub struct Pieces {
    body: Bytes,
    size: usize,
    /// By the offset of the piece that comes after.
    pauses: HashMap<usize, Duration>,
}

impl Pieces {
    pub fn new(body: Bytes, size: usize) -> Self {
        let cuts = (size..body.len()).step_by(size);
        let continues_character = |at: &usize| body[*at] & 0xC0 == 0x80;
        let long = spread(cuts.clone().filter(continues_character), MOST_LONG_PAUSES);
        let long_pause = LONG_PAUSE.min(ALL_LONG_PAUSES / long.len().max(1) as u32);
        let pauses = spread(cuts, MOST_SHORT_PAUSES)
            .into_iter()
            .map(|at| (at, SHORT_PAUSE))
            .chain(long.into_iter().map(|at| (at, long_pause)))
            .collect();
        Self { body, size, pauses }
    }

    /// How long the pauses take in all.
    pub fn pauses(&self) -> Duration {
        self.pauses.values().sum()
    }

    pub fn into_body(self) -> Body {
        let Self { body, size, pauses } = self;
        let starts = stream::iter((0..body.len()).step_by(size));
        Body::wrap_stream(starts.then(move |start| {
            let piece = body.slice(start..body.len().min(start + size));
            let pause = pauses.get(&start).copied();
            async move {
                match pause {
                    Some(pause) => tokio::time::sleep(pause).await,
                    // Yielding lets the piece before be flushed by itself.
                    None => tokio::task::yield_now().await,
                }
                Ok::<_, std::io::Error>(piece)
            }
        }))
    }
}

/// At most `most` of the cuts, evenly apart.
fn spread(cuts: impl Iterator<Item = usize> + Clone, most: usize) -> Vec<usize> {
    let stride = cuts.clone().count().div_ceil(most).max(1);
    cuts.step_by(stride).collect()
}
