//! A driver changes how an act is done, and never what is checked.

use super::*;

const ACCEPT: &str = "groups/invites/accept-returns-the-conversation/new-group";

fn with_driver(yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.write("driver.yaml", yaml);
    folder
}

/// Serves a documented route under `/app` as well, and counts the requests to that.
fn app_route(from: &'static str, to: &'static str) -> (Layer, Counter) {
    let requests = Counter::default();
    let count = requests.clone();
    let layer = on_call(move |call| {
        call.path = format!("{to}{}", call.path.strip_prefix(from)?);
        count.add();
        None
    });
    (layer, requests)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_driver_cannot_excuse_bad_signatures() {
    let target = variant(vec![wrong_signing_secret()]).await;
    let folder = with_driver("actions: { feed.verify: { steps: [{ value: 1 }] } }");
    let flags = "--driver driver.yaml --events webhook second-reply-is-refused";
    let ran = folder.run(&target, flags).await.exits(1);
    assert_eq!(folder.column("findings", "id"), ["events.webhook"]);
    ran.says(&folder.warning("feed.verify"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drivers_version_of_an_action_that_checks_is_not_used() {
    for action in ["invoke", "history"] {
        let (target, requests) = with_route_x(|_| status(200)).await;
        let folder = with_driver(&format!(
            "actions: {{ {action}: {{ steps: [{{ request: GET /x }}] }} }}"
        ));
        let flags = "--driver driver.yaml history-holds-invocations-and-replies";
        let ran = folder.run(&target, flags).await.exits(0);
        assert_eq!(requests.total(), 0, "{action}");
        ran.says(&folder.warning(action));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_suite_still_checks_the_answer_to_a_drivers_request() {
    let folder = with_driver(
        "actions:
              accept:
                steps: [{ request: 'POST /app/invites/${id}/accept', expect: { status: 2xx } }]",
    );
    let accepting = async |change: fn(&mut Reply)| {
        let (route, requests) = app_route("/app/invites", "/v1/groups/invites");
        let change = on_reply(move |call, reply| {
            if call.path.ends_with("/accept") {
                change(reply);
            }
        });
        let target = variant(vec![route, change]).await;
        let ran = folder
            .run(&target, &format!("--driver driver.yaml {ACCEPT}"))
            .await;
        assert!(requests.total() > 0, "{}", ran.said);
        ran
    };
    accepting(|_| {}).await.exits(0);
    accepting(|reply| reply.status = 201)
        .await
        .exits(1)
        .says("got 201");
    accepting(|reply| reply.json["invite"]["created_at"] = json!("yesterday"))
        .await
        .exits(1);
    assert_finds(&folder, "schema:invite:/invite/created_at");
}

#[tokio::test(flavor = "multi_thread")]
async fn replacing_an_agents_request_forfeits_the_certificate() {
    let folder = with_driver(
        "actions:
              send:
                steps:
                  - request: POST /app/send
                    headers: { Idempotency-Key: $key }
                    json:
                      conversation_id: $conversation_id
                      invocation_id: $invocation_id
                      parts: $parts
                      reply_to: $target",
    );
    let (route, requests) = app_route("/app/send", "/v1/messages");
    let target = variant(vec![route]).await;
    folder
        .run(&target, "--driver driver.yaml --profile groups")
        .await
        .exits(0)
        .says("\npassed: ");
    assert_eq!(folder.report()["profiles"], json!({ "groups": "passed" }));
    assert!(requests.total() > 0);
}

#[tokio::test]
async fn the_report_holds_the_drivers_hash() {
    let hash_of = async |driver: &str| {
        let folder = with_driver(driver);
        let arguments = "run --reference --driver driver.yaml token-reads-its-profile";
        folder.cli(arguments).await.exits(0);
        folder.report()["driver_hash"].as_str().unwrap().to_owned()
    };
    let first = hash_of("capabilities: { events: [poll] }").await;
    assert_eq!(hash_of("capabilities: { events: [poll] }").await, first);
    assert_ne!(hash_of("capabilities: { events: [webhook] }").await, first);
}
