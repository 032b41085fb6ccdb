//! One load-test client. It creates a character, queues, plays, and queues again.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use game::content::TICK_RATE;
use game::core::rng::Seed;
use game::modes::dungeon::bot::Bot;
use protocol::{
    ClientLink, ClientMessage, Command, FillMode, LinkEvent, Predictor, Profile, Replica, Request, RequestId,
    SecretKey, ServerMessage,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, MissedTickBehavior};

use super::stats::LoadStats;

/// The number of chests that the bot loots: enough to keep it in a run for some minutes.
const CHEST_QUOTA: usize = 12;
const SERVER_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct LoadClient {
    link: ClientLink,
    seed: Seed,
    stats: LoadStats,
    replica: Replica,
    predictor: Predictor,
    bot: Bot,
    profile: Option<Profile>,
    request_count: u64,
    /// Whether a request is pending, or the player is queued or has a result to dismiss.
    is_busy: bool,
    is_entering: bool,
    is_alive: bool,
    last_snapshot: Option<Instant>,
}

impl LoadClient {
    pub fn new(key: SecretKey, stats: LoadStats) -> Self {
        let seed = Seed(key.public().0);
        Self {
            link: ClientLink::connect(key),
            seed,
            stats,
            replica: Replica::default(),
            predictor: Predictor::default(),
            bot: Bot::new(seed, CHEST_QUOTA),
            profile: None,
            request_count: 0,
            is_busy: false,
            is_entering: false,
            is_alive: false,
            last_snapshot: None,
        }
    }

    /// Plays over `stream`. Returns only on an error.
    pub async fn play(mut self, stream: impl AsyncRead + AsyncWrite) -> Result<()> {
        let (mut stream, mut bytes) = (std::pin::pin!(stream), [0; 1024]);
        let mut ticks = tokio::time::interval(Duration::from_secs(1) / TICK_RATE);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let (mut last_received, mut last_heartbeat) = (Instant::now(), Instant::now());
        loop {
            tokio::select! {
                biased;
                count = stream.read(&mut bytes) => {
                    self.receive(&bytes[..count?])?;
                    last_received = Instant::now();
                }
                _ = ticks.tick() => self.tick()?,
            }
            ensure!(last_received.elapsed() < SERVER_TIMEOUT, "the server does not answer");
            if self.link.is_open() && last_heartbeat.elapsed() >= Duration::from_secs(1) {
                last_heartbeat = Instant::now();
                self.link.send(&ClientMessage::Heartbeat)?;
            }
            let count = self.link.outgoing().len();
            stream.write_all(self.link.outgoing()).await?;
            self.link.mark_sent(count);
            self.stats.counts().measured.bytes_up += count as u64;
        }
    }

    fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        ensure!(!bytes.is_empty(), "the server hung up");
        self.stats.counts().measured.bytes_down += bytes.len() as u64;
        self.link.receive(bytes);
        while let Some(event) = self.link.poll()? {
            match event {
                LinkEvent::Authenticated(_) => self.link.trust()?,
                LinkEvent::Message(message) => self.handle_message(message)?,
            }
        }
        Ok(())
    }

    fn handle_message(&mut self, message: ServerMessage) -> Result<()> {
        match message {
            ServerMessage::CharacterList(list) => match (list.characters.first(), list.classes.first()) {
                (Some(card), _) => self.link.send(&ClientMessage::Play { character: card.id, resuming: false })?,
                (None, Some(class)) => {
                    let chars = self.seed.0[..8].iter().map(|byte| char::from(b'a' + byte % 26));
                    let name = "Load".chars().chain(chars).collect();
                    self.send_request(Request::CreateCharacter { name, class: class.id.clone(), look: 0 })?;
                }
                (None, None) => bail!("the server has no classes"),
            },
            ServerMessage::Profile(profile) => {
                if self.profile.is_none() {
                    self.stats.record_login();
                }
                self.profile = Some(*profile);
            }
            ServerMessage::Answer(_, answer) => {
                answer.map_err(|reason| anyhow!("a request was refused: {reason}"))?;
                self.is_busy = self.is_entering;
            }
            ServerMessage::Snapshot(snapshot) => {
                self.replica.apply(snapshot)?;
                self.on_snapshot();
            }
            ServerMessage::Report(_) => {
                self.stats.counts().runs_finished += 1;
                (self.is_entering, self.last_snapshot) = (false, None);
                self.set_alive(false);
                self.link.send(&ClientMessage::DismissReport)?;
            }
            ServerMessage::Pledge(pledge) => {
                self.link.send(&ClientMessage::ContributeSeed(pledge.run, self.seed.derived().0))?
            }
            ServerMessage::Goodbye { reason, .. } => bail!("the server said: {reason}"),
            _ => {}
        }
        Ok(())
    }

    fn on_snapshot(&mut self) {
        let last = self.last_snapshot.replace(Instant::now());
        if self.replica.just_entered_zone() {
            self.predictor.reset(&self.replica);
            self.seed.0.rotate_left(1);
            (self.bot, self.is_busy) = (Bot::new(self.seed, CHEST_QUOTA), self.is_entering);
        } else if let Some(last) = last {
            self.stats.record_snapshot_gap(last.elapsed());
        }
        self.predictor.reconcile(&self.replica);
        self.set_alive(self.replica.status().run.as_ref().is_some_and(|run| run.health.0 > 0));
    }

    fn tick(&mut self) -> Result<()> {
        let Some(profile) = self.profile.as_ref().filter(|_| self.last_snapshot.is_some()) else { return Ok(()) };
        let controls = self.bot.think(&self.replica, self.predictor.body());
        let input = self.predictor.predict(controls, self.replica.tick(), &self.replica);
        self.link.send(&ClientMessage::Input(input))?;
        let command = match &self.replica.status().run {
            Some(run) if run.spectating.is_some() => Some(Command::StopSpectating),
            Some(_) => {
                Bot::find_upgrade(&self.replica).filter(|_| input.sequence.is_multiple_of(15)).map(Command::Wear)
            }
            None if self.is_busy => None,
            None => return self.send_request(next_request(profile)?),
        };
        Ok(command.map_or(Ok(()), |command| self.link.send(&ClientMessage::Command(command)))?)
    }

    fn send_request(&mut self, request: Request) -> Result<()> {
        (self.is_busy, self.is_entering) = (true, matches!(request, Request::JoinQueue(_)));
        self.request_count += 1;
        Ok(self.link.send(&ClientMessage::Request(RequestId(self.request_count), request))?)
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

/// Returns the next request: discard an item while the stash is overfull, or else queue for the first free PvPvE run.
fn next_request(profile: &Profile) -> Result<Request> {
    if let Some(surplus) = profile.stash.get(usize::from(profile.stash_size)) {
        return Ok(Request::Discard(surplus.id));
    }
    let mut entries = profile.portals.iter().filter(|portal| portal.cost.is_none()).flat_map(|portal| &portal.choices);
    let card = entries.find(|card| card.has_rivals && card.choice.fill == FillMode::Anyone);
    card.map(|card| Request::JoinQueue(card.choice.clone()))
        .ok_or_else(|| anyhow!("the server has no free PvPvE queue"))
}
