//! Tracks the latest attack, hurt or death animation of each combatant in a Tower battle.

use protocol::{Target, ThingId};

const MAX_PLAYERS: usize = 3;
const ANIMALS_PER_PLAYER: usize = 3;
const MAX_ANIMALS: usize = MAX_PLAYERS * ANIMALS_PER_PLAYER;
const MAX_ENEMIES: usize = 4;
/// How far each combatant's idle animation is ahead of the previous one's.
const IDLE_OFFSET_MS: u32 = 370;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Animation {
    Attack,
    Hurt,
    Death,
}

#[derive(Default)]
pub(super) struct Animations {
    /// Each target's latest animation and its start time, indexed by `target_index`.
    latest: [Option<(Animation, u32)>; MAX_ANIMALS + MAX_ENEMIES],
    /// The index of the player in the latest `Acted` event. The enemy damage that follows is attributed to them, and
    /// its number is shown only if that is the local player.
    pub last_actor: u8,
}

impl Animations {
    pub fn start(&mut self, target: Target, animation: Animation, now_ms: u32) {
        self.latest[target_index(target)] = Some((animation, now_ms));
    }

    /// Returns a target's latest animation, and its age in milliseconds.
    pub fn latest(&self, target: Target, now_ms: u32) -> Option<(Animation, u32)> {
        self.latest[target_index(target)].map(|(animation, start_ms)| (animation, now_ms - start_ms))
    }
}

/// Returns the key of a combatant's hit flash in `FixedCameraEffects`.
pub(super) fn flash_id(target: Target) -> ThingId {
    ThingId(target_index(target) as u16)
}

/// Returns the time offset of a combatant's idle animation, so that combatants do not move in sync.
pub(super) fn idle_offset_ms(target: Target) -> u32 {
    target_index(target) as u32 * IDLE_OFFSET_MS
}

/// Returns a combatant's index in `Animations::latest`: all animals first, then the enemies.
fn target_index(target: Target) -> usize {
    match target {
        Target::Animal { player, animal } => {
            usize::from(player) % MAX_PLAYERS * ANIMALS_PER_PLAYER + usize::from(animal) % ANIMALS_PER_PLAYER
        }
        Target::Enemy(enemy) => MAX_ANIMALS + usize::from(enemy) % MAX_ENEMIES,
    }
}
