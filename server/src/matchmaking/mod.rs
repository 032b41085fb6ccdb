//! Matchmaking: starts runs from queues and arena lobbies, and fires the Tower's squad timers.

pub(crate) mod queue;

use std::sync::Arc;

use game::core::rng::Seed;
use game::mode::setup::MatchSetup;
use protocol::{CharacterId, NoticeKind};
use tokio::time::MissedTickBehavior;

use crate::modes::arena::lobby_orders;
use crate::refusal::{RequestError, refuse};
use crate::social::{ReadyMatch, SOCIAL_TICK_INTERVAL, Social};
use crate::state::ServerState;
use crate::store::accounts::notices;
use crate::store::runs::{self, queue_fees};
use crate::store::tower::{battles, squads};
use crate::store::{RunId, StoreError, arena};

/// Spawns the task that runs the social tick until the server stops. Each tick is a separate task, so a panic loses
/// only that tick.
pub(crate) fn spawn_tick_task(server: Arc<ServerState>) {
    let mut stopping = server.stopping.subscribe();
    tokio::spawn(async move {
        let mut ticks = tokio::time::interval(SOCIAL_TICK_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                _ = stopping.changed() => return,
                _ = ticks.tick() => {}
            }
            if let Err(panic) = tokio::spawn(tick(server.clone())).await {
                tracing::error!("the queues missed a beat: {panic}");
            }
        }
    });
}

async fn tick(server: Arc<ServerState>) {
    server.social.lock().tick();
    server.address_limiter.prune();
    start_ready_matches(&server).await;
    run_tower_timers(&server).await;
}

/// Refunds expired tickets, starts every match that is ready, and sends players their updated queue status.
pub(crate) async fn start_ready_matches(server: &ServerState) {
    let _matchmaking_guard = server.matchmaking_lock.lock().await;
    let expired = server.social.lock().expired_tickets();
    for (character, reason) in expired {
        cancel_ticket(server, character, reason).await;
    }
    while !*server.stopping.borrow() {
        let can_start_run = server.can_start_run();
        let Some(ready) = server.social.lock().next_ready_match(can_start_run) else { break };
        start_run(server, ready).await;
    }
    server.social.lock().publish_all();
}

/// Fires the Tower's timers that are due, and reschedules any whose job fails. The idle timeout does not apply offline,
/// where no other player is kept waiting.
async fn run_tower_timers(server: &ServerState) {
    let cooldowns = server.settings.wipe_cooldowns();
    let idle = server.social.lock().take_idle_squads();
    for climb in idle.into_iter().filter(|_| !server.is_offline) {
        let affected = server.store.call(move |tx| battles::handle_idle_timeout(tx, climb, cooldowns)).await;
        finish_timer(server, affected, |social| social.retry_idle_timer(climb));
    }
    let presence_checks = server.social.lock().due_presence_checks();
    for (climb, connected) in presence_checks {
        let affected = server.store.call(move |tx| squads::demote_absent_members(tx, climb, &connected)).await;
        finish_timer(server, affected, |social| social.retry_presence_check(climb));
    }
}

fn finish_timer(server: &ServerState, affected: Result<Vec<CharacterId>, StoreError>, retry: impl FnOnce(&mut Social)) {
    let mut social = server.social.lock();
    match affected {
        Ok(affected) => affected.into_iter().for_each(|character| social.mark_profile_dirty(character)),
        Err(error) => {
            tracing::error!("{error}");
            retry(&mut social);
        }
    }
}

async fn start_run(server: &ServerState, ReadyMatch { choice, parties, bots }: ReadyMatch) {
    let (players, secret) = (parties.concat(), Seed(server.entropy.bytes()));
    match server.store.call(move |tx| runs::begin(tx, &choice, &parties, bots, secret)).await {
        Ok((run, setup)) => assign_players(server, run, MatchSetup::Dungeon(setup), secret, players),
        Err(error) => {
            tracing::error!("a run could not start: {error}");
            for character in players {
                cancel_ticket(server, character, "The run could not start.").await;
            }
        }
    }
}

/// Starts the match of `host`'s arena lobby.
pub(crate) async fn start_lobby_match(server: &ServerState, host: CharacterId) -> Result<(), RequestError> {
    let (_matchmaking_guard, secret) = (server.matchmaking_lock.lock().await, Seed(server.entropy.bytes()));
    let (settings, players) = lobby_orders::match_setup(&server.social.lock(), host).or_else(refuse)?;
    if !server.can_start_run() {
        return refuse("The server is full. Try again in a moment.");
    }
    let (run, setup, players) = server.store.call(move |tx| arena::begin(tx, &settings, &players, secret)).await?;
    assign_players(server, run, setup, secret, players);
    Ok(())
}

/// Starts the run's instance and sends `players` to it. They occupy the first seats, in order.
fn assign_players(server: &ServerState, run: RunId, setup: MatchSetup, secret: Seed, players: Vec<CharacterId>) {
    let teams = setup.teams();
    server.begin_run(run, setup, secret);
    let mut social = server.social.lock();
    players.into_iter().zip(teams).for_each(|(character, team)| social.assign_to_run(character, run, team));
}

/// Refunds a queue ticket. The refund is retried through a full disk or a locked database, and matchmaking does not
/// wait for it.
async fn cancel_ticket(server: &ServerState, character: CharacterId, reason: &'static str) {
    let refund = server.store.call_with_retries(move |tx| {
        queue_fees::leave(tx, character)?;
        notices::push(tx, character, &format!("{reason} You have left the queue, and paid nothing."), NoticeKind::Info)
    });
    let (refunded, social) = (refund.await, server.social.clone());
    tokio::spawn(async move {
        if refunded.await.is_ok() {
            social.lock().mark_profile_dirty(character);
        }
    });
}
