//! The arena's lobby browser, for hosting a lobby or joining one.

use protocol::{ArenaOrder, ClientMessage};

use super::History;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SKY};
use crate::ui::{List, Painter, Pen, ROW, hints};

const ROWS: usize = 6;
const LOOK_EVERY_MS: u32 = 1500;

/// The lobby browser. The first row hosts a new lobby, and each other row joins one.
pub(in crate::screens) struct Tents {
    greeting: String,
    list: List,
    /// The host of the selected lobby, which keeps the cursor on it as lobbies come and go.
    chosen: Option<String>,
    next_look_ms: u32,
}

impl Tents {
    pub fn new(greeting: &str) -> Self {
        Self { greeting: greeting.into(), list: List::default(), chosen: None, next_look_ms: 0 }
    }
}

impl Screen for Tents {
    fn name(&self) -> Name {
        Name::Arena
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.next_look_ms = self.next_look_ms.checked_sub(context.elapsed_ms).unwrap_or_else(|| {
            context.session.send(&ClientMessage::Arena(ArenaOrder::Browse));
            LOOK_EVERY_MS
        });
        let tents = &context.session.tents;
        self.list.cursor =
            tents.iter().position(|tent| Some(&tent.host) == self.chosen.as_ref()).map_or(0, |place| place + 1);
        self.list.update(&context.pad, tents.len() + 1, &mut context.sound);
        self.list.scroll(ROWS);
        let chosen = self.list.cursor.checked_sub(1).map(|place| &tents[place].host);
        if self.chosen.as_ref() != chosen {
            self.chosen = chosen.cloned();
        }
        if context.confirms() {
            context.session.send(&ClientMessage::Arena(self.chosen.clone().map_or(ArenaOrder::Host, ArenaOrder::Join)));
        } else if context.pad.pressed(Button::Y) {
            context.sound.play("page");
            return Step::open(History::default());
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let (inside, tents) = (ui.panel(Rect::centred(14, 620, 420)), &context.session.tents);
        let tent = ui.picture(inside.x, inside.y, "town.tent");
        let words = Rect::new(tent.right() + 16, inside.y + 16, inside.right() - tent.right() - 16, 100);
        ui.text(words.x, words.y, Pen::of(GOLD), "The Arena");
        ui.paragraph(words.below(30), Pen::of(CREAM), &self.greeting);
        let area = Rect { width: inside.width - 4, ..inside.below(tent.height + 14) };
        for index in (0..=tents.len()).filter(|&index| self.list.shows(index, ROWS)) {
            let Some(tent) = index.checked_sub(1).map(|place| &tents[place]) else {
                self.list.line(
                    ui,
                    area,
                    index,
                    if context.session.is_offline() { "Play against bots" } else { "Host a lobby" },
                );
                continue;
            };
            let rest = self.list.line(ui, area, index, &tent.host);
            ui.text(area.x + 196, rest.y, Pen::of(SKY), &tent.game);
            let (icon, colour) = if tent.is_playing { ("icon.swords", ASH) } else { ("icon.party", LIME) };
            ui.labelled(rest.right(), rest.y, icon, Pen::of(colour).right(), format_args!("{} / 8", tent.people));
        }
        self.list.draw_scroll_bar(ui, area, tents.len() + 1, ROWS, ROW);
        hints::bar(
            ui,
            &[
                (Button::B, "Back"),
                (Button::A, if self.chosen.is_some() { "Join" } else { "Choose" }),
                (Button::Y, "Run history"),
            ],
        );
    }
}
