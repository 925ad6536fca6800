//! Contact cards: the sender names an agent, and the server writes the card.

use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Outcome, invalid};
use super::ids::Actor;
use super::input::parse;
use super::state::Relay;

const CARD_TYPE: &str = "contact_card";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CardRequest {
    #[serde(rename = "type")]
    _type: String,
    handle: String,
}

impl Relay {
    /// Replaces a request for a card with the card. Other data passes unchanged.
    pub(super) fn complete_contact_card(&self, data: &mut Value) -> Outcome<()> {
        if data["type"] != CARD_TYPE {
            return Ok(());
        }
        let handle = parse::<CardRequest>(data)?.handle.to_ascii_lowercase();
        let agent = self.handles.get(&handle);
        let &agent = agent.ok_or_else(|| invalid(format!("no agent has the handle {handle}")))?;
        *data = json!({
            "type": CARD_TYPE,
            "contact": {
                "kind": "agent",
                "id": agent,
                "handle": handle,
                "display_name": self.name_of(Actor::Agent(agent)),
                "tagline": "",
                "avatar_url": null,
                "accent_color": null,
                "verified": false,
            },
            "fallback": format!("@{handle}"),
        });
        Ok(())
    }
}
