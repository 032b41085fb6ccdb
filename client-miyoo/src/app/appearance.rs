//! Applies the chosen style, zoom and pack. One that is locked or broken gives way to the default.

use std::rc::Rc;

use protocol::CosmeticKind;

use super::App;
use crate::packs::DEFAULT_PACK;
use crate::saves::{StyleId, Zoom};
use crate::screens::appearance::{LaunchView, is_locked};
use crate::screens::{Context, ScreenId};
use crate::world::styles::new_style;

impl App {
    /// Changes the style and the zoom for this launch, at once and without advancing the world.
    pub fn set_view(&mut self, style: StyleId, zoom: Zoom) {
        self.context.appearance.launch = LaunchView { style: Some(style), zoom: Some(zoom) };
        self.update_appearance();
    }

    pub(super) fn update_appearance(&mut self) {
        if self.screen() != ScreenId::Tailor {
            self.context.appearance.trial = None;
        }
        let has_new_pack = self.update_pack();
        let Context { appearance, saves, session, world, atlas, toasts, .. } = &mut self.context;
        let chosen = appearance.chosen_style(&saves.settings);
        let is_locked = is_locked(session.profile.as_ref(), CosmeticKind::Style, chosen.as_ref());
        let on_trial = appearance
            .trial
            .as_ref()
            .filter(|trial| trial.0 == CosmeticKind::Style)
            .and_then(|(_, id)| id.parse().ok());
        let style = on_trial.unwrap_or(if is_locked { StyleId::default() } else { chosen });
        let wanted = (style, appearance.chosen_zoom(&saves.settings));
        if !has_new_pack && wanted == (appearance.style, appearance.zoom) {
            return;
        }
        if is_locked && appearance.style == chosen {
            toasts.show("That style is locked here. The Tailor knows how to earn it.", None);
        }
        (appearance.style, appearance.zoom) = wanted;
        world.set_style(new_style(wanted.0, wanted.1, atlas.clone()), session.replica());
        // The world behind a menu is frozen while this is set.
        self.draw_list.world.dimmed = false;
    }

    /// Loads the chosen pack if it is not in use, and returns whether the atlas has changed.
    fn update_pack(&mut self) -> bool {
        let Context { appearance, saves, session, atlas, sound, toasts, .. } = &mut self.context;
        let on_trial = appearance.trial.as_ref().filter(|trial| trial.0 == CosmeticKind::Pack).map(|(_, id)| id);
        let chosen = on_trial.unwrap_or(&saves.settings.pack);
        appearance.broken_pack.take_if(|broken| broken != chosen);
        let is_locked = on_trial.is_none() && is_locked(session.profile.as_ref(), CosmeticKind::Pack, chosen);
        let wanted = if is_locked || appearance.broken_pack.is_some() { DEFAULT_PACK } else { chosen };
        if wanted == appearance.pack || !session.phase.can_change_pack() {
            return false;
        }
        if is_locked && appearance.pack == *chosen {
            toasts.show("That pack is locked here. The Tailor knows how to earn it.", None);
        }
        match appearance.packs.load(wanted) {
            Ok(pack) => {
                appearance.pack = wanted.into();
                *atlas = Rc::new(pack.atlas);
                sound.set_pack(pack.audio);
                // The draw list names frames of the old atlas.
                self.draw_list.clear_ui();
                self.draw_list.world.clear();
                true
            }
            Err(error) => {
                tracing::error!("{error:#}");
                toasts.error(&format!("The pack was not used: {error:#}"));
                if wanted == DEFAULT_PACK {
                    // The content folder has broken since the game started. The art in use stays.
                    appearance.pack = DEFAULT_PACK.into();
                } else {
                    appearance.broken_pack = Some(wanted.into());
                }
                false
            }
        }
    }
}
