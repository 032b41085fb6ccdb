//! Draws entities as glyphs, which move freely over the grid of cells.

use protocol::{Angle, Archetype, EnemyRank, PIXEL, Point, Pose, Role, Shape, StatusFlags, TILE, Thing};

use super::cells::Occupied;
use super::colours::{ArtColours, blend};
use super::effects::{draw_burst, line_glyph};
use super::font::Font;
use super::glyphs::{self, GlyphTable};
use crate::gfx::draw_list::{Colour, Layer, Placement, Primitive, WorldDrawList};
use crate::ui::colour::{self, AETHER, ASH, CORAL, FLAME, GOLD, INK, LIME, PURPLE, RED, SKY, STONE, WHITE};
use crate::world::styles::viewport::Viewport;
use crate::world::view::{Entity, Telegraph, WorldView};

/// The colour in which an actor pulses while it has each status.
const STATUS_COLOURS: [(StatusFlags, Colour); 5] = [
    (StatusFlags::BURNING, FLAME),
    (StatusFlags::POISONED, LIME),
    (StatusFlags::SLOWED, SKY),
    (StatusFlags::STUNNED, GOLD),
    (StatusFlags::EXTRACTING, AETHER),
];
/// The mark over an actor that has each flag. Only the first that applies is drawn.
const BADGES: [(StatusFlags, char, Colour); 5] = [
    (StatusFlags::DOWNED, '+', CORAL),
    (StatusFlags::STUNNED, '?', GOLD),
    (StatusFlags::HUNTED, '☠', RED),
    (StatusFlags::RIVAL, '▼', RED),
    (StatusFlags::ALLY, '♥', LIME),
];
/// How far an actor lunges when it attacks, in world units, and how long it takes to draw back.
const LUNGE: (i32, u32) = (6 * PIXEL, 180);
/// How long the remains of an enemy or a breakable take to fade to their last colour.
const FADE_MS: u32 = 900;
/// The maximum number of glyphs in one beam or chain.
const MAX_ROW_GLYPHS: i32 = 32;

/// How an archetype is drawn.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    glyph: char,
    colour: Colour,
    /// Half the width of the art, in world units, and how long it plays.
    radius: i32,
    duration_ms: u32,
    /// The glyph and the colour of what an offer holds.
    goods: Option<(char, Colour)>,
}

impl Symbol {
    pub fn new(archetype: &Archetype, table: &GlyphTable, colours: &ArtColours) -> Self {
        let sprite = colours.sprite(&archetype.art);
        Self {
            glyph: table.of_archetype(archetype),
            colour: match archetype.role {
                Role::Loot(rarity) => colour::of_rarity(rarity),
                Role::Hero => blend(colours.of_art(&archetype.art), WHITE, 110),
                _ => colours.of_art(&archetype.art),
            },
            radius: sprite.map_or(0, |sprite| colours.atlas.frame(sprite.nth(0)).width * PIXEL / 2),
            duration_ms: sprite.map_or(0, |sprite| sprite.duration_ms()),
            goods: (matches!(archetype.role, Role::Offer(_)) && !archetype.held.is_empty())
                .then(|| (table.of_item(&archetype.held), colours.of_art(&archetype.held))),
        }
    }
}

/// Everything needed to draw one entity in one frame.
pub(super) struct EntityDrawer<'a> {
    pub entity: Entity<'a>,
    pub symbol: Symbol,
    pub font: &'a Font,
    pub viewport: &'a Viewport,
    pub view: &'a WorldView<'a>,
}

impl EntityDrawer<'_> {
    pub fn draw(&self, world: &mut WorldDrawList, occupied: &mut Occupied) {
        let Entity { thing, archetype, pose_ms, .. } = self.entity;
        let Symbol { glyph, colour, radius, duration_ms, goods } = self.symbol;
        match archetype.role {
            Role::Telegraph { .. } => return self.draw_telegraph(world),
            _ if archetype.art.is_empty() => return,
            Role::Projectile => return self.draw_projectile(world),
            Role::Effect => {
                return draw_burst(
                    world,
                    (self.font, self.viewport),
                    (thing.position, radius),
                    (pose_ms, duration_ms),
                    colour,
                );
            }
            Role::AreaEffect { .. } => return self.draw_area(world),
            Role::Hero if thing.pose == Pose::Open => return self.draw_leaving_hero(world),
            Role::Enemy { .. } | Role::Breakable if thing.pose == Pose::Die => {
                let faded = blend(colour, 0, 90 + 80 * pose_ms.min(FADE_MS) / FADE_MS);
                self.draw_glyph(world, Layer::Floor, thing.position, glyphs::REMAINS, faded);
            }
            Role::Enemy { .. } if thing.flags.has(StatusFlags::HIDDEN) => {
                self.draw_glyph(world, Layer::Decals, thing.position, glyphs::BURROW, colour);
            }
            Role::Hero | Role::Enemy { .. } => self.draw_actor(world),
            Role::CrackedWall if thing.pose == Pose::Die => return,
            Role::Door | Role::Gate if thing.pose == Pose::Open => self.draw_object(world, glyphs::OPEN_DOOR, ASH),
            _ if thing.pose == Pose::Open => self.draw_object(world, glyph, STONE),
            // A trap's pose changes as it winds up and strikes.
            Role::Trap if thing.pose != Pose::Idle => self.draw_object(world, glyph, CORAL),
            Role::Exit | Role::Loot(_) | Role::QuestTarget | Role::Guide | Role::Corpse => {
                self.draw_object(world, glyph, blend(colour, WHITE, self.pulse(1200) / 2));
            }
            _ => self.draw_object(world, glyph, colour),
        }
        if let Some((glyph, colour)) = goods.filter(|_| thing.pose != Pose::Open) {
            self.draw_glyph(world, Layer::Air, thing.position - Point::new(0, TILE * 3 / 4), glyph, colour);
        }
        occupied.insert(thing.position.tile());
    }

    /// Draws what does not fight, dimmed if it is only remembered.
    fn draw_object(&self, world: &mut WorldDrawList, glyph: char, colour: Colour) {
        let Entity { thing, archetype, flash, .. } = self.entity;
        let fog = if archetype.role.is_transient() { 0 } else { u8::MAX - self.view.brightness(thing.position.tile()) };
        let times = if archetype.role == Role::Exit { 2 } else { 1 };
        let at = self.viewport.place(thing.position);
        // An object sorts behind an actor on its tile.
        let at = Placement { depth: at.depth - self.font.cell_pixels * 2, ..at };
        self.font.draw_standing(world, at, (glyph, times), flash.unwrap_or(blend(colour, 0, fog.into())));
    }

    fn draw_actor(&self, world: &mut WorldDrawList) {
        let Entity { thing, archetype, pose_ms, is_me, .. } = self.entity;
        let is_boss = matches!(archetype.role, Role::Enemy { rank: EnemyRank::Boss { .. }, .. });
        let times = if is_boss {
            3
        } else {
            1 + u8::from(matches!(archetype.role, Role::Enemy { rank: EnemyRank::Hunter, .. }))
        };
        let lunge = match thing.pose {
            Pose::Attack | Pose::Finisher => LUNGE.0 * LUNGE.1.saturating_sub(pose_ms) as i32 / LUNGE.1 as i32,
            _ => 0,
        };
        let at = self.viewport.place(thing.position + thing.angle.vector(lunge));
        self.font.draw_standing(world, at, (self.symbol.glyph, times), self.actor_colour());
        let half = i32::from(times) * self.font.cell_pixels / 2;
        if thing.flags.has(StatusFlags::SHIELDED) {
            self.font.draw(world, Layer::Air, at.nudged(-half, 0), '(', AETHER);
            self.font.draw(world, Layer::Air, at.nudged(half, 0), ')', AETHER);
        }
        if is_me && thing.pose != Pose::Die {
            // A glyph has no face, so a dot shows which way the hero looks.
            let ahead = self.viewport.place(thing.position + thing.angle.vector(TILE * 3 / 4));
            world.place(Layer::Air, ahead.nudged(-1, -1), Primitive::Fill { colour: WHITE, width: 2, height: 2 });
        } else if thing.health_lost > 0 && !is_boss && thing.pose != Pose::Die {
            self.draw_health_bar(world, at.nudged(0, half));
        }
        let is_winding_up = thing.is_hostile(archetype) && matches!(thing.pose, Pose::Windup | Pose::Ability);
        let badge = BADGES.iter().find(|(flag, ..)| thing.flags.has(*flag)).map(|&(_, glyph, colour)| (glyph, colour));
        if let Some((glyph, colour)) = badge.or(is_winding_up.then_some(('!', CORAL))) {
            self.font.draw(world, Layer::Air, at.nudged(0, -half - self.font.cell_pixels / 2), glyph, colour);
        }
    }

    fn actor_colour(&self) -> Colour {
        let Entity { thing, is_me, flash, .. } = self.entity;
        let own = match thing.pose {
            Pose::Die => STONE,
            _ if thing.flags.has(StatusFlags::HIDDEN) => PURPLE,
            _ if thing.flags.has(StatusFlags::RIVAL) => CORAL,
            Pose::Dodge | Pose::Skill if is_me => SKY,
            _ if is_me => WHITE,
            _ => self.symbol.colour,
        };
        let status = STATUS_COLOURS.iter().find(|(flag, _)| thing.flags.has(*flag));
        flash.unwrap_or(status.map_or(own, |&(_, colour)| blend(own, colour, self.pulse(500))))
    }

    fn draw_health_bar(&self, world: &mut WorldDrawList, under: Placement) {
        let (Entity { thing, archetype, .. }, length) = (self.entity, self.font.cell_pixels - 2);
        let health = i32::from(Thing::MAX_HEALTH_LOST.saturating_sub(thing.health_lost));
        let width = (length * health / i32::from(Thing::MAX_HEALTH_LOST)).max(1);
        let (at, colour) = (under.nudged(-length / 2, 0), if thing.is_hostile(archetype) { RED } else { LIME });
        world.place(Layer::Air, at, Primitive::Fill { colour: INK, width: length, height: 2 });
        world.place(Layer::Air, at, Primitive::Fill { colour, width, height: 1 });
    }

    fn draw_leaving_hero(&self, world: &mut WorldDrawList) {
        const VANISH_MS: u32 = 600;
        if let ms @ ..VANISH_MS = self.entity.pose_ms {
            let at = self.viewport.place(self.entity.thing.position).lifted((ms * ms / 9000) as i32);
            self.font.draw(world, Layer::Air, at, glyphs::HERO, blend(WHITE, AETHER, 256 * ms / VANISH_MS));
        }
    }

    /// Draws a warning in its exact shape, as every style does. One that hurts while it is shown is also marked with
    /// glyphs in its art's colour.
    fn draw_telegraph(&self, world: &mut WorldDrawList) {
        let Some(Telegraph { shape, angle, progress }) = self.entity.telegraph() else { return };
        let origin = self.entity.thing.position;
        world.place(Layer::Decals, self.viewport.place(origin), Primitive::Telegraph { shape, angle, progress });
        match shape {
            _ if self.entity.archetype.art.is_empty() => {}
            Shape::Lane { length, .. } => self.draw_row(world, angle, length, line_glyph(angle)),
            _ => self.draw_glyph(world, Layer::Underfoot, origin, glyphs::POOL, self.symbol.colour),
        }
    }

    fn draw_projectile(&self, world: &mut WorldDrawList) {
        let Entity { thing, archetype, .. } = self.entity;
        let at = self.viewport.place(thing.position);
        self.font.draw(world, Layer::Air, at.nudged(1, 1), line_glyph(thing.angle), 0);
        self.font.draw(world, Layer::Air, at, line_glyph(thing.angle), blend(self.symbol.colour, WHITE, 60));
        if !archetype.held.is_empty() {
            self.draw_row(world, thing.angle.turned(128), self.entity.chain_length(), '∞');
        }
    }

    /// Draws a glyph over and over, from the entity along `angle`.
    fn draw_row(&self, world: &mut WorldDrawList, angle: Angle, length: i32, glyph: char) {
        const SPACING: i32 = TILE * 3 / 4;
        for nth in 1..=(length / SPACING).min(MAX_ROW_GLYPHS) {
            let point = self.entity.thing.position + angle.vector(nth * SPACING);
            self.draw_glyph(world, Layer::Air, point, glyph, self.symbol.colour);
        }
    }

    /// Draws the edge of a spell's area as a slowly turning ring.
    fn draw_area(&self, world: &mut WorldDrawList) {
        const GLYPHS: i32 = 8;
        let Symbol { glyph, colour, radius, .. } = self.symbol;
        for nth in 0..GLYPHS {
            let angle = Angle((self.view.now_ms / 16) as u8).turned(nth * 256 / GLYPHS);
            self.draw_glyph(
                world,
                Layer::Underfoot,
                self.entity.thing.position + angle.vector(radius * 3 / 4),
                glyph,
                colour,
            );
        }
    }

    fn draw_glyph(&self, world: &mut WorldDrawList, layer: Layer, point: Point, glyph: char, colour: Colour) {
        self.font.draw(world, layer, self.viewport.place(point), glyph, colour);
    }

    /// Returns a level that rises from 0 to 256 and falls again, once in each period.
    fn pulse(&self, period_ms: u32) -> u32 {
        let ms = self.view.now_ms.wrapping_add(u32::from(self.entity.thing.id.0) * 170) % period_ms;
        (512 * ms / period_ms).abs_diff(256)
    }
}
