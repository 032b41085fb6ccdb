//! The HUD's objective display in an arena match: the current goal and the player's standing.

use protocol::{ContestStatus, RunStatus, TILE, Victory};

use super::hud::seconds_until;
use crate::scene::Rect;
use crate::screens::Context;
use crate::ui::colour::{CORAL, CREAM, GOLD};
use crate::ui::{Clock, Painter, Pen};

/// Draws the objective at the left of the screen from `top`, and returns the next free y.
pub(super) fn draw(ui: &mut Painter, top: i32, context: &Context, run: &RunStatus) -> i32 {
    let replica = &context.session.replica;
    let Some((card, status)) = replica.loadout().contest.as_ref().zip(run.contest) else { return top };
    let (ContestStatus { place: (place, teams), points: (points, best), .. }, veil) = (status, ui.scene.marks.len());
    ui.veil(Rect::new(6, top - 4, 0, 48));
    let here = context.field.body().position;
    let is_outside = status
        .goal
        .zip(status.ring)
        .is_some_and(|(middle, ring)| !here.within(middle.centre(), i32::from(ring) * TILE));
    let truce = seconds_until(card.truce_ends, replica);
    let aim = match () {
        () if is_outside => ui.labelled(10, top, "icon.skull", Pen::of(CORAL), "Get inside the ring!"),
        () if truce > 0 => ui.labelled(10, top, "icon.chest", Pen::of(CREAM), "Arm yourself"),
        () if status.has_treasure => ui.labelled(10, top, "icon.treasure", Pen::of(GOLD), "Back to the exit!"),
        () => ui.labelled(10, top, "icon.flag", Pen::of(CREAM), &card.aim),
    };
    let (y, pen, depth) = (top + 22, Pen::of(GOLD), replica.zone().depth.saturating_add(1));
    let ordinal = ["st", "nd", "rd", "th"][usize::from(place.clamp(1, 4)) - 1];
    let standing = match card.victory {
        _ if truce > 0 => ui.text(34, y, pen, format_args!("Truce for {}", Clock(truce))),
        Victory::Exit => ui.text(34, y, pen, format_args!("{place}{ordinal}, on level {depth} of {}", card.levels)),
        Victory::Survival => ui.text(34, y, pen, format_args!("{teams} left")),
        Victory::Score if place == 1 => ui.text(34, y, pen, format_args!("1st, {} ahead", points.saturating_sub(best))),
        Victory::Score => ui.text(34, y, pen, format_args!("{place}{ordinal}, {} behind", best.saturating_sub(points))),
        Victory::Boss | Victory::Treasure if card.levels == 1 => ui.text(34, y, pen, "It is on this level"),
        Victory::Boss | Victory::Treasure => ui.text(34, y, pen, format_args!("Level {depth} of {}", card.levels)),
    };
    ui.scene.marks[veil].0.width = aim.right().max(standing.right());
    top + 54
}
