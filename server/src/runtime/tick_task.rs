//! The background task that runs each social tick: expiries, matchmaking and the modes' timers.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior};

use crate::matchmaking;
use crate::modes::registry::Modes;
use crate::runtime::state::ServerState;
use crate::social::tick::SOCIAL_TICK_INTERVAL;
use crate::store::cosmetics::entitlements;

/// The longest that a hero in town goes on wearing a cosmetic whose grant has expired.
const GRANT_CHECK_INTERVAL: Duration = Duration::from_secs(60);

/// Spawns the task, which ends when the server stops. Each tick is a separate task, so a panic loses only that tick.
pub(crate) fn spawn(server: Arc<ServerState>, modes: Arc<Modes>) {
    let shutdown = server.shutdown.guard();
    tokio::spawn(async move {
        let mut ticks = tokio::time::interval(SOCIAL_TICK_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut grants_checked_at = Instant::now();
        loop {
            tokio::select! {
                biased;
                () = shutdown.wait_until_begun() => return,
                _ = ticks.tick() => {}
            }
            if let Err(panic) = tokio::spawn(tick(server.clone(), modes.clone())).await {
                tracing::error!("a matchmaking tick failed: {panic}");
            }
            if grants_checked_at.elapsed() >= GRANT_CHECK_INTERVAL {
                tokio::spawn(refresh_expired_grants(server.clone(), grants_checked_at.elapsed()));
                grants_checked_at = Instant::now();
            }
        }
    });
}

async fn tick(server: Arc<ServerState>, modes: Arc<Modes>) {
    server.social.lock().tick();
    server.social.lock().services = server.services.card();
    server.chat_limiter.prune();
    server.address_limiter.prune();
    matchmaking::start_ready_matches(&server).await;
    modes.tick(&server).await;
}

/// Sends a new profile, which also changes what a hero wears, to each player with a grant that has expired within
/// `period`.
async fn refresh_expired_grants(server: Arc<ServerState>, period: Duration) {
    // The game clock counts whole seconds, so the period is widened to overlap the one before.
    let seconds = period.as_secs().cast_signed() + 2;
    if let Ok(characters) = server.store.call(move |tx| entitlements::recently_expired(tx, seconds)).await {
        server.social.lock().presence.mark_profiles_dirty(&characters);
    }
}
