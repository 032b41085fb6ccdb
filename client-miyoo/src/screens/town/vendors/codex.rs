//! The codex screen: entries that the character has discovered, and silhouettes of the rest.

use protocol::{ClientMessage, CodexPage};

use super::keeper::Keeper;
use super::legend;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::listing::ListingRequest;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, GOLD, SILVER, SKY};
use crate::ui::{LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints, tabs};
use crate::world::styles::ascii::{self, LegendRow};

const INDEX_PANEL: Rect = Rect::new(2, 50, 276, 394);
const PAGE_PANEL: Rect = Rect::new(280, 50, 358, 394);
const VISIBLE_ROWS: usize = 9;

pub(super) struct Codex {
    keeper: Keeper,
    /// An index into the server's chapters, or one past them for the legend.
    chapter: usize,
    legend: Vec<LegendRow>,
    list: List,
    request: ListingRequest,
}

impl Codex {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, chapter: 0, legend: ascii::legend(), list: List::default(), request: ListingRequest::default() }
    }

    fn draw_page(&self, ui: &mut Painter, page: &CodexPage) {
        let inside = ui.panel(PAGE_PANEL);
        let portrait_box = Rect { height: 150, ..inside };
        ui.border(portrait_box, "ui.inset");
        ui.fit_sprite(portrait_box.inset(6), &page.art, page.name.is_none());
        let Some(name) = &page.name else {
            self.keeper.draw(ui, inside.inset_top(190));
            ui.paragraph(inside.inset_top(290), TextStyle::new(SKY).centred(), &page.text);
            return;
        };
        let mut y = ui.paragraph(inside.inset_top(160), TextStyle::new(GOLD).centred(), name) + 2;
        for pair in page.facts.chunks(2) {
            let is_wide = pair.iter().map(|fact| ui.text_width(fact) + 12).sum::<i32>() > inside.width;
            match pair {
                [first, second] if !is_wide => {
                    ui.text(inside.centre_x(), y, TextStyle::new(SKY).centred(), format_args!("{first} · {second}"));
                    y += LINE_HEIGHT;
                }
                _ => {
                    for fact in pair {
                        y = ui.paragraph(Rect { y, ..inside }, TextStyle::new(SKY).centred(), fact);
                    }
                }
            }
        }
        ui.paragraph(inside.inset_top(y + 6 - inside.y), TextStyle::new(SILVER), &page.text);
    }
}

impl Screen for Codex {
    fn id(&self) -> ScreenId {
        ScreenId::Codex
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.request.update(context, &ClientMessage::GetCodex, |listings| &mut listings.codex);
        let Context { input, sound, session, .. } = context;
        let codex = session.listings.codex.as_deref().unwrap_or_default();
        let new_chapter = tabs::cycle(input, self.chapter, codex.len() + usize::from(!codex.is_empty()), sound);
        if std::mem::replace(&mut self.chapter, new_chapter) != new_chapter {
            self.list = List::default();
        }
        self.list.update(
            input,
            codex.get(self.chapter).map_or(legend::page_count(&self.legend), |chapter| chapter.pages.len()),
            sound,
        );
        self.list.scroll(VISIBLE_ROWS);
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let codex = context.session.listings.codex.as_deref().unwrap_or_default();
        let labels = (0..codex.len() + 1).map(|index| codex.get(index).map_or("ASCII", |chapter| &chapter.name));
        tabs::draw(ui, labels.take(if codex.is_empty() { 0 } else { usize::MAX }), self.chapter);
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::Up, "Turn")]);
        if !codex.is_empty() && self.chapter == codex.len() {
            return legend::draw(ui, &self.legend, self.list.cursor);
        }
        let inside = ui.panel(INDEX_PANEL);
        let pages = codex.get(self.chapter).map_or(&[][..], |chapter| &chapter.pages);
        let discovered = pages.iter().filter(|page| page.name.is_some()).count();
        ui.icon_text(
            inside.x + 4,
            inside.y + 6,
            "icon.book",
            TextStyle::new(ASH),
            format_args!("{discovered} of {}", pages.len()),
        );
        let rows = Rect {
            x: inside.x - 6,
            width: inside.width + 6,
            height: VISIBLE_ROWS as i32 * ROW_HEIGHT,
            y: inside.y + 36,
        };
        for (index, page) in self.list.visible(pages, VISIBLE_ROWS) {
            self.list.draw_text_row(ui, rows, index, page.name.as_deref().unwrap_or("? ? ?"));
        }
        self.list.draw_scroll_bar(ui, rows, pages.len(), VISIBLE_ROWS, ROW_HEIGHT);
        self.draw_page(ui, pages.get(self.list.cursor).unwrap_or(&CodexPage::default()));
    }
}
