//! The task that runs one world, of any mode: gather the inputs, step, carry out the effects, show the views.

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

/// Snapshots a second over a network.
const SNAPSHOT_RATE: u32 = 15;

/// A player at the door. If the instance has no use for the port, it drops it, and the player sees it close.
pub(crate) struct Arrival {
    /// `None` takes any free seat.
    pub seat: Option<Seat>,
    /// How the mode is told.
    pub input: Input,
    pub port: WorldEnd,
}

pub(crate) type Door = mpsc::Sender<Arrival>;

pub(crate) struct Instance {
    mode: Box<dyn Mode>,
    /// A world with no journal is a town: nothing in it lasts, and it ends when it is empty.
    journal: Option<Journal>,
    /// In the player's own process: time stops for them, and every tick is shown.
    local: bool,
    bots: Vec<SeatedBot>,
    /// For whoever comes too late to add to the seed, and must still hear that.
    pledge: Option<protocol::Pledge>,
    ports: BTreeMap<Seat, WorldEnd>,
    inputs: Vec<(Seat, Input)>,
    effects: Effects,
    /// What the store is committing, and will answer with.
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

    /// With inputs for its next step.
    pub fn told(self, inputs: Vec<(Seat, Input)>) -> Self {
        Self { inputs, ..self }
    }

    /// With players who have been waiting for it to begin.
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
        // A player can be a moment too late for a run that has already let them go.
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

/// Also returns for a world that began after the stop.
pub(crate) async fn stopped(stopping: &mut watch::Receiver<bool>) {
    // An error means that the server is gone, which is as good.
    let _ = stopping.wait_for(|&is_stopping| is_stopping).await;
}
