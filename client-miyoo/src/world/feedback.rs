//! Hit feedback: turns game events and entity changes into particles, numbers, sounds and rumble.

use protocol::{
    Angle, Currency, EnemyRank, GameEvent, Move, NoticeKind, PIXEL, Point, Pose, Price, Replica, Role, SIGHT_RANGE,
    StatusFlags, TILE, Thing,
};

use super::camera::to_pixels;
use super::sprites::directional_sprite;
use crate::audio::{AudioQueue, Sound};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::SpriteStyle;
use crate::gfx::effects::{Effects, FloatingNumber, OneShotSprite};
use crate::ui::colour::{self, AETHER, BLOOD, CORAL, CREAM, FLAME, GOLD, LIME, RED, SILVER, SKY, WHITE};
use crate::ui::{TextStyle, Toasts, currency};

/// The height of a character's chest above its feet.
const CHEST_HEIGHT_PIXELS: i32 = 8;
/// The height above the feet at which a floating number starts.
const NUMBER_HEIGHT_PIXELS: i32 = 28;
/// How much higher a floating number starts over a boss, in sub-pixels.
const BOSS_NUMBER_LIFT: i32 = 34 * PIXEL;
/// The distance from a hero to the tip of a bow or staff, in sub-pixels.
const WEAPON_OFFSET: i32 = 10 * PIXEL;
/// The maximum age of a pose whose sound is still played when its hero first appears.
const MAX_POSE_AGE_TICKS: u32 = 6;
const STATUS_EFFECTS: StatusFlags =
    StatusFlags(StatusFlags::BURNING.0 | StatusFlags::POISONED.0 | StatusFlags::SLOWED.0 | StatusFlags::STUNNED.0);

pub(super) struct Feedback<'a> {
    pub replica: &'a Replica,
    pub atlas: &'a Atlas,
    /// The drawn position of the player's hero.
    pub hero: Point,
    pub effects: &'a mut Effects,
    pub sound: &'a mut AudioQueue,
}

impl Feedback<'_> {
    /// Plays an event's feedback as soon as it arrives, at the interpolated positions in `shown`.
    pub fn on_event(&mut self, event: &GameEvent, shown: &[Thing], toasts: &mut Toasts) {
        match *event {
            GameEvent::Hit { target, amount, .. } if target == self.replica.status().me => self.on_hero_hit(amount),
            GameEvent::Hit { target, amount, critical, mine } => {
                if let Some(thing) = shown.iter().find(|thing| thing.id == target) {
                    self.on_target_hit(thing, amount, critical, mine);
                }
            }
            GameEvent::Healed(amount) => {
                self.spawn_number(self.hero, "+", amount.into(), TextStyle::new(LIME));
                self.spawn_sprite("fx.heal", None, CHEST_HEIGHT_PIXELS);
            }
            GameEvent::Gained(Price { currency, amount }) => {
                self.spawn_number(self.hero, "+", amount, TextStyle::new(currency::colour(currency)));
                self.sound.play(match currency {
                    Currency::Crux | Currency::Bank | Currency::Token => Sound::Coin,
                    Currency::Aether | Currency::Core => Sound::Aether,
                    Currency::Potion => Sound::Pickup,
                });
            }
            GameEvent::Battle(_) | GameEvent::Candy(_) => {}
            GameEvent::Notice { ref text, kind, rarity } => {
                toasts.show(text, rarity.map(colour::of_rarity));
                self.sound.play(kind.sound());
                if kind == NoticeKind::LevelUp {
                    self.spawn_sprite("fx.levelup", None, 0);
                }
            }
        }
    }

    /// Plays the feedback for a move of the player's own hero, on the frame of the press.
    pub fn on_own_move(&mut self, which: Move, angle: Angle) {
        let action = &self.replica.loadout().actions[which as usize];
        self.sound.play(&action.sound);
        match (directional_sprite(&action.effect, angle, self.atlas), which) {
            (Some((sprite, style)), _) => {
                self.effects.spawn_sprite(OneShotSprite { sprite, style, at: None, lift: CHEST_HEIGHT_PIXELS - 2 })
            }
            (None, Move::Attack) => {
                self.spawn_sprite(&action.effect, Some(self.hero + angle.vector(WEAPON_OFFSET)), CHEST_HEIGHT_PIXELS)
            }
            (None, Move::Dodge | Move::Skill) => self.spawn_sprite(&action.effect, Some(self.hero), 0),
            (None, Move::Ability) => {
                self.spawn_sprite(&action.effect, Some(self.hero), 0);
                self.effects.add_shake(0, 140);
            }
        }
    }

    pub fn on_footstep(&mut self) {
        self.sound.play(Sound::Step);
    }

    /// Plays the sounds of an entity that was not shown in the previous frame.
    pub fn on_appear(&mut self, thing: &Thing) {
        let Some(archetype) = self.replica.archetype(thing.archetype) else { return };
        // A rival behind a wall is first sent when it makes a noise.
        let is_noisy_hero = archetype.role == Role::Hero && self.replica.tick() <= thing.pose_tick + MAX_POSE_AGE_TICKS;
        for (pose, sound) in &archetype.sounds {
            if archetype.role == Role::Effect || is_noisy_hero && *pose == thing.pose {
                self.play_at(sound, thing.position);
            }
        }
    }

    /// Plays the feedback for the changes in one entity since the previous frame.
    pub fn on_change(&mut self, before: &Thing, thing: &Thing) {
        let is_me = thing.id == self.replica.status().me;
        if is_me && thing.flags.has(StatusFlags::EXTRACTING) != before.flags.has(StatusFlags::EXTRACTING) {
            let play_or_stop =
                if thing.flags.has(StatusFlags::EXTRACTING) { AudioQueue::play } else { AudioQueue::stop };
            play_or_stop(self.sound, "extract_start");
        }
        if is_me && StatusFlags(thing.flags.0 & !before.flags.0).has(STATUS_EFFECTS) {
            self.sound.play(Sound::Ailing);
        }
        let is_predicted = is_me && !matches!(thing.pose, Pose::Die | Pose::Open);
        if (before.pose, before.pose_tick) == (thing.pose, thing.pose_tick) || is_predicted {
            return;
        }
        let Some(archetype) = self.replica.archetype(thing.archetype) else { return };
        if let Some((_, sound)) = archetype.sounds.iter().find(|(pose, _)| *pose == thing.pose) {
            self.play_at(sound, thing.position);
        }
        let at = to_pixels(thing.position);
        if let Some((_, art)) = archetype.effects.iter().find(|(pose, _)| *pose == thing.pose) {
            match directional_sprite(art, thing.angle, self.atlas) {
                Some((sprite, style)) => self.effects.spawn_sprite(OneShotSprite {
                    sprite,
                    style,
                    at: Some(at),
                    lift: CHEST_HEIGHT_PIXELS - 2,
                }),
                None => self.spawn_sprite(art, Some(thing.position), 0),
            }
        }
        match (&archetype.role, thing.pose) {
            (Role::Enemy { rank: EnemyRank::Boss { .. }, .. }, Pose::Die) => {
                self.effects.spawn_burst(at, 90, None, &[GOLD, FLAME, WHITE]);
                self.effects.add_shake(160, 500);
                self.sound.rumble(400);
            }
            (Role::Enemy { rank: EnemyRank::Boss { .. }, .. }, Pose::Attack) => self.effects.add_shake(0, 140),
            (Role::Breakable, Pose::Die) => self.effects.spawn_burst(at, 8, None, &[CREAM, SILVER]),
            (Role::Shrine, Pose::Open) => self.spawn_sprite("fx.levelup", None, 0),
            (Role::Enemy { .. }, Pose::Die) => {
                self.spawn_sprite("fx.poof", Some(thing.position), 0);
                self.effects.spawn_burst(at, 10, None, &[SILVER, CREAM]);
            }
            (Role::Chest | Role::Cage, Pose::Open) => self.effects.spawn_burst(at, 18, None, &[GOLD, CREAM, WHITE]),
            (Role::Hero, Pose::Open) => {
                self.effects.spawn_burst(at, 40, None, &[AETHER, SKY, WHITE]);
                self.play_at("extract", thing.position);
            }
            _ => {}
        }
    }

    fn on_target_hit(&mut self, target: &Thing, amount: u16, critical: bool, mine: bool) {
        let away = mine.then(|| self.hero.angle_to(target.position));
        let (art, sound, particles, text_style) = if critical {
            ("fx.crit", "crit", 16, TextStyle::new(GOLD).large())
        } else {
            ("fx.hit", "hit", 8, TextStyle::PLAIN)
        };
        self.effects.start_flash(target.id, WHITE);
        self.effects.spawn_burst(to_pixels(target.position), particles, away, &[WHITE, GOLD, FLAME]);
        self.spawn_sprite(art, Some(target.position), CHEST_HEIGHT_PIXELS);
        let role = self.replica.archetype(target.archetype).map(|archetype| &archetype.role);
        let lift =
            if matches!(role, Some(Role::Enemy { rank: EnemyRank::Boss { .. }, .. })) { BOSS_NUMBER_LIFT } else { 0 };
        self.spawn_number(target.position - Point::new(0, lift), "", amount.into(), text_style);
        self.play_at(sound, target.position);
        if mine {
            self.effects.add_shake(if critical { 85 } else { 50 }, if critical { 140 } else { 60 });
        }
    }

    fn on_hero_hit(&mut self, amount: u16) {
        self.effects.start_flash(self.replica.status().me, CORAL);
        self.effects.spawn_burst(to_pixels(self.hero), 12, None, &[RED, BLOOD, CORAL]);
        self.effects.add_shake(60, 210);
        self.effects.start_hero_hurt();
        self.spawn_number(self.hero, "-", amount.into(), TextStyle::new(CORAL));
        self.sound.play(Sound::Hurt);
        self.sound.rumble(90);
    }

    fn spawn_number(&mut self, over: Point, sign: &'static str, amount: u32, text_style: TextStyle) {
        let (x, y) = to_pixels(over);
        self.effects.spawn_number(FloatingNumber { sign, amount, text_style, at: (x, y - NUMBER_HEIGHT_PIXELS) });
    }

    fn spawn_sprite(&mut self, art: &str, at: Option<Point>, lift: i32) {
        if let Some(sprite) = self.atlas.find(art) {
            self.effects.spawn_sprite(OneShotSprite {
                sprite,
                style: SpriteStyle::default(),
                at: at.map(to_pixels),
                lift,
            });
        }
    }

    /// Plays a positional sound: at full volume nearby, fading to silence at the edge of sight.
    fn play_at(&mut self, sound: &str, source: Point) {
        let percent = 100 * (SIGHT_RANGE - self.hero.distance(source)) / (SIGHT_RANGE - 3 * TILE);
        self.sound.play_at_volume(sound, percent.clamp(0, 100) as u8);
    }
}
