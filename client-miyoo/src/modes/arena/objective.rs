//! The HUD's objective display in an arena match: the current goal and the player's standing.

use protocol::{ContestStatus, RunStatus, TILE, WinCondition};

use crate::gfx::draw_list::Rect;
use crate::modes::dungeon::seconds_until;
use crate::screens::Context;
use crate::ui::colour::{CORAL, CREAM, GOLD};
use crate::ui::{MinSec, Painter, TextStyle};

/// Draws the objective at the left of the screen from `top`, and returns the next free y.
pub(super) fn draw(ui: &mut Painter, top: i32, context: &Context, run: &RunStatus) -> i32 {
    let replica = context.session.replica();
    let Some((card, status)) = replica.loadout().contest.as_ref().zip(run.contest) else { return top };
    let ContestStatus { place, teams_left, points, best_rival_points: best, .. } = status;
    ui.dim(Rect::new(6, top - 4, 0, 48));
    let background = ui.last_command();
    let here = context.world.body().position;
    let is_outside = status
        .goal
        .zip(status.ring_radius)
        .is_some_and(|(middle, ring)| !here.within(middle.centre(), i32::from(ring) * TILE));
    let truce = seconds_until(card.truce_end_tick, replica);
    let objective = if is_outside {
        ui.icon_text(10, top, "icon.skull", TextStyle::new(CORAL), "Get inside the ring!")
    } else if truce > 0 {
        ui.icon_text(10, top, "icon.chest", TextStyle::new(CREAM), "Arm yourself")
    } else if status.has_treasure {
        ui.icon_text(10, top, "icon.treasure", TextStyle::new(GOLD), "Back to the exit!")
    } else {
        ui.icon_text(10, top, "icon.flag", TextStyle::new(CREAM), &card.objective)
    };
    let y = top + 22;
    let style = TextStyle::new(GOLD);
    let depth = replica.zone().depth.saturating_add(1);
    let ordinal = ["st", "nd", "rd", "th"][usize::from(place.clamp(1, 4)) - 1];
    let standing = match card.win_condition {
        _ if truce > 0 => ui.text(34, y, style, format_args!("Truce for {}", MinSec(truce))),
        WinCondition::Exit => {
            ui.text(34, y, style, format_args!("{place}{ordinal}, on level {depth} of {}", card.levels))
        }
        WinCondition::Survival => ui.text(34, y, style, format_args!("{teams_left} left")),
        WinCondition::Score if place == 1 => {
            ui.text(34, y, style, format_args!("1st, {} ahead", points.saturating_sub(best)))
        }
        WinCondition::Score => {
            ui.text(34, y, style, format_args!("{place}{ordinal}, {} behind", best.saturating_sub(points)))
        }
        WinCondition::Boss | WinCondition::Treasure if card.levels == 1 => ui.text(34, y, style, "It is on this level"),
        WinCondition::Boss | WinCondition::Treasure => {
            ui.text(34, y, style, format_args!("Level {depth} of {}", card.levels))
        }
    };
    ui.rect_mut(background).width = objective.right().max(standing.right());
    top + 54
}
