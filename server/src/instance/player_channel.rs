//! The channel between one connection and one instance. It holds the player's buffered inputs and, while the
//! connection's task is idle, its transport. Neither side waits for the other, and every queue is bounded.

use std::sync::Arc;

use game::mode::{Input, PlayerView};
use game::progression::character::CharacterSetup;
use parking_lot::{Mutex, MutexGuard};
use protocol::{ClientMessage, GameEvent, LinkEvent, Pledge, RunId};
use tokio::sync::Notify;

use super::input_buffer::InputBuffer;
use super::view_stream::ViewStream;
use crate::net::close_reason::CloseReason;
use crate::net::transport::Transport;

const MAX_COMMANDS: usize = 4;
const MAX_EVENTS: usize = 48;

/// The random value that a player contributes to one run's seed.
#[derive(Clone, Copy)]
struct Contribution {
    run: RunId,
    value: [u8; 32],
}

#[derive(Default)]
struct State {
    transport: Option<Box<Transport>>,
    /// The player's views. It is `None` unless the instance is ticking with the player in a seat.
    views: Option<Box<ViewStream>>,
    /// The player's buttons. It is `None` if the mode takes only commands.
    inputs: Option<InputBuffer>,
    commands: Vec<Input>,
    events: Vec<GameEvent>,
    /// Whether a view is owed, because the connection's task had the transport on its tick.
    is_view_due: bool,
    is_paused: bool,
    is_closed: bool,
    /// The pledge (a hash of the server's seed secret), held until the connection sends it to the player.
    pledge: Option<Box<Pledge>>,
    contribution: Option<Contribution>,
}

impl State {
    /// Buffers an input or a command. Returns any message that is for the session instead.
    fn accept(&mut self, message: ClientMessage) -> Option<ClientMessage> {
        match message {
            ClientMessage::Input(input) => {
                if let (Some(inputs), Some(views)) = (&mut self.inputs, &mut self.views) {
                    views.acknowledge(input.snapshots_received);
                    inputs.push(input);
                }
            }
            ClientMessage::Command(command) if self.commands.len() < MAX_COMMANDS => {
                self.commands.push(Input::Command(command));
            }
            ClientMessage::Command(_) | ClientMessage::Heartbeat => {}
            other => return Some(other),
        }
        None
    }

    /// Reads and buffers what has arrived, up to the first message that is for the session, which it returns.
    fn receive(&mut self, transport: &mut Transport) -> Result<Option<ClientMessage>, CloseReason> {
        transport.write_now()?;
        transport.read_now()?;
        while let Some(LinkEvent::Message(message)) = transport.next_event()? {
            if let Some(message) = self.accept(message) {
                return Ok(Some(message));
            }
        }
        Ok(None)
    }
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

/// What a player's connection is doing on one tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PlayerStatus {
    Playing,
    Paused,
    Disconnected,
}

/// Creates a channel. `wakeup` is woken when the connection's task has something to do, or when the channel closes.
pub(super) fn open(wakeup: Arc<Notify>, takes_controls: bool) -> (ConnectionSide, InstanceSide) {
    let state = State { inputs: takes_controls.then(InputBuffer::default), ..State::default() };
    let shared = Arc::new(Shared { state: Mutex::new(state), wakeup });
    (ConnectionSide(ChannelEnd(shared.clone())), InstanceSide(ChannelEnd(shared)))
}

impl ConnectionSide {
    /// Returns whether the instance is ready to borrow the transport: it has seated the player, who has been sent any
    /// pledge.
    pub fn wants_transport(&self) -> bool {
        let state = self.0.state();
        state.views.is_some() && state.pledge.is_none()
    }

    /// Lets the instance read and write the transport on its ticks, until `idle` completes.
    pub async fn lend_transport<T>(
        &self,
        mut transport: Box<Transport>,
        idle: impl Future<Output = T>,
    ) -> (Box<Transport>, T) {
        transport.stream.set_watched(false);
        self.0.state().transport = Some(transport);
        let output = idle.await;
        (self.0.state().transport.take().expect("the instance only borrows the transport"), output)
    }

    /// Buffers an input or a command that the connection's task has read.
    pub fn push_message(&self, message: ClientMessage) {
        self.0.state().accept(message);
    }

    /// Changes how the hero looks in town. The newest change replaces any that is waiting, so it is never dropped.
    pub fn update_looks(&self, setup: CharacterSetup) {
        let commands = &mut self.0.state().commands;
        commands.retain(|command| !matches!(command, Input::Join(_)));
        commands.push(Input::Join(Box::new(setup)));
    }

    pub fn take_pledge(&self) -> Option<Pledge> {
        self.0.state().pledge.take().map(|pledge| *pledge)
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
}

impl InstanceSide {
    pub fn send_pledge(&self, pledge: Pledge) {
        self.0.state().pledge = Some(Box::new(pledge));
        self.0.wake_connection();
    }

    pub fn contribution(&self, run: RunId) -> Option<[u8; 32]> {
        let contribution = self.0.state().contribution;
        contribution.filter(|contribution| contribution.run == run).map(|contribution| contribution.value)
    }

    /// Starts taking the player's buttons, and asks for the transport.
    pub fn seat(&self, is_local: bool) {
        self.0.state().views = Some(Box::new(ViewStream::new(is_local)));
        self.0.wake_connection();
    }

    /// Gives the transport back for good, without releasing the player.
    pub fn unseat(&self) {
        self.0.state().views = None;
        self.0.wake_connection();
    }

    /// Reads the inputs and commands that have arrived. Any other message, or a failure, is left for the connection's
    /// task, which [`Self::end_tick`] wakes.
    pub fn receive(&self) -> PlayerStatus {
        let mut state = self.0.state();
        if let Some(mut transport) = state.transport.take_if(|transport| !transport.has_deferred()) {
            if let Some(left) = state.receive(&mut transport).transpose() {
                transport.defer(left.map(LinkEvent::Message));
            }
            state.transport = Some(transport);
        }
        match (state.is_closed, state.is_paused) {
            (true, _) => PlayerStatus::Disconnected,
            (false, true) => PlayerStatus::Paused,
            (false, false) => PlayerStatus::Playing,
        }
    }

    /// Calls `apply` with each of the player's inputs for the step that ends on `tick`: the commands, then the buttons.
    pub fn take_inputs(&self, tick: u32, apply: impl FnMut(Input)) {
        let State { inputs, commands, .. } = &mut *self.0.state();
        let buttons = inputs.as_mut().map(|inputs| inputs.take(tick)).unwrap_or_default();
        commands.drain(..).chain(buttons.into_iter().flatten()).for_each(apply);
    }

    /// Queues an event. If the queue is full, drops the oldest event that is not a notice, or else the oldest notice.
    pub fn push_event(&self, event: GameEvent) {
        let events = &mut self.0.state().events;
        if events.len() == MAX_EVENTS {
            events.remove(events.iter().position(|event| !matches!(event, GameEvent::Notice { .. })).unwrap_or(0));
        }
        events.push(event);
    }

    /// Sends the view that `build` returns, with the queued events, if this is a tick for views or one is owed. Then
    /// wakes the connection's task if anything has been left for it.
    pub fn end_tick(&self, is_view_tick: bool, build: impl FnOnce() -> Option<PlayerView>) {
        let State { transport, views, inputs, events, is_view_due, .. } = &mut *self.0.state();
        *is_view_due |= is_view_tick;
        let (Some(transport), Some(views)) = (transport, views) else { return };
        if std::mem::take(is_view_due)
            && views.can_send(transport)
            && let Some(view) = build()
        {
            let acked_input = inputs.as_ref().and_then(|inputs| inputs.acked_input);
            if let Err(reason) = views.send(view, acked_input, std::mem::take(events), transport) {
                transport.defer(Err(reason));
            }
        }
        if transport.has_deferred() {
            self.0.wake_connection();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_survives_an_event_queue_overflow() {
        let (connection, instance) = open(Arc::default(), true);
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
