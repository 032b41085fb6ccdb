//! The Tower's backdrop, and the combatants' positions on it, in world pixels.

use protocol::{BattleCard, Landing, Prospect, Scenery, Target};

use crate::art::{Atlas, Sprite};
use crate::scene::{Layer, Look, Style, VIEW, World};

/// The backdrop's height, in pixels.
const FOOT: i32 = 200;
const MOTES: usize = 10;
const PEDLAR: (i32, i32) = (250, 137);
const ALONE: [(i32, i32); 3] = [(118, 158), (76, 134), (68, 182)];
/// The positions for one to four enemies. Each list runs from top to bottom, so that Up and Down move the target that
/// way.
const FOES: [&[(i32, i32)]; 4] = [
    &[(232, 160)],
    &[(222, 134), (258, 180)],
    &[(212, 126), (278, 152), (222, 184)],
    &[(206, 122), (274, 134), (214, 174), (282, 186)],
];
const BOSS: (i32, i32) = (240, 180);

/// Returns an animal's position. In a squad each player has a row, with room for a name on its left.
pub fn animal_spot(players: usize, player: u8, animal: u8) -> (i32, i32) {
    let (player, animal) = (i32::from(player), i32::from(animal));
    match players {
        ..=1 => ALONE[animal as usize % ALONE.len()],
        2 => (150 - 34 * animal, 134 + 44 * player),
        _ => (150 - 34 * animal, 118 + 35 * player),
    }
}

pub fn spot(card: &BattleCard, target: Target) -> (i32, i32) {
    match target {
        Target::Animal(player, animal) => animal_spot(card.players.len(), player, animal),
        Target::Foe(figure) if !card.riddles.is_empty() => {
            (BOSS.0 + 25 * (2 * i32::from(figure) + 1 - card.foes.len() as i32), BOSS.1)
        }
        Target::Foe(foe) => {
            let spots = FOES[card.foes.len().clamp(1, FOES.len()) - 1];
            spots[usize::from(foe) % spots.len()]
        }
    }
}

/// Returns the sprite for a pose. A pose that the art lacks falls back to `idle`.
pub(super) fn posed(atlas: &Atlas, art: &str, pose: &str) -> Sprite {
    atlas.find_part(art, pose).or_else(|| atlas.find_part(art, "idle")).unwrap_or_else(|| atlas.sprite(art))
}

pub fn draw(world: &mut World, atlas: &Atlas, scenery: &Scenery, now: u32) {
    world.stamp(Layer::Ground, (0, 0), Look::Tile(atlas.sprite(&scenery.art).nth(0)));
    let Some(mote) = atlas.find(&scenery.mote) else { return };
    let mut chance = fastrand::Rng::with_seed(2);
    for _ in 0..MOTES {
        let (fall, phase) = ((now / chance.u32(40..110)).wrapping_add(chance.u32(..1000)), chance.u32(..1000));
        let (y, sway) = ((fall % FOOT as u32) as i32, (fall % 48) as i32);
        let x = chance.i32(0..VIEW.0) + (sway - 24).abs() / 2 - y / 4;
        world.stamp(Layer::Air, (x, y.min(FOOT - 4)), Look::Sprite(mote.at(now.wrapping_add(phase)), Style::default()));
    }
}

/// Draws the squad at rest on a landing, between two battles.
pub fn draw_landing(world: &mut World, atlas: &Atlas, landing: &Landing, now: u32) {
    draw(world, atlas, &landing.scenery, now);
    let members = &landing.climb.members;
    for (player, member) in (0..).zip(members).filter(|(_, member)| member.is_inside) {
        for (animal, (art, (health, _))) in (0..).zip(&member.animals) {
            let frame = match health {
                0 => posed(atlas, art, "die").at(u32::MAX),
                _ => posed(atlas, art, "idle").at(now.wrapping_add(offbeat(Target::Animal(player, animal)))),
            };
            stand(world, animal_spot(members.len(), player, animal), 10, Look::Sprite(frame, Style::default()));
        }
    }
    let at = if landing.prospect == Prospect::Rest { PEDLAR } else { (PEDLAR.0 + 20, PEDLAR.1 + 24) };
    stand(world, at, 10, Look::Sprite(posed(atlas, "pedlar", "idle").at(now), Style::default()));
}

/// Draws a standing sprite, with a shadow of this radius.
pub(super) fn stand(world: &mut World, (x, y): (i32, i32), radius: i32, look: Look) {
    world.stamp(Layer::Markings, (x, y), Look::Shadow { radius });
    world.stamp(Layer::Standing, (x, y), look);
}

/// Returns a target's index, from 0 to 12, which is the same throughout a battle.
pub(super) fn index(target: Target) -> usize {
    match target {
        Target::Animal(player, animal) => usize::from(player % 3 * 3 + animal % 3),
        Target::Foe(foe) => 9 + usize::from(foe % 4),
    }
}

/// Returns the offset of a target's idle animation, so that no two blink together.
pub(super) fn offbeat(target: Target) -> u32 {
    index(target) as u32 * 370
}
