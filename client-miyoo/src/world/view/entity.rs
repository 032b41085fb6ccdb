//! `Entity`: a thing as it appears in one frame, with its lights and its telegraph.

use protocol::{Angle, Archetype, CaveIn, Glow, HOOK_SPEED, Pose, Rarity, Role, Shape, Thing};

use super::light::PointLight;
use crate::gfx::draw_list::Colour;
use crate::ui::colour;

const LOOT_LIGHT_RADIUS_TILES: u8 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    /// The position, facing, pose, health and status flags: interpolated, or predicted for the player's hero.
    pub thing: Thing,
    pub archetype: &'a Archetype,
    /// Whether this is the player's hero.
    pub is_me: bool,
    /// The time since the pose began.
    pub pose_ms: u32,
    /// The colour in which the entity flashes, just after it is hit.
    pub flash: Option<Colour>,
    /// The duration of one simulation tick in this zone.
    pub(super) tick_ms: f32,
}

/// The area of the floor where an attack is about to land, starting from its entity's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Telegraph {
    pub shape: Shape,
    pub angle: Angle,
    /// How far the warning has run, from 0 when it appears to 1 when the attack lands.
    pub progress: f32,
}

impl Entity<'_> {
    /// Returns the entity's attack area, if its role is `Role::Telegraph`.
    pub fn telegraph(&self) -> Option<Telegraph> {
        let Role::Telegraph { shape, ticks } = self.archetype.role else { return None };
        Some(Telegraph { shape, angle: self.thing.angle, progress: self.progress(ticks) })
    }

    /// Returns the area that is about to fall, if the entity's role is `Role::CaveIn`, and how far its warning has run,
    /// from 0 to 1.
    pub fn cave_in(&self) -> Option<(CaveIn, f32)> {
        let Role::CaveIn(area) = self.archetype.role else { return None };
        Some((area, self.progress(area.ticks)))
    }

    /// Returns how far a hook has flown, which is the length of its chain, in world units.
    pub fn chain_length(&self) -> i32 {
        (self.pose_ms as f32 / self.tick_ms * HOOK_SPEED as f32) as i32
    }

    /// Returns the share of `ticks` that has passed since the pose began.
    fn progress(&self, ticks: u16) -> f32 {
        (self.pose_ms as f32 / (f32::from(ticks.max(1)) * self.tick_ms)).min(1.0)
    }

    /// Returns the entity's lights: its archetype's and, for loot, one in the colour of its rarity.
    pub fn lights(&self) -> impl Iterator<Item = PointLight> + use<> {
        let Thing { id, position, .. } = self.thing;
        let own = self.archetype.glow.filter(|_| self.emits_light());
        let of_rarity = match self.archetype.role {
            Role::Loot(rarity) if !self.archetype.art.is_empty() => Some(loot_glow(rarity)),
            _ => None,
        };
        let glows = own.into_iter().chain(of_rarity);
        glows.map(move |glow| PointLight { position, glow, seed: id.0.into() })
    }

    fn emits_light(&self) -> bool {
        match self.archetype.role {
            Role::Hero => true,
            Role::Corpse | Role::Shrine | Role::Gate | Role::Offer(_) | Role::Lever => self.thing.pose != Pose::Open,
            _ => self.thing.pose != Pose::Die,
        }
    }
}

fn loot_glow(rarity: Rarity) -> Glow {
    let [_, red, green, blue] = colour::of_rarity(rarity).to_be_bytes();
    Glow { colour: [red / 3, green / 3, blue / 3], radius: LOOT_LIGHT_RADIUS_TILES, flicker: false }
}
