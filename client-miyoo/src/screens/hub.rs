//! The town screen: walking around Blackthorn Hollow and opening its other screens.

use protocol::{BountyCard, Use};

use super::chat::Chat;
use super::counsel::{self, Crier};
use super::entry::Call;
use super::pause::Pause;
use super::people::People;
use super::portal::Portals;
use super::stash::Stash;
use super::talk::Talk;
use super::{Context, Name, Screen, Step, keepers, perks, prompt};
use crate::battery;
use crate::button::Button;
use crate::scene::{Rect, WIDTH};
use crate::ui::colour::{CREAM, GOLD, LIME, SILVER};
use crate::ui::{Painter, Pen, hints, purse};

/// How long the town's name shows on arrival.
const WELCOME_MS: u32 = 3000;
const PROMPTS: i32 = hints::BAR.y - 46;

#[derive(Default)]
pub struct Hub {
    age_ms: u32,

    crier: Crier,
    /// Whether a more important prompt occupies the tip banner's space.
    is_crier_hidden: bool,
}

impl Hub {
    fn hears_the_crier(&self) -> bool {
        self.crier.is_calling() && !self.is_crier_hidden
    }
}

impl Screen for Hub {
    fn name(&self) -> Name {
        Name::Hub
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        let is_at_hand = context.session.replica.at_hand(context.field.body().position).is_some();
        let is_hosting = context.session.hosted_at.is_some() && self.age_ms < 4 * WELCOME_MS;
        self.is_crier_hidden = is_at_hand || is_hosting || context.invitations().next().is_some();
        self.crier.update(context, self.is_crier_hidden);
        let Context { pad, field, session, sound, toasts, .. } = context;
        let called = session.company.queue.as_ref().zip(session.profile.as_ref());
        let call = || called.and_then(|(queue, profile)| Call::new(queue, profile, session.company.sparring));
        field.steer(prompt::walking(pad));
        let at_hand = session
            .replica
            .at_hand(field.body().position)
            .filter(|_| pad.pressed(Button::A) || pad.pressed(Button::R1));
        let step = match at_hand.and_then(|(_, figure)| Some((figure, &figure.usable.as_ref()?.1))) {
            Some((figure, Use::Talk(lines))) => {
                let profile = session.profile.as_ref().filter(|_| figure.art == counsel::KEEPER);
                Step::open(Talk::new(figure, profile.map(|profile| counsel::of(profile).words), lines))
            }
            Some((_, Use::Screen { name, .. })) if name == "portal" => {
                call().map_or_else(|| Step::open(Portals::default()), Step::open)
            }
            Some((_, Use::Screen { name, .. })) if name == "stash" => Step::open(Stash::at_the_stash()),
            Some((figure, Use::Screen { name, greeting }))
                if let Some(step) = keepers::open(name, figure, greeting) =>
            {
                step
            }
            Some(_) => {
                toasts.complain("That needs a newer version of the game.");
                return Step::Stay;
            }
            None if pad.pressed(Button::L2) && !session.is_offline() => Step::open(People::default()),
            None if pad.pressed(Button::R2) && !session.is_offline() => return Chat::open(context),
            None if pad.pressed(Button::Select) => Step::open(Stash::at_the_gear(session.profile.as_ref())),
            None if pad.pressed(Button::Start) || pad.pressed(Button::Menu) => Step::open(Pause::new(session)),
            None => return Step::Stay,
        };
        sound.play("menu_confirm");
        self.age_ms = self.age_ms.max(WELCOME_MS);
        self.crier.hush(context);
        step
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        purse::plate(ui, profile);
        if self.age_ms < WELCOME_MS {
            let name = &context.session.replica.zone().name;
            let plate = Rect::new(battery::CORNER.x - 28 - ui.width(name), 8, ui.width(name) + 24, 34);
            ui.border(plate, "ui.inset");
            ui.text(plate.x + 12, plate.y + 10, Pen::of(CREAM), name);
        }
        let (session, corner) = (&context.session, prompt::Spot::Corner(PROMPTS));
        for (place, member) in (0..).zip(&session.company.party) {
            let icon = if member.in_run {
                "icon.swords"
            } else if place == 0 {
                "icon.crown"
            } else {
                "icon.party"
            };
            let y = 54 + 26 * place;
            let (icon, colour, mark) = if session.company.away.contains(&member.id) {
                ("icon.link", SILVER, " (away)")
            } else {
                (icon, LIME, "")
            };
            ui.veil(Rect::new(8, y - 4, ui.width(&member.name) + ui.width(mark) + 36, 26));
            ui.labelled(14, y, icon, Pen::of(colour), format_args!("{}{mark}", member.name));
        }
        let is_prompted = prompt::draw_at_hand(ui, context, Button::A);
        if let Some(host) = context.invitations().next() {
            prompt::draw(ui, corner, (Button::L2, "An invitation from"), (&host.name, GOLD));
        } else if let Some((host, _)) = context.tower_invitations().next().filter(|_| !is_prompted) {
            prompt::draw(ui, corner, (Button::Up, "North-east, at the Tower:"), (host, GOLD));
        } else if let Some(address) = session.hosted_at.as_ref().filter(|_| self.age_ms < 4 * WELCOME_MS) {
            let plate = Rect::new(8, PROMPTS, WIDTH - 16, 38);
            ui.border(plate, "ui.focus");
            let words = format_args!("Friends can Find servers, or enter {address}");
            ui.labelled(plate.middle(), plate.y + 12, "icon.server", Pen::PLAIN.centred(), words);
        } else if self.hears_the_crier() {
            self.crier.draw(ui);
        } else if counsel::is_new(profile) && !is_prompted {
            prompt::draw(ui, corner, (Button::Up, "Walk north to the"), ("Portal", GOLD));
        } else if perks::is_one_waiting(profile) {
            prompt::draw(ui, corner, (Button::Select, "Choose a new"), ("perk", GOLD));
        } else if profile.market.bounties.iter().any(BountyCard::is_owed) && !is_prompted {
            prompt::draw(ui, corner, (Button::Up, "Your pay waits with the"), ("Reeve", GOLD));
        }
        let [walk, people, chat] = if session.is_offline() { ["Walk", "", ""] } else { ["", "People", "Chat"] };
        let always = [(Button::A, "Use"), (Button::Select, "Gear"), (Button::Start, "Menu")];
        hints::bar(
            ui,
            &[(Button::Up, walk), always[0], always[1], (Button::L2, people), (Button::R2, chat), always[2]],
        );
    }

    fn prompts(&self) -> Option<i32> {
        Some(if self.hears_the_crier() { counsel::PLATE.y } else { PROMPTS })
    }
}
