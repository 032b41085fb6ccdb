//! Arena objectives in a dungeon: scoring, win conditions, the closing ring, and each player's result and pay.
//!
//! An arena hero risks nothing, so its run ends without a commit to the store, as a bot's does. A player is released
//! only once their arena result is committed.

use std::cmp::Reverse;

use protocol::{ContestCard, ContestStatus, NoticeKind, Point, RunOutcome, TILE, Tile, WinCondition};

use super::hero::{Hero, HeroState};
use super::level::Level;
use super::setup::{Rules, SimContext};
use crate::content::{ArenaRules, TICK_RATE};
use crate::core::pathfinding::DijkstraMap;
use crate::mode::Effects;
use crate::modes::arena::ArenaResult;
use crate::modes::arena::standings::{self, END_SCREEN_TICKS, ResultTracker, Standing};
use crate::progression::stats::Stat;

/// The result heading for a hero in the Delve who died before the roof collapsed.
pub(crate) const SLAIN_HEADING: &str = "Slain";
/// The radius at which the ring stops closing.
const MIN_RING_TILES: u32 = 3;
/// The percentage of maximum health that a hero outside the ring loses per second.
const RING_DAMAGE_PERCENT: i32 = 7;
/// The distance from which a hero discovers the level's goal, in a dungeon that must be explored.
const GOAL_DISCOVERY_RANGE: i32 = 9 * TILE;
/// The mean time between falls of rubble in a dungeon with a hidden deadline. It reveals nothing about the deadline.
const MEAN_TREMOR_INTERVAL_TICKS: u32 = 11 * TICK_RATE;

/// How long before a truce ends the heroes are warned.
const TRUCE_WARNING_TICKS: u32 = 5 * TICK_RATE;

/// The cap on pay, so that forfeiting a match at once pays less than a portal run.
const MAX_CRUX_PER_SECOND: u32 = 2;

/// A score and the tick on which it was reached. Greater is better, and the earlier tick wins a tie.
type Score = (u64, Reverse<u32>);

/// The scoring state of an arena match.
#[derive(Hash)]
pub(crate) struct Contest {
    pub results: ResultTracker,
    /// Each seat's latest score.
    scores: Vec<Score>,
    /// The tick on which each seat's run ended.
    ended_at: Vec<Option<u32>>,
    /// The deepest level on which each seat has seen the goal.
    goal_seen_depth: Vec<Option<u8>>,
    decided_at: Option<u32>,
    /// For each level of a race, the walking distance from every tile to the goal.
    goal_distances: Vec<DijkstraMap>,
    is_boss_killed: bool,
}

/// The read-only state from which an arena match is scored.
#[derive(Clone, Copy)]
pub(crate) struct ContestContext<'a> {
    pub arena: &'a ArenaRules,
    pub rules: &'a Rules,
    pub levels: &'a [Level],
    pub heroes: &'a [Hero],
    pub now: u32,
}

pub(crate) fn contest_card(rules: &Rules) -> Option<ContestCard> {
    let ArenaRules { wins, aim, recovers, truce, .. } = rules.ruleset.arena.as_ref()?;
    let levels = rules.ruleset.levels;
    Some(ContestCard {
        win_condition: *wins,
        objective: aim.clone(),
        levels,
        self_revives: recovers.0 > 0,
        truce_end_tick: truce.0,
    })
}

impl ContestContext<'_> {
    /// Returns the position that a hero on this level should head for.
    fn goal(self, level: &Level, has_treasure: bool) -> Option<Point> {
        let (stairs, exit) = (level.stairs.map(|it| it.position), level.exits.first().map(|it| it.position));
        match self.arena.wins {
            _ if self.arena.closes_from.is_some() => Some(level.centre),
            WinCondition::Exit => stairs.or(exit),
            WinCondition::Boss => {
                stairs.or(level.enemies.iter().find(|it| it.kind.is_boss()).map(|it| it.thing.position))
            }
            WinCondition::Treasure if has_treasure => None,
            WinCondition::Treasure => stairs.or(level.loot.treasure_position()),
            WinCondition::Survival | WinCondition::Score => None,
        }
    }

    /// Returns the ring's radius, in tiles. It starts beyond the furthest corner, and reaches its minimum with a fifth
    /// of the time left.
    fn ring_radius(self) -> Option<u32> {
        let (from, level) = (self.arena.closes_from?.0, &self.levels[0]);
        let (width, height) = level.terrain.size();
        let corners =
            [(0, 0), (width, 0), (0, height), (width, height)].map(|(x, y)| Tile::new(x.into(), y.into()).centre());
        let widest = corners.into_iter().map(|corner| (level.centre.distance(corner) / TILE) as u32).max()?.min(255);
        let until = (self.rules.deadline * 4 / 5).max(from + 1);
        Some(
            MIN_RING_TILES
                + widest.saturating_sub(MIN_RING_TILES) * (until - self.now.clamp(from, until)) / (until - from),
        )
    }

    fn points(self, hero: &Hero) -> u64 {
        let points = self.arena.points;
        u64::from(hero.inventory.crux) * u64::from(points.crux) + u64::from(hero.kills) * u64::from(points.kill)
    }
}

impl Contest {
    pub fn new(ctx: ContestContext) -> Self {
        let distances_to_goal = |level: &Level| {
            DijkstraMap::from_walkable(&level.terrain, ctx.goal(level, false).map(Point::tile), u16::MAX)
        };
        let (seats, is_a_race) = (ctx.heroes.len(), ctx.arena.wins == WinCondition::Exit);
        Self {
            results: ResultTracker::new(ctx.heroes.iter().map(|hero| !hero.is_bot)),
            scores: vec![(0, Reverse(0)); seats],
            ended_at: vec![None; seats],
            goal_seen_depth: vec![None; seats],
            decided_at: None,
            goal_distances: ctx.levels.iter().filter(|_| is_a_race).map(distances_to_goal).collect(),
            is_boss_killed: false,
        }
    }

    pub fn is_decided(&self) -> bool {
        self.decided_at.is_some()
    }

    /// Damages the heroes outside the ring, spawns falling rubble, and announces the end of a truce.
    pub fn apply_ring(
        heroes: &mut [Hero],
        levels: &mut [Level],
        rules: &Rules,
        sim: &mut SimContext,
        effects: &mut Effects,
    ) {
        let (Some(arena), now) = (&rules.ruleset.arena, sim.now) else { return };
        let ring = ContestContext { arena, rules, levels, heroes, now }
            .ring_radius()
            .filter(|_| now.is_multiple_of(TICK_RATE) && now < rules.deadline);
        if let Some((text, kind)) = truce_announcement(arena.truce.0, now) {
            heroes.iter().for_each(|hero| hero.notify(text, kind, None, effects));
        }
        for hero in heroes.iter_mut().filter(|hero| hero.is_up()) {
            let level = &mut levels[usize::from(hero.depth)];
            if ring.is_some_and(|ring| !hero.body.position.within(level.centre, ring as i32 * TILE)) {
                let amount = (hero.stats[Stat::Hp] * RING_DAMAGE_PERCENT / 100).max(1);
                hero.take_damage(amount, "The dark", effects);
                hero.send_event(
                    protocol::GameEvent::Hit {
                        target: hero.thing.id,
                        amount: amount as u16,
                        critical: false,
                        mine: false,
                    },
                    effects,
                );
            }
            if !rules.shows_clock
                && sim.ai_rng.below(if now < rules.deadline { MEAN_TREMOR_INTERVAL_TICKS } else { 3 }) == 0
            {
                let spot = hero.body.position + protocol::Angle(sim.ai_rng.below(256) as u8).vector(2 * TILE);
                level.hazards.spawn_effect("fx.rubble", "rumble", spot, sim);
            }
        }
    }

    /// Updates scores and results at the end of a tick. Returns whether the end screen is over, so that all players
    /// must be released.
    pub fn update(&mut self, ctx: ContestContext, effects: &mut Effects) -> bool {
        if self.decided_at.is_none() {
            ctx.heroes.iter().for_each(|hero| self.update_score(hero, ctx));
            let is_dead_boss = |it: &super::enemy::Enemy| it.kind.is_boss() && !it.is_alive();
            self.is_boss_killed |= ctx.levels.last().is_some_and(|level| level.enemies.iter().any(is_dead_boss));
            if let Some((text, kind)) = self.end_announcement(ctx) {
                self.decided_at = Some(ctx.now);
                ctx.heroes.iter().for_each(|hero| hero.notify(&text, kind, None, effects));
            }
        }
        for hero in ctx.heroes.iter().filter(|hero| hero.state == HeroState::Gone) {
            if self.results.is_playing(hero.seat) {
                self.results.request_commit(hero.seat, self.arena_result(hero, ctx), effects);
            }
        }
        self.decided_at.is_some_and(|decided| ctx.now >= decided + END_SCREEN_TICKS)
    }

    pub fn status(&self, hero: &Hero, ctx: ContestContext) -> ContestStatus {
        let (level, others) =
            (&ctx.levels[usize::from(hero.depth)], ctx.heroes.iter().filter(|it| it.team != hero.team));
        let points = |hero: &Hero| {
            if ctx.arena.wins == WinCondition::Score { self.team_score(hero.team, ctx).0 as u32 } else { 0 }
        };
        let is_known = ctx.arena.charted
            || ctx.ring_radius().is_some()
            || self.goal_seen_depth[hero.seat.index()] == Some(hero.depth);
        ContestStatus {
            place: (self.place(hero.team, ctx), teams(ctx, Hero::is_playing).count() as u8),
            points: (points(hero), others.map(points).max().unwrap_or(0)),
            goal: ctx.goal(level, hero.inventory.has_treasure).filter(|_| is_known).map(Point::tile),
            ring_radius: ctx.ring_radius().map(|ring| ring as u8),
            has_treasure: hero.inventory.has_treasure,
        }
    }

    fn update_score(&mut self, hero: &Hero, ctx: ContestContext) {
        let (seat, level, here) = (hero.seat.index(), &ctx.levels[usize::from(hero.depth)], hero.body.position);
        if ctx.goal(level, false).is_some_and(|goal| {
            here.within(goal, GOAL_DISCOVERY_RANGE) && level.terrain.in_sight(here.tile(), goal.tile())
        }) {
            self.goal_seen_depth[seat] = Some(hero.depth);
        }
        if !hero.is_playing() {
            self.ended_at[seat].get_or_insert(ctx.now);
        }
        let score = match ctx.arena.wins {
            _ if hero.has_given_up => 0,
            WinCondition::Survival => {
                self.ended_at[seat].map_or(u64::from(u32::MAX) + hero.health.max(0) as u64, u64::from)
            }
            WinCondition::Exit | WinCondition::Treasure if has_extracted(hero) => {
                u64::from(u32::MAX) + u64::from(hero.inventory.has_treasure)
            }
            WinCondition::Score => ctx.points(hero).min(u32::MAX.into()),
            WinCondition::Exit if hero.is_playing() => {
                let steps = self.goal_distances[usize::from(hero.depth)].distance(here.tile()).unwrap_or(u16::MAX);
                u64::from(hero.depth) << 16 | u64::from(u16::MAX - steps)
            }
            WinCondition::Treasure => hero.depth.into(),
            WinCondition::Exit | WinCondition::Boss => 0,
        };
        if score != self.scores[seat].0 {
            self.scores[seat] = (score, Reverse(ctx.now));
        }
    }

    /// Returns a team's score: the sum of its members' in a match for points, and otherwise its best member's.
    fn team_score(&self, team: u8, ctx: ContestContext) -> Score {
        let members = ctx.heroes.iter().filter(|hero| hero.team == team).map(|hero| self.scores[hero.seat.index()]);
        match ctx.arena.wins {
            WinCondition::Score => {
                members.fold((0, Reverse(0)), |sum, (points, since)| (sum.0 + points, sum.1.min(since)))
            }
            _ => members.max().unwrap_or_default(),
        }
    }

    fn place(&self, team: u8, ctx: ContestContext) -> u8 {
        let score = self.team_score(team, ctx);
        1 + teams(ctx, |_| true).filter(|&other| self.team_score(other, ctx) > score).count() as u8
    }

    /// Returns the text and sound to announce if the match is over.
    fn end_announcement(&self, ctx: ContestContext) -> Option<(String, NoticeKind)> {
        let is_won = match ctx.arena.wins {
            WinCondition::Boss if self.is_boss_killed => {
                return Some(("The boss has fallen!".into(), NoticeKind::Victory));
            }
            WinCondition::Exit => ctx.heroes.iter().any(has_extracted),
            WinCondition::Treasure => ctx.heroes.iter().any(|hero| has_extracted(hero) && hero.inventory.has_treasure),
            WinCondition::Survival => teams(ctx, Hero::is_playing).count() <= 1,
            WinCondition::Score | WinCondition::Boss => false,
        };
        let winner = ctx.heroes.iter().filter(|hero| self.place(hero.team, ctx) == 1);
        match winner.max_by_key(|hero| self.scores[hero.seat.index()]) {
            Some(winner) if is_won => Some((format!("{} wins!", winner.name), NoticeKind::Bell)),
            _ if ctx.now < ctx.rules.deadline => None,
            _ if ctx.rules.shows_clock => Some(("Time is up!".into(), NoticeKind::Bell)),
            _ => Some(("The roof comes down!".into(), NoticeKind::Collapse)),
        }
    }

    fn arena_result(&self, me: &Hero, ctx: ContestContext) -> ArenaResult {
        let (arena, seconds) = (ctx.arena, |tick: u32| crate::core::text::format_duration(tick / TICK_RATE));
        let standing = |hero: &Hero| {
            let score = match (arena.wins, self.ended_at[hero.seat.index()]) {
                _ if hero.has_given_up => "Left".into(),
                (WinCondition::Score, _) => self.scores[hero.seat.index()].0.to_string(),
                (WinCondition::Exit, Some(ended)) if has_extracted(hero) => seconds(ended),
                (WinCondition::Exit, None) if hero.depth + 1 < ctx.rules.ruleset.levels => {
                    format!("On level {}", hero.depth + 1)
                }
                (WinCondition::Exit, None) => format!("{} m to go", u16::MAX - self.scores[hero.seat.index()].0 as u16),
                (WinCondition::Treasure, _) => format!("Depth {} of {}", hero.depth + 1, ctx.rules.ruleset.levels),
                (WinCondition::Boss, _) => format!("{} slain", hero.kills),
                (_, Some(ended)) => format!("Fell at {}", seconds(ended)),
                (_, None) => "Alive".into(),
            };
            Standing { name: hero.name.clone(), place: self.place(hero.team, ctx), score }
        };
        let (levels, has_extracted) = (u32::from(ctx.rules.ruleset.levels), has_extracted(me));
        let pay = u32::from(arena.pay.get(usize::from(self.place(me.team, ctx)) - 1).copied().unwrap_or(0));
        let (heading, crux, is_won) = match arena.wins {
            _ if me.has_given_up => (Some("You left"), 0, false),
            WinCondition::Boss if self.is_boss_killed => (Some("Boss slain!"), pay, true),
            WinCondition::Boss => (Some("Defeated"), 0, false),
            WinCondition::Treasure if has_extracted && me.inventory.has_treasure => {
                (Some("Treasure!"), pay * levels, true)
            }
            WinCondition::Treasure if has_extracted => (Some("Escaped"), pay * u32::from(me.depth) / 2, false),
            WinCondition::Treasure if me.is_dead() => (Some(SLAIN_HEADING), 0, false),
            WinCondition::Treasure => (Some("Buried"), 0, false),
            WinCondition::Exit if !ctx.rules.ruleset.rivals && self.team_score(me.team, ctx).0 < u32::MAX.into() => {
                (Some("Too late"), 0, false)
            }
            WinCondition::Score if self.team_score(me.team, ctx).0 == 0 => (None, 0, false),
            WinCondition::Exit | WinCondition::Survival | WinCondition::Score => (None, pay, false),
        };
        let standings = ctx.heroes.iter().map(standing).collect();
        let ticks = self.ended_at[me.seat.index()].or(self.decided_at).unwrap_or(ctx.now);
        let crux = crux.min(MAX_CRUX_PER_SECOND * ticks / TICK_RATE);
        let mut result =
            standings::build_result(&ctx.rules.ruleset.name, me.seat, standings, heading, crux, ticks / TICK_RATE);
        result.podium.is_won |= is_won;
        result
    }
}

fn truce_announcement(ends: u32, now: u32) -> Option<(&'static str, NoticeKind)> {
    match ends.checked_sub(now).filter(|_| ends > 0)? {
        0 => Some(("The truce is over!", NoticeKind::Bell)),
        TRUCE_WARNING_TICKS => Some(("The truce is about to end", NoticeKind::Info)),
        _ => None,
    }
}

fn has_extracted(hero: &Hero) -> bool {
    hero.outcome == Some(RunOutcome::Extracted)
}

/// Returns the teams that have a hero who matches `predicate`.
fn teams(ctx: ContestContext<'_>, predicate: impl Fn(&Hero) -> bool) -> impl Iterator<Item = u8> {
    (0..ctx.heroes.len() as u8).filter(move |&team| ctx.heroes.iter().any(|hero| hero.team == team && predicate(hero)))
}
