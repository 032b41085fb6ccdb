//! Builds one player's view: the things in range of their hero, and the status of their team.

pub(super) mod fog_of_war;

use protocol::{
    ContestStatus, LootEntry, RunStatus, SIGHT_RANGE, Status, StatusFlags, TeammateState, TeammateStatus, Thing, View,
};

use self::fog_of_war::FogOfWar;
use super::tick::interact::{EXIT_RADIUS, Reach};
use super::hero::team::{self, PING_TICKS, REVIVE_TICKS};
use super::hero::{Hero, HeroState};
use super::level::Level;
use super::setup::{Rules, SimContext};
use crate::progression::stats::Stat;

/// The cap on the loot list, which is more than three corpses hold. Further items appear as these are taken.
const MAX_LOOT_ENTRIES: usize = 48;
const TYPICAL_THING_COUNT: usize = 48;

pub(crate) struct ViewBuilder<'a> {
    pub me: &'a Hero,
    pub heroes: &'a [Hero],
    pub levels: &'a [Level],
    pub rules: &'a Rules,
    pub sim: &'a SimContext,
    pub contest: Option<ContestStatus>,
}

impl ViewBuilder<'_> {
    pub fn build(&self) -> View {
        let (me, viewpoint, now) = (self.me, team::viewpoint(self.heroes, self.me), self.sim.now);
        let level = &self.levels[usize::from(viewpoint.depth)];
        let (archetypes, fog) = (self.sim.archetypes.archetypes(), FogOfWar::for_hero(viewpoint, level, self.rules));
        let is_in_range = |thing: &Thing| viewpoint.body.position.within(thing.position, SIGHT_RANGE);
        let is_shown = |thing: &Thing| {
            is_in_range(thing)
                && !fog.is_some_and(|fog| fog.hides_thing(thing, &archetypes[usize::from(thing.archetype.0)].role))
        };
        let mut things = Vec::with_capacity(TYPICAL_THING_COUNT);
        // `for_each` iterates a chain internally, which is much faster than `collect`.
        level.things(viewpoint.seat, now).filter(is_shown).for_each(|it| things.push(it));
        for hero in self.heroes.iter().filter(|hero| hero.depth == viewpoint.depth && hero.is_present()) {
            things.extend(hero.projectiles.iter().map(|shot| shot.thing).filter(is_shown));
            if is_in_range(&hero.thing) && (hero.team == me.team || !fog.is_some_and(|fog| fog.hides_rival(hero, now)))
            {
                things.push(self.with_team_flags(hero));
            }
        }
        View {
            tick: now,
            zone: level.zone.clone(),
            terrain: level.terrain.clone(),
            trail: viewpoint.trail.clone(),
            archetypes,
            body: viewpoint.body,
            status: Status { me: me.thing.id, run: Some(self.status(viewpoint)) },
            loadout: me.loadout.clone(),
            team: team::teammates(self.heroes, me).map(|mate| mate_status(mate, viewpoint, level)).collect(),
            nearby_loot: if me.is_searching && me.is_up() { self.loot_entries(level) } else { Vec::new() },
            things,
            has_fog_of_war: fog.is_some(),
        }
    }

    /// Returns a hero's thing with the ally or rival flag that this player should see.
    fn with_team_flags(&self, hero: &Hero) -> Thing {
        let side = match hero.team == self.me.team {
            true => StatusFlags::ALLY,
            false if self.rules.is_truce(self.sim.now) => return hero.thing,
            false => StatusFlags::RIVAL,
        };
        Thing {
            flags: hero.thing.flags.with(side, self.rules.ruleset.rivals && hero.seat != self.me.seat),
            ..hero.thing
        }
    }

    fn status(&self, viewpoint: &Hero) -> RunStatus {
        let (me, ruleset, teammates) = (self.me, &self.rules.ruleset, team::teammates(self.heroes, self.me));
        let revive_start = me.reviving.map(|(_, since)| since).or(team::revive_started_at(self.heroes, me.seat));
        let pings = teammates.chain([me]).filter_map(|hero| hero.ping).filter(|last| last.depth == viewpoint.depth);
        RunStatus {
            health: (me.shown_health() as u16, me.stats[Stat::Hp] as u16),
            potions: (me.inventory.potions, self.rules.content.loot.belt),
            potion_cooldown: me.potion_cooldown,
            crux: me.inventory.crux,
            aether: me.inventory.aether,
            cores: me.inventory.cores,
            has_key: me.inventory.has_key,
            animals: me.inventory.animals.len() as u8,
            exits_open_tick: ruleset.exits_open.0,
            exit_radius: EXIT_RADIUS as u16,
            deadline: self.rules.shows_clock.then_some(self.rules.deadline),
            extracting: me.extracting_since.map(|since| (since, since + ruleset.extraction.0)),
            exits: viewpoint.exits_found.clone().into(),
            downed: me.downed_since.map(|since| (since, since + ruleset.downed.0)),
            reviving: revive_start.map(|since| (since, since + REVIVE_TICKS)),
            spectating: matches!(me.state, HeroState::Spectating(_)).then_some(viewpoint.thing.id),
            pings: pings.filter(|last| self.sim.now < last.since + PING_TICKS).map(|last| last.ping).collect(),
            contest: self.contest,
        }
    }

    fn loot_entries(&self, level: &Level) -> Vec<LootEntry> {
        let items = Reach::of(self.me, level).lootable_items().take(MAX_LOOT_ENTRIES);
        let name = |owner: crate::mode::Seat| self.heroes[owner.index()].name.clone();
        items.map(|(item, owner)| LootEntry { item: item.card(&self.rules.content), owner: owner.map(name) }).collect()
    }
}

fn mate_status(mate: &Hero, viewpoint: &Hero, level: &Level) -> TeammateStatus {
    let corpse = level.loot.corpses.iter().find(|corpse| corpse.seat == mate.seat && !corpse.items.is_empty());
    let (state, position) = match &mate.outcome {
        Some(_) if mate.is_dead() => {
            let position = corpse.map(|corpse| corpse.thing.position);
            (TeammateState::Dead(position.map(protocol::Point::tile)), position)
        }
        Some(_) => (TeammateState::Out, None),
        None => {
            let standing = match (mate.downed_since, mate.disconnected_since) {
                (Some(_), _) => TeammateState::Downed,
                (None, Some(_)) => TeammateState::Away,
                (None, None) => TeammateState::Active,
            };
            (standing, (mate.depth == viewpoint.depth && mate.seat != viewpoint.seat).then_some(mate.body.position))
        }
    };
    let bearing = position.map(|position| viewpoint.body.position.angle_to(position).snapped());
    TeammateStatus { state, health_lost: mate.thing.health_lost, bearing }
}
