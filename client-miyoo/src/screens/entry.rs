//! Run selection (PvE or PvPvE; alone, with bots or by matchmaking), and the prompt to join a party member's queue.

use std::fmt;

use protocol::{ClientMessage, Entry, EntryCard, Escort, PartyOrder, PortalCard, Profile, QueueCard, Request};

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{CORAL, CREAM, GOLD, LIME, SILVER};
use crate::ui::{Dialog, LINE, List, Painter, Pen, ROW, hints};

const ROWS: usize = 5;

/// Returns the cards of the portal and of the run option that `entry` refers to.
pub(super) fn look_up<'a>(entry: &Entry, profile: &'a Profile) -> Option<(&'a PortalCard, &'a EntryCard)> {
    profile.portals.iter().find_map(|portal| Some((portal, portal.entries.iter().find(|card| card.entry == *entry)?)))
}

/// Displays a portal and a run option, such as "Stable PvE".
pub(super) struct Destination<'a>(pub (&'a PortalCard, &'a EntryCard));

impl fmt::Display for Destination<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.0.0.name, self.0.1.name)
    }
}

fn enter(entry: &Entry, context: &mut Context) {
    let starts_at_once = entry.escort != Escort::Anyone && context.session.company.party.is_empty();
    context.sound.play(if starts_at_once { "portal" } else { "menu_confirm" });
    context.session.ask(Request::Enter(entry.clone()));
}

pub(super) struct Entries {
    portal: PortalCard,
    list: List,
    warning: Option<Dialog>,
}

impl Entries {
    pub fn new(portal: &PortalCard) -> Self {
        Self { portal: portal.clone(), list: List::default(), warning: None }
    }
}

impl Screen for Entries {
    fn name(&self) -> Name {
        Name::Entry
    }

    fn update(&mut self, context: &mut Context) -> Step {
        context.is_granted();
        let Some(card) = self.portal.entries.get(self.list.cursor) else { return Step::Close };
        if let Some(warning) = &mut self.warning {
            let answer = warning.update(&context.pad, &mut context.sound);
            self.warning.take_if(|_| answer.is_some());
            if answer == Some(true) {
                enter(&card.entry, context);
            }
            return Step::Stay;
        }
        let is_alone = card.entry.escort == Escort::Nobody && context.session.company.party.is_empty();
        if !context.pad.confirms() || context.session.is_asking() {
            self.list.update(&context.pad, self.portal.entries.len(), &mut context.sound);
            self.list.scroll(ROWS);
        } else if card.rivals && is_alone {
            let text =
                "You will have no teammates. Everyone you meet is out to kill you, and can take all that you drop.";
            self.warning = Some(Dialog::new("Alone against rivals?", text, "Think again", "Go alone"));
            context.sound.play("notice");
        } else {
            enter(&card.entry, context);
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(warning) = &self.warning {
            return warning.draw(ui);
        }
        let inside = ui.panel(Rect::centred(28, 624, 260));
        ui.frame(inside.x + 20, inside.y + 40, ui.atlas.sprite(&self.portal.art).at(ui.now), 2);
        ui.text(inside.x + 76, inside.y + 170, Pen::of(GOLD).centred(), &self.portal.name);
        let rows = Rect { x: inside.x + 160, width: inside.width - 160, ..inside.below(34) };
        ui.text(rows.middle(), inside.y + 4, Pen::of(GOLD).centred(), "How will you go?");
        let has_party = !context.session.company.party.is_empty();
        for (index, card) in self.list.in_view(&self.portal.entries, ROWS) {
            let label = match card.entry.escort {
                Escort::Nobody if has_party => "Just the party",
                Escort::Nobody => "Alone",
                Escort::Bots => "With bot allies",
                Escort::Anyone => "With other players",
            };
            let rest = self.list.line(ui, rows, index, label);
            let (icon, colour) = if card.rivals { ("icon.swords", CORAL) } else { ("icon.defence", LIME) };
            ui.labelled(rest.right() - 96, rest.y, icon, Pen::of(colour), &card.name);
        }
        self.list.draw_scroll_bar(ui, rows, self.portal.entries.len(), ROWS, ROW);

        let Some(card) = self.portal.entries.get(self.list.cursor) else { return };
        let inside = ui.panel(Rect::centred(296, 624, 130));
        ui.paragraph(Rect { height: 2 * LINE, ..inside.below(6) }, Pen::of(CREAM).centred(), &card.blurb);
        let start = match card.entry.escort {
            _ if card.rivals && context.session.company.sparring => {
                "Fight each other is on: your party may be your rivals."
            }
            Escort::Anyone => "You queue for a moment, until the run is full.",
            _ if has_party => "It starts when all of your party have agreed.",
            _ => "It starts at once.",
        };
        ui.paragraph(inside.below(2 * LINE + 22), Pen::of(SILVER).centred(), start);
        hints::bar(ui, &[(Button::Up, "Choose"), (Button::A, "Enter"), (Button::B, "Back")]);
    }
}

/// Watches for party calls (a party member has queued for a run) and shows each new one, on any screen.
#[derive(Default)]
pub struct Calls {
    /// The last [`QueueCard::call`] that was shown as a dialog. `last_toasted` is the last that was shown only as a
    /// toast.
    asked: Option<u32>,
    mentioned: Option<u32>,
}

impl Calls {
    /// Returns the dialog to open for a new call. If the player cannot answer on the current screen, this shows a toast
    /// instead, and returns the dialog once they can.
    pub fn update(&mut self, context: &mut Context, can_answer: bool) -> Option<Box<dyn Screen>> {
        let Context { session, sound, toasts, .. } = context;
        let Some(queue) = session.company.queue.as_ref() else {
            *self = Self::default();
            return None;
        };
        let is_heard = if can_answer { self.asked } else { self.mentioned } == Some(queue.call);
        if queue.joined || is_heard {
            return None;
        }
        let call = Call::new(queue, session.profile.as_ref()?, session.company.sparring)?;
        sound.play("invite");
        if can_answer {
            self.asked = Some(queue.call);
            return Some(Box::new(call));
        }
        self.mentioned = Some(queue.call);
        toasts.say(&format!("{} is waiting for you at the portal.", queue.waiting.first()?.0.name), Some(GOLD));
        None
    }
}

/// How long a withdrawn call stays on screen, so that a late press does not reach the screen beneath.
const WITHDRAWN_MS: u32 = 900;

/// Asks whether to join a party member who has queued for a run. Nobody is charged or risks anything without agreeing.
pub(super) struct Call {
    entry: Entry,
    dialog: Dialog,
    /// Whether the player has said yes. Until then, any reply from the server belongs to the screen beneath.
    has_agreed: bool,
    /// The time since the call was withdrawn, if it has been.
    withdrawn_ms: Option<u32>,
}

impl Call {
    pub fn new(queue: &QueueCard, profile: &Profile, sparring: bool) -> Option<Self> {
        let (place, (caller, _)) = (look_up(&queue.entry, profile)?, queue.waiting.first()?);
        let cost =
            place.0.cost.map_or("It is free.".into(), |it| format!("It costs {} {}.", it.amount, it.currency.name()));
        let feud = if sparring && place.1.rivals { " Fight each other is on: they may be your rivals." } else { "" };
        let text = format!("{} is waiting for you at the portal: {}. {cost}{feud}", caller.name, Destination(place));
        Some(Self {
            entry: queue.entry.clone(),
            has_agreed: false,
            withdrawn_ms: None,
            dialog: Dialog::new("Your party calls", text, "Not yet", "Go with them"),
        })
    }
}

impl Screen for Call {
    fn name(&self) -> Name {
        Name::Call
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if let Some(ms) = &mut self.withdrawn_ms {
            *ms += context.elapsed_ms;
            return Step::close_if(*ms >= WITHDRAWN_MS);
        }
        if self.has_agreed {
            context.is_granted();
        }
        match self.dialog.update(&context.pad, &mut context.sound) {
            Some(true) => {
                self.has_agreed = true;
                enter(&self.entry, context);
            }
            Some(false) => {
                context.session.send(&ClientMessage::Party(PartyOrder::DeclineCall));
                return Step::Close;
            }
            None => {}
        }
        let stands = context.session.company.queue.as_ref().is_some_and(|queue| queue.entry == self.entry);
        self.withdrawn_ms = (!stands && !context.session.is_between_places()).then_some(0);
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        if self.withdrawn_ms.is_none() {
            return self.dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(184, 460, 72));
        ui.text(inside.middle(), inside.y + 12, Pen::PLAIN.centred(), "Nobody is waiting at the portal now.");
    }
}
