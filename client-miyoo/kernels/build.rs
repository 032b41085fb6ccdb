//! Sets `cfg(neon)` when building for 32-bit ARM with NEON enabled.

fn main() {
    // Stable Rust does not set `cfg(target_feature = "neon")` on 32-bit ARM.
    println!("cargo::rustc-check-cfg=cfg(neon)");
    let variable = |name| std::env::var(name).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_ARCH") == "arm" && variable("CARGO_ENCODED_RUSTFLAGS").contains("+neon") {
        println!("cargo::rustc-cfg=neon");
    }
}
