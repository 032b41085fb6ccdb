#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET...]
# Runs each fuzz target for SECONDS. A failing input is saved in tests/fuzz/findings/TARGET as a regression test.
source "$(dirname "$0")/setup/common.sh"

seconds=$1
targets=("${@:2}")
((${#targets[@]})) || targets=(frames messages updates replays scripts sprites content catalogue packs replies relay)

# Naming the target keeps the instrumentation out of build scripts. These are cargo-fuzz's flags, which stable Rust takes.
host=$(rustc --print host-tuple)
coverage=(--cfg fuzzing -Cpasses=sancov-module)
for option in level=4 inline-8bit-counters pc-table trace-compares; do
    coverage+=("-Cllvm-args=-sanitizer-coverage-$option")
done
RUSTFLAGS="-Copt-level=2 ${coverage[*]}" cargo build --locked --target "$host" -p blackthorn-fuzz --features libfuzzer

failed=()
for target in "${targets[@]}"; do
    corpus=target/corpus/$target
    mkdir -p "$corpus" "tests/fuzz/findings/$target"
    say "Fuzzing $target"
    FUZZ_TARGET=$target FUZZ_CORPUS=$corpus "target/$host/debug/fuzz" "$corpus" -max_total_time="$seconds" \
        -timeout=20 -rss_limit_mb=1024 -artifact_prefix="tests/fuzz/findings/$target/" -verbosity=0 -print_funcs=0 \
        -print_final_stats=1 || failed+=("$target")
done
((${#failed[@]} == 0)) || die "the fuzzer found something in: ${failed[*]}"
