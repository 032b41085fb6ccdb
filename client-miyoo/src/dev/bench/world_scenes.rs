//! The benchmark's scenes on the title screen, in town and in a dungeon.

use std::sync::Arc;

use anyhow::Result;
use game::content::Content;
use game::core::rng::{Rng, RngStream};
use game::mode::{GameMode, Input, Seat, ServerBot};
use game::modes::dungeon::Dungeon;
use game::modes::dungeon::bot::Bot;
use game::modes::town::Town;
use game::progression::character::CharacterSetup;
use game::progression::item::{self, Item};
use game::sim::headless;
use protocol::{Gauge, ItemId, Profile, Rarity};

use super::scene::{BenchInput, BenchScene, DEFAULT_VIEW};
use super::server::{BenchServer, SEED, Scenario, hero_card};
use crate::app::ScreenId;
use crate::input::button::{Button, Buttons};
use crate::saves::{StyleId, Zoom};

/// The enemies in the worst-case scene. Forty must be on screen, and a few are always off it.
const ENEMY_COUNT: usize = 42;

pub const WORST_CASE: BenchScene = BenchScene {
    name: "worst",
    screen: ScreenId::Dungeon,
    view: DEFAULT_VIEW,
    input: BenchInput::Scripted(fight),
    make_server: DungeonScenario::server,
};

pub(super) const WORLD_SCENES: &[BenchScene] = &[
    town_scene("title", ScreenId::Title, |_| Buttons::NONE),
    town_scene("hub", ScreenId::Hub, walk),
    town_scene("menu", ScreenId::Stash, open_stash),
    // Each style is at its costliest zoom.
    BenchScene { view: (StyleId::Tiled, Zoom::Near), ..WORST_CASE },
    BenchScene { name: "worst-ascii", view: (StyleId::Ascii, Zoom::Near), ..WORST_CASE },
    BenchScene { name: "worst-iso", view: (StyleId::Iso, Zoom::Near), ..WORST_CASE },
    BenchScene { name: "worst-3d", view: (StyleId::ThreeD, Zoom::Near), ..WORST_CASE },
];

const fn town_scene(name: &'static str, screen: ScreenId, buttons: fn(u32) -> Buttons) -> BenchScene {
    BenchScene {
        name,
        screen,
        view: DEFAULT_VIEW,
        input: BenchInput::Scripted(buttons),
        make_server: TownScenario::server,
    }
}

/// Walks in a square, so that the view scrolls.
fn walk(frame: u32) -> Buttons {
    [Button::Left, Button::Down, Button::Right, Button::Up][(frame / 30 % 4) as usize].into()
}

fn fight(frame: u32) -> Buttons {
    walk(frame).with(Button::A, !frame.is_multiple_of(60)).with(Button::Y, frame.is_multiple_of(20))
}

fn open_stash(frame: u32) -> Buttons {
    Buttons::NONE.with(Button::Select, frame == 60).with(Button::R1, frame == 80)
}

/// The town, and a hero with a full stash.
struct TownScenario {
    town: Town,
    profile: Profile,
}

impl TownScenario {
    fn server() -> Result<BenchServer> {
        let content = Arc::new(Content::embedded()?);
        let hero = headless::first_run_setup(SEED.into(), "unstable", &content).roster.remove(0);
        let profile = profile(&hero, &content);
        Ok(BenchServer::new(Self { town: Town::new(content), profile }, [Input::Join(Box::new(hero))]))
    }
}

impl Scenario for TownScenario {
    fn prepare_tick(&mut self, _: &mut Vec<(Seat, Input)>) -> &mut dyn GameMode {
        &mut self.town
    }

    fn profile(&self) -> Option<&Profile> {
        Some(&self.profile)
    }
}

/// A dungeon with two teams of four, a boss, a crowd of enemies and a cave-in.
struct DungeonScenario {
    dungeon: Dungeon,
    /// The other players' bots.
    bots: Vec<Box<dyn ServerBot>>,
}

impl DungeonScenario {
    fn server() -> Result<BenchServer> {
        let content = Arc::new(Content::embedded()?);
        let setup = headless::run_setup(SEED.into(), "unstable", "pvpve", &[4, 4], false, &content);
        let dungeon = Dungeon::new(&setup, content)?;
        let bots = (1..8).map(|seat| Bot::boss_hunter(u64::from(seat).into()).into_server_bot(Seat(seat))).collect();
        Ok(BenchServer::new(Self { dungeon, bots }, [const { Input::Connected }; 8]))
    }
}

impl Scenario for DungeonScenario {
    fn prepare_tick(&mut self, inputs: &mut Vec<(Seat, Input)>) -> &mut dyn GameMode {
        self.dungeon.maintain_bench_crowd(ENEMY_COUNT);
        self.dungeon.maintain_bench_boss();
        self.dungeon.maintain_bench_cave_in();
        for bot in &mut self.bots {
            bot.push_inputs(&self.dungeon, inputs);
        }
        &mut self.dungeon
    }
}

/// Returns a profile with a full stash.
fn profile(hero: &CharacterSetup, content: &Content) -> Profile {
    let mut rng = Rng::new(SEED.into(), RngStream::Town);
    let make_item = |(id, rarity)| Item::roll_with_rarity(ItemId(id), rarity, content, &mut rng).card(content);
    let stash: Vec<_> =
        (100..).zip(Rarity::ALL.into_iter().cycle()).take(content.loot.stash.into()).map(make_item).collect();
    Profile {
        character: hero_card(),
        has_password: false,
        experience: Gauge::new(1, 100),
        crux: 1500,
        bank: 0,
        aether: 140,
        cores: 0,
        potions: hero.potions,
        worn: item::cards(&hero.worn, content),
        stash_size: stash.len() as u16,
        stats: Vec::new(),
        stash,
        pouch: Vec::new(),
        pouch_size: 0,
        favoured: Vec::new(),
        gear_sets: Default::default(),
        portals: Vec::new(),
        places: Vec::new(),
        abilities: Vec::new(),
        perks: Vec::new(),
        market: Default::default(),
        campaign: Default::default(),
        credits: 0,
        worn_cosmetics: Vec::new(),
        locked_styles_and_packs: Vec::new(),
    }
}
