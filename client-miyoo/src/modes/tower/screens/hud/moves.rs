//! The battle HUD's plate for the lead animal: its move, and the attacks until that is used.

use protocol::TeamStatus;

use crate::gfx::draw_list::Rect;
use crate::modes::tower::state::ClientBattle;
use crate::ui::colour::{AETHER, CREAM, GOLD, SLATE};
use crate::ui::{Painter, TextStyle};

pub(super) const PLATE_HEIGHT: i32 = 46;
const HEAD_PITCH: i32 = 34;
/// The width for a move's icon and name, and for its pips.
const MOVE_WIDTH: i32 = 136;
const STATUS_ICONS: [(TeamStatus, &str); 4] = [
    (TeamStatus::EVADING, "icon.speed"),
    (TeamStatus::THORNS, "icon.family.thorn"),
    (TeamStatus::RALLIED, "icon.party"),
    (TeamStatus::COVERED, "icon.defence"),
];

/// Draws the plate at the left edge, with its top at `y`. Returns false, and draws nothing, if the lead has no move.
pub(super) fn draw_plate(ui: &mut Painter, battle: &ClientBattle, y: i32) -> bool {
    let Some((me, team)) = battle.me().zip(battle.card.players.get(usize::from(battle.card.me))) else { return false };
    let Some(lead_move) = battle.move_of(battle.card.me, me.lead) else { return false };
    let is_charged = battle.charged_move().is_some();
    let heads_width = HEAD_PITCH * team.animals.len() as i32;
    let width = heads_width + MOVE_WIDTH.max(ui.text_width(&lead_move.name) + 24) + 20;
    let plate = Rect::new(4, y, width, PLATE_HEIGHT);
    ui.border(plate, if is_charged { "ui.focus" } else { "ui.inset" });
    for (index, animal) in (0..).zip(&team.animals) {
        let head = ui.small_icon(plate.x + 6 + HEAD_PITCH * i32::from(index), y + 6, &animal.art);
        if index == me.lead {
            ui.fill(Rect { y: head.bottom(), height: 2, ..head }, GOLD);
        } else {
            ui.dim(head);
        }
    }
    let x = plate.x + heads_width + 12;
    ui.icon_text(x, y + 8, &lead_move.icon, TextStyle::new(if is_charged { GOLD } else { CREAM }), &lead_move.name);
    // There is one pip for each ordinary attack before the move.
    let pips = lead_move.every.saturating_sub(1).max(1);
    let pitch = (MOVE_WIDTH / i32::from(pips)) & !1;
    for pip in 0..pips {
        let filled = if is_charged { GOLD } else { AETHER };
        let colour = if pip < me.charge { filled } else { SLATE };
        ui.fill(Rect::new(x + pitch * i32::from(pip), y + 30, pitch - 4, 8), colour);
    }
    true
}

/// Draws the icons of a team's status effects in a row from (`x`, `y`).
pub(super) fn draw_team_status(ui: &mut Painter, status: TeamStatus, (x, y): (i32, i32)) {
    let icons = STATUS_ICONS.iter().filter(|(flag, _)| status.contains(*flag));
    for (x, (_, icon)) in (x..).step_by(18).zip(icons) {
        ui.sprite(x, y, icon);
    }
}
