//! Decides which events from the relays reach the players, and under which name. No relay is trusted.

use std::collections::BTreeMap;

use nostr::event::{Event, EventId, Kind};
use nostr::key::PublicKey;
use nostr::nips::nip19::ToBech32;
use nostr::types::Timestamp;
use protocol::{Beacon, Channel, ChatLine, MAX_NAME_CHARS};

use super::line_limit::LineLimit;
use crate::connectors::options::Trust;
use crate::services::world_chat::LINK_HASHTAG;
use crate::social::chat;
use crate::store::accounts::nostr_keys::KnownKeys;

pub(crate) const NAME_TAG: &str = "n";
pub(crate) const ORIGIN_TAG: &str = "origin";
/// How far an event's time may be from this machine's, in either direction.
const MAX_CLOCK_SKEW_SECS: u64 = 120;
/// The part of an npub that is shown after the origin of a key that the owner has not named.
const KEY_MARK: std::ops::Range<usize> = 5..11;

/// The events that make up the channel.
#[derive(Clone)]
pub(crate) struct ChannelId {
    pub hashtag: String,
    pub kind: Kind,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Accepted {
    Line(ChatLine),
    /// A note that may answer a player's challenge. It is shown to nobody, and is worth verifying only if it does.
    UnverifiedLinkNote,
}

/// Why an event was dropped. Its name is the `outcome` label of the counter of World lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Dropped {
    Echo,
    Stale,
    Repeated,
    OtherChannel,
    Silenced,
    Untrusted,
    /// The text is empty or too long, or has control characters.
    Unfit,
    Flood,
    Forged,
}

pub(crate) struct EventFilter {
    own_key: PublicKey,
    channel: ChannelId,
    trust: Vec<Trust>,
    /// The time at which the server started. An earlier line may have been shown before a restart.
    started_at: Timestamp,
    /// The time of each line that was accepted and is not stale yet. The rate limit bounds their number.
    shown: BTreeMap<EventId, Timestamp>,
    limit: LineLimit,
}

impl EventFilter {
    pub fn new(own_key: PublicKey, channel: ChannelId, trust: Vec<Trust>, started_at: Timestamp) -> Self {
        Self { own_key, channel, trust, started_at, shown: BTreeMap::new(), limit: LineLimit::default() }
    }

    /// Checks an event. The signature, which costs the most, is checked last, and nothing is remembered before it: a
    /// forgery cannot use up a key's rate, or pass for a real event's first copy.
    pub fn check(&mut self, event: &Event, keys: &KnownKeys, now: Timestamp) -> Result<Accepted, Dropped> {
        let require = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
        let is_fresh = |time: &Timestamp| time.as_secs().abs_diff(now.as_secs()) <= MAX_CLOCK_SKEW_SECS;
        let has_hashtag = |wanted: &str| event.tags.hashtags().any(|tag| tag.eq_ignore_ascii_case(wanted));
        let Ok(npub) = event.pubkey.to_bech32();
        require(event.pubkey != self.own_key, Dropped::Echo)?;
        require(is_fresh(&event.created_at) && event.created_at >= self.started_at, Dropped::Stale)?;
        require(!self.shown.contains_key(&event.id), Dropped::Repeated)?;
        require(!keys.silenced.contains(&npub), Dropped::Silenced)?;
        if has_hashtag(LINK_HASHTAG) {
            return Ok(Accepted::UnverifiedLinkNote);
        }
        let linked_name = keys.names.get(&npub);
        // Most Nostr clients can post only notes, so a player's own key may use those.
        let has_kind = event.kind == self.channel.kind || event.kind == Kind::TextNote && linked_name.is_some();
        require(has_kind && has_hashtag(&self.channel.hashtag), Dropped::OtherChannel)?;
        let is_trusted = self.trust.contains(&Trust::Key(event.pubkey));
        require(is_trusted || linked_name.is_some() || self.trust.contains(&Trust::Any), Dropped::Untrusted)?;
        // Most Nostr clients make a tag only of a hashtag in the text, where it is not worth showing.
        let text = event.content.replace(&format!("#{}", self.channel.hashtag), "");
        let text = chat::validate(&text).or(Err(Dropped::Unfit))?.into();
        require(self.limit.has_room(&event.pubkey, is_trusted), Dropped::Flood)?;
        require(event.verify().is_ok(), Dropped::Forged)?;

        self.limit.record(event.pubkey, is_trusted);
        self.shown.retain(|_, time| is_fresh(time));
        self.shown.insert(event.id, event.created_at);
        let speaker = linked_name.cloned().unwrap_or_else(|| remote_name(event, &npub, is_trusted));
        Ok(Accepted::Line(ChatLine { channel: Channel::World, speaker, text }))
    }
}

/// Returns `Name@Origin`. Anyone can claim an origin, so a key that the owner has not named also shows its start.
pub(crate) fn remote_name(event: &Event, npub: &str, is_trusted: bool) -> String {
    let tag = |name: &str, max_chars: usize, default: &str| {
        let value = event.tags.iter().find(|tag| tag.kind() == name).and_then(|tag| tag.content()).unwrap_or_default();
        let plain = value.chars().filter(|&ch| ch.is_alphanumeric() || " -_'.".contains(ch));
        let plain: String = plain.take(max_chars).collect();
        if plain.trim().is_empty() { default.to_owned() } else { plain.trim().to_owned() }
    };
    let name =
        format!("{}@{}", tag(NAME_TAG, MAX_NAME_CHARS, "Someone"), tag(ORIGIN_TAG, Beacon::MAX_NAME_CHARS, "Nostr"));
    if is_trusted { name } else { format!("{name}#{}", &npub[KEY_MARK]) }
}
