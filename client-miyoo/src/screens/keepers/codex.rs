//! The codex screen: entries that the character has discovered, and silhouettes of the rest.

use protocol::{ClientMessage, CodexPage};

use super::Keeper;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, GOLD, SILVER, SKY};
use crate::ui::{LINE, List, Painter, Pen, ROW, hints, tabs};

const INDEX: Rect = Rect::new(2, 50, 276, 394);
const PAGE: Rect = Rect::new(280, 50, 358, 394);
const ROWS: usize = 9;
/// The interval between requests for the codex, in case one is lost with the connection.
const RETRY_MS: u32 = 2000;

pub(super) struct Codex {
    keeper: Keeper,
    chapter: usize,
    list: List,
    /// The time until the request may be repeated, or `None` before the first request.
    wait_ms: Option<u32>,
}

impl Codex {
    pub fn new(keeper: Keeper) -> Self {
        Self { keeper, chapter: 0, list: List::default(), wait_ms: None }
    }

    fn draw_page(&self, ui: &mut Painter, page: &CodexPage) {
        let inside = ui.panel(PAGE);
        let stage = Rect { height: 150, ..inside };
        ui.border(stage, "ui.inset");
        ui.fit(stage.inset(6), &page.art, page.name.is_none());
        let Some(name) = &page.name else {
            self.keeper.draw(ui, inside.below(190));
            return;
        };
        let mut y = ui.paragraph(inside.below(160), Pen::of(GOLD).centred(), name) + 2;
        for pair in page.facts.chunks(2) {
            let is_wide = pair.iter().map(|fact| ui.width(fact) + 12).sum::<i32>() > inside.width;
            match pair {
                [first, second] if !is_wide => {
                    ui.text(inside.middle(), y, Pen::of(SKY).centred(), format_args!("{first} · {second}"));
                    y += LINE;
                }
                _ => pair.iter().for_each(|fact| y = ui.paragraph(Rect { y, ..inside }, Pen::of(SKY).centred(), fact)),
            }
        }
        ui.paragraph(inside.below(y + 6 - inside.y), Pen::of(SILVER), &page.text);
    }
}

impl Screen for Codex {
    fn name(&self) -> Name {
        Name::Codex
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let Context { pad, sound, session, elapsed_ms, .. } = context;
        if self.wait_ms.is_none() {
            session.codex.clear();
        }
        self.wait_ms = Some(self.wait_ms.unwrap_or(0).saturating_sub(*elapsed_ms));
        if session.codex.is_empty() && self.wait_ms == Some(0) {
            session.send(&ClientMessage::Read);
            self.wait_ms = Some(RETRY_MS);
        }
        let turned = tabs::turn(pad, self.chapter, session.codex.len(), sound);
        if std::mem::replace(&mut self.chapter, turned) != turned {
            self.list = List::default();
        }
        self.list.update(pad, session.codex.get(self.chapter).map_or(0, |chapter| chapter.pages.len()), sound);
        self.list.scroll(ROWS);
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let codex = &context.session.codex;
        tabs::draw(ui, codex.iter().map(|chapter| chapter.name.as_str()), self.chapter);
        let (inside, pages) = (ui.panel(INDEX), codex.get(self.chapter).map_or(&[][..], |chapter| &chapter.pages));
        let met = pages.iter().filter(|page| page.name.is_some()).count();
        ui.labelled(inside.x + 4, inside.y + 6, "icon.book", Pen::of(ASH), format_args!("{met} of {}", pages.len()));
        let rows = Rect { x: inside.x - 6, width: inside.width + 6, height: ROWS as i32 * ROW, y: inside.y + 36 };
        for (index, page) in self.list.in_view(pages, ROWS) {
            self.list.line(ui, rows, index, page.name.as_deref().unwrap_or("? ? ?"));
        }
        self.list.draw_scroll_bar(ui, rows, pages.len(), ROWS, ROW);
        self.draw_page(ui, pages.get(self.list.cursor).unwrap_or(&CodexPage::default()));
        hints::bar(ui, &[(Button::B, "Back"), (Button::Up, "Turn")]);
    }
}
