//! The row of places that a portal leads to, and the label of a run's danger.

use protocol::{Danger, PlaceCard, PortalCard, Profile};

use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::{Colour, Rect};
use crate::input::state::InputState;
use crate::ui::colour::{ASH, CORAL, CREAM, FLAME, GOLD, LIME};
use crate::ui::{Carousel, LINE_HEIGHT, Painter, TextStyle};

pub(super) const PANEL: Rect = Rect::centred(2, 636, 172);
const CARD: Rect = Rect::new(0, PANEL.y + 10, 204, 104);
const COLUMNS: usize = 3;

struct Place {
    card: PlaceCard,
    /// The next step of a quest that can be advanced only here.
    quest: Option<String>,
}

pub(super) struct PlaceSelect {
    places: Vec<Place>,
    carousel: Carousel,
}

impl PlaceSelect {
    /// Lists the places that `portal` leads to. It starts on the place with the id `wanted`, if that is among them.
    pub fn new(portal: &PortalCard, profile: &Profile, wanted: Option<&String>) -> Self {
        let cards = if portal.place.is_some() { portal.place.as_slice() } else { &profile.places };
        let place = |card: &PlaceCard| {
            let mut quests = profile.campaign.quests.iter().filter(|quest| quest.portals.contains(&portal.id));
            let quest = quests.find(|quest| quest.place.as_ref() == Some(&card.id));
            Place { card: card.clone(), quest: quest.map(|quest| quest.next_step.clone()) }
        };
        let cursor = cards.iter().position(|card| Some(&card.id) == wanted).unwrap_or(0);
        Self { places: cards.iter().map(place).collect(), carousel: Carousel::new(COLUMNS, cursor) }
    }

    pub fn selected(&self) -> Option<&PlaceCard> {
        self.places.get(self.carousel.cursor).map(|place| &place.card)
    }

    pub fn update(&mut self, input: &InputState, sound: &mut AudioQueue) {
        if self.carousel.update(input, self.places.len()) {
            sound.play(Sound::Page);
        }
    }

    pub fn draw(&self, ui: &mut Painter) {
        let inside = ui.panel(PANEL);
        let left = (PANEL.centre_x() - self.places.len().min(COLUMNS) as i32 * CARD.width / 2) & !1;
        for (column, index, place) in self.carousel.visible(&self.places) {
            let card = Rect { x: left + column * CARD.width, ..CARD };
            let is_chosen = index == self.carousel.cursor;
            if is_chosen {
                ui.border(card, "ui.focus");
            }
            ui.fit_sprite(Rect { y: card.y + 8, height: 64, ..card }, &place.card.art, false);
            let name = TextStyle::new(if is_chosen { GOLD } else { ASH }).centred();
            ui.text(card.centre_x(), card.y + 78, name, &place.card.name);
            if place.quest.is_some() {
                ui.sprite(card.x + 24, card.y + 10, "icon.quest");
            }
        }
        self.carousel.draw_arrows(ui, CARD.y + 36, self.places.len());
        let Some(Place { card, quest }) = self.places.get(self.carousel.cursor) else { return };
        let words = Rect { y: CARD.bottom() + 6, height: 2 * LINE_HEIGHT, ..inside };
        let mut y = words.y;
        if !card.modifier.is_empty() {
            let text = format_args!("Today: {}. {}", card.modifier, card.modifier_text);
            y = ui.paragraph(words, TextStyle::new(CREAM).centred(), text);
        }
        if let Some(step) = quest.as_ref().filter(|_| y < words.bottom()) {
            ui.icon_text(words.centre_x(), y, "icon.quest", TextStyle::new(GOLD).centred(), step);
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
