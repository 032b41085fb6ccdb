//! A client's copy of the world: all that a player, or a bot, has to go on.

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

/// More things than a full fight has in view, so that a growing crowd allocates nothing.
const THINGS_RESERVED: usize = 256;

/// The world as of the last [`Snapshot`]. Use a new one for each connection.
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
    /// Brings the copy up to date. After an error it is no longer the server's world, so the connection must end.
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

    /// Whether the last snapshot was the first of a new [`Zone`].
    pub fn just_arrived(&self) -> bool {
        self.arrived
    }

    /// The cues of the last snapshot.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    /// The server's tick.
    pub fn tick(&self) -> u32 {
        self.header.tick
    }

    /// Where the hero is.
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// The tiles received so far.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Which of them the hero has seen.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// The hero, as the server has it.
    pub fn body(&self) -> &Body {
        &self.header.body
    }

    /// The hero's standing.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The hero's gear.
    pub fn loadout(&self) -> &Loadout {
        &self.loadout
    }

    /// The rest of the team, and how each is doing.
    pub fn team(&self) -> impl Iterator<Item = (&Mate, &MateStatus)> {
        self.loadout.team.iter().zip(&self.team)
    }

    /// What the hero could take, since the last [`crate::Command::Search`].
    pub fn pile(&self) -> &[Find] {
        &self.pile
    }

    /// Everything in range, in order of id.
    pub fn things(&self) -> &[Thing] {
        &self.things
    }

    /// One thing, if it is in range.
    pub fn thing(&self, id: ThingId) -> Option<&Thing> {
        self.things.binary_search_by_key(&id, |thing| thing.id).ok().map(|place| &self.things[place])
    }

    /// A figure that some thing in this zone has had.
    pub fn figure(&self, id: FigureId) -> Option<&Figure> {
        self.figures.get(&id)
    }

    /// The things on tiles in plain view, with their figures.
    pub fn visible(&self) -> impl Iterator<Item = (&Thing, &Figure)> {
        self.things.iter().filter_map(|thing| self.seen(thing))
    }

    /// The usable things that a hero at `position` can reach.
    pub fn in_reach(&self, position: Point) -> impl Iterator<Item = (&Thing, &Figure)> {
        let reach = i32::from(self.loadout.tuning.use_reach);
        let near = self.things.iter().filter(move |thing| position.within(thing.position, reach));
        near.filter_map(|thing| self.seen(thing))
            .filter(|(thing, figure)| figure.usable.is_some() && thing.pose != Pose::Open && thing.id != self.status.me)
    }

    /// Which of them the hero would use: the nearest.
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
