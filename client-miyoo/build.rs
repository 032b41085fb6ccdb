fn main() {
    // `include_dir!` notices a changed file, but not a new one.
    for folder in ["sprites", "sounds", "music"] {
        println!("cargo::rerun-if-changed=../assets/{folder}");
    }

    // Stable Rust does not set `cfg(target_feature = "neon")` on 32-bit ARM.
    println!("cargo::rustc-check-cfg=cfg(neon)");
    let variable = |name| std::env::var(name).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_ARCH") == "arm" && variable("CARGO_ENCODED_RUSTFLAGS").contains("+neon") {
        println!("cargo::rustc-cfg=neon");
    }
}
