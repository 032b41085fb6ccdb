//! Tests of vows, and of the daily run.

use super::*;
use crate::progression::daily::DailyRun;

/// Describes what a vow can change about a dungeon and its hero. It leaves out the pay, and the vows' names.
fn describe(vows: &[&String]) -> (String, u32) {
    let content = content();
    let mut setup = first_run_setup(1.into(), "stable", &content);
    setup.options.vows = vows.iter().map(|&id| id.clone()).collect();
    let World { rules, levels, heroes, .. } = Dungeon::new(&setup, content).unwrap().world;
    let (level, hero) = (&levels[0], &heroes[0]);
    let counts = [level.enemies.len(), level.props.traps.len(), level.exits.len(), level.loot.chests.len()];
    let elites = level.enemies.iter().filter(|enemy| enemy.elite.is_some()).count();
    let clock = (rules.deadline, rules.collapse, rules.ruleset.exits_open.0);
    let dungeon = (counts, elites, level.tuning.enemy_scaling, level.zone.ambient, rules.has_extras);
    (format!("{clock:?} {dungeon:?} {:?} {:?}", hero.stats, hero.inventory.bag_size), level.tuning.riches)
}

#[test]
fn each_vow_changes_the_run_and_raises_the_pay_and_all_of_them_stack() {
    let content = content();
    let (plain, plain_pay) = describe(&[]);
    let mut extra_pay = 0;
    for (id, _) in content.vows() {
        let (changed, pay) = describe(&[id]);
        assert!(changed != plain && pay > plain_pay, "{id}");
        extra_pay += pay - plain_pay;
    }
    assert_eq!(describe(&Vec::from_iter(content.vows().map(|(id, _)| id))).1, plain_pay + extra_pay);
}

#[test]
fn a_days_run_has_one_dungeon_and_one_hero_for_everyone_on_a_server() {
    let content = content();
    let start = |now: i64, secret: u64, name: &str, match_seed: u64| {
        let setup = DailyRun::new(now, secret.into(), &content).setup(name, match_seed.into(), &content);
        let World { levels, heroes, .. } = Dungeon::new(&setup, content.clone()).unwrap().world;
        (Vec::from_iter(levels[0].enemies.iter().map(|it| (it.kind.id.clone(), it.home))), heroes[0].stats)
    };
    let today = start(0, 1, "Ash", 1);
    assert_eq!(start(80_000, 1, "Elm", 2), today);
    assert_ne!(start(90_000, 1, "Ash", 1).0, today.0);
    assert_ne!(start(0, 2, "Ash", 1).0, today.0);
}
