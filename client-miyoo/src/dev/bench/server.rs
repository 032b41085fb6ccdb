//! A stub server for `--bench`. It runs the real rules between frames, so that their cost is not timed.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use anyhow::Result;
use game::content::{Content, Difficulty};
use game::core::rng::{Rng, RngStream};
use game::mode::{Effect, GameMode, Input, PlayerView, Seat, ServerBot, ViewEncoder};
use game::modes::candy::Candy;
use game::modes::dungeon::Dungeon;
use game::modes::dungeon::bot::Bot;
use game::modes::tower::{self, Battle, Floor};
use game::modes::town::Town;
use game::progression::character::CharacterSetup;
use game::progression::item::{self, Item};
use game::sim;
use game::sim::{candy, headless};
use protocol::{
    CharacterCard, CharacterId, CharacterList, ClientMessage, GameEvent, ItemId, LinkEvent, Profile, Rarity, Role,
    SecretKey, ServerLink, ServerMessage, TILE, Thing, View,
};

use crate::net::transport::{Network, OpenedStream, PendingConnection, ServerTarget};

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
    fn connect(&mut self, _: &ServerTarget) -> PendingConnection {
        let (sender, pending) = mpsc::channel();
        // The receiver is still alive, so this cannot fail.
        let _ = sender.send(Ok(OpenedStream::new(self.clone())));
        pending
    }
}

enum Scenario {
    /// The town, and the hero's profile.
    Town(Town, Box<Profile>),
    /// A dungeon, the other players' bots, and how many enemies are kept around the hero.
    Dungeon(Box<Dungeon>, Vec<Box<dyn ServerBot>>, usize),
    /// A Candy Cannon match, and the other players' bots.
    Candy(Box<Candy>, Vec<Box<dyn ServerBot>>),
    /// A Tower battle, the other two players' bots, and the frame count.
    Tower(Box<Battle>, Vec<(Seat, tower::Bot)>, u32),
}

pub struct BenchServer {
    scenario: Scenario,
    pipe: Pipe,
    link: ServerLink,
    encoder: ViewEncoder,
    inputs: Vec<(Seat, Input)>,
}

impl BenchServer {
    /// The name of the server's only character.
    pub const HERO_NAME: &str = "Benchmark";

    pub fn town() -> Result<Self> {
        let content = Arc::new(Content::embedded()?);
        let character = headless::first_run_setup(SEED.into(), "unstable", &content).roster.remove(0);
        let profile = Box::new(profile(&character, &content));
        Ok(Self::new(Scenario::Town(Town::new(content), profile), Input::Join(Box::new(character))))
    }

    /// Creates a dungeon with two teams of four, a boss and a crowd of enemies.
    pub fn dungeon(enemies: usize) -> Result<Self> {
        let content = Arc::new(Content::embedded()?);
        let dungeon =
            Dungeon::new(&headless::run_setup(SEED.into(), "unstable", "pvpve", &[4, 4], false, &content), content)?;
        let others = (1..8).map(|seat| Bot::boss_hunter(u64::from(seat).into()).in_seat(Seat(seat))).collect();
        let mut server = Self::new(Scenario::Dungeon(Box::new(dungeon), others, enemies), Input::Connected);
        server.inputs.extend((1..8).map(|seat| (Seat(seat), Input::Connected)));
        Ok(server)
    }

    /// Creates a Tower battle: a squad of three, with the best animals, against the last boss.
    pub fn tower() -> Result<Self> {
        let (content, mut rng) = (Arc::new(Content::embedded()?), Rng::new(SEED.into(), RngStream::Roster));
        let squad = (0..3).map(|_| {
            let mut player = sim::tower::player_setup(sim::tower::TeamPreset::Best, &content, &mut rng);
            sim::tower::shop(&mut player, &mut { u32::MAX }, Floor::TOP, &content);
            player
        });
        let setup = tower::Setup { seed: SEED.into(), floor: Floor::TOP.number(), squad: squad.collect() };
        let friends =
            [1, 2].map(|seat| (Seat(seat), tower::Bot::new(u64::from(seat).into(), tower::BotStyle::Careful)));
        let mut server =
            Self::new(Scenario::Tower(Box::new(Battle::new(&setup, content)?), friends.into(), 0), Input::Connected);
        server.inputs.extend([1, 2].map(|seat| (Seat(seat), Input::Connected)));
        Ok(server)
    }

    /// Creates a Candy Cannon match of eight players, two minutes in.
    pub fn candy() -> Result<Self> {
        let (mut candy, mut bots) =
            candy::candy_with_bots(&[Difficulty::Normal; 8], SEED, &Arc::new(Content::embedded()?));
        while candy.tick() < 120 * candy.tick_rate() {
            let mut inputs = Vec::new();
            bots.iter_mut().for_each(|bot| bot.push_inputs(&candy, &mut inputs));
            candy.step(&inputs, &mut Vec::new());
        }
        Ok(Self::new(Scenario::Candy(Box::new(candy), bots.split_off(1)), Input::Connected))
    }

    pub fn network(&self) -> Box<dyn Network> {
        Box::new(self.pipe.clone())
    }

    /// Handles the client's messages, and steps one tick for each input.
    pub fn serve(&mut self) -> Result<()> {
        let received: Vec<u8> = self.pipe.queues()[1].drain(..).collect();
        self.link.receive(&received);
        while let Some(event) = self.link.poll()? {
            match event {
                LinkEvent::Authenticated(_) => self.link.send(&ServerMessage::CharacterList(character_list()))?,
                LinkEvent::Message(ClientMessage::Input(input)) => self.step(Some(input))?,
                LinkEvent::Message(ClientMessage::Play { .. }) => {
                    if let Scenario::Town(_, profile) = &self.scenario {
                        self.link.send(&ServerMessage::Profile(profile.clone()))?;
                    }
                    self.step(None)?;
                }
                LinkEvent::Message(ClientMessage::Command(command)) => {
                    self.inputs.push((SEAT, Input::Command(command)))
                }
                LinkEvent::Message(_) => {}
            }
        }
        // A battle is not driven by inputs: it steps once every six frames.
        if let Scenario::Tower(_, _, frames @ 1..) = &mut self.scenario {
            *frames += 1;
            if frames.is_multiple_of(6) {
                self.step(None)?;
            }
        }
        self.pipe.queues()[0].extend(self.link.outgoing());
        self.link.mark_sent(self.link.outgoing().len());
        Ok(())
    }

    fn new(scenario: Scenario, first_input: Input) -> Self {
        let (link, inputs) = (ServerLink::accept(SecretKey([1; 32])), vec![(SEAT, first_input)]);
        Self { scenario, pipe: Pipe::default(), link, encoder: ViewEncoder::default(), inputs }
    }

    fn step(&mut self, input: Option<protocol::Input>) -> Result<()> {
        let mode: &mut dyn GameMode = match &mut self.scenario {
            Scenario::Town(town, _) => town,
            Scenario::Dungeon(dungeon, bots, enemies) => {
                dungeon.maintain_bench_crowd(*enemies);
                dungeon.maintain_bench_boss();
                bots.iter_mut().for_each(|bot| bot.push_inputs(dungeon.as_ref(), &mut self.inputs));
                dungeon.as_mut()
            }
            Scenario::Candy(candy, bots) => {
                bots.iter_mut().for_each(|bot| bot.push_inputs(candy.as_ref(), &mut self.inputs));
                candy.as_mut()
            }
            Scenario::Tower(battle, friends, frames) => {
                *frames = 1.max(*frames);
                self.inputs.extend(friends.iter_mut().filter_map(|(seat, bot)| bot.next_input(battle.as_ref(), *seat)));
                battle.as_mut()
            }
        };
        self.inputs.extend(input.map(|input| (SEAT, Input::Controls { controls: input.controls, lag: 2 })));
        let mut effects = Vec::new();
        mode.step(&std::mem::take(&mut self.inputs), &mut effects);
        let event = |(seat, effect)| if let (SEAT, Effect::Event(event)) = (seat, effect) { Some(event) } else { None };
        let mut events: Vec<GameEvent> = effects.into_iter().filter_map(event).collect();
        let Some(view) = mode.player_view(SEAT) else { return Ok(()) };
        if let PlayerView::World(view) = &view {
            events.extend(extra_hits(view));
        }
        let message = self.encoder.encode(view, input.map(|it| it.sequence), events);
        Ok(self.link.send(&message)?)
    }
}

/// Returns fake hit events to add to the real ones, so that about 200 particles are active.
fn extra_hits(view: &View) -> impl Iterator<Item = GameEvent> {
    let is_enemy = |thing: &&Thing| matches!(view.archetypes[usize::from(thing.archetype.0)].role, Role::Enemy { .. });
    let enemies =
        view.things.iter().filter(is_enemy).filter(|enemy| view.body.position.within(enemy.position, 6 * TILE));
    let hit = |enemy: &Thing| GameEvent::Hit { target: enemy.id, amount: 12, critical: false, mine: false };
    enemies.cycle().skip(view.tick as usize * 2 % 64).take(2).map(hit)
}

/// Returns a profile with a full stash.
fn profile(hero: &CharacterSetup, content: &Content) -> Profile {
    let mut rng = Rng::new(SEED.into(), RngStream::Town);
    let make_item = |(id, rarity)| Item::roll_with_rarity(ItemId(id), rarity, content, &mut rng).card(content);
    let stash: Vec<_> =
        (100..).zip(Rarity::ALL.into_iter().cycle()).take(content.loot.stash.into()).map(make_item).collect();
    let (stats, portals, perks, market) = Default::default();
    Profile {
        character: character_list().characters.remove(0),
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

fn character_list() -> CharacterList {
    let (id, name) = (CharacterId(1), BenchServer::HERO_NAME.into());
    let hero = CharacterCard { id, name, class: String::new(), art: String::new(), level: 1, in_run: false };
    CharacterList {
        characters: vec![hero],
        can_create: false,
        deleted: Vec::new(),
        logged_out_of: None,
        classes: Vec::new(),
    }
}
