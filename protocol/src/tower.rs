//! The Tower between its fights: animals, supplies, crates, climbs and records, worded by the server and ready to show.

use serde::{Deserialize, Serialize};

use crate::card::{ItemCard, ItemId, Rarity, StatLine};

/// The top floor.
pub const TOP_FLOOR: u8 = 100;
/// The most animals that one player fights with, and the most players in a squad.
pub const TEAM_SIZE: usize = 3;

/// One animal, for as long as the server's database lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AnimalId(pub i64);

/// An animal in a character's stable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnimalCard {
    /// Which one.
    pub id: AnimalId,
    /// Of its species.
    pub name: String,
    /// The name of its sprites.
    pub art: String,
    /// What its species is good for.
    pub blurb: String,
    /// How rare it is.
    pub rarity: Rarity,
    /// Its level, and the highest that it can be trained to.
    pub level: (u8, u8),
    /// With its weapon.
    pub stats: Vec<StatLine>,
    /// What it holds.
    pub weapon: Option<ItemCard>,
    /// Its place in the team.
    pub place: Option<u8>,
    /// The tokens that its next level costs, if it has one.
    pub training: Option<u32>,
    /// The tokens that setting it free pays.
    pub release: u32,
}

/// A potion that answers one boss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Counter {
    DeepFocus,
    Stealth,
    MindSight,
}

/// How a supply is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SupplyKind {
    /// Through [`crate::Act::Heal`].
    Orb,
    /// Halves damage for a while.
    Barrier,
    /// Raises an animal.
    Staff,
    /// Lasts for the rest of a fight.
    Counter(Counter),
    /// Shortens cooldowns for a while.
    Speed,
}

/// Something that the Tower's shop sells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SupplyCard {
    /// For [`TowerOrder::Buy`].
    pub id: String,
    /// As shown.
    pub name: String,
    /// Its art.
    pub icon: String,
    /// What it does.
    pub blurb: String,
    /// How it is used.
    pub kind: SupplyKind,
    /// In tokens.
    pub price: u32,
}

/// A kind of crate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrateCard {
    /// For [`TowerOrder::Open`].
    pub id: String,
    /// As shown.
    pub name: String,
    /// The name of its sprites.
    pub art: String,
    /// How many the character has.
    pub held: u32,
    /// The chance of each rarity, in percent.
    pub odds: [u8; 5],
    /// The chance of an animal, in percent. Otherwise it holds gear.
    pub animal: u8,
    /// The chance that an epic or legendary animal, or legendary gear, is of a kind found nowhere else, in percent.
    pub exclusive: u8,
}

/// An animal or an item that has been won.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prize {
    /// As shown.
    pub name: String,
    /// An item's icon, or the name of an animal's sprites.
    pub art: String,
    /// How rare it is.
    pub rarity: Rarity,
    /// Whether it went to the stable, as against the stash.
    pub is_animal: bool,
    /// Where it came from.
    pub source: String,
}

/// A member of a squad.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Climber {
    /// Their character's.
    pub name: String,
    /// Whether they are in the Tower, as against parked on a safe floor while they do something else.
    pub is_inside: bool,
    /// Whether they have said so.
    pub is_ready: bool,
    /// The art of each animal in their team, with its health left and at most.
    pub animals: Vec<(String, (u32, u32))>,
}

/// A run up the Tower.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClimbCard {
    /// For [`TowerOrder::Join`].
    pub code: String,
    /// Whether it is closed to others.
    pub is_solo: bool,
    /// The last floor cleared, or the safe floor that the squad rests on.
    pub floor: u8,
    /// Where a wipe leads.
    pub checkpoint: u8,
    /// What it has paid each member. A wipe rolls this back, but takes no token.
    pub tokens: u64,
    /// In the order that they joined.
    pub members: Vec<Climber>,
    /// A place among those.
    pub leader: u8,
}

/// What a squad can do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prospect {
    /// It is on a safe floor: teams can change, and members can step out.
    Rest,
    /// It is between two fights.
    Onward,
    /// A boss has wiped it, and it may try once more.
    Retry,
    /// It has cleared the top floor.
    Summit,
}

/// What the last fight came to, for one player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aftermath {
    /// Such as "Floor 10 cleared".
    pub heading: String,
    /// Whether it was won.
    pub is_won: bool,
    /// What it paid.
    pub tokens: u32,
    /// The art of each crate that it gave.
    pub crates: Vec<String>,
    /// A rare drop.
    pub prize: Option<Prize>,
}

/// Where a player who is in the Tower stands between fights.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    /// The run.
    pub climb: ClimbCard,
    /// Where it is.
    pub scenery: Scenery,
    /// What comes next.
    pub prospect: Prospect,
    /// The floor before a boss hints at it.
    pub hint: Option<String>,
    /// What the shopkeeper says about the next boss.
    pub advice: String,
    /// The ids of the supplies that it calls for.
    pub advised: Vec<String>,
    /// Seconds until everyone has rested from a wipe, from when this was sent.
    pub rest: u32,
    /// Of the last fight.
    pub aftermath: Option<Aftermath>,
}

/// What a character has done in the Tower.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TowerRecord {
    /// The highest floor cleared.
    pub highest: u8,
    /// How often the top floor has been.
    pub cycles: u32,
    /// How often a boss has won.
    pub boss_wipes: u32,
    /// From "F" to "SS".
    pub rank: String,
    /// Its badge.
    pub badge: String,
}

/// All that a character has in the Tower.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TowerCard {
    /// The wallet.
    pub tokens: u64,
    /// So much Crux buys so many tokens.
    pub exchange: (u32, u32),
    /// The team first.
    pub animals: Vec<AnimalCard>,
    /// With this many animals, no crate can be opened.
    pub stalls: u8,
    /// The shop's wares, each with how many the character has.
    pub supplies: Vec<(SupplyCard, u16)>,
    /// From the humblest.
    pub crates: Vec<CrateCard>,
    /// The latest, newest first.
    pub prizes: Vec<Prize>,
    /// The best so far.
    pub record: TowerRecord,
    /// The runs that the character is in: a solo one, a squad's, both or neither.
    pub climbs: Vec<ClimbCard>,
    /// Who has asked the character into a squad, and that run's code.
    pub invitations: Vec<(String, String)>,
    /// While the character is in the Tower.
    pub landing: Option<Landing>,
}

/// One line of a leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placing {
    /// A squad's members, or one character.
    pub names: Vec<String>,
    /// Where a run is, or the highest that a character has cleared.
    pub floor: u8,
    /// A character's cycles and badge.
    pub record: Option<(u32, String)>,
}

/// The best, from the top.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// Runs under way.
    pub active: Vec<Placing>,
    /// Characters.
    pub all_time: Vec<Placing>,
}

/// A [`crate::Request`] of the Tower. None is granted during a fight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TowerOrder {
    /// In town: enters the character's solo run or its squad's, and begins one if there is none.
    Enter {
        /// Which.
        solo: bool,
    },
    /// In town: joins the squad with this code, while it is on floor 1.
    Join(String),
    /// Turns down the invitation to the squad with this code.
    Decline(String),
    /// Gives up the character's solo run, or its place in its squad.
    Quit {
        /// Which.
        solo: bool,
    },
    /// On a safe floor or at the summit: back to the town. The run waits.
    StepOut,
    /// The leader asks someone in.
    Invite(String),
    /// The leader puts someone out.
    Kick(String),
    /// Sets the ready mark.
    Ready(bool),
    /// The leader starts the next fight, or the retry.
    Advance,
    /// The leader takes the squad back to its checkpoint. That declines a retry.
    Retreat,
    /// Buys one [`SupplyCard`].
    Buy(String),
    /// Buys tokens, at [`TowerCard::exchange`].
    Exchange,
    /// Opens a crate. What it held is then the first of [`TowerCard::prizes`].
    Open(String),
    /// Puts an animal at this place in the team, or takes it out. Like the three below, it is for the town and safe floors.
    Place(AnimalId, Option<u8>),
    /// Hands an animal a weapon from the stash, or takes its weapon back.
    Arm(AnimalId, Option<ItemId>),
    /// Buys an animal its next level.
    Train(AnimalId),
    /// Sets an animal free for good. Its weapon goes to the stash.
    Release(AnimalId),
}

/// Where a floor is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenery {
    /// As shown.
    pub name: String,
    /// The backdrop.
    pub art: String,
    /// What drifts through the air.
    pub mote: String,
    /// What plays.
    pub music: String,
}
