//! The Tower's backdrop, and the combatants' positions on it, in world pixels.

use protocol::{BattleCard, Landing, LandingKind, Scenery, SquadAnimalCard, Target};
use rand::RngExt;
use strum::IntoStaticStr;

use super::animations::idle_offset_ms;
use crate::gfx::atlas::{Atlas, Sprite};
use crate::gfx::draw_list::{Layer, Primitive, VIEW, WorldDrawList};
use crate::gfx::rng::Rng;

/// The backdrop's height, in world pixels.
const BACKDROP_HEIGHT: i32 = 200;
const PARTICLE_COUNT: usize = 10;
/// The shopkeeper's position on a safe floor (`LandingKind::SafeFloor`).
const PEDLAR_REST_POSITION: (i32, i32) = (250, 137);
/// The shopkeeper's position on landings other than safe floors.
const PEDLAR_POSITION: (i32, i32) = (270, 161);
/// The radius of an animal's shadow, and of the shopkeeper's, in world pixels.
pub(super) const SHADOW_RADIUS: i32 = 10;
const SOLO_POSITIONS: [(i32, i32); 3] = [(118, 158), (76, 134), (68, 182)];
/// The positions for one to four enemies. Each list runs from top to bottom, so that Up and Down move the target that
/// way.
const ENEMY_POSITIONS: [&[(i32, i32)]; 4] = [
    &[(232, 160)],
    &[(222, 134), (258, 180)],
    &[(212, 126), (278, 152), (222, 184)],
    &[(206, 122), (274, 134), (214, 174), (282, 186)],
];
const BOSS_POSITION: (i32, i32) = (240, 180);

/// A combatant's pose. Its sprite's name ends with the pose's name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum BattlePose {
    Idle,
    Windup,
    Attack,
    Hurt,
    Die,
    /// A boss is warning of its mechanic.
    Tell,
    /// A boss is broken: burst damage has interrupted its self-heal.
    Broken,
}

/// Returns an animal's position. In a squad each player has a row, with room for a name on its left.
pub fn animal_position(player_count: usize, player: u8, animal: u8) -> (i32, i32) {
    let (player, animal) = (i32::from(player), i32::from(animal));
    match player_count {
        ..=1 => SOLO_POSITIONS[animal as usize % SOLO_POSITIONS.len()],
        2 => (150 - 34 * animal, 134 + 44 * player),
        _ => (150 - 34 * animal, 118 + 35 * player),
    }
}

pub fn target_position(card: &BattleCard, target: Target) -> (i32, i32) {
    match target {
        Target::Animal { player, animal } => animal_position(card.players.len(), player, animal),
        Target::Enemy(copy) if !card.mechanics.is_empty() => {
            (BOSS_POSITION.0 + 25 * (2 * i32::from(copy) + 1 - card.enemies.len() as i32), BOSS_POSITION.1)
        }
        Target::Enemy(enemy) => {
            let positions = ENEMY_POSITIONS[card.enemies.len().clamp(1, ENEMY_POSITIONS.len()) - 1];
            positions[usize::from(enemy) % positions.len()]
        }
    }
}

/// Returns the sprite for a pose. A pose that the art lacks falls back to `idle`.
pub(super) fn pose_sprite(atlas: &Atlas, art: &str, pose: BattlePose) -> Sprite {
    let find = |pose: BattlePose| atlas.find_suffixed(art, <&str>::from(pose));
    find(pose).or_else(|| find(BattlePose::Idle)).unwrap_or_else(|| atlas.sprite(art))
}

pub fn draw(world: &mut WorldDrawList, atlas: &Atlas, scenery: &Scenery, now_ms: u32) {
    world.push(Layer::Ground, (0, 0), Primitive::Tile(atlas.sprite(&scenery.art).nth(0)));
    let Some(mote) = atlas.find(&scenery.particle) else { return };
    let mut rng = Rng::new(2);
    for _ in 0..PARTICLE_COUNT {
        let ms_per_pixel: u32 = rng.random_range(40..110);
        let fall = (now_ms / ms_per_pixel).wrapping_add(rng.random_range(0..1000));
        let frame = mote.frame_at(now_ms.wrapping_add(rng.random_range(0..1000)));
        let y = (fall % BACKDROP_HEIGHT as u32) as i32;
        let sway = ((fall % 48) as i32 - 24).abs() / 2;
        let column: i32 = rng.random_range(0..VIEW.0);
        world.push(Layer::Air, (column + sway - y / 4, y.min(BACKDROP_HEIGHT - 4)), Primitive::sprite(frame));
    }
}

/// Draws the scene between two battles: the backdrop, the squad's animals and the shopkeeper.
pub fn draw_landing(world: &mut WorldDrawList, atlas: &Atlas, landing: &Landing, now_ms: u32) {
    draw(world, atlas, &landing.scenery, now_ms);
    let members = &landing.climb.members;
    for (player, member) in (0..).zip(members).filter(|(_, member)| member.is_in_tower) {
        for (animal, SquadAnimalCard { art, health, .. }) in (0..).zip(&member.animals) {
            let frame = match health.current {
                0 => pose_sprite(atlas, art, BattlePose::Die).frame_at(u32::MAX),
                _ => pose_sprite(atlas, art, BattlePose::Idle)
                    .frame_at(now_ms.wrapping_add(idle_offset_ms(Target::Animal { player, animal }))),
            };
            let at = animal_position(members.len(), player, animal);
            draw_with_shadow(world, at, SHADOW_RADIUS, Primitive::sprite(frame));
        }
    }
    let at = if landing.kind == LandingKind::SafeFloor { PEDLAR_REST_POSITION } else { PEDLAR_POSITION };
    let pedlar = pose_sprite(atlas, "pedlar", BattlePose::Idle).frame_at(now_ms);
    draw_with_shadow(world, at, SHADOW_RADIUS, Primitive::sprite(pedlar));
}

/// Draws a standing sprite, with a shadow of this radius.
pub(super) fn draw_with_shadow(world: &mut WorldDrawList, (x, y): (i32, i32), radius: i32, primitive: Primitive) {
    world.push(Layer::Decals, (x, y), Primitive::Shadow { radius });
    world.push(Layer::Standing, (x, y), primitive);
}
