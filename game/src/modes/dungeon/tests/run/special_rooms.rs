//! Tests of special rooms and their offers.

use std::collections::BTreeSet;

use super::*;
use crate::content::TICK_RATE;

/// Returns the first run whose level passes `is_wanted`, with no chests to get in the way.
fn find_run(is_wanted: impl Fn(&Level) -> bool) -> TestRun {
    let mut runs = (0..100).map(|seed: u64| TestRun::with_content(content(), |setup, _| setup.seed = seed.into()));
    let mut run = runs.find(|run| is_wanted(&run.dungeon.world.levels[0])).unwrap();
    run.level().loot.chests.clear();
    run
}

/// Returns a run whose hero stands beside an offer with this art.
fn beside_offer(art: &str) -> TestRun {
    let mut run = find_run(|level| level.offers.iter().any(|offer| offer.def.art == art));
    let offer = run.level().offers.iter().find(|offer| offer.def.art == art).unwrap().thing_for(Seat(0));
    run.stand_beside(offer.position);
    run
}

#[test]
fn every_kind_of_special_room_is_generated() {
    let content = content();
    let mut seen = BTreeSet::new();
    for seed in 0..30 {
        let dungeon = Dungeon::new(&first_run_setup(seed.into(), "unstable", &content), content.clone()).unwrap();
        let rooms = dungeon.world.levels[0].plan.rooms.iter().filter_map(|room| room.special.as_ref());
        seen.extend(rooms.map(|room| room.name.clone()));
    }
    assert!(seen.len() >= 12 && seen.len() == content.special_rooms.rooms.len(), "{seen:?}");
}

#[test]
fn an_offer_takes_its_stated_price_once() {
    let mut run = beside_offer("offer.blood_altar");
    let full = run.hero().vitals.health;
    run.press(Controls::USE);
    run.press(Controls::USE);
    assert_eq!((run.hero().vitals.health, run.hero().build_card.offer.len()), (full * 3 / 4, 3));
    assert_eq!(run.hero().build.boons.choices_waiting, 0);

    let mut run = beside_offer("offer.well");
    for (crux, left, choices) in [(49, 49, 0), (60, 10, 3), (60, 60, 3)] {
        run.hero().inventory.crux = crux;
        run.press(Controls::USE);
        assert_eq!((run.hero().inventory.crux, run.hero().build_card.offer.len()), (left, choices));
    }

    let mut run = beside_offer("offer.cursed_chest");
    run.press(Controls::USE);
    run.hold(Controls::NONE, TICK_RATE);
    assert_eq!(run.hero().build.boons.curses.len(), 1);
    assert!(!run.things(|role| matches!(role, Role::Loot(_))).is_empty());
}

#[test]
fn a_lock_in_fight_bars_the_doors_until_its_last_wave_is_dead() {
    let mut run = beside_offer("offer.gauntlet");
    let barred = |run: &mut TestRun| run.things(|role| *role == Role::Door).iter().any(|door| door.pose != Pose::Open);
    run.press(Controls::USE);
    for wave in 1..=3 {
        run.hold(Controls::NONE, 10);
        assert!(run.was_notified(&format!("Wave {wave} of 3")) && barred(&mut run));
        run.level().enemies.clear();
    }
    run.hold(Controls::NONE, 10);
    assert!(run.level().lock_ins.is_empty() && run.hero().build_card.offer.len() == 3);
    let level = run.level();
    let distances = protocol::DijkstraMap::from_walkable(&level.terrain, [level.spawns[0].tile()], u16::MAX);
    assert!(distances.distance(run.hero().body.position.tile()).is_some());
}

#[test]
fn a_cracked_wall_falls_to_a_blow_and_a_lever_lifts_its_bars() {
    let mut run = find_run(|level| !level.doors.cracked_walls.is_empty());
    let wall = run.level().doors.cracked_walls[0].halves[0].position;
    run.stand_beside(wall);
    let towards = Controls::towards(run.hero().body.position.angle_to(wall));
    assert!(run.level().terrain.kind(wall.tile()).wall);
    run.hold(towards | Controls::ATTACK, TICK_RATE);
    assert!(!run.level().terrain.kind(wall.tile()).solid);

    let mut run = find_run(|level| level.doors.lever_door_things().next().is_some());
    let door = run.level().doors.lever_door_things().next().unwrap().position.tile();
    assert!(run.level().terrain.kind(door).solid);
    for lever in Vec::from_iter(run.level().doors.levers.iter().map(|lever| lever.thing.position)) {
        run.stand_beside(lever);
        run.press(Controls::USE);
    }
    assert!(!run.level().terrain.kind(door).solid);
}
