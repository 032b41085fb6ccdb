//! The inventory screen in town, with tabs for equipment, stash, character stats and perks.

use protocol::{Currency, ItemCard, Profile, Request, Slot};

use super::gift::Gift;
use super::perks::{self, Perks};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::registry::MODES;
use crate::net::session::Session;
use crate::screens::{Confirmation, Context, Screen, ScreenId, Transition};
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, SILVER, SKY};
use crate::ui::item::{self, CARD_PANEL, SLOTS_PANEL};
use crate::ui::{Dialog, ItemGrid, LINE_HEIGHT, List, PADDING, Painter, Tabs, TextStyle, button_hints, currency};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Equipment,
    Stash,
    Character,
    Perks,
}

const PAGES: &[(Page, &str)] =
    &[(Page::Equipment, "Equipment"), (Page::Stash, "Stash"), (Page::Character, "Character"), (Page::Perks, "Perks")];

pub(crate) struct Stash {
    tabs: Tabs<Page>,
    gear: List,
    item_grid: ItemGrid,
    perks: Perks,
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
            gear: List::default(),
            item_grid: ItemGrid::new(5),
            perks: Perks::new(),
            confirmation: None,
            success_sound: None,
        }
    }

    fn selected<'a>(&self, profile: &'a Profile) -> Option<&'a ItemCard> {
        match self.tabs.page() {
            Page::Equipment => item::in_slot(&profile.worn, Slot::ALL[self.gear.cursor]),
            Page::Stash => self.item_grid.selected(&profile.stash),
            Page::Character | Page::Perks => None,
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
        match self.tabs.page() {
            Page::Equipment => self.gear.update(input, Slot::ALL.len(), sound),
            Page::Stash => self.item_grid.update(input, &profile.stash, profile.stash_size.into(), sound),
            Page::Character => {}
            Page::Perks => {
                if let Some(request) = self.perks.update(context) {
                    self.success_sound = Some(Sound::Perk);
                    context.session.request(request);
                }
            }
        }
    }

    fn handle_item_action(&mut self, context: &mut Context) {
        let Some(item) = context.session.profile.as_ref().and_then(|profile| self.selected(profile)) else { return };
        let in_stash = self.tabs.page() == Page::Stash;
        let input = &context.input;
        let (request, sound) = if input.confirms() && in_stash {
            (Request::Wear(item.id), Sound::Equip)
        } else if input.confirms() {
            (Request::TakeOff(item.id), Sound::Drop)
        } else if input.pressed(Button::X) && !item.is_starter {
            (Request::Lock { item: item.id, locked: !item.is_locked }, Sound::Key)
        } else if !input.pressed(Button::Y) || !in_stash {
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

    fn draw_equipment(&self, ui: &mut Painter, profile: &Profile) {
        const ROW_HEIGHT: i32 = 60;
        let inside = ui.panel(SLOTS_PANEL);
        for (index, slot) in Slot::ALL.into_iter().enumerate() {
            let row = self.gear.draw_row(ui, inside, ROW_HEIGHT, index);
            let worn = item::in_slot(&profile.worn, slot);
            item::draw_slot(ui, (row.x + 10, row.y + 10), worn, Some(slot), false);
            let words = Rect::new(row.x + 60, row.y + 22, row.width - 68, 2 * LINE_HEIGHT);
            match worn {
                Some(item) => item::draw_name(ui, words, item),
                None => _ = ui.paragraph(words, TextStyle::new(ASH), format_args!("Empty: {}", item::slot_name(slot))),
            }
        }
        item::draw_card(ui, self.selected(profile), &profile.worn, "Nothing is worn here.");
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
            let equipped = item::in_slot(&profile.worn, chosen.slot);
            item::draw_slot(ui, (below.x, below.y + 6), equipped, Some(chosen.slot), false);
            let words = Rect::new(below.x + 52, below.y, below.width - 52, 3 * LINE_HEIGHT);
            ui.text(words.x, words.y, TextStyle::new(ASH), "Compared with");
            let (name, colour) =
                equipped.map_or(("nothing", ASH), |equipped| (&equipped.name, colour::of_rarity(equipped.rarity)));
            ui.paragraph(words.inset_top(LINE_HEIGHT), TextStyle::new(colour), name);
        }
        currency::draw_row(ui, inside.x, inside.bottom() - 18, currency::balances(profile));
        let placeholder = if held == 0 { "What you carry out of a run comes here." } else { "" };
        item::draw_card(ui, self.selected(profile), &profile.worn, placeholder);
    }
}

fn draw_character(ui: &mut Painter, profile: &Profile, session: &Session) {
    let summaries = || MODES.iter().filter_map(|mode| mode.character_summary(session));
    let inside = ui.panel(SLOTS_PANEL);
    let character = &profile.character;
    let portrait_box = Rect { width: 140, height: 156, ..inside };
    ui.border(portrait_box, "ui.inset");
    ui.actor(portrait_box.centre_x(), portrait_box.bottom() - 16, &character.art, "idle", 6);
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
                self.draw_equipment(ui, profile);
                button_hints::draw_bar(ui, &[back, (Button::A, if_owned("Take off")), lock]);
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
        }
    }
}
