//! Resuming a poll whose cursor has expired.

use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Outcome, conflict, invalid};
use super::ids::AgentId;
use super::input::parse;
use super::state::Relay;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reconciliation {
    expired_cursor: usize,
    history_reconciled: bool,
}

impl Relay {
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
