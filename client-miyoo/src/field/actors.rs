//! Draws world entities according to their role: heroes, enemies, projectiles, loot, props and telegraphs.

use protocol::{Figure, Glow, Marks, PIXEL, Ping, Pose, Rank, Rarity, Role, Signal, Thing};

use super::camera::pixel;
use super::costume::{Costume, pointed};
use super::lights::{scramble, shine};
use crate::art::{Atlas, FrameId, Sprite};
use crate::scene::{Colour, Layer, Look, Style, VIEW, World};
use crate::ui::colour;

/// How far outside the view an entity can be and still be drawn. A telegraph can be this long.
const REACH: i32 = 160;
const CONDITIONS: [(Marks, &str); 4] = [
    (Marks::BURNING, "fx.burn"),
    (Marks::POISONED, "fx.poison"),
    (Marks::SLOWED, "fx.slow"),
    (Marks::STUNNED, "fx.stun"),
];

/// The badges drawn side by side above a hero's head.
const BADGES: [(Marks, &str); 4] = [
    (Marks::ALLY, "mark.ally"),
    (Marks::RIVAL, "mark.rival"),
    (Marks::DOWNED, "mark.downed"),
    (Marks::BOT, "mark.bot"),
];

pub fn ping_art(signal: Signal) -> &'static str {
    ["ping.here", "ping.danger", "ping.loot", "ping.exit"][signal as usize]
}

pub(super) fn draw_ping(world: &mut World, ping: &Ping, atlas: &Atlas, now: u32) {
    let ((x, y), look) = (pixel(ping.at.centre()), |art| Look::Sprite(atlas.sprite(art).at(now), Style::default()));
    world.stamp(Layer::Markings, (x, y), look("ping.ring"));
    world.stamp(Layer::Air, (x, y - 2), look(ping_art(ping.signal)));
}

/// Everything needed to draw one entity in one frame.
pub(super) struct Actor<'a> {
    pub thing: Thing,
    pub figure: &'a Figure,
    pub costume: &'a Costume,
    pub is_me: bool,
    /// The time since the entity's pose began.
    pub age_ms: u32,
    pub tick_ms: f32,
    pub flash: Option<Colour>,
    pub now: u32,
}

impl Actor<'_> {
    pub fn draw(&self, world: &mut World, atlas: &Atlas) {
        let (Thing { angle, pose, .. }, at) = (self.thing, pixel(self.thing.position));
        if (at.0 - world.camera.0 - VIEW.0 / 2).abs() > VIEW.0 / 2 + REACH
            || (at.1 - world.camera.1 - VIEW.1 / 2).abs() > VIEW.1 / 2 + REACH
        {
            return;
        }
        if let Some(glow) = self.figure.glow.filter(|_| self.is_alight()) {
            shine(world, (at.0, at.1 - 6), glow, self.thing.id.0.into(), self.now);
        }
        match self.figure.role {
            Role::Warning { shape, ticks } => {
                let progress = (self.age_ms as f32 / (f32::from(ticks.max(1)) * self.tick_ms)).min(1.0);
                world.stamp(Layer::Markings, at, Look::Warning { shape, angle, progress });
            }
            _ if self.figure.art.is_empty() => {}
            Role::Hero => self.hero(world, atlas),
            Role::Foe { radius, ref rank } => self.foe(world, atlas, i32::from(radius) / PIXEL, rank),
            Role::Missile => {
                let (sprite, style) = pointed(&self.figure.art, angle, atlas)
                    .unwrap_or((self.costume.sprite(pose, angle).0, Style::default()));
                self.stamp(world, Layer::Air, 7, Look::Sprite(sprite.at(self.age_ms), style));
            }
            Role::Loot(rarity) => self.loot(world, atlas, rarity),
            Role::Pickup => self.stamp(world, Layer::Standing, self.bounce(), self.look()),
            Role::Corpse => self.corpse(world, atlas),
            Role::Gate | Role::Breakable if self.has_fallen() => self.stamp(world, Layer::Litter, 0, self.look()),
            Role::Gate | Role::Breakable => self.stamp(world, Layer::Standing, 0, self.look()),
            Role::Chest | Role::Shrine | Role::Cage => world.stamp(Layer::Standing, (at.0, at.1 + 5), self.look()),
            Role::Exit | Role::Stairs | Role::Trap => self.stamp(world, Layer::Litter, 0, self.look()),
            Role::Fixture => self.figure_with_shadow(world, 6),
            Role::Effect if self.age_ms < self.costume.sprite(pose, angle).0.duration_ms() => {
                self.stamp(world, Layer::Air, 0, self.look());
            }
            Role::Effect => {}
        }
    }

    fn is_alight(&self) -> bool {
        match self.figure.role {
            Role::Hero => true,
            Role::Corpse | Role::Shrine | Role::Gate => self.thing.pose != Pose::Open,
            _ => self.thing.pose != Pose::Die,
        }
    }

    fn hero(&self, world: &mut World, atlas: &Atlas) {
        const VANISH_MS: u32 = 600;
        let is_leaving = self.thing.pose == Pose::Open;
        if !is_leaving {
            self.figure_with_shadow(world, 6);
        } else if self.age_ms < VANISH_MS {
            let style = Style { flash: Some(colour::WHITE), ..Style::default() };
            self.stamp(
                world,
                Layer::Air,
                (self.age_ms * self.age_ms / 9000) as i32,
                Look::Sprite(self.frame().0, style),
            );
        }
        if is_leaving && self.age_ms < 2 * VANISH_MS || self.thing.marks.has(Marks::EXTRACTING) && !is_leaving {
            self.stamp(world, Layer::Air, 0, Look::Sprite(atlas.sprite("fx.extract").at(self.now), Style::default()));
        }
        self.conditions(world, atlas, 22);
        let is_gone = is_leaving || self.thing.pose == Pose::Die && !self.thing.marks.has(Marks::DOWNED);
        if !self.is_me && !is_gone {
            self.badges(world, atlas);
        }
    }

    fn badges(&self, world: &mut World, atlas: &Atlas) {
        let (marks, (x, y)) = (self.thing.marks, pixel(self.thing.position));
        let mut top = y - if marks.has(Marks::DOWNED) { 14 } else { 24 };
        if self.thing.wounds > 0 && !marks.has(Marks::DOWNED) {
            self.health_bar(world, y - top - 2, if marks.has(Marks::RIVAL) { colour::RED } else { colour::LIME });
            top -= 4;
        }
        let worn = BADGES.iter().filter(|&&(mark, _)| marks.has(mark));
        for (x, (_, art)) in (x + 4 - 4 * worn.clone().count() as i32..).step_by(8).zip(worn) {
            world.stamp(Layer::Air, (x, top), Look::Sprite(atlas.sprite(art).at(self.now), Style::default()));
        }
    }

    /// Draws a corpse once its hero's death animation has played. Motes rise from it while it holds loot.
    fn corpse(&self, world: &mut World, atlas: &Atlas) {
        const FALL_MS: u32 = 1400;
        if self.age_ms < FALL_MS {
            return;
        }
        self.stamp(world, Layer::Standing, 0, self.look());
        if self.age_ms - FALL_MS < atlas.sprite("fx.poof").duration_ms() {
            self.stamp(
                world,
                Layer::Air,
                0,
                Look::Sprite(atlas.sprite("fx.poof").at(self.age_ms - FALL_MS), Style::default()),
            );
        }
        if self.thing.pose != Pose::Open {
            self.motes(world, 5, 30, colour::CREAM);
        }
    }

    fn motes(&self, world: &mut World, count: i32, height: u32, colour: Colour) {
        let (x, y) = pixel(self.thing.position);
        for mote in 0..count {
            let seed = scramble(mote, self.thing.id.0.into());
            let rise = ((self.now / 45).wrapping_add(seed) % height) as i32;
            world.stamp(
                Layer::Air,
                (x + (seed % 13) as i32 - 6, y - 6 - rise),
                Look::Block { colour, width: 1, height: 3 },
            );
        }
    }

    fn health_bar(&self, world: &mut World, height: i32, colour: Colour) {
        const BAR: i32 = 14;
        let (x, y) = pixel(self.thing.position);
        let (left, top) = (x - BAR / 2, y - height - 4);
        let health = (BAR * i32::from(Thing::SLAIN.saturating_sub(self.thing.wounds)) / i32::from(Thing::SLAIN)).max(1);
        world.stamp(Layer::Air, (left - 1, top - 1), Look::Block { colour: colour::INK, width: BAR + 2, height: 4 });
        world.stamp(Layer::Air, (left, top), Look::Block { colour, width: health, height: 2 });
    }

    /// Whether the entity's death or opening animation has finished.
    fn has_fallen(&self) -> bool {
        let Thing { pose, angle, .. } = self.thing;
        matches!(pose, Pose::Die | Pose::Open) && self.age_ms > self.costume.sprite(pose, angle).0.duration_ms()
    }

    /// Draws an enemy. A boss gets no health bar here, because the HUD shows one.
    fn foe(&self, world: &mut World, atlas: &Atlas, radius: i32, rank: &Rank) {
        if self.thing.pose == Pose::Die {
            return self.stamp(world, if self.has_fallen() { Layer::Litter } else { Layer::Standing }, 0, self.look());
        }
        self.figure_with_shadow(world, radius);
        let mut height = atlas.frame(self.costume.sprite(Pose::Idle, self.thing.angle).0.nth(0)).anchor.1;
        if self.thing.wounds > 0 && !matches!(rank, Rank::Boss { .. }) {
            self.health_bar(world, height, colour::RED);
        }
        if let Rank::Elite(art) = rank {
            let look = |sprite: Sprite| Look::Sprite(sprite.at(self.now), Style::default());
            self.stamp(world, Layer::Markings, 0, look(atlas.sprite(art)));
            atlas
                .find_part(art, "badge")
                .into_iter()
                .for_each(|badge| self.stamp(world, Layer::Air, height + 6, look(badge)));
            height += 10;
        }
        self.conditions(world, atlas, height + 2);
    }

    /// Draws an item hovering in a light of its rarity's colour, with a beam that is taller for each rarity level.
    fn loot(&self, world: &mut World, atlas: &Atlas, rarity: Rarity) {
        let (tint, (x, y)) = (colour::of(rarity), pixel(self.thing.position));
        let lift = self.bounce() + [1, 2, 3, 2][(self.now / 220 + u32::from(self.thing.id.0)) as usize % 4];
        let [_, red, green, blue] = tint.to_be_bytes();
        let glow = Glow { colour: [red, green, blue].map(|channel| channel / 3), radius: 2, flicker: false };
        shine(world, (x, y - 6), glow, 0, self.now);
        self.stamp(world, Layer::Markings, 0, Look::Shadow { radius: 5 });
        self.motes(world, 2 * rarity as i32, 14 + 6 * rarity as u32, tint);
        let frame = self.frame().0;
        for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
            let look = Look::Sprite(frame, Style { flash: Some(tint), ..Style::default() });
            world.raise(Layer::Standing, (x + dx, y), lift + dy, look);
        }
        self.stamp(world, Layer::Standing, lift, Look::Sprite(frame, Style::default()));
        let (sparkle, age) =
            (atlas.sprite("fx.sparkle"), self.now.wrapping_add(u32::from(self.thing.id.0) * 370) % 1600);
        if age < sparkle.duration_ms() {
            world.stamp(Layer::Air, (x + 4, y - lift - 12), Look::Sprite(sparkle.at(age), Style::default()));
        }
    }

    fn conditions(&self, world: &mut World, atlas: &Atlas, height: i32) {
        let suffered = CONDITIONS.iter().filter(|&&(mark, _)| self.thing.marks.has(mark));
        for (lift, (_, art)) in (height + 6..).step_by(8).zip(suffered) {
            self.stamp(world, Layer::Air, lift, Look::Sprite(atlas.sprite(art).at(self.now), Style::default()));
        }
    }

    fn figure_with_shadow(&self, world: &mut World, radius: i32) {
        self.stamp(world, Layer::Markings, 0, Look::Shadow { radius });
        self.stamp(world, Layer::Standing, 0, self.look());
    }

    /// Returns the height in pixels of a newly dropped item, which makes one hop and then a smaller one.
    fn bounce(&self) -> i32 {
        let hop = |ms: u32, length: u32, height: u32| (4 * height * ms * (length - ms) / (length * length)) as i32;
        match self.age_ms {
            ms @ 0..280 => hop(ms, 280, 14),
            ms @ 280..420 => hop(ms - 280, 140, 4),
            _ => 0,
        }
    }

    fn frame(&self) -> (FrameId, bool) {
        let (sprite, mirrored) = self.costume.sprite(self.thing.pose, self.thing.angle);
        (sprite.at(self.age_ms), mirrored)
    }

    fn look(&self) -> Look {
        let (frame, mirrored) = self.frame();
        Look::Sprite(frame, Style { mirrored, upside_down: false, flash: self.flash })
    }

    fn stamp(&self, world: &mut World, layer: Layer, lift: i32, look: Look) {
        world.raise(layer, pixel(self.thing.position), lift, look);
    }
}
