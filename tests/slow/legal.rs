//! The suite never fails a conforming server: each legal difference, and all of them together, still certify.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use regex::{Captures, Regex};
use relay_conformance::reference::Revision;
use serde_json::{Value, json};

use crate::support::layers::{shared_clock, without_action};
use crate::support::proxy::{Call, Layer, Proxy, Reply, on_call, on_events, on_reply, visit};
use crate::support::{Folder, reference_of, variant};

fn is_poll(call: &Call) -> bool {
    call.path == "/v1/events"
}

/// A change to every body that the target gives, webhooks included.
fn everywhere(change: impl Fn(&mut Value) + Copy + Send + Sync + 'static) -> Vec<Layer> {
    vec![
        on_events(move |events| events.iter_mut().for_each(change)),
        on_reply(move |_, reply| change(&mut reply.json)),
    ]
}

/// Adds to a page, as far as its limit allows.
fn pad_pages(extra: fn(&Value) -> Value) -> Vec<Layer> {
    vec![
        on_events(move |events| events.extend(events.last().map(extra))),
        on_reply(|call, reply| {
            if let Some(events) = reply.json.get_mut("events").and_then(Value::as_array_mut) {
                events.truncate(
                    call.param("limit")
                        .map_or(100, |limit| limit.parse().unwrap()),
                );
            }
        }),
    ]
}

fn repeated_events() -> Vec<Layer> {
    pad_pages(Value::clone)
}

fn unknown_events() -> Vec<Layer> {
    pad_pages(|last| {
        let id = format!("{}-call", last["event_id"].as_str().unwrap());
        json!({ "event_id": id, "event_type": "call.started", "agent_id": last["agent_id"], "created_at": last["created_at"], "data": {} })
    })
}

fn late_events() -> Vec<Layer> {
    const LATE: Duration = Duration::from_millis(60);
    let first_seen = Mutex::new(HashMap::new());
    let delay = on_reply(move |call, reply| {
        let Some(newest) = reply.json["events"]
            .as_array()
            .and_then(|events| events.last())
            .filter(|_| is_poll(call))
        else {
            return;
        };
        let age = first_seen
            .lock()
            .unwrap()
            .entry(newest["event_id"].to_string())
            .or_insert_with(Instant::now)
            .elapsed();
        match call.param("timeout") {
            Some("0") if age < LATE => {
                reply.json = json!({ "events": [], "next_cursor": call.param("cursor").map_or(0, |cursor| cursor.parse().unwrap()) })
            }
            _ => reply.delay = LATE.saturating_sub(age),
        }
    });
    vec![without_action("settle"), delay]
}

fn short_pages() -> Vec<Layer> {
    vec![on_call(|call| {
        if is_poll(call) && call.param("limit").is_none() {
            call.query.push(("limit".to_owned(), "1".to_owned()));
        }
        None
    })]
}

fn cursor_gaps() -> Vec<Layer> {
    // Past what a float can hold exactly.
    const GAP: u64 = (1 << 53) + 1;
    let inward = on_call(|call| {
        for (_, cursor) in call
            .query
            .iter_mut()
            .filter(|(name, _)| name == "cursor" && call.path == "/v1/events")
        {
            *cursor = cursor
                .parse::<u64>()
                .map_or(cursor.clone(), |cursor| cursor.div_ceil(GAP).to_string());
        }
        if let Some(cursor) = call.json["expired_cursor"].as_u64() {
            call.json["expired_cursor"] = cursor.div_ceil(GAP).into();
        }
        None
    });
    let outward = on_reply(|_, reply| {
        for pointer in [
            "/next_cursor",
            "/resume_cursor",
            "/error/details/highest_delivered_cursor",
        ] {
            if let Some(cursor) = reply
                .json
                .pointer_mut(pointer)
                .filter(|cursor| cursor.is_u64())
            {
                *cursor = (cursor.as_u64().unwrap() * GAP).into();
            }
        }
    });
    vec![inward, outward]
}

fn unknown_fields() -> Vec<Layer> {
    everywhere(|body| {
        visit(body, "", &mut |path, value| {
            let senders_own = ["/parts/*/data", "/system_mutation", "/since"]
                .iter()
                .any(|part| path.contains(part));
            if value.is_object() && !senders_own {
                value["since"] = json!({ "version": 2 });
            }
        });
    })
}

fn other_ids() -> Vec<Layer> {
    respelt_ids(&["usr", "agt", "cnv", "msg", "inv", "evt", "att", "wh"])
}

fn respelt_ids(kinds: &'static [&str]) -> Vec<Layer> {
    static OURS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b([a-z]{2,3})_([0-9a-z]{26})\b").unwrap());
    static THEIRS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[a-z]{2,3}_([0-9A-Z]{26})-([a-z]{2,3})").unwrap());
    fn respell(body: &mut Value, with: impl Fn(&str) -> String) {
        visit(body, "", &mut |_, value| {
            if let Value::String(text) = value {
                *text = with(text);
            }
        });
    }
    let outward = move |text: &str| {
        let other = |id: &Captures| {
            if !kinds.contains(&&id[1]) {
                return id[0].to_owned();
            }
            let kind = id[1].replace("ivk", "inv");
            format!("{kind}_{}-{}", id[2].to_uppercase(), &id[1])
        };
        OURS.replace_all(text, other).into_owned()
    };
    fn inward(text: &str) -> String {
        THEIRS
            .replace_all(text, |id: &Captures| {
                format!("{}_{}", &id[2], id[1].to_lowercase())
            })
            .into_owned()
    }
    let mut layers = everywhere(move |body| respell(body, outward));
    layers.push(on_call(|call| {
        call.path = inward(&call.path);
        call.query
            .iter_mut()
            .for_each(|(_, value)| *value = inward(value));
        respell(&mut call.json, inward);
        None
    }));
    layers
}

fn other_times() -> Vec<Layer> {
    everywhere(|body| {
        visit(body, "", &mut |path, value| {
            if let Some(time) = value
                .as_str()
                .filter(|_| path.ends_with("at"))
                .and_then(|text| text.parse::<jiff::Timestamp>().ok())
            {
                // Not even one instant keeps one spelling.
                let offset = jiff::tz::Offset::from_seconds(1800 * fastrand::i32(-12..12)).unwrap();
                *value = format!("{:.6}", time.display_with_offset(offset)).into();
            }
        });
    })
}

fn other_framing() -> Vec<Layer> {
    vec![on_reply(|_, reply| {
        if reply.json.is_null() {
            return;
        }
        let escape = |c: char| {
            c.encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04X}"))
                .collect()
        };
        let text: String = format!("{:#}\r\n", reply.json)
            .chars()
            .map(|c| {
                if c.is_ascii() && c != '/' {
                    c.to_string()
                } else {
                    escape(c)
                }
            })
            .collect();
        reply.chunks = Some(
            text.as_bytes()
                .chunks(text.len() / 3 + 1)
                .map(<[u8]>::to_vec)
                .collect(),
        );
        reply.headers.insert(
            "content-type",
            "Application/JSON; charset=UTF-8".parse().unwrap(),
        );
        if text.len().is_multiple_of(5) {
            reply.headers.insert("connection", "close".parse().unwrap());
        }
    })]
}

fn path_prefix() -> Vec<Layer> {
    vec![on_call(|call| {
        match call.path.strip_prefix("/stage/relay") {
            Some(rest) if !rest.starts_with("//") => {
                call.path = rest.to_owned();
                None
            }
            _ => Some(Reply::error(500, "wrong_prefix")),
        }
    })]
}

fn reworded_errors() -> Vec<Layer> {
    const PROMISED: [&str; 5] = [
        "group agent ",
        "invocation is invalid",
        "invocation belongs",
        "message is outside",
        "invocation_id must be a Relay",
    ];
    vec![on_reply(|_, reply| {
        let Some(Value::String(message)) = reply.json.pointer_mut("/error/message") else {
            return;
        };
        // The refusal of a contact card has to name its handle.
        let handle = message.matches("nobody_has_this_7q2x").collect::<String>();
        if !PROMISED.iter().any(|start| message.starts_with(start)) {
            *message = format!("No. {handle}");
        }
    })]
}

async fn certifies(revision: Revision, layers: Vec<Layer>, prefix: &str, flags: &str) {
    let (target, folder) = (
        Proxy::start(&reference_of(revision), layers).await,
        Folder::new(),
    );
    folder
        .cli(&format!("run --target {}{prefix} {flags}", target.url))
        .await
        .exits(0)
        .says("\ncertified: ")
        .says(revision.date());
    // The one warning says that tries cannot be counted exactly on a target that repeats itself.
    let mut findings = folder.column("findings", "id");
    findings.retain(|id| id != "webhook.no-repeats");
    assert_eq!(findings, [""; 0]);
}

async fn explores(layers: Vec<Layer>) {
    let target = variant(layers).await;
    let ran = Folder::new()
        .cli(&format!("explore --target {} --for 120", target.url))
        .await;
    println!("{}", ran.exits(0).never_says("WARN").said);
}

macro_rules! each_certifies {
    ($($difference:ident),*) => {
        mod alone {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $difference() {
                for revision in super::Revision::ALL {
                    super::certifies(revision, super::$difference(), "", "").await;
                }
            }
        )*}

        /// `cargo test --release --test slow explored -- --ignored --nocapture`
        mod explored {$(
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "takes two minutes"]
            async fn $difference() {
                super::explores(super::$difference()).await;
            }
        )*}

        fn all() -> Vec<Layer> {
            [path_prefix(), $($difference()),*].into_iter().flatten().collect()
        }
    };
}

// Framing comes last, since it turns the JSON into bytes.
each_certifies!(
    repeated_events,
    unknown_events,
    late_events,
    short_pages,
    cursor_gaps,
    unknown_fields,
    other_ids,
    other_times,
    reworded_errors,
    shared_clock,
    other_framing
);

#[tokio::test(flavor = "multi_thread")]
async fn a_path_prefix_with_or_without_its_slash() {
    certifies(
        Revision::July31,
        path_prefix(),
        "/stage/relay",
        "--profile groups",
    )
    .await;
    certifies(
        Revision::July31,
        path_prefix(),
        "/stage/relay/",
        "--profile messaging --profile delivery",
    )
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_invocation_id_has_any_shape_in_the_first_revision() {
    certifies(
        Revision::July31,
        respelt_ids(&["ivk"]),
        "",
        "--profile groups",
    )
    .await;
}

/// No route or action but those that `groups` needs, and one transport.
fn only_for_groups(transport: &'static str) -> Vec<Layer> {
    static EXTRA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^/v1/(agents|attachments|messages/|conversations(/[^/]+(/read)?)?$)").unwrap()
    });
    let mut layers =
        Vec::from(["message.react", "message.mark", "agent.rotate_token"].map(without_action));
    layers.push(on_call(|call| {
        EXTRA
            .is_match(&call.path)
            .then(|| Reply::error(404, "not_found"))
    }));
    layers.push(on_reply(move |call, reply| {
        if call.path.ends_with("/capabilities") {
            reply.json["events"] = json!([transport]);
        }
    }));
    layers
}

#[tokio::test(flavor = "multi_thread")]
async fn groups_stands_alone_and_messaging_still_needs_its_routes() {
    for transport in ["poll", "webhook"] {
        let (target, folder) = (variant(only_for_groups(transport)).await, Folder::new());
        folder
            .run(&target, "--profile groups")
            .await
            .exits(0)
            .says("\ncertified: ");
    }

    let (target, folder) = (variant(only_for_groups("poll")).await, Folder::new());
    folder.run(&target, "--profile messaging").await.exits(1);
    let found = folder.column("findings", "id");
    for rule in ["reaction.accepted", "receipt.accepted", "profile.own"] {
        assert!(found.iter().any(|id| id == rule), "{rule}: {found:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn all_together() {
    for revision in Revision::ALL {
        certifies(revision, all(), "/stage/relay", "").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn events_that_differ_by_webhook() {
    for revision in Revision::ALL {
        let layers = [
            repeated_events(),
            unknown_events(),
            unknown_fields(),
            other_ids(),
            other_times(),
        ];
        certifies(
            revision,
            layers.into_iter().flatten().collect(),
            "",
            "--profile groups --profile messaging --events webhook",
        )
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shared_clock_that_an_earlier_run_has_moved() {
    let (target, folder) = (variant(shared_clock()).await, Folder::new());
    folder
        .run(&target, "cursor-expires-after-seven-days")
        .await
        .exits(0);
    folder.run(&target, "").await.exits(0).says("\ncertified: ");
}
