//! Draws visual effects as glyphs that fade: slashes, bursts and rising marks.

use protocol::{Angle, PIXEL, Point, TILE};

use super::colours::{ArtColours, blend};
use super::font::Font;
use super::glyphs::SPARK;
use crate::gfx::draw_list::{Colour, Layer, WorldDrawList};
use crate::ui::colour::{GOLD, LIME, SILVER};
use crate::world::styles::viewport::Viewport;
use crate::world::view::{EffectKind, VisualEffect, WorldView};

/// The maximum number of effects that play at once.
const CAPACITY: usize = 128;
const DURATION_MS: u32 = 260;
/// The directions of a slash's glyphs from its aim, in 256ths of a turn, in the order in which they appear.
const SLASH_TURNS: [i32; 3] = [-30, 0, 30];
const SLASH_STEP_MS: u32 = 35;

#[derive(Clone, Copy)]
enum Pattern {
    /// An arc in front of an actor.
    Slash(Angle),
    /// A weapon trail: an arc of sparks outside the slash.
    Trail(Angle),
    /// A ring that grows to this radius, in world units.
    Burst(i32),
    Rising(char),
}

struct GlyphEffect {
    pattern: Pattern,
    position: Point,
    colour: Colour,
    start_ms: u32,
}

/// The effects that are playing.
pub(super) struct GlyphEffects(Vec<GlyphEffect>);

impl Default for GlyphEffects {
    fn default() -> Self {
        Self(Vec::with_capacity(CAPACITY))
    }
}

impl GlyphEffects {
    pub fn update(&mut self, view: &WorldView, colours: &ArtColours) {
        self.0.retain(|effect| view.now_ms.wrapping_sub(effect.start_ms) < DURATION_MS);
        let room = CAPACITY - self.0.len();
        let begun = view.new_effects.iter().filter_map(|&VisualEffect { kind, position }| {
            let (pattern, colour) = choose(kind, view, colours)?;
            Some(GlyphEffect { pattern, position, colour, start_ms: view.now_ms })
        });
        self.0.extend(begun.take(room));
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &WorldView, viewport: &Viewport, font: &Font) {
        for &GlyphEffect { pattern, position, colour, start_ms } in &self.0 {
            let age_ms = view.now_ms.wrapping_sub(start_ms);
            let mut draw = |point, glyph| {
                font.draw(world, Layer::Air, viewport.place(point), glyph, faded(colour, age_ms, DURATION_MS))
            };
            let arc = |aim: Angle| {
                SLASH_TURNS.iter().take(1 + (age_ms / SLASH_STEP_MS) as usize).map(move |&turn| aim.turned(turn))
            };
            match pattern {
                Pattern::Slash(aim) => {
                    for angle in arc(aim) {
                        draw(position + angle.vector(TILE + TILE / 8), line_glyph(angle.turned(64)));
                    }
                }
                Pattern::Trail(aim) => {
                    for angle in arc(aim) {
                        draw(position + angle.vector(TILE + TILE / 2 + age_ms as i32 / 3), '∴');
                    }
                }
                Pattern::Burst(radius) => {
                    draw_burst(world, (font, viewport), (position, radius), (age_ms, DURATION_MS), colour)
                }
                Pattern::Rising(glyph) => draw(position - Point::new(0, TILE / 2 + age_ms as i32), glyph),
            }
        }
    }
}

/// Returns how an effect is drawn. A hit needs no glyph, because it has a flash, sparks and a number.
fn choose(kind: EffectKind, view: &WorldView, colours: &ArtColours) -> Option<(Pattern, Colour)> {
    let of_art = |art: &str, angle: Angle| {
        let is_directional = colours.atlas.find_suffixed(art, "e").is_some();
        let radius = colours.atlas.frame(colours.sprite(art)?.nth(0)).width * PIXEL / 2;
        Some((if is_directional { Pattern::Slash(angle) } else { Pattern::Burst(radius) }, colours.of_art(art)))
    };
    match kind {
        EffectKind::Hit => None,
        EffectKind::CriticalHit => Some((Pattern::Burst(TILE * 3 / 4), GOLD)),
        EffectKind::EnemyDeath => Some((Pattern::Burst(TILE * 3 / 4), SILVER)),
        EffectKind::Heal => Some((Pattern::Rising('♥'), LIME)),
        EffectKind::PowerUp => Some((Pattern::Burst(2 * TILE), GOLD)),
        EffectKind::OwnMove(which, angle) => of_art(view.move_effect_art(which), angle),
        EffectKind::Pose(archetype, pose, angle) => of_art(view.pose_effect_art(archetype, pose)?, angle),
        EffectKind::Trail(archetype, angle) => {
            Some((Pattern::Trail(angle), colours.of_art(view.trail_art(archetype)?)))
        }
    }
}

/// Draws a ring of glyphs that grows to `radius` world units around a point, and fades, over `duration_ms`.
pub(super) fn draw_burst(
    world: &mut WorldDrawList,
    (font, viewport): (&Font, &Viewport),
    (centre, radius): (Point, i32),
    (age_ms, duration_ms): (u32, u32),
    colour: Colour,
) {
    if age_ms >= duration_ms {
        return;
    }
    let distance = radius / 3 + (i64::from(radius) * 2 / 3 * i64::from(age_ms) / i64::from(duration_ms)) as i32;
    let count = (radius * 6 / TILE).clamp(4, 16);
    let glyph = if radius > TILE && 3 * age_ms < 2 * duration_ms { SPARK } else { '·' };
    for nth in 0..count {
        let at = viewport.place(centre + Angle(32).turned(nth * 256 / count).vector(distance));
        font.draw(world, Layer::Air, at, glyph, faded(colour, age_ms, duration_ms));
    }
}

fn faded(colour: Colour, age_ms: u32, duration_ms: u32) -> Colour {
    let share = (u64::from(age_ms) * 256 / u64::from(duration_ms)) as u32;
    blend(colour, 0, share * share / 384)
}

/// Returns the glyph of a line that runs along `angle`.
pub(super) fn line_glyph(angle: Angle) -> char {
    ['-', '\\', '|', '/'][usize::from(angle.snapped().0 / 32 % 4)]
}
