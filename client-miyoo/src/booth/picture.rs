//! Draws Candy Cannon's grid and everything on it, in world pixels.

use protocol::{CandyView, Cell, Cells, Contestant, Runner, Shot, Way};

use crate::art::{Atlas, FrameId};
use crate::scene::{Layer, Look, Style, World};
use crate::ui::colour::{CORAL, PINK, WHITE};

const CELL: i32 = 11;
/// The top left of the board's image. The first cell starts `BORDER_PIXELS` inside it.
const BOARD: (i32, i32) = (0, 0);
const RIM: i32 = 2;
/// The fraction of a shot's flight after which its telegraph is brightest.
const FADE: f32 = 0.8;

/// Everything needed to draw one frame of a match.
pub(super) struct Picture<'a> {
    pub atlas: &'a Atlas,
    pub view: &'a CandyView,
    /// The player's predicted runner.
    pub me: Runner,
    pub sticky: Cells,
    pub places: &'a [[f32; 2]],
    pub bearing: f32,
    /// The predicted match time, including the fraction of a tick.
    pub clock: f32,
    pub now: u32,
    pub flashes: bool,
}

fn corner(Cell(x, y): Cell) -> (i32, i32) {
    (BOARD.0 + RIM + CELL * i32::from(x), BOARD.1 + RIM + CELL * i32::from(y))
}

pub(super) fn middle(cell: Cell) -> (i32, i32) {
    (corner(cell).0 + CELL / 2, corner(cell).1 + CELL / 2)
}

pub(super) fn target(shot: Shot) -> (i32, i32) {
    let (x, y) = corner(shot.corner);
    (x + CELL * i32::from(shot.size.0) / 2, y + CELL * i32::from(shot.size.1) / 2)
}

/// Returns the angle from the cannon to a shot's target, in sixteenths of a turn clockwise from east.
pub(super) fn bearing(shot: Shot) -> f32 {
    let (from, to) = (middle(Cell::CANNON), target(shot));
    let angle = protocol::Point::new(from.0, from.1).angle_to(protocol::Point::new(to.0, to.1));
    f32::from(angle.0) / 16.0
}

pub(super) fn muzzle(bearing: f32) -> (i32, i32) {
    let (way, (x, y)) = (protocol::Angle((bearing * 16.0) as u8).times(14), middle(Cell::CANNON));
    (x + way.x, y + way.y)
}

impl Picture<'_> {
    pub fn draw(&self, world: &mut World) {
        world.stamp(Layer::Ground, BOARD, Look::Tile(self.frame("candy.board", 0)));
        let (goo, rims) = (
            self.atlas.sprite("candy.sticky"),
            ["candy.sticky.n", "candy.sticky.s", "candy.sticky.w", "candy.sticky.e"],
        );
        let rims = rims.map(|art| self.frame(art, 0));
        for cell in self.sticky.cells() {
            world.stamp(Layer::Ground, corner(cell), Look::Tile(goo.nth((cell.0 as u32 * 7) ^ (cell.1 as u32 * 5))));
            for (_, rim) in Way::ALL.into_iter().zip(rims).filter(|&(way, _)| !self.sticky.has(cell.towards(way))) {
                world.stamp(Layer::Ground, corner(cell), Look::Tile(rim));
            }
        }
        self.view.state.shots.iter().for_each(|&shot| self.draw_shot(world, shot));
        // A sweet that does not fit the player's pattern is drawn as an outline.
        let sweets =
            [0, 1, 2, 3].map(|colour| self.atlas.sprite(sweet(colour, self.view.state.hand.fit(colour).is_some())));
        for &(cell, colour) in self.view.sweets.iter() {
            let frame = sweets[usize::from(colour) % sweets.len()].at(self.now + 90 * cell.0 as u32);
            world.stamp(Layer::Litter, middle(cell), Look::Sprite(frame, Style::default()));
        }
        let cannon =
            [self.frame("candy.cannon.base", 0), self.frame("candy.cannon.barrel", (self.bearing + 0.5) as u32)];
        cannon
            .into_iter()
            .for_each(|frame| world.stamp(Layer::Litter, middle(Cell::CANNON), Look::Sprite(frame, Style::default())));
        let players = (0..=u8::MAX).zip(self.view.state.players.iter().zip(self.places));
        players
            .filter(|(_, (player, _))| !player.is_out)
            .for_each(|(place, (player, &at))| self.draw_runner(world, place, player, at));
    }

    fn draw_shot(&self, world: &mut World, shot: Shot) {
        let gone = (1.0 - (shot.lands as f32 - self.clock) / self.view.card.flight.max(1) as f32).clamp(0.0, 1.0);
        let warning = self.frame("candy.warn", 1 + (3.0 * (gone / FADE).min(1.0)) as u32);
        shot.cells().for_each(|cell| world.stamp(Layer::Ground, corner(cell), Look::Tile(warning)));
        let (from, to) = (muzzle(bearing(shot)), target(shot));
        let [x, y] = [(from.0, to.0), (from.1, to.1)].map(|(from, to)| from + ((to - from) as f32 * gone) as i32);
        let lift = (4.0 * 26.0 * gone * (1.0 - gone)) as i32;
        world.stamp(Layer::Markings, (x, y), Look::Shadow { radius: 3 });
        self.hang(world, "candy.shot", (x, y), lift);
    }

    fn draw_runner(&self, world: &mut World, place: u8, player: &Contestant, at: [f32; 2]) {
        let Some((_, art)) = self.view.card.players.get(usize::from(place)) else { return };
        let (is_me, origin) = (place == self.view.card.me, corner(Cell(0, 0)));
        let runner = if is_me { self.me } else { player.runner };
        let feet =
            (origin.0 + (at[0] * CELL as f32).round() as i32 + 5, origin.1 + (at[1] * CELL as f32).round() as i32 + 9);
        let is_moving = (at[0] - f32::from(runner.cell.0)).abs() + (at[1] - f32::from(runner.cell.1)).abs() > 0.05;
        let pose = if runner.is_stunned || runner.is_trapped {
            "hurt"
        } else if is_moving || runner.stride > 0 {
            "walk"
        } else {
            "idle"
        };
        let frame = self.atlas.find_part(art, pose).unwrap_or_else(|| self.atlas.sprite(art)).at(self.now);
        let style = Style { mirrored: runner.facing == Way::West, ..Style::default() };
        let glows = player.is_charged && (!self.flashes || !(self.now / 90).is_multiple_of(3));
        // An outline makes the player's own runner, and any charged (pink) runner, stand out from the candy.
        let outline = if is_me { Some(WHITE) } else { player.is_charged.then_some(CORAL) };
        for (across, down) in [(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter(|_| outline.is_some()) {
            let look = Look::Sprite(frame, Style { flash: outline, ..style });
            world.raise(Layer::Standing, (feet.0 + across, feet.1), down, look);
        }
        world.stamp(Layer::Standing, feet, Look::Sprite(frame, Style { flash: glows.then_some(PINK), ..style }));
        for (art, is_worn) in [("candy.goo", runner.is_trapped), ("candy.bubbles", runner.cleansing > 0)] {
            if is_worn {
                self.hang(world, art, feet, 0);
            }
        }
        if is_me {
            self.hang(world, "candy.you", feet, 15.min(feet.1 - 5));
        }
    }

    fn hang(&self, world: &mut World, art: &str, (x, y): (i32, i32), lift: i32) {
        let look = Look::Sprite(self.atlas.sprite(art).at(self.now), Style::default());
        world.raise(Layer::Air, (x, y), lift, look);
    }

    fn frame(&self, art: &str, number: u32) -> FrameId {
        self.atlas.sprite(art).nth(number)
    }
}

/// Returns the sprite name for a sweet of this colour. An unwanted sweet is an outline.
pub fn sweet(colour: u8, is_wanted: bool) -> &'static str {
    let wanted = ["candy.sweet0", "candy.sweet1", "candy.sweet2", "candy.sweet3"];
    let spare = ["candy.sweet0.ghost", "candy.sweet1.ghost", "candy.sweet2.ghost", "candy.sweet3.ghost"];
    (if is_wanted { wanted } else { spare })[usize::from(colour) % wanted.len()]
}
