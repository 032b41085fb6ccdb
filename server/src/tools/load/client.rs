//! One load-test client. It creates a character, queues, plays, and queues again.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use game::content::TICK_RATE;
use game::core::rng::Seed;
use game::modes::dungeon::bot::Bot;
use protocol::{
    Client, ClientEvent, ClientMessage, Command, FillMode, Profile, Request, RequestId, SecretKey, ServerMessage,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, MissedTickBehavior};

use super::stats::LoadStats;

/// The number of chests that the bot loots: enough to keep it in a run for some minutes.
const CHESTS_TO_LOOT: usize = 12;
const SERVER_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct LoadClient {
    client: Client,
    seed: Seed,
    stats: LoadStats,
    bot: Bot,
    profile: Option<Profile>,
    request_count: u64,
    /// Whether a request is pending, or the player is queued or has a result to dismiss.
    is_busy: bool,
    /// Whether the player has asked to join a queue, and has not yet received that run's result.
    is_awaiting_result: bool,
    is_alive: bool,
    last_snapshot: Option<Instant>,
}

impl LoadClient {
    pub fn new(key: SecretKey, stats: LoadStats) -> Self {
        let seed = Seed(key.public().0);
        let mut client = Client::default();
        client.set_silence_timeout(Some(SERVER_TIMEOUT));
        client.connect(key);
        Self {
            client,
            seed,
            stats,
            bot: Bot::new(seed, CHESTS_TO_LOOT),
            profile: None,
            request_count: 0,
            is_busy: false,
            is_awaiting_result: false,
            is_alive: false,
            last_snapshot: None,
        }
    }

    /// Plays over `stream`. Returns only on an error.
    pub async fn play(mut self, stream: impl AsyncRead + AsyncWrite) -> Result<()> {
        let mut stream = std::pin::pin!(stream);
        let mut bytes = [0; 1024];
        let mut ticks = tokio::time::interval(Duration::from_secs(1) / TICK_RATE);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut last_wake = Instant::now();
        loop {
            let received = tokio::select! {
                biased;
                count = stream.read(&mut bytes) => Some(count?),
                _ = ticks.tick() => None,
            };
            let now = Instant::now();
            self.client.advance(now - last_wake);
            last_wake = now;
            match received {
                Some(count) => self.receive(&bytes[..count])?,
                None => self.tick()?,
            }
            while let Some(event) = self.client.poll()? {
                self.handle_event(event)?;
            }
            let count = self.client.outgoing().len();
            stream.write_all(self.client.outgoing()).await?;
            self.client.mark_sent(count);
            self.stats.counts().measured.bytes_up += count as u64;
        }
    }

    fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        ensure!(!bytes.is_empty(), "the server closed the connection");
        self.stats.counts().measured.bytes_down += bytes.len() as u64;
        self.client.receive(bytes);
        Ok(())
    }

    fn handle_event(&mut self, event: ClientEvent) -> Result<()> {
        match event {
            ClientEvent::ServerKey(_) => self.client.trust_server(),
            ClientEvent::Snapshot { .. } => self.on_snapshot(),
            ClientEvent::Answer { result, .. } => {
                result.map_err(|reason| anyhow!("a request was refused: {reason}"))?;
                self.is_busy = self.is_awaiting_result;
            }
            ClientEvent::Message(message) => self.handle_message(message)?,
        }
        Ok(())
    }

    fn handle_message(&mut self, message: ServerMessage) -> Result<()> {
        match message {
            ServerMessage::CharacterList(list) => match (list.characters.first(), list.classes.first()) {
                (Some(card), _) => self.client.send(&ClientMessage::Play { character: card.id, resuming: false }),
                (None, Some(class)) => {
                    let letters = self.seed.0[..8].iter().map(|byte| char::from(b'a' + byte % 26));
                    let name = "Load".chars().chain(letters).collect();
                    self.request(Request::CreateCharacter { name, class: class.id.clone(), look: 0 });
                }
                (None, None) => bail!("the server has no classes"),
            },
            ServerMessage::Profile(profile) => {
                if self.profile.is_none() {
                    self.stats.record_login();
                }
                self.profile = Some(*profile);
            }
            ServerMessage::Report(_) => {
                self.stats.counts().runs_finished += 1;
                self.is_awaiting_result = false;
                self.last_snapshot = None;
                self.set_alive(false);
                self.client.send(&ClientMessage::DismissReport);
            }
            ServerMessage::Pledge(pledge) => {
                self.client.send(&ClientMessage::ContributeSeed(pledge.run, self.seed.hashed().0));
            }
            ServerMessage::Goodbye { reason, .. } => bail!("the server said: {reason}"),
            _ => {}
        }
        Ok(())
    }

    fn on_snapshot(&mut self) {
        let previous = self.last_snapshot.replace(Instant::now());
        let replica = self.client.replica();
        if replica.just_entered_zone() {
            self.seed.0.rotate_left(1);
            self.bot = Bot::new(self.seed, CHESTS_TO_LOOT);
            self.is_busy = self.is_awaiting_result;
        } else if let Some(previous) = previous {
            self.stats.record_snapshot_gap(previous.elapsed());
        }
        let is_alive = replica.status().run.as_ref().is_some_and(|run| run.health.current > 0);
        self.set_alive(is_alive);
    }

    fn tick(&mut self) -> Result<()> {
        let Some(profile) = self.profile.as_ref().filter(|_| self.last_snapshot.is_some()) else { return Ok(()) };
        let controls = self.bot.think(self.client.replica(), self.client.predictor().body());
        self.client.send_input(controls, self.client.replica().tick());
        let replica = self.client.replica();
        match &replica.status().run {
            Some(run) if run.spectating.is_some() => self.client.send(&ClientMessage::Command(Command::StopSpectating)),
            Some(_) => {
                if let Some(command) = self.bot.command(replica) {
                    self.client.send(&ClientMessage::Command(command));
                }
            }
            None if self.is_busy || self.client.has_pending_request() => {}
            None => self.request(next_request(profile)?),
        }
        Ok(())
    }

    fn request(&mut self, request: Request) {
        self.is_busy = true;
        self.is_awaiting_result = matches!(request, Request::JoinQueue(_));
        self.request_count += 1;
        self.client.request(RequestId(self.request_count), request);
    }

    fn set_alive(&mut self, is_alive: bool) {
        if std::mem::replace(&mut self.is_alive, is_alive) != is_alive {
            let alive = &mut self.stats.counts().alive;
            *alive = if is_alive { *alive + 1 } else { *alive - 1 };
        }
    }
}

impl Drop for LoadClient {
    fn drop(&mut self) {
        self.set_alive(false);
        self.stats.counts().online -= u32::from(self.profile.is_some());
    }
}

/// Returns the next request: discard an item while the stash is overfull, or else queue for the first PvPvE run that
/// has no fee.
fn next_request(profile: &Profile) -> Result<Request> {
    if let Some(surplus) = profile.stash.get(usize::from(profile.stash_size)) {
        return Ok(Request::Discard(surplus.id));
    }
    let mut entries = profile.portals.iter().filter(|portal| portal.cost.is_none()).flat_map(|portal| &portal.choices);
    let card = entries.find(|card| card.has_rivals && card.choice.fill == FillMode::Anyone);
    card.map(|card| Request::JoinQueue(card.choice.clone()))
        .ok_or_else(|| anyhow!("the server has no free PvPvE queue"))
}
