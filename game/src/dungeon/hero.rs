//! A player's character during a run.

use std::sync::Arc;

use protocol::{
    ActionCard, Body, Cue, Fate, Figure, FigureId, Glow, Loadout, Marks, Mate, Move, Ping, Point, Pose, Rarity, Role,
    TILE, Thing, ThingId, Tile, Use,
};

use super::corpse::Spoil;
use super::enemy::wounds;
use super::gear::Gear;
use super::history::History;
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
    /// Dead, and looking through a teammate's eyes.
    Watching(Seat),
    Gone,
}

#[derive(Debug, Hash)]
pub(super) struct Hero {
    pub seat: Seat,
    pub name: String,
    pub is_bot: bool,
    pub team: u8,
    pub mates: Vec<Mate>,
    /// Whether it is a bot beside people, who have first claim to all that drops.
    pub is_hired: bool,
    pub class: Arc<Class>,
    pub presence: Presence,
    /// How its run ended, once that is stored.
    pub fate: Option<Fate>,
    pub depth: u8,
    pub body: Body,
    pub thing: Thing,
    /// On its feet, and downed.
    pub figures: (FigureId, FigureId),
    /// Where it stood, and whether it was rolling.
    past: History<(Point, bool)>,
    pub stats: Stats,
    pub health: i32,
    pub gear: Gear,
    pub loadout: Arc<Loadout>,
    /// Experience on entering, and gained since.
    pub experience: (u32, u32),
    pub kills: u32,
    /// The tick on this player's screen. Dangers have been judged up to it.
    pub seen: u32,
    /// Dangers before this tick miss.
    pub untouchable_until: u32,
    /// Whom the move under way has already hit.
    pub struck: Vec<ThingId>,
    pub potion_wait: (u32, u32),
    pub extracting_since: Option<u32>,
    pub abandoned_since: Option<u32>,
    pub trail: Arc<Vec<Tile>>,
    pub exits_found: Vec<Tile>,
    /// What took the last of its health.
    pub killer: Option<String>,
    /// Since when it has been downed, and whether it ever was.
    pub downed: Option<u32>,
    pub was_downed: bool,
    /// Whom it is helping up, and since when.
    pub helping: Option<(Seat, u32)>,
    /// Its last ping, and when.
    pub ping: Option<(Ping, u32)>,
    pub is_searching: bool,
    /// What it will leave behind when its end has been stored.
    pub remains: Vec<Spoil>,
}

impl Hero {
    pub fn new(seat: Seat, entrant: &Entrant, position: Point, content: &Content, stage: &mut Stage) -> Self {
        let class = content.class(&entrant.class).clone();
        let sounds = Move::ALL.map(|which| (which.pose(), class.action(which).sound.clone()));
        let figure = Figure {
            glow: Some(LANTERN),
            sounds: sounds.into_iter().chain([(Pose::Die, "death".into())]).collect(),
            effects: Move::ALL.map(|which| (which.pose(), class.action(which).effect.clone())).into(),
            ..Figure::new(character::art(&class, entrant.look), Role::Hero)
        };
        let downed = Figure {
            sounds: vec![(Pose::Die, "downed".into())],
            usable: Some(("Help up".into(), Use::Act)),
            ..figure.clone()
        };
        let thing = stage.lasting(figure, position);
        let mut hero = Self {
            seat,
            name: entrant.name.clone(),
            is_bot: entrant.bot,
            team: entrant.team,
            mates: Vec::new(),
            is_hired: false,
            class,
            presence: Presence::Inside,
            fate: None,
            depth: 0,
            body: Body::at(position),
            thing,
            figures: (thing.figure, stage.cast.figure(downed)),
            past: History::new((position, false)),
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
            abandoned_since: (!entrant.bot).then_some(0),
            trail: Arc::default(),
            exits_found: Vec::new(),
            killer: None,
            downed: None,
            was_downed: false,
            helping: None,
            ping: None,
            is_searching: false,
            remains: Vec::new(),
        };
        hero.refit(content);
        hero.health = hero.stats[Stat::Hp];
        hero
    }

    pub fn is_inside(&self) -> bool {
        self.presence == Presence::Inside
    }

    pub fn is_up(&self) -> bool {
        self.is_inside() && self.downed.is_none()
    }

    pub fn is_downed(&self) -> bool {
        self.is_inside() && self.downed.is_some()
    }

    /// Whether its body is still to be seen.
    pub fn is_present(&self) -> bool {
        !matches!(self.presence, Presence::Watching(_) | Presence::Gone)
    }

    pub fn is_dead(&self) -> bool {
        matches!(self.fate, Some(Fate::Died { .. }))
    }

    /// Where it was shown at `tick`, unless it was rolling then and cannot be hit.
    pub fn exposed_at(&self, tick: u32, now: u32) -> Option<Point> {
        let (position, is_rolling) = self.past.at(tick, now).unwrap_or(self.moment());
        (!is_rolling).then_some(position)
    }

    pub fn hurt(&mut self, amount: i32, by: &str, effects: &mut Effects) {
        self.health -= amount;
        if self.health <= 0 {
            self.killer.get_or_insert_with(|| by.into());
        }
        if self.extracting_since.take().is_some() {
            self.notify("Extraction interrupted!", "menu_deny", None, effects);
        }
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
            rescued: self.gear.rescued.len() as u16,
            team: self.mates.clone(),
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
        self.kills += 1;
        self.learn(experience, content, effects);
        self.heal(self.stats[Stat::Leech], effects);
    }

    pub fn learn(&mut self, experience: u32, content: &Content, effects: &mut Effects) {
        let before = Progress::of(self.total_experience()).level;
        self.experience.1 += experience;
        let level = Progress::of(self.total_experience()).level;
        if level > before {
            self.refit(content);
            self.notify(format!("Level {level}!"), "level_up", Some(Rarity::Legendary), effects);
        }
    }

    pub fn cue(&self, cue: Cue, effects: &mut Effects) {
        if self.presence != Presence::Gone && !self.is_bot {
            effects.push((self.seat, Effect::Cue(cue)));
        }
    }

    pub fn notify(&self, text: impl Into<String>, sound: &str, rarity: Option<Rarity>, effects: &mut Effects) {
        self.cue(Cue::Notice { text: text.into(), sound: sound.into(), rarity }, effects);
    }

    /// Health as players may see it: nobody is shown dead before the death is stored.
    pub fn shown_health(&self) -> i32 {
        self.health.max(i32::from(matches!(self.presence, Presence::Settling(_)) && self.downed.is_none()))
    }

    pub fn end_tick(&mut self, now: u32) {
        self.past.record(now, self.moment());
        self.thing.wounds = wounds(self.shown_health(), self.stats[Stat::Hp]);
        self.thing.marks = Marks::default()
            .with(Marks::EXTRACTING, self.extracting_since.is_some())
            .with(Marks::DOWNED, self.downed.is_some())
            .with(Marks::BOT, self.is_bot);
        let here = self.body.position;
        if self.trail.iter().rev().all(|tile| !tile.centre().within(here, TRAIL_SPACING)) {
            Arc::make_mut(&mut self.trail).push(here.tile());
        }
    }

    fn moment(&self) -> (Point, bool) {
        (self.body.position, matches!(self.body.current(), Some(Move::Dodge | Move::Skill)))
    }

    fn total_experience(&self) -> u32 {
        self.experience.0.saturating_add(self.experience.1)
    }
}
