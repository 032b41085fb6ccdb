//! The server's snapshot encoder: tracks what one client has, and sends what that client cannot predict.

pub(crate) mod things;
mod tiles;

use std::sync::Arc;

use self::things::{MAX_POSITION_ERROR, ThingEncoder, Tolerance};
use self::tiles::TileEncoder;
use crate::net::bits::BitWriter;
use crate::registry::GameEvent;
use crate::snapshot::format::header::Header;
use crate::snapshot::format::patch::Patched;
use crate::snapshot::format::{Snapshot, ZoneInit, events};
use crate::world::build::RunBuild;
use crate::world::geometry::PIXEL;
use crate::world::view::{Loadout, View, Zone};

/// The mean size of a snapshot above which positions are sent less precisely.
const BUDGET_BYTES: i32 = 64;
/// The overspend at which the coarse tolerance reaches [`MAX_POSITION_ERROR`]. No more than this is carried on.
const MAX_OVERSPEND_BYTES: i32 = 4 * BUDGET_BYTES;
/// The fine tolerance, in world units. It allows one pixel on each axis, which rounding alone can cause.
const FINE_TOLERANCE: i32 = 3 * PIXEL / 2;

/// Encodes one player's views as snapshots. Each is a delta from the one before, so every snapshot must reach the
/// client, in order.
///
/// By default, a moving thing may be a pixel from its true position, and in a crowd up to [`MAX_POSITION_ERROR`].
#[derive(Default)]
pub struct Encoder {
    client: Option<ClientState>,
    is_exact: bool,
    /// The bytes by which recent snapshots have exceeded the budget.
    overspend_bytes: i32,
}

/// The encoder's copy of what the client has been sent in its current zone.
struct ClientState {
    zone: Arc<Zone>,
    /// The length of the legend, which is sent only with the zone.
    tile_kinds: usize,
    header: Header,
    tiles: TileEncoder,
    things: ThingEncoder,
    status: Patched,
    loadout: Patched,
    build: Patched,
    team: Patched,
    nearby_loot: Patched,
    /// The values that `loadout` and `build` were made from. They are serialised only when they have been replaced.
    last_loadout: Option<Arc<Loadout>>,
    last_build: Option<Arc<RunBuild>>,
}

impl Encoder {
    /// Creates an encoder that sends every position to the pixel, for a client whose bandwidth is free.
    pub fn exact() -> Self {
        Self { is_exact: true, ..Self::default() }
    }

    /// Returns the snapshot that updates the client from the previous view to `view`. If the view's zone is a different
    /// `Arc` from last time, or its legend has grown, the encoder starts again with a full snapshot. `acked_input` is the
    /// sequence number of the last input applied.
    pub fn encode(&mut self, view: &View, acked_input: Option<u8>, events: &[GameEvent]) -> Snapshot {
        let tolerance = self.tolerance();
        let mut bits = BitWriter::default();
        self.client.take_if(|client| {
            !Arc::ptr_eq(&client.zone, &view.zone) || client.tile_kinds != view.terrain.legend().len()
        });
        let is_new_zone = bits.write_bit(self.client.is_none());
        if is_new_zone {
            bits.write_value(&zone_init(view));
        }
        let client = self.client.get_or_insert_with(|| ClientState::empty(view));

        let header = client.header.followed_by(view.tick, acked_input, view.body);
        header.write(&client.header, &mut bits);
        client.header = header;
        client.write_patches(view, &mut bits);
        client.tiles.write(view, &mut bits);
        // A hit on a thing that was in view only between two snapshots cannot be shown.
        let has_target = |event: &&GameEvent| match **event {
            GameEvent::Hit { target, .. } => {
                client.things.index_of(target).is_some() || view.things.iter().any(|thing| thing.id == target)
            }
            _ => true,
        };
        let events: Vec<&GameEvent> = events.iter().filter(has_target).collect();
        client.things.write(view, &header, tolerance, &mut bits);
        events::write(&events, client.things.len(), |id| client.things.index_of(id), &mut bits);

        let bytes = bits.finish();
        if !is_new_zone {
            self.overspend_bytes += bytes.len() as i32 - BUDGET_BYTES;
            self.overspend_bytes = self.overspend_bytes.clamp(0, MAX_OVERSPEND_BYTES);
        }
        Snapshot(bytes.into())
    }

    fn tolerance(&self) -> Tolerance {
        if self.is_exact {
            return Tolerance { fine: 0, coarse: 0 };
        }
        let extra = (MAX_POSITION_ERROR - FINE_TOLERANCE) * self.overspend_bytes / MAX_OVERSPEND_BYTES;
        Tolerance { fine: FINE_TOLERANCE, coarse: FINE_TOLERANCE + extra }
    }
}

impl ClientState {
    fn empty(view: &View) -> Self {
        Self {
            zone: view.zone.clone(),
            tile_kinds: view.terrain.legend().len(),
            header: Header::default(),
            tiles: TileEncoder::new(&view.terrain),
            things: ThingEncoder::default(),
            status: Patched::default(),
            loadout: Patched::default(),
            build: Patched::default(),
            team: Patched::default(),
            nearby_loot: Patched::default(),
            last_loadout: None,
            last_build: None,
        }
    }

    fn write_patches(&mut self, view: &View, bits: &mut BitWriter) {
        let scratch = &mut Vec::with_capacity(128);
        self.status.write(Some(&view.status), scratch, bits);
        self.loadout.write(if_replaced(&mut self.last_loadout, &view.loadout), scratch, bits);
        self.build.write(if_replaced(&mut self.last_build, &view.build), scratch, bits);
        self.team.write(Some(&view.team), scratch, bits);
        let has_loot = !(view.nearby_loot.is_empty() && self.nearby_loot.is_empty_list());
        self.nearby_loot.write(has_loot.then_some(&view.nearby_loot), scratch, bits);
    }
}

/// Returns `current` and records it in `last`, unless they are the same `Arc`.
fn if_replaced<'a, T>(last: &mut Option<Arc<T>>, current: &'a Arc<T>) -> Option<&'a T> {
    if last.as_ref().is_some_and(|last| Arc::ptr_eq(last, current)) {
        return None;
    }
    *last = Some(current.clone());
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
