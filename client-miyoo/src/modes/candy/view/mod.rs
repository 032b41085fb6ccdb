//! Candy Cannon on the client: predicts the player's own runner, and interpolates every runner between cells.

mod draw;
mod input;

use std::collections::VecDeque;
use std::rc::Rc;

use protocol::{CandyEvent, CandyView, Cell, CellSet, ClientMessage, Controls, GameEvent, Input, Runner, Shot};

pub use self::draw::sweet_art;
use self::draw::{CandyFrame, cell_centre};
use self::input::InputBuffer;
use crate::audio::{AudioQueue, Sound};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{SpriteStyle, WorldDrawList};
use crate::gfx::effects::{Effects, FloatingNumber, OneShotSprite};
use crate::input::state::InputState;
use crate::net::session::Session;
use crate::saves::Settings;
use crate::ui::colour::{GOLD, PINK, WHITE};
use crate::ui::{Painter, TextStyle};

pub const TICK_RATE: u32 = 30;
/// With this many inputs unacknowledged the connection has stalled, and prediction stops until it recovers.
const MAX_UNACKED_INPUTS: usize = 20;
/// The volume of sounds caused by other players.
const OTHERS_VOLUME_PERCENT: u8 = 35;

pub struct CandyClient {
    atlas: Rc<Atlas>,
    now_ms: u32,
    /// The time since the last input, in thousandths of a tick.
    tick_thousandths: u32,
    input_buffer: InputBuffer,
    input_number: u16,
    unacked_inputs: VecDeque<Input>,
    /// The player's runner and the sticky cells, after replaying the unacknowledged inputs.
    predicted: Option<(Runner, CellSet)>,
    /// The previous frame's view, for detecting changes.
    last_view: Option<CandyView>,
    /// Each player's drawn position, in cells.
    draw_positions: Vec<[f32; 2]>,
    /// The cannon barrel's angle, in sixteenths of a turn.
    barrel_angle: f32,
    effects: Effects,
    shake: (i32, i32),
}

impl CandyClient {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        let (
            now_ms,
            tick_thousandths,
            input_buffer,
            input_number,
            unacked_inputs,
            predicted,
            last_view,
            draw_positions,
            barrel_angle,
            effects,
            shake,
        ) = Default::default();
        Self {
            atlas,
            now_ms,
            tick_thousandths,
            input_buffer,
            input_number,
            unacked_inputs,
            predicted,
            last_view,
            draw_positions,
            barrel_angle,
            effects,
            shake,
        }
    }

    /// Resets all state for a new match.
    pub fn clear(&mut self) {
        *self = Self::new(self.atlas.clone());
    }

    /// Returns the player's predicted runner and the number of the last input.
    pub fn runner(&self) -> Option<(&Runner, u16)> {
        self.predicted.as_ref().map(|(runner, _)| (runner, self.input_number))
    }

    /// Returns the tick on which an input made now would be applied. Telegraphs count down to this tick, so a step that
    /// looks in time is in time.
    pub fn tick(&self, view: &CandyView) -> u32 {
        view.state.tick.saturating_add(self.unacked_inputs.len() as u32)
    }

    /// Reads this frame's buttons.
    pub fn read_input(&mut self, input_state: &InputState) {
        self.input_buffer.read(input_state);
    }

    pub fn update(&mut self, elapsed_ms: u32, session: &mut Session, settings: &Settings, sound: &mut AudioQueue) {
        let (is_live, elapsed_ms) = (session.outage.is_none(), if session.is_paused() { 0 } else { elapsed_ms });
        let Some((view, last_acked, events)) = session.candy_with_events() else { return };
        let view = view.clone();
        self.now_ms += elapsed_ms;
        events.for_each(|event| self.handle_event(&event, &view, sound));
        if let Some(before) = self.last_view.replace(view.clone()) {
            self.on_view_change(&before, &view, sound);
        }
        self.unacked_inputs
            .retain(|input| is_live && last_acked.is_none_or(|it| (input.sequence.wrapping_sub(it) as i16) > 0));
        self.predict(&view);

        self.tick_thousandths = (self.tick_thousandths + elapsed_ms * TICK_RATE).min(4000);
        while self.tick_thousandths >= 1000 {
            self.tick_thousandths -= 1000;
            if let Some(input) = self.next_input(&view, sound).filter(|_| is_live) {
                session.send(&ClientMessage::Input(input));
            }
        }
        self.input_buffer.end_frame(elapsed_ms);
        self.interpolate(&view, elapsed_ms);
        self.effects.update(elapsed_ms);
        self.shake = if settings.shake { self.effects.shake_offset() } else { (0, 0) };
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &CandyView, settings: &Settings) {
        let Some((me, sticky)) = self.predicted else { return };
        let clock_ticks = self.tick(view) as f32 + self.tick_thousandths as f32 / 1000.0;
        let (atlas, now_ms, draw_positions, barrel_angle, flashes) =
            (&*self.atlas, self.now_ms, &self.draw_positions[..], self.barrel_angle, settings.flashes);
        world.camera = self.shake;
        CandyFrame { atlas, view, me, sticky, draw_positions, barrel_angle, clock_ticks, now_ms, flashes }.draw(world);
        self.effects.draw(world, (0, 0));
    }

    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui, (0, 0));
    }

    fn predict(&mut self, view: &CandyView) {
        let Some(mut runner) = view.me().map(|me| me.runner) else { return };
        let (mut sticky, occupied) = (view.sticky, view.occupied());
        for (_, input) in (view.state.tick + 1..).zip(&self.unacked_inputs).filter(|(tick, _)| is_in_play(view, *tick))
        {
            runner.step(input.controls, view.card.tuning, &mut sticky, &occupied);
        }
        self.predicted = Some((runner, sticky));
    }

    fn next_input(&mut self, view: &CandyView, sound: &mut AudioQueue) -> Option<Input> {
        let (tick, occupied) = (self.tick(view) + 1, view.occupied());
        let (runner, sticky) = self.predicted.as_mut()?;
        if self.unacked_inputs.len() == MAX_UNACKED_INPUTS {
            // Keep sending empty inputs, since the server may have dropped the unacknowledged ones.
            self.input_number = self.input_number.wrapping_add(1);
            return Some(Input {
                sequence: self.input_number,
                controls: Controls::NONE,
                client_tick: tick,
                snapshots_received: 0,
            });
        }
        let (controls, had_cleanser) = (
            self.input_buffer.take_controls(|direction| runner.can_step(direction, sticky, &occupied)),
            runner.has_cleanser,
        );
        if is_in_play(view, tick) && runner.step(controls, view.card.tuning, sticky, &occupied) {
            self.input_buffer.clear_tap();
            sound.play(Sound::Step);
        }
        if had_cleanser && !runner.has_cleanser {
            sound.play(Sound::Cleanse);
        }
        self.input_number = self.input_number.wrapping_add(1);
        let input = Input { sequence: self.input_number, controls, client_tick: tick, snapshots_received: 0 };
        self.unacked_inputs.push_back(input);
        Some(input)
    }

    /// Moves each drawn position towards its cell, and turns the barrel. A runner moves at walking speed, or faster
    /// when far behind, so that a push is a quick slide.
    fn interpolate(&mut self, view: &CandyView, elapsed_ms: u32) {
        let (seconds, cells_per_second) =
            (elapsed_ms as f32 / 1000.0, TICK_RATE as f32 / f32::from(view.card.tuning.step_ticks.max(1)));
        for (index, player) in view.state.players.iter().enumerate() {
            let mine = self.predicted.filter(|_| index == usize::from(view.card.me));
            let Cell(x, y) = mine.map_or(player.runner, |(runner, _)| runner).cell;
            let goal = [f32::from(x), f32::from(y)];
            if self.draw_positions.len() == index {
                self.draw_positions.push(goal);
            }
            let at = &mut self.draw_positions[index];
            let gap = (goal[0] - at[0]).abs() + (goal[1] - at[1]).abs();
            let fraction =
                (seconds * cells_per_second * 1.05 * if gap > 1.3 { 2.0 * gap } else { 1.0 } / gap.max(0.001)).min(1.0);
            *at = [0, 1].map(|axis| at[axis] + (goal[axis] - at[axis]) * fraction);
        }
        let aim = view.state.shots.last().map_or(self.barrel_angle + 2.0 * seconds, |&shot| draw::bearing(shot));
        let turn = (aim - self.barrel_angle + 8.0).rem_euclid(16.0) - 8.0;
        self.barrel_angle = (self.barrel_angle + turn.clamp(-90.0 * seconds, 90.0 * seconds)).rem_euclid(16.0);
    }

    fn handle_event(&mut self, event: &GameEvent, view: &CandyView, sound: &mut AudioQueue) {
        let (&GameEvent::Candy(candy_event), me) = (event, view.card.me) else { return };
        let position_of =
            |player: u8| view.state.players.get(usize::from(player)).map_or((0, 0), |it| cell_centre(it.runner.cell));
        let volume = |players: [u8; 2]| if players.contains(&me) { 100 } else { OTHERS_VOLUME_PERCENT };
        match candy_event {
            CandyEvent::Collected(player) if player == me => {
                self.effects.spawn_burst(position_of(player), 5, None, &[GOLD, WHITE]);
                sound.play(Sound::Sweet);
            }
            CandyEvent::Collected(_) => {}
            CandyEvent::Finished(player, points) => {
                self.effects.spawn_burst(
                    position_of(player),
                    if player == me { 24 } else { 8 },
                    None,
                    &[GOLD, WHITE, PINK],
                );
                if player == me {
                    let at = (position_of(player).0.clamp(14, 210), position_of(player).1.max(30) - 16);
                    self.effects.spawn_number(FloatingNumber {
                        sign: "+",
                        amount: points.into(),
                        text_style: TextStyle::new(GOLD),
                        at,
                    });
                    sound.play(Sound::Mission);
                }
            }
            CandyEvent::Landed(shot) => {
                self.spawn_sprite("fx.splat", draw::shot_target(shot));
                self.effects.add_shake(0, 60);
                sound.play(Sound::Splat);
            }
            CandyEvent::Smacked(by, victim, cell) => {
                self.spawn_sprite("fx.smack", cell_centre(cell));
                if victim == me {
                    self.effects.add_shake(0, 200);
                    sound.rumble(130);
                }
                sound.play_at_volume(Sound::Smack, volume([by, victim]));
            }
            CandyEvent::Clashed(first, second) => {
                self.spawn_sprite(
                    "fx.clash",
                    (
                        (position_of(first).0 + position_of(second).0) / 2,
                        (position_of(first).1 + position_of(second).1) / 2,
                    ),
                );
                sound.play_at_volume(Sound::Clash, volume([first, second]));
            }
        }
    }

    /// Plays the sounds and effects for the changes between two views.
    fn on_view_change(&mut self, before: &CandyView, view: &CandyView, sound: &mut AudioQueue) {
        let ((start, end), passed) = (view.card.span, before.state.tick + 1..=view.state.tick);
        let is_second_before = |moment: u32, max_seconds| {
            (1..=max_seconds).any(|second| passed.contains(&moment.wrapping_sub(second * TICK_RATE)))
        };
        let is_new = |shot: &&Shot| !before.state.shots.contains(shot);
        for &shot in view.state.shots.iter().filter(is_new) {
            self.barrel_angle = draw::bearing(shot);
            self.spawn_sprite("fx.muzzle", draw::muzzle_position(self.barrel_angle));
            sound.play(Sound::Cannon);
        }
        let melted = before.sticky & !view.sticky;
        melted.cells().for_each(|cell| self.spawn_sprite("fx.cleanse", cell_centre(cell)));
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

    fn spawn_sprite(&mut self, art: &str, at: (i32, i32)) {
        self.effects.spawn_sprite(OneShotSprite {
            sprite: self.atlas.sprite(art),
            style: SpriteStyle::default(),
            at: Some(at),
            lift: 0,
        });
    }
}

fn is_in_play(view: &CandyView, tick: u32) -> bool {
    (view.card.span.0..view.card.span.1).contains(&tick)
}

/// Returns the index of the current phase in `view.card.phases`.
pub fn phase(view: &CandyView) -> usize {
    let ((start, end), count) = (view.card.span, view.card.phases.len());
    let (age, length) = (view.state.tick.saturating_sub(start), end.saturating_sub(start).max(1));
    (u64::from(age) * count as u64 / u64::from(length)).min(count.saturating_sub(1) as u64) as usize
}
