//! Ways of changing the reference that several tests use.

use serde_json::{Value, json};

use super::proxy::{Layer, on_call, on_reply, visit};

pub fn without_action(name: &'static str) -> Layer {
    on_reply(move |call, reply| {
        if call.path.ends_with("/capabilities") {
            reply.json["actions"]
                .as_array_mut()
                .unwrap()
                .retain(|action| action != name);
        }
    })
}

pub fn shared_clock() -> Vec<Layer> {
    let one_world = on_call(|call| {
        if let Some(world) = call.json.get_mut("world") {
            *world = json!("the only one");
        }
        None
    });
    vec![
        one_world,
        on_reply(|_, reply| {
            if let Some(clock) = reply.json.get_mut("clock") {
                *clock = json!("shared");
            }
        }),
    ]
}

pub fn missing_field(field: &'static str) -> Layer {
    on_reply(move |_, reply| {
        visit(&mut reply.json, "", &mut |_, value| {
            if let Value::Object(fields) = value {
                fields.remove(field);
            }
        });
    })
}

/// Changes the error messages that start so.
pub fn reworded(start: &'static str) -> Layer {
    on_reply(move |_, reply| {
        if let Some(Value::String(message)) = reply.json.pointer_mut("/error/message")
            && message.starts_with(start)
        {
            *message = "not allowed".to_owned();
        }
    })
}

/// Gives out another secret than the one that deliveries are signed with.
pub fn wrong_signing_secret() -> Layer {
    on_reply(|_, reply| {
        if let Some(secret) = reply.json.get_mut("signing_secret") {
            *secret = json!("whsec_b3RoZXI=");
        }
    })
}

pub fn inclusive_paging() -> Layer {
    on_call(|call| {
        for (_, sequence) in call
            .query
            .iter_mut()
            .filter(|(name, _)| name == "before_sequence")
        {
            *sequence = (sequence.parse::<u64>().unwrap_or(0) + 1).to_string();
        }
        None
    })
}
