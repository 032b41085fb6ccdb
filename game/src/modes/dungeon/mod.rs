//! The dungeon game mode: its state, and the order of the updates in one tick.

pub mod bot;
pub(crate) mod combat;
mod enemy;
mod hero;
mod level;
pub(crate) mod mapgen;
mod objectives;
mod result;
mod setup;
mod start;
#[cfg(test)]
mod tests;
mod tick;
mod view;

use std::collections::btree_map::Entry;
use std::sync::Arc;

use protocol::{
    Angle, Command, Controls, NoticeKind, Point, Rarity, SIGHT_RANGE, TILE, Teammate, View, move_and_slide,
};

use self::combat::damage::{CombatContext, DamageEvent};
use self::combat::{hero_attack, lag_compensation};
use self::enemy::Enemy;
use self::enemy::ai::AGGRO_RANGE;
use self::tick::interact::InteractContext;
use self::tick::outcome::OutcomeContext;
use self::hero::{Hero, HeroState, team};
use self::tick::interact;
use self::level::Level;
use self::mapgen::populate;
pub(crate) use self::objectives::SLAIN_HEADING;
use self::objectives::{Contest, ContestContext};
pub use self::result::RunResult;
pub use self::setup::{ITEM_IDS_PER_RUN, MAX_HEROES, MatchOptions, Setup};
use self::setup::{Rules, SimContext};
use self::view::ViewBuilder;
use crate::content::{Content, TICK_RATE};
use crate::core::digest::digest;
use crate::core::entities::sync_with_movement;
use crate::core::rng::{Rng, RngStream};
use crate::mode::{Effects, GameMode, Input, MAX_REWIND_TICKS, PlayerView, Seat, SetupError};
use crate::progression::codex::CodexSubject;
use crate::progression::stats::Stat;

/// One dungeon run, or one arena match that is played in a dungeon.
pub struct Dungeon {
    rules: Rules,
    sim: SimContext,
    levels: Vec<Level>,
    /// Indexed by seat.
    heroes: Vec<Hero>,
    contest: Option<Contest>,
}

/// Returns the context for scoring an arena match, or `None` if the run is not one.
fn contest_context<'a>(
    rules: &'a Rules,
    sim: &SimContext,
    levels: &'a [Level],
    heroes: &'a [Hero],
) -> Option<ContestContext<'a>> {
    Some(ContestContext { arena: rules.ruleset.arena.as_ref()?, rules, levels, heroes, now: sim.now })
}

impl Dungeon {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        let (rules, mut sim) = (Rules::new(setup, content)?, SimContext::new(setup));
        let mut rng = Rng::new(setup.seed, RngStream::Map);
        let biomes: Vec<_> = rules.content.biomes.keys().collect();
        let biome = *rng.pick(&biomes).expect("content has at least one biome");
        let teams =
            setup.roster.iter().map(|character| usize::from(character.team) + 1).max().unwrap_or(1).min(MAX_HEROES);
        let mut cage_rng = Rng::new(setup.seed, RngStream::Cage);
        let levels: Vec<Level> = (0..rules.ruleset.levels)
            .map(|depth| populate::generate_level(biome, depth, teams, &rules, &mut sim, [&mut rng, &mut cage_rng]))
            .collect();
        let heroes = (0..).zip(&setup.roster).map(|(seat, character)| {
            let position = interact::spawn_position(&levels[0], character.team, seat);
            Hero::new(Seat(seat), character, position, &rules.content, &mut sim)
        });
        let mut heroes: Vec<Hero> = heroes.collect();
        for seat in 0..heroes.len() {
            let mate = |hero: &Hero| Teammate { thing: hero.thing.id, name: hero.name.clone(), is_bot: hero.is_bot };
            let teammates: Vec<Teammate> = team::teammates(&heroes, &heroes[seat]).map(mate).collect();
            let hero = &mut heroes[seat];
            (hero.is_ally_bot, hero.teammates) = (hero.is_bot && teammates.iter().any(|mate| !mate.is_bot), teammates);
            hero.encounters.insert((CodexSubject::Biome, biome.clone()), 1);
            hero.contest = objectives::contest_card(&rules);
            hero.inventory.potions_brought *= u8::from(hero.contest.is_none());
            hero.recompute_stats(&rules.content);
        }
        let contest = contest_context(&rules, &sim, &levels, &heroes).map(Contest::new);
        Ok(Self { rules, sim, levels, heroes, contest })
    }

    /// Returns the view for `seat`, or `None` if the seat is empty or its player has left.
    pub fn view(&self, seat: Seat) -> Option<View> {
        let Self { rules, sim, levels, heroes, .. } = self;
        let me = heroes.get(seat.index()).filter(|hero| hero.state != HeroState::Gone)?;
        let contest = self.contest.as_ref().zip(contest_context(rules, sim, levels, heroes));
        let contest = contest.map(|(contest, ctx)| contest.status(me, ctx));
        Some(ViewBuilder { me, heroes, levels, rules, sim, contest }.build())
    }

    /// Benchmark set-up: spawns the biome's enemies in rotation around the first hero until `count` are alive near it,
    /// heals the heroes and teleports back any who have strayed. No input can trigger it.
    pub fn maintain_bench_crowd(&mut self, count: usize) {
        let (centre, level) = (self.heroes[0].body.position, &mut self.levels[0]);
        for hero in &mut self.heroes {
            hero.health = hero.stats[Stat::Hp];
            if !centre.within(hero.body.position, 8 * TILE) {
                hero.body.position = centre;
            }
        }
        let near =
            level.enemies.iter().filter(|enemy| enemy.is_alive() && centre.within(enemy.thing.position, 8 * TILE));
        let content = &self.rules.content;
        let biomes = content.biomes.values().filter(|(biome, _)| biome.name == level.zone.name);
        let kinds = biomes.flat_map(|(biome, _)| biome.enemies.keys()).map(|id| &content.enemies[id]);
        for kind in kinds.collect::<Vec<_>>().into_iter().cycle().take(count).skip(near.count()) {
            let step = Angle(self.sim.ai_rng.below(256) as u8).vector(TILE / 2);
            let position =
                (0..self.sim.ai_rng.between(4, 10)).fold(centre, |at, _| move_and_slide(&level.terrain, at, step));
            level.enemies.push(Enemy::new(kind, None, self.rules.strength, position, &mut self.sim));
        }
    }

    /// Benchmark set-up: heals the first level's boss, and teleports it to the first hero if they are far apart.
    pub fn maintain_bench_boss(&mut self) {
        let (hero, Level { enemies, terrain, .. }) = (self.heroes[0].body.position, &mut self.levels[0]);
        for boss in enemies.iter_mut().filter(|enemy| enemy.kind.is_boss()) {
            (boss.health, boss.home) = (boss.max_health - 1, hero);
            if !hero.within(boss.thing.position, 5 * TILE) {
                boss.thing.position = move_and_slide(terrain, hero, Point::new(TILE / 2, 0));
            }
        }
    }

    /// Applies one input other than `Input::Controls`.
    fn apply_input(&mut self, seat: Seat, input: &Input, effects: &mut Effects) {
        let Self { rules, sim, levels, heroes, .. } = self;
        let Some(hero) = heroes.get_mut(seat.index()) else { return };
        let (level, is_up) = (&mut levels[usize::from(hero.depth)], hero.is_up());
        match (input, &hero.state) {
            (Input::Connected, _) => hero.disconnected_since = None,
            (Input::Disconnected, _) => _ = hero.disconnected_since.get_or_insert(sim.now),
            (Input::ResultCommitted, _) if let Some(contest) = &mut self.contest => {
                contest.results.release(seat, effects)
            }
            _ if self.contest.as_ref().is_some_and(Contest::is_decided) => {}
            (Input::ResultCommitted, HeroState::Committing(_)) => self.outcome_context(effects).reveal_outcome(seat),
            (Input::Command(Command::GiveUp), HeroState::Playing) => self.outcome_context(effects).give_up(seat),
            (&Input::Command(Command::Ping(signal)), HeroState::Playing) => {
                team::ping(heroes, seat, signal, sim.now, effects)
            }
            (Input::Command(Command::SpectateNext), HeroState::Spectating(_)) => {
                team::spectate_next(heroes, seat, effects)
            }
            (Input::Command(Command::StopSpectating), HeroState::Spectating(_)) => team::release(hero, effects),
            (Input::Command(Command::Search), _) if is_up => hero.is_searching = true,
            (&Input::Command(Command::Wear(id)), _) if is_up => {
                hero.inventory.equip(id);
                hero.recompute_stats(&rules.content);
            }
            (&Input::Command(Command::Drop(id)), _) if is_up => {
                InteractContext { hero, level, rules, sim, effects }.drop_item(id)
            }
            (&Input::Command(Command::Take(id)), _) if is_up => {
                InteractContext { hero, level, rules, sim, effects }.take_item(id)
            }
            (&Input::Command(Command::Sell(id)), _) if is_up => {
                InteractContext { hero, level, rules, sim, effects }.sell(id)
            }
            (&Input::SaleCommitted(id), _) => InteractContext { hero, level, rules, sim, effects }.complete_sale(id),
            _ => {}
        }
    }

    /// Updates the enemies, then each hero, then damage over time, revives and outcomes.
    fn step_gameplay(&mut self, buttons: &[Option<(Controls, u8)>], effects: &mut Effects) {
        let now = self.sim.now;
        for (depth, level) in (0..).zip(&mut self.levels) {
            let here = self.heroes.iter().filter(|hero| hero.depth == depth && hero.is_up());
            level.update_enemies(
                &here.map(|hero| hero.body.position).collect::<Vec<Point>>(),
                &self.rules,
                &mut self.sim,
            );
        }
        let (mut hits, seats) = (Vec::new(), self.heroes.len());
        // The first seat rotates each tick, so that no seat always wins a race for an item.
        for seat in (0..seats).map(|turn| (turn + now as usize) % seats) {
            self.update_hero(seat, buttons[seat], &mut hits, effects);
        }
        self.apply_damage_over_time(&mut hits, effects);
        for hit in &hits {
            team::broadcast_hit(&mut self.heroes, hit, &self.levels[usize::from(hit.depth)], &self.rules, now, effects);
        }
        self.send_announcements(effects);
        for seat in (0..seats as u8).map(Seat) {
            team::revive(&mut self.heroes, seat, now, effects);
            self.outcome_context(effects).check_outcome(seat);
        }
    }

    /// Moves the heroes after an arena match is decided. They cannot attack or interact.
    fn post_match_move(&mut self, buttons: &[Option<(Controls, u8)>]) {
        for (hero, (controls, _)) in self.heroes.iter_mut().zip(buttons).filter_map(|(hero, it)| Some((hero, (*it)?))) {
            if hero.is_up() {
                let begun =
                    hero.body.step(controls, &hero.loadout.move_config, &self.levels[usize::from(hero.depth)].terrain);
                sync_with_movement(&mut hero.thing, &hero.body, begun, self.sim.now);
            }
        }
    }

    /// Updates one hero. Without an input the hero waits for up to [`MAX_REWIND_TICKS`] ticks, so that it takes exactly
    /// the steps that the client predicted.
    fn update_hero(
        &mut self,
        seat: usize,
        buttons: Option<(Controls, u8)>,
        hits: &mut Vec<DamageEvent>,
        effects: &mut Effects,
    ) {
        let Self { rules, sim, levels, heroes, .. } = self;
        let (before, rest) = heroes.split_at_mut(seat);
        let Some((hero, after)) = rest.split_first_mut() else { return };
        let (level, now) = (&mut levels[usize::from(hero.depth)], sim.now);
        if !hero.is_up() {
            lag_compensation::advance_inactive_clock(hero, now);
            if hero.projectiles.is_empty() {
                return;
            }
        }
        let others = before.iter_mut().chain(after).filter(|other| other.depth == hero.depth && other.is_playing());
        let is_protected =
            |other: &&mut Hero| other.team == hero.team && !(rules.ruleset.friendly_fire && other.is_up());
        let (teammates, mut rivals): (Vec<_>, Vec<_>) = others.partition(is_protected);
        rivals.retain(|rival| rival.is_up() && !rules.is_truce(now));
        if !hero.is_up() {
            return hero_attack::update_projectiles(&mut CombatContext {
                hero,
                rivals,
                level,
                rules,
                sim,
                effects,
                hits,
            });
        }
        // A disconnected hero claims the maximum lag, so that the ticks on a reconnecting player's screen have not been
        // simulated yet.
        let buttons = if hero.disconnected_since.is_some() {
            Some((afk_controls(hero, level, &rivals), MAX_REWIND_TICKS))
        } else {
            buttons
        };

        let mut ctx = CombatContext { hero, rivals, level, rules, sim, effects, hits };
        lag_compensation::catch_up(&mut ctx, buttons);
        hero_attack::apply_area_passives(&mut ctx);
        update_codex(hero, level, now, effects);

        let controls = buttons.filter(|_| hero.body.stun_ticks == 0).map_or(Controls::NONE, |(controls, _)| controls);
        hero.is_searching &= controls.direction().is_none();
        let downed_teammates: Vec<_> =
            teammates.iter().filter(|mate| mate.is_downed()).map(|mate| (mate.thing, mate.seat)).collect();
        if hero.health > 0 && (InteractContext { hero, level, rules, sim, effects }).update(controls, &downed_teammates)
        {
            interact::descend(hero, &levels[usize::from(hero.depth) + 1], now, effects);
        }
    }

    /// Applies burn and poison damage to enemies, and credits kills of rivals by damage over time, wherever the hero
    /// who caused it now is.
    fn apply_damage_over_time(&mut self, hits: &mut Vec<DamageEvent>, effects: &mut Effects) {
        let Self { rules, sim, levels, heroes, .. } = self;
        for hit in hits.iter().filter(|hit| hit.is_uncredited_kill) {
            if let Some(source) = hit.attacker {
                heroes[source.index()].credit_kill(hit.reward, &rules.content, effects);
            }
        }
        for level in levels {
            for index in 0..level.enemies.len() {
                let enemy = &level.enemies[index];
                if let Some(source) = enemy.dot_source
                    && let amount @ 1.. = enemy.statuses.dot_damage(sim.now)
                {
                    let hero = &mut heroes[source.index()];
                    CombatContext { hero, rivals: Vec::new(), level, rules, sim, effects, hits }
                        .damage_enemy(index, amount, false);
                }
            }
        }
    }

    fn outcome_context<'a>(&'a mut self, effects: &'a mut Effects) -> OutcomeContext<'a> {
        let Self { rules, sim, levels, heroes, .. } = self;
        OutcomeContext { heroes, levels, rules, sim, effects }
    }

    /// Sends each level's announcements to the heroes in range of them.
    fn send_announcements(&self, effects: &mut Effects) {
        for hero in &self.heroes {
            let announcement = self.levels[usize::from(hero.depth)].announcements.iter();
            for announcement in
                announcement.filter(|announcement| hero.body.position.within(announcement.at, SIGHT_RANGE))
            {
                hero.notify(&announcement.text, announcement.kind, Some(Rarity::Epic), effects);
            }
        }
    }

    /// Opens the exits and sends the one-minute warning when they are due.
    fn run_timed_events(&mut self, effects: &mut Effects) {
        let now = self.sim.now;
        let announcement = if now == self.rules.ruleset.exits_open.0.max(1) {
            self.levels.iter_mut().for_each(|level| level.open_exits(&mut self.sim));
            match &self.rules.ruleset.arena {
                Some(arena) if now == 1 => (&*arena.aim, NoticeKind::MatchStart),
                _ => ("The exits are awake.", NoticeKind::ExitsOpen),
            }
        } else if now + 60 * TICK_RATE == self.rules.deadline && self.rules.shows_clock {
            (if self.rules.is_contest() { "One minute left." } else { "One minute left. Get out!" }, NoticeKind::Alarm)
        } else {
            return;
        };
        self.heroes.iter().for_each(|hero| hero.notify(announcement.0, announcement.1, None, effects));
    }
}

/// Twice per second, records the kinds of enemy in view for the codex. Announces a boss when it is first seen.
fn update_codex(hero: &mut Hero, level: &Level, now: u32, effects: &mut Effects) {
    let (here, is_due) = (hero.body.position, now.is_multiple_of(TICK_RATE / 2) && !hero.is_bot);
    for Enemy { kind, thing, .. } in level.enemies.iter().take_while(|_| is_due).filter(|enemy| !enemy.is_hiding()) {
        let in_view =
            here.within(thing.position, AGGRO_RANGE) && level.terrain.in_sight(here.tile(), thing.position.tile());
        if in_view && let Entry::Vacant(entry) = hero.encounters.entry((CodexSubject::Enemy, kind.id.clone())) {
            entry.insert(0);
            if kind.is_boss() && thing.pose != protocol::Pose::Die {
                hero.notify(format!("{} wakes.", kind.name), NoticeKind::BossRoar, Some(Rarity::Epic), effects);
            }
        }
    }
}

/// Returns the controls for a disconnected (AFK) player's hero: turn to and attack anything in reach, and drink a
/// potion below one third of maximum health.
fn afk_controls(hero: &mut Hero, level: &Level, rivals: &[&mut Hero]) -> Controls {
    let (here, reach) = (hero.body.position, i32::from(hero.loadout.move_config.attack_reach));
    let enemies = level.enemies.iter().filter(|enemy| enemy.is_alive() && !enemy.is_hiding());
    let enemies = enemies.map(|enemy| (enemy.thing.position, enemy.kind.radius.0));
    let mut threats = enemies.chain(rivals.iter().map(|rival| (rival.body.position, 0)));
    let mut controls = Controls::NONE;
    let is_in_reach = |&(threat, radius): &(Point, i32)| {
        here.within(threat, reach + radius) && level.terrain.in_sight(here.tile(), threat.tile())
    };
    if let Some((threat, _)) = threats.find(is_in_reach) {
        hero.body.facing = here.angle_to(threat).snapped();
        controls = Controls::ATTACK | Controls::ABILITY;
    }
    if hero.health * 3 < hero.stats[Stat::Hp] && hero.inventory.potions > 0 {
        controls |= Controls::POTION;
    }
    controls
}

impl GameMode for Dungeon {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.sim.now
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        self.sim.now += 1;
        let now = self.sim.now;
        self.run_timed_events(effects);
        let mut buttons = [None; MAX_HEROES];
        for (seat, input) in inputs {
            match (input, buttons.get_mut(usize::from(seat.0))) {
                (&Input::Controls { controls, lag }, Some(slot)) => *slot = slot.or(Some((controls, lag))),
                _ => self.apply_input(*seat, input, effects),
            }
        }

        Contest::apply_ring(&mut self.heroes, &mut self.levels, &self.rules, &mut self.sim, effects);
        match self.contest.as_ref().is_some_and(Contest::is_decided) {
            true => self.post_match_move(&buttons),
            false => self.step_gameplay(&buttons, effects),
        }
        self.levels.iter_mut().for_each(|level| level.end_tick(now));
        self.heroes.iter_mut().for_each(|hero| hero.end_tick(now));
        if let Some((contest, ctx)) =
            self.contest.as_mut().zip(contest_context(&self.rules, &self.sim, &self.levels, &self.heroes))
            && contest.update(ctx, effects)
        {
            self.heroes.iter_mut().for_each(|hero| team::release(hero, effects));
        }
    }

    fn player_view(&self, seat: Seat) -> Option<PlayerView> {
        self.view(seat).map(|view| PlayerView::World(Box::new(view)))
    }

    fn is_over(&self) -> bool {
        let is_empty = || self.heroes.iter().all(|hero| hero.is_bot || hero.state == HeroState::Gone);
        self.contest.as_ref().map_or_else(is_empty, |contest| contest.results.is_done())
    }

    fn digest(&self) -> u64 {
        digest(&(&self.sim, &self.levels, &self.heroes, &self.contest))
    }
}
