//! The list of a hero's boons, curses and consumables. It does not pause the run.

use protocol::RunBuild;

use crate::gfx::draw_list::{Colour, Rect};
use crate::input::button::Button;
use crate::modes::dungeon::hud::draw_header;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{self, ASH, CORAL, CREAM, SILVER};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 8;
const ROW_HEIGHT: i32 = 44;

#[derive(Default)]
pub(super) struct BuildScreen(List);

struct Entry<'a> {
    icon: &'a str,
    name: &'a str,
    text: &'a str,
    kind: &'a str,
    colour: Colour,
    /// How many of a consumable the hero has.
    count: Option<u8>,
}

/// Returns the boons and curses, then the bonus of each complete family, and then the consumables.
fn entries(build: &RunBuild) -> impl Iterator<Item = Entry<'_>> {
    let boons = build.boons.iter().map(|boon| {
        let family = boon.family.and_then(|index| build.families.get(usize::from(index)));
        let (kind, colour) = family.map_or(("Curse", CORAL), |it| (&it.name, colour::from_rgb(it.colour)));
        Entry { icon: &boon.icon, name: &boon.name, text: &boon.text, kind, colour, count: None }
    });
    let complete =
        (0..=u8::MAX).zip(&build.families).filter(|(index, it)| build.count_in_family(*index) >= it.set_size.into());
    let bonuses = complete.map(|(_, family)| Entry {
        icon: &family.icon,
        name: &family.name,
        text: &family.bonus,
        kind: "Bonus",
        colour: colour::from_rgb(family.colour),
        count: None,
    });
    let consumables = build.pouch.iter().map(|card| Entry {
        icon: &card.icon,
        name: &card.name,
        text: &card.text,
        kind: "Belt",
        colour: CREAM,
        count: Some(card.count),
    });
    boons.chain(bonuses).chain(consumables)
}

impl Screen for BuildScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Build
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.0.update(&context.input, entries(context.session.replica().build()).count(), &mut context.sound);
        self.0.scroll(VISIBLE_ROWS);
        Transition::close_if(context.cancels() || context.input.pressed(Button::R1))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let build = context.session.replica().build();
        draw_header(ui, context, "Boons and belt");
        let inside = ui.panel(SLOTS_PANEL);
        let rows = Rect { width: inside.width - 4, ..inside.inset_top(4) };
        for (index, entry) in entries(build).enumerate().filter(|&(index, _)| self.0.is_visible(index, VISIBLE_ROWS)) {
            let row = self.0.draw_row(ui, rows, ROW_HEIGHT, index);
            ui.fit_sprite(Rect::new(row.x + 8, row.y + 6, 32, 32), entry.icon, false);
            let name = ui.text(row.x + 50, row.y + 14, TextStyle::new(entry.colour), entry.name);
            let style = TextStyle::new(ASH).right();
            match entry.count {
                Some(count) => ui.text(row.right() - 10, name.y, style, format_args!("x{count}")),
                None => ui.text(row.right() - 10, name.y, style, entry.kind),
            };
        }
        self.0.draw_scroll_bar(ui, rows, entries(build).count(), VISIBLE_ROWS, ROW_HEIGHT);
        if let Some(Entry { icon, name, text, kind, .. }) = entries(build).nth(self.0.cursor) {
            item::draw_supply_card(ui, [icon, name, text], kind);
        } else {
            let card = ui.panel(CARD_PANEL).inset_top(120);
            ui.paragraph(card, TextStyle::new(SILVER).centred(), "Shrines, elites and stairs offer boons.");
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::Start, "Menu")]);
    }
}
