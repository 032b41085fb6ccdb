//! Replay recording, playback and verification. A replay is a match's input log: enough to re-simulate it tick for
//! tick, and to check how its seed was chosen.
//!
//! A log is a sequence of chunks. Each has a length, a CRC-32 and a body, so a chunk torn by a power cut is dropped
//! whole. The first chunk is the [`Header`] as JSON. Each later one holds the inputs of some ticks, then the world's
//! digest after them. The last holds the outcome, if the match finished.
//!
//! Nothing in a log depends on the content's text, so rewording the content leaves it valid.

use std::sync::Arc;

use protocol::{Controls, SeedReveal};
use serde::{Deserialize, Serialize};

use crate::content::Content;
use crate::core::rng::Seed;
use crate::mode::setup::MatchSetup;
use crate::mode::{ChainEvent, Commit, Effect, Effects, GameMode, Input, Seat, SetupError};

/// The version of the rules. Increment it whenever a change would make an old log play differently.
pub const RULES_VERSION: u32 = 2;
/// The last release that plays each earlier version of the rules.
const LAST_RELEASES: [(u32, &str); 1] = [(1, "0.1.0")];

/// This and the next four constants are the tag bytes that start each kind of record in a chunk.
const END_OF_TICK: u8 = 0;
const CONTROLS: u8 = 1;
const JSON_INPUT: u8 = 2;
const DIGEST: u8 = 3;
const OUTCOME: u8 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// The `RULES_VERSION` under which the match was played.
    rules: u32,
    /// The digest of the content with which the match was played.
    content: [u8; 32],
    /// The commit-reveal commitment: the hash of the server's secret and the players' names, which the players were
    /// sent before they contributed to the seed.
    #[serde(rename = "pledge")]
    pub commitment: [u8; 32],
    #[serde(rename = "draw")]
    pub reveal: SeedReveal,
    #[serde(rename = "match")]
    pub setup: MatchSetup,
}

impl Header {
    /// Builds a header, and replaces the setup's seed with the one that `reveal` yields.
    pub fn new(mut setup: MatchSetup, reveal: SeedReveal, content: &Content) -> Self {
        setup.set_seed(Seed(reveal.seed()));
        Self {
            rules: RULES_VERSION,
            content: content.digest,
            commitment: reveal.pledge_hash(&setup.names()),
            reveal,
            setup,
        }
    }

    /// Encodes the header as a log's first chunk.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode_chunk(&to_json(self))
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
    #[error("the replay is valid as far as tick {0}, but has no outcome: the match is still on, or was cut short")]
    Unfinished(u32),
    #[error(transparent)]
    Setup(#[from] SetupError),
}

fn release_for(rules: u32) -> String {
    match LAST_RELEASES.iter().find(|&&(version, _)| version == rules) {
        Some((_, release)) => format!("release {release}"),
        None => "a newer release".into(),
    }
}

/// The only header field that every release has, so it can be read before the rest.
#[derive(Deserialize)]
struct HeaderVersion {
    rules: u32,
}

/// Buffers each tick's inputs until they are taken as a chunk.
#[derive(Default)]
pub struct Recorder {
    pending_bytes: Vec<u8>,
    /// Each result so far, as JSON text, which is far smaller than its parsed form.
    outcome: Vec<Vec<u8>>,
}

impl Recorder {
    /// Records one step's inputs, and any results among its effects.
    pub fn record(&mut self, inputs: &[(Seat, Input)], effects: &[(Seat, Effect)]) {
        for (Seat(seat), input) in inputs {
            if let Input::Controls { controls, lag } = input {
                self.pending_bytes.extend([CONTROLS, *seat, *lag]);
                self.pending_bytes.extend(controls.0.to_le_bytes());
            } else {
                self.pending_bytes.extend([JSON_INPUT, *seat]);
                self.pending_bytes.extend(encode_chunk(&to_json(input)));
            }
        }
        self.pending_bytes.push(END_OF_TICK);
        self.outcome.extend(results(effects).map(|result| to_json(&result)));
    }

    /// Returns a chunk that holds the ticks since the last call and the current digest of `mode`.
    pub fn take_chunk(&mut self, mode: &dyn GameMode) -> Vec<u8> {
        self.pending_bytes.push(DIGEST);
        self.pending_bytes.extend(mode.digest().to_le_bytes());
        encode_chunk(&std::mem::take(&mut self.pending_bytes))
    }

    /// Returns the last chunk of ticks, followed by the outcome chunk if the match is over.
    pub fn finish(mut self, mode: &dyn GameMode) -> Vec<u8> {
        let outcome = [&[OUTCOME, b'['], &self.outcome.join(&b',')[..], b"]"].concat();
        let outcome_chunk = mode.is_over().then(|| encode_chunk(&outcome));
        [self.take_chunk(mode), outcome_chunk.unwrap_or_default()].concat()
    }
}

/// One seat's result, as the log's outcome holds it.
#[derive(PartialEq, Serialize, Deserialize)]
struct RecordedResult {
    seat: Seat,
    figures: serde_json::Value,
}

fn commits(effects: &[(Seat, Effect)]) -> impl Iterator<Item = (Seat, &Commit)> {
    effects.iter().filter_map(|(seat, effect)| match effect {
        Effect::Commit(commit) => Some((*seat, commit)),
        Effect::Event(_) | Effect::Release => None,
    })
}

fn results(effects: &[(Seat, Effect)]) -> impl Iterator<Item = RecordedResult> {
    commits(effects).filter_map(|(seat, commit)| Some(RecordedResult { seat, figures: commit.result_figures()? }))
}

/// A world that has been re-simulated to the end of its log.
pub struct Replayed {
    pub header: Header,
    pub mode: Box<dyn GameMode>,
    /// Every effect except `Effect::Event`.
    pub effects: Effects,
    /// The news of a live chain among the inputs, each with its tick.
    pub chain_events: Vec<(u32, ChainEvent)>,
    /// The outcome that the log records, if any.
    outcome: Option<Vec<RecordedResult>>,
    /// The number of bytes at the start of the log that were intact chunks.
    pub valid_length: usize,
}

impl Replayed {
    /// Returns a line for each result that the inputs led to, in the words of the current content.
    pub fn describe_outcome(&self) -> impl Iterator<Item = String> {
        commits(&self.effects)
            .filter_map(|(Seat(seat), commit)| Some(format!("seat {seat}: {}", commit.describe_result()?)))
    }
}

/// Re-simulates a log up to its last intact chunk, checking the header and every digest.
pub fn replay(log: &[u8], content: Arc<Content>) -> Result<Replayed, ReplayError> {
    let mut rest = log;
    let header = next_chunk(&mut rest).ok_or(ReplayError::Damaged)?;
    let HeaderVersion { rules } = serde_json::from_slice(header).or(Err(ReplayError::Damaged))?;
    if rules != RULES_VERSION {
        return Err(ReplayError::Rules(rules));
    }
    let header: Header = serde_json::from_slice(header).or(Err(ReplayError::Damaged))?;
    if header.content != content.digest {
        return Err(ReplayError::Content);
    }
    if header.reveal.pledge_hash(&header.setup.names()) != header.commitment {
        return Err(ReplayError::Secret);
    }
    if header.reveal.seed() != header.setup.seed().0 {
        return Err(ReplayError::Seed);
    }
    let mut mode = header.setup.start(content)?;
    let mut effects = Effects::new();
    let mut chain_events = Vec::new();
    let mut outcome = None;
    while let Some(body) = next_chunk(&mut rest) {
        if let [OUTCOME, json @ ..] = body {
            outcome = Some(serde_json::from_slice(json).or(Err(ReplayError::Damaged))?);
            break;
        }
        let recorded_digest =
            play_chunk(body, mode.as_mut(), &mut effects, &mut chain_events).ok_or(ReplayError::Damaged)?;
        if recorded_digest != mode.digest() {
            return Err(ReplayError::Diverged(mode.tick()));
        }
        effects.retain(|(_, effect)| !matches!(effect, Effect::Event(_)));
    }
    Ok(Replayed { header, mode, effects, chain_events, outcome, valid_length: log.len() - rest.len() })
}

/// Replays a log, and also requires that it is complete and that its recorded outcome is correct.
pub fn verify(log: &[u8], content: Arc<Content>) -> Result<Replayed, ReplayError> {
    let replayed = replay(log, content)?;
    if replayed.valid_length < log.len() {
        return Err(ReplayError::Damaged);
    }
    let recorded = replayed.outcome.as_ref().ok_or(ReplayError::Unfinished(replayed.mode.tick()))?;
    if !replayed.mode.is_over() || *recorded != Vec::from_iter(results(&replayed.effects)) {
        return Err(ReplayError::Outcome);
    }
    Ok(replayed)
}

/// Simulates one chunk of ticks and returns its recorded digest, or `None` if the chunk is malformed.
fn play_chunk(
    mut bytes: &[u8],
    mode: &mut dyn GameMode,
    effects: &mut Effects,
    chain_events: &mut Vec<(u32, ChainEvent)>,
) -> Option<u64> {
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
                let input = serde_json::from_slice(next_chunk(&mut bytes)?).ok()?;
                if let Input::Chain(event) = input {
                    chain_events.push((mode.tick(), event));
                }
                inputs.push((Seat(seat), input));
            }
            [DIGEST] => return take(&mut bytes).map(u64::from_le_bytes),
            _ => return None,
        }
    }
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("inputs and setups are plain data")
}

fn encode_chunk(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), &crc32fast::hash(bytes).to_le_bytes(), bytes].concat()
}

/// Consumes a chunk and returns its body. Leaves `bytes` unchanged if they do not start with an intact chunk.
///
/// An empty chunk is rejected, because the zeros that a lost write leaves would pass as one: the CRC-32 of no bytes is
/// 0.
fn next_chunk<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut rest = *bytes;
    let length = u32::from_le_bytes(take(&mut rest)?);
    let checksum = u32::from_le_bytes(take(&mut rest)?);
    let body = rest.split_off(..length as usize).filter(|body| length > 0 && crc32fast::hash(body) == checksum)?;
    *bytes = rest;
    Some(body)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
