//! A test client: one simulated player, which reconnects across server restarts and reports its requests and results to
//! the model.

mod hands;
mod line;
mod whims;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use game::chance::{Dice, Seed, Stream as Use};
use protocol::{
    ClientMessage, Command, Company, Fate, ItemCard, LinkError, Profile, Rebuff, Report, Request, RequestId, SecretKey,
    ServerMessage,
};
use tokio::time::{MissedTickBehavior, sleep};

use self::hands::Hands;
pub(crate) use self::line::{Line, Stream};
use self::whims::{Mind, Whim};
use crate::books::Books;
use crate::model::{Promise, Statement};

/// The phase of a test, which decides how the clients behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mood {
    Steady,
    /// Clients also drop their connections, stall and repeat requests.
    Reckless,
    /// Clients start nothing new, and disconnect once they have been audited.
    Settling,
}

const TICKS_A_SECOND: u32 = 30;
const TRAIL: usize = 10;
/// Part of the server's error when a store job fails. An earlier attempt at the request may still have succeeded.
const NOT_SAVED: &str = "could not be saved";

pub(crate) struct Actor {
    place: usize,
    key: SecretKey,
    dice: Dice,
    books: Rc<RefCell<Books>>,
    requests: u64,
    asking: Option<(RequestId, Request, Option<Promise>)>,
    /// The most recently granted requests, kept to be sent again as duplicates.
    granted: VecDeque<(RequestId, Request)>,
    /// The latest result, and whether a dismissal has been sent. Kept until the dismissal is confirmed.
    result: Option<(Report, bool)>,
    /// The most recent events, which are printed with a failure.
    trail: VecDeque<String>,
}

/// The client state that lasts for only one connection.
#[derive(Default)]
struct Call {
    hands: Hands,
    profile: Option<Profile>,
    statement: Option<Statement>,
    company: Company,
    has_a_result: bool,
    /// Whether the pending request must be sent again.
    is_unanswered: bool,
    outbox: Vec<ClientMessage>,
}

pub(crate) fn name(place: usize) -> String {
    format!("Actor{place}")
}

impl Actor {
    pub fn new(place: usize, seed: u64, books: Rc<RefCell<Books>>) -> Self {
        let seed = Seed::from(seed << 16 | place as u64).veiled();
        let (dice, granted) = (Dice::new(seed, Use::Bot), VecDeque::new());
        Self {
            place,
            key: SecretKey(seed.0),
            dice,
            books,
            requests: 0,
            asking: None,
            granted,
            result: None,
            trail: VecDeque::new(),
        }
    }

    /// Plays and reconnects until `connect` finds no server or, in `Phase::FinalAudit`, until the client has been
    /// audited.
    pub async fn play<S: Stream>(&mut self, dial: &impl AsyncFn() -> Option<S>, mood: Mood) -> Result<()> {
        // Keeping the old stream open leaves the server with a half-open connection, as a real network failure can.
        let mut _abandoned = None;
        while let Some(stream) = dial().await {
            let mut line = Line::new(stream, self.key.clone());
            self.note("connects".into());
            let has_settled = self.converse(&mut line, mood).await;
            if has_settled.with_context(|| {
                format!("{}, after\n{}\n", name(self.place), self.trail.make_contiguous().join("\n"))
            })? {
                break;
            }
            _abandoned = self.dice.percent(50).then_some(line);
            let is_long = mood == Mood::Reckless && self.dice.percent(10);
            sleep(Duration::from_millis(self.dice.below(if is_long { 20_000 } else { 700 }).into())).await;
        }
        Ok(())
    }

    /// Plays one connection to its end. Returns whether the client has finished its final audit.
    async fn converse(&mut self, line: &mut Line<impl Stream>, mood: Mood) -> Result<bool> {
        let (mut call, mut ticks) = (Call::default(), tokio::time::interval(Duration::from_secs(1) / TICKS_A_SECOND));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                heard = line.next() => match heard {
                    Ok(Some(message)) => self.hear(message, &mut call)?,
                    Ok(None) => return Ok(false),
                    // The client stalled during the handshake. It reconnects, as the real client does.
                    Err(LinkError::Rebuffed(Rebuff::Slow)) if mood == Mood::Reckless => return Ok(false),
                    Err(error) => return Err(error.into()),
                },
                _ = ticks.tick() => if self.tick(&mut call, mood)? { return Ok(true) },
            }
            // Faults are most harmful just after a request, so they are injected more often then.
            let is_asking =
                call.outbox.iter().any(|it| matches!(it, ClientMessage::Request(..) | ClientMessage::Dismiss));
            call.outbox.drain(..).try_for_each(|message| line.send(&message))?;
            match self.dice.below(if is_asking { 100 } else { 5000 }) {
                _ if mood != Mood::Reckless => {}
                0 | 1 => {
                    line.flush().await;
                    self.count("cuts");
                    return Ok(false);
                }
                2 => {
                    self.count("stalls");
                    sleep(Duration::from_millis(self.dice.below(13_000).into())).await;
                }
                3..8 if let Some((id, request)) = self.dice.pick(self.granted.make_contiguous()).cloned() => {
                    self.count("repeats");
                    line.send(&ClientMessage::Request(id, request))?;
                }
                _ => {}
            }
        }
    }

    fn hear(&mut self, message: ServerMessage, call: &mut Call) -> Result<()> {
        match message {
            ServerMessage::Heartbeat => call.outbox.push(ClientMessage::Heartbeat),
            ServerMessage::Lobby(lobby) => {
                if let Some(card) = lobby.characters.first() {
                    call.outbox.push(ClientMessage::Play { character: card.id, resuming: self.dice.percent(80) });
                } else if self.asking.is_none() {
                    ensure!(self.books.borrow().model.holdings(self.place).is_none(), "its character is gone");
                    let class = lobby.classes[self.place % lobby.classes.len()].id.clone();
                    self.ask(Request::Create { name: name(self.place), class, look: 0 }, None, call);
                    return Ok(());
                }
                self.ask_again(call);
            }
            ServerMessage::Profile(profile) => (call.profile, call.statement) = (Some(*profile), None),
            ServerMessage::Tower(tower) => {
                let profile = call.profile.clone().context("the Tower's card came before a profile")?;
                call.statement = Some(Statement { profile, tower: *tower });
                let unread = self.result.take().filter(|(_, is_dismissed)| !is_dismissed);
                ensure!(unread.is_none(), "a result went away unread: {unread:?}");
            }
            ServerMessage::Answer(id, answer) => self.answered(id, answer, call)?,
            ServerMessage::Company(company) => call.company = *company,
            ServerMessage::Pledge(pledge) => {
                self.count(if pledge.title.starts_with("Tower") { "Tower" } else { &pledge.title });
                self.books.borrow_mut().model.venture(self.place).into_iter().for_each(|it| it.run = Some(pledge.run));
                call.outbox.push(ClientMessage::Contribute(pledge.run, self.key.0));
            }
            ServerMessage::Goodbye { reason, .. } => _ = self.books.borrow_mut().complaints.insert(reason),
            ServerMessage::Report(ref report) => {
                call.has_a_result = true;
                self.note_result(report)?;
                call.hands.watch(message, &mut self.dice)?;
            }
            _ => call.hands.watch(message, &mut self.dice)?,
        }
        Ok(())
    }

    /// Records a result. The server resends it on every connection until it is dismissed, and it must not change.
    fn note_result(&mut self, report: &Report) -> Result<()> {
        // Only the list and count of rescuable items may change.
        let gist = |report: &Report| Report { items_lost: Vec::new(), recoverable: 0, ..report.clone() };
        match &self.result {
            Some((before, _)) if gist(before) == gist(report) => return Ok(()),
            Some((before, is_dismissed)) => ensure!(is_dismissed, "{before:?} has become {report:?}"),
            None => {}
        }
        let ids = |cards: &[ItemCard]| cards.iter().map(|card| card.id.0).collect::<Vec<_>>();
        let (gained, lost) = (ids(&report.items_gained), ids(&report.items_lost));
        self.note(format!("{:?}: gained {:?} {gained:?}, lost {:?} {lost:?}", report.fate, report.gained, report.lost));
        self.result = Some((report.clone(), false));
        // A request whose answer was lost may have started this run, so wait for that answer first.
        if self.asking.is_none() { self.book_result() } else { Ok(()) }
    }

    fn book_result(&mut self) -> Result<()> {
        let Some((report, false)) = &self.result else { return Ok(()) };
        self.count(match report.fate {
            _ if report.podium.is_some() => "placings",
            Fate::Extracted => "extractions",
            Fate::Died { .. } => "deaths",
            Fate::Withdrew => "withdrawals",
            Fate::Refunded => "refunds",
        });
        (0..report.rescued).for_each(|_| self.count("rescued items"));
        self.books.borrow_mut().model.concluded(self.place, report)
    }

    fn answered(&mut self, id: RequestId, answer: Result<(), String>, call: &mut Call) -> Result<()> {
        if let Some(reason) = answer.as_ref().err().filter(|reason| reason.contains(NOT_SAVED)) {
            self.books.borrow_mut().complaints.insert(reason.clone());
            call.is_unanswered = true;
            return Ok(());
        }
        let Some((_, request, promise)) = self.asking.take_if(|(asked, ..)| *asked == id) else {
            let was_granted = self.granted.iter().any(|(granted, _)| *granted == id);
            ensure!(answer.is_ok() || !was_granted || call.profile.is_none(), "a repeat was refused: {answer:?}");
            return Ok(());
        };
        self.note(format!("{request:?}: {answer:?}"));
        if let Some(promise) = promise {
            let model = &mut self.books.borrow_mut().model;
            match answer {
                Ok(()) => model.granted(self.place, &request, promise)?,
                Err(_) => model.refused(&promise)?,
            }
            if answer.is_ok() && request == Request::StopWaiting && call.statement.is_some() {
                model.left_the_queue(self.place);
            }
        }
        if answer.is_ok() && !matches!(request, Request::Create { .. }) {
            self.count(if matches!(request, Request::Give { .. }) { "gifts" } else { "requests" });
            self.granted.truncate(15);
            self.granted.push_front((id, request));
        }
        self.book_result()
    }

    /// Runs one client tick. Returns whether the client has finished its final audit.
    fn tick(&mut self, call: &mut Call, mood: Mood) -> Result<bool> {
        for message in call.hands.play(&mut self.dice) {
            match (&message, self.books.borrow_mut().model.venture(self.place)) {
                (&ClientMessage::Command(Command::Drop(item)), Some(venture)) => _ = venture.dropped.insert(item),
                (&ClientMessage::Command(Command::Sell(item)), Some(venture)) => _ = venture.sold.insert(item),
                (ClientMessage::Command(Command::Wear(_)), Some(venture)) => venture.changes_of_gear += 1,
                // The client does not yet know that it is in a run, so the model could not account for this command.
                (ClientMessage::Command(_), None) if self.asking.is_some() => continue,
                _ => {}
            }
            call.outbox.push(message);
        }
        if self.dice.below(6) > 0 {
            return Ok(false);
        }
        if self.asking.is_some() {
            if std::mem::take(&mut call.is_unanswered) {
                self.ask_again(call);
            }
        } else if std::mem::take(&mut call.has_a_result) {
            self.result.iter_mut().for_each(|(_, is_dismissed)| *is_dismissed = true);
            call.outbox.push(ClientMessage::Dismiss);
        } else if let Some(statement) = call.statement.clone() {
            return self.decide(&statement, call, mood);
        }
        Ok(false)
    }

    /// Audits the client's holdings and starts its next action; while queued, it may only leave the queue. Returns
    /// whether it has finished its final audit.
    fn decide(&mut self, statement: &Statement, call: &mut Call, mood: Mood) -> Result<bool> {
        if self.books.borrow_mut().model.venture(self.place).is_some() {
            let is_in_line = call.company.queue.as_ref().is_some_and(|queue| queue.joined);
            if mood == Mood::Settling || self.dice.below(if is_in_line { 120 } else { 5 }) == 0 {
                self.ask(Request::StopWaiting, Some(statement), call);
            }
            return Ok(false);
        }
        self.books.borrow_mut().model.audit(self.place, statement)?;
        self.count("audits");
        if mood == Mood::Settling {
            return Ok(true);
        }
        match (Mind { statement, company: &call.company, partner: &name(self.place ^ 1), dice: &mut self.dice }).whim()
        {
            Some(Whim::Ask(request)) => self.ask(request, Some(statement), call),
            Some(Whim::Say(message)) => call.outbox.push(message),
            None => {}
        }
        Ok(false)
    }

    fn ask(&mut self, request: Request, statement: Option<&Statement>, call: &mut Call) {
        self.requests += 1;
        let promise = statement.map(|statement| self.books.borrow_mut().model.ask(&request, statement, self.place ^ 1));
        self.asking = Some((RequestId(self.requests), request, promise));
        self.ask_again(call);
    }

    fn ask_again(&self, call: &mut Call) {
        call.outbox.extend(self.asking.iter().map(|(id, request, _)| ClientMessage::Request(*id, request.clone())));
    }

    fn note(&mut self, event: String) {
        self.trail.drain(..self.trail.len().saturating_sub(TRAIL));
        self.trail.push_back(format!("  {event}"));
    }

    fn count(&self, what: &str) {
        self.books.borrow_mut().tally.count(what);
    }
}
