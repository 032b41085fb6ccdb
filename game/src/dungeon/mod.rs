//! A dungeon run: the order of one tick.

mod behaviour;
mod combat;
mod corpse;
mod danger;
mod enemy;
mod errand;
mod fate;
mod gear;
mod hero;
mod history;
mod layout;
mod level;
mod rules;
mod settlement;
mod team;
#[cfg(test)]
mod tests;
mod treasure;
mod view;

use std::sync::Arc;

use protocol::{Angle, Controls, Mate, Move, Point, TILE, View, slide};

use self::combat::{Fight, Hit};
use self::enemy::Enemy;
use self::errand::Errand;
use self::fate::Judge;
use self::hero::{Hero, Presence};
use self::level::Level;
pub use self::rules::{ITEM_IDS, MOST_HEROES, Setup, SetupError};
use self::rules::{Rules, Stage};
use self::view::Viewer;
use crate::cast::follow_body;
use crate::chance::{Dice, Stream};
use crate::content::{Content, TICK_RATE};
use crate::digest::digest;
use crate::mode::{Effects, Input, MOST_LAG, Mode, Seat};
use crate::stats::Stat;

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
        let mut heroes: Vec<Hero> = heroes.collect();
        for seat in 0..heroes.len() {
            let mate = |hero: &Hero| Mate { thing: hero.thing.id, name: hero.name.clone(), bot: hero.is_bot };
            let mates: Vec<Mate> = team::mates(&heroes, &heroes[seat]).map(mate).collect();
            let hero = &mut heroes[seat];
            (hero.is_hired, hero.mates) = (hero.is_bot && mates.iter().any(|mate| !mate.bot), mates);
            hero.refit(&rules.content);
        }
        Ok(Self { rules, stage, levels, heroes })
    }

    /// Sets enemies of each kind in turn round the first hero until `count` are alive near it, and heals the heroes
    /// and brings back any who stray. It stages the fights that the benchmarks measure; no input can reach it.
    pub fn keep_crowded(&mut self, count: usize) {
        let (centre, level) = (self.heroes[0].body.position, &mut self.levels[0]);
        for hero in &mut self.heroes {
            hero.health = hero.stats[Stat::Hp];
            if !centre.within(hero.body.position, 8 * TILE) {
                hero.body.position = centre;
            }
        }
        let near =
            level.enemies.iter().filter(|enemy| enemy.is_alive() && centre.within(enemy.thing.position, 8 * TILE));
        for species in self.rules.content.enemies.values().cycle().take(count).skip(near.count()) {
            let stride = Angle(self.stage.ai.below(256) as u8).times(TILE / 2);
            let position = (0..self.stage.ai.between(4, 10)).fold(centre, |at, _| slide(&level.terrain, at, stride));
            level.enemies.push(Enemy::new(species, self.rules.strength, position, &mut self.stage));
        }
    }

    /// Everything but the buttons.
    fn obey(&mut self, seat: Seat, input: &Input, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes } = self;
        let Some(hero) = heroes.get_mut(seat.index()) else { return };
        let (level, is_up) = (&mut levels[usize::from(hero.depth)], hero.is_up());
        match (input, &hero.presence) {
            (Input::Connected, _) => hero.abandoned_since = None,
            (Input::Disconnected, _) => _ = hero.abandoned_since.get_or_insert(stage.now),
            (Input::Settled, Presence::Settling(_)) => self.judge(effects).announce(seat),
            (Input::GiveUp, Presence::Inside) => self.judge(effects).give_up(seat),
            (&Input::Ping(signal), Presence::Inside) => team::ping(heroes, seat, signal, stage.now, effects),
            (Input::Watch, Presence::Watching(_)) => team::watch_next(heroes, seat, effects),
            (Input::Depart, Presence::Watching(_)) => team::release(hero, effects),
            (Input::Search, _) if is_up => hero.is_searching = true,
            (&Input::Wear(id), _) if is_up => {
                hero.gear.wear(id);
                hero.refit(&rules.content);
            }
            (&Input::Drop(id), _) if is_up => Errand { hero, level, rules, stage, effects }.drop_item(id),
            (&Input::Take(id), _) if is_up => Errand { hero, level, rules, stage, effects }.take(id),
            _ => {}
        }
    }

    /// One hero's tick. Without buttons the body stands still, so that it takes exactly the steps that the client
    /// predicted, however late they come.
    fn play(&mut self, seat: usize, buttons: Option<(Controls, u8)>, hits: &mut Vec<Hit>, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes } = self;
        let (before, rest) = heroes.split_at_mut(seat);
        let Some((hero, after)) = rest.split_first_mut() else { return };
        let (level, now) = (&mut levels[usize::from(hero.depth)], stage.now);
        let others = before.iter_mut().chain(after).filter(|other| other.depth == hero.depth && other.is_inside());
        let (mates, mut rivals): (Vec<_>, Vec<_>) = others.partition(|other| other.team == hero.team);
        rivals.retain(|rival| rival.is_up());
        let buttons =
            if hero.abandoned_since.is_some() { Some((stand_guard(hero, level, &rivals), 0)) } else { buttons };

        let judged = hero.seen;
        hero.seen = judged.max(now.saturating_sub(buttons.map_or(MOST_LAG, |(_, lag)| lag.min(MOST_LAG)).into()));
        let begun = buttons.and_then(|(controls, _)| {
            let begun = hero.body.step(controls, &hero.loadout.tuning, &level.terrain);
            follow_body(&mut hero.thing, &hero.body, begun, now);
            begun
        });
        if let Some(dash @ (Move::Dodge | Move::Skill)) = begun {
            // In the ticks on the player's screen, so that it is the same however the inputs are bunched on the way.
            hero.untouchable_until = hero.seen + u32::from(hero.loadout.tuning.moves[dash as usize].ticks);
        }
        let mut fight = Fight { hero, rivals, level, rules, stage, effects, hits };
        fight.attack(begun);
        fight.burn();
        fight.suffer(judged);

        let controls = buttons.map_or(Controls::NONE, |(controls, _)| controls);
        hero.is_searching &= controls.direction().is_none();
        let fallen: Vec<_> = mates.iter().filter(|mate| mate.is_downed()).map(|mate| (mate.thing, mate.seat)).collect();
        if hero.health > 0 && (Errand { hero, level, rules, stage, effects }).run(controls, &fallen) {
            errand::descend(hero, &levels[usize::from(hero.depth) + 1], effects);
        }
    }

    fn judge<'a>(&'a mut self, effects: &'a mut Effects) -> Judge<'a> {
        let Self { rules, stage, levels, heroes } = self;
        Judge { heroes, levels, rules, stage, effects }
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

/// The buttons of a hero whose player is away: strike at what comes near, and drink when it goes badly.
fn stand_guard(hero: &mut Hero, level: &Level, rivals: &[&mut Hero]) -> Controls {
    let (here, reach) = (hero.body.position, i32::from(hero.loadout.tuning.attack_reach));
    let enemies = level.enemies.iter().filter(|enemy| enemy.is_alive());
    let enemies = enemies.map(|enemy| (enemy.thing.position, enemy.species.radius.0));
    let mut threats = enemies.chain(rivals.iter().map(|rival| (rival.body.position, 0)));
    let mut controls = Controls::NONE;
    if let Some((threat, _)) = threats.find(|&(threat, radius)| here.within(threat, reach + radius)) {
        hero.body.facing = here.angle_to(threat).snapped();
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
            let here = self.heroes.iter().filter(|hero| hero.depth == depth && hero.is_up());
            level.stir(&here.map(|hero| hero.body.position).collect::<Vec<Point>>(), &mut self.stage);
            combat::bury_spent(level, now);
        }
        let (mut hits, seats) = (Vec::new(), self.heroes.len());
        // Each seat takes its turn to go first, so that none always wins a race for an item.
        for seat in (0..seats).map(|turn| (turn + now as usize) % seats) {
            if self.heroes[seat].is_up() {
                self.play(seat, buttons[seat], &mut hits, effects);
            }
        }
        hits.iter().for_each(|hit| team::witness(&mut self.heroes, hit, &self.rules.content, effects));
        for seat in (0..seats as u8).map(Seat) {
            team::help(&mut self.heroes, seat, now, effects);
            self.judge(effects).weigh(seat);
        }
        self.levels.iter_mut().for_each(|level| level.end_tick(now));
        self.heroes.iter_mut().for_each(|hero| hero.end_tick(now));
    }

    fn view(&self, seat: Seat) -> Option<View> {
        let Self { rules, stage, levels, heroes } = self;
        let me = heroes.get(seat.index()).filter(|hero| hero.presence != Presence::Gone)?;
        Some(Viewer { me, heroes, levels, rules, stage }.view())
    }

    fn is_over(&self) -> bool {
        self.heroes.iter().all(|hero| hero.is_bot || hero.presence == Presence::Gone)
    }

    fn digest(&self) -> u64 {
        digest(&(&self.stage, &self.levels, &self.heroes))
    }
}
