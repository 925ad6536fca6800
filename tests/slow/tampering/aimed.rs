//! Tamperings for the rules that no single wrong value breaks: timing, sameness, and a webhook's headers.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};

use super::alter;
use crate::support::layers::wrong_signing_secret;
use crate::support::proxy::{Layer, Reply, on_call, on_events, on_reply, visit};

fn each_event(change: impl Fn(&mut Value) + Send + Sync + 'static) -> Layer {
    on_events(move |events| events.iter_mut().for_each(&change))
}

fn alter_in_replies(pointer: &'static str, path_ends: &'static str) -> Layer {
    on_reply(move |call, reply| {
        if call.path.ends_with(path_ends)
            && let Some(value) = reply.json.pointer_mut(pointer)
        {
            alter(value);
        }
    })
}

fn retry_after(value: &'static str) -> Layer {
    on_reply(move |_, reply| {
        if let Some(header) = reply.headers.get_mut("retry-after") {
            *header = value.parse().unwrap();
        }
    })
}

fn too_many() -> Reply {
    Reply::error(429, "rate_limited").header("retry-after", "9")
}

fn lets_through(path_ends: &'static str, status: u16) -> Layer {
    on_reply(move |call, reply| {
        if reply.status == 429 && call.path.ends_with(path_ends) {
            *reply = Reply {
                status,
                ..Reply::default()
            };
        }
    })
}

pub fn at(requirement: &str) -> Option<Layer> {
    Some(match requirement {
        "group.event-ids" | "poll.unique-ids" => {
            // Each agent's events are numbered from 1.
            let seen = Mutex::new(Vec::<Value>::new());
            each_event(move |event| {
                let mut seen = seen.lock().unwrap();
                seen.push(event.clone());
                let earlier = seen
                    .iter()
                    .take_while(|other| other["event_id"] != event["event_id"]);
                event["event_id"] = format!(
                    "evt_{}",
                    earlier
                        .filter(|other| other["agent_id"] == event["agent_id"])
                        .count()
                )
                .into();
            })
        }
        "direct.no-invocation" | "invocation.id-shape" => {
            each_event(|event| event["data"]["invocation_id"] = json!("ivk_0"))
        }
        "lifecycle.payload" => each_event(|event| {
            if let Some(id) = event.pointer_mut("/data/actor/id") {
                alter(id);
            }
        }),
        "lifecycle.race-updates" => each_event(|event| {
            if let Some(old) = event.pointer_mut("/data/system_mutation/changes/title/old") {
                *old = json!("dinner");
            }
        }),
        "lifecycle.about-others" => on_events(|events| {
            if let Some(mut other) = events
                .iter()
                .find(|event| event["event_type"] == "conversation.added")
                .cloned()
            {
                ["/event_id", "/data/message/id"]
                    .into_iter()
                    .for_each(|pointer| alter(other.pointer_mut(pointer).unwrap()));
                events.push(other);
            }
        }),
        "invite.answer-snapshot" => alter_in_replies("/invite/id", "/accept"),
        "reaction.actor-kind" => on_reply(|_, reply| {
            visit(&mut reply.json, "", &mut |path, value| {
                if path.ends_with("/actor_kind") {
                    *value = json!("user");
                }
            })
        }),
        "history.limit" => on_call(|call| {
            call.query.retain(|(name, _)| name != "limit");
            None
        }),
        "attachment.length-verified" => on_call(|call| {
            (call.path == "/v1/attachments").then(|| Reply {
                status: 201,
                ..Reply::default()
            })
        }),
        "auth.valid-token" => {
            on_call(|call| (!call.is_control()).then(|| Reply::error(401, "unauthorized")))
        }
        "profile.no-token" => on_reply(|call, reply| {
            if let Some(agent) = reply.json.get_mut("agent") {
                agent["token"] = call.headers["authorization"].to_str().ok().into();
            }
        }),
        "user.no-email" => on_reply(|_, reply| {
            if let Some(user) = reply.json.get_mut("user") {
                user["email"] = json!("bo@example.com");
            }
        }),
        "webhook.rotation-ends" | "budget.recovers" => on_call(|call| {
            if let Some(seconds) = call.json.get_mut("seconds") {
                *seconds = json!(0);
            }
            None
        }),
        "poll.holds" => on_call(|call| {
            call.query
                .iter_mut()
                .filter(|(name, _)| name == "timeout")
                .for_each(|(_, seconds)| *seconds = "0".to_owned());
            None
        }),
        "poll.no-wait" => on_reply(|call, reply| {
            reply.delay = Duration::from_millis(if call.param("timeout") == Some("0") {
                1100
            } else {
                0
            })
        }),
        "poll.highest-cursor" | "poll.expired-details" => {
            alter_in_replies("/error/details/highest_delivered_cursor", "")
        }
        "rate.per-conversation" => {
            // A full window holds up its agent everywhere.
            let full = Mutex::new(Vec::new());
            on_reply(move |call, reply| {
                let (mut full, token) = (
                    full.lock().unwrap(),
                    call.headers.get("authorization").cloned(),
                );
                if reply.status == 429 {
                    full.push(token);
                } else if reply.status == 202
                    && full.contains(&token)
                    && [&reply.json["message"], &reply.json["messages"][0]]
                        .iter()
                        .any(|message| message["sequence"] == 1)
                {
                    *reply = Reply::error(429, "rate_limited");
                }
            })
        }
        "rate.retry-after" | "budget.retry-after" => retry_after("soon"),
        "rate.window" => retry_after("60"),
        "rate.allowance" => on_call(|call| (call.path == "/v1/messages").then(too_many)),
        "budget.allowance" => on_call(|call| call.path.ends_with("/typing").then(too_many)),
        "budget.ceiling" => lets_through("/typing", 204),
        "budget.responding-needs-read" => lets_through("/responding", 200),
        "budget.stores-nothing" => on_reply(|_, reply| {
            visit(&mut reply.json, "", &mut |path, value| {
                if path == "/messages/*/status" {
                    *value = json!("read");
                }
            })
        }),
        "budget.per-caller" => {
            let rivals = Mutex::new(Vec::new());
            on_reply(move |call, reply| {
                let mut rivals = rivals.lock().unwrap();
                if call.json["name"] == "rival" {
                    rivals.push(format!("Bearer {}", reply.json["token"].as_str().unwrap()));
                } else if call
                    .headers
                    .get("authorization")
                    .is_some_and(|token| rivals.iter().any(|rival| token == rival))
                {
                    *reply = too_many();
                }
            })
        }
        "budget.per-kind" => {
            // Spent reactions hold up typing.
            let spent = Mutex::new(Vec::new());
            on_reply(move |call, reply| {
                let (mut spent, token) = (
                    spent.lock().unwrap(),
                    call.headers.get("authorization").cloned(),
                );
                if reply.status == 429 && call.path.ends_with("/reactions") {
                    spent.push(token);
                } else if call.path.ends_with("/typing") && spent.contains(&token) {
                    *reply = too_many();
                }
            })
        }
        "split.message-id" => on_reply(|_, reply| {
            if reply.status == 202 {
                reply.json["message_id"] = json!("msg_0");
            }
        }),
        "webhook.own-secret" => wrong_signing_secret(),
        "webhook.retry-timestamp" => {
            Layer::Signed(|_, timestamp| "1800000000".clone_into(timestamp))
        }
        "webhook.id-header" => Layer::Signed(|id, _| id.push('0')),
        "webhook.timestamp" => Layer::Signed(|_, timestamp| timestamp.push_str("000")),
        _ => return None,
    })
}
