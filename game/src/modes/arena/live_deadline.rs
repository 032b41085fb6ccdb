//! A live deadline: the roof collapses on a real blockchain's first new block after the safe opening.

use protocol::NoticeKind;

use super::hidden_deadline::{SAFE_TICKS, roll_collapse_tick};
use crate::content::TICK_RATE;
use crate::core::digest::StateHasher;
use crate::core::rng::Seed;
use crate::mode::{Block, ChainEvent, Effects};
use crate::modes::dungeon::world::{Digest, World};

/// The deadline of a match that is waiting for a block. The server reports the chain as lost long before.
pub(super) const WAITING_DEADLINE: u32 = 12 * 60 * 60 * TICK_RATE;

/// What decides a hidden deadline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DeadlineSource {
    Seed,
    NextBlock,
    /// This block has brought the roof down.
    Block(Block),
}

impl DeadlineSource {
    pub fn apply(&mut self, event: ChainEvent, chain: &str, seed: Seed, world: &mut World, effects: &mut Effects) {
        if *self != Self::NextBlock {
            return;
        }
        let now = world.sim.now;
        match event {
            ChainEvent::Block(block) if now <= SAFE_TICKS => {
                let text = format!("Block {} came too soon. The roof holds.", block.height);
                world.notify_all(&text, NoticeKind::Block, effects);
            }
            ChainEvent::Block(block) => {
                *self = Self::Block(block);
                world.rules.deadline = now;
            }
            // The seeded time counts from now, with a safe opening of its own, so that losing the chain buries nobody.
            ChainEvent::Lost => {
                *self = Self::Seed;
                let mean_seconds = world.rules.content.chains.get(chain).mean_seconds;
                world.rules.deadline = now.saturating_add(roll_collapse_tick(mean_seconds, seed));
                let text = format!("The {chain} chain has gone quiet. Now the roof falls by chance.");
                world.notify_all(&text, NoticeKind::Info, effects);
            }
        }
    }
}

impl Digest for DeadlineSource {
    fn add_to(&self, hasher: &mut StateHasher) {
        match self {
            Self::Seed => {}
            Self::NextBlock => true.add_to(hasher),
            Self::Block(Block { height, hash }) => {
                height.add_to(hasher);
                hash.add_to(hasher);
            }
        }
    }
}
