//! Chooses a snapshot's tiles. In a dark zone each tile is sent when it comes into range. Otherwise, or once the hero
//! has charted the zone, the whole map is sent at once. A changed tile is sent again once it is in range and not hidden
//! by the fog of war.

use std::sync::Arc;

use crate::net::bits::BitWriter;
use crate::snapshot::format::tiles::{TileCodes, is_in_range, newly_in_range};
use crate::world::geometry::Tile;
use crate::world::terrain::Terrain;
use crate::world::view::View;

pub(super) struct TileEncoder {
    /// The map at the last snapshot.
    terrain: Arc<Terrain>,
    /// A bit for each tile that the client has a code for, in the order of [`Terrain::index`].
    known: Vec<u64>,
    /// The tiles that have changed since the client was sent them.
    stale: Vec<Tile>,
    /// The hero's tile at the last snapshot.
    viewpoint: Option<Tile>,
    has_sent_whole_map: bool,
}

impl TileEncoder {
    pub fn new(terrain: &Arc<Terrain>) -> Self {
        let (width, height) = terrain.size();
        Self {
            terrain: terrain.clone(),
            known: vec![0; (usize::from(width) * usize::from(height)).div_ceil(64)],
            stale: Vec::new(),
            viewpoint: None,
            has_sent_whole_map: false,
        }
    }

    pub fn write(&mut self, view: &View, bits: &mut BitWriter) {
        let has_map_changed = !Arc::ptr_eq(&self.terrain, &view.terrain);
        if has_map_changed {
            self.take_changed_map(&view.terrain);
        }
        let viewpoint = view.body.position.tile();
        let previous = self.viewpoint.replace(viewpoint);
        let has_moved = previous != Some(viewpoint);
        let mut codes = TileCodes::default();
        if has_moved && view.zone.is_dark {
            for tile in newly_in_range(viewpoint, previous) {
                if let Some(code) = self.learn(tile) {
                    codes.write(code, bits);
                }
            }
        }

        let mut listed = Vec::new();
        let needs_whole_map = !self.has_sent_whole_map && (!view.zone.is_dark || view.status.has_used_map());
        if needs_whole_map {
            self.has_sent_whole_map = true;
            listed.extend(view.terrain.tiles().filter(|&tile| self.learn(tile).is_some()));
        } else if previous.is_none() {
            let passed = view.trail.iter().flat_map(|&tile| newly_in_range(tile, None));
            listed.extend(passed.filter(|&tile| self.learn(tile).is_some()));
        }
        if has_moved || has_map_changed || needs_whole_map {
            let is_due = |tile: &mut Tile| (needs_whole_map || is_in_range(viewpoint, *tile)) && !view.is_fogged(*tile);
            listed.extend(self.stale.extract_if(.., is_due));
        }
        let entry = |&tile: &Tile| Some((view.terrain.index(tile)? as u32, view.terrain.code(tile)));
        let mut changes: Vec<_> = listed.iter().filter_map(entry).collect();
        changes.sort_unstable();
        changes.dedup();
        for &tile in &listed {
            self.record_sent(tile);
        }
        codes.write_changes(&changes, bits);
    }

    fn take_changed_map(&mut self, terrain: &Arc<Terrain>) {
        let before = std::mem::replace(&mut self.terrain, terrain.clone());
        let (width, height) = terrain.size();
        let columns = || 0..i32::from(width);
        for y in (0..height.into()).filter(|&y| before.codes(columns(), y) != terrain.codes(columns(), y)) {
            for tile in columns().map(|x| Tile::new(x, y)).filter(|&tile| before.code(tile) != terrain.code(tile)) {
                // A tile that had no code may have been in range, and so will not come into it.
                let needs_sending = self.is_known(tile) || before.code(tile) == Terrain::UNKNOWN_CODE;
                if needs_sending && !self.stale.contains(&tile) {
                    self.stale.push(tile);
                }
            }
        }
    }

    fn is_known(&self, tile: Tile) -> bool {
        self.terrain.index(tile).is_some_and(|index| self.known[index / 64] >> (index % 64) & 1 == 1)
    }

    /// Returns the code of a tile on the map that the client has none for, and records that it is being sent.
    fn learn(&mut self, tile: Tile) -> Option<u8> {
        self.terrain.index(tile).filter(|_| !self.is_known(tile))?;
        self.record_sent(tile);
        Some(self.terrain.code(tile))
    }

    fn record_sent(&mut self, tile: Tile) {
        let Some(index) = self.terrain.index(tile) else { return };
        let has_code = self.terrain.code(tile) != Terrain::UNKNOWN_CODE;
        self.known[index / 64] = self.known[index / 64] & !(1 << (index % 64)) | u64::from(has_code) << (index % 64);
    }
}
