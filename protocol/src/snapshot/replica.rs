//! The client's copy of the world, rebuilt from snapshots. It is all that a player or a bot can know.

use crate::net::bits::BitReader;
use crate::net::codec::Malformed;
use crate::net::pooled_vec::PooledVec;
use crate::registry::GameEvent;
use crate::snapshot::format::header::Header;
use crate::snapshot::format::new_things::read_archetype;
use crate::snapshot::format::patch::Patched;
use crate::snapshot::format::tiles::{TileCodes, newly_in_range};
use crate::snapshot::format::{Snapshot, ZoneInit, events};
use crate::snapshot::thing_list::ThingList;
use crate::world::build::RunBuild;
use crate::world::collapse::CaveIn;
use crate::world::entity::{Archetype, ArchetypeId, Role, StatusFlags, Thing, ThingId};
use crate::world::geometry::{Point, TILE, Tile};
use crate::world::movement::{Blocker, MoveState};
use crate::world::pose::Pose;
use crate::world::team::{Teammate, TeammateStatus};
use crate::world::terrain::Terrain;
use crate::world::view::{Loadout, LootEntry, Status, Zone};
use crate::world::visibility::{Visibility, VisibilityMap};

/// The reserved capacity for events. A server sends no more in one snapshot, so applying one does not allocate.
const RESERVED_EVENTS: usize = 48;
/// The limit on one snapshot's events, which bounds the memory that a hostile server can take.
const MAX_EVENTS: usize = 4096;
/// How far from its last confirmed position a predicted hero can meet a large enemy, in world units.
const BLOCKER_RANGE: i32 = 5 * TILE;

/// The client's copy of the world, as of the last [`Snapshot`]. Use a new one for each connection.
#[derive(Clone, Debug)]
pub struct Replica {
    snapshots_received: u8,
    entered_zone: bool,
    zone: Zone,
    terrain: Terrain,
    visibility: VisibilityMap,
    map_changed_tick: u32,
    header: Header,
    status: Status,
    loadout: Loadout,
    build: RunBuild,
    team: PooledVec<TeammateStatus>,
    nearby_loot: Vec<LootEntry>,
    /// Indexed by `ArchetypeId`, because every frame looks up each thing's archetype several times.
    archetypes: Vec<Option<Box<Archetype>>>,
    things: ThingList,
    events: Vec<GameEvent>,
    patches: Patches,
}

/// The serialised form of each value that snapshots patch.
#[derive(Clone, Debug, Default)]
struct Patches {
    status: Patched,
    loadout: Patched,
    build: Patched,
    team: Patched,
    nearby_loot: Patched,
    scratch: Vec<u8>,
}

impl Default for Replica {
    fn default() -> Self {
        Self::blank(Zone::default(), Terrain::new(0, 0))
    }
}

impl Replica {
    /// Applies a snapshot. After an error the replica is out of sync with the server, so the connection must be closed.
    pub fn apply(&mut self, snapshot: Snapshot) -> Result<(), Malformed> {
        let bits = &mut BitReader::new(&snapshot.0);
        let zone_init = bits.read_bit()?.then(|| bits.read_value()).transpose()?;
        if let Some(ZoneInit { zone, size, legend, .. }) = &zone_init {
            let terrain = Terrain::with_legend(size.0, size.1, legend);
            *self = Self { snapshots_received: self.snapshots_received, ..Self::blank(zone.clone(), terrain) };
        }
        self.snapshots_received = self.snapshots_received.wrapping_add(1);
        self.entered_zone = zone_init.is_some();
        let was_charted = self.status.has_used_map();
        let previous_viewpoint = (!self.entered_zone).then(|| self.header.body.position.tile());

        self.header = Header::read(&self.header, bits)?;
        self.read_patches(bits)?;
        self.read_tiles(previous_viewpoint, bits)?;
        self.things.read_changes(&self.header, bits)?;
        while let Some((id, archetype)) = read_archetype(bits)? {
            let index = usize::from(id.0);
            self.archetypes.resize(self.archetypes.len().max(index + 1), None);
            self.archetypes[index] = Some(Box::new(archetype));
        }
        let lifetime = |id: ArchetypeId| self.archetypes.get(usize::from(id.0))?.as_ref()?.role.lifetime_ticks();
        self.things.read_new(&self.header, lifetime, bits)?;
        self.events.clear();
        while let Some(event) = events::read(self.things(), bits)? {
            if self.events.len() == MAX_EVENTS {
                return Err(Malformed("a snapshot has too many events".into()));
            }
            self.events.push(event);
        }

        if self.status.has_used_map() && !was_charted {
            self.visibility.remember_all(&self.terrain);
            self.map_changed_tick = self.header.tick;
        }
        if self.zone.is_dark {
            let trail = zone_init.iter().flat_map(|zone_init| zone_init.trail());
            for viewpoint in trail.chain([self.header.body.position.tile()]) {
                if self.visibility.update(&self.terrain, viewpoint) {
                    self.map_changed_tick = self.header.tick;
                }
            }
        }
        Ok(())
    }

    /// Returns whether the last snapshot was the first of a new [`Zone`].
    pub fn just_entered_zone(&self) -> bool {
        self.entered_zone
    }

    /// Returns the events of the last snapshot.
    pub fn events(&self) -> &[GameEvent] {
        &self.events
    }

    /// Returns the server's tick in the last snapshot.
    pub fn tick(&self) -> u32 {
        self.header.tick
    }

    /// Returns the zone that the hero is in.
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// Returns the tiles received so far.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Returns which tiles the hero sees, and has seen.
    pub fn visibility(&self) -> &VisibilityMap {
        &self.visibility
    }

    /// Returns the last tick on which the terrain or its visibility changed.
    pub fn map_changed_tick(&self) -> u32 {
        self.map_changed_tick
    }

    /// Returns the hero's authoritative movement state, without prediction.
    pub fn body(&self) -> &MoveState {
        &self.header.body
    }

    /// Returns the hero's thing id and, in a run, its health, loot and timers.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Returns the hero's gear and abilities.
    pub fn loadout(&self) -> &Loadout {
        &self.loadout
    }

    /// Returns the hero's boons and consumables.
    pub fn build(&self) -> &RunBuild {
        &self.build
    }

    /// Returns each teammate, with their status.
    pub fn team(&self) -> impl Iterator<Item = (&Teammate, &TeammateStatus)> {
        self.loadout.team.iter().zip(&self.team)
    }

    /// Returns the loot in reach, as listed since the last [`crate::Command::Search`].
    pub fn nearby_loot(&self) -> &[LootEntry] {
        &self.nearby_loot
    }

    /// Returns every thing that the client has, visible or not, in order of id.
    pub fn things(&self) -> &[Thing] {
        &self.things.things
    }

    /// Returns the thing with this id, if the client has it.
    pub fn thing(&self, id: ThingId) -> Option<&Thing> {
        self.things().binary_search_by_key(&id, |thing| thing.id).ok().map(|index| &self.things()[index])
    }

    /// Returns an archetype, if it has been received in this zone.
    #[inline]
    pub fn archetype(&self, id: ArchetypeId) -> Option<&Archetype> {
        self.archetypes.get(usize::from(id.0))?.as_deref()
    }

    /// Returns the things on visible tiles, with their archetypes.
    pub fn visible_things(&self) -> impl Iterator<Item = (&Thing, &Archetype)> {
        self.things().iter().filter_map(|thing| self.if_visible(thing))
    }

    /// Returns the visible things that a hero at `position` can reach and use.
    pub fn usable_in_reach(&self, position: Point) -> impl Iterator<Item = (&Thing, &Archetype)> {
        let reach = i32::from(self.loadout.move_config.use_reach);
        let near = self.things().iter().filter(move |thing| position.within(thing.position, reach));
        near.filter_map(|thing| self.if_visible(thing)).filter(|(thing, archetype)| {
            archetype.prompt.is_some() && thing.pose != Pose::Open && thing.id != self.status.me
        })
    }

    /// Returns the thing that a hero at `position` would use: the nearest usable one in reach.
    pub fn nearest_usable(&self, position: Point) -> Option<(&Thing, &Archetype)> {
        self.usable_in_reach(position).min_by_key(|(thing, _)| position.distance(thing.position))
    }

    /// Returns the centre and the size of each area in range that is about to cave in, and the tick on which it falls.
    pub fn cave_ins(&self) -> impl Iterator<Item = (Point, CaveIn, u32)> {
        self.things().iter().filter_map(|thing| match self.archetype(thing.archetype)?.role {
            Role::CaveIn(area) => Some((thing.position, area, thing.pose_tick.saturating_add(area.ticks.into()))),
            _ => None,
        })
    }

    /// Returns the tick on which the roof will fall on `tile`, if a warning covers it.
    pub fn cave_in_tick(&self, tile: Tile) -> Option<u32> {
        self.cave_ins().filter(|&(centre, area, _)| area.covers(centre, tile)).map(|(_, _, tick)| tick).min()
    }

    /// Returns the large enemies that are near enough to block the hero's next steps.
    pub(crate) fn blockers(&self) -> impl Iterator<Item = Blocker> {
        let here = self.header.body.position;
        let near =
            self.things().iter().filter(move |it| it.pose != Pose::Die && here.within(it.position, BLOCKER_RANGE));
        near.filter_map(|thing| match self.archetype(thing.archetype)?.role {
            Role::Enemy { radius, .. } if !thing.flags.has(StatusFlags::HIDDEN) => {
                Blocker::of_enemy(thing.position, radius.into())
            }
            _ => None,
        })
    }

    pub(crate) fn snapshots_received(&self) -> u8 {
        self.snapshots_received
    }

    pub(crate) fn acked_input(&self) -> Option<u8> {
        self.header.acked_input
    }

    /// Returns the ticks between the last two snapshots.
    pub(crate) fn snapshot_interval(&self) -> u32 {
        self.header.interval
    }

    fn if_visible<'a>(&'a self, thing: &'a Thing) -> Option<(&'a Thing, &'a Archetype)> {
        if self.visibility.get(thing.position.tile()) != Visibility::Visible {
            return None;
        }
        Some((thing, self.archetype(thing.archetype)?))
    }

    fn blank(zone: Zone, terrain: Terrain) -> Self {
        Self {
            snapshots_received: 0,
            entered_zone: false,
            visibility: VisibilityMap::new(
                &terrain,
                if zone.is_dark { Visibility::Hidden } else { Visibility::Visible },
            ),
            zone,
            terrain,
            map_changed_tick: 0,
            header: Header::default(),
            status: Status::default(),
            loadout: Loadout::default(),
            build: RunBuild::default(),
            team: PooledVec::default(),
            nearby_loot: Vec::new(),
            archetypes: Vec::new(),
            things: ThingList::default(),
            events: Vec::with_capacity(RESERVED_EVENTS),
            patches: Patches::default(),
        }
    }

    fn read_patches(&mut self, bits: &mut BitReader) -> Result<(), Malformed> {
        let Patches { status, loadout, build, team, nearby_loot, scratch } = &mut self.patches;
        status.read(&mut self.status, scratch, bits)?;
        loadout.read(&mut self.loadout, scratch, bits)?;
        build.read(&mut self.build, scratch, bits)?;
        team.read(&mut self.team, scratch, bits)?;
        nearby_loot.read(&mut self.nearby_loot, scratch, bits)
    }

    fn read_tiles(&mut self, previous_viewpoint: Option<Tile>, bits: &mut BitReader) -> Result<(), Malformed> {
        let viewpoint = self.header.body.position.tile();
        let mut codes = TileCodes::default();
        if previous_viewpoint != Some(viewpoint) && self.zone.is_dark {
            for tile in newly_in_range(viewpoint, previous_viewpoint) {
                if self.terrain.index(tile).is_some() && self.terrain.code(tile) == Terrain::UNKNOWN_CODE {
                    self.terrain.set(tile, codes.read(bits)?);
                    self.map_changed_tick = self.header.tick;
                }
            }
        }
        let width = u32::from(self.terrain.size().0).max(1);
        codes.read_changes(bits, |index, code| {
            self.terrain.set(Tile::new((index % width) as i32, (index / width) as i32), code);
            self.map_changed_tick = self.header.tick;
        })
    }
}
