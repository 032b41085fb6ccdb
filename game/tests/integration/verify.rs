//! Tests `verify` on a replay of every mode, and on forged copies with valid checksums.

use std::sync::Arc;

use blackthorn_game::content::Content;
use blackthorn_game::mode::replay::{Header, RULES_VERSION, ReplayError, verify};
use blackthorn_game::sim::registry::record_every_mode;

pub fn split_chunks(mut log: &[u8]) -> Vec<Vec<u8>> {
    let next = || {
        let length = u32::from_le_bytes(log.split_off(..8)?[..4].try_into().unwrap());
        Some(log.split_off(..length as usize).unwrap().to_vec())
    };
    std::iter::from_fn(next).collect()
}

pub fn join_chunks(chunks: &[Vec<u8>]) -> Vec<u8> {
    let frame =
        |body: &Vec<u8>| [&(body.len() as u32).to_le_bytes(), &crc32fast::hash(body).to_le_bytes(), &body[..]].concat();
    chunks.iter().flat_map(frame).collect()
}

fn change_the_header(chunks: &mut [Vec<u8>], change: impl Fn(&mut Header)) {
    let mut header = serde_json::from_slice(&chunks[0]).unwrap();
    change(&mut header);
    chunks[0] = serde_json::to_vec(&header).unwrap();
}

/// Removes the first player's inputs from the first chunk of ticks, except the one that connects them.
fn remove_first_players_inputs(chunks: &mut [Vec<u8>]) {
    let mut rest = &chunks[1][..];
    let mut kept = Vec::new();
    while let [kind, ..] = rest {
        let length = match kind {
            0 => 1,
            1 => 5,
            2 => 10 + u32::from_le_bytes(rest[2..6].try_into().unwrap()) as usize,
            _ => 9,
        };
        let record = rest.split_off(..length).unwrap();
        if kept.is_empty() || !matches!(record, [1 | 2, 0, ..]) {
            kept.extend(record);
        }
    }
    chunks[1] = kept;
}

#[test]
fn the_replay_of_every_mode_verifies_and_no_forgery_of_it_does() {
    let content = Arc::new(Content::embedded().unwrap());
    let results = record_every_mode(&content).unwrap();
    let modes: Vec<&str> = results.iter().map(|(mode, _)| mode.as_str()).collect();
    assert_eq!(modes, ["pve", "pvpve", "candy", "race", "last_alive", "score_attack", "coop", "delve", "tower"]);
    for (mode, result) in &results {
        assert_eq!(verify(&result.log, content.clone()).map(|it| it.mode.digest()), Ok(result.digest), "{mode}");
        let forged = |forge: &dyn Fn(&mut Vec<Vec<u8>>)| {
            let mut chunks = split_chunks(&result.log);
            forge(&mut chunks);
            verify(&join_chunks(&chunks), content.clone()).err()
        };
        assert_eq!(forged(&|log| change_the_header(log, |it| it.reveal.secret[0] ^= 1)), Some(ReplayError::Secret));
        assert_eq!(forged(&|log| change_the_header(log, |it| it.reveal.values[0] = None)), Some(ReplayError::Seed));
        assert!(
            matches!(forged(&|log| remove_first_players_inputs(log)), Some(ReplayError::Diverged(..=300))),
            "{mode}"
        );
        let misreport = |log: &mut Vec<Vec<u8>>| {
            *log.last_mut().unwrap().iter_mut().rfind(|byte| byte.is_ascii_digit()).unwrap() ^= 1
        };
        assert_eq!(forged(&misreport), Some(ReplayError::Outcome), "{mode}");
        assert_eq!(forged(&|log| _ = log.pop()), Some(ReplayError::Unfinished(result.ticks)));
    }
}

#[test]
fn a_replay_of_other_rules_names_the_release_that_plays_it_whatever_else_its_header_holds() {
    let content = Arc::new(Content::embedded().unwrap());
    let error_for = |rules: u32| {
        let log = join_chunks(&[format!(r#"{{"rules":{rules},"match":"of another shape"}}"#).into_bytes()]);
        verify(&log, content.clone()).err().unwrap().to_string()
    };
    assert!(error_for(1).ends_with("needs release 0.1.0"), "{}", error_for(1));
    assert!((1..RULES_VERSION).all(|rules| error_for(rules).contains("needs release ")));
    assert!(error_for(RULES_VERSION + 1).ends_with("needs a newer release"));
}
