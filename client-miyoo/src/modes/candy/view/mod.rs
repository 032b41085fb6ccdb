//! Candy Cannon on the client: predicts the local player's movement, and interpolates every player between cells.

mod clock;
mod draw;
mod feedback;
mod input;

use std::collections::VecDeque;
use std::rc::Rc;

use protocol::{CandyView, Cell, CellSet, ClientMessage, Controls, GameEvent, Input, Runner};

use self::clock::is_in_play;
pub use self::clock::{TICK_RATE, phase_index};
pub use self::draw::sweet_art;
use self::draw::{BARREL_STEPS, CandyFrame, shot_angle};
use self::feedback::Feedback;
use self::input::InputBuffer;
use crate::audio::{AudioQueue, Sound};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::WorldDrawList;
use crate::gfx::effects::FixedCameraEffects;
use crate::input::state::InputState;
use crate::net::session::Session;
use crate::saves::Settings;
use crate::ui::Painter;

/// With this many inputs unacknowledged the connection has stalled, and prediction stops until it recovers.
const MAX_UNACKED_INPUTS: usize = 20;
/// The maximum number of inputs that one long frame sends.
const MAX_TICKS_PER_FRAME: u32 = 4;
/// The cannon barrel's turning speed with no target, in sixteenths of a turn per second.
const BARREL_IDLE_SPEED: f32 = 2.0;
/// The cannon barrel's turning speed towards a target, in sixteenths of a turn per second.
const BARREL_AIM_SPEED: f32 = 90.0;

pub struct CandyClient {
    atlas: Rc<Atlas>,
    now_ms: u32,
    /// The time since the last input tick, in thousandths of a tick.
    tick_thousandths: u32,
    input_buffer: InputBuffer,
    input_sequence: u8,
    unacked_inputs: VecDeque<Input>,
    /// The player's runner and the sticky cells, after replaying the unacknowledged inputs.
    predicted: Option<(Runner, CellSet)>,
    /// The previous frame's view, for detecting changes.
    last_view: Option<CandyView>,
    /// Each player's drawn position, in cells.
    draw_positions: Vec<[f32; 2]>,
    /// The cannon barrel's angle, in sixteenths of a turn.
    barrel_angle: f32,
    effects: FixedCameraEffects,
}

impl CandyClient {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        Self {
            atlas,
            now_ms: 0,
            tick_thousandths: 0,
            input_buffer: InputBuffer::default(),
            input_sequence: 0,
            unacked_inputs: VecDeque::new(),
            predicted: None,
            last_view: None,
            draw_positions: Vec::new(),
            barrel_angle: 0.0,
            effects: FixedCameraEffects::default(),
        }
    }

    /// Returns the player's predicted runner and the last input's sequence number.
    pub fn runner_and_sequence(&self) -> Option<(&Runner, u8)> {
        self.predicted.as_ref().map(|(runner, _)| (runner, self.input_sequence))
    }

    /// Returns the predicted tick: the server's last tick plus one for each unacknowledged input. Shot warnings are
    /// timed by it, so a dodge that looks early enough on screen is also early enough on the server.
    pub fn predicted_tick(&self, view: &CandyView) -> u32 {
        view.state.tick.saturating_add(self.unacked_inputs.len() as u32)
    }

    /// Buffers this frame's buttons for the next input tick.
    pub fn read_input(&mut self, input_state: &InputState) {
        self.input_buffer.read(input_state);
    }

    pub fn update(&mut self, elapsed_ms: u32, session: &mut Session, settings: &Settings, sound: &mut AudioQueue) {
        let is_live = session.outage.is_none();
        let elapsed_ms = if session.is_paused() { 0 } else { elapsed_ms };
        let Some((view, last_acked, events)) = session.candy_with_events() else { return };
        let view = view.clone();
        self.now_ms += elapsed_ms;
        let mut feedback = Feedback { view: &view, atlas: &self.atlas, effects: &mut self.effects, sound };
        for event in events {
            if let GameEvent::Candy(event) = event {
                feedback.on_event(event);
            }
        }
        if let Some(before) = self.last_view.replace(view.clone()) {
            feedback.on_view_change(&before);
            if let Some(&fired) = view.state.shots.iter().rfind(|shot| !before.state.shots.contains(shot)) {
                self.barrel_angle = shot_angle(fired);
            }
        }
        self.unacked_inputs
            .retain(|input| is_live && last_acked.is_none_or(|it| (input.sequence.wrapping_sub(it) as i8) > 0));
        self.predict(&view);

        self.tick_thousandths = (self.tick_thousandths + elapsed_ms * TICK_RATE).min(1000 * MAX_TICKS_PER_FRAME);
        while self.tick_thousandths >= 1000 {
            self.tick_thousandths -= 1000;
            // The input is taken even in an outage, so that a press made then is not sent after reconnecting.
            let input = self.next_input(&view, sound);
            if is_live && let Some(input) = input {
                session.send(&ClientMessage::Input(input));
            }
        }
        self.input_buffer.end_frame(elapsed_ms);
        self.move_runners(&view, elapsed_ms);
        self.turn_barrel(&view, elapsed_ms);
        self.effects.update(elapsed_ms, settings.shake);
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &CandyView, settings: &Settings) {
        let Some((me, sticky)) = self.predicted else { return };
        let candy_frame = CandyFrame {
            atlas: &self.atlas,
            view,
            me,
            sticky,
            draw_positions: &self.draw_positions,
            barrel_angle: self.barrel_angle,
            clock_ticks: self.predicted_tick(view) as f32 + self.tick_thousandths as f32 / 1000.0,
            now_ms: self.now_ms,
            are_flashes_on: settings.flashes,
        };
        candy_frame.draw(world);
        self.effects.draw(world);
    }

    pub fn draw_numbers(&self, ui: &mut Painter) {
        self.effects.draw_numbers(ui);
    }

    fn predict(&mut self, view: &CandyView) {
        let Some(mut runner) = view.me().map(|me| me.runner) else { return };
        let mut sticky = view.sticky;
        let occupied = view.occupied();
        for (tick, input) in (view.state.tick + 1..).zip(&self.unacked_inputs) {
            if is_in_play(view, tick) {
                runner.step(input.controls, view.card.tuning, &mut sticky, &occupied);
            }
        }
        self.predicted = Some((runner, sticky));
    }

    /// Returns the input for the next tick, and applies it to the prediction.
    fn next_input(&mut self, view: &CandyView, sound: &mut AudioQueue) -> Option<Input> {
        let tick = self.predicted_tick(view) + 1;
        let (runner, sticky) = self.predicted.as_mut()?;
        self.input_sequence = self.input_sequence.wrapping_add(1);
        let empty = Input {
            sequence: self.input_sequence,
            controls: Controls::NONE,
            client_tick: tick as u8,
            snapshots_received: 0,
        };
        if self.unacked_inputs.len() == MAX_UNACKED_INPUTS {
            // The server may have dropped the unacknowledged inputs. Keep sending empty ones, because an
            // acknowledgement of any of these clears the backlog.
            return Some(empty);
        }
        let occupied = view.occupied();
        let controls = self.input_buffer.take_controls(|direction| runner.can_step(direction, sticky, &occupied));
        let had_cleanser = runner.has_cleanser;
        if is_in_play(view, tick) && runner.step(controls, view.card.tuning, sticky, &occupied) {
            self.input_buffer.clear_tap();
            sound.play(Sound::Step);
        }
        if had_cleanser && !runner.has_cleanser {
            sound.play(Sound::Cleanse);
        }
        let input = Input { controls, ..empty };
        self.unacked_inputs.push_back(input);
        Some(input)
    }

    /// Moves each player's drawn position towards their cell at walking speed, or faster when far behind, so that a
    /// shoved player slides quickly.
    fn move_runners(&mut self, view: &CandyView, elapsed_ms: u32) {
        let seconds = elapsed_ms as f32 / 1000.0;
        let cells_per_second = TICK_RATE as f32 / f32::from(view.card.tuning.step_ticks.max(1));
        for (index, player) in view.state.players.iter().enumerate() {
            let mine = self.predicted.filter(|_| index == usize::from(view.card.me));
            let Cell(x, y) = mine.map_or(player.runner, |(runner, _)| runner).cell;
            let goal = [f32::from(x), f32::from(y)];
            if self.draw_positions.len() == index {
                self.draw_positions.push(goal);
            }
            let at = &mut self.draw_positions[index];
            let gap = (goal[0] - at[0]).abs() + (goal[1] - at[1]).abs();
            let speed_up = if gap > 1.3 { 2.0 * gap } else { 1.0 };
            let fraction = (seconds * cells_per_second * 1.05 * speed_up / gap.max(0.001)).min(1.0);
            *at = [0, 1].map(|axis| at[axis] + (goal[axis] - at[axis]) * fraction);
        }
    }

    /// Turns the barrel the shorter way towards the latest shot, or slowly round if there is none.
    fn turn_barrel(&mut self, view: &CandyView, elapsed_ms: u32) {
        const HALF_TURN: f32 = BARREL_STEPS / 2.0;
        let seconds = elapsed_ms as f32 / 1000.0;
        let aim =
            view.state.shots.last().map_or(self.barrel_angle + BARREL_IDLE_SPEED * seconds, |&shot| shot_angle(shot));
        let turn = (aim - self.barrel_angle + HALF_TURN).rem_euclid(BARREL_STEPS) - HALF_TURN;
        let max_turn = BARREL_AIM_SPEED * seconds;
        self.barrel_angle = (self.barrel_angle + turn.clamp(-max_turn, max_turn)).rem_euclid(BARREL_STEPS);
    }
}
