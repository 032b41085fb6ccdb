//! Property tests of race conditions: events on the same tick, and a disconnection at any step.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::crowd::{GEAR, SWING_EAST, press};
use super::*;

/// Counts the places that each item is in: on a playing hero, on the ground, on a corpse, kept in a result, or
/// destroyed.
fn census(table: &Table) -> BTreeMap<i64, usize> {
    let Dungeon { levels, heroes, .. } = &table.dungeon;
    let treasure = &levels[0].treasure;
    let mut places: Vec<ItemId> = treasure.items.iter().map(|(_, item)| item.id).collect();
    places.extend(treasure.corpses.iter().flat_map(|corpse| &corpse.spoils).map(|spoil| spoil.item.id));
    for hero in heroes {
        let held = hero.gear.worn.values().chain(&hero.gear.bag).chain(hero.gear.rescued.iter().map(|it| &it.item));
        places.extend(held.filter(|_| hero.is_inside()).map(|item| item.id));
        places.extend(hero.remains.iter().map(|spoil| spoil.item.id));
    }
    for (_, effect) in &table.effects {
        if let Effect::Settle(it) = effect {
            places.extend([&it.worn, &it.carried, &it.destroyed].into_iter().flatten().map(|item| item.id));
            places.extend(it.rescued.iter().map(|&(_, id)| id));
        }
    }
    let mut census = BTreeMap::new();
    places.into_iter().for_each(|id| *census.entry(id.0).or_default() += 1);
    census
}

fn settlements(table: &Table, seat: usize) -> usize {
    table.effects.iter().filter(|(to, effect)| to.index() == seat && matches!(effect, Effect::Settle(_))).count()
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
        let mut table = Table::of(ruleset, &vec![0; by_name.len() + 1]);
        let before = census(&table);
        if from_a_corpse { table.bury(0) } else { table.act(0, Input::Drop(ItemId(1))) }
        let spot = table.things(|role| matches!(role, Role::Loot(_) | Role::Corpse))[0].position;
        table.dungeon.heroes.iter_mut().for_each(|hero| hero.body.position = spot);
        let prize = table.pile(1)[0];
        table.pass(delay);
        let grab = |(seat, &by_name)| (seat, if by_name { Input::Take(prize) } else { press(Controls::USE) });
        table.all(&(1..).zip(&by_name).map(grab).collect::<Vec<_>>());

        let has_it = |hero: &&Hero| hero.gear.bag.iter().chain(hero.gear.rescued.iter().map(|it| &it.item)).any(|it| it.id == prize);
        prop_assert_eq!(table.dungeon.heroes[1..].iter().filter(has_it).count(), 1);
        prop_assert_eq!(census(&table), before);
    }

    #[test]
    fn a_death_and_an_extraction_on_one_tick_are_one_end(victim in 0..2usize, offset in -2..=2i32, gives_up: bool, delay in 0..2u32) {
        let (mut table, killer) = (Table::of("pvpve", &[0, 1]), 1 - victim);
        let before = census(&table);
        table.dungeon.stage.now += table.dungeon.rules.ruleset.exits_open.0 + delay;
        let exit = table.dungeon.levels[0].exits[0].position;
        table.dungeon.heroes[killer].body.position = exit - Point::new(10 * PIXEL, 0);
        (table.dungeon.heroes[victim].body.position, table.dungeon.heroes[victim].health) = (exit, 1);
        table.act(victim, press(Controls::EXTRACT));
        table.pass(table.dungeon.rules.ruleset.extraction.0.saturating_add_signed(offset - 1));
        if gives_up { table.act(victim, Input::GiveUp) } else { table.act(killer, press(SWING_EAST)) }
        table.act(victim, Input::Settled);
        table.pass(100);

        prop_assert_eq!(table.result(victim).unwrap().fate == Fate::Extracted, offset > 0);
        prop_assert_eq!((settlements(&table, victim), census(&table)), (1, before));
    }

    #[test]
    fn a_connection_lost_at_any_step_of_looting_and_extracting_loses_and_doubles_nothing(
        ruleset in ruleset(),
        away_for in prop::option::of(0..200u32),
    ) {
        for cut in 0..10 {
            let mut table = Table::of(ruleset, &[0, 0, 0]);
            let before = census(&table);
            table.bury(0);
            let spoils = table.pile(1);
            for step in 0..10 {
                if step == cut {
                    table.act(1, Input::Disconnected);
                    table.pass(away_for.unwrap_or(table.dungeon.rules.ruleset.grace.0));
                    table.act(1, Input::Connected);
                }
                match step {
                    0 => table.act(1, Input::Search),
                    1..=4 => spoils.get(step - 1).into_iter().for_each(|&id| table.act(1, Input::Take(id))),
                    5 => table.go_to_exit(1),
                    6 => table.act(1, press(Controls::EXTRACT)),
                    7 | 8 => table.pass(50),
                    _ => table.act(1, Input::Settled),
                }
                prop_assert_eq!(&census(&table), &before);
            }
            // An extraction that has begun continues after its player disconnects.
            let (end, is_out) = (table.result(1).unwrap(), away_for.is_some() || cut > 6);
            prop_assert_eq!((end.fate == Fate::Extracted, settlements(&table, 1)), (is_out, 1));
            prop_assert_eq!(end.carried.len() + end.rescued.len(), if is_out { spoils.len() } else { 0 });
            prop_assert_eq!(end.worn.len(), if is_out || ruleset == "pve" { GEAR.len() } else { 0 });
        }
    }
}
