#!/usr/bin/env bash
# Mutation testing of src/reference, with the conformance suite of each revision as the only test.
# Arguments go to cargo-mutants, such as `--shard 0/4 --output shard-0`. Results land in mutants.out.
#
# The reference shares no code with the harness, so it is built here as a crate of its own, and each mutant is run
# against one prebuilt harness. That takes a few seconds a mutant, where rebuilding both would take half a minute.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
cargo build --release --manifest-path "$project/Cargo.toml"
crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT
mkdir "$crate/src"
cp -r "$project/src/reference" "$crate/src/"
cp "$project/Cargo.lock" "$project/target/release/relay-conformance" "$crate/"
{
  sed -n '/^\[package\]/,/^edition/p' "$project/Cargo.toml"
  echo '[dependencies]'
  sed -n '/^\[dependencies\]/,/^$/p' "$project/Cargo.toml" |
    grep -E '^(axum|base64|bytes|fastrand|futures-util|getrandom|hmac|imagesize|jiff|reqwest|rustls|serde|serde_json|sha2|tokio|url) '
  printf '[profile.dev]\ndebug = false\n[profile.dev.package."*"]\nopt-level = 1\n'
} >"$crate/Cargo.toml"
cat >"$crate/src/lib.rs" <<'RUST'
pub mod reference;

#[tokio::test(flavor = "multi_thread")]
async fn the_run_does_not_fail() {
    for revision in reference::Revision::ALL {
        let server = reference::Server::new(revision, Some("control-token".to_owned()));
        let url = server.unwrap().start().unwrap();
        let mut run = std::process::Command::new("./relay-conformance");
        let run = run.env("RELAY_CONTROL_TOKEN", "control-token").args(["run", "--fail-fast", "--timeout", "2", "--target", &url]);
        let ran = run.output().unwrap();
        println!("{}", String::from_utf8_lossy(&ran.stdout));
        // A warning is no catch, and neither is an incomplete run.
        assert_ne!(ran.status.code(), Some(1));
    }
}
RUST
cargo mutants --dir "$crate" --in-place --output . --timeout 60 --no-shuffle --cargo-arg=--lib "$@" -- -- --nocapture
