//! The fuzz targets. Each accepts arbitrary bytes, and must not panic, hang or use much memory. Failing inputs are kept
//! in `findings/`, under the target's name, and run as regression tests.

mod content;
mod files;
mod replays;
mod services;
mod wire;

pub struct Target {
    pub name: &'static str,
    /// Runs the target on one input, and returns whether the input was accepted as valid.
    pub run: fn(&[u8]) -> bool,
    /// Returns valid inputs, which are the fuzzer's initial corpus.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 11] = [
    Target { name: "frames", run: wire::frames, seeds: wire::frame_seeds },
    Target { name: "messages", run: wire::messages, seeds: wire::message_seeds },
    Target { name: "updates", run: wire::updates, seeds: wire::update_seeds },
    Target { name: "replays", run: replays::run, seeds: replays::seeds },
    Target { name: "scripts", run: files::script, seeds: files::script_seeds },
    Target { name: "sprites", run: files::sprites, seeds: files::sprite_seeds },
    Target { name: "content", run: content::run, seeds: content::seeds },
    Target { name: "catalogue", run: content::catalogue, seeds: content::catalogue_seeds },
    Target { name: "packs", run: files::pack, seeds: files::pack_seeds },
    Target { name: "replies", run: services::replies, seeds: services::reply_seeds },
    Target { name: "relay", run: services::relay, seeds: services::relay_seeds },
];

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    #[test]
    fn the_fuzzing_script_runs_every_target() {
        let names = TARGETS.map(|target| target.name).join(" ");
        assert!(include_str!("../../../toolchain/fuzz.sh").contains(&format!("targets=({names})")));
    }

    #[test]
    fn every_target_accepts_its_seeds_and_survives_its_findings() {
        for Target { name, run, seeds } in TARGETS {
            let seeds = seeds();
            assert!(!seeds.is_empty(), "{name}");
            assert_eq!(seeds.iter().position(|seed| !run(seed)), None, "{name}");
            let findings = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("findings").join(name));
            for finding in findings.into_iter().flatten().map(|entry| entry.unwrap().path()) {
                println!("{}", finding.display());
                run(&fs::read(finding).unwrap());
            }
        }
    }
}
