//! Recovery at start-up of the queues and runs that the last process left open.

use anyhow::{anyhow, ensure};
use game::mode::replay::{ReplayError, Replayed, replay};
use game::mode::{Effect, Input};
use protocol::RunId;

use super::Instance;
use super::registry::MatchInfo;
use super::supervisor::supervise;
use crate::runtime::state::ServerState;
use crate::store::StoreError;
use crate::store::runs::{self, queue_fees, replays};

/// Resumes the runs that began offline, if their mode allows it, even if this world is now served online. Refunds the
/// queues and every other unfinished run, and prunes old replays.
pub(crate) async fn recover(server: &ServerState) -> Result<(), StoreError> {
    let modes = server.mode_persistence.clone();
    server.store.call(move |tx| queue_fees::refund_all(tx).and_then(|()| modes.abort_unresumable(tx))).await?;
    for (run, is_local) in server.store.call(runs::list_open).await? {
        let resumed = if is_local { resume(server, run).await } else { Err(anyhow!("the server stopped")) };
        if let Err(cause) = resumed {
            tracing::info!("run {} is refunded: {cause}", run.0);
            let is_outdated = matches!(cause.downcast_ref(), Some(ReplayError::Rules(_) | ReplayError::Content));
            let refund = if is_outdated { runs::refund_outdated } else { runs::refund };
            server.store.call(move |tx| refund(tx, run)).await?;
        }
    }
    let max_replay_bytes = server.max_replay_bytes();
    server.store.call(move |tx| replays::prune(tx, max_replay_bytes)).await
}

/// Rebuilds a run from its replay log and restarts it, or commits its result if the log already has one.
async fn resume(server: &ServerState, run: RunId) -> anyhow::Result<()> {
    let log = server.store.call(move |tx| replays::read(tx, run)).await?;
    let Replayed { header, mode, effects, valid_length, .. } = replay(&log, server.content.clone())?;

    // The log may be ahead of the database, so its sales and results are committed again, which is safe to repeat. Used
    // potions and consumables, which have no confirmation, are skipped because they could be charged twice.
    let mut confirmations = Vec::new();
    for (seat, effect) in effects {
        let Effect::Commit(commit) = effect else { continue };
        let Some(confirmation) = commit.confirmation() else { continue };
        let modes = server.mode_persistence.clone();
        // No player is connected yet, so there is nobody to notify.
        server.store.call(move |tx| modes.write_commit(tx, run, seat, &commit).map(drop)).await?;
        if confirmation == Input::ResultCommitted {
            return Ok(());
        }
        confirmations.push((seat, confirmation));
    }
    let stored_sales = server.store.call(move |tx| runs::sale_count(tx, run)).await?;
    ensure!(confirmations.len() >= stored_sales as usize, "its log ends before a sale");

    server.store.call(move |tx| replays::truncate(tx, run, valid_length)).await?;
    let bots = header.setup.bots();
    supervise(server, run, MatchInfo::new(&header.setup, &server.content), true, async move |run_writer, joins| {
        Ok((Instance::new(mode, bots, Some(run_writer), true).with_inputs(confirmations), joins))
    });
    Ok(())
}
