fn main() {
    // The suite is embedded, and a new file in it changes no Rust source.
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=schemas");
}
