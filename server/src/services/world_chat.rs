//! The World channel inside the server: the lines that are leaving it or have just arrived, and the challenges by
//! which players prove a Nostr key.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use parking_lot::Mutex;
use protocol::{CharacterId, ChatLine, KeyLink};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::os::entropy::Entropy;
use crate::refusal::Refusal;

/// The hashtag of a note that answers a challenge. It has only letters, so that every Nostr client makes a tag of it.
pub(crate) const LINK_HASHTAG: &str = "blackthornlink";
const CHALLENGE_CHARS: usize = 8;
/// How long a challenge lasts after its player last looked at it.
const CHALLENGE_LIFETIME: Duration = Duration::from_secs(15 * 60);
const MAX_QUEUED_LINES: usize = 32;
const MAX_RECENT_LINES: usize = 50;

/// A line that a player here has said on the World channel.
pub(crate) struct OutgoingLine {
    pub speaker: CharacterId,
    pub line: ChatLine,
}

struct Challenge {
    code: String,
    expires_at: Instant,
    /// The first key that has posted the code. Anyone who reads the relay can post it again, so the player confirms it.
    answered_by: Option<String>,
}

pub(crate) struct WorldChat {
    /// The `npub` with which the server signs its lines.
    pub server_key: String,
    pub hashtag: String,
    outgoing: mpsc::Sender<OutgoingLine>,
    /// The newest lines from the relays, each with its key, so that the owner can find whom to ban.
    recent: Mutex<VecDeque<(String, ChatLine)>>,
    relay_hosts: Vec<String>,
    challenges: Mutex<BTreeMap<CharacterId, Challenge>>,
}

impl WorldChat {
    /// Returns the channel, and the queue that the bridge reads.
    pub fn new(server_key: String, hashtag: String, relay_hosts: Vec<String>) -> (Self, mpsc::Receiver<OutgoingLine>) {
        let (outgoing, queue) = mpsc::channel(MAX_QUEUED_LINES);
        (
            Self { server_key, hashtag, outgoing, recent: Mutex::default(), relay_hosts, challenges: Mutex::default() },
            queue,
        )
    }

    /// Queues a line that has passed moderation for the relays.
    pub fn publish(&self, speaker: CharacterId, line: ChatLine) -> Result<(), Refusal> {
        self.outgoing.try_send(OutgoingLine { speaker, line }).or(Err(Refusal::WorldBusy))
    }

    pub fn remember(&self, key: String, line: ChatLine) {
        let mut recent = self.recent.lock();
        if recent.len() == MAX_RECENT_LINES {
            recent.pop_front();
        }
        recent.push_back((key, line));
    }

    pub fn recent_lines(&self) -> VecDeque<(String, ChatLine)> {
        self.recent.lock().clone()
    }

    /// Returns a character's challenge, or the key that has answered it. Creates one if there is none.
    pub fn challenge(&self, character: CharacterId, entropy: &Entropy) -> KeyLink {
        let now = Instant::now();
        let mut challenges = self.challenges.lock();
        challenges.retain(|_, challenge| challenge.expires_at > now);
        let new = || Challenge { code: entropy.typable_code(CHALLENGE_CHARS), expires_at: now, answered_by: None };
        let challenge = challenges.entry(character).or_insert_with(new);
        challenge.expires_at = now + CHALLENGE_LIFETIME;
        match &challenge.answered_by {
            Some(key) => KeyLink::Answered(key.clone()),
            None => KeyLink::Challenge {
                note: format!("#{LINK_HASHTAG} {}", challenge.code),
                relays: self.relay_hosts.clone(),
            },
        }
    }

    /// Takes a note that claims to be from `key`. If `is_signed`, it answers any open challenge whose code it holds.
    pub fn answer(&self, key: &str, note: &str, is_signed: impl Fn() -> bool) {
        let (note, now) = (note.to_ascii_lowercase(), Instant::now());
        for challenge in self.challenges.lock().values_mut() {
            let is_open = challenge.expires_at > now && challenge.answered_by.is_none();
            if is_open && note.contains(&challenge.code) && is_signed() {
                challenge.answered_by = Some(key.into());
            }
        }
    }

    pub fn has_answered(&self, character: CharacterId, key: &str) -> bool {
        self.challenges.lock().get(&character).is_some_and(|it| it.answered_by.as_deref() == Some(key))
    }

    pub fn end_challenge(&self, character: CharacterId) {
        self.challenges.lock().remove(&character);
    }
}
