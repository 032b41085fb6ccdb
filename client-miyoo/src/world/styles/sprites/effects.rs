//! Chooses the sprite that marks each visual effect, and where it plays.

use protocol::{Move, PIXEL, Point};

use super::placer::Placer;
use super::sprite_sets::directional_sprite;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{SpriteStyle, TILE_PIXELS};
use crate::gfx::effects::{OneShotSprite, OneShotSprites};
use crate::world::view::{EffectKind, VisualEffect, WorldView};

/// The height of a character's chest above its feet.
const CHEST_HEIGHT_PIXELS: i32 = 8;
/// The height of a swing or a stab above the attacker's feet.
const SWING_HEIGHT_PIXELS: i32 = 6;
/// The distance from a hero to the tip of a bow or staff, in world units.
const WEAPON_OFFSET: i32 = 10 * PIXEL;
/// The position of a sprite that moves with the hero.
const ON_HERO: Option<Point> = None;
/// The directions of a weapon trail's motes from the aim, in 256ths of a turn, newest first.
const TRAIL_TURNS: [i32; 5] = [40, 20, 0, -20, -40];
/// How much older each of a trail's motes is than the one before.
const TRAIL_STEP_MS: u32 = 30;
/// The distance from a hero to a trail, in world units.
const TRAIL_RADIUS: i32 = 20 * PIXEL;

/// Starts the sprites of an effect that is beginning.
pub(super) fn spawn(
    one_shots: &mut OneShotSprites,
    effect: VisualEffect,
    view: &WorldView,
    placer: &Placer,
    atlas: &Atlas,
) {
    if let EffectKind::Trail(archetype, aim) = effect.kind
        && let Some(sprite) = view.trail_art(archetype).and_then(|art| atlas.find(art))
    {
        for (age, turn) in (0..).zip(TRAIL_TURNS) {
            let at = Some(effect.position + aim.turned(turn).vector(TRAIL_RADIUS));
            let start_ms = view.now_ms.wrapping_sub(age * TRAIL_STEP_MS);
            one_shots.spawn(OneShotSprite {
                sprite,
                style: SpriteStyle::default(),
                at,
                lift: SWING_HEIGHT_PIXELS,
                start_ms,
            });
        }
    } else if let Some(one_shot) = one_shot(effect, view, placer, atlas) {
        one_shots.spawn(one_shot);
    }
}

/// Returns the one sprite of an effect, if the atlas has its art.
fn one_shot(effect: VisualEffect, view: &WorldView, placer: &Placer, atlas: &Atlas) -> Option<OneShotSprite> {
    let place =
        |sprite, style, at: Option<Point>, lift| OneShotSprite { sprite, style, at, lift, start_ms: view.now_ms };
    let plain = |art, at, lift| atlas.find(art).map(|sprite| place(sprite, SpriteStyle::default(), at, lift));
    let directional = |art, angle, at| {
        directional_sprite(art, placer.heading(angle), atlas)
            .map(|(sprite, style)| place(sprite, style, at, SWING_HEIGHT_PIXELS))
    };
    let at = Some(effect.position);
    match effect.kind {
        EffectKind::Hit => plain("fx.hit", at, CHEST_HEIGHT_PIXELS),
        EffectKind::CriticalHit => plain("fx.crit", at, CHEST_HEIGHT_PIXELS),
        EffectKind::EnemyDeath => plain("fx.poof", at, 0),
        EffectKind::Heal => plain("fx.heal", ON_HERO, CHEST_HEIGHT_PIXELS),
        EffectKind::PowerUp => plain("fx.levelup", ON_HERO, 0),
        EffectKind::OwnMove(which, angle) => {
            let art = view.move_effect_art(which);
            directional(art, angle, ON_HERO).or_else(|| match which {
                _ if which.is_weapon_attack() && is_muzzle_flash(art, atlas) => {
                    plain(art, Some(effect.position + angle.vector(WEAPON_OFFSET)), CHEST_HEIGHT_PIXELS)
                }
                Move::Attack | Move::Finisher => plain(art, ON_HERO, 0),
                Move::Dodge | Move::Skill | Move::Ability => plain(art, at, 0),
            })
        }
        EffectKind::Pose(archetype, pose, angle) => {
            let art = view.pose_effect_art(archetype, pose)?;
            directional(art, angle, at).or_else(|| plain(art, at, 0))
        }
        EffectKind::Trail(..) => None,
    }
}

/// Returns whether a weapon's effect is small enough to play at its tip. A larger one surrounds the hero.
fn is_muzzle_flash(art: &str, atlas: &Atlas) -> bool {
    atlas.find(art).is_some_and(|sprite| atlas.frame(sprite.nth(0)).width <= 2 * TILE_PIXELS)
}
