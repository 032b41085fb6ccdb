//! Hit feedback: turns game events and entity changes into particles, numbers, sounds and rumble.

use protocol::{
    Angle, Cue, Currency, Marks, Move, PIXEL, Point, Pose, Price, Rank, Replica, Role, SIGHT_RANGE, TILE, Thing,
};

use super::camera::pixel;
use super::costume::pointed;
use crate::art::Atlas;
use crate::audio::Soundtrack;
use crate::effects::{Effects, Flourish, Number};
use crate::scene::Style;
use crate::ui::colour::{self, AETHER, BLOOD, CORAL, CREAM, FLAME, GOLD, LIME, RED, SILVER, SKY, WHITE};
use crate::ui::{Pen, Toasts, purse};

/// The height of a character's chest above its feet.
const CHEST: i32 = 8;
/// The height above the feet at which a floating number starts.
const OVERHEAD: i32 = 28;
/// How much higher a floating number starts over a boss, in sub-pixels.
const BOSS_HEIGHT: i32 = 34 * PIXEL;
/// The distance from a hero to the tip of a bow or staff, in sub-pixels.
const ARM: i32 = 10 * PIXEL;
/// The maximum age of a pose whose sound is still played when its hero first appears.
const FRESH_TICKS: u32 = 6;
const AILMENTS: Marks = Marks(Marks::BURNING.0 | Marks::POISONED.0 | Marks::SLOWED.0 | Marks::STUNNED.0);

pub(super) struct Feedback<'a> {
    pub replica: &'a Replica,
    pub atlas: &'a Atlas,
    /// The drawn position of the player's hero.
    pub hero: Point,
    pub effects: &'a mut Effects,
    pub sound: &'a mut Soundtrack,
}

impl Feedback<'_> {
    /// Plays an event's feedback as soon as it arrives, at the interpolated positions in `shown`.
    pub fn cue(&mut self, cue: &Cue, shown: &[Thing], toasts: &mut Toasts) {
        match *cue {
            Cue::Hit { target, amount, .. } if target == self.replica.status().me => self.suffer(amount),
            Cue::Hit { target, amount, critical, mine } => {
                if let Some(thing) = shown.iter().find(|thing| thing.id == target) {
                    self.strike(thing, amount, critical, mine);
                }
            }
            Cue::Healed(amount) => {
                self.number(self.hero, "+", amount.into(), Pen::of(LIME));
                self.flourish("fx.heal", None, CHEST);
            }
            Cue::Gained(Price { currency, amount }) => {
                self.number(self.hero, "+", amount, Pen::of(purse::colour(currency)));
                self.sound.play(match currency {
                    Currency::Crux | Currency::Bank | Currency::Token => "coin",
                    Currency::Aether | Currency::Core => "aether",
                    Currency::Potion => "pickup",
                });
            }
            Cue::Battle(_) | Cue::Candy(_) => {}
            Cue::Notice { ref text, ref sound, rarity } => {
                toasts.say(text, rarity.map(colour::of));
                self.sound.play(sound);
                if sound == "level_up" {
                    self.flourish("fx.levelup", None, 0);
                }
            }
        }
    }

    /// Plays the feedback for a move of the player's own hero, on the frame of the press.
    pub fn own_move(&mut self, which: Move, angle: Angle) {
        let action = &self.replica.loadout().actions[which as usize];
        self.sound.play(&action.sound);
        match (pointed(&action.effect, angle, self.atlas), which) {
            (Some((sprite, style)), _) => self.effects.flourish(Flourish { sprite, style, at: None, lift: CHEST - 2 }),
            (None, Move::Attack) => self.flourish(&action.effect, Some(self.hero + angle.times(ARM)), CHEST),
            (None, Move::Dodge | Move::Skill) => self.flourish(&action.effect, Some(self.hero), 0),
            (None, Move::Ability) => {
                self.flourish(&action.effect, Some(self.hero), 0);
                self.effects.jolt(0, 140);
            }
        }
    }

    pub fn footstep(&mut self) {
        self.sound.play("step");
    }

    /// Plays the sounds of an entity that was not shown in the previous frame.
    pub fn appearance(&mut self, thing: &Thing) {
        let Some(figure) = self.replica.figure(thing.figure) else { return };
        // A rival behind a wall is first sent when it makes a noise.
        let is_noisy_hero = figure.role == Role::Hero && self.replica.tick() <= thing.since + FRESH_TICKS;
        for (pose, sound) in &figure.sounds {
            if figure.role == Role::Effect || is_noisy_hero && *pose == thing.pose {
                self.play_at(sound, thing.position);
            }
        }
    }

    /// Plays the feedback for the changes in one entity since the previous frame.
    pub fn change(&mut self, before: &Thing, thing: &Thing) {
        let is_me = thing.id == self.replica.status().me;
        if is_me && thing.marks.has(Marks::EXTRACTING) != before.marks.has(Marks::EXTRACTING) {
            let turn = if thing.marks.has(Marks::EXTRACTING) { Soundtrack::play } else { Soundtrack::stop };
            turn(self.sound, "extract_start");
        }
        if is_me && Marks(thing.marks.0 & !before.marks.0).has(AILMENTS) {
            self.sound.play("ailing");
        }
        let is_predicted = is_me && !matches!(thing.pose, Pose::Die | Pose::Open);
        if (before.pose, before.since) == (thing.pose, thing.since) || is_predicted {
            return;
        }
        let Some(figure) = self.replica.figure(thing.figure) else { return };
        if let Some((_, sound)) = figure.sounds.iter().find(|(pose, _)| *pose == thing.pose) {
            self.play_at(sound, thing.position);
        }
        let at = pixel(thing.position);
        if let Some((_, art)) = figure.effects.iter().find(|(pose, _)| *pose == thing.pose) {
            match pointed(art, thing.angle, self.atlas) {
                Some((sprite, style)) => {
                    self.effects.flourish(Flourish { sprite, style, at: Some(at), lift: CHEST - 2 })
                }
                None => self.flourish(art, Some(thing.position), 0),
            }
        }
        match (&figure.role, thing.pose) {
            (Role::Foe { rank: Rank::Boss { .. }, .. }, Pose::Die) => {
                self.effects.burst(at, 90, None, &[GOLD, FLAME, WHITE]);
                self.effects.jolt(160, 500);
                self.sound.rumble(400);
            }
            (Role::Foe { rank: Rank::Boss { .. }, .. }, Pose::Attack) => self.effects.jolt(0, 140),
            (Role::Breakable, Pose::Die) => self.effects.burst(at, 8, None, &[CREAM, SILVER]),
            (Role::Shrine, Pose::Open) => self.flourish("fx.levelup", None, 0),
            (Role::Foe { .. }, Pose::Die) => {
                self.flourish("fx.poof", Some(thing.position), 0);
                self.effects.burst(at, 10, None, &[SILVER, CREAM]);
            }
            (Role::Chest | Role::Cage, Pose::Open) => self.effects.burst(at, 18, None, &[GOLD, CREAM, WHITE]),
            (Role::Hero, Pose::Open) => {
                self.effects.burst(at, 40, None, &[AETHER, SKY, WHITE]);
                self.play_at("extract", thing.position);
            }
            _ => {}
        }
    }

    fn strike(&mut self, target: &Thing, amount: u16, critical: bool, mine: bool) {
        let away = mine.then(|| self.hero.angle_to(target.position));
        let (art, sound, sparks, pen) =
            if critical { ("fx.crit", "crit", 16, Pen::of(GOLD).large()) } else { ("fx.hit", "hit", 8, Pen::PLAIN) };
        self.effects.start_flash(target.id, WHITE);
        self.effects.burst(pixel(target.position), sparks, away, &[WHITE, GOLD, FLAME]);
        self.flourish(art, Some(target.position), CHEST);
        let role = self.replica.figure(target.figure).map(|figure| &figure.role);
        let lift = if matches!(role, Some(Role::Foe { rank: Rank::Boss { .. }, .. })) { BOSS_HEIGHT } else { 0 };
        self.number(target.position - Point::new(0, lift), "", amount.into(), pen);
        self.play_at(sound, target.position);
        if mine {
            self.effects.jolt(if critical { 85 } else { 50 }, if critical { 140 } else { 60 });
        }
    }

    fn suffer(&mut self, amount: u16) {
        self.effects.start_flash(self.replica.status().me, CORAL);
        self.effects.burst(pixel(self.hero), 12, None, &[RED, BLOOD, CORAL]);
        self.effects.jolt(60, 210);
        self.effects.hurt_hero();
        self.number(self.hero, "-", amount.into(), Pen::of(CORAL));
        self.sound.play("hurt");
        self.sound.rumble(90);
    }

    fn number(&mut self, over: Point, sign: &'static str, amount: u32, pen: Pen) {
        let (x, y) = pixel(over);
        self.effects.number(Number { sign, amount, pen, at: (x, y - OVERHEAD) });
    }

    fn flourish(&mut self, art: &str, at: Option<Point>, lift: i32) {
        if let Some(sprite) = self.atlas.find(art) {
            self.effects.flourish(Flourish { sprite, style: Style::default(), at: at.map(pixel), lift });
        }
    }

    /// Plays a positional sound: at full volume nearby, fading to silence at the edge of sight.
    fn play_at(&mut self, sound: &str, source: Point) {
        let percent = 100 * (SIGHT_RANGE - self.hero.distance(source)) / (SIGHT_RANGE - 3 * TILE);
        self.sound.play_softly(sound, percent.clamp(0, 100) as u8);
    }
}
