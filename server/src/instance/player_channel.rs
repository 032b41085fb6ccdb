//! The channel between one connection and one instance: an input jitter buffer one way, views and events the other.
//! Neither side waits for the other, and every queue is bounded.

use std::collections::VecDeque;
use std::sync::Arc;

use game::mode::{Input, PlayerView};
use game::progression::character::CharacterSetup;
use parking_lot::{Mutex, MutexGuard};
use protocol::{Controls, GameEvent, Pledge, RunId};
use tokio::sync::Notify;

/// The jitter buffer's size, in ticks of input. An overflow is treated as a stall, and the older inputs are dropped.
const MAX_BUFFERED_INPUTS: usize = 6;
const INPUTS_KEPT_AFTER_STALL: usize = 2;
/// The number of consecutive inputs with no button held after which the hero is at rest. Further such inputs can be
/// skipped with no effect.
const IDLE_TICKS_BEFORE_SKIP: u8 = 15;
const MAX_COMMANDS: usize = 4;
const MAX_EVENTS: usize = 48;

/// The view and events that are ready to send to the player.
pub(crate) struct ViewUpdate {
    pub view: PlayerView,
    pub acked_input: Option<u16>,
    pub events: Vec<GameEvent>,
}

/// The random value that a player contributes to one run's seed.
#[derive(Clone, Copy)]
struct Contribution {
    run: RunId,
    value: [u8; 32],
}

#[derive(Default)]
struct State {
    input_buffer: VecDeque<protocol::Input>,
    idle_ticks: u8,
    commands: Vec<Input>,
    is_paused: bool,
    last_input_sequence: Option<u16>,
    /// The newest view. Older views are discarded.
    view: Option<PlayerView>,
    /// The sequence number of the last input that `view` includes.
    acked_input: Option<u16>,
    events: Vec<GameEvent>,
    /// The pledge (a hash of the server's seed secret), held until the connection sends it to the player.
    pledge: Option<Pledge>,
    contribution: Option<Contribution>,
    is_closed: bool,
}

struct Shared {
    state: Mutex<State>,
    wakeup: Arc<Notify>,
}

/// One side of the channel. Dropping either side closes it.
struct ChannelEnd(Arc<Shared>);

impl ChannelEnd {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }

    fn wake_connection(&self) {
        self.0.wakeup.notify_one();
    }
}

impl Drop for ChannelEnd {
    fn drop(&mut self) {
        self.state().is_closed = true;
        self.wake_connection();
    }
}

pub(crate) struct ConnectionSide(ChannelEnd);
pub(super) struct InstanceSide(ChannelEnd);

/// Creates a channel. `wakeup` is woken when there may be an update, or when the channel closes.
pub(super) fn open(wakeup: Arc<Notify>) -> (ConnectionSide, InstanceSide) {
    let shared = Arc::new(Shared { state: Mutex::default(), wakeup });
    (ConnectionSide(ChannelEnd(shared.clone())), InstanceSide(ChannelEnd(shared)))
}

impl ConnectionSide {
    pub fn push_input(&self, input: protocol::Input) {
        let inputs = &mut self.0.state().input_buffer;
        inputs.push_back(input);
        if inputs.len() > MAX_BUFFERED_INPUTS {
            inputs.drain(..inputs.len() - INPUTS_KEPT_AFTER_STALL);
        }
    }

    pub fn push_command(&self, command: Input) {
        let commands = &mut self.0.state().commands;
        if commands.len() < MAX_COMMANDS {
            commands.push(command);
        }
    }

    /// Changes how the hero looks in town. The newest change replaces any that is waiting, so it is never dropped.
    pub fn update_looks(&self, setup: CharacterSetup) {
        let commands = &mut self.0.state().commands;
        commands.retain(|command| !matches!(command, Input::Join(_)));
        commands.push(Input::Join(Box::new(setup)));
    }

    pub fn take_pledge(&self) -> Option<Pledge> {
        self.0.state().pledge.take()
    }

    pub fn contribute_seed(&self, run: RunId, value: [u8; 32]) {
        self.0.state().contribution = Some(Contribution { run, value });
    }

    pub fn set_paused(&self, paused: bool) {
        self.0.state().is_paused = paused;
    }

    pub fn is_closed(&self) -> bool {
        self.0.state().is_closed
    }

    pub fn take_update(&self) -> Option<ViewUpdate> {
        let mut state = self.0.state();
        let view = state.view.take()?;
        Some(ViewUpdate { view, acked_input: state.acked_input, events: std::mem::take(&mut state.events) })
    }
}

impl InstanceSide {
    pub fn is_closed(&self) -> bool {
        self.0.state().is_closed
    }

    pub fn send_pledge(&self, pledge: Pledge) {
        self.0.state().pledge = Some(pledge);
        self.0.wake_connection();
    }

    pub fn contribution(&self, run: RunId) -> Option<[u8; 32]> {
        self.0
            .state()
            .contribution
            .filter(|contribution| contribution.run == run)
            .map(|contribution| contribution.value)
    }

    /// Discards buffered inputs. Those sent before this instance began were meant for the previous one.
    pub fn clear_inputs(&self) {
        self.0.state().input_buffer.clear();
    }

    pub fn is_paused(&self) -> bool {
        self.0.state().is_paused
    }

    /// Takes the player's inputs for the step that ends on `tick`: all commands, and at most one tick of buttons.
    pub fn take_inputs(&self, tick: u32) -> impl Iterator<Item = Input> + use<> {
        let mut state = self.0.state();
        let is_idle = |input: &protocol::Input| input.controls == Controls::NONE;
        // Jitter leaves inputs in the buffer, which adds latency. While the player stands still, skip one per tick.
        if state.idle_ticks >= IDLE_TICKS_BEFORE_SKIP && state.input_buffer.len() > INPUTS_KEPT_AFTER_STALL {
            state.input_buffer.pop_front_if(|input| is_idle(input));
        }
        let mut controls = None;
        if let Some(input) = state.input_buffer.pop_front() {
            state.last_input_sequence = Some(input.sequence);
            state.idle_ticks = if is_idle(&input) { state.idle_ticks.saturating_add(1) } else { 0 };
            let lag = u8::try_from(tick.saturating_sub(input.client_tick)).unwrap_or(u8::MAX);
            controls = Some(Input::Controls { controls: input.controls, lag });
        }
        std::mem::take(&mut state.commands).into_iter().chain(controls)
    }

    /// Queues an event. If the queue is full, drops the oldest event that is not a notice, or else the oldest notice.
    pub fn push_event(&self, event: GameEvent) {
        let events = &mut self.0.state().events;
        if events.len() == MAX_EVENTS {
            events.remove(events.iter().position(|event| !matches!(event, GameEvent::Notice { .. })).unwrap_or(0));
        }
        events.push(event);
    }

    pub fn publish_view(&self, view: PlayerView) {
        let mut state = self.0.state();
        state.view = Some(view);
        state.acked_input = state.last_input_sequence;
        drop(state);
        self.0.wake_connection();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn push_input(connection: &ConnectionSide, numbers: std::ops::Range<u16>) {
        for sequence in numbers {
            connection.push_input(protocol::Input {
                sequence,
                controls: Controls(sequence),
                client_tick: 96,
                snapshots_received: 0,
            });
        }
    }

    fn take_inputs(instance: &InstanceSide) -> Vec<Input> {
        instance.take_inputs(100).collect()
    }

    #[test]
    fn jitter_is_absorbed_at_one_input_per_tick() {
        let (connection, instance) = open(Arc::default());
        push_input(&connection, 1..5);
        for number in 1..5 {
            assert_eq!(take_inputs(&instance), [Input::Controls { controls: Controls(number), lag: 4 }]);
        }
        assert_eq!(take_inputs(&instance), []);
    }

    #[test]
    fn inputs_buffered_during_a_stall_are_dropped() {
        let (connection, instance) = open(Arc::default());
        push_input(&connection, 1..31);
        let played: Vec<Input> = (0..30).flat_map(|_| take_inputs(&instance)).collect();
        assert!(played.len() <= MAX_BUFFERED_INPUTS);
        assert_eq!(played.last(), Some(&Input::Controls { controls: Controls(30), lag: 4 }));
    }

    #[test]
    fn a_notice_survives_an_event_queue_overflow() {
        let (connection, instance) = open(Arc::default());
        let notice =
            GameEvent::Notice { text: "The exits are awake.".into(), kind: protocol::NoticeKind::Silent, rarity: None };
        instance.push_event(notice.clone());
        for amount in 0..500 {
            instance.push_event(GameEvent::Healed(amount));
        }
        let events = &connection.0.state().events;
        assert_eq!((events.len(), &events[0]), (MAX_EVENTS, &notice));
    }
}
