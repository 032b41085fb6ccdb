//! The Nostr bridge, which carries the World channel: it signs and publishes the players' lines, and shows them those
//! from the relays that pass the filter. It never republishes a line.

pub(super) mod filter;
mod line_limit;
mod relay;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use nostr::event::{Event, EventBuilder, EventId, FinalizeEvent, Kind, Tag};
use nostr::key::{Keys, PublicKey, SecretKey};
use nostr::nips::nip19::ToBech32;
use nostr::types::Timestamp;
use protocol::{Beacon, CharacterId, NoticeKind};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;

use self::filter::{Accepted, ChannelId, EventFilter, NAME_TAG, ORIGIN_TAG};
use self::line_limit::LineLimit;
use self::relay::{Relay, RelayHandle, RelayNews};
use super::options::Options;
use super::tls::TrustedRoots;
use crate::refusal::Refusal;
use crate::runtime::metrics;
use crate::runtime::state::ServerState;
use crate::services::health::printable;
use crate::services::world_chat::{OutgoingLine, WorldChat};
use crate::social::chat;
use crate::store::accounts::nostr_keys::{self, KnownKeys};

/// The longest that a ban, a mute or a link takes to apply to the lines that arrive.
const KNOWN_KEYS_LIFETIME: Duration = Duration::from_secs(1);
const MAX_QUEUED_NEWS: usize = 64;
/// The published lines that are remembered, so that a relay's refusal can reach the speaker.
const MAX_REMEMBERED_LINES: usize = 64;
/// The most characters of a relay's reason that a player is shown.
const MAX_REASON_CHARS: usize = 60;

pub(super) struct Bridge {
    keys: Keys,
    channel: ChannelId,
    filter: EventFilter,
    relays: Vec<Relay>,
    outgoing: mpsc::Receiver<OutgoingLine>,
    /// The limit on this server's own lines, which is the one that other servers hold it to.
    own_limit: LineLimit,
    /// The newest published lines, each with its speaker until they have been told of a refusal.
    published: VecDeque<(EventId, Option<CharacterId>)>,
    known_keys: Option<(Instant, KnownKeys)>,
}

/// Returns a public key in the form that people and the store use.
pub(crate) fn npub(key: &PublicKey) -> String {
    let Ok(npub) = key.to_bech32();
    npub
}

impl Bridge {
    /// Returns the bridge and the game's side of it, if the owner has named a relay.
    pub fn configure(options: &Options, roots: &TrustedRoots, secret: [u8; 32]) -> Result<Option<(Self, WorldChat)>> {
        if options.nostr_relay.is_empty() {
            return Ok(None);
        }
        if options.nostr_trust.is_empty() {
            tracing::warn!("nostr_trust is empty, so players see no World lines from other servers");
        }
        let keys = Keys::new(SecretKey::from_slice(&secret)?);
        let channel = ChannelId { hashtag: options.nostr_channel.clone(), kind: Kind::from(options.nostr_kind) };
        let tls = roots.for_websockets()?;
        let relays = options.nostr_relay.iter().map(|url| Relay::new(url.clone(), tls.clone(), channel.clone()));
        let hosts = options.nostr_relay.iter().map(|url| url.authority().into()).collect();
        let (world_chat, outgoing) = WorldChat::new(npub(&keys.public_key()), channel.hashtag.clone(), hosts);
        let bridge = Self {
            filter: EventFilter::new(keys.public_key(), channel.clone(), options.nostr_trust.clone(), Timestamp::now()),
            relays: relays.collect(),
            keys,
            channel,
            outgoing,
            own_limit: LineLimit::default(),
            published: VecDeque::new(),
            known_keys: None,
        };
        Ok(Some((bridge, world_chat)))
    }

    pub fn spawn(mut self, server: &Arc<ServerState>, tasks: &mut JoinSet<()>) {
        let (sender, news) = mpsc::channel(MAX_QUEUED_NEWS);
        let relays = self.relays.drain(..).map(|relay| relay.spawn(server.clone(), sender.clone(), tasks)).collect();
        tasks.spawn(self.run(server.clone(), relays, news));
    }

    async fn run(mut self, server: Arc<ServerState>, relays: Vec<RelayHandle>, mut news: mpsc::Receiver<RelayNews>) {
        loop {
            tokio::select! {
                // The players' own lines go first, so that a flood from a relay does not hold them up.
                biased;
                Some(line) = self.outgoing.recv() => {
                    let speaker = line.speaker;
                    if let Err(refusal) = self.publish(&server, &relays, line) {
                        tell(&server, speaker, refusal);
                    }
                }
                Some(news) = news.recv() => match news {
                    RelayNews::Event(event) => self.receive(&server, &event).await,
                    RelayNews::Refused { relay, id, reason } => self.report_refusal(&server, &relay, id, &reason),
                },
                else => return,
            }
        }
    }

    fn publish(&mut self, server: &ServerState, relays: &[RelayHandle], outgoing: OutgoingLine) -> Result<(), Refusal> {
        let OutgoingLine { speaker, line } = outgoing;
        if !relays.iter().any(RelayHandle::is_connected) {
            return Err(Refusal::WorldUnreachable);
        }
        if !self.own_limit.has_room(&self.keys.public_key(), true) {
            return Err(Refusal::WorldBusy);
        }
        let origin: String = server.settings.name.chars().take(Beacon::MAX_NAME_CHARS).collect();
        let tags = [("t", &self.channel.hashtag), (NAME_TAG, &line.speaker), (ORIGIN_TAG, &origin)];
        let builder =
            EventBuilder::new(self.channel.kind, &line.text).tags(tags.map(|(name, it)| Tag::custom(name, [it])));
        // The same words twice in one second would have the same id, and count as a repeat.
        let times = (Timestamp::now().as_secs()..).map(Timestamp::from_secs);
        let mut events = times.map_while(|time| builder.clone().custom_created_at(time).finalize(&self.keys).ok());
        let event = events.find(|event| self.published.iter().all(|(id, _)| *id != event.id));
        let event = event.ok_or(Refusal::WorldBusy)?;
        if relays.iter().filter(|relay| relay.send(&event)).count() == 0 {
            return Err(Refusal::WorldBusy);
        }
        self.own_limit.record(event.pubkey, true);
        if self.published.len() == MAX_REMEMBERED_LINES {
            self.published.pop_front();
        }
        self.published.push_back((event.id, Some(speaker)));
        metrics::world_line("sent");
        Ok(())
    }

    fn report_refusal(&mut self, server: &ServerState, relay: &str, id: EventId, reason: &str) {
        let Some((_, speaker)) = self.published.iter_mut().find(|(published, _)| *published == id) else { return };
        let reason = printable(reason);
        tracing::warn!("{relay} refused a World line: {reason}");
        if let Some(speaker) = speaker.take() {
            metrics::world_line("refused");
            tell(server, speaker, Refusal::RelayRefused { reason: reason.chars().take(MAX_REASON_CHARS).collect() });
        }
    }

    async fn receive(&mut self, server: &ServerState, event: &Event) {
        if self.known_keys.as_ref().is_none_or(|(loaded_at, _)| loaded_at.elapsed() > KNOWN_KEYS_LIFETIME) {
            self.known_keys = server.store.call(nostr_keys::known).await.ok().map(|keys| (Instant::now(), keys));
        }
        // Without the list of banned keys, no line is let through.
        let (Some((_, known_keys)), Some(world)) = (&self.known_keys, &server.services.world_chat) else { return };
        match self.filter.check(event, known_keys, Timestamp::now()) {
            Ok(Accepted::Line(line)) => {
                metrics::world_line("received");
                world.remember(npub(&event.pubkey), line.clone());
                chat::broadcast(&server.social.lock(), line);
            }
            Ok(Accepted::UnverifiedLinkNote) => {
                world.answer(&npub(&event.pubkey), &event.content, || event.verify().is_ok())
            }
            Err(reason) => metrics::world_line(reason.into()),
        }
    }
}

fn tell(server: &ServerState, speaker: CharacterId, refusal: Refusal) {
    server.social.lock().presence.send_notice([speaker], &refusal.to_string(), NoticeKind::Refusal);
}
