//! The server's snapshot encoder: tracks what one client has, and sends deltas within a bandwidth budget.

mod things;
mod tiles;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::things::ThingEncoder;
use self::tiles::TileEncoder;
use crate::net::bits::BitWriter;
use crate::net::codec::encoded_length;
use crate::net::pooled_vec::PooledVec;
use crate::registry::GameEvent;
use crate::snapshot::format::{Header, Snapshot, ZoneInit};
use crate::world::build::RunBuild;
use crate::world::entity::ArchetypeId;
use crate::world::team::TeammateStatus;
use crate::world::view::{Loadout, LootEntry, Status, View, Zone};

/// The target for a snapshot's average size, before framing. Things (entities) get the bytes that the other data
/// leaves, nearest first. Those that do not fit are deferred to a later snapshot.
const SNAPSHOT_BUDGET_BYTES: i32 = 165;
/// The minimum budget for things (entities), so that combat stays current while a loadout or a new room is sent.
const MIN_THING_BUDGET_BYTES: i32 = 48;
/// The maximum unused budget carried to the next snapshot.
const MAX_SURPLUS_BYTES: i32 = 30;
/// The maximum overspend carried to the next snapshot.
const MAX_DEFICIT_BYTES: i32 = 4 * SNAPSHOT_BUDGET_BYTES;

/// Encodes one player's views as snapshots. Each is a delta from the one before, so every snapshot must reach the
/// client, in order.
#[derive(Default)]
pub struct Encoder {
    client: Option<ClientState>,
    /// The budget carried over from the last snapshot. Negative after an overspend.
    carry_bytes: i32,
}

/// The encoder's copy of what the client has been sent in its current zone.
struct ClientState {
    zone: Arc<Zone>,
    header: Header,
    tiles: TileEncoder,
    things: ThingEncoder,
    archetypes: BTreeSet<ArchetypeId>,
    status: Option<Status>,
    loadout: Option<Arc<Loadout>>,
    build: Option<Arc<RunBuild>>,
    team: Option<Vec<TeammateStatus>>,
    nearby_loot: Option<Vec<LootEntry>>,
}

impl Encoder {
    /// Returns the snapshot that updates the client from the previous view to `view`. If the view's zone is a different
    /// `Arc` from last time, the encoder starts again with a full snapshot. `acked_input` is the sequence number of the
    /// last input applied.
    pub fn encode(&mut self, view: &View, acked_input: Option<u16>, events: Vec<GameEvent>) -> Snapshot {
        self.client.take_if(|client| !Arc::ptr_eq(&client.zone, &view.zone));
        let is_new_zone = self.client.is_none();
        let client = self.client.get_or_insert_with(|| ClientState::empty(view));

        let mut bits = BitWriter::default();
        let header = Header { tick: view.tick, acked_input, body: view.body };
        header.write(&client.header, &mut bits);
        client.header = header;
        client.tiles.write(view, is_new_zone, &mut bits);
        let mut snapshot = Snapshot {
            zone_init: is_new_zone.then(|| Box::new(zone_init(view))),
            archetypes: Vec::new(),
            status: update_if_changed(&mut client.status, &view.status).cloned(),
            loadout: update_if_changed(&mut client.loadout, &view.loadout).map(|loadout| Box::new((**loadout).clone())),
            build: update_if_changed(&mut client.build, &view.build).map(|build| Box::new((**build).clone())),
            team: update_if_changed(&mut client.team, &view.team).map(|team| team.clone().into()),
            nearby_loot: update_if_changed(&mut client.nearby_loot, &view.nearby_loot).cloned(),
            events: events.into(),
            bits: PooledVec::default(),
        };

        let budget_bytes = self.carry_bytes + SNAPSHOT_BUDGET_BYTES;
        let spent_bytes = (encoded_length(&snapshot) + (bits.len() + client.things.overhead_bits()) / 8) as i32;
        let thing_budget_bytes = (budget_bytes - spent_bytes).max(MIN_THING_BUDGET_BYTES);
        let thing_budget_bits = if is_new_zone { usize::MAX } else { 8 * thing_budget_bytes as usize };
        for id in client.things.write(view, &header, thing_budget_bits, &mut bits) {
            if client.archetypes.insert(id) {
                snapshot.archetypes.push((id, (*view.archetypes[usize::from(id.0)]).clone()));
            }
        }
        snapshot.bits = bits.finish().into();

        self.carry_bytes = if is_new_zone {
            0
        } else {
            (budget_bytes - encoded_length(&snapshot) as i32).clamp(-MAX_DEFICIT_BYTES, MAX_SURPLUS_BYTES)
        };
        snapshot
    }
}

impl ClientState {
    fn empty(view: &View) -> Self {
        Self {
            zone: view.zone.clone(),
            header: Header::default(),
            tiles: TileEncoder::new(&view.terrain),
            things: ThingEncoder::default(),
            archetypes: BTreeSet::new(),
            status: None,
            loadout: None,
            build: Some(Arc::default()),
            team: Some(Vec::new()),
            nearby_loot: Some(Vec::new()),
        }
    }
}

/// Returns `current` and records it in `sent`, if the two differ.
fn update_if_changed<'a, T: Clone + Eq>(sent: &mut Option<T>, current: &'a T) -> Option<&'a T> {
    if sent.as_ref() == Some(current) {
        return None;
    }
    *sent = Some(current.clone());
    Some(current)
}

fn zone_init(view: &View) -> ZoneInit {
    ZoneInit {
        zone: (*view.zone).clone(),
        size: view.terrain.size(),
        legend: view.terrain.legend()[1..].to_vec(),
        trail: view.trail.iter().map(|tile| (tile.x as u8, tile.y as u8)).collect(),
    }
}

#[cfg(test)]
pub(crate) mod tests;
