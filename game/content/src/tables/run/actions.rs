//! The schema of what heroes do: actions, strikes and spells. Classes, weapons, boons and consumables share it.

use protocol::{Shape, TILE};
use serde::Deserialize;

use crate::stats::Stats;
use crate::tables::defaults::default_count;
use crate::units::{HitArea, Length, Speed, StatusKind, Ticks};

/// How far away a spell can be cast at a target, in world units.
pub const CAST_RANGE: i32 = 6 * TILE;
/// The distance at which a spell that hits nothing is worth casting, in world units.
const SELF_CAST_REACH: i32 = 2 * TILE;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionDef {
    pub name: String,
    /// The description of an ability, for the screen on which it is chosen.
    #[serde(default)]
    pub blurb: String,
    /// The character level that unlocks an ability.
    #[serde(default)]
    pub level: u8,
    #[serde(default)]
    pub icon: String,
    /// The visual effect shown when the hero performs the action.
    pub effect: String,
    pub sound: String,
    /// The action's duration. 0 disables the action.
    #[serde(rename = "lasts")]
    pub duration: Ticks,
    /// The time from the action's start until it can start again.
    pub cooldown: Ticks,
    /// The hero's movement speed during the action.
    pub speed: Speed,
    pub strike: Option<Strike>,
    /// The spell that is cast when the action begins.
    pub spell: Option<Spell>,
}

impl ActionDef {
    /// Returns the action's range from the hero, in world units. `bonus` is the hero's Reach stat, in percent.
    pub fn reach(&self, bonus: i32) -> i32 {
        let of_strike = self.strike.as_ref().map(|strike| strike.reach(bonus));
        of_strike.or(self.spell.as_ref().map(|spell| spell.reach(bonus))).unwrap_or(0)
    }
}

/// The damaging part of an action.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strike {
    /// The damage, as a percentage of ATK.
    pub power: u16,
    pub shape: HitArea,
    #[serde(default)]
    pub knockback: Length,
    #[serde(default)]
    pub stun: Ticks,
    pub inflicts: Option<StatusKind>,
    #[serde(default, rename = "lands")]
    pub delivery: Delivery,
}

impl Strike {
    /// Returns the maximum range from the hero, in world units. `bonus` is the hero's Reach stat, in percent.
    pub fn reach(&self, bonus: i32) -> i32 {
        match (&self.delivery, self.shape.with_reach_bonus(bonus)) {
            (Delivery::AtTarget { range, .. }, _) => range.0,
            (_, Shape::Circle { radius } | Shape::Cone { radius, .. } | Shape::Lane { length: radius, .. }) => radius,
        }
    }
}

/// Where a strike lands.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Delivery {
    /// At the hero's position when the move begins.
    #[default]
    #[serde(rename = "here")]
    AtHero,
    /// Along the hero's whole path.
    #[serde(rename = "along")]
    AlongPath,
    /// On the nearest target in the aimed direction, or on the ground ahead if none is in range.
    #[serde(rename = "afar")]
    AtTarget { range: Length, effect: String },
    /// On whatever its projectiles hit. The strike's `shape`, which must be a lane, is their path.
    Shot(ProjectileDef),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectileDef {
    /// The projectile's art name.
    #[serde(rename = "missile")]
    pub art: String,
    pub speed: Speed,
    #[serde(default = "default_count")]
    pub count: u8,
    /// The angle between adjacent projectiles.
    pub degrees: u8,
    #[serde(default)]
    pub pierces: bool,
    /// Whether the projectile turns towards the nearest target ahead.
    #[serde(default)]
    pub seeks: bool,
    /// Whether the projectile flies back to the hero where it would have stopped, and hits again on the way.
    #[serde(default)]
    pub returns: bool,
    /// The area hit at the point where the projectile stops, if it has one.
    pub splash: Option<Splash>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Splash {
    pub radius: Length,
    /// The visual effect shown where the projectile stops.
    pub effect: String,
}

/// The effects of a boon, a consumable or an ability. Every part that is present takes effect.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spell {
    /// Where the strike, the area and the visual effect are placed.
    pub at: SpellOrigin,
    pub effect: String,
    pub sound: String,
    pub strike: Option<Strike>,
    pub area: Option<AreaDef>,
    /// The healing, as a percentage of maximum health. A negative value damages, but never kills.
    pub heal: i8,
    pub barrier: Option<BarrierDef>,
    pub buff: Option<BuffDef>,
    /// How long the hero walks faster.
    pub sprint: Ticks,
    /// How long enemies cannot see the hero.
    pub hide: Ticks,
    pub refresh: Refresh,
    /// Whether the level's map and exits are revealed, and ambushers in sight are exposed.
    pub charts: bool,
    pub recall: Option<RecallDef>,
}

impl Spell {
    /// Returns the distance to an enemy within which the spell is worth casting, in world units.
    fn reach(&self, bonus: i32) -> i32 {
        let of_strike = self.strike.as_ref().map(|strike| strike.reach(bonus));
        match self.at {
            SpellOrigin::Target => CAST_RANGE,
            SpellOrigin::Hero => {
                of_strike.or(self.area.as_ref().map(|area| area.radius.0)).unwrap_or(0).max(SELF_CAST_REACH)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SpellOrigin {
    #[default]
    Hero,
    /// The enemy that triggered the boon, or else the best target in range, or else the ground ahead.
    Target,
}

/// A circle that hits whatever is in it at intervals, such as burning ground, a bomb or a snare.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AreaDef {
    pub art: String,
    pub radius: Length,
    /// How long the area lasts. If it has no `every`, it hits once, at the end.
    pub lasts: Ticks,
    /// The time between hits. The first comes at once.
    pub every: Option<Ticks>,
    /// Whether the area waits for a target to come near, hits once and ends. If none comes, it ends without a hit.
    #[serde(default)]
    pub is_trap: bool,
    /// Whether the area moves with the hero.
    #[serde(default)]
    pub follows: bool,
    /// The damage of each hit, as a percentage of ATK.
    #[serde(default)]
    pub power: u16,
    #[serde(default)]
    pub knockback: Length,
    /// How far each hit drags its target towards the centre.
    #[serde(default)]
    pub pull: Length,
    #[serde(default)]
    pub stun: Ticks,
    pub inflicts: Option<StatusKind>,
    /// The visual effect shown at each hit. `sound` plays there too.
    #[serde(default)]
    pub effect: String,
    #[serde(default)]
    pub sound: String,
}

/// A shield that absorbs damage.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BarrierDef {
    /// The damage absorbed, as a percentage of maximum health.
    pub percent: u8,
    pub lasts: Ticks,
}

/// Temporary stats. Casting the same spell again restarts the time, and does not add them twice.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuffDef {
    pub stats: Stats,
    pub lasts: Ticks,
}

/// The percentage of each move's cooldown that is taken off its wait.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Refresh {
    pub dodge: u8,
    pub skill: u8,
    pub ability: u8,
}

/// An extraction away from any exit.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecallDef {
    /// How long the hero must go unhurt.
    pub takes: Ticks,
    /// The percentage of the Crux and Aether found that is lost.
    pub toll: u8,
}
