//! The input log of a match: enough to play it again, tick for tick, and to check how its seed was drawn.
//!
//! A log is a run of chunks, each a length, a CRC-32 and its bytes, so one that a power cut tore is dropped whole.
//! The first chunk is the [`Header`] as JSON. Each later one is some ticks, then the world's digest after them. The last
//! is the outcome, if the match had one.

use std::sync::Arc;

use protocol::{Controls, Draw};
use serde::{Deserialize, Serialize};

use crate::chance::Seed;
use crate::content::Content;
use crate::matches::Match;
use crate::mode::{Effect, Effects, Input, Mode, Seat, SetupError};

/// Raised whenever a change to the rules would make an old log play differently.
pub const RULES_VERSION: u32 = 2;
/// The last release that plays each earlier version of the rules.
const RELEASES: [(u32, &str); 1] = [(1, "0.1.0")];

const END_OF_TICK: u8 = 0;
const CONTROLS: u8 = 1;
const JSON_INPUT: u8 = 2;
const DIGEST: u8 = 3;
const OUTCOME: u8 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    rules: u32,
    content: [u8; 32],
    /// As the players were told it.
    pub pledge: [u8; 32],
    pub draw: Draw,
    #[serde(rename = "match")]
    pub what: Match,
}

impl Header {
    /// Gives the match the seed that was drawn.
    pub fn new(mut what: Match, draw: Draw, content: &Content) -> Self {
        *what.seed_mut() = Seed(draw.seed());
        Self { rules: RULES_VERSION, content: content.digest, pledge: draw.pledge(&what.names()), draw, what }
    }

    /// What a log starts with.
    pub fn bytes(&self) -> Vec<u8> {
        chunk(&json(self))
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("the file is damaged, or is not a replay")]
    Damaged,
    #[error("the replay was made under version {0} of the rules, and needs {release}", release = release_for(*.0))]
    Rules(u32),
    #[error("the replay was made with other content")]
    Content,
    #[error("the secret is not the one that was pledged")]
    Secret,
    #[error("the seed does not follow from the secret and the players' values")]
    Seed,
    #[error("the inputs do not lead to the recorded world by tick {0}")]
    Diverged(u32),
    #[error("the recorded outcome is not the one that the inputs lead to")]
    Outcome,
    #[error("the replay holds up to tick {0}, but has no outcome: the match is still on, or was cut short")]
    Unfinished(u32),
    #[error(transparent)]
    Setup(#[from] SetupError),
}

fn release_for(rules: u32) -> String {
    match RELEASES.iter().find(|&&(version, _)| version == rules) {
        Some((_, release)) => format!("release {release}"),
        None => "a newer release".into(),
    }
}

/// The one field that the header of every release has.
#[derive(Deserialize)]
struct Versioned {
    rules: u32,
}

/// Collects the inputs of each tick until they are taken as a chunk.
#[derive(Default)]
pub struct Recorder {
    ticks: Vec<u8>,
    outcome: Vec<String>,
}

impl Recorder {
    /// One step: what went in, and what came of it.
    pub fn record(&mut self, inputs: &[(Seat, Input)], effects: &[(Seat, Effect)]) {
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
        self.outcome.extend(outcome(effects));
    }

    /// The bytes to append for the ticks since the last call, after which the world is `mode`.
    pub fn take(&mut self, mode: &dyn Mode) -> Vec<u8> {
        self.ticks.push(DIGEST);
        self.ticks.extend(mode.digest().to_le_bytes());
        chunk(&std::mem::take(&mut self.ticks))
    }

    /// The same, with the outcome if the match is over.
    pub fn finish(mut self, mode: &dyn Mode) -> Vec<u8> {
        let ending = mode.is_over().then(|| chunk(&[&[OUTCOME], &json(&self.outcome)[..]].concat()));
        [self.take(mode), ending.unwrap_or_default()].concat()
    }
}

/// A line for each of these effects that is a result.
pub fn outcome(effects: &[(Seat, Effect)]) -> impl Iterator<Item = String> {
    effects.iter().filter_map(|(Seat(seat), effect)| Some(format!("seat {seat}: {}", effect.result()?)))
}

/// A world at the end of its log.
pub struct Replayed {
    pub header: Header,
    pub mode: Box<dyn Mode>,
    /// All but the cues.
    pub effects: Effects,
    /// As the log has it.
    pub outcome: Option<Vec<String>>,
    /// How much of the log was whole.
    pub length: usize,
}

pub fn replay(log: &[u8], content: Arc<Content>) -> Result<Replayed, ReplayError> {
    let mut rest = log;
    let header = next_chunk(&mut rest).ok_or(ReplayError::Damaged)?;
    let Versioned { rules } = serde_json::from_slice(header).or(Err(ReplayError::Damaged))?;
    if rules != RULES_VERSION {
        return Err(ReplayError::Rules(rules));
    }
    let header: Header = serde_json::from_slice(header).or(Err(ReplayError::Damaged))?;
    if header.content != content.digest {
        return Err(ReplayError::Content);
    }
    if header.draw.pledge(&header.what.names()) != header.pledge {
        return Err(ReplayError::Secret);
    }
    if header.draw.seed() != header.what.clone().seed_mut().0 {
        return Err(ReplayError::Seed);
    }
    let (mut mode, mut effects, mut outcome) = (header.what.begin(content)?, Effects::new(), None);
    while let Some(body) = outcome.is_none().then(|| next_chunk(&mut rest)).flatten() {
        if let [OUTCOME, lines @ ..] = body {
            outcome = Some(serde_json::from_slice(lines).or(Err(ReplayError::Damaged))?);
        } else if play(body, mode.as_mut(), &mut effects).ok_or(ReplayError::Damaged)? != mode.digest() {
            return Err(ReplayError::Diverged(mode.tick()));
        }
        effects.retain(|(_, effect)| !matches!(effect, Effect::Cue(_)));
    }
    Ok(Replayed { header, mode, effects, outcome, length: log.len() - rest.len() })
}

/// Replays a log that must be whole, and must end as it says that it does.
pub fn verify(log: &[u8], content: Arc<Content>) -> Result<Replayed, ReplayError> {
    let replayed = replay(log, content)?;
    match &replayed.outcome {
        _ if replayed.length < log.len() => Err(ReplayError::Damaged),
        None => Err(ReplayError::Unfinished(replayed.mode.tick())),
        Some(lines) if replayed.mode.is_over() && outcome(&replayed.effects).eq(lines.iter().cloned()) => Ok(replayed),
        Some(_) => Err(ReplayError::Outcome),
    }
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
