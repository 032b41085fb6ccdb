//! Draws the explored map from above, for the minimap and the map screen.

use protocol::{Angle, ContestStatus, Ping, Point, Replica, Sight, Signal, Standing, TILE, Tile};

use crate::field::{Landmark, ping_art};
use crate::scene::{Colour, Rect};
use crate::screens::Context;
use crate::ui::Painter;
use crate::ui::colour::{AETHER, ARCANE, ASH, CORAL, CREAM, GOLD, LIME, SHADE, SLATE, WHITE};

/// The offsets of a tile's neighbours. Orthogonal ones come first, because they are the likeliest to be floor.
const AROUND: [(i32, i32); 8] = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

pub(super) struct Chart {
    area: Rect,
    /// The tile at the top left.
    first: Tile,
    /// The side of a tile, in pixels.
    scale: i32,
}

impl Chart {
    pub fn around(area: Rect, centre: Tile) -> Self {
        const SCALE: i32 = 4;
        Self { area, first: centre.offset(-area.width / SCALE / 2, -area.height / SCALE / 2), scale: SCALE }
    }

    /// Creates a map of all explored tiles, at the largest scale that fits `area`.
    pub fn of_the_explored(area: Rect, replica: &Replica) -> Self {
        let seen = replica.terrain().tiles().filter(|&tile| replica.chart().sight(tile) != Sight::Hidden);
        let here = replica.body().position.tile();
        let (low, high) = seen.fold((here, here), |(low, high), Tile { x, y }| {
            (Tile::new(low.x.min(x), low.y.min(y)), Tile::new(high.x.max(x), high.y.max(y)))
        });
        let size = (high.x - low.x + 1, high.y - low.y + 1);
        let scale = ((area.width / size.0).min(area.height / size.1) & !1).clamp(2, 10);
        let (width, height) = (size.0 * scale, size.1 * scale);
        let area =
            Rect::new((area.middle() - width / 2) & !1, (area.y + (area.height - height) / 2) & !1, width, height);
        Self { area, first: low, scale }
    }

    /// Draws the terrain, with one fill command for each horizontal run of tiles of one colour.
    pub fn draw(&self, ui: &mut Painter, context: &Context) {
        let (replica, columns) = (&context.session.replica, self.area.width / self.scale);
        for row in 0..self.area.height / self.scale {
            let mut run = (0, None);
            for column in 0..=columns {
                let colour = if column < columns { colour_of(self.first.offset(column, row), replica) } else { None };
                if colour != run.1
                    && let (start, Some(colour)) = std::mem::replace(&mut run, (column, colour))
                {
                    let (x, y) = (self.area.x + start * self.scale, self.area.y + row * self.scale);
                    ui.fill(Rect::new(x, y, (column - start) * self.scale, self.scale), colour);
                }
            }
        }
    }

    pub fn draw_dots(&self, ui: &mut Painter, context: &Context) {
        let mut dot = |point, size: i32, colour| {
            if let Some((x, y)) = self.place(point) {
                ui.fill(Rect::new(x - size / 2, y - size / 2, size, size), colour);
            }
        };
        for (landmark, at) in context.field.landmarks() {
            dot(
                at,
                if landmark == Landmark::Chest { 4 } else { 6 },
                if landmark == Landmark::Boss { ARCANE } else { GOLD },
            );
        }
        exits(context).for_each(|exit| dot(exit, 8, AETHER));
        if let Some(ContestStatus { goal: Some(goal), ring, .. }) =
            context.session.replica.status().run.as_ref().and_then(|run| run.contest)
        {
            let rim = ring.into_iter().flat_map(|tiles| {
                (0..=u8::MAX).step_by(2).map(move |angle| Angle(angle).times(i32::from(tiles) * TILE))
            });
            rim.for_each(|way| dot(goal.centre() + way, 2, ARCANE));
            dot(goal.centre(), 8, GOLD);
        }
        context.field.foes(&context.session.replica).for_each(|foe| dot(foe, 2, CORAL));
        corpses(context).for_each(|corpse| dot(corpse, 4, CREAM));
        mates(context).for_each(|mate| dot(mate, 4, LIME));
        dot(context.field.body().position, 6, WHITE);
        // A distant ping is clamped to the minimap's edge, which shows its direction.
        let last = self.first.offset(self.area.width / self.scale - 2, self.area.height / self.scale - 2);
        for Ping { signal, at } in pings(context) {
            let tile = Tile::new(at.x.clamp(self.first.x + 2, last.x - 1), at.y.clamp(self.first.y + 7, last.y + 1));
            self.pin(ui, tile.centre(), signal);
        }
    }

    pub fn draw_icons(&self, ui: &mut Painter, context: &Context) {
        let icons = context
            .field
            .landmarks()
            .map(|(landmark, at)| (at, landmark.icon()))
            .chain(exits(context).map(|exit| (exit, "icon.exit")));
        let icons = icons
            .chain(corpses(context).map(|at| (at, "icon.rescue")))
            .chain(mates(context).map(|at| (at, "icon.person")));
        for ((x, y), art) in icons.filter_map(|(point, art)| Some((self.place(point)?, art))) {
            ui.picture(x - 9, y - 9, art);
        }
        pings(context).for_each(|ping| self.pin(ui, ping.at.centre(), ping.signal));
        let replica = &context.session.replica;
        let me = replica
            .thing(replica.status().me)
            .and_then(|me| Some((self.place(me.position)?, replica.figure(me.figure)?)));
        if let Some(((x, y), figure)) = me {
            ui.portrait(x, y + 4, &figure.art, "idle", 2);
        }
    }

    fn pin(&self, ui: &mut Painter, point: Point, signal: Signal) {
        if let Some((x, y)) = self.place(point) {
            ui.picture(x - 12, y - 32, ping_art(signal));
        }
    }

    /// Returns the screen position of the centre of `point`'s tile, or `None` if it is outside the map's area.
    fn place(&self, point: Point) -> Option<(i32, i32)> {
        let along = |at: i32, first: i32, room: i32| {
            Some((at.div_euclid(TILE) - first) * self.scale + self.scale / 2).filter(|at| (0..room).contains(at))
        };
        let (x, y) = (along(point.x, self.first.x, self.area.width)?, along(point.y, self.first.y, self.area.height)?);
        Some((self.area.x + x, self.area.y + y))
    }
}

fn colour_of(tile: Tile, replica: &Replica) -> Option<Colour> {
    if replica.chart().sight(tile) == Sight::Hidden {
        return None;
    }
    let terrain = replica.terrain();
    match terrain.kind(tile) {
        // Draw only walls that border open ground, so that an unexplored passage shows as a gap.
        kind if kind.wall => AROUND.iter().any(|&(dx, dy)| !terrain.kind(tile.offset(dx, dy)).wall).then_some(ASH),
        kind if kind.solid => Some(SHADE),
        _ => Some(SLATE),
    }
}

fn exits(context: &Context) -> impl Iterator<Item = Point> {
    context.session.replica.status().run.iter().flat_map(|run| &run.exits).map(|exit| exit.centre())
}

fn mates(context: &Context) -> impl Iterator<Item = Point> {
    let replica = &context.session.replica;
    replica.loadout().team.iter().filter_map(|mate| replica.thing(mate.thing)).map(|thing| thing.position)
}

/// Returns the positions of teammates' corpses that still hold items.
fn corpses(context: &Context) -> impl Iterator<Item = Point> {
    let team = context.session.replica.team();
    team.filter_map(|(_, mate)| if let Standing::Dead(Some(tile)) = mate.standing { Some(tile.centre()) } else { None })
}

fn pings(context: &Context) -> impl Iterator<Item = Ping> {
    context.session.replica.status().run.iter().flat_map(|run| &run.pings).copied()
}
