//! The HUD's quest tracker, and the daily run's score.

use protocol::{Gauge, RunStatus, TrackerStep};

use crate::screens::Context;
use crate::ui::{Painter, tracker};

/// Draws the tracker at `top`, with an arrow to its target, and returns the next free y.
pub(in crate::modes::dungeon) fn draw(ui: &mut Painter, top: i32, context: &Context, run: &RunStatus) -> i32 {
    if let Some(score) = run.daily_score {
        tracker::draw(ui, top, format_args!("Score: {score}"), Gauge::default(), false);
        return top + tracker::HEIGHT;
    }
    let texts = &context.session.replica().loadout().tracker_texts;
    let followed = run.tracker.filter(|_| run.spectating.is_none());
    let Some((state, text)) = followed.and_then(|it| Some((it, texts.get(usize::from(it.text))?))) else { return top };
    let progress = Gauge::new(state.progress.current.into(), state.progress.max.into());
    let end = tracker::draw(ui, top, text, progress, state.step == TrackerStep::Done);
    if let Some(target) = state.target {
        let bearing = context.world.body().position.angle_to(target.centre());
        super::arrow::draw(ui, context, (end + 10, top - 2), bearing);
    }
    top + tracker::HEIGHT
}
