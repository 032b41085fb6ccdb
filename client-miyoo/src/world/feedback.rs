//! Hit feedback: turns game events and entity changes into effects, particles, numbers, sounds and rumble.

use protocol::{
    Angle, Currency, CurrencyAmount, EnemyRank, GameEvent, Move, NoticeKind, PIXEL, Point, Pose, Replica, Role,
    SIGHT_RANGE, StatusFlags, TILE, Thing,
};

use super::interpolation::SnapshotBuffer;
use super::state::WorldState;
use super::view::{EffectKind, VisualEffect};
use crate::audio::{AudioQueue, Sound};
use crate::gfx::effects::{Effects, Number};
use crate::ui::colour::{self, AETHER, ASH, BLOOD, CORAL, CREAM, FLAME, GOLD, LIME, RED, SILVER, SKY, WHITE};
use crate::ui::{Toasts, currency};

/// The height above the feet at which a floating number starts, in world units.
const NUMBER_HEIGHT: i32 = 28 * PIXEL;
const BOSS_NUMBER_HEIGHT: i32 = 62 * PIXEL;
/// The distance within which a sound plays at full volume, in world units.
const FULL_VOLUME_RANGE: i32 = 3 * TILE;
/// When another hero first appears, the sound of its pose is played only if the pose began within this many ticks.
const MAX_POSE_AGE_TICKS: u32 = 6;
const STATUS_EFFECTS: StatusFlags =
    StatusFlags::BURNING.union(StatusFlags::POISONED).union(StatusFlags::SLOWED).union(StatusFlags::STUNNED);

pub(super) struct Feedback<'a> {
    replica: &'a Replica,
    snapshots: &'a SnapshotBuffer,
    /// The drawn position of the player's hero, or of the teammate being spectated.
    hero: Point,
    effects: &'a mut Effects,
    new_effects: &'a mut Vec<VisualEffect>,
    sound: &'a mut AudioQueue,
}

impl<'a> Feedback<'a> {
    pub fn new(state: &'a mut WorldState, replica: &'a Replica, sound: &'a mut AudioQueue) -> Self {
        let hero = state.focus(replica);
        let WorldState { snapshots, effects, new_effects, .. } = state;
        Self { replica, snapshots, hero, effects, new_effects, sound }
    }

    /// Plays an event's feedback as soon as it arrives, at the positions that are being drawn.
    pub fn on_event(&mut self, event: &GameEvent, toasts: &mut Toasts) {
        match *event {
            GameEvent::Hit { target, amount, .. } if target == self.replica.status().me => self.on_hero_hit(amount),
            GameEvent::Hit { target, amount, is_critical: critical, is_own_hit: mine } => {
                if let Some(thing) = self.snapshots.shown().iter().find(|thing| thing.id == target) {
                    self.on_target_hit(thing, amount, critical, mine);
                }
            }
            GameEvent::Healed(amount) => {
                self.effects.spawn_number(Number::gain(amount.into(), LIME), self.hero, NUMBER_HEIGHT);
                self.start_effect(EffectKind::Heal, self.hero);
            }
            GameEvent::Gained(CurrencyAmount { currency, amount }) => {
                self.effects.spawn_number(Number::gain(amount, currency::colour(currency)), self.hero, NUMBER_HEIGHT);
                self.sound.play(match currency {
                    Currency::Crux | Currency::Bank | Currency::Token => Sound::Coin,
                    Currency::Aether | Currency::Core => Sound::Aether,
                    Currency::Potion => Sound::Pickup,
                });
            }
            GameEvent::Notice { ref text, kind, rarity } => {
                toasts.show(text, rarity.map(colour::of_rarity));
                self.sound.play(kind.sound());
                match kind {
                    NoticeKind::LevelUp | NoticeKind::Boon => self.start_effect(EffectKind::PowerUp, self.hero),
                    NoticeKind::CaveInStage | NoticeKind::FinalStage => {
                        self.effects.start_shake(420);
                        self.sound.rumble(500);
                    }
                    _ => {}
                }
            }
            // The other events belong to modes that have their own view.
            _ => {}
        }
    }

    /// Plays the feedback for a move of the player's own hero, on the frame of the press.
    pub fn on_own_move(&mut self, which: Move, angle: Angle) {
        self.sound.play(&self.replica.loadout().actions[which as usize].sound);
        self.start_effect(EffectKind::OwnMove(which, angle), self.hero);
        if which.is_weapon_attack()
            && let Some(me) = self.replica.thing(self.replica.status().me)
        {
            self.start_trail(&Thing { position: self.hero, angle, ..*me });
        }
        match which {
            Move::Ability => self.effects.start_shake(140),
            Move::Finisher => {
                self.effects.start_shake(70);
                self.sound.rumble(40);
            }
            Move::Attack | Move::Dodge | Move::Skill => {}
        }
    }

    pub fn on_footstep(&mut self) {
        self.sound.play(Sound::Step);
    }

    /// Shakes the ground under a hero who stands where the roof is about to fall.
    pub fn on_tremor(&mut self) {
        self.sound.play(Sound::Tremor);
        self.sound.rumble(120);
        self.effects.start_shake(210);
    }

    /// Plays the feedback for every entity that has appeared or changed since the previous frame.
    pub fn on_entities_interpolated(&mut self) {
        for (before, thing) in self.snapshots.changes() {
            match before {
                Some(before) => self.on_change(before, thing),
                None => self.on_appear(thing),
            }
        }
    }

    fn on_appear(&mut self, thing: &Thing) {
        let Some(archetype) = self.replica.archetype(thing.archetype) else { return };
        // The server first sends a rival behind a wall when that rival makes a noise, so the noise is played on
        // appearance.
        let is_noisy_hero = archetype.role == Role::Hero && self.replica.tick() <= thing.pose_tick + MAX_POSE_AGE_TICKS;
        for (pose, sound) in &archetype.sounds {
            if archetype.role == Role::Effect || is_noisy_hero && *pose == thing.pose {
                self.play_at(sound, thing.position);
            }
        }
    }

    fn on_change(&mut self, before: &Thing, thing: &Thing) {
        let is_me = thing.id == self.replica.status().me;
        if is_me {
            self.on_own_status(before.flags, thing.flags);
        }
        let is_predicted = is_me && !matches!(thing.pose, Pose::Die | Pose::Open);
        let is_new_pose = before.pose != thing.pose || before.pose_tick != thing.pose_tick;
        if is_new_pose && !is_predicted {
            self.on_new_pose(thing);
        }
    }

    fn on_own_status(&mut self, before: StatusFlags, now: StatusFlags) {
        match (before.has(StatusFlags::EXTRACTING), now.has(StatusFlags::EXTRACTING)) {
            (false, true) => self.sound.play(Sound::ExtractStart),
            (true, false) => self.sound.stop(Sound::ExtractStart),
            _ => {}
        }
        if (now - before).intersects(STATUS_EFFECTS) {
            self.sound.play(Sound::Ailing);
        }
    }

    fn on_new_pose(&mut self, thing: &Thing) {
        let Some(archetype) = self.replica.archetype(thing.archetype) else { return };
        let at = thing.position;
        if let Some((_, sound)) = archetype.sounds.iter().find(|(pose, _)| *pose == thing.pose) {
            self.play_at(sound, at);
        }
        if archetype.effects.iter().any(|(pose, _)| *pose == thing.pose) {
            self.start_effect(EffectKind::Pose(thing.archetype, thing.pose, thing.angle), at);
        }
        match (&archetype.role, thing.pose) {
            (Role::Enemy { rank: EnemyRank::Boss { .. } | EnemyRank::Hunter, .. }, Pose::Die) => {
                self.effects.spawn_burst(at, 90, None, &[GOLD, FLAME, WHITE]);
                self.effects.start_hit_stop(160);
                self.effects.start_shake(500);
                self.sound.rumble(400);
            }
            (Role::Enemy { rank: EnemyRank::Boss { .. }, .. }, Pose::Attack) => self.effects.start_shake(140),
            (Role::Breakable, Pose::Die) => self.effects.spawn_burst(at, 8, None, &[CREAM, SILVER]),
            (Role::CrackedWall, Pose::Die) => {
                self.effects.spawn_burst(at, 20, None, &[ASH, SILVER]);
                self.effects.start_shake(140);
            }
            (Role::Shrine, Pose::Open) => self.start_effect(EffectKind::PowerUp, self.hero),
            (Role::Enemy { .. }, Pose::Die) => {
                self.start_effect(EffectKind::EnemyDeath, at);
                self.effects.spawn_burst(at, 10, None, &[SILVER, CREAM]);
            }
            (Role::Chest | Role::Cage | Role::Offer(_), Pose::Open) => {
                self.effects.spawn_burst(at, 18, None, &[GOLD, CREAM, WHITE])
            }
            (Role::Hero, Pose::Attack | Pose::Finisher) => self.start_trail(thing),
            (Role::Hero, Pose::Open) => {
                self.effects.spawn_burst(at, 40, None, &[AETHER, SKY, WHITE]);
                self.play_at(Sound::Extract, at);
            }
            _ => {}
        }
    }

    fn on_target_hit(&mut self, target: &Thing, amount: u16, is_critical: bool, is_mine: bool) {
        let at = target.position;
        let away = is_mine.then(|| self.hero.angle_to(at));
        self.effects.start_flash(target.id, WHITE);
        self.effects.spawn_burst(at, if is_critical { 16 } else { 8 }, away, &[WHITE, GOLD, FLAME]);
        self.start_effect(if is_critical { EffectKind::CriticalHit } else { EffectKind::Hit }, at);

        let role = self.replica.archetype(target.archetype).map(|archetype| &archetype.role);
        let is_boss = matches!(role, Some(Role::Enemy { rank: EnemyRank::Boss { .. }, .. }));
        let amount = u32::from(amount);
        let number = if is_critical { Number::unsigned(amount, GOLD).large() } else { Number::unsigned(amount, WHITE) };
        self.effects.spawn_number(number, at, if is_boss { BOSS_NUMBER_HEIGHT } else { NUMBER_HEIGHT });

        self.play_at(if is_critical { Sound::Crit } else { Sound::Hit }, at);
        if is_mine {
            self.effects.start_hit_stop(if is_critical { 85 } else { 50 });
            self.effects.start_shake(if is_critical { 140 } else { 60 });
        }
    }

    fn on_hero_hit(&mut self, amount: u16) {
        self.effects.start_flash(self.replica.status().me, CORAL);
        self.effects.spawn_burst(self.hero, 12, None, &[RED, BLOOD, CORAL]);
        self.effects.start_hit_stop(60);
        self.effects.start_shake(210);
        self.effects.start_hero_hurt();
        self.effects.spawn_number(Number::loss(amount.into(), CORAL), self.hero, NUMBER_HEIGHT);
        self.sound.play(Sound::Hurt);
        self.sound.rumble(90);
    }

    fn start_trail(&mut self, hero: &Thing) {
        if self.replica.archetype(hero.archetype).is_some_and(|archetype| !archetype.trail.is_empty()) {
            self.start_effect(EffectKind::Trail(hero.archetype, hero.angle), hero.position);
        }
    }

    fn start_effect(&mut self, kind: EffectKind, position: Point) {
        self.new_effects.push(VisualEffect { kind, position });
    }

    /// Plays a positional sound: at full volume nearby, fading to silence at the edge of sight.
    fn play_at(&mut self, sound: impl AsRef<str>, source: Point) {
        let percent = 100 * (SIGHT_RANGE - self.hero.distance(source)) / (SIGHT_RANGE - FULL_VOLUME_RANGE);
        self.sound.play_at_volume(sound, percent.clamp(0, 100) as u8);
    }
}
