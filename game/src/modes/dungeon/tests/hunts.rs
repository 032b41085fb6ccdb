//! Tests that rival bots find players.

use super::*;
use crate::mode::setup::MatchSetup;
use crate::sim::headless::run_setup;

/// Returns whether any of four bots comes within sight of two rivals who never leave their spawn room.
fn finds_idle_rivals(seed: u64) -> bool {
    let setup = run_setup(seed.into(), "unstable", "pvpve", &[2], true, &content());
    let mut dungeon = Dungeon::new(&setup, content()).unwrap();
    let mut bots = MatchSetup::Dungeon(setup).bots();
    let mut inputs = vec![(Seat(0), Input::Connected), (Seat(1), Input::Connected)];
    while dungeon.world.heroes[2..].iter().any(|hero| hero.is_playing()) {
        for bot in &mut bots {
            bot.push_inputs(&dungeon, &mut inputs);
        }
        dungeon.step(&std::mem::take(&mut inputs), &mut Vec::new());
        let idle = dungeon.world.heroes[0].body.position;
        let terrain = &dungeon.world.levels[0].terrain;
        let sees_them = |at: Point| at.within(idle, 6 * TILE) && terrain.in_sight(at.tile(), idle.tile());
        if dungeon.world.heroes[2..].iter().any(|bot| bot.is_up() && sees_them(bot.body.position)) {
            return true;
        }
    }
    false
}

#[test]
fn in_most_runs_bots_find_rivals_who_stand_still() {
    let found = (0..24).filter(|&seed| finds_idle_rivals(seed)).count();
    assert!(found > 12, "in {found} of 24 runs");
}
