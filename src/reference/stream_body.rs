//! Reads the body of a streamed send, within its deadlines.

use std::sync::Arc;
use std::time::Duration;

use axum::body::BodyDataStream;
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::watch;
use tokio::time::sleep;

use super::app::App;
use super::clock::{Time, WorldId};
use super::error::{Outcome, Refusal, invalid};
use super::ids::AgentId;
use super::sse::SseDecoder;
use super::state::Relay;
use super::ui_stream::{Finished, UiStream};

const MAX_IDLE: Duration = Duration::from_secs(30);
const MAX_DURATION: Duration = Duration::from_mins(10);

/// The two deadlines of a stream, on the clock of its sender's world.
struct Deadlines {
    world: WorldId,
    idle: Time,
    total: Time,
    advances: watch::Receiver<()>,
}

impl Deadlines {
    fn start(relay: &Relay, agent: AgentId) -> Self {
        let (world, now) = (relay.agents[agent].world, relay.agent_time(agent));
        Self {
            world,
            idle: now.plus(MAX_IDLE),
            total: now.plus(MAX_DURATION),
            advances: relay.clock.watch_advances(world),
        }
    }

    /// Returns the time, unless a deadline has come.
    fn check(&self, app: &Arc<App>) -> Outcome<Time> {
        let now = app.with(|relay| relay.clock.now(self.world));
        let timeout = |message| Refusal::new(408, "request_timeout", message);
        timeout("the stream was idle for 30 seconds").unless(now < self.idle)?;
        timeout("the stream was open for 10 minutes").unless(now < self.total)?;
        Ok(now)
    }

    async fn next(&mut self, app: &Arc<App>, body: &mut BodyDataStream) -> Outcome<Option<Bytes>> {
        loop {
            let time_left = self.idle.min(self.total).since(self.check(app)?);
            tokio::select! {
                bytes = next_bytes(body) => {
                    // Bytes that come late are refused, even if they wake this task first.
                    self.idle = self.check(app)?.plus(MAX_IDLE);
                    return bytes;
                }
                advanced = self.advances.changed() => advanced.or(Err(unfinished()))?,
                () = sleep(time_left) => {}
            }
        }
    }
}

fn unfinished() -> Refusal {
    invalid("the stream ended before finish and [DONE]")
}

async fn next_bytes(body: &mut BodyDataStream) -> Outcome<Option<Bytes>> {
    body.next().await.transpose().or(Err(unfinished()))
}

pub(super) async fn read_stream(
    app: &Arc<App>,
    agent: AgentId,
    body: &mut BodyDataStream,
) -> Outcome<Finished> {
    let revision = app.with(|relay| relay.revision);
    let mut deadlines = revision
        .has_stream_deadlines()
        .then(|| app.with(|relay| Deadlines::start(relay, agent)));
    let mut decoder = SseDecoder::new(revision);
    let mut stream = UiStream::new(revision);
    loop {
        let bytes = match &mut deadlines {
            Some(deadlines) => deadlines.next(app, body).await?,
            None => next_bytes(body).await?,
        };
        let Some(bytes) = bytes else { break };
        for &byte in &bytes {
            if let Some(data) = decoder.feed(byte)?
                && let Some(finished) = stream.accept(&data)?
            {
                return Ok(finished);
            }
        }
    }
    let last_event = decoder.finish()?.ok_or_else(unfinished)?;
    stream.accept(&last_event)?.ok_or_else(unfinished)
}
