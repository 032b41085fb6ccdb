//! The background task that runs each social tick: expiries, matchmaking and the modes' timers.

use std::sync::Arc;

use tokio::time::MissedTickBehavior;

use crate::matchmaking;
use crate::modes::registry::Modes;
use crate::runtime::state::ServerState;
use crate::social::tick::SOCIAL_TICK_INTERVAL;

/// Spawns the task, which ends when the server stops. Each tick is a separate task, so a panic loses only that tick.
pub(crate) fn spawn(server: Arc<ServerState>, modes: Arc<Modes>) {
    let shutdown = server.shutdown.guard();
    tokio::spawn(async move {
        let mut ticks = tokio::time::interval(SOCIAL_TICK_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                () = shutdown.wait_until_begun() => return,
                _ = ticks.tick() => {}
            }
            if let Err(panic) = tokio::spawn(tick(server.clone(), modes.clone())).await {
                tracing::error!("a matchmaking tick failed: {panic}");
            }
        }
    });
}

async fn tick(server: Arc<ServerState>, modes: Arc<Modes>) {
    server.social.lock().tick();
    server.chat_limiter.prune();
    server.address_limiter.prune();
    matchmaking::start_ready_matches(&server).await;
    modes.tick(&server).await;
}
