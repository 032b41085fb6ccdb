//! Matchmaking: starts runs from queues and arena lobbies, and fires the Tower's squad timers.

use std::sync::Arc;

use game::chance::Seed;
use game::matches::Match;
use protocol::CharacterId;
use tokio::time::MissedTickBehavior;

use crate::commons::{BEAT, Commons, Departure, fairground};
use crate::realm::Realm;
use crate::store::tower::{fights, squads};
use crate::store::{RunId, StoreError, arena, notices, queues, refuse, runs};

/// Spawns the task that runs the social tick until the server stops. Each tick is a separate task, so a panic loses
/// only that tick.
pub(crate) fn start(realm: Arc<Realm>) {
    let mut stopping = realm.stopping.subscribe();
    tokio::spawn(async move {
        let mut beats = tokio::time::interval(BEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                _ = stopping.changed() => return,
                _ = beats.tick() => {}
            }
            if let Err(panic) = tokio::spawn(beat(realm.clone())).await {
                tracing::error!("the queues missed a beat: {panic}");
            }
        }
    });
}

async fn beat(realm: Arc<Realm>) {
    realm.commons.lock().beat();
    realm.porter.sweep();
    dispatch(&realm).await;
    watch_the_tower(&realm).await;
}

/// Refunds expired tickets, starts every match that is ready, and sends players their updated queue status.
pub(crate) async fn dispatch(realm: &Realm) {
    let _gate = realm.gate.lock().await;
    let strays = realm.commons.lock().strays();
    for (character, reason) in strays {
        turn_away(realm, character, reason).await;
    }
    while !*realm.stopping.borrow() {
        let has_room = realm.has_room();
        let Some(departure) = realm.commons.lock().next_departure(has_room) else { break };
        depart(realm, departure).await;
    }
    realm.commons.lock().publish();
}

/// Fires the Tower's timers that are due, and reschedules any whose job fails. The idle timeout does not apply offline,
/// where no other player is kept waiting.
async fn watch_the_tower(realm: &Realm) {
    let waits = realm.settings.waits();
    let idle = realm.commons.lock().idle_climbs();
    for climb in idle.into_iter().filter(|_| !realm.local) {
        let moved = realm.store.call(move |tx| fights::idle_out(tx, climb, waits)).await;
        finish_timer(realm, moved, |commons| commons.retry_idle_timer(climb));
    }
    let rolls = realm.commons.lock().rolls_to_call();
    for (climb, connected) in rolls {
        let moved = realm.store.call(move |tx| squads::call_the_roll(tx, climb, &connected)).await;
        finish_timer(realm, moved, |commons| commons.retry_roll(climb));
    }
}

fn finish_timer(realm: &Realm, moved: Result<Vec<CharacterId>, StoreError>, retry: impl FnOnce(&mut Commons)) {
    let mut commons = realm.commons.lock();
    match moved {
        Ok(moved) => moved.into_iter().for_each(|character| commons.refresh(character)),
        Err(error) => {
            tracing::error!("{error}");
            retry(&mut commons);
        }
    }
}

async fn depart(realm: &Realm, Departure { entry, parties, bots }: Departure) {
    let (people, secret) = (parties.concat(), Seed(realm.entropy.bytes()));
    match realm.store.call(move |tx| runs::begin(tx, &entry, &parties, bots, secret)).await {
        Ok((run, setup)) => send_in(realm, run, Match::Dungeon(setup), secret, people),
        Err(error) => {
            tracing::error!("a run could not start: {error}");
            for character in people {
                turn_away(realm, character, "The run could not start.").await;
            }
        }
    }
}

/// Starts the match of `host`'s arena lobby.
pub(crate) async fn raise_the_curtain(realm: &Realm, host: CharacterId) -> Result<(), StoreError> {
    let (_gate, secret) = (realm.gate.lock().await, Seed(realm.entropy.bytes()));
    let (plan, people) = fairground::line_up(&realm.commons.lock(), host).or_else(refuse)?;
    if !realm.has_room() {
        return refuse("The server is full. Try again in a moment.");
    }
    let (run, what, people) = realm.store.call(move |tx| arena::begin(tx, &plan, &people, secret)).await?;
    send_in(realm, run, what, secret, people);
    Ok(())
}

/// Starts the run's instance and sends `players` to it. They occupy the first seats, in order.
fn send_in(realm: &Realm, run: RunId, what: Match, secret: Seed, people: Vec<CharacterId>) {
    let teams = what.teams();
    realm.begin_run(run, what, secret);
    let mut commons = realm.commons.lock();
    people.into_iter().zip(teams).for_each(|(character, team)| commons.send_in(character, run, team));
}

/// Refunds a queue ticket. The refund is retried through a full disk or a locked database, and matchmaking does not
/// wait for it.
async fn turn_away(realm: &Realm, character: CharacterId, reason: &'static str) {
    let refund = realm.store.call_with_retries(move |tx| {
        queues::leave(tx, character)?;
        notices::leave(tx, character, &format!("{reason} You have left the queue, and paid nothing."), "notice")
    });
    let (refunded, commons) = (refund.await, realm.commons.clone());
    tokio::spawn(async move {
        if refunded.await.is_ok() {
            commons.lock().refresh(character);
        }
    });
}
