//! A dungeon run: the order of one tick, and what each hero is shown of it.

mod behaviour;
mod combat;
mod danger;
mod enemy;
mod errand;
mod gear;
mod hero;
mod layout;
mod level;
mod rules;
mod settlement;
#[cfg(test)]
mod tests;
mod treasure;

use std::sync::Arc;

use protocol::{Angle, Controls, Fate, Move, Point, Pose, RunStatus, SIGHT_RANGE, Status, TILE, View, slide};

use self::combat::{Fight, Hit};
use self::enemy::Enemy;
use self::errand::{EXIT_RADIUS, Errand};
use self::hero::{Hero, Presence};
use self::level::Level;
pub use self::rules::{ITEM_IDS, MOST_HEROES, Setup, SetupError};
use self::rules::{Rules, Stage};
use self::settlement::settle;
use crate::cast::{follow_body, hold_pose};
use crate::chance::{Dice, Stream};
use crate::content::{Abandoned, Content, TICK_RATE};
use crate::digest::digest;
use crate::mode::{Effect, Effects, Input, MOST_LAG, Mode, Seat};
use crate::stats::Stat;

/// How long a hero is shown falling or fading before the result.
const DEPARTURE_TICKS: u32 = TICK_RATE * 3 / 2;

pub struct Dungeon {
    rules: Rules,
    stage: Stage,
    levels: Vec<Level>,
    /// By seat.
    heroes: Vec<Hero>,
}

impl Dungeon {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        let (rules, mut stage) = (Rules::new(setup, content)?, Stage::new(setup));
        let mut dice = Dice::new(setup.seed, Stream::Map);
        let biomes: Vec<_> = rules.content.biomes.values().collect();
        let biome = *dice.pick(&biomes).expect("content has at least one biome");
        let teams =
            setup.roster.iter().map(|entrant| usize::from(entrant.team) + 1).max().unwrap_or(1).min(MOST_HEROES);
        let levels: Vec<Level> = (0..rules.ruleset.levels)
            .map(|depth| Level::generate(biome, depth, teams, &rules, &mut stage, &mut dice))
            .collect();
        let heroes = (0..).zip(&setup.roster).map(|(seat, entrant)| {
            let position = errand::arrival(&levels[0], entrant.team, seat);
            Hero::new(Seat(seat), entrant, position, &rules.content, &mut stage)
        });
        Ok(Self { heroes: heroes.collect(), rules, stage, levels })
    }

    /// Sets enemies of each kind in turn round the first hero until `count` are alive near it, and heals the heroes.
    /// It stages the fight that the benchmark draws; no input can reach it.
    pub fn keep_crowded(&mut self, count: usize) {
        self.heroes.iter_mut().for_each(|hero| hero.health = hero.stats[Stat::Hp]);
        let (centre, level) = (self.heroes[0].body.position, &mut self.levels[0]);
        let near =
            level.enemies.iter().filter(|enemy| enemy.is_alive() && centre.within(enemy.thing.position, 8 * TILE));
        for species in self.rules.content.enemies.values().cycle().take(count).skip(near.count()) {
            let stride = Angle(self.stage.ai.below(256) as u8).times(TILE / 2);
            let position = (0..self.stage.ai.between(4, 10)).fold(centre, |at, _| slide(&level.terrain, at, stride));
            level.enemies.push(Enemy::new(species, self.rules.strength, position, &mut self.stage));
        }
    }

    /// Everything but the buttons.
    fn obey(&mut self, Seat(seat): Seat, input: &Input, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes } = self;
        let Some(hero) = heroes.get_mut(usize::from(seat)) else { return };
        match (input, &hero.presence) {
            (Input::Connected, _) => hero.abandoned_since = None,
            (Input::Disconnected, _) => hero.abandoned_since = Some(stage.now),
            (Input::Settled, Presence::Settling(fate)) => {
                let pose = if matches!(fate, Fate::Died { .. }) { Pose::Die } else { Pose::Open };
                hold_pose(&mut hero.thing, pose, stage.now);
                hero.presence = Presence::Departing { until: stage.now + DEPARTURE_TICKS };
            }
            (Input::Wear(id), Presence::Inside) => {
                hero.gear.wear(*id);
                hero.refit(&rules.content);
            }
            (Input::Drop(id), Presence::Inside) => {
                Errand { level: &mut levels[usize::from(hero.depth)], hero, rules, stage, effects }.drop_item(*id);
            }
            (Input::GiveUp, Presence::Inside) => settle(hero, died("Despair"), rules, stage, effects),
            _ => {}
        }
    }

    /// One hero's tick. Without buttons the body stands still, so that it takes exactly the steps that the client
    /// predicted, however late they come.
    fn play(&mut self, seat: usize, buttons: Option<(Controls, u8)>, hits: &mut Vec<Hit>, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes } = self;
        let (hero, now) = (&mut heroes[seat], stage.now);
        let level = &mut levels[usize::from(hero.depth)];
        let buttons = if hero.abandoned_since.is_some() { Some((stand_guard(hero, level), 0)) } else { buttons };

        let judged = hero.seen;
        hero.seen = judged.max(now.saturating_sub(buttons.map_or(MOST_LAG, |(_, lag)| lag.min(MOST_LAG)).into()));
        let begun = buttons.and_then(|(controls, _)| {
            let begun = hero.body.step(controls, &hero.loadout.tuning, &level.terrain);
            follow_body(&mut hero.thing, &hero.body, begun, now);
            begun
        });
        if let Some(dash @ (Move::Dodge | Move::Skill)) = begun {
            // In the world's ticks: holding back inputs does not stretch it.
            hero.untouchable_until = now + u32::from(hero.loadout.tuning.moves[dash as usize].ticks);
        }

        let mut fight = Fight { hero, level, rules, stage, effects, hits };
        fight.attack(begun);
        fight.burn();
        let killer = fight.suffer(judged);
        if let Some(fate) = killer.map(|killer| Fate::Died { killer }).or_else(|| due_fate(hero, rules, now)) {
            return settle(hero, fate, rules, stage, effects);
        }
        let controls = buttons.map_or(Controls::NONE, |(controls, _)| controls);
        if (Errand { hero, level, rules, stage, effects }).run(controls) {
            errand::descend(hero, &levels[usize::from(hero.depth) + 1], effects);
        }
    }

    fn keep_time(&mut self, effects: &mut Effects) {
        let now = self.stage.now;
        let news = if now == self.rules.ruleset.exits_open.0.max(1) {
            self.levels.iter_mut().for_each(|level| level.open_exits(&mut self.stage));
            ("The exits are awake.", "exit_open")
        } else if now + 60 * TICK_RATE == self.rules.deadline {
            ("One minute left. Get out!", "alarm")
        } else {
            return;
        };
        self.heroes.iter().for_each(|hero| hero.notify(news.0, news.1, None, effects));
    }
}

fn died(killer: &str) -> Fate {
    Fate::Died { killer: killer.into() }
}

/// The end that time alone has brought a hero to.
fn due_fate(hero: &Hero, rules: &Rules, now: u32) -> Option<Fate> {
    let ruleset = &rules.ruleset;
    if hero.extracting_since.is_some_and(|since| now >= since + ruleset.extraction.0) {
        Some(Fate::Extracted)
    } else if now >= rules.deadline {
        Some(died("The closing portal"))
    } else if hero.abandoned_since.is_some_and(|since| now >= since + ruleset.grace.0) {
        Some(match ruleset.when_abandoned {
            Abandoned::Withdraw => Fate::Withdrew,
            Abandoned::Die => died("A lost connection"),
        })
    } else {
        None
    }
}

/// The buttons of a hero whose player is away: strike at what comes near, and drink when it goes badly.
fn stand_guard(hero: &mut Hero, level: &Level) -> Controls {
    let (here, reach) = (hero.body.position, i32::from(hero.loadout.tuning.attack_reach));
    let mut enemies = level.enemies.iter().filter(|enemy| enemy.is_alive());
    let mut controls = Controls::NONE;
    if let Some(enemy) = enemies.find(|enemy| here.within(enemy.thing.position, reach + enemy.species.radius.0)) {
        hero.body.facing = here.angle_to(enemy.thing.position).snapped();
        controls = Controls::ATTACK | Controls::ABILITY;
    }
    if hero.health * 3 < hero.stats[Stat::Hp] && hero.gear.potions > 0 {
        controls |= Controls::POTION;
    }
    controls
}

impl Mode for Dungeon {
    fn tick_rate(&self) -> u32 {
        TICK_RATE
    }

    fn tick(&self) -> u32 {
        self.stage.now
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        self.stage.now += 1;
        let now = self.stage.now;
        self.keep_time(effects);
        let mut buttons = [None; MOST_HEROES];
        for (seat, input) in inputs {
            match (input, buttons.get_mut(usize::from(seat.0))) {
                (&Input::Controls { controls, lag }, Some(slot)) => *slot = slot.or(Some((controls, lag))),
                _ => self.obey(*seat, input, effects),
            }
        }

        for (depth, level) in (0..).zip(&mut self.levels) {
            let here = self.heroes.iter().filter(|hero| hero.depth == depth && hero.is_inside());
            level.stir(&here.map(|hero| hero.body.position).collect::<Vec<Point>>(), &mut self.stage);
            combat::bury_spent(level, now);
        }
        let mut hits = Vec::new();
        for (seat, buttons) in buttons.into_iter().enumerate().take(self.heroes.len()) {
            let depth = self.heroes[seat].depth;
            match self.heroes[seat].presence {
                Presence::Inside => self.play(seat, buttons, &mut hits, effects),
                Presence::Departing { until } if now >= until => {
                    self.heroes[seat].presence = Presence::Gone;
                    effects.push((Seat(seat as u8), Effect::Release));
                }
                _ => {}
            }
            for hit in hits.drain(..) {
                let witnesses =
                    self.heroes.iter().filter(|hero| hero.depth == depth && hero.presence != Presence::Gone);
                for hero in witnesses.filter(|hero| hero.body.position.within(hit.at, SIGHT_RANGE)) {
                    hero.cue(hit.cue(hero.thing.id), effects);
                }
            }
        }
        self.levels.iter_mut().for_each(|level| level.end_tick(now));
        self.heroes.iter_mut().for_each(Hero::end_tick);
    }

    fn view(&self, Seat(seat): Seat) -> Option<View> {
        let (me, now) = (self.heroes.get(usize::from(seat))?, self.stage.now);
        let (level, ruleset) = (&self.levels[usize::from(me.depth)], &self.rules.ruleset);
        let company = self.heroes.iter().filter(|hero| hero.depth == me.depth && hero.presence != Presence::Gone);
        let everything = level.things(now).chain(company.map(|hero| hero.thing));
        let run = RunStatus {
            health: (me.shown_health() as u16, me.stats[Stat::Hp] as u16),
            potions: (me.gear.potions, self.rules.content.loot.belt),
            potion_wait: me.potion_wait,
            crux: me.gear.crux,
            aether: me.gear.aether,
            exits_open: ruleset.exits_open.0,
            exit_radius: EXIT_RADIUS as u16,
            deadline: Some(self.rules.deadline),
            extracting: me.extracting_since.map(|since| (since, since + ruleset.extraction.0)),
            exits: me.exits_found.clone(),
        };
        Some(View {
            tick: now,
            zone: level.zone.clone(),
            terrain: level.terrain.clone(),
            trail: me.trail.clone(),
            figures: self.stage.cast.figures(),
            body: me.body,
            status: Status { me: me.thing.id, run: Some(run) },
            loadout: me.loadout.clone(),
            things: everything.filter(|thing| me.body.position.within(thing.position, SIGHT_RANGE)).collect(),
        })
    }

    fn is_over(&self) -> bool {
        self.heroes.iter().all(|hero| hero.presence == Presence::Gone)
    }

    fn digest(&self) -> u64 {
        digest(&(&self.stage, &self.levels, &self.heroes))
    }
}
