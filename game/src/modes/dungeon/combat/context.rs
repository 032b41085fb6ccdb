//! `CombatContext`: what one hero's combat can read and change, and the record of the damage that it causes.

use protocol::{GameEvent, Point, ThingId};

use super::attack::KillReward;
use crate::mode::{Effects, Seat};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::{Rules, SimContext};

/// The context for one hero's combat on one tick.
pub(crate) struct CombatContext<'a> {
    pub hero: &'a mut Hero,
    /// The heroes on this level whom this hero can damage: those on other teams who are not downed, and teammates too
    /// with friendly fire. It is empty during a truce.
    pub rivals: Vec<&'a mut Hero>,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
    pub effects: &'a mut Effects,
    pub hits: &'a mut Vec<DamageEvent>,
}

/// A record of damage dealt, to be broadcast to nearby players.
#[derive(Clone, Copy)]
pub(crate) struct DamageEvent {
    pub depth: u8,
    pub at: Point,
    pub target: ThingId,
    pub amount: i32,
    pub critical: bool,
    pub attacker: Option<Seat>,
    /// The reward, if the damage killed its target.
    pub reward: KillReward,
    /// Whether this is a kill by damage over time that has yet to be credited to `attacker`.
    pub is_uncredited_kill: bool,
}

impl DamageEvent {
    /// Creates an event for damage to `hero`, with no attacker and no reward.
    pub fn on_hero(hero: &Hero, amount: i32) -> Self {
        Self {
            depth: hero.depth,
            at: hero.body.position,
            target: hero.thing.id,
            amount,
            critical: false,
            attacker: None,
            reward: KillReward::default(),
            is_uncredited_kill: false,
        }
    }

    pub fn to_event(self, viewer: Seat) -> GameEvent {
        let amount = self.amount.min(u16::MAX.into()) as u16;
        GameEvent::Hit {
            target: self.target,
            amount,
            is_critical: self.critical,
            is_own_hit: self.attacker == Some(viewer),
        }
    }
}
