//! The channel between one connection and one instance: an input jitter buffer one way, views and events the other.
//! Neither side waits for the other, and every queue is bounded.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use game::mode::{Input, Shown};
use protocol::{Controls, Cue, Pledge, RunId};

use crate::bell::Bell;

/// The jitter buffer's size, in ticks of input. An overflow is treated as a stall, and the older inputs are dropped.
const MOST_BUTTONS: usize = 6;
const BUTTONS_AFTER_A_STALL: usize = 2;
/// After this many empty inputs every move has ended, so an empty input can be skipped without moving the hero.
const IDLE_TICKS: u8 = 15;
const MOST_COMMANDS: usize = 4;
const MOST_CUES: usize = 48;

/// The view and events that are ready to send to the player.
pub(crate) struct Update {
    pub view: Shown,
    pub answered: Option<u16>,
    pub cues: Vec<Cue>,
}

#[derive(Default)]
struct State {
    buttons: VecDeque<protocol::Input>,
    idle_for: u8,
    commands: Vec<Input>,
    paused: bool,
    played: Option<u16>,
    /// The newest view, with the number of the last input that it includes. Older views are discarded.
    view: Option<(Shown, Option<u16>)>,
    cues: Vec<Cue>,
    /// The seed's pledge, until it has been sent to the player.
    pledge: Option<Pledge>,
    /// The player's contribution to the seed, and the run that it is for.
    value: Option<(RunId, [u8; 32])>,
    closed: bool,
}

struct Shared {
    state: Mutex<State>,
    bell: Bell,
}

/// One side of the channel. Dropping either side closes it.
struct End(Arc<Shared>);

impl End {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for End {
    fn drop(&mut self) {
        self.state().closed = true;
        self.0.bell.ring();
    }
}

pub(crate) struct PlayerEnd(End);
pub(crate) struct WorldEnd(End);

/// Creates a channel. `wakeup` is woken when there may be an update, or when the channel closes.
pub(crate) fn open(bell: Bell) -> (PlayerEnd, WorldEnd) {
    let shared = Arc::new(Shared { state: Mutex::default(), bell });
    (PlayerEnd(End(shared.clone())), WorldEnd(End(shared)))
}

impl PlayerEnd {
    pub fn press(&self, input: protocol::Input) {
        let buttons = &mut self.0.state().buttons;
        buttons.push_back(input);
        if buttons.len() > MOST_BUTTONS {
            buttons.drain(..buttons.len() - BUTTONS_AFTER_A_STALL);
        }
    }

    pub fn command(&self, command: Input) {
        let commands = &mut self.0.state().commands;
        if commands.len() < MOST_COMMANDS {
            commands.push(command);
        }
    }

    pub fn take_pledge(&self) -> Option<Pledge> {
        self.0.state().pledge.take()
    }

    pub fn contribute(&self, run: RunId, value: [u8; 32]) {
        self.0.state().value = Some((run, value));
    }

    pub fn pause(&self, paused: bool) {
        self.0.state().paused = paused;
    }

    pub fn is_closed(&self) -> bool {
        self.0.state().closed
    }

    pub fn take_update(&self) -> Option<Update> {
        let mut state = self.0.state();
        let (view, answered) = state.view.take()?;
        Some(Update { view, answered, cues: std::mem::take(&mut state.cues) })
    }
}

impl WorldEnd {
    pub fn is_closed(&self) -> bool {
        self.0.state().closed
    }

    pub fn pledge(&self, pledge: Pledge) {
        self.0.state().pledge = Some(pledge);
        self.0.0.bell.ring();
    }

    pub fn value(&self, run: RunId) -> Option<[u8; 32]> {
        self.0.state().value.filter(|&(answered, _)| answered == run).map(|(_, value)| value)
    }

    /// Discards buffered inputs. Those sent before this instance began were meant for the previous one.
    pub fn forget_buttons(&self) {
        self.0.state().buttons.clear();
    }

    pub fn is_paused(&self) -> bool {
        self.0.state().paused
    }

    /// Takes the player's inputs for the step that ends on `tick`: all commands, and at most one tick of buttons.
    pub fn take_inputs(&self, tick: u32) -> impl Iterator<Item = Input> + use<> {
        let mut state = self.0.state();
        let is_idle = |input: &protocol::Input| input.controls == Controls::NONE;
        // Jitter leaves inputs in the buffer, which adds latency. Drain them while the player stands still.
        if state.idle_for >= IDLE_TICKS && state.buttons.len() > BUTTONS_AFTER_A_STALL {
            state.buttons.pop_front_if(|input| is_idle(input));
        }
        let buttons = state.buttons.pop_front().map(|input| {
            state.played = Some(input.number);
            state.idle_for = if is_idle(&input) { state.idle_for.saturating_add(1) } else { 0 };
            Input::Controls { controls: input.controls, lag: tick.saturating_sub(input.seen).min(u8::MAX.into()) as u8 }
        });
        std::mem::take(&mut state.commands).into_iter().chain(buttons)
    }

    /// Queues an event. If the queue is full, drops the oldest cosmetic event, or else the oldest notice.
    pub fn cue(&self, cue: Cue) {
        let cues = &mut self.0.state().cues;
        if cues.len() == MOST_CUES {
            cues.remove(cues.iter().position(|cue| !matches!(cue, Cue::Notice { .. })).unwrap_or(0));
        }
        cues.push(cue);
    }

    pub fn show(&self, view: Shown) {
        let mut state = self.0.state();
        state.view = Some((view, state.played));
        drop(state);
        self.0.0.bell.ring();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(player: &PlayerEnd, numbers: std::ops::Range<u16>) {
        for number in numbers {
            player.press(protocol::Input { number, controls: Controls(number), seen: 96, received: 0 });
        }
    }

    fn play(world: &WorldEnd) -> Vec<Input> {
        world.take_inputs(100).collect()
    }

    #[test]
    fn jitter_is_absorbed_one_input_a_tick() {
        let (player, world) = open(Bell::default());
        press(&player, 1..5);
        for number in 1..5 {
            assert_eq!(play(&world), [Input::Controls { controls: Controls(number), lag: 4 }]);
        }
        assert_eq!(play(&world), []);
    }

    #[test]
    fn inputs_that_piled_up_in_a_stall_are_dropped() {
        let (player, world) = open(Bell::default());
        press(&player, 1..31);
        let played: Vec<Input> = (0..30).flat_map(|_| play(&world)).collect();
        assert!(played.len() <= MOST_BUTTONS);
        assert_eq!(played.last(), Some(&Input::Controls { controls: Controls(30), lag: 4 }));
    }

    #[test]
    fn a_notice_outlasts_a_flood_of_cues() {
        let (player, world) = open(Bell::default());
        let notice = Cue::Notice { text: "The exits are awake.".into(), sound: String::new(), rarity: None };
        world.cue(notice.clone());
        (0..500).for_each(|amount| world.cue(Cue::Healed(amount)));
        let cues = &player.0.state().cues;
        assert_eq!((cues.len(), &cues[0]), (MOST_CUES, &notice));
    }
}
