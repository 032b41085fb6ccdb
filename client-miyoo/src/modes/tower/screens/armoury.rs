//! The screen for giving an animal a weapon from the stash.

use protocol::{AnimalCard, ItemCard, Slot, TowerOrder};

use super::common::send_order;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{ItemGrid, Outfit, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 4;

pub(super) struct Armoury {
    animal: AnimalCard,
    weapons: Vec<ItemCard>,
    item_grid: ItemGrid,
}

impl Armoury {
    pub fn new(animal: &AnimalCard, session: &Session) -> Self {
        let stash = session.profile.iter().flat_map(|profile| &profile.stash);
        let weapons = stash.filter(|item| item.slot == Slot::Weapon).cloned().collect();
        Self { animal: animal.clone(), weapons, item_grid: ItemGrid::new(VISIBLE_ROWS) }
    }
}

impl Screen for Armoury {
    fn id(&self) -> ScreenId {
        ScreenId::Armoury
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.sound.play(Sound::Equip);
            return Transition::Close;
        }
        self.item_grid.update(&context.input, &self.weapons, 8 * VISIBLE_ROWS, &mut context.sound);
        match self.item_grid.selected(&self.weapons) {
            Some(weapon) if context.input.confirms() => {
                send_order(context, TowerOrder::SetWeapon(self.animal.id, Some(weapon.id)))
            }
            _ if context.input.pressed(Button::Y) && self.animal.weapon.is_some() => {
                send_order(context, TowerOrder::SetWeapon(self.animal.id, None))
            }
            _ => {}
        }
        Transition::close_if(context.cancels())
    }

    fn shown_item<'a>(&'a self, _: &'a Context) -> Option<&'a ItemCard> {
        self.item_grid.selected(&self.weapons)
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let plate = Rect::centred(6, 400, 38);
        ui.border(plate, "ui.focus");
        let title = format_args!("A weapon for your {}", self.animal.name);
        ui.icon_text(plate.centre_x(), plate.y + 11, "icon.paw", TextStyle::new(GOLD).centred(), title);
        let inside = ui.panel(SLOTS_PANEL);
        let chosen = self.item_grid.selected(&self.weapons);
        self.item_grid.draw(ui, (inside.x, inside.y), &self.weapons);
        let text = "Its ATK, HP and DEF always count. Critical hits and life drain count while the animal leads. \
                     Nothing else does. A held weapon cannot be lost.";
        ui.paragraph(inside.inset_top(self.item_grid.height() + 16), TextStyle::new(SILVER), text);
        let placeholder = if self.weapons.is_empty() { "Your stash has no weapons. The dungeons do." } else { "" };
        item::draw_card(ui, chosen, Outfit { worn: self.animal.weapon.as_slice(), favoured: &[] }, placeholder);
        let give = chosen.map_or("", |_| "Give");
        let take = self.animal.weapon.as_ref().map_or("", |_| "Take its weapon");
        button_hints::draw_bar(
            ui,
            &[(Button::B, "Back"), (Button::Select, "Sort"), (Button::A, give), (Button::Y, take)],
        );
    }
}
