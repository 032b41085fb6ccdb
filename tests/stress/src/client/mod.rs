//! A test client: one simulated player, which reconnects across server restarts and reports its requests and results to
//! the model.

mod bots;
mod policy;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::content::TICK_RATE;
use game::core::rng::{Rng, RngStream, Seed};
use protocol::{
    Client, ClientError, ClientEvent, ClientMessage, Command, ItemCard, LinkError, Profile, RejectReason, Request,
    RequestId, RunOutcome, RunReport, SecretKey, ServerMessage, SocialState,
};
use tokio::time::{MissedTickBehavior, sleep};

use self::bots::ActiveBot;
use self::policy::{Action, Policy};
use crate::model::{ExpectedEffect, ShownState};
use crate::shared_state::{Event, SharedState};
use crate::transport::{Stream, flush, next_event};

/// The phase of a test, which decides how the clients behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Normal,
    /// Clients also drop their connections, stall and repeat requests.
    FaultInjection,
    /// Clients start nothing new, and disconnect once they have been audited.
    FinalAudit,
}

const MAX_RECENT_EVENTS: usize = 10;
const MAX_GRANTED_REQUESTS: usize = 16;
/// The mean number of ticks between a client's decisions, such as making a request or dismissing a result.
const TICKS_PER_DECISION: u32 = 6;
const MAX_RECONNECT_DELAY_MS: u32 = 700;
/// The maximum length of an injected outage. It may outlast the time for which a run waits for a disconnected player.
const MAX_OUTAGE_MS: u32 = 20_000;
/// The maximum length of an injected stall. It may outlast the server's silence timeout.
const MAX_STALL_MS: u32 = 13_000;
/// Part of the server's error when a store job fails. The client retries such a request and does not count it as
/// refused, because an earlier attempt may have succeeded.
const NOT_SAVED: &str = "could not be saved";

pub(crate) struct TestClient {
    index: usize,
    key: SecretKey,
    rng: Rng,
    shared: Rc<RefCell<SharedState>>,
    client: Client,
    connection: ConnectionState,
    last_request_id: u64,
    pending_request: Option<PendingRequest>,
    /// The most recently granted requests, kept to be sent again as duplicates.
    granted_requests: VecDeque<(RequestId, Request)>,
    /// The latest run's result, kept until the server confirms its dismissal.
    result: Option<LatestResult>,
    /// The most recent events, which are printed with a failure.
    recent_events: VecDeque<String>,
}

/// A request that has been neither granted nor refused. It stays pending if the answer says only that saving failed.
struct PendingRequest {
    id: RequestId,
    request: Request,
    /// The request's expected effect on the model. `None` for the request that creates the character, which the model
    /// does not track.
    effect: Option<ExpectedEffect>,
}

#[derive(Debug)]
struct LatestResult {
    report: RunReport,
    /// Whether a dismissal has been sent.
    is_dismissed: bool,
}

/// The client state that lasts for only one connection.
#[derive(Default)]
struct ConnectionState {
    ticks: u32,
    bot: ActiveBot,
    profile: Option<Profile>,
    shown: Option<ShownState>,
    social: SocialState,
    needs_dismissal: bool,
    /// Whether the pending request must be sent again.
    needs_retry: bool,
    /// Whether a request or a dismissal has been sent since `roll_for_fault` last ran.
    has_just_requested: bool,
}

/// Whether a client goes on with its connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Continue,
    Reconnect,
    /// The client has passed its final audit.
    Finish,
}

pub(crate) fn character_name(index: usize) -> String {
    format!("Actor{index}")
}

impl TestClient {
    pub fn new(index: usize, seed: u64, shared: Rc<RefCell<SharedState>>) -> Self {
        let seed = Seed::from(seed << 16 | index as u64).hashed();
        Self {
            index,
            key: SecretKey(seed.0),
            rng: Rng::new(seed, RngStream::Bot),
            shared,
            client: Client::default(),
            connection: ConnectionState::default(),
            last_request_id: 0,
            pending_request: None,
            granted_requests: VecDeque::new(),
            result: None,
            recent_events: VecDeque::new(),
        }
    }

    /// Plays and reconnects until `connect` finds no server or, in `Phase::FinalAudit`, until the client has been
    /// audited.
    pub async fn play<S: Stream>(&mut self, connect: &impl AsyncFn() -> Option<S>, phase: Phase) -> Result<()> {
        // Keeping the old stream open leaves the server with a half-open connection, as a real network failure can.
        let mut _abandoned = None;
        while let Some(mut stream) = connect().await {
            self.log_event("connects".into());
            let flow = self.run_connection(&mut stream, phase).await.with_context(|| {
                format!("{}, after\n{}\n", character_name(self.index), self.recent_events.make_contiguous().join("\n"))
            })?;
            if flow == Flow::Finish {
                break;
            }
            _abandoned = if self.rng.percent(50) { Some(stream) } else { None };
            let is_outage = phase == Phase::FaultInjection && self.rng.percent(10);
            let delay_ms = self.rng.below(if is_outage { MAX_OUTAGE_MS } else { MAX_RECONNECT_DELAY_MS });
            sleep(Duration::from_millis(delay_ms.into())).await;
        }
        Ok(())
    }

    /// Plays one connection to its end.
    async fn run_connection(&mut self, stream: &mut impl Stream, phase: Phase) -> Result<Flow> {
        self.client.connect(self.key.clone());
        self.connection = ConnectionState::default();
        let mut ticks = tokio::time::interval(Duration::from_secs(1) / TICK_RATE);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                event = next_event(&mut self.client, stream) => match event {
                    Ok(Some(event)) => self.handle_event(event)?,
                    Ok(None) => return Ok(Flow::Reconnect),
                    // The client stalled during the handshake. It reconnects, as the real client does.
                    Err(ClientError::Link(LinkError::Rejected(RejectReason::HandshakeTimeout))) if phase == Phase::FaultInjection => {
                        return Ok(Flow::Reconnect);
                    }
                    Err(error) => return Err(error.into()),
                },
                _ = ticks.tick() => if self.tick(phase)? == Flow::Finish { return Ok(Flow::Finish) },
            }
            if self.roll_for_fault(stream, phase).await == Flow::Reconnect {
                return Ok(Flow::Reconnect);
            }
        }
    }

    /// In `Phase::FaultInjection`, occasionally cuts the connection, stalls, or repeats a granted request.
    async fn roll_for_fault(&mut self, stream: &mut impl Stream, phase: Phase) -> Flow {
        // Faults are most harmful just after a request, so they are injected more often then.
        let has_just_requested = std::mem::take(&mut self.connection.has_just_requested);
        match self.rng.below(if has_just_requested { 100 } else { 5000 }) {
            _ if phase != Phase::FaultInjection => {}
            0 | 1 => {
                flush(&mut self.client, stream).await;
                self.count(Event::Cuts);
                return Flow::Reconnect;
            }
            2 => {
                self.count(Event::Stalls);
                sleep(Duration::from_millis(self.rng.below(MAX_STALL_MS).into())).await;
            }
            3..8 => {
                if let Some((id, request)) = self.rng.pick(self.granted_requests.make_contiguous()).cloned() {
                    self.count(Event::Repeats);
                    self.client.send(&ClientMessage::Request(id, request));
                }
            }
            _ => {}
        }
        Flow::Continue
    }

    fn handle_event(&mut self, event: ClientEvent) -> Result<()> {
        match event {
            ClientEvent::ServerKey(_) => {}
            ClientEvent::Snapshot { .. } => self.connection.bot.on_snapshot(self.client.replica(), &mut self.rng),
            ClientEvent::Answer { result, .. } => self.handle_answer(RequestId(self.last_request_id), result)?,
            ClientEvent::Message(message) => self.handle_message(message)?,
        }
        Ok(())
    }

    fn handle_message(&mut self, message: ServerMessage) -> Result<()> {
        match message {
            ServerMessage::Heartbeat => self.client.send(&ClientMessage::Heartbeat),
            ServerMessage::CharacterList(list) => {
                if let Some(card) = list.characters.first() {
                    self.client.send(&ClientMessage::Play { character: card.id, resuming: self.rng.percent(80) });
                } else if self.pending_request.is_none() {
                    ensure!(self.shared.borrow().model.holdings(self.index).is_none(), "its character is gone");
                    let class = list.classes[self.index % list.classes.len()].id.clone();
                    self.start_request(
                        Request::CreateCharacter { name: character_name(self.index), class, look: 0 },
                        None,
                    );
                    return Ok(());
                }
                self.submit_pending_request();
            }
            ServerMessage::Profile(profile) => {
                self.connection.profile = Some(*profile);
                self.connection.shown = None;
            }
            ServerMessage::Tower(tower) => {
                let profile = self.connection.profile.clone().context("the Tower's card came before a profile")?;
                self.connection.shown = Some(ShownState { profile, tower: *tower });
                let unread = self.result.take().filter(|result| !result.is_dismissed);
                ensure!(unread.is_none(), "a result was removed before it was dismissed: {unread:?}");
            }
            ServerMessage::Answer(id, answer) => self.handle_answer(id, answer)?,
            ServerMessage::Social(social) => self.connection.social = *social,
            ServerMessage::Pledge(pledge) => {
                self.count(if pledge.title.starts_with("Tower") { "Tower" } else { pledge.title.as_str() });
                if let Some(pending_run) = self.shared.borrow_mut().model.pending_run(self.index) {
                    pending_run.run = Some(pledge.run);
                }
                self.client.send(&ClientMessage::ContributeSeed(pledge.run, self.key.0));
            }
            ServerMessage::Goodbye { reason, .. } => _ = self.shared.borrow_mut().errors.insert(reason),
            ServerMessage::Report(report) => {
                self.connection.needs_dismissal = true;
                self.connection.bot = ActiveBot::Idle;
                self.handle_report(report)?;
            }
            _ => self.connection.bot.handle_message(message, &mut self.rng),
        }
        Ok(())
    }

    /// Records a result. The server resends it on every connection until it is dismissed, and it must not change.
    fn handle_report(&mut self, report: RunReport) -> Result<()> {
        // Teammates may rescue items from the corpse meanwhile, so the lost items and the count of rescuable ones may
        // change.
        let stable_part =
            |report: &RunReport| RunReport { items_lost: Vec::new(), recoverable_count: 0, ..report.clone() };
        match &self.result {
            Some(before) if stable_part(&before.report) == stable_part(&report) => return Ok(()),
            Some(before) => ensure!(before.is_dismissed, "{:?} has become {report:?}", before.report),
            None => {}
        }
        let ids = |cards: &[ItemCard]| cards.iter().map(|card| card.id.0).collect::<Vec<_>>();
        let RunReport { outcome, gained, lost, items_gained, items_lost, .. } = &report;
        self.log_event(format!(
            "{outcome:?}: gained {gained:?} {:?}, lost {lost:?} {:?}",
            ids(items_gained),
            ids(items_lost)
        ));
        self.result = Some(LatestResult { report, is_dismissed: false });
        // A request whose answer was lost may have started this run, so wait for that answer first.
        if self.pending_request.is_none() { self.apply_report() } else { Ok(()) }
    }

    fn apply_report(&mut self) -> Result<()> {
        let Some(LatestResult { report, is_dismissed: false }) = &self.result else { return Ok(()) };
        self.count(match report.outcome {
            _ if report.podium.is_some() => Event::Placings,
            RunOutcome::Extracted => Event::Extractions,
            RunOutcome::Died { .. } => Event::Deaths,
            RunOutcome::Withdrew => Event::Withdrawals,
            RunOutcome::Refunded => Event::Refunds,
        });
        for _ in 0..report.rescued_count {
            self.count(Event::RescuedItems);
        }
        self.shared.borrow_mut().model.on_report(self.index, report)
    }

    fn handle_answer(&mut self, id: RequestId, answer: Result<(), String>) -> Result<()> {
        if let Some(reason) = answer.as_ref().err().filter(|reason| reason.contains(NOT_SAVED)) {
            self.shared.borrow_mut().errors.insert(reason.clone());
            self.connection.needs_retry = true;
            return Ok(());
        }
        let Some(PendingRequest { request, effect, .. }) = self.pending_request.take_if(|pending| pending.id == id)
        else {
            let was_granted = self.granted_requests.iter().any(|(granted, _)| *granted == id);
            let is_playing = self.connection.profile.is_some();
            ensure!(answer.is_ok() || !was_granted || !is_playing, "a repeat was refused: {answer:?}");
            return Ok(());
        };
        self.log_event(format!("{request:?}: {answer:?}"));
        if let Some(effect) = effect {
            let model = &mut self.shared.borrow_mut().model;
            match answer {
                Ok(()) => model.on_granted(self.index, &request, effect)?,
                Err(_) => model.on_refused(&effect)?,
            }
            if answer.is_ok() && request == Request::LeaveQueue && self.connection.shown.is_some() {
                model.on_queue_left(self.index);
            }
        }
        if answer.is_ok() && !matches!(request, Request::CreateCharacter { .. }) {
            self.count(if matches!(request, Request::Give { .. }) { Event::Gifts } else { Event::Requests });
            self.granted_requests.push_front((id, request));
            self.granted_requests.truncate(MAX_GRANTED_REQUESTS);
        }
        self.apply_report()
    }

    fn tick(&mut self, phase: Phase) -> Result<Flow> {
        self.connection.ticks += 1;
        if let Some(command) = self.connection.bot.tick(self.connection.ticks, &mut self.client, &mut self.rng) {
            self.send_command(command);
        }
        if self.rng.below(TICKS_PER_DECISION) > 0 {
            return Ok(Flow::Continue);
        }
        if self.pending_request.is_some() {
            if std::mem::take(&mut self.connection.needs_retry) {
                self.submit_pending_request();
            }
        } else if std::mem::take(&mut self.connection.needs_dismissal) {
            if let Some(result) = &mut self.result {
                result.is_dismissed = true;
            }
            self.client.send(&ClientMessage::DismissReport);
            self.connection.has_just_requested = true;
        } else if let Some(state) = self.connection.shown.clone() {
            return self.audit_and_act(&state, phase);
        }
        Ok(Flow::Continue)
    }

    /// Sends a command, and tells the model of one that may move an item.
    fn send_command(&mut self, command: Command) {
        match (command, self.shared.borrow_mut().model.pending_run(self.index)) {
            (Command::Drop(item), Some(pending_run)) => _ = pending_run.dropped.insert(item),
            (Command::Sell(item), Some(pending_run)) => _ = pending_run.sold.insert(item),
            (Command::Wear(_) | Command::TakeAndWear(_), Some(pending_run)) => pending_run.gear_changes += 1,
            (Command::Consume(number), Some(pending_run)) => pending_run.consumed.push(number),
            // The client does not yet know that it is in a run, so the model could not account for this command.
            (_, None) if self.pending_request.is_some() => return,
            _ => {}
        }
        match command {
            Command::Consume(_) => self.count(Event::Consumables),
            Command::ChooseBoon(_) => self.count(Event::Boons),
            _ => {}
        }
        self.client.send(&ClientMessage::Command(command));
    }

    /// Audits the client's holdings and starts its next action. While it has paid for a run, it skips the audit and may
    /// only leave the queue.
    fn audit_and_act(&mut self, state: &ShownState, phase: Phase) -> Result<Flow> {
        if self.shared.borrow_mut().model.pending_run(self.index).is_some() {
            let is_queued = self.connection.social.queue.as_ref().is_some_and(|queue| queue.has_joined);
            if phase == Phase::FinalAudit || self.rng.below(if is_queued { 120 } else { 5 }) == 0 {
                self.start_request(Request::LeaveQueue, Some(state));
            }
            return Ok(Flow::Continue);
        }
        self.shared.borrow_mut().model.audit(self.index, state)?;
        self.count(Event::Audits);
        if phase == Phase::FinalAudit {
            return Ok(Flow::Finish);
        }
        let partner = &character_name(self.partner_index());
        let policy = Policy { state, social: &self.connection.social, partner, rng: &mut self.rng };
        match policy.choose_action() {
            Some(Action::Request(request)) => self.start_request(request, Some(state)),
            Some(Action::Send(message)) => self.client.send(&message),
            None => {}
        }
        Ok(Flow::Continue)
    }

    fn start_request(&mut self, request: Request, state: Option<&ShownState>) {
        let mut effect = None;
        if let Some(state) = state {
            effect = Some(self.shared.borrow_mut().model.on_request(&request, state, self.partner_index()));
        }
        self.last_request_id += 1;
        self.pending_request = Some(PendingRequest { id: RequestId(self.last_request_id), request, effect });
        self.submit_pending_request();
    }

    /// Gives the pending request to the `Client`, which ignores it if it is still waiting for the answer.
    fn submit_pending_request(&mut self) {
        if let Some(pending) = &self.pending_request {
            self.client.request(pending.id, pending.request.clone());
            self.connection.has_just_requested = true;
        }
    }

    fn partner_index(&self) -> usize {
        self.index ^ 1
    }

    fn log_event(&mut self, event: String) {
        if self.recent_events.len() == MAX_RECENT_EVENTS {
            self.recent_events.pop_front();
        }
        self.recent_events.push_back(format!("  {event}"));
    }

    fn count(&self, event: impl AsRef<str>) {
        self.shared.borrow_mut().counts.increment(event);
    }
}
