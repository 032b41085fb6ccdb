//! The Stable screen: choosing the Tower team, and training, arming and releasing animals.

use protocol::{AnimalCard, AnimalId, Request, TEAM_SIZE, TowerCard, TowerOrder};

use super::armoury::Armoury;
use super::{draw_tokens, order};
use crate::button::Button;
use crate::scene::{Layer, Look, Rect};
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, SILVER};
use crate::ui::item::{self, PITCH};
use crate::ui::{Dialog, Grid, LINE, Painter, Pen, hints};

const COLUMNS: usize = 8;
const ROWS: usize = 3;
const STALLS: Rect = Rect::new(2, 252, 380, 192);
const CARD: Rect = Rect::new(384, 6, 254, 438);
/// The screen y of the team's feet.
const STRAW: i32 = 214;

pub(in crate::screens) struct Stable {
    grid: Grid,
    /// The selected animal, which the cursor follows when the list is reordered.
    chosen: Option<AnimalId>,
    /// The team slot that the selected animal would take, while the player chooses whom to replace in a full team.
    replacing: Option<u8>,
    asking: Option<(Request, Dialog)>,
    /// The sound to play when the pending request is granted.
    sound: &'static str,
}

impl Default for Stable {
    fn default() -> Self {
        Self { grid: Grid::new(COLUMNS), chosen: None, replacing: None, asking: None, sound: "equip" }
    }
}

fn at_place(tower: &TowerCard, place: u8) -> Option<&AnimalCard> {
    tower.animals.iter().find(|animal| animal.place == Some(place))
}

impl Stable {
    fn browse(&mut self, context: &mut Context) {
        let animals = &context.session.tower.animals;
        self.grid.cursor = animals.iter().position(|it| Some(it.id) == self.chosen).unwrap_or(self.grid.cursor);
        self.grid.update(&context.pad, animals.len(), &mut context.sound);
        self.grid.scroll(ROWS);
        self.chosen = animals.get(self.grid.cursor).map(|animal| animal.id);
    }

    fn replace(&mut self, animal: AnimalId, place: u8, context: &mut Context) {
        let by = context.pad.nudge().0;
        self.replacing = Some((i32::from(place) + by).rem_euclid(TEAM_SIZE as i32) as u8);
        if by != 0 {
            context.sound.play("menu_move");
        } else if context.confirms() {
            (self.replacing, self.sound) = (None, "equip");
            order(context, TowerOrder::Place(animal, Some(place)));
        } else if context.cancels() {
            self.replacing = None;
        }
    }

    fn draw_team(&self, ui: &mut Painter, tower: &TowerCard) {
        for place in 0..TEAM_SIZE as u8 {
            let x = 70 + 122 * i32::from(place);
            let plate = Rect::new(x - 56, STRAW + 4, 112, 32);
            ui.border(plate, if self.replacing == Some(place) { "ui.focus" } else { "ui.inset" });
            match at_place(tower, place) {
                Some(animal) => {
                    ui.portrait(x, STRAW, &animal.art, "idle", 4);
                    ui.text(
                        x,
                        plate.y + 8,
                        Pen::of(colour::of(animal.rarity)).centred(),
                        format_args!("Lv {}", animal.level.0),
                    );
                }
                None => _ = ui.text(x, plate.y + 8, Pen::of(ASH).centred(), "Empty"),
            }
            if self.replacing == Some(place) {
                ui.picture(x - 10, 56, "tower.target");
            }
        }
    }

    fn draw_stalls(&self, ui: &mut Painter, tower: &TowerCard) {
        let (inside, held) = (ui.panel(STALLS), tower.animals.len());
        for (cell, column, row) in self.grid.cells(held.max(COLUMNS * ROWS).next_multiple_of(COLUMNS), ROWS) {
            let (x, y) = (inside.x + column * PITCH, inside.y + row * PITCH);
            ui.picture(x, y, "ui.slot");
            let Some(animal) = tower.animals.get(cell) else { continue };
            ui.icon_of(x + 4, y + 4, &animal.art);
            item::pips(ui, (x, y), animal.rarity);
            if animal.place.is_some() {
                ui.picture(x + 24, y - 2, "tower.flag");
            }
            if cell == self.grid.cursor {
                ui.picture(x - 4, y - 4, "ui.cursor");
            }
        }
        let (foot, pen) = (inside.bottom() - 18, Pen::of(if held < tower.stalls.into() { SILVER } else { CORAL }));
        ui.labelled(inside.x, foot, "icon.paw", pen, format_args!("{held} / {}", tower.stalls));
        draw_tokens(ui, inside.right(), foot, tower.tokens);
    }
}

fn draw_card(ui: &mut Painter, animal: &AnimalCard, tokens: u64) {
    let (inside, pen) = (ui.panel(CARD), Pen::of(colour::of(animal.rarity)));
    ui.icon_of(inside.x, inside.y + 4, &animal.art);
    ui.text(inside.x + 42, inside.y, pen, &animal.name);
    ui.text(inside.x + 42, inside.y + LINE, pen, animal.rarity.name());
    ui.text(inside.x, inside.y + 52, Pen::PLAIN, format_args!("Level {} of {}", animal.level.0, animal.level.1));
    ui.paragraph(Rect { height: 3 * LINE, ..inside.below(78) }, Pen::of(CREAM), &animal.blurb);
    item::stats(ui, Rect { height: 6 * LINE, ..inside.below(146) }, LINE, &animal.stats);
    let held = inside.below(288);
    item::slot(ui, (held.x, held.y + 14), animal.weapon.as_ref(), Some(protocol::Slot::Weapon), false);
    let (words, (name, colour)) = (
        Rect::new(held.x + 48, held.y, held.width - 48, 4 * LINE),
        match &animal.weapon {
            Some(weapon) => (weapon.name.as_str(), colour::of(weapon.rarity)),
            None => ("No weapon", ASH),
        },
    );
    let lower = (3 * LINE - ui.height(name, words.width)).max(0) / 4 * 2;
    ui.paragraph(words.below(lower + 4), Pen::of(colour), name);
    let foot = inside.bottom() - 18;
    match animal.training {
        Some(price) => {
            ui.text(inside.x, foot, Pen::of(SILVER), "Training");
            ui.labelled(
                inside.right(),
                foot,
                "icon.token",
                Pen::of(if tokens >= price.into() { GOLD } else { ASH }).right(),
                price,
            );
        }
        None => _ = ui.text(inside.x, foot, Pen::of(ASH), "Fully trained"),
    }
}

impl Screen for Stable {
    fn name(&self) -> Name {
        Name::Stable
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            context.sound.play(self.sound);
        }
        if context.put(&mut self.asking) {
            return Step::Stay;
        }
        if let Some((animal, place)) = self.chosen.zip(self.replacing) {
            self.replace(animal, place, context);
            return Step::Stay;
        }
        self.browse(context);
        let (pad, tower) = (&context.pad, &context.session.tower);
        let Some(animal) = tower.animals.get(self.grid.cursor).filter(|_| !context.session.is_asking()) else {
            return Step::close_if(context.cancels());
        };
        let vacancy = (0..TEAM_SIZE as u8).find(|&place| at_place(tower, place).is_none());
        let (wish, sound) = match () {
            () if pad.confirms() && animal.place.is_some() => (TowerOrder::Place(animal.id, None), "drop"),
            () if pad.confirms() && vacancy.is_some() => (TowerOrder::Place(animal.id, vacancy), "equip"),
            () if pad.confirms() => {
                self.replacing = Some(0);
                context.sound.play("menu_confirm");
                return Step::Stay;
            }
            () if pad.pressed(Button::X)
                || pad.repeated(Button::X) && animal.training.is_some_and(|it| tower.tokens >= it.into()) =>
            {
                (TowerOrder::Train(animal.id), "train")
            }
            () if pad.pressed(Button::Y) => {
                context.sound.play("menu_confirm");
                return Step::open(Armoury::new(animal, &context.session));
            }
            () if pad.pressed(Button::Select) && animal.place.is_none() => {
                let text = format!("Your {} leaves for good, and you get {} tokens.", animal.name, animal.release);
                self.asking = Some((
                    Request::Tower(TowerOrder::Release(animal.id)),
                    Dialog::new("Set it free?", text, "Keep it", "Set free"),
                ));
                self.sound = "cage";
                return Step::Stay;
            }
            () => return Step::close_if(context.cancels()),
        };
        self.sound = sound;
        order(context, wish);
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        let (tower, world) = (&context.session.tower, &mut ui.scene.world);
        world.clear();
        world.stamp(Layer::Ground, (0, -10), Look::Tile(ui.atlas.sprite("hall.stable").nth(0)));
        let plate = Rect::new(8, 6, 200, 38);
        ui.border(plate, "ui.focus");
        ui.labelled(plate.middle(), plate.y + 11, "icon.paw", Pen::of(GOLD).centred(), "Your team");
        self.draw_team(ui, tower);
        self.draw_stalls(ui, tower);
        let Some(animal) = tower.animals.get(self.grid.cursor) else { return };
        draw_card(ui, animal, tower.tokens);
        if self.replacing.is_some() {
            return hints::bar(ui, &[(Button::B, "Back"), (Button::Left, "Whose place?"), (Button::A, "Swap")]);
        }
        let ([team, free], train) = (
            if animal.place.is_some() { ["Rest", ""] } else { ["Pick", "Free"] },
            animal.training.map_or("", |_| "Train"),
        );
        hints::bar(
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
