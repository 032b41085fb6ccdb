//! Poses: the animation states of things.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// A thing's animation state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum Pose {
    #[default]
    Idle,
    Walk,
    Windup,
    Attack,
    Hurt,
    Dodge,
    Skill,
    Ability,
    /// The pose of a thing that is dying or dead, or of a downed hero.
    Die,
    /// The pose of a thing that has been used up, such as an opened chest, or of a hero who is leaving through an exit.
    Open,
    /// The last attack of a hero's combo.
    Finisher,
}

impl Pose {
    /// Every pose, indexed by its wire number. An unknown number decodes as `Idle`.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();
}
