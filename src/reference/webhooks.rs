//! Registering and managing webhook endpoints.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::clock::Time;
use super::error::{Outcome, conflict, invalid, limit_exceeded, not_found};
use super::events::EventType;
use super::ids::{AgentId, Id, Secret, WebhookId, new_secret};
use super::input::{check_distinct, check_public_url, is_loopback_url, parse};
use super::state::Relay;

const MAX_ENABLED: usize = 5;
const ROTATION_OVERLAP: Duration = Duration::from_hours(24);
const SHOWN_SECRET_LENGTH: usize = 14;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Registration {
    url: String,
    events: Option<Vec<EventType>>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Update {
    url: Option<String>,
    events: Option<Vec<EventType>>,
    enabled: Option<bool>,
}

#[derive(Clone)]
pub(super) struct Webhook {
    pub(super) id: WebhookId,
    pub(super) url: String,
    events: Vec<EventType>,
    pub(super) is_enabled: bool,
    secret: Secret,
    /// The secret before the last rotation, and when it stops signing.
    previous_secret: Option<(Secret, Time)>,
    created_at: Time,
    updated_at: Time,
}

impl Webhook {
    pub(super) fn wants(&self, event: EventType) -> bool {
        self.is_enabled && self.events.contains(&event)
    }

    pub(super) fn signing_secrets(&self, now: Time) -> impl Iterator<Item = Secret> {
        let previous = self.previous_secret.filter(|&(_, until)| now <= until);
        std::iter::once(self.secret).chain(previous.map(|(secret, _)| secret))
    }

    /// `all` is every webhook of the agent, and may hold the old form of this one.
    fn check(&self, all: &[Self]) -> Outcome<()> {
        // Plain HTTP on loopback is this deployment's allowance for a test receiver.
        if !is_loopback_url(&self.url) {
            check_public_url(&self.url)?;
        }
        invalid("events must not be empty").unless(!self.events.is_empty())?;
        check_distinct("events", &self.events)?;
        let others = || all.iter().filter(|other| other.id != self.id);
        conflict("this URL is already registered").unless(others().all(|it| it.url != self.url))?;
        let enabled = others().chain([self]).filter(|webhook| webhook.is_enabled);
        limit_exceeded("five webhooks are enabled already").unless(enabled.count() <= MAX_ENABLED)
    }

    fn secret_text(&self) -> String {
        format!("whsec_{}", STANDARD.encode(self.secret))
    }

    fn view(&self) -> Value {
        json!({
            "id": self.id,
            "url": self.url,
            "events": self.events,
            "enabled": self.is_enabled,
            "secret_prefix": format!("{}…", &self.secret_text()[..SHOWN_SECRET_LENGTH]),
            "created_at": self.created_at,
            "updated_at": self.updated_at,
        })
    }

    fn view_with_secret(&self) -> Value {
        json!({ "webhook": self.view(), "signing_secret": self.secret_text() })
    }
}

impl Relay {
    pub(super) fn list_webhooks(&self, agent: AgentId) -> Value {
        let views = self.agents[agent].webhooks.iter().map(Webhook::view);
        json!({ "webhooks": Value::from_iter(views) })
    }

    pub(super) fn register_webhook(&mut self, agent: AgentId, request: &Value) -> Outcome {
        let Registration { url, events } = parse(request)?;
        let now = self.agent_time(agent);
        let webhook = Webhook {
            id: WebhookId::random(),
            url,
            events: events.unwrap_or_else(|| EventType::ALL.to_vec()),
            is_enabled: true,
            secret: new_secret(),
            previous_secret: None,
            created_at: now,
            updated_at: now,
        };
        let owner = &mut self.agents[agent];
        webhook.check(&owner.webhooks)?;
        owner.webhooks.push(webhook.clone());
        owner.log.wake();
        self.replay_recent_events(agent, &webhook);
        Ok(webhook.view_with_secret())
    }

    pub(super) fn update_webhook(&mut self, agent: AgentId, id: &str, request: &Value) -> Outcome {
        let position = self.webhook_position(agent, id)?;
        let update: Update = parse(request)?;
        invalid("give url, events or enabled").unless(update != Update::default())?;
        let updated_at = self.agent_time(agent);
        let owner = &mut self.agents[agent];
        let old = owner.webhooks[position].clone();
        let new = Webhook {
            url: update.url.unwrap_or(old.url),
            events: update.events.unwrap_or(old.events),
            is_enabled: update.enabled.unwrap_or(old.is_enabled),
            updated_at,
            ..old
        };
        new.check(&owner.webhooks)?;
        owner.webhooks[position] = new;
        owner.log.wake();
        Ok(json!({ "webhook": owner.webhooks[position].view() }))
    }

    pub(super) fn delete_webhook(&mut self, agent: AgentId, id: &str) -> Outcome {
        let position = self.webhook_position(agent, id)?;
        self.agents[agent].webhooks.remove(position);
        Ok(Value::Null)
    }

    pub(super) fn rotate_webhook_secret(&mut self, agent: AgentId, id: &str) -> Outcome {
        let position = self.webhook_position(agent, id)?;
        let now = self.agent_time(agent);
        let webhook = &mut self.agents[agent].webhooks[position];
        webhook.previous_secret = Some((webhook.secret, now.plus(ROTATION_OVERLAP)));
        webhook.secret = new_secret();
        webhook.updated_at = now;
        Ok(webhook.view_with_secret())
    }

    fn webhook_position(&self, agent: AgentId, id: &str) -> Outcome<usize> {
        let id = WebhookId::parse(id);
        let position = self.agents[agent]
            .webhooks
            .iter()
            .position(|it| Some(it.id) == id);
        position.ok_or(not_found("webhook not found"))
    }
}
