//! A player's character during a run.

use std::ops::Range;
use std::sync::Arc;

use protocol::{
    ActionCard, Body, ContestCard, Cue, Fate, Figure, FigureId, Glow, ItemCard, Loadout, Marks, Mate, Move, Ping,
    Point, Pose, Rarity, Role, TILE, Thing, ThingId, Tile, Use,
};

use super::ailment::Ailments;
use super::corpse::Spoil;
use super::enemy::wounds;
use super::fight::Earnings;
use super::gear::Gear;
use super::history::History;
use super::knacks::{Knacks, Rebirth};
use super::offence::Shot;
use super::rules::Stage;
use crate::character::{self, Entrant, Progress};
use crate::codex::Encounters;
use crate::content::{Ailment, Class, Content, TICK_RATE};
use crate::item::Item;
use crate::mode::{Effect, Effects, Seat};
use crate::stats::{Stat, Stats};

const LANTERN: Glow = Glow { colour: [118, 98, 70], radius: 7, flicker: false };
/// How far apart the points of a trail are.
const TRAIL_SPACING: i32 = 2 * TILE;
/// How long an ailment lasts on a hero, against its time on an enemy, and the most that Resist takes off that.
const AILMENT_PERCENT: i32 = 60;
const MOST_RESIST: i32 = 90;
/// How long a hero is heard after a move, a wound or a fall.
const NOISE_TICKS: u32 = TICK_RATE / 2;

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

/// A hero's last ping. It stays on the level where it was made.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct LastPing {
    pub ping: Ping,
    pub depth: u8,
    pub since: u32,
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
    perks: Vec<String>,
    /// From shrines, until the run ends.
    pub boons: Stats,
    pub knacks: Knacks,
    pub health: i32,
    pub ailments: Ailments,
    /// What is to blame if they kill it, and its seat if that is a rival.
    pub tormentor: (String, Option<Seat>),
    pub shots: Vec<Shot>,
    pub gear: Gear,
    pub loadout: Arc<Loadout>,
    /// Experience on entering, and gained since.
    pub experience: (u32, u32),
    pub kills: u32,
    /// By rarity, the drops that it was the first to pick up.
    pub finds: [u16; 5],
    pub met: Encounters,
    /// The hero's own clock: the last tick that it has played, which follows the tick on its player's screen. Its
    /// ailments, its knacks and its wait between potions run on this clock.
    pub seen: u32,
    /// Dangers before this tick miss.
    pub untouchable_until: u32,
    /// The server's ticks on which its last dash hides it from rivals, even if late inputs make the dash last longer.
    pub dash_cover: Range<u32>,
    /// The server's tick from which a dodge can hide it from rivals again.
    pub dodge_cover_ready: u32,
    /// The server's tick until which rivals cannot hit it, after a rebirth.
    pub risen_until: u32,
    /// The server's tick until which rivals in earshot hear it.
    pub heard_until: u32,
    /// Whom the move under way has already hit.
    pub struck: Vec<ThingId>,
    /// The wait between potions as the player is shown it, and its end on the hero's clock.
    pub potion_wait: (u32, u32),
    pub potion_ready: u32,
    /// When its extraction began, on the server's clock and on its own. It must last its time on both.
    pub extracting_since: Option<u32>,
    pub extracting_since_seen: u32,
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
    /// When the helping began, on the hero's clock.
    pub helping_since_seen: u32,
    pub ping: Option<LastPing>,
    pub is_searching: bool,
    /// In the arena; and whether it has walked out of that, or been away too long.
    pub contest: Option<ContestCard>,
    pub has_given_up: bool,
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
            perks: entrant.perks.clone(),
            boons: Stats::default(),
            knacks: Knacks::default(),
            health: 0,
            ailments: Ailments::default(),
            tormentor: Default::default(),
            shots: Vec::new(),
            gear: Gear::new(&entrant.worn, entrant.potions),
            loadout: Arc::default(),
            experience: (entrant.experience, 0),
            kills: 0,
            finds: [0; 5],
            met: Encounters::new(),
            seen: 0,
            untouchable_until: 0,
            dash_cover: 0..0,
            dodge_cover_ready: 0,
            risen_until: 0,
            heard_until: 0,
            struck: Vec::new(),
            potion_wait: (0, 0),
            potion_ready: 0,
            extracting_since: None,
            extracting_since_seen: 0,
            abandoned_since: (!entrant.bot).then_some(0),
            trail: Arc::default(),
            exits_found: Vec::new(),
            killer: None,
            downed: None,
            was_downed: false,
            helping: None,
            helping_since_seen: 0,
            ping: None,
            is_searching: false,
            contest: None,
            has_given_up: false,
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
        let (position, is_rolling) = self.past.at(tick, now).unwrap_or(self.moment(now));
        (!is_rolling).then_some(position)
    }

    /// Leaves nothing for a rival's blow to be rewound to.
    pub fn forget_positions(&mut self) {
        self.past = History::new((self.body.position, true));
    }

    pub fn hurt(&mut self, amount: i32, by: &str, effects: &mut Effects) {
        self.health -= amount;
        if self.health <= 0 && self.stats[Stat::Rebirth] > 0 && self.knacks.rebirth == Rebirth::Unused {
            self.health = (self.stats[Stat::Hp] * self.stats[Stat::Rebirth].min(100) / 100).max(1);
            (self.knacks.rebirth, self.ailments) = (Rebirth::Rising, Ailments::default());
        }
        if self.health <= 0 {
            self.killer.get_or_insert_with(|| by.into());
        }
        if self.extracting_since.take().is_some() {
            self.notify("Extraction interrupted!", "menu_deny", None, effects);
        }
    }

    /// A slow or a stun is also the body's to know of, so that the client predicts it.
    pub fn afflict(&mut self, ailment: Ailment, force: i32, (by, seat): (&str, Option<Seat>)) {
        let share = AILMENT_PERCENT * (100 - self.stats[Stat::Resist].clamp(-100, MOST_RESIST));
        let ticks = ailment.ticks() * share.cast_unsigned() / 10_000;
        self.ailments.inflict(ailment, force / 2, ticks, self.seen);
        match ailment {
            Ailment::Burn | Ailment::Poison => self.tormentor = (by.into(), seat),
            Ailment::Slow => self.body.slowed = ticks as u8,
            Ailment::Stun => self.body.stunned = ticks as u8,
        }
    }

    /// Works out everything that follows from level, gear and boons. Call it when any changes.
    pub fn refit(&mut self, content: &Content) {
        let own = character::stats(&self.class, self.total_experience(), &self.perks, self.gear.worn.values(), content);
        self.stats = own + self.boons;
        self.health = self.health.min(self.stats[Stat::Hp]);
        let card = |which| {
            let action = self.class.action(which);
            let [name, icon, effect, sound] =
                [&action.name, &action.icon, &action.effect, &action.sound].map(String::clone);
            ActionCard { name, icon, effect, sound, reach: character::reach(&self.class, which, self.stats) }
        };
        let item_card = |item: &Item| ItemCard { worth: item.dungeon_worth(content), ..item.card(content) };
        self.loadout = Arc::new(Loadout {
            tuning: character::tuning(&self.class, self.stats),
            actions: Move::ALL.map(card),
            stats: self.stats.lines(),
            worn: self.gear.worn.values().map(item_card).collect(),
            bag: self.gear.bag.iter().map(item_card).collect(),
            bag_size: content.loot.bag,
            rescued: self.gear.rescued.len() as u16,
            team: self.mates.clone(),
            contest: self.contest.clone(),
        });
    }

    pub fn heal(&mut self, amount: i32, effects: &mut Effects) {
        let healed = amount.min(self.stats[Stat::Hp] - self.health);
        if healed > 0 && self.health > 0 {
            self.health += healed;
            self.cue(Cue::Healed(healed as u16), effects);
        }
    }

    /// Regains the Drain stat's share of damage dealt.
    pub fn drain(&mut self, damage: i32, effects: &mut Effects) {
        self.knacks.drained += damage * self.stats[Stat::Drain].max(0);
        self.heal(self.knacks.drained / 100, effects);
        self.knacks.drained %= 100;
    }

    /// A hero whose run has ended gets nothing, since its result is already on its way to the store.
    pub fn credit_kill(&mut self, earnings: Earnings, content: &Content, effects: &mut Effects) {
        if !self.is_inside() {
            return;
        }
        self.kills += 1;
        self.earn(earnings, content, effects);
        self.heal(self.stats[Stat::Leech], effects);
        for which in [Move::Skill, Move::Ability].map(|which| which as usize) {
            let relief =
                i32::from(self.loadout.tuning.moves[which].cooldown) * self.stats[Stat::Tempo].clamp(0, 100) / 100;
            self.body.cooldowns[which] = self.body.cooldowns[which].saturating_sub(relief as u16);
        }
    }

    pub fn earn(&mut self, Earnings { experience, cores }: Earnings, content: &Content, effects: &mut Effects) {
        if cores > 0 {
            self.gear.cores = self.gear.cores.saturating_add(cores);
            self.notify("An Aether Core! Now get it out.", "core", Some(Rarity::Epic), effects);
        }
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

    pub fn make_noise(&mut self, now: u32) {
        self.heard_until = now + NOISE_TICKS;
    }

    pub fn end_tick(&mut self, now: u32) {
        if self.thing.since == now && !matches!(self.thing.pose, Pose::Idle | Pose::Walk) {
            self.make_noise(now);
        }
        self.past.record(now, self.moment(now));
        self.thing.wounds = wounds(self.shown_health(), self.stats[Stat::Hp]);
        if !self.is_up() {
            self.ailments = Ailments::default();
        }
        self.thing.marks = (self.ailments.marks(self.seen))
            .with(Marks::EXTRACTING, self.extracting_since.is_some())
            .with(Marks::DOWNED, self.downed.is_some())
            .with(Marks::BOT, self.is_bot);
        let here = self.body.position;
        if self.trail.iter().rev().all(|tile| !tile.centre().within(here, TRAIL_SPACING)) {
            Arc::make_mut(&mut self.trail).push(here.tile());
        }
    }

    fn moment(&self, now: u32) -> (Point, bool) {
        let is_rolling =
            matches!(self.body.current(), Some(Move::Dodge | Move::Skill)) && self.dash_cover.contains(&now);
        (self.body.position, is_rolling || now < self.risen_until)
    }

    fn total_experience(&self) -> u32 {
        self.experience.0.saturating_add(self.experience.1)
    }
}
