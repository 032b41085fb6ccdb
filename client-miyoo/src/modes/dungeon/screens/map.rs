//! The full-screen map of the explored area.

use std::cell::RefCell;

use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::modes::dungeon::hud::{Minimap, TerrainCache, draw_header};
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{INK, SILVER};
use crate::ui::{Painter, TextStyle, button_hints};

/// The legend is too long for one line, so its pages take turns.
const LEGEND_PAGES: [[(&str, &str); 5]; 2] = [
    [
        ("icon.exit", "Exit"),
        ("icon.lock", "Locked exit"),
        ("icon.lever", "Lever"),
        ("icon.stairs", "Stairs"),
        ("icon.boss", "Boss"),
    ],
    [
        ("icon.sealed", "Sealed"),
        ("icon.offer", "Offer"),
        ("icon.vault", "Vault"),
        ("icon.shrine", "Shrine"),
        ("icon.compactor", "Compactor"),
    ],
];
const LEGEND_PAGE_MS: u32 = 4000;

#[derive(Default)]
pub(in crate::modes::dungeon) struct MapScreen {
    terrain: RefCell<TerrainCache>,
}

impl Screen for MapScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Map
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        Transition::close_if(context.cancels() || context.input.pressed(Button::L2))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let replica = context.session.replica();
        ui.fill(Rect::SCREEN, INK);
        draw_header(ui, context, &replica.zone().name);
        let inside = ui.panel(Rect::centred(50, 636, 394));
        let minimap = Minimap::fit_explored(inside.inset(4), context);
        minimap.draw_terrain(ui, context, &mut self.terrain.borrow_mut());
        minimap.draw_icons(ui, context);
        button_hints::draw_bar(ui, &[(Button::B, "Back")]);
        let page = (ui.now_ms / LEGEND_PAGE_MS) as usize % LEGEND_PAGES.len();
        let mut right = WIDTH - 10;
        for (icon, label) in LEGEND_PAGES[page] {
            let text = ui.text(right, button_hints::BAR.y + 8, TextStyle::new(SILVER).right(), label);
            right = ui.sprite_frame(text.x - 24, text.y - 2, ui.atlas.sprite(icon).nth(0), 2).x - 12;
        }
    }
}
