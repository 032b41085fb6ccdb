//! Tests of whole dungeon runs, played by bots and then replayed from their logs.

use std::sync::Arc;

use blackthorn_game::content::{Content, Sources};
use blackthorn_game::mode::replay::{ReplayError, replay};
use blackthorn_game::sim::headless::{self, MatchResult};
use protocol::RunOutcome;

fn content() -> Arc<Content> {
    Arc::new(Content::embedded().unwrap())
}

fn run(seed: u64, content: &Arc<Content>) -> MatchResult {
    headless::play_dungeon(&headless::first_run_setup(seed.into(), "unstable", content), 2, content).unwrap()
}

/// If this snapshot changes while the content has not, old replays no longer play: increment `RULES_VERSION`.
#[test]
fn the_catalogue_of_seeds_is_unchanged() {
    let content = content();
    let entry = |seed| {
        let MatchResult { run_results, ticks, digest, .. } = run(seed, &content);
        let it = &run_results[0];
        let loot: Vec<_> = it.carried.iter().chain(&it.left_behind).map(|item| item.name(&content)).collect();
        format!(
            "seed {seed}: {:?} at tick {ticks}, {} kills, {} Crux, {digest:016x}\n  {}\n",
            it.outcome,
            it.kills,
            it.crux,
            loot.join(", ")
        )
    };
    insta::assert_snapshot!((1..=5).map(entry).collect::<String>());
}

#[test]
fn a_bot_always_finds_an_exit_in_time_and_mostly_lives() {
    let content = content();
    let outcomes: Vec<RunOutcome> = (100..130).map(|seed| run(seed, &content).run_results.remove(0).outcome).collect();
    assert!(!outcomes.contains(&RunOutcome::Died { killer: "The closing portal".into() }), "{outcomes:?}");
    assert!(outcomes.iter().filter(|&fate| *fate == RunOutcome::Extracted).count() >= 18, "{outcomes:?}");
}

#[test]
fn a_log_plays_back_to_the_same_world_and_a_torn_one_to_its_last_whole_chunk() {
    let content = content();
    let run = run(1, &content);
    let whole = replay(&run.log, content.clone()).unwrap();
    assert_eq!((whole.mode.digest(), whole.valid_length), (run.digest, run.log.len()));

    let mut torn = run.log[..run.log.len() / 2].to_vec();
    torn.resize(run.log.len(), 0);
    let part = replay(&torn, content).unwrap();
    assert!(part.valid_length <= run.log.len() / 2 && (300..run.ticks).contains(&part.mode.tick()));
}

#[test]
fn a_log_is_refused_when_it_is_damaged_spliced_or_from_other_content() {
    let content = content();
    let first = run(1, &content).log;
    let second = run(2, &content).log;
    let header = |log: &[u8]| 8 + u32::from_le_bytes(log[..4].try_into().unwrap()) as usize;
    let spliced = [&first[..header(&first)], &second[header(&second)..]].concat();
    assert_eq!(replay(&spliced, content.clone()).err(), Some(ReplayError::Diverged(300)));
    assert_eq!(replay(&first[1..], content).err(), Some(ReplayError::Damaged));

    let mut sources = Sources::embedded();
    sources.set("content/notes.toml", "");
    assert_eq!(replay(&first, Arc::new(Content::load(&sources).unwrap())).err(), Some(ReplayError::Content));
}

#[test]
fn bots_among_rivals_fight_each_other_and_a_log_of_it_plays_back() {
    let content = content();
    let mut outcomes = Vec::new();
    for seed in 0..4 {
        let run = headless::play_dungeon(
            &headless::run_setup(seed.into(), "unstable", "pvpve", &[2, 1], true, &content),
            4,
            &content,
        )
        .unwrap();
        assert_eq!(replay(&run.log, content.clone()).unwrap().mode.digest(), run.digest);
        outcomes.extend(run.run_results.into_iter().map(|result| result.outcome));
    }
    assert!(outcomes.contains(&RunOutcome::Extracted), "{outcomes:?}");
    assert!(
        outcomes.iter().any(|fate| matches!(fate, RunOutcome::Died { killer } if killer.ends_with("(bot)"))),
        "{outcomes:?}"
    );
}
