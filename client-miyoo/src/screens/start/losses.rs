//! The data loss notice for a damaged offline save. It appears before character selection, and stays until dismissed.

use std::cell::Cell;

use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

const PANEL: Rect = Rect::centred(14, 620, 420);
const LINES_PER_PAGE: usize = 15;
/// Confirm is ignored for this long, so that tapping through the title screen does not dismiss the notice.
const INPUT_DELAY_MS: u32 = 1200;

#[derive(Default)]
pub(crate) struct DataLossNotice {
    page: usize,
    age_ms: u32,
    /// The page count. `draw` sets it, because only `draw` can measure text.
    page_count: Cell<usize>,
}

impl Screen for DataLossNotice {
    fn id(&self) -> ScreenId {
        ScreenId::Losses
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        if self.age_ms >= INPUT_DELAY_MS && context.confirms() {
            match self.page + 1 < self.page_count.get() {
                true => self.page += 1,
                false => context.session.local_server.data_losses.clear(),
            }
        } else if self.page > 0 && context.cancels() {
            self.page -= 1;
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(PANEL);
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(CORAL).centred(), "The offline world was damaged");
        let text = context.session.local_server.data_losses.join("\n\n");
        let lines: Vec<&str> = ui.wrap_lines(&text, inside.width).collect();
        let pages = lines.len().div_ceil(LINES_PER_PAGE);
        self.page_count.set(pages);
        for (row, line) in (0..).zip(lines.iter().skip(self.page * LINES_PER_PAGE).take(LINES_PER_PAGE)) {
            ui.text(inside.x, inside.y + LINE_HEIGHT + 14 + row * LINE_HEIGHT, TextStyle::PLAIN, line);
        }
        if pages > 1 {
            ui.text(
                inside.right(),
                inside.y + 4,
                TextStyle::new(ASH).right(),
                format_args!("{}/{pages}", self.page + 1),
            );
        }
        let next = if self.page + 1 < pages { "More" } else { "Go on" };
        let back = if self.page > 0 { "Back" } else { "" };
        button_hints::draw_bar(
            ui,
            &[(Button::A, if self.age_ms >= INPUT_DELAY_MS { next } else { "" }), (Button::B, back)],
        );
    }
}

impl BaseScreen for DataLossNotice {}
