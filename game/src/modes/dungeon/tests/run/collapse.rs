//! Tests of the collapse's stages, and of locked and guarded exits.

use protocol::{EnemyRank, ExitLock, StatusFlags};

use super::*;
use crate::content::TICK_RATE;

/// Returns the share of the clock, in percent, after which a level-1 hero who never moves is first hit.
fn percent_until_attacked(seed: u64, content: &Arc<Content>) -> u32 {
    let setup = first_run_setup(seed.into(), "unstable", content).with_newcomer_easing(content);
    let mut dungeon = Dungeon::new(&setup, content.clone()).unwrap();
    dungeon.step(&[(Seat(0), Input::Connected)], &mut Vec::new());
    while dungeon.world.heroes[0].vitals.health == dungeon.world.heroes[0].stats[Stat::Hp] && !dungeon.is_over() {
        dungeon.step(&[(Seat(0), Input::Controls { controls: Controls::NONE, lag: 0 })], &mut Vec::new());
    }
    100 * dungeon.tick() / dungeon.world.rules.deadline
}

#[test]
fn a_hero_who_stands_still_is_attacked_before_60_percent_of_the_clock() {
    let content = content();
    assert!((0..10).all(|seed| percent_until_attacked(seed, &content) < 60));
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn a_hero_who_stands_still_is_attacked_in_time_on_500_maps() {
    let content = content();
    let mut percents: Vec<u32> = (1001..1501).map(|seed| percent_until_attacked(seed, &content)).collect();
    percents.sort_unstable();
    println!("first attacked after a median of {} % of the clock, and at most {} %", percents[250], percents[499]);
    assert!(percents[499] < 60);
}

#[test]
fn each_stage_unseals_its_own_chests() {
    let mut run = TestRun::new();
    for stage in 1..=CollapseSchedule::FINAL {
        let sealed = |run: &mut TestRun, stage| {
            let seals = run.level().loot.chests.iter().filter_map(|chest| chest.seal.as_ref());
            seals.filter(|seal| seal.kind == level::loot::Seal::Stage(stage)).count()
        };
        assert!(sealed(&mut run, stage) > 0, "stage {stage}");
        run.skip_to_stage(stage);
        assert_eq!(sealed(&mut run, stage), 0, "stage {stage}");
    }
}

#[test]
fn the_hunter_marks_the_richest_hero_and_killing_it_brings_a_boon_and_a_curse() {
    let mut run = TestRun::with_content(content(), |setup, content| {
        *setup = crate::sim::headless::run_setup(1.into(), "unstable", "pve", &[2], false, content);
    });
    run.dungeon.step(&[(Seat(1), Input::Connected)], &mut run.effects);
    run.dungeon.world.heroes[1].inventory.crux = 500;
    run.skip_to_stage(CollapseSchedule::HUNTER);
    run.hold(Controls::NONE, 3 * TICK_RATE);
    let is_marked = run.dungeon.world.heroes.iter().map(|hero| hero.thing.flags.has(StatusFlags::HUNTED));
    assert_eq!(Vec::from_iter(is_marked), [false, true]);

    let index = run.level().enemies.iter().position(|enemy| enemy.is_hunter).unwrap();
    let here = run.hero().body.position;
    run.level().enemies[index].teleport(here);
    assert_eq!(run.things(|role| matches!(role, Role::Enemy { rank: EnemyRank::Hunter, .. })).len(), 1);
    run.kill_enemy(index);
    run.hold(Controls::NONE, 3 * TICK_RATE);
    assert_eq!((run.hero().build.boons.curses.len(), run.hero().build_card.offer.len()), (1, 3));
    assert!(!run.dungeon.world.heroes[1].is_hunted);
}

#[test]
fn a_hero_who_ignores_the_warning_is_buried_and_the_other_exits_close() {
    let mut run = TestRun::new();
    run.skip_to_stage(CollapseSchedule::CAVE_INS);
    let first_to_fall = run.level().plan.fall_order[0];
    let centre = run.level().plan.rooms[first_to_fall].centre.centre();
    run.teleport(centre);
    run.hold(Controls::NONE, 2);
    assert!(!run.things(|role| matches!(role, Role::CaveIn(_))).is_empty());
    assert_eq!(run.things(|role| *role == Role::Guide).len(), 1);
    while run.first_result().is_none() {
        run.level().enemies.clear();
        run.hero().vitals.health = run.hero().stats[Stat::Hp].min(run.hero().vitals.health * 100);
        run.hold(Controls::NONE, 1);
    }
    assert_eq!(run.first_result().unwrap().outcome, died("A cave-in"));
    assert_eq!(run.level().exits.iter().filter(|exit| exit.closes_at.is_none()).count(), 1);
}

#[test]
fn a_disconnected_hero_is_withdrawn_instead_of_buried() {
    let mut run = TestRun::new();
    run.skip_to_stage(CollapseSchedule::CAVE_INS);
    let first_to_fall = run.level().plan.fall_order[0];
    let centre = run.level().plan.rooms[first_to_fall].centre.centre();
    run.teleport(centre);
    run.hero().vitals.invulnerable_until = u32::MAX;
    run.send(Input::Disconnected);
    for _ in 0..25 * TICK_RATE {
        run.level().enemies.clear();
        run.dungeon.step(&[], &mut run.effects);
    }
    assert_eq!(run.first_result().unwrap().outcome, RunOutcome::Withdrew);
}

#[test]
fn a_toll_is_paid_from_what_was_found_and_extracting_draws_a_wave() {
    let mut run = TestRun::new();
    let World { rules, sim, levels, .. } = &mut run.dungeon.world;
    sim.now = rules.ruleset.exits_open.0;
    levels[0].loot.chests.clear();
    levels[0].exits[0].set_lock(Some(ExitLock::Toll(40)), sim);
    levels[0].exits[0].next_wave_at = 0;
    let exit = levels[0].exits[0].thing.position;
    run.teleport(exit);
    run.hero().inventory.crux = 39;
    run.press(Controls::USE);
    run.press(Controls::EXTRACT);
    assert!(run.was_notified("not found enough") && run.level().enemies.is_empty());

    run.hero().inventory.crux = 45;
    run.press(Controls::USE);
    run.press(Controls::EXTRACT);
    assert_eq!((run.hero().inventory.crux, run.level().exits[0].lock()), (5, None));
    assert!(!run.level().enemies.is_empty());
}

#[test]
fn only_a_deeper_portal_has_stairs_and_they_keep_the_clock_and_offer_a_boon() {
    assert!(TestRun::new().level().stairs.is_none());
    let mut run =
        TestRun::with_content(content(), |setup, content| *setup = first_run_setup(1.into(), "stable", content));
    let deadline = run.dungeon.world.rules.deadline;
    let stairs = run.level().stairs.unwrap().position;
    run.teleport(stairs);
    run.press(Controls::USE);
    run.hold(Controls::NONE, 2);
    let [top, deep] = [0, 1].map(|depth| run.dungeon.world.levels[depth].tuning.riches);
    assert_eq!((run.hero().depth, run.hero().build_card.offer.len()), (1, 3));
    assert!(deep > top && run.dungeon.view(Seat(0)).unwrap().status.run.unwrap().deadline == Some(deadline));
}
