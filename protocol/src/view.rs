//! What one player is shown of a world. Every mode with a map describes itself in these terms.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::arena::{ContestCard, ContestStatus};
use crate::battle::Happening;
use crate::candy::Mishap;
use crate::card::{ItemCard, Price, Rarity, StatLine};
use crate::geometry::{TILE, Tile};
use crate::list::List;
use crate::movement::{Body, Tuning};
use crate::team::{Mate, MateStatus, Ping};
use crate::terrain::Terrain;
use crate::thing::{Figure, Thing, ThingId};

/// A client is sent nothing about what is further than this from its hero.
pub const SIGHT_RANGE: i32 = 15 * TILE;

/// A moment that a player should notice.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cue {
    /// Damage was dealt.
    Hit {
        /// To whom.
        target: ThingId,
        /// How much.
        amount: u16,
        /// Whether it was a critical hit.
        critical: bool,
        /// Whether this player's hero struck the blow.
        mine: bool,
    },
    /// This player's hero regained health.
    Healed(u16),
    /// This player's hero picked up currency.
    Gained(Price),
    /// A line to show. Unlike other cues, it outlasts a stalled connection.
    Notice {
        /// The line.
        text: String,
        /// The sound that goes with it.
        sound: String,
        /// The colour of an item that it names.
        rarity: Option<Rarity>,
    },
    /// In a battle.
    Battle(Happening),
    /// In Candy Cannon.
    Candy(Mishap),
}

/// A place that a hero has entered: the town, or one level of a dungeon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Zone {
    /// As shown.
    pub name: String,
    /// Which level of its dungeon, from 0.
    pub depth: u8,
    /// Ticks a second.
    pub tick_rate: u8,
    /// The light that falls everywhere.
    pub ambient: [u8; 3],
    /// The tracks to loop together.
    pub music: Vec<String>,
    /// Whether the map must be explored. If not, all of it is sent at once.
    pub dark: bool,
}

/// A hero's standing in a run. Moments are given as ticks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunStatus {
    /// Health left, and at most.
    pub health: (u16, u16),
    /// Potions left, and at most.
    pub potions: (u8, u8),
    /// When the last potion was drunk, and when the next can be.
    pub potion_wait: (u32, u32),
    /// Crux found.
    pub crux: u32,
    /// Aether found.
    pub aether: u32,
    /// Aether Cores found.
    pub cores: u8,
    /// Whether this hero carries a vault's key.
    pub has_key: bool,
    /// How many animals this hero has freed, and carries.
    pub animals: u8,
    /// When the exits open.
    pub exits_open: u32,
    /// How near an exit one must stand to extract.
    pub exit_radius: u16,
    /// When the portal closes, unless that is kept secret.
    pub deadline: Option<u32>,
    /// When the extraction under way began, and when it will be done.
    pub extracting: Option<(u32, u32)>,
    /// The exits that this hero has found on this level.
    pub exits: List<Tile>,
    /// When this hero was downed, and when they will die of it.
    pub downed: Option<(u32, u32)>,
    /// When this hero began to help someone up, or to be helped, and when that will be done.
    pub helping: Option<(u32, u32)>,
    /// The teammate whom this dead hero's player watches. [`View::body`] is then theirs.
    pub watching: Option<ThingId>,
    /// The team's, on this level.
    pub pings: List<Ping>,
    /// In the arena.
    pub contest: Option<ContestStatus>,
}

/// What a player knows about their own hero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// The hero among the things.
    pub me: ThingId,
    /// `None` in town.
    pub run: Option<RunStatus>,
}

/// How a [`crate::Move`] is presented.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActionCard {
    /// As shown.
    pub name: String,
    /// Its art on the HUD.
    pub icon: String,
    /// The art that it throws off.
    pub effect: String,
    /// What it sounds like.
    pub sound: String,
    /// How far from the hero it can hit.
    pub reach: u16,
}

/// What a hero carries and can do. It changes rarely.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loadout {
    /// For the movement step.
    pub tuning: Tuning,
    /// By [`crate::Move`].
    pub actions: [ActionCard; 4],
    /// With what is worn.
    pub stats: Vec<StatLine>,
    /// At most one for each slot.
    pub worn: Vec<ItemCard>,
    /// The run's loot.
    pub bag: Vec<ItemCard>,
    /// How much the bag holds.
    pub bag_size: u8,
    /// How many items are being carried out for fallen teammates. They take no room.
    pub rescued: u16,
    /// The rest of the team.
    pub team: Vec<Mate>,
    /// In the arena.
    pub contest: Option<ContestCard>,
}

/// An item that lies in reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Find {
    /// Which.
    pub item: ItemCard,
    /// The fallen teammate whom it would go back to. Without one, it is the finder's.
    pub owner: Option<String>,
}

/// One player's window on a world after one tick.
///
/// The terrain and the figures are whole and shared; an [`crate::Encoder`] sends only the parts in range.
#[derive(Clone, Debug)]
pub struct View {
    /// Ticks since the world began.
    pub tick: u32,
    /// Where the hero is.
    pub zone: Arc<Zone>,
    /// Its map, whose legend does not change.
    pub terrain: Arc<Terrain>,
    /// Where the hero has been, so that a returning player gets the explored map back.
    pub trail: Arc<Vec<Tile>>,
    /// By [`crate::FigureId`]. The list only grows.
    pub figures: Arc<Vec<Arc<Figure>>>,
    /// The hero, exactly.
    pub body: Body,
    /// The hero's standing.
    pub status: Status,
    /// The hero's gear.
    pub loadout: Arc<Loadout>,
    /// By [`Loadout::team`].
    pub team: Vec<MateStatus>,
    /// What the hero could take, while searching.
    pub pile: Vec<Find>,
    /// Everything within [`SIGHT_RANGE`] that the fog of war does not hide, the hero too.
    pub things: Vec<Thing>,
    /// Whether what is out of sight and earshot is withheld. The client then keeps the tiles and the stationary things
    /// there as it last had them.
    pub has_fog_of_war: bool,
}
