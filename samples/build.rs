fn main() {
    // `include_dir!` does not tell Cargo about added or removed files.
    println!("cargo::rerun-if-changed=.");
}
