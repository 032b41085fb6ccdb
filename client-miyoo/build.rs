fn main() {
    // `include_dir!` notices a changed file, but not a new one.
    for folder in ["sprites", "sounds", "music"] {
        println!("cargo::rerun-if-changed=../assets/{folder}");
    }
}
