//! Draws Candy Cannon's grid and everything on it, in world pixels.

use protocol::{
    Angle, CandyPlayerCard, CandyPlayerState, CandyView, Cell, CellSet, Direction, Point, Runner, Shot, Sweet,
};

use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::{Layer, Placement, Primitive, Scale, SpriteStyle, WorldDrawList};
use crate::ui::colour::{CORAL, PINK, WHITE};

const CELL_PIXELS: i32 = 11;
/// The top left of the board's image. The first cell starts `BORDER_PIXELS` inside it.
const BOARD_ORIGIN: (i32, i32) = (0, 0);
const BORDER_PIXELS: i32 = 2;
/// The fraction of a shot's flight after which the warning on its target cells is brightest.
const TELEGRAPH_PEAK: f32 = 0.8;
/// The height of a shot halfway through its flight.
const ARC_HEIGHT_PIXELS: f32 = 26.0;
const BARREL_LENGTH_PIXELS: i32 = 14;
/// The number of steps in a full turn of the cannon's barrel. The barrel's sprite has a frame for each step.
pub(super) const BARREL_STEPS: f32 = 16.0;
/// The number of `Angle` units in one barrel step.
const ANGLE_PER_BARREL_STEP: f32 = 256.0 / BARREL_STEPS;

/// Everything needed to draw one frame of a match.
pub(super) struct CandyFrame<'a> {
    pub atlas: &'a Atlas,
    pub view: &'a CandyView,
    /// The local player's runner (their character on the grid), as predicted.
    pub me: Runner,
    pub sticky: CellSet,
    pub draw_positions: &'a [[f32; 2]],
    pub barrel_angle: f32,
    /// The predicted match time, including the fraction of a tick.
    pub clock_ticks: f32,
    pub now_ms: u32,
    pub are_flashes_on: bool,
}

fn cell_corner(Cell(x, y): Cell) -> (i32, i32) {
    (
        BOARD_ORIGIN.0 + BORDER_PIXELS + CELL_PIXELS * i32::from(x),
        BOARD_ORIGIN.1 + BORDER_PIXELS + CELL_PIXELS * i32::from(y),
    )
}

pub(super) fn cell_centre(cell: Cell) -> (i32, i32) {
    let (x, y) = cell_corner(cell);
    (x + CELL_PIXELS / 2, y + CELL_PIXELS / 2)
}

pub(super) fn shot_target(shot: Shot) -> (i32, i32) {
    let (x, y) = cell_corner(shot.top_left);
    (x + CELL_PIXELS * i32::from(shot.size.0) / 2, y + CELL_PIXELS * i32::from(shot.size.1) / 2)
}

/// Returns the angle from the cannon to a shot's target, in sixteenths of a turn clockwise from east.
pub(super) fn shot_angle(shot: Shot) -> f32 {
    let [from, to] = [cell_centre(Cell::CANNON), shot_target(shot)].map(|(x, y)| Point::new(x, y));
    f32::from(from.angle_to(to).0) / ANGLE_PER_BARREL_STEP
}

pub(super) fn muzzle_position(barrel_angle: f32) -> (i32, i32) {
    let (x, y) = cell_centre(Cell::CANNON);
    let barrel = Angle((barrel_angle * ANGLE_PER_BARREL_STEP) as u8).vector(BARREL_LENGTH_PIXELS);
    (x + barrel.x, y + barrel.y)
}

impl CandyFrame<'_> {
    pub fn draw(&self, world: &mut WorldDrawList) {
        world.push(Layer::Ground, BOARD_ORIGIN, Primitive::Tile(self.frame("candy.board", 0)));
        self.draw_sticky_cells(world);
        for &shot in self.view.state.shots.iter() {
            self.draw_shot(world, shot);
        }
        self.draw_sweets(world);
        let barrel = self.frame("candy.cannon.barrel", (self.barrel_angle + 0.5) as u32);
        for frame in [self.frame("candy.cannon.base", 0), barrel] {
            world.push(Layer::Floor, cell_centre(Cell::CANNON), Primitive::sprite(frame));
        }
        for (index, (player, &at)) in (0..=u8::MAX).zip(self.view.state.players.iter().zip(self.draw_positions)) {
            if !player.has_left {
                self.draw_runner(world, index, player, at);
            }
        }
    }

    fn draw_sticky_cells(&self, world: &mut WorldDrawList) {
        let goo = self.atlas.sprite("candy.sticky");
        let edges =
            ["candy.sticky.n", "candy.sticky.s", "candy.sticky.w", "candy.sticky.e"].map(|art| self.frame(art, 0));
        for cell in self.sticky.cells() {
            let variant = (cell.0 as u32 * 7) ^ (cell.1 as u32 * 5);
            world.push(Layer::Ground, cell_corner(cell), Primitive::Tile(goo.nth(variant)));
            for (direction, edge) in Direction::ALL.into_iter().zip(edges) {
                if !self.sticky.has(cell.neighbour(direction)) {
                    world.push(Layer::Ground, cell_corner(cell), Primitive::Tile(edge));
                }
            }
        }
    }

    /// Draws the sweets. One is drawn as an outline if the player's pattern (the colours that they must collect) has no
    /// empty slot for it.
    fn draw_sweets(&self, world: &mut WorldDrawList) {
        let is_wanted = |colour| self.view.state.private.slot_for(colour).is_some();
        let sprites = [0, 1, 2, 3].map(|colour| self.atlas.sprite(sweet_art(colour, is_wanted(colour))));
        for &Sweet { cell, colour } in self.view.sweets.iter() {
            let frame = sprites[usize::from(colour) % sprites.len()].frame_at(self.now_ms + 90 * cell.0 as u32);
            world.push(Layer::Floor, cell_centre(cell), Primitive::sprite(frame));
        }
    }

    fn draw_shot(&self, world: &mut WorldDrawList, shot: Shot) {
        let progress = (1.0 - (shot.land_tick as f32 - self.clock_ticks) / self.view.card.flight_ticks.max(1) as f32)
            .clamp(0.0, 1.0);
        let telegraph = self.frame("candy.warn", 1 + (3.0 * (progress / TELEGRAPH_PEAK).min(1.0)) as u32);
        for cell in shot.cells() {
            world.push(Layer::Ground, cell_corner(cell), Primitive::Tile(telegraph));
        }
        let (from, to) = (muzzle_position(shot_angle(shot)), shot_target(shot));
        let [x, y] = [(from.0, to.0), (from.1, to.1)].map(|(from, to)| from + ((to - from) as f32 * progress) as i32);
        let lift = (4.0 * ARC_HEIGHT_PIXELS * progress * (1.0 - progress)) as i32;
        world.push(Layer::Decals, (x, y), Primitive::Shadow { radius: 3 });
        self.draw_in_air(world, "candy.shot", (x, y), lift);
    }

    fn draw_runner(&self, world: &mut WorldDrawList, index: u8, player: &CandyPlayerState, at: [f32; 2]) {
        let Some(CandyPlayerCard { art, .. }) = self.view.card.players.get(usize::from(index)) else { return };
        let is_me = index == self.view.card.me;
        let origin = cell_corner(Cell(0, 0));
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
        let frame = self.atlas.find_suffixed(art, pose).unwrap_or_else(|| self.atlas.sprite(art)).frame_at(self.now_ms);
        let style = SpriteStyle { mirrored: runner.facing == Direction::West, ..SpriteStyle::default() };
        let glows = player.is_charged && (!self.are_flashes_on || !(self.now_ms / 90).is_multiple_of(3));
        // An outline makes a runner stand out from the sticky candy. The player's own runner has one, and so does any
        // runner with a charged smack (a shove), because it glows the same pink as the candy.
        let outline = if is_me { Some(WHITE) } else { player.is_charged.then_some(CORAL) };
        if outline.is_some() {
            world.place_outline(
                Placement::on_ground(feet, Scale::ONE),
                frame,
                SpriteStyle { silhouette: outline, ..style },
            );
        }
        world.push(
            Layer::Standing,
            feet,
            Primitive::Sprite(frame, SpriteStyle { silhouette: glows.then_some(PINK), ..style }),
        );
        if runner.is_trapped {
            self.draw_in_air(world, "candy.goo", feet, 0);
        }
        if runner.cleanser_steps_left > 0 {
            self.draw_in_air(world, "candy.bubbles", feet, 0);
        }
        if is_me {
            self.draw_in_air(world, "candy.you", feet, 15.min(feet.1 - 5));
        }
    }

    fn draw_in_air(&self, world: &mut WorldDrawList, art: &str, at: (i32, i32), lift: i32) {
        world.push_lifted(Layer::Air, at, lift, Primitive::sprite(self.atlas.sprite(art).frame_at(self.now_ms)));
    }

    fn frame(&self, art: &str, number: u32) -> FrameId {
        self.atlas.sprite(art).nth(number)
    }
}

/// Returns the sprite name for a sweet of this colour. `is_wanted` means that the player still needs that colour;
/// otherwise the sprite is an outline.
pub fn sweet_art(colour: u8, is_wanted: bool) -> &'static str {
    let wanted = ["candy.sweet0", "candy.sweet1", "candy.sweet2", "candy.sweet3"];
    let spare = ["candy.sweet0.ghost", "candy.sweet1.ghost", "candy.sweet2.ghost", "candy.sweet3.ghost"];
    (if is_wanted { wanted } else { spare })[usize::from(colour) % wanted.len()]
}
