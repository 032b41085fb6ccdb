//! The journal's page of quests: a list, and what the selected one asks for next.

use protocol::{Gauge, Profile, QuestCard, QuestStage};

use crate::gfx::draw_list::Rect;
use crate::screens::town::story::talk::draw_portrait;
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, LIME, SILVER, SKY, WHITE};
use crate::ui::{LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle};

pub(super) const ROWS: usize = 10;
const LIST_WIDTH: i32 = 276;

pub(super) fn draw(ui: &mut Painter, panel: Rect, list: &List, profile: &Profile) {
    let quests = &profile.campaign.quests;
    let Some(chosen) = quests.get(list.cursor) else {
        let inside = ui.panel(panel);
        let text = "Nobody needs anything. Take a vow at the portal, beat the daily run, or finish the codex.";
        ui.paragraph(inside.inset(40).inset_top(100), TextStyle::new(CREAM).centred(), text);
        return;
    };
    let rows = ui.panel(Rect { width: LIST_WIDTH, ..panel });
    let rows = Rect { x: rows.x - 6, width: rows.width + 6, ..rows };
    for (index, quest) in list.visible(quests, ROWS) {
        let row = list.draw_row(ui, rows, ROW_HEIGHT, index);
        let icon = match quest.stage {
            QuestStage::Done => "icon.check",
            QuestStage::NeedsLevel => "icon.lock",
            _ if quest.is_main => "icon.quest",
            _ => "icon.scroll",
        };
        let colour = if index == 0 {
            GOLD
        } else if index == list.cursor {
            WHITE
        } else {
            SILVER
        };
        ui.icon_text(row.x + 8, row.y + 10, icon, TextStyle::new(colour), &quest.name);
    }
    list.draw_scroll_bar(ui, rows, quests.len(), ROWS, ROW_HEIGHT);
    let page = ui.panel(Rect { x: panel.x + LIST_WIDTH + 2, width: panel.width - LIST_WIDTH - 2, ..panel });
    draw_quest(ui, page, chosen, profile);
}

fn draw_quest(ui: &mut Painter, page: Rect, quest: &QuestCard, profile: &Profile) {
    let portrait = Rect { width: 92, height: 84, ..page };
    ui.border(portrait, "ui.inset");
    draw_portrait(ui, portrait, &quest.keeper_art);
    let beside = Rect::new(portrait.right() + 10, page.y + 4, page.width - portrait.width - 10, 2 * LINE_HEIGHT);
    ui.paragraph(beside, TextStyle::new(GOLD), &quest.next_step);
    let Gauge { current, max } = quest.progress;
    if quest.stage == QuestStage::Active && max > 1 {
        let count =
            ui.text(beside.right(), beside.bottom() + 10, TextStyle::PLAIN.right(), format_args!("{current}/{max}"));
        ui.bar(Rect::new(beside.x, count.y, count.x - beside.x - 8, 14), quest.progress, SKY);
    }

    let mut y = ui.paragraph(page.inset_top(portrait.height + 10), TextStyle::PLAIN, &quest.directions) + 8;
    let portal = profile.portals.iter().find(|portal| quest.portals.contains(&portal.id));
    if let Some(blocker) = portal.and_then(|portal| portal.blocker.as_ref()) {
        let text = format_args!("{blocker} The first portal is always free.");
        y = ui.paragraph(page.inset_top(y - page.y), TextStyle::new(CORAL), text) + 8;
    }
    let rewards_y = page.bottom() - quest.rewards.len() as i32 * LINE_HEIGHT;
    let reminder = quest.pages.last().filter(|_| quest.stage == QuestStage::Active);
    if let Some(words) = reminder.filter(|words| y + ui.text_height(words, page.width) <= rewards_y) {
        ui.paragraph(page.inset_top(y - page.y), TextStyle::new(ASH), words);
    }
    for (y, reward) in (rewards_y..).step_by(LINE_HEIGHT as usize).zip(&quest.rewards) {
        ui.icon_text(page.x, y + 4, super::milestones::reward_icon(*reward), TextStyle::new(LIME), reward);
    }
}
