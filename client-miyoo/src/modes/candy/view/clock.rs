//! The timeline of a Candy Cannon match.

use protocol::{CandyView, TickSpan};

/// The number of ticks per second. It must equal the server's rate for Candy Cannon.
pub const TICK_RATE: u32 = 30;

/// Returns whether `tick` is between the match's start and end, when players can move.
pub(super) fn is_in_play(view: &CandyView, tick: u32) -> bool {
    let TickSpan { start, end } = view.card.span;
    (start..end).contains(&tick)
}

/// Returns the index of the current phase in `view.card.phases`.
pub fn phase_index(view: &CandyView) -> usize {
    let span = view.card.span;
    let passed_ticks = u64::from(view.state.tick.saturating_sub(span.start));
    let total_ticks = u64::from(span.ticks().max(1));
    let phases = view.card.phases.len() as u64;
    (passed_ticks * phases / total_ticks).min(phases.saturating_sub(1)) as usize
}
