//! The journal's pages of trophies and of levels: rows with progress and a reward.

use protocol::{Gauge, MilestoneCard, RewardCard};

use crate::gfx::draw_list::Rect;
use crate::ui::colour::{ASH, GOLD, LIME, SILVER, SKY, WHITE};
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, currency};

pub(super) const ROWS: usize = 6;
const ROW_HEIGHT: i32 = 56;

pub(crate) fn reward_icon(reward: RewardCard) -> &'static str {
    match reward {
        RewardCard::Currency(amount) => currency::icon(amount.currency),
        RewardCard::Item(_) => "icon.chest",
    }
}

pub(super) fn draw(ui: &mut Painter, panel: Rect, list: &List, milestones: &[MilestoneCard]) {
    let inside = ui.panel(panel);
    let earned = milestones.iter().filter(|it| it.is_earned()).count();
    let total = format_args!("{earned} of {}", milestones.len());
    ui.icon_text(inside.x + 4, inside.y, "icon.trophy", TextStyle::new(ASH), total);
    let rows = Rect { width: inside.width - 4, ..inside.inset_top(26) };
    for (index, milestone) in list.visible(milestones, ROWS) {
        let row = list.draw_row(ui, rows, ROW_HEIGHT, index);
        draw_row(ui, row.inset(8), milestone);
    }
    list.draw_scroll_bar(ui, rows, milestones.len(), ROWS, ROW_HEIGHT);
}

fn draw_row(ui: &mut Painter, row: Rect, milestone: &MilestoneCard) {
    let is_earned = milestone.is_earned();
    ui.fit_sprite(Rect { width: 40, ..row }, &milestone.art, !is_earned);
    let (x, second_y) = (row.x + 50, row.y + LINE_HEIGHT + 2);
    ui.text(x, row.y + 2, TextStyle::new(if is_earned { GOLD } else { WHITE }), &milestone.name);
    ui.text(x, second_y, TextStyle::new(SILVER), &milestone.text);
    let style = TextStyle::new(if is_earned && !milestone.is_claimed { LIME } else { ASH }).right();
    let icon = if milestone.is_claimed { "icon.check" } else { reward_icon(milestone.reward) };
    ui.icon_text(row.right() - 4, row.y + 2, icon, style, milestone.reward);
    let Gauge { current, max } = milestone.progress;
    if !is_earned {
        let bar = Rect::new(row.right() - 84, second_y, 80, 14);
        ui.bar(bar, milestone.progress, SKY);
        ui.text(row.x + 410, row.y + 2, TextStyle::new(SKY).right(), format_args!("{current}/{max}"));
    }
}
