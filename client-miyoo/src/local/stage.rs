//! A stand-in server for `--bench`. It runs the real rules between frames, so that their cost is not counted.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use anyhow::Result;
use game::arena;
use game::bot::SeatedBot;
use game::candy::Candy;
use game::chance::{Dice, Stream};
use game::content::{Content, Skill};
use game::dungeon::Dungeon;
use game::hollow::Hollow;
use game::mode::{Effect, Input, Mode, Seat, Shown};
use game::tower::{self, Battle, Floor, simulation};
use game::trial;
use protocol::{
    CandySnapshot, CandyView, CharacterCard, CharacterId, ClientMessage, Encoder, LinkEvent, Lobby, SecretKey,
    ServerLink, ServerMessage,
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
    /// With its other players, and the last view that was sent.
    Candy(Box<Candy>, Vec<SeatedBot>, Option<CandyView>),
    /// With a bot for each of the other two players, and the frames so far.
    Tower(Box<Battle>, Vec<(Seat, tower::Bot)>, u32),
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

    /// A squad of three, with the best animals, against the last boss.
    pub fn tower() -> Result<Self> {
        let (content, mut dice) = (Arc::new(Content::embedded()?), Dice::new(SEED.into(), Stream::Muster));
        let squad = (0..3).map(|_| {
            let mut challenger = simulation::challenger(simulation::Team::Best, &content, &mut dice);
            simulation::shop(&mut challenger, &mut { u32::MAX }, Floor::TOP, &content);
            challenger
        });
        let setup = tower::Setup { seed: SEED.into(), floor: Floor::TOP.number(), squad: squad.collect() };
        let friends = [1, 2].map(|seat| (Seat(seat), tower::Bot::new(u64::from(seat).into(), tower::Style::Wary)));
        let mut stage =
            Self::new(Set::Tower(Box::new(Battle::new(&setup, content)?), friends.into(), 0), Input::Connected);
        stage.inputs.extend([1, 2].map(|seat| (Seat(seat), Input::Connected)));
        Ok(stage)
    }

    /// Eight players, two minutes into a match.
    pub fn candy() -> Result<Self> {
        let (mut candy, mut bots) =
            arena::simulation::table(&[Skill::Normal; 8], SEED, &Arc::new(Content::embedded()?));
        while candy.tick() < 120 * candy.tick_rate() {
            let mut inputs = Vec::new();
            bots.iter_mut().for_each(|bot| bot.play(&candy, &mut inputs));
            candy.step(&inputs, &mut Vec::new());
        }
        Ok(Self::new(Set::Candy(Box::new(candy), bots.split_off(1), None), Input::Connected))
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
                LinkEvent::Message(ClientMessage::Command(command)) => self.inputs.push((SEAT, command.into())),
                LinkEvent::Message(_) => {}
            }
        }
        // A battle keeps its own time, at a tick for every six frames.
        if let Set::Tower(_, _, frames @ 1..) = &mut self.set {
            *frames += 1;
            if frames.is_multiple_of(6) {
                self.step(None)?;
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
            Set::Candy(candy, bots, _) => {
                bots.iter_mut().for_each(|bot| bot.play(candy.as_ref(), &mut self.inputs));
                candy.as_mut()
            }
            Set::Tower(battle, friends, frames) => {
                *frames = 1.max(*frames);
                self.inputs.extend(friends.iter_mut().filter_map(|(seat, bot)| bot.play(battle.as_ref(), *seat)));
                battle.as_mut()
            }
        };
        self.inputs.extend(input.map(|input| (SEAT, Input::Controls { controls: input.controls, lag: 2 })));
        let mut effects = Vec::new();
        mode.step(&std::mem::take(&mut self.inputs), &mut effects);
        let cue = |(seat, effect)| if let (SEAT, Effect::Cue(cue)) = (seat, effect) { Some(cue) } else { None };
        let cues = effects.into_iter().filter_map(cue).collect();
        let message = match mode.show(SEAT) {
            Some(Shown::World(view)) => {
                ServerMessage::Snapshot(self.encoder.encode(&view, input.map(|it| it.number), cues))
            }
            Some(Shown::Battle(card, state)) => {
                ServerMessage::Battle { card: (mode.tick() == 1).then(|| Box::new((*card).clone())), state, cues }
            }
            Some(Shown::Candy(view)) => {
                let Set::Candy(_, _, sent) = &mut self.set else { return Ok(()) };
                let snapshot = CandySnapshot::new(sent.replace(view.clone()).as_ref(), &view);
                ServerMessage::Candy { snapshot, answered: input.map(|it| it.number), cues }
            }
            None => return Ok(()),
        };
        Ok(self.link.send(&message)?)
    }
}

fn lobby() -> Lobby {
    let (id, name) = (CharacterId(1), Stage::HERO.into());
    let hero = CharacterCard { id, name, class: String::new(), art: String::new(), level: 1, in_run: false };
    Lobby { characters: vec![hero], most_characters: 1, has_password: false, classes: Vec::new() }
}
