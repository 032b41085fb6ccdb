//! Tests that replays and unfinished logs stay valid after any rewording of the content, and are refused after a change
//! to its numbers.

use std::sync::{Arc, LazyLock};

use blackthorn_game::content::{Content, Difficulty, Sources};
use blackthorn_game::core::rng::{Rng, RngStream};
use blackthorn_game::mode::replay::{ReplayError, replay, verify};
use blackthorn_game::mode::setup::MatchSetup;
use blackthorn_game::modes::tower;
use blackthorn_game::sim::headless::{self, MatchResult};
use blackthorn_game::sim::registry::record_every_mode;
use blackthorn_game::sim::tower::{TeamPreset, player_setup};
use protocol::RunOutcome;
use toml::{Table, Value};

use crate::verify::{join_chunks, split_chunks};

/// The TOML keys that hold player-facing text, at any depth. The list is deliberately independent of the game's
/// `FileSpec`s.
const TEXT_KEYS: [&str; 12] =
    ["name", "blurb", "lore", "note", "says", "cry", "aim", "verb", "lines", "hint", "advice", "words"];
/// The keys that name art or sound.
const ASSET_KEYS: [&str; 10] =
    ["art", "icon", "looks", "missile", "effect", "sound", "sounds", "music", "mote", "breakable"];

struct Recordings {
    content: Arc<Content>,
    /// A match of each mode, then a longer battle, and last a run that ends in a death.
    matches: Vec<(String, MatchResult)>,
}

static RECORDINGS: LazyLock<Recordings> = LazyLock::new(|| {
    let content = Arc::new(Content::embedded().unwrap());
    let mut matches = record_every_mode(&content).unwrap();
    let player = player_setup(TeamPreset::Best, &content, &mut Rng::new(1.into(), RngStream::Roster));
    let long_battle = MatchSetup::Tower(tower::Setup { seed: 1.into(), floor: 90, squad: vec![player] });
    let doomed = MatchSetup::Dungeon(headless::first_run_setup(1.into(), "empowered", &content));
    for (name, setup) in [("long battle", long_battle), ("death", doomed)] {
        let result = headless::record(setup, |setup, seat| setup.bot(seat, Difficulty::Easy), &content).unwrap();
        matches.push((name.into(), result));
    }
    Recordings { content, matches }
});

/// Returns the content with every text and asset name passed through `reword`. Each file is also written out afresh,
/// with sorted keys, other quotes and tables, new comments, a byte order mark and CRLF.
fn reworded(reword: fn(&str) -> String) -> Arc<Content> {
    let mut sources = Sources::embedded();
    for (path, text) in Sources::embedded().files() {
        let mut root = Value::Table(text.parse::<Table>().unwrap());
        reword_value(&mut root, false, reword);
        let text = toml::to_string(&root).unwrap().replace("\n[", "\n# A new comment.\n[");
        let text = format!("\u{feff}# Reworded.\n{text}\n# The end.\n").replace('\n', "\r\n");
        sources.override_file(path, text.as_bytes()).unwrap();
    }
    Arc::new(Content::load(&sources).unwrap())
}

fn reword_value(value: &mut Value, is_cosmetic: bool, reword: fn(&str) -> String) {
    match value {
        Value::String(text) if is_cosmetic => *text = reword(text),
        Value::Array(items) => {
            for item in items {
                reword_value(item, is_cosmetic, reword);
            }
        }
        Value::Table(table) => {
            for (key, value) in table.iter_mut() {
                let is_listed = TEXT_KEYS.contains(&key.as_str()) || ASSET_KEYS.contains(&key.as_str());
                reword_value(value, is_cosmetic || is_listed, reword);
            }
        }
        _ => {}
    }
}

fn assert_every_log_holds(content: &Arc<Content>) {
    let Recordings { content: original, matches } = &*RECORDINGS;
    for (name, result) in matches {
        assert_eq!(verify(&result.log, content.clone()).map(|it| it.mode.digest()), Ok(result.digest), "{name}");

        // Keep the first half of the log. A match of up to 300 ticks fits in one chunk, so it loses only its outcome,
        // and still plays to the end.
        let chunks = split_chunks(&result.log);
        let unfinished = join_chunks(&chunks[..chunks.len().div_ceil(2)]);
        let [before, after] = [original, content].map(|content| replay(&unfinished, content.clone()).unwrap().mode);
        assert!(after.tick() > 0 && (!after.is_over() || result.ticks <= 300), "{name}");
        assert_eq!((after.tick(), after.digest()), (before.tick(), before.digest()), "{name}");
    }
}

#[test]
fn every_log_holds_when_every_text_is_reworded_and_its_outcome_is_told_in_the_new_words() {
    let content = reworded(|text| format!("New {text}"));
    assert_every_log_holds(&content);

    let (_, death) = RECORDINGS.matches.last().unwrap();
    let RunOutcome::Died { killer } = &death.run_results[0].outcome else { panic!("the hero survived") };
    let describe =
        |content: &Arc<Content>| verify(&death.log, content.clone()).unwrap().describe_outcome().collect::<String>();
    assert!(describe(&RECORDINGS.content).starts_with(&format!("seat 0: killed by {killer} after")));
    assert!(describe(&content).starts_with("seat 0: killed by New "), "{}", describe(&content));
}

/// Archetypes and tile kinds share an id if they have the same names and art. Making every text the same therefore
/// changes those ids, which exposes any rule or digest that depends on them.
#[test]
fn every_log_holds_when_every_text_is_the_same() {
    assert_every_log_holds(&reworded(|_| "Same".into()));
}

#[test]
fn a_log_is_refused_when_one_figure_differs() {
    let content = Arc::new(Content::embedded().unwrap());
    let mut sources = Sources::embedded();
    let log =
        headless::play_dungeon(&headless::first_run_setup(1.into(), "unstable", &content), 0, &content).unwrap().log;
    let file = "content/enemies.toml";
    sources.set(file, &sources.get(file).unwrap().replacen("hp = 62", "hp = 63", 1));
    let changed = Arc::new(Content::load(&sources).unwrap());
    assert_eq!(verify(&log, changed.clone()).err(), Some(ReplayError::Content));
    assert_eq!(replay(&log[..log.len() / 2], changed).err(), Some(ReplayError::Content));
}
