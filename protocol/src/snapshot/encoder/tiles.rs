//! Encodes a snapshot's tiles. In a dark zone each tile is sent when it comes into range. Otherwise, or once the hero
//! has charted the zone, the whole map is sent at once. A changed tile is sent again once it is in range and not hidden
//! by the fog of war.

use std::sync::Arc;

use crate::net::bits::BitWriter;
use crate::world::geometry::{Point, TILE, Tile};
use crate::world::terrain::Terrain;
use crate::world::view::{SIGHT_RANGE, View};

pub(super) struct TileEncoder {
    /// The client's copy of the map.
    sent: Terrain,
    /// The map and the hero's tile at the last scan. No tiles need sending until one of them changes.
    last_scan: Option<Scan>,
    has_sent_whole_map: bool,
}

struct Scan {
    terrain: Arc<Terrain>,
    viewpoint: Tile,
}

impl TileEncoder {
    pub fn new(terrain: &Terrain) -> Self {
        let (width, height) = terrain.size();
        Self {
            sent: Terrain::with_legend(width, height, &terrain.legend()[1..]),
            last_scan: None,
            has_sent_whole_map: false,
        }
    }

    /// Writes the tiles that the client lacks: a count, then for each the index gap from the previous tile, and its
    /// code if that differs from the previous tile's.
    pub fn write(&mut self, view: &View, is_new_zone: bool, bits: &mut BitWriter) {
        let changes = self.scan(view, is_new_zone);
        bits.write_number(changes.len() as u32);
        let mut next_index = 0;
        let mut last_code = 0;
        for (index, code) in changes {
            bits.write_number(index - next_index);
            bits.write_bit(code != last_code);
            if code != last_code {
                bits.write_number(code.into());
            }
            next_index = index + 1;
            last_code = code;
        }
    }

    /// Updates the client's copy of the map. Returns the index and code of each tile that changed, in order of index.
    fn scan(&mut self, view: &View, is_new_zone: bool) -> Vec<(u32, u8)> {
        let mut changes = Vec::new();
        let viewpoint = view.body.position.tile();
        let last_scan = self.last_scan.replace(Scan { terrain: view.terrain.clone(), viewpoint });
        let needs_whole_map = !self.has_sent_whole_map && (!view.zone.is_dark || view.status.is_map_charted());
        if needs_whole_map {
            self.has_sent_whole_map = true;
            self.update(view.terrain.tiles(), view, &mut changes);
        } else if !last_scan
            .is_some_and(|last| Arc::ptr_eq(&last.terrain, &view.terrain) && last.viewpoint == viewpoint)
        {
            let trail = if is_new_zone { &view.trail[..] } else { &[] };
            for position in trail.iter().map(|tile| tile.centre()).chain([view.body.position]) {
                self.update(tiles_in_range(position), view, &mut changes);
            }
        }
        changes.sort_unstable();
        changes
    }

    fn update(&mut self, tiles: impl Iterator<Item = Tile>, view: &View, changes: &mut Vec<(u32, u8)>) {
        for tile in tiles {
            let code = view.terrain.code(tile);
            let sent_code = self.sent.code(tile);
            if sent_code != code && (sent_code == Terrain::UNKNOWN_CODE || !view.is_fogged(tile)) {
                self.sent.set(tile, code);
                changes.extend(view.terrain.index(tile).map(|index| (index as u32, code)));
            }
        }
    }
}

fn tiles_in_range(viewpoint: Point) -> impl Iterator<Item = Tile> {
    viewpoint.tile().around(SIGHT_RANGE / TILE).filter(move |tile| viewpoint.within(tile.centre(), SIGHT_RANGE))
}
