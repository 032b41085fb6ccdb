//! Chooses an entity's sprite from its pose and direction. `docs/art.md` lists the sprite names.

use std::collections::BTreeMap;

use protocol::{Angle, FigureId, Pose, Replica};

use crate::art::{Atlas, Sprite};
use crate::scene::Style;

const POSES: [&str; Pose::ALL.len()] =
    ["idle", "walk", "windup", "attack", "hurt", "dodge", "skill", "ability", "die", "open"];

/// One archetype's sprites, indexed by pose and then by facing: sideways, down, up.
pub(super) struct Costume([[Sprite; 3]; POSES.len()]);

impl Costume {
    fn new(art: &str, atlas: &Atlas) -> Self {
        let find =
            |pose, way| atlas.find_part(art, format_args!("{pose}.{way}")).or_else(|| atlas.find_part(art, pose));
        let sprite = |pose, way| find(pose, way).or_else(|| find("idle", way)).unwrap_or_else(|| atlas.sprite(art));
        Self(POSES.map(|pose| ["side", "down", "up"].map(|way| sprite(pose, way))))
    }

    /// Returns the sprite, and whether to mirror it.
    pub fn sprite(&self, pose: Pose, angle: Angle) -> (Sprite, bool) {
        let [side, down, up] = self.0[pose as usize];
        let sprite = match angle.gap(Angle::SOUTH) {
            0..28 => down,
            101.. => up,
            _ => side,
        };
        (sprite, sprite == side && angle.gap(Angle::EAST) > 64)
    }
}

/// The sprite set of every archetype seen in the zone, cached so that drawing needs no lookup by name.
#[derive(Default)]
pub(super) struct Wardrobe(BTreeMap<FigureId, Costume>);

impl Wardrobe {
    pub fn fit(&mut self, replica: &Replica, atlas: &Atlas) {
        for thing in replica.things() {
            if !self.0.contains_key(&thing.figure)
                && let Some(figure) = replica.figure(thing.figure)
            {
                self.0.insert(thing.figure, Costume::new(&figure.art, atlas));
            }
        }
    }

    pub fn of(&self, figure: FigureId) -> Option<&Costume> {
        self.0.get(&figure)
    }
}

/// Returns the sprite and flips for art that points along `angle`. Such art is drawn from east to south in three or
/// five steps, and flipped for the other quadrants.
pub(super) fn pointed(art: &str, angle: Angle, atlas: &Atlas) -> Option<(Sprite, Style)> {
    let from_east = angle.gap(Angle::EAST);
    let slope = usize::from(from_east.min(128 - from_east));
    let fine = atlas.find_part(art, ["e", "ese", "se", "sse", "s"][(slope + 8) / 16]);
    let sprite = fine.or_else(|| atlas.find_part(art, ["e", "se", "s"][(slope + 16) / 32]))?;
    Some((sprite, Style { mirrored: from_east > 64, upside_down: angle.gap(Angle::SOUTH) > 64, flash: None }))
}
