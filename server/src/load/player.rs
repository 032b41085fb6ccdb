//! One load-test client. It creates a character, queues, plays, and queues again.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use game::bot::Bot;
use game::chance::Seed;
use game::content::TICK_RATE;
use protocol::{
    ClientLink, ClientMessage, Command, Escort, LinkEvent, Predictor, Profile, Replica, Request, RequestId, SecretKey,
    ServerMessage,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, MissedTickBehavior};

use super::tally::Tally;

/// The number of chests that the bot loots: enough to keep it in a run for some minutes.
const GREED: usize = 12;
const SILENCE: Duration = Duration::from_secs(30);

pub(super) struct Player {
    link: ClientLink,
    seed: Seed,
    tally: Tally,
    replica: Replica,
    predictor: Predictor,
    bot: Bot,
    profile: Option<Profile>,
    requests: u64,
    /// Whether a request is pending, or the player is queued or has a result to dismiss.
    is_busy: bool,
    is_entering: bool,
    is_alive: bool,
    last_snapshot: Option<Instant>,
}

impl Player {
    pub fn new(key: SecretKey, tally: Tally) -> Self {
        let seed = Seed(key.public().0);
        Self {
            link: ClientLink::connect(key),
            seed,
            tally,
            replica: Replica::default(),
            predictor: Predictor::default(),
            bot: Bot::new(seed, GREED),
            profile: None,
            requests: 0,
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
        let (mut heard, mut beaten) = (Instant::now(), Instant::now());
        loop {
            tokio::select! {
                biased;
                count = stream.read(&mut bytes) => {
                    self.receive(&bytes[..count?])?;
                    heard = Instant::now();
                }
                _ = ticks.tick() => self.act()?,
            }
            ensure!(heard.elapsed() < SILENCE, "the server does not answer");
            if self.link.is_open() && beaten.elapsed() >= Duration::from_secs(1) {
                beaten = Instant::now();
                self.link.send(&ClientMessage::Heartbeat)?;
            }
            let count = self.link.outgoing().len();
            stream.write_all(self.link.outgoing()).await?;
            self.link.sent(count);
            self.tally.counts().measured.bytes_up += count as u64;
        }
    }

    fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        ensure!(!bytes.is_empty(), "the server hung up");
        self.tally.counts().measured.bytes_down += bytes.len() as u64;
        self.link.receive(bytes);
        while let Some(event) = self.link.poll()? {
            match event {
                LinkEvent::Introduced(_) => self.link.trust()?,
                LinkEvent::Message(message) => self.hear(message)?,
            }
        }
        Ok(())
    }

    fn hear(&mut self, message: ServerMessage) -> Result<()> {
        match message {
            ServerMessage::Lobby(lobby) => match (lobby.characters.first(), lobby.classes.first()) {
                (Some(card), _) => self.link.send(&ClientMessage::Play { character: card.id, resuming: false })?,
                (None, Some(class)) => {
                    let letters = self.seed.0[..8].iter().map(|byte| char::from(b'a' + byte % 26));
                    let name = "Load".chars().chain(letters).collect();
                    self.ask(Request::Create { name, class: class.id.clone(), look: 0 })?;
                }
                (None, None) => bail!("the server has no classes"),
            },
            ServerMessage::Profile(profile) => {
                if self.profile.is_none() {
                    self.tally.log_in();
                }
                self.profile = Some(*profile);
            }
            ServerMessage::Answer(_, answer) => {
                answer.map_err(|reason| anyhow!("a request was refused: {reason}"))?;
                self.is_busy = self.is_entering;
            }
            ServerMessage::Snapshot(snapshot) => {
                self.replica.apply(snapshot)?;
                self.look();
            }
            ServerMessage::Report(_) => {
                self.tally.counts().runs_finished += 1;
                (self.is_entering, self.last_snapshot) = (false, None);
                self.set_alive(false);
                self.link.send(&ClientMessage::Dismiss)?;
            }
            ServerMessage::Pledge(pledge) => {
                self.link.send(&ClientMessage::Contribute(pledge.run, self.seed.veiled().0))?
            }
            ServerMessage::Goodbye { reason, .. } => bail!("the server said: {reason}"),
            _ => {}
        }
        Ok(())
    }

    fn look(&mut self) {
        let last = self.last_snapshot.replace(Instant::now());
        if self.replica.just_arrived() {
            self.predictor.restart(&self.replica);
            self.seed.0.rotate_left(1);
            (self.bot, self.is_busy) = (Bot::new(self.seed, GREED), self.is_entering);
        } else if let Some(last) = last {
            self.tally.gap(last.elapsed());
        }
        self.predictor.reconcile(&self.replica);
        self.set_alive(self.replica.status().run.as_ref().is_some_and(|run| run.health.0 > 0));
    }

    fn act(&mut self) -> Result<()> {
        let Some(profile) = self.profile.as_ref().filter(|_| self.last_snapshot.is_some()) else { return Ok(()) };
        let controls = self.bot.think(&self.replica, self.predictor.body());
        let input = self.predictor.play(controls, self.replica.tick(), &self.replica);
        self.link.send(&ClientMessage::Input(input))?;
        let command = match &self.replica.status().run {
            Some(run) if run.watching.is_some() => Some(Command::Depart),
            Some(_) => Bot::upgrade(&self.replica).filter(|_| input.number.is_multiple_of(15)).map(Command::Wear),
            None if self.is_busy => None,
            None => return self.ask(next_request(profile)?),
        };
        Ok(command.map_or(Ok(()), |command| self.link.send(&ClientMessage::Command(command)))?)
    }

    fn ask(&mut self, request: Request) -> Result<()> {
        (self.is_busy, self.is_entering) = (true, matches!(request, Request::Enter(_)));
        self.requests += 1;
        Ok(self.link.send(&ClientMessage::Request(RequestId(self.requests), request))?)
    }

    fn set_alive(&mut self, is_alive: bool) {
        if std::mem::replace(&mut self.is_alive, is_alive) != is_alive {
            let alive = &mut self.tally.counts().alive;
            *alive = if is_alive { *alive + 1 } else { *alive - 1 };
        }
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.set_alive(false);
        self.tally.counts().online -= u32::from(self.profile.is_some());
    }
}

/// Returns the next request: discard an item while the stash is overfull, or else queue for the first free PvPvE run.
fn next_request(profile: &Profile) -> Result<Request> {
    if let Some(surplus) = profile.stash.get(usize::from(profile.stash_size)) {
        return Ok(Request::Discard(surplus.id));
    }
    let mut entries = profile.portals.iter().filter(|portal| portal.cost.is_none()).flat_map(|portal| &portal.entries);
    let card = entries.find(|card| card.rivals && card.entry.escort == Escort::Anyone);
    card.map(|card| Request::Enter(card.entry.clone())).ok_or_else(|| anyhow!("the server has no free PvPvE queue"))
}
