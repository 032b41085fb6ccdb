//! The animations that things have.

use serde::{Deserialize, Serialize};

/// What a thing is doing, which picks its animation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "most names say it all")]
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
    Die,
    /// A chest that has been opened, or a hero who is leaving through an exit.
    Open,
}

impl Pose {
    /// Every pose, by its number on the wire. A number past the end reads as `Idle`.
    pub const ALL: [Self; 10] = {
        use Pose::*;
        [Idle, Walk, Windup, Attack, Hurt, Dodge, Skill, Ability, Die, Open]
    };
}
