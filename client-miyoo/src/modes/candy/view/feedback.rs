//! Candy Cannon's feedback: turns events and changes of state into particles, numbers and sounds.

use protocol::{CandyEvent, CandyPlayerState, CandyView, TickSpan};

use super::clock::{TICK_RATE, phase_index};
use super::draw::{cell_centre, muzzle_position, shot_angle, shot_target};
use crate::audio::{AudioQueue, Sound};
use crate::gfx::atlas::Atlas;
use crate::gfx::effects::{FixedCameraEffects, Number};
use crate::ui::colour::{GOLD, PINK, WHITE};

/// The volume of sounds caused by other players.
const OTHERS_VOLUME_PERCENT: u8 = 35;
/// The countdown sound plays once per second for this long before a match starts.
const START_COUNTDOWN_SECONDS: u32 = 3;
/// The countdown sound plays once per second for this long before a match ends.
const END_COUNTDOWN_SECONDS: u32 = 10;

pub(super) struct Feedback<'a> {
    pub view: &'a CandyView,
    pub atlas: &'a Atlas,
    pub effects: &'a mut FixedCameraEffects,
    pub sound: &'a mut AudioQueue,
}

impl Feedback<'_> {
    pub fn on_event(&mut self, event: CandyEvent) {
        let me = self.view.card.me;
        match event {
            CandyEvent::Collected(player) if player == me => {
                self.effects.spawn_burst(self.position_of(me), 5, &[GOLD, WHITE]);
                self.sound.play(Sound::Sweet);
            }
            CandyEvent::Collected(_) => {}
            CandyEvent::PatternCompleted { player, points } => {
                let (x, y) = self.position_of(player);
                self.effects.spawn_burst((x, y), if player == me { 24 } else { 8 }, &[GOLD, WHITE, PINK]);
                if player == me {
                    // The number is moved in from the board's edges, where it would be cut off.
                    self.effects.spawn_number(Number::gain(points.into(), GOLD), (x.clamp(14, 210), y.max(30) - 16));
                    self.sound.play(Sound::Mission);
                }
            }
            CandyEvent::Landed(shot) => {
                self.spawn_sprite("fx.splat", shot_target(shot));
                self.effects.start_shake(60);
                self.sound.play(Sound::Splat);
            }
            CandyEvent::Smacked { attacker, victim, cell } => {
                self.spawn_sprite("fx.smack", cell_centre(cell));
                if victim == me {
                    self.effects.start_shake(200);
                    self.sound.rumble(130);
                }
                self.play_for([attacker, victim], Sound::Smack);
            }
            CandyEvent::Clashed { first, second } => {
                let [a, b] = [first, second].map(|player| self.position_of(player));
                self.spawn_sprite("fx.clash", ((a.0 + b.0) / 2, (a.1 + b.1) / 2));
                self.play_for([first, second], Sound::Clash);
            }
        }
    }

    /// Plays the sounds and effects for the changes since the view `before`.
    pub fn on_view_change(&mut self, before: &CandyView) {
        let view = self.view;
        for &shot in view.state.shots.iter().filter(|shot| !before.state.shots.contains(shot)) {
            self.spawn_sprite("fx.muzzle", muzzle_position(shot_angle(shot)));
            self.sound.play(Sound::Cannon);
        }
        let cleansed = before.sticky & !view.sticky;
        for cell in cleansed.cells() {
            self.spawn_sprite("fx.cleanse", cell_centre(cell));
        }
        self.on_time_passed(before);
        if let (Some(old), Some(new)) = (before.me(), view.me()) {
            self.on_own_change(old, new);
        }
    }

    fn on_time_passed(&mut self, before: &CandyView) {
        let TickSpan { start, end } = self.view.card.span;
        let passed = before.state.tick + 1..=self.view.state.tick;
        let is_counting_down = |to_tick: u32, seconds| {
            (1..=seconds).any(|second: u32| passed.contains(&to_tick.wrapping_sub(second * TICK_RATE)))
        };
        if is_counting_down(start, START_COUNTDOWN_SECONDS) || is_counting_down(end, END_COUNTDOWN_SECONDS) {
            self.sound.play(Sound::Tick);
        }
        if passed.contains(&start) {
            self.sound.play(Sound::Whistle);
        }
        if passed.contains(&end) {
            self.sound.play(Sound::Bell);
        }
        if phase_index(before) != phase_index(self.view) {
            self.sound.play(Sound::Alarm);
        }
    }

    fn on_own_change(&mut self, old: &CandyPlayerState, new: &CandyPlayerState) {
        if !old.is_charged && new.is_charged {
            self.sound.play(Sound::SmackCharge);
        }
        if !old.runner.is_trapped && new.runner.is_trapped {
            self.sound.play(Sound::Stuck);
        }
        if !old.runner.has_cleanser && new.runner.has_cleanser {
            self.sound.play(Sound::PickupRare);
        }
    }

    fn position_of(&self, player: u8) -> (i32, i32) {
        self.view.state.players.get(usize::from(player)).map_or((0, 0), |state| cell_centre(state.runner.cell))
    }

    fn play_for(&mut self, players: [u8; 2], sound: Sound) {
        let percent = if players.contains(&self.view.card.me) { 100 } else { OTHERS_VOLUME_PERCENT };
        self.sound.play_at_volume(sound, percent);
    }

    fn spawn_sprite(&mut self, art: &str, at: (i32, i32)) {
        self.effects.spawn_sprite(self.atlas.sprite(art), at, 0);
    }
}
