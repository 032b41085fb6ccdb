//! Starts instances in their own tasks, and refunds the players whom a run leaves without a result.

use std::sync::Arc;

use game::core::rng::Seed;
use game::mode::Input;
use game::mode::replay::Header;
use game::mode::setup::MatchSetup;
use game::modes::town::Town;
use game::progression::character::CharacterSetup;
use protocol::{Pledge, RunId, SeedReveal};
use tokio::sync::{Notify, OwnedSemaphorePermit};

use super::persistence::RunWriter;
use super::player_channel::{self, ConnectionSide};
use super::registry::MatchInfo;
use super::{Instance, JoinReceiver, JoinRequest, seed_exchange};
use crate::runtime::metrics;
use crate::runtime::state::ServerState;
use crate::store::runs::{self, replays};

/// Joins a town instance that has a free slot, starting one if necessary. Dropping the permit frees the slot.
pub(crate) async fn enter_town(
    server: &ServerState,
    setup: CharacterSetup,
    wakeup: Arc<Notify>,
) -> (ConnectionSide, OwnedSemaphorePermit) {
    let (connection_side, player) = player_channel::open(wakeup, true);
    let request = JoinRequest { seat: None, input: Input::Join(Box::new(setup)), player };
    if let Some((joins, slot)) = server.instances.reserve_town_slot() {
        // If the town has just ended, the channel closes and the session tries again.
        let _ = joins.send(request).await;
        return (connection_side, slot);
    }
    let (joins, slot) = server.instances.add_town(request);
    let town = Instance::new(Box::new(Town::new(server.content.clone())), Vec::new(), None, server.is_offline);
    server.instance_runtime.spawn(town.run(joins, server.shutdown.guard()));
    (connection_side, slot)
}

/// Starts the seed exchange, and then the instance, for a run that the store has created. `secret` is the server's part
/// of the seed. If the run cannot start, its players are refunded.
pub(crate) fn begin_run(server: &ServerState, run: RunId, setup: MatchSetup, Seed(secret): Seed) {
    let content = server.content.clone();
    let is_local = server.is_offline;
    let chain = setup.live_chain().map(|id| server.services.chains.feed(content.chains.get(id)));
    let mut reveal = SeedReveal { secret, values: Vec::new() };
    let roster = setup.names();
    let pledge = Pledge { run, title: setup.title(&content), hash: reveal.pledge_hash(&roster), roster };
    supervise(server, run, MatchInfo::new(&setup, &content), is_local, async move |run_writer, mut joins| {
        let exchange = seed_exchange::collect_contributions(&pledge, &setup.human_seats(), &mut joins).await;
        reveal.values = exchange.contributions;
        let header = Header::new(setup, reveal, &content);
        run_writer.start_replay(&header).await?;
        let instance = Instance::new(header.setup.start(content)?, header.setup.bots(), Some(run_writer), is_local);
        Ok((instance.with_chain(chain).with_players(exchange.waiting_players, pledge), joins))
    });
}

/// Registers a run, and runs the instance that `prepare` builds. However it ends, even by a panic, the players still
/// inside are refunded. The exception is a run that began offline (`is_local`): a shutdown keeps it, so that its player
/// can resume it.
pub(crate) fn supervise<Ready>(
    server: &ServerState,
    run: RunId,
    info: MatchInfo,
    is_local: bool,
    prepare: impl FnOnce(RunWriter, JoinReceiver) -> Ready + Send + 'static,
) where
    Ready: Future<Output = anyhow::Result<(Instance, JoinReceiver)>> + Send,
{
    let joins = server.instances.add_run(run, info);
    let run_writer =
        RunWriter::new(server.store.clone(), server.social.clone(), server.mode_persistence.clone(), run, is_local);
    let instance_runtime = server.instance_runtime.clone();
    let shutdown = server.shutdown.guard();
    let instance_shutdown = shutdown.clone();
    let task = tokio::spawn(async move {
        let (instance, joins) = tokio::select! {
            biased;
            () = instance_shutdown.wait_until_begun() => return Ok(()),
            ready = prepare(run_writer, joins) => ready?,
        };
        anyhow::Ok(instance_runtime.spawn(instance.run(joins, instance_shutdown)).await?)
    });

    let store = server.store.clone();
    let max_replay_bytes = server.max_replay_bytes();
    tokio::spawn(async move {
        let outcome = task.await.unwrap_or_else(|panic| Err(panic.into()));
        if let Err(cause) = &outcome {
            metrics::instance_failed();
            tracing::error!("run {} failed, and its players are refunded: {cause}", run.0);
        }
        let will_resume = is_local && shutdown.has_begun() && outcome.is_ok();
        if !will_resume {
            // The refund is queued but not awaited, because a full disk would retry it forever and block shutdown.
            drop(store.call_with_retries(move |tx| runs::refund(tx, run)).await);
        }
        if let Err(error) = store.call(move |tx| replays::prune(tx, max_replay_bytes)).await {
            tracing::error!("{error}");
        }
    });
}
