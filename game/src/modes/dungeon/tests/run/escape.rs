//! Checks on many maps that a hero who heeds the collapse's warnings can always reach an open exit.

use std::ops::Range;

use protocol::{DijkstraMap, Tile};

use super::*;
use crate::content::TICK_RATE;
use crate::sim::headless::run_setup;

/// The time that a hero takes to react to a warning.
const REACTION_TICKS: u32 = 2 * TICK_RATE;
/// The time for a straight and a diagonal step, at 48 pixels per second. The slowest class walks at 68.
const STEP_TICKS: [u32; 2] = [10, 14];

/// When a tile is first marked, and when it first falls.
#[derive(Clone, Copy)]
struct Doom {
    marked_at: u32,
    falls_at: u32,
}

/// Takes the portals, their rulesets and the biomes in turn.
fn dungeon(seed: u64, content: &Arc<Content>) -> Dungeon {
    let runs = content.portals.iter().flat_map(|portal| portal.rulesets.iter().map(|ruleset| (&portal.id, ruleset)));
    let (portal, ruleset) = runs.cycle().nth(seed as usize % 60).unwrap();
    let mut setup = run_setup(seed.into(), portal, ruleset, &[1], false, content);
    setup.options.biome = content.biomes.keys().cycle().nth(seed as usize / 5 % 60).cloned();
    Dungeon::new(&setup, content.clone()).unwrap()
}

/// Before the cave-ins, an exit with no lock is a walk away from every place where heroes arrive.
fn check_early_stages(level: &Level) -> Result<(), String> {
    let free = level.exits.iter().filter(|exit| exit.is_usable()).map(|exit| exit.thing.position.tile());
    let distances = DijkstraMap::from_walkable(&level.terrain, free, u16::MAX);
    match level.spawns.iter().find(|spawn| distances.distance(spawn.tile()).is_none()) {
        Some(spawn) => Err(format!("no free exit can be reached from {spawn:?}")),
        None => Ok(()),
    }
}

/// Once they have begun, a hero on any tile who follows the guide as soon as that tile is marked stays ahead of every
/// fall, passes no shut door, and has time to extract.
fn check_cave_ins(level: &Level, last_arrival: u32, step_ticks: [u32; 2]) -> Result<(), String> {
    let cave_ins = level.cave_ins.as_ref().unwrap();
    let index = |tile| level.terrain.index(tile).unwrap();
    let mut dooms: Vec<Option<Doom>> = level.terrain.tiles().map(|_| None).collect();
    for area in &cave_ins.areas {
        for tile in area.area.tiles().filter(|&tile| level.terrain.index(tile).is_some()) {
            let doom = dooms[index(tile)].get_or_insert(Doom { marked_at: area.marked_at, falls_at: area.falls_at });
            *doom = Doom { marked_at: doom.marked_at.min(area.marked_at), falls_at: doom.falls_at.min(area.falls_at) };
        }
    }
    let last_exit =
        level.exits.iter().find(|exit| exit.is_usable() && exit.closes_at.is_none()).ok_or("no last exit")?;
    let goal = last_exit.thing.position.tile();
    let outside = DijkstraMap::from_walkable(&level.terrain, [level.spawns[0].tile()], u16::MAX);
    let locked_in = level.plan.rooms.iter().flat_map(|room| &room.enemy_spots).copied();

    // For each tile, the last tick on which a hero can stand there and still escape.
    let mut latest: Vec<Option<u32>> = vec![None; dooms.len()];
    latest[index(goal)] = Some(last_arrival);
    for start in level.terrain.tiles().filter(|&tile| outside.distance(tile).is_some()).chain(locked_in) {
        let mut route = vec![start];
        let mut steps = cave_ins.escape_route(start);
        while latest[index(*route.last().unwrap())].is_none() {
            route.push(steps.next().ok_or(format!("the guide from {start:?} ends at {:?}", route.last()))?);
        }
        for pair in route.windows(2).rev() {
            let [from, to]: [Tile; 2] = [pair[0], pair[1]];
            if outside.distance(from).is_some() && level.terrain.kind(to).solid {
                return Err(format!("the guide leads through a shut door at {to:?}"));
            }
            let step = step_ticks[usize::from(from.x != to.x && from.y != to.y)];
            let falls_at = dooms[index(from)].map_or(u32::MAX, |doom| doom.falls_at);
            latest[index(from)] = Some(latest[index(to)].unwrap().min(falls_at).saturating_sub(step));
        }
        if let Some(Doom { marked_at, .. }) = dooms[index(start)]
            && latest[index(start)] < Some(marked_at + REACTION_TICKS)
        {
            return Err(format!("{start:?} is marked at {marked_at}, and must be left by {:?}", latest[index(start)]));
        }
    }
    Ok(())
}

fn check_maps(seeds: Range<u64>, step_ticks: [u32; 2]) -> Result<(), String> {
    let content = content();
    for seed in seeds {
        let mut dungeon = dungeon(seed, &content);
        let with_seed = |fault| format!("seed {seed}: {fault}");
        dungeon.world.levels.iter().try_for_each(check_early_stages).map_err(with_seed)?;
        let rules = &dungeon.world.rules;
        let last_arrival = rules.deadline - rules.ruleset.extraction.0 - TICK_RATE;
        let begins_at = rules.collapse.unwrap().start_of(CollapseSchedule::CAVE_INS);
        dungeon.world.sim.now = begins_at - 1;
        while dungeon.tick() <= begins_at {
            dungeon.step(&[], &mut Vec::new());
        }
        for level in &dungeon.world.levels {
            check_cave_ins(level, last_arrival, step_ticks).map_err(with_seed)?;
        }
    }
    Ok(())
}

#[test]
fn a_hero_who_heeds_the_warnings_can_reach_an_open_exit() {
    assert_eq!(check_maps(0..100, STEP_TICKS), Ok(()));
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn a_hero_who_heeds_the_warnings_can_reach_an_open_exit_on_10_000_maps() {
    assert_eq!(check_maps(0..10_000, STEP_TICKS), Ok(()));
}

#[test]
fn a_hero_who_crawls_cannot() {
    assert!(check_maps(0..5, STEP_TICKS.map(|ticks| 4 * ticks)).is_err_and(|fault| fault.contains("must be left")));
}

/// Walks the real rules along the guide that the hero is sent, which the checks above only model.
#[test]
fn following_the_guide_only_when_warned_leads_out_in_the_last_stage() {
    for seed in 0..4 {
        let mut run = TestRun::with_content(content(), |setup, _| setup.seed = seed.into());
        run.skip_to_stage(CollapseSchedule::CAVE_INS);
        let deadline = run.dungeon.world.rules.deadline;
        while run.first_result().is_none() {
            run.level().enemies.clear();
            run.hero().vitals.invulnerable_until = u32::MAX;
            let (here, now) = (run.hero().body.position, run.dungeon.tick());
            let cave_ins = run.level().cave_ins.as_ref().unwrap();
            let is_late = now + 12 * TICK_RATE > deadline;
            let controls = match cave_ins.escape_route(here.tile()).next() {
                Some(next) if is_late || cave_ins.is_unsafe(here.tile(), now) => {
                    Controls::towards(here.angle_to(next.centre()))
                }
                None if is_late => Controls::EXTRACT,
                _ => Controls::NONE,
            };
            run.hold(controls, 1);
        }
        assert_eq!(run.first_result().unwrap().outcome, RunOutcome::Extracted, "seed {seed}");
    }
}
