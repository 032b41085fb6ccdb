//! `Controls`: the buttons of one tick's input.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::world::geometry::{Angle, Point, TILE};

/// The buttons that a player holds during one tick, as bit flags. Serialised as a number in every format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controls(pub u16);

bitflags! {
    impl Controls: u16 {
        /// Up on the D-pad.
        const NORTH = 1;
        /// Down on the D-pad.
        const SOUTH = 1 << 1;
        /// Left on the D-pad.
        const WEST = 1 << 2;
        /// Right on the D-pad.
        const EAST = 1 << 3;
        /// Starts [`crate::Move::Attack`].
        const ATTACK = 1 << 4;
        /// Starts [`crate::Move::Dodge`].
        const DODGE = 1 << 5;
        /// Strafes: the D-pad moves the hero without turning it.
        const KEEP_FACING = 1 << 6;
        /// Starts [`crate::Move::Skill`].
        const SKILL = 1 << 7;
        /// Starts [`crate::Move::Ability`].
        const ABILITY = 1 << 8;
        /// Drinks a potion.
        const POTION = 1 << 9;
        /// Uses the nearest usable thing, such as a chest or a shrine.
        const USE = 1 << 10;
        /// Extracts (leaves the dungeon with the loot) at an exit.
        const EXTRACT = 1 << 11;
    }
}

impl Controls {
    /// No button.
    pub const NONE: Self = Self::empty();

    /// Returns whether any flag of `other` is set.
    pub fn has(self, other: Self) -> bool {
        self.intersects(other)
    }

    /// Returns the D-pad buttons for the direction nearest to `angle`.
    pub fn towards(angle: Angle) -> Self {
        let Point { x, y } = angle.snapped().vector(TILE);
        let buttons = [(y < 0, Self::NORTH), (y > 0, Self::SOUTH), (x < 0, Self::WEST), (x > 0, Self::EAST)];
        buttons.into_iter().filter_map(|(is_held, button)| is_held.then_some(button)).collect()
    }

    /// Returns the controls with their direction turned clockwise by `steps` 256ths of a turn.
    pub fn turned(self, steps: i32) -> Self {
        let others = self - (Self::NORTH | Self::SOUTH | Self::WEST | Self::EAST);
        self.direction().map_or(self, |direction| others | Self::towards(direction.turned(steps)))
    }

    /// Returns the D-pad's direction, or `None` if it is neutral.
    pub fn direction(self) -> Option<Angle> {
        let axis = |less, more| i32::from(self.has(more)) - i32::from(self.has(less));
        let input = Point::new(axis(Self::WEST, Self::EAST), axis(Self::NORTH, Self::SOUTH));
        (input != Point::default()).then(|| Point::default().angle_to(input))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::codec::{decode, encode};

    #[test]
    fn controls_are_encoded_as_a_number_and_keep_unknown_bits() {
        let controls = Controls::EAST | Controls::from_bits_retain(1 << 15);
        let mut bytes = Vec::new();
        encode(&controls, &mut bytes);
        assert_eq!(decode(&bytes), Ok(0x8008_u16));
        assert_eq!(decode(&bytes), Ok(controls));
    }

    #[test]
    fn each_direction_round_trips_through_the_d_pad() {
        for angle in (0..8).map(|eighth| Angle(32 * eighth)) {
            assert_eq!(Controls::towards(angle).direction(), Some(angle));
        }
        assert_eq!((Controls::WEST | Controls::EAST).direction(), None);
    }
}
