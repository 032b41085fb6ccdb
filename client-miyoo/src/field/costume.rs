//! Finds the sprite for a pose and a direction. `docs/art.md` has the names.

use std::collections::BTreeMap;

use protocol::{Angle, FigureId, Pose, Replica};

use crate::art::{Atlas, Sprite};
use crate::scene::Style;

const POSES: [&str; Pose::ALL.len()] =
    ["idle", "walk", "windup", "attack", "hurt", "dodge", "skill", "ability", "die", "open"];

/// One figure's sprites, by pose, and then facing sideways, down and up.
pub(super) struct Costume([[Sprite; 3]; POSES.len()]);

impl Costume {
    fn new(art: &str, atlas: &Atlas) -> Self {
        let find =
            |pose, way| atlas.find_part(art, format_args!("{pose}.{way}")).or_else(|| atlas.find_part(art, pose));
        let sprite = |pose, way| find(pose, way).or_else(|| find("idle", way)).unwrap_or_else(|| atlas.sprite(art));
        Self(POSES.map(|pose| ["side", "down", "up"].map(|way| sprite(pose, way))))
    }

    /// The sprite, and whether to mirror it.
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

/// The costume of every figure met in a zone, so that no name is looked up while drawing.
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

/// Art that points somewhere is drawn from east to south, in three or five steps, and flipped for the rest.
pub(super) fn pointed(art: &str, angle: Angle, atlas: &Atlas) -> Option<(Sprite, Style)> {
    let from_east = angle.gap(Angle::EAST);
    let slope = usize::from(from_east.min(128 - from_east));
    let fine = atlas.find_part(art, ["e", "ese", "se", "sse", "s"][(slope + 8) / 16]);
    let sprite = fine.or_else(|| atlas.find_part(art, ["e", "se", "s"][(slope + 16) / 32]))?;
    Some((sprite, Style { mirrored: from_east > 64, upside_down: angle.gap(Angle::SOUTH) > 64, flash: None }))
}
