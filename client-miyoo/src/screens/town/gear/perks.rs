//! The perk selection tab of the town's inventory screen.

use protocol::{PerkCard, Profile, Request};

use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::Context;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::{Grid, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 5;
const CELL_SIZE: (i32, i32) = (308, 56);

pub(crate) struct Perks(Grid);

/// Returns whether the character has reached a level whose perk has not been chosen.
pub(crate) fn has_unchosen_perk(profile: &Profile) -> bool {
    let mut levels = profile.perks.chunk_by(|first, second| first.level == second.level);
    levels.any(|offered| offered[0].level <= profile.character.level && offered.iter().all(|perk| !perk.is_chosen))
}

impl Perks {
    pub fn new() -> Self {
        Self(Grid::new(2))
    }

    pub fn update(&mut self, context: &mut Context) -> Option<Request> {
        let perks = &context.session.profile.as_ref()?.perks;
        self.0.update(&context.input, perks.len(), &mut context.sound);
        self.0.scroll(VISIBLE_ROWS);
        perks
            .get(self.0.cursor)
            .filter(|perk| context.input.confirms() && !perk.is_chosen)
            .map(|perk| Request::LearnPerk(perk.id.clone()))
    }

    pub fn draw(&self, ui: &mut Painter, profile: &Profile) {
        let inside = ui.panel(Rect::centred(50, 636, 394)).inset(-8);
        let is_reached = |perk: &PerkCard| perk.level <= profile.character.level;
        for (index, column, row) in self.0.visible_cells(profile.perks.len(), VISIBLE_ROWS) {
            let cell =
                Rect::new(inside.x + 2 + column * CELL_SIZE.0, inside.y + row * CELL_SIZE.1, CELL_SIZE.0, CELL_SIZE.1);
            let perk = &profile.perks[index];
            ui.border(cell, if index == self.0.cursor { "ui.focus" } else { "ui.inset" });
            let style = |colour| TextStyle::new(if is_reached(perk) { colour } else { ASH });
            let icon = if perk.is_chosen {
                "icon.check"
            } else if is_reached(perk) {
                "icon.perk"
            } else {
                "icon.lock"
            };
            ui.icon_text(cell.x + 12, cell.y + 10, icon, style(if perk.is_chosen { LIME } else { GOLD }), &perk.name);
            ui.text(cell.right() - 12, cell.y + 10, TextStyle::new(ASH).right(), format_args!("Level {}", perk.level));
            ui.text(cell.x + 12, cell.y + 32, style(if perk.is_chosen { WHITE } else { SILVER }), &perk.effect);
        }
        let about = profile.perks.get(self.0.cursor).map_or("", |perk| &perk.description);
        ui.paragraph(inside.inset(12).inset_top(VISIBLE_ROWS as i32 * CELL_SIZE.1), TextStyle::new(CREAM), about);
        let can_take = profile.perks.get(self.0.cursor).is_some_and(|perk| is_reached(perk) && !perk.is_chosen);
        button_hints::draw_bar(
            ui,
            &[(Button::B, "Back"), (Button::A, if can_take { "Take it. You can change it later" } else { "" })],
        );
    }
}
