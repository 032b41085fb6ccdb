//! `Contest`: the objective of every arena game that is played in a dungeon. It keeps the score, ends the match and
//! pays each player. The rules specific to one game are in an [`ArenaGame`].
//!
//! No gear is at stake, so a hero's `RunResult` is never committed to the store. A player can leave the instance only
//! once their `ArenaResult` is committed.

use std::sync::Arc;

use protocol::{ContestCard, ContestStatus, NoticeKind, PodiumRow, Point, TILE};

use super::games::{ArenaGame, Placing, Reward, Victory, teams_playing};
use super::live_deadline::{DeadlineSource, WAITING_DEADLINE};
use super::ring::Ring;
use super::scoreboard::Scoreboard;
use super::standings::{self, END_SCREEN_TICKS, ResultTracker};
use super::{ArenaResult, hidden_deadline};
use crate::content::{ArenaRules, Deadline, PortalTier, Ruleset, TICK_RATE};
use crate::core::rng::Seed;
use crate::mode::{ChainEvent, Effects, Seat};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::loot::DropOrigin;
use crate::modes::dungeon::objective::{Objective, RevealTiming, announce_open_exits};
use crate::modes::dungeon::world::{Rules, SimContext, TICKS_PER_MINUTE, World, digest_fields};
use crate::modes::dungeon::{MatchOptions, RunResult, Setup};

/// A hero who has the level's goal in sight within this distance, in world units, is shown its position from then on.
/// Games with a revealed map or a closing ring show it from the start.
const GOAL_DISCOVERY_RANGE: i32 = 9 * TILE;
/// How long before a truce ends the heroes are warned.
const TRUCE_WARNING_TICKS: u32 = 5 * TICK_RATE;
/// The maximum Crux paid per second played. Without it, winning at once because a rival gives up would earn Crux faster
/// than a portal run.
const MAX_CRUX_PER_SECOND: u32 = 2;

pub(crate) struct Contest {
    game: Box<dyn ArenaGame>,
    arena: ArenaRules,
    options: MatchOptions,
    seed: Seed,
    deadline_source: DeadlineSource,
    ring: Option<Ring>,
    scoreboard: Scoreboard,
    /// Each hero's progress, indexed by seat.
    progress: Vec<Progress>,
    decided_at: Option<u32>,
    results: ResultTracker,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The tick on which the hero's run ended.
    ended_at: Option<u32>,
    /// The deepest level on which the hero has seen the goal.
    goal_seen_depth: Option<u8>,
}

digest_fields!(
    Contest { deadline_source, scoreboard, progress, decided_at, results } except { game, arena, options, seed, ring }
);
digest_fields!(Progress { ended_at, goal_seen_depth });

impl Objective for Contest {
    fn title(&self, ruleset: &Ruleset, _portal: &PortalTier) -> String {
        ruleset.name.clone()
    }

    fn adjust_rules(&self, rules: &mut Rules) {
        let arena = &self.arena;
        let portal = &mut rules.portal;
        portal.rooms = arena.rooms;
        portal.packs = arena.packs;
        portal.strength = arena.strength;
        // Players keep nothing that they find in the arena. Its maps therefore have no Dungeon Compactor (the machine
        // that buys gear) and no caged animals, and nothing drops Aether or Aether Cores.
        portal.compactor_chance = 0;
        portal.cage.chance = 0;
        portal.boss_cores = 0;
        portal.loot_scale.aether = 0;
        rules.ruleset.extra_rooms = [0, 0];
        rules.truce_end_tick = arena.truce.0;
        rules.can_spectate_rivals = true;
        rules.is_map_revealed = arena.reveals_map;
        rules.has_shared_spawn = arena.has_shared_spawn;
        if arena.self_revive_after.0 > 0 {
            rules.self_revives = true;
            rules.ruleset.downed = arena.self_revive_after;
        }
        match arena.deadline {
            Deadline::Minutes(_) => rules.deadline = u32::from(self.options.minutes) * TICKS_PER_MINUTE,
            Deadline::Chain => {
                let chain = rules.content.chains.get(&self.options.chain);
                rules.ruleset.levels = chain.levels;
                rules.portal.rooms = chain.rooms;
                rules.deadline = match self.deadline_source {
                    DeadlineSource::Seed => hidden_deadline::roll_collapse_tick(chain.mean_seconds, self.seed),
                    _ => WAITING_DEADLINE,
                };
                rules.shows_clock = false;
            }
        }
    }

    fn goal_room_count(&self, default_count: usize) -> usize {
        self.game.goal_room_count(default_count)
    }

    fn place_goals(&self, level: &mut Level, goals: &mut Vec<Point>, has_stairs: bool, sim: &mut SimContext) {
        self.game.place_goals(level, goals, has_stairs, sim);
    }

    fn on_start(&mut self, world: &mut World) {
        for level in &world.levels {
            let goal = self.goal(level, false);
            self.game.prepare_level(level, goal);
        }
        let card = ContestCard {
            win_condition: self.arena.win_condition,
            objective: self.arena.objective.clone(),
            levels: world.rules.ruleset.levels,
            self_revives: world.rules.self_revives,
            truce_end_tick: world.rules.truce_end_tick,
        };
        for hero in &mut world.heroes {
            Arc::make_mut(&mut hero.loadout).contest = Some(card.clone());
            // The arena supplies the potions, so drinking one must not be committed to the store.
            hero.inventory.potions_brought = 0;
        }
    }

    fn on_exits_opened(&mut self, world: &mut World, effects: &mut Effects) {
        if world.sim.now == 1 {
            world.notify_all(&self.arena.objective, NoticeKind::MatchStart, effects);
            if self.deadline_source == DeadlineSource::NextBlock {
                let text = format!("Live: the roof falls on a real {} block.", self.options.chain);
                world.notify_all(&text, NoticeKind::Silent, effects);
            }
        } else {
            announce_open_exits(world, effects);
        }
    }

    fn on_last_minute(&mut self, world: &mut World, effects: &mut Effects) {
        world.notify_all("One minute left.", NoticeKind::Alarm, effects);
    }

    fn on_chain_event(&mut self, event: ChainEvent, world: &mut World, effects: &mut Effects) {
        self.deadline_source.apply(event, &self.options.chain, self.seed, world, effects);
    }

    fn before_gameplay(&mut self, world: &mut World, effects: &mut Effects) {
        match world.rules.truce_end_tick.checked_sub(world.sim.now) {
            Some(0) => world.notify_all("The truce is over!", NoticeKind::Bell, effects),
            Some(TRUCE_WARNING_TICKS) => world.notify_all("The truce is about to end", NoticeKind::Info, effects),
            _ => {}
        }
        if let Some(ring) = self.ring {
            ring.damage_heroes(world, effects);
        }
        if !world.rules.shows_clock {
            hidden_deadline::drop_rubble(world);
        }
    }

    fn is_decided(&self) -> bool {
        self.decided_at.is_some()
    }

    /// Drops a percentage of the downed hero's Crux on the floor, for anyone to pick up.
    fn on_hero_downed(&mut self, World { rules, sim, levels, heroes, .. }: &mut World, seat: Seat) {
        let hero = &mut heroes[seat.index()];
        let dropped = hero.inventory.crux * u32::from(self.arena.points.dropped_percent) / 100;
        hero.inventory.crux -= dropped;
        let Level { loot, terrain, .. } = &mut levels[usize::from(hero.depth)];
        loot.scatter_crux(dropped, DropOrigin { from: hero.body.position, terrain, rules }, sim);
    }

    /// Shows the hero's death or exit at once, because it may decide the match on this same tick.
    fn on_run_ended(&mut self, _hero: &Hero, _result: RunResult, _effects: &mut Effects) -> RevealTiming {
        RevealTiming::Now
    }

    fn on_result_committed(&mut self, seat: Seat, effects: &mut Effects) {
        self.results.release(seat, effects);
    }

    fn after_gameplay(&mut self, world: &mut World, effects: &mut Effects) {
        if self.decided_at.is_none() {
            for hero in &world.heroes {
                self.update_score(world, hero);
            }
            if let Some((text, kind)) = self.end_announcement(world) {
                self.decided_at = Some(world.sim.now);
                world.notify_all(&text, kind, effects);
            }
        }
        for hero in world.heroes.iter().filter(|hero| hero.is_gone()) {
            if self.results.is_playing(hero.seat) {
                let result = self.result(world, hero);
                self.results.request_commit(hero.seat, result, effects);
            }
        }
        if self.decided_at.is_some_and(|decided_at| world.sim.now >= decided_at + END_SCREEN_TICKS) {
            for hero in &mut world.heroes {
                hero.leave();
            }
        }
    }

    fn status(&self, world: &World, hero: &Hero) -> Option<ContestStatus> {
        let points = |hero: &Hero| {
            if self.game.counts_points() { self.scoreboard.team_score(hero.team).value as u32 } else { 0 }
        };
        let rivals = world.heroes.iter().filter(|other| other.team != hero.team);
        let has_seen_goal = self.progress[hero.seat.index()].goal_seen_depth == Some(hero.depth);
        let knows_goal = self.arena.reveals_map || self.ring.is_some() || has_seen_goal;
        let has_treasure = hero.inventory.has_treasure;
        Some(ContestStatus {
            place: self.scoreboard.place(hero.team),
            teams_left: teams_playing(world),
            points: points(hero),
            best_rival_points: rivals.map(points).max().unwrap_or(0),
            goal: self.goal(world.level_of(hero), has_treasure).filter(|_| knows_goal).map(Point::tile),
            ring_radius: self.ring.map(|ring| ring.radius_tiles(world)),
            has_treasure,
        })
    }

    fn is_over(&self, _world: &World) -> bool {
        self.results.is_done()
    }
}

impl Contest {
    pub fn new(game: Box<dyn ArenaGame>, arena: &ArenaRules, setup: &Setup) -> Self {
        Self {
            arena: arena.clone(),
            options: setup.options.clone(),
            seed: setup.seed,
            deadline_source: if setup.options.is_live { DeadlineSource::NextBlock } else { DeadlineSource::Seed },
            ring: arena.ring_closes_from.map(|ticks| Ring { close_start_tick: ticks.0 }),
            scoreboard: Scoreboard::new(setup.roster.iter().map(|character| character.team), game.counts_points()),
            progress: vec![Progress::default(); setup.roster.len()],
            decided_at: None,
            results: ResultTracker::new(setup.roster.iter().map(|character| !character.bot)),
            game,
        }
    }

    /// Returns the position that a hero on this level should head for.
    fn goal(&self, level: &Level, has_treasure: bool) -> Option<Point> {
        if self.ring.is_some() { Some(level.centre) } else { self.game.goal(level, has_treasure) }
    }

    fn update_score(&mut self, world: &World, hero: &Hero) {
        let level = world.level_of(hero);
        let goal = self.goal(level, false);
        let progress = &mut self.progress[hero.seat.index()];
        if goal.is_some_and(|goal| level.is_in_view(hero.body.position, goal, GOAL_DISCOVERY_RANGE)) {
            progress.goal_seen_depth = Some(hero.depth);
        }
        if !hero.is_playing() {
            progress.ended_at.get_or_insert(world.sim.now);
        }
        let score = if hero.player.has_given_up { 0 } else { self.game.score(hero, progress.ended_at) };
        self.scoreboard.set(hero.seat, score, world.sim.now);
    }

    /// Returns what to announce if the match is over.
    fn end_announcement(&self, world: &World) -> Option<(String, NoticeKind)> {
        match self.game.victory(world) {
            Some(Victory::Shared(text)) => Some((text.into(), NoticeKind::Victory)),
            Some(Victory::Leader) => {
                let leaders = world.heroes.iter().filter(|hero| self.scoreboard.place(hero.team) == 1);
                let winner = leaders.max_by_key(|hero| self.scoreboard.score(hero.seat))?;
                Some((format!("{} wins!", winner.player.name), NoticeKind::Bell))
            }
            None if world.sim.now < world.rules.deadline => None,
            None if world.rules.shows_clock => Some(("Time is up!".into(), NoticeKind::Bell)),
            None if let DeadlineSource::Block(block) = self.deadline_source => {
                Some((format!("Block {}! The roof comes down!", block.height), NoticeKind::Collapse))
            }
            None => Some(("The roof comes down!".into(), NoticeKind::Collapse)),
        }
    }

    fn placing<'a>(&self, hero: &'a Hero) -> Placing<'a> {
        let place = self.scoreboard.place(hero.team);
        Placing {
            hero,
            score: self.scoreboard.score(hero.seat).value,
            team_score: self.scoreboard.team_score(hero.team).value,
            ended_at: self.progress[hero.seat.index()].ended_at,
            pay: self.arena.pay.get(usize::from(place) - 1).map_or(0, |&pay| pay.into()),
        }
    }

    fn result(&self, world: &World, me: &Hero) -> ArenaResult {
        let standing = |hero: &Hero| PodiumRow {
            name: hero.player.name.clone(),
            place: self.scoreboard.place(hero.team),
            score: if hero.player.has_given_up {
                "Left".into()
            } else {
                self.game.score_text(world, self.placing(hero))
            },
        };
        let standings = world.heroes.iter().map(standing).collect();
        let placing = self.placing(me);
        let reward =
            if me.player.has_given_up { Reward::lost("You left", 0) } else { self.game.reward(world, placing) };
        let ticks = placing.ended_at.or(self.decided_at).unwrap_or(world.sim.now);
        let crux = reward.crux.min(MAX_CRUX_PER_SECOND * ticks / TICK_RATE);
        let game = &world.rules.ruleset.name;
        let mut result = standings::build_result(game, me.seat, standings, reward.heading, crux, ticks / TICK_RATE);
        result.podium.is_won |= reward.is_won;
        result.was_slain = reward.was_slain;
        result
    }
}
