//! A fight on one floor of the Tower. Moments are given as ticks, and a pair of them is a start and an end.

use serde::{Deserialize, Serialize};

use crate::list::List;
use crate::tower::{Counter, Scenery, SupplyCard};

/// How long a tick of a battle lasts.
pub const BATTLE_TICK_MS: u32 = 100;

/// Something that a player does. Players, foes, animals and supplies are places in the [`BattleCard`]'s lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// With all of the player's living animals, at this foe.
    Attack(u8),
    /// Cuts damage for a moment, during which the player cannot attack.
    Defend,
    /// Spends the orb that best fits the most hurt animal of this player.
    Heal(u8),
    /// Spends a supply.
    Use {
        /// Which.
        supply: u8,
        /// Whose animal a staff raises. Anything else acts on its user.
        player: u8,
    },
    /// Makes this animal the one whose weapon counts.
    Lead(u8),
}

impl Act {
    /// What it must wait for.
    pub fn cooldown(self) -> Option<Cooldown> {
        match self {
            Self::Attack(_) => Some(Cooldown::Attack),
            Self::Defend => Some(Cooldown::Defend),
            Self::Heal(_) => Some(Cooldown::Heal),
            Self::Use { .. } => Some(Cooldown::Use),
            Self::Lead(_) => None,
        }
    }
}

/// A place in [`BattleState::cooldowns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Cooldown {
    Attack,
    Defend,
    Heal,
    Use,
}

/// An animal or a foe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Combatant {
    /// As shown.
    pub name: String,
    /// The name of its sprites.
    pub art: String,
    /// At most.
    pub health: u32,
}

/// A boss's mechanic, in an emblem and a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Riddle {
    /// The emblem.
    pub sign: String,
    /// What to do about it.
    pub words: String,
}

/// What stays the same throughout a battle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattleCard {
    /// From 2 to 100.
    pub floor: u8,
    /// Where it is.
    pub scenery: Scenery,
    /// Each player's name and animals.
    pub players: Vec<(String, Vec<Combatant>)>,
    /// This player's place among them.
    pub me: u8,
    /// A boss that has copies is listed once for each.
    pub foes: Vec<Combatant>,
    /// A boss's, in the order that they come. There are none on other floors.
    pub riddles: Vec<Riddle>,
    /// How many of each are left is in [`BattleState::supplies`].
    pub supplies: Vec<SupplyCard>,
}

/// How far a battle has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BattleStage {
    /// A breath before the fight, or before a boss's next riddle. Only supplies and healing do anything.
    Lull,
    /// Under way.
    Fighting,
    /// The last foe has fallen.
    Won,
    /// The last animal has fallen.
    Lost,
}

/// One player's side of a battle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fighters {
    /// Of each animal.
    pub health: List<u32>,
    /// The animal whose weapon counts.
    pub lead: u8,
    /// Until when the player defends.
    pub guard: u32,
    /// Until when a barrier is up.
    pub barrier: u32,
    /// Until when Speed lasts.
    pub speed: u32,
    /// The potions that are in force for the rest of the fight.
    pub counters: List<Counter>,
    /// Whether the player's connection is down.
    pub is_away: bool,
}

/// A blow that has been announced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blow {
    /// From the start of the windup until the foe lunges. It hurts a moment later, which allows for the link.
    pub windup: (u32, u32),
    /// At whom.
    pub player: u8,
    /// `None` falls on all of that player's animals.
    pub animal: Option<u8>,
}

/// One foe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoeState {
    /// `None` for a copy that is not there.
    pub health: Option<u32>,
    /// What it is about to do.
    pub blow: Option<Blow>,
    /// A copy casts none.
    pub has_shadow: bool,
}

/// Whether it is safe to act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Window {
    /// Yes.
    Open,
    /// Yes, for a moment more. The boss already shows its tell.
    Closing,
    /// No.
    Shut,
}

/// What a boss's mechanic shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tell {
    /// At the end of this countdown, whoever lacks Deep Focus dies.
    Gaze((u32, u32)),
    /// Whoever attacks without Stealth dies.
    Hearing,
    /// This player is crushed again and again.
    Mark(u8),
    /// Whoever acts without Mind Sight dies.
    Shame {
        /// Whether someone has, of late.
        is_enraged: bool,
    },
    /// This player's cooldowns are stretched.
    Lag {
        /// To this percentage.
        stretch: u16,
        /// An attack before this tick stretches them further.
        patience: u32,
    },
    /// While the window is shut, attacks are reflected. The pair is the time until it opens or shuts.
    Mirror(Window, (u32, u32)),
    /// Only one of the foes is real.
    Illusion {
        /// While it is, nothing can be hit.
        is_shuffling: bool,
    },
    /// While the window is shut, attacks and heals go to the wrong side. The pair is as for `Mirror`.
    Strings(Window, (u32, u32)),
    /// The boss heals at the end of `span`, or is broken until then.
    Regrowth {
        /// Which.
        is_broken: bool,
        /// See above.
        span: (u32, u32),
        /// How much of the damage that breaks it has been dealt, in percent.
        burst: u8,
    },
}

/// A battle at one tick, as one player sees it. Each is whole, so none needs the one before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattleState {
    /// Ticks since it began.
    pub tick: u32,
    /// How far it has got.
    pub stage: BattleStage,
    /// By [`BattleCard::players`].
    pub players: List<Fighters>,
    /// By [`BattleCard::foes`].
    pub foes: List<FoeState>,
    /// A place in [`BattleCard::riddles`], and how that stands.
    pub tell: Option<(u8, Tell)>,
    /// For each [`Cooldown`]: when it ends, and how long the next would be.
    pub cooldowns: [(u32, u16); 4],
    /// How many ticks defending lasts.
    pub guard_ticks: u8,
    /// By [`BattleCard::supplies`].
    pub supplies: List<u16>,
}

/// Someone in a battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// A player, and one of their animals.
    Animal(u8, u8),
    /// A foe.
    Foe(u8),
}

/// How a blow landed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Impact {
    /// As usual.
    Plain,
    /// Twice as hard, or more.
    Critical,
    /// On a guard or a barrier.
    Guarded,
    /// As the price of ignoring a riddle.
    Punishing,
}

/// A moment of a battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Happening {
    /// This player has acted. A client shows its own player's acts when they are pressed.
    Acted(u8, Act),
    /// Health was lost.
    Hurt(Target, u32, Impact),
    /// Health was regained.
    Healed(Target, u32),
    /// An animal is back on its feet.
    Raised(Target),
}
