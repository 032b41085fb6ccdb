//! The town screen: walking around the town and opening its other screens.

use protocol::{BountyCard, Interaction, NameTag, PIXEL};

use super::gear::{self, Stash};
use super::party::PartyScreen;
use super::run_select::RunSelect;
use super::talk::Talk;
use super::tips::{self, TipBanner};
use super::vendors::{self, Keeper};
use crate::audio::Sound;
use crate::battery;
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::modes::registry::MODES;
use crate::screens::options::pause::PauseMenu;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition, backdrop, prompt};
use crate::ui::colour::{CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::{Painter, TextStyle, button_hints, currency};

/// How long the town's name shows on arrival.
const TOWN_NAME_MS: u32 = 3000;
/// How long, after arriving in town, a player who is hosting sees the address that friends can join.
const HOSTING_NOTICE_MS: u32 = 12_000;
/// The height of the top of a player's name above their feet, in world units.
const NAME_TAG_HEIGHT: i32 = 34 * PIXEL;
const PROMPTS_Y: i32 = button_hints::BAR.y - 46;

#[derive(Default)]
pub(crate) struct Hub {
    age_ms: u32,
    tips: TipBanner,
    /// Whether a more important prompt occupies the tip banner's space.
    is_tip_hidden: bool,
}

impl Hub {
    fn is_tip_visible(&self) -> bool {
        self.tips.is_showing() && !self.is_tip_hidden
    }
}

/// Draws the other players' names over their heads. A party member's is green, and a muted player's is left out.
fn draw_name_tags(ui: &mut Painter, context: &Context) {
    let replica = context.session.replica();
    for (thing, _) in context.world.visible_things(replica).filter(|(thing, _)| thing.id != replica.status().me) {
        let tag = replica.loadout().name_tags.iter().find(|tag| tag.thing == thing.id);
        let Some(NameTag { name, .. }) = tag.filter(|tag| !context.saves.settings.is_muted(&tag.name)) else {
            continue;
        };
        let is_in_party = context.session.social.party.iter().any(|member| member.name == *name);
        let (x, y) = context.world.project(thing.position, NAME_TAG_HEIGHT);
        ui.name_tag(x, y, if is_in_party { LIME } else { WHITE }, name);
    }
}

impl Screen for Hub {
    fn id(&self) -> ScreenId {
        ScreenId::Hub
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED | ScreenFlags::SHOWS_INVITATIONS | ScreenFlags::ALLOWS_JOIN_PROMPT
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        if std::mem::take(&mut context.is_going_again)
            && let Some(run_select) = RunSelect::again(context)
        {
            return Transition::open(run_select);
        }
        let is_near_usable = context.session.replica().nearest_usable(context.world.body().position).is_some();
        let is_hosting = context.session.local_server.hosted_at.is_some() && self.age_ms < HOSTING_NOTICE_MS;
        self.is_tip_hidden = is_near_usable || is_hosting || context.invitations().next().is_some();
        self.tips.update(context, self.is_tip_hidden);
        let Context { input, world, session, sound, toasts, .. } = context;
        world.add_controls(prompt::movement_controls(input));
        let used = session
            .replica()
            .nearest_usable(world.body().position)
            .filter(|_| input.pressed(Button::A) || input.pressed(Button::R1));
        let transition = match used
            .and_then(|(_, archetype)| Some((archetype, &archetype.prompt.as_ref()?.interaction)))
        {
            Some((archetype, Interaction::Talk(lines))) => {
                let profile = session.profile.as_ref().filter(|_| archetype.art == tips::PORTAL_KEEPER_ART);
                Transition::open(Talk::new(archetype, profile.map(|profile| tips::current_tip(profile).text), lines))
            }
            Some((archetype, Interaction::Screen { greeting, .. }))
                if let Some(screen) = ScreenId::opened_by(archetype).and_then(vendors::find) =>
            {
                Transition::Open((screen.open)(Keeper::new(archetype, greeting), session))
            }
            Some(_) => {
                toasts.error("That needs a newer version of the game.");
                return Transition::Stay;
            }
            None if input.pressed(Button::L2) && !session.is_offline() => Transition::open(PartyScreen::default()),
            None if input.pressed(Button::R2) && !session.is_offline() => return Transition::OpenChat,
            None if input.pressed(Button::Select) => Transition::open(Stash::open_gear(session.profile.as_ref())),
            None if input.pressed(Button::Start) || input.pressed(Button::Menu) => {
                Transition::open(PauseMenu::new(session))
            }
            None => return Transition::Stay,
        };
        sound.play(Sound::MenuConfirm);
        self.age_ms = self.age_ms.max(TOWN_NAME_MS);
        self.tips.dismiss(context);
        transition
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        currency::draw_balances(ui, profile);
        if self.age_ms < TOWN_NAME_MS {
            let name = &context.session.replica().zone().name;
            let plate = Rect::new(battery::DEFAULT_RECT.x - 28 - ui.text_width(name), 8, ui.text_width(name) + 24, 34);
            ui.border(plate, "ui.inset");
            ui.text(plate.x + 12, plate.y + 10, TextStyle::new(CREAM), name);
        }
        let session = &context.session;
        let corner = prompt::PromptPosition::Corner(PROMPTS_Y);
        for (index, member) in (0..).zip(&session.social.party) {
            let icon = if member.is_in_run {
                "icon.swords"
            } else if index == 0 {
                "icon.crown"
            } else {
                "icon.party"
            };
            let y = 54 + 26 * index;
            let (icon, colour, suffix) = if session.social.disconnected.contains(&member.id) {
                ("icon.link", SILVER, " (away)")
            } else {
                (icon, LIME, "")
            };
            ui.dim(Rect::new(8, y - 4, ui.text_width(&member.name) + ui.text_width(suffix) + 36, 26));
            ui.icon_text(14, y, icon, TextStyle::new(colour), format_args!("{}{suffix}", member.name));
        }
        let is_prompted = prompt::draw_use_prompt(ui, context, Button::A);
        if let Some(host) = context.invitations().next() {
            prompt::draw(ui, corner, (Button::L2, "An invitation from"), (&host.name, GOLD));
        } else if !is_prompted && let Some(invitation) = MODES.iter().find_map(|mode| mode.town_invitation(context)) {
            prompt::draw(ui, corner, (Button::Up, invitation.directions), (invitation.host, GOLD));
        } else if let Some(address) =
            session.local_server.hosted_at.as_ref().filter(|_| self.age_ms < HOSTING_NOTICE_MS)
        {
            let plate = Rect::new(8, PROMPTS_Y, WIDTH - 16, 38);
            ui.border(plate, "ui.focus");
            let words = format_args!("Friends can Find servers, or enter {address}");
            ui.icon_text(plate.centre_x(), plate.y + 12, "icon.server", TextStyle::PLAIN.centred(), words);
        } else if self.is_tip_visible() {
            self.tips.draw(ui);
        } else if tips::is_new_character(profile) && !is_prompted {
            prompt::draw(ui, corner, (Button::Up, "Walk north to the"), ("Portal", GOLD));
        } else if gear::has_unchosen_perk(profile) {
            prompt::draw(ui, corner, (Button::Select, "Choose a new"), ("perk", GOLD));
        } else if profile.market.bounties.iter().any(BountyCard::is_claimable) && !is_prompted {
            prompt::draw(ui, corner, (Button::Up, "Your pay waits with the"), ("Reeve", GOLD));
        }
        let [walk, people, chat] = if session.is_offline() { ["Walk", "", ""] } else { ["", "People", "Chat"] };
        let always = [(Button::A, "Use"), (Button::Select, "Gear"), (Button::Start, "Menu")];
        button_hints::draw_bar(
            ui,
            &[(Button::Up, walk), always[0], always[1], (Button::L2, people), (Button::R2, chat), always[2]],
        );
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(if self.is_tip_visible() { tips::BANNER.y } else { PROMPTS_Y })
    }

    fn draw_overlay(&self, ui: &mut Painter, context: &Context) {
        context.draw_lag_graph(ui);
        context.draw_battery(ui);
        draw_name_tags(ui, context);
    }
}

impl BaseScreen for Hub {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        context.play_zone_music();
    }
}
