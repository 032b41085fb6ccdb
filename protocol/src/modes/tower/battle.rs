//! Tower battle state, actions and events. Times are battle ticks.

use serde::{Deserialize, Serialize};

use crate::modes::tower::status::{EnemyStatus, TeamStatus, TraitCard};
use crate::modes::tower::{CounterPotion, Scenery, SupplyCard};
use crate::net::pooled_vec::PooledVec;
use crate::progression::animal::MoveCard;
use crate::tick_span::TickSpan;

/// The length of a battle tick, in milliseconds.
pub const BATTLE_TICK_MS: u32 = 100;
/// The maximum number of enemies in a battle.
pub const MAX_BATTLE_ENEMIES: usize = 4;

/// A player's action in a battle. Players, enemies, animals and supplies are indices into the [`BattleCard`]'s lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BattleAction {
    /// Attacks this enemy with all of the player's living animals.
    Attack(u8),
    /// Reduces incoming damage briefly. The player cannot attack meanwhile.
    Defend,
    /// Heals the most injured animal of the player with this index, using the healing orb that best fits the damage.
    Heal(u8),
    /// Uses a supply, which is a consumable from the Tower's shop.
    Use {
        /// The supply's index in `BattleCard::supplies`.
        supply: u8,
        /// For a staff (which revives an animal), the index of the animal's owner. Other supplies affect their user.
        player: u8,
    },
    /// Makes this animal the lead, whose move, critical hit and life drain stats apply to the player's attacks.
    Lead(u8),
}

impl BattleAction {
    /// Returns the cooldown that limits this action, if any.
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

/// An index into [`BattleState::cooldowns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum Cooldown {
    Attack,
    Defend,
    Heal,
    Use,
}

/// The fixed description of an animal or an enemy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Combatant {
    /// The animal's or enemy's display name.
    pub name: String,
    /// The name of the animal's or enemy's sprite.
    pub art: String,
    /// The maximum health.
    pub max_health: u32,
    /// An animal's move.
    pub lead_move: Option<MoveCard>,
    /// An ordinary enemy's trait.
    pub enemy_trait: Option<TraitCard>,
}

/// The fixed description of a player in a battle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattlePlayerCard {
    /// The player's name.
    pub name: String,
    /// The animals in the player's team.
    pub animals: Vec<Combatant>,
}

/// A boss mechanic, as an icon and a one-line hint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MechanicCard {
    /// The art name of the mechanic's icon.
    pub icon: String,
    /// The text that tells the player how to counter the mechanic if [`BattleCard::knows_answer`], and otherwise only
    /// hints at it.
    pub hint: String,
}

/// The fixed data of a battle, sent once on each connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattleCard {
    /// The floor number, from 2 to 100.
    pub floor: u8,
    /// The floor's backdrop and music.
    pub scenery: Scenery,
    /// The players in the battle.
    pub players: Vec<BattlePlayerCard>,
    /// The receiving player's index in `players`.
    pub me: u8,
    /// The enemies. A boss that creates illusory copies has one entry for itself and one for each copy.
    pub enemies: Vec<Combatant>,
    /// The boss's mechanics, in the order that they occur. Empty on floors without a boss.
    pub mechanics: Vec<MechanicCard>,
    /// Whether the receiving player has lost to this boss before, and so may be told how to counter its mechanics.
    pub knows_answer: bool,
    /// The index of an enemy whose trait appears on no lower floor. The battle starts with time to read about it.
    pub new_trait: Option<u8>,
    /// The kinds of supply. The remaining counts are in [`BattleState::supplies`].
    pub supplies: Vec<SupplyCard>,
}

/// The stage that a battle is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BattleStage {
    /// A pause before the fight, before a boss's next mechanic, or while the result is saved. Players cannot attack or
    /// defend, but can change their lead animal.
    Intermission,
    /// The fight is in progress.
    Fighting,
    /// Every enemy is defeated.
    Won,
    /// Every animal is defeated, or the battle was abandoned because its players were disconnected or idle.
    Lost,
}

/// One player's state in a battle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BattlePlayerState {
    /// The current health of each animal.
    pub health: PooledVec<u32>,
    /// The index of the lead animal, whose move, critical hit and life drain stats apply to the player's attacks.
    pub lead: u8,
    /// The number of attacks that the player has landed since their last move. It is kept when the lead changes.
    pub charge: u8,
    /// The status effects on the player's animals.
    pub status: TeamStatus,
    /// The tick until which the player is defending.
    pub guard_until: u32,
    /// The tick until which a barrier halves the damage that the player takes.
    pub barrier_until: u32,
    /// The tick until which a Speed supply shortens the player's cooldowns.
    pub speed_until: u32,
    /// The potions that protect the player from boss mechanics for the rest of the fight.
    pub counter_potions: PooledVec<CounterPotion>,
    /// Whether the player is disconnected.
    pub is_disconnected: bool,
}

/// How an enemy's attack must be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IncomingAttackKind {
    /// A guard reduces it.
    Normal,
    /// It never lands, and a real attack follows at once.
    Feint,
    /// It misses if its target is no longer the lead animal. A guard reduces it.
    Stalking,
    /// A guard increases it.
    GuardBreaking,
}

/// A telegraphed enemy attack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IncomingAttack {
    /// The ticks on which the windup starts and the enemy lunges. Damage follows shortly after, to allow for latency.
    pub windup: TickSpan,
    /// The target player's index.
    pub player: u8,
    /// The target animal's index. `None` hits all of that player's animals.
    pub animal: Option<u8>,
    /// How the attack must be answered.
    pub kind: IncomingAttackKind,
}

/// One enemy's state in a battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattleEnemyState {
    /// The current health. `None` for a boss copy that is not present.
    pub health: Option<u32>,
    /// The attack that the enemy is winding up.
    pub attack: Option<IncomingAttack>,
    /// Whether the enemy casts a shadow. A boss's illusory copies do not, which gives them away.
    pub has_shadow: bool,
    /// The enemy's status effects.
    pub status: EnemyStatus,
    /// For a trait that builds up (`Mender`, `Fuse` or `Momentum`), how far it has, in percent from 0 to 100.
    pub trait_percent: Option<u8>,
}

/// Whether a boss mechanic currently makes it safe to act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SafeWindow {
    /// Acting is safe.
    Open,
    /// Acting is safe for a moment longer. The boss already shows its warning.
    Closing,
    /// Acting is not safe.
    Shut,
}

/// The visible state (the tell) of a boss's mechanic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tell {
    /// At the end of this countdown, any player without a Deep Focus potion in effect dies.
    Gaze(TickSpan),
    /// Any player who attacks without a Stealth potion in effect dies.
    Hearing,
    /// The player with this index takes repeated heavy damage.
    Mark(u8),
    /// Any player who acts without a Mind Sight potion in effect dies. Drinking a potion and changing the lead animal
    /// are safe.
    Shame {
        /// Whether the boss is dealing extra damage, which it does for a while after the mechanic kills a player.
        is_enraged: bool,
    },
    /// The receiving player's cooldowns are lengthened.
    Lag {
        /// The length of cooldowns, as a percentage of normal.
        cooldown_percent: u16,
        /// Attacking before this tick lengthens the cooldowns further.
        penalty_until: u32,
    },
    /// Attacks are reflected while the window is shut. The span is the countdown until it next opens or shuts.
    Mirror(SafeWindow, TickSpan),
    /// The boss is hiding among illusory copies of itself.
    Illusion {
        /// Whether the copies are being shuffled. Nothing can be hit meanwhile.
        is_shuffling: bool,
    },
    /// While the window is shut, attacks hit the squad and heals go to the boss. The span is the countdown until
    /// it next opens or shuts.
    Strings(SafeWindow, TickSpan),
    /// The boss heals at the end of a countdown, unless the players interrupt it by dealing enough damage first.
    Regrowth {
        /// Whether the heal has been interrupted. If so, the next countdown does not start until the end of `span`.
        is_interrupted: bool,
        /// The countdown to the heal or, if `is_interrupted`, the period of the interruption.
        span: TickSpan,
        /// The damage dealt so far, as a percentage of the amount that interrupts the heal, from 0 to 100.
        interrupt_percent: u8,
    },
}

/// The boss mechanic that is in effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActiveMechanic {
    /// The mechanic's index in [`BattleCard::mechanics`].
    pub index: u8,
    /// The mechanic's visible state.
    pub tell: Tell,
}

/// The state of one of a player's cooldowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CooldownState {
    /// The tick on which the cooldown ends.
    pub ready_tick: u32,
    /// The length of the next cooldown, in ticks.
    pub next_ticks: u16,
}

/// A battle's state at one tick, for one player. It is complete, not a delta.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattleState {
    /// Ticks since the battle began. The count stops while every player is disconnected.
    pub tick: u32,
    /// Whether the battle is paused, in progress, won or lost.
    pub stage: BattleStage,
    /// The players' states, in the order of [`BattleCard::players`].
    pub players: PooledVec<BattlePlayerState>,
    /// The enemies' states, in the order of [`BattleCard::enemies`].
    pub enemies: PooledVec<BattleEnemyState>,
    /// The active boss mechanic, if any.
    pub mechanic: Option<ActiveMechanic>,
    /// The receiving player's cooldowns, indexed by [`Cooldown`].
    pub cooldowns: [CooldownState; 4],
    /// The duration of Defend, in ticks.
    pub guard_ticks: u8,
    /// The remaining count of each supply, in the order of [`BattleCard::supplies`].
    pub supplies: PooledVec<u16>,
}

impl BattleState {
    /// Returns the visible state of the active boss mechanic, if there is one.
    pub fn tell(&self) -> Option<Tell> {
        self.mechanic.map(|mechanic| mechanic.tell)
    }
}

/// The animal or enemy that an event affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// A player's animal.
    Animal {
        /// The index of the animal's player.
        player: u8,
        /// The animal's index in that player's team.
        animal: u8,
    },
    /// An enemy, by index.
    Enemy(u8),
}

/// The kind of a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HitKind {
    /// An ordinary hit.
    Normal,
    /// A hit for double damage or more.
    Critical,
    /// A hit reduced by Defend, by a barrier, or by an enemy's trait.
    Guarded,
    /// The penalty for ignoring a boss mechanic or an enemy's trait.
    Penalty,
    /// Damage to an enemy from poison, fire or thorns.
    Indirect,
}

/// An event in a battle, for the client to animate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BattleEvent {
    /// The player with this index performed an action. A client shows its own player's actions earlier, when the button
    /// is pressed.
    Acted(u8, BattleAction),
    /// The target was hit for this much damage, which can be more than the health that it lost.
    Hurt(Target, u32, HitKind),
    /// The target regained this much health.
    Healed(Target, u32),
    /// An animal was revived.
    Revived(Target),
    /// An attack was an animal's move. The move's damage and healing follow.
    MoveUsed {
        /// The index of the animal's player.
        player: u8,
        /// The animal's index in that player's team.
        animal: u8,
        /// The index of the enemy attacked.
        enemy: u8,
    },
    /// An enemy's attack missed this animal.
    Missed(Target),
    /// The trait of the enemy with this index took effect.
    TraitTriggered(u8),
}
