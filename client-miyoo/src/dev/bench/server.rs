//! A stub server for `--bench`. It runs the real rules between frames, so that their cost is not timed.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};

use anyhow::Result;
use game::mode::{Effect, GameMode, Input, PlayerView, Seat, ViewEncoder};
use parking_lot::Mutex;
use protocol::{
    CharacterCard, CharacterId, CharacterList, ClientMessage, GameEvent, LinkEvent, Profile, Role, SecretKey,
    ServerLink, ServerMessage, TILE, Thing, View,
};

use crate::net::transport::{Network, OpenedStream, PendingConnection, ServerTarget};

/// The name of the server's only character.
pub(super) const HERO_NAME: &str = "Benchmark";
pub(in crate::dev) const SEED: u64 = 1;
const CLIENT_SEAT: Seat = Seat(0);

/// The game that a [`BenchServer`] runs, with its other players.
pub(in crate::dev) trait Scenario {
    /// Adds the other players' inputs for the next tick, and returns the game to step.
    fn prepare_tick(&mut self, inputs: &mut Vec<(Seat, Input)>) -> &mut dyn GameMode;

    /// Returns the profile to send when the client selects its character.
    fn profile(&self) -> Option<&Profile> {
        None
    }

    /// Returns the number of frames in a tick, or `None` if the game steps once for each input from the client.
    fn frames_per_tick(&self) -> Option<u32> {
        None
    }
}

/// The client's end of an in-memory stream.
#[derive(Clone, Default)]
struct Pipe(Arc<Mutex<PipeQueues>>);

#[derive(Default)]
struct PipeQueues {
    to_client: VecDeque<u8>,
    to_server: VecDeque<u8>,
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let queue = &mut self.0.lock().to_client;
        if queue.is_empty() { Err(io::ErrorKind::WouldBlock.into()) } else { queue.read(bytes) }
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().to_server.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Network for Pipe {
    fn connect(&mut self, _: &ServerTarget) -> PendingConnection {
        let (sender, pending) = mpsc::channel();
        // The receiver is still alive, so this cannot fail.
        let _ = sender.send(Ok(OpenedStream::new(self.clone())));
        pending
    }

    fn seed_contribution(&mut self) -> Option<[u8; 32]> {
        None
    }
}

pub(in crate::dev) struct BenchServer {
    scenario: Box<dyn Scenario>,
    pipe: Pipe,
    link: ServerLink,
    encoder: ViewEncoder,
    /// The inputs for the next tick.
    inputs: Vec<(Seat, Input)>,
    /// The frames served since the client selected its character, or `None` before that.
    frames_played: Option<u32>,
}

impl BenchServer {
    /// Creates a server. `first_inputs` has one input for each seat, starting with the client's.
    pub fn new(scenario: impl Scenario + 'static, first_inputs: impl IntoIterator<Item = Input>) -> Self {
        Self {
            scenario: Box::new(scenario),
            pipe: Pipe::default(),
            link: ServerLink::accept(SecretKey([1; 32])),
            encoder: ViewEncoder::default(),
            inputs: (0..).map(Seat).zip(first_inputs).collect(),
            frames_played: None,
        }
    }

    pub fn network(&self) -> Box<dyn Network> {
        Box::new(self.pipe.clone())
    }

    /// Runs the server for one frame: handles the client's messages, and steps the game once for each input or when the
    /// scenario's tick is due.
    pub fn serve(&mut self) -> Result<()> {
        let received: Vec<u8> = self.pipe.0.lock().to_server.drain(..).collect();
        self.link.receive(&received);
        while let Some(event) = self.link.poll()? {
            match event {
                LinkEvent::Authenticated(_) => self.link.send(&ServerMessage::CharacterList(character_list()))?,
                LinkEvent::Message(ClientMessage::Input(input)) => self.step(Some(input))?,
                LinkEvent::Message(ClientMessage::Play { .. }) => {
                    if let Some(profile) = self.scenario.profile() {
                        self.link.send(&ServerMessage::Profile(Box::new(profile.clone())))?;
                    }
                    self.frames_played = Some(1);
                    self.step(None)?;
                }
                LinkEvent::Message(ClientMessage::Command(command)) => {
                    self.inputs.push((CLIENT_SEAT, Input::Command(command)))
                }
                LinkEvent::Message(_) => {}
            }
        }
        if let Some(frames) = &mut self.frames_played {
            *frames += 1;
            if self.scenario.frames_per_tick().is_some_and(|period| frames.is_multiple_of(period)) {
                self.step(None)?;
            }
        }
        self.pipe.0.lock().to_client.extend(self.link.outgoing());
        self.link.mark_sent(self.link.outgoing().len());
        Ok(())
    }

    fn step(&mut self, input: Option<protocol::Input>) -> Result<()> {
        let mode = self.scenario.prepare_tick(&mut self.inputs);
        self.inputs.extend(input.map(|input| (CLIENT_SEAT, Input::Controls { controls: input.controls, lag: 2 })));
        let mut effects = Vec::new();
        mode.step(&std::mem::take(&mut self.inputs), &mut effects);
        let event =
            |(seat, effect)| if let (CLIENT_SEAT, Effect::Event(event)) = (seat, effect) { Some(event) } else { None };
        let mut events: Vec<GameEvent> = effects.into_iter().filter_map(event).collect();
        let Some(view) = mode.player_view(CLIENT_SEAT) else { return Ok(()) };
        if let PlayerView::World(view) = &view {
            events.extend(extra_hits(view));
        }
        let message = self.encoder.encode(view, input.map(|it| it.sequence), events);
        Ok(self.link.send(&message)?)
    }
}

/// Returns fake hit events to add to the real ones, so that at least 200 particles are active in the worst-case scene.
fn extra_hits(view: &View) -> impl Iterator<Item = GameEvent> {
    let is_enemy = |thing: &&Thing| matches!(view.archetypes[usize::from(thing.archetype.0)].role, Role::Enemy { .. });
    let enemies =
        view.things.iter().filter(is_enemy).filter(|enemy| view.body.position.within(enemy.position, 6 * TILE));
    let hit = |enemy: &Thing| GameEvent::Hit { target: enemy.id, amount: 12, is_critical: false, is_own_hit: false };
    enemies.cycle().skip(view.tick as usize * 2 % 64).take(2).map(hit)
}

pub(super) fn hero_card() -> CharacterCard {
    CharacterCard {
        id: CharacterId(1),
        name: HERO_NAME.into(),
        class: String::new(),
        art: String::new(),
        weapon: String::new(),
        level: 1,
        is_in_run: false,
    }
}

fn character_list() -> CharacterList {
    CharacterList {
        characters: vec![hero_card()],
        can_create: false,
        deleted: Vec::new(),
        logged_out_of: None,
        classes: Vec::new(),
        glossary: Vec::new(),
    }
}
