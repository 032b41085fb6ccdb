//! Things (the entities of a world), and the archetypes that describe each kind.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::progression::item::Rarity;
use crate::world::collapse::CaveIn;
use crate::world::geometry::{Angle, Point, Shape};
use crate::world::pose::Pose;
use crate::world::terrain::Glow;

/// The id of a thing (an entity), unique within one [`crate::Zone`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ThingId(pub u16);

/// An index into [`crate::View::archetypes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ArchetypeId(pub u16);

/// A thing's visible status effects and markers, as bit flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StatusFlags(pub u16);

bitflags! {
    impl StatusFlags: u16 {
        /// Taking damage over time from fire.
        const BURNING = 1;
        /// Taking damage over time from poison.
        const POISONED = 1 << 1;
        /// Walking at a reduced speed.
        const SLOWED = 1 << 2;
        /// Unable to act.
        const STUNNED = 1 << 3;
        /// A hero who is leaving through an exit.
        const EXTRACTING = 1 << 4;
        /// A hero who is waiting to be revived.
        const DOWNED = 1 << 5;
        /// A hero that a bot plays.
        const BOT = 1 << 6;
        /// A teammate of the receiving player, in a run that has opposing teams; or a projectile of the player's team.
        const ALLY = 1 << 7;
        /// A hero of an opposing team. Not set during a truce.
        const RIVAL = 1 << 8;
        /// The hero whom the hunter is tracking.
        const HUNTED = 1 << 9;
        /// A hero whose barrier absorbs damage, or an enemy that a warder protects.
        const SHIELDED = 1 << 10;
        /// A hero whom enemies cannot see, or an enemy under the floor, which neither blocks a hero nor can be hit.
        const HIDDEN = 1 << 11;
    }
}

impl StatusFlags {
    /// Returns whether any flag of `other` is set.
    pub fn has(self, other: Self) -> bool {
        self.intersects(other)
    }

    /// Returns these flags, with `other` added if `when` is true.
    pub fn with(self, other: Self, when: bool) -> Self {
        if when { self | other } else { self }
    }
}

/// An enemy's rank.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EnemyRank {
    /// An ordinary enemy.
    Common,
    /// A stronger variant. The string names the art that is drawn under the enemy. That name plus `.badge` names the
    /// art that is drawn on it.
    Elite(String),
    /// The enemy that tracks the richest hero once the collapse has reached its second stage.
    Hunter,
    /// The level's boss.
    Boss {
        /// The music that plays while the boss is in view.
        music: String,
    },
}

/// A thing's role in gameplay.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// A player or a bot.
    Hero,
    /// A monster.
    Enemy {
        /// The hitbox radius, in world units.
        radius: u16,
        /// Whether the enemy is common, elite or a boss.
        rank: EnemyRank,
    },
    /// A projectile, which flies in the direction that it faces and deals damage.
    Projectile,
    /// A floor marker that shows where an attack will land. One with 0 `ticks` hurts for as long as it is shown, as a
    /// pool or a beam does, and its archetype's art is drawn over the shape.
    Telegraph {
        /// The area that the attack covers.
        shape: Shape,
        /// The ticks from the start of the thing's pose until the attack lands.
        ticks: u16,
    },
    /// An item on the ground.
    Loot(Rarity),
    /// Something that a hero collects by walking over it.
    Pickup,
    /// A chest, which holds loot until it is opened.
    Chest,
    /// An extraction point.
    Exit,
    /// The stairs to the next level.
    Stairs,
    /// A stationary character or object, or an enemy that is disguised as one.
    Fixture,
    /// A purely visual effect.
    Effect,
    /// A dead hero's corpse. It holds loot until its pose is `Open`.
    Corpse,
    /// A floor trap.
    Trap,
    /// An object that breaks when it is hit.
    Breakable,
    /// A shrine, which grants each hero a buff once.
    Shrine,
    /// A vault's gate, which opens when it is used with the key.
    Gate,
    /// A cage, which holds an animal until it is opened.
    Cage,
    /// A chest that cannot be opened until a stage of the collapse begins. It then becomes a `Chest`.
    SealedChest {
        /// The stage, from 1.
        stage: u8,
    },
    /// Something that gives a reward for a price. Its prompt states both.
    Offer(OfferTerms),
    /// A lever, which opens a door or an exit elsewhere on the level.
    Lever,
    /// One tile of a barred door. It blocks its tile until its pose is `Open`.
    Door,
    /// A cracked wall, which breaks when it is hit and hides a room.
    CrackedWall,
    /// An area that a hero's spell keeps affecting, such as burning ground.
    AreaEffect {
        /// The hero with whom the area moves, if any.
        follows: Option<ThingId>,
    },
    /// The warning over an area that is about to cave in. The thing is at the area's centre.
    CaveIn(CaveIn),
    /// A light that floats ahead of the player's hero, along the way to the last exit.
    Guide,
    /// What one hero is there to carry out or to escort. Only that hero's player is sent it.
    QuestTarget,
}

impl Role {
    /// How long a [`Role::Effect`] lasts, in ticks.
    pub const EFFECT_TICKS: u16 = 30;

    /// Returns the ticks from the start of its pose after which a thing of this role is gone, if that is fixed. A client
    /// removes it then without being told.
    pub fn lifetime_ticks(&self) -> Option<u16> {
        match *self {
            Self::Telegraph { ticks: ticks @ 1.., .. } => Some(ticks),
            Self::Effect => Some(Self::EFFECT_TICKS),
            _ => None,
        }
    }

    /// Returns whether things of this role move or soon vanish, so that a client should not remember one that it
    /// cannot see.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Hero
                | Self::Enemy { .. }
                | Self::Projectile
                | Self::Telegraph { .. }
                | Self::Effect
                | Self::AreaEffect { .. }
                | Self::CaveIn(_)
                | Self::Guide
                | Self::QuestTarget
        )
    }
}

/// The terms of a [`Role::Offer`], as numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OfferTerms {
    /// The price in Crux, which is paid from what the hero has found in this run.
    pub crux: u32,
    /// The price in health, as a percentage of the maximum.
    pub health_percent: u8,
    /// Whether accepting brings a curse or a fight.
    pub is_dangerous: bool,
    /// Whether the reward restores health.
    pub heals: bool,
}

/// What the client does when the player uses a thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Interaction {
    /// The client sends [`crate::Controls::USE`].
    Activate,
    /// The client opens a screen, if it has one of this name.
    Screen {
        /// The screen's name, such as `stash`.
        name: String,
        /// The greeting that the screen's shopkeeper or attendant says.
        greeting: String,
    },
    /// The client shows these lines of dialogue.
    Talk(Vec<String>),
}

/// The prompt that offers to use a thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UsePrompt {
    /// The verb that the prompt shows, such as "Open".
    pub verb: String,
    /// A second line that states a price or a condition. It is usually empty.
    pub detail: String,
    /// What using the thing does.
    pub interaction: Interaction,
}

impl UsePrompt {
    /// Creates a prompt whose interaction is [`Interaction::Activate`].
    pub fn activate(verb: &str) -> Self {
        Self::new(verb, Interaction::Activate)
    }

    /// Creates a prompt with no detail.
    pub fn new(verb: &str, interaction: Interaction) -> Self {
        Self { verb: verb.into(), detail: String::new(), interaction }
    }

    /// Returns the prompt with a second line.
    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

/// The fixed data of a kind of thing. It is sent once, when the first thing of that kind comes into range.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Archetype {
    /// The sprite name. Empty for a thing that is already drawn as part of the map.
    pub art: String,
    /// The art name of what the thing holds: a hero's weapon, the goods of an offer, or one link of a hook's
    /// chain. It may be empty.
    pub held: String,
    /// The art name of the weapon trail that a hero wears. It may be empty.
    pub trail: String,
    /// The art name of the pet that follows a hero in town. It may be empty.
    pub pet: String,
    /// The display name of things of this kind. It may be empty.
    pub name: String,
    /// What things of this kind are in gameplay, such as an enemy, loot or an exit.
    pub role: Role,
    /// The light that the thing emits.
    pub glow: Option<Glow>,
    /// The sound to play at the start of each pose. A visual effect's sound plays when it appears.
    pub sounds: Vec<(Pose, String)>,
    /// The art name of the visual effect that each pose spawns.
    pub effects: Vec<(Pose, String)>,
    /// The prompt to use the thing. `None` if it cannot be used. A thing in the pose `Open` has been used up.
    pub prompt: Option<UsePrompt>,
}

impl Archetype {
    /// Creates an archetype with no name, light, sounds, effects or prompt.
    pub fn new(art: &str, role: Role) -> Self {
        Self {
            art: art.into(),
            held: String::new(),
            trail: String::new(),
            pet: String::new(),
            name: String::new(),
            role,
            glow: None,
            sounds: Vec::new(),
            effects: Vec::new(),
            prompt: None,
        }
    }
}

/// An entity's state at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thing {
    /// The id that identifies the thing across snapshots.
    pub id: ThingId,
    /// The id of the thing's fixed data, such as its art and role.
    pub archetype: ArchetypeId,
    /// The position, in world units. Snapshots round it down to a pixel.
    pub position: Point,
    /// The facing direction.
    pub angle: Angle,
    /// The animation state.
    pub pose: Pose,
    /// The tick on which the pose began.
    pub pose_tick: u32,
    /// The fraction of health lost, out of [`Thing::MAX_HEALTH_LOST`].
    pub health_lost: u8,
    /// The visible status effects and markers.
    pub flags: StatusFlags,
}

impl Thing {
    /// The maximum [`Thing::health_lost`]. It means that no health is left: the thing is dead, or is a downed hero.
    pub const MAX_HEALTH_LOST: u8 = 32;

    /// Returns whether the thing is a monster or a hero of an opposing team, and is not dead, downed, under the
    /// floor or leaving the run.
    pub fn is_hostile(&self, archetype: &Archetype) -> bool {
        let is_exposed_enemy = matches!(archetype.role, Role::Enemy { .. }) && !self.flags.has(StatusFlags::HIDDEN);
        (is_exposed_enemy || self.flags.has(StatusFlags::RIVAL)) && !matches!(self.pose, Pose::Die | Pose::Open)
    }
}
