//! The suite as a whole: it certifies each conforming server, and fails each broken one.
//! These run it thousands of times, so use `cargo test --release --test proofs`.

mod legal;
#[path = "../support/mod.rs"]
mod support;
mod tampering;
