//! The schema of `tower.toml` and `tower_foes.toml`.

mod animals;
mod battle_ticks;
mod moves;
mod traits;

use protocol::{CounterPotion, SupplyCard, SupplyKind};
use serde::Deserialize;

pub use self::animals::*;
pub use self::battle_ticks::BattleTicks;
pub use self::moves::{MoveDef, MoveEffect};
pub use self::traits::{TraitDef, TraitRule};
use crate::spec::FileSpec;

pub(crate) const TOWER: FileSpec = FileSpec::new(
    "content/tower.toml",
    &["music|landing", "hall/scene|hint|advice", "supply/name|icon", "crate/name|art"],
);
pub(crate) const TOWER_FOES: FileSpec =
    FileSpec::new("content/tower_foes.toml", &["*/name|art", "*/riddle/icon|hint|words", "*/trait/name|icon|words"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerRules {
    pub music: TowerMusic,
    /// The scenery of the safe floors.
    pub landing: SceneryDef,
    pub exchange: TokenExchange,
    /// The maximum number of each supply that a character can hold.
    #[serde(rename = "satchel")]
    pub max_supplies: u8,
    pub stable: StableRules,
    pub fight: FightRules,
    pub growth: FloorScaling,
    /// The odds of a weapon drop on a floor's first clear since the character last finished the Tower.
    pub drops: RareDrops,
    pub hall: [Hall; 10],
    /// The consumables that the shop sells for use in battle, in display order.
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
    /// The track for the safe floors, and for the top floor once it is cleared.
    pub rest: String,
    pub fight: String,
    pub boss: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SceneryDef {
    pub name: String,
    pub art: String,
    /// The art name of the ambient particles. It is empty if there are none.
    #[serde(default, rename = "mote")]
    pub particle: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenExchange {
    /// The price in Crux of one batch of Tower tokens.
    pub crux: u16,
    /// The number of Tower tokens in one batch.
    pub tokens: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FightRules {
    /// The cooldown after attacking.
    pub attack: BattleTicks,
    /// The cooldown after starting a guard.
    pub defend: BattleTicks,
    /// The cooldown after using a healing supply.
    pub heal: BattleTicks,
    /// The cooldown after using any other supply.
    #[serde(rename = "use")]
    pub supply: BattleTicks,
    /// How long a guard lasts. The player cannot attack during it.
    pub guard: BattleTicks,
    /// The percentage of an attack's damage that an animal still takes during a guard.
    #[serde(rename = "guarded")]
    pub guarded_damage_percent: u8,
    /// The percentage of base damage that enemies gain for each second that a battle lasts beyond `enrage_after`.
    #[serde(rename = "fury")]
    pub enrage_percent_per_second: u8,
    /// The enrage timer: the battle time after which enemy damage keeps rising.
    #[serde(rename = "patience")]
    pub enrage_after: BattleTicks,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FloorScaling {
    /// The increase in enemy health, in hundredths of a percent: `[per floor, per floor squared]`.
    pub health: [u16; 2],
    /// The increase in enemy damage, in hundredths of a percent: `[per floor, per floor squared]`.
    pub attack: [u16; 2],
    /// The percentage added to enemy damage for each player after the first.
    #[serde(rename = "attack_a_player")]
    pub attack_per_player: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RareDrops {
    /// The chance of a drop on a floor without a boss, in percent.
    pub chance: u8,
    /// The chance of a drop on a boss's floor, in percent.
    pub boss_chance: u8,
    /// The weights of the weapon's rarity, from common to legendary.
    pub rarity: [u16; 5],
}

/// A group of ten floors: a safe floor, eight floors of ordinary enemies, and a boss. All but the first use `scene`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hall {
    pub scene: SceneryDef,
    /// The ids of the hall's ordinary enemies in `tower_foes.toml`.
    pub enemies: Vec<String>,
    /// The ids of a solo player's enemies on each of the hall's floors 2 to 9. If there are none, every floor takes
    /// `enemies` in turn.
    #[serde(default)]
    pub formations: Vec<Vec<String>>,
    /// The ids of the crates given for the fifth floor's first clear since the character last finished the Tower.
    #[serde(rename = "midway")]
    pub midway_crates: Vec<String>,
    pub boss: String,
    /// The extra tokens that each player earns for every clear of the boss's floor.
    pub bonus: u32,
    /// The ids of the crates given for the boss floor's first clear since the character last finished the Tower.
    pub crates: Vec<String>,
    /// The text about the boss that is shown after the ninth floor is cleared.
    pub hint: String,
    /// The text on how to beat the boss, which is shown in the shop and before a retry, once the character has
    /// lost to it.
    pub advice: String,
    /// The ids of the supplies that the shop recommends for the boss.
    #[serde(rename = "buy")]
    pub recommended_supplies: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Supply {
    pub id: String,
    pub name: String,
    pub icon: String,
    /// The price in Tower tokens.
    pub price: u16,
    /// The effect of using the supply.
    #[serde(rename = "does")]
    pub effect: SupplyEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SupplyEffect {
    /// Restores up to this much health.
    Heal(u16),
    /// Halves the damage that the player's animals take from ordinary attacks, for this long.
    Barrier(BattleTicks),
    /// Revives an animal with this percentage of its health.
    #[serde(rename = "raise")]
    Revive(u8),
    /// Protects the player from one boss mechanic (`Gaze`, `Hearing` or `Shame`) for the rest of the battle.
    Counter(CounterPotion),
    /// Shortens the player's cooldowns for the duration `lasts`.
    Speed {
        lasts: BattleTicks,
        /// The time subtracted from each cooldown.
        by: BattleTicks,
        /// The minimum that a cooldown can be shortened to.
        least: BattleTicks,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crate {
    pub id: String,
    pub name: String,
    pub art: String,
    /// The chance of each rarity of prize, in percent, from common to legendary.
    pub odds: [u8; 5],
    /// The chance that the prize is an animal instead of an item, in percent.
    pub animal: u8,
    /// The chance, in percent, that an epic or legendary animal, or a legendary item, is one found only in crates.
    pub exclusive: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TowerEnemyDef {
    pub name: String,
    pub art: String,
    pub hp: u16,
    pub atk: u16,
    /// How long an attack is telegraphed before it hits.
    pub windup: BattleTicks,
    /// The base pause between attacks. It is scaled for the squad's size, and up to a third is added at random.
    pub rest: BattleTicks,
    /// The battle time after which enemy damage keeps rising. `None` uses `FightRules::enrage_after`. Only the
    /// value of a battle's first enemy is used.
    #[serde(rename = "patience")]
    pub enrage_after: Option<BattleTicks>,
    /// The boss's mechanics, in order. Each is active for an equal share of its health. Other enemies have none.
    #[serde(default, rename = "riddle")]
    pub mechanics: Vec<MechanicDef>,
    /// An ordinary enemy's trait. A boss has none.
    #[serde(rename = "trait")]
    pub enemy_trait: Option<TraitDef>,
}

/// A boss mechanic (a "riddle" in the content), with the icon and text that players see.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MechanicDef {
    pub icon: String,
    /// The text for a character who has not yet lost to the boss.
    pub hint: Option<String>,
    /// The text that spells out how to counter the mechanic.
    #[serde(rename = "words")]
    pub description: String,
    #[serde(rename = "rule")]
    pub kind: MechanicKind,
}

/// A boss mechanic's kind and parameters. `tower_foes.toml` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum MechanicKind {
    /// Periodically kills the animals of every player who has not drunk a Deep Focus potion.
    Gaze {
        /// The interval between kills.
        countdown: BattleTicks,
    },
    /// Kills the animals of a player who attacks without having drunk a Stealth potion.
    Hearing,
    /// Makes the boss attack only one player, and hit all of that player's animals.
    Mark {
        /// The damage of each attack, as a percentage of each animal's maximum health.
        #[serde(rename = "crushes")]
        damage_percent: u8,
        /// The percentage used instead of `damage_percent` if the player has a guard or a barrier.
        #[serde(rename = "blocked")]
        blocked_percent: u8,
    },
    /// Kills the animals of a player without Mind Sight who attacks, defends, or uses any supply but a potion.
    Shame {
        /// How long the boss deals extra damage after such a kill.
        rage: BattleTicks,
    },
    /// Lengthens cooldowns. `min_percent`, `step` and `max_percent` are percentages of a normal one.
    Lag {
        #[serde(rename = "least")]
        min_percent: u16,
        step: u16,
        #[serde(rename = "most")]
        max_percent: u16,
        /// An attack within this time after the cooldown ends adds `step`, unless a Speed potion is active. Any other
        /// attack subtracts `step`.
        wait: BattleTicks,
    },
    /// Alternates between a period in which attacking is safe and one in which it damages the attacker.
    Mirror {
        /// The length of the safe period, not counting the warning at its end, which is also safe.
        open: BattleTicks,
        /// The length of the unsafe period.
        shut: BattleTicks,
        /// The damage for an unsafe attack, as a percentage of the maximum health of each of the attacker's animals.
        backlash: u8,
    },
    /// Adds two copies of the boss, which periodically change places with it.
    Illusion {
        /// The time from the end of one shuffle to the start of the next.
        every: BattleTicks,
        /// The damage for attacking a copy, as a percentage of the maximum health of each of the attacker's animals.
        backlash: u8,
    },
    /// Like `Mirror`, but an unsafe attack damages a random player, and healing in the unsafe period heals the boss.
    Strings {
        open: BattleTicks,
        shut: BattleTicks,
        /// The damage for an unsafe attack, as a percentage of the maximum health of each of that player's animals.
        backlash: u8,
    },
    /// Heals the boss periodically, unless the players deal enough damage between heals.
    Regrowth {
        /// The interval between heals.
        every: BattleTicks,
        /// The amount of each heal, as a percentage of the boss's maximum health.
        #[serde(rename = "heals")]
        heal_percent: u8,
        /// The damage in one interval that suspends the healing, as a percentage of the boss's maximum health.
        #[serde(rename = "burst")]
        interrupt_percent: u8,
        /// How long the healing is suspended.
        #[serde(rename = "broken")]
        suspended_for: BattleTicks,
    },
}

impl Supply {
    /// Builds the card that the shop shows.
    pub fn card(&self) -> SupplyCard {
        let (kind, blurb) = match self.effect {
            SupplyEffect::Heal(max_heal) => (SupplyKind::Orb, format!("Heals one animal by up to {max_heal} HP.")),
            SupplyEffect::Barrier(lasts) => (SupplyKind::Barrier, format!("Halves the foes' blows for {lasts}.")),
            SupplyEffect::Revive(percent) => {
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
