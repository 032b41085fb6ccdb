//! The plates below the hero that show a timed action or a countdown.

use std::fmt::Display;

use protocol::{Gauge, TickSpan};

use crate::gfx::draw_list::{Colour, Rect};
use crate::screens::prompt::PROMPT_Y;
use crate::ui::colour::SILVER;
use crate::ui::{MinSec, Painter, TextStyle};

/// Draws a labelled progress bar below the hero, for a timed action that lasts for `span`.
pub(in crate::modes::dungeon) fn draw_progress(
    ui: &mut Painter,
    label: impl Display,
    colour: Colour,
    tick: u32,
    span: TickSpan,
) {
    let plate = Rect::centred(PROMPT_Y, 340, 56);
    ui.border(plate, "ui.inset");
    ui.text(plate.centre_x(), plate.y + 10, TextStyle::new(colour).centred(), label);
    ui.bar(Rect::centred(plate.y + 32, 312, 14), Gauge::new(tick.saturating_sub(span.start), span.ticks()), colour);
}

pub(in crate::modes::dungeon) fn draw_exit_countdown(ui: &mut Painter, seconds: u32) {
    let plate = Rect::centred(PROMPT_Y, 280, 36);
    ui.border(plate, "ui.inset");
    ui.text(
        plate.centre_x(),
        plate.y + 11,
        TextStyle::new(SILVER).centred(),
        format_args!("The exit wakes in {}", MinSec(seconds)),
    );
}
