//! The town screen: walking around the town and opening its other screens.

use protocol::{BountyCard, Gauge, Interaction, NameTag, PIXEL, Profile, QuestStage, ThingId};

use super::block_bell::BlockBells;
use super::gear::{self, Stash};
use super::journal::JournalScreen;
use super::party::PartyScreen;
use super::portal::run_select::RunSelect;
use super::story::keepers::{self, Remarks};
use super::story::prologue;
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
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints, currency, tracker};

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
    remarks: Remarks,
    bells: BlockBells,
    /// Whether a more important prompt occupies the tip banner's space.
    is_tip_hidden: bool,
}

impl Hub {
    fn is_tip_visible(&self) -> bool {
        self.tips.is_showing() && !self.is_tip_hidden
    }
}

/// Draws the other players' names and titles over their heads. A party member's is green, and a muted player's is left
/// out.
fn draw_name_tags(ui: &mut Painter, context: &Context) {
    let replica = context.session.replica();
    for (thing, _) in context.world.visible_things(replica).filter(|(thing, _)| thing.id != replica.status().me) {
        let tag = replica.loadout().name_tags.iter().find(|tag| tag.thing == thing.id);
        let Some(NameTag { name, title, .. }) = tag.filter(|tag| !context.saves.settings.is_muted(&tag.name)) else {
            continue;
        };
        let is_in_party = context.session.social.party.iter().any(|member| member.name == *name);
        let (x, y) = context.world.project(thing.position, NAME_TAG_HEIGHT);
        let title_height = if title.is_empty() { 0 } else { LINE_HEIGHT };
        if ui.name_tag(x, y - title_height, if is_in_party { LIME } else { WHITE }, name) && title_height > 0 {
            ui.name_tag(x, y, GOLD, title);
        }
    }
}

fn nearest_usable(context: &Context) -> Option<ThingId> {
    context.session.replica().nearest_usable(context.world.body().position).map(|(thing, _)| thing.id)
}

/// Opens a thing's screen, or talks to it if it has none.
fn use_thing(thing: ThingId, context: &mut Context) -> Transition {
    let replica = context.session.replica();
    let archetype = replica.thing(thing).and_then(|thing| replica.archetype(thing.archetype));
    match archetype.and_then(|archetype| Some((archetype, &archetype.prompt.as_ref()?.interaction))) {
        Some((_, Interaction::Talk(_))) => talk_to(thing, context),
        Some((archetype, Interaction::Screen { greeting, .. }))
            if let Some(screen) = ScreenId::opened_by(archetype).and_then(vendors::find) =>
        {
            Transition::Open((screen.open)(Keeper::new(archetype, greeting), &context.session))
        }
        _ => {
            context.toasts.error("That needs a newer version of the game.");
            Transition::Stay
        }
    }
}

/// Opens a talk with a keeper. While a request is pending, the profile may not show the keeper's quests as they are.
fn talk_to(keeper: ThingId, context: &mut Context) -> Transition {
    let session = &mut context.session;
    let replica = session.replica();
    let archetype = replica.thing(keeper).and_then(|thing| replica.archetype(thing.archetype));
    let known = archetype.zip(session.profile.as_ref()).filter(|_| !session.has_pending_request());
    let Some((talk, heard)) = known.and_then(|(it, profile)| keepers::start_talk(keeper, it, profile)) else {
        return Transition::Stay;
    };
    if let Some(heard) = heard {
        session.send(&heard);
    }
    Transition::open(talk)
}

/// Draws the tracked quest's next step, and the party under it.
fn draw_quest_and_party(ui: &mut Painter, context: &Context, profile: &Profile) {
    let mut top = 54;
    if let Some(quest) = profile.campaign.quests.first() {
        let progress = if quest.stage == QuestStage::Active { quest.progress } else { Gauge::default() };
        tracker::draw(ui, top, &quest.next_step, progress, quest.stage == QuestStage::Done);
        top += tracker::HEIGHT;
    }
    let session = &context.session;
    for (index, member) in (0..).zip(&session.social.party) {
        let icon = if member.is_in_run {
            "icon.swords"
        } else if index == 0 {
            "icon.crown"
        } else {
            "icon.party"
        };
        let y = top + 26 * index;
        let (icon, colour, suffix) = if session.social.disconnected.contains(&member.id) {
            ("icon.link", SILVER, " (away)")
        } else {
            (icon, LIME, "")
        };
        ui.dim(Rect::new(8, y - 4, ui.text_width(&member.name) + ui.text_width(suffix) + 36, 26));
        ui.icon_text(14, y, icon, TextStyle::new(colour), format_args!("{}{suffix}", member.name));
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
        context.poll_granted();
        if prologue::update(context) {
            self.age_ms = 0;
            return Transition::Stay;
        }
        let near = nearest_usable(context);
        let is_hosting = context.session.local_server.hosted_at.is_some() && self.age_ms < HOSTING_NOTICE_MS;
        self.is_tip_hidden = near.is_some() || is_hosting || context.invitations().next().is_some();
        self.tips.update(context, self.is_tip_hidden);
        self.remarks.update(near, context);
        context.world.add_controls(prompt::movement_controls(context));
        let Context { input, session, .. } = &*context;
        let transition = match near {
            Some(thing) if input.pressed(Button::A) || input.pressed(Button::R1) => use_thing(thing, context),
            Some(thing) if input.pressed(Button::Y) => talk_to(thing, context),
            _ if input.pressed(Button::X) => Transition::open(JournalScreen::new()),
            _ if input.pressed(Button::L2) && !session.is_offline() => Transition::open(PartyScreen::default()),
            _ if input.pressed(Button::R2) && !session.is_offline() => return Transition::OpenChat,
            _ if input.pressed(Button::Select) => Transition::open(Stash::open_gear(session.profile.as_ref())),
            _ if input.pressed(Button::Start) || input.pressed(Button::Menu) => {
                Transition::open(PauseMenu::new(session))
            }
            _ => Transition::Stay,
        };
        if !matches!(transition, Transition::Stay) {
            context.sound.play(Sound::MenuConfirm);
            self.age_ms = self.age_ms.max(TOWN_NAME_MS);
            self.tips.dismiss(context);
            self.remarks.dismiss();
        }
        transition
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if prologue::draw(ui, context) {
            return;
        }
        self.remarks.draw_marks(ui, context, &profile.campaign);
        currency::draw_balances(ui, profile);
        if self.age_ms < TOWN_NAME_MS {
            let name = &context.session.replica().zone().name;
            let plate = Rect::new(battery::DEFAULT_RECT.x - 28 - ui.text_width(name), 8, ui.text_width(name) + 24, 34);
            ui.border(plate, "ui.inset");
            ui.text(plate.x + 12, plate.y + 10, TextStyle::new(CREAM), name);
        }
        let session = &context.session;
        let corner = prompt::PromptPosition::Corner(PROMPTS_Y);
        if !self.remarks.draw(ui, context) {
            draw_quest_and_party(ui, context, profile);
            self.bells.draw(ui, context);
        }
        let near = nearest_usable(context);
        let is_prompted = prompt::draw_use_prompt(ui, context, Button::A);
        if let Some(quest) = near.and_then(|keeper| keepers::quest_of(keeper, &profile.campaign)) {
            let verb = if quest.stage == QuestStage::Done { "Hand in" } else { "Ask about" };
            prompt::draw(ui, corner, (Button::Y, verb), (&quest.name, GOLD));
        } else if let Some(host) = context.invitations().next() {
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
            prompt::draw(
                ui,
                corner,
                (Button::Up, if context.world.is_turned() { "Walk up and right to the" } else { "Walk north to the" }),
                ("Portal", GOLD),
            );
        } else if gear::has_unchosen_perk(profile) {
            prompt::draw(ui, corner, (Button::Select, "Choose a new"), ("perk", GOLD));
        } else if !profile.campaign.unclaimed.is_empty() {
            prompt::draw(ui, corner, (Button::X, "Rewards wait in your"), ("journal", GOLD));
        } else if profile.market.bounties.iter().any(BountyCard::is_claimable) && !is_prompted {
            prompt::draw(ui, corner, (Button::Up, "Your pay waits with the"), ("Reeve", GOLD));
        }
        let [people, chat] = if session.is_offline() { ["", ""] } else { ["People", "Chat"] };
        let can_talk = near.is_some_and(|keeper| keepers::line_of(keeper, &profile.campaign).is_some());
        let first = if can_talk { (Button::Y, "Talk") } else { (Button::X, "Journal") };
        let walk = (Button::Up, if session.is_offline() { "Walk" } else { "" });
        button_hints::draw_bar(
            ui,
            &[walk, first, (Button::Select, "Gear"), (Button::L2, people), (Button::R2, chat), (Button::Start, "Menu")],
        );
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(if self.is_tip_visible() { tips::BANNER.y } else { PROMPTS_Y })
    }

    fn draw_overlay(&self, ui: &mut Painter, context: &Context) {
        if !context.is_prologue_due {
            context.draw_lag_graph(ui);
            context.draw_battery(ui);
            draw_name_tags(ui, context);
        }
    }
}

impl BaseScreen for Hub {
    fn update_world(&mut self, context: &mut Context, elapsed_ms: u32) {
        self.bells.update(context, elapsed_ms);
    }

    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        backdrop::draw_zone(ui, context);
    }

    fn play_music(&self, context: &mut Context) {
        context.play_zone_music();
    }
}
