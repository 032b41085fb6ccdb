//! A stand-in server for `--bench`. It runs the real rules between frames, so that their cost is not counted.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use anyhow::Result;
use game::content::Content;
use game::dungeon::Dungeon;
use game::hollow::Hollow;
use game::mode::{Effect, Input, Mode, Seat};
use game::trial;
use protocol::{
    CharacterCard, CharacterId, ClientMessage, Encoder, LinkEvent, Lobby, SecretKey, ServerLink, ServerMessage,
};

use crate::network::{Dialling, Network, Opened, Target};

const SEAT: Seat = Seat(0);
const SEED: u64 = 1;

/// Bytes on their way to the client, and from it.
#[derive(Clone, Default)]
struct Pipe(Arc<Mutex<[VecDeque<u8>; 2]>>);

impl Pipe {
    fn queues(&self) -> MutexGuard<'_, [VecDeque<u8>; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let down = &mut self.queues()[0];
        if down.is_empty() { Err(io::ErrorKind::WouldBlock.into()) } else { down.read(bytes) }
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.queues()[1].write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Network for Pipe {
    fn dial(&mut self, _: &Target) -> Dialling {
        let (sender, dialling) = mpsc::channel();
        // The receiver is still here, so this cannot fail.
        let _ = sender.send(Ok(Opened::new(self.clone())));
        dialling
    }
}

enum Set {
    Town(Hollow),
    /// With how many enemies are kept round the hero.
    Fight(Box<Dungeon>, usize),
}

pub struct Stage {
    set: Set,
    pipe: Pipe,
    link: ServerLink,
    encoder: Encoder,
    inputs: Vec<(Seat, Input)>,
}

impl Stage {
    /// The name of its one character.
    pub const HERO: &str = "Benchmark";

    pub fn town() -> Result<Self> {
        let content = Arc::new(Content::embedded()?);
        let entrant = trial::first_run(SEED.into(), "unstable", &content).roster.remove(0);
        Ok(Self::new(Set::Town(Hollow::new(content)), Input::Join(Box::new(entrant))))
    }

    pub fn fight(enemies: usize) -> Result<Self> {
        let content = Arc::new(Content::embedded()?);
        let dungeon = Dungeon::new(&trial::first_run(SEED.into(), "unstable", &content), content)?;
        Ok(Self::new(Set::Fight(Box::new(dungeon), enemies), Input::Connected))
    }

    pub fn network(&self) -> Box<dyn Network> {
        Box::new(self.pipe.clone())
    }

    /// Hears the client, and plays a tick if it has sent one.
    pub fn serve(&mut self) -> Result<()> {
        self.link.receive(std::mem::take(&mut self.pipe.queues()[1]).make_contiguous());
        while let Some(event) = self.link.poll()? {
            match event {
                LinkEvent::Introduced(_) => self.link.send(&ServerMessage::Lobby(lobby()))?,
                LinkEvent::Message(ClientMessage::Input(input)) => self.step(Some(input))?,
                LinkEvent::Message(ClientMessage::Play { .. }) => self.step(None)?,
                LinkEvent::Message(_) => {}
            }
        }
        self.pipe.queues()[0].extend(self.link.outgoing());
        self.link.sent(self.link.outgoing().len());
        Ok(())
    }

    fn new(set: Set, entrance: Input) -> Self {
        let (link, inputs) = (ServerLink::accept(SecretKey([1; 32])), vec![(SEAT, entrance)]);
        Self { set, pipe: Pipe::default(), link, encoder: Encoder::default(), inputs }
    }

    fn step(&mut self, input: Option<protocol::Input>) -> Result<()> {
        let mode: &mut dyn Mode = match &mut self.set {
            Set::Town(town) => town,
            Set::Fight(dungeon, enemies) => {
                dungeon.keep_crowded(*enemies);
                dungeon.as_mut()
            }
        };
        self.inputs.extend(input.map(|input| (SEAT, Input::Controls { controls: input.controls, lag: 2 })));
        let mut effects = Vec::new();
        mode.step(&std::mem::take(&mut self.inputs), &mut effects);
        let cues =
            effects.into_iter().filter_map(|(_, effect)| if let Effect::Cue(cue) = effect { Some(cue) } else { None });
        let Some(view) = mode.view(SEAT) else { return Ok(()) };
        let snapshot = self.encoder.encode(&view, input.map(|input| input.number), cues.collect());
        Ok(self.link.send(&ServerMessage::Snapshot(snapshot))?)
    }
}

fn lobby() -> Lobby {
    let (id, name) = (CharacterId(1), Stage::HERO.into());
    let hero = CharacterCard { id, name, class: String::new(), art: String::new(), level: 1, in_run: false };
    Lobby { characters: vec![hero], most_characters: 1, has_password: false, classes: Vec::new() }
}
