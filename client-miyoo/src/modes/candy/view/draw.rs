//! Draws Candy Cannon's grid and everything on it, in world pixels.

use protocol::{CandyPlayerState, CandyView, Cell, CellSet, Direction, Runner, Shot};

use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::{Layer, Primitive, SpriteStyle, WorldDrawList};
use crate::ui::colour::{CORAL, PINK, WHITE};

const CELL_PIXELS: i32 = 11;
/// The top left of the board's image. The first cell starts `BORDER_PIXELS` inside it.
const BOARD_ORIGIN: (i32, i32) = (0, 0);
const BORDER_PIXELS: i32 = 2;
/// The fraction of a shot's flight after which its telegraph is brightest.
const TELEGRAPH_PEAK: f32 = 0.8;

/// Everything needed to draw one frame of a match.
pub(super) struct CandyFrame<'a> {
    pub atlas: &'a Atlas,
    pub view: &'a CandyView,
    /// The player's predicted runner.
    pub me: Runner,
    pub sticky: CellSet,
    pub draw_positions: &'a [[f32; 2]],
    pub barrel_angle: f32,
    /// The predicted match time, including the fraction of a tick.
    pub clock_ticks: f32,
    pub now_ms: u32,
    pub flashes: bool,
}

fn cell_corner(Cell(x, y): Cell) -> (i32, i32) {
    (
        BOARD_ORIGIN.0 + BORDER_PIXELS + CELL_PIXELS * i32::from(x),
        BOARD_ORIGIN.1 + BORDER_PIXELS + CELL_PIXELS * i32::from(y),
    )
}

pub(super) fn cell_centre(cell: Cell) -> (i32, i32) {
    (cell_corner(cell).0 + CELL_PIXELS / 2, cell_corner(cell).1 + CELL_PIXELS / 2)
}

pub(super) fn shot_target(shot: Shot) -> (i32, i32) {
    let (x, y) = cell_corner(shot.corner);
    (x + CELL_PIXELS * i32::from(shot.size.0) / 2, y + CELL_PIXELS * i32::from(shot.size.1) / 2)
}

/// Returns the angle from the cannon to a shot's target, in sixteenths of a turn clockwise from east.
pub(super) fn bearing(shot: Shot) -> f32 {
    let (from, to) = (cell_centre(Cell::CANNON), shot_target(shot));
    let angle = protocol::Point::new(from.0, from.1).angle_to(protocol::Point::new(to.0, to.1));
    f32::from(angle.0) / 16.0
}

pub(super) fn muzzle_position(barrel_angle: f32) -> (i32, i32) {
    let (direction, (x, y)) = (protocol::Angle((barrel_angle * 16.0) as u8).vector(14), cell_centre(Cell::CANNON));
    (x + direction.x, y + direction.y)
}

impl CandyFrame<'_> {
    pub fn draw(&self, world: &mut WorldDrawList) {
        world.push(Layer::Ground, BOARD_ORIGIN, Primitive::Tile(self.frame("candy.board", 0)));
        let (goo, edges) = (
            self.atlas.sprite("candy.sticky"),
            ["candy.sticky.n", "candy.sticky.s", "candy.sticky.w", "candy.sticky.e"],
        );
        let edges = edges.map(|art| self.frame(art, 0));
        for cell in self.sticky.cells() {
            world.push(
                Layer::Ground,
                cell_corner(cell),
                Primitive::Tile(goo.nth((cell.0 as u32 * 7) ^ (cell.1 as u32 * 5))),
            );
            for (_, edge) in Direction::ALL
                .into_iter()
                .zip(edges)
                .filter(|&(direction, _)| !self.sticky.has(cell.towards(direction)))
            {
                world.push(Layer::Ground, cell_corner(cell), Primitive::Tile(edge));
            }
        }
        self.view.state.shots.iter().for_each(|&shot| self.draw_shot(world, shot));
        // A sweet that does not fit the player's pattern is drawn as an outline.
        let sweets = [0, 1, 2, 3]
            .map(|colour| self.atlas.sprite(sweet_art(colour, self.view.state.private.slot_for(colour).is_some())));
        for &(cell, colour) in self.view.sweets.iter() {
            let frame = sweets[usize::from(colour) % sweets.len()].at(self.now_ms + 90 * cell.0 as u32);
            world.push(Layer::Floor, cell_centre(cell), Primitive::Sprite(frame, SpriteStyle::default()));
        }
        let cannon =
            [self.frame("candy.cannon.base", 0), self.frame("candy.cannon.barrel", (self.barrel_angle + 0.5) as u32)];
        cannon.into_iter().for_each(|frame| {
            world.push(Layer::Floor, cell_centre(Cell::CANNON), Primitive::Sprite(frame, SpriteStyle::default()))
        });
        let players = (0..=u8::MAX).zip(self.view.state.players.iter().zip(self.draw_positions));
        players
            .filter(|(_, (player, _))| !player.is_out)
            .for_each(|(index, (player, &at))| self.draw_runner(world, index, player, at));
    }

    fn draw_shot(&self, world: &mut WorldDrawList, shot: Shot) {
        let progress = (1.0 - (shot.land_tick as f32 - self.clock_ticks) / self.view.card.flight_ticks.max(1) as f32)
            .clamp(0.0, 1.0);
        let telegraph = self.frame("candy.warn", 1 + (3.0 * (progress / TELEGRAPH_PEAK).min(1.0)) as u32);
        shot.cells().for_each(|cell| world.push(Layer::Ground, cell_corner(cell), Primitive::Tile(telegraph)));
        let (from, to) = (muzzle_position(bearing(shot)), shot_target(shot));
        let [x, y] = [(from.0, to.0), (from.1, to.1)].map(|(from, to)| from + ((to - from) as f32 * progress) as i32);
        let lift = (4.0 * 26.0 * progress * (1.0 - progress)) as i32;
        world.push(Layer::Decals, (x, y), Primitive::Shadow { radius: 3 });
        self.draw_in_air(world, "candy.shot", (x, y), lift);
    }

    fn draw_runner(&self, world: &mut WorldDrawList, index: u8, player: &CandyPlayerState, at: [f32; 2]) {
        let Some((_, art)) = self.view.card.players.get(usize::from(index)) else { return };
        let (is_me, origin) = (index == self.view.card.me, cell_corner(Cell(0, 0)));
        let runner = if is_me { self.me } else { player.runner };
        let feet = (
            origin.0 + (at[0] * CELL_PIXELS as f32).round() as i32 + 5,
            origin.1 + (at[1] * CELL_PIXELS as f32).round() as i32 + 9,
        );
        let is_moving = (at[0] - f32::from(runner.cell.0)).abs() + (at[1] - f32::from(runner.cell.1)).abs() > 0.05;
        let pose = if runner.is_stunned || runner.is_trapped {
            "hurt"
        } else if is_moving || runner.step_cooldown > 0 {
            "walk"
        } else {
            "idle"
        };
        let frame = self.atlas.find_part(art, pose).unwrap_or_else(|| self.atlas.sprite(art)).at(self.now_ms);
        let style = SpriteStyle { mirrored: runner.facing == Direction::West, ..SpriteStyle::default() };
        let glows = player.is_charged && (!self.flashes || !(self.now_ms / 90).is_multiple_of(3));
        // An outline makes the player's own runner, and any charged (pink) runner, stand out from the candy.
        let outline = if is_me { Some(WHITE) } else { player.is_charged.then_some(CORAL) };
        for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter(|_| outline.is_some()) {
            let primitive = Primitive::Sprite(frame, SpriteStyle { flash: outline, ..style });
            world.push_lifted(Layer::Standing, (feet.0 + dx, feet.1), dy, primitive);
        }
        world.push(
            Layer::Standing,
            feet,
            Primitive::Sprite(frame, SpriteStyle { flash: glows.then_some(PINK), ..style }),
        );
        for (art, is_worn) in [("candy.goo", runner.is_trapped), ("candy.bubbles", runner.cleanser_steps_left > 0)] {
            if is_worn {
                self.draw_in_air(world, art, feet, 0);
            }
        }
        if is_me {
            self.draw_in_air(world, "candy.you", feet, 15.min(feet.1 - 5));
        }
    }

    fn draw_in_air(&self, world: &mut WorldDrawList, art: &str, (x, y): (i32, i32), lift: i32) {
        let primitive = Primitive::Sprite(self.atlas.sprite(art).at(self.now_ms), SpriteStyle::default());
        world.push_lifted(Layer::Air, (x, y), lift, primitive);
    }

    fn frame(&self, art: &str, number: u32) -> FrameId {
        self.atlas.sprite(art).nth(number)
    }
}

/// Returns the sprite name for a sweet of this colour. An unwanted sweet is an outline.
pub fn sweet_art(colour: u8, is_wanted: bool) -> &'static str {
    let wanted = ["candy.sweet0", "candy.sweet1", "candy.sweet2", "candy.sweet3"];
    let spare = ["candy.sweet0.ghost", "candy.sweet1.ghost", "candy.sweet2.ghost", "candy.sweet3.ghost"];
    (if is_wanted { wanted } else { spare })[usize::from(colour) % wanted.len()]
}
