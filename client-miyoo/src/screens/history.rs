//! The run history screen: the matches played on this device, and whether each one's random seed was verified as fair.

use crate::gfx::draw_list::{Colour, Rect, WIDTH};
use crate::input::button::Button;
use crate::saves::FairnessStatus;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, FLAME, GOLD, LIME, SILVER, SKY};
use crate::ui::{LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 7;

#[derive(Default)]
pub(crate) struct RunHistory(List);

/// How a fairness status is shown.
struct FairnessLabel {
    icon: &'static str,
    name: &'static str,
    colour: Colour,
    explanation: &'static str,
}

fn describe_fairness(status: FairnessStatus) -> FairnessLabel {
    match status {
        FairnessStatus::Waiting => FairnessLabel {
            icon: "icon.wait",
            name: "Sealed",
            colour: ASH,
            explanation: "The server's secret is checked once everyone has left the match.",
        },
        FairnessStatus::Fair => FairnessLabel {
            icon: "icon.fair",
            name: "Fair draw",
            colour: LIME,
            explanation: "The server kept to its secret, and this device's own chance went into the seed.",
        },
        FairnessStatus::Aborted => FairnessLabel {
            icon: "icon.exit",
            name: "Called off",
            colour: FLAME,
            explanation: "It was not played to its end. Be wary of a server that does this often.",
        },
        FairnessStatus::LeftOut => FairnessLabel {
            icon: "icon.link",
            name: "Left out",
            colour: FLAME,
            explanation: "The seed was drawn without this device, which may have answered too late.",
        },
        FairnessStatus::Broken => FairnessLabel {
            icon: "icon.unfair",
            name: "False secret",
            colour: CORAL,
            explanation: "The server revealed another secret than it pledged. It may have chosen the seed.",
        },
    }
}

/// Draws the latest match's fairness status at the right of the hint bar, if it was played on this server.
pub(crate) fn draw_last_fairness(ui: &mut Painter, context: &Context) {
    if let Some(entry) =
        context.saves.history.entries().first().filter(|it| Some(it.server) == context.session.server_key)
    {
        let FairnessLabel { icon, name, colour, .. } = describe_fairness(entry.fairness);
        ui.icon_text(WIDTH - 10, button_hints::BAR.y + 8, icon, TextStyle::new(colour).right(), name);
    }
}

impl Screen for RunHistory {
    fn id(&self) -> ScreenId {
        ScreenId::History
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.0.update(&context.input, context.saves.history.entries().len(), &mut context.sound);
        self.0.scroll(VISIBLE_ROWS);
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(14, 620, 420));
        let entries = context.saves.history.entries();
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Run history");
        let area = Rect { width: inside.width - 4, ..inside.inset_top(34) };
        for (index, entry) in self.0.visible(entries, VISIBLE_ROWS) {
            let rest = self.0.draw_text_row(ui, area, index, &entry.title);
            let FairnessLabel { icon, name, colour, .. } = describe_fairness(entry.fairness);
            ui.icon_text(rest.right(), rest.y, icon, TextStyle::new(colour).right(), name);
        }
        self.0.draw_scroll_bar(ui, area, entries.len(), VISIBLE_ROWS, ROW_HEIGHT);
        let about = area.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 12);
        match entries.get(self.0.cursor) {
            Some(entry) => {
                ui.paragraph(
                    Rect { height: 2 * LINE_HEIGHT, ..about },
                    TextStyle::new(SILVER).centred(),
                    describe_fairness(entry.fairness).explanation,
                );
                let seed = entry.seed.as_deref().and_then(|seed| seed.get(..16)).unwrap_or("unknown");
                ui.text(
                    about.centre_x(),
                    about.y + 2 * LINE_HEIGHT + 12,
                    TextStyle::new(SKY).centred(),
                    format_args!("Run {}, seed {seed}", entry.run),
                );
            }
            None => {
                _ = ui.text(
                    area.centre_x(),
                    area.y + 110,
                    TextStyle::new(ASH).centred(),
                    "Every run and match will be checked here.",
                )
            }
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back")]);
    }
}
