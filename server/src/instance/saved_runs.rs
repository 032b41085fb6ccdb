//! Ends the offline world's saved run as an extraction. The client does this before it updates itself, because the new
//! version may have other rules, and could then only refund the run.

use anyhow::Result;
use game::mode::replay::{Recorder, Replayed, replay};
use game::mode::{Effects, Input};
use protocol::RunId;

use crate::runtime::state::ServerState;
use crate::store::Tx;
use crate::store::runs::{self, replays};

/// A bound on the ticks between an extraction and the end of its match.
const MAX_CLOSING_TICKS: usize = 300;

/// Appends an extraction to the log of each saved run, which recovery then commits.
pub(crate) async fn log_extractions(server: &ServerState) -> Result<()> {
    for run in server.store.call(runs::list_saved).await? {
        let log = server.store.call(move |tx| replays::read(tx, run)).await;
        // Recovery refunds a run whose log cannot be played.
        if let Some(replayed) = log.ok().and_then(|log| replay(&log, server.content.clone()).ok()) {
            log_extraction(server, run, replayed).await?;
        }
    }
    Ok(())
}

async fn log_extraction(server: &ServerState, run: RunId, replayed: Replayed) -> Result<()> {
    let Replayed { header, mut mode, valid_length, .. } = replayed;
    let mut recorder = Recorder::default();
    let mut inputs = [Input::Extract, Input::ResultCommitted].into_iter();
    for _ in 0..MAX_CLOSING_TICKS {
        if mode.is_over() {
            break;
        }
        let input = inputs.next();
        let seats = header.setup.human_seats().into_iter();
        let tick_inputs: Vec<_> = seats.filter_map(|seat| Some((seat, input.clone()?))).collect();
        let mut effects = Effects::new();
        mode.step(&tick_inputs, &mut effects);
        recorder.record(&tick_inputs, &effects);
    }
    let ending = recorder.finish(mode.as_ref());
    let append = move |tx: &Tx| {
        replays::truncate(tx, run, valid_length)?;
        replays::append(tx, run, &ending, true)
    };
    Ok(server.store.call(append).await?)
}
