//! Poses: the animation states of things.

use serde::{Deserialize, Serialize};

/// A thing's animation state.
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
    /// Every pose, indexed by its wire number. An unknown number decodes as `Idle`.
    pub const ALL: [Self; 10] = {
        use Pose::*;
        [Idle, Walk, Windup, Attack, Hurt, Dodge, Skill, Ability, Die, Open]
    };
}
