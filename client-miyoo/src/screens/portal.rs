//! The portal selection screen.

use protocol::PortalCard;

use super::entry::Entries;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::{Rect, WIDTH};
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, LIME, SILVER};
use crate::ui::{Grid, LINE, Painter, Pen, hints, purse};

const COLUMNS: usize = 3;
const CARD: Rect = Rect::new(8, 52, 204, 250);

pub(super) struct Portals(Grid);

impl Default for Portals {
    fn default() -> Self {
        Self(Grid::new(COLUMNS))
    }
}

impl Screen for Portals {
    fn name(&self) -> Name {
        Name::Portal
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let Some(profile) = &context.session.profile else { return Step::Close };
        self.0.update(&context.pad, profile.portals.len(), &mut context.sound);
        self.0.scroll(1);
        match profile.portals.get(self.0.cursor).filter(|_| context.pad.confirms()) {
            Some(PortalCard { barred: Some(_), .. }) => context.sound.play("menu_deny"),
            Some(portal) => {
                context.sound.play("menu_confirm");
                return Step::open(Entries::new(portal));
            }
            None => {}
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        purse::plate(ui, profile);
        ui.text(WIDTH - 12, 18, Pen::of(CREAM).right(), "Choose a portal");
        for (index, column, _) in self.0.cells(profile.portals.len(), 1) {
            draw_card(
                ui,
                Rect { x: CARD.x + column * (CARD.width + 6), ..CARD },
                &profile.portals[index],
                index == self.0.cursor,
            );
        }
        let Some(portal) = profile.portals.get(self.0.cursor) else { return };
        let inside = ui.panel(Rect::centred(CARD.bottom() + 8, 624, 130));
        ui.paragraph(Rect { height: 2 * LINE, ..inside.below(4) }, Pen::PLAIN.centred(), &portal.blurb);
        let stake = match profile.worn.iter().any(|item| !item.starter) {
            true => "If you fall, what you wear and carry is lost.",
            false => "You wear the free kit, so you risk no gear.",
        };
        let (colour, note) = portal.barred.as_deref().map_or((SILVER, stake), |reason| (CORAL, reason));
        ui.paragraph(inside.below(2 * LINE + 12), Pen::of(colour).centred(), note);
        let enter = if portal.barred.is_none() { "Go on" } else { "" };
        hints::bar(ui, &[(Button::Left, "Choose"), (Button::A, enter), (Button::B, "Back")]);
    }
}

fn draw_card(ui: &mut Painter, card: Rect, portal: &PortalCard, is_chosen: bool) {
    ui.border(card, if is_chosen { "ui.panel" } else { "ui.inset" });
    let is_open = portal.barred.is_none();
    let emblem = ui.atlas.sprite(&portal.art).at(if is_chosen { ui.now } else { 0 });
    let emblem = ui.frame(card.middle() - 56, card.y + 22, emblem, 2);
    if !is_open {
        ui.veil(emblem);
        ui.frame(emblem.middle() - 18, emblem.y + 38, ui.atlas.sprite("icon.lock").nth(0), 4);
    }
    let (x, y) = (card.middle(), emblem.bottom() + 16);
    let pen = |colour| Pen::of(if is_open { colour } else { ASH }).centred();
    ui.text(x, y, if is_chosen { Pen::of(GOLD).centred() } else { pen(CREAM) }, &portal.name);
    match portal.cost {
        None => ui.text(x, y + 32, pen(LIME), "Free"),
        Some(cost) => {
            let (icon, colour) = (purse::icon(cost.currency), purse::colour(cost.currency));
            ui.labelled(x, y + 32, icon, pen(colour), format_args!("{} {}", cost.amount, cost.currency.name()))
        }
    };
    ui.labelled(x, y + 58, "icon.clock", pen(SILVER), format_args!("{} minutes", portal.minutes));
}
