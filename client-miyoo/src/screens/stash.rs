//! The inventory screen in town, with tabs for equipment, stash, character stats and perks.

use protocol::{Currency, ItemCard, Profile, Request, Slot, TowerCard};

use super::gift::Gift;
use super::perks::{self, Perks};
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, SILVER, SKY};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{Dialog, LINE, List, PADDING, Painter, Pen, Shelf, Tabs, hints, purse};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Equipment,
    Stash,
    Character,
    Perks,
}

const PAGES: &[(Page, &str)] =
    &[(Page::Equipment, "Equipment"), (Page::Stash, "Stash"), (Page::Character, "Character"), (Page::Perks, "Perks")];

pub(super) struct Stash {
    tabs: Tabs<Page>,
    gear: List,
    shelf: Shelf,
    perks: Perks,
    discarding: Option<(Request, Dialog)>,
    /// The sound to play when the pending request is granted.
    sound: &'static str,
}

impl Stash {
    /// Opens on the equipment tab, or on the perks tab if a perk can be chosen.
    pub fn at_the_gear(profile: Option<&Profile>) -> Self {
        Self::at(if profile.is_some_and(perks::is_one_waiting) { Page::Perks } else { Page::Equipment })
    }

    pub fn at_the_stash() -> Self {
        Self::at(Page::Stash)
    }

    fn at(page: Page) -> Self {
        Self {
            tabs: Tabs::new(PAGES, page as usize),
            gear: List::default(),
            shelf: Shelf::new(5),
            perks: Perks::new(),
            discarding: None,
            sound: "",
        }
    }

    fn chosen<'a>(&self, profile: &'a Profile) -> Option<&'a ItemCard> {
        match self.tabs.page() {
            Page::Equipment => item::in_slot(&profile.worn, Slot::ALL[self.gear.cursor]),
            Page::Stash => self.shelf.chosen(&profile.stash),
            Page::Character | Page::Perks => None,
        }
    }

    /// Returns the selected item, if the player is in a party and the item can be given away.
    fn gift<'a>(&self, context: &'a Context) -> Option<&'a ItemCard> {
        let can_give = self.tabs.page() == Page::Stash && !context.session.company.party.is_empty();
        self.chosen(context.session.profile.as_ref()?).filter(|item| can_give && !item.locked)
    }

    fn browse(&mut self, context: &mut Context) {
        let Context { pad, sound, session, .. } = context;
        let Some(profile) = &session.profile else { return };
        self.tabs.update(pad, sound);
        match self.tabs.page() {
            Page::Equipment => self.gear.update(pad, Slot::ALL.len(), sound),
            Page::Stash => self.shelf.update(pad, &profile.stash, profile.stash_size.into(), sound),
            Page::Character => {}
            Page::Perks => {
                if let Some(request) = self.perks.update(context) {
                    self.sound = "perk";
                    context.session.ask(request);
                }
            }
        }
    }

    fn act(&mut self, context: &mut Context) {
        let Some(item) = context.session.profile.as_ref().and_then(|profile| self.chosen(profile)) else { return };
        let (in_stash, pad) = (self.tabs.page() == Page::Stash, &context.pad);
        let (request, sound) = match () {
            () if pad.confirms() && in_stash => (Request::Wear(item.id), "equip"),
            () if pad.confirms() => (Request::TakeOff(item.id), "drop"),
            () if pad.pressed(Button::X) && !item.starter => (Request::Lock(item.id, !item.locked), "key"),
            () if pad.pressed(Button::Y) && in_stash && item.locked => return context.refuse("That item is locked."),
            () if pad.pressed(Button::Y) && in_stash => {
                let text = format!("{} will be gone for good. The Scrapper would pay for it.", item.name);
                let dialog = Dialog::new("Discard it?", text, "Keep it", "Discard it");
                (self.discarding, self.sound) = (Some((Request::Discard(item.id), dialog)), "drop");
                return context.sound.play("menu_confirm");
            }
            () => return,
        };
        self.sound = sound;
        context.session.ask(request);
    }

    fn draw_equipment(&self, ui: &mut Painter, profile: &Profile) {
        const ROW: i32 = 60;
        let inside = ui.panel(SLOTS_PANEL);
        for (index, slot) in Slot::ALL.into_iter().enumerate() {
            let (row, worn) = (self.gear.row(ui, inside, ROW, index), item::in_slot(&profile.worn, slot));
            item::slot(ui, (row.x + 10, row.y + 10), worn, Some(slot), false);
            let words = Rect::new(row.x + 60, row.y + 22, row.width - 68, 2 * LINE);
            match worn {
                Some(item) => item::name(ui, words, item),
                None => _ = ui.paragraph(words, Pen::of(ASH), format_args!("Empty: {}", item::slot_name(slot))),
            }
        }
        item::card(ui, self.chosen(profile), &profile.worn, "Nothing is worn here.");
    }

    fn draw_stash(&self, ui: &mut Painter, profile: &Profile) {
        let inside = ui.panel(SLOTS_PANEL);
        let (held, room) = (profile.stash.len(), usize::from(profile.stash_size));
        let pen = Pen::of(if held > room { CORAL } else { SILVER });
        ui.labelled(inside.x, inside.y + 4, "icon.chest", pen, format_args!("{held} / {room}"));
        ui.text(inside.right(), inside.y + 4, Pen::of(ASH).right(), self.shelf.order());
        self.shelf.draw(ui, (inside.x, inside.y + 34), &profile.stash);
        let below = inside.below(44 + self.shelf.height());
        if held > room {
            ui.paragraph(
                below,
                Pen::of(CORAL),
                "Too full to take a portal. The surplus is further down; sell or discard some.",
            );
        } else if let Some(chosen) = self.chosen(profile) {
            let rival = item::in_slot(&profile.worn, chosen.slot);
            item::slot(ui, (below.x, below.y + 6), rival, Some(chosen.slot), false);
            let words = Rect::new(below.x + 52, below.y, below.width - 52, 3 * LINE);
            ui.text(words.x, words.y, Pen::of(ASH), "Compared with");
            let (name, colour) = rival.map_or(("nothing", ASH), |rival| (&rival.name, colour::of(rival.rarity)));
            ui.paragraph(words.below(LINE), Pen::of(colour), name);
        }
        purse::row(ui, inside.x, inside.bottom() - 18, purse::of(profile));
        let otherwise = if held == 0 { "What you carry out of a run comes here." } else { "" };
        item::card(ui, self.chosen(profile), &profile.worn, otherwise);
    }
}

fn draw_character(ui: &mut Painter, profile: &Profile, tower: &TowerCard) {
    let (inside, character) = (ui.panel(SLOTS_PANEL), &profile.character);
    let stage = Rect { width: 140, height: 156, ..inside };
    ui.border(stage, "ui.inset");
    ui.portrait(stage.middle(), stage.bottom() - 16, &character.art, "idle", 6);
    let x = stage.right() + 16;
    ui.text(x, stage.y + 16, Pen::of(GOLD), &character.name);
    ui.text(x, stage.y + 42, Pen::of(CREAM), &character.class);
    ui.picture(inside.right() - 48, stage.y + 44, &tower.record.badge);
    ui.text(x, stage.y + 80, Pen::PLAIN, format_args!("Level {}", character.level));
    ui.bar(Rect::new(x, stage.y + 104, inside.right() - x, 14), profile.experience, SKY);
    ui.text(x, stage.y + 126, Pen::of(ASH), format_args!("{} / {} XP", profile.experience.0, profile.experience.1));
    let holdings = [
        (Currency::Crux, "Crux in the purse", profile.crux),
        (Currency::Bank, "Crux in the bank", profile.bank),
        (Currency::Aether, "Aether", profile.aether),
        (Currency::Core, "Aether Cores", profile.cores),
        (Currency::Potion, "Potions", profile.potions.into()),
        (Currency::Token, "Tower Tokens", tower.tokens),
    ];
    for (y, (currency, label, amount)) in (stage.bottom() + 22..).step_by(32).zip(holdings) {
        ui.labelled(inside.x + 4, y, purse::icon(currency), Pen::of(SILVER), label);
        ui.text(inside.right() - 4, y, Pen::of(purse::colour(currency)).right(), purse::Short(amount));
    }
    let figures = ui.panel(CARD_PANEL);
    item::stats(ui, figures.below(4), 24, &profile.stats);
}

impl Screen for Stash {
    fn name(&self) -> Name {
        Name::Stash
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            context.sound.play(self.sound);
        }
        if context.put(&mut self.discarding) {
            return Step::Stay;
        }
        self.browse(context);
        self.act(context);
        if let Some(item) =
            self.gift(context).filter(|_| context.pad.pressed(Button::R2) && !context.session.is_asking())
        {
            let gift = Gift::new(item, context);
            context.sound.play("menu_confirm");
            return Step::open(gift);
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some((_, dialog)) = &self.discarding {
            return dialog.draw(ui);
        }
        self.tabs.draw(ui);
        let owned = self.chosen(profile).filter(|item| !item.starter);
        let if_owned = |words| if owned.is_some() { words } else { "" };
        let lock = (Button::X, if_owned(if owned.is_some_and(|item| item.locked) { "Unlock" } else { "Lock" }));
        let back = (Button::B, "Back");
        match self.tabs.page() {
            Page::Equipment => {
                self.draw_equipment(ui, profile);
                hints::bar(ui, &[back, (Button::A, if_owned("Take off")), lock]);
            }
            Page::Stash => {
                self.draw_stash(ui, profile);
                if self.gift(context).is_some() {
                    let (hint, inside) = ((Button::R2, "Give"), SLOTS_PANEL.inset(PADDING));
                    hints::hint(
                        ui,
                        inside.right() - hints::width(ui, hint),
                        inside.bottom() - 18,
                        hint,
                        Pen::of(SILVER),
                    );
                }
                let (wear, discard) = ((Button::A, if_owned("Wear")), (Button::Y, if_owned("Discard")));
                hints::bar(ui, &[back, (Button::Select, "Sort"), wear, lock, discard]);
            }
            Page::Character => {
                draw_character(ui, profile, &context.session.tower);
                hints::bar(ui, &[back]);
            }
            Page::Perks => self.perks.draw(ui, profile),
        }
    }
}
