//! A server with routes of its own and no control API, for which `docs/examples/driver.yaml` is written.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::Method;
use serde_json::{Value, json};

use crate::support::proxy::{Call, Layer, Reply, on_call, on_reply};

pub const ADMIN_KEY: &str = "adm1n/key";

fn control_action(call: &Call) -> Option<(&'static str, Value)> {
    let path: Vec<&str> = call.path.split('/').skip(1).collect();
    Some(match (call.method.as_str(), &path[..]) {
        ("POST", ["admin", "users"]) => ("user.create", json!({})),
        ("POST", ["admin", "bots"]) => ("agent.create", json!({})),
        ("POST", ["admin", "clock"]) => ("clock.advance", json!({})),
        ("POST", ["app", "bots", id, "install"]) => ("agent.install", json!({ "agent_id": id })),
        ("POST", ["app", "bots", id, "uninstall"]) => {
            ("agent.uninstall", json!({ "agent_id": id }))
        }
        ("POST", ["app", "bots", id, "block"]) => ("agent.block", json!({ "agent_id": id })),
        ("POST", ["app", "chats"]) => (
            "group.create",
            json!({ "user_ids": call.json["people"], "agent_ids": call.json["bots"] }),
        ),
        ("PUT", ["app", "chats", id, "members", who]) => (
            "group.add",
            json!({ "conversation_id": id, "participant_id": who }),
        ),
        ("DELETE", ["app", "chats", id, "members", who]) => (
            "group.remove",
            json!({ "conversation_id": id, "participant_id": who }),
        ),
        ("POST", ["app", "chats", id, "leave"]) => {
            ("group.leave", json!({ "conversation_id": id }))
        }
        ("PATCH", ["app", "chats", id]) => ("group.update", json!({ "conversation_id": id })),
        ("GET", ["app", "chats", id, "members"]) => {
            ("group.members", json!({ "conversation_id": id }))
        }
        ("POST", ["app", "chats", id, "messages"]) => {
            ("message.send", json!({ "conversation_id": id }))
        }
        ("GET", ["app", "chats", id, "messages"]) => {
            ("message.list", json!({ "conversation_id": id }))
        }
        _ => return None,
    })
}

pub fn layers() -> Vec<Layer> {
    let sessions: Arc<Mutex<HashMap<String, Value>>> = Arc::default();
    let known = sessions.clone();
    let inward = on_call(move |call| {
        let session = call
            .headers
            .get("cookie")
            .and_then(|cookie| cookie.to_str().ok()?.strip_prefix("session="))
            .map(str::to_owned);
        let person = session
            .as_ref()
            .and_then(|session| known.lock().unwrap().get(session).cloned());
        let Some((action, mut arguments)) = control_action(call) else {
            session.map(|session| {
                call.headers.insert(
                    "authorization",
                    format!("Bearer {session}").parse().unwrap(),
                )
            });
            return call.is_control().then(|| Reply::error(404, "not_found"));
        };
        let is_admin = call
            .headers
            .get("x-admin-key")
            .is_some_and(|key| key == ADMIN_KEY);
        if if call.path.starts_with("/admin") {
            !is_admin
        } else {
            person.is_none()
        } {
            return Some(Reply::error(401, "unauthorized"));
        }
        let fields = arguments.as_object_mut().unwrap();
        fields.extend(call.json.as_object().cloned().unwrap_or_default());
        fields.extend(person.map(|id| ("user_id".to_owned(), id)));
        arguments["world"] = json!("acme");
        (call.method, call.path, call.json) = (
            Method::POST,
            format!("/_conformance/v1/{action}"),
            arguments,
        );
        call.headers.clear();
        call.headers
            .insert("content-type", "application/json".parse().unwrap());
        None
    });
    let outward = on_reply(move |call, reply| {
        let body = reply.json.clone();
        reply.json = match call
            .path
            .strip_prefix("/_conformance/v1/")
            .filter(|_| call.method == Method::POST)
        {
            None => return,
            Some(_) if reply.status != 200 => {
                reply.status = 400;
                json!({ "problem": "refused" })
            }
            Some("user.create") => {
                let token = body["token"].as_str().unwrap();
                sessions
                    .lock()
                    .unwrap()
                    .insert(token.to_owned(), body["user_id"].clone());
                reply.status = 201;
                reply.headers.insert(
                    "set-cookie",
                    format!("session={token}; HttpOnly").parse().unwrap(),
                );
                json!({ "id": body["user_id"] })
            }
            Some("agent.create") => json!({ "id": body["agent_id"], "key": body["token"] }),
            Some("agent.install" | "group.create") => json!({ "id": body["conversation_id"] }),
            Some("message.send") => json!({ "id": body["message_id"] }),
            Some("group.members") => body["participant_ids"]
                .as_array()
                .unwrap()
                .iter()
                .map(|id| json!({ "id": id }))
                .collect(),
            Some(_) => body,
        };
    });
    vec![inward, outward]
}
