//! What modifies a combatant in a Tower battle: an enemy's trait, and the status effects that animals' moves cause.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

/// An ordinary enemy's trait: a rule that makes it need its own tactics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraitCard {
    /// The trait's display name.
    pub name: String,
    /// The art name of the trait's icon.
    pub icon: String,
    /// A one-line explanation of the trait, and of how to answer it.
    pub blurb: String,
    /// The rule that the trait adds.
    pub kind: TraitKind,
}

/// The rule that a trait adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TraitKind {
    /// The enemy resists damage, except for a while after one of its attacks is guarded.
    Armour,
    /// The enemy periodically heals another.
    Mender,
    /// The enemy hurts a player who attacks it during its windup.
    Riposte,
    /// The enemy periodically damages the whole squad.
    Fuse,
    /// The enemy's damage grows until it is next attacked.
    Momentum,
    /// The enemy damages its killer's team, if an enemy without this trait is still alive.
    Shatter,
    /// The enemy resists damage, except during its windup.
    Distant,
    /// The enemy's attacks start with a [`crate::IncomingAttackKind::Feint`].
    Feint,
    /// The enemy's attacks are [`crate::IncomingAttackKind::Stalking`].
    Stalker,
    /// The enemy's attacks are [`crate::IncomingAttackKind::GuardBreaking`].
    GuardBreaker,
}

/// An enemy's status effects, as bit flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EnemyStatus(pub u8);

bitflags! {
    impl EnemyStatus: u8 {
        /// Taking damage over time from poison, and beyond the help of a mender.
        const POISONED = 1;
        /// Taking damage over time from fire.
        const BURNING = 1 << 1;
        /// Unable to attack.
        const STUNNED = 1 << 2;
        /// Taking extra damage.
        const EXPOSED = 1 << 3;
        /// Dealing less damage.
        const WEAKENED = 1 << 4;
        /// Its trait is switched off.
        const SUPPRESSED = 1 << 5;
        /// Its trait is reducing the damage that it takes.
        const RESISTING = 1 << 6;
    }
}

/// The status effects on one player's animals, as bit flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TeamStatus(pub u8);

bitflags! {
    impl TeamStatus: u8 {
        /// The next ordinary attack on the team will miss.
        const EVADING = 1;
        /// An enemy that hits the team takes damage.
        const THORNS = 1 << 1;
        /// The team deals extra damage.
        const RALLIED = 1 << 2;
        /// One animal takes all the ordinary attacks on the team.
        const COVERED = 1 << 3;
    }
}
