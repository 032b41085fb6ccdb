//! The data loss notice for a damaged offline save. It appears before character selection, and stays until dismissed.

use std::cell::Cell;

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{ASH, CORAL};
use crate::ui::{LINE, Painter, Pen, hints};

const PANEL: Rect = Rect::centred(14, 620, 420);
const LINES_A_PAGE: usize = 15;
/// Confirm is ignored for this long, so that tapping through the title screen does not dismiss the notice.
const UNREAD_MS: u32 = 1200;

#[derive(Default)]
pub struct Losses {
    page: usize,
    open_ms: u32,
    /// The page count. `draw` sets it, because only `draw` can measure text.
    pages: Cell<usize>,
}

impl Screen for Losses {
    fn name(&self) -> Name {
        Name::Losses
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.open_ms = self.open_ms.saturating_add(context.elapsed_ms);
        if self.open_ms >= UNREAD_MS && context.confirms() {
            match self.page + 1 < self.pages.get() {
                true => self.page += 1,
                false => context.session.losses.clear(),
            }
        } else if self.page > 0 && context.cancels() {
            self.page -= 1;
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(PANEL);
        ui.text(inside.middle(), inside.y + 4, Pen::of(CORAL).centred(), "The offline world was damaged");
        let text = context.session.losses.join("\n\n");
        let lines: Vec<&str> = ui.lines(&text, inside.width).collect();
        let pages = lines.len().div_ceil(LINES_A_PAGE);
        self.pages.set(pages);
        for (row, line) in (0..).zip(lines.iter().skip(self.page * LINES_A_PAGE).take(LINES_A_PAGE)) {
            ui.text(inside.x, inside.y + LINE + 14 + row * LINE, Pen::PLAIN, line);
        }
        if pages > 1 {
            ui.text(inside.right(), inside.y + 4, Pen::of(ASH).right(), format_args!("{}/{pages}", self.page + 1));
        }
        let (on, back) =
            (if self.page + 1 < pages { "More" } else { "Go on" }, if self.page > 0 { "Back" } else { "" });
        hints::bar(ui, &[(Button::A, if self.open_ms >= UNREAD_MS { on } else { "" }), (Button::B, back)]);
    }
}
