//! The Tower outside battles: supplies, crates, runs and records, as display-ready data from the server.

pub(crate) mod battle;

use serde::{Deserialize, Serialize};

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

/// The effect of a supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SupplyKind {
    /// Heals an animal. Used through [`crate::Act::Heal`].
    Orb,
    /// Halves damage for a while.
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
    /// The display name.
    pub name: String,
    /// The icon's art name.
    pub icon: String,
    /// A description of the effect.
    pub blurb: String,
    /// The kind of effect.
    pub kind: SupplyKind,
    /// The price, in tokens.
    pub price: u32,
}

/// A kind of loot crate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrateCard {
    /// The crate's id, for [`TowerOrder::Open`].
    pub id: String,
    /// The display name.
    pub name: String,
    /// The sprite name.
    pub art: String,
    /// The number that the character owns.
    pub owned: u32,
    /// The chance of each rarity, in percent.
    pub odds: [u8; 5],
    /// The chance that the crate holds an animal. Otherwise it holds gear.
    pub animal_percent: u8,
    /// The chance that an epic or legendary animal, or legendary gear, is of a kind found nowhere else.
    pub exclusive_percent: u8,
}

/// A member of a squad.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SquadMemberCard {
    /// The character's name.
    pub name: String,
    /// Whether the member is in the Tower. If not, they have stepped out on a safe floor.
    pub is_inside: bool,
    /// Whether the member has marked themselves ready.
    pub is_ready: bool,
    /// For each animal in the member's team: its sprite name, and its current and maximum health.
    pub animals: Vec<(String, (u32, u32))>,
}

/// A Tower run, solo or by a squad.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TowerRunCard {
    /// The run's join code, for [`TowerOrder::Join`].
    pub code: String,
    /// Whether the run is closed to other players.
    pub is_solo: bool,
    /// The last floor cleared, or the safe floor that the squad rests on.
    pub floor: u8,
    /// The floor that the squad returns to after a wipe.
    pub checkpoint: u8,
    /// The tokens that the run has paid each member. A wipe rolls this total back, but the members keep the tokens.
    pub tokens: u64,
    /// The members, in the order that they joined.
    pub members: Vec<SquadMemberCard>,
    /// The leader's index in `members`.
    pub leader: u8,
}

/// A squad's situation on a landing, which decides what it can do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LandingKind {
    /// The squad is on a safe floor: teams can change, and members can step out.
    Rest,
    /// The squad is between two fights.
    BetweenFights,
    /// A boss has wiped the squad, which may try once more.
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
    /// The tokens won.
    pub tokens: u32,
    /// The sprite name of each crate won.
    pub crates: Vec<String>,
    /// A rare drop.
    pub prize: Option<Prize>,
}

/// The state of a player who is in the Tower, between fights.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    /// The current run.
    pub run: TowerRunCard,
    /// The floor's backdrop and music.
    pub scenery: Scenery,
    /// The squad's situation.
    pub kind: LandingKind,
    /// A hint about the boss, given on the floor before it.
    pub hint: Option<String>,
    /// What the shopkeeper says about the next boss.
    pub advice: String,
    /// The ids of the supplies that the advice recommends.
    pub advised_supplies: Vec<String>,
    /// The time until every member's wipe cooldown has ended, from when this was sent.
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
    /// The rank, from "F" to "SS".
    pub rank: String,
    /// The art name of the rank's badge.
    pub badge: String,
}

/// A character's whole Tower state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TowerCard {
    /// The Tower Tokens owned.
    pub tokens: u64,
    /// The exchange rate: a price in Crux, and the tokens that it buys.
    pub exchange: (u32, u32),
    /// The animals owned, with the team first.
    pub animals: Vec<AnimalCard>,
    /// The stable's capacity. No crate can be opened while the stable is full.
    pub stable_size: u8,
    /// The shop's supplies, each with the number that the character owns.
    pub supplies: Vec<(SupplyCard, u16)>,
    /// The kinds of crate, lowest tier first.
    pub crates: Vec<CrateCard>,
    /// The most recent prizes, newest first.
    pub prizes: Vec<Prize>,
    /// The character's lifetime record.
    pub record: TowerRecord,
    /// The runs that the character is in: a solo one, a squad's, both or neither.
    pub runs: Vec<TowerRunCard>,
    /// The pending squad invitations: the inviter's name, and the run's join code.
    pub invitations: Vec<(String, String)>,
    /// The current landing, while the character is in the Tower.
    pub landing: Option<Landing>,
}

/// One row of a leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaderboardRow {
    /// The names of a squad's members, or of one character.
    pub names: Vec<String>,
    /// A run's current floor, or the highest floor that a character has cleared.
    pub floor: u8,
    /// For a character: its `cycles` and `badge` from `TowerRecord`.
    pub record: Option<(u32, String)>,
}

/// The Tower's leaderboards, best first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// The runs in progress.
    pub active: Vec<LeaderboardRow>,
    /// The characters' lifetime records.
    pub all_time: Vec<LeaderboardRow>,
}

/// A Tower [`crate::Request`]. All are refused during a fight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TowerOrder {
    /// In town: enters the character's solo or squad run, starting one if there is none.
    Enter {
        /// `true` for the solo run, `false` for the squad's.
        solo: bool,
    },
    /// In town: joins the squad with this code, while it is on floor 1.
    Join(String),
    /// Declines the invitation to the squad with this code.
    Decline(String),
    /// Abandons the character's solo run, or leaves its squad.
    Quit {
        /// `true` for the solo run, `false` for the squad's.
        solo: bool,
    },
    /// On a safe floor or at the summit: returns to the town. The run can be resumed.
    StepOut,
    /// Leader only: invites the named player.
    Invite(String),
    /// Leader only: removes the named member.
    Kick(String),
    /// Sets the member's ready flag.
    Ready(bool),
    /// Leader only: starts the next fight, or the retry.
    Advance,
    /// Leader only: takes the squad back to its checkpoint, which declines any retry.
    Retreat,
    /// Buys one [`SupplyCard`].
    Buy(String),
    /// Buys tokens at the rate in [`TowerCard::exchange`].
    Exchange,
    /// Opens a crate. Its contents become the first of [`TowerCard::prizes`].
    Open(String),
    /// Puts an animal in this team slot, or removes it from the team. This, `SetWeapon`, `Train` and `Release` are
    /// allowed only in town and on safe floors.
    SetTeamSlot(AnimalId, Option<u8>),
    /// Equips an animal with a weapon from the stash, or unequips its weapon.
    SetWeapon(AnimalId, Option<ItemId>),
    /// Buys an animal its next level.
    Train(AnimalId),
    /// Releases an animal permanently. Its weapon goes to the stash.
    Release(AnimalId),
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
