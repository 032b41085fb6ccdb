//! Draws the weapon in a hero's hand: carried, swung or aimed. `docs/art.md` lists the sprite names.

use protocol::{Angle, Pose};

use super::sprite_sets::directional_sprite;
use crate::gfx::atlas::{Atlas, FrameId, Hand};
use crate::gfx::draw_list::{Colour, Layer, Placement, Primitive, SpriteStyle, WorldDrawList};
use crate::world::view::Entity;

/// A swing's arc: where it starts and ends, in 256ths of a turn from the aim, and how long it takes.
struct Swing {
    from: i32,
    to: i32,
    ms: u32,
}

const ATTACK_SWING: Swing = Swing { from: -56, to: 32, ms: 110 };
const FINISHER_SWING: Swing = Swing { from: -224, to: 16, ms: 180 };

/// A weapon's sprite in one frame, and the hand that holds it.
pub(super) struct HeldWeapon {
    frame: FrameId,
    style: SpriteStyle,
    /// The hand's offset from the hero's feet, in pixels of art.
    offset: (i32, i32),
    pub is_behind: bool,
}

impl HeldWeapon {
    /// Returns the weapon of a hero who is drawn `facing` a direction with the frame `body`, or `None` if that frame
    /// shows no hand.
    pub fn of(hero: &Entity, facing: Angle, (body, is_mirrored): (FrameId, bool), atlas: &Atlas) -> Option<Self> {
        let Hand { offset: (x, y), is_behind } = atlas.frame(body).hand?;
        let offset = (i32::from(if is_mirrored { -x } else { x }), i32::from(y));
        let is_attacking = matches!(hero.thing.pose, Pose::Attack | Pose::Finisher);
        let in_use = is_attacking.then(|| in_use(hero, facing, atlas)).flatten();
        let (frame, style) = in_use.or_else(|| carried(hero, facing, offset.0 < 0, atlas))?;
        Some(Self { frame, style, offset, is_behind })
    }

    pub fn draw(&self, world: &mut WorldDrawList, feet: Placement, silhouette: Option<Colour>) {
        let primitive = Primitive::Sprite(self.frame, SpriteStyle { silhouette, ..self.style });
        world.place(Layer::Standing, feet.moved(self.offset.0, self.offset.1), primitive);
    }
}

/// Returns the weapon as it attacks. One with `aim` sprites plays them. One with `swing` sprites sweeps through an arc.
fn in_use(hero: &Entity, facing: Angle, atlas: &Atlas) -> Option<(FrameId, SpriteStyle)> {
    let Entity { thing, archetype, pose_ms, .. } = hero;
    let find = |kind, angle| directional_sprite(format_args!("{}.{kind}", archetype.held), angle, atlas);
    let Swing { from, to, ms } = if thing.pose == Pose::Finisher { FINISHER_SWING } else { ATTACK_SWING };
    let turn = from + (to - from) * (*pose_ms).min(ms) as i32 / ms as i32;
    // A swing comes down from above, whichever way the hero faces.
    let faces_west = facing.difference(Angle::EAST) > 64;
    let swung = facing.turned(if faces_west { -turn } else { turn });
    let (sprite, style) = find("aim", facing).or_else(|| find("swing", swung))?;
    Some((sprite.frame_at(*pose_ms), style))
}

/// Returns the weapon at rest, turned away from the body.
fn carried(hero: &Entity, facing: Angle, is_on_the_left: bool, atlas: &Atlas) -> Option<(FrameId, SpriteStyle)> {
    let art = &hero.archetype.held;
    let is_sideways = (28..=100).contains(&facing.difference(Angle::SOUTH));
    let sprite = is_sideways.then(|| atlas.find_suffixed(art, "side")).flatten().or_else(|| atlas.find(art))?;
    Some((sprite.frame_at(hero.pose_ms), SpriteStyle { mirrored: is_on_the_left, ..SpriteStyle::default() }))
}
