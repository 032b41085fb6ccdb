//! The schema of `enemies.toml`, `bosses.toml` and `elites.toml`.

use protocol::PIXEL;
use serde::Deserialize;

use super::defaults::{default_count, default_percent};
use crate::spec::FileSpec;
use crate::units::{HitArea, Length, Light, RollRange, Speed, StatusKind, Ticks};

pub(crate) const ENEMIES: FileSpec = enemy_file("content/enemies.toml");
pub(crate) const BOSSES: FileSpec = enemy_file("content/bosses.toml");
pub(crate) const ELITES: FileSpec = FileSpec::new("content/elites.toml", &["*/name|art|lore"]);

/// Returns the spec of a file of enemies. The content digest covers whether an attack has an `effect` or a `sound`,
/// because playing either allocates a `ThingId`.
pub(super) const fn enemy_file(path: &'static str) -> FileSpec {
    let cosmetic = &[
        "*/name|art|lore|glow|sounds|music|defeat",
        "*/phase/cry",
        "*/attack/deed/*/missile|art",
        "*/phase/attack/deed/*/missile|art",
    ];
    FileSpec {
        presence_only: &["*/attack/effect|sound", "*/phase/attack/effect|sound"],
        ..FileSpec::new(path, cosmetic)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnemyDef {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub art: String,
    pub lore: String,
    #[serde(default)]
    pub stance: Stance,
    pub stats: EnemyStats,
    pub speed: Speed,
    /// The radius of the enemy's hitbox.
    pub radius: Length,
    /// The number of these enemies that spawn together.
    #[serde(default = "default_pack")]
    pub pack: RollRange,
    /// The experience for a kill, before it is scaled by the portal's `strength.health` and an elite's `health`.
    pub experience: u16,
    pub glow: Option<Light>,
    pub sounds: EnemySounds,
    /// The music of a boss's fight, if it is not the usual one.
    pub music: Option<String>,
    /// What is announced when a boss or a hunter is beaten, in place of "NAME is slain!".
    pub defeat: Option<String>,
    /// The smaller enemies that this one becomes when it is killed.
    pub splits: Option<Split>,
    /// The attacks, which are used in rotation.
    #[serde(rename = "attack")]
    pub attacks: Vec<AttackDef>,
    /// The phases that begin as health falls. An enemy with any phases is a boss.
    #[serde(default, rename = "phase")]
    pub phases: Vec<BossPhase>,
}

impl EnemyDef {
    pub fn is_boss(&self) -> bool {
        !self.phases.is_empty()
    }

    /// Returns a short label for the enemy's behaviour, such as "archer".
    pub fn behaviour_name(&self) -> &'static str {
        match (self.stance, &self.attacks[0].kind) {
            _ if self.is_boss() => "boss",
            _ if self.splits.is_some() => "splitter",
            (_, AttackKind::Sweep { .. }) => "sweeper",
            (Stance::HitAndRun, _) => "swarm",
            (Stance::Shield, _) => "shield bearer",
            (Stance::Ambush, _) => "ambusher",
            (Stance::Rooted, _) => "turret",
            (_, AttackKind::Swing) => "chaser",
            (_, AttackKind::Charge { .. }) => "charger",
            (_, AttackKind::Shoot { .. }) => "archer",
            (_, AttackKind::GroundCircles { .. }) => "caster",
            (_, AttackKind::Burst) => "bomber",
            (_, AttackKind::Leap) => "leaper",
            (_, AttackKind::Summon { .. }) => "summoner",
            (_, AttackKind::Heal { .. }) => "healer",
            (_, AttackKind::Burrow { .. }) => "burrower",
            (_, AttackKind::Blink) => "blinker",
            (_, AttackKind::Hook { .. }) => "grappler",
            (_, AttackKind::Pool { .. }) => "trapper",
            (_, AttackKind::Ward { .. }) => "warder",
        }
    }

    pub fn all_attacks(&self) -> impl Iterator<Item = &AttackDef> {
        self.attacks.iter().chain(self.phases.iter().flat_map(|phase| &phase.attacks))
    }
}

fn default_pack() -> RollRange {
    RollRange(1, 1)
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnemyStats {
    pub hp: u16,
    pub atk: u16,
    #[serde(default)]
    pub def: u16,
}

/// The pieces that a splitter leaves. They give no loot or experience.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub enemy: String,
    pub count: u8,
}

/// How an enemy moves between attacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    /// Approaches its target.
    #[default]
    #[serde(rename = "bold")]
    Approach,
    /// Keeps its distance.
    #[serde(rename = "shy")]
    KeepDistance,
    /// Weaves towards its target, attacks, then retreats.
    #[serde(rename = "flighty")]
    HitAndRun,
    /// Approaches behind a shield, which it lowers to attack.
    Shield,
    /// Stays disguised until a hero comes near.
    Ambush,
    /// Never walks, and is never pushed. Only a `Leap` attack moves it.
    Rooted,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttackDef {
    /// The kind of attack, with that kind's parameters.
    #[serde(rename = "deed")]
    pub kind: AttackKind,
    /// The maximum distance to the target at which the enemy starts the attack.
    pub range: Length,
    /// The time from the start of the attack until it is performed, during which any telegraph is shown.
    pub windup: Ticks,
    /// The cooldown after the attack, before the enemy can start any other.
    pub recovery: Ticks,
    pub shape: HitArea,
    /// The damage, as a percentage of ATK.
    #[serde(default = "default_percent")]
    pub power: u16,
    pub inflicts: Option<StatusKind>,
    /// The visual effect shown where the attack lands. `sound` plays there too.
    pub effect: Option<String>,
    pub sound: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum AttackKind {
    /// A melee hit on the attack's shape.
    Swing,
    /// A rush along the attack's shape, which must be a lane.
    Charge { speed: Speed },
    /// Fires `count` projectiles, `degrees` apart.
    Shoot {
        missile: String,
        speed: Speed,
        #[serde(default = "default_count")]
        count: u8,
        #[serde(default)]
        degrees: u8,
    },
    /// Up to `circles` area hits on the ground: under and around the target or, with `line`, in a row towards it.
    #[serde(rename = "curse")]
    GroundCircles {
        circles: u8,
        #[serde(default)]
        line: bool,
    },
    /// An explosion that hits the attack's shape and kills the attacker.
    Burst,
    /// A jump onto the target.
    Leap,
    /// Spawns minions until the summoner has `count` alive.
    Summon { enemy: String, count: u8 },
    /// Heals other enemies within the attack's shape by `percent` of their maximum health. Bosses and healers are not
    /// healed.
    #[serde(rename = "mend")]
    Heal { percent: u8 },
    /// Follows the target under the floor for up to `lasts`, and then winds up an eruption on the attack's circle.
    Burrow { speed: Speed, lasts: Ticks },
    /// Teleports behind the target, and then winds up a melee hit on the attack's shape.
    Blink,
    /// Throws a hook down the attack's lane, which pulls the hero that it hits to the enemy.
    Hook { missile: String },
    /// Leaves up to `count` pools on the attack's circle, under and around the target, which hurt for `lasts`.
    Pool {
        art: String,
        #[serde(default = "default_count")]
        count: u8,
        lasts: Ticks,
    },
    /// Protects the other enemies within the attack's shape for `lasts`, or until the warder is hurt. Warders are not
    /// protected.
    Ward { lasts: Ticks },
    /// Turns a beam, which is the attack's lane, through an arc of `degrees` centred on the target. The turn takes
    /// `lasts`.
    Sweep { art: String, degrees: u8, lasts: Ticks },
}

impl AttackKind {
    /// The distance from the edge of a blinker's hitbox to its target after a blink, in world units.
    pub const BLINK_GAP: i32 = 12 * PIXEL;
    /// A hook is not thrown at a target that is within this distance of the enemy's hitbox, in world units.
    pub const MIN_HOOK_RANGE: i32 = 28 * PIXEL;
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BossPhase {
    /// The health percentage at which this phase begins.
    #[serde(rename = "below")]
    pub health_percent: u8,
    /// The text announced when the phase begins.
    #[serde(rename = "cry")]
    pub announcement: String,
    /// The boss's speed of walking and of recovering from an attack in this phase, as a percentage of normal.
    #[serde(default = "default_percent", rename = "pace")]
    pub speed_percent: u16,
    /// The attacks that replace the boss's previous ones in this phase.
    #[serde(rename = "attack")]
    pub attacks: Vec<AttackDef>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnemySounds {
    pub windup: String,
    pub attack: String,
    pub die: String,
}

/// A modifier that makes an enemy an elite. `health` and `attack` are percentages of the base enemy's.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EliteDef {
    pub name: String,
    /// The art name of the marker drawn under the elite.
    pub art: String,
    pub lore: String,
    pub health: u16,
    pub attack: u16,
    /// The speed of walking and of recovering from an attack, as a percentage of the base enemy's. Windups are
    /// unchanged.
    #[serde(default = "default_percent", rename = "pace")]
    pub speed_percent: u16,
    /// A flat bonus to DEF.
    #[serde(default)]
    pub def: u16,
    /// The percentage of maximum health regenerated per second.
    #[serde(default, rename = "mends")]
    pub regen_percent: u8,
    /// The status effect that all of the elite's attacks inflict, in place of their own.
    pub inflicts: Option<StatusKind>,
    /// The radius of the explosion after the elite's death.
    #[serde(rename = "blast")]
    pub blast_radius: Option<Length>,
}
