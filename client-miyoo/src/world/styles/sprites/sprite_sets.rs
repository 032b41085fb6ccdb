//! Chooses an entity's sprite from its pose and direction. `docs/art.md` lists the sprite names.

use std::fmt::Display;

use protocol::{Angle, Archetype, ArchetypeId, Pose};

use crate::gfx::atlas::{Atlas, Sprite};
use crate::gfx::draw_list::SpriteStyle;

/// The name of each pose in a sprite sheet. A finisher uses the sprites of an attack.
const POSES: [&str; Pose::ALL.len()] =
    ["idle", "walk", "windup", "attack", "hurt", "dodge", "skill", "ability", "die", "open", "attack"];

/// One archetype's sprites, indexed by pose and then by facing: sideways, down, up.
pub(super) struct SpriteSet([[Sprite; 3]; POSES.len()]);

impl SpriteSet {
    fn new(art: &str, atlas: &Atlas) -> Self {
        let find = |pose, direction| {
            atlas.find_suffixed(art, format_args!("{pose}.{direction}")).or_else(|| atlas.find_suffixed(art, pose))
        };
        let sprite = |pose, direction| {
            find(pose, direction).or_else(|| find("idle", direction)).unwrap_or_else(|| atlas.sprite(art))
        };
        Self(POSES.map(|pose| ["side", "down", "up"].map(|direction| sprite(pose, direction))))
    }

    /// Returns the sprite, and whether to mirror it.
    pub fn sprite(&self, pose: Pose, angle: Angle) -> (Sprite, bool) {
        let [side, down, up] = self.0[pose as usize];
        let sprite = match angle.difference(Angle::SOUTH) {
            0..28 => down,
            101.. => up,
            _ => side,
        };
        (sprite, sprite == side && angle.difference(Angle::EAST) > 64)
    }
}

/// The sprite set of every archetype seen in the zone, cached so that drawing needs no lookup by name. It is indexed by
/// `ArchetypeId`.
#[derive(Default)]
pub(super) struct SpriteSetCache(Vec<Option<Box<SpriteSet>>>);

impl SpriteSetCache {
    pub fn load(&mut self, id: ArchetypeId, archetype: &Archetype, atlas: &Atlas) {
        let index = usize::from(id.0);
        self.0.resize_with(self.0.len().max(index + 1), || None);
        self.0[index].get_or_insert_with(|| Box::new(SpriteSet::new(&archetype.art, atlas)));
    }

    pub fn get(&self, archetype: ArchetypeId) -> Option<&SpriteSet> {
        self.0.get(usize::from(archetype.0))?.as_deref()
    }
}

/// Returns the sprite and flips for art that points along `angle`. Such art has sprites for three or five directions,
/// from east to south, which are flipped for the other quadrants.
pub(super) fn directional_sprite(
    art: impl Display + Copy,
    angle: Angle,
    atlas: &Atlas,
) -> Option<(Sprite, SpriteStyle)> {
    let from_east = angle.difference(Angle::EAST);
    let slope = usize::from(from_east.min(128 - from_east));
    let fine = atlas.find_suffixed(art, ["e", "ese", "se", "sse", "s"][(slope + 8) / 16]);
    let sprite = fine.or_else(|| atlas.find_suffixed(art, ["e", "se", "s"][(slope + 16) / 32]))?;
    Some((
        sprite,
        SpriteStyle { mirrored: from_east > 64, upside_down: angle.difference(Angle::SOUTH) > 64, silhouette: None },
    ))
}
