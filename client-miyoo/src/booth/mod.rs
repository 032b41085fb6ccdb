//! Candy Cannon on the client: predicts the player's own runner, and interpolates every runner between cells.

mod picture;
mod steering;

use std::collections::VecDeque;
use std::rc::Rc;

use protocol::{CandyView, Cell, Cells, ClientMessage, Controls, Cue, Input, Mishap, Runner, Shot};

pub use self::picture::sweet;
use self::picture::{Picture, middle};
use self::steering::Steering;
use crate::art::Atlas;
use crate::audio::Soundtrack;
use crate::effects::{Effects, Flourish, Number};
use crate::pad::Pad;
use crate::saves::Settings;
use crate::scene::{Style, World};
use crate::session::Session;
use crate::ui::colour::{GOLD, PINK, WHITE};
use crate::ui::{Painter, Pen};

pub const TICK_RATE: u32 = 30;
/// With this many inputs unacknowledged the connection has stalled, and prediction stops until it recovers.
const MOST_UNANSWERED: usize = 20;
/// The volume of sounds caused by other players.
const ASIDE: u8 = 35;

pub struct Booth {
    atlas: Rc<Atlas>,
    now: u32,
    /// The time since the last input, in thousandths of a tick.
    between: u32,
    steering: Steering,
    number: u16,
    unanswered: VecDeque<Input>,
    /// The player's runner and the sticky cells, after replaying the unacknowledged inputs.
    ahead: Option<(Runner, Cells)>,
    /// The previous frame's view, for detecting changes.
    seen: Option<CandyView>,
    /// Each player's drawn position, in cells.
    places: Vec<[f32; 2]>,
    /// The cannon barrel's angle, in sixteenths of a turn.
    bearing: f32,
    effects: Effects,
    shake: (i32, i32),
}

impl Booth {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        let (now, between, steering, number, unanswered, ahead, seen, places, bearing, effects, shake) =
            Default::default();
        Self { atlas, now, between, steering, number, unanswered, ahead, seen, places, bearing, effects, shake }
    }

    /// Resets all state for a new match.
    pub fn clear(&mut self) {
        *self = Self::new(self.atlas.clone());
    }

    /// Returns the player's predicted runner and the number of the last input.
    pub fn runner(&self) -> Option<(&Runner, u16)> {
        self.ahead.as_ref().map(|(runner, _)| (runner, self.number))
    }

    /// Returns the tick on which an input made now would be applied. Telegraphs count down to this tick, so a step that
    /// looks in time is in time.
    pub fn tick(&self, view: &CandyView) -> u32 {
        view.state.tick.saturating_add(self.unanswered.len() as u32)
    }

    /// Reads this frame's buttons.
    pub fn steer(&mut self, pad: &Pad) {
        self.steering.read(pad);
    }

    pub fn update(&mut self, elapsed_ms: u32, session: &mut Session, settings: &Settings, sound: &mut Soundtrack) {
        let (is_live, elapsed_ms) = (session.outage.is_none(), if session.is_paused() { 0 } else { elapsed_ms });
        let Some((view, answered, cues)) = session.candy_and_its_news() else { return };
        let view = view.clone();
        self.now += elapsed_ms;
        cues.for_each(|cue| self.react(&cue, &view, sound));
        if let Some(before) = self.seen.replace(view.clone()) {
            self.notice(&before, &view, sound);
        }
        self.unanswered.retain(|input| is_live && answered.is_none_or(|it| (input.number.wrapping_sub(it) as i16) > 0));
        self.predict(&view);

        self.between = (self.between + elapsed_ms * TICK_RATE).min(4000);
        while self.between >= 1000 {
            self.between -= 1000;
            if let Some(input) = self.next_input(&view, sound).filter(|_| is_live) {
                session.send(&ClientMessage::Input(input));
            }
        }
        self.steering.end_frame(elapsed_ms);
        self.glide(&view, elapsed_ms);
        self.effects.update(elapsed_ms);
        self.shake = if settings.shake { self.effects.shake() } else { (0, 0) };
    }

    pub fn draw(&self, world: &mut World, view: &CandyView, settings: &Settings) {
        let Some((me, sticky)) = self.ahead else { return };
        let clock = self.tick(view) as f32 + self.between as f32 / 1000.0;
        let (atlas, now, places, bearing, flashes) =
            (&*self.atlas, self.now, &self.places[..], self.bearing, settings.flashes);
        world.camera = self.shake;
        Picture { atlas, view, me, sticky, places, bearing, clock, now, flashes }.draw(world);
        self.effects.draw(world, (0, 0));
    }

    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui, (0, 0));
    }

    fn predict(&mut self, view: &CandyView) {
        let Some(mut runner) = view.me().map(|me| me.runner) else { return };
        let (mut sticky, occupied) = (view.sticky, view.occupied());
        for (_, input) in (view.state.tick + 1..).zip(&self.unanswered).filter(|(tick, _)| is_on(view, *tick)) {
            runner.step(input.controls, view.card.pace, &mut sticky, &occupied);
        }
        self.ahead = Some((runner, sticky));
    }

    fn next_input(&mut self, view: &CandyView, sound: &mut Soundtrack) -> Option<Input> {
        let (tick, occupied) = (self.tick(view) + 1, view.occupied());
        let (runner, sticky) = self.ahead.as_mut()?;
        if self.unanswered.len() == MOST_UNANSWERED {
            // Keep sending empty inputs, since the server may have dropped the unacknowledged ones.
            self.number = self.number.wrapping_add(1);
            return Some(Input { number: self.number, controls: Controls::NONE, seen: tick, received: 0 });
        }
        let (controls, had_cleanser) =
            (self.steering.take(|way| runner.can_step(way, sticky, &occupied)), runner.has_cleanser);
        if is_on(view, tick) && runner.step(controls, view.card.pace, sticky, &occupied) {
            self.steering.has_stepped();
            sound.play("step");
        }
        if had_cleanser && !runner.has_cleanser {
            sound.play("cleanse");
        }
        self.number = self.number.wrapping_add(1);
        let input = Input { number: self.number, controls, seen: tick, received: 0 };
        self.unanswered.push_back(input);
        Some(input)
    }

    /// Moves each drawn position towards its cell, and turns the barrel. A runner moves at walking speed, or faster
    /// when far behind, so that a push is a quick slide.
    fn glide(&mut self, view: &CandyView, elapsed_ms: u32) {
        let (seconds, pace) = (elapsed_ms as f32 / 1000.0, TICK_RATE as f32 / f32::from(view.card.pace.stride.max(1)));
        for (place, player) in view.state.players.iter().enumerate() {
            let mine = self.ahead.filter(|_| place == usize::from(view.card.me));
            let Cell(x, y) = mine.map_or(player.runner, |(runner, _)| runner).cell;
            let goal = [f32::from(x), f32::from(y)];
            if self.places.len() == place {
                self.places.push(goal);
            }
            let at = &mut self.places[place];
            let gap = (goal[0] - at[0]).abs() + (goal[1] - at[1]).abs();
            let share = (seconds * pace * 1.05 * if gap > 1.3 { 2.0 * gap } else { 1.0 } / gap.max(0.001)).min(1.0);
            *at = [0, 1].map(|axis| at[axis] + (goal[axis] - at[axis]) * share);
        }
        let aim = view.state.shots.last().map_or(self.bearing + 2.0 * seconds, |&shot| picture::bearing(shot));
        let turn = (aim - self.bearing + 8.0).rem_euclid(16.0) - 8.0;
        self.bearing = (self.bearing + turn.clamp(-90.0 * seconds, 90.0 * seconds)).rem_euclid(16.0);
    }

    fn react(&mut self, cue: &Cue, view: &CandyView, sound: &mut Soundtrack) {
        let (&Cue::Candy(mishap), me) = (cue, view.card.me) else { return };
        let spot = |player: u8| view.state.players.get(usize::from(player)).map_or((0, 0), |it| middle(it.runner.cell));
        let volume = |players: [u8; 2]| if players.contains(&me) { 100 } else { ASIDE };
        match mishap {
            Mishap::Collected(player) if player == me => {
                self.effects.burst(spot(player), 5, None, &[GOLD, WHITE]);
                sound.play("sweet");
            }
            Mishap::Collected(_) => {}
            Mishap::Finished(player, points) => {
                self.effects.burst(spot(player), if player == me { 24 } else { 8 }, None, &[GOLD, WHITE, PINK]);
                if player == me {
                    let at = (spot(player).0.clamp(14, 210), spot(player).1.max(30) - 16);
                    self.effects.number(Number { sign: "+", amount: points.into(), pen: Pen::of(GOLD), at });
                    sound.play("mission");
                }
            }
            Mishap::Landed(shot) => {
                self.flourish("fx.splat", picture::target(shot));
                self.effects.jolt(0, 60);
                sound.play("splat");
            }
            Mishap::Smacked(by, victim, cell) => {
                self.flourish("fx.smack", middle(cell));
                if victim == me {
                    self.effects.jolt(0, 200);
                    sound.rumble(130);
                }
                sound.play_softly("smack", volume([by, victim]));
            }
            Mishap::Clashed(first, second) => {
                self.flourish("fx.clash", ((spot(first).0 + spot(second).0) / 2, (spot(first).1 + spot(second).1) / 2));
                sound.play_softly("clash", volume([first, second]));
            }
        }
    }

    /// Plays the sounds and effects for the changes between two views.
    fn notice(&mut self, before: &CandyView, view: &CandyView, sound: &mut Soundtrack) {
        let ((start, end), passed) = (view.card.span, before.state.tick + 1..=view.state.tick);
        let is_second_before =
            |moment: u32, most| (1..=most).any(|second| passed.contains(&moment.wrapping_sub(second * TICK_RATE)));
        let is_new = |shot: &&Shot| !before.state.shots.contains(shot);
        for &shot in view.state.shots.iter().filter(is_new) {
            self.bearing = picture::bearing(shot);
            self.flourish("fx.muzzle", picture::muzzle(self.bearing));
            sound.play("cannon");
        }
        let melted = before.sticky & !view.sticky;
        melted.cells().for_each(|cell| self.flourish("fx.cleanse", middle(cell)));
        let changes = before.me().zip(view.me());
        let sounds = [
            ("tick", is_second_before(start, 3) || is_second_before(end, 10)),
            ("whistle", passed.contains(&start)),
            ("bell", passed.contains(&end)),
            ("alarm", phase(before) != phase(view)),
            ("smack_charge", changes.is_some_and(|(old, new)| !old.is_charged && new.is_charged)),
            ("stuck", changes.is_some_and(|(old, new)| !old.runner.is_trapped && new.runner.is_trapped)),
            ("pickup_rare", changes.is_some_and(|(old, new)| !old.runner.has_cleanser && new.runner.has_cleanser)),
        ];
        sounds.into_iter().filter(|it| it.1).for_each(|(name, _)| sound.play(name));
    }

    fn flourish(&mut self, art: &str, at: (i32, i32)) {
        self.effects.flourish(Flourish {
            sprite: self.atlas.sprite(art),
            style: Style::default(),
            at: Some(at),
            lift: 0,
        });
    }
}

fn is_on(view: &CandyView, tick: u32) -> bool {
    (view.card.span.0..view.card.span.1).contains(&tick)
}

/// Returns the index of the current phase in `view.card.phases`.
pub fn phase(view: &CandyView) -> usize {
    let ((start, end), count) = (view.card.span, view.card.phases.len());
    let (age, length) = (view.state.tick.saturating_sub(start), end.saturating_sub(start).max(1));
    (u64::from(age) * count as u64 / u64::from(length)).min(count.saturating_sub(1) as u64) as usize
}
