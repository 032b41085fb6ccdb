//! The dungeon game mode: its state, and the order of the updates in one tick.

mod ailment;
mod assault;
mod behaviour;
mod contest;
mod corpse;
mod danger;
mod defence;
mod enemy;
mod errand;
mod fate;
mod fight;
mod fixtures;
mod fog_of_war;
mod furnish;
mod gear;
mod hero;
mod history;
mod knacks;
mod lag_compensation;
mod layout;
mod level;
mod offence;
mod rules;
mod scent;
mod settlement;
mod team;
#[cfg(test)]
mod tests;
mod treasure;
mod view;

use std::collections::btree_map::Entry;
use std::sync::Arc;

use protocol::{Angle, Controls, Mate, Point, Rarity, SIGHT_RANGE, TILE, View, slide};

use self::behaviour::EYESIGHT;
pub(crate) use self::contest::SLAIN;
use self::contest::{Contest, Field};
use self::enemy::Enemy;
use self::errand::Errand;
use self::fate::Judge;
use self::fight::{Fight, Hit};
use self::hero::{Hero, Presence};
use self::level::Level;
pub use self::rules::{ITEM_IDS, MOST_HEROES, Setup, Terms};
use self::rules::{Rules, Stage};
use self::view::Viewer;
use crate::cast::follow_body;
use crate::chance::{Dice, Stream};
use crate::codex::Subject;
use crate::content::{Content, TICK_RATE};
use crate::digest::digest;
use crate::mode::{Effects, Input, MOST_LAG, Mode, Seat, SetupError, Shown};
use crate::stats::Stat;

/// One dungeon run, or one arena match that is played in a dungeon.
pub struct Dungeon {
    rules: Rules,
    stage: Stage,
    levels: Vec<Level>,
    /// Indexed by seat.
    heroes: Vec<Hero>,
    contest: Option<Contest>,
}

/// Returns the context for scoring an arena match, or `None` if the run is not one.
fn field<'a>(rules: &'a Rules, stage: &Stage, levels: &'a [Level], heroes: &'a [Hero]) -> Option<Field<'a>> {
    Some(Field { arena: rules.ruleset.arena.as_ref()?, rules, levels, heroes, now: stage.now })
}

impl Dungeon {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        let (rules, mut stage) = (Rules::new(setup, content)?, Stage::new(setup));
        let mut dice = Dice::new(setup.seed, Stream::Map);
        let biomes: Vec<_> = rules.content.biomes.keys().collect();
        let biome = *dice.pick(&biomes).expect("content has at least one biome");
        let teams =
            setup.roster.iter().map(|entrant| usize::from(entrant.team) + 1).max().unwrap_or(1).min(MOST_HEROES);
        let mut cages = Dice::new(setup.seed, Stream::Cage);
        let levels: Vec<Level> = (0..rules.ruleset.levels)
            .map(|depth| furnish::furnish(biome, depth, teams, &rules, &mut stage, [&mut dice, &mut cages]))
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
            hero.met.insert((Subject::Biome, biome.clone()), 1);
            hero.contest = contest::card(&rules);
            hero.gear.potions_brought *= u8::from(hero.contest.is_none());
            hero.refit(&rules.content);
        }
        let contest = field(&rules, &stage, &levels, &heroes).map(Contest::new);
        Ok(Self { rules, stage, levels, heroes, contest })
    }

    /// Returns the view for `seat`, or `None` if the seat is empty or its player has left.
    pub fn view(&self, seat: Seat) -> Option<View> {
        let Self { rules, stage, levels, heroes, .. } = self;
        let me = heroes.get(seat.index()).filter(|hero| hero.presence != Presence::Gone)?;
        let contest = self.contest.as_ref().zip(field(rules, stage, levels, heroes));
        let contest = contest.map(|(contest, field)| contest.status(me, field));
        Some(Viewer { me, heroes, levels, rules, stage, contest }.view())
    }

    /// Benchmark set-up: spawns the biome's enemies in rotation around the first hero until `count` are alive near it,
    /// heals the heroes and teleports back any who have strayed. No input can trigger it.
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
        let content = &self.rules.content;
        let biomes = content.biomes.values().filter(|(biome, _)| biome.name == level.zone.name);
        let kinds = biomes.flat_map(|(biome, _)| biome.enemies.keys()).map(|id| &content.enemies[id]);
        for species in kinds.collect::<Vec<_>>().into_iter().cycle().take(count).skip(near.count()) {
            let stride = Angle(self.stage.ai.below(256) as u8).times(TILE / 2);
            let position = (0..self.stage.ai.between(4, 10)).fold(centre, |at, _| slide(&level.terrain, at, stride));
            level.enemies.push(Enemy::new(species, None, self.rules.strength, position, &mut self.stage));
        }
    }

    /// Benchmark set-up: heals the first level's boss, and teleports it to the first hero if they are far apart.
    pub fn keep_boss_near(&mut self) {
        let (hero, Level { enemies, terrain, .. }) = (self.heroes[0].body.position, &mut self.levels[0]);
        for boss in enemies.iter_mut().filter(|enemy| enemy.species.is_boss()) {
            (boss.health, boss.home) = (boss.most_health - 1, hero);
            if !hero.within(boss.thing.position, 5 * TILE) {
                boss.thing.position = slide(terrain, hero, Point::new(TILE / 2, 0));
            }
        }
    }

    /// Applies one input other than `Input::Controls`.
    fn obey(&mut self, seat: Seat, input: &Input, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes, .. } = self;
        let Some(hero) = heroes.get_mut(seat.index()) else { return };
        let (level, is_up) = (&mut levels[usize::from(hero.depth)], hero.is_up());
        match (input, &hero.presence) {
            (Input::Connected, _) => hero.abandoned_since = None,
            (Input::Disconnected, _) => _ = hero.abandoned_since.get_or_insert(stage.now),
            (Input::Settled, _) if let Some(contest) = &mut self.contest => contest.departures.release(seat, effects),
            _ if self.contest.as_ref().is_some_and(Contest::is_decided) => {}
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
            (&Input::Sell(id), _) if is_up => Errand { hero, level, rules, stage, effects }.sell(id),
            (&Input::Sold(id), _) => Errand { hero, level, rules, stage, effects }.collect(id),
            _ => {}
        }
    }

    /// Updates the enemies, then each hero, then damage over time, revives and outcomes.
    fn fight(&mut self, buttons: &[Option<(Controls, u8)>], effects: &mut Effects) {
        let now = self.stage.now;
        for (depth, level) in (0..).zip(&mut self.levels) {
            let here = self.heroes.iter().filter(|hero| hero.depth == depth && hero.is_up());
            level.stir(&here.map(|hero| hero.body.position).collect::<Vec<Point>>(), &self.rules, &mut self.stage);
        }
        let (mut hits, seats) = (Vec::new(), self.heroes.len());
        // The first seat rotates each tick, so that no seat always wins a race for an item.
        for seat in (0..seats).map(|turn| (turn + now as usize) % seats) {
            self.play(seat, buttons[seat], &mut hits, effects);
        }
        self.apply_damage_over_time(&mut hits, effects);
        for hit in &hits {
            team::witness(&mut self.heroes, hit, &self.levels[usize::from(hit.depth)], &self.rules, now, effects);
        }
        self.spread_news(effects);
        for seat in (0..seats as u8).map(Seat) {
            team::help(&mut self.heroes, seat, now, effects);
            self.judge(effects).weigh(seat);
        }
    }

    /// Moves the heroes after an arena match is decided. They cannot attack or interact.
    fn mill_about(&mut self, buttons: &[Option<(Controls, u8)>]) {
        for (hero, (controls, _)) in self.heroes.iter_mut().zip(buttons).filter_map(|(hero, it)| Some((hero, (*it)?))) {
            if hero.is_up() {
                let begun =
                    hero.body.step(controls, &hero.loadout.tuning, &self.levels[usize::from(hero.depth)].terrain);
                follow_body(&mut hero.thing, &hero.body, begun, self.stage.now);
            }
        }
    }

    /// Updates one hero. Without an input the hero waits for up to [`MAX_REWIND_TICKS`] ticks, so that it takes exactly
    /// the steps that the client predicted.
    fn play(&mut self, seat: usize, buttons: Option<(Controls, u8)>, hits: &mut Vec<Hit>, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes, .. } = self;
        let (before, rest) = heroes.split_at_mut(seat);
        let Some((hero, after)) = rest.split_first_mut() else { return };
        let (level, now) = (&mut levels[usize::from(hero.depth)], stage.now);
        if !hero.is_up() {
            lag_compensation::keep_pace(hero, now);
            if hero.shots.is_empty() {
                return;
            }
        }
        let others = before.iter_mut().chain(after).filter(|other| other.depth == hero.depth && other.is_inside());
        let is_spared = |other: &&mut Hero| other.team == hero.team && !(rules.ruleset.friendly_fire && other.is_up());
        let (mates, mut rivals): (Vec<_>, Vec<_>) = others.partition(is_spared);
        rivals.retain(|rival| rival.is_up() && !rules.is_a_truce(now));
        if !hero.is_up() {
            return offence::fly(&mut Fight { hero, rivals, level, rules, stage, effects, hits });
        }
        // A disconnected hero claims the maximum lag, so that the ticks on a reconnecting player's screen have not been
        // simulated yet.
        let buttons =
            if hero.abandoned_since.is_some() { Some((stand_guard(hero, level, &rivals), MOST_LAG)) } else { buttons };

        let mut fight = Fight { hero, rivals, level, rules, stage, effects, hits };
        lag_compensation::catch_up(&mut fight, buttons);
        offence::radiate(&mut fight);
        look_round(hero, level, now, effects);

        let controls = buttons.filter(|_| hero.body.stunned == 0).map_or(Controls::NONE, |(controls, _)| controls);
        hero.is_searching &= controls.direction().is_none();
        let fallen: Vec<_> = mates.iter().filter(|mate| mate.is_downed()).map(|mate| (mate.thing, mate.seat)).collect();
        if hero.health > 0 && (Errand { hero, level, rules, stage, effects }).run(controls, &fallen) {
            errand::descend(hero, &levels[usize::from(hero.depth) + 1], now, effects);
        }
    }

    /// Applies burn and poison damage to enemies, and credits kills of rivals by damage over time, wherever the hero
    /// who caused it now is.
    fn apply_damage_over_time(&mut self, hits: &mut Vec<Hit>, effects: &mut Effects) {
        let Self { rules, stage, levels, heroes, .. } = self;
        for hit in hits.iter().filter(|hit| hit.is_uncredited_kill) {
            if let Some(inflicter) = hit.by {
                heroes[inflicter.index()].credit_kill(hit.earnings, &rules.content, effects);
            }
        }
        for level in levels {
            for index in 0..level.enemies.len() {
                let enemy = &level.enemies[index];
                if let Some(inflicter) = enemy.tormentor
                    && let amount @ 1.. = enemy.ailments.damage(stage.now)
                {
                    let hero = &mut heroes[inflicter.index()];
                    Fight { hero, rivals: Vec::new(), level, rules, stage, effects, hits }.wound(index, amount, false);
                }
            }
        }
    }

    fn judge<'a>(&'a mut self, effects: &'a mut Effects) -> Judge<'a> {
        let Self { rules, stage, levels, heroes, .. } = self;
        Judge { heroes, levels, rules, stage, effects }
    }

    /// Sends each level's announcements to the heroes in range of them.
    fn spread_news(&self, effects: &mut Effects) {
        for hero in &self.heroes {
            let news = self.levels[usize::from(hero.depth)].news.iter();
            for news in news.filter(|news| hero.body.position.within(news.at, SIGHT_RANGE)) {
                hero.notify(&news.text, news.sound, Some(Rarity::Epic), effects);
            }
        }
    }

    /// Opens the exits and sends the one-minute warning when they are due.
    fn keep_time(&mut self, effects: &mut Effects) {
        let now = self.stage.now;
        let news = if now == self.rules.ruleset.exits_open.0.max(1) {
            self.levels.iter_mut().for_each(|level| level.open_exits(&mut self.stage));
            match &self.rules.ruleset.arena {
                Some(arena) if now == 1 => (&*arena.aim, "whistle"),
                _ => ("The exits are awake.", "exit_open"),
            }
        } else if now + 60 * TICK_RATE == self.rules.deadline && self.rules.shows_clock {
            (if self.rules.is_a_contest() { "One minute left." } else { "One minute left. Get out!" }, "alarm")
        } else {
            return;
        };
        self.heroes.iter().for_each(|hero| hero.notify(news.0, news.1, None, effects));
    }
}

/// Twice per second, records the kinds of enemy in view for the codex. Announces a boss when it is first seen.
fn look_round(hero: &mut Hero, level: &Level, now: u32, effects: &mut Effects) {
    let (here, is_due) = (hero.body.position, now.is_multiple_of(TICK_RATE / 2) && !hero.is_bot);
    for Enemy { species, thing, .. } in level.enemies.iter().take_while(|_| is_due).filter(|enemy| !enemy.is_hiding()) {
        let in_view =
            here.within(thing.position, EYESIGHT) && level.terrain.in_sight(here.tile(), thing.position.tile());
        if in_view && let Entry::Vacant(unmet) = hero.met.entry((Subject::Foe, species.id.clone())) {
            unmet.insert(0);
            if species.is_boss() && thing.pose != protocol::Pose::Die {
                hero.notify(format!("{} wakes.", species.name), "boss_roar", Some(Rarity::Epic), effects);
            }
        }
    }
}

/// Returns the controls for a disconnected (AFK) player's hero: turn to and attack anything in reach, and drink a
/// potion below one third of maximum health.
fn stand_guard(hero: &mut Hero, level: &Level, rivals: &[&mut Hero]) -> Controls {
    let (here, reach) = (hero.body.position, i32::from(hero.loadout.tuning.attack_reach));
    let enemies = level.enemies.iter().filter(|enemy| enemy.is_alive() && !enemy.is_hiding());
    let enemies = enemies.map(|enemy| (enemy.thing.position, enemy.species.radius.0));
    let mut threats = enemies.chain(rivals.iter().map(|rival| (rival.body.position, 0)));
    let mut controls = Controls::NONE;
    let is_in_reach = |&(threat, radius): &(Point, i32)| {
        here.within(threat, reach + radius) && level.terrain.in_sight(here.tile(), threat.tile())
    };
    if let Some((threat, _)) = threats.find(is_in_reach) {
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

        Contest::press(&mut self.heroes, &mut self.levels, &self.rules, &mut self.stage, effects);
        match self.contest.as_ref().is_some_and(Contest::is_decided) {
            true => self.mill_about(&buttons),
            false => self.fight(&buttons, effects),
        }
        self.levels.iter_mut().for_each(|level| level.end_tick(now));
        self.heroes.iter_mut().for_each(|hero| hero.end_tick(now));
        if let Some((contest, field)) =
            self.contest.as_mut().zip(field(&self.rules, &self.stage, &self.levels, &self.heroes))
            && contest.judge(field, effects)
        {
            self.heroes.iter_mut().for_each(|hero| team::release(hero, effects));
        }
    }

    fn show(&self, seat: Seat) -> Option<Shown> {
        self.view(seat).map(|view| Shown::World(Box::new(view)))
    }

    fn is_over(&self) -> bool {
        let is_empty = || self.heroes.iter().all(|hero| hero.is_bot || hero.presence == Presence::Gone);
        self.contest.as_ref().map_or_else(is_empty, |contest| contest.departures.are_done())
    }

    fn digest(&self) -> u64 {
        digest(&(&self.stage, &self.levels, &self.heroes, &self.contest))
    }
}
