//! A test client: one simulated player, which reconnects across server restarts and reports its requests and results to
//! the model.

mod connection;
mod controls;
mod policy;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::core::rng::{Rng, RngStream as Use, Seed};
use protocol::{
    ClientMessage, Command, ItemCard, LinkError, Profile, RejectReason, Request, RequestId, RunOutcome, RunReport,
    SecretKey, ServerMessage, SocialState,
};
use tokio::time::{MissedTickBehavior, sleep};

pub(crate) use self::connection::{Connection, Stream};
use self::controls::Controls;
use self::policy::{Action, Policy};
use crate::model::{ExpectedEffect, ShownState};
use crate::shared_state::SharedState;

/// The phase of a test, which decides how the clients behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Normal,
    /// Clients also drop their connections, stall and repeat requests.
    FaultInjection,
    /// Clients start nothing new, and disconnect once they have been audited.
    FinalAudit,
}

const TICKS_PER_SECOND: u32 = 30;
const MAX_RECENT_EVENTS: usize = 10;
/// Part of the server's error when a store job fails. An earlier attempt at the request may still have succeeded.
const NOT_SAVED: &str = "could not be saved";

pub(crate) struct TestClient {
    index: usize,
    key: SecretKey,
    rng: Rng,
    shared: Rc<RefCell<SharedState>>,
    last_request_id: u64,
    pending_request: Option<(RequestId, Request, Option<ExpectedEffect>)>,
    /// The most recently granted requests, kept to be sent again as duplicates.
    granted: VecDeque<(RequestId, Request)>,
    /// The latest result, and whether a dismissal has been sent. Kept until the dismissal is confirmed.
    result: Option<(RunReport, bool)>,
    /// The most recent events, which are printed with a failure.
    recent_events: VecDeque<String>,
}

/// The client state that lasts for only one connection.
#[derive(Default)]
struct ConnectionState {
    controls: Controls,
    profile: Option<Profile>,
    state: Option<ShownState>,
    social: SocialState,
    has_result: bool,
    /// Whether the pending request must be sent again.
    needs_retry: bool,
    outbox: Vec<ClientMessage>,
}

pub(crate) fn character_name(index: usize) -> String {
    format!("Actor{index}")
}

impl TestClient {
    pub fn new(index: usize, seed: u64, shared: Rc<RefCell<SharedState>>) -> Self {
        let seed = Seed::from(seed << 16 | index as u64).derived();
        let (rng, granted) = (Rng::new(seed, Use::Bot), VecDeque::new());
        Self {
            index,
            key: SecretKey(seed.0),
            rng,
            shared,
            last_request_id: 0,
            pending_request: None,
            granted,
            result: None,
            recent_events: VecDeque::new(),
        }
    }

    /// Plays and reconnects until `connect` finds no server or, in `Phase::FinalAudit`, until the client has been
    /// audited.
    pub async fn play<S: Stream>(&mut self, connect: &impl AsyncFn() -> Option<S>, phase: Phase) -> Result<()> {
        // Keeping the old stream open leaves the server with a half-open connection, as a real network failure can.
        let mut _abandoned = None;
        while let Some(stream) = connect().await {
            let mut connection = Connection::new(stream, self.key.clone());
            self.log_event("connects".into());
            let is_finished = self.run_connection(&mut connection, phase).await;
            if is_finished.with_context(|| {
                format!("{}, after\n{}\n", character_name(self.index), self.recent_events.make_contiguous().join("\n"))
            })? {
                break;
            }
            _abandoned = self.rng.percent(50).then_some(connection);
            let is_long = phase == Phase::FaultInjection && self.rng.percent(10);
            sleep(Duration::from_millis(self.rng.below(if is_long { 20_000 } else { 700 }).into())).await;
        }
        Ok(())
    }

    /// Plays one connection to its end. Returns whether the client has finished its final audit.
    async fn run_connection(&mut self, connection: &mut Connection<impl Stream>, phase: Phase) -> Result<bool> {
        let (mut conn, mut ticks) =
            (ConnectionState::default(), tokio::time::interval(Duration::from_secs(1) / TICKS_PER_SECOND));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                received = connection.receive() => match received {
                    Ok(Some(message)) => self.handle_message(message, &mut conn)?,
                    Ok(None) => return Ok(false),
                    // The client stalled during the handshake. It reconnects, as the real client does.
                    Err(LinkError::Rejected(RejectReason::Slow)) if phase == Phase::FaultInjection => return Ok(false),
                    Err(error) => return Err(error.into()),
                },
                _ = ticks.tick() => if self.tick(&mut conn, phase)? { return Ok(true) },
            }
            // Faults are most harmful just after a request, so they are injected more often then.
            let is_requesting =
                conn.outbox.iter().any(|it| matches!(it, ClientMessage::Request(..) | ClientMessage::DismissReport));
            conn.outbox.drain(..).try_for_each(|message| connection.send(&message))?;
            match self.rng.below(if is_requesting { 100 } else { 5000 }) {
                _ if phase != Phase::FaultInjection => {}
                0 | 1 => {
                    connection.flush().await;
                    self.count("cuts");
                    return Ok(false);
                }
                2 => {
                    self.count("stalls");
                    sleep(Duration::from_millis(self.rng.below(13_000).into())).await;
                }
                3..8 if let Some((id, request)) = self.rng.pick(self.granted.make_contiguous()).cloned() => {
                    self.count("repeats");
                    connection.send(&ClientMessage::Request(id, request))?;
                }
                _ => {}
            }
        }
    }

    fn handle_message(&mut self, message: ServerMessage, conn: &mut ConnectionState) -> Result<()> {
        match message {
            ServerMessage::Heartbeat => conn.outbox.push(ClientMessage::Heartbeat),
            ServerMessage::CharacterList(lobby) => {
                if let Some(card) = lobby.characters.first() {
                    conn.outbox.push(ClientMessage::Play { character: card.id, resuming: self.rng.percent(80) });
                } else if self.pending_request.is_none() {
                    ensure!(self.shared.borrow().model.holdings(self.index).is_none(), "its character is gone");
                    let class = lobby.classes[self.index % lobby.classes.len()].id.clone();
                    self.start_request(
                        Request::CreateCharacter { name: character_name(self.index), class, look: 0 },
                        None,
                        conn,
                    );
                    return Ok(());
                }
                self.send_pending_request(conn);
            }
            ServerMessage::Profile(profile) => (conn.profile, conn.state) = (Some(*profile), None),
            ServerMessage::Tower(tower) => {
                let profile = conn.profile.clone().context("the Tower's card came before a profile")?;
                conn.state = Some(ShownState { profile, tower: *tower });
                let unread = self.result.take().filter(|(_, is_dismissed)| !is_dismissed);
                ensure!(unread.is_none(), "a result went away unread: {unread:?}");
            }
            ServerMessage::Answer(id, answer) => self.handle_answer(id, answer, conn)?,
            ServerMessage::Social(company) => conn.social = *company,
            ServerMessage::Pledge(pledge) => {
                self.count(if pledge.title.starts_with("Tower") { "Tower" } else { &pledge.title });
                self.shared
                    .borrow_mut()
                    .model
                    .pending_run(self.index)
                    .into_iter()
                    .for_each(|it| it.run = Some(pledge.run));
                conn.outbox.push(ClientMessage::ContributeSeed(pledge.run, self.key.0));
            }
            ServerMessage::Goodbye { reason, .. } => _ = self.shared.borrow_mut().errors.insert(reason),
            ServerMessage::Report(ref report) => {
                conn.has_result = true;
                self.handle_report(report)?;
                conn.controls.handle_message(message, &mut self.rng)?;
            }
            _ => conn.controls.handle_message(message, &mut self.rng)?,
        }
        Ok(())
    }

    /// Records a result. The server resends it on every connection until it is dismissed, and it must not change.
    fn handle_report(&mut self, report: &RunReport) -> Result<()> {
        // Only the list and count of rescuable items may change.
        let stable_part = |report: &RunReport| RunReport { items_lost: Vec::new(), recoverable: 0, ..report.clone() };
        match &self.result {
            Some((before, _)) if stable_part(before) == stable_part(report) => return Ok(()),
            Some((before, is_dismissed)) => ensure!(is_dismissed, "{before:?} has become {report:?}"),
            None => {}
        }
        let ids = |cards: &[ItemCard]| cards.iter().map(|card| card.id.0).collect::<Vec<_>>();
        let (gained, lost) = (ids(&report.items_gained), ids(&report.items_lost));
        self.log_event(format!(
            "{:?}: gained {:?} {gained:?}, lost {:?} {lost:?}",
            report.outcome, report.gained, report.lost
        ));
        self.result = Some((report.clone(), false));
        // A request whose answer was lost may have started this run, so wait for that answer first.
        if self.pending_request.is_none() { self.apply_report() } else { Ok(()) }
    }

    fn apply_report(&mut self) -> Result<()> {
        let Some((report, false)) = &self.result else { return Ok(()) };
        self.count(match report.outcome {
            _ if report.podium.is_some() => "placings",
            RunOutcome::Extracted => "extractions",
            RunOutcome::Died { .. } => "deaths",
            RunOutcome::Withdrew => "withdrawals",
            RunOutcome::Refunded => "refunds",
        });
        (0..report.rescued).for_each(|_| self.count("rescued items"));
        self.shared.borrow_mut().model.on_report(self.index, report)
    }

    fn handle_answer(&mut self, id: RequestId, answer: Result<(), String>, conn: &mut ConnectionState) -> Result<()> {
        if let Some(reason) = answer.as_ref().err().filter(|reason| reason.contains(NOT_SAVED)) {
            self.shared.borrow_mut().errors.insert(reason.clone());
            conn.needs_retry = true;
            return Ok(());
        }
        let Some((_, request, effect)) = self.pending_request.take_if(|(pending_id, ..)| *pending_id == id) else {
            let was_granted = self.granted.iter().any(|(granted, _)| *granted == id);
            ensure!(answer.is_ok() || !was_granted || conn.profile.is_none(), "a repeat was refused: {answer:?}");
            return Ok(());
        };
        self.log_event(format!("{request:?}: {answer:?}"));
        if let Some(effect) = effect {
            let model = &mut self.shared.borrow_mut().model;
            match answer {
                Ok(()) => model.on_granted(self.index, &request, effect)?,
                Err(_) => model.on_refused(&effect)?,
            }
            if answer.is_ok() && request == Request::LeaveQueue && conn.state.is_some() {
                model.on_queue_left(self.index);
            }
        }
        if answer.is_ok() && !matches!(request, Request::CreateCharacter { .. }) {
            self.count(if matches!(request, Request::Give { .. }) { "gifts" } else { "requests" });
            self.granted.truncate(15);
            self.granted.push_front((id, request));
        }
        self.apply_report()
    }

    /// Runs one client tick. Returns whether the client has finished its final audit.
    fn tick(&mut self, conn: &mut ConnectionState, phase: Phase) -> Result<bool> {
        for message in conn.controls.tick(&mut self.rng) {
            match (&message, self.shared.borrow_mut().model.pending_run(self.index)) {
                (&ClientMessage::Command(Command::Drop(item)), Some(pending_run)) => {
                    _ = pending_run.dropped.insert(item)
                }
                (&ClientMessage::Command(Command::Sell(item)), Some(pending_run)) => _ = pending_run.sold.insert(item),
                (ClientMessage::Command(Command::Wear(_)), Some(pending_run)) => pending_run.gear_changes += 1,
                // The client does not yet know that it is in a run, so the model could not account for this command.
                (ClientMessage::Command(_), None) if self.pending_request.is_some() => continue,
                _ => {}
            }
            conn.outbox.push(message);
        }
        if self.rng.below(6) > 0 {
            return Ok(false);
        }
        if self.pending_request.is_some() {
            if std::mem::take(&mut conn.needs_retry) {
                self.send_pending_request(conn);
            }
        } else if std::mem::take(&mut conn.has_result) {
            self.result.iter_mut().for_each(|(_, is_dismissed)| *is_dismissed = true);
            conn.outbox.push(ClientMessage::DismissReport);
        } else if let Some(state) = conn.state.clone() {
            return self.audit_and_act(&state, conn, phase);
        }
        Ok(false)
    }

    /// Audits the client's holdings and starts its next action; while queued, it may only leave the queue. Returns
    /// whether it has finished its final audit.
    fn audit_and_act(&mut self, state: &ShownState, conn: &mut ConnectionState, phase: Phase) -> Result<bool> {
        if self.shared.borrow_mut().model.pending_run(self.index).is_some() {
            let is_queued = conn.social.queue.as_ref().is_some_and(|queue| queue.joined);
            if phase == Phase::FinalAudit || self.rng.below(if is_queued { 120 } else { 5 }) == 0 {
                self.start_request(Request::LeaveQueue, Some(state), conn);
            }
            return Ok(false);
        }
        self.shared.borrow_mut().model.audit(self.index, state)?;
        self.count("audits");
        if phase == Phase::FinalAudit {
            return Ok(true);
        }
        match (Policy { state, social: &conn.social, partner: &character_name(self.index ^ 1), rng: &mut self.rng })
            .choose_action()
        {
            Some(Action::Request(request)) => self.start_request(request, Some(state), conn),
            Some(Action::Send(message)) => conn.outbox.push(message),
            None => {}
        }
        Ok(false)
    }

    fn start_request(&mut self, request: Request, state: Option<&ShownState>, conn: &mut ConnectionState) {
        self.last_request_id += 1;
        let effect = state.map(|state| self.shared.borrow_mut().model.on_request(&request, state, self.index ^ 1));
        self.pending_request = Some((RequestId(self.last_request_id), request, effect));
        self.send_pending_request(conn);
    }

    fn send_pending_request(&self, conn: &mut ConnectionState) {
        conn.outbox
            .extend(self.pending_request.iter().map(|(id, request, _)| ClientMessage::Request(*id, request.clone())));
    }

    fn log_event(&mut self, event: String) {
        self.recent_events.drain(..self.recent_events.len().saturating_sub(MAX_RECENT_EVENTS));
        self.recent_events.push_back(format!("  {event}"));
    }

    fn count(&self, what: &str) {
        self.shared.borrow_mut().counts.increment(what);
    }
}
