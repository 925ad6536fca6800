//! The control API: what a person would do in the app, and the clock.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::clock::WorldId;
use super::error::{Outcome, Refusal, invalid, not_found};
use super::ids::{Actor, AgentId, UserId};
use super::messages::ReplyTo;
use super::parts::Part;
use super::state::Relay;

type Action = fn(&mut Relay, &Arguments) -> Outcome;

const ACTIONS: &[(&str, Action)] = &[
    ("user.create", |relay, args| {
        relay.create_user(args.world, args.get("name")?)
    }),
    ("agent.create", |relay, args| {
        relay.create_agent(args.world, args.get("name")?)
    }),
    ("agent.rotate_token", |relay, args| {
        Ok(json!({ "token": relay.rotate_token(args.agent(relay)?) }))
    }),
    ("agent.install", |relay, args| {
        relay.install(args.world, args.user(relay)?, args.agent(relay)?)
    }),
    ("agent.uninstall", |relay, args| {
        relay.uninstall(args.user(relay)?, args.agent(relay)?);
        Ok(json!({}))
    }),
    ("agent.block", |relay, args| {
        relay.block(args.user(relay)?, args.agent(relay)?);
        Ok(json!({}))
    }),
    ("group.create", create_group),
    ("group.add", |relay, args| {
        empty_answer(relay.add_to_group(
            args.user(relay)?,
            args.conversation()?,
            args.participant(relay)?,
        ))
    }),
    ("group.remove", |relay, args| {
        let member = args.participant(relay)?;
        empty_answer(relay.remove_from_group(args.user(relay)?, args.conversation()?, member))
    }),
    ("group.leave", |relay, args| {
        empty_answer(relay.leave_group(args.user(relay)?, args.conversation()?))
    }),
    ("group.update", update_group),
    ("group.members", list_members),
    ("message.send", send_message),
    ("message.list", |relay, args| {
        let viewer = Actor::User(args.user(relay)?);
        Ok(relay.history_page(viewer, relay.transcript(viewer, args.conversation()?)?))
    }),
    ("message.react", |relay, args| {
        empty_answer(relay.react(
            Actor::User(args.user(relay)?),
            args.get("message_id")?,
            args.body,
        ))
    }),
    ("message.mark", |relay, args| {
        let reader = Actor::User(args.user(relay)?);
        empty_answer(relay.send_receipt(
            reader,
            args.conversation()?,
            args.get("state")?,
            args.body,
        ))
    }),
    // An act logs its events before it answers, so there is nothing to wait for.
    ("settle", |_, _| Ok(json!({}))),
    ("clock.advance", |relay, args| {
        let span = Duration::try_from_secs_f64(args.get("seconds")?);
        empty_answer(relay.clock.advance(
            args.world,
            span.map_err(|error| bad_call("seconds", error))?,
        ))
    }),
];

pub(super) fn capabilities(relay: &mut Relay) -> Value {
    json!({
        "protocol": 1,
        "implementation": {
            "name": "relay-conformance-reference",
            "version": env!("CARGO_PKG_VERSION"),
        },
        "actions": Vec::from_iter(ACTIONS.iter().map(|(name, _)| name)),
        "clock": "per_world",
        "events": ["poll", "webhook"],
        "revisions": [relay.revision.date()],
    })
}

pub(super) fn perform(relay: &mut Relay, name: &str, body: &[u8]) -> Outcome {
    let action = ACTIONS.iter().find(|(known, _)| *known == name);
    let (_, action) = action.ok_or_else(|| bad_call(name, "no such action"))?;
    let body = &serde_json::from_slice(body).map_err(|error| bad_call("body", error))?;
    let world = relay.clock.world(argument(body, "world")?);
    action(relay, &Arguments { world, body })
}

/// A 400, since the caller would take a 404 or a 422 for the app's refusal of a well-formed act.
fn bad_call(what: &str, why: impl std::fmt::Display) -> Refusal {
    Refusal::new(400, "invalid_request", format!("{what}: {why}"))
}

fn argument<'a, T: Deserialize<'a>>(body: &'a Value, name: &str) -> Outcome<T> {
    T::deserialize(&body[name]).map_err(|error| bad_call(name, error))
}

fn empty_answer<T>(outcome: Outcome<T>) -> Outcome {
    outcome.map(|_| json!({}))
}

struct Arguments<'a> {
    world: WorldId,
    body: &'a Value,
}

impl<'a> Arguments<'a> {
    fn get<T: Deserialize<'a>>(&self, name: &str) -> Outcome<T> {
        argument(self.body, name)
    }

    fn conversation(&self) -> Outcome<&'a str> {
        self.get("conversation_id")
    }

    fn user(&self, relay: &Relay) -> Outcome<UserId> {
        find_user(relay, self.get("user_id")?)
    }

    fn agent(&self, relay: &Relay) -> Outcome<AgentId> {
        find_agent(relay, self.get("agent_id")?)
    }

    fn participant(&self, relay: &Relay) -> Outcome<Actor> {
        let id = self.get("participant_id")?;
        find_agent(relay, id)
            .map(Actor::Agent)
            .or_else(|_| find_user(relay, id).map(Actor::User))
    }
}

fn find_user(relay: &Relay, id: &str) -> Outcome<UserId> {
    relay.users.find(id).ok_or(not_found("user not found"))
}

fn find_agent(relay: &Relay, id: &str) -> Outcome<AgentId> {
    relay.agents.find(id).ok_or(not_found("agent not found"))
}

fn create_group(relay: &mut Relay, args: &Arguments) -> Outcome {
    let user_ids: Vec<&str> = args.get("user_ids")?;
    let agent_ids: Vec<&str> = args.get("agent_ids")?;
    let mut others = Vec::new();
    for id in user_ids {
        others.push(Actor::User(find_user(relay, id)?));
    }
    for id in agent_ids {
        others.push(Actor::Agent(find_agent(relay, id)?));
    }
    let id = relay.create_group(args.world, args.user(relay)?, args.get("title")?, &others)?;
    Ok(json!({ "conversation_id": id }))
}

fn update_group(relay: &mut Relay, args: &Arguments) -> Outcome {
    // A null clears the avatar, so it is not the same as no argument.
    let avatar_url = match args.body.get("avatar_url") {
        Some(_) => Some(args.get("avatar_url")?),
        None => None,
    };
    empty_answer(relay.update_group(
        args.user(relay)?,
        args.conversation()?,
        args.get("title")?,
        avatar_url,
    ))
}

fn list_members(relay: &mut Relay, args: &Arguments) -> Outcome {
    let id = relay.joined_conversation(Actor::User(args.user(relay)?), args.conversation()?)?;
    let members = relay.conversations[id]
        .members
        .keys()
        .map(|member| member.id());
    Ok(json!({ "participant_ids": Vec::from_iter(members) }))
}

fn send_message(relay: &mut Relay, args: &Arguments) -> Outcome {
    let invoke: Option<Vec<&str>> = args.get("invoke")?;
    let mut invoked = BTreeSet::new();
    for id in invoke.unwrap_or_default() {
        invoked.insert(find_agent(relay, id)?);
    }
    let reply_to: Option<String> = args.get("reply_to")?;
    let reply_to = reply_to.map(|message_id| ReplyTo {
        message_id,
        part_index: None,
    });
    let user = args.user(relay)?;
    relay.send_as_person(
        user,
        args.conversation()?,
        parts_to_send(relay, args)?,
        invoked,
        reply_to,
    )
}

fn parts_to_send(relay: &Relay, args: &Arguments) -> Outcome<Vec<Part>> {
    let parts = &args.body["parts"];
    if parts.is_null() || !relay.revision.lets_people_send_parts() {
        return Ok(vec![Part::plain_text(args.get("text")?)]);
    }
    bad_call("text", "give text or parts, not both").unless(args.body["text"].is_null())?;
    // Parts are Relay's own input, so a bad one is the app's to refuse.
    Vec::deserialize(parts).map_err(|error| invalid(error.to_string()))
}
