//! The inventory screen in town, with tabs for equipment, stash, character stats, perks and abilities.

use protocol::{Currency, ItemCard, Profile, Request};

use super::abilities::Abilities;
use super::equipment::{Equipment, Row, wear_best_request};
use super::gift::Gift;
use super::perks::{self, Perks};
use super::sets::GearSets;
use super::slot::SlotPicker;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::registry::MODES;
use crate::net::session::Session;
use crate::screens::{Confirmation, Context, Screen, ScreenId, Transition};
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, SILVER, SKY};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{Dialog, ItemGrid, LINE_HEIGHT, Outfit, PADDING, Painter, Tabs, TextStyle, button_hints, currency};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Equipment,
    Stash,
    Character,
    Perks,
    Abilities,
}

const PAGES: &[(Page, &str)] = &[
    (Page::Equipment, "Gear"),
    (Page::Stash, "Stash"),
    (Page::Character, "Hero"),
    (Page::Perks, "Perks"),
    (Page::Abilities, "Ability"),
];

pub(crate) struct Stash {
    tabs: Tabs<Page>,
    equipment: Equipment,
    item_grid: ItemGrid,
    perks: Perks,
    abilities: Abilities,
    confirmation: Option<Confirmation>,
    /// The sound to play when the pending request is granted.
    success_sound: Option<Sound>,
}

impl Stash {
    /// Opens on the equipment tab, or on the perks tab if a perk can be chosen.
    pub fn open_gear(profile: Option<&Profile>) -> Self {
        Self::open_page(if profile.is_some_and(perks::has_unchosen_perk) { Page::Perks } else { Page::Equipment })
    }

    pub fn open_stash() -> Self {
        Self::open_page(Page::Stash)
    }

    fn open_page(page: Page) -> Self {
        Self {
            tabs: Tabs::new(PAGES, page as usize),
            equipment: Equipment::default(),
            item_grid: ItemGrid::new(5),
            perks: Perks::new(),
            abilities: Abilities::default(),
            confirmation: None,
            success_sound: None,
        }
    }

    fn selected<'a>(&self, profile: &'a Profile) -> Option<&'a ItemCard> {
        match self.tabs.page() {
            Page::Equipment => self.equipment.selected(profile),
            Page::Stash => self.item_grid.selected(&profile.stash),
            Page::Character | Page::Perks | Page::Abilities => None,
        }
    }

    /// Returns the selected item, if the player is in a party and the item can be given away.
    fn giftable_item<'a>(&self, context: &'a Context) -> Option<&'a ItemCard> {
        let can_give = self.tabs.page() == Page::Stash && !context.session.social.party.is_empty();
        self.selected(context.session.profile.as_ref()?).filter(|item| can_give && !item.is_locked)
    }

    fn navigate(&mut self, context: &mut Context) {
        let Context { input, sound, session, .. } = context;
        let Some(profile) = &session.profile else { return };
        self.tabs.update(input, sound);
        let choice = match self.tabs.page() {
            Page::Equipment => return self.equipment.update(input, sound),
            Page::Stash => return self.item_grid.update(input, &profile.stash, profile.stash_size.into(), sound),
            Page::Character => None,
            Page::Perks => self.perks.update(context),
            Page::Abilities => self.abilities.update(context),
        };
        if let Some(request) = choice {
            self.success_sound = Some(Sound::Perk);
            context.session.request(request);
        }
    }

    /// Acts on the equipment tab's row.
    fn confirm_row(&mut self, context: &mut Context) -> Transition {
        let Some(profile) = &context.session.profile else { return Transition::Stay };
        let outcome = match self.equipment.row() {
            Row::Slot(slot) => {
                SlotPicker::new(slot, profile).map(Transition::open).ok_or("Nothing in your stash fits there.")
            }
            Row::Sets => Ok(Transition::open(GearSets::default())),
            Row::WearBest => wear_best_request(profile).map(|request| {
                self.success_sound = Some(Sound::Equip);
                context.session.request(request);
                Transition::Stay
            }),
        };
        match outcome {
            Ok(_) => context.sound.play(Sound::MenuConfirm),
            Err(reason) => context.show_error(reason),
        }
        outcome.unwrap_or(Transition::Stay)
    }

    fn handle_item_action(&mut self, context: &mut Context) {
        let Some(item) = context.session.profile.as_ref().and_then(|profile| self.selected(profile)) else { return };
        let in_stash = self.tabs.page() == Page::Stash;
        let input = &context.input;
        let (request, sound) = if input.confirms() && in_stash {
            (Request::Wear(item.id), Sound::Equip)
        } else if input.pressed(Button::Y) && !in_stash {
            (Request::TakeOff(item.id), Sound::Drop)
        } else if input.pressed(Button::X) && !item.is_starter {
            (Request::Lock { item: item.id, locked: !item.is_locked }, Sound::Key)
        } else if !input.pressed(Button::Y) {
            return;
        } else if item.is_locked {
            return context.show_error("That item is locked.");
        } else {
            let text = format!("{} will be gone for good. The Scrapper would pay for it.", item.name);
            let dialog = Dialog::new("Discard it?", text, "Keep it", "Discard it");
            self.confirmation = Some(Confirmation { request: Request::Discard(item.id), dialog });
            self.success_sound = Some(Sound::Drop);
            return context.sound.play(Sound::MenuConfirm);
        };
        self.success_sound = Some(sound);
        context.session.request(request);
    }

    fn draw_stash(&self, ui: &mut Painter, profile: &Profile) {
        let inside = ui.panel(SLOTS_PANEL);
        let held = profile.stash.len();
        let capacity = usize::from(profile.stash_size);
        let style = TextStyle::new(if held > capacity { CORAL } else { SILVER });
        ui.icon_text(inside.x, inside.y + 4, "icon.chest", style, format_args!("{held} / {capacity}"));
        ui.text(inside.right(), inside.y + 4, TextStyle::new(ASH).right(), self.item_grid.sort_label());
        self.item_grid.draw(ui, (inside.x, inside.y + 34), &profile.stash);
        let below = inside.inset_top(44 + self.item_grid.height());
        if held > capacity {
            ui.paragraph(
                below,
                TextStyle::new(CORAL),
                "Too full to take a portal. The surplus is further down; sell or discard some.",
            );
        } else if let Some(chosen) = self.selected(profile) {
            let equipped = Outfit::from(profile).in_slot(chosen.slot);
            item::draw_slot(ui, (below.x, below.y + 6), equipped, Some(chosen.slot), false);
            let words = Rect::new(below.x + 52, below.y, below.width - 52, 3 * LINE_HEIGHT);
            ui.text(words.x, words.y, TextStyle::new(ASH), "Compared with");
            let (name, colour) =
                equipped.map_or(("nothing", ASH), |equipped| (&equipped.name, colour::of_rarity(equipped.rarity)));
            ui.paragraph(words.inset_top(LINE_HEIGHT), TextStyle::new(colour), name);
        }
        currency::draw_row(ui, inside.x, inside.bottom() - 18, currency::balances(profile));
        let placeholder = if held == 0 { "What you carry out of a run comes here." } else { "" };
        item::draw_card(ui, self.selected(profile), profile.into(), placeholder);
    }
}

fn draw_character(ui: &mut Painter, profile: &Profile, session: &Session) {
    let summaries = || MODES.iter().filter_map(|mode| mode.character_summary(session));
    let inside = ui.panel(SLOTS_PANEL);
    let character = &profile.character;
    let portrait_box = Rect { width: 140, height: 156, ..inside };
    ui.border(portrait_box, "ui.inset");
    ui.hero(portrait_box.centre_x(), portrait_box.bottom() - 16, [&character.art, &character.weapon], "idle", 6);
    let x = portrait_box.right() + 16;
    ui.text(x, portrait_box.y + 16, TextStyle::new(GOLD), &character.name);
    ui.text(x, portrait_box.y + 42, TextStyle::new(CREAM), &character.class);
    for (nth, summary) in (1..).zip(summaries()) {
        ui.sprite(inside.right() - 48 * nth, portrait_box.y + 44, summary.badge);
    }
    ui.text(x, portrait_box.y + 80, TextStyle::PLAIN, format_args!("Level {}", character.level));
    ui.bar(Rect::new(x, portrait_box.y + 104, inside.right() - x, 14), profile.experience, SKY);
    ui.text(
        x,
        portrait_box.y + 126,
        TextStyle::new(ASH),
        format_args!("{} / {} XP", profile.experience.current, profile.experience.max),
    );
    let balances = [
        (Currency::Crux, "Crux in the purse", profile.crux),
        (Currency::Bank, "Crux in the bank", profile.bank),
        (Currency::Aether, "Aether", profile.aether),
        (Currency::Core, "Aether Cores", profile.cores),
        (Currency::Potion, "Potions", profile.potions.into()),
    ];
    let balances = balances.into_iter().chain(summaries().map(|it| (it.currency, it.currency_label, it.balance)));
    for (y, (currency, label, amount)) in (portrait_box.bottom() + 22..).step_by(32).zip(balances) {
        ui.icon_text(inside.x + 4, y, currency::icon(currency), TextStyle::new(SILVER), label);
        ui.text(
            inside.right() - 4,
            y,
            TextStyle::new(currency::colour(currency)).right(),
            currency::ShortAmount(amount),
        );
    }
    let stats_area = ui.panel(CARD_PANEL);
    item::draw_stats(ui, stats_area.inset_top(4), 24, &profile.stats);
}

impl Screen for Stash {
    fn id(&self) -> ScreenId {
        ScreenId::Stash
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted()
            && let Some(sound) = self.success_sound
        {
            context.sound.play(sound);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        self.navigate(context);
        if self.tabs.page() == Page::Equipment && context.input.confirms() && !context.session.has_pending_request() {
            return self.confirm_row(context);
        }
        self.handle_item_action(context);
        if let Some(item) = self
            .giftable_item(context)
            .filter(|_| context.input.pressed(Button::R2) && !context.session.has_pending_request())
        {
            let gift = Gift::new(item, context);
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(gift);
        }
        Transition::close_if(context.cancels())
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        self.selected(context.session.profile.as_ref()?).filter(|_| self.confirmation.is_none())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        self.tabs.draw(ui);
        let owned = self.selected(profile).filter(|item| !item.is_starter);
        let if_owned = |words| if owned.is_some() { words } else { "" };
        let lock = (Button::X, if_owned(if owned.is_some_and(|item| item.is_locked) { "Unlock" } else { "Lock" }));
        let back = (Button::B, "Back");
        match self.tabs.page() {
            Page::Equipment => {
                self.equipment.draw(ui, profile);
                let choose = if matches!(self.equipment.row(), Row::Slot(_)) { "Change" } else { "Choose" };
                button_hints::draw_bar(ui, &[back, (Button::A, choose), (Button::Y, if_owned("Take off")), lock]);
            }
            Page::Stash => {
                self.draw_stash(ui, profile);
                if self.giftable_item(context).is_some() {
                    let hint = (Button::R2, "Give");
                    let inside = SLOTS_PANEL.inset(PADDING);
                    button_hints::draw_hint(
                        ui,
                        inside.right() - button_hints::width(ui, hint),
                        inside.bottom() - 18,
                        hint,
                        TextStyle::new(SILVER),
                    );
                }
                let wear = (Button::A, if_owned("Wear"));
                let discard = (Button::Y, if_owned("Discard"));
                button_hints::draw_bar(ui, &[back, (Button::Select, "Sort"), wear, lock, discard]);
            }
            Page::Character => {
                draw_character(ui, profile, &context.session);
                button_hints::draw_bar(ui, &[back]);
            }
            Page::Perks => self.perks.draw(ui, profile),
            Page::Abilities => self.abilities.draw(ui, profile),
        }
    }
}
