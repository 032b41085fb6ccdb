//! The input log of a match: enough to play it again, tick for tick.
//!
//! A log is a run of chunks, each a length, a CRC-32 and its bytes, so one that a power cut tore is dropped whole.
//! The first chunk is the [`Header`] as JSON. Each later one is some ticks, then the world's digest after them.

use std::sync::Arc;

use protocol::Controls;
use serde::{Deserialize, Serialize};

use crate::bot::SeatedBot;
use crate::content::Content;
use crate::dungeon::{self, Dungeon};
use crate::mode::{Effects, Input, Mode, Seat, SetupError};
use crate::tower::{self, Battle};

/// Raised whenever a change to the rules would make an old log play differently.
pub const RULES_VERSION: u32 = 1;

const END_OF_TICK: u8 = 0;
const CONTROLS: u8 = 1;
const JSON_INPUT: u8 = 2;
const DIGEST: u8 = 3;

/// What a world starts from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Dungeon(dungeon::Setup),
    Tower(tower::Setup),
}

impl Match {
    pub fn begin(&self, content: Arc<Content>) -> Result<Box<dyn Mode>, SetupError> {
        match self {
            Self::Dungeon(setup) => Ok(Box::new(Dungeon::new(setup, content)?)),
            Self::Tower(setup) => Ok(Box::new(Battle::new(setup, content)?)),
        }
    }

    /// The players of its bots' seats. Their inputs are logged like anyone's, so a replay needs none.
    pub fn bots(&self) -> Vec<SeatedBot> {
        match self {
            Self::Dungeon(setup) => SeatedBot::of_roster(setup),
            Self::Tower(_) => Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    rules: u32,
    content: [u8; 32],
    #[serde(rename = "match")]
    what: Match,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("the replay is damaged")]
    Damaged,
    #[error("the replay was made with other rules or content")]
    Outdated,
    #[error("the replay plays differently by tick {0}")]
    Diverged(u32),
    #[error(transparent)]
    Setup(#[from] SetupError),
}

/// Collects the inputs of each tick until they are taken as a chunk.
#[derive(Default)]
pub struct Recorder {
    ticks: Vec<u8>,
}

impl Recorder {
    /// The bytes that a log starts with.
    pub fn header(what: &Match, content: &Content) -> Vec<u8> {
        chunk(&json(&Header { rules: RULES_VERSION, content: content.digest, what: what.clone() }))
    }

    pub fn record(&mut self, inputs: &[(Seat, Input)]) {
        for (Seat(seat), input) in inputs {
            if let Input::Controls { controls, lag } = input {
                self.ticks.extend([CONTROLS, *seat, *lag]);
                self.ticks.extend(controls.0.to_le_bytes());
            } else {
                self.ticks.extend([JSON_INPUT, *seat]);
                self.ticks.extend(chunk(&json(input)));
            }
        }
        self.ticks.push(END_OF_TICK);
    }

    /// The bytes to append for the ticks since the last call, after which the world is `mode`.
    pub fn take(&mut self, mode: &dyn Mode) -> Vec<u8> {
        self.ticks.push(DIGEST);
        self.ticks.extend(mode.digest().to_le_bytes());
        chunk(&std::mem::take(&mut self.ticks))
    }
}

/// A world at the end of its log.
pub struct Replayed {
    pub what: Match,
    pub mode: Box<dyn Mode>,
    /// All but the cues.
    pub effects: Effects,
    /// How much of the log was whole.
    pub length: usize,
}

pub fn replay(log: &[u8], content: Arc<Content>) -> Result<Replayed, ReplayError> {
    let mut rest = log;
    let header = next_chunk(&mut rest).ok_or(ReplayError::Damaged)?;
    let header: Header = serde_json::from_slice(header).or(Err(ReplayError::Outdated))?;
    if (header.rules, header.content) != (RULES_VERSION, content.digest) {
        return Err(ReplayError::Outdated);
    }
    let (mut mode, mut effects) = (header.what.begin(content)?, Effects::new());
    while let Some(ticks) = next_chunk(&mut rest) {
        if play(ticks, mode.as_mut(), &mut effects).ok_or(ReplayError::Damaged)? != mode.digest() {
            return Err(ReplayError::Diverged(mode.tick()));
        }
        effects.retain(|(_, effect)| !matches!(effect, crate::mode::Effect::Cue(_)));
    }
    Ok(Replayed { what: header.what, mode, effects, length: log.len() - rest.len() })
}

/// Plays one chunk, and returns the digest that it claims.
fn play(mut bytes: &[u8], mode: &mut dyn Mode, effects: &mut Effects) -> Option<u64> {
    let mut inputs = Vec::new();
    loop {
        match take(&mut bytes)? {
            [END_OF_TICK] => {
                mode.step(&inputs, effects);
                inputs.clear();
            }
            [CONTROLS] => {
                let [seat, lag, low, high] = take(&mut bytes)?;
                inputs.push((Seat(seat), Input::Controls { controls: Controls(u16::from_le_bytes([low, high])), lag }));
            }
            [JSON_INPUT] => {
                let [seat] = take(&mut bytes)?;
                inputs.push((Seat(seat), serde_json::from_slice(next_chunk(&mut bytes)?).ok()?));
            }
            [DIGEST] => return take(&mut bytes).map(u64::from_le_bytes),
            _ => return None,
        }
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("inputs and setups are plain data")
}

fn chunk(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), &crc32fast::hash(bytes).to_le_bytes(), bytes].concat()
}

/// Leaves `bytes` as they were unless they start with a whole chunk. Zeros, as a lost write leaves, are not one.
fn next_chunk<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut rest = *bytes;
    let (length, checksum) = (u32::from_le_bytes(take(&mut rest)?), u32::from_le_bytes(take(&mut rest)?));
    let body = rest.split_off(..length as usize).filter(|body| length > 0 && crc32fast::hash(body) == checksum)?;
    *bytes = rest;
    Some(body)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
