//! Installing, uninstalling and blocking an agent, and rotating its token.

use serde_json::json;

use super::actors::{Actor, Agent, Person, id_of};
use super::state::{Installation, World, require};

impl World {
    pub fn install(&mut self, person: Person, agent: Agent) -> Option<()> {
        require(matches!(
            self.installation(person, agent),
            None | Some(Installation::Uninstalled)
        ))?;
        self.installations
            .insert((person, agent), Installation::Installed);
        let step = json!({
            "as": person,
            "do": "agent.install",
            "with": { "agent_id": id_of(agent) },
            "save": format!("{person}_{agent}"),
        });
        self.write_act("install", None, step);
        Some(())
    }

    pub fn uninstall(&mut self, person: Person, agent: Agent) -> Option<()> {
        self.end_installation(person, agent, "agent.uninstall", Installation::Uninstalled)
    }

    pub fn block(&mut self, person: Person, agent: Agent) -> Option<()> {
        self.end_installation(person, agent, "agent.block", Installation::Blocked)
    }

    fn end_installation(
        &mut self,
        person: Person,
        agent: Agent,
        action: &'static str,
        installation: Installation,
    ) -> Option<()> {
        require(self.installation(person, agent) == Some(Installation::Installed))?;
        self.installations.insert((person, agent), installation);
        self.mark_invocations_unsure(|message, invoked| {
            message.sender == person && invoked == agent
        });
        let step = json!({ "as": person, "do": action, "with": { "agent_id": id_of(agent) } });
        self.write_act(action, None, step);
        Some(())
    }

    /// The docs do not say whether a person and an agent that they have blocked can be put together.
    pub fn has_a_block_with(&self, actor: Actor, others: &[Actor]) -> bool {
        let is_blocked =
            |person, agent| self.installation(person, agent) == Some(Installation::Blocked);
        others
            .iter()
            .any(|other| is_blocked(actor, other) || is_blocked(other, actor))
    }

    pub fn rotate_token(&mut self, agent: Agent) -> Option<()> {
        require(
            self.open_streams
                .values()
                .all(|stream| stream.reply.agent != agent),
        )?;
        self.features.insert("token-rotation");
        let step = json!({
            "do": "agent.rotate_token",
            "with": { "agent_id": id_of(agent) },
            "save": "fresh",
        });
        self.write_act("rotate", None, step);
        self.steps.extend([
            json!({
                "as": agent,
                "request": "GET /v1/users/${as.id}",
                "expect": { "status": 401 },
                "covers": "auth.rotation-revokes",
            }),
            json!({
                "value": { "id": id_of(agent), "name": agent, "token": "$fresh.token" },
                "save": agent,
            }),
        ]);
        Some(())
    }
}
