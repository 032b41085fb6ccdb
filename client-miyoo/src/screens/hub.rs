//! Walking in Blackthorn Hollow.

use protocol::Use;

use super::pause::Pause;
use super::portal::Portals;
use super::stash::Stash;
use super::talk::Talk;
use super::{Context, Name, Screen, Step, prompt};
use crate::button::Button;
use crate::scene::{Rect, WIDTH};
use crate::ui::colour::{CREAM, GOLD};
use crate::ui::{Painter, Pen, hints, purse};

/// How long the town's name shows on arrival.
const WELCOME_MS: u32 = 3000;

#[derive(Default)]
pub struct Hub {
    age_ms: u32,
}

impl Screen for Hub {
    fn name(&self) -> Name {
        Name::Hub
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        let Context { pad, field, session, sound, toasts, .. } = context;
        field.steer(prompt::walking(pad));
        let at_hand = session
            .replica
            .at_hand(field.body().position)
            .filter(|_| pad.pressed(Button::A) || pad.pressed(Button::R1));
        let step = match at_hand.and_then(|(_, figure)| Some((figure, &figure.usable.as_ref()?.1))) {
            Some((figure, Use::Talk(lines))) => Step::open(Talk::new(figure, lines)),
            Some((_, Use::Screen(name))) if name == "portal" => Step::open(Portals::default()),
            Some((_, Use::Screen(name))) if name == "stash" => Step::open(Stash::at_the_stash()),
            Some(_) => {
                toasts.complain("That needs a newer version of the game.");
                return Step::Stay;
            }
            None if pad.pressed(Button::Select) => Step::open(Stash::at_the_gear()),
            None if pad.pressed(Button::Start) || pad.pressed(Button::Menu) => Step::open(Pause::new(session)),
            None => return Step::Stay,
        };
        sound.play("menu_confirm");
        self.age_ms = WELCOME_MS;
        step
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        purse::plate(ui, profile);
        if self.age_ms < WELCOME_MS {
            let name = &context.session.replica.zone().name;
            let plate = Rect::new(WIDTH - 32 - ui.width(name), 8, ui.width(name) + 24, 34);
            ui.border(plate, "ui.inset");
            ui.text(plate.x + 12, plate.y + 10, Pen::of(CREAM), name);
        }
        let is_new = profile.character.level == 1 && profile.experience.0 == 0;
        if !prompt::draw_at_hand(ui, context, Button::A) && is_new {
            prompt::draw(
                ui,
                prompt::Spot::Corner(hints::BAR.y - 46),
                (Button::Up, "Walk north to the"),
                ("Portal", GOLD),
            );
        }
        hints::bar(ui, &[(Button::Up, "Walk"), (Button::A, "Use"), (Button::Select, "Gear"), (Button::Start, "Menu")]);
    }
}
