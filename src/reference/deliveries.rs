//! Which webhook requests are made, how they are signed, and when they are made again.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::clock::{Delivery, Time, Timer};
use super::ids::{AgentId, Secret, WebhookId};
use super::input::is_loopback_url;
use super::state::Relay;
use super::webhooks::Webhook;

pub(super) const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ATTEMPTS: u32 = 10;
const REPLAY_SPAN: Duration = Duration::from_hours(24);
const MAX_REPLAYED: usize = 1000;

pub(super) struct Attempt {
    delivery: Delivery,
    signed_at: Time,
    pub(super) url: String,
    pub(super) headers: [(&'static str, String); 4],
    pub(super) body: String,
}

fn sign(secret: Secret, content: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(&secret).expect("HMAC takes a key of any length");
    format!(
        "v1,{}",
        STANDARD.encode(mac.chain_update(content).finalize().into_bytes())
    )
}

/// One to two seconds after the first attempt, and twice as long after each further one.
fn backoff(attempt: u32) -> Duration {
    Duration::from_millis(fastrand::u64(500..1000)).saturating_mul(2u32.pow(attempt))
}

impl Relay {
    pub(super) fn deliver_to_webhooks(&mut self, agent: AgentId, event: usize) {
        let webhooks = Vec::from_iter(self.agents[agent].webhooks.iter().map(|webhook| webhook.id));
        for webhook in webhooks {
            self.start_delivery(agent, event, webhook);
        }
    }

    pub(super) fn replay_recent_events(&mut self, agent: AgentId, webhook: &Webhook) {
        let log = &self.agents[agent].log;
        let recent = log.count_older_than(REPLAY_SPAN, self.agent_time(agent))..log.events.len();
        let wanted = Vec::from_iter(recent.filter(|&event| webhook.wants(log.events[event].kind)));
        for &event in &wanted[wanted.len().saturating_sub(MAX_REPLAYED)..] {
            self.start_delivery(agent, event, webhook.id);
        }
    }

    fn start_delivery(&mut self, agent: AgentId, event: usize, webhook: WebhookId) {
        self.attempt_delivery(Delivery {
            agent,
            event,
            webhook,
            attempt: 1,
        });
    }

    /// Goes by the endpoint as it is now, which may have changed since the last attempt.
    pub(super) fn attempt_delivery(&mut self, delivery: Delivery) {
        let agent = &self.agents[delivery.agent];
        let event = &agent.log.events[delivery.event];
        let Some(webhook) = agent.webhooks.iter().find(|it| it.id == delivery.webhook) else {
            return;
        };
        // A test server must never call out, so other endpoints are registered and left alone.
        if !webhook.wants(event.kind) || !is_loopback_url(&webhook.url) {
            return;
        }
        let signed_at = self.agent_time(delivery.agent);
        let timestamp = signed_at.0.as_secs();
        let content = format!("{}.{timestamp}.{}", event.id, event.body);
        let signatures = webhook
            .signing_secrets(signed_at)
            .map(|secret| sign(secret, &content));
        let headers = [
            ("content-type", "application/json".to_owned()),
            ("webhook-id", event.id.to_string()),
            ("webhook-timestamp", timestamp.to_string()),
            ("webhook-signature", Vec::from_iter(signatures).join(" ")),
        ];
        self.outbox.push(Attempt {
            delivery,
            signed_at,
            url: webhook.url.clone(),
            headers,
            body: event.body.clone(),
        });
    }

    /// `status` is None when the endpoint did not answer.
    pub(super) fn finish_attempt(&mut self, attempt: &Attempt, status: Option<u16>) {
        let delivery = attempt.delivery;
        match status {
            Some(200..=299) => self.note_handed_over(delivery.agent, delivery.event),
            None | Some(408 | 429 | 500..=599) if delivery.attempt < MAX_ATTEMPTS => {
                // Counted from the signing, so that it is the same whether the clock is advanced
                // just before the answer arrives or just after.
                let due = attempt.signed_at.plus(backoff(delivery.attempt));
                let retry = Delivery {
                    attempt: delivery.attempt + 1,
                    ..delivery
                };
                self.clock.schedule(
                    self.agents[delivery.agent].world,
                    due,
                    Timer::Deliver(retry),
                );
            }
            _ => {}
        }
    }
}
