//! The stash screen's perk selection tab.

use protocol::{PerkCard, Profile, Request};

use super::Context;
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::{Grid, Painter, Pen, hints};

const ROWS: usize = 5;
const CELL: (i32, i32) = (308, 56);

pub(super) struct Perks(Grid);

/// Returns whether the character has reached a level whose perk has not been chosen.
pub(super) fn is_one_waiting(profile: &Profile) -> bool {
    let mut levels = profile.perks.chunk_by(|first, second| first.level == second.level);
    levels.any(|offered| offered[0].level <= profile.character.level && offered.iter().all(|perk| !perk.chosen))
}

impl Perks {
    pub fn new() -> Self {
        Self(Grid::new(2))
    }

    pub fn update(&mut self, context: &mut Context) -> Option<Request> {
        let perks = &context.session.profile.as_ref()?.perks;
        self.0.update(&context.pad, perks.len(), &mut context.sound);
        self.0.scroll(ROWS);
        perks
            .get(self.0.cursor)
            .filter(|perk| context.pad.confirms() && !perk.chosen)
            .map(|perk| Request::Learn(perk.id.clone()))
    }

    pub fn draw(&self, ui: &mut Painter, profile: &Profile) {
        let inside = ui.panel(Rect::centred(50, 636, 394)).inset(-8);
        let is_reached = |perk: &PerkCard| perk.level <= profile.character.level;
        for (index, column, row) in self.0.cells(profile.perks.len(), ROWS) {
            let cell = Rect::new(inside.x + 2 + column * CELL.0, inside.y + row * CELL.1, CELL.0, CELL.1);
            let perk = &profile.perks[index];
            ui.border(cell, if index == self.0.cursor { "ui.focus" } else { "ui.inset" });
            let pen = |colour| Pen::of(if is_reached(perk) { colour } else { ASH });
            let icon = if perk.chosen {
                "icon.check"
            } else if is_reached(perk) {
                "icon.perk"
            } else {
                "icon.lock"
            };
            ui.labelled(cell.x + 12, cell.y + 10, icon, pen(if perk.chosen { LIME } else { GOLD }), &perk.name);
            ui.text(cell.right() - 12, cell.y + 10, Pen::of(ASH).right(), format_args!("Level {}", perk.level));
            ui.text(cell.x + 12, cell.y + 32, pen(if perk.chosen { WHITE } else { SILVER }), &perk.gives);
        }
        let about = profile.perks.get(self.0.cursor).map_or("", |perk| &perk.about);
        ui.paragraph(inside.inset(12).below(ROWS as i32 * CELL.1), Pen::of(CREAM), about);
        let can_take = profile.perks.get(self.0.cursor).is_some_and(|perk| is_reached(perk) && !perk.chosen);
        hints::bar(
            ui,
            &[(Button::B, "Back"), (Button::A, if can_take { "Take it. You can change it later" } else { "" })],
        );
    }
}
