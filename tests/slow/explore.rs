//! Walks find bugs that need a history, and leave a short case that shows each.

use std::collections::HashMap;
use std::sync::Mutex;

use relay_conformance::reference::Revision;
use serde_json::Value;

use crate::support::counting::one_in;
use crate::support::layers::{shared_clock, without_action};
use crate::support::proxy::{Layer, Proxy, Reply, on_call, on_events, on_reply};
use crate::support::{Folder, reference_of, unused_address, variant};

const FOUND: &str = "reports/found/group.members.yaml";

/// A new avatar brings the last person who left back into the list of members.
fn avatar_revives_a_member() -> Layer {
    let groups = Mutex::new(HashMap::<String, (Value, bool)>::new());
    on_reply(move |call, reply| {
        let mut groups = groups.lock().unwrap();
        let id = call.json["conversation_id"].to_string();
        if call.path.ends_with("/group.leave") {
            groups.insert(id, (call.json["user_id"].clone(), false));
        } else if let Some((leaver, is_back)) = groups.get_mut(&id) {
            *is_back |=
                call.path.ends_with("/group.update") && call.json.get("avatar_url").is_some();
            if let Some(Value::Array(members)) =
                reply.json.get_mut("participant_ids").filter(|_| *is_back)
            {
                members.push(leaver.clone());
            }
        }
    })
}

fn steps_in(case_file: &str) -> usize {
    case_file
        .lines()
        .filter(|line| line.starts_with("      - "))
        .count()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shrunk_case_fails_on_the_faulty_server_and_passes_on_the_reference() {
    let (target, folder) = (
        variant(vec![avatar_revives_a_member()]).await,
        Folder::new(),
    );
    let url = &target.url;
    folder
        .run(&target, "--profile groups")
        .await
        .exits(1)
        .says(&format!("--> {FOUND}:"))
        .says(&format!(
            "again: relay-conformance run --target {url} --report-dir reports/again --cases {FOUND}"
        ));
    assert_eq!(folder.column("findings", "id"), ["group.members"]);

    let found = folder.read(FOUND);
    // An install, the group, the departure, the avatar with its event, and the check.
    assert!((6..=8).contains(&steps_in(&found)), "{found}");
    let again = format!("run --cases {FOUND} --report-dir again");
    folder
        .cli(&format!("{again} --target {url}"))
        .await
        .exits(1)
        .says("FAIL  group.members");
    folder.cli(&format!("{again} --reference")).await.exits(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn another_failure_that_comes_and_goes_does_not_derail_the_shrinking() {
    let is_unlucky = one_in(7);
    let flaky = on_call(move |call| {
        let fails = call.path.starts_with("/v1/users/") && is_unlucky(call);
        fails.then(|| Reply::error(500, "internal_error"))
    });
    let (target, folder) = (
        variant(vec![flaky, avatar_revives_a_member()]).await,
        Folder::new(),
    );
    folder.run(&target, "groups/walks/").await.exits(1);
    let found = folder.read(FOUND);
    assert!((6..=8).contains(&steps_in(&found)), "{found}");
    assert!(folder.column("findings", "id").len() > 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn explore_prints_its_seed_and_saves_what_it_finds() {
    let forgets_members = on_reply(|_, reply| {
        if let Some(Value::Array(members)) = reply.json.get_mut("participant_ids") {
            members.truncate(2);
        }
    });
    let (target, folder) = (variant(vec![forgets_members]).await, Folder::new());
    folder
        .cli(&format!("explore --target {} --seed 7 --for 0", target.url))
        .await
        .exits(1)
        .says("8 walks from --seed 7")
        .says(FOUND);
    assert!((1..=4).contains(&steps_in(&folder.read(FOUND))));

    folder
        .cli("explore --reference --seed 7 --for 0")
        .await
        .exits(0);

    // No walk runs here, so the result is the same for any seed that it picks.
    let (_reserved, down) = unused_address();
    let ran = folder
        .cli(&format!("explore --target {down} --for 0"))
        .await
        .exits(3);
    ran.says(&format!(
        "exploring from --seed {}\n",
        folder.report()["explored"]["seed"]
    ));
}

#[tokio::test(flavor = "multi_thread")]
async fn explore_uses_only_what_the_target_serves() {
    let no_routes = on_call(|call| {
        call.path
            .starts_with("/v1/messages/")
            .then(|| Reply::error(404, "not_found"))
    });
    let lacking = [
        "message.react",
        "agent.rotate_token",
        "agent.block",
        "agent.uninstall",
        "clock.advance",
    ];
    let no_clock = on_reply(|_, reply| {
        if let Some(clock) = reply.json.get_mut("clock") {
            *clock = "none".into();
        }
    });
    let layers = lacking
        .map(without_action)
        .into_iter()
        .chain([no_routes, no_clock]);
    let (target, folder) = (variant(layers.collect()).await, Folder::new());
    folder
        .cli(&format!("explore --target {} --seed 1 --for 1", target.url))
        .await
        .exits(0);
    let mut outcomes = folder.column("cases", "outcome");
    outcomes.dedup();
    assert_eq!(outcomes, ["passed"]);
}

/// The reference of 2026-08-22 behind a proxy.
async fn later_variant(layers: Vec<Layer>) -> Proxy {
    Proxy::start(&reference_of(Revision::August22), layers).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_walk_catches_a_batch_whose_messages_each_have_an_invocation() {
    let own_invocations = on_events(|events| {
        for data in events.iter_mut().map(|event| &mut event["data"]) {
            let text = data["message"]["fallback_text"].to_string();
            if let Some(id) = data
                .get_mut("invocation_id")
                .filter(|_| text.contains(" part "))
            {
                *id = format!("ivk_{:026}", text.len()).into();
            }
        }
    });
    let (target, folder) = (later_variant(vec![own_invocations]).await, Folder::new());
    folder.run(&target, "groups/walks").await.exits(1);
    assert_eq!(
        folder.column("findings", "id"),
        ["invocation.shared-by-batch"]
    );

    let path = "reports/found/invocation.shared-by-batch.yaml";
    let found = folder.read(path);
    assert!(found.contains("since: \"2026-08-22\""), "{found}");
    // An install, the group, the send, a look at its ids, and two events.
    assert_eq!(steps_in(&found), 6, "{found}");
    let again = format!("run --cases {path} --report-dir again --revision 2026-08-22");
    folder
        .cli(&format!("{again} --target {}", target.url))
        .await
        .exits(1);
    folder.cli(&format!("{again} --reference")).await.exits(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn explore_catches_a_mention_that_only_counts_in_the_first_part() {
    let first_part_only = on_call(|call| {
        if let Some(Value::Array(parts)) = call.json.get_mut("parts")
            && call.path.ends_with("/message.send")
        {
            for part in parts[1..].iter_mut().filter_map(Value::as_object_mut) {
                part.remove("mentions");
            }
        }
        None
    });
    let (target, folder) = (later_variant(vec![first_part_only]).await, Folder::new());
    folder
        .cli(&format!(
            "explore --target {} --seed 1 --for 0 --timeout 3",
            target.url
        ))
        .await
        .exits(1)
        .says("reports/found/invocation.by-mention.yaml");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_with_the_walks_of_every_revision_is_the_built_in_suite() {
    let folder = Folder::new();
    folder.cli("export suite").await.exits(0);
    for (revision, walk) in [
        ("2026-07-31", "groups/walks/walk-33"),
        ("2026-08-22", "groups/walks/2026-08-22/walk-33"),
    ] {
        let mut hashes = Vec::new();
        for suite in ["", "--suite suite"] {
            let run = format!("run --reference --revision {revision} {walk} {suite}");
            folder.cli(&run).await.exits(0).says("1 passed");
            hashes.push(folder.report()["suite_hash"].to_string());
        }
        assert_eq!(hashes[0], hashes[1]);
    }
}

/// One walk's move of the clock must not time out the open stream of another.
#[tokio::test(flavor = "multi_thread")]
async fn the_walks_of_the_later_revision_pass_on_a_shared_clock() {
    let (target, folder) = (later_variant(shared_clock()).await, Folder::new());
    folder
        .run(&target, "groups/walks")
        .await
        .exits(0)
        .says("34 passed");
}
