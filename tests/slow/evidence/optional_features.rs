//! What counts as leaving a feature out.

use super::*;

const THREE_CASES_NEED_X: &str = "
requirements:
  x.served: { level: should, says: There is a route x. }
  x.works: { level: must, says: It works. }
features:
  x: { covers: x.served, probe: [{ request: GET /x }] }
cases:
  - { id: always, steps: [{ value: 1, matches: 1 }] }
  - id: needs-x
    covers: x.works
    needs: x
    rows: { a: {}, b: {}, c: {} }
    steps: [{ value: 1, matches: 2 }]";

fn changes_a_message(call: &Call) -> bool {
    matches!(call.method, Method::PATCH | Method::DELETE) && call.path.starts_with("/v1/messages/")
}

async fn without_edit_and_unsend(status: u16) -> Proxy {
    let unserved =
        on_call(move |call| changes_a_message(call).then(|| Reply::error(status, "not_found")));
    variant(vec![unserved]).await
}

fn unserved(folder: &Folder) -> Vec<String> {
    let report = folder.report();
    let features = report["features"].as_object().unwrap().iter();
    features
        .filter(|(_, served)| !served.as_bool().unwrap())
        .map(|(name, _)| name.clone())
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn refusing_the_sender_is_not_leaving_a_feature_out() {
    // It refuses the sender, and lets anyone else through.
    let backwards = on_reply(|call, reply| match reply.status {
        200 if changes_a_message(call) => *reply = Reply::error(403, "forbidden"),
        404 if changes_a_message(call) => *reply = status(200),
        _ => {}
    });
    let (target, folder) = (variant(vec![backwards]).await, Folder::new());
    folder
        .run(&target, "messaging/edits/ messaging/unsends/")
        .await
        .exits(1);
    assert_finds(&folder, "edit.allowed");
    assert_finds(&folder, "unsend.allowed");
    assert_eq!(unserved(&folder), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_certificate_names_what_is_left_out() {
    let (target, folder) = (without_edit_and_unsend(404).await, Folder::new());
    let ran = folder.run(&target, "--profile messaging").await.exits(0);
    assert_eq!(folder.report()["verdict"], "certified");
    assert_eq!(unserved(&folder), ["edits", "unsends"]);
    let (_, without) = last_line(&ran).split_once("without ").unwrap();
    for (name, served) in folder.report()["features"].as_object().unwrap() {
        assert_eq!(without.contains(name), served == false, "{name}: {without}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_405_or_a_501_leaves_a_feature_out_too() {
    for status in [405, 501] {
        let (target, folder) = (without_edit_and_unsend(status).await, Folder::new());
        let cases = "messaging/edits/ messaging/unsends/ token-reads-its-profile";
        folder.run(&target, cases).await.exits(0);
        assert_eq!(unserved(&folder), ["edits", "unsends"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_probe_decides_whether_a_users_cases_apply() {
    // The cases that need the feature fail if they run.
    for (answer, served, code) in [(200, true, 1), (403, true, 1), (404, false, 0)] {
        let (target, probes) = with_route_x(move |_| status(answer)).await;
        let folder = Folder::with_cases(THREE_CASES_NEED_X);
        folder.mine(&target.url, "").await.exits(code);
        assert_eq!(folder.report()["features"], json!({ "x": served }));
        assert_eq!(probes.total(), 1);
    }
}
