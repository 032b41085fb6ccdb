//! The result screen of a dungeon run: its outcome, and what was gained or lost.

use protocol::{CurrencyAmount, ItemCard, RunOutcome, RunReport};

use crate::audio::Sound;
use crate::gfx::draw_list::{Colour, Rect};
use crate::input::button::Button;
use crate::net::session::Phase;
use crate::screens::history::draw_last_fairness;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition, backdrop};
use crate::ui::colour::{self, AETHER, ASH, CORAL, CREAM, LIME, SILVER, SKY};
use crate::ui::item::{self, SLOT_PITCH};
use crate::ui::{Grid, MinSec, Painter, TextStyle, button_hints, currency};

const COLUMNS: usize = 12;
const VISIBLE_ROWS: usize = 2;

pub(crate) struct RunResultScreen(Grid);

impl RunResultScreen {
    pub fn new(context: &mut Context) -> Self {
        let has_died =
            matches!(context.session.phase, Phase::Result(RunReport { outcome: RunOutcome::Died { .. }, .. }));
        context.sound.play(if has_died { Sound::Defeat } else { Sound::Notice });
        Self(Grid::new(COLUMNS))
    }

    fn draw_items(&self, ui: &mut Painter, area: Rect, items: &[ItemCard]) {
        let left = area.centre_x() - items.len().min(COLUMNS) as i32 * SLOT_PITCH / 2 + 2;
        let top = area.y + if items.len() > COLUMNS { 0 } else { SLOT_PITCH / 2 };
        for (cell, column, row) in self.0.visible_cells(items.len(), VISIBLE_ROWS) {
            item::draw_slot(
                ui,
                (left + column * SLOT_PITCH, top + row * SLOT_PITCH),
                items.get(cell),
                None,
                cell == self.0.cursor,
            );
        }
        let line = top + items.len().div_ceil(COLUMNS).min(VISIBLE_ROWS) as i32 * SLOT_PITCH + 6;
        let style = |colour| TextStyle::new(colour).centred();
        match items.get(self.0.cursor) {
            Some(item) => ui.text(area.centre_x(), line, style(colour::of_rarity(item.rarity)), &item.name),
            None => ui.text(area.centre_x(), area.y + 40, style(ASH), "No items"),
        };
    }
}

/// The currency and items that a run gained or lost, and their heading.
struct GainOrLoss<'a> {
    heading: &'static str,
    colour: Colour,
    amounts: &'a [CurrencyAmount],
    items: &'a [ItemCard],
}

impl<'a> GainOrLoss<'a> {
    fn of(report: &'a RunReport) -> Self {
        let gained = |heading| Self { heading, colour: LIME, amounts: &report.gained, items: &report.items_gained };
        match report.outcome {
            RunOutcome::Extracted => gained("Brought home"),
            RunOutcome::Refunded => gained("Returned to you"),
            RunOutcome::Died { .. } | RunOutcome::Withdrew => {
                Self { heading: "Lost", colour: CORAL, amounts: &report.lost, items: &report.items_lost }
            }
        }
    }
}

impl Screen for RunResultScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Result
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::IGNORES_EARLY_CONFIRM | ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if let Phase::Result(report) = &context.session.phase {
            self.0.update(&context.input, GainOrLoss::of(report).items.len(), &mut context.sound);
            self.0.scroll(VISIBLE_ROWS);
        }
        context.handle_result_input();
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Phase::Result(report) = &context.session.phase else { return };
        let inside = ui.panel(Rect::centred(26, 596, 396));
        let (art, heading, colour) = match report.outcome {
            RunOutcome::Extracted => ("result.extracted", "Extracted", AETHER),
            RunOutcome::Died { .. } => ("result.died", "You died", CORAL),
            RunOutcome::Withdrew => ("result.extracted", "Withdrawn", CREAM),
            RunOutcome::Refunded => ("result.extracted", "Called off", CREAM),
        };
        let picture = ui.sprite(inside.x + 6, inside.y + 8, art);
        let beside = Rect::new(picture.right() + 16, picture.y + 2, inside.right() - picture.right() - 16, 116);
        ui.text(beside.x, beside.y, TextStyle::new(colour).large(), heading);
        let text_area = beside.inset_top(48);
        let style = TextStyle::new(SILVER);
        match &report.outcome {
            RunOutcome::Extracted if report.rescued_count > 0 => ui.paragraph(
                text_area,
                style,
                format_args!("You are out, and your fallen friends have {} of their items back.", report.rescued_count),
            ),
            RunOutcome::Extracted => ui.paragraph(text_area, style, "You are out, with all that you carried."),
            RunOutcome::Died { killer } if report.recoverable_count > 0 => ui.paragraph(
                text_area,
                style,
                format_args!(
                    "Your killer: {killer}. Your team can bring back {} of your items.",
                    report.recoverable_count
                ),
            ),
            RunOutcome::Died { killer } => ui.paragraph(
                text_area,
                style,
                format_args!("Your killer: {killer}. You keep your level and your stash."),
            ),
            RunOutcome::Withdrew => {
                ui.paragraph(text_area, style, "You were away too long. You keep what you took in.")
            }
            RunOutcome::Refunded => {
                ui.paragraph(text_area, style, "The server had to stop. You have back what you took in and paid.")
            }
        };
        if report.outcome != RunOutcome::Refunded {
            let y = inside.y + 138;
            let third = inside.width / 3;
            ui.icon_text(
                inside.centre_x() - third,
                y,
                "icon.clock",
                TextStyle::PLAIN.centred(),
                MinSec(report.seconds),
            );
            ui.icon_text(
                inside.centre_x(),
                y,
                "icon.skull",
                TextStyle::PLAIN.centred(),
                format_args!("{} slain", report.kills),
            );
            ui.icon_text(
                inside.centre_x() + third,
                y,
                "icon.star",
                TextStyle::new(SKY).centred(),
                format_args!("+{} XP", report.experience),
            );
        }
        let GainOrLoss { heading, colour, amounts: prices, items } = GainOrLoss::of(report);
        let items_box = inside.inset_top(174);
        ui.border(items_box, "ui.inset");
        let end = ui.text(items_box.x + 16, items_box.y + 16, TextStyle::new(colour), heading).right();
        currency::draw_row(
            ui,
            end + 24,
            items_box.y + 16,
            prices.iter().map(|price| (price.currency, price.amount.into())),
        );
        for (nth, animal) in (1..).zip(&report.animals) {
            ui.small_icon(items_box.right() - 10 - 36 * nth, items_box.y + 8, &animal.art);
            item::draw_rarity_pips(ui, (items_box.right() - 14 - 36 * nth, items_box.y + 8), animal.rarity);
        }
        self.draw_items(ui, items_box.inset(16).inset_top(36), items);
        let look = if items.len() > 1 { "Look" } else { "" };
        let leave = context.session.outage.as_ref().map_or("", |_| "Title");
        button_hints::draw_bar(ui, &[(Button::A, "To the Hollow"), (Button::Left, look), (Button::B, leave)]);
        draw_last_fairness(ui, context);
    }
}

impl BaseScreen for RunResultScreen {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(&[""; 0]);
    }
}
