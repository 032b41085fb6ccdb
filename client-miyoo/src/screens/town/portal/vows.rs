//! The screen for choosing vows, with the server's records under them.

use protocol::{VowCard, VowRecord};

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::listing::ListingRequest;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::{LINE_HEIGHT, List, MinSec, Painter, ROW_HEIGHT, TextStyle, button_hints};

const LIST_PANEL: Rect = Rect::new(2, 2, 276, 442);
const VOW_PANEL: Rect = Rect::new(280, 2, 358, 170);
const RECORDS_PANEL: Rect = Rect::new(280, 174, 358, 270);
const VISIBLE_ROWS: usize = 11;
const MAX_RECORDS: usize = 4;

/// Edits `Session::vows`.
pub(super) struct VowSelect {
    /// The id of the portal whose records are shown.
    portal: String,
    list: List,
    request: ListingRequest,
}

impl VowSelect {
    pub fn new(portal: &str) -> Self {
        Self { portal: portal.into(), list: List::default(), request: ListingRequest::default() }
    }
}

fn cards(context: &Context) -> &[VowCard] {
    context.session.profile.as_ref().map_or(&[], |profile| &profile.campaign.vows)
}

fn draw_records<'a>(ui: &mut Painter, records: impl Iterator<Item = &'a VowRecord>) {
    let inside = ui.panel(RECORDS_PANEL);
    ui.icon_text(inside.x, inside.y, "icon.trophy", TextStyle::new(GOLD), "Records for this portal");
    let mut y = inside.y + LINE_HEIGHT + 10;
    for record in records.take(MAX_RECORDS) {
        ui.text(inside.x, y, TextStyle::PLAIN, &record.class);
        ui.icon_text(inside.right(), y, "icon.vow", TextStyle::new(LIME).right(), record.vows);
        ui.text(inside.x, y + LINE_HEIGHT, TextStyle::new(ASH), &record.name);
        ui.text(inside.right(), y + LINE_HEIGHT, TextStyle::new(ASH).right(), MinSec(record.seconds));
        y += 2 * LINE_HEIGHT + 8;
    }
    if y + 3 * LINE_HEIGHT <= inside.bottom() {
        let text = "For a record, kill the boss and extract. Each class has its own.";
        ui.paragraph(inside.inset_top(y - inside.y), TextStyle::new(ASH), text);
    }
}

impl Screen for VowSelect {
    fn id(&self) -> ScreenId {
        ScreenId::Vows
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.request.update_journal(context);
        let length = cards(context).len();
        self.list.update(&context.input, length, &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        if let Some(id) =
            cards(context).get(self.list.cursor).filter(|_| context.input.confirms()).map(|it| it.id.clone())
        {
            let was_taken = context.session.vows.remove(&id);
            context.session.vows.extend((!was_taken).then_some(id));
            context.sound.play(if was_taken { Sound::MenuMove } else { Sound::Bell });
        } else if context.input.pressed(Button::X) {
            context.session.vows.clear();
            context.sound.play(Sound::MenuMove);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let (vows, taken) = (cards(context), &context.session.vows);
        let rows = ui.panel(LIST_PANEL);
        for (index, vow) in self.list.visible(vows, VISIBLE_ROWS) {
            let row = self.list.draw_row(ui, rows, ROW_HEIGHT, index);
            let (icon, colour) = if taken.contains(&vow.id) { ("icon.vow", GOLD) } else { ("icon.socket", SILVER) };
            ui.icon_text(row.x + 8, row.y + 10, icon, TextStyle::new(colour), &vow.name);
            ui.text(
                row.right() - 10,
                row.y + 10,
                TextStyle::new(colour).right(),
                format_args!("+{}%", vow.pay_percent),
            );
        }
        self.list.draw_scroll_bar(ui, rows, vows.len(), VISIBLE_ROWS, ROW_HEIGHT);

        let inside = ui.panel(VOW_PANEL);
        let chosen = vows.get(self.list.cursor);
        if let Some(vow) = chosen {
            ui.text(inside.x, inside.y, TextStyle::new(WHITE), format_args!("Vow of {}", vow.name));
            ui.paragraph(inside.inset_top(LINE_HEIGHT + 6), TextStyle::new(CREAM), &vow.text);
        }
        let pay: u32 = vows.iter().filter(|vow| taken.contains(&vow.id)).map(|vow| u32::from(vow.pay_percent)).sum();
        let total = format_args!("{} taken: +{pay}% Crux and Aether", taken.len());
        ui.text(inside.x, inside.bottom() - 16, TextStyle::new(LIME), total);
        let records = context.session.listings.journal.iter().flat_map(|journal| &journal.vow_records);
        draw_records(ui, records.filter(|record| record.portal == self.portal));

        let toggle = if chosen.is_some_and(|vow| taken.contains(&vow.id)) { "Put down" } else { "Take" };
        let clear = if taken.is_empty() { "" } else { "Put all down" };
        button_hints::draw_bar(ui, &[(Button::B, "Done"), (Button::A, toggle), (Button::X, clear)]);
    }
}
