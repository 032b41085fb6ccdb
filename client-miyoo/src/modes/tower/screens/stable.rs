//! The Stable screen: choosing the Tower team, and training, arming and releasing animals.

use protocol::{AnimalCard, AnimalId, Request, TEAM_SIZE, TowerCard, TowerOrder};

use super::armoury::Armoury;
use super::common::{draw_tokens, send_order};
use crate::audio::Sound;
use crate::gfx::draw_list::{Layer, Primitive, Rect};
use crate::input::button::Button;
use crate::screens::{Confirmation, Context, Screen, ScreenId, Transition};
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, SILVER};
use crate::ui::item::{self, SLOT_PITCH};
use crate::ui::{Dialog, Grid, LINE_HEIGHT, Painter, TextStyle, button_hints, wrap_index};

const COLUMNS: usize = 8;
const VISIBLE_ROWS: usize = 3;
const ANIMALS_PANEL: Rect = Rect::new(2, 252, 380, 192);
const CARD_PANEL: Rect = Rect::new(384, 6, 254, 438);
/// The largest plate for the description of the selected species.
const BLURB_PLATE: Rect = Rect::new(2, 6, 380, 3 * LINE_HEIGHT + 20);
/// The screen y on which the team's animals stand.
const TEAM_FEET_Y: i32 = 214;

pub(crate) struct Stable {
    grid: Grid,
    /// The selected animal, which the cursor follows when the list is reordered.
    selected: Option<AnimalId>,
    /// The team slot that the selected animal would take, while the player chooses whom to replace in a full team.
    slot_to_replace: Option<u8>,
    confirmation: Option<Confirmation>,
    /// The sound to play when the pending request is granted.
    success_sound: Sound,
}

impl Default for Stable {
    fn default() -> Self {
        Self {
            grid: Grid::new(COLUMNS),
            selected: None,
            slot_to_replace: None,
            confirmation: None,
            success_sound: Sound::Equip,
        }
    }
}

fn animal_in_slot(tower: &TowerCard, slot: u8) -> Option<&AnimalCard> {
    tower.animals.iter().find(|animal| animal.team_slot == Some(slot))
}

impl Stable {
    fn navigate(&mut self, context: &mut Context) {
        let animals = &context.session.tower().animals;
        self.grid.cursor = animals.iter().position(|it| Some(it.id) == self.selected).unwrap_or(self.grid.cursor);
        self.grid.update(&context.input, animals.len(), &mut context.sound);
        self.grid.scroll(VISIBLE_ROWS);
        self.selected = animals.get(self.grid.cursor).map(|animal| animal.id);
    }

    fn update_replacing(&mut self, animal: AnimalId, slot: u8, context: &mut Context) {
        let delta = context.input.menu_step().0;
        self.slot_to_replace = Some(wrap_index(slot.into(), delta, TEAM_SIZE) as u8);
        if delta != 0 {
            context.sound.play(Sound::MenuMove);
        } else if context.confirms() {
            self.slot_to_replace = None;
            self.success_sound = Sound::Equip;
            send_order(context, TowerOrder::SetTeamSlot(animal, Some(slot)));
        } else if context.cancels() {
            self.slot_to_replace = None;
        }
    }

    fn draw_team(&self, ui: &mut Painter, tower: &TowerCard) {
        for place in 0..TEAM_SIZE as u8 {
            let x = 70 + 122 * i32::from(place);
            let plate = Rect::new(x - 56, TEAM_FEET_Y + 4, 112, 32);
            ui.border(plate, if self.slot_to_replace == Some(place) { "ui.focus" } else { "ui.inset" });
            match animal_in_slot(tower, place) {
                Some(animal) => {
                    ui.actor(x, TEAM_FEET_Y, &animal.art, "idle", 4);
                    ui.text(
                        x,
                        plate.y + 8,
                        TextStyle::new(colour::of_rarity(animal.rarity)).centred(),
                        format_args!("Lv {}", animal.level.current),
                    );
                }
                None => _ = ui.text(x, plate.y + 8, TextStyle::new(ASH).centred(), "Empty"),
            }
            if self.slot_to_replace == Some(place) {
                ui.sprite(x - 10, 56, "tower.target");
            }
        }
    }

    fn draw_animal_grid(&self, ui: &mut Painter, tower: &TowerCard) {
        let inside = ui.panel(ANIMALS_PANEL);
        let held = tower.animals.len();
        for (cell, column, row) in
            self.grid.visible_cells(held.max(COLUMNS * VISIBLE_ROWS).next_multiple_of(COLUMNS), VISIBLE_ROWS)
        {
            let (x, y) = (inside.x + column * SLOT_PITCH, inside.y + row * SLOT_PITCH);
            ui.sprite(x, y, "ui.slot");
            let Some(animal) = tower.animals.get(cell) else { continue };
            ui.small_icon(x + 4, y + 4, &animal.art);
            item::draw_rarity_pips(ui, (x, y), animal.rarity);
            if animal.team_slot.is_some() {
                ui.sprite(x + 24, y - 2, "tower.flag");
            }
            if cell == self.grid.cursor {
                ui.sprite(x - 4, y - 4, "ui.cursor");
            }
        }
        let footer_y = inside.bottom() - 18;
        let style = TextStyle::new(if held < tower.stable_size.into() { SILVER } else { CORAL });
        ui.icon_text(inside.x, footer_y, "icon.paw", style, format_args!("{held} / {}", tower.stable_size));
        draw_tokens(ui, inside.right(), footer_y, tower.tokens);
    }
}

fn draw_card(ui: &mut Painter, animal: &AnimalCard, tokens: u64) {
    let inside = ui.panel(CARD_PANEL);
    let style = TextStyle::new(colour::of_rarity(animal.rarity));
    ui.small_icon(inside.x, inside.y + 4, &animal.art);
    ui.text(inside.x + 42, inside.y, style, &animal.name);
    ui.text(inside.x + 42, inside.y + LINE_HEIGHT, style, animal.rarity.name());
    ui.text(
        inside.x,
        inside.y + 52,
        TextStyle::PLAIN,
        format_args!("Level {} of {}", animal.level.current, animal.level.max),
    );
    if let Some(lead_move) = &animal.lead_move {
        ui.icon_text(inside.x, inside.y + 78, &lead_move.icon, TextStyle::new(GOLD), &lead_move.name);
        ui.paragraph(
            Rect { height: 4 * LINE_HEIGHT, ..inside.inset_top(100) },
            TextStyle::new(CREAM),
            &lead_move.blurb,
        );
    }
    item::draw_stats(ui, Rect { height: 5 * LINE_HEIGHT, ..inside.inset_top(192) }, LINE_HEIGHT, &animal.stats);
    let held = inside.inset_top(300);
    item::draw_slot(ui, (held.x, held.y + 14), animal.weapon.as_ref(), Some(protocol::Slot::Weapon), false);
    let text_area = Rect::new(held.x + 48, held.y, held.width - 48, 4 * LINE_HEIGHT);
    let (name, colour) = match &animal.weapon {
        Some(weapon) => (weapon.name.as_str(), colour::of_rarity(weapon.rarity)),
        None => ("No weapon", ASH),
    };
    let lower = (3 * LINE_HEIGHT - ui.text_height(name, text_area.width)).max(0) / 4 * 2;
    ui.paragraph(text_area.inset_top(lower + 4), TextStyle::new(colour), name);
    let footer_y = inside.bottom() - 18;
    match animal.train_cost {
        Some(price) => {
            ui.text(inside.x, footer_y, TextStyle::new(SILVER), "Training");
            ui.icon_text(
                inside.right(),
                footer_y,
                "icon.token",
                TextStyle::new(if tokens >= price.into() { GOLD } else { ASH }).right(),
                price,
            );
        }
        None => _ = ui.text(inside.x, footer_y, TextStyle::new(ASH), "Fully trained"),
    }
}

impl Screen for Stable {
    fn id(&self) -> ScreenId {
        ScreenId::Stable
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.sound.play(self.success_sound);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        if let Some((animal, place)) = self.selected.zip(self.slot_to_replace) {
            self.update_replacing(animal, place, context);
            return Transition::Stay;
        }
        self.navigate(context);
        let input = &context.input;
        let tower = context.session.tower();
        let Some(animal) = tower.animals.get(self.grid.cursor).filter(|_| !context.session.has_pending_request())
        else {
            return Transition::close_if(context.cancels());
        };
        let free_slot = (0..TEAM_SIZE as u8).find(|&place| animal_in_slot(tower, place).is_none());
        let (tower_order, sound) = if input.confirms() && animal.team_slot.is_some() {
            (TowerOrder::SetTeamSlot(animal.id, None), Sound::Drop)
        } else if input.confirms() && free_slot.is_some() {
            (TowerOrder::SetTeamSlot(animal.id, free_slot), Sound::Equip)
        } else if input.confirms() {
            self.slot_to_replace = Some(0);
            context.sound.play(Sound::MenuConfirm);
            return Transition::Stay;
        } else if input.pressed(Button::X)
            || input.repeated(Button::X) && animal.train_cost.is_some_and(|it| tower.tokens >= it.into())
        {
            (TowerOrder::Train(animal.id), Sound::Train)
        } else if input.pressed(Button::Y) {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(Armoury::new(animal, &context.session));
        } else if input.pressed(Button::Select) && animal.team_slot.is_none() {
            let text = format!("Your {} leaves for good, and you get {} tokens.", animal.name, animal.release_value);
            self.confirmation = Some(Confirmation {
                request: Request::Tower(TowerOrder::Release(animal.id)),
                dialog: Dialog::new("Set it free?", text, "Keep it", "Set free"),
            });
            self.success_sound = Sound::Cage;
            return Transition::Stay;
        } else {
            return Transition::close_if(context.cancels());
        };
        self.success_sound = sound;
        send_order(context, tower_order);
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let tower = context.session.tower();
        let world = &mut ui.draw_list.world;
        world.clear();
        world.push(Layer::Ground, (0, -10), Primitive::Tile(ui.atlas.sprite("hall.stable").nth(0)));
        self.draw_team(ui, tower);
        self.draw_animal_grid(ui, tower);
        let Some(animal) = tower.animals.get(self.grid.cursor) else { return };
        let words = BLURB_PLATE.inset(10);
        let height = ui.text_height(&animal.blurb, words.width).min(words.height);
        ui.border(Rect { height: height + 16, ..BLURB_PLATE }, "ui.inset");
        ui.paragraph(words, TextStyle::new(CREAM).centred(), &animal.blurb);
        draw_card(ui, animal, tower.tokens);
        if self.slot_to_replace.is_some() {
            return button_hints::draw_bar(
                ui,
                &[(Button::B, "Back"), (Button::Left, "Whose place?"), (Button::A, "Swap")],
            );
        }
        let [team, free] = if animal.team_slot.is_some() { ["Rest", ""] } else { ["Pick", "Free"] };
        let train = animal.train_cost.map_or("", |_| "Train");
        button_hints::draw_bar(
            ui,
            &[
                (Button::B, "Back"),
                (Button::A, team),
                (Button::X, train),
                (Button::Y, "Weapon"),
                (Button::Select, free),
            ],
        );
    }
}
