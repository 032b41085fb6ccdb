//! The screen that explains the terms on one item's card: its weapon family and its stats.

use protocol::{CodexPage, ItemCard};

use super::{Context, Screen, ScreenId, Transition};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::ui::colour::{self, ASH, GOLD};
use crate::ui::item::TERMS_BUTTON;
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 4;
const ROW_HEIGHT: i32 = 90;

pub(crate) struct Terms {
    item: ItemCard,
    terms: Vec<CodexPage>,
    list: List,
}

impl Terms {
    pub fn new(item: &ItemCard, context: &Context) -> Self {
        let glossary = context.session.character_list.as_ref().map_or(&[][..], |list| &list.glossary);
        let names = [&item.family].into_iter().chain(item.stats.iter().map(|line| &line.label));
        let mut terms: Vec<CodexPage> =
            names.filter_map(|name| glossary.iter().find(|page| page.name.as_ref() == Some(name)).cloned()).collect();
        if !item.note.is_empty() {
            let name = Some("Special".into());
            terms.insert(0, CodexPage { art: "icon.star".into(), name, facts: Vec::new(), text: item.note.clone() });
        }
        Self { item: item.clone(), terms, list: List::default() }
    }
}

impl Screen for Terms {
    fn id(&self) -> ScreenId {
        ScreenId::Terms
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.list.update(&context.input, self.terms.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        Transition::close_if(context.cancels() || context.input.pressed(TERMS_BUTTON))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let plate = Rect::centred(6, 636, 38);
        ui.border(plate, "ui.inset");
        ui.text(plate.x + 16, plate.y + 11, TextStyle::new(colour::of_rarity(self.item.rarity)), &self.item.name);
        // A run goes on behind this screen.
        if let Some(run) = context.session.replica().status().run.as_ref().filter(|_| context.session.in_run()) {
            let health = format_args!("{} / {}", run.health.current, run.health.max);
            ui.icon_text(plate.right() - 16, plate.y + 11, "icon.heart", TextStyle::PLAIN.right(), health);
        }
        let inside = ui.panel(Rect::centred(50, 636, 394));
        let rows = Rect { width: inside.width - 4, ..inside };
        if self.terms.is_empty() {
            ui.text(rows.centre_x(), rows.y + 150, TextStyle::new(ASH).centred(), "There is nothing to explain.");
        }
        for (index, term) in self.list.visible(&self.terms, VISIBLE_ROWS) {
            let row = self.list.draw_row(ui, rows, ROW_HEIGHT, index);
            ui.fit_sprite(Rect::new(row.x + 8, row.y + 20, 44, 52), &term.art, false);
            let words = Rect::new(row.x + 62, row.y + 12, row.width - 72, ROW_HEIGHT - 12);
            ui.text(words.x, words.y, TextStyle::new(GOLD), term.name.as_deref().unwrap_or_default());
            ui.paragraph(words.inset_top(LINE_HEIGHT + 2), TextStyle::PLAIN, &term.text);
        }
        self.list.draw_scroll_bar(ui, rows, self.terms.len(), VISIBLE_ROWS, ROW_HEIGHT);
        button_hints::draw_bar(ui, &[(Button::B, "Back")]);
    }
}
