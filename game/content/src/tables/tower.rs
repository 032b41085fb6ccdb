//! The schema of `tower.toml` and `tower_foes.toml`.

use protocol::{BATTLE_TICK_MS, CounterPotion, SupplyCard, SupplyKind};
use serde::Deserialize;

use super::animals::StableRules;
use crate::spec::FileSpec;

pub(crate) const TOWER: FileSpec = FileSpec::new(
    "content/tower.toml",
    &["music|landing", "hall/scene|hint|advice", "supply/name|icon", "crate/name|art"],
);
pub(crate) const TOWER_FOES: FileSpec =
    FileSpec::new("content/tower_foes.toml", &["*/name|art", "*/riddle/icon|words"]);

/// A duration in Tower battle ticks (tenths of a second), written in milliseconds. It is clamped to between one tick
/// and an hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "u32")]
pub struct BattleTicks(pub u32);

impl BattleTicks {
    pub const PER_SECOND: u32 = 1000 / BATTLE_TICK_MS;
}

impl From<u32> for BattleTicks {
    fn from(milliseconds: u32) -> Self {
        Self(milliseconds.div_ceil(BATTLE_TICK_MS).clamp(1, 60 * 60 * Self::PER_SECOND))
    }
}

impl std::fmt::Display for BattleTicks {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.0 / Self::PER_SECOND, self.0 % Self::PER_SECOND) {
            (seconds, 0) => write!(formatter, "{seconds} s"),
            (seconds, tenths) => write!(formatter, "{seconds}.{tenths} s"),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerRules {
    pub music: TowerMusic,
    /// The scenery of the safe floors.
    pub landing: SceneryDef,
    pub exchange: TokenExchange,
    pub satchel: u8,
    pub stable: StableRules,
    pub fight: FightRules,
    pub growth: FloorScaling,
    pub drops: RareDrops,
    pub hall: [Hall; 10],
    pub supply: Vec<Supply>,
    #[serde(rename = "crate")]
    pub crates: Vec<Crate>,
}

impl TowerRules {
    pub fn find_crate(&self, id: &str) -> Option<&Crate> {
        self.crates.iter().find(|kind| kind.id == id)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerMusic {
    pub rest: String,
    pub fight: String,
    pub boss: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SceneryDef {
    pub name: String,
    pub art: String,
    #[serde(default)]
    pub mote: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenExchange {
    pub crux: u16,
    pub tokens: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FightRules {
    pub attack: BattleTicks,
    pub defend: BattleTicks,
    pub heal: BattleTicks,
    #[serde(rename = "use")]
    pub supply: BattleTicks,
    pub guard: BattleTicks,
    pub guarded: u8,
    pub fury: u8,
    pub patience: BattleTicks,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FloorScaling {
    pub health: [u16; 2],
    pub attack: [u16; 2],
    pub attack_a_player: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RareDrops {
    pub chance: u8,
    pub boss_chance: u8,
    pub rarity: [u16; 5],
}

/// A group of ten floors with the same scenery and enemies, ending in a boss.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hall {
    pub scene: SceneryDef,
    pub enemies: Vec<String>,
    pub midway: Vec<String>,
    pub boss: String,
    pub bonus: u32,
    pub crates: Vec<String>,
    pub hint: String,
    pub advice: String,
    pub buy: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Supply {
    pub id: String,
    pub name: String,
    pub icon: String,
    pub price: u16,
    pub does: SupplyEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SupplyEffect {
    /// Restores up to this much health.
    Heal(u16),
    Barrier(BattleTicks),
    /// Revives an animal with this percentage of its health.
    Raise(u8),
    Counter(CounterPotion),
    Speed {
        lasts: BattleTicks,
        by: BattleTicks,
        least: BattleTicks,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crate {
    pub id: String,
    pub name: String,
    pub art: String,
    pub odds: [u8; 5],
    pub animal: u8,
    pub exclusive: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerEnemyDef {
    pub name: String,
    pub art: String,
    pub hp: u16,
    pub atk: u16,
    pub windup: BattleTicks,
    pub rest: BattleTicks,
    /// The battle time after which enemy damage keeps rising. `None` uses `FightRules::patience`.
    pub patience: Option<BattleTicks>,
    #[serde(default, rename = "riddle")]
    pub riddles: Vec<MechanicDef>,
}

/// A boss mechanic (a "riddle" in the content), with the icon and text that players see.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MechanicDef {
    pub icon: String,
    pub words: String,
    pub rule: MechanicKind,
}

/// A boss mechanic's kind and parameters. `tower_foes.toml` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum MechanicKind {
    Gaze {
        countdown: BattleTicks,
    },
    Hearing,
    Mark {
        crushes: u8,
        blocked: u8,
    },
    Shame {
        rage: BattleTicks,
    },
    /// Lengthens cooldowns. `least` (the minimum), `step` and `most` (the maximum) are percentages of a normal cooldown.
    Lag {
        least: u16,
        step: u16,
        most: u16,
        wait: BattleTicks,
    },
    Mirror {
        open: BattleTicks,
        shut: BattleTicks,
        backlash: u8,
    },
    Illusion {
        every: BattleTicks,
        backlash: u8,
    },
    Strings {
        open: BattleTicks,
        shut: BattleTicks,
        backlash: u8,
    },
    Regrowth {
        every: BattleTicks,
        heals: u8,
        burst: u8,
        broken: BattleTicks,
    },
}

impl Supply {
    /// Builds the card that the shop shows.
    pub fn card(&self) -> SupplyCard {
        let (kind, blurb) = match self.does {
            SupplyEffect::Heal(max_heal) => {
                (SupplyKind::Orb, format!("Heals the most hurt animal by up to {max_heal} HP."))
            }
            SupplyEffect::Barrier(lasts) => (SupplyKind::Barrier, format!("Halves the foes' blows for {lasts}.")),
            SupplyEffect::Raise(percent) => {
                (SupplyKind::Staff, format!("Raises a fallen animal with {percent}% of its HP."))
            }
            SupplyEffect::Speed { lasts, by, .. } => {
                (SupplyKind::Speed, format!("Cooldowns are {by} shorter for {lasts}."))
            }
            SupplyEffect::Counter(counter) => {
                let power = match counter {
                    CounterPotion::DeepFocus => "You do not blink",
                    CounterPotion::Stealth => "Your attacks make no sound",
                    CounterPotion::MindSight => "You fight with your eyes shut",
                };
                (SupplyKind::Counter(counter), format!("{power}, for the rest of the fight."))
            }
        };
        let Self { id, name, icon, price, .. } = self;
        SupplyCard { id: id.clone(), name: name.clone(), icon: icon.clone(), blurb, kind, price: (*price).into() }
    }
}
