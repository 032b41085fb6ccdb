//! The screen for giving an animal a weapon from the stash.

use protocol::{AnimalCard, ItemCard, Slot, TowerOrder};

use super::order;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Session;
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{Painter, Pen, Shelf, hints};

const ROWS: usize = 4;

pub(super) struct Armoury {
    animal: AnimalCard,
    weapons: Vec<ItemCard>,
    shelf: Shelf,
}

impl Armoury {
    pub fn new(animal: &AnimalCard, session: &Session) -> Self {
        let stash = session.profile.iter().flat_map(|profile| &profile.stash);
        let weapons = stash.filter(|item| item.slot == Slot::Weapon).cloned().collect();
        Self { animal: animal.clone(), weapons, shelf: Shelf::new(ROWS) }
    }
}

impl Screen for Armoury {
    fn name(&self) -> Name {
        Name::Armoury
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            context.sound.play("equip");
            return Step::Close;
        }
        self.shelf.update(&context.pad, &self.weapons, 8 * ROWS, &mut context.sound);
        match self.shelf.chosen(&self.weapons) {
            Some(weapon) if context.pad.confirms() => order(context, TowerOrder::Arm(self.animal.id, Some(weapon.id))),
            _ if context.pad.pressed(Button::Y) && self.animal.weapon.is_some() => {
                order(context, TowerOrder::Arm(self.animal.id, None))
            }
            _ => {}
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let plate = Rect::centred(6, 400, 38);
        ui.border(plate, "ui.focus");
        let title = format_args!("A weapon for your {}", self.animal.name);
        ui.labelled(plate.middle(), plate.y + 11, "icon.paw", Pen::of(GOLD).centred(), title);
        let (inside, chosen) = (ui.panel(SLOTS_PANEL), self.shelf.chosen(&self.weapons));
        self.shelf.draw(ui, (inside.x, inside.y), &self.weapons);
        let words = "Its ATK, HP and DEF always count. Critical hits and life drain count while the animal leads. \
                     Nothing else does. A held weapon cannot be lost.";
        ui.paragraph(inside.below(self.shelf.height() + 16), Pen::of(SILVER), words);
        let otherwise = if self.weapons.is_empty() { "Your stash has no weapons. The dungeons do." } else { "" };
        item::card(ui, chosen, self.animal.weapon.as_slice(), otherwise);
        let (give, take) =
            (chosen.map_or("", |_| "Give"), self.animal.weapon.as_ref().map_or("", |_| "Take its weapon"));
        hints::bar(ui, &[(Button::B, "Back"), (Button::Select, "Sort"), (Button::A, give), (Button::Y, take)]);
    }
}
