//! The run's clock.

use protocol::{Replica, RunStatus};

use crate::ui::colour::{CORAL, WHITE};
use crate::ui::{MinSec, Painter, TextStyle};

/// The time left at which the end-of-run warning starts.
const TIME_WARNING_SECS: u32 = 60;

pub(crate) fn seconds_until(tick: u32, replica: &Replica) -> u32 {
    tick.saturating_sub(replica.tick()).div_ceil(replica.zone().tick_rate.max(1).into())
}

/// Returns whether the run's time limit is at most `TIME_WARNING_SECS` away.
pub(in crate::modes::dungeon) fn is_last_minute(replica: &Replica) -> bool {
    let deadline = replica.status().run.as_ref().and_then(|run| run.deadline);
    deadline.is_some_and(|deadline| seconds_until(deadline, replica) <= TIME_WARNING_SECS)
}

pub(super) fn draw_timer(ui: &mut Painter, right: i32, y: i32, run: &RunStatus, replica: &Replica) {
    let Some(deadline) = run.deadline else { return };
    let style = if is_last_minute(replica) { TextStyle::new(CORAL).large() } else { TextStyle::new(WHITE) };
    ui.icon_text(
        right,
        y - if is_last_minute(replica) { 4 } else { 0 },
        "icon.clock",
        style.right(),
        MinSec(seconds_until(deadline, replica)),
    );
}
