//! Moving the clock, and all that comes due then.

use serde_json::json;

use super::state::{InvocationState, MOVES_IN_TEN_MINUTES, World, require};

/// One move of the clock. It outlasts a stream's claim, and two outlast the shortest invite.
const MOVE_SECONDS: u32 = 330;

impl World {
    pub fn move_clock(&mut self) -> Option<()> {
        require(self.open_streams.is_empty() || self.revision.ends_idle_streams())?;
        self.now += 1;
        let step = json!({ "do": "clock.advance", "with": { "seconds": MOVE_SECONDS } });
        self.write_act("clock", None, step);
        self.time_out_streams()?;
        for message in &mut self.messages {
            for state in message.invocations.values_mut() {
                if *state == InvocationState::Claimed {
                    *state = InvocationState::Pending;
                }
            }
        }
        let now = self.now;
        self.mark_invocations_unsure(|message, _| now - message.sent_at >= MOVES_IN_TEN_MINUTES);
        self.close_overdue_invites();
        Some(())
    }
}
