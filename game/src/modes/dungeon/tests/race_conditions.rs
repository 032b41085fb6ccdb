//! Property tests of race conditions: events on the same tick, and a disconnection at any step.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::crowd::{GEAR, SWING_EAST, press};
use super::*;

/// Counts the places that each item is in: on a playing hero, on the ground, on a corpse, kept in a result, or
/// destroyed.
fn count_items(run: &TestRun) -> BTreeMap<i64, usize> {
    let World { levels, heroes, .. } = &run.dungeon.world;
    let loot = &levels[0].loot;
    let mut places: Vec<ItemId> = loot.items.iter().map(|(_, item)| item.id).collect();
    places.extend(loot.corpses.iter().flat_map(|corpse| &corpse.items).map(|loot_item| loot_item.item.id));
    for hero in heroes {
        let held = hero
            .inventory
            .worn
            .values()
            .chain(&hero.inventory.bag)
            .chain(hero.inventory.rescued.iter().map(|it| &it.item));
        places.extend(held.filter(|_| hero.is_playing()).map(|item| item.id));
        places.extend(hero.inventory.corpse_loot.iter().map(|loot_item| loot_item.item.id));
    }
    for (_, effect) in &run.effects {
        if let Effect::Commit(Commit::Run(it)) = effect {
            places.extend([&it.worn, &it.carried, &it.destroyed].into_iter().flatten().map(|item| item.id));
            places.extend(it.rescued.iter().map(|&(_, id)| id));
        }
    }
    let mut counts = BTreeMap::new();
    for id in places {
        *counts.entry(id.0).or_default() += 1;
    }
    counts
}

fn result_count(run: &TestRun, seat: usize) -> usize {
    run.effects
        .iter()
        .filter(|(to, effect)| to.index() == seat && matches!(effect, Effect::Commit(Commit::Run(_))))
        .count()
}

fn ruleset() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["pve", "pvpve"][..])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn of_players_who_take_one_item_on_one_tick_exactly_one_gets_it(
        ruleset in ruleset(),
        by_name in prop::collection::vec(any::<bool>(), 2..=3),
        from_a_corpse: bool,
        delay in 0..8u32,
    ) {
        let mut run = TestRun::with_teams(ruleset, &vec![0; by_name.len() + 1]);
        let before = count_items(&run);
        if from_a_corpse { run.give_up_and_commit(0) } else { run.send_as(0, Input::Command(Command::Drop(ItemId(1)))) }
        let spot = run.things(|role| matches!(role, Role::Loot(_) | Role::Corpse))[0].position;
for hero in &mut run.dungeon.world.heroes {
hero.body.position = spot;
}
        let prize = run.search_loot(1)[0];
        run.wait(delay);
        let grab = |(seat, &by_name)| (seat, if by_name { Input::Command(Command::Take(prize)) } else { press(Controls::USE) });
        run.step_all(&(1..).zip(&by_name).map(grab).collect::<Vec<_>>());

        let has_it = |hero: &&Hero| hero.inventory.bag.iter().chain(hero.inventory.rescued.iter().map(|it| &it.item)).any(|it| it.id == prize);
        prop_assert_eq!(run.dungeon.world.heroes[1..].iter().filter(has_it).count(), 1);
        prop_assert_eq!(count_items(&run), before);
    }

    #[test]
    fn a_death_and_an_extraction_on_one_tick_give_one_result(victim in 0..2usize, offset in -2..=2i32, gives_up: bool, delay in 0..2u32) {
let mut run = TestRun::with_teams("pvpve", &[0, 1]);
let killer = 1 - victim;
        let before = count_items(&run);
        run.dungeon.world.sim.now += run.dungeon.world.rules.ruleset.exits_open.0 + delay;
        let exit = run.dungeon.world.levels[0].exits[0].thing.position;
        run.dungeon.world.heroes[killer].body.position = exit - Point::new(10 * PIXEL, 0);
run.dungeon.world.heroes[victim].body.position = exit;
run.dungeon.world.heroes[victim].vitals.health = 1;
        run.send_as(victim, press(Controls::EXTRACT));
        run.wait(run.dungeon.world.rules.ruleset.extraction.0.saturating_add_signed(offset - 1));
        if gives_up { run.send_as(victim, Input::Command(Command::GiveUp)) } else { run.send_as(killer, press(SWING_EAST)) }
        run.send_as(victim, Input::ResultCommitted);
        run.wait(100);

        prop_assert_eq!(run.result(victim).unwrap().outcome == RunOutcome::Extracted, offset > 0);
        prop_assert_eq!((result_count(&run, victim), count_items(&run)), (1, before));
    }

    #[test]
    fn a_connection_lost_at_any_step_of_looting_and_extracting_loses_and_doubles_nothing(
        ruleset in ruleset(),
        away_for in prop::option::of(0..200u32),
    ) {
        for cut in 0..10 {
            let mut run = TestRun::with_teams(ruleset, &[0, 0, 0]);
            let before = count_items(&run);
            run.give_up_and_commit(0);
            let items = run.search_loot(1);
            for step in 0..10 {
                if step == cut {
                    run.send_as(1, Input::Disconnected);
                    run.wait(away_for.unwrap_or(run.dungeon.world.rules.ruleset.grace.0));
                    run.send_as(1, Input::Connected);
                }
                match step {
                    0 => run.send_as(1, Input::Command(Command::Search)),
                    1..=4 => if let Some(&id) = items.get(step - 1) { run.send_as(1, Input::Command(Command::Take(id))) },
                    5 => run.go_to_exit(1),
                    6 => run.send_as(1, press(Controls::EXTRACT)),
                    7 | 8 => run.wait(50),
                    _ => run.send_as(1, Input::ResultCommitted),
                }
                prop_assert_eq!(&count_items(&run), &before);
            }
            // An extraction that has begun continues after its player disconnects.
let end = run.result(1).unwrap();
let is_out = away_for.is_some() || cut > 6;
            prop_assert_eq!((end.outcome == RunOutcome::Extracted, result_count(&run, 1)), (is_out, 1));
            prop_assert_eq!(end.carried.len() + end.rescued.len(), if is_out { items.len() } else { 0 });
            prop_assert_eq!(end.worn.len(), if is_out || ruleset == "pve" { GEAR.len() } else { 0 });
        }
    }
}
