//! HTTP as real servers and tools speak it: encodings, labels, certificates, and the JUnit that CI reads.

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use wiremock::ResponseTemplate;

use crate::support::{Folder, REPORTS, answer_ok, json_answer, listen, mock, one_case, reference};

const REFUSAL: &str = r#"{"error":{"code":"unauthorized","message":"no token"}}"#;
const REFUSED: &str = "{ request: GET /v1/agents/me, expect: { status: 401 } }";

fn compressed(encoding: &str, body: &[u8]) -> ResponseTemplate {
    let mut bytes = Vec::new();
    match encoding {
        "gzip" => GzEncoder::new(body, Compression::fast()).read_to_end(&mut bytes),
        _ => ZlibEncoder::new(body, Compression::fast()).read_to_end(&mut bytes),
    }
    .unwrap();
    ResponseTemplate::new(401)
        .set_body_raw(bytes, "application/json")
        .insert_header("content-encoding", encoding)
}

#[tokio::test]
async fn a_compressed_body_is_decoded_and_the_limit_counts_decoded_bytes() {
    let folder = Folder::with_cases(&one_case(
        "{ request: GET /v1/agents/me, expect: { status: 401, body: { error: { message: no token } } } }",
    ));
    for encoding in ["gzip", "deflate"] {
        let target = mock(compressed(encoding, REFUSAL.as_bytes())).await;
        folder.mine(&target.uri(), "").await.exits(0);
        assert_eq!(folder.report()["findings"], json!([]));

        let padded = REFUSAL.to_owned() + &" ".repeat(8 << 20);
        let target = mock(compressed(encoding, padded.as_bytes())).await;
        let ran = folder.mine(&target.uri(), "").await;
        ran.exits(3).says("limit of 8 MiB");
    }
}

#[tokio::test]
async fn mislabelled_json_and_repeated_keys_are_warnings() {
    let answer = |body: &str, kind| ResponseTemplate::new(401).set_body_raw(body, kind);
    let repeated = r#"{"error":{"code":42,"code":"unauthorized","message":"no token"}}"#;
    let escaped = repeated.replacen("code", r"\u0063ode", 1);
    let apart = r#"{"code":1,"error":{"code":"unauthorized","message":"code"}}"#;
    let table: [(_, &[&str]); 9] = [
        (answer(REFUSAL, "application/json"), &[]),
        (answer(REFUSAL, "Application/JSON; charset=utf-8"), &[]),
        (answer(apart, "application/json"), &[]),
        (answer(REFUSAL, "text/html"), &["http:content-type"]),
        (answer(REFUSAL, "text/plain"), &["http:content-type"]),
        (answer(REFUSAL, "application/jsonp"), &["http:content-type"]),
        (
            ResponseTemplate::new(401).set_body_bytes(REFUSAL),
            &["http:content-type"],
        ),
        (
            answer(repeated, "application/json"),
            &["http:duplicate-keys"],
        ),
        (
            answer(&escaped, "application/json"),
            &["http:duplicate-keys"],
        ),
    ];
    let folder = Folder::with_cases(&one_case(REFUSED));
    for (answer, findings) in table {
        let ran = folder.mine(&mock(answer).await.uri(), "").await.exits(0);
        assert_eq!(folder.column("findings", "id"), findings, "{}", ran.said);
        assert_eq!(ran.said.contains("WARN  http:"), !findings.is_empty());
    }
}

#[tokio::test]
async fn a_route_that_is_not_documented_may_label_its_json_as_it_likes() {
    let folder = Folder::with_cases(&one_case("{ request: GET /x, matches: { a: 1 } }"));
    let target = mock(ResponseTemplate::new(200).set_body_bytes(r#"{"a":1}"#)).await;
    folder.mine(&target.uri(), "").await.exits(0);
    assert_eq!(folder.report()["findings"], json!([]));
}

#[tokio::test]
async fn half_a_surrogate_pair_is_read_as_a_replacement_character() {
    let folder = Folder::with_cases(&one_case(
        r#"{ request: GET /x, matches: ["a\uFFFDb", "\uFFFD🎉", "\uFFFD", '\ud83d'] }"#,
    ));
    let body = r#"["a\ud83db", "\uD83D\ud83c\udf89", "\udf89", "\\ud83d"]"#;
    let target = mock(ResponseTemplate::new(200).set_body_raw(body, "application/json")).await;
    folder.mine(&target.uri(), "").await.exits(0);
}

/// What each read of a body gave, and when, on a server that gets it a byte at a time.
async fn reads_of_split(text: &str) -> Vec<(Vec<u8>, Instant)> {
    let (listener, url) = listen().await;
    let server = tokio::spawn(async move {
        loop {
            let (mut stream, _) = listener.accept().await.unwrap();
            let (mut reads, mut all, mut buffer) = (Vec::new(), Vec::new(), [0; 8192]);
            while !all.ends_with(b"\r\n0\r\n\r\n") && !all.starts_with(b"GET") {
                let length = stream.read(&mut buffer).await.unwrap();
                assert_ne!(length, 0);
                all.extend(&buffer[..length]);
                reads.push((buffer[..length].to_vec(), Instant::now()));
            }
            answer_ok(&mut stream).await.unwrap();
            if all.starts_with(b"POST") {
                return reads;
            }
        }
    });
    let step = format!("{{ request: POST /x, body: {text}, split: 1, matches: {{}} }}");
    let folder = Folder::with_cases(&one_case(&step));
    folder.mine(&url, "").await.exits(0);
    server.await.unwrap()
}

/// For what a stall of the machine can hide, and a broken harness would show in no try.
async fn holds_in_some_try(check: impl AsyncFn() -> bool) -> bool {
    for _ in 0..5 {
        if check().await {
            return true;
        }
    }
    false
}

#[tokio::test(flavor = "multi_thread")]
async fn the_pieces_of_a_character_arrive_apart() {
    let arrive_apart = async || {
        let reads = reads_of_split("costs 5 € each").await;
        let arrival = |byte| reads.iter().find(|(read, _)| read.contains(&byte));
        let [first, second, third] = [0xE2, 0x82, 0xAC].map(|byte| arrival(byte).unwrap().1);
        first < second && second < third && third - first > Duration::from_millis(100)
    };
    assert!(holds_in_some_try(arrive_apart).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_split_body_does_not_pause_at_every_piece() {
    let reads = reads_of_split(&"木".repeat(2000)).await;
    // The shortest pause at each of the 6,000 pieces would take 12 s.
    assert!(reads.last().unwrap().1 - reads[0].1 < Duration::from_secs(10));
}

#[tokio::test(flavor = "multi_thread")]
async fn racers_leave_on_connections_that_are_open() {
    let (listener, url) = listen().await;
    // For each racer, how many requests its connection had carried before.
    let earlier = Arc::new(Mutex::new(Vec::new()));
    let noted = earlier.clone();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let noted = noted.clone();
            tokio::spawn(async move {
                let (mut request, mut count) = ([0; 8192], 0);
                while let Ok(1..) = stream.read(&mut request).await {
                    if request.starts_with(b"GET /racer") {
                        noted.lock().unwrap().push(count);
                    }
                    count += 1;
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    let answer = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}";
                    let _ = stream.write_all(answer).await;
                }
            });
        }
    });
    let folder = Folder::with_cases(&one_case(
        "{ request: GET /first, matches: {} },
         { race: [&racer { request: GET /racer, matches: {} }, *racer, *racer, *racer] }",
    ));
    let all_were_open = async || {
        folder.mine(&url, "").await.exits(0);
        let earlier = std::mem::take(&mut *earlier.lock().unwrap());
        assert_eq!(earlier.len(), 4);
        !earlier.contains(&0)
    };
    assert!(holds_in_some_try(all_were_open).await);
}

/// A certificate like those of `openssl req -x509`: self-signed, and marked as a CA.
fn self_signed(common_name: &str, names: &[&str], until: i32) -> (rcgen::Certificate, KeyPair) {
    let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    let mut params = CertificateParams::new(names).unwrap();
    params
        .distinguished_name
        .push(DnType::CommonName, common_name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.not_after = rcgen::date_time_ymd(until, 1, 1);
    let key = KeyPair::generate().unwrap();
    (params.self_signed(&key).unwrap(), key)
}

/// The port of a server that answers `{}` over TLS.
async fn tls_server(certificate: &rcgen::Certificate, key: &KeyPair) -> u16 {
    crate::support::proxy::client();
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap();
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(key.serialize_der().into());
    let config = rustls::ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key)
        .unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let (listener, _) = listen().await;
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(mut stream) = acceptor.accept(stream).await {
                let _ = stream.read(&mut [0; 8192]).await;
                let _ = answer_ok(&mut stream).await;
            }
        }
    });
    port
}

#[tokio::test(flavor = "multi_thread")]
async fn a_self_signed_certificate_is_trusted_for_its_own_name_while_it_is_valid() {
    let table: [(&str, &[&str], i32, &str, i32); 9] = [
        ("Acme", &["localhost"], 4000, "localhost", 0),
        ("Acme", &["127.0.0.1"], 4000, "127.0.0.1", 0),
        ("localhost", &[], 4000, "localhost", 0),
        ("127.0.0.1", &[], 4000, "127.0.0.1", 0),
        ("Acme", &["relay.test"], 4000, "localhost", 3),
        ("relay.test", &[], 4000, "localhost", 3),
        ("localhost", &["relay.test"], 4000, "localhost", 3),
        ("Acme", &["localhost"], 2001, "localhost", 3),
        ("localhost", &[], 2001, "localhost", 3),
    ];
    let folder = Folder::with_cases(&one_case("{ request: GET /x, matches: {} }"));
    for row @ (common_name, names, until, host, code) in table {
        let (certificate, key) = self_signed(common_name, names, until);
        folder.write("ca.pem", certificate.pem());
        let url = format!("https://{host}:{}", tls_server(&certificate, &key).await);
        let ran = folder.mine(&url, "--ca-cert ca.pem").await;
        assert_eq!(ran.code, code, "{row:?}: {}", ran.said);
        assert_eq!(ran.said.contains("certificate"), code == 3, "{}", ran.said);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn another_self_signed_certificate_of_the_same_name_is_not_trusted() {
    let folder = Folder::with_cases(&one_case("{ request: GET /x, matches: {} }"));
    let [trusted, served] = [(); 2].map(|()| self_signed("localhost", &["localhost"], 4000));
    folder.write("ca.pem", trusted.0.pem());
    let url = format!(
        "https://localhost:{}",
        tls_server(&served.0, &served.1).await
    );
    let ran = folder.mine(&url, "--ca-cert ca.pem").await;
    ran.exits(3).says("certificate");
}

#[tokio::test(flavor = "multi_thread")]
async fn running_out_of_file_descriptors_is_named_as_the_cause() {
    let folder = Folder::with_cases(&one_case(
        "{ repeat: 100, at_once: 100, steps: [{ request: GET /x, matches: {} }] }",
    ));
    let slow = json_answer(200, json!({})).set_delay(Duration::from_millis(100));
    let target = mock(slow).await;
    let run = format!("rc run --cases mine.yaml --target {}", target.uri());
    let ran = folder.script(&format!("ulimit -n 40 && {run}")).await;
    ran.exits(3)
        .says("open files")
        .never_says("--wait")
        .never_says("cannot write");
    assert_eq!(folder.report()["verdict"], "incomplete");
}

#[tokio::test]
async fn junit_has_only_the_attributes_that_the_xunit_plugins_schema_allows() {
    let folder = Folder::with_cases(
        "cases:
          - { id: passes, steps: [{ value: 1, matches: 1 }] }
          - { id: fails, steps: [{ value: 1, matches: 2 }] }
          - { id: known, steps: [{ value: 1, matches: 2 }] }
          - { id: errs, steps: [{ request: POST /x, base64: $env.BYTES, matches: {} }] }",
    );
    folder.write("k.txt", "mine/known\nmine/passes");
    let folder = folder.env("BYTES", "not base64!");
    let run = "run --reference --cases mine.yaml --known-failures k.txt";
    folder.cli(run).await.exits(1);
    let junit = folder.read(REPORTS[1]);
    for tag in ["<failure", "<error", "<skipped"] {
        assert!(junit.contains(tag), "{junit}");
    }
    let junit = roxmltree::Document::parse(&junit).unwrap();
    for element in junit.descendants().filter(|node| node.is_element()) {
        let allowed = match element.tag_name().name() {
            "testsuites" => "name time tests failures errors",
            "testsuite" => "name time tests failures errors skipped timestamp hostname id package",
            "testcase" => "name time classname",
            "failure" | "error" | "skipped" => "type message",
            "property" => "name value",
            "properties" | "system-out" | "system-err" => "",
            other => panic!("<{other}>"),
        };
        for attribute in element.attributes() {
            let is_allowed = allowed.split(' ').any(|name| name == attribute.name());
            assert!(is_allowed, "{attribute:?} in {element:?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_proxy_gets_the_requests_to_other_hosts_and_none_to_loopback() {
    let proxy = mock(wiremock::ResponseTemplate::new(204)).await;
    let folder = Folder::with_cases(
        "cases: [{ id: it, given: { agents: [bot] }, steps: [{ request: GET /x, expect: { status: 204 } }] }]",
    )
    .env("HTTP_PROXY", &proxy.uri());
    let control = format!("--control-url {}/_conformance/v1", reference());
    folder.mine("http://relay.invalid", &control).await.exits(0);
    let seen = proxy.received_requests().await.unwrap();
    assert!(seen.iter().any(|request| request.url.path() == "/x"));
    assert!(
        seen.iter()
            .all(|request| request.url.host_str() == Some("relay.invalid"))
    );
}
