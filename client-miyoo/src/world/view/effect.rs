//! `VisualEffect`: an event that a style marks with a short animation.

use protocol::{Angle, ArchetypeId, Move, Point, Pose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VisualEffect {
    pub kind: EffectKind,
    /// The feet of the entity that the effect belongs to.
    pub position: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// An entity other than the player's hero was hit.
    Hit,
    CriticalHit,
    EnemyDeath,
    /// The player's hero regained health.
    Heal,
    /// The player's hero gained a level, or a shrine was used.
    PowerUp,
    /// The player's hero began a move in a direction. `WorldView::move_effect_art` names its art.
    OwnMove(Move, Angle),
    /// An entity began a pose in a direction. `WorldView::pose_effect_art` names its art.
    Pose(ArchetypeId, Pose, Angle),
    /// A hero who wears a weapon trail attacked in a direction. `WorldView::trail_art` names its art.
    Trail(ArchetypeId, Angle),
}
