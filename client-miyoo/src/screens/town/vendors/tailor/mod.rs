//! The Tailor's screen: the catalogue of cosmetics, with a preview of each and how it is unlocked.

mod invoice;
mod preview;
mod qr_code;
mod support;

use protocol::{ClientMessage, CosmeticCard, CosmeticKind, Profile, Request};

use self::support::Support;
use super::keeper::Keeper;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::packs::DEFAULT_PACK;
use crate::screens::listing::ListingRequest;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, LIME, SILVER, SKY};
use crate::ui::item::{CARD_PANEL, SLOTS_PANEL};
use crate::ui::{List, Painter, ROW_HEIGHT, Tabs, TextStyle, button_hints};

/// Each tab's kinds of cosmetic, and its label.
const PAGES: [(&[CosmeticKind], &str); 5] = [
    (&[CosmeticKind::Outfit], "Outfits"),
    (&[CosmeticKind::Trail], "Trails"),
    (&[CosmeticKind::Title], "Titles"),
    (&[CosmeticKind::Pet], "Pets"),
    (&[CosmeticKind::Style, CosmeticKind::Pack], "Views"),
];
const VISIBLE_ROWS: usize = 7;

pub(super) struct Tailor {
    keeper: Keeper,
    tabs: Tabs<&'static [CosmeticKind]>,
    list: List,
    request: ListingRequest,
    /// The session's count of profiles when the list was last asked for. A new profile may come with new unlocks.
    profiles_received: Option<u32>,
    /// Whether the town is shown in the chosen style or pack, in place of the list.
    is_trying: bool,
}

impl Tailor {
    pub fn new(keeper: Keeper) -> Self {
        let (tabs, request) = (Tabs::new(&PAGES, 0), ListingRequest::default());
        Self { keeper, tabs, list: List::default(), request, profiles_received: None, is_trying: false }
    }

    /// Returns this tab's cosmetics, with those for other classes last.
    fn cards<'a>(&self, context: &'a Context) -> impl Iterator<Item = &'a CosmeticCard> + Clone + use<'a> {
        let kinds = self.tabs.page();
        let all = context.session.listings.cosmetics.iter().flatten().filter(move |card| kinds.contains(&card.kind));
        all.clone().filter(|card| card.other_class.is_none()).chain(all.filter(|card| card.other_class.is_some()))
    }

    fn draw_row(&self, ui: &mut Painter, rows: Rect, (index, card): (usize, &CosmeticCard), context: &Context) {
        let rest = self.list.draw_text_row(ui, rows, index, &card.name);
        let style = TextStyle::new(ASH).right();
        match (card.is_unlocked, card.credits) {
            (true, _) if is_in_use(card, context) => _ = ui.sprite(rest.right() - 18, rest.y - 2, "icon.check"),
            (true, _) => {}
            (false, Some(credits @ ..10_000)) => _ = ui.icon_text(rest.right(), rest.y, "icon.credits", style, credits),
            (false, _) => _ = ui.sprite(rest.right() - 18, rest.y - 2, "icon.lock"),
        }
    }
}

fn is_in_use(card: &CosmeticCard, context: &Context) -> bool {
    match card.kind {
        CosmeticKind::Style => context.appearance.style.as_ref() == card.art,
        CosmeticKind::Pack => context.appearance.pack == card.art,
        _ => context.session.profile.as_ref().is_some_and(|profile| profile.worn_cosmetics.contains(&card.id)),
    }
}

/// Puts a cosmetic on, or takes it off if it is in use. The server has the last word on what is worn.
fn toggle(card: &CosmeticCard, context: &mut Context) {
    let is_in_use = is_in_use(card, context);
    match card.kind {
        _ if !card.is_unlocked => return context.show_error(&card.unlock),
        CosmeticKind::Style => {
            context.saves.settings.style = card.art.parse().unwrap_or_default();
            context.appearance.launch.style = None;
        }
        CosmeticKind::Pack => context.saves.settings.pack = if is_in_use { DEFAULT_PACK } else { &card.art }.into(),
        kind if is_in_use => return context.session.request(Request::TakeOffCosmetic(kind)),
        _ => return context.session.request(Request::WearCosmetic(card.id.clone())),
    }
    context.saves.store();
    context.sound.play(Sound::Equip);
}

fn draw_card(ui: &mut Painter, card: &CosmeticCard, profile: &Profile) {
    let inside = ui.panel(CARD_PANEL);
    let picture = Rect { height: 140, ..inside };
    ui.border(picture, "ui.inset");
    preview::draw(ui, picture.inset(6), card, profile);
    let mut y = picture.bottom() + 8;
    if let Some(class) = &card.other_class {
        y = ui.paragraph(inside.inset_top(y - inside.y), TextStyle::new(CORAL), format_args!("For a {class}.")) + 4;
    }
    for (colour, text) in [(if card.is_unlocked { LIME } else { SKY }, &card.unlock), (SILVER, &card.text)] {
        y = ui.paragraph(inside.inset_top(y - inside.y), TextStyle::new(colour), text) + 4;
    }
}

impl Screen for Tailor {
    fn id(&self) -> ScreenId {
        ScreenId::Tailor
    }

    fn flags(&self) -> ScreenFlags {
        if self.is_trying { ScreenFlags::UNDIMMED } else { ScreenFlags::empty() }
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let count = context.session.profiles_received;
        if self.profiles_received.replace(count).is_some_and(|before| before != count) {
            context.session.send(&ClientMessage::GetCosmetics);
        }
        self.request.update(context, &ClientMessage::GetCosmetics, |listings| &mut listings.cosmetics);
        if context.poll_granted() {
            context.sound.play(Sound::Equip);
        }
        if self.is_trying {
            self.is_trying = !context.cancels() && !context.input.pressed(Button::Y);
            context.appearance.trial.take_if(|_| !self.is_trying);
            return Transition::Stay;
        }
        if context.input.pressed(Button::X)
            && context.session.social.services.sells_credits
            && !context.session.has_pending_request()
        {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(Support::default());
        }
        let (page, count) = (self.tabs.page(), self.cards(context).count());
        self.list.update(&context.input, count, &mut context.sound);
        self.tabs.update(&context.input, &mut context.sound);
        if self.tabs.page() != page {
            self.list = List::default();
        }
        self.list.scroll(VISIBLE_ROWS);
        let (confirms, tries) = (context.input.confirms(), context.input.pressed(Button::Y));
        let chosen = self.cards(context).nth(self.list.cursor).filter(|_| confirms || tries).cloned();
        match chosen {
            Some(card) if confirms && !context.session.has_pending_request() => toggle(&card, context),
            Some(card) if tries && !card.kind.is_worn() => {
                context.sound.play(Sound::MenuConfirm);
                context.appearance.trial = Some((card.kind, card.art));
                self.is_trying = true;
            }
            _ => {}
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if self.is_trying {
            return button_hints::draw_bar(ui, &[(Button::B, "Back to the Tailor")]);
        }
        self.tabs.draw(ui);
        let inside = ui.panel(SLOTS_PANEL);
        let area = self.keeper.draw(ui, inside);
        let credits = format_args!("{} credits", profile.credits);
        ui.icon_text(area.x + 4, area.bottom() - 18, "icon.credits", TextStyle::new(GOLD), credits);
        let (rows, cards) = (Rect { width: area.width - 4, ..area }, self.cards(context));
        for row in cards.clone().enumerate().filter(|&(index, _)| self.list.is_visible(index, VISIBLE_ROWS)) {
            self.draw_row(ui, rows, row, context);
        }
        self.list.draw_scroll_bar(ui, rows, cards.clone().count(), VISIBLE_ROWS, ROW_HEIGHT);
        let support = (Button::X, if context.session.social.services.sells_credits { "Buy credits" } else { "" });
        let Some(card) = cards.clone().nth(self.list.cursor) else {
            ui.panel(CARD_PANEL);
            return button_hints::draw_bar(ui, &[(Button::B, "Back"), support]);
        };
        draw_card(ui, card, profile);
        let action = match (card.kind, is_in_use(card, context)) {
            _ if !card.is_unlocked || card.other_class.is_some() => "",
            (CosmeticKind::Style, true) => "",
            (CosmeticKind::Pack, true) => "Stop using",
            (CosmeticKind::Style | CosmeticKind::Pack, false) => "Use",
            (CosmeticKind::Pet, true) => "Leave here",
            (CosmeticKind::Pet, false) => "Take along",
            (_, true) => "Take off",
            (_, false) => "Wear",
        };
        let trial = if card.kind.is_worn() { "" } else { "Try it" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, action), (Button::Y, trial), support]);
    }
}
