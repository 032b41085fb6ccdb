//! Builds one player's view: the things in range of their hero, and the status of their team.

pub(super) mod fog_of_war;

use protocol::{
    ContestStatus, Gauge, LootEntry, Point, Role, RunStatus, SIGHT_RANGE, Status, StatusFlags, TeammateState,
    TeammateStatus, Thing, TickSpan, View,
};

use self::fog_of_war::FogOfWar;
use super::hero::team::{self, PING_TICKS, REVIVE_TICKS};
use super::hero::{Ending, Hero, HeroState, UseReach};
use super::level::Level;
use super::level::exits::{EXIT_RADIUS, Exit};
use super::quests::tracker;
use super::summary;
use super::world::{Rules, SimContext, World};
use crate::content::Stat;
use crate::mode::Seat;

/// The maximum length of the nearby loot list, which is enough for three full corpses. Any further items appear as the
/// listed ones are taken.
const MAX_LOOT_ENTRIES: usize = 48;
const TYPICAL_THING_COUNT: usize = 128;

/// Builds the view for the player of the hero `me`. `contest` is that hero's standing in an arena match.
pub(super) fn build(world: &World, me: &Hero, contest: Option<ContestStatus>) -> View {
    let World { rules, sim, levels, heroes, .. } = world;
    ViewBuilder { me, heroes, levels, rules, sim, contest }.build()
}

struct ViewBuilder<'a> {
    me: &'a Hero,
    heroes: &'a [Hero],
    levels: &'a [Level],
    rules: &'a Rules,
    sim: &'a SimContext,
    contest: Option<ContestStatus>,
}

impl ViewBuilder<'_> {
    fn build(&self) -> View {
        let me = self.me;
        let viewpoint = team::viewpoint(self.heroes, self.me);
        let now = self.sim.now;
        let level = &self.levels[usize::from(viewpoint.depth)];
        let archetypes = self.sim.archetypes.archetypes();
        let fog = FogOfWar::for_hero(viewpoint, level, self.rules);
        let is_in_range = |thing: &Thing| viewpoint.body.position.within(thing.position, SIGHT_RANGE);
        let is_unfogged = |thing: &Thing| !fog.is_some_and(|fog| fog.hides_thing(thing, &archetypes));
        let is_shown = |thing: &Thing| is_in_range(thing) && is_unfogged(thing);
        let mut things = Vec::with_capacity(TYPICAL_THING_COUNT);
        // `for_each` is much faster than `collect` here, because it runs each of the chained iterators as its own loop.
        level.things(viewpoint.seat, viewpoint.body.position, now).filter(is_in_range).for_each(|it| things.push(it));
        things.retain(is_unfogged);
        things.extend(viewpoint.goals.iter().filter_map(|goal| goal.thing(viewpoint.depth)).filter(is_shown));
        for hero in self.heroes.iter().filter(|hero| hero.depth == viewpoint.depth && hero.is_present()) {
            let flags = StatusFlags::default().with(StatusFlags::ALLY, hero.team == me.team);
            let is_seen = || hero.team == me.team || !fog.is_some_and(|fog| fog.hides_rival(hero, now));
            // An area that follows a hidden rival would give away where the rival is.
            let reveals_hero = |thing: &Thing| {
                matches!(archetypes[usize::from(thing.archetype.0)].role, Role::AreaEffect { follows: Some(_) })
                    && !is_seen()
            };
            let attacks = hero.attacks.things().filter(|thing| is_shown(thing) && !reveals_hero(thing));
            things.extend(attacks.map(|thing| Thing { flags, ..thing }));
            if is_in_range(&hero.thing) && is_seen() {
                things.push(self.with_team_flags(hero));
            }
        }
        View {
            tick: now,
            zone: level.zone.clone(),
            terrain: level.terrain.clone(),
            trail: viewpoint.exploration.trail.clone(),
            archetypes,
            body: viewpoint.body,
            status: Status { me: me.thing.id, run: Some(self.status(viewpoint, level)) },
            loadout: me.loadout.clone(),
            build: me.build_card.clone(),
            team: team::teammates(self.heroes, me).map(|mate| teammate_status(mate, viewpoint, level)).collect(),
            nearby_loot: if me.player.is_searching && me.is_up() { self.loot_entries(level) } else { Vec::new() },
            things,
            has_fog_of_war: fog.is_some(),
        }
    }

    /// Returns a hero's thing with the ally or rival flag that this player should see.
    fn with_team_flags(&self, hero: &Hero) -> Thing {
        let side = if hero.team == self.me.team {
            StatusFlags::ALLY
        } else if self.rules.is_truce(self.sim.now) {
            return hero.thing;
        } else {
            StatusFlags::RIVAL
        };
        Thing {
            flags: hero.thing.flags.with(side, self.rules.ruleset.rivals && hero.seat != self.me.seat),
            ..hero.thing
        }
    }

    fn status(&self, viewpoint: &Hero, level: &Level) -> RunStatus {
        let me = self.me;
        let ruleset = &self.rules.ruleset;
        let teammates = team::teammates(self.heroes, self.me);
        let activity = me.state.shown_activity();
        let revive = me.reviving.map(|revive| revive.channel).or(team::revive_of(self.heroes, me.seat));
        let potion_cooldown = &me.vitals.potion_cooldown.hud_span;
        let found = &viewpoint.exploration.exits_found;
        let pings =
            teammates.chain([me]).filter_map(|hero| hero.player.ping).filter(|last| last.depth == viewpoint.depth);
        RunStatus {
            health: Gauge::new(me.shown_health() as u16, me.stats[Stat::Hp] as u16),
            barrier: me.vitals.barrier.amount as u16,
            potions: Gauge::new(me.inventory.potions, me.inventory.max_potions),
            potion_cooldown: TickSpan { start: potion_cooldown.start, end: potion_cooldown.end },
            crux: me.inventory.crux,
            aether: me.inventory.aether,
            cores: me.inventory.cores,
            has_key: me.inventory.has_key,
            animals: me.inventory.animals.len() as u8,
            exits_open_tick: ruleset.exits_open.0,
            exit_radius: EXIT_RADIUS as u16,
            deadline: self.rules.shows_clock.then_some(self.rules.deadline),
            extracting: activity
                .extracting_since()
                .map(|start| TickSpan { start, end: start + me.extraction_ticks(self.rules) }),
            exits: level.exits.iter().filter_map(Exit::known).filter(|exit| found.contains(&exit.tile)).collect(),
            has_used_map: viewpoint.exploration.is_charted,
            downed: activity.downed_since().map(|start| TickSpan { start, end: start + ruleset.downed.0 }),
            reviving: revive.map(|channel| TickSpan { start: channel.since, end: channel.since + REVIVE_TICKS }),
            spectating: matches!(me.state, HeroState::Spectating(_)).then_some(viewpoint.thing.id),
            pings: pings.filter(|last| self.sim.now < last.since + PING_TICKS).map(|last| last.ping).collect(),
            contest: self.contest,
            tracker: tracker::current(me, &self.levels[0]),
            daily_score: summary::daily_score(me, self.rules),
        }
    }

    fn loot_entries(&self, level: &Level) -> Vec<LootEntry> {
        let items = UseReach::of(self.me, level).lootable_items().take(MAX_LOOT_ENTRIES);
        let name = |owner: Seat| self.heroes[owner.index()].player.name.clone();
        items.map(|(item, owner)| LootEntry { item: item.card(&self.rules.content), owner: owner.map(name) }).collect()
    }
}

fn teammate_status(mate: &Hero, viewpoint: &Hero, level: &Level) -> TeammateStatus {
    let corpse = level.loot.corpses.iter().find(|corpse| corpse.seat == mate.seat && !corpse.items.is_empty());
    let (state, position) = match mate.state.ending() {
        Some(Ending::Died) => {
            let position = corpse.map(|corpse| corpse.thing.position);
            (TeammateState::Dead(position.map(Point::tile)), position)
        }
        Some(Ending::Extracted | Ending::Withdrew) => (TeammateState::LeftAlive, None),
        None => {
            let state = match (mate.state.shown_activity().downed_since(), mate.player.disconnected_since) {
                (Some(_), _) => TeammateState::Downed,
                (None, Some(_)) => TeammateState::Disconnected,
                (None, None) => TeammateState::Active,
            };
            (state, (mate.depth == viewpoint.depth && mate.seat != viewpoint.seat).then_some(mate.body.position))
        }
    };
    let bearing = position.map(|position| viewpoint.body.position.angle_to(position).snapped());
    TeammateStatus { state, health_lost: mate.thing.health_lost, bearing }
}
