//! Runs the target that `FUZZ_TARGET` names under libFuzzer, after writing its seeds into `FUZZ_CORPUS`.
//! `toolchain/fuzz.sh` builds this with the coverage instrumentation that libFuzzer needs.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use blackthorn_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET should name a target")
});

fn write_seeds() {
    let Ok(corpus) = env::var("FUZZ_CORPUS") else { return };
    for (number, seed) in (TARGET.seeds)().into_iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).expect("FUZZ_CORPUS should be a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (TARGET.run)(bytes);
});

/// Lets the program build without libFuzzer, which otherwise supplies `main`.
#[cfg(not(feature = "libfuzzer"))]
fn main() -> std::process::ExitCode {
    eprintln!("this program was built without libFuzzer; run `make fuzz`");
    std::process::ExitCode::FAILURE
}
