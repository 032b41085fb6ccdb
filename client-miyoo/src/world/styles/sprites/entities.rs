//! Draws entities according to their role: heroes, enemies, projectiles, loot, props and telegraphs.

use protocol::{Angle, EnemyRank, PIXEL, Point, Pose, Rarity, Role, Shape, StatusFlags, Thing};

use super::placer::Placer;
use super::sprite_sets::{SpriteSet, directional_sprite};
use super::weapons::HeldWeapon;
use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Colour, Layer, Placement, Primitive, SpriteStyle, TILE_PIXELS, WorldDrawList};
use crate::ui::colour;
use crate::world::noise::hash_pair;
use crate::world::view::{Entity, Telegraph};

const STATUS_ICONS: [(StatusFlags, &str); 4] = [
    (StatusFlags::BURNING, "fx.burn"),
    (StatusFlags::POISONED, "fx.poison"),
    (StatusFlags::SLOWED, "fx.slow"),
    (StatusFlags::STUNNED, "fx.stun"),
];

/// The badges drawn side by side above a hero's head.
const BADGES: [(StatusFlags, &str); 5] = [
    (StatusFlags::HUNTED, "mark.hunted"),
    (StatusFlags::ALLY, "mark.ally"),
    (StatusFlags::RIVAL, "mark.rival"),
    (StatusFlags::DOWNED, "mark.downed"),
    (StatusFlags::BOT, "mark.bot"),
];

const FRIENDLY_OUTLINE: Colour = 0xffffff;
const HOSTILE_OUTLINE: Colour = 0xffd800;
/// The shadow radius of a hero or a fixture, such as a vendor.
const SHADOW_RADIUS_PIXELS: i32 = 6;
/// The height of a barrier's centre above its anchor.
const BARRIER_CENTRE_PIXELS: i32 = 10;
const PROJECTILE_HEIGHT_PIXELS: i32 = 7;
/// The distance between two of the sprites that make up a beam, in world units.
const BEAM_SPACING: i32 = 8 * PIXEL;
/// The distance between two links of a hook's chain, in world units.
const CHAIN_SPACING: i32 = 6 * PIXEL;
/// The maximum number of sprites in one beam or chain.
const MAX_ROW_SPRITES: i32 = 32;
/// How far in front of its position a chest, shrine or cage stands, so that it fills its tile.
const FURNITURE_OFFSET_PIXELS: i32 = 5;

/// Everything needed to draw one entity in one frame.
pub(super) struct EntityDrawer<'a> {
    entity: Entity<'a>,
    /// The entity's feet, for the layers that are not on the ground.
    at: Placement,
    /// The direction in which the entity is drawn facing.
    facing: Angle,
    sprite_set: &'a SpriteSet,
    placer: &'a Placer<'a>,
    atlas: &'a Atlas,
    now_ms: u32,
}

impl<'a> EntityDrawer<'a> {
    pub fn new(
        entity: Entity<'a>,
        sprite_set: &'a SpriteSet,
        placer: &'a Placer,
        atlas: &'a Atlas,
        now_ms: u32,
    ) -> Self {
        let (at, facing) = (placer.upright(entity.thing.position), placer.facing(entity.thing.angle));
        Self { entity, at, facing, sprite_set, placer, atlas, now_ms }
    }

    pub fn draw(&self, world: &mut WorldDrawList) {
        let Entity { archetype, pose_ms, .. } = self.entity;
        match archetype.role {
            Role::Telegraph { .. } if archetype.art.is_empty() => self.draw_telegraph(world),
            _ if archetype.art.is_empty() => {}
            Role::Telegraph { shape: Shape::Lane { length, .. }, .. } => self.draw_beam(world, length),
            Role::Telegraph { .. } => self.push(world, Layer::Floor, 0, self.body()),
            Role::Hero => self.draw_hero(world),
            Role::Enemy { radius, ref rank } => self.draw_enemy(world, i32::from(radius) / PIXEL, rank),
            Role::Projectile => self.draw_projectile(world),
            Role::Loot(rarity) => self.draw_loot(world, rarity),
            Role::Pickup => self.push(world, Layer::Standing, self.bounce_height(), self.body()),
            Role::Corpse => self.draw_corpse(world),
            Role::Gate | Role::Breakable => self.draw_upright_until_fallen(world),
            Role::Chest | Role::SealedChest { .. } | Role::Shrine | Role::Cage | Role::Lever => {
                self.draw_furniture(world, 0, self.body());
            }
            Role::Offer(_) => self.draw_offer(world),
            Role::Door => self.draw_door(world),
            Role::Exit | Role::Stairs | Role::Trap | Role::CrackedWall => {
                self.push(world, Layer::Floor, 0, self.body())
            }
            Role::AreaEffect { .. } => self.push(world, Layer::Decals, 0, self.body()),
            Role::Guide => self.push(world, Layer::Air, 0, self.looping(&archetype.art)),
            Role::Fixture => self.draw_with_shadow(world, SHADOW_RADIUS_PIXELS),
            Role::QuestTarget => {
                self.draw_with_shadow(world, SHADOW_RADIUS_PIXELS);
                self.draw_motes(world, 4, 26, colour::GOLD);
            }
            Role::Effect if pose_ms < self.sprite().duration_ms() => self.push(world, Layer::Air, 0, self.body()),
            Role::Effect | Role::CaveIn(_) => {}
        }
    }

    fn draw_telegraph(&self, world: &mut WorldDrawList) {
        if let Some(Telegraph { shape, angle, progress }) = self.entity.telegraph() {
            self.push(world, Layer::Decals, 0, Primitive::Telegraph { shape, angle, progress });
        }
    }

    fn draw_projectile(&self, world: &mut WorldDrawList) {
        let Entity { thing, archetype, pose_ms, .. } = self.entity;
        let (sprite, style) = directional_sprite(&archetype.art, self.placer.heading(thing.angle), self.atlas)
            .unwrap_or((self.sprite(), SpriteStyle::default()));
        self.push(world, Layer::Air, PROJECTILE_HEIGHT_PIXELS, Primitive::Sprite(sprite.frame_at(pose_ms), style));
        if !archetype.held.is_empty() {
            let link = self.looping(&archetype.held);
            for nth in 1..=(self.entity.chain_length() / CHAIN_SPACING - 1).min(MAX_ROW_SPRITES) {
                let at = self.placer.upright(thing.position - thing.angle.vector(nth * CHAIN_SPACING));
                world.place(Layer::Air, at.lifted(PROJECTILE_HEIGHT_PIXELS), link);
            }
        }
    }

    /// Draws a beam as a row of sprites on the floor, exactly where it hurts.
    fn draw_beam(&self, world: &mut WorldDrawList, length: i32) {
        let Thing { position, angle, .. } = self.entity.thing;
        let puff = Primitive::sprite(self.frame());
        for nth in 1..=(length / BEAM_SPACING).min(MAX_ROW_SPRITES) {
            world.place(Layer::Air, self.placer.upright(position + angle.vector(nth * BEAM_SPACING)), puff);
        }
    }

    fn draw_furniture(&self, world: &mut WorldDrawList, lift: i32, primitive: Primitive) {
        let foot = self.placer.towards_camera(self.entity.thing.position, FURNITURE_OFFSET_PIXELS);
        world.place(Layer::Standing, self.placer.upright(foot).lifted(lift), primitive);
    }

    /// Draws an offer, with its goods hovering over it until they are taken.
    fn draw_offer(&self, world: &mut WorldDrawList) {
        const STAND_HEIGHT_PIXELS: i32 = 6;
        let Entity { thing, archetype, .. } = self.entity;
        self.draw_furniture(world, 0, self.body());
        if thing.pose != Pose::Open && !archetype.held.is_empty() {
            self.draw_furniture(world, STAND_HEIGHT_PIXELS + self.hover_height(), self.looping(&archetype.held));
        }
    }

    /// Draws a barred door, which stands on the near edge of its tile until it has sunk into the floor.
    fn draw_door(&self, world: &mut WorldDrawList) {
        let position = self.entity.thing.position;
        let (layer, foot) = match self.has_fallen() {
            true => (Layer::Floor, position + Point::new(0, TILE_PIXELS / 2 * PIXEL)),
            false => (Layer::Standing, self.placer.towards_camera(position, TILE_PIXELS / 2)),
        };
        world.place(layer, self.placer.on_layer(layer, foot), self.body());
    }

    /// Draws a hero's body and weapon. A hit outlines the body instead of filling it, so that the hero stays
    /// recognisable. A hidden hero is a dark shape.
    fn draw_armed_body(&self, world: &mut WorldDrawList) {
        let Entity { thing, pose_ms, flash, .. } = self.entity;
        let (sprite, mirrored) = self.sprite_set.sprite(thing.pose, self.facing);
        let frame = sprite.frame_at(pose_ms);
        let is_hidden = thing.flags.has(StatusFlags::HIDDEN);
        let fill = is_hidden.then_some(colour::SHADE);
        let style = |silhouette| SpriteStyle { mirrored, upside_down: false, silhouette };
        let weapon = HeldWeapon::of(&self.entity, self.facing, (frame, mirrored), self.atlas);
        self.push(world, Layer::Underfoot, 0, Primitive::Shadow { radius: SHADOW_RADIUS_PIXELS });
        if let Some(outline) = flash.or(is_hidden.then_some(colour::PURPLE)).or_else(|| self.outline()) {
            world.place_outline(self.at, frame, style(Some(outline)));
        }
        if let Some(weapon) = weapon.as_ref().filter(|weapon| weapon.is_behind) {
            weapon.draw(world, self.at, fill);
        }
        self.push(world, Layer::Standing, 0, Primitive::Sprite(frame, style(fill)));
        if let Some(weapon) = weapon.filter(|weapon| !weapon.is_behind) {
            weapon.draw(world, self.at, fill);
        }
        if thing.flags.has(StatusFlags::SHIELDED) {
            self.push(world, Layer::Air, 0, self.looping("fx.hero_barrier"));
        }
    }

    fn draw_hero(&self, world: &mut WorldDrawList) {
        const VANISH_MS: u32 = 600;
        let Entity { thing, pose_ms, is_me, .. } = self.entity;
        let is_leaving = thing.pose == Pose::Open;
        if !is_leaving {
            self.draw_armed_body(world);
        } else if pose_ms < VANISH_MS {
            let rise = (pose_ms * pose_ms / 9000) as i32;
            self.push(world, Layer::Air, rise, Primitive::Sprite(self.frame(), SpriteStyle::silhouette(colour::WHITE)));
        }
        let has_beam = if is_leaving { pose_ms < 2 * VANISH_MS } else { thing.flags.has(StatusFlags::EXTRACTING) };
        if has_beam {
            self.push(world, Layer::Air, 0, self.looping("fx.extract"));
        }
        self.draw_status_icons(world, 22);
        let is_gone = is_leaving || thing.pose == Pose::Die && !thing.flags.has(StatusFlags::DOWNED);
        if !is_me && !is_gone {
            self.draw_badges(world);
        } else if !is_gone && thing.flags.has(StatusFlags::HUNTED) {
            self.push(world, Layer::Air, 24, self.looping("mark.hunted"));
        }
    }

    fn draw_badges(&self, world: &mut WorldDrawList) {
        const BADGE_PIXELS: i32 = 8;
        let Thing { flags, health_lost, .. } = self.entity.thing;
        let is_downed = flags.has(StatusFlags::DOWNED);
        let mut height = if is_downed { 14 } else { 24 };
        if health_lost > 0 && !is_downed {
            let colour = if flags.has(StatusFlags::RIVAL) { colour::RED } else { colour::LIME };
            self.draw_health_bar(world, height - 2, colour);
            height += 4;
        }
        let badges = BADGES.iter().filter(|&&(flag, _)| flags.has(flag));
        let first_x = -BADGE_PIXELS / 2 * (badges.clone().count() as i32 - 1);
        for (x, (_, art)) in (first_x..).step_by(BADGE_PIXELS as usize).zip(badges) {
            world.place(Layer::Air, self.at.moved(x, -height), self.looping(art));
        }
    }

    /// Draws a corpse once its hero's death animation has played. Specks of light rise from it while it holds loot.
    fn draw_corpse(&self, world: &mut WorldDrawList) {
        const FALL_MS: u32 = 1400;
        let Some(shown_ms) = self.entity.pose_ms.checked_sub(FALL_MS) else { return };
        self.push(world, Layer::Standing, 0, self.body());
        let poof = self.atlas.sprite("fx.poof");
        if shown_ms < poof.duration_ms() {
            self.push(world, Layer::Air, 0, Primitive::sprite(poof.frame_at(shown_ms)));
        }
        if self.entity.thing.pose != Pose::Open {
            self.draw_motes(world, 5, 30, colour::CREAM);
        }
    }

    fn draw_motes(&self, world: &mut WorldDrawList, count: i32, height: u32, colour: Colour) {
        const MS_PER_PIXEL: u32 = 45;
        for mote in 0..count {
            let seed = hash_pair(mote, self.entity.thing.id.0.into());
            let rise = ((self.now_ms / MS_PER_PIXEL).wrapping_add(seed) % height) as i32;
            let at = self.at.moved((seed % 13) as i32 - 6, -6 - rise);
            world.place(Layer::Air, at, Primitive::Fill { colour, width: 1, height: 3 });
        }
    }

    fn draw_health_bar(&self, world: &mut WorldDrawList, height: i32, colour: Colour) {
        const BAR_PIXELS: i32 = 14;
        let at = self.at.lifted(height).nudged(-BAR_PIXELS / 2, -4);
        let health = Thing::MAX_HEALTH_LOST.saturating_sub(self.entity.thing.health_lost);
        let width = (BAR_PIXELS * i32::from(health) / i32::from(Thing::MAX_HEALTH_LOST)).max(1);
        let border = Primitive::Fill { colour: colour::INK, width: BAR_PIXELS + 2, height: 4 };
        world.place(Layer::Air, at.nudged(-1, -1), border);
        world.place(Layer::Air, at, Primitive::Fill { colour, width, height: 2 });
    }

    /// Draws an enemy. A boss gets no health bar here, because the HUD shows one. A burrower's mound is drawn on the
    /// floor, so that it does not hide the hero who stands over it.
    fn draw_enemy(&self, world: &mut WorldDrawList, radius: i32, rank: &EnemyRank) {
        let Thing { pose, health_lost, flags, .. } = self.entity.thing;
        if pose == Pose::Die {
            return self.draw_upright_until_fallen(world);
        }
        if flags.has(StatusFlags::HIDDEN) {
            return self.push(world, Layer::Floor, 0, self.body());
        }
        self.draw_with_shadow(world, radius);
        let (idle, _) = self.sprite_set.sprite(Pose::Idle, self.facing);
        let mut height = self.atlas.frame(idle.nth(0)).anchor.1;
        if health_lost > 0 && !matches!(rank, EnemyRank::Boss { .. }) {
            self.draw_health_bar(world, height, colour::RED);
        }
        if flags.has(StatusFlags::SHIELDED) {
            self.push(world, Layer::Air, (height / 2 - BARRIER_CENTRE_PIXELS).max(0), self.looping("fx.hero_barrier"));
        }
        if *rank == EnemyRank::Hunter {
            self.push(world, Layer::Underfoot, 0, self.looping("hunter.ring"));
        }
        if let EnemyRank::Elite(art) = rank {
            self.push(world, Layer::Underfoot, 0, self.looping(art));
            if let Some(badge) = self.atlas.find_suffixed(art, "badge") {
                self.push(world, Layer::Air, height + 6, Primitive::sprite(badge.frame_at(self.now_ms)));
            }
            height += 10;
        }
        self.draw_status_icons(world, height + 2);
    }

    /// Draws a hovering item, with an outline in its rarity's colour and specks of light that rise higher for each
    /// rarity level.
    fn draw_loot(&self, world: &mut WorldDrawList, rarity: Rarity) {
        const SPARKLE_PERIOD_MS: u32 = 1600;
        let tint = colour::of_rarity(rarity);
        let id = u32::from(self.entity.thing.id.0);
        let lift = self.bounce_height() + self.hover_height();
        self.push(world, Layer::Underfoot, 0, Primitive::Shadow { radius: 5 });
        self.draw_motes(world, 2 * rarity as i32, 14 + 6 * rarity as u32, tint);
        let frame = self.frame();
        world.place_outline(self.at.lifted(lift), frame, SpriteStyle::silhouette(tint));
        self.push(world, Layer::Standing, lift, Primitive::sprite(frame));

        let sparkle = self.atlas.sprite("fx.sparkle");
        let sparkle_ms = self.now_ms.wrapping_add(id * 370) % SPARKLE_PERIOD_MS;
        if sparkle_ms < sparkle.duration_ms() {
            world.place(Layer::Air, self.at.moved(4, -lift - 12), Primitive::sprite(sparkle.frame_at(sparkle_ms)));
        }
    }

    fn draw_status_icons(&self, world: &mut WorldDrawList, height: i32) {
        let active = STATUS_ICONS.iter().filter(|&&(flag, _)| self.entity.thing.flags.has(flag));
        for (lift, (_, art)) in (height + 6..).step_by(8).zip(active) {
            self.push(world, Layer::Air, lift, self.looping(art));
        }
    }

    fn draw_with_shadow(&self, world: &mut WorldDrawList, radius: i32) {
        self.push(world, Layer::Underfoot, 0, Primitive::Shadow { radius });
        let body = self.body();
        if let Some(outline) = self.outline()
            && let Primitive::Sprite(frame, style) = body
        {
            world.place_outline(self.at, frame, SpriteStyle { silhouette: Some(outline), ..style });
        }
        self.push(world, Layer::Standing, 0, body);
    }

    /// Returns the colour of an actor's outline, if the pack gives actors one. An enemy in ambush has none.
    #[inline]
    fn outline(&self) -> Option<Colour> {
        let Entity { thing, archetype, .. } = self.entity;
        let has_outline =
            self.atlas.picture().outlines && (archetype.role != Role::Fixture || archetype.prompt.is_some());
        has_outline.then(|| if thing.is_hostile(archetype) { HOSTILE_OUTLINE } else { FRIENDLY_OUTLINE })
    }

    /// Draws the entity on the standing layer, or on the floor layer once its death or opening animation has finished.
    fn draw_upright_until_fallen(&self, world: &mut WorldDrawList) {
        self.push(world, if self.has_fallen() { Layer::Floor } else { Layer::Standing }, 0, self.body());
    }

    fn has_fallen(&self) -> bool {
        let Entity { thing, pose_ms, .. } = self.entity;
        matches!(thing.pose, Pose::Die | Pose::Open) && pose_ms > self.sprite().duration_ms()
    }

    /// Returns how many pixels high an item floats as it bobs.
    fn hover_height(&self) -> i32 {
        const HOVER_PIXELS: [i32; 4] = [1, 2, 3, 2];
        const HOVER_STEP_MS: u32 = 220;
        let step = self.now_ms / HOVER_STEP_MS + u32::from(self.entity.thing.id.0);
        HOVER_PIXELS[step as usize % HOVER_PIXELS.len()]
    }

    /// Returns how many pixels above the ground a newly dropped item is. It makes one hop and then a smaller one.
    fn bounce_height(&self) -> i32 {
        let hop = |ms: u32, length: u32, height: u32| (4 * height * ms * (length - ms) / (length * length)) as i32;
        match self.entity.pose_ms {
            ms @ 0..280 => hop(ms, 280, 14),
            ms @ 280..420 => hop(ms - 280, 140, 4),
            _ => 0,
        }
    }

    fn sprite(&self) -> Sprite {
        let (sprite, _) = self.sprite_set.sprite(self.entity.thing.pose, self.facing);
        sprite
    }

    fn frame(&self) -> FrameId {
        self.sprite().frame_at(self.entity.pose_ms)
    }

    /// Returns the entity's own sprite, facing its way, and flashing if it has just been hit.
    fn body(&self) -> Primitive {
        let Entity { thing, pose_ms, flash, .. } = self.entity;
        let (sprite, mirrored) = self.sprite_set.sprite(thing.pose, self.facing);
        Primitive::Sprite(sprite.frame_at(pose_ms), SpriteStyle { mirrored, upside_down: false, silhouette: flash })
    }

    /// Returns the current frame of art that is animated by the world's clock, not by the entity's pose.
    fn looping(&self, art: &str) -> Primitive {
        Primitive::sprite(self.atlas.sprite(art).frame_at(self.now_ms))
    }

    #[inline]
    fn push(&self, world: &mut WorldDrawList, layer: Layer, lift: i32, primitive: Primitive) {
        let at = if layer.is_on_ground() { self.placer.viewport.place(self.entity.thing.position) } else { self.at };
        world.place(layer, at.lifted(lift), primitive);
    }
}
