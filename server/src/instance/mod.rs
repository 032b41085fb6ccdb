//! The game loop of one instance, in any mode. Each tick reads inputs, steps, applies effects and sends views.

mod input_buffer;
pub(crate) mod persistence;
pub(crate) mod player_channel;
pub(crate) mod recovery;
pub(crate) mod registry;
pub(crate) mod saved_runs;
mod seed_exchange;
pub(crate) mod supervisor;
mod view_stream;

use std::collections::BTreeMap;
use std::time::Duration;

use game::mode::{Effect, Effects, GameMode, Input, Seat, ServerBot};
use protocol::Pledge;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use self::persistence::RunWriter;
use self::player_channel::{InstanceSide, PlayerStatus};
use crate::runtime::metrics::TickLateness;
use crate::runtime::shutdown::ShutdownGuard;
use crate::services::live_chains::ChainFeed;

/// The snapshot rate for players on a network.
const SNAPSHOTS_PER_SECOND: u32 = 15;

/// A player's request to join an instance. To decline, the instance drops it, which closes the player's channel.
pub(crate) struct JoinRequest {
    /// The seat to take, or `None` for any free seat.
    seat: Option<Seat>,
    /// The input that tells the mode that the player has joined.
    input: Input,
    player: InstanceSide,
}

type JoinSender = mpsc::Sender<JoinRequest>;
pub(crate) type JoinReceiver = mpsc::Receiver<JoinRequest>;

/// One running town or match: its game state, its players' channels and its bots.
pub(crate) struct Instance {
    mode: Box<dyn GameMode>,
    /// The run's link to the store. It is `None` for a town, which stores nothing and ends when it is empty.
    run_writer: Option<RunWriter>,
    /// Whether the instance began in the offline world, even if that world is now served online. Such an instance
    /// sends an exact view every tick and, unless it is a town, can be paused.
    is_local: bool,
    bots: Vec<Box<dyn ServerBot>>,
    /// The news of the blockchain that a live match follows.
    chain: Option<ChainFeed>,
    /// The pledge (a hash of the server's seed secret), kept to send to players who join after the seed exchange.
    pledge: Option<Pledge>,
    players: BTreeMap<Seat, InstanceSide>,
    inputs: Vec<(Seat, Input)>,
    effects: Effects,
    /// Store commits in progress. Each yields the input that confirms it to the mode, or `None` if it failed.
    pending_commits: JoinSet<Option<(Seat, Input)>>,
}

impl Instance {
    pub fn new(
        mode: Box<dyn GameMode>,
        bots: Vec<Box<dyn ServerBot>>,
        run_writer: Option<RunWriter>,
        is_local: bool,
    ) -> Self {
        Self {
            mode,
            run_writer,
            is_local,
            bots,
            chain: None,
            pledge: None,
            players: BTreeMap::new(),
            inputs: Vec::new(),
            effects: Vec::new(),
            pending_commits: JoinSet::new(),
        }
    }

    /// Sets the inputs for the next step.
    fn with_inputs(self, inputs: Vec<(Seat, Input)>) -> Self {
        Self { inputs, ..self }
    }

    fn with_chain(self, chain: Option<ChainFeed>) -> Self {
        Self { chain, ..self }
    }

    /// Adds the players who were waiting during the seed exchange, and keeps `pledge` for those who join later.
    fn with_players(mut self, requests: Vec<JoinRequest>, pledge: Pledge) -> Self {
        for request in requests {
            self.add_player(request);
        }
        Self { pledge: Some(pledge), ..self }
    }

    async fn run(mut self, mut joins: JoinReceiver, shutdown: ShutdownGuard) {
        let lateness = TickLateness::new();
        let mut stop = std::pin::pin!(shutdown.wait_until_begun());
        let mut ticks = tokio::time::interval(Duration::from_secs(1) / self.mode.tick_rate());
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        while !self.mode.is_over() {
            tokio::select! {
                biased;
                () = &mut stop => break,
                Some(request) = joins.recv() => self.add_player(request),
                Some(outcome) = self.pending_commits.join_next() => match outcome {
                    Ok(Some(input)) => self.inputs.push(input),
                    _ => break,
                },
                due = ticks.tick() => {
                    lateness.record(due.elapsed(), ticks.period());
                    self.tick();
                    if self.run_writer.is_none() && self.players.is_empty() && joins.is_empty() {
                        break;
                    }
                }
            }
        }
        drop(joins);
        // Nothing reads these players' sockets any more, so their connections must take them back.
        for player in self.players.values() {
            player.unseat();
        }
        if let Some(run_writer) = self.run_writer {
            run_writer.finish(self.mode).await;
        }
    }

    fn add_player(&mut self, JoinRequest { seat, input, player }: JoinRequest) {
        let Some(seat) = seat.or_else(|| (0..=u8::MAX).map(Seat).find(|seat| !self.players.contains_key(seat))) else {
            return;
        };
        // A player can reconnect just after the run has released their seat.
        if input == Input::Connected && self.mode.player_view(seat).is_none() {
            return;
        }
        if let Some(pledge) = &self.pledge {
            player.send_pledge(pledge.clone());
        }
        player.seat(self.is_local);
        self.inputs.push((seat, input));
        self.players.insert(seat, player);
    }

    fn tick(&mut self) {
        let mut is_anyone_playing = false;
        let disconnected = self.players.extract_if(.., |_, player| {
            let status = player.receive();
            is_anyone_playing |= status == PlayerStatus::Playing;
            status == PlayerStatus::Disconnected
        });
        self.inputs.extend(disconnected.map(|(seat, _)| (seat, Input::Disconnected)));
        let is_paused = self.is_local && self.run_writer.is_some() && !is_anyone_playing;
        if !is_paused {
            self.step();
        }
        let view_interval = if self.is_local { 1 } else { (self.mode.tick_rate() / SNAPSHOTS_PER_SECOND).max(1) };
        let is_view_tick = !is_paused && self.mode.tick().is_multiple_of(view_interval);
        for (&seat, player) in &self.players {
            player.end_tick(is_view_tick, || self.mode.player_view(seat));
        }
    }

    fn step(&mut self) {
        let tick = self.mode.tick().wrapping_add(1);
        for (&seat, player) in &self.players {
            player.take_inputs(tick, |input| self.inputs.push((seat, input)));
        }
        for bot in &mut self.bots {
            bot.push_inputs(self.mode.as_ref(), &mut self.inputs);
        }
        if let Some(event) = self.chain.as_mut().and_then(ChainFeed::poll) {
            self.inputs.push((Seat(0), Input::Chain(event)));
        }
        self.mode.step(&self.inputs, &mut self.effects);
        if let Some(run_writer) = &mut self.run_writer {
            run_writer.record(&self.inputs, &self.effects, self.mode.as_ref());
        }
        self.inputs.clear();
        self.apply_effects();
    }

    fn apply_effects(&mut self) {
        for (seat, effect) in self.effects.drain(..) {
            match (effect, &self.run_writer) {
                (Effect::Event(event), _) => {
                    if let Some(player) = self.players.get(&seat) {
                        player.push_event(event);
                    }
                }
                (Effect::Release, _) => {
                    self.players.remove(&seat);
                }
                (Effect::Commit(commit), Some(run_writer)) => {
                    let confirmation = commit.confirmation();
                    let committed = run_writer.commit(seat, commit);
                    if let Some(input) = confirmation {
                        self.pending_commits.spawn(async move { committed.await.map(|()| (seat, input)) });
                    } else {
                        tokio::spawn(committed);
                    }
                }
                (Effect::Commit(_), None) => tracing::error!("a town asked for a commit, but belongs to no run"),
            }
        }
    }
}
