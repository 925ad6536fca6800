//! relay-conformance against Hurl, at scale, and on a slow target. `cargo bench` prints the table.
//! It needs `hurl`, `nginx` and GNU `time`. An argument runs only the parts whose name has it.

mod cost;
#[path = "../../tests/support/mod.rs"]
mod support;
mod work;

use std::path::Path;
use std::time::Duration;

use cost::{Cost, measure, side_by_side};
use support::layers::shared_clock;
use support::proxy::{Layer, on_reply};
use work::{start_nginx, write_cases};

const OURS: &str = env!("CARGO_BIN_EXE_relay-conformance");

fn main() {
    let only = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let is_wanted = |part: &str| only.as_ref().is_none_or(|only| part.contains(only));
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let (_nginx, url) = start_nginx(folder);
    println!("| Measure | Figures | Ratio |\n| --- | --- | --- |");
    if is_wanted("hurl") {
        against_hurl(folder, &url);
    }
    if is_wanted("scale") {
        at_scale(folder, &url);
    }
    if is_wanted("latency") {
        on_a_slow_target(folder);
    }
}

fn row(measure: &str, [a, b]: [f64; 2], unit: &str) {
    let digits = if unit == "s" { 3 } else { 1 };
    println!(
        "| {measure} | {a:.digits$} {unit} / {b:.digits$} {unit} | {:.2}x |",
        a / b
    );
}

fn run_ours(folder: &Path, url: &str, cases: &str, exit_code: i32) -> Cost {
    measure(
        folder,
        OURS,
        &format!("run --target {url} --cases {cases}"),
        exit_code,
    )
}

fn against_hurl(folder: &Path, url: &str) {
    let compare = |count, rounds| {
        let cases = write_cases(folder, url, count, false);
        let hurl = || measure(folder, "hurl", &format!("--test --jobs 4 {cases}"), 0);
        side_by_side(rounds, [&hurl, &|| run_ours(folder, url, &cases, 0)])
    };
    let costs = compare(1, 41);
    row(
        "One case, start to exit: Hurl / ours",
        costs.map(|cost| cost.wall * 1000.0),
        "ms",
    );
    for count in [200, 2000] {
        let costs = compare(count, 11);
        let name = |what| format!("{what}, {count} cases: Hurl / ours");
        row(&name("Wall time"), costs.map(|cost| cost.wall), "s");
        row(&name("CPU time"), costs.map(|cost| cost.cpu), "s");
        row(&name("Peak memory"), costs.map(|cost| cost.mib), "MiB");
    }
}

fn at_scale(folder: &Path, url: &str) {
    for (failing, outcome) in [(false, "passing"), (true, "failing")] {
        let [large, small] = [20_000, 2000].map(|count| write_cases(folder, url, count, failing));
        let run = |cases| run_ours(folder, url, cases, failing.into());
        let costs = side_by_side(3, [&|| run(&large), &|| run(&small)]);
        let name = |what| format!("{what}, all {outcome}: 20000 / 2000 cases");
        row(&name("Wall time"), costs.map(|cost| cost.wall), "s");
        row(&name("Peak memory"), costs.map(|cost| cost.mib), "MiB");
    }
}

fn on_a_slow_target(folder: &Path) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    // Each run has to exit 0, which for a whole profile is `certified`.
    let groups = |mut layers: Vec<Layer>| {
        layers.push(on_reply(|_, reply| reply.delay = Duration::from_millis(20)));
        let target = runtime.block_on(support::variant(layers));
        measure(
            folder,
            OURS,
            &format!("run --target {} --profile groups", target.url),
            0,
        )
    };
    let costs = side_by_side(3, [&|| groups(shared_clock()), &|| groups(Vec::new())]);
    row(
        "`groups` at 20 ms a request: a shared clock / a clock per world",
        costs.map(|cost| cost.wall),
        "s",
    );
}
