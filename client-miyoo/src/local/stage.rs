//! A stub server for `--bench`. It runs the real rules between frames, so that their cost is not timed.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use anyhow::Result;
use game::bot::{Bot, SeatedBot};
use game::bouts;
use game::candy::Candy;
use game::chance::{Dice, Stream};
use game::character::Entrant;
use game::content::{Content, Skill};
use game::dungeon::Dungeon;
use game::hollow::Hollow;
use game::item::{self, Item};
use game::mode::{Effect, Input, Mode, Seat, Shown};
use game::tower::{self, Battle, Floor, simulation};
use game::trial;
use protocol::{
    CandySnapshot, CandyView, CharacterCard, CharacterId, ClientMessage, Cue, Encoder, ItemId, LinkEvent, Lobby,
    Profile, Rarity, Role, SecretKey, ServerLink, ServerMessage, TILE, Thing, View,
};

use crate::network::{Dialling, Network, Opened, Target};

const SEAT: Seat = Seat(0);
const SEED: u64 = 1;

/// An in-memory stream: the bytes queued to the client, then those queued from it.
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
        // The receiver is still alive, so this cannot fail.
        let _ = sender.send(Ok(Opened::new(self.clone())));
        dialling
    }
}

enum Set {
    /// The town, and the hero's profile.
    Town(Hollow, Box<Profile>),
    /// A dungeon, the other players' bots, and how many enemies are kept around the hero.
    Fight(Box<Dungeon>, Vec<SeatedBot>, usize),
    /// A Candy Cannon match, the other players' bots, and the last view sent.
    Candy(Box<Candy>, Vec<SeatedBot>, Option<CandyView>),
    /// A Tower battle, the other two players' bots, and the frame count.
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
    /// The name of the server's only character.
    pub const HERO: &str = "Benchmark";

    pub fn town() -> Result<Self> {
        let content = Arc::new(Content::embedded()?);
        let entrant = trial::first_run(SEED.into(), "unstable", &content).roster.remove(0);
        let profile = Box::new(profile(&entrant, &content));
        Ok(Self::new(Set::Town(Hollow::new(content), profile), Input::Join(Box::new(entrant))))
    }

    /// Creates a dungeon with two teams of four, a boss and a crowd of enemies.
    pub fn fight(enemies: usize) -> Result<Self> {
        let content = Arc::new(Content::embedded()?);
        let dungeon =
            Dungeon::new(&trial::muster(SEED.into(), "unstable", "pvpve", &[4, 4], false, &content), content)?;
        let others = (1..8).map(|seat| SeatedBot::new(Seat(seat), Bot::slayer(u64::from(seat).into()))).collect();
        let mut stage = Self::new(Set::Fight(Box::new(dungeon), others, enemies), Input::Connected);
        stage.inputs.extend((1..8).map(|seat| (Seat(seat), Input::Connected)));
        Ok(stage)
    }

    /// Creates a Tower battle: a squad of three, with the best animals, against the last boss.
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

    /// Creates a Candy Cannon match of eight players, two minutes in.
    pub fn candy() -> Result<Self> {
        let (mut candy, mut bots) = bouts::table(&[Skill::Normal; 8], SEED, &Arc::new(Content::embedded()?));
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

    /// Handles the client's messages, and steps one tick for each input.
    pub fn serve(&mut self) -> Result<()> {
        let heard: Vec<u8> = self.pipe.queues()[1].drain(..).collect();
        self.link.receive(&heard);
        while let Some(event) = self.link.poll()? {
            match event {
                LinkEvent::Introduced(_) => self.link.send(&ServerMessage::Lobby(lobby()))?,
                LinkEvent::Message(ClientMessage::Input(input)) => self.step(Some(input))?,
                LinkEvent::Message(ClientMessage::Play { .. }) => {
                    if let Set::Town(_, profile) = &self.set {
                        self.link.send(&ServerMessage::Profile(profile.clone()))?;
                    }
                    self.step(None)?;
                }
                LinkEvent::Message(ClientMessage::Command(command)) => self.inputs.push((SEAT, command.into())),
                LinkEvent::Message(_) => {}
            }
        }
        // A battle is not driven by inputs: it steps once every six frames.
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
            Set::Town(town, _) => town,
            Set::Fight(dungeon, bots, enemies) => {
                dungeon.keep_crowded(*enemies);
                dungeon.keep_boss_near();
                bots.iter_mut().for_each(|bot| bot.play(dungeon.as_ref(), &mut self.inputs));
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
        let mut cues: Vec<Cue> = effects.into_iter().filter_map(cue).collect();
        let message = match mode.show(SEAT) {
            Some(Shown::World(view)) => {
                cues.extend(more_blows(&view));
                ServerMessage::Snapshot(self.encoder.encode(&view, input.map(|it| it.number), cues))
            }
            Some(Shown::Battle(card, state)) => ServerMessage::Battle {
                card: (mode.tick() == 1).then(|| Box::new((*card).clone())),
                state,
                cues: cues.into(),
            },
            Some(Shown::Candy(view)) => {
                let Set::Candy(_, _, sent) = &mut self.set else { return Ok(()) };
                let snapshot = CandySnapshot::new(sent.replace(view.clone()).as_ref(), &view);
                ServerMessage::Candy { snapshot, answered: input.map(|it| it.number), cues: cues.into() }
            }
            None => return Ok(()),
        };
        Ok(self.link.send(&message)?)
    }
}

/// Returns fake hit events to add to the real ones, so that about 200 particles are active.
fn more_blows(view: &View) -> impl Iterator<Item = Cue> {
    let is_foe = |thing: &&Thing| matches!(view.figures[usize::from(thing.figure.0)].role, Role::Foe { .. });
    let foes = view.things.iter().filter(is_foe).filter(|foe| view.body.position.within(foe.position, 6 * TILE));
    let blow = |foe: &Thing| Cue::Hit { target: foe.id, amount: 12, critical: false, mine: false };
    foes.cycle().skip(view.tick as usize * 2 % 64).take(2).map(blow)
}

/// Returns a profile with a full stash.
fn profile(hero: &Entrant, content: &Content) -> Profile {
    let mut dice = Dice::new(SEED.into(), Stream::Town);
    let find = |(id, rarity)| Item::of_rarity(ItemId(id), rarity, content, &mut dice).card(content);
    let stash: Vec<_> =
        (100..).zip(Rarity::ALL.into_iter().cycle()).take(content.loot.stash.into()).map(find).collect();
    let (stats, portals, perks, market) = Default::default();
    Profile {
        character: lobby().characters.remove(0),
        has_password: false,
        experience: (1, 100),
        crux: 1500,
        bank: 0,
        aether: 140,
        cores: 0,
        potions: hero.potions,
        worn: item::cards(&hero.worn, content),
        stash_size: stash.len() as u16,
        stats,
        stash,
        portals,
        perks,
        market,
    }
}

fn lobby() -> Lobby {
    let (id, name) = (CharacterId(1), Stage::HERO.into());
    let hero = CharacterCard { id, name, class: String::new(), art: String::new(), level: 1, in_run: false };
    Lobby { characters: vec![hero], has_room: false, deleted: Vec::new(), logged_out_of: None, classes: Vec::new() }
}
