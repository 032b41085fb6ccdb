//! A player's character during a run.

use std::sync::Arc;

use protocol::{
    ActionCard, Body, Cue, Fate, Figure, Glow, Loadout, Marks, Move, Point, Pose, Rarity, Role, TILE, Thing, ThingId,
    Tile,
};

use super::enemy::wounds;
use super::gear::Gear;
use super::rules::Stage;
use crate::character::{self, Entrant, Progress};
use crate::content::{Class, Content};
use crate::item::cards;
use crate::mode::{Effect, Effects, Seat};
use crate::stats::{Stat, Stats};

const LANTERN: Glow = Glow { colour: [118, 98, 70], radius: 7, flicker: false };
/// How far apart the points of a trail are.
const TRAIL_SPACING: i32 = 2 * TILE;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Presence {
    Inside,
    /// The run has ended for this hero, who stands frozen until the store has the result.
    Settling(Fate),
    /// The result is stored and is being shown.
    Departing {
        until: u32,
    },
    Gone,
}

#[derive(Debug, Hash)]
pub(super) struct Hero {
    pub seat: Seat,
    pub team: u8,
    pub class: Arc<Class>,
    pub presence: Presence,
    pub depth: u8,
    pub body: Body,
    pub thing: Thing,
    pub stats: Stats,
    pub health: i32,
    pub gear: Gear,
    pub loadout: Arc<Loadout>,
    /// Experience on entering, and gained since.
    pub experience: (u32, u32),
    pub kills: u32,
    /// The tick on this player's screen. Dangers have been judged up to it.
    pub seen: u32,
    pub untouchable_until: u32,
    /// Whom the move under way has already hit.
    pub struck: Vec<ThingId>,
    pub potion_wait: (u32, u32),
    pub extracting_since: Option<u32>,
    pub abandoned_since: Option<u32>,
    pub trail: Arc<Vec<Tile>>,
    pub exits_found: Vec<Tile>,
}

impl Hero {
    pub fn new(seat: Seat, entrant: &Entrant, position: Point, content: &Content, stage: &mut Stage) -> Self {
        let class = content.class(&entrant.class).clone();
        let sounds = Move::ALL.map(|which| (which.pose(), class.action(which).sound.clone()));
        let figure = Figure {
            glow: Some(LANTERN),
            sounds: sounds.into_iter().chain([(Pose::Die, "death".into())]).collect(),
            ..Figure::new(character::art(&class, entrant.look), Role::Hero)
        };
        let mut hero = Self {
            seat,
            team: entrant.team,
            class,
            presence: Presence::Inside,
            depth: 0,
            body: Body::at(position),
            thing: stage.lasting(figure, position),
            stats: Stats::default(),
            health: 0,
            gear: Gear::new(&entrant.worn, entrant.potions),
            loadout: Arc::default(),
            experience: (entrant.experience, 0),
            kills: 0,
            seen: 0,
            untouchable_until: 0,
            struck: Vec::new(),
            potion_wait: (0, 0),
            extracting_since: None,
            abandoned_since: Some(0),
            trail: Arc::default(),
            exits_found: Vec::new(),
        };
        hero.refit(content);
        hero.health = hero.stats[Stat::Hp];
        hero
    }

    pub fn is_inside(&self) -> bool {
        self.presence == Presence::Inside
    }

    /// Works out everything that follows from level and gear. Call it when either changes.
    pub fn refit(&mut self, content: &Content) {
        self.stats = character::stats(&self.class, self.total_experience(), self.gear.worn.values(), content);
        self.health = self.health.min(self.stats[Stat::Hp]);
        let card = |which| {
            let action = self.class.action(which);
            let [name, icon, effect, sound] =
                [&action.name, &action.icon, &action.effect, &action.sound].map(String::clone);
            ActionCard { name, icon, effect, sound }
        };
        self.loadout = Arc::new(Loadout {
            tuning: character::tuning(&self.class, self.stats),
            actions: Move::ALL.map(card),
            stats: self.stats.lines(),
            worn: cards(self.gear.worn.values(), content),
            bag: cards(&self.gear.bag, content),
            bag_size: content.loot.bag,
        });
    }

    pub fn heal(&mut self, amount: i32, effects: &mut Effects) {
        let healed = amount.min(self.stats[Stat::Hp] - self.health);
        if healed > 0 && self.health > 0 {
            self.health += healed;
            self.cue(Cue::Healed(healed as u16), effects);
        }
    }

    pub fn credit_kill(&mut self, experience: u32, content: &Content, effects: &mut Effects) {
        let before = Progress::of(self.total_experience()).level;
        self.kills += 1;
        self.experience.1 += experience;
        let level = Progress::of(self.total_experience()).level;
        if level > before {
            self.refit(content);
            self.notify(format!("Level {level}!"), "level_up", Some(Rarity::Legendary), effects);
        }
        self.heal(self.stats[Stat::Leech], effects);
    }

    pub fn cue(&self, cue: Cue, effects: &mut Effects) {
        effects.push((self.seat, Effect::Cue(cue)));
    }

    pub fn notify(&self, text: impl Into<String>, sound: &str, rarity: Option<Rarity>, effects: &mut Effects) {
        self.cue(Cue::Notice { text: text.into(), sound: sound.into(), rarity }, effects);
    }

    /// Health as players may see it: nobody is shown dead before the death is stored.
    pub fn shown_health(&self) -> i32 {
        self.health.max(i32::from(matches!(self.presence, Presence::Settling(_))))
    }

    pub fn end_tick(&mut self) {
        self.thing.wounds = wounds(self.shown_health(), self.stats[Stat::Hp]);
        self.thing.marks = Marks::default().with(Marks::EXTRACTING, self.extracting_since.is_some());
        let here = self.body.position;
        if self.trail.iter().rev().all(|tile| !tile.centre().within(here, TRAIL_SPACING)) {
            Arc::make_mut(&mut self.trail).push(here.tile());
        }
    }

    fn total_experience(&self) -> u32 {
        self.experience.0.saturating_add(self.experience.1)
    }
}
