//! All that a case can grow has a stated limit, and a signal always ends a run with its reports.

use serde_json::json;
use tokio::sync::mpsc;

use crate::support::proxy::{on_call, on_reply};
use crate::support::{
    Folder, REPORTS, Ran, answer_ok, json_answer, mock, one_case, raw_server, variant,
};

const RUN: &str = "run --reference --cases mine.yaml";
/// A case has to check something.
const CHECK: &str = "{ value: 1, matches: 1 }";
/// The stacks of the threads count against `ulimit -d` in full, though they are hardly touched.
const STACKS_MIB: usize = 80;

/// Runs the binary with at most that much memory, and as many threads on any machine.
async fn capped(folder: &Folder, mib: usize, arguments: &str) -> Ran {
    let kib = (mib + STACKS_MIB) << 10;
    let threads = "export TOKIO_WORKER_THREADS=2 RAYON_NUM_THREADS=2";
    folder
        .script(&format!("{threads}; ulimit -d {kib} && rc {arguments}"))
        .await
}

#[track_caller]
fn assert_incomplete(folder: &Folder) {
    assert_eq!(folder.report()["verdict"], "incomplete");
    for name in REPORTS {
        assert_ne!(folder.read(name), "", "{name}");
    }
}

/// Each row has steps, and the limit that they must run into.
async fn assert_limits(table: &[(&str, &str)]) {
    for (steps, limit) in table {
        let folder = Folder::with_cases(&one_case(&format!("{steps}, {CHECK}")));
        let ran = capped(&folder, 600, RUN).await;
        assert_eq!(ran.code, 3, "{steps}: {}", ran.said);
        ran.says("limit").says(limit);
        assert_incomplete(&folder);
    }
}

#[tokio::test]
async fn a_failing_case_with_a_crowd_of_1000_fits_in_150_mib() {
    let folder = Folder::with_cases(
        "cases: [{ id: it, given: { crowds: { all: 1000 } }, steps: [{ value: $all, matches: [] }] }]",
    );
    capped(&folder, 150, RUN).await.exits(1);
    assert_eq!(folder.report()["verdict"], "failed");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_trace_with_long_tokens_fits_in_150_mib() {
    let lengthen = on_reply(|_, reply| {
        if let Some(token) = reply.json.get_mut("token") {
            let padding: String = (0..800).map(|_| fastrand::alphanumeric()).collect();
            *token = json!(format!("{}~{padding}", token.as_str().unwrap()));
        }
    });
    let shorten = on_call(|call| {
        let header = call.headers.get_mut("authorization")?;
        *header = header.to_str().ok()?.split_once('~')?.0.parse().unwrap();
        None
    });
    let target = variant(vec![shorten, lengthen]).await;
    let arguments = format!("run --target {} --trace groups/limits/", target.url);
    capped(&Folder::new(), 150, &arguments).await.exits(0);
}

#[tokio::test]
async fn text_cannot_grow_past_32_mib() {
    let doubling = |value: &str| {
        format!(
            "{{ value: ab, save: s }}, {{ repeat: 40, steps: [{{ value: {value}, save: s }}] }}"
        )
    };
    let megabyte = "{ value: { $repeat: [x, 1000000] }, save: s }";
    assert_limits(&[
        (&doubling("'${s}${s}'"), "32 MiB"),
        (&doubling("{ $repeat: [$s, 2] }"), "32 MiB"),
        (
            &format!("{megabyte}, {{ value: {{ $repeat: [[$s], 5000] }}, save: t }}"),
            "32 MiB",
        ),
        (
            &format!(
                "{megabyte}, {{ repeat: 1000, steps: [{{ value: $s, save: t }}], save: all }}"
            ),
            "32 MiB",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_value_cannot_grow_past_a_million_items() {
    let doubling = |value: &str| {
        let start = "{ value: { $repeat: [[1], 300000] }, save: s }";
        format!("{start}, {{ repeat: 40, steps: [{{ value: {value}, save: s }}], save: all }}")
    };
    assert_limits(&[
        (&doubling("[$s, $s]"), "1,000,000"),
        (&doubling("{ a: $s, b: $s }"), "1,000,000"),
        (&doubling("{ $concat: [$s, $s] }"), "1,000,000"),
        (&doubling("{ $repeat: [$s, 1000] }"), "1,000,000"),
        (&doubling("$s"), "1,000,000"),
    ])
    .await;
}

#[tokio::test]
async fn a_value_cannot_nest_past_200_levels() {
    let nesting =
        |step: &str| format!("{{ value: 1, save: s }}, {{ repeat: 1000, steps: [{step}] }}");
    assert_limits(&[
        (&nesting("{ value: [$s], save: s }"), "200 levels"),
        (&nesting("{ value: { a: $s }, save: s }"), "200 levels"),
        (
            &nesting("{ repeat: 1, steps: [{ value: $s, save: t }], save: s }"),
            "200 levels",
        ),
    ])
    .await;
}

#[tokio::test]
async fn an_attempt_cannot_take_more_than_a_million_steps() {
    let repeated = |inner: &str| format!("{{ repeat: 1000, steps: [{inner}] }}");
    assert_limits(&[(&repeated(&repeated(&repeated(CHECK))), "1,000,000 steps")]).await;
}

#[tokio::test]
async fn what_a_case_keeps_open_is_limited_to_1000_of_each_kind() {
    let table = [
        ("{ canary: c, hidden_from: [bot] }", "canaries"),
        ("{ receiver: r }", "receivers"),
        ("{ as: bot, no_event: group.invite.* }", "1,000"),
    ];
    for (step, limit) in table {
        let steps =
            format!("[{{ repeat: 11, steps: [{{ repeat: 100, steps: [{step}] }}] }}, {CHECK}]");
        let cases = format!("cases: [{{ id: it, given: {{ agents: [bot] }}, steps: {steps} }}]");
        let folder = Folder::with_cases(&cases);
        folder.cli(RUN).await.exits(3).says("1,000").says(limit);
        assert_incomplete(&folder);
    }
}

#[tokio::test]
async fn a_case_cannot_hold_more_than_1000_requests() {
    // The reference answers these at once, and hangs up.
    let hold = "{ request: GET /nowhere, headers: { Connection: close }, hold: true, save: held }";
    let hundred = format!("{{ repeat: 100, at_once: 100, steps: [{hold}] }}");
    let folder = Folder::with_cases(&one_case(&format!(
        "{{ repeat: 11, steps: [{hundred}] }}, {CHECK}"
    )));
    folder.cli(RUN).await.exits(3).says("1,000").says("held");
    assert_incomplete(&folder);
}

#[tokio::test]
async fn unordered_cannot_take_more_than_10000_items() {
    let steps =
        "{ value: { $repeat: [[1], 10001] }, save: s }, { value: $s, matches: { $unordered: $s } }";
    assert_limits(&[(steps, "10,000")]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_signal_ends_a_busy_run_with_its_reports() {
    // Minutes of work within every limit, with nothing to wait for.
    let busy =
        "{ request: GET /begun, matches: {} }, { value: { $repeat: [x, 1000000] }, save: s },
        { repeat: 900, steps: [{ repeat: 400, steps: [
            { value: $s, matches: { $regex: '^x*$' } }, { value: 1, matches: 1 }] }] }";
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let (tell, mut begun) = mpsc::unbounded_channel();
        let url = raw_server(move |mut stream, request| {
            let tell = tell.clone();
            async move {
                answer_ok(&mut stream).await?;
                if request.contains("/begun") {
                    tell.send(()).unwrap();
                }
                Ok(())
            }
        })
        .await;
        let folder = Folder::with_cases(&one_case(busy));
        let arguments = format!("run --cases mine.yaml --target {url}");
        let mut run = folder.command(&arguments).spawn().unwrap();
        tokio::select! {
            _ = begun.recv() => {}
            ended = run.wait() => panic!("it ended by itself: {ended:?}"),
        }
        let kill = format!("sleep 0.1; kill -{signal} {}", run.id().unwrap());
        folder.shell(&kill).await.exits(0);
        let ran = Ran::from(run.wait_with_output().await.unwrap());
        ran.exits(3).says("interrupted");
        assert_incomplete(&folder);
    }
}

#[tokio::test]
async fn a_long_chain_of_actions_is_linted_within_a_cap_on_work() {
    let link = |n| format!("  a{n}: {{ steps: [{{ do: a{} }}] }}\n", n + 1);
    let chain: String = (0..20_000).map(link).collect();
    let end = "  a20000: { steps: [{ value: 1, matches: 1 }] }";
    let cases = one_case("{ do: a0 }");
    let folder = Folder::with_cases(&format!("actions:\n{chain}{end}\n{cases}"));
    // Seconds of CPU, which a busy machine does not add to. Quadratic work takes several times as many.
    folder
        .script("ulimit -t 5 && rc lint mine.yaml")
        .await
        .exits(2)
        .says("nests past 16 actions");
}

#[tokio::test]
async fn a_long_value_that_repeats_itself_gets_its_script_within_a_cap_on_work() {
    let target = mock(json_answer(200, json!({ "id": "ab1".repeat(20_000) }))).await;
    let steps = "{ request: GET /a, save: a }, { request: GET /b, expect: { status: 201 } }";
    let folder = Folder::with_cases(&one_case(steps));
    let run = format!(
        "ulimit -t 3 && rc run --cases mine.yaml --target {}",
        target.uri()
    );
    folder.script(&run).await.exits(1).says("script: ");
}
