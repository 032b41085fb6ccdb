//! Draws the explored map from above, for the minimap and the map screen. It is turned as the world is.

use protocol::{
    Angle, EnemyRank, KnownExit, Ping, PingKind, Point, Replica, Role, TILE, TeammateState, Tile, Visibility,
};

use crate::gfx::draw_list::{Colour, Rect, UiCommand};
use crate::screens::Context;
use crate::ui::Painter;
use crate::ui::colour::{AETHER, ARCANE, ASH, BLOOD, CORAL, CREAM, GOLD, LIME, PINK, RED, SHADE, SKY, SLATE, WHITE};
use crate::world::{Landmark, ping_art};

/// The offsets of a tile's neighbours. Orthogonal ones come first, because they are the likeliest to be floor.
const NEIGHBOURS: [(i32, i32); 8] = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

/// The most runs of one colour that the minimap can have, which is one for each of its tiles.
const MAX_RUNS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::modes::dungeon) struct Minimap {
    area: Rect,
    layout: Layout,
    /// The position in the layout that is at the area's top left, in screen pixels.
    origin: (i32, i32),
}

/// The terrain as a map last drew it, which changes far less often than it is drawn.
pub(in crate::modes::dungeon) struct TerrainCache {
    /// The map that was drawn, and its replica's `map_changed_tick`.
    key: Option<(Minimap, u32)>,
    runs: Vec<(Rect, Colour)>,
}

impl Default for TerrainCache {
    fn default() -> Self {
        Self { key: None, runs: Vec::with_capacity(MAX_RUNS) }
    }
}

/// Where tiles go on a map, in screen pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Layout {
    /// The width and height of one tile.
    tile: (i32, i32),
    /// Whether the map is turned as the isometric style turns the world. Each diagonal of tiles is then one row, and
    /// the rows are staggered like bricks.
    is_turned: bool,
}

impl Layout {
    /// Returns the layout in which a tile covers about `scale` by `scale` pixels.
    fn new(scale: i32, is_turned: bool) -> Self {
        Self { tile: if is_turned { (2 * scale, (scale / 2 + 1) & !1) } else { (scale, scale) }, is_turned }
    }

    /// Returns a tile's top left corner.
    fn position(self, Tile { x, y }: Tile) -> (i32, i32) {
        if self.is_turned {
            ((x - y) * self.tile.0 / 2, (x + y) * self.tile.1)
        } else {
            (x * self.tile.0, y * self.tile.1)
        }
    }

    /// Returns the tile that covers a position.
    fn tile_at(self, (x, y): (i32, i32)) -> Tile {
        let row = y.div_euclid(self.tile.1);
        if !self.is_turned {
            return Tile::new(x.div_euclid(self.tile.0), row);
        }
        let column = (x + row * self.tile.0 / 2).div_euclid(self.tile.0);
        Tile::new(column, row - column)
    }
}

impl Minimap {
    pub fn around(area: Rect, context: &Context) -> Self {
        let layout = Layout::new(4, context.world.is_turned());
        let (x, y) = layout.position(context.world.body().position.tile());
        Self { area, layout, origin: (x - ((area.width / 2) & !3), y - ((area.height / 2) & !3)) }
    }

    /// Creates a map of all explored tiles, at the largest scale that fits `area`.
    pub fn fit_explored(area: Rect, context: &Context) -> Self {
        let (replica, is_turned) = (context.session.replica(), context.world.is_turned());
        // The bounds are found in units of half a turned tile's width, or of a whole straight one's, and of one row.
        let unit = Layout { tile: (1 + i32::from(is_turned), 1), is_turned };
        let seen = replica.terrain().tiles().filter(|&tile| replica.visibility().get(tile) != Visibility::Hidden);
        let here = unit.position(replica.body().position.tile());
        let (low, high) = seen
            .map(|tile| unit.position(tile))
            .fold((here, here), |(low, high), (x, y)| ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y))));
        let size = |scale: i32| {
            ((high.0 - low.0 + unit.tile.0) * scale, (high.1 - low.1 + 1) * Layout::new(scale, is_turned).tile.1)
        };
        let fits = |&scale: &i32| size(scale).0 <= area.width && size(scale).1 <= area.height;
        let scale = [10, 8, 6, 4].into_iter().find(fits).unwrap_or(2);
        let (layout, (width, height)) = (Layout::new(scale, is_turned), size(scale));
        let origin = (
            low.0 * scale - (((area.width - width) / 2) & !1),
            low.1 * layout.tile.1 - (area.height - height) / 2 / layout.tile.1 * layout.tile.1,
        );
        Self { area, layout, origin }
    }

    /// Draws the terrain, and tints each area that is about to cave in.
    pub fn draw_terrain(&self, ui: &mut Painter, context: &Context, cache: &mut TerrainCache) {
        let replica = context.session.replica();
        let key = (*self, replica.map_changed_tick());
        if cache.key.replace(key) != Some(key) {
            cache.runs.clear();
            self.for_each_run(self.area, |tile| tile_colour(tile, replica), |run| cache.runs.push(run));
        }
        for &(rect, colour) in &cache.runs {
            ui.fill(rect, colour);
        }
        let warning = if ui.now_ms % 1000 < 500 { BLOOD } else { RED };
        for (centre, area, _) in replica.cave_ins() {
            let first = area.first_tile(centre);
            let (columns, rows) = (i32::from(area.columns), i32::from(area.rows));
            let is_inside =
                |tile: Tile| (0..columns).contains(&(tile.x - first.x)) && (0..rows).contains(&(tile.y - first.y));
            let bounds = self.bounds(first, first.offset(columns - 1, rows - 1));
            if self.layout.is_turned {
                let tint = |(rect, colour)| ui.push(rect, UiCommand::Overlay(colour));
                self.for_each_run(bounds, |tile| is_inside(tile).then_some(warning), tint);
            } else {
                ui.push(bounds, UiCommand::Overlay(warning));
            }
        }
    }

    /// Returns the part of the map's area that holds the rectangle of tiles from `first` to `last`.
    fn bounds(&self, first: Tile, last: Tile) -> Rect {
        let corners = [Tile::new(first.x, last.y), first, Tile::new(last.x, first.y), last];
        let [west, north, east, south] = corners.map(|tile| self.top_left_of(tile));
        let (area, (width, height)) = (self.area, self.layout.tile);
        let [left, right] = [west.0, east.0 + width].map(|x| x.clamp(area.x, area.right()));
        let [top, bottom] = [north.1, south.1 + height].map(|y| y.clamp(area.y, area.bottom()));
        Rect::new(left, top, right - left, bottom - top)
    }

    /// Calls `visit` with each horizontal run of tiles of one colour within `bounds`.
    fn for_each_run(
        &self,
        bounds: Rect,
        colour_of: impl Fn(Tile) -> Option<Colour>,
        mut visit: impl FnMut((Rect, Colour)),
    ) {
        let (width, height) = self.layout.tile;
        for y in (bounds.y..=bounds.bottom() - height).step_by(height as usize) {
            let mut tile = self.tile_at(bounds.x, y);
            let (mut x, mut run) = (self.top_left_of(tile).0, (bounds.x, None));
            while run.0 < bounds.right() {
                let colour = if x < bounds.right() { colour_of(tile) } else { None };
                if colour != run.1 || x >= bounds.right() {
                    let end = x.clamp(bounds.x, bounds.right());
                    if let (start, Some(colour)) = std::mem::replace(&mut run, (end, colour)) {
                        visit((Rect::new(start, y, end - start, height), colour));
                    }
                }
                (x, tile) = (x + width, tile.offset(1, -i32::from(self.layout.is_turned)));
            }
        }
    }

    fn top_left_of(&self, tile: Tile) -> (i32, i32) {
        let (x, y) = self.layout.position(tile);
        (self.area.x + x - self.origin.0, self.area.y + y - self.origin.1)
    }

    fn tile_at(&self, x: i32, y: i32) -> Tile {
        self.layout.tile_at((x - self.area.x + self.origin.0, y - self.area.y + self.origin.1))
    }

    pub fn draw_dots(&self, ui: &mut Painter, context: &Context) {
        let mut dot = |point, size: i32, colour| {
            if let Some((x, y)) = self.to_screen(point) {
                ui.fill(Rect::new(x - size / 2, y - size / 2, size, size), colour);
            }
        };
        for (landmark, at) in context.world.landmarks() {
            let (size, colour) = match landmark {
                Landmark::Chest => (4, GOLD),
                Landmark::SealedChest => (4, PINK),
                Landmark::Boss => (6, ARCANE),
                _ => (6, GOLD),
            };
            dot(at, size, colour);
        }
        for exit in exits(context) {
            dot(
                exit.tile.centre(),
                if exit.lock.is_some() { 6 } else { 8 },
                if exit.lock.is_some() { SKY } else { AETHER },
            );
        }
        if let Some(contest) = context.session.replica().status().run.as_ref().and_then(|run| run.contest)
            && let Some(goal) = contest.goal
        {
            if let Some(radius_tiles) = contest.ring_radius {
                for angle in (0..=u8::MAX).step_by(2) {
                    dot(goal.centre() + Angle(angle).vector(i32::from(radius_tiles) * TILE), 2, ARCANE);
                }
            }
            dot(goal.centre(), 8, GOLD);
        }
        for enemy in context.world.enemy_positions(context.session.replica()) {
            dot(enemy, 2, CORAL);
        }
        if let Some(hunter) = hunter(context.session.replica()) {
            dot(hunter, 6, RED);
        }
        for corpse in corpses(context) {
            dot(corpse, 4, CREAM);
        }
        for mate in teammates(context) {
            dot(mate, 4, LIME);
        }
        dot(context.world.body().position, 6, WHITE);
        // A distant ping is clamped to the minimap's edge, which shows its direction.
        for Ping { kind, at } in pings(context) {
            let (x, y) = self.top_left_of(at);
            draw_ping(
                ui,
                (x.clamp(self.area.x + 10, self.area.right() - 10), y.clamp(self.area.y + 30, self.area.bottom() - 2)),
                kind,
            );
        }
    }

    pub fn draw_icons(&self, ui: &mut Painter, context: &Context) {
        let icons = context
            .world
            .landmarks()
            .map(|(landmark, at)| (at, landmark.icon()))
            .chain(exits(context).map(|exit| (exit.tile.centre(), exit_icon(exit))));
        let icons = icons
            .chain(corpses(context).map(|at| (at, "icon.rescue")))
            .chain(teammates(context).map(|at| (at, "icon.person")));
        for ((x, y), art) in icons.filter_map(|(point, art)| Some((self.to_screen(point)?, art))) {
            ui.sprite(x - 9, y - 9, art);
        }
        for ping in pings(context) {
            if let Some(at) = self.to_screen(ping.at.centre()) {
                draw_ping(ui, at, ping.kind);
            }
        }
        let replica = context.session.replica();
        let me = replica
            .thing(replica.status().me)
            .and_then(|me| Some((self.to_screen(me.position)?, replica.archetype(me.archetype)?)));
        if let Some(((x, y), archetype)) = me {
            ui.hero(x, y + 4, [&archetype.art, &archetype.held], "idle", 2);
        }
    }

    /// Returns the screen position of the centre of `point`'s tile, or `None` if it is outside the map's area.
    fn to_screen(self, point: Point) -> Option<(i32, i32)> {
        let (left, top) = self.top_left_of(point.tile());
        let (x, y) = (left + self.layout.tile.0 / 2, top + self.layout.tile.1 / 2);
        self.area.contains(Rect::new(x, y, 1, 1)).then_some((x, y))
    }
}

fn draw_ping(ui: &mut Painter, (x, y): (i32, i32), kind: PingKind) {
    ui.sprite(x - 12, y - 32, ping_art(kind));
}

fn tile_colour(tile: Tile, replica: &Replica) -> Option<Colour> {
    if replica.visibility().get(tile) == Visibility::Hidden {
        return None;
    }
    let terrain = replica.terrain();
    match terrain.kind(tile) {
        // Draw only walls that border open ground, so that an unexplored passage shows as a gap.
        kind if kind.wall => NEIGHBOURS.iter().any(|&(dx, dy)| !terrain.kind(tile.offset(dx, dy)).wall).then_some(ASH),
        kind if kind.solid => Some(SHADE),
        _ => Some(SLATE),
    }
}

fn exits(context: &Context) -> impl Iterator<Item = &KnownExit> {
    context.session.replica().status().run.iter().flat_map(|run| &run.exits)
}

pub(super) fn exit_icon(exit: &KnownExit) -> &'static str {
    if exit.lock.is_some() { "icon.lock" } else { "icon.exit" }
}

/// Returns the position of the living hunter, if it is near enough to be seen or heard.
pub(in crate::modes::dungeon) fn hunter(replica: &Replica) -> Option<Point> {
    replica.things().iter().find_map(|thing| {
        let archetype = replica.archetype(thing.archetype)?;
        let is_hunter = matches!(archetype.role, Role::Enemy { rank: EnemyRank::Hunter, .. });
        (is_hunter && thing.is_hostile(archetype)).then_some(thing.position)
    })
}

fn teammates(context: &Context) -> impl Iterator<Item = Point> {
    let replica = context.session.replica();
    replica.loadout().team.iter().filter_map(|mate| replica.thing(mate.thing)).map(|thing| thing.position)
}

/// Returns the positions of teammates' corpses that still hold items.
fn corpses(context: &Context) -> impl Iterator<Item = Point> {
    let team = context.session.replica().team();
    team.filter_map(
        |(_, mate)| if let TeammateState::Dead(Some(tile)) = mate.state { Some(tile.centre()) } else { None },
    )
}

fn pings(context: &Context) -> impl Iterator<Item = Ping> {
    context.session.replica().status().run.iter().flat_map(|run| &run.pings).copied()
}
