//! Arena objectives in a dungeon: scoring, win conditions, the closing ring, and each player's result and pay.
//!
//! An arena hero risks nothing, so its run ends without a commit to the store, as a bot's does. A player is released
//! only once their arena result is committed.

use std::cmp::Reverse;

use protocol::{ContestCard, ContestStatus, Fate, Point, TILE, Tile, Victory};

use super::hero::{Hero, Presence};
use super::level::Level;
use super::rules::{Rules, Stage};
use crate::content::{ArenaRules, TICK_RATE};
use crate::mode::{Effects, Placing};
use crate::path::Distances;
use crate::podium::{self, CURTAIN, Departures, Standing};
use crate::stats::Stat;

/// The result heading for a hero in the Delve who died before the roof collapsed.
pub(crate) const SLAIN: &str = "Slain";
/// The radius at which the ring stops closing.
const LAST_RING: u32 = 3;
/// The percentage of maximum health that a hero outside the ring loses per second.
const GLOOM_PERCENT: i32 = 7;
/// The distance from which a hero discovers the level's goal, in a dungeon that must be explored.
const SIGHT: i32 = 9 * TILE;
/// The mean time between falls of rubble in a dungeon with a hidden deadline. It reveals nothing about the deadline.
const TREMOR_TICKS: u32 = 11 * TICK_RATE;

/// How long before a truce ends the heroes are warned.
const TRUCE_WARNING: u32 = 5 * TICK_RATE;

/// The cap on pay, so that forfeiting a match at once pays less than a portal run.
const MOST_CRUX_A_SECOND: u32 = 2;

/// A score and the tick on which it was reached. Greater is better, and the earlier tick wins a tie.
type Merit = (u64, Reverse<u32>);

/// The scoring state of an arena match.
#[derive(Hash)]
pub(super) struct Contest {
    pub departures: Departures,
    /// Each seat's latest score.
    merits: Vec<Merit>,
    /// The tick on which each seat's run ended.
    ended: Vec<Option<u32>>,
    /// The deepest level on which each seat has seen the goal.
    has_seen: Vec<Option<u8>>,
    decided: Option<u32>,
    /// For each level of a race, the walking distance from every tile to the goal.
    courses: Vec<Distances>,
    has_slain_the_boss: bool,
}

/// The read-only state from which an arena match is scored.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub arena: &'a ArenaRules,
    pub rules: &'a Rules,
    pub levels: &'a [Level],
    pub heroes: &'a [Hero],
    pub now: u32,
}

pub(super) fn card(rules: &Rules) -> Option<ContestCard> {
    let ArenaRules { wins, aim, recovers, truce, .. } = rules.ruleset.arena.as_ref()?;
    let levels = rules.ruleset.levels;
    Some(ContestCard { victory: *wins, aim: aim.clone(), levels, recovers: recovers.0 > 0, truce_ends: truce.0 })
}

impl Field<'_> {
    /// Returns the position that a hero on this level should head for.
    fn goal(self, level: &Level, has_treasure: bool) -> Option<Point> {
        let (stairs, exit) = (level.stairs.map(|it| it.position), level.exits.first().map(|it| it.position));
        match self.arena.wins {
            _ if self.arena.closes_from.is_some() => Some(level.heart),
            Victory::Exit => stairs.or(exit),
            Victory::Boss => {
                stairs.or(level.enemies.iter().find(|it| it.species.is_boss()).map(|it| it.thing.position))
            }
            Victory::Treasure if has_treasure => None,
            Victory::Treasure => stairs.or(level.treasure.prize()),
            Victory::Survival | Victory::Score => None,
        }
    }

    /// Returns the ring's radius, in tiles. It starts beyond the furthest corner, and reaches its minimum with a fifth
    /// of the time left.
    fn ring(self) -> Option<u32> {
        let (from, level) = (self.arena.closes_from?.0, &self.levels[0]);
        let (width, height) = level.terrain.size();
        let corners =
            [(0, 0), (width, 0), (0, height), (width, height)].map(|(x, y)| Tile::new(x.into(), y.into()).centre());
        let widest = corners.into_iter().map(|corner| (level.heart.distance(corner) / TILE) as u32).max()?.min(255);
        let until = (self.rules.deadline * 4 / 5).max(from + 1);
        Some(LAST_RING + widest.saturating_sub(LAST_RING) * (until - self.now.clamp(from, until)) / (until - from))
    }

    fn points(self, hero: &Hero) -> u64 {
        let points = self.arena.points;
        u64::from(hero.gear.crux) * u64::from(points.crux) + u64::from(hero.kills) * u64::from(points.kill)
    }
}

impl Contest {
    pub fn new(field: Field) -> Self {
        let course =
            |level: &Level| Distances::on_foot(&level.terrain, field.goal(level, false).map(Point::tile), u16::MAX);
        let (seats, is_a_race) = (field.heroes.len(), field.arena.wins == Victory::Exit);
        Self {
            departures: Departures::new(field.heroes.iter().map(|hero| !hero.is_bot)),
            merits: vec![(0, Reverse(0)); seats],
            ended: vec![None; seats],
            has_seen: vec![None; seats],
            decided: None,
            courses: field.levels.iter().filter(|_| is_a_race).map(course).collect(),
            has_slain_the_boss: false,
        }
    }

    pub fn is_decided(&self) -> bool {
        self.decided.is_some()
    }

    /// Damages the heroes outside the ring, spawns falling rubble, and announces the end of a truce.
    pub fn press(heroes: &mut [Hero], levels: &mut [Level], rules: &Rules, stage: &mut Stage, effects: &mut Effects) {
        let (Some(arena), now) = (&rules.ruleset.arena, stage.now) else { return };
        let ring = Field { arena, rules, levels, heroes, now }
            .ring()
            .filter(|_| now.is_multiple_of(TICK_RATE) && now < rules.deadline);
        if let Some((news, sound)) = truce_news(arena.truce.0, now) {
            heroes.iter().for_each(|hero| hero.notify(news, sound, None, effects));
        }
        for hero in heroes.iter_mut().filter(|hero| hero.is_up()) {
            let level = &mut levels[usize::from(hero.depth)];
            if ring.is_some_and(|ring| !hero.body.position.within(level.heart, ring as i32 * TILE)) {
                let amount = (hero.stats[Stat::Hp] * GLOOM_PERCENT / 100).max(1);
                hero.hurt(amount, "The dark", effects);
                hero.cue(
                    protocol::Cue::Hit { target: hero.thing.id, amount: amount as u16, critical: false, mine: false },
                    effects,
                );
            }
            if !rules.shows_clock && stage.ai.below(if now < rules.deadline { TREMOR_TICKS } else { 3 }) == 0 {
                let spot = hero.body.position + protocol::Angle(stage.ai.below(256) as u8).times(2 * TILE);
                level.dangers.show("fx.rubble", "rumble", spot, stage);
            }
        }
    }

    /// Updates scores and results at the end of a tick. Returns whether the end screen is over, so that all players
    /// must be released.
    pub fn judge(&mut self, field: Field, effects: &mut Effects) -> bool {
        if self.decided.is_none() {
            field.heroes.iter().for_each(|hero| self.weigh(hero, field));
            let is_fallen = |it: &super::enemy::Enemy| it.species.is_boss() && !it.is_alive();
            self.has_slain_the_boss |= field.levels.last().is_some_and(|level| level.enemies.iter().any(is_fallen));
            if let Some((news, sound)) = self.decision(field) {
                self.decided = Some(field.now);
                field.heroes.iter().for_each(|hero| hero.notify(&news, sound, None, effects));
            }
        }
        for hero in field.heroes.iter().filter(|hero| hero.presence == Presence::Gone) {
            if self.departures.is_playing(hero.seat) {
                self.departures.settle(hero.seat, self.placing(hero, field), effects);
            }
        }
        self.decided.is_some_and(|decided| field.now >= decided + CURTAIN)
    }

    pub fn status(&self, hero: &Hero, field: Field) -> ContestStatus {
        let (level, others) =
            (&field.levels[usize::from(hero.depth)], field.heroes.iter().filter(|it| it.team != hero.team));
        let points =
            |hero: &Hero| if field.arena.wins == Victory::Score { self.merit(hero.team, field).0 as u32 } else { 0 };
        let is_known =
            field.arena.charted || field.ring().is_some() || self.has_seen[hero.seat.index()] == Some(hero.depth);
        ContestStatus {
            place: (self.place(hero.team, field), teams(field, Hero::is_inside).count() as u8),
            points: (points(hero), others.map(points).max().unwrap_or(0)),
            goal: field.goal(level, hero.gear.has_treasure).filter(|_| is_known).map(Point::tile),
            ring: field.ring().map(|ring| ring as u8),
            has_treasure: hero.gear.has_treasure,
        }
    }

    fn weigh(&mut self, hero: &Hero, field: Field) {
        let (seat, level, here) = (hero.seat.index(), &field.levels[usize::from(hero.depth)], hero.body.position);
        if field
            .goal(level, false)
            .is_some_and(|goal| here.within(goal, SIGHT) && level.terrain.in_sight(here.tile(), goal.tile()))
        {
            self.has_seen[seat] = Some(hero.depth);
        }
        if !hero.is_inside() {
            self.ended[seat].get_or_insert(field.now);
        }
        let merit = match field.arena.wins {
            _ if hero.has_given_up => 0,
            Victory::Survival => self.ended[seat].map_or(u64::from(u32::MAX) + hero.health.max(0) as u64, u64::from),
            Victory::Exit | Victory::Treasure if is_out(hero) => {
                u64::from(u32::MAX) + u64::from(hero.gear.has_treasure)
            }
            Victory::Score => field.points(hero).min(u32::MAX.into()),
            Victory::Exit if hero.is_inside() => {
                let steps = self.courses[usize::from(hero.depth)].to(here.tile()).unwrap_or(u16::MAX);
                u64::from(hero.depth) << 16 | u64::from(u16::MAX - steps)
            }
            Victory::Treasure => hero.depth.into(),
            Victory::Exit | Victory::Boss => 0,
        };
        if merit != self.merits[seat].0 {
            self.merits[seat] = (merit, Reverse(field.now));
        }
    }

    /// Returns a team's score: the sum of its members' in a match for points, and otherwise its best member's.
    fn merit(&self, team: u8, field: Field) -> Merit {
        let members = field.heroes.iter().filter(|hero| hero.team == team).map(|hero| self.merits[hero.seat.index()]);
        match field.arena.wins {
            Victory::Score => members.fold((0, Reverse(0)), |sum, (points, since)| (sum.0 + points, sum.1.min(since))),
            _ => members.max().unwrap_or_default(),
        }
    }

    fn place(&self, team: u8, field: Field) -> u8 {
        let merit = self.merit(team, field);
        1 + teams(field, |_| true).filter(|&other| self.merit(other, field) > merit).count() as u8
    }

    /// Returns the text and sound to announce if the match is over.
    fn decision(&self, field: Field) -> Option<(String, &'static str)> {
        let is_won = match field.arena.wins {
            Victory::Boss if self.has_slain_the_boss => return Some(("The boss has fallen!".into(), "podium")),
            Victory::Exit => field.heroes.iter().any(is_out),
            Victory::Treasure => field.heroes.iter().any(|hero| is_out(hero) && hero.gear.has_treasure),
            Victory::Survival => teams(field, Hero::is_inside).count() <= 1,
            Victory::Score | Victory::Boss => false,
        };
        let winner = field.heroes.iter().filter(|hero| self.place(hero.team, field) == 1);
        match winner.max_by_key(|hero| self.merits[hero.seat.index()]) {
            Some(winner) if is_won => Some((format!("{} wins!", winner.name), "bell")),
            _ if field.now < field.rules.deadline => None,
            _ if field.rules.shows_clock => Some(("Time is up!".into(), "bell")),
            _ => Some(("The roof comes down!".into(), "boss_die")),
        }
    }

    fn placing(&self, me: &Hero, field: Field) -> Placing {
        let (arena, seconds) = (field.arena, |tick: u32| crate::mode::clock(tick / TICK_RATE));
        let standing = |hero: &Hero| {
            let score = match (arena.wins, self.ended[hero.seat.index()]) {
                _ if hero.has_given_up => "Left".into(),
                (Victory::Score, _) => self.merits[hero.seat.index()].0.to_string(),
                (Victory::Exit, Some(ended)) if is_out(hero) => seconds(ended),
                (Victory::Exit, None) if hero.depth + 1 < field.rules.ruleset.levels => {
                    format!("On level {}", hero.depth + 1)
                }
                (Victory::Exit, None) => format!("{} m to go", u16::MAX - self.merits[hero.seat.index()].0 as u16),
                (Victory::Treasure, _) => format!("Depth {} of {}", hero.depth + 1, field.rules.ruleset.levels),
                (Victory::Boss, _) => format!("{} slain", hero.kills),
                (_, Some(ended)) => format!("Fell at {}", seconds(ended)),
                (_, None) => "Alive".into(),
            };
            Standing { name: hero.name.clone(), place: self.place(hero.team, field), score }
        };
        let (levels, is_out) = (u32::from(field.rules.ruleset.levels), is_out(me));
        let pay = u32::from(arena.pay.get(usize::from(self.place(me.team, field)) - 1).copied().unwrap_or(0));
        let (heading, crux, is_won) = match arena.wins {
            _ if me.has_given_up => (Some("You left"), 0, false),
            Victory::Boss if self.has_slain_the_boss => (Some("Boss slain!"), pay, true),
            Victory::Boss => (Some("Defeated"), 0, false),
            Victory::Treasure if is_out && me.gear.has_treasure => (Some("Treasure!"), pay * levels, true),
            Victory::Treasure if is_out => (Some("Escaped"), pay * u32::from(me.depth) / 2, false),
            Victory::Treasure if me.is_dead() => (Some(SLAIN), 0, false),
            Victory::Treasure => (Some("Buried"), 0, false),
            Victory::Exit if !field.rules.ruleset.rivals && self.merit(me.team, field).0 < u32::MAX.into() => {
                (Some("Too late"), 0, false)
            }
            Victory::Score if self.merit(me.team, field).0 == 0 => (None, 0, false),
            Victory::Exit | Victory::Survival | Victory::Score => (None, pay, false),
        };
        let standings = field.heroes.iter().map(standing).collect();
        let ticks = self.ended[me.seat.index()].or(self.decided).unwrap_or(field.now);
        let crux = crux.min(MOST_CRUX_A_SECOND * ticks / TICK_RATE);
        let mut placing =
            podium::placing(&field.rules.ruleset.name, me.seat, standings, heading, crux, ticks / TICK_RATE);
        placing.podium.is_won |= is_won;
        placing
    }
}

fn truce_news(ends: u32, now: u32) -> Option<(&'static str, &'static str)> {
    match ends.checked_sub(now).filter(|_| ends > 0)? {
        0 => Some(("The truce is over!", "bell")),
        TRUCE_WARNING => Some(("The truce is about to end", "notice")),
        _ => None,
    }
}

fn is_out(hero: &Hero) -> bool {
    hero.fate == Some(Fate::Extracted)
}

/// Returns the teams that have a hero who matches `predicate`.
fn teams(field: Field<'_>, holds: impl Fn(&Hero) -> bool) -> impl Iterator<Item = u8> {
    (0..field.heroes.len() as u8).filter(move |&team| field.heroes.iter().any(|hero| hero.team == team && holds(hero)))
}
