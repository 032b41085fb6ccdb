//! Builds one player's view: the things in range of their hero, and the status of their team.

use protocol::{ContestStatus, Find, Marks, MateStatus, RunStatus, SIGHT_RANGE, Standing, Status, Thing, View};

use super::errand::{EXIT_RADIUS, Reach};
use super::fog_of_war::FogOfWar;
use super::hero::{Hero, Presence};
use super::level::Level;
use super::rules::{Rules, Stage};
use super::team::{self, HELP_TICKS, PING_TICKS};
use crate::stats::Stat;

/// The cap on the loot list, which is more than three corpses hold. Further items appear as these are taken.
const MOST_FINDS: usize = 48;
const USUAL_THINGS: usize = 48;

pub(super) struct Viewer<'a> {
    pub me: &'a Hero,
    pub heroes: &'a [Hero],
    pub levels: &'a [Level],
    pub rules: &'a Rules,
    pub stage: &'a Stage,
    pub contest: Option<ContestStatus>,
}

impl Viewer<'_> {
    pub fn view(&self) -> View {
        let (me, eye, now) = (self.me, team::eye(self.heroes, self.me), self.stage.now);
        let level = &self.levels[usize::from(eye.depth)];
        let (figures, fog) = (self.stage.cast.figures(), FogOfWar::round(eye, level, self.rules));
        let is_in_range = |thing: &Thing| eye.body.position.within(thing.position, SIGHT_RANGE);
        let is_shown = |thing: &Thing| {
            is_in_range(thing)
                && !fog.is_some_and(|fog| fog.hides_thing(thing, &figures[usize::from(thing.figure.0)].role))
        };
        let mut things = Vec::with_capacity(USUAL_THINGS);
        // `for_each` iterates a chain internally, which is much faster than `collect`.
        level.things(eye.seat, now).filter(is_shown).for_each(|it| things.push(it));
        for hero in self.heroes.iter().filter(|hero| hero.depth == eye.depth && hero.is_present()) {
            things.extend(hero.shots.iter().map(|shot| shot.thing).filter(is_shown));
            if is_in_range(&hero.thing) && (hero.team == me.team || !fog.is_some_and(|fog| fog.hides_rival(hero, now)))
            {
                things.push(self.marked(hero));
            }
        }
        View {
            tick: now,
            zone: level.zone.clone(),
            terrain: level.terrain.clone(),
            trail: eye.trail.clone(),
            figures,
            body: eye.body,
            status: Status { me: me.thing.id, run: Some(self.status(eye)) },
            loadout: me.loadout.clone(),
            team: team::mates(self.heroes, me).map(|mate| mate_status(mate, eye, level)).collect(),
            pile: if me.is_searching && me.is_up() { self.pile(level) } else { Vec::new() },
            things,
            has_fog_of_war: fog.is_some(),
        }
    }

    /// Returns a hero's thing with the ally or rival flag that this player should see.
    fn marked(&self, hero: &Hero) -> Thing {
        let side = match hero.team == self.me.team {
            true => Marks::ALLY,
            false if self.rules.is_a_truce(self.stage.now) => return hero.thing,
            false => Marks::RIVAL,
        };
        Thing {
            marks: hero.thing.marks.with(side, self.rules.ruleset.rivals && hero.seat != self.me.seat),
            ..hero.thing
        }
    }

    fn status(&self, eye: &Hero) -> RunStatus {
        let (me, ruleset, mates) = (self.me, &self.rules.ruleset, team::mates(self.heroes, self.me));
        let helping = me.helping.map(|(_, since)| since).or(team::helped_since(self.heroes, me.seat));
        let pings = mates.chain([me]).filter_map(|hero| hero.ping).filter(|last| last.depth == eye.depth);
        RunStatus {
            health: (me.shown_health() as u16, me.stats[Stat::Hp] as u16),
            potions: (me.gear.potions, self.rules.content.loot.belt),
            potion_wait: me.potion_wait,
            crux: me.gear.crux,
            aether: me.gear.aether,
            cores: me.gear.cores,
            has_key: me.gear.has_key,
            animals: me.gear.animals.len() as u8,
            exits_open: ruleset.exits_open.0,
            exit_radius: EXIT_RADIUS as u16,
            deadline: self.rules.shows_clock.then_some(self.rules.deadline),
            extracting: me.extracting_since.map(|since| (since, since + ruleset.extraction.0)),
            exits: eye.exits_found.clone().into(),
            downed: me.downed.map(|since| (since, since + ruleset.downed.0)),
            helping: helping.map(|since| (since, since + HELP_TICKS)),
            watching: matches!(me.presence, Presence::Watching(_)).then_some(eye.thing.id),
            pings: pings.filter(|last| self.stage.now < last.since + PING_TICKS).map(|last| last.ping).collect(),
            contest: self.contest,
        }
    }

    fn pile(&self, level: &Level) -> Vec<Find> {
        let spoils = Reach::of(self.me, level).spoils().take(MOST_FINDS);
        let name = |owner: crate::mode::Seat| self.heroes[owner.index()].name.clone();
        spoils.map(|(item, owner)| Find { item: item.card(&self.rules.content), owner: owner.map(name) }).collect()
    }
}

fn mate_status(mate: &Hero, eye: &Hero, level: &Level) -> MateStatus {
    let corpse = level.treasure.corpses.iter().find(|corpse| corpse.of == mate.seat && !corpse.spoils.is_empty());
    let (standing, place) = match &mate.fate {
        Some(_) if mate.is_dead() => {
            let place = corpse.map(|corpse| corpse.thing.position);
            (Standing::Dead(place.map(protocol::Point::tile)), place)
        }
        Some(_) => (Standing::Out, None),
        None => {
            let standing = match (mate.downed, mate.abandoned_since) {
                (Some(_), _) => Standing::Downed,
                (None, Some(_)) => Standing::Away,
                (None, None) => Standing::Up,
            };
            (standing, (mate.depth == eye.depth && mate.seat != eye.seat).then_some(mate.body.position))
        }
    };
    let bearing = place.map(|place| eye.body.position.angle_to(place).snapped());
    MateStatus { standing, wounds: mate.thing.wounds, bearing }
}
