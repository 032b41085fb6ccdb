//! The things in a world, and the figures that say what each kind is.

use serde::{Deserialize, Serialize};

use crate::card::Rarity;
use crate::geometry::{Angle, Point, Shape};
use crate::pose::Pose;
use crate::terrain::Glow;

/// One thing in one [`crate::Zone`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ThingId(pub u16);

/// A place in [`crate::View::figures`].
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
    pub const DOWNED: Self = Self(1 << 5);
    pub const BOT: Self = Self(1 << 6);
    /// A teammate, in a run that has rivals.
    pub const ALLY: Self = Self(1 << 7);
    pub const RIVAL: Self = Self(1 << 8);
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

/// How great a foe is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rank {
    /// One of many.
    Common,
    /// Stronger than its kind. It stands on this art, and wears that art's `.badge`.
    Elite(String),
    /// The master of its level.
    Boss {
        /// What plays while it is in view.
        music: String,
    },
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
        /// How great it is.
        rank: Rank,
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
    /// Someone or something that stands where it is.
    Fixture,
    /// Only for show.
    Effect,
    /// What a hero has left behind. It holds loot until its pose is `Open`.
    Corpse,
    /// Lies flat on the floor, and goes off.
    Trap,
    /// Breaks at a blow.
    Breakable,
    /// Grants each hero a boon, once.
    Shrine,
    /// Bars a vault, until it is used with the key.
    Gate,
    /// Holds an animal until opened.
    Cage,
}

/// What using a thing does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Use {
    /// The client sends [`crate::Controls::USE`].
    Act,
    /// The client opens a screen, if it has one of this name.
    Screen {
        /// Such as `stash`.
        name: String,
        /// What its keeper says there.
        greeting: String,
    },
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
    /// The sound that starts with each pose. An effect's starts when it appears.
    pub sounds: Vec<(Pose, String)>,
    /// The art that each pose throws off.
    pub effects: Vec<(Pose, String)>,
    /// The verb on its prompt, and what follows. A thing in the pose `Open` has been used up.
    pub usable: Option<(String, Use)>,
}

impl Figure {
    /// A nameless, dark and silent figure.
    pub fn new(art: &str, role: Role) -> Self {
        Self {
            art: art.into(),
            name: String::new(),
            role,
            glow: None,
            sounds: Vec::new(),
            effects: Vec::new(),
            usable: None,
        }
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

    /// Whether it is something to fight: a living enemy or rival.
    pub fn is_hostile(&self, figure: &Figure) -> bool {
        (matches!(figure.role, Role::Foe { .. }) || self.marks.has(Marks::RIVAL))
            && !matches!(self.pose, Pose::Die | Pose::Open)
    }
}
