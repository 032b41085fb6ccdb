//! The full-screen map of the explored area.

use super::chart::Chart;
use super::hud::draw_header;
use crate::button::Button;
use crate::scene::{Rect, WIDTH};
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{INK, SILVER};
use crate::ui::{Painter, Pen, hints};

pub(super) struct Map;

impl Screen for Map {
    fn name(&self) -> Name {
        Name::Map
    }

    fn update(&mut self, context: &mut Context) -> Step {
        Step::close_if(context.cancels() || context.pad.pressed(Button::L2))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let replica = &context.session.replica;
        ui.fill(Rect::SCREEN, INK);
        draw_header(ui, context, &replica.zone().name);
        let inside = ui.panel(Rect::centred(50, 636, 394));
        let chart = Chart::of_the_explored(inside.inset(4), replica);
        chart.draw(ui, context);
        chart.draw_icons(ui, context);
        hints::bar(ui, &[(Button::B, "Back")]);
        let legend = [
            ("icon.exit", "Exit"),
            ("icon.boss", "Boss"),
            ("icon.vault", "Vault"),
            ("icon.shrine", "Shrine"),
            ("icon.compactor", "Compactor"),
        ];
        legend.into_iter().fold(WIDTH - 10, |right, (icon, label)| {
            let text = ui.text(right, hints::BAR.y + 8, Pen::of(SILVER).right(), label);
            ui.frame(text.x - 24, text.y - 2, ui.atlas.sprite(icon).nth(0), 2).x - 12
        });
    }
}
