//! One player's view of a world, which is the input to snapshot encoding. Every mode with a map produces these types.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::net::pooled_vec::PooledVec;
use crate::progression::item::{ItemCard, StatLine};
use crate::tick_span::TickSpan;
use crate::world::build::RunBuild;
use crate::world::collapse::{CollapseSchedule, ExitLock, KnownExit};
use crate::world::entity::{Archetype, Thing, ThingId};
use crate::world::geometry::{TILE, Tile};
use crate::world::movement::{Move, MoveConfig, MoveState};
use crate::world::objective::{ContestCard, ContestStatus};
use crate::world::team::{Ping, Teammate, TeammateStatus};
use crate::world::terrain::Terrain;
use crate::world::tracker::Tracker;

/// The maximum distance from the hero at which things are sent to a client, in world units. In a [`Zone`] that is
/// `is_dark`, it limits the tiles too.
pub const SIGHT_RANGE: i32 = 15 * TILE;

/// An area that a hero has entered: the town, or one level of a dungeon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Zone {
    /// The zone's display name.
    pub name: String,
    /// A line to show under the name on arrival, such as the day's modifier. It may be empty.
    pub subtitle: String,
    /// The dungeon level's index, from 0.
    pub depth: u8,
    /// The simulation rate, in ticks per second.
    pub tick_rate: u8,
    /// The ambient light, as RGB.
    pub ambient: [u8; 3],
    /// The music tracks to loop together.
    pub music: Vec<String>,
    /// Whether the map must be explored. If not, the whole map is sent at once.
    pub is_dark: bool,
}

/// A hero's status in a run. Times are ticks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunStatus {
    /// The hero's health.
    pub health: Gauge<u16>,
    /// The damage that the hero's barrier can still absorb.
    pub barrier: u16,
    /// The potions that the hero carries, out of the most that it can carry.
    pub potions: Gauge<u8>,
    /// The cooldown of the last potion drunk.
    pub potion_cooldown: TickSpan,
    /// The Crux (the main currency) found in this run.
    pub crux: u32,
    /// The Aether (the currency for portals and the forge) found in this run.
    pub aether: u32,
    /// The Aether Cores found in this run.
    pub cores: u8,
    /// Whether this hero carries a vault's key.
    pub has_key: bool,
    /// The number of freed animals that this hero carries.
    pub animals: u8,
    /// The tick on which the exits open.
    pub exits_open_tick: u32,
    /// The maximum distance from an exit at which a hero can extract, in world units.
    pub exit_radius: u16,
    /// The tick on which the run's time limit ends. `None` if the ruleset hides the clock.
    pub deadline: Option<u32>,
    /// The hero's extraction (leaving through an exit), while one is in progress.
    pub extracting: Option<TickSpan>,
    /// The exits that this hero has found on this level.
    pub exits: PooledVec<KnownExit>,
    /// Whether the hero has used a map on this level, so that the client is sent all its tiles.
    pub has_used_map: bool,
    /// The period from when this hero was downed until it will die unless revived.
    pub downed: Option<TickSpan>,
    /// The revive that this hero is giving or receiving.
    pub reviving: Option<TickSpan>,
    /// The hero that this player is spectating after dying: a teammate or, in the arena, anyone. [`View::body`] is then
    /// that hero's.
    pub spectating: Option<ThingId>,
    /// The team's pings on this level.
    pub pings: PooledVec<Ping>,
    /// The hero's place, points and goal, if the run is an arena contest.
    pub contest: Option<ContestStatus>,
    /// The quest or bounty that the HUD follows, if the hero has one here.
    pub tracker: Option<Tracker>,
    /// The hero's score so far, if this is the daily run.
    pub daily_score: Option<u32>,
}

impl RunStatus {
    /// Returns whether an exit has no lock, or has one that this hero can open on the spot.
    pub fn can_unlock(&self, exit: &KnownExit) -> bool {
        match exit.lock {
            None => true,
            Some(ExitLock::Key) => self.has_key,
            Some(ExitLock::Toll(crux)) => self.crux >= crux,
            Some(ExitLock::Lever) => false,
        }
    }
}

/// The status of the player's own hero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// The id of the player's own hero among the things (entities).
    pub me: ThingId,
    /// The hero's status in the run. `None` in town.
    pub run: Option<RunStatus>,
}

impl Status {
    pub(crate) fn has_used_map(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.has_used_map)
    }
}

/// How a [`crate::Move`] looks and sounds, and its range.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActionCard {
    /// The move's display name.
    pub name: String,
    /// The art name of the HUD icon.
    pub icon: String,
    /// The art name of the move's visual effect.
    pub effect: String,
    /// The name of the move's sound.
    pub sound: String,
    /// The move's range from the hero, in world units.
    pub reach: u16,
}

/// A hero's gear and abilities. It changes rarely.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loadout {
    /// The hero's speeds, move timings and reach, which the client needs for prediction.
    pub move_config: MoveConfig,
    /// Each move's name, art, sound and range, indexed by [`crate::Move`].
    pub actions: [ActionCard; Move::ALL.len()],
    /// The hero's stats, including worn gear.
    pub stats: Vec<StatLine>,
    /// The worn items, at most one per slot.
    pub worn: Vec<ItemCard>,
    /// The items that the hero carries but does not wear.
    pub bag: Vec<ItemCard>,
    /// The bag's capacity, in items.
    pub bag_size: u8,
    /// The number of items carried for dead teammates. They take no bag space.
    pub rescued_count: u16,
    /// The other members of the team.
    pub team: Vec<Teammate>,
    /// The contest's rules, if the run is an arena contest.
    pub contest: Option<ContestCard>,
    /// The stages of the dungeon's collapse, if it has them.
    pub collapse: Option<CollapseSchedule>,
    /// The names of the weapon families that the hero's class favours.
    pub favoured: Vec<String>,
    /// The texts that [`Tracker::text`] chooses from.
    pub tracker_texts: Vec<String>,
    /// The names to show over other players. Only the town has any.
    pub name_tags: Vec<NameTag>,
}

/// A player's name, to show over their hero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameTag {
    /// The hero's thing id.
    pub thing: ThingId,
    /// The character's name.
    pub name: String,
    /// The title that the hero wears. It may be empty.
    pub title: String,
}

/// An item in reach that the hero can loot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LootEntry {
    /// The item that can be taken, with its name, icon and stats.
    pub item: ItemCard,
    /// The name of the dead teammate that the item would be returned to. If `None`, the looter keeps it.
    pub owner: Option<String>,
}

/// One player's view of a world after one tick.
///
/// The terrain and the archetypes are complete and shared between players; an [`crate::Encoder`] sends only the parts
/// in range.
#[derive(Clone, Debug)]
pub struct View {
    /// Ticks since the world began.
    pub tick: u32,
    /// The zone that the hero is in.
    pub zone: Arc<Zone>,
    /// The zone's map. Its legend should not change, because that makes the client enter the zone again.
    pub terrain: Arc<Terrain>,
    /// Tiles spaced along the hero's path through this zone, from which a reconnecting client rebuilds the explored
    /// map.
    pub trail: Arc<Vec<Tile>>,
    /// The fixed data of each kind of thing, indexed by [`crate::ArchetypeId`]. The list only grows.
    pub archetypes: Arc<Vec<Arc<Archetype>>>,
    /// The hero's movement state, at full precision.
    pub body: MoveState,
    /// The hero's thing id and, in a run, its health, loot and timers.
    pub status: Status,
    /// The hero's gear and abilities.
    pub loadout: Arc<Loadout>,
    /// The hero's boons and consumables.
    pub build: Arc<RunBuild>,
    /// The teammates' statuses, in the order of [`Loadout::team`].
    pub team: Vec<TeammateStatus>,
    /// The loot in reach, while the hero is searching.
    pub nearby_loot: Vec<LootEntry>,
    /// Every thing within [`SIGHT_RANGE`] that the fog of war does not hide, including the hero.
    pub things: Vec<Thing>,
    /// Whether things out of sight and earshot are withheld. If so, the client keeps its last copy of the tiles and
    /// stationary things there.
    pub has_fog_of_war: bool,
}

impl View {
    /// Returns whether the fog of war hides `tile` from the hero.
    pub(crate) fn is_fogged(&self, tile: Tile) -> bool {
        self.has_fog_of_war && !self.terrain.in_sight_or_earshot(self.body.position.tile(), tile)
    }
}
