//! A hero: the state of a player's or a bot's character during a run.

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
/// The minimum distance between the points of a hero's trail, in sub-pixels.
const TRAIL_SPACING: i32 = 2 * TILE;
/// The duration of a status effect on a hero, as a percentage of its duration on an enemy.
const AILMENT_PERCENT: i32 = 60;
/// The cap on how much the Resist stat shortens a status effect.
const MOST_RESIST: i32 = 90;
/// How long a hero is audible to rivals after it uses a move, takes damage or falls.
const NOISE_TICKS: u32 = TICK_RATE / 2;

/// The stage that a hero's run has reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Presence {
    Inside,
    /// The run has ended for this hero, who is frozen until the store has committed the result.
    Settling(Fate),
    /// The result is committed, and the death or exit animation is playing.
    Departing {
        until: u32,
    },
    /// The hero is dead, and its player is spectating the hero in this seat.
    Watching(Seat),
    Gone,
}

/// A hero's most recent ping. It stays on the level where it was made.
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
    /// Whether the hero is a bot on a team with human players. Such a bot leaves all loot to them.
    pub is_hired: bool,
    pub class: Arc<Class>,
    pub presence: Presence,
    /// How the hero's run ended. It is set once the result is committed.
    pub fate: Option<Fate>,
    pub depth: u8,
    pub body: Body,
    pub thing: Thing,
    /// The hero's archetypes: (standing, downed).
    pub figures: (FigureId, FigureId),
    /// The hero's recent positions, each with whether rivals could not hit it then.
    past: History<(Point, bool)>,
    pub stats: Stats,
    perks: Vec<String>,
    /// Stat bonuses from shrines, which last until the run ends.
    pub boons: Stats,
    pub knacks: Knacks,
    pub health: i32,
    pub ailments: Ailments,
    /// The source of the hero's damage over time: the killer's name to report, and its seat if it is a rival.
    pub tormentor: (String, Option<Seat>),
    pub shots: Vec<Shot>,
    pub gear: Gear,
    pub loadout: Arc<Loadout>,
    /// The hero's experience: (on entering, gained in this run).
    pub experience: (u32, u32),
    pub kills: u32,
    /// The number of drops that this hero was the first to pick up, indexed by rarity.
    pub finds: [u16; 5],
    pub met: Encounters,
    /// The hero's own clock: the last tick simulated for it, which follows the tick on its player's screen. Its status
    /// effects, passives and potion cooldown run on this clock.
    pub seen: u32,
    /// Hazards miss the hero until `client_tick` reaches this tick.
    pub untouchable_until: u32,
    /// The server ticks on which the hero's last dash makes rivals' attacks miss. Late inputs can make the dash last
    /// longer, but do not extend this range.
    pub dash_cover: Range<u32>,
    /// The server tick from which a dodge can give i-frames against rivals again.
    pub dodge_cover_ready: u32,
    /// The server tick until which rivals cannot hit the hero, after a rebirth or an automatic revive.
    pub risen_until: u32,
    /// The server tick until which rivals in earshot hear the hero.
    pub heard_until: u32,
    /// The targets that the current move has already hit.
    pub struck: Vec<ThingId>,
    /// The potion cooldown as it is shown to the player, in server ticks: (start, end).
    pub potion_wait: (u32, u32),
    /// The client tick on which the potion cooldown ends.
    pub potion_ready: u32,
    /// The server tick on which extraction began. Extraction must last its full time on both the server's clock and the
    /// hero's.
    pub extracting_since: Option<u32>,
    pub extracting_since_seen: u32,
    pub abandoned_since: Option<u32>,
    pub trail: Arc<Vec<Tile>>,
    pub exits_found: Vec<Tile>,
    /// The name of whatever took the last of the hero's health.
    pub killer: Option<String>,
    /// The server tick on which the hero was downed, if it is downed now.
    pub downed: Option<u32>,
    /// Whether the hero has been downed at any time in this run.
    pub was_downed: bool,
    /// The teammate whom the hero is reviving, and the server tick on which that began.
    pub helping: Option<(Seat, u32)>,
    pub helping_since_seen: u32,
    pub ping: Option<LastPing>,
    pub is_searching: bool,
    /// The description of the arena match, if the run is one.
    pub contest: Option<ContestCard>,
    /// Whether the player gave up or was disconnected for too long. In the arena this forfeits the match.
    pub has_given_up: bool,
    /// The items that go on the hero's corpse or pack once its result is committed.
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

    /// Returns whether the hero is playing and not downed.
    pub fn is_up(&self) -> bool {
        self.is_inside() && self.downed.is_none()
    }

    pub fn is_downed(&self) -> bool {
        self.is_inside() && self.downed.is_some()
    }

    /// Returns whether the hero's body is still visible in the world.
    pub fn is_present(&self) -> bool {
        !matches!(self.presence, Presence::Watching(_) | Presence::Gone)
    }

    pub fn is_dead(&self) -> bool {
        matches!(self.fate, Some(Fate::Died { .. }))
    }

    /// Returns the hero's position at `tick`, or `None` if it had i-frames against rivals then.
    pub fn exposed_at(&self, tick: u32, now: u32) -> Option<Point> {
        let (position, is_rolling) = self.past.at(tick, now).unwrap_or(self.moment(now));
        (!is_rolling).then_some(position)
    }

    /// Clears the rewind buffer, so that no rival's attack can be rewound to an earlier position.
    pub fn forget_positions(&mut self) {
        self.past = History::new((self.body.position, true));
    }

    /// Subtracts health, triggers a rebirth if one is due, and interrupts extraction. `by` names the killer.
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

    /// Applies a status effect. A slow or a stun is also set in the movement state, so that the client predicts it.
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

    /// Recomputes the stats and the loadout from level, equipment and shrine buffs. Call it when any of them changes.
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

    /// Heals the hero by the Drain stat's percentage of the damage dealt.
    pub fn drain(&mut self, damage: i32, effects: &mut Effects) {
        self.knacks.drained += damage * self.stats[Stat::Drain].max(0);
        self.heal(self.knacks.drained / 100, effects);
        self.knacks.drained %= 100;
    }

    /// Credits a kill: its reward, Leech healing and Tempo cooldown refund. A hero whose run has ended gets nothing,
    /// because its result has already been sent to the store.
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

    /// Returns the health that players may see: no hero is shown dead before its death is committed.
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

    /// Returns the hero's position, and whether it has i-frames against rivals.
    fn moment(&self, now: u32) -> (Point, bool) {
        let is_rolling =
            matches!(self.body.current(), Some(Move::Dodge | Move::Skill)) && self.dash_cover.contains(&now);
        (self.body.position, is_rolling || now < self.risen_until)
    }

    fn total_experience(&self) -> u32 {
        self.experience.0.saturating_add(self.experience.1)
    }
}
