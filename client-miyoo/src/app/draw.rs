//! Builds a frame's draw list from the screen stack.

use super::App;
use crate::input::button::KeyNames;
use crate::screens::ScreenFlags;
use crate::screens::start::connecting::draw_reconnecting;
use crate::ui::Painter;

impl App {
    /// Rebuilds the draw list.
    pub fn draw(&mut self, key_names: Option<KeyNames>) {
        if self.fade.is_fading_out() {
            self.draw_list.fade = self.fade.darkness();
            return;
        }
        let bindings = self.bindings();
        let was_dimmed = self.draw_list.world.dimmed;
        let is_dimmed = !self.screen_flags().contains(ScreenFlags::UNDIMMED);
        self.draw_list.clear_ui();
        self.draw_list.fade = self.fade.darkness();
        self.stack.is_top_shown = self.draw_list.fade < u8::MAX;

        let context = &self.context;
        let ui = &mut Painter {
            draw_list: &mut self.draw_list,
            atlas: &context.atlas,
            key_names,
            bindings,
            now_ms: self.now_ms,
        };
        // To save battery, the world behind a menu is frozen, except in a dungeon or a match.
        let is_world_frozen = is_dimmed && was_dimmed && self.fade.has_settled() && !context.session.is_in_gameplay();
        if !is_world_frozen {
            ui.draw_list.world.clear();
            ui.draw_list.world.dimmed = is_dimmed;
            self.stack.base.draw_world(ui, context);
        }
        let top = self.stack.top();
        top.draw(ui, context);
        top.draw_overlay(ui, context);
        if let Some(reason) = &context.session.outage {
            draw_reconnecting(ui, self.stack.is_base_uncovered().then_some(reason.as_str()));
        }
        context.toasts.draw(ui, top.toasts_bottom());
    }
}
