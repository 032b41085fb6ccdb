//! The portal selection screen, where the player chooses which dungeon to enter.

use protocol::PortalCard;

use super::daily::DailyScreen;
use super::place_select::danger_label;
use super::run_select::{JoinQueuePrompt, RunSelect};
use crate::audio::Sound;
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, LIME, SILVER};
use crate::ui::{Carousel, LINE_HEIGHT, Painter, TextStyle, button_hints, currency};

const COLUMNS: usize = 3;
const CARD: Rect = Rect::new(8, 52, 204, 250);

struct PortalSelect(Carousel);

/// Returns the portal selection screen or, if a party member has already queued for a run, the prompt to join them.
pub(in crate::screens::town) fn open(session: &Session) -> Box<dyn Screen> {
    if let (Some(queue), Some(profile)) = (&session.social.queue, &session.profile)
        && let Some(call) = JoinQueuePrompt::new(queue, profile, session.social.is_sparring)
    {
        return Box::new(call);
    }
    Box::new(PortalSelect(Carousel::new(COLUMNS, 0)))
}

impl Screen for PortalSelect {
    fn id(&self) -> ScreenId {
        ScreenId::Portal
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let Some(profile) = &context.session.profile else { return Transition::Close };
        if self.0.update(&context.input, profile.portals.len()) {
            context.sound.play(Sound::MenuMove);
        }
        if context.input.pressed(Button::X) && profile.campaign.daily.is_some() {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(DailyScreen::default());
        }
        match profile.portals.get(self.0.cursor).filter(|_| context.input.confirms()) {
            Some(PortalCard { blocker: Some(_), .. }) => context.sound.play(Sound::MenuDeny),
            Some(portal) => {
                context.sound.play(Sound::MenuConfirm);
                return Transition::open(RunSelect::new(portal, profile, context.session.last_run.as_ref()));
            }
            None => {}
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        currency::draw_balances(ui, profile);
        ui.text(WIDTH - 12, 18, TextStyle::new(CREAM).right(), "Choose a portal");
        let tracked = profile.campaign.quests.first().and_then(|quest| quest.portals.first());
        for (column, index, portal) in self.0.visible(&profile.portals) {
            let card = Rect { x: CARD.x + column * (CARD.width + 6), ..CARD };
            draw_card(ui, card, portal, index == self.0.cursor);
            if tracked == Some(&portal.id) {
                ui.sprite(card.x + 16, card.y + 16, "icon.quest");
            }
        }
        self.0.draw_arrows(ui, CARD.y + 70, profile.portals.len());
        let Some(portal) = profile.portals.get(self.0.cursor) else { return };
        let inside = ui.panel(Rect::centred(CARD.bottom() + 8, 624, 130));
        ui.paragraph(
            Rect { height: 2 * LINE_HEIGHT, ..inside.inset_top(4) },
            TextStyle::PLAIN.centred(),
            &portal.blurb,
        );
        let stake = match profile.worn.iter().any(|item| !item.is_starter) {
            true => "If you fall, what you wear and carry is lost.",
            false => "You wear the free kit, so you risk no gear.",
        };
        let (colour, note) = portal.blocker.as_deref().map_or((SILVER, stake), |reason| (CORAL, reason));
        ui.paragraph(inside.inset_top(2 * LINE_HEIGHT + 12), TextStyle::new(colour).centred(), note);
        let daily = if profile.campaign.daily.is_some() { "Daily run" } else { "" };
        let enter = if portal.blocker.is_none() { "Go on" } else { "" };
        button_hints::draw_bar(
            ui,
            &[(Button::Left, "Choose"), (Button::A, enter), (Button::X, daily), (Button::B, "Back")],
        );
    }
}

fn draw_card(ui: &mut Painter, card: Rect, portal: &PortalCard, is_chosen: bool) {
    ui.border(card, if is_chosen { "ui.panel" } else { "ui.inset" });
    let is_open = portal.blocker.is_none();
    let emblem = ui.atlas.sprite(&portal.art).frame_at(if is_chosen { ui.now_ms } else { 0 });
    let emblem = ui.sprite_frame(card.centre_x() - 56, card.y + 14, emblem, 2);
    if !is_open {
        ui.dim(emblem);
        ui.sprite_frame(emblem.centre_x() - 18, emblem.y + 38, ui.atlas.sprite("icon.lock").nth(0), 4);
    }
    let (x, y) = (card.centre_x(), emblem.bottom() + 8);
    let style = |colour| TextStyle::new(if is_open { colour } else { ASH }).centred();
    ui.text(x, y, if is_chosen { TextStyle::new(GOLD).centred() } else { style(CREAM) }, &portal.name);
    match portal.cost {
        None => ui.text(x, y + 28, style(LIME), "Free"),
        Some(cost) => {
            let icon = currency::icon(cost.currency);
            let colour = currency::colour(cost.currency);
            ui.icon_text(x, y + 28, icon, style(colour), format_args!("{} {}", cost.amount, cost.currency.name()))
        }
    };
    ui.icon_text(x, y + 52, "icon.clock", style(SILVER), format_args!("{} minutes", portal.minutes));
    if let Some(card) = portal.choices.first() {
        let (danger, colour) = danger_label(card.danger);
        ui.icon_text(x, y + 76, "icon.danger", TextStyle::new(colour).centred(), format_args!("Danger: {danger}"));
    }
}
