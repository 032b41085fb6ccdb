//! Tests of props: the vault, shrines, traps, breakables, the Dungeon Compactor and cages.

use protocol::DijkstraMap;

use super::*;
use crate::modes::dungeon::level::loot::Pickup;
use crate::modes::dungeon::level::props::Cage;

fn key_position(level: &Level) -> Option<Point> {
    level.loot.pickups.iter().find(|(_, pickup)| matches!(pickup, Pickup::Key)).map(|(thing, _)| thing.position)
}

fn at_the_compactor(bases: &'static [&str]) -> TestRun {
    let mut run = TestRun::with_content(content(), |setup, content| {
        setup.portal = "empowered".into();
        setup.roster[0].worn = (1..).zip(bases).map(|(id, base)| Item::plain(ItemId(id), base, content)).collect();
    });
    run.stand_beside(run.dungeon.world.levels[0].props.compactor.unwrap().position);
    run
}

fn sales(run: &TestRun) -> usize {
    run.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Commit(Commit::Sale(_)))).count()
}

#[test]
fn every_level_has_a_boss_and_a_key_in_reach_and_a_compactor_as_often_as_its_tier_says() {
    let content = content();
    for (portal, runs, compactors) in
        [("unstable", 100, 0..=0), ("stable", 500, 150..=200), ("empowered", 100, 100..=100)]
    {
        let has_compactor = |seed: &u64| {
            let setup = crate::sim::headless::run_setup(
                (*seed).into(),
                portal,
                "pvpve",
                &[1],
                seed.is_multiple_of(2),
                &content,
            );
            let level = Dungeon::new(&setup, content.clone()).unwrap().world.levels.remove(0);
            let distances = DijkstraMap::from_walkable(&level.terrain, [level.spawns[0].tile()], u16::MAX);
            let bosses = level.enemies.iter().filter(|enemy| enemy.kind.is_boss()).map(|boss| boss.thing.position);
            let goals: Vec<Point> = bosses.chain(key_position(&level)).collect();
            assert!(
                goals.len() == 2 && goals.iter().all(|goal| distances.distance(goal.tile()).is_some()),
                "{portal} {seed}"
            );
            let gate = level.props.gate.iter().map(|half| &half.thing);
            assert!(
                gate.chain(&level.props.compactor).all(|it| distances.can_approach(it.position.tile())),
                "{portal} {seed}"
            );
            level.props.compactor.is_some()
        };
        let count = (0..runs).filter(has_compactor).count();
        assert!(compactors.contains(&count), "{portal}: {count}");
    }
}

#[test]
fn the_vault_opens_only_with_the_key_which_drops_on_death() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    let gate = run.dungeon.world.levels[0].props.gate[0].thing.position;
    let is_shut = |run: &TestRun| run.view(1).terrain.kind(gate.tile()).solid;
    run.stand_beside(gate);
    run.hold(Controls::USE, 1);
    assert!(is_shut(&run) && run.was_notified("Locked"));

    run.teleport(key_position(&run.dungeon.world.levels[0]).unwrap());
    run.wait(1);
    assert!(run.status(0).has_key && key_position(&run.dungeon.world.levels[0]).is_none());
    run.stand_beside(gate);
    run.give_up_and_commit(0);
    run.dungeon.world.heroes[1].body.position = run.hero().body.position;
    run.wait(15);
    run.dungeon.world.levels[0].loot.corpses.clear();
    run.send_as(1, crowd::press(Controls::USE));
    assert!(!is_shut(&run) && !run.status(1).has_key);
}

#[test]
fn every_shrine_does_something_for_each_hero_once() {
    for (id, kind) in &content().shrines {
        let mut run = TestRun::with_teams("pve", &[0, 0]);
        let World { levels, sim, heroes, .. } = &mut run.dungeon.world;
        levels[0].props.shrines.clear();
        levels[0].props.add_shrine(kind, heroes[0].body.position.tile(), sim);
        for seat in 0..2 {
            run.dungeon.world.heroes[seat].vitals.health = 5;
            let states = [(); 3].map(|()| {
                let state = (run.dungeon.world.heroes[seat].stats, run.dungeon.world.heroes[seat].vitals.health);
                run.send_as(seat, crowd::press(Controls::USE));
                state
            });
            assert!(states[0] != states[1] && states[1] == states[2] && states[2].1 > 0, "{id}");
        }
    }
}

#[test]
fn every_trap_telegraphs_then_hurts_and_a_plate_triggers_only_when_stepped_on() {
    for (id, kind) in &content().traps {
        let mut run = TestRun::new();
        run.go_to_boss_room();
        let World { levels, sim, .. } = &mut run.dungeon.world;
        levels[0].props.add_trap(kind, run.boss_room.tile().offset(2, 0), sim);
        let mut has_warned = false;
        for _ in 0..300 {
            run.hold(Controls::NONE, 1);
            has_warned |= !run.things(|role| matches!(role, Role::Telegraph { .. })).is_empty();
        }
        assert_eq!((has_warned, run.is_hurt()), (!kind.is_pressure_plate, false), "{id}");
        while !run.things(|role| matches!(role, Role::Telegraph { .. })).is_empty() {
            run.hold(Controls::NONE, 1);
        }
        run.teleport(run.boss_room + Point::new(2 * TILE, 0));
        run.wait_for_telegraph();
        run.hold(Controls::NONE, 11);
        assert!(!run.is_hurt(), "{id}");
        run.hold(Controls::NONE, 20);
        assert!(run.is_hurt(), "{id}");
    }
}

#[test]
fn breakables_break_once_and_some_hold_crux() {
    let mut run = TestRun::new();
    let World { levels, sim, heroes, .. } = &mut run.dungeon.world;
    for _ in 0..10 {
        levels[0].props.add_breakable("pot", heroes[0].body.position.tile(), sim);
    }
    run.hold(Controls::ATTACK, 60);
    let crux = run.hero().inventory.crux;
    run.hold(Controls::ATTACK, 60);
    assert!(crux > 0 && run.hero().inventory.crux == crux && run.hero().record.kills == 0);
}

#[test]
fn the_compactor_pays_150_percent_once_the_sale_is_committed() {
    let mut run = at_the_compactor(&["dawnrazor", "buckler"]);
    let town = Item::plain(ItemId(1), "dawnrazor", &content()).sell_value(&content());
    for _ in 0..2 {
        run.send(Input::Command(Command::Sell(ItemId(1))));
    }
    assert_eq!((sales(&run), run.hero().inventory.worn.len(), run.hero().inventory.crux), (1, 1, 0));
    for _ in 0..2 {
        run.send(Input::SaleCommitted(ItemId(1)));
    }
    assert_eq!((run.hero().inventory.crux, run.hero().inventory.aether), (town.crux * 3 / 2, town.aether * 3 / 2));

    run.send(Input::Command(Command::Sell(ItemId(2))));
    run.send(Input::Command(Command::GiveUp));
    run.send(Input::SaleCommitted(ItemId(2)));
    let result = run.first_result().unwrap();
    assert_eq!((ids(&result.sold), result.crux), (vec![2], town.crux * 3 / 2 + 12));
    assert!(result.brought.is_empty() && result.left_behind.is_empty());
}

#[test]
fn the_compactor_refuses_locked_items_starter_items_and_sales_out_of_reach() {
    let mut run = at_the_compactor(&["mace", "buckler", "greaves"]);
    run.hero().inventory.worn.get_mut(&Slot::Weapon).unwrap().locked = true;
    run.hero().inventory.worn.get_mut(&Slot::Offhand).unwrap().starter = true;
    for id in [1, 2, 99] {
        run.send(Input::Command(Command::Sell(ItemId(id))));
    }
    run.go_to_boss_room();
    run.send(Input::Command(Command::Sell(ItemId(3))));
    assert_eq!((sales(&run), run.hero().inventory.worn.len()), (0, 3));
}

#[test]
fn a_drop_counts_for_a_bounty_once_and_what_was_brought_never() {
    let mut run = TestRun::wearing(&["mace"]);
    run.stand_beside(run.dungeon.world.levels[0].loot.chests[0].thing.position);
    run.hold(Controls::USE, 1);
    let drop = run.dungeon.world.levels[0].loot.items[0].1.id;
    for id in [drop, drop, ItemId(1), drop] {
        run.send(Input::Command(Command::Drop(id)));
        run.send(Input::Command(Command::Take(id)));
        let inventory = &run.hero().inventory;
        assert!(inventory.worn.values().chain(&inventory.bag).any(|item| item.id == id));
    }
    assert_eq!(run.hero().record.finds_by_rarity.iter().sum::<u16>(), 1);
}

#[test]
fn a_cage_is_as_common_as_its_tier_says_and_in_reach() {
    let content = content();
    for (portal, cages) in [("unstable", 28..=48), ("empowered", 90..=100)] {
        let has_cage = |seed: &u64| {
            let setup = crate::sim::headless::run_setup((*seed).into(), portal, "pvpve", &[1], false, &content);
            let level = Dungeon::new(&setup, content.clone()).unwrap().world.levels.remove(0);
            let distances = DijkstraMap::from_walkable(&level.terrain, [level.spawns[0].tile()], u16::MAX);
            level.props.cage.inspect(|cage| assert!(distances.distance(cage.thing.position.tile()).is_some())).is_some()
        };
        let count = (0..100).filter(has_cage).count();
        assert!(cages.contains(&count), "{portal}: {count}");
    }
}

#[test]
fn a_cage_gives_its_animal_once_and_the_run_result_has_it() {
    let mut run = TestRun::with_content(content(), |setup, _| setup.portal = "empowered".into());
    let Cage { thing: cage, animal } = run.dungeon.world.levels[0].props.cage.clone().unwrap();
    run.teleport(cage.position);
    run.hold(Controls::USE, 3);
    assert!(run.was_notified("Carry it out"));
    run.send(Input::Command(Command::GiveUp));
    assert_eq!(run.first_result().unwrap().animals, [animal]);
}
