//! The result screen of a dungeon run: its outcome, and what was gained or lost.

use protocol::{Fate, ItemCard, Price, Report};

use super::arena::draw_last_seal;
use super::{Context, Name, Screen, Step};
use crate::audio::Soundtrack;
use crate::button::Button;
use crate::scene::{Colour, Rect};
use crate::session::Phase;
use crate::ui::colour::{self, AETHER, ASH, CORAL, CREAM, LIME, SILVER, SKY};
use crate::ui::item::{self, PITCH};
use crate::ui::{Clock, Grid, Painter, Pen, hints, purse};

const COLUMNS: usize = 12;
const ROWS: usize = 2;

pub struct Outcome(Grid);

impl Outcome {
    pub fn new(report: &Report, sound: &mut Soundtrack) -> Self {
        sound.play(if matches!(report.fate, Fate::Died { .. }) { "defeat" } else { "notice" });
        Self(Grid::new(COLUMNS))
    }

    fn draw_items(&self, ui: &mut Painter, area: Rect, items: &[ItemCard]) {
        let left = area.middle() - items.len().min(COLUMNS) as i32 * PITCH / 2 + 2;
        let top = area.y + if items.len() > COLUMNS { 0 } else { PITCH / 2 };
        for (cell, column, row) in self.0.cells(items.len(), ROWS) {
            item::slot(ui, (left + column * PITCH, top + row * PITCH), items.get(cell), None, cell == self.0.cursor);
        }
        let (line, pen) =
            (top + items.len().div_ceil(COLUMNS).min(ROWS) as i32 * PITCH + 6, |colour| Pen::of(colour).centred());
        match items.get(self.0.cursor) {
            Some(item) => ui.text(area.middle(), line, pen(colour::of(item.rarity)), &item.name),
            None => ui.text(area.middle(), area.y + 40, pen(ASH), "No items"),
        };
    }
}

/// Returns the heading, its colour, and the currency and items that the run gained or lost.
fn account(report: &Report) -> (&'static str, Colour, &[Price], &[ItemCard]) {
    match report.fate {
        Fate::Extracted => ("Brought home", LIME, &report.gained, &report.items_gained),
        Fate::Refunded => ("Returned to you", LIME, &report.gained, &report.items_gained),
        Fate::Died { .. } | Fate::Withdrew => ("Lost", CORAL, &report.lost, &report.items_lost),
    }
}

impl Screen for Outcome {
    fn name(&self) -> Name {
        Name::Result
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if let Phase::Result(report) = &context.session.phase {
            self.0.update(&context.pad, account(report).3.len(), &mut context.sound);
            self.0.scroll(ROWS);
        }
        context.dismiss_a_result();
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Phase::Result(report) = &context.session.phase else { return };
        let inside = ui.panel(Rect::centred(26, 596, 396));
        let (art, heading, colour) = match report.fate {
            Fate::Extracted => ("result.extracted", "Extracted", AETHER),
            Fate::Died { .. } => ("result.died", "You died", CORAL),
            Fate::Withdrew => ("result.extracted", "Withdrawn", CREAM),
            Fate::Refunded => ("result.extracted", "Called off", CREAM),
        };
        let picture = ui.picture(inside.x + 6, inside.y + 8, art);
        let beside = Rect::new(picture.right() + 16, picture.y + 2, inside.right() - picture.right() - 16, 116);
        ui.text(beside.x, beside.y, Pen::of(colour).large(), heading);
        let (words, pen) = (beside.below(48), Pen::of(SILVER));
        match &report.fate {
            Fate::Extracted if report.rescued > 0 => ui.paragraph(
                words,
                pen,
                format_args!("You are out, and your fallen friends have {} of their items back.", report.rescued),
            ),
            Fate::Extracted => ui.paragraph(words, pen, "You are out, with all that you carried."),
            Fate::Died { killer } if report.recoverable > 0 => ui.paragraph(
                words,
                pen,
                format_args!("Your killer: {killer}. Your team can bring back {} of your items.", report.recoverable),
            ),
            Fate::Died { killer } => {
                ui.paragraph(words, pen, format_args!("Your killer: {killer}. You keep your level and your stash."))
            }
            Fate::Withdrew => ui.paragraph(words, pen, "You were away too long. You keep what you took in."),
            Fate::Refunded => {
                ui.paragraph(words, pen, "The server had to stop. You have back what you took in and paid.")
            }
        };
        if report.fate != Fate::Refunded {
            let (y, third) = (inside.y + 138, inside.width / 3);
            ui.labelled(inside.middle() - third, y, "icon.clock", Pen::PLAIN.centred(), Clock(report.seconds));
            ui.labelled(inside.middle(), y, "icon.skull", Pen::PLAIN.centred(), format_args!("{} slain", report.kills));
            ui.labelled(
                inside.middle() + third,
                y,
                "icon.star",
                Pen::of(SKY).centred(),
                format_args!("+{} XP", report.experience),
            );
        }
        let ((heading, colour, prices, items), well) = (account(report), inside.below(174));
        ui.border(well, "ui.inset");
        let end = ui.text(well.x + 16, well.y + 16, Pen::of(colour), heading).right();
        purse::row(ui, end + 24, well.y + 16, prices.iter().map(|price| (price.currency, price.amount.into())));
        for (nth, animal) in (1..).zip(&report.animals) {
            ui.icon_of(well.right() - 10 - 36 * nth, well.y + 8, &animal.art);
            item::pips(ui, (well.right() - 14 - 36 * nth, well.y + 8), animal.rarity);
        }
        self.draw_items(ui, well.inset(16).below(36), items);
        let (look, leave) =
            (if items.len() > 1 { "Look" } else { "" }, context.session.outage.as_ref().map_or("", |_| "Title"));
        hints::bar(ui, &[(Button::A, "To the Hollow"), (Button::Left, look), (Button::B, leave)]);
        draw_last_seal(ui, context);
    }
}
