//! Draws world entities according to their role: heroes, enemies, projectiles, loot, props and telegraphs.

use protocol::{Archetype, EnemyRank, Glow, PIXEL, Ping, PingKind, Pose, Rarity, Role, StatusFlags, Thing};

use super::camera::to_pixels;
use super::lights::{add_light, hash_pair};
use super::sprites::{SpriteSet, directional_sprite};
use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Colour, Layer, Primitive, SpriteStyle, VIEW, WorldDrawList};
use crate::ui::colour;

/// How far outside the view an entity can be and still be drawn. A telegraph can be this long.
const CULL_MARGIN_PIXELS: i32 = 160;
const STATUS_ICONS: [(StatusFlags, &str); 4] = [
    (StatusFlags::BURNING, "fx.burn"),
    (StatusFlags::POISONED, "fx.poison"),
    (StatusFlags::SLOWED, "fx.slow"),
    (StatusFlags::STUNNED, "fx.stun"),
];

/// The badges drawn side by side above a hero's head.
const BADGES: [(StatusFlags, &str); 4] = [
    (StatusFlags::ALLY, "mark.ally"),
    (StatusFlags::RIVAL, "mark.rival"),
    (StatusFlags::DOWNED, "mark.downed"),
    (StatusFlags::BOT, "mark.bot"),
];

pub fn ping_art(signal: PingKind) -> &'static str {
    ["ping.here", "ping.danger", "ping.loot", "ping.exit"][signal as usize]
}

pub(super) fn draw_ping(world: &mut WorldDrawList, ping: &Ping, atlas: &Atlas, now_ms: u32) {
    let ((x, y), primitive) =
        (to_pixels(ping.at.centre()), |art| Primitive::Sprite(atlas.sprite(art).at(now_ms), SpriteStyle::default()));
    world.push(Layer::Decals, (x, y), primitive("ping.ring"));
    world.push(Layer::Air, (x, y - 2), primitive(ping_art(ping.kind)));
}

/// Everything needed to draw one entity in one frame.
pub(super) struct EntityDrawer<'a> {
    pub thing: Thing,
    pub archetype: &'a Archetype,
    pub sprite_set: &'a SpriteSet,
    pub is_me: bool,
    /// The time since the entity's pose began.
    pub age_ms: u32,
    pub tick_ms: f32,
    pub flash: Option<Colour>,
    pub now_ms: u32,
}

impl EntityDrawer<'_> {
    pub fn draw(&self, world: &mut WorldDrawList, atlas: &Atlas) {
        let (Thing { angle, pose, .. }, at) = (self.thing, to_pixels(self.thing.position));
        if (at.0 - world.camera.0 - VIEW.0 / 2).abs() > VIEW.0 / 2 + CULL_MARGIN_PIXELS
            || (at.1 - world.camera.1 - VIEW.1 / 2).abs() > VIEW.1 / 2 + CULL_MARGIN_PIXELS
        {
            return;
        }
        if let Some(glow) = self.archetype.glow.filter(|_| self.emits_light()) {
            add_light(world, (at.0, at.1 - 6), glow, self.thing.id.0.into(), self.now_ms);
        }
        match self.archetype.role {
            Role::Telegraph { shape, ticks } => {
                let progress = (self.age_ms as f32 / (f32::from(ticks.max(1)) * self.tick_ms)).min(1.0);
                world.push(Layer::Decals, at, Primitive::Telegraph { shape, angle, progress });
            }
            _ if self.archetype.art.is_empty() => {}
            Role::Hero => self.draw_hero(world, atlas),
            Role::Enemy { radius, ref rank } => self.draw_enemy(world, atlas, i32::from(radius) / PIXEL, rank),
            Role::Projectile => {
                let (sprite, style) = directional_sprite(&self.archetype.art, angle, atlas)
                    .unwrap_or((self.sprite_set.sprite(pose, angle).0, SpriteStyle::default()));
                self.push(world, Layer::Air, 7, Primitive::Sprite(sprite.at(self.age_ms), style));
            }
            Role::Loot(rarity) => self.draw_loot(world, atlas, rarity),
            Role::Pickup => self.push(world, Layer::Standing, self.bounce_height(), self.primitive()),
            Role::Corpse => self.draw_corpse(world, atlas),
            Role::Gate | Role::Breakable if self.has_fallen() => self.push(world, Layer::Floor, 0, self.primitive()),
            Role::Gate | Role::Breakable => self.push(world, Layer::Standing, 0, self.primitive()),
            Role::Chest | Role::Shrine | Role::Cage => world.push(Layer::Standing, (at.0, at.1 + 5), self.primitive()),
            Role::Exit | Role::Stairs | Role::Trap => self.push(world, Layer::Floor, 0, self.primitive()),
            Role::Fixture => self.draw_with_shadow(world, 6),
            Role::Effect if self.age_ms < self.sprite_set.sprite(pose, angle).0.duration_ms() => {
                self.push(world, Layer::Air, 0, self.primitive());
            }
            Role::Effect => {}
        }
    }

    fn emits_light(&self) -> bool {
        match self.archetype.role {
            Role::Hero => true,
            Role::Corpse | Role::Shrine | Role::Gate => self.thing.pose != Pose::Open,
            _ => self.thing.pose != Pose::Die,
        }
    }

    fn draw_hero(&self, world: &mut WorldDrawList, atlas: &Atlas) {
        const VANISH_MS: u32 = 600;
        let is_leaving = self.thing.pose == Pose::Open;
        if !is_leaving {
            self.draw_with_shadow(world, 6);
        } else if self.age_ms < VANISH_MS {
            let style = SpriteStyle { flash: Some(colour::WHITE), ..SpriteStyle::default() };
            self.push(
                world,
                Layer::Air,
                (self.age_ms * self.age_ms / 9000) as i32,
                Primitive::Sprite(self.frame().0, style),
            );
        }
        if is_leaving && self.age_ms < 2 * VANISH_MS || self.thing.flags.has(StatusFlags::EXTRACTING) && !is_leaving {
            self.push(
                world,
                Layer::Air,
                0,
                Primitive::Sprite(atlas.sprite("fx.extract").at(self.now_ms), SpriteStyle::default()),
            );
        }
        self.draw_status_icons(world, atlas, 22);
        let is_gone = is_leaving || self.thing.pose == Pose::Die && !self.thing.flags.has(StatusFlags::DOWNED);
        if !self.is_me && !is_gone {
            self.draw_badges(world, atlas);
        }
    }

    fn draw_badges(&self, world: &mut WorldDrawList, atlas: &Atlas) {
        let (flags, (x, y)) = (self.thing.flags, to_pixels(self.thing.position));
        let mut top = y - if flags.has(StatusFlags::DOWNED) { 14 } else { 24 };
        if self.thing.health_lost > 0 && !flags.has(StatusFlags::DOWNED) {
            self.draw_health_bar(
                world,
                y - top - 2,
                if flags.has(StatusFlags::RIVAL) { colour::RED } else { colour::LIME },
            );
            top -= 4;
        }
        let badges = BADGES.iter().filter(|&&(flag, _)| flags.has(flag));
        for (x, (_, art)) in (x + 4 - 4 * badges.clone().count() as i32..).step_by(8).zip(badges) {
            world.push(
                Layer::Air,
                (x, top),
                Primitive::Sprite(atlas.sprite(art).at(self.now_ms), SpriteStyle::default()),
            );
        }
    }

    /// Draws a corpse once its hero's death animation has played. Motes rise from it while it holds loot.
    fn draw_corpse(&self, world: &mut WorldDrawList, atlas: &Atlas) {
        const FALL_MS: u32 = 1400;
        if self.age_ms < FALL_MS {
            return;
        }
        self.push(world, Layer::Standing, 0, self.primitive());
        if self.age_ms - FALL_MS < atlas.sprite("fx.poof").duration_ms() {
            self.push(
                world,
                Layer::Air,
                0,
                Primitive::Sprite(atlas.sprite("fx.poof").at(self.age_ms - FALL_MS), SpriteStyle::default()),
            );
        }
        if self.thing.pose != Pose::Open {
            self.draw_motes(world, 5, 30, colour::CREAM);
        }
    }

    fn draw_motes(&self, world: &mut WorldDrawList, count: i32, height: u32, colour: Colour) {
        let (x, y) = to_pixels(self.thing.position);
        for mote in 0..count {
            let seed = hash_pair(mote, self.thing.id.0.into());
            let rise = ((self.now_ms / 45).wrapping_add(seed) % height) as i32;
            world.push(
                Layer::Air,
                (x + (seed % 13) as i32 - 6, y - 6 - rise),
                Primitive::Block { colour, width: 1, height: 3 },
            );
        }
    }

    fn draw_health_bar(&self, world: &mut WorldDrawList, height: i32, colour: Colour) {
        const BAR_PIXELS: i32 = 14;
        let (x, y) = to_pixels(self.thing.position);
        let (left, top) = (x - BAR_PIXELS / 2, y - height - 4);
        let health = (BAR_PIXELS * i32::from(Thing::MAX_HEALTH_LOST.saturating_sub(self.thing.health_lost))
            / i32::from(Thing::MAX_HEALTH_LOST))
        .max(1);
        world.push(
            Layer::Air,
            (left - 1, top - 1),
            Primitive::Block { colour: colour::INK, width: BAR_PIXELS + 2, height: 4 },
        );
        world.push(Layer::Air, (left, top), Primitive::Block { colour, width: health, height: 2 });
    }

    /// Whether the entity's death or opening animation has finished.
    fn has_fallen(&self) -> bool {
        let Thing { pose, angle, .. } = self.thing;
        matches!(pose, Pose::Die | Pose::Open) && self.age_ms > self.sprite_set.sprite(pose, angle).0.duration_ms()
    }

    /// Draws an enemy. A boss gets no health bar here, because the HUD shows one.
    fn draw_enemy(&self, world: &mut WorldDrawList, atlas: &Atlas, radius: i32, rank: &EnemyRank) {
        if self.thing.pose == Pose::Die {
            return self.push(
                world,
                if self.has_fallen() { Layer::Floor } else { Layer::Standing },
                0,
                self.primitive(),
            );
        }
        self.draw_with_shadow(world, radius);
        let mut height = atlas.frame(self.sprite_set.sprite(Pose::Idle, self.thing.angle).0.nth(0)).anchor.1;
        if self.thing.health_lost > 0 && !matches!(rank, EnemyRank::Boss { .. }) {
            self.draw_health_bar(world, height, colour::RED);
        }
        if let EnemyRank::Elite(art) = rank {
            let primitive = |sprite: Sprite| Primitive::Sprite(sprite.at(self.now_ms), SpriteStyle::default());
            self.push(world, Layer::Decals, 0, primitive(atlas.sprite(art)));
            atlas
                .find_part(art, "badge")
                .into_iter()
                .for_each(|badge| self.push(world, Layer::Air, height + 6, primitive(badge)));
            height += 10;
        }
        self.draw_status_icons(world, atlas, height + 2);
    }

    /// Draws an item hovering in a light of its rarity's colour, with a beam that is taller for each rarity level.
    fn draw_loot(&self, world: &mut WorldDrawList, atlas: &Atlas, rarity: Rarity) {
        let (tint, (x, y)) = (colour::of_rarity(rarity), to_pixels(self.thing.position));
        let lift = self.bounce_height() + [1, 2, 3, 2][(self.now_ms / 220 + u32::from(self.thing.id.0)) as usize % 4];
        let [_, red, green, blue] = tint.to_be_bytes();
        let glow = Glow { colour: [red, green, blue].map(|channel| channel / 3), radius: 2, flicker: false };
        add_light(world, (x, y - 6), glow, 0, self.now_ms);
        self.push(world, Layer::Decals, 0, Primitive::Shadow { radius: 5 });
        self.draw_motes(world, 2 * rarity as i32, 14 + 6 * rarity as u32, tint);
        let frame = self.frame().0;
        for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
            let primitive = Primitive::Sprite(frame, SpriteStyle { flash: Some(tint), ..SpriteStyle::default() });
            world.push_lifted(Layer::Standing, (x + dx, y), lift + dy, primitive);
        }
        self.push(world, Layer::Standing, lift, Primitive::Sprite(frame, SpriteStyle::default()));
        let (sparkle, age) =
            (atlas.sprite("fx.sparkle"), self.now_ms.wrapping_add(u32::from(self.thing.id.0) * 370) % 1600);
        if age < sparkle.duration_ms() {
            world.push(Layer::Air, (x + 4, y - lift - 12), Primitive::Sprite(sparkle.at(age), SpriteStyle::default()));
        }
    }

    fn draw_status_icons(&self, world: &mut WorldDrawList, atlas: &Atlas, height: i32) {
        let active = STATUS_ICONS.iter().filter(|&&(flag, _)| self.thing.flags.has(flag));
        for (lift, (_, art)) in (height + 6..).step_by(8).zip(active) {
            self.push(
                world,
                Layer::Air,
                lift,
                Primitive::Sprite(atlas.sprite(art).at(self.now_ms), SpriteStyle::default()),
            );
        }
    }

    fn draw_with_shadow(&self, world: &mut WorldDrawList, radius: i32) {
        self.push(world, Layer::Decals, 0, Primitive::Shadow { radius });
        self.push(world, Layer::Standing, 0, self.primitive());
    }

    /// Returns the height in pixels of a newly dropped item, which makes one hop and then a smaller one.
    fn bounce_height(&self) -> i32 {
        let hop = |ms: u32, length: u32, height: u32| (4 * height * ms * (length - ms) / (length * length)) as i32;
        match self.age_ms {
            ms @ 0..280 => hop(ms, 280, 14),
            ms @ 280..420 => hop(ms - 280, 140, 4),
            _ => 0,
        }
    }

    fn frame(&self) -> (FrameId, bool) {
        let (sprite, mirrored) = self.sprite_set.sprite(self.thing.pose, self.thing.angle);
        (sprite.at(self.age_ms), mirrored)
    }

    fn primitive(&self) -> Primitive {
        let (frame, mirrored) = self.frame();
        Primitive::Sprite(frame, SpriteStyle { mirrored, upside_down: false, flash: self.flash })
    }

    fn push(&self, world: &mut WorldDrawList, layer: Layer, lift: i32, primitive: Primitive) {
        world.push_lifted(layer, to_pixels(self.thing.position), lift, primitive);
    }
}
