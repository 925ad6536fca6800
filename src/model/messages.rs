//! The messages that a send makes, whoever sends it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::act::{Invocation, Label};
use super::actors::{AGENTS, Actor, Agent, id_of};
use super::state::{InvocationState, Message, World};

/// A person may send 15 in 10 seconds, and an agent twice as many.
const MOST_MESSAGES_OF_A_SENDER: usize = 12;

impl World {
    /// Each part counts, since the docs do not say whether the rate is of sends or of messages.
    pub fn is_within_rate(&self, sender: Actor, group: Label, parts: usize) -> bool {
        let is_theirs = |message: &&Message| message.group == group && message.sender == sender;
        self.messages.iter().filter(is_theirs).count() + parts <= MOST_MESSAGES_OF_A_SENDER
    }

    /// A message for each text. `name` is the variable that holds the answer to the send.
    pub fn new_batch(
        &self,
        label: Label,
        name: &str,
        group: Label,
        sender: Actor,
        texts: Vec<String>,
    ) -> Vec<Message> {
        let message = |(index, text)| {
            let (name, id) = match index {
                0 => (name.to_owned(), format!("${name}.message_id")),
                _ => (
                    format!("{name}_part{}", index + 1),
                    format!("${name}.messages.{index}.id"),
                ),
            };
            Message {
                label: label + index,
                batch: label,
                name,
                id,
                group,
                sender,
                text,
                sent_at: self.now,
                witnesses: self.groups[&group].members.clone(),
                invocations: BTreeMap::new(),
                request: None,
                edits: 0,
                is_unsent: false,
                reactions: BTreeMap::new(),
                was_reacted_to: false,
                had_a_reaction_replaced: false,
            }
        };
        texts.into_iter().enumerate().map(message).collect()
    }

    /// A pattern for a message that has just been sent.
    pub fn as_stored(&self, message: &Message) -> Value {
        json!({
            "conversation_id": self.groups[&message.group].id,
            "sender": { "id": id_of(message.sender) },
            "fallback_text": message.text,
        })
    }

    /// Every message of a batch holds the state of their one invocation.
    pub fn set_invocation_state(&mut self, invocation: Invocation, state: InvocationState) {
        let batch = self.message_mut(invocation.message).batch;
        for message in &mut self.messages {
            if message.batch == batch {
                message.invocations.insert(invocation.agent, state);
            }
        }
    }

    /// For an act after which the docs do not say whether these invocations live. A spent one stays spent.
    pub fn mark_invocations_unsure(&mut self, is_affected: impl Fn(&Message, Agent) -> bool) {
        for message in &mut self.messages {
            for agent in AGENTS {
                if is_affected(message, agent)
                    && let Some(state) = message.invocations.get_mut(agent)
                    && *state != InvocationState::Spent
                {
                    *state = InvocationState::Unsure;
                }
            }
        }
    }
}
