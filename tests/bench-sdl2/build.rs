//! Links the ARM build against the emulated handheld's SDL2, which `toolchain/setup/guest.sh sdl` installs.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "arm") {
        println!("cargo::rustc-link-search={}/../../.tools/sdl/link", env!("CARGO_MANIFEST_DIR"));
    }
}
