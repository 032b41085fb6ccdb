//! Tests that a dungeon's digest covers gameplay state, and no text.

use super::*;
use crate::content::Difficulty;
use crate::mode::setup::MatchSetup;
use crate::modes::dungeon::level::loot::Seal;
use crate::sim::headless;

#[test]
fn rewording_every_name_changes_no_digest() {
    let digest = |sources: &Sources, hero_name: &str| {
        let content = Arc::new(Content::load(sources).unwrap());
        let mut setup = first_run_setup(1.into(), "unstable", &content);
        setup.roster[0].name = hero_name.into();
        let bot = |setup: &MatchSetup, seat| setup.bot(seat, Difficulty::Normal);
        headless::run(&MatchSetup::Dungeon(setup), bot, None, &content).unwrap().digest
    };
    let mut reworded = Sources::embedded();
    for table in ["enemies", "bosses", "elites", "biomes", "traps", "shrines", "classes", "items", "loot"] {
        let file = format!("content/{table}.toml");
        let text = reworded.get(&file).unwrap().replace("name = \"", "name = \"X");
        reworded.set(&file, &text);
    }
    assert_eq!(digest(&Sources::embedded(), "Ada"), digest(&reworded, "Bea"));
}

#[test]
fn each_part_of_the_world_changes_the_digest() {
    let changes: [fn(&mut World); 9] = [
        |world| world.sim.now += 1,
        |world| _ = world.sim.combat_rng.below(2),
        |world| _ = world.map_rngs.cages.below(2),
        |world| world.heroes[0].vitals.health -= 1,
        |world| world.heroes[0].inventory.worn.values_mut().next().unwrap().id.0 += 50,
        |world| world.heroes[0].leave(),
        |world| world.levels[0].enemies.iter_mut().for_each(Enemy::alert),
        |World { levels, sim, .. }| {
            let Level { loot, visuals, .. } = &mut levels[0];
            loot.unseal(Seal::Stage(1), visuals, sim);
        },
        |world| world.levels[0].props.gate.clear(),
    ];
    let mut dungeon = Dungeon::new(&first_run_setup(1.into(), "unstable", &content()), content()).unwrap();
    for (index, change) in changes.into_iter().enumerate() {
        let before = dungeon.digest();
        change(&mut dungeon.world);
        assert_ne!(dungeon.digest(), before, "change {index}");
    }
}
