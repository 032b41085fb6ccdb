//! The run history screen: this device's matches, and the fairness check of each one's seed.

use crate::button::Button;
use crate::saves::Seal;
use crate::scene::{Colour, Rect, WIDTH};
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, CORAL, FLAME, GOLD, LIME, SILVER, SKY};
use crate::ui::{LINE, List, Painter, Pen, ROW, hints};

const ROWS: usize = 7;

#[derive(Default)]
pub(in crate::screens) struct History(List);

/// Returns the icon, label, colour and explanation for a fairness status.
fn wording(seal: Seal) -> (&'static str, &'static str, Colour, &'static str) {
    match seal {
        Seal::Waiting => {
            ("icon.wait", "Sealed", ASH, "The server's secret is checked once everyone has left the match.")
        }
        Seal::Fair => (
            "icon.fair",
            "Fair draw",
            LIME,
            "The server kept to its secret, and this device's own chance went into the seed.",
        ),
        Seal::CalledOff => (
            "icon.exit",
            "Called off",
            FLAME,
            "It was not played to its end. Be wary of a server that does this often.",
        ),
        Seal::LeftOut => (
            "icon.link",
            "Left out",
            FLAME,
            "The seed was drawn without this device, which may have answered too late.",
        ),
        Seal::Broken => (
            "icon.unfair",
            "False secret",
            CORAL,
            "The server revealed another secret than it pledged. It may have chosen the seed.",
        ),
    }
}

/// Draws the latest match's fairness status at the right of the hint bar, if it was played on this server.
pub(in crate::screens) fn draw_last_seal(ui: &mut Painter, context: &Context) {
    if let Some(entry) =
        context.saves.history.entries().first().filter(|it| Some(it.server) == context.session.server_key)
    {
        let (icon, word, colour, _) = wording(entry.seal);
        ui.labelled(WIDTH - 10, hints::BAR.y + 8, icon, Pen::of(colour).right(), word);
    }
}

impl Screen for History {
    fn name(&self) -> Name {
        Name::History
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.0.update(&context.pad, context.saves.history.entries().len(), &mut context.sound);
        self.0.scroll(ROWS);
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let (inside, entries) = (ui.panel(Rect::centred(14, 620, 420)), context.saves.history.entries());
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Run history");
        let area = Rect { width: inside.width - 4, ..inside.below(34) };
        for (index, entry) in self.0.in_view(entries, ROWS) {
            let (rest, (icon, word, colour, _)) = (self.0.line(ui, area, index, &entry.title), wording(entry.seal));
            ui.labelled(rest.right(), rest.y, icon, Pen::of(colour).right(), word);
        }
        self.0.draw_scroll_bar(ui, area, entries.len(), ROWS, ROW);
        let about = area.below(ROWS as i32 * ROW + 12);
        match entries.get(self.0.cursor) {
            Some(entry) => {
                ui.paragraph(Rect { height: 2 * LINE, ..about }, Pen::of(SILVER).centred(), wording(entry.seal).3);
                let seed = entry.seed.as_deref().and_then(|seed| seed.get(..16)).unwrap_or("unknown");
                ui.text(
                    about.middle(),
                    about.y + 2 * LINE + 12,
                    Pen::of(SKY).centred(),
                    format_args!("Run {}, seed {seed}", entry.run),
                );
            }
            None => {
                _ = ui.text(
                    area.middle(),
                    area.y + 110,
                    Pen::of(ASH).centred(),
                    "Every run and match will be checked here.",
                )
            }
        }
        hints::bar(ui, &[(Button::B, "Back")]);
    }
}
