//! How much a caller may write in a while: messages in a conversation, and the other budgets.

use std::time::Duration;

use super::clock::Time;
use super::error::{Outcome, Refusal};
use super::ids::{Actor, ConversationId};
use super::state::Relay;

#[derive(Clone, Copy)]
struct Rate {
    limit: u64,
    window: Duration,
    refusal: &'static str,
}

/// What a caller spends across all of their conversations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Budget {
    Reactions,
    Typing,
    ReadReceipts,
    DeliveryReceipts,
    UploadedBytes,
}

impl Budget {
    fn rate(self) -> Rate {
        let (limit, minutes) = match self {
            Self::Reactions | Self::Typing => (120, 1),
            Self::ReadReceipts | Self::DeliveryReceipts => (240, 1),
            Self::UploadedBytes => (4096 * 1024 * 1024, 10),
        };
        Rate {
            limit,
            window: Duration::from_mins(minutes),
            refusal: "the budget for this kind of write is spent",
        }
    }
}

fn send_rate(sender: Actor) -> Rate {
    Rate {
        limit: match sender {
            Actor::Agent(_) => 30,
            Actor::User(_) => 15,
        },
        window: Duration::from_secs(10),
        refusal: "too many messages in this conversation",
    }
}

/// A fixed window, opened by the first write after the last one closed.
#[derive(Clone, Copy, Default)]
pub(super) struct RateWindow {
    closes_at: Time,
    spent: u64,
}

impl RateWindow {
    /// The window as a write of this cost leaves it.
    fn charged(mut self, now: Time, rate: Rate, cost: u64) -> Outcome<Self> {
        if self.closes_at <= now {
            self.closes_at = now.plus(rate.window);
            self.spent = 0;
        }
        self.spent += cost;
        Refusal::new(429, "rate_limited", rate.refusal)
            .with_retry_after(self.closes_at.since(now).as_secs_f64().ceil() as u64)
            .unless(self.spent <= rate.limit)?;
        Ok(self)
    }
}

impl Relay {
    /// A batch counts once. If each message counted, a batch of 32 would always be over the limit.
    pub(super) fn count_send(&mut self, sender: Actor, to: ConversationId) -> Outcome<()> {
        let now = self.conversation_time(to);
        let member = self.conversations[to].member_mut(sender);
        member.rate = member.rate.charged(now, send_rate(sender), 1)?;
        Ok(())
    }

    /// Takes the cost from each of the budgets, or from none.
    pub(super) fn spend(&mut self, caller: Actor, budgets: &[Budget], cost: u64) -> Outcome<()> {
        if !self.revision.has_write_budgets() {
            return Ok(());
        }
        let now = self.clock.now(self.world_of(caller));
        let mut charged = Vec::new();
        for &budget in budgets {
            let key = (caller, budget);
            let window = self.budgets.get(&key).copied().unwrap_or_default();
            charged.push((key, window.charged(now, budget.rate(), cost)?));
        }
        self.budgets.extend(charged);
        Ok(())
    }
}
