//! The row of places that the portals lead to today, and the label of a run's danger.

use protocol::{Danger, PlaceCard};

use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::{Colour, Rect};
use crate::input::state::InputState;
use crate::ui::colour::{ASH, CORAL, CREAM, FLAME, GOLD, LIME};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, wrap_index};

pub(super) const PANEL: Rect = Rect::centred(2, 636, 172);
const CARD: Rect = Rect::new(0, PANEL.y + 10, 204, 104);

pub(super) struct PlaceSelect {
    places: Vec<PlaceCard>,
    cursor: usize,
}

impl PlaceSelect {
    /// Starts on the place with the id `wanted`, if it is on offer.
    pub fn new(places: &[PlaceCard], wanted: Option<&str>) -> Self {
        let cursor = places.iter().position(|place| Some(place.id.as_str()) == wanted).unwrap_or(0);
        Self { places: places.to_vec(), cursor }
    }

    pub fn selected(&self) -> Option<&PlaceCard> {
        self.places.get(self.cursor)
    }

    pub fn update(&mut self, input: &InputState, sound: &mut AudioQueue) {
        let moved = wrap_index(self.cursor, input.menu_step().0, self.places.len());
        if std::mem::replace(&mut self.cursor, moved) != moved {
            sound.play(Sound::Page);
        }
    }

    pub fn draw(&self, ui: &mut Painter) {
        let inside = ui.panel(PANEL);
        let left = (PANEL.centre_x() - self.places.len() as i32 * CARD.width / 2) & !1;
        for (index, place) in self.places.iter().enumerate() {
            let card = Rect { x: left + index as i32 * CARD.width, ..CARD };
            let is_chosen = index == self.cursor;
            if is_chosen {
                ui.border(card, "ui.focus");
            }
            ui.fit_sprite(Rect { y: card.y + 8, height: 64, ..card }, &place.art, false);
            let name = TextStyle::new(if is_chosen { GOLD } else { ASH }).centred();
            ui.text(card.centre_x(), card.y + 78, name, &place.name);
        }
        if let Some(place) = self.selected().filter(|place| !place.modifier.is_empty()) {
            let words = Rect { y: CARD.bottom() + 6, height: 2 * LINE_HEIGHT, ..inside };
            let text = format_args!("Today: {}. {}", place.modifier, place.modifier_text);
            ui.paragraph(words, TextStyle::new(CREAM).centred(), text);
        }
    }
}

pub(super) fn danger_label(danger: Danger) -> (&'static str, Colour) {
    match danger {
        Danger::Low => ("Low", LIME),
        Danger::Fair => ("Fair", GOLD),
        Danger::High => ("High", FLAME),
        Danger::Deadly => ("Deadly", CORAL),
    }
}
