//! The Tower outside battles: supplies, crates, climbs and records, as display-ready data from the server.

pub(crate) mod battle;
pub(crate) mod status;

use serde::{Deserialize, Serialize};

use self::status::TraitCard;
use crate::gauge::Gauge;
use crate::progression::animal::{AnimalCard, AnimalId, Prize};
use crate::progression::item::ItemId;

/// The number of the Tower's top floor.
pub const TOP_FLOOR: u8 = 100;
/// The maximum number of animals in a player's team, and of players in a squad.
pub const TEAM_SIZE: usize = 3;

/// A potion that counters one boss mechanic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum CounterPotion {
    DeepFocus,
    Stealth,
    MindSight,
}

/// The effect of a supply, which is a consumable for Tower battles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SupplyKind {
    /// Heals an animal. In a battle, it is used through [`crate::BattleAction::Heal`].
    Orb,
    /// Halves the damage taken from ordinary attacks for a while.
    Barrier,
    /// Revives an animal.
    Staff,
    /// Counters a boss mechanic for the rest of the fight.
    Counter(CounterPotion),
    /// Shortens cooldowns for a while.
    Speed,
}

/// A consumable that the Tower's shop sells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SupplyCard {
    /// The supply's id, for [`TowerOrder::Buy`].
    pub id: String,
    /// The supply's display name.
    pub name: String,
    /// The art name of the supply's icon.
    pub icon: String,
    /// A description of the supply's effect.
    pub blurb: String,
    /// What using the supply does.
    pub kind: SupplyKind,
    /// The price, in Tower Tokens.
    pub price: u32,
}

/// A kind of supply in the Tower's shop, and a character's stock of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnedSupply {
    /// The supply's description and price.
    pub card: SupplyCard,
    /// The number that the character owns, which may be 0.
    pub owned: u16,
}

/// The rate at which Crux buys Tower Tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExchangeRate {
    /// The price of one exchange, in Crux.
    pub crux: u32,
    /// The Tower Tokens that one exchange buys.
    pub tokens: u32,
}

/// A kind of loot crate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrateCard {
    /// The crate's id, for [`TowerOrder::OpenCrate`].
    pub id: String,
    /// The crate's display name.
    pub name: String,
    /// The name of the crate's sprite.
    pub art: String,
    /// The number of these crates that the character owns.
    pub owned: u32,
    /// The chance of each rarity, in percent, commonest rarity first.
    pub odds: [u8; 5],
    /// The percentage chance that the crate holds an animal. Otherwise it holds gear.
    pub animal_percent: u8,
    /// The percentage chance that an epic or legendary animal, or legendary gear, is of a kind found only in crates.
    pub exclusive_percent: u8,
}

/// An animal in a squad member's team.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SquadAnimalCard {
    /// The species' display name.
    pub name: String,
    /// The name of the animal's sprite.
    pub art: String,
    /// The animal's health.
    pub health: Gauge<u32>,
}

/// A member of a squad, the group of players who share a climb of the Tower.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SquadMemberCard {
    /// The character's name.
    pub name: String,
    /// Whether the member is in the Tower. If not, they have returned to town from a safe floor (a checkpoint).
    pub is_in_tower: bool,
    /// Whether the member has marked themselves ready.
    pub is_ready: bool,
    /// The animals in the member's team.
    pub animals: Vec<SquadAnimalCard>,
}

/// A pending invitation to a squad.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SquadInvitation {
    /// The inviter's name.
    pub host: String,
    /// The run's join code, for [`TowerOrder::Join`] or [`TowerOrder::Decline`].
    pub code: String,
}

/// A climb: one ascent of the Tower, solo or by a squad. The game's text calls it a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClimbCard {
    /// The climb's join code, for [`TowerOrder::Join`].
    pub code: String,
    /// Whether the climb is closed to other players.
    pub is_solo: bool,
    /// The last floor cleared, or the safe floor that the squad rests on.
    pub floor: u8,
    /// The safe floor that the squad returns to after a wipe (the defeat of all its animals).
    pub checkpoint: u8,
    /// The Tower Tokens that the climb has paid each member. A return to the checkpoint resets this total to what it
    /// was there, but the members keep the tokens.
    pub tokens: u64,
    /// The members, in the order that they joined.
    pub members: Vec<SquadMemberCard>,
    /// The leader's index in `members`.
    pub leader: u8,
}

/// A squad's situation while it is in the Tower but not in a battle, which decides what it can do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LandingKind {
    /// The squad is on a safe floor (a checkpoint): members can change their animals, or return to town.
    SafeFloor,
    /// The squad has cleared a floor that is not a checkpoint. Damage carries over, and members cannot change their
    /// animals or return to town.
    BetweenFights,
    /// A boss has defeated the squad, which may try once more.
    Retry,
    /// The squad has cleared the top floor.
    Summit,
}

/// The result of the last battle, for one player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BattleSummary {
    /// The headline, such as "Floor 10 cleared".
    pub heading: String,
    /// Whether the battle was won.
    pub is_won: bool,
    /// The Tower Tokens won.
    pub tokens: u32,
    /// The sprite name of each crate won.
    pub crates: Vec<String>,
    /// The rare drop that the player won, if any.
    pub prize: Option<Prize>,
}

/// A kind of enemy that waits on the next floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextEnemy {
    /// The enemy's display name.
    pub name: String,
    /// The number of these enemies.
    pub count: u8,
    /// The enemy's trait, if it has one.
    pub enemy_trait: Option<TraitCard>,
}

/// The state of a player who is in the Tower, but not in a battle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    /// The climb that the player is on: its floor and members.
    pub climb: ClimbCard,
    /// The floor's backdrop and music.
    pub scenery: Scenery,
    /// Whether the squad is on a safe floor, between fights, offered a retry or at the top.
    pub kind: LandingKind,
    /// A hint about the boss, given on the floor before it.
    pub hint: Option<String>,
    /// The enemies on the next floor. Empty if that has a boss, or if the content leaves them to chance.
    pub next_enemies: Vec<NextEnemy>,
    /// How to beat the next boss. `None` until the character has lost to it.
    pub advice: Option<String>,
    /// The ids of the supplies that the advice recommends. Empty if there is no advice.
    pub advised_supplies: Vec<String>,
    /// The seconds, from when this was sent, until every member has finished the wait that follows a defeat.
    pub wipe_cooldown_secs: u32,
    /// The result of the last battle.
    pub last_battle: Option<BattleSummary>,
}

/// A character's lifetime record in the Tower.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TowerRecord {
    /// The highest floor cleared.
    pub highest_floor: u8,
    /// The number of times that the top floor has been cleared.
    pub cycles: u32,
    /// The number of defeats by a boss.
    pub boss_wipes: u32,
    /// The character's Tower rank, from "F" to "SS".
    pub rank: String,
    /// The art name of the rank's badge.
    pub badge: String,
}

/// A character's whole Tower state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TowerCard {
    /// The Tower Tokens owned.
    pub tokens: u64,
    /// The rate for [`TowerOrder::Exchange`].
    pub exchange: ExchangeRate,
    /// The animals owned, starting with those in the battle team.
    pub animals: Vec<AnimalCard>,
    /// The number of owned animals at which the character can open no more crates.
    pub stable_size: u8,
    /// The shop's supplies, each with the number that the character owns.
    pub supplies: Vec<OwnedSupply>,
    /// The kinds of crate, lowest tier first.
    pub crates: Vec<CrateCard>,
    /// The most recent prizes, newest first.
    pub prizes: Vec<Prize>,
    /// The character's lifetime record.
    pub record: TowerRecord,
    /// The climbs that the character is on: a solo one, a squad's, both or neither.
    pub climbs: Vec<ClimbCard>,
    /// The latest squad invitations that the character has received and not answered.
    pub invitations: Vec<SquadInvitation>,
    /// The player's situation between fights. `None` outside the Tower.
    pub landing: Option<Landing>,
}

/// The part of a character's [`TowerRecord`] that a leaderboard shows beside its highest floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaderboardRecord {
    /// The number of times that the character has cleared the top floor.
    pub cycles: u32,
    /// The art name of the character's rank badge.
    pub badge: String,
}

/// One row of a leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaderboardRow {
    /// The names of a squad's members, or of one character.
    pub names: Vec<String>,
    /// A climb's current floor, or the highest floor that a character has cleared.
    pub floor: u8,
    /// A character's record. `None` for a climb.
    pub record: Option<LeaderboardRecord>,
}

/// The Tower's leaderboards, best first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// The climbs in progress.
    pub active: Vec<LeaderboardRow>,
    /// The characters' lifetime records.
    pub all_time: Vec<LeaderboardRow>,
}

/// A Tower [`crate::Request`]. All are refused during a fight.
///
/// `SetTeamSlot`, `SetWeapon`, `Train` and `Release` are allowed only in town, on a safe floor, or after the top floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TowerOrder {
    /// In town: enters the character's solo or squad climb, starting one if there is none.
    Enter {
        /// `true` for the solo climb, `false` for the squad's.
        solo: bool,
    },
    /// In town: joins the squad with this code, while it is on floor 1.
    Join(String),
    /// Declines the invitation to the squad with this code.
    Decline(String),
    /// Abandons the character's solo climb, or leaves its squad.
    Quit {
        /// `true` for the solo climb, `false` for the squad's.
        solo: bool,
    },
    /// Returns to the town. From a safe floor (a checkpoint), the climb can be resumed later. After the top floor, the
    /// character leaves the finished climb. Refused on other floors.
    ReturnToTown,
    /// Leader only: invites the named player.
    Invite(String),
    /// Leader only: removes the named member.
    Kick(String),
    /// Marks the sender as ready (`true`) or not ready for the next fight.
    Ready(bool),
    /// Leader only: starts the next fight, or the retry.
    StartBattle,
    /// Leader only: takes the squad back to its checkpoint, which declines any retry.
    ReturnToCheckpoint,
    /// Buys one [`SupplyCard`] by id, with Tower Tokens.
    Buy(String),
    /// Buys Tower Tokens with Crux, at the rate in [`TowerCard::exchange`].
    Exchange,
    /// Opens one owned crate of the kind with this id. Its contents become the first of [`TowerCard::prizes`].
    OpenCrate(String),
    /// Puts an animal in this team slot, from 0 to [`TEAM_SIZE`] - 1, or with `None` removes it from the team.
    SetTeamSlot(AnimalId, Option<u8>),
    /// Equips an animal with a weapon from the stash, or unequips its weapon.
    SetWeapon(AnimalId, Option<ItemId>),
    /// Raises an animal by one level, for Tower Tokens.
    Train(AnimalId),
    /// Permanently gives up an animal that is not in the team, in return for Tower Tokens. Its weapon goes to the
    /// stash.
    Release(AnimalId),
    /// On a landing: spends a healing orb on a hurt animal of the squad, or a staff on a fallen one.
    UseSupply {
        /// The id of the sender's [`SupplyCard`].
        supply: String,
        /// The name of the squad member whose animal it is.
        member: String,
        /// The animal's index in [`SquadMemberCard::animals`].
        animal: u8,
    },
}

/// A floor's backdrop and music.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenery {
    /// The area's display name.
    pub name: String,
    /// The backdrop's art name.
    pub art: String,
    /// The art name of the ambient particles.
    pub particle: String,
    /// The music track's name.
    pub music: String,
}
