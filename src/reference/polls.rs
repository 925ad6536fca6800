//! Reading an agent's events by long poll, and resuming a poll whose cursor has expired.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::error::{Outcome, Refusal, conflict, invalid};
use super::ids::AgentId;
use super::input::{check_range, parse};
use super::state::Relay;

const MAX_PAGE: usize = 100;
const MAX_HOLD_SECONDS: usize = 30;

pub(super) struct Poll {
    number: u64,
    cursor: usize,
    limit: usize,
    pub(super) hold: Duration,
    pub(super) changed: watch::Receiver<()>,
}

pub(super) struct Page {
    pub(super) is_empty: bool,
    pub(super) json: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reconciliation {
    expired_cursor: usize,
    history_reconciled: bool,
}

impl Relay {
    /// Starts a poll, which ends the one before it.
    pub(super) fn begin_poll(
        &mut self,
        agent: AgentId,
        cursor: Option<usize>,
        timeout: Option<usize>,
        limit: Option<usize>,
    ) -> Outcome<Poll> {
        let timeout = timeout.ok_or(invalid("timeout is required"))?;
        check_range("timeout", timeout, 0..=MAX_HOLD_SECONDS)?;
        let limit = limit.unwrap_or(MAX_PAGE);
        check_range("limit", limit, 1..=MAX_PAGE)?;
        let cursor = cursor.unwrap_or_default();
        let now = self.agent_time(agent);
        let log = &mut self.agents[agent].log;
        let details = json!({ "highest_delivered_cursor": log.highest_delivered_cursor });
        invalid("cursor is ahead of what was delivered")
            .with_details(details.clone())
            .unless(cursor <= log.highest_delivered_cursor)?;
        // Zero means the start of whatever is retained.
        if cursor != 0 && cursor < log.count_expired(now) {
            let message = "events after this cursor are no longer retained";
            let expired = Refusal::new(410, "cursor_expired", message);
            return Err(if self.revision.reconciles_cursors() {
                expired.with_details(details)
            } else {
                expired
            });
        }

        log.newest_poll += 1;
        log.wake();
        let hold = Duration::from_secs(timeout as u64);
        Ok(Poll {
            number: log.newest_poll,
            cursor,
            limit,
            hold,
            changed: log.changed.subscribe(),
        })
    }

    pub(super) fn read_page(&mut self, agent: AgentId, poll: &Poll) -> Outcome<Page> {
        let has_webhook = self.agents[agent].webhooks.iter().any(|it| it.is_enabled);
        conflict("a webhook is enabled; disable or delete it to poll").unless(!has_webhook)?;
        let now = self.agent_time(agent);
        let log = &mut self.agents[agent].log;
        Refusal::new(
            409,
            "terminated_by_other_consumer",
            "a newer poll took over",
        )
        .unless(log.newest_poll == poll.number)?;

        let start = poll.cursor.max(log.count_expired(now));
        let page = start..log.events.len().min(start + poll.limit);
        let is_empty = page.is_empty();
        let next_cursor = if is_empty { poll.cursor } else { page.end };
        log.highest_delivered_cursor = log.highest_delivered_cursor.max(next_cursor);
        let events = Vec::from_iter(log.events[page.clone()].iter().map(|event| &*event.body));
        let json = format!(
            r#"{{"events":[{}],"next_cursor":{next_cursor}}}"#,
            events.join(",")
        );
        let acknowledged = log.acknowledged_cursor..poll.cursor;
        log.acknowledged_cursor = log.acknowledged_cursor.max(poll.cursor);
        let handed_over = if self.revision.delivers_on_acknowledgement() {
            acknowledged
        } else {
            page
        };
        for event in handed_over {
            self.note_handed_over(agent, event);
        }
        Ok(Page { is_empty, json })
    }

    /// Moves the consumer past the expired events, and past no others.
    pub(super) fn reconcile(&mut self, agent: AgentId, key: &str, request: &Value) -> Outcome {
        let Reconciliation {
            expired_cursor,
            history_reconciled,
        } = parse(request)?;
        invalid("history_reconciled must be true").unless(history_reconciled)?;
        let now = self.agent_time(agent);
        let agent = &mut self.agents[agent];
        if let Some(response) = agent.reconciliations.replay(key, request)? {
            return Ok(response.clone());
        }
        let log = &mut agent.log;
        conflict("expired_cursor is not the highest delivered cursor")
            .unless(expired_cursor == log.highest_delivered_cursor)?;
        let resume_cursor = log.count_expired(now);
        conflict("no gap remains").unless(resume_cursor > log.acknowledged_cursor)?;

        log.acknowledged_cursor = resume_cursor;
        log.highest_delivered_cursor = log.highest_delivered_cursor.max(resume_cursor);
        let response = json!({ "reconciled": true, "resume_cursor": resume_cursor });
        agent.reconciliations.record(key, request, response.clone());
        Ok(response)
    }
}
