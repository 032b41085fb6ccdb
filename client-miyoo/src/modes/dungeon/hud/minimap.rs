//! Draws the explored map from above, for the minimap and the map screen.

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

pub(in crate::modes::dungeon) struct Minimap {
    area: Rect,
    /// The tile at the top left.
    origin: Tile,
    /// The side of a tile on this map, in screen pixels.
    scale: i32,
}

impl Minimap {
    pub fn around(area: Rect, centre: Tile) -> Self {
        const SCALE: i32 = 4;
        Self { area, origin: centre.offset(-area.width / SCALE / 2, -area.height / SCALE / 2), scale: SCALE }
    }

    /// Creates a map of all explored tiles, at the largest scale that fits `area`.
    pub fn fit_explored(area: Rect, replica: &Replica) -> Self {
        let seen = replica.terrain().tiles().filter(|&tile| replica.visibility().get(tile) != Visibility::Hidden);
        let here = replica.body().position.tile();
        let (low, high) = seen.fold((here, here), |(low, high), Tile { x, y }| {
            (Tile::new(low.x.min(x), low.y.min(y)), Tile::new(high.x.max(x), high.y.max(y)))
        });
        let size = (high.x - low.x + 1, high.y - low.y + 1);
        let scale = ((area.width / size.0).min(area.height / size.1) & !1).clamp(2, 10);
        let (width, height) = (size.0 * scale, size.1 * scale);
        let area =
            Rect::new((area.centre_x() - width / 2) & !1, (area.y + (area.height - height) / 2) & !1, width, height);
        Self { area, origin: low, scale }
    }

    /// Draws the terrain, with one fill command for each horizontal run of tiles of one colour.
    pub fn draw_terrain(&self, ui: &mut Painter, context: &Context) {
        let replica = context.session.replica();
        let columns = self.area.width / self.scale;
        for row in 0..self.area.height / self.scale {
            let mut run = (0, None);
            for column in 0..=columns {
                let colour =
                    if column < columns { tile_colour(self.origin.offset(column, row), replica) } else { None };
                if colour != run.1
                    && let (start, Some(colour)) = std::mem::replace(&mut run, (column, colour))
                {
                    let (x, y) = (self.area.x + start * self.scale, self.area.y + row * self.scale);
                    ui.fill(Rect::new(x, y, (column - start) * self.scale, self.scale), colour);
                }
            }
        }
        self.draw_cave_ins(ui, replica);
    }

    /// Tints each area that is about to cave in.
    fn draw_cave_ins(&self, ui: &mut Painter, replica: &Replica) {
        for (centre, area, _) in replica.cave_ins() {
            let first = area.first_tile(centre);
            let along = |first: i32, length: u8, extent: i32| {
                [first, first + i32::from(length)].map(|tile| (tile * self.scale).clamp(0, extent))
            };
            let [left, right] = along(first.x - self.origin.x, area.columns, self.area.width);
            let [top, bottom] = along(first.y - self.origin.y, area.rows, self.area.height);
            let rect = Rect::new(self.area.x + left, self.area.y + top, right - left, bottom - top);
            ui.push(rect, UiCommand::Overlay(if ui.now_ms % 1000 < 500 { BLOOD } else { RED }));
        }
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
        let last = self.origin.offset(self.area.width / self.scale - 2, self.area.height / self.scale - 2);
        for Ping { kind, at } in pings(context) {
            let tile = Tile::new(at.x.clamp(self.origin.x + 2, last.x - 1), at.y.clamp(self.origin.y + 7, last.y + 1));
            self.draw_ping(ui, tile.centre(), kind);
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
            self.draw_ping(ui, ping.at.centre(), ping.kind);
        }
        let replica = context.session.replica();
        let me = replica
            .thing(replica.status().me)
            .and_then(|me| Some((self.to_screen(me.position)?, replica.archetype(me.archetype)?)));
        if let Some(((x, y), archetype)) = me {
            ui.hero(x, y + 4, [&archetype.art, &archetype.held], "idle", 2);
        }
    }

    fn draw_ping(&self, ui: &mut Painter, point: Point, kind: PingKind) {
        if let Some((x, y)) = self.to_screen(point) {
            ui.sprite(x - 12, y - 32, ping_art(kind));
        }
    }

    /// Returns the screen position of the centre of `point`'s tile, or `None` if it is outside the map's area.
    fn to_screen(&self, point: Point) -> Option<(i32, i32)> {
        let along = |at: i32, first: i32, extent: i32| {
            Some((at.div_euclid(TILE) - first) * self.scale + self.scale / 2).filter(|at| (0..extent).contains(at))
        };
        let (x, y) =
            (along(point.x, self.origin.x, self.area.width)?, along(point.y, self.origin.y, self.area.height)?);
        Some((self.area.x + x, self.area.y + y))
    }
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
