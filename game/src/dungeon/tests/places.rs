//! Tests of props: the vault, shrines, traps, breakables, the Dungeon Compactor and cages.

use super::super::treasure::Pickup;
use super::*;
use crate::path::Distances;

fn key(level: &Level) -> Option<Point> {
    level.treasure.pickups.iter().find(|(_, pickup)| matches!(pickup, Pickup::Key)).map(|(thing, _)| thing.position)
}

fn at_the_compactor(bases: &'static [&str]) -> Table {
    let mut table = Table::at(content(), |setup, content| {
        setup.portal = "empowered".into();
        setup.roster[0].worn = (1..).zip(bases).map(|(id, base)| Item::plain(ItemId(id), base, content)).collect();
    });
    table.stand_beside(table.dungeon.levels[0].fixtures.compactor.unwrap().position);
    table
}

fn sales(table: &Table) -> usize {
    table.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Sell(_))).count()
}

#[test]
fn every_level_has_a_boss_and_a_key_in_reach_and_a_compactor_as_often_as_its_tier_says() {
    let content = content();
    for (portal, runs, compactors) in
        [("unstable", 100, 0..=0), ("stable", 500, 150..=200), ("empowered", 100, 100..=100)]
    {
        let has_compactor = |seed: &u64| {
            let setup = crate::trial::muster((*seed).into(), portal, "pvpve", &[1], seed.is_multiple_of(2), &content);
            let level = Dungeon::new(&setup, content.clone()).unwrap().levels.remove(0);
            let walks = Distances::on_foot(&level.terrain, [level.spawns[0].tile()], u16::MAX);
            let bosses = level.enemies.iter().filter(|enemy| enemy.species.is_boss()).map(|boss| boss.thing.position);
            let goals: Vec<Point> = bosses.chain(key(&level)).collect();
            assert!(goals.len() == 2 && goals.iter().all(|goal| walks.to(goal.tile()).is_some()), "{portal} {seed}");
            let gate = level.fixtures.gate.iter().map(|(thing, _)| thing);
            assert!(
                gate.chain(&level.fixtures.compactor).all(|it| walks.touches(it.position.tile())),
                "{portal} {seed}"
            );
            level.fixtures.compactor.is_some()
        };
        let count = (0..runs).filter(has_compactor).count();
        assert!(compactors.contains(&count), "{portal}: {count}");
    }
}

#[test]
fn the_vault_opens_only_with_the_key_which_the_dead_let_fall() {
    let mut table = Table::of("pvpve", &[0, 1]);
    let gate = table.dungeon.levels[0].fixtures.gate[0].0.position;
    let is_shut = |table: &Table| table.view(1).terrain.kind(gate.tile()).solid;
    table.stand_beside(gate);
    table.hold(Controls::USE, 1);
    assert!(is_shut(&table) && table.was_told("Locked"));

    table.teleport(key(&table.dungeon.levels[0]).unwrap());
    table.pass(1);
    assert!(table.status(0).has_key && key(&table.dungeon.levels[0]).is_none());
    table.stand_beside(gate);
    table.bury(0);
    table.dungeon.heroes[1].body.position = table.hero().body.position;
    table.pass(15);
    table.dungeon.levels[0].treasure.corpses.clear();
    table.act(1, crowd::press(Controls::USE));
    assert!(!is_shut(&table) && !table.status(1).has_key);
}

#[test]
fn every_shrine_does_something_for_each_hero_once() {
    for (id, kind) in &content().shrines {
        let mut table = Table::of("pve", &[0, 0]);
        let Dungeon { levels, stage, heroes, .. } = &mut table.dungeon;
        levels[0].fixtures.shrines.clear();
        levels[0].fixtures.add_shrine(kind, heroes[0].body.position.tile(), stage);
        for seat in 0..2 {
            table.dungeon.heroes[seat].health = 5;
            let states = [(); 3].map(|()| {
                let state = (table.dungeon.heroes[seat].stats, table.dungeon.heroes[seat].health);
                table.act(seat, crowd::press(Controls::USE));
                state
            });
            assert!(states[0] != states[1] && states[1] == states[2] && states[2].1 > 0, "{id}");
        }
    }
}

#[test]
fn every_trap_warns_and_then_hurts_and_a_plate_waits_for_a_foot() {
    for (id, kind) in &content().traps {
        let mut table = Table::new();
        table.go_to_the_lair();
        let Dungeon { levels, stage, .. } = &mut table.dungeon;
        levels[0].fixtures.add_trap(kind, table.lair.tile().offset(2, 0), stage);
        let mut has_warned = false;
        for _ in 0..300 {
            table.hold(Controls::NONE, 1);
            has_warned |= !table.things(|role| matches!(role, Role::Warning { .. })).is_empty();
        }
        assert_eq!((has_warned, table.is_hurt()), (!kind.pressed, false), "{id}");
        while !table.things(|role| matches!(role, Role::Warning { .. })).is_empty() {
            table.hold(Controls::NONE, 1);
        }
        table.teleport(table.lair + Point::new(2 * TILE, 0));
        table.until_warned();
        table.hold(Controls::NONE, 11);
        assert!(!table.is_hurt(), "{id}");
        table.hold(Controls::NONE, 20);
        assert!(table.is_hurt(), "{id}");
    }
}

#[test]
fn breakables_break_once_and_some_hold_crux() {
    let mut table = Table::new();
    let Dungeon { levels, stage, heroes, .. } = &mut table.dungeon;
    (0..10).for_each(|_| levels[0].fixtures.add_breakable("pot", heroes[0].body.position.tile(), stage));
    table.hold(Controls::ATTACK, 60);
    let crux = table.hero().gear.crux;
    table.hold(Controls::ATTACK, 60);
    assert!(crux > 0 && table.hero().gear.crux == crux && table.hero().kills == 0);
}

#[test]
fn the_compactor_pays_half_as_much_again_once_the_store_has_the_sale() {
    let mut table = at_the_compactor(&["dawnrazor", "buckler"]);
    let town = Item::plain(ItemId(1), "dawnrazor", &content()).worth(&content());
    (0..2).for_each(|_| table.send(Input::Sell(ItemId(1))));
    assert_eq!((sales(&table), table.hero().gear.worn.len(), table.hero().gear.crux), (1, 1, 0));
    (0..2).for_each(|_| table.send(Input::Sold(ItemId(1))));
    assert_eq!((table.hero().gear.crux, table.hero().gear.aether), (town.crux * 3 / 2, town.aether * 3 / 2));

    table.send(Input::Sell(ItemId(2)));
    table.send(Input::GiveUp);
    table.send(Input::Sold(ItemId(2)));
    let settlement = table.settlement().unwrap();
    assert_eq!((ids(&settlement.sold), settlement.crux), (vec![2], town.crux * 3 / 2 + 12));
    assert!(settlement.brought.is_empty() && settlement.left.is_empty());
}

#[test]
fn the_compactor_takes_nothing_locked_lent_or_from_afar() {
    let mut table = at_the_compactor(&["mace", "buckler", "greaves"]);
    table.hero().gear.worn.get_mut(&Slot::Weapon).unwrap().locked = true;
    table.hero().gear.worn.get_mut(&Slot::Offhand).unwrap().starter = true;
    [1, 2, 99].into_iter().for_each(|id| table.send(Input::Sell(ItemId(id))));
    table.go_to_the_lair();
    table.send(Input::Sell(ItemId(3)));
    assert_eq!((sales(&table), table.hero().gear.worn.len()), (0, 3));
}

#[test]
fn a_drop_counts_for_a_bounty_once_and_what_was_brought_never() {
    let mut table = Table::wearing(&["mace"]);
    table.stand_beside(table.dungeon.levels[0].treasure.chests[0].thing.position);
    table.hold(Controls::USE, 1);
    let drop = table.dungeon.levels[0].treasure.items[0].1.id;
    for id in [drop, drop, ItemId(1), drop] {
        table.send(Input::Drop(id));
        table.send(Input::Take(id));
        let gear = &table.hero().gear;
        assert!(gear.worn.values().chain(&gear.bag).any(|item| item.id == id));
    }
    assert_eq!(table.hero().finds.iter().sum::<u16>(), 1);
}

#[test]
fn a_cage_is_as_common_as_its_tier_says_and_in_reach() {
    let content = content();
    for (portal, cages) in [("unstable", 28..=48), ("empowered", 95..=100)] {
        let has_cage = |seed: &u64| {
            let setup = crate::trial::muster((*seed).into(), portal, "pvpve", &[1], false, &content);
            let level = Dungeon::new(&setup, content.clone()).unwrap().levels.remove(0);
            let walks = Distances::on_foot(&level.terrain, [level.spawns[0].tile()], u16::MAX);
            level.fixtures.cage.inspect(|(cage, _)| assert!(walks.to(cage.position.tile()).is_some())).is_some()
        };
        let count = (0..100).filter(has_cage).count();
        assert!(cages.contains(&count), "{portal}: {count}");
    }
}

#[test]
fn a_cage_gives_up_its_animal_once_and_the_settlement_has_it() {
    let mut table = Table::at(content(), |setup, _| setup.portal = "empowered".into());
    let (cage, captive) = table.dungeon.levels[0].fixtures.cage.clone().unwrap();
    table.teleport(cage.position);
    table.hold(Controls::USE, 3);
    assert!(table.was_told("Carry it out"));
    table.send(Input::GiveUp);
    assert_eq!(table.settlement().unwrap().animals, [captive]);
}
