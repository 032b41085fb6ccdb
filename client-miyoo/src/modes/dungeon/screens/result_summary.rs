//! The upper part of a run's result screen: the outcome, the team, the experience gained and what it led to.

use protocol::{CharacterCard, CompanionFate, ExperienceBar, Gauge, RunOutcome, RunReport};

use crate::gfx::draw_list::Rect;
use crate::ui::colour::{AETHER, ASH, CORAL, CREAM, GOLD, LIME, SILVER, SKY, WHITE};
use crate::ui::{LINE_HEIGHT, MinSec, Painter, TextStyle};

pub(super) const OUTCOME_PANEL: Rect = Rect::centred(2, 636, 156);
/// The experience bar waits this long, and then takes `FILL_MS` to fill for each level that it passes through.
const FILL_DELAY_MS: u32 = 600;
const FILL_MS: u32 = 900;
const NOTE_ROWS: usize = 2;
const NOTE_PAGE_MS: u32 = 3000;

/// The experience bar at one moment of its filling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FillingBar {
    pub level: u8,
    pub gauge: Gauge<u32>,
}

impl FillingBar {
    /// Returns the bar as it is `age_ms` after the screen opened.
    pub fn at(bars: &[ExperienceBar], age_ms: u32) -> Option<Self> {
        let filled_ms = age_ms.saturating_sub(FILL_DELAY_MS);
        let index = (filled_ms / FILL_MS).min(bars.len().checked_sub(1)? as u32);
        let ExperienceBar { level, from, to, needed } = bars[index as usize];
        let share = u64::from((filled_ms - index * FILL_MS).min(FILL_MS));
        let gained = u64::from(to.saturating_sub(from)) * share / u64::from(FILL_MS);
        Some(Self { level, gauge: Gauge::new(from + gained as u32, needed) })
    }
}

pub(super) fn draw_outcome(ui: &mut Painter, report: &RunReport, hero: Option<&CharacterCard>) {
    let inside = ui.panel(OUTCOME_PANEL).inset(-4);
    let has_died = matches!(report.outcome, RunOutcome::Died { .. });
    let picture = ui.sprite(inside.x, inside.y, if has_died { "result.died" } else { "result.extracted" });
    if let Some(hero) = hero {
        let (x, pose) = if has_died { (picture.x + 136, "die") } else { (picture.x + 82, "walk") };
        ui.hero(x, picture.bottom() - 8, [&hero.art, &hero.weapon], pose, 2);
    }
    let (heading, colour) = match report.outcome {
        RunOutcome::Extracted => ("Extracted", AETHER),
        RunOutcome::Died { .. } => ("You died", CORAL),
        RunOutcome::Withdrew => ("Withdrawn", CREAM),
        RunOutcome::Refunded => ("Called off", CREAM),
    };
    let beside = Rect::new(picture.right() + 14, picture.y + 2, inside.right() - picture.right() - 14, picture.height);
    ui.text(beside.x, beside.y, TextStyle::new(colour).large(), heading);
    draw_explanation(ui, beside.inset_top(46), report);
    if report.outcome != RunOutcome::Refunded {
        let y = beside.y;
        ui.icon_text(beside.right() - 4, y, "icon.clock", TextStyle::PLAIN.right(), MinSec(report.seconds));
        let kills = format_args!("{} slain", report.kills);
        ui.icon_text(beside.right() - 4, y + LINE_HEIGHT, "icon.skull", TextStyle::PLAIN.right(), kills);
    }
    draw_team_and_boons(ui, inside.inset_top(picture.height + 2), report);
}

fn draw_explanation(ui: &mut Painter, area: Rect, report: &RunReport) {
    let style = TextStyle::new(SILVER);
    let RunReport { rescued_count, recoverable_count, .. } = report;
    match &report.outcome {
        RunOutcome::Extracted | RunOutcome::Died { .. } if let Some(score) = report.daily_score => ui.paragraph(
            area,
            style,
            format_args!("You scored {score} in the daily run. Your own gear stayed at home."),
        ),
        RunOutcome::Extracted if *rescued_count > 0 => {
            let text = format_args!("You are out, and your fallen friends have {rescued_count} of their items back.");
            ui.paragraph(area, style, text)
        }
        RunOutcome::Extracted => ui.paragraph(area, style, "You are out, with your gear and your bag."),
        RunOutcome::Died { killer } if *recoverable_count > 0 => {
            let text =
                format_args!("Your killer: {killer}. Your team can bring back {recoverable_count} of your items.");
            ui.paragraph(area, style, text)
        }
        RunOutcome::Died { killer } => {
            ui.paragraph(area, style, format_args!("Your killer: {killer}. You keep your level and your stash."))
        }
        RunOutcome::Withdrew => ui.paragraph(area, style, "You were away too long. You keep what you took in."),
        RunOutcome::Refunded => {
            ui.paragraph(area, style, "The server had to stop. You have back what you took in and paid.")
        }
    };
}

/// Draws the teammates from the left of `row`, and as many of the hero's boons as then fit from its right.
fn draw_team_and_boons(ui: &mut Painter, row: Rect, report: &RunReport) {
    let mut x = row.x;
    for mate in &report.teammates {
        let (pose, colour) = match mate.fate {
            CompanionFate::GotOut => ("idle", AETHER),
            CompanionFate::StillInside => ("walk", WHITE),
            CompanionFate::Died => ("die", ASH),
        };
        ui.hero(x + 20, row.bottom(), [&mate.art, &mate.weapon], pose, 2);
        x = ui.text(x + 42, row.y + 10, TextStyle::new(colour), &mate.name).right() + 4;
    }
    let slots = (x..row.right() - 32).rev().step_by(34);
    for (x, icon) in slots.zip(report.boons.iter().rev()) {
        ui.sprite(x & !1, row.y + 2, icon);
    }
}

/// Draws the experience bar at the top of `area`, and under it what was unlocked and which quests and bounties advanced.
pub(super) fn draw_progress(ui: &mut Painter, area: Rect, report: &RunReport, age_ms: u32) {
    let Some(FillingBar { level, gauge }) = FillingBar::at(&report.experience_bars, age_ms) else { return };
    let has_risen = report.experience_bars[0].level < level;
    let style = TextStyle::new(if has_risen { GOLD } else { WHITE });
    let label = ui.text(area.x, area.y, style, format_args!("Level {level}{}", if has_risen { "!" } else { "" }));
    let gained = ui.text(area.right(), area.y, TextStyle::new(SKY).right(), format_args!("+{} XP", report.experience));
    ui.bar(Rect::new(label.right() + 8, area.y, gained.x - label.right() - 16, 14), gauge, SKY);

    let count = report.unlocks.len() + report.tasks.len();
    let first = (age_ms / NOTE_PAGE_MS) as usize % count.div_ceil(NOTE_ROWS).max(1) * NOTE_ROWS;
    for (y, index) in
        (area.y + LINE_HEIGHT + 4..).step_by(LINE_HEIGHT as usize).zip(first..count.min(first + NOTE_ROWS))
    {
        if let Some(unlock) = report.unlocks.get(index) {
            ui.icon_text(area.x, y, "icon.perk", TextStyle::new(GOLD), unlock);
            continue;
        }
        let task = &report.tasks[index - report.unlocks.len()];
        let is_done = task.after >= task.target;
        let style = TextStyle::new(if is_done { LIME } else { SILVER });
        ui.icon_text(area.x, y, if is_done { "icon.check" } else { "icon.scroll" }, style, &task.task);
        ui.text(area.right(), y, style.right(), format_args!("{}/{}", task.after, task.target));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_fills_through_each_level_and_stops_at_the_last() {
        let bars = [
            ExperienceBar { level: 1, from: 40, to: 100, needed: 100 },
            ExperienceBar { level: 2, from: 0, to: 30, needed: 300 },
        ];
        let at = |ms| FillingBar::at(&bars, ms).map(|bar| (bar.level, bar.gauge.current)).unwrap();
        let moments = [0, FILL_DELAY_MS + FILL_MS / 2, FILL_DELAY_MS + FILL_MS, u32::MAX];
        assert_eq!(moments.map(at), [(1, 40), (1, 70), (2, 0), (2, 30)]);
        assert!(FillingBar::at(&[], 0).is_none());
    }
}
