//! The client's copy of the world, rebuilt from snapshots. It is all that a player or a bot can know.

use std::collections::BTreeMap;

use crate::bits::BitReader;
use crate::chart::{Chart, Sight};
use crate::codec::Malformed;
use crate::delta::{Arrival, Header, Snapshot, read_thing};
use crate::geometry::{Point, Tile};
use crate::list::List;
use crate::movement::Body;
use crate::pose::Pose;
use crate::team::{Mate, MateStatus};
use crate::terrain::Terrain;
use crate::thing::{Figure, FigureId, Thing, ThingId};
use crate::view::{Cue, Find, Loadout, Status, Zone};

/// The reserved capacity for things. It exceeds the count in a large fight, so applying a snapshot does not allocate.
const THINGS_RESERVED: usize = 256;

/// The client's copy of the world, as of the last [`Snapshot`]. Use a new one for each connection.
#[derive(Clone, Debug)]
pub struct Replica {
    received: u8,
    arrived: bool,
    zone: Zone,
    terrain: Terrain,
    chart: Chart,
    header: Header,
    status: Status,
    loadout: Loadout,
    team: List<MateStatus>,
    pile: Vec<Find>,
    figures: BTreeMap<FigureId, Figure>,
    things: Vec<Thing>,
    cues: List<Cue>,
}

impl Default for Replica {
    fn default() -> Self {
        Self::blank(Zone::default(), Terrain::new(0, 0))
    }
}

impl Replica {
    /// Applies a snapshot. After an error the replica is out of sync with the server, so the connection must be closed.
    pub fn apply(&mut self, snapshot: Snapshot) -> Result<(), Malformed> {
        let Snapshot { arrival, figures, status, loadout, team, pile, cues, bits } = snapshot;
        if let Some(Arrival { zone, size, legend, .. }) = arrival.as_deref() {
            let terrain = Terrain::with_legend(size.0, size.1, legend);
            *self = Self { received: self.received, ..Self::blank(zone.clone(), terrain) };
        }
        self.received = self.received.wrapping_add(1);
        self.arrived = arrival.is_some();
        self.figures.extend(figures);
        self.cues = cues;
        if let Some(status) = status {
            self.status = status;
        }
        if let Some(loadout) = loadout {
            self.loadout = *loadout;
        }
        if let Some(team) = team {
            self.team = team;
        }
        if let Some(pile) = pile {
            self.pile = pile;
        }

        let mut bits = BitReader::new(&bits);
        self.header = Header::read(&self.header, &mut bits)?;
        self.read_tiles(&mut bits)?;
        self.read_things(&mut bits)?;
        if self.zone.dark {
            for eye in arrival.iter().flat_map(|arrival| arrival.trail()).chain([self.header.body.position.tile()]) {
                self.chart.look(&self.terrain, eye);
            }
        }
        Ok(())
    }

    /// Returns whether the last snapshot was the first of a new [`Zone`].
    pub fn just_arrived(&self) -> bool {
        self.arrived
    }

    /// Returns the events of the last snapshot.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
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
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// Returns the hero's authoritative movement state, without prediction.
    pub fn body(&self) -> &Body {
        &self.header.body
    }

    /// Returns the hero's status.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Returns the hero's gear and abilities.
    pub fn loadout(&self) -> &Loadout {
        &self.loadout
    }

    /// Returns each teammate, with their status.
    pub fn team(&self) -> impl Iterator<Item = (&Mate, &MateStatus)> {
        self.loadout.team.iter().zip(&self.team)
    }

    /// Returns the loot in reach, as listed since the last [`crate::Command::Search`].
    pub fn pile(&self) -> &[Find] {
        &self.pile
    }

    /// Returns every thing in range, in order of id.
    pub fn things(&self) -> &[Thing] {
        &self.things
    }

    /// Returns the thing with this id, if it is in range.
    pub fn thing(&self, id: ThingId) -> Option<&Thing> {
        self.things.binary_search_by_key(&id, |thing| thing.id).ok().map(|place| &self.things[place])
    }

    /// Returns an archetype, if it has been received in this zone.
    pub fn figure(&self, id: FigureId) -> Option<&Figure> {
        self.figures.get(&id)
    }

    /// Returns the things on visible tiles, with their archetypes.
    pub fn visible(&self) -> impl Iterator<Item = (&Thing, &Figure)> {
        self.things.iter().filter_map(|thing| self.seen(thing))
    }

    /// Returns the visible, usable things that a hero at `position` can reach.
    pub fn in_reach(&self, position: Point) -> impl Iterator<Item = (&Thing, &Figure)> {
        let reach = i32::from(self.loadout.tuning.use_reach);
        let near = self.things.iter().filter(move |thing| position.within(thing.position, reach));
        near.filter_map(|thing| self.seen(thing))
            .filter(|(thing, figure)| figure.usable.is_some() && thing.pose != Pose::Open && thing.id != self.status.me)
    }

    /// Returns the thing that a hero at `position` would use: the nearest usable one in reach.
    pub fn at_hand(&self, position: Point) -> Option<(&Thing, &Figure)> {
        self.in_reach(position).min_by_key(|(thing, _)| position.distance(thing.position))
    }

    pub(crate) fn received(&self) -> u8 {
        self.received
    }

    pub(crate) fn answered(&self) -> Option<u16> {
        self.header.answered
    }

    fn seen<'a>(&'a self, thing: &'a Thing) -> Option<(&'a Thing, &'a Figure)> {
        let is_in_view = self.chart.sight(thing.position.tile()) == Sight::Visible;
        Some((thing, is_in_view.then(|| self.figure(thing.figure))??))
    }

    fn blank(zone: Zone, terrain: Terrain) -> Self {
        Self {
            received: 0,
            arrived: false,
            chart: Chart::new(&terrain, if zone.dark { Sight::Hidden } else { Sight::Visible }),
            zone,
            terrain,
            header: Header::default(),
            status: Status::default(),
            loadout: Loadout::default(),
            team: List::default(),
            pile: Vec::new(),
            figures: BTreeMap::new(),
            things: Vec::new(),
            cues: List::default(),
        }
    }

    fn read_tiles(&mut self, bits: &mut BitReader) -> Result<(), Malformed> {
        let width = u32::from(self.terrain.size().0).max(1);
        let (mut next, mut code) = (0u32, 0);
        for _ in 0..bits.number()? {
            let index = next.saturating_add(bits.number()?);
            if bits.bit()? {
                code = bits.number()? as u8;
            }
            self.terrain.set(Tile::new((index % width) as i32, (index / width) as i32), code);
            next = index.saturating_add(1);
        }
        Ok(())
    }

    fn read_things(&mut self, bits: &mut BitReader) -> Result<(), Malformed> {
        let mut kept = 0;
        for place in 0..self.things.len() {
            if bits.bit()? {
                self.things[kept] = read_thing(&self.things[place], bits)?;
                kept += 1;
            }
        }
        self.things.truncate(kept);
        self.things.reserve(THINGS_RESERVED.saturating_sub(kept));
        let mut next = 0u16;
        while bits.bit()? {
            let id = ThingId(next.wrapping_add(bits.number()? as u16));
            next = id.0.wrapping_add(1);
            self.things.push(read_thing(&self.header.stranger(id), bits)?);
        }
        self.things.sort_unstable_by_key(|thing| thing.id);
        Ok(())
    }
}
