//! The game loop of one instance, in any mode. Each tick collects inputs, steps, applies effects and publishes views.

use std::collections::BTreeMap;
use std::time::Duration;

use game::bot::SeatedBot;
use game::mode::{Effect, Effects, Input, Mode, Seat};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use crate::journal::Journal;
use crate::meters::TickMeter;
use crate::port::WorldEnd;

/// The snapshot rate for players on a network.
const SNAPSHOT_RATE: u32 = 15;

/// A player's request to join an instance. The instance declines by dropping the channel, which the player sees close.
pub(crate) struct Arrival {
    /// The seat to take, or `None` for any free seat.
    pub seat: Option<Seat>,
    /// The input that tells the mode that the player has joined.
    pub input: Input,
    pub port: WorldEnd,
}

pub(crate) type Door = mpsc::Sender<Arrival>;

/// One running world, with its players and bots.
pub(crate) struct Instance {
    mode: Box<dyn Mode>,
    /// The run's link to the store. It is `None` for a town, which stores nothing and ends when it is empty.
    journal: Option<Journal>,
    /// Whether the instance runs in the player's own process. If so, it can be paused, and publishes a view every tick.
    local: bool,
    bots: Vec<SeatedBot>,
    /// The seed's pledge, which is still sent to players who join too late to contribute to the seed.
    pledge: Option<protocol::Pledge>,
    ports: BTreeMap<Seat, WorldEnd>,
    inputs: Vec<(Seat, Input)>,
    effects: Effects,
    /// Store commits in progress. Each yields the input that confirms it to the mode, or `None` if it failed.
    answers: JoinSet<Option<(Seat, Input)>>,
}

impl Instance {
    pub fn new(mode: Box<dyn Mode>, bots: Vec<SeatedBot>, journal: Option<Journal>, local: bool) -> Self {
        Self {
            mode,
            journal,
            local,
            bots,
            pledge: None,
            ports: BTreeMap::new(),
            inputs: Vec::new(),
            effects: Vec::new(),
            answers: JoinSet::new(),
        }
    }

    /// Sets the inputs for the next step.
    pub fn told(self, inputs: Vec<(Seat, Input)>) -> Self {
        Self { inputs, ..self }
    }

    /// Adds the players who were waiting during the seed exchange.
    pub fn attended_by(mut self, arrivals: Vec<Arrival>, pledge: protocol::Pledge) -> Self {
        for arrival in arrivals {
            arrival.port.forget_buttons();
            self.admit(arrival);
        }
        Self { pledge: Some(pledge), ..self }
    }

    pub async fn run(mut self, mut door: mpsc::Receiver<Arrival>, mut stopping: watch::Receiver<bool>) {
        let (mut ticks, meter) =
            (tokio::time::interval(Duration::from_secs(1) / self.mode.tick_rate()), TickMeter::new());
        let mut stop = std::pin::pin!(stopped(&mut stopping));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        while !self.mode.is_over() {
            tokio::select! {
                biased;
                () = &mut stop => break,
                Some(arrival) = door.recv() => self.admit(arrival),
                Some(answer) = self.answers.join_next() => match answer {
                    Ok(Some(input)) => self.inputs.push(input),
                    _ => break,
                },
                due = ticks.tick() => {
                    meter.record(due.elapsed(), ticks.period());
                    self.tick();
                    if self.journal.is_none() && self.ports.is_empty() && door.is_empty() {
                        break;
                    }
                }
            }
        }
        drop(door);
        if let Some(journal) = self.journal {
            journal.finish(self.mode).await;
        }
    }

    fn admit(&mut self, Arrival { seat, input, port }: Arrival) {
        let Some(seat) = seat.or_else(|| (0..=u8::MAX).map(Seat).find(|seat| !self.ports.contains_key(seat))) else {
            return;
        };
        // A player can reconnect just after the run has released their seat.
        if input == Input::Connected && self.mode.show(seat).is_none() {
            return;
        }
        self.pledge.iter().for_each(|pledge| port.pledge(pledge.clone()));
        self.inputs.push((seat, input));
        self.ports.insert(seat, port);
    }

    fn tick(&mut self) {
        let gone = self.ports.extract_if(.., |_, port| port.is_closed());
        self.inputs.extend(gone.map(|(seat, _)| (seat, Input::Disconnected)));
        if self.local && self.journal.is_some() && self.ports.values().all(WorldEnd::is_paused) {
            return;
        }
        let tick = self.mode.tick().wrapping_add(1);
        for (&seat, port) in &self.ports {
            self.inputs.extend(port.take_inputs(tick).map(|input| (seat, input)));
        }
        self.bots.iter_mut().for_each(|bot| bot.play(self.mode.as_ref(), &mut self.inputs));
        self.mode.step(&self.inputs, &mut self.effects);
        if let Some(journal) = &mut self.journal {
            journal.record(&self.inputs, &self.effects, self.mode.as_ref());
        }
        self.inputs.clear();
        self.carry_out();

        if self.local || tick.is_multiple_of((self.mode.tick_rate() / SNAPSHOT_RATE).max(1)) {
            for (&seat, port) in &self.ports {
                self.mode.show(seat).into_iter().for_each(|view| port.show(view));
            }
        }
    }

    fn carry_out(&mut self) {
        for (seat, effect) in self.effects.drain(..) {
            match (effect, &self.journal) {
                (Effect::Cue(cue), _) => self.ports.get(&seat).into_iter().for_each(|port| port.cue(cue.clone())),
                (Effect::Release, _) => drop(self.ports.remove(&seat)),
                (Effect::PotionSpent, Some(journal)) => journal.spend_potion(seat),
                (Effect::Settle(settlement), Some(journal)) => {
                    let committed = journal.settle(seat, *settlement);
                    self.answers.spawn(async move { Some((seat, committed.await?)) });
                }
                (Effect::Sell(item), Some(journal)) => {
                    let committed = journal.sell(*item);
                    self.answers.spawn(async move { Some((seat, committed.await?)) });
                }
                (Effect::Place(placing), Some(journal)) => {
                    let committed = journal.place(seat, *placing);
                    self.answers.spawn(async move { Some((seat, committed.await?)) });
                }
                (Effect::Conclude(verdict), Some(journal)) => {
                    let committed = journal.conclude(*verdict);
                    self.answers.spawn(async move { Some((seat, committed.await?)) });
                }
                (_, None) => tracing::error!("a town has nothing to store"),
            }
        }
    }
}

/// Waits until the server is stopping. Returns at once if it already is.
pub(crate) async fn stopped(stopping: &mut watch::Receiver<bool>) {
    // An error means that the server has been dropped, which also counts as stopping.
    let _ = stopping.wait_for(|&is_stopping| is_stopping).await;
}
