//! Trying again loses no failure.

use super::*;

const TIMING: &str = "cases:
      - id: x
        steps: [{ request: GET /x, expect: { status: 200 }, timing: { status: 409 } }]";

/// Relays a connection, and finishes a stream that the client cuts off if `stores` says so.
async fn finish_cut_stream(
    mut client: TcpStream,
    mut server: TcpStream,
    stores: impl Fn() -> bool,
) -> std::io::Result<()> {
    let (mut sent, mut up, mut down) = (String::new(), [0; 8192], [0; 8192]);
    loop {
        tokio::select! {
            length = client.read(&mut up) => {
                let Ok(length @ 1..) = length else { break };
                sent += &String::from_utf8_lossy(&up[..length]);
                server.write_all(&up[..length]).await?;
            }
            length = server.read(&mut down) => {
                let Ok(length @ 1..) = length else { return Ok(()) };
                sent.clear();
                client.write_all(&down[..length]).await?;
            }
        }
    }
    if sent.contains("text-delta") && stores() {
        let mut rest = String::new();
        if !sent.contains("text-end") {
            rest += "data: {\"type\":\"text-end\",\"id\":\"answer\"}\n\n";
        }
        rest += "data: {\"type\":\"finish\"}\n\ndata: [DONE]\n\n";
        let chunks = format!("{:x}\r\n{rest}\r\n0\r\n\r\n", rest.len());
        server.write_all(chunks.as_bytes()).await?;
        server.read_u8().await?;
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn storing_four_of_six_cut_streams_fails() {
    let ((listener, url), upstream) = (listen().await, reference());
    tokio::spawn(async move {
        let cuts = Counter::default();
        while let Ok((client, _)) = listener.accept().await {
            let address = upstream.trim_start_matches("http://");
            let (server, cuts) = (TcpStream::connect(address).await.unwrap(), cuts.clone());
            server.set_nodelay(true).unwrap();
            tokio::spawn(finish_cut_stream(client, server, move || cuts.add() <= 4));
        }
    });
    let folder = Folder::new();
    folder
        .cli(&format!(
            "run --target {url} stream-endings/dropped-connection-stores-nothing"
        ))
        .await
        .exits(1);
    assert_finds(&folder, "stream.disconnect");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_outcome_that_timing_explains_is_tried_again() {
    for answers in [&[500][..], &[422], &[409, 500], &[409, 409, 409]] {
        // One more try would pass.
        let (target, requests) =
            with_route_x(|nth| status(*answers.get(nth - 1).unwrap_or(&200))).await;
        let folder = Folder::with_cases(TIMING);
        folder.mine(&target.url, "").await.exits(1);
        assert_eq!(requests.total(), answers.len(), "{answers:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_case_with_tries_fails_only_if_that_many_fresh_worlds_do() {
    let folder = Folder::with_cases(
        "cases:
              - id: x
                tries: 4
                given: { agents: [bot] }
                steps: [{ as: bot, request: GET /x, expect: { status: 200 } }]",
    );
    for (bad_worlds, code) in [(3, 0), (4, 1)] {
        let tokens = Arc::new(Mutex::new(HashSet::new()));
        let seen = tokens.clone();
        let route = on_call(move |call| {
            (call.path == "/x").then(|| {
                let mut seen = seen.lock().unwrap();
                seen.insert(call.headers["authorization"].clone());
                status(if seen.len() <= bad_worlds { 422 } else { 200 })
            })
        });
        let target = variant(vec![route]).await;
        folder.mine(&target.url, "").await.exits(code);
        assert_eq!(tokens.lock().unwrap().len(), 4);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_precondition_that_fails_ends_its_case_as_a_warning() {
    let folder = Folder::with_cases(
        "
requirements:
  x.served: { level: should, says: There is a route x. }
  x.works: { level: must, says: It works. }
cases:
  - id: x
    covers: x.works
    steps:
      - { request: GET /x, expect: { status: 200 }, covers: x.served, precondition: true }
      - { request: GET /x, expect: { status: 200 } }",
    );
    let (target, requests) = with_route_x(|_| status(403)).await;
    folder.mine(&target.url, "").await.exits(0).says("WARN");
    assert_eq!(folder.column("cases", "outcome"), ["warned"]);
    assert_eq!(folder.column("findings", "id"), ["x.served"]);
    assert_eq!(requests.total(), 1);
}
