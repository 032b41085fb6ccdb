//! What one player is shown of a world. Every mode describes itself in these terms.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::card::{ItemCard, Price, Rarity, StatLine};
use crate::geometry::{Angle, Point, Shape, TILE, Tile};
use crate::movement::{Body, Tuning};
use crate::pose::Pose;
use crate::terrain::{Glow, Terrain};

/// A client is sent nothing about what is further than this from its hero.
pub const SIGHT_RANGE: i32 = 15 * TILE;

/// One thing in one [`Zone`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ThingId(pub u16);

/// A place in [`View::figures`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FigureId(pub u16);

/// The conditions that show on a thing, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(pub u16);

#[expect(missing_docs, reason = "the names say it all")]
impl Marks {
    pub const BURNING: Self = Self(1);
    pub const POISONED: Self = Self(1 << 1);
    pub const SLOWED: Self = Self(1 << 2);
    pub const STUNNED: Self = Self(1 << 3);
    pub const EXTRACTING: Self = Self(1 << 4);
}

impl Marks {
    /// Whether any of `other` is set.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These marks, and `other` too if `when`.
    pub fn with(self, other: Self, when: bool) -> Self {
        if when { Self(self.0 | other.0) } else { self }
    }
}

/// What a thing means to a player.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// A player or a bot.
    Hero,
    /// Something to fight.
    Foe {
        /// The size of its body.
        radius: u16,
    },
    /// Flies where it points, and hurts.
    Missile,
    /// Marks the floor where a blow will land.
    Warning {
        /// What the blow covers.
        shape: Shape,
        /// From the start of the thing's pose until it lands.
        ticks: u16,
    },
    /// An item on the ground.
    Loot(Rarity),
    /// Picked up by walking over it.
    Pickup,
    /// Holds loot until opened.
    Chest,
    /// A way out.
    Exit,
    /// The way to the next level.
    Stairs,
    /// Someone or something in town.
    Fixture,
    /// Only for show.
    Effect,
}

/// What using a thing does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Use {
    /// The client sends [`crate::Controls::USE`].
    Act,
    /// The client opens the screen of this name, if it has one.
    Screen(String),
    /// The client shows these lines.
    Talk(Vec<String>),
}

/// What stays the same about a kind of thing. It is sent once, when the first of its kind comes into range.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Figure {
    /// The name of its sprites; empty for a thing that the map already shows.
    pub art: String,
    /// As shown.
    pub name: String,
    /// What it means.
    pub role: Role,
    /// The light that it carries.
    pub glow: Option<Glow>,
    /// The sound that starts with each pose.
    pub sounds: Vec<(Pose, String)>,
    /// The verb on its prompt, and what follows. A thing in the pose `Open` has been used up.
    pub usable: Option<(String, Use)>,
}

impl Figure {
    /// A nameless, dark and silent figure.
    pub fn new(art: &str, role: Role) -> Self {
        Self { art: art.into(), name: String::new(), role, glow: None, sounds: Vec::new(), usable: None }
    }
}

/// One thing at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thing {
    /// Which one.
    pub id: ThingId,
    /// What it is.
    pub figure: FigureId,
    /// On the wire, rounded down to a pixel.
    pub position: Point,
    /// Where it faces.
    pub angle: Angle,
    /// What it is doing.
    pub pose: Pose,
    /// The tick on which the pose began.
    pub since: u32,
    /// The share of its health that is gone, out of [`Thing::SLAIN`].
    pub wounds: u8,
    /// Its conditions.
    pub marks: Marks,
}

impl Thing {
    /// The most [`Thing::wounds`].
    pub const SLAIN: u8 = 32;
}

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
    /// When the exits open.
    pub exits_open: u32,
    /// How near an exit one must stand to extract.
    pub exit_radius: u16,
    /// When the portal closes, unless that is kept secret.
    pub deadline: Option<u32>,
    /// When the extraction under way began, and when it will be done.
    pub extracting: Option<(u32, u32)>,
    /// The exits that this hero has found on this level.
    pub exits: Vec<Tile>,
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
    /// By [`FigureId`]. The list only grows.
    pub figures: Arc<Vec<Arc<Figure>>>,
    /// The hero, exactly.
    pub body: Body,
    /// The hero's standing.
    pub status: Status,
    /// The hero's gear.
    pub loadout: Arc<Loadout>,
    /// Everything within [`SIGHT_RANGE`], the hero too.
    pub things: Vec<Thing>,
}
