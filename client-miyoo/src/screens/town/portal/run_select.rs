//! Run selection (the place; PvE or PvPvE; alone, with bots or by matchmaking), and the prompt to join a party member's
//! queue.

use std::fmt;

use protocol::{
    ClientMessage, Danger, FillMode, PartyOrder, PortalCard, Profile, QueueCard, Request, RunChoice, RunChoiceCard,
};

use super::place_select::{self, PlaceSelect, danger_label};
use super::vows::VowSelect;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{CORAL, CREAM, GOLD, LIME, SILVER};
use crate::ui::{Dialog, LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints, currency};

const VISIBLE_ROWS: usize = 5;

/// A portal and one of its run options. It displays as, for example, "Stable PvE".
pub(crate) struct Destination<'a> {
    portal: &'a PortalCard,
    option: &'a RunChoiceCard,
}

impl<'a> Destination<'a> {
    pub fn find(choice: &RunChoice, profile: &'a Profile) -> Option<Self> {
        profile.portals.iter().find_map(|portal| {
            let option = portal.choices.iter().find(|card| card.choice.is_same_kind(choice))?;
            Some(Self { portal, option })
        })
    }
}

impl fmt::Display for Destination<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.portal.name, self.option.name)
    }
}

fn request_run(choice: &RunChoice, context: &mut Context) {
    let starts_at_once = choice.fill != FillMode::Anyone && context.session.social.party.is_empty();
    context.sound.play(if starts_at_once { Sound::Portal } else { Sound::MenuConfirm });
    context.session.last_run = Some(choice.clone());
    context.session.request(Request::JoinQueue(choice.clone()));
}

pub(crate) struct RunSelect {
    portal: PortalCard,
    places: PlaceSelect,
    list: List,
    warning: Option<Dialog>,
    /// Whether the selected run is to be requested without a press.
    is_confirmed: bool,
}

impl RunSelect {
    /// Opens on the portal's first choice. The place is the tracked quest's, or else that of `last_run`.
    pub fn new(portal: &PortalCard, profile: &Profile, last_run: Option<&RunChoice>) -> Self {
        let tracked = profile.campaign.quests.first().filter(|quest| quest.portals.contains(&portal.id));
        Self::at(
            portal,
            profile,
            tracked.and_then(|quest| quest.place.as_ref()).or(last_run.and_then(|run| run.place.as_ref())),
        )
    }

    fn at(portal: &PortalCard, profile: &Profile, place: Option<&String>) -> Self {
        let places = PlaceSelect::new(portal, profile, place);
        Self { portal: portal.clone(), places, list: List::default(), warning: None, is_confirmed: false }
    }

    /// Opens on the last run's choices. If that run is free, open, still at the same place and no worse than
    /// fair in its danger, it starts at once.
    pub fn again(context: &Context) -> Option<Self> {
        let (profile, last_run) = (context.session.profile.as_ref()?, context.session.last_run.as_ref()?);
        let Destination { portal, option } = Destination::find(last_run, profile)?;
        let is_place_open = profile.places.iter().any(|place| Some(&place.id) == last_run.place.as_ref());
        Some(Self {
            list: List::at(portal.choices.iter().position(|card| card == option)?),
            is_confirmed: is_place_open
                && portal.blocker.is_none()
                && portal.cost.is_none()
                && option.danger <= Danger::Fair,
            ..Self::at(portal, profile, last_run.place.as_ref())
        })
    }

    fn request(&self, card: &RunChoiceCard, context: &mut Context) {
        let place = self.places.selected().map(|place| place.id.clone());
        let vows = context.session.vows.iter().cloned().collect();
        request_run(&RunChoice { place, vows, ..card.choice.clone() }, context);
    }

    fn draw_choices(&self, ui: &mut Painter, panel: Rect, has_party: bool) {
        let rows = ui.panel(panel).inset(-6);
        for (index, card) in self.list.visible(&self.portal.choices, VISIBLE_ROWS) {
            let label = match card.choice.fill {
                FillMode::Nobody if has_party => "Just the party",
                FillMode::Nobody => "Alone",
                FillMode::Bots => "With bot allies",
                FillMode::Anyone => "With other players",
            };
            let rest = self.list.draw_text_row(ui, rows, index, label);
            let (icon, colour, kind) =
                if card.has_rivals { ("icon.swords", CORAL, "Rivals") } else { ("icon.defence", LIME, "Co-op") };
            let kind = ui.icon_text(rows.x + 270, rest.y, icon, TextStyle::new(colour), kind);
            ui.text(kind.x + 104, rest.y, TextStyle::new(SILVER), &card.name);
            let (danger, colour) = danger_label(card.danger);
            ui.icon_text(rest.right() - 96, rest.y, "icon.danger", TextStyle::new(colour), danger);
        }
        self.list.draw_scroll_bar(ui, rows, self.portal.choices.len(), VISIBLE_ROWS, ROW_HEIGHT);
    }
}

fn is_alone(card: &RunChoiceCard, context: &Context) -> bool {
    card.choice.fill == FillMode::Nobody && context.session.social.party.is_empty()
}

fn has_vows(context: &Context) -> bool {
    context.session.profile.as_ref().is_some_and(|profile| !profile.campaign.vows.is_empty())
}

impl Screen for RunSelect {
    fn id(&self) -> ScreenId {
        ScreenId::Entry
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        context.poll_granted();
        let Some(card) = self.portal.choices.get(self.list.cursor) else { return Transition::Close };
        if let Some(warning) = &mut self.warning {
            let answer = warning.update(&context.input, &mut context.sound);
            self.warning.take_if(|_| answer.is_some());
            if answer == Some(true) {
                self.request(card, context);
            }
            return Transition::Stay;
        }
        if context.input.pressed(Button::Y) && has_vows(context) {
            context.sound.play(Sound::MenuConfirm);
            return Transition::open(VowSelect::new(&self.portal.id));
        }
        if std::mem::take(&mut self.is_confirmed) {
            self.request(card, context);
        } else if !context.input.confirms() || context.session.has_pending_request() {
            self.places.update(&context.input, &mut context.sound);
            self.list.update(&context.input, self.portal.choices.len(), &mut context.sound);
            self.list.scroll(VISIBLE_ROWS);
        } else if card.has_rivals && is_alone(card, context) {
            let text =
                "You will have no teammates. Everyone you meet is out to kill you, and can take all that you drop.";
            self.warning = Some(Dialog::new("Alone against rivals?", text, "Think again", "Go alone"));
            context.sound.play(Sound::Notice);
        } else {
            self.request(card, context);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(warning) = &self.warning {
            return warning.draw(ui);
        }
        let has_party = !context.session.social.party.is_empty();
        let rows = self.portal.choices.len().min(VISIBLE_ROWS) as i32;
        let choices = Rect { y: place_select::PANEL.bottom(), height: rows * ROW_HEIGHT + 20, ..place_select::PANEL };
        self.places.draw(ui);
        self.draw_choices(ui, choices, has_party);

        let Some(card) = self.portal.choices.get(self.list.cursor) else { return };
        let blurb = match (is_alone(card, context), card.has_rivals) {
            (true, false) => "You against the dungeon. Nobody will help you up.",
            (true, true) => "You against the dungeon and its rival teams.",
            (false, _) => &card.blurb,
        };
        let start = match card.choice.fill {
            _ if card.has_rivals && context.session.social.is_sparring => {
                "Fight each other is on: your party may be your rivals."
            }
            FillMode::Anyone => "You queue for a moment, until the run is full.",
            _ if has_party => "It starts when all of your party have agreed.",
            _ => "It starts at once.",
        };
        let vow_count = context.session.vows.len();
        let plate = Rect { y: choices.bottom(), height: 3 * LINE_HEIGHT + 8, ..choices };
        ui.border(plate, "ui.inset");
        let below = ui.paragraph(plate.inset(8), TextStyle::new(CREAM).centred(), blurb);
        if vow_count > 0 {
            let text = format_args!("Vows taken: {vow_count}. The danger shown does not count them.");
            ui.icon_text(plate.centre_x(), below, "icon.vow", TextStyle::new(GOLD).centred(), text);
        } else {
            ui.text(plate.centre_x(), below, TextStyle::new(SILVER).centred(), start);
        }
        let first = if has_vows(context) { (Button::Y, "Vows") } else { (Button::Up, "Choose") };
        button_hints::draw_bar(ui, &[first, (Button::A, "Enter"), (Button::B, "Back")]);
        let (right, y) = (button_hints::BAR.right() - 10, button_hints::BAR.y + 8);
        let fee = self.portal.cost.map(|cost| (currency::icon(cost.currency), cost.amount));
        let fee = fee.map(|(icon, amount)| ui.icon_text(right, y, icon, TextStyle::PLAIN.right(), amount));
        ui.text(fee.map_or(right, |fee| fee.x - 10), y, TextStyle::new(GOLD).right(), &self.portal.name);
    }
}

/// Notices when a party member queues for a run, and tells the player with a `JoinQueuePrompt` or a toast.
#[derive(Default)]
pub(crate) struct JoinQueueWatcher {
    /// The last [`QueueCard::prompt_id`] that was shown as a dialog.
    last_dialog_id: Option<u32>,
    /// The last `QueueCard::prompt_id` that was shown as a toast.
    last_toast_id: Option<u32>,
}

impl JoinQueueWatcher {
    /// Returns the dialog to open, and plays a sound, when a party member has newly queued. If `can_answer` is false,
    /// it shows a toast instead, and returns the dialog later, once `can_answer` is true.
    pub fn update(&mut self, context: &mut Context, can_answer: bool) -> Option<Box<dyn Screen>> {
        let Context { session, sound, toasts, .. } = context;
        let Some(queue) = session.social.queue.as_ref() else {
            *self = Self::default();
            return None;
        };
        let is_handled = if can_answer { self.last_dialog_id } else { self.last_toast_id } == Some(queue.prompt_id);
        if queue.has_joined || is_handled {
            return None;
        }
        let Some(call) = JoinQueuePrompt::new(queue, session.profile.as_ref()?, session.social.is_sparring) else {
            (self.last_dialog_id, self.last_toast_id) = (Some(queue.prompt_id), Some(queue.prompt_id));
            toasts.error("Your party has chosen a portal that your story has not opened.");
            session.send(&ClientMessage::Party(PartyOrder::DeclineQueue));
            return None;
        };
        sound.play(Sound::Invite);
        if can_answer {
            self.last_dialog_id = Some(queue.prompt_id);
            return Some(Box::new(call));
        }
        self.last_toast_id = Some(queue.prompt_id);
        toasts
            .show(&format!("{} is waiting for you at the portal.", queue.waiting.first()?.character.name), Some(GOLD));
        None
    }
}

/// How long the join prompt stays open after the party's queue has ended, so that a late press does not reach the
/// screen beneath.
const CLOSE_DELAY_MS: u32 = 900;

/// Asks whether to join a party member who has queued for a run. The player is not queued or charged until they agree.
pub(crate) struct JoinQueuePrompt {
    choice: RunChoice,
    dialog: Dialog,
    /// Whether the player has said yes. Until then this prompt has sent no request, so it must not take the server's
    /// reply to a request from the screen beneath.
    has_agreed: bool,
    /// The time since the party's queue ended or changed to another run, if it has.
    since_queue_ended_ms: Option<u32>,
}

impl JoinQueuePrompt {
    pub fn new(queue: &QueueCard, profile: &Profile, is_sparring: bool) -> Option<Self> {
        let destination = Destination::find(&queue.choice, profile)?;
        let caller = &queue.waiting.first()?.character;
        let cost = destination
            .portal
            .cost
            .map_or("It is free.".into(), |it| format!("It costs {} {}.", it.amount, it.currency.name()));
        let sparring_note = if is_sparring && destination.option.has_rivals {
            " Fight each other is on: they may be your rivals."
        } else {
            ""
        };
        let vows = match queue.choice.vows.len() {
            0 => String::new(),
            1 => ", under a vow".into(),
            count => format!(", under {count} vows"),
        };
        let text =
            format!("{} is waiting for you at the portal: {destination}{vows}. {cost}{sparring_note}", caller.name);
        Some(Self {
            choice: queue.choice.clone(),
            has_agreed: false,
            since_queue_ended_ms: None,
            dialog: Dialog::new("Your party calls", text, "Not yet", "Go with them"),
        })
    }
}

impl Screen for JoinQueuePrompt {
    fn id(&self) -> ScreenId {
        ScreenId::Call
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::IGNORES_EARLY_CONFIRM
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if let Some(ms) = &mut self.since_queue_ended_ms {
            *ms += context.elapsed_ms;
            return Transition::close_if(*ms >= CLOSE_DELAY_MS);
        }
        if self.has_agreed {
            context.poll_granted();
        }
        match self.dialog.update(&context.input, &mut context.sound) {
            Some(true) => {
                self.has_agreed = true;
                request_run(&self.choice, context);
            }
            Some(false) => {
                context.session.send(&ClientMessage::Party(PartyOrder::DeclineQueue));
                return Transition::Close;
            }
            None => {}
        }
        let is_active =
            context.session.social.queue.as_ref().is_some_and(|queue| queue.choice.shares_queue_with(&self.choice));
        self.since_queue_ended_ms = (!is_active && !context.session.is_entering_run()).then_some(0);
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        if self.since_queue_ended_ms.is_none() {
            return self.dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(184, 460, 72));
        ui.text(inside.centre_x(), inside.y + 12, TextStyle::PLAIN.centred(), "Nobody is waiting at the portal now.");
    }
}
