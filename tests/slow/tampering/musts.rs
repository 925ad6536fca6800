//! No `must` is a check that cannot fail: for each, a search finds one tampered exchange that is blamed on it.

use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};
use relay_conformance::proving::{Case, Flags, Level, Report, Ruling, Verdict};
use serde_json::{Value, json};

use super::{AT_ONCE, HASTY, PATIENT, STEADY, Subject, aimed, alter, run};
use crate::support::proxy::{Call, Layer, Reply, on_events, on_reply, visit};

/// The most rows and cases that are searched for one requirement.
const CASES: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// A success becomes a refusal, and a refusal a success.
    Flip,
    /// The answer also holds every text that was sent in this case.
    Leak,
    /// A list gains what was seen before, by anyone.
    Pad,
    /// The nth value in the answer changes.
    Alter(usize),
    /// The same for the nth event, however it travels.
    AlterEvent(usize),
    LoseEvent,
    /// The event comes again, under a new id.
    RepeatEvent,
    /// Beside it comes an event of this type that nothing caused, about all that the case has touched.
    InventEvent(&'static str),
}

fn alter_nth(body: &mut Value, nth: usize) {
    let mut count = 0;
    visit(body, "", &mut |_, value| {
        if count == nth {
            alter(value);
        }
        count += 1;
    });
}

fn size(body: &mut Value) -> usize {
    let mut count = 0;
    visit(body, "", &mut |_, _| count += 1);
    count
}

impl Fault {
    fn on_reply(self, reply: &mut Reply, seen: &[Value]) {
        match self {
            Self::Flip if reply.status < 400 => *reply = Reply::error(422, "invalid_request"),
            Self::Flip => {
                *reply = Reply {
                    status: 200,
                    json: json!({ "message_id": "msg_0", "conversation_id": "cnv_0" }),
                    ..Reply::default()
                }
            }
            Self::Leak if reply.json.is_object() => reply.json["debug"] = seen.into(),
            Self::Alter(nth) => alter_nth(&mut reply.json, nth),
            Self::Pad => {
                let extra = json!({
                    "id": "msg_0", "conversation_id": "cnv_0", "sequence": 1, "sender": { "kind": "agent", "id": "agt_0" }, "status": "sent",
                    "parts": [{ "part_index": 0, "type": "text", "text": "extra" }], "fallback_text": "extra", "created_at": "2026-07-31T00:00:00Z",
                });
                for (key, list) in reply.json.as_object_mut().into_iter().flatten() {
                    if let Some(items) = list.as_array_mut() {
                        items.extend(
                            items
                                .first()
                                .cloned()
                                .or((key == "messages").then(|| extra.clone())),
                        );
                    }
                }
            }
            _ => {}
        }
    }

    fn on_event(self, mut event: Value, seen: &[Value]) -> Vec<Value> {
        let mut twin = event.clone();
        alter(&mut twin["event_id"]);
        match self {
            Self::LoseEvent => return Vec::new(),
            Self::RepeatEvent => return vec![event, twin],
            Self::AlterEvent(nth) => alter_nth(&mut event, nth),
            Self::InventEvent(event_type) => {
                twin["event_type"] = event_type.into();
                let messages = seen.iter().filter_map(|body| {
                    body.get("message")
                        .or(body["data"].get("message"))
                        .or(body["messages"].get(0))
                });
                let sent = seen
                    .iter()
                    .filter_map(|body| body.get("message_id"))
                    .map(|id| json!({ "id": id }));
                let each = messages.cloned().chain(sent).enumerate().map(|(index, message)| {
                    let id = format!("{}-{index}", twin["event_id"]);
                    let data = json!({ "message_id": message["id"], "conversation_id": message["conversation_id"], "reaction": { "message_id": message["id"] }, "message": message, "about": seen });
                    json!({ "event_id": id, "event_type": twin["event_type"], "agent_id": twin["agent_id"], "data": data })
                });
                return std::iter::once(event).chain(each).collect();
            }
            _ => {}
        }
        vec![event]
    }

    /// Breaks the nth exchange or event, and counts the values of each.
    fn layers(self, nth: usize, sizes: Arc<Mutex<[Vec<usize>; 2]>>) -> Vec<Layer> {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (event_sizes, event_seen, world) =
            (sizes.clone(), seen.clone(), Mutex::new(Value::Null));
        let is_set_up = |call: &Call| {
            [
                "capabilities",
                "user.create",
                "agent.create",
                "agent.install",
                "settle",
            ]
            .iter()
            .any(|name| call.path.ends_with(name))
        };
        vec![
            on_reply(move |call, reply| {
                let mut seen = seen.lock().unwrap();
                let sizes = &mut *sizes.lock().unwrap();
                // Each try of a case meets the same fault.
                if call.json.get("world").is_some_and(|label| {
                    std::mem::replace(&mut *world.lock().unwrap(), label.clone()) != *label
                }) {
                    *sizes = Default::default();
                }
                if !is_set_up(call) {
                    sizes[0].push(size(&mut reply.json));
                    let original = [call.json.clone(), reply.json.clone()];
                    if sizes[0].len() - 1 == nth {
                        self.on_reply(reply, &seen);
                    }
                    seen.extend(
                        original
                            .into_iter()
                            .filter(|body| body.get("events").is_none()),
                    );
                }
            }),
            on_events(move |events| {
                for mut event in std::mem::take(events) {
                    let seen = event_seen.lock().unwrap();
                    let sizes = &mut event_sizes.lock().unwrap()[1];
                    sizes.push(size(&mut event));
                    events.extend(if sizes.len() - 1 == nth {
                        self.on_event(event, &seen)
                    } else {
                        vec![event]
                    });
                }
            }),
        ]
    }
}

async fn trips(subject: &'static Subject, id: &str, cases: Vec<Arc<Case>>, flags: Flags) -> bool {
    let fails_on_it = |report: Report| {
        report.verdict == Verdict::Failed && report.findings.iter().any(|finding| finding.id == id)
    };
    if let Some(layer) = aimed::at(id) {
        let is_blamed =
            |case: &Ruling| case.broken.iter().any(|broken| broken.breach.finding == id);
        return fails_on_it(run(subject, vec![layer], &cases, PATIENT, is_blamed).await);
    }
    let mut searches = Vec::new();
    for case in cases.into_iter().take(CASES) {
        let sizes = Arc::new(Mutex::new([Vec::new(), Vec::new()]));
        run(
            subject,
            Fault::Flip.layers(usize::MAX, sizes.clone()),
            std::slice::from_ref(&case),
            flags,
            |_| false,
        )
        .await;
        let [replies, events] = sizes.lock().unwrap().clone();
        let at_each = |count: usize, fault| (0..count).rev().map(move |nth| (fault, nth));
        let in_each = |sizes: Vec<usize>, fault: fn(usize) -> Fault| {
            sizes
                .into_iter()
                .enumerate()
                .rev()
                .flat_map(move |(nth, size)| {
                    (1..size.min(80)).map(move |value| (fault(value), nth))
                })
        };
        let invented = subject
            .suite
            .contract
            .events
            .keys()
            .map(|kind| (Fault::InventEvent(kind), events.len().saturating_sub(1)));
        // The cheap faults first, for all the cases.
        let stages: [Vec<(Fault, usize)>; 4] = [
            at_each(replies.len(), Fault::Flip).take(40).collect(),
            at_each(events.len(), Fault::RepeatEvent)
                .chain(at_each(replies.len(), Fault::Pad).take(20))
                .chain(at_each(replies.len(), Fault::Leak).take(2))
                .collect(),
            invented
                .chain(at_each(events.len(), Fault::LoseEvent).take(8))
                .collect(),
            in_each(events, Fault::AlterEvent)
                .take(200)
                .chain(in_each(replies, Fault::Alter).take(300))
                .collect(),
        ];
        searches.extend(
            stages
                .into_iter()
                .enumerate()
                .map(|(stage, faults)| (stage, case.clone(), faults)),
        );
    }
    searches.sort_by_key(|(stage, ..)| *stage);
    for (stage, case, faults) in searches {
        let blamed = async |(fault, nth): (Fault, usize)| {
            let report = run(
                subject,
                fault.layers(nth, Arc::default()),
                std::slice::from_ref(&case),
                flags,
                |_| false,
            )
            .await;
            fails_on_it(report)
        };
        if stream::iter(faults)
            .map(blamed)
            .buffer_unordered(1 + 4 * stage)
            .any(std::future::ready)
            .await
        {
            return true;
        }
    }
    false
}

pub async fn prove(subject: &'static Subject) {
    let musts = subject
        .suite
        .requirements
        .values()
        .filter(|rule| rule.level == Level::Must && rule.untestable.is_none());
    let search = async |id: &'static str, flags| {
        let mut cases: Vec<_> = subject
            .suite
            .cases
            .iter()
            .filter(|case| case.covers.iter().any(|rule| rule.id == id))
            .cloned()
            .collect();
        cases.sort_by_key(|case| {
            (
                case.blame.as_ref().is_none_or(|rule| rule.id != id),
                case.tries,
                case.needs.weight,
            )
        });
        (!trips(subject, id, cases, flags).await)
            .then_some(id)
            .inspect(|id| eprintln!("not tripped: {id}"))
    };
    let each = stream::iter(musts.map(|rule| rule.id.as_str()))
        .map(|id| search(id, HASTY))
        .buffer_unordered(AT_ONCE);
    let missed: Vec<&str> = each.filter_map(std::future::ready).collect().await;
    // One at a time, so that the rules about timing meet a quiet machine.
    let again = stream::iter(missed).filter_map(|id| search(id, STEADY));
    let untripped: Vec<&str> = again.collect().await;
    assert_eq!(untripped, [""; 0], "write a tampering for each in aimed.rs");
}
