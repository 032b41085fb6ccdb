//! For the handheld, SDL2 is the guest's own, from `toolchain/setup/guest.sh sdl`.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "arm") {
        println!("cargo::rustc-link-search={}/../.tools/sdl/link", env!("CARGO_MANIFEST_DIR"));
    }
}
