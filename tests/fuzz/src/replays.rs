//! The fuzz target for replays. A replay can hold every input that a player can send, so this also fuzzes the game
//! modes.

use std::sync::{Arc, LazyLock};

use game::content::Content;
use game::mode::replay::{ReplayError, replay};
use game::sim::registry;

static CONTENT: LazyLock<Arc<Content>> =
    LazyLock::new(|| Arc::new(Content::embedded().expect("the embedded content is valid")));

/// This and the next two constants are the tag bytes that start each kind of record in a replay's chunk.
const CONTROLS: u8 = 1;
const JSON_INPUT: u8 = 2;
const DIGEST: u8 = 3;
/// This and the next constant are the sizes of records, including the tag byte.
const CONTROLS_BYTES: usize = 5;
const DIGEST_BYTES: usize = 9;

/// Sample values of `game::mode::Input` other than buttons, as JSON. The seeds include them, for the fuzzer to mutate.
const SAMPLE_INPUTS: [&str; 12] = [
    r#""disconnected""#,
    r#""connected""#,
    r#"{"command":"Search"}"#,
    r#"{"command":{"Drop":1}}"#,
    r#"{"command":{"Take":1}}"#,
    r#"{"command":{"Wear":1}}"#,
    r#"{"command":{"Sell":1}}"#,
    r#"{"sale_committed":1}"#,
    r#"{"command":"GiveUp"}"#,
    r#""result_committed""#,
    r#"{"command":"SpectateNext"}"#,
    r#"{"command":"StopSpectating"}"#,
];

/// Replays the input as it is, and then as a header, a zero byte and the ticks of one chunk. For the second replay this
/// function adds the lengths and checksums, or every mutation would fail those checks. Within the ticks, a JSON input
/// is `\x02`, a seat, the JSON and a newline.
pub fn run(bytes: &[u8]) -> bool {
    let _ = replay(bytes, CONTENT.clone());
    let (header, mut ticks) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let mut body = Vec::new();
    while let Some(&kind) = ticks.first() {
        let line = ticks.iter().skip(2).position(|&byte| byte == b'\n');
        let length = match (kind, line) {
            (JSON_INPUT, Some(line)) => {
                body.extend([&ticks[..2], &chunk(&ticks[2..2 + line])].concat());
                ticks = &ticks[3 + line..];
                continue;
            }
            (CONTROLS, _) => ticks.len().min(CONTROLS_BYTES),
            _ => 1,
        };
        body.extend(ticks.split_off(..length).unwrap_or_default());
    }
    body.extend([DIGEST; DIGEST_BYTES]);
    // The digest is a dummy, so a replay whose ticks all ran ends with this error.
    matches!(replay(&[chunk(header), chunk(&body)].concat(), CONTENT.clone()), Err(ReplayError::Diverged(_)))
}

fn chunk(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), &crc32fast::hash(bytes).to_le_bytes(), bytes].concat()
}

/// Returns a seed for each mode: its header, then each of `SAMPLE_INPUTS`, with button inputs in between.
pub fn seeds() -> Vec<Vec<u8>> {
    let ticks = SAMPLE_INPUTS
        .map(|command| [b"\0\x01\0\x01\x11\0\0\x01\x01\0\x42\0\0\x02\0", command.as_bytes(), b"\n\0"].concat());
    let seed = |setup| {
        let header = game::mode::replay::Header::new(
            setup,
            protocol::SeedReveal { secret: [1; 32], values: Vec::new() },
            &CONTENT,
        );
        [&header.to_bytes()[8..], &ticks.concat()].concat()
    };
    registry::sample_matches(&CONTENT).into_iter().map(|(_, setup)| seed(setup)).collect()
}
