//! Rebuilds the crate when a content file is added.

fn main() {
    // `include_dir!` notices a changed file, but not a new one.
    println!("cargo::rerun-if-changed=../../assets/content");
    println!("cargo::rerun-if-changed=../../assets/maps");
}
